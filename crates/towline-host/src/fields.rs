//! From a component that is made from one of the core's tables of fields to the core's options.
//!
//! The adapter that calls these defines each kind of field, as `towline::fields` says, and also:
//!
//! - `Resolver`, whose `track(entity)` gives an entity's node
//! - `Target::resolve(&mut Resolver)`, and `Target::remap(map)` to replace its entity

/// Gives a component `resolve`, which makes the core's options of the same name, and `remap`,
/// which replaces the entities that it names.
#[macro_export]
macro_rules! conversions {
    (
        $name:ident
        $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {
        impl $name {
            pub(crate) fn resolve(&self, at: &mut Resolver<'_>) -> towline::$name {
                let mut options = <towline::$name as towline::fields::Blank>::blank();
                $($crate::core_field!(options.$field) = $crate::resolve!(&self.$field, at, $kind $(<$inner>)?);)*
                options
            }

            pub(crate) fn remap(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
                $($crate::remap!(&mut self.$field, map, $kind $(<$inner>)?);)*
            }
        }
    };
}

/// The core's field for a component's. Only Bevy's `nose` has another name.
#[macro_export]
macro_rules! core_field {
    ($options:ident.nose) => {
        $options.axes
    };
    ($options:ident.$field:ident) => {
        $options.$field
    };
}

/// One field's value as the core has it, by its kind.
#[macro_export]
macro_rules! resolve {
    ($value:expr, $at:ident, Option<$kind:ident>) => {
        $value
            .as_ref()
            .map(|value| $crate::resolve!(value, $at, $kind))
    };
    ($value:expr, $at:ident, Link) => {
        $at.track(*$value)
    };
    ($value:expr, $at:ident, Target) => {
        $value.resolve($at)
    };
    ($value:expr, $at:ident, Nearest) => {
        Box::new($value.resolve($at))
    };
    ($value:expr, $at:ident, Behind) => {
        ($at.track($value.0), $value.1.into())
    };
    ($value:expr, $at:ident, Sources) => {
        $value
            .iter()
            .map(|(source, weight)| (source.resolve($at), (*weight).into()))
            .collect()
    };
    ($value:expr, $at:ident, Limits) => {
        $value.map(Into::into)
    };
    ($value:expr, $at:ident, Lag) => {
        Option::<Number>::from(*$value).map_or(0.0, Into::into)
    };
    ($value:expr, $at:ident, $other:ident) => {
        $value.clone().into()
    };
}

/// Replaces the entities in one field, by its kind.
#[macro_export]
macro_rules! remap {
    ($value:expr, $map:ident, Option<$kind:ident>) => {
        if let Some(value) = $value {
            $crate::remap!(value, $map, $kind);
        }
    };
    ($value:expr, $map:ident, Link) => {
        *$value = $map(*$value)
    };
    ($value:expr, $map:ident, Target) => {
        $value.remap($map)
    };
    ($value:expr, $map:ident, Nearest) => {
        $value.remap($map)
    };
    ($value:expr, $map:ident, Behind) => {
        $value.0 = $map($value.0)
    };
    ($value:expr, $map:ident, Sources) => {
        $value.iter_mut().for_each(|(source, _)| source.remap($map))
    };
    ($value:expr, $map:ident, $other:ident) => {
        _ = $value
    };
}
