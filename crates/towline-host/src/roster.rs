use std::collections::{BTreeMap, BTreeSet};

use towline::{NodeId, Scene};

use crate::handlers::ClipHandlers;
use crate::layers::Player;

/// The entity of each node, with whatever else `X` the host keeps for it.
///
/// A dead node's record stays until its index is reused, so that events can still name it.
#[derive(Clone)]
pub struct Roster<E, X = ()> {
    records: Vec<Option<Record<E, X>>>,
    /// Nodes whose link components may disagree with the scene.
    pub(crate) relinked: Vec<NodeId>,
    /// Nodes that a caller has held: its handlers may change their owner without an event.
    pub(crate) lent: BTreeSet<NodeId>,
    pub(crate) check_lent: bool,
    /// A handler can move any node.
    pub(crate) has_scripts: bool,
    /// The nodes whose `Attached` is held back until their socket is there, with their models.
    pub(crate) waiting: BTreeMap<NodeId, NodeId>,
    pub(crate) players: BTreeMap<NodeId, Player>,
    pub(crate) handlers: ClipHandlers,
    /// The last entity that was named and did not exist, for a message to name.
    pub(crate) absent: Option<E>,
}

/// One node's entry in a [`Roster`].
#[derive(Clone)]
pub struct Record<E, X> {
    /// The host's own data.
    pub host: X,
    /// The node.
    pub node: NodeId,
    /// The node's entity.
    pub entity: E,
    /// Whether the scene may hold a local pose that did not come from a component. Most nodes'
    /// never does, and theirs need neither merging nor writing back.
    pub driven: bool,
    /// In how many steps the node has jumped.
    pub(crate) jumps: u32,
}

impl<E, X> Default for Roster<E, X> {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            relinked: Vec::new(),
            lent: BTreeSet::new(),
            check_lent: false,
            has_scripts: false,
            waiting: BTreeMap::new(),
            players: BTreeMap::new(),
            handlers: ClipHandlers::default(),
            absent: None,
        }
    }
}

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Notes a new node.
    pub fn enrol(&mut self, node: NodeId, entity: E, host: X) {
        *grow_to(&mut self.records, node.index(), None) = Some(Record {
            host,
            node,
            entity,
            driven: false,
            jumps: 0,
        });
    }

    /// Parts a node from its entity, which it returns. Both may live on.
    pub fn dismiss(&mut self, node: NodeId) -> Option<E> {
        self.get(node)?;
        Some(self.records[node.index() as usize].take()?.entity)
    }

    /// The node of an entity that does not exist: a handle that is never alive.
    pub fn dangling(&mut self, entity: E) -> NodeId {
        self.absent = Some(entity);
        NodeId::DANGLING
    }

    /// The record of a node, living or not.
    #[inline]
    pub fn get(&self, node: NodeId) -> Option<&Record<E, X>> {
        self.at(node.index()).filter(|record| record.node == node)
    }

    /// [`get`](Self::get), to change it.
    #[inline]
    pub fn get_mut(&mut self, node: NodeId) -> Option<&mut Record<E, X>> {
        let record = self.records.get_mut(node.index() as usize)?.as_mut();
        record.filter(|record| record.node == node)
    }

    /// The record of the last node to have had this [`index`](NodeId::index).
    #[inline]
    pub fn at(&self, index: u32) -> Option<&Record<E, X>> {
        self.records.get(index as usize)?.as_ref()
    }

    /// Every record, of living nodes or not.
    pub fn records(&self) -> impl Iterator<Item = &Record<E, X>> {
        self.records.iter().flatten()
    }

    /// The records of living nodes, in ascending order.
    pub fn living(&self, scene: &Scene) -> impl Iterator<Item = &Record<E, X>> {
        self.records().filter(|record| scene.contains(record.node))
    }

    /// Goes back to a `past` roster, with each entity replaced by the one that stands for it now.
    pub fn restore(&mut self, past: &Self, now: impl Fn(E) -> E) {
        self.clone_from(past);
        for record in self.records.iter_mut().flatten() {
            record.entity = now(record.entity);
        }
    }

    /// The entity that a node has, or had when it died.
    #[inline]
    pub fn last_entity(&self, node: NodeId) -> Option<E> {
        Some(self.get(node)?.entity)
    }

    /// The entity of a living node.
    #[inline]
    pub fn entity(&self, scene: &Scene, node: NodeId) -> Option<E> {
        self.last_entity(node).filter(|_| scene.contains(node))
    }

    /// See [`Record::driven`].
    pub fn mark_driven(&mut self, node: NodeId) {
        if let Some(record) = self.get_mut(node) {
            record.driven = true;
        }
    }

    /// Marks the bones and joints that rigs have written, which have no component to tell of it.
    pub fn mark_rigged(&mut self, scene: &Scene) {
        scene.rigged().for_each(|node| self.mark_driven(node));
    }

    /// The nodes, and with them the whole scene, have been in a caller's hands.
    pub fn lend(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        (self.has_scripts, self.check_lent) = (true, true);
        self.lent.extend(nodes);
    }

    /// Whether the scene may move any node, marked or not.
    #[inline]
    pub fn has_scripts(&self) -> bool {
        self.has_scripts
    }

    /// The node's link components may disagree with the scene.
    pub fn relink(&mut self, node: NodeId) {
        self.relinked.push(node);
    }

    /// The nodes given to [`relink`](Self::relink) since they were last taken.
    pub fn relinked(&self) -> &[NodeId] {
        &self.relinked
    }

    /// Takes the nodes whose link components need a look, in ascending order.
    pub fn take_relinked(&mut self, scene: &Scene) -> Vec<NodeId> {
        let mut nodes = std::mem::take(&mut self.relinked);
        if std::mem::take(&mut self.check_lent) {
            self.lent.retain(|&node| scene.contains(node));
            nodes.extend(&self.lent);
        }
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }
}

/// The entry at `index` of a dense map, which is made if need be.
pub fn grow_to<T: Clone>(list: &mut Vec<T>, index: u32, filler: T) -> &mut T {
    let index = index as usize;
    if list.len() <= index {
        list.resize(index + 1, filler);
    }
    &mut list[index]
}
