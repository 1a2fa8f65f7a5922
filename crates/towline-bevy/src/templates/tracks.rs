//! The templates of riders, trailers and blends.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_ecs::template::{EntityTemplate, FromTemplate, Template, TemplateContext};
use bevy_math::Vec3;

use crate::rigs::rig_builders;
use crate::{BlendTo, Ease, OnRail, RailEnds, Tow};

/// `OnRail::new(#Line).speed(4.0)`, `OnRail::wagon(#Line, #Engine, 12.0)` or `OnRail::dolly(#Line, #Hero)`
#[derive(Debug)]
pub struct OnRailTemplate {
    /// The rail's entity, and the leader's or the target's where a name stands for it.
    named: [EntityTemplate; 2],
    options: OnRail,
}

impl OnRailTemplate {
    /// See [`OnRail::new`].
    pub fn new(rail: impl Into<EntityTemplate>) -> Self {
        Self {
            named: [rail.into(), EntityTemplate::None],
            options: OnRail::new(Entity::PLACEHOLDER),
        }
    }

    /// Keeps `gap` behind another rider.
    pub fn wagon(
        rail: impl Into<EntityTemplate>,
        leader: impl Into<EntityTemplate>,
        gap: f32,
    ) -> Self {
        Self {
            named: [rail.into(), leader.into()],
            ..Self::default().behind(Entity::PLACEHOLDER, gap)
        }
    }

    /// Keeps nearest to an entity.
    pub fn dolly(rail: impl Into<EntityTemplate>, target: impl Into<EntityTemplate>) -> Self {
        Self {
            named: [rail.into(), target.into()],
            ..Self::default().nearest(Vec3::ZERO)
        }
    }

    /// See [`OnRail::ends`].
    #[must_use]
    pub fn ends(mut self, ends: RailEnds) -> Self {
        self.options = self.options.ends(ends);
        self
    }

    rig_builders!(OnRail);
}

impl Default for OnRailTemplate {
    fn default() -> Self {
        Self::new(EntityTemplate::None)
    }
}

with_options!(OnRailTemplate => OnRail);

template!(OnRailTemplate { named, options } => OnRail, |own, context| {
    let ([rail, other], mut on) = (own.named, own.options.clone());
    on.rail = rail.build_template(context)?;
    if !matches!(other, EntityTemplate::None) {
        let other = other.build_template(context)?;
        on.behind = on.behind.map(|(_, gap)| (other, gap));
        on.nearest = on.nearest.map(|target| target.on_entity(other));
    }
    on
});

/// `Tow::new(#Lorry, 6.0)`, or `Tow::on(#Lorry, Vec3::NEG_Z, 6.0)`
#[derive(Debug)]
pub struct TowTemplate {
    hitch: EntityTemplate,
    options: Tow,
}

impl TowTemplate {
    /// See [`Tow::new`].
    pub fn new(hitch: impl Into<EntityTemplate>, length: f32) -> Self {
        Self::on(hitch, Vec3::ZERO, length)
    }

    /// Hitches to the point `offset` in an entity's frame.
    pub fn on(hitch: impl Into<EntityTemplate>, offset: Vec3, length: f32) -> Self {
        Self {
            hitch: hitch.into(),
            options: Tow::new(offset, length),
        }
    }

    rig_builders!(Tow);
}

impl Default for TowTemplate {
    fn default() -> Self {
        Self::new(EntityTemplate::None, 1.0)
    }
}

with_options!(TowTemplate => Tow);

template!(TowTemplate { hitch, options } => Tow, |own, context| match own.hitch {
    EntityTemplate::None => own.options.clone(),
    hitch => Tow { target: own.target.on_entity(hitch.build_template(context)?), ..own.options },
});

/// `BlendTo::new(#Dolly, 2.0)`
#[derive(Debug)]
#[non_exhaustive]
pub struct BlendToTemplate {
    /// See [`BlendTo::to`].
    pub to: EntityTemplate,
    /// See [`BlendTo::seconds`].
    pub seconds: f32,
    /// See [`BlendTo::ease`](field@BlendTo::ease).
    pub ease: Ease,
}

impl BlendToTemplate {
    /// See [`BlendTo::new`].
    pub fn new(to: impl Into<EntityTemplate>, seconds: f32) -> Self {
        Self {
            to: to.into(),
            seconds,
            ease: Ease::Linear,
        }
    }

    /// Sets [`ease`](field@Self::ease).
    #[must_use]
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }
}

impl Default for BlendToTemplate {
    fn default() -> Self {
        Self::new(EntityTemplate::None, 0.0)
    }
}

template!(BlendToTemplate { to, seconds, ease } => BlendTo, |own, context| BlendTo::new(own.to.build_template(context)?, own.seconds).ease(own.ease));
