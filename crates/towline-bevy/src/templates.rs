//! What `bsn!` builds the components that name an entity from, so that `#Name` can stand for it.
//!
//! A scene names the component, as in `AttachedTo(#Ship)`, and not its template. The other
//! components are their own templates.

// These are written out because Bevy's derive would take `Unpin` from the components.

use bevy_ecs::template::{EntityTemplate, FromTemplate, Template, TemplateContext};
use bevy_math::Vec3;
use towline::{
    boom_fields, constraint_fields, on_rail_fields, reach_fields, spring_fields, tow_fields,
};

use crate::fields::*;
use crate::rigs::aim_fields;
use crate::{
    Aim, AttachedTo, BlendTo, Boom, Car, Constraint, Follow, OnRail, OwnedBy, Path, Reach, Spring,
    Tow,
};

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

/// `AttachedTo(#Ship)`
#[derive(Debug, Default)]
pub struct AttachedToTemplate(pub EntityTemplate);

template!(AttachedToTemplate { 0 } => AttachedTo, |own, context| AttachedTo(own.0.build_template(context)?));

/// `OwnedBy(#Ship)`
#[derive(Debug, Default)]
pub struct OwnedByTemplate(pub EntityTemplate);

template!(OwnedByTemplate { 0 } => OwnedBy, |own, context| OwnedBy(own.0.build_template(context)?));

/// Makes the template of a component that names one entity, which is its constructor's first argument.
macro_rules! link_template {
    ($(#[$doc:meta])* $template:ident => $component:ident::new($link:ident $(, $more:ident: $kind:ty)?)) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $template {
            /// The entity, in place of the component's field of this name.
            pub $link: EntityTemplate,
            options: $component,
        }

        impl $template {
            #[doc = concat!("See [`", stringify!($component), "::new`].")]
            pub fn new($link: impl Into<EntityTemplate> $(, $more: $kind)?) -> Self {
                Self { $link: $link.into(), options: $component::new(NO_LINK $(, $more)?) }
            }
        }

        impl Default for $template {
            fn default() -> Self {
                Self::new(EntityTemplate::None $(, <$kind>::default())?)
            }
        }

        derefs!($template.options: $component);

        template!($template { $link, options } => $component, |own, context| $component {
            $link: own.$link.build_template(context)?,
            ..own.options.clone()
        });
    };
}

link_template! {
    /// `Car::new(#Engine, 2)` or `Car { leader: #Engine, index: 2 }`
    CarTemplate => Car::new(leader, index: u32)
}
link_template! {
    /// `Follow::new(#Hero).look_at(true)` or `Follow { target: #Hero, look_at: true }`
    FollowTemplate => Follow::new(target)
}
link_template! {
    /// `BlendTo::new(#Dolly, 2.0)`
    BlendToTemplate => BlendTo::new(to, seconds: f32)
}

towline::follow_fields!(option_builders! { FollowTemplate });

impl BlendToTemplate {
    /// See [`BlendTo::ease()`].
    #[must_use]
    pub fn ease(mut self, ease: Ease) -> Self {
        self.ease = ease;
        self
    }
}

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
        named(name: impl Into<Text>),
        to(target: impl Into<Target>),
        curve_to(target: impl Into<Target>, controls: impl IntoIterator<Item: Into<Target>>),
    }
}

towline::path_fields!(option_builders! { PathTemplate });
derefs!(PathTemplate.rest: Path);

impl Default for PathTemplate {
    fn default() -> Self {
        Self::new(1.0)
    }
}

template!(PathTemplate { first, rest } => Path, |own, context| match own.first {
    EntityTemplate::None => own.rest.clone(),
    first => own.rest.clone().by_way_of(first.build_template(context)?),
});

/// Stand in a template's options for the entities that its constructor names.
const FIRST: Entity = Entity::from_raw_u32(u32::MAX - 2).unwrap();
const SECOND: Entity = Entity::from_raw_u32(u32::MAX - 3).unwrap();

/// Makes the template of a table's component, with the builders and fields of that.
macro_rules! table_template {
    ($(#[$doc:meta])* $template:ident => $component:ident, $table:ident) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $template {
            /// What `FIRST` and `SECOND` stand for.
            named: [EntityTemplate; 2],
            options: $component,
        }

        impl $template {
            fn naming(first: impl Into<EntityTemplate>, options: $component) -> Self {
                Self { named: [first.into(), EntityTemplate::None], options }
            }
        }

        impl Default for $template {
            fn default() -> Self {
                Self::naming(EntityTemplate::None, towline::fields::Blank::blank())
            }
        }

        $table!(option_builders! { $template });
        derefs!($template.options: $component);

        template!($template { named, options } => $component, |own, context| {
            let mut component = own.options.clone();
            for (stand_in, named) in [FIRST, SECOND].into_iter().zip(own.named) {
                if !matches!(named, EntityTemplate::None) {
                    MapEntities::map_entities(&mut component, &mut (stand_in, named.build_template(context)?));
                }
            }
            component
        });
    };
}

