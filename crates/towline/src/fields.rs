//! Tables of fields, from which the core, scene files and the adapters make their options.
//!
//! A table is a macro beside its driver, such as `boom_fields!`. It holds a constructor and rows:
//!
//! ```text
//! /// The text for rustdoc and for the schema.
//! return_half_life: Number = 0.3, "returnHalfLife", not_negative;
//! ```
//!
//! That is the name, the kind, the default, the key in scene files and the range. Without a default
//! a field is zero, false or `None`, and without a range any finite number will do. The name is also
//! the key in saved states.
//!
//! `boom_fields!(generator! { arguments })` calls `generator! { { arguments } table }`. The core's
//! generators are below, and each other crate has its own.
//!
//! A kind is a type's name, which each crate defines for itself: a `Number` is `f64` here and `f32`
//! in Bevy, and a `Link` is a node here and an entity there.

pub(crate) use crate::error::{finite, not_negative, positive, share};
pub(crate) use crate::{declare_options, option_builders};

use crate::NodeId;
use crate::error::{Result, require};

pub(crate) type Number = f64;
/// A number that Bevy holds as `None` while it is off.
pub(crate) type Lag = f64;
pub(crate) type Vector = glam::DVec3;
pub(crate) type Text = std::sync::Arc<str>;
pub(crate) type Link = NodeId;
pub(crate) type Links = std::sync::Arc<[Link]>;
pub(crate) type Texts = std::sync::Arc<[Text]>;
/// The least and the most angle.
pub(crate) type Limits = [f64; 2];
pub(crate) type BoneCount = usize;
/// Which of x, y and z count.
pub(crate) type AxisSet = [bool; 3];
/// What a builder takes for an `AxisSet`.
pub(crate) type AxisChoice = bool;

/// What a builder takes for the kinds in which crates differ.
macro_rules! own_argument {
    (Vector) => { impl Into<Vector> };
    (Text) => { &str };
    (ClipKey) => { usize };
    (Mask) => { $crate::BoneMask };
}
pub(crate) use own_argument;

pub(crate) const NO_LINK: Link = NodeId::DANGLING;

pub(crate) fn axis_set(all: AxisChoice) -> AxisSet {
    [all; 3]
}

/// Options with every default, which readers fill in.
pub trait Blank {
    /// The constructor's arguments are placeholders.
    fn blank() -> Self;
}

