use std::fmt::Debug;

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
    /// Why, for `Refused` and `SocketMissing`. It speaks of nodes.
    pub error: Option<Error>,
    /// That error in words, which name the entities.
    pub message: Option<String>,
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
    fn new(kind: EventKind, entity: E, other: Option<E>) -> Self {
        Self {
            kind,
            entity,
            other,
            error: None,
            message: None,
            path: None,
            name: None,
            tag: None,
            clip: None,
        }
    }
}

impl<E: Copy + Debug, X: Clone> Roster<E, X> {
    /// What a message calls a node: by its name, and by its entity or the one above it.
    pub fn label(&self, scene: &Scene, node: NodeId) -> String {
        let absent = self.absent.filter(|_| node == NodeId::DANGLING);
        let above = || (scene.spatial().ancestors(node)).find_map(|above| self.last_entity(above));
        match (scene.name(node), self.last_entity(node).or(absent)) {
            (Some(name), Some(entity)) => format!("{name:?} (entity {entity:?})"),
            (None, Some(entity)) => format!("entity {entity:?}"),
            (Some(name), None) if let Some(model) = above() => {
                format!("{name:?} of entity {model:?}")
            }
            _ if scene.contains(node) => format!("node {node}"),
            _ => "an entity that has died".into(),
        }
    }

    /// A change to `entity`, whose node is `node`, was refused.
    pub fn refusal(
        &self,
        scene: &Scene,
        entity: E,
        node: Option<NodeId>,
        error: Error,
    ) -> Event<E> {
        let label = |node| self.label(scene, node);
        let who = node.map_or_else(|| format!("entity {entity:?}"), label);
        Event {
            message: Some(format!(
                "a change to {who} was refused: {}",
                error.describe(label)
            )),
            error: Some(error),
            ..Event::new(EventKind::Refused, entity, None)
        }
    }

    /// `node` waits for a socket that `model` lacks.
    pub fn socket_missing(
        &self,
        scene: &Scene,
        node: NodeId,
        model: NodeId,
        error: Error,
    ) -> Option<Event<E>> {
        let (label, entity) = (|node| self.label(scene, node), self.entity(scene, node)?);
        Some(Event {
            message: Some(format!(
                "{} is waiting, because {}",
                label(node),
                error.describe(label)
            )),
            error: Some(error),
            ..Event::new(EventKind::SocketMissing, entity, self.entity(scene, model))
        })
    }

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
        if let Some(error) = event.error() {
            return Some(self.refusal(scene, entity, Some(event.node()), error.clone()));
        }
        if event.kind() == EventKind::Despawned {
            self.players.remove(&event.node());
            self.handlers.forget(event.node());
        }
        if matches!(event.kind(), EventKind::Attached | EventKind::Detached) {
            self.relinked.push(event.node());
            if self.is_about_waiting(scene, event) {
                return None;
            }
        }
        let name = event.name().map(str::to_owned);
        let other = event.other().and_then(|other| self.last_entity(other));
        Some(Event {
            path: name.clone().filter(|_| !event.kind().is_of_a_clip()),
            name,
            tag: event.tag(),
            clip: event.clip(),
            ..Event::new(event.kind(), entity, other)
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
            Some(Event::new(EventKind::Attached, entity, other))
        };
        bound.into_iter().filter_map(report).collect()
    }

    /// The nodes that wait for a socket, each with its model.
    pub fn waiting(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.waiting.iter().map(|(&node, &model)| (node, model))
    }
}
