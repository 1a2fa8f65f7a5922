//! Constraints, aims and reaches.

use std::borrow::Cow;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::{BVec3, Vec3};
use bevy_reflect::prelude::*;
use serde::{Deserialize, Serialize};
use towline::NodeId;

use crate::inbox::setting_changed;
use crate::kinds::{Outcome, Setting, has};
use crate::{Nose, Resting, Target, Towline, Tracked};

/// A rig that mixes the weighted mean of its sources' world poses into the entity's own.
///
/// Like every rig it corrects an *input*: what you, Bevy's animation or another driver last wrote
/// to the `Transform`. It never feeds on its own result, and removing it gives the input back.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(map_entities, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Constraint {
    /// Each with its weight. One that is gone drops out.
    pub sources: Vec<(Target, f32)>,
    /// Acts on the entity's descendant of this `Name` instead, once it exists.
    pub bone: Option<Cow<'static, str>>,
    /// The world's axes along which it takes the position: by default all.
    pub position: [bool; 3],
    /// Whether it takes the rotation. It does by default.
    pub rotation: bool,
    /// Whether it takes the scale.
    pub scale: bool,
    /// From 0 for the input to 1 for the sources.
    pub weight: f32,
}

/// A rig that turns the entity's [`Nose`] to a target, by a yaw and a pitch from its input pose.
/// See [`towline::Aim`].
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(map_entities, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Aim {
    /// What it aims at.
    pub target: Target,
    /// Acts on the entity's descendant of this `Name` instead, once it exists.
    pub bone: Option<Cow<'static, str>>,
    /// The least and the most yaw, with zero between them.
    pub yaw: Option<[f32; 2]>,
    /// The least and the most pitch, with zero between them.
    pub pitch: Option<[f32; 2]>,
    /// Scales both angles, from 0 to 1.
    pub weight: f32,
    /// The seconds in which half of each angle closes.
    pub half_life: f32,
    /// Limits each angle, in radians a second.
    pub max_turn_rate: Option<f32>,
    /// The local point from which the ray along the nose hits the target.
    pub muzzle: Vec3,
    /// Axes in place of the entity's, as a bone often needs.
    pub nose: Option<Nose>,
}

/// A rig that turns the entity's ancestors so that it lands on a target. They may be its parents
/// by `ChildOf` or by [`AttachedTo`](crate::AttachedTo). See [`towline::Reach`].
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(map_entities, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Reach {
    /// Where it is to land.
    pub target: Target,
    /// The tip is the entity's descendant of this `Name` instead, once it exists.
    pub bone: Option<Cow<'static, str>>,
    /// What the chain bends toward.
    pub pole: Option<Target>,
    /// How many ancestors turn, from 2 to 64.
    pub bones: u8,
    /// From 0 for the input to 1 for the solution.
    pub weight: f32,
    /// The share of its length over which the chain eases into being straight.
    pub soften: f32,
    /// Also takes the target's world rotation.
    pub match_rotation: bool,
}

/// Declares a component's builders, for it and for its template.
macro_rules! rig_builders {
    (Constraint) => {
        $crate::rigs::rig_builders! { Constraint:
            position(axes: bevy_math::BVec3) = axes.into(),
            rotation(on: bool) = on,
            scale(on: bool) = on,
        }
    };
    (Aim) => {
        $crate::rigs::rig_builders! { Aim:
            target(target: impl Into<$crate::Target>) = target.into(),
            yaw(least: f32, most: f32) = Some([least, most]),
            pitch(least: f32, most: f32) = Some([least, most]),
            half_life(seconds: f32) = seconds,
            max_turn_rate(rate: f32) = Some(rate),
            muzzle(point: bevy_math::Vec3) = point,
            nose(nose: $crate::Nose) = Some(nose),
        }
    };
    (Reach) => {
        $crate::rigs::rig_builders! { Reach:
            target(target: impl Into<$crate::Target>) = target.into(),
            pole(pole: impl Into<$crate::Target>) = Some(pole.into()),
            bones(count: u8) = count,
            soften(share: f32) = share,
            match_rotation(on: bool) = on,
        }
    };
    (Boom) => {
        $crate::rigs::rig_builders! { @each Boom:
            length(length: f32) = length,
            yaw(angle: f32) = angle,
            pitch(angle: f32) = angle,
            turn_with_target(on: bool) = on,
            half_life(seconds: f32) = seconds,
            dead_zone(half_extents: bevy_math::Vec3) = half_extents,
            look_ahead(seconds: f32) = seconds,
            radius(radius: f32) = radius,
            return_half_life(seconds: f32) = seconds,
            turn_half_life(seconds: f32) = seconds,
        }
    };
    (OnRail) => {
        $crate::rigs::rig_builders! { @each OnRail:
            distance(distance: f32) = distance,
            speed(speed: f32) = speed,
            face_forward(on: bool) = on,
            upright(on: bool) = on,
            wheelbase(length: f32) = length,
            behind(leader: Entity, gap: f32) = Some((leader, gap)),
            nearest(target: impl Into<$crate::Target>) = Some(target.into()),
        }
    };
    (Tow) => {
        $crate::rigs::rig_builders! { @each Tow: slack(on: bool) = on, free(on: bool) = on, }
    };
    ($rig:ident: $($own:tt)*) => {
        $crate::rigs::rig_builders! { @each $rig:
            bone(name: impl Into<std::borrow::Cow<'static, str>>) = Some(name.into()),
            weight(weight: f32) = weight,
            $($own)*
        }
    };
    (@each $rig:ident: $($field:ident($($name:ident: $kind:ty),*) = $value:expr,)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@crate::", stringify!($rig), "::", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $($name: $kind),*) -> Self {
            self.$field = $value;
            self
        }
    )*};
}
pub(crate) use rig_builders;

/// What turns a rig's entities and names into nodes.
struct Resolver<'a> {
    towline: &'a mut Towline,
    world: &'a World,
    holder: NodeId,
}

