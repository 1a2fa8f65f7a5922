//! What `bsn!` builds the components that name an entity from, so that `#Name` can stand for it.
//!
//! A scene names the component, as in `AttachedTo(#Ship)`, and not its template. The other
//! components are their own templates.

// These are written out because Bevy's derive would take `Unpin` from the components.

use std::borrow::Cow;
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_ecs::template::{EntityTemplate, FromTemplate, Template, TemplateContext};
use bevy_math::Vec3;

pub use self::tracks::{BlendToTemplate, OnRailTemplate, TowTemplate};
use crate::follow::follow_builders;
use crate::rigs::rig_builders;
use crate::{Aim, AttachedTo, Boom, Car, Constraint, Ease, Follow, OwnedBy, Path, Reach, Target};

/// Ties a template to its component. A template that was `Clone` would be its own output.
macro_rules! template {
    ($template:ident { $($field:tt),* } => $component:ident, |$own:ident, $context:ident| $build:expr) => {
        impl FromTemplate for $component {
            type Template = $template;
        }

        impl Template for $template {
            type Output = $component;

            fn build_template(&self, $context: &mut TemplateContext) -> Result<$component> {
                let $own = self;
                Ok($build)
            }

            fn clone_template(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }
        }
    };
}

/// Lets `bsn!` set the fields of the component that a template holds as its `options`.
macro_rules! with_options {
    ($template:ident => $component:ident) => {
        impl Deref for $template {
            type Target = $component;

            fn deref(&self) -> &$component {
                &self.options
            }
        }

        impl DerefMut for $template {
            fn deref_mut(&mut self) -> &mut $component {
                &mut self.options
            }
        }
    };
}

/// `AttachedTo(#Ship)`
#[derive(Debug, Default)]
pub struct AttachedToTemplate(pub EntityTemplate);

template!(AttachedToTemplate { 0 } => AttachedTo, |own, context| AttachedTo(own.0.build_template(context)?));

/// `OwnedBy(#Ship)`
#[derive(Debug, Default)]
pub struct OwnedByTemplate(pub EntityTemplate);

template!(OwnedByTemplate { 0 } => OwnedBy, |own, context| OwnedBy(own.0.build_template(context)?));

/// `Car::new(#Engine, 2)` or `Car { leader: #Engine, index: 2 }`
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CarTemplate {
    /// See [`Car::leader`].
    pub leader: EntityTemplate,
    /// See [`Car::index`].
    pub index: u32,
}

impl CarTemplate {
    /// See [`Car::new`].
    pub fn new(leader: impl Into<EntityTemplate>, index: u32) -> Self {
        let leader = leader.into();
        Self { leader, index }
    }
}

template!(CarTemplate { leader, index } => Car, |own, context| Car::new(own.leader.build_template(context)?, own.index));

/// `Follow::new(#Hero).look_at(true)` or `Follow { target: #Hero, look_at: true }`
#[derive(Debug)]
pub struct FollowTemplate {
    /// See [`Follow::target`].
    pub target: EntityTemplate,
    options: Follow,
}

impl FollowTemplate {
    /// See [`Follow::new`].
    pub fn new(target: impl Into<EntityTemplate>) -> Self {
        Self {
            target: target.into(),
            options: Follow::new(Entity::PLACEHOLDER),
        }
    }

    follow_builders!();
}

impl Default for FollowTemplate {
    fn default() -> Self {
        Self::new(EntityTemplate::None)
    }
}

with_options!(FollowTemplate => Follow);

template!(FollowTemplate { target, options } => Follow, |own, context| Follow {
    target: own.target.build_template(context)?,
    ..own.options.clone()
});

/// `Path::new(5.0).to(Vec3::X)`, or `Path::toward(#Pad, 5.0)` to begin with a named entity.
#[derive(Debug)]
pub struct PathTemplate {
    /// `bsn!` resolves a name only among the arguments of a constructor.
    first: EntityTemplate,
    rest: Path,
}

macro_rules! path_builders {
    ($($option:ident($($argument:ident: $kind:ty),*)),* $(,)?) => {$(
        #[doc = concat!("See [`Path::", stringify!($option), "`].")]
        #[must_use]
        pub fn $option(mut self, $($argument: $kind),*) -> Self {
            self.rest = self.rest.$option($($argument),*);
            self
        }
    )*};
}

