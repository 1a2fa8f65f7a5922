//! What has happened in the ECS since the last read, in order.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use towline::{Error, NodeId};

use crate::{AttachedTo, Towline, Tracked};

/// A component that stands for one setting of a node.
pub(crate) trait Setting: Component {
    /// Makes the node agree with the component, or with its absence.
    fn apply(value: Option<&Self>, towline: &mut Towline, world: &World, node: NodeId) -> Outcome;
}

pub(crate) type Outcome = Result<(), Error>;
pub(crate) type Edit = Box<dyn FnOnce(&mut Towline, &World, NodeId) -> Outcome + Send + Sync>;

pub(crate) enum Note {
    Tracked,
    Untracked,
    Attached,
    DetachedFrom(Entity),
    OwnerChanged,
    ChildOfChanged,
    Setting(fn(&mut Towline, &World, Entity, NodeId) -> Outcome),
    Edit(Edit),
}

impl Note {
    pub(crate) fn setting<T: Setting>() -> Self {
        Self::Setting(|towline, world, entity, node| {
            T::apply(world.get(entity), towline, world, node)
        })
    }
}

#[derive(Resource, Default)]
pub(crate) struct Inbox {
    pub(crate) notes: Vec<(Entity, Note)>,
    /// The entity whose link components the plugin itself is rewriting.
    pub(crate) echo: Option<Entity>,
}

pub(crate) fn post(world: &mut DeferredWorld, entity: Entity, note: Note) {
    // Without the plugin the components do nothing.
    let Some(mut inbox) = world.get_resource_mut::<Inbox>() else {
        return;
    };
    let is_link = matches!(
        note,
        Note::Attached | Note::DetachedFrom(_) | Note::OwnerChanged
    );
    if !(is_link && inbox.echo == Some(entity)) {
        inbox.notes.push((entity, note));
    }
}

pub(crate) fn setting_changed<T: Setting>(mut world: DeferredWorld, hook: HookContext) {
    post(&mut world, hook.entity, Note::setting::<T>());
}

pub(crate) fn tracked(mut world: DeferredWorld, hook: HookContext) {
    post(&mut world, hook.entity, Note::Tracked);
}

pub(crate) fn untracked(mut world: DeferredWorld, hook: HookContext) {
    post(&mut world, hook.entity, Note::Untracked);
}

pub(crate) fn attached(mut world: DeferredWorld, hook: HookContext) {
    post(&mut world, hook.entity, Note::Attached);
}

pub(crate) fn detached(mut world: DeferredWorld, hook: HookContext) {
    if let Some(&AttachedTo(parent)) = world.get(hook.entity) {
        post(&mut world, hook.entity, Note::DetachedFrom(parent));
    }
}

pub(crate) fn owner_changed(mut world: DeferredWorld, hook: HookContext) {
    post(&mut world, hook.entity, Note::OwnerChanged);
}

pub(crate) fn child_of_inserted(event: On<Insert<ChildOf>>, world: DeferredWorld) {
    child_of_changed(world, event.entity);
}

pub(crate) fn child_of_removed(event: On<Remove<ChildOf>>, world: DeferredWorld) {
    child_of_changed(world, event.entity);
}

fn child_of_changed(mut world: DeferredWorld, entity: Entity) {
    if world.get::<Tracked>(entity).is_some() {
        post(&mut world, entity, Note::ChildOfChanged);
    }
}
