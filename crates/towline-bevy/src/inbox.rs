//! What has happened in the ECS since the last read, in order.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::{DQuat, Vec3};
use towline::Keep;

use crate::arrivals::Arrivals;
use crate::fields::Resolver;
use crate::interpolate::lift_one;
use crate::kinds::{AnySetting, Outcome, Setting, has};
use crate::relinking::{Relinking, transform_of};
use crate::{Action, AttachedTo, Tracked};

pub(crate) type Edit = Box<dyn FnOnce(&mut Resolver) -> Outcome + Send + Sync>;

pub(crate) type Notes = Vec<(Entity, Note)>;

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
    /// The `ChildOf` of a free entity, which is read along with the transforms.
    FrameChanged,
    /// The `ChildOf` of one that has a [`Relinking`]. Unless it `keeps_local`, a stretch begins here.
    Reframed {
        to: Option<Entity>,
        keeps_local: bool,
    },
    RiderChanged,
    RestChanged,
    Enabled,
    Setting(AnySetting),
    Edit(Edit),
    Act(Box<Action>),
    /// To a point that counts from the origin.
    Teleport(Vec3, Option<DQuat>),
}

impl Note {
    pub(crate) fn setting<T: Setting>() -> Self {
        Self::Setting(AnySetting::of::<T>())
    }

    /// Whether the plugin's own rewriting of link components posts it.
    fn is_echo(&self) -> bool {
        use Note::{Attached, DetachedFrom, LocalGiven, OwnerChanged, SocketGiven, Untracked};
        matches!(
            self,
            Attached | SocketGiven | LocalGiven | DetachedFrom(_) | OwnerChanged | Untracked
        )
    }

    /// What stays the same, if it changes the parent.
    pub(crate) fn keep(&self) -> Option<Keep> {
        match self {
            Self::Attached | Self::SocketGiven => Some(Keep::Local),
            Self::DetachedFrom(_) => Some(Keep::World),
            Self::Act(action) => Some(action.link()?.given_keep()),
            _ => None,
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Inbox {
    /// The entities of bones that have been despawned.
    pub(crate) lost_bones: Vec<Entity>,
    pub(crate) notes: Notes,
    /// Settings that were edited in place, in no useful order.
    pub(crate) edited: Notes,
    pub(crate) arrivals: Arrivals,
    pub(crate) relinkings: EntityHashMap<Relinking>,
    /// The entity whose link components the plugin itself is rewriting.
    pub(crate) echo: Option<Entity>,
}

pub(crate) fn post(world: &mut DeferredWorld, entity: Entity, note: Note) {
    // A `Socket` that comes or goes without an `AttachedTo` changes no link.
    let is_stray =
        || matches!(note, Note::Attached | Note::SocketGiven) && !has::<AttachedTo>(world, entity);
    let keep = note.keep().filter(|_| !is_stray());
    if keep.is_some() {
        lift_one(world, entity);
    }
    let link = keep.map(|keep| (keep, transform_of(world, entity), world.read_change_tick()));
    // Without the plugin the components do nothing.
    let Some(mut inbox) = world.get_resource_mut::<Inbox>() else {
        return;
    };
    if note.is_echo() && inbox.echo == Some(entity) {
        return;
    }
    if let Some((keep, transform, tick)) = link {
        let keeps_local = matches!(keep, Keep::Local | Keep::At(_));
        let relinking = inbox.relinkings.entry(entity).or_default();
        relinking.note_link(transform, tick, keeps_local);
        relinking.has_left |= matches!(note, Note::DetachedFrom(_));
    }
    inbox.notes.push((entity, note));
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
    owner_removed => OwnerChanged,
    rider_changed => RiderChanged,
    rest_changed => RestChanged,
}

pub(crate) fn detached(mut world: DeferredWorld, hook: HookContext) {
    if let Some(&AttachedTo(parent)) = world.get(hook.entity) {
        post(&mut world, hook.entity, Note::DetachedFrom(parent));
    }
}

pub(crate) fn enabled(event: On<Remove<Disabled>>, mut world: DeferredWorld) {
    if has::<Tracked>(&world, event.entity) {
        post(&mut world, event.entity, Note::Enabled);
    }
}
