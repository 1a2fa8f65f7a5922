//! Which node each entity name stands for.

use std::collections::HashMap;
use std::sync::Arc;

use towline::{NodeId, Scene};

use crate::components::COMPONENTS;
use crate::format::{ENTITY, Record};
use crate::text::quoted;

#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) name: Arc<str>,
    pub(crate) node: NodeId,
    /// Until a command spawns it, an entity is a hidden node without a pose, so that others can
    /// already link to it.
    pub(crate) is_born: bool,
    /// Whether some command spawns this name, so that its node may change.
    pub(crate) is_spawned: bool,
    /// Whether some command carries on its motion, so that its nodes have to record.
    pub(crate) is_recorded: bool,
    /// The tags, and any keys of other systems.
    pub(crate) header: Record,
    /// What a later `set` merges with.
    pub(crate) components: Record,
}

impl Member {
    pub(crate) fn new(name: Arc<str>, node: NodeId, is_born: bool) -> Self {
        Self {
            name,
            node,
            is_born,
            is_spawned: false,
            is_recorded: false,
            header: Record::empty(&ENTITY),
            components: Record::empty(&COMPONENTS),
        }
    }

    pub(crate) fn is_alive(&self, scene: &Scene) -> bool {
        self.is_born && scene.contains(self.node)
    }
}

/// Every entity that the file names, living or not. The maps are only ever looked up.
#[derive(Clone, Default)]
pub(crate) struct Cast {
    pub(crate) members: Vec<Member>,
    by_name: HashMap<Arc<str>, usize>,
    /// Holds the nodes inside each entity's model too.
    by_node: HashMap<NodeId, usize>,
    /// Nodes that were replaced in this tick, whose last events may still need a name.
    retired: Vec<NodeId>,
}

impl Cast {
    pub(crate) fn reserve(&mut self, count: usize) {
        self.members.reserve_exact(count);
        self.by_name.reserve(count);
        self.by_node.reserve(count);
    }

    /// False if the name or the node was taken.
    pub(crate) fn add(&mut self, member: Member) -> bool {
        let index = self.members.len();
        let is_new = self.by_name.insert(member.name.clone(), index).is_none()
            & self.by_node.insert(member.node, index).is_none();
        self.members.push(member);
        is_new
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Member> {
        self.find(name).map(|index| &self.members[index])
    }

    /// A handle that is never alive, for a name that nothing has.
    pub(crate) fn node(&self, name: &str) -> NodeId {
        self.member(name)
            .map_or(NodeId::DANGLING, |member| member.node)
    }

    /// The entity that this node is, or in whose model it lies.
    pub(crate) fn holder(&self, node: NodeId) -> Option<&Member> {
        self.by_node.get(&node).map(|&index| &self.members[index])
    }

    pub(crate) fn claim(&mut self, index: usize, nodes: &[NodeId]) {
        self.by_node.extend(nodes.iter().map(|&node| (node, index)));
    }

    pub(crate) fn retire(&mut self, nodes: &[NodeId]) {
        self.retired.extend(nodes);
    }

    pub(crate) fn forget_retired(&mut self) {
        for node in self.retired.drain(..) {
            self.by_node.remove(&node);
        }
    }

    pub(crate) fn label(&self, node: NodeId) -> String {
        match self.holder(node) {
            Some(member) if member.node == node => quoted(&member.name),
            Some(member) => format!("a part of {}", quoted(&member.name)),
            None => node.to_string(),
        }
    }

    pub(crate) fn describe(&self, error: &towline::Error) -> String {
        error.describe(|node| self.label(node))
    }
}
