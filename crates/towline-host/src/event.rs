use towline::{Error, EventKind, NodeId, PlayingClip, Scene};

use crate::Roster;

/// A [`towline::Event`] in terms of entities.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<E> {
    /// What happened.
    pub kind: EventKind,
    /// Whom it happened to, which may since have been despawned.
    pub entity: E,
    /// The parent, gate or lost target.
    pub other: Option<E>,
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

impl<E> Event<E> {
    fn new(kind: EventKind, entity: E, other: Option<E>, error: Option<Error>) -> Self {
        Self {
            kind,
            entity,
            other,
            error,
            path: None,
            name: None,
            tag: None,
            clip: None,
        }
    }

    /// A change to `entity` was refused.
    #[doc(hidden)]
    pub fn refusal(entity: E, error: Error) -> Self {
        Self::new(EventKind::Refused, entity, None, Some(error))
    }

    /// `entity` waits for a socket that `model` lacks.
    #[doc(hidden)]
    pub fn socket_missing(entity: E, model: Option<E>, error: Error) -> Self {
        Self::new(EventKind::SocketMissing, entity, model, Some(error))
    }
}

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Takes note of what an event does to its node, and restates it, if that node has an entity.
    /// A node that only begins or ceases to wait for a socket has no report.
    ///
    /// Call it after a despawn and before the next spawn, while handles still mean the same entities.
    pub fn report(&mut self, scene: &Scene, event: &towline::Event) -> Option<Event<E>> {
        self.check_lent = true;
        let record = self.get_mut(event.node())?;
        // Keeping the world pose has changed the local one.
        record.driven |= event.kind() == EventKind::Detached;
        let entity = record.entity;
        if matches!(event.kind(), EventKind::Attached | EventKind::Detached) {
            self.relinked.push(event.node());
            if self.is_about_waiting(scene, event) {
                return None;
            }
        }
        let name = event.name().map(str::to_owned);
        Some(Event {
            kind: event.kind(),
            entity,
            other: event.other().and_then(|other| self.last_entity(other)),
            error: event.error().cloned(),
            path: name.clone().filter(|_| !event.kind().is_of_a_clip()),
            name,
            tag: event.tag(),
            clip: event.clip(),
        })
    }

    fn is_about_waiting(&mut self, scene: &Scene, event: &towline::Event) -> bool {
        let (node, Some(model)) = (event.node(), event.other()) else {
            return false;
        };
        if event.kind() == EventKind::Detached {
            return self.waiting.remove(&node).is_some();
        }
        let waits = scene.awaited_socket(node).is_some() && scene.parent(node) == Some(model);
        if waits {
            self.waiting.insert(node, model);
        }
        waits
    }

    /// Reports `Attached` for the nodes that have found their sockets.
    pub fn take_bound(&mut self, scene: &Scene) -> Vec<Event<E>> {
        let bound = self
            .waiting
            .extract_if(.., |&node, _| scene.awaited_socket(node).is_none());
        let bound: Vec<_> = bound.collect();
        let report = |(node, model)| {
            let (entity, parent) = (self.entity(scene, node)?, scene.parent(node)?);
            let other = self.entity(scene, parent).or(self.entity(scene, model));
            Some(Event::new(EventKind::Attached, entity, other, None))
        };
        bound.into_iter().filter_map(report).collect()
    }

    /// The nodes that wait for a socket, each with its model.
    pub fn waiting(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.waiting.iter().map(|(&node, &model)| (node, model))
    }
}
