//! Makes components from the core's tables of fields: see `towline::fields`.

pub(crate) use hecs::Entity;
pub(crate) use towline::{Axes, RailEnds as Ends};

pub(crate) use crate::Goal as Target;
pub(crate) use crate::settings::{Outcome, Resolver, Setting};

pub(crate) type Number = f64;
pub(crate) type Lag = f64;
pub(crate) type Vector = towline::glam::DVec3;
pub(crate) type Text = std::sync::Arc<str>;
pub(crate) type Link = Entity;
pub(crate) type Links = Vec<Entity>;
pub(crate) type Texts = std::sync::Arc<[Text]>;
pub(crate) type Limits = [f64; 2];
pub(crate) type BoneCount = usize;
pub(crate) type AxisSet = [bool; 3];
pub(crate) type AxisChoice = bool;
pub(crate) type Sources = Vec<(Target, f64)>;
pub(crate) type Behind = (Entity, f64);
pub(crate) type Nearest = Target;

/// What a builder takes for the kinds in which crates differ.
macro_rules! own_argument {
    (Vector) => { impl Into<Vector> };
    (Text) => { &str };
}
pub(crate) use own_argument;

pub(crate) const NO_LINK: Link = Entity::DANGLING;

pub(crate) use std::convert::{identity as narrow, identity as narrow_vector};

pub(crate) fn axis_set(all: AxisChoice) -> AxisSet {
    [all; 3]
}

/// Makes a table's component. With `=> setter`, that call of the scene's applies it.
macro_rules! component {
    ({ $(#[$attribute:meta])* pub struct $name:ident $(=> $setter:ident)? } $($table:tt)*) => {
        towline::declare_options! {
            { #[derive(Clone, Debug, PartialEq)] $(#[$attribute])* pub struct $name }
            $($table)*
        }

        towline_host::conversions! { $name $($table)* }

        $(impl Setting for $name {
            fn apply(value: Option<Self>, mut at: Resolver) -> Outcome {
                let options = value.map(|value| value.resolve(&mut at));
                at.towline.scene.$setter(at.node, options)
            }

            fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                self.remap(map);
            }
        })?
    };
}
pub(crate) use component;

/// Gives a component serde in a form of two parts: the fields that are listed, which must include
/// all that name entities, and the core's `options` for the others.
macro_rules! stored_with_options {
    (
        { $name:ident { $($own:ident: $own_type:ty),* } }
        $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {
        #[cfg(feature = "serde")]
        const _: () = {
            use serde::{Deserialize, Deserializer, Serialize, Serializer};
            use towline::fields::Blank;

            // In this block `$name` is the stored form, and `self::$name` is the component.
            #[derive(Serialize, Deserialize)]
            struct $name {
                $($own: $own_type,)*
                options: towline::$name,
            }

            // So `stored.field` is a listed field if there is one, and otherwise the core's.
            impl std::ops::Deref for $name {
                type Target = towline::$name;

                fn deref(&self) -> &towline::$name {
                    &self.options
                }
            }

            impl std::ops::DerefMut for $name {
                fn deref_mut(&mut self) -> &mut towline::$name {
                    &mut self.options
                }
            }

            impl Serialize for self::$name {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    let mut stored = $name { $($own: self.$own.clone(),)* options: Blank::blank() };
                    $(stored.$field.clone_from(&self.$field);)*
                    stored.serialize(serializer)
                }
            }

            impl<'de> Deserialize<'de> for self::$name {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    let stored = $name::deserialize(deserializer)?;
                    Ok(Self { $($field: stored.$field.clone()),* })
                }
            }
        };
    };
}
pub(crate) use stored_with_options;
