//! What every component is made with, and makers of components from the core's tables of fields:
//! see `towline::fields`.

use std::sync::Arc;

use towline::glam::DVec3;
use towline::{Ease, NodeId, RailEnds, Target};

use super::paths;

pub(super) use towline::Scene;
pub(super) use towline::fields::Blank;

pub(super) use super::{Change, Component, Outcome, Phase};
pub(super) use crate::format::Absent::{self, Flag, Number, Optional, Required, Word};
pub(super) use crate::format::{Field, Kind, Range, Record, Shape, Value, fields::*};
pub(super) use crate::stage::{Director, Roster};
pub(super) use crate::text::quoted;

/// Makes the whole component of a driver that one call of the scene's sets.
macro_rules! component {
    ({ $name:ident => $setter:ident, $new:ident($doc:literal) } $($table:tt)*) => {
        pub(super) const COMPONENT: Component = Component::$new(&SHAPE, $doc, install);

        static SHAPE: Shape = Shape::new(stringify!($name), fields! { [] $($table)* });

        reader! { { $name } $($table)* }

        fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
            let options = change.own.map(|record| read(record, &director.roster));
            Ok(scene.$setter(change.node, options)?)
        }
    };
}
pub(super) use component;

/// A `Field` for every row, and then those in the brackets. The constructor's arguments are required.
macro_rules! fields {
    (
        [$($more:expr),* $(,)?]
        $(#[$new_doc:meta])* fn $new:ident($($argument:ident: $argument_kind:ident),*);
        $($(#[doc = $doc:literal])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {{
        const REQUIRED: &[&str] = &[$(stringify!($argument)),*];
        &[
            $(Field::new(
                $key,
                kind!($kind $(<$inner>)? $(, $range)?),
                required_or(absent!($kind $(= $default)?), stringify!($field), REQUIRED),
                concat!($($doc),*).trim_ascii(),
            ),)*
            $($more,)*
        ]
    }};
}
pub(super) use fields;

/// Makes `read`, which gives the core's options. What the record leaves out keeps its default.
macro_rules! reader {
    (
        { $name:ident } $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {
        fn read(record: &Record, roster: &Roster) -> towline::$name {
            let mut options = towline::$name::blank();
            $(if record.get($key).is_some() {
                options.$field = FromField::from_field(record, $key, roster);
            })*
            options
        }
    };
}
pub(super) use reader;

/// What a file may hold for a kind and a range.
macro_rules! kind {
    (Option<$kind:ident> $(, $range:ident)?) => { kind!($kind $(, $range)?) };
    (Lag, $range:ident) => { kind!(Number, $range) };
    (Number) => { Kind::Number(Range::Any) };
    (Number, positive) => { Kind::Number(Range::Positive) };
    (Number, not_negative) => { Kind::Number(Range::NotNegative) };
    (Number, share) => { Kind::Number(Range::Share) };
    (u32) => { Kind::Number(INDEX) };
    (BoneCount) => { Kind::Number(Range::Whole(2, 64)) };
    (BoneCount, up_to_64) => { Kind::Number(Range::Whole(0, 64)) };
    (BoneCount, from_1_to_64) => { Kind::Number(Range::Whole(1, 64)) };
    (Links) => { Kind::List(&Kind::Entity) };
    (Texts) => { Kind::List(&Kind::Text) };
    (bool) => { Kind::Flag };
    (Vector) => { Kind::Point };
    (Vector, not_negative) => { Kind::Size };
    (Link) => { Kind::Entity };
    (Link, may_be_missing) => { Kind::LooseEntity };
    (Behind) => { Kind::Entity };
    (Nearest) => { Kind::Target };
    (Sources) => { Kind::List(&Kind::Object(&super::constraint::SOURCE)) };
    (Ends) => { Kind::Word(&["stop", "loop", "bounce"]) };
    ($same_name:ident) => { Kind::$same_name };
}
pub(super) use kind;

/// What leaving a field out means, by its kind and default.
macro_rules! absent {
    (Option) => {
        Absent::Optional
    };
    (Vector $(= $default:expr)?) => {
        Absent::Optional
    };
    (Links) => {
        Absent::Optional
    };
    (bool) => {
        Absent::Flag(false)
    };
    (bool = $default:expr) => {
        Absent::Flag($default)
    };
    (AxisSet = $all:expr) => {
        Absent::Flag(true)
    };
    (Ease) => {
        Absent::Word("linear")
    };
    (Ends) => {
        Absent::Word("stop")
    };
    ($number:ident = $default:expr) => {
        Absent::Number($default as f64)
    };
    ($number:ident) => {
        Absent::Number(0.0)
    };
}
pub(super) use absent;

pub(super) const fn required_or(absent: Absent, field: &str, required: &[&str]) -> Absent {
    match required {
        [] => absent,
        // A constant cannot compare text with `==`.
        [first, ..] if first.eq_ignore_ascii_case(field) => Absent::Required,
        [_, rest @ ..] => required_or(absent, field, rest),
    }
}

/// A type of field in the core's options. The record has been checked, and has the field.
pub(super) trait FromField {
    fn from_field(record: &Record, key: &str, roster: &Roster) -> Self;
}

impl<T: FromField> FromField for Option<T> {
    fn from_field(record: &Record, key: &str, roster: &Roster) -> Self {
        Some(T::from_field(record, key, roster))
    }
}

macro_rules! from_field {
    (|$record:ident, $key:ident, $roster:ident| $($core:ty => $value:expr,)*) => {$(
        impl FromField for $core {
            #[allow(unused_variables)]
            fn from_field($record: &Record, $key: &str, $roster: &Roster) -> Self {
                $value
            }
        }
    )*};
}

from_field! { |record, key, roster|
    f64 => record.number(key),
    u32 => record.number(key) as u32,
    usize => record.number(key) as usize,
    bool => record.flag(key),
    DVec3 => record.point(key).unwrap_or_default(),
    [f64; 2] => record.numbers(key).unwrap_or_default(),
    Arc<str> => record.text(key).into(),
    Ease => record.text(key).parse().unwrap_or_default(),
    NodeId => roster.node(record.text(key)),
    Arc<[NodeId]> => record.texts(key).map(|name| roster.node(name)).collect(),
    Arc<[Arc<str>]> => record.texts(key).map(Arc::from).collect(),
    (NodeId, f64) => (roster.node(record.text(key)), record.number("gap")),
    Target => paths::target(record.get(key).unwrap_or(&Value::Null), roster),
    Box<Target> => Box::new(Target::from_field(record, key, roster)),
    Arc<[(Target, f64)]> => {
        let weighted = |source| (paths::point_on(source, roster), source.number("weight"));
        record.records(key).map(weighted).collect()
    },
    [bool; 3] => match record.given_text(key) {
        Some(axes) => ['x', 'y', 'z'].map(|axis| axes.contains(axis)),
        None => [record.flag(key); 3],
    },
    RailEnds => match record.text(key) {
        "loop" => RailEnds::Loop,
        "bounce" => RailEnds::Bounce,
        _ => RailEnds::Stop,
    },
}
