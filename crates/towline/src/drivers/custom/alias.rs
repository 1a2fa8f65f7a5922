//! How a copied driver sees its scene.
//!
//! Nothing can reach the handles and times inside a user's type. So the copy of a driver goes on
//! with its original's handles and clock, and its context translates.

use super::Links;
use crate::NodeId;
use crate::runner::Copying;
use crate::solve::Jump;

#[derive(Debug, Clone)]
pub(crate) struct Alias {
    /// What the driver calls its own node.
    pub(super) own: NodeId,
    /// Each handle that it knows, in ascending order, with the node that this stands for.
    nodes: Vec<(NodeId, NodeId)>,
    /// How far the scene's clock is ahead of the driver's.
    pub(super) delay: f64,
    /// How far each of those nodes is from where the driver last saw it, until a step has told it.
    pub(super) moves: Vec<Jump>,
}

impl Alias {
    /// That of a driver which has not been copied.
    pub(super) fn identity(node: NodeId, links: &Links) -> Self {
        let mut nodes = [&links.reads[..], &links.writes, &[node]].concat();
        nodes.sort_unstable();
        nodes.dedup();
        Self {
            own: node,
            nodes: nodes.into_iter().map(|node| (node, node)).collect(),
            delay: 0.0,
            moves: Vec::new(),
        }
    }

    pub(super) fn copy(&mut self, copying: &mut Copying<'_>) {
        self.delay = (self.delay + copying.delay()).clamp(f64::MIN, f64::MAX);
        self.moves.resize(self.nodes.len(), Jump::NONE);
        for ((_, node), moved) in self.nodes.iter_mut().zip(&mut self.moves) {
            *moved = copying.move_of(*node).jump.after(moved);
            copying.node(node);
        }
    }

    fn place_of(&self, known: NodeId) -> Option<usize> {
        self.nodes.binary_search_by_key(&known, |pair| pair.0).ok()
    }

    pub(super) fn node(&self, known: NodeId) -> Option<NodeId> {
        Some(self.nodes[self.place_of(known)?].1)
    }

    pub(super) fn move_of(&self, known: NodeId) -> Option<Jump> {
        self.moves.get(self.place_of(known)?)?.if_any()
    }

    /// The links of a driver that lists some nodes, and only by handles that are known here.
    pub(super) fn translate(
        &self,
        node: NodeId,
        reads: &[NodeId],
        writes: &[NodeId],
    ) -> Option<Links> {
        let all = |list: &[NodeId]| {
            list.iter()
                .map(|&known| self.node(known))
                .collect::<Option<Vec<_>>>()
        };
        let links = Links::new(node, all(reads)?, all(writes)?);
        (reads.len() + writes.len() > 0).then_some(links)
    }
}

crate::saved::stored! {
    struct StoredAlias for Alias {
        "own" => own: NodeId,
        "nodes" => nodes: Vec<(NodeId, NodeId)>,
        "delay" => delay: f64,
        "moves" => moves: Vec<v1::Matrix>,
    }
}
