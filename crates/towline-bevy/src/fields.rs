//! Makes components from the core's tables of fields: see `towline::fields`.

pub(crate) use bevy_ecs::entity::MapEntities;
pub(crate) use bevy_ecs::prelude::*;
pub(crate) use bevy_reflect::prelude::*;
pub(crate) use serde::{Deserialize, Serialize};
pub(crate) use towline::{NodeId, declare_options, option_builders};

pub(crate) use crate::inbox::setting_changed;
pub(crate) use crate::kinds::{Outcome, Setting, has};
pub(crate) use crate::{Ease, Nose, Target, Towline, Tracked};

pub(crate) type Number = f32;
pub(crate) type Lag = Option<f32>;
pub(crate) type Vector = bevy_math::Vec3;
pub(crate) type Text = std::borrow::Cow<'static, str>;
pub(crate) type Link = Entity;
pub(crate) type Links = Vec<Entity>;
pub(crate) type Texts = Vec<Text>;
pub(crate) type Limits = [f32; 2];
pub(crate) type BoneCount = u8;
pub(crate) type AxisSet = [bool; 3];
pub(crate) type AxisChoice = bevy_math::BVec3;
pub(crate) type Sources = Vec<(Target, f32)>;
pub(crate) type Behind = (Entity, f32);
pub(crate) type Nearest = Target;

/// What a builder takes for the kinds in which crates differ.
macro_rules! own_argument {
    (Vector) => { Vector };
    ($text:ident) => { impl Into<Text> };
}
pub(crate) use own_argument;

pub(crate) const NO_LINK: Link = Entity::PLACEHOLDER;

pub(crate) fn narrow(number: f64) -> Number {
    number as Number
}

pub(crate) fn narrow_vector(vector: bevy_math::DVec3) -> Vector {
    vector.as_vec3()
}

pub(crate) fn axis_set(axes: AxisChoice) -> AxisSet {
    axes.into()
}

/// The entity whose component or command is applied, and what turns other entities and names into nodes.
pub(crate) struct Resolver<'a> {
    pub(crate) towline: &'a mut Towline,
    pub(crate) world: &'a World,
    pub(crate) entity: Entity,
    pub(crate) node: NodeId,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(towline: &'a mut Towline, world: &'a World, entity: Entity) -> Self {
        Self {
            node: towline.track(world, entity),
            towline,
            world,
            entity,
        }
    }

    pub(crate) fn track(&mut self, entity: Entity) -> NodeId {
        self.towline.track(self.world, entity)
    }

    /// Has the plugin look for this name below `model`, if there is a name.
    pub(crate) fn want_socket(&mut self, model: NodeId, name: Option<&str>) {
        if let Some(name) = name {
            self.towline.want_socket(self.world, self.node, model, name);
        }
    }
}

/// Makes a table's component. With `=> setter`, that call of the scene's applies it.
///
/// Stored data that lacks a field gets its default, so a new row leaves old worlds readable.
macro_rules! component {
    ({ $(#[$doc:meta])* pub struct $name:ident $(=> $setter:ident)? } $($table:tt)*) => {
        towline::declare_options! {
            {
                $(#[$doc])*
                #[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
                #[reflect(Component, Clone, Debug, PartialEq, FromReflect, from_reflect = false)]
                #[serde(default = "towline::fields::Blank::blank")]
                #[component(map_entities, on_remove = setting_changed::<Self>)]
                #[require(Tracked)]
                pub struct $name
            }
            $($table)*
        }

        towline_host::conversions! { $name $($table)* }

        impl FromReflect for $name {
            fn from_reflect(reflect: &dyn PartialReflect) -> Option<Self> {
                let mut component: Self = towline::fields::Blank::blank();
                component.try_apply(reflect).ok()?;
                Some(component)
            }
        }

        impl MapEntities for $name {
            fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
                self.remap(&mut |entity| mapper.get_mapped(entity));
            }
        }

        $(impl Setting for $name {
            fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
                let options = value.map(|value| value.resolve(at));
                at.towline.scene.$setter(at.node, options)
            }
        })?
    };
}
pub(crate) use component;

/// Lets the fields of one field be read and written as the type's own.
macro_rules! derefs {
    ($name:ident.$field:tt: $inner:ty) => {
        impl std::ops::Deref for $name {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.$field
            }
        }

        impl std::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut $inner {
                &mut self.$field
            }
        }
    };
}
pub(crate) use derefs;
