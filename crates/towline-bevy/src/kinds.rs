//! What the plugin does to each of its components alike.

use bevy_app::App;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_reflect::{GetTypeRegistration, PartialReflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use towline::Error;

use crate::Resting;
use crate::convert::Zero;
use crate::fields::Resolver;
use crate::inbox::{Inbox, Note};
use crate::rollback::{Kept, keep};
use crate::saved::Codec;

pub(crate) type Outcome = Result<(), Error>;

/// A component that stands for one setting of a node.
pub(crate) trait Setting: Component {
    /// Whether a [`Resting`] entity counts as without it.
    const RESTS: bool = true;
    /// Whether it puts the entity in place. Those are read first, since a follower remembers where its target starts.
    const PLACES: bool = false;

    /// Whether it starts from the poses that all others, such as a clip, have given.
    const COMES_LAST: bool = false;
    /// Whether it waits for the entity's model, and is read again with each new one.
    const NEEDS_MODEL: bool = false;

    /// Makes the node agree with the component, or with its absence.
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome;

    /// For a copy that goes on with what the component has started: finds what it names, and no more.
    fn resume(&self, _: &mut Resolver) {}
}

/// A [`Setting`], with its type erased.
#[derive(Clone, Copy)]
pub(crate) struct AnySetting {
    pub(crate) name: fn() -> &'static str,
    pub(crate) rests: bool,
    pub(crate) places: bool,
    pub(crate) comes_last: bool,
    pub(crate) needs_model: bool,
    pub(crate) is_on: fn(&World, Entity) -> bool,
    pub(crate) apply: fn(&mut Resolver) -> Outcome,
    pub(crate) resume: fn(&mut Resolver) -> Outcome,
}

impl AnySetting {
    pub(crate) const fn of<T: Setting>() -> Self {
        Self {
            name: towline_host::key_of::<T>,
            resume: |at| {
                at.world.get::<T>(at.entity).inspect(|own| own.resume(at));
                Ok(())
            },
            rests: T::RESTS,
            places: T::PLACES,
            comes_last: T::COMES_LAST,
            needs_model: T::NEEDS_MODEL,
            is_on: has::<T>,
            apply: |at| {
                if T::NEEDS_MODEL && !at.towline.has_model(at.node) {
                    at.towline.roster.hold_layers(at.node);
                    return Ok(());
                }
                let is_idle = T::RESTS && has::<Resting>(at.world, at.entity);
                T::apply(at.world.get(at.entity).filter(|_| !is_idle), at)
            },
        }
    }
}

pub(crate) fn has<T: Component>(world: &World, entity: Entity) -> bool {
    world.get::<T>(entity).is_some()
}

/// What every component that a game writes is.
pub(crate) trait Data:
    Component + Clone + PartialEq + GetTypeRegistration + Serialize + DeserializeOwned
{
}

impl<T: Component + Clone + PartialEq + GetTypeRegistration + Serialize + DeserializeOwned> Data
    for T
{
}

/// One type of component.
pub(crate) struct Kind {
    pub(crate) register: fn(&mut App),
    pub(crate) is_on: fn(&World, Entity) -> bool,
    pub(crate) remove: fn(&mut EntityWorldMut),
    pub(crate) keep: fn(&World, &[Entity]) -> Kept,
    /// `None` if a saved scene says it.
    pub(crate) codec: Option<Codec>,
    pub(crate) setting: Option<AnySetting>,
    /// Posts a note for each one that has been edited. The others have hooks.
    pub(crate) note_edits: Option<fn(&mut World) -> Result>,
    /// Is given the origin before that moves.
    pub(crate) pin_points: Option<fn(&mut World, Zero)>,
}

impl Kind {
    pub(crate) const fn plain<T: Data>() -> Self {
        Self {
            register: |app| _ = app.register_type::<T>(),
            is_on: has::<T>,
            remove: |entity| _ = entity.remove::<T>(),
            keep: |world, entities| keep(world, entities, T::eq),
            codec: Some(Codec::of::<T>()),
            setting: None,
            note_edits: None,
            pin_points: None,
        }
    }

    /// One that names a parent or an owner.
    pub(crate) const fn link<T: Data>() -> Self {
        Self {
            codec: None,
            ..Self::plain::<T>()
        }
    }

    pub(crate) const fn setting<T: Setting + Data>() -> Self {
        Self {
            setting: Some(AnySetting::of::<T>()),
            ..Self::plain::<T>()
        }
    }

    /// A setting that can be edited in place, and so has to be watched.
    pub(crate) const fn editable<T>() -> Self
    where
        T: Setting<Mutability = Mutable> + Data + PartialReflect,
    {
        Self {
            pin_points: Some(crate::origin::pin_points::<T>),
            // It is cached so that every schedule shares one memory of what has been read.
            note_edits: Some(|world| Ok(world.run_system_cached(note_edits::<T>)?)),
            ..Self::setting::<T>()
        }
    }
}

fn note_edits<T: Setting>(
    changed: Query<Entity, (Changed<T>, Allow<Disabled>)>,
    mut inbox: ResMut<Inbox>,
) {
    let note = |entity| (entity, Note::setting::<T>());
    inbox.edited.extend(changed.iter().map(note));
}
