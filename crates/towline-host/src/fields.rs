//! From a component that is made from one of the core's tables of fields to the core's options.
//!
//! The adapter that calls these defines each kind of field, as `towline::fields` says, and also:
//!
//! - `Resolver`, whose `track(entity)` gives an entity's node
//! - `Target::resolve(&mut Resolver)`, and `Target::remap(map)` to replace its entity
//! - `Target::move_to(point)` for a fixed point, and `narrow` and `narrow_vector` from f64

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

            /// Takes the points, directions and angles that an insert has moved in the core's options.
            #[allow(dead_code)]
            pub(crate) fn move_along(&mut self, live: &towline::$name) {
                $($crate::take_moved!(&mut self.$field, &$crate::core_field!(live.$field), $kind $(<$inner>)?);)*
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
    ($value:expr, $at:ident, Links) => {
        $value.iter().map(|&link| $at.track(link)).collect()
    };
    ($value:expr, $at:ident, Texts) => {
        $value.iter().map(|text| text.clone().into()).collect()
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
    ($value:expr, $map:ident, Links) => {
        $value.iter_mut().for_each(|link| *link = $map(*link))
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

/// Takes one field from the core's options, if it is of a kind that an insert may move.
#[macro_export]
macro_rules! take_moved {
    ($value:expr, $live:expr, Option<$kind:ident>) => {
        if let (Some(value), Some(live)) = ($value, $live) {
            $crate::take_moved!(value, live, $kind);
        }
    };
    ($value:expr, $live:expr, Target) => {
        if let (None, Some(point)) = ($live.base_node(), $live.local_point()) {
            $value.move_to(point);
        }
    };
    ($value:expr, $live:expr, Nearest) => {
        $crate::take_moved!($value, $live, Target)
    };
    ($value:expr, $live:expr, Sources) => {
        for ((value, _), (live, _)) in $value.iter_mut().zip($live.iter()) {
            $crate::take_moved!(value, live, Target);
        }
    };
    ($value:expr, $live:expr, Number) => {
        *$value = narrow(*$live)
    };
    ($value:expr, $live:expr, Vector) => {
        *$value = narrow_vector(*$live)
    };
    ($value:expr, $live:expr, $other:ident) => {
        _ = ($value, $live)
    };
}

/// Makes `move_along`, which brings a copy's components up to date with the place that an insert
/// has given it. `$amend(world, entity, change)` changes a component if the entity has it.
#[macro_export]
macro_rules! move_along {
    ($amend:ident) => {
        $crate::move_along! {
            $amend,
            [Follow: follow, Boom: boom, Tow: tow, OnRail: on_rail],
            [Constraint, Constraints: constraints; Aim, Aims: aims; Reach, Reaches: reaches]
        }
    };
    ($amend:ident, [$($one:ident: $get:ident),*], [$($rig:ident, $list:ident: $all:ident);*]) => {
        fn move_along(world: &mut World, entity: Entity, scene: &Scene, node: NodeId) {
            $(if let Some(live) = scene.$get(node) {
                $amend(world, entity, |own: &mut $one| own.move_along(live));
            })*
            $(
                let mut live = scene.$all(node);
                $amend(world, entity, |own: &mut $rig| _ = live.next().map(|live| own.move_along(live)));
                $amend(world, entity, |list: &mut $list| {
                    list.0.iter_mut().zip(live).for_each(|(own, live)| own.move_along(live));
                });
            )*
        }
    };
}
