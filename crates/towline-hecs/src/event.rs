//! towline's events, in terms of entities.

use hecs::Entity;
use towline::{Error, EventKind, PlayingClip};
use towline_host::Report;

/// Something that happened to an entity. See [`Towline::take_events`](crate::Towline::take_events).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// Whom it happened to, which may since have been despawned.
    pub entity: Entity,
    /// The parent, gate or lost target.
    pub other: Option<Entity>,
    /// Why, for `Refused`.
    pub error: Option<Error>,
    /// The path's name, for the events of a path.
    pub path: Option<String>,
    /// The name of the marker, the finished clip or the path.
    pub name: Option<String>,
    /// The tag of a handler's callback.
    pub tag: Option<u64>,
    /// The clip of a marker, or that has finished, with its layer and weight.
    pub clip: Option<PlayingClip>,
}

impl Event {
    pub(crate) fn of(report: Report<Entity>) -> Self {
        let Report {
            kind,
            entity,
            other,
            error,
            path,
            tag,
            clip,
        } = report;
        Self {
            kind,
            entity,
            other,
            error,
            path: path.clone().filter(|_| !kind.is_of_a_clip()),
            name: path,
            tag,
            clip,
        }
    }
}