/// Makes a table's struct, with public fields, its constructor and its builders.
#[doc(hidden)]
#[macro_export]
macro_rules! declare_options {
    (
        { $(#[$attribute:meta])* pub struct $name:ident $({ $vis:vis $own:ident: $own_type:ty })? }
        $(#[$new_doc:meta])* fn $new:ident($($argument:ident: $argument_kind:ident),*);
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {
        $(#[$attribute])*
        #[non_exhaustive]
        pub struct $name {
            $($vis $own: $own_type,)?
            $(
                $(#[$doc])*
                $(#[doc = concat!(" The default is `", stringify!($default), "`.")])?
                pub $field: $kind $(<$inner>)?,
            )*
        }

        impl $crate::fields::Blank for $name {
            #[inline]
            fn blank() -> Self {
                Self {
                    $($own: Default::default(),)?
                    $($field: $crate::option_default!($kind $(= $default)?),)*
                }
            }
        }

        impl $name {
            $(#[$new_doc])*
            pub fn $new($($argument: $crate::option_argument!($argument_kind)),*) -> Self {
                Self {
                    $($argument: $crate::option_value!($argument_kind, $argument),)*
                    ..$crate::fields::Blank::blank()
                }
            }

            $($crate::option_builder!([$(#[$doc])*] $field: $kind $(<$inner>)?);)*
        }
    };
}

/// Makes only the builders, for a type that has the table's fields or derefs to one that has.
#[doc(hidden)]
#[macro_export]
macro_rules! option_builders {
    (
        { $name:ident }
        $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {
        impl $name {
            $($crate::option_builder!([$(#[$doc])*] $field: $kind $(<$inner>)?);)*
        }
    };
}

/// Makes one row's builder. The first rule writes it, and the others say what it is for each kind.
#[doc(hidden)]
#[macro_export]
macro_rules! option_builder {
    ([$($doc:tt)*] fn $name:ident($($argument:ident: $kind:ident),*) { $($field:ident = $value:expr;)* }) => {
        $($doc)*
        #[must_use]
        pub fn $name(mut self, $($argument: $crate::option_argument!($kind)),*) -> Self {
            $(let $argument = $crate::option_value!($kind, $argument);)*
            $(self.$field = $value;)*
            self
        }
    };
    ($doc:tt $field:ident: Target) => {
        $crate::option_builder!($doc fn retarget($field: Target) { $field = $field; });
    };
    ($doc:tt $field:ident: Link) => {
        $crate::option_builder!($doc fn retarget($field: Link) { $field = $field; });
    };
    ($doc:tt $field:ident: Sources) => {
        $crate::option_builder!($doc fn retarget($field: Sources) { $field = $field; });
    };
    ($doc:tt $field:ident: AxisSet) => {
        $crate::option_builder!($doc fn $field(on: AxisChoice) { $field = axis_set(on); });
        $crate::option_builder!($doc fn position_axes(axes: AxisSet) { $field = axes; });
    };
    ($doc:tt $field:ident: Option<Limits>) => {
        $crate::option_builder!($doc fn $field(least: Number, most: Number) {
            $field = Some([least, most]);
        });
    };
    ($doc:tt $field:ident: Option<Behind>) => {
        $crate::option_builder!($doc fn $field(leader: Link, gap: Number) {
            $field = Some((leader, gap));
            nearest = None;
        });
    };
    ($doc:tt $field:ident: Option<Nearest>) => {
        $crate::option_builder!($doc fn $field(target: Target) {
            $field = Some(target.into());
            behind = None;
        });
    };
    ($doc:tt $field:ident: Option<$kind:ident>) => {
        $crate::option_builder!($doc fn $field($field: $kind) { $field = Some($field); });
    };
    ($doc:tt $field:ident: $kind:ident) => {
        $crate::option_builder!($doc fn $field($field: $kind) { $field = $field; });
    };
}

/// The type that a builder or a constructor takes for a kind.
#[doc(hidden)]
#[macro_export]
macro_rules! option_argument {
    (Target) => { impl Into<Target> };
    (Sources) => { impl IntoIterator<Item = (impl Into<Target>, Number)> };
    (Links) => { impl IntoIterator<Item = Link> };
    (Texts) => { impl IntoIterator<Item = impl AsRef<str>> };
    (Vector) => { own_argument!(Vector) };
    (Text) => { own_argument!(Text) };
    (ClipKey) => { own_argument!(ClipKey) };
    (Mask) => { own_argument!(Mask) };
    (Lag) => { Number };
    (BlendPoint) => { impl Into<BlendPoint> };
    (BlendClips) => { impl IntoIterator<Item = BlendClip> };
    (Ends) => { $crate::RailEnds };
    ($kind:ident) => { $kind };
}

/// Turns that argument into the field's value.
#[doc(hidden)]
#[macro_export]
macro_rules! option_value {
    (Sources, $value:ident) => {
        $value
            .into_iter()
            .map(|(source, weight)| (source.into(), weight))
            .collect()
    };
    (BlendClips, $value:ident) => {
        $value.into_iter().collect()
    };
    (Links, $value:ident) => {
        $value.into_iter().collect()
    };
    (Texts, $value:ident) => {
        $value
            .into_iter()
            .map(|text| text.as_ref().to_owned().into())
            .collect()
    };
    (Target, $value:ident) => {
        Into::<Target>::into($value)
    };
    ($kind:ident, $value:ident) => {
        $value.into()
    };
}

/// A field's value in blank options.
#[doc(hidden)]
#[macro_export]
macro_rules! option_default {
    (Target) => {
        Target::from(Vector::ZERO)
    };
    (Link) => {
        NO_LINK
    };
    ($kind:ident = $default:expr) => {
        $default
    };
    ($kind:ident) => {
        Default::default()
    };
}

/// Makes `validate`, which holds every field to its range and then calls `$more`, if that is given.
macro_rules! checks {
    (
        { $name:ident $(, then $more:ident)? }
        $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {
        impl $name {
            pub(crate) fn validate(&self) -> $crate::error::Result {
                $(check!(stringify!($field), &self.$field, $kind $(<$inner>)? $(, $range)?);)*
                $(self.$more()?;)?
                Ok(())
            }
        }
    };
}
pub(crate) use checks;

/// Checks one field, by its kind and range.
macro_rules! check {
    ($name:expr, $value:expr, Option<$kind:ident> $(, $range:ident)?) => {
        if let Some(value) = $value {
            check!($name, value, $kind $(, $range)?);
        }
    };
    ($name:expr, $value:expr, Number) => { finite($name, *$value)? };
    ($name:expr, $value:expr, Vector) => { check!($name, $value, Vector, finite) };
    ($name:expr, $value:expr, Vector, $range:ident) => {
        $value.to_array().into_iter().try_for_each(|part| $range($name, part))?
    };
    ($name:expr, $value:expr, Limits) => { check_limits($name, *$value)? };
    ($name:expr, $value:expr, BoneCount) => { $crate::rig::bone_count(*$value)? };
    ($name:expr, $value:expr, Axes) => { $value.validate()? };
    ($name:expr, $value:expr, Target) => { $value.validate($name)? };
    ($name:expr, $value:expr, Nearest) => { $value.validate($name)? };
    ($name:expr, $value:expr, Behind) => { finite("gap", $value.1)? };
    ($name:expr, $value:expr, Sources) => {
        for (source, weight) in $value.iter() {
            not_negative("a source's weight", *weight)?;
            source.validate("a source's offset")?;
        }
    };
    // Any node will do, living or not.
    ($name:expr, $value:expr, Link, may_be_missing) => {};
    ($name:expr, $value:expr, $number:ident, $range:ident) => { $range($name, *$value)? };
    ($name:expr, $value:expr, $other:ident) => { _ = $value };
}
pub(crate) use check;

pub(crate) fn up_to_64(name: &'static str, bones: BoneCount) -> Result {
    require(bones <= 64, name, "from 0 to 64", bones as f64)
}

pub(crate) fn from_1_to_64(name: &'static str, bones: BoneCount) -> Result {
    require(
        (1..=64).contains(&bones),
        name,
        "from 1 to 64",
        bones as f64,
    )
}

pub(crate) fn check_limits(name: &'static str, [least, most]: Limits) -> Result {
    let expected = "[least, most] with the least at or below 0";
    require(least <= 0.0 && least.is_finite(), name, expected, least)?;
    let expected = "[least, most] with the most at or above 0";
    require(most >= 0.0 && most.is_finite(), name, expected, most)
}

/// Gives the options serde, as a map from each field's name to its value.
macro_rules! stored_as_map {
    (
        { $name:ident $(, $order:ident)? }
        $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {
        stored_as_map!($name [$($order)?] $($field)*);
    };
    // A rig's stored form has its second row first.
    ($name:ident [bone_first] $target:ident $bone:ident $($field:ident)*) => {
        stored_as_map!($name [] $bone $target $($field)*);
    };
    ($name:ident [] $($field:ident)*) => {
        $crate::open_serde::open_serde! {
            $name from <$name as $crate::fields::Blank>::blank();
            $(stringify!($field) => $field,)*
        }
    };
}
pub(crate) use stored_as_map;