/// Gives templates the constructors of a component that needs only a target.
macro_rules! target_constructors {
    ($($template:ident => $component:ident),*) => {$(
        impl $template {
            #[doc = concat!("See [`", stringify!($component), "::new`].")]
            pub fn new(target: impl Into<EntityTemplate>) -> Self {
                Self::on(target, Vec3::ZERO)
            }

            /// Goes for the point `offset` in an entity's frame.
            pub fn on(target: impl Into<EntityTemplate>, offset: Vec3) -> Self {
                Self::naming(target, $component::new(Target::on(FIRST, offset)))
            }

            /// Goes for the point `offset` in the frame of an entity's descendant of this `Name`.
            pub fn socket(target: impl Into<EntityTemplate>, name: impl Into<Text>, offset: Vec3) -> Self {
                Self::naming(target, $component::new(Target::socket(FIRST, name, offset)))
            }
        }
    )*};
}

table_template! {
    /// `Constraint::new(#Hook).weight(0.5)`
    ConstraintTemplate => Constraint, constraint_fields
}
table_template! {
    /// `Aim::new(#Drone).pitch(0.0, 1.0)`, or `Aim::socket(#Knight, "head", Vec3::ZERO)`
    AimTemplate => Aim, aim_fields
}
table_template! {
    /// `Reach::new(#Grip).bone("hand_l")`, or `Reach::with_pole(#Grip, #Elbow)`
    ReachTemplate => Reach, reach_fields
}
table_template! {
    /// `Spring::new().bones(3)`, `Spring::against(#Head)` or `Spring::within(#Car)`
    SpringTemplate => Spring, spring_fields
}
table_template! {
    /// `Boom::on(#Hero, Vec3::Y).length(8.0)`
    BoomTemplate => Boom, boom_fields
}
table_template! {
    /// `OnRail::new(#Line).speed(4.0)`, `OnRail::wagon(#Line, #Engine, 12.0)` or `OnRail::dolly(#Line, #Hero)`
    OnRailTemplate => OnRail, on_rail_fields
}
table_template! {
    /// `Tow::new(#Lorry, 6.0)`, or `Tow::on(#Lorry, Vec3::NEG_Z, 6.0)`
    TowTemplate => Tow, tow_fields
}

target_constructors! {
    ConstraintTemplate => Constraint, AimTemplate => Aim, ReachTemplate => Reach, BoomTemplate => Boom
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
            options: Constraint::between([(FIRST, 1.0 - share), (SECOND, share)]),
        }
    }
}

impl ReachTemplate {
    /// Reaches for one entity, and bends toward another.
    pub fn with_pole(target: impl Into<EntityTemplate>, pole: impl Into<EntityTemplate>) -> Self {
        Self {
            named: [target.into(), pole.into()],
            options: Reach::new(FIRST).pole(SECOND),
        }
    }
}

impl SpringTemplate {
    /// See [`Spring::new`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Meets the collider of one entity.
    pub fn against(collider: impl Into<EntityTemplate>) -> Self {
        Self::naming(collider, Spring::new().colliders([FIRST]))
    }

    /// Does not feel the motion of `center`.
    pub fn within(center: impl Into<EntityTemplate>) -> Self {
        Self::naming(center, Spring::new().center(FIRST))
    }
}

impl OnRailTemplate {
    /// See [`OnRail::new`].
    pub fn new(rail: impl Into<EntityTemplate>) -> Self {
        Self::naming(rail, OnRail::new(FIRST))
    }

    /// Keeps `gap` behind a leader on the same rail.
    pub fn wagon(
        rail: impl Into<EntityTemplate>,
        leader: impl Into<EntityTemplate>,
        gap: f32,
    ) -> Self {
        Self {
            named: [rail.into(), leader.into()],
            options: OnRail::new(FIRST).behind(SECOND, gap),
        }
    }

    /// Keeps nearest to an entity.
    pub fn dolly(rail: impl Into<EntityTemplate>, target: impl Into<EntityTemplate>) -> Self {
        Self {
            named: [rail.into(), target.into()],
            options: OnRail::new(FIRST).nearest(SECOND),
        }
    }
}

impl TowTemplate {
    /// See [`Tow::new`].
    pub fn new(hitch: impl Into<EntityTemplate>, length: f32) -> Self {
        Self::on(hitch, Vec3::ZERO, length)
    }

    /// Hitches to the point `offset` in an entity's frame.
    pub fn on(hitch: impl Into<EntityTemplate>, offset: Vec3, length: f32) -> Self {
        Self::naming(hitch, Tow::new(Target::on(FIRST, offset), length))
    }
}
