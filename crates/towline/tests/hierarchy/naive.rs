//! The hierarchy as a first-year exercise: a map, glam's matrices and recursion.

use std::collections::BTreeMap;

use towline::NodeId;
use towline::glam::DAffine3;

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub(crate) local: Option<DAffine3>,
    pub(crate) parent: Option<NodeId>,
    pub(crate) owner: Option<NodeId>,
}

#[derive(Clone, Default)]
pub(crate) struct Naive(pub(crate) BTreeMap<NodeId, Node>);

impl Naive {
    pub(crate) fn node(&mut self, node: NodeId) -> &mut Node {
        self.0.get_mut(&node).unwrap()
    }

    pub(crate) fn world(&self, node: NodeId) -> Option<DAffine3> {
        Some(self.frame_under(self.0[&node].parent) * self.0[&node].local?)
    }

    pub(crate) fn frame_under(&self, parent: Option<NodeId>) -> DAffine3 {
        parent
            .and_then(|parent| self.world(parent))
            .unwrap_or(DAffine3::IDENTITY)
    }

    pub(crate) fn is_waiting(&self, node: NodeId) -> bool {
        self.0[&node]
            .parent
            .is_some_and(|parent| self.0[&parent].local.is_none() || self.is_waiting(parent))
    }

    /// Whether `node` is `top` or below it, by `link`.
    pub(crate) fn is_within(
        &self,
        node: NodeId,
        top: NodeId,
        link: fn(&Node) -> Option<NodeId>,
    ) -> bool {
        node == top || link(&self.0[&node]).is_some_and(|above| self.is_within(above, top, link))
    }

    pub(crate) fn below(&self, top: NodeId, link: fn(&Node) -> Option<NodeId>) -> Vec<NodeId> {
        self.0
            .iter()
            .filter(|(_, node)| link(node) == Some(top))
            .map(|(&id, _)| id)
            .collect()
    }

    /// Returns the dead, owned before owner.
    pub(crate) fn despawn(&mut self, root: NodeId) -> Vec<NodeId> {
        let dead = self.owned_first(root);
        let before = self.clone();
        self.0.retain(|node, _| !dead.contains(node));
        for (&id, node) in &mut self.0 {
            if node
                .parent
                .take_if(|parent| dead.contains(parent))
                .is_some()
            {
                node.local = before.world(id);
            }
        }
        dead
    }

    fn owned_first(&self, root: NodeId) -> Vec<NodeId> {
        let owned = self.below(root, |node| node.owner).into_iter();
        owned
            .flat_map(|node| self.owned_first(node))
            .chain([root])
            .collect()
    }
}