impl PathTemplate {
    /// See [`Path::new`].
    pub fn new(speed: f32) -> Self {
        Self::toward(EntityTemplate::None, speed)
    }

    /// A path whose first waypoint is an entity.
    pub fn toward(entity: impl Into<EntityTemplate>, speed: f32) -> Self {
        Self {
            first: entity.into(),
            rest: Path::new(speed),
        }
    }

    path_builders! {
        named(name: impl Into<Cow<'static, str>>),
        to(target: impl Into<Target>),
        curve_to(target: impl Into<Target>, controls: impl IntoIterator<Item: Into<Target>>),
        ease(ease: Ease),
        hold(seconds: f32),
        looped(looped: bool),
        face_forward(on: bool),
    }
}

impl Default for PathTemplate {
    fn default() -> Self {
        Self::new(1.0)
    }
}

template!(PathTemplate { first, rest } => Path, |own, context| match own.first {
    EntityTemplate::None => own.rest.clone(),
    first => own.rest.clone().by_way_of(first.build_template(context)?),
});

macro_rules! rig_templates {
    ($($(#[$doc:meta])* $template:ident => $rig:ident),*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $template {
            /// The entities of its first targets, where a name stands for them.
            named: [EntityTemplate; 2],
            options: $rig,
        }

        impl $template {
            #[doc = concat!("See [`", stringify!($rig), "::new`].")]
            pub fn new(target: impl Into<EntityTemplate>) -> Self {
                Self::on(target, Vec3::ZERO)
            }

            /// Goes for the point `offset` in an entity's frame.
            pub fn on(target: impl Into<EntityTemplate>, offset: Vec3) -> Self {
                Self { named: [target.into(), EntityTemplate::None], options: $rig::new(offset) }
            }

            /// Goes for the point `offset` in the frame of an entity's descendant of this `Name`.
            pub fn socket(target: impl Into<EntityTemplate>, name: impl Into<Cow<'static, str>>, offset: Vec3) -> Self {
                Self { options: $rig::new(Target::socket(Entity::PLACEHOLDER, name, offset)), ..Self::new(target) }
            }

            rig_builders!($rig);
        }

        impl Default for $template {
            fn default() -> Self {
                Self::new(EntityTemplate::None)
            }
        }

        with_options!($template => $rig);

        template!($template { named, options } => $rig, |own, context| {
            let mut rig = own.options.clone();
            for (target, named) in rig.targets().zip(own.named) {
                if !matches!(named, EntityTemplate::None) {
                    *target = target.on_entity(named.build_template(context)?);
                }
            }
            rig
        });
    )*};
}

rig_templates! {
    /// `Constraint::new(#Hook).weight(0.5)`
    ConstraintTemplate => Constraint,
    /// `Aim::new(#Drone).pitch(0.0, 1.0)`, or `Aim::socket(#Knight, "head", Vec3::ZERO)`
    AimTemplate => Aim,
    /// `Reach::new(#Grip).bone("hand_l")`, or `Reach::with_pole(#Grip, #Elbow)`
    ReachTemplate => Reach,
    /// `Boom::on(#Hero, Vec3::Y).length(8.0)`
    BoomTemplate => Boom
}

impl ConstraintTemplate {
    /// Takes the mean of two entities, from the first at a `share` of 0 to the second at 1.
    pub fn mix(
        first: impl Into<EntityTemplate>,
        second: impl Into<EntityTemplate>,
        share: f32,
    ) -> Self {
        Self {
            named: [first.into(), second.into()],
            options: Constraint::between([(Vec3::ZERO, 1.0 - share), (Vec3::ZERO, share)]),
        }
    }
}

impl ReachTemplate {
    /// Reaches for one entity, and bends toward another.
    pub fn with_pole(target: impl Into<EntityTemplate>, pole: impl Into<EntityTemplate>) -> Self {
        Self {
            named: [target.into(), pole.into()],
            options: Reach::new(Vec3::ZERO).pole(Vec3::ZERO),
        }
    }
}

// After the macros, which it uses.
mod tracks;