impl Resolver<'_> {
    fn target(&mut self, target: &Target) -> towline::Target {
        target.resolve(self.towline, self.world, self.holder)
    }

    fn on_bone<R>(&mut self, bone: Option<&str>, rig: R, on: fn(R, &str) -> R) -> R {
        bone.inspect(|name| {
            self.towline
                .want_socket(self.world, self.holder, self.holder, name)
        })
        .into_iter()
        .fold(rig, on)
    }
}

impl Constraint {
    /// Takes the position and the rotation of one source.
    pub fn new(source: impl Into<Target>) -> Self {
        Self::between([(source, 1.0)])
    }

    /// Takes them from several, each with a weight.
    pub fn between(sources: impl IntoIterator<Item = (impl Into<Target>, f32)>) -> Self {
        Self {
            sources: sources
                .into_iter()
                .map(|(source, weight)| (source.into(), weight))
                .collect(),
            bone: None,
            position: BVec3::TRUE.into(),
            rotation: true,
            scale: false,
            weight: 1.0,
        }
    }

    rig_builders!(Constraint);

    pub(crate) fn targets(&mut self) -> impl Iterator<Item = &mut Target> {
        self.sources.iter_mut().map(|(source, _)| source)
    }

    fn resolve(&self, nodes: &mut Resolver<'_>) -> towline::Constraint {
        let sources = self
            .sources
            .iter()
            .map(|(source, weight)| (nodes.target(source), f64::from(*weight)));
        let constraint = towline::Constraint::between(sources)
            .position_axes(self.position)
            .rotation(self.rotation)
            .scale(self.scale)
            .weight(self.weight.into());
        nodes.on_bone(self.bone.as_deref(), constraint, towline::Constraint::bone)
    }
}

impl Aim {
    /// Aims at once, and with no limits.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            bone: None,
            yaw: None,
            pitch: None,
            weight: 1.0,
            half_life: 0.0,
            max_turn_rate: None,
            muzzle: Vec3::ZERO,
            nose: None,
        }
    }

    rig_builders!(Aim);

    pub(crate) fn targets(&mut self) -> impl Iterator<Item = &mut Target> {
        std::iter::once(&mut self.target)
    }

    fn resolve(&self, nodes: &mut Resolver<'_>) -> towline::Aim {
        let mut aim = towline::Aim::new(nodes.target(&self.target))
            .weight(self.weight.into())
            .half_life(self.half_life.into())
            .muzzle(self.muzzle);
        if let Some([least, most]) = self.yaw {
            aim = aim.yaw(least.into(), most.into());
        }
        if let Some([least, most]) = self.pitch {
            aim = aim.pitch(least.into(), most.into());
        }
        if let Some(rate) = self.max_turn_rate {
            aim = aim.max_turn_rate(rate.into());
        }
        if let Some(nose) = self.nose {
            aim = aim.axes(nose.0);
        }
        nodes.on_bone(self.bone.as_deref(), aim, towline::Aim::bone)
    }
}

impl Reach {
    /// Reaches with two bones.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            bone: None,
            pole: None,
            bones: 2,
            weight: 1.0,
            soften: 0.0,
            match_rotation: false,
        }
    }

    rig_builders!(Reach);

    pub(crate) fn targets(&mut self) -> impl Iterator<Item = &mut Target> {
        std::iter::once(&mut self.target).chain(&mut self.pole)
    }

    fn resolve(&self, nodes: &mut Resolver<'_>) -> towline::Reach {
        let mut reach = towline::Reach::new(nodes.target(&self.target))
            .bones(self.bones.into())
            .weight(self.weight.into())
            .soften(self.soften.into())
            .match_rotation(self.match_rotation);
        if let Some(pole) = &self.pole {
            reach = reach.pole(nodes.target(pole));
        }
        nodes.on_bone(self.bone.as_deref(), reach, towline::Reach::bone)
    }
}

macro_rules! lists {
    ($($list:ident of $rig:ident => $setter:ident),*) => {$(
        #[doc = concat!("Several [`", stringify!($rig), "`]s on one entity, such as one for each of its bones. They come after a single one.")]
        #[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
        #[reflect(Component, Clone, Debug, PartialEq, Default)]
        #[component(on_remove = setting_changed::<Self>)]
        #[require(Tracked)]
        pub struct $list(#[entities] pub Vec<$rig>);

        impl MapEntities for $rig {
            fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
                self.targets().for_each(|target| target.map_entities(mapper));
            }
        }

        impl Setting for $list {
            fn apply(_: Option<&Self>, towline: &mut Towline, world: &World, holder: NodeId) -> Outcome {
                let entity = towline.entity(holder).filter(|&entity| !has::<Resting>(world, entity));
                let one = entity.and_then(|entity| world.get::<$rig>(entity));
                let more = entity.and_then(|entity| world.get::<Self>(entity));
                let nodes = &mut Resolver { towline, world, holder };
                let rigs = one.into_iter().chain(more.into_iter().flat_map(|more| &more.0));
                let rigs = Vec::from_iter(rigs.map(|rig| rig.resolve(nodes)));
                towline.scene.$setter(holder, rigs)
            }
        }

        impl Setting for $rig {
            fn apply(_: Option<&Self>, towline: &mut Towline, world: &World, holder: NodeId) -> Outcome {
                <$list as Setting>::apply(None, towline, world, holder)
            }
        }
    )*};
}

lists!(Constraints of Constraint => set_constraints, Aims of Aim => set_aims, Reaches of Reach => set_reaches);
