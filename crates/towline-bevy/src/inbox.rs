//! What has happened in the ECS since the last read, in order.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;

use crate::fields::Resolver;
use crate::kinds::{AnySetting, Outcome, Setting};
use crate::{AttachedTo, LocalTransform, Tracked};

pub(crate) type Edit = Box<dyn FnOnce(&mut Resolver) -> Outcome + Send + Sync>;

pub(crate) enum Note {
    Tracked,
    Untracked,
    /// `AttachedTo` was inserted, or `Socket` removed.
    Attached,
    SocketGiven,
    LocalGiven,
    KeepVelocity,
    DetachedFrom(Entity),
    OwnerChanged,
    /// Its `ChildOf` or its `Rider`.
    FrameChanged,
    RestChanged,
    /// Its `GlobalOnly`.
    OutputChanged,
    Enabled,
    Setting(AnySetting),
    Edit(Edit),
    /// An edit that attaches or detaches.
    Relink(Edit),
}

impl Note {
    pub(crate) fn setting<T: Setting>() -> Self {
        Self::Setting(AnySetting::of::<T>())
    }

    /// Whether the plugin's own rewriting of link components posts it.
    fn is_echo(&self) -> bool {
        use Note::{Attached, DetachedFrom, LocalGiven, OwnerChanged, SocketGiven};
        matches!(
            self,
            Attached | SocketGiven | LocalGiven | DetachedFrom(_) | OwnerChanged
        )
    }

    fn changes_parent(&self) -> bool {
        use Note::{Attached, DetachedFrom, Relink, SocketGiven};
        matches!(self, Attached | SocketGiven | DetachedFrom(_) | Relink(_))
    }
}

/// When an attached entity's link was changed, to tell a `Transform` that came with it from an edit.
#[derive(Clone, Copy)]
pub(crate) struct Relinking {
    tick: Tick,
    with_transform: bool,
}

impl Relinking {
    pub(crate) fn came_with(&self, transform: &Ref<Transform>) -> bool {
        self.with_transform || transform.last_changed() == self.tick
    }
}

#[derive(Resource, Default)]
pub(crate) struct Inbox {
    pub(crate) notes: Vec<(Entity, Note)>,
    /// Settings that were edited in place, in no useful order.
    pub(crate) edited: Vec<(Entity, Note)>,
    pub(crate) relinkings: EntityHashMap<Relinking>,
    /// The entity whose link components the plugin itself is rewriting.
    pub(crate) echo: Option<Entity>,
}

pub(crate) fn post(world: &mut DeferredWorld, entity: Entity, note: Note) {
    let relinking = note.changes_parent().then(|| relinking(world, entity));
    // Without the plugin the components do nothing.
    let Some(mut inbox) = world.get_resource_mut::<Inbox>() else {
        return;
    };
    if note.is_echo() && inbox.echo == Some(entity) {
        return;
    }
    if let Some(mut relinking) = relinking.flatten() {
        let earlier = inbox.relinkings.get(&entity);
        relinking.with_transform |= earlier.is_some_and(|earlier| earlier.with_transform);
        inbox.relinkings.insert(entity, relinking);
    }
    inbox.notes.push((entity, note));
}

// Commands that are applied together share a tick, and no system has it.
fn relinking(world: &World, entity: Entity) -> Option<Relinking> {
    world.get::<LocalTransform>(entity)?;
    let tick = world.read_change_tick();
    let with_transform = world.entity(entity).get_ref::<Transform>()?.last_changed() == tick;
    Some(Relinking {
        tick,
        with_transform,
    })
}

pub(crate) fn setting_changed<T: Setting>(mut world: DeferredWorld, hook: HookContext) {
    post(&mut world, hook.entity, Note::setting::<T>());
}

macro_rules! hooks {
    ($($hook:ident => $note:ident),* $(,)?) => {$(
        pub(crate) fn $hook(mut world: DeferredWorld, hook: HookContext) {
            post(&mut world, hook.entity, Note::$note);
        }
    )*};
}

hooks! {
    tracked => Tracked,
    untracked => Untracked,
    attached => Attached,
    socket_given => SocketGiven,
    local_given => LocalGiven,
    owner_changed => OwnerChanged,
    frame_changed => FrameChanged,
    rest_changed => RestChanged,
    output_changed => OutputChanged,
}

pub(crate) fn detached(mut world: DeferredWorld, hook: HookContext) {
    if let Some(&AttachedTo(parent)) = world.get(hook.entity) {
        post(&mut world, hook.entity, Note::DetachedFrom(parent));
    }
}

pub(crate) fn child_of_inserted(event: On<Insert<ChildOf>>, mut world: DeferredWorld) {
    post_if_tracked(&mut world, event.entity, Note::FrameChanged);
}

pub(crate) fn child_of_removed(event: On<Remove<ChildOf>>, mut world: DeferredWorld) {
    post_if_tracked(&mut world, event.entity, Note::FrameChanged);
}

pub(crate) fn enabled(event: On<Remove<Disabled>>, mut world: DeferredWorld) {
    post_if_tracked(&mut world, event.entity, Note::Enabled);
}

fn post_if_tracked(world: &mut DeferredWorld, entity: Entity, note: Note) {
    if world.get::<Tracked>(entity).is_some() {
        post(world, entity, note);
    }
}
