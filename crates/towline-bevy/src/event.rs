//! towline's events as Bevy's.

use bevy_ecs::prelude::*;
use towline::{Error, EventKind, PlayingClip};
use towline_host::Event;

/// Something that happened to an entity: it attached, landed, cleared a gate, or was refused.
///
/// Each is written as a message and triggered on its entity during
/// [`TowlineSystems::Write`](crate::TowlineSystems::Write), once transforms and links are current.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TowlineEvent {
    /// Whom it happened to. After `Despawned` the entity is gone.
    pub entity: Entity,
    /// What happened.
    pub kind: EventKind,
    /// The parent, gate or lost target. For a socket that has resolved, the bone.
    pub other: Option<Entity>,
    /// The path's name, for the events of a path.
    pub path: Option<String>,
    /// The name of the marker, the finished clip or the path.
    pub name: Option<String>,
    /// Why, for `Refused` and `SocketMissing`. It speaks of nodes.
    pub error: Option<Error>,
    /// That error in words, which name the entities. It is logged too.
    pub message: Option<String>,
    /// The tag of a handler's callback.
    pub tag: Option<u64>,
    /// The clip of a marker, or that has finished, with its layer and weight.
    pub clip: Option<PlayingClip>,
}

impl TowlineEvent {
    pub(crate) fn of(event: Event<Entity>) -> Self {
        Self {
            kind: event.kind,
            entity: event.entity,
            other: event.other,
            error: event.error,
            message: event.message,
            path: event.path,
            name: event.name,
            tag: event.tag,
            clip: event.clip,
        }
    }
}
