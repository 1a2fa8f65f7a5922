//! What is kept of an entity that is copied, to tell later how the copy's components differ.

use bevy_ecs::change_detection::Tick;
use bevy_transform::components::Transform;

use crate::KINDS;
use crate::fields::*;
use crate::kinds::AnySetting;

/// What an entity had when it was copied.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Original {
    /// The entity, and once that has been mapped its copy.
    pub(super) entity: Entity,
    pub(super) transform: Option<Transform>,
    /// The names of its settings.
    pub(super) settings: Vec<String>,
    pub(super) started: Started,
}

impl Original {
    /// `is_read` tells by the tick of a component's last change whether the scene has had it.
    pub(crate) fn of(world: &World, entity: Entity, is_read: impl Fn(Tick) -> bool) -> Self {
        let settings = KINDS.iter().filter_map(|kind| kind.setting);
        let held = settings.filter(|setting| (setting.is_on)(world, entity));
        Self {
            entity,
            transform: world.get(entity).copied(),
            settings: held.map(|setting| (setting.name)().into()).collect(),
            started: Started::of(world, entity, is_read),
        }
    }
}

/// Declares `Started`, with a field for each component.
macro_rules! started {
    ($($field:ident: $kind:ident),*; $($rig:ident: $rig_kind:ident),*) => {
        started!(@all $($field: $kind,)* $($rig: $rig_kind,)*);

        impl Started {
            pub(super) fn forget_rigs(&mut self) {
                $(self.$rig = None;)*
            }
        }
    };
    (@all $($field:ident: $kind:ident,)*) => {
        /// The components which, if they were read again, would start something anew or undo an action.
        #[derive(Clone, Serialize, Deserialize)]
        pub(super) struct Started {
            $($field: Option<crate::$kind>,)*
        }

        impl Started {
            fn of(world: &World, entity: Entity, is_read: impl Fn(Tick) -> bool) -> Self {
                let own = world.get_entity(entity).ok();
                Self {
                    $($field: own.and_then(|own| own.get_ref::<crate::$kind>())
                        .filter(|own| is_read(own.last_changed()))
                        .map(|own| own.into_inner().clone()),)*
                }
            }

            pub(super) fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
                $(self.$field.iter_mut().for_each(|own| Component::map_entities(own, mapper));)*
            }

            /// Those that a copy has just so.
            pub(super) fn going_on(&self, world: &World, copy: Entity) -> impl Iterator<Item = AnySetting> {
                [$((self.$field.is_some() && self.$field.as_ref() == world.get(copy))
                    .then(AnySetting::of::<crate::$kind>)),*].into_iter().flatten()
            }
        }
    };
}

started! {
    path: Path, blend: BlendTo, handlers: Handlers;
    constraint: Constraint, constraints: Constraints, aim: Aim, aims: Aims, reach: Reach, reaches: Reaches,
    feet: Feet, spring: Spring, springs: Springs
}
