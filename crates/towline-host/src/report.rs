use towline::{Error, Event, EventKind};

use crate::Roster;

/// An [`Event`] in terms of entities.
#[derive(Clone, Debug, PartialEq)]
pub struct Report<E> {
    /// What happened.
    pub kind: EventKind,
    /// Whom it happened to.
    pub entity: E,
    /// The parent, gate or lost target.
    pub other: Option<E>,
    /// Why, for `Refused`.
    pub error: Option<Error>,
    /// The path's name, for the events of a path.
    pub path: Option<String>,
    /// The tag of a handler's callback.
    pub tag: Option<u64>,
}

impl<E> Report<E> {
    /// A change to `entity` was refused.
    pub fn refusal(entity: E, error: Error) -> Self {
        Self {
            kind: EventKind::Refused,
            entity,
            other: None,
            error: Some(error),
            path: None,
            tag: None,
        }
    }
}

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Takes note of what an event does to its node, and restates it, if that node has an entity.
    ///
    /// It must follow a despawn before the next spawn, while handles still mean the same entities.
    pub fn report(&mut self, event: &Event) -> Option<Report<E>> {
        self.check_lent = true;
        let record = self.get_mut(event.node())?;
        // Keeping the world pose has changed the local one.
        record.driven |= event.kind() == EventKind::Detached;
        let entity = record.entity;
        if matches!(event.kind(), EventKind::Attached | EventKind::Detached) {
            self.relinked.push(event.node());
        }
        Some(Report {
            kind: event.kind(),
            entity,
            other: event.other().and_then(|other| self.last_entity(other)),
            error: event.error().cloned(),
            path: event.path().map(str::to_owned),
            tag: event.tag(),
        })
    }
}
