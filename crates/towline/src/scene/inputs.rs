//! Input poses: what nodes have under their rigs and blends.

use super::Scene;
use crate::math::Matrix;
use crate::runner::Reframe;
use crate::store::Slot;
use crate::{NodeId, Pose};

/// # Input poses
impl Scene {
    /// The node's [`local`](Self::local) pose without its rigs, or a blend that it still shows
    /// through. Start from this to move such a node by some amount: a position, rotation or scale
    /// that you change becomes the input.
    #[inline]
    pub fn input_pose(&self, node: NodeId) -> Option<Pose> {
        let journal = &self.state.driving.journal;
        Some(journal.input(node.index(), self.local(node)?))
    }

    /// The nodes whose local poses lie over an [input](Self::input_pose), in no order and perhaps more than once.
    pub fn rigged(&self) -> impl Iterator<Item = NodeId> {
        self.state.driving.journal.layered()
    }

    #[inline(always)]
    pub(crate) fn has_input(&self, slot: Slot) -> bool {
        self.state.driving.journal.is_layered(slot)
    }

    /// The world matrix without the node's own layers, which work out their part of a jump themselves.
    pub(super) fn input_world(&mut self, slot: Slot) -> Matrix {
        let input = self.has_input(slot).then(|| self.input_pose(self.id(slot)));
        match input.flatten() {
            Some(input) => (self.space().world_above(slot)).then(&Matrix::from_pose(&input)),
            None => self.hierarchy.refresh(slot),
        }
    }

    /// Makes a change of parent that keeps the node in place, and keeps its input in place too.
    #[inline(always)]
    pub(super) fn keeping_input(&mut self, slot: Slot, edit: impl FnOnce(&mut Self)) {
        let before = self
            .has_input(slot)
            .then(|| (*self.hierarchy.local(slot), self.space().world_above(slot)));
        edit(self);
        if let Some((before, frame)) = before {
            let inverse = self.space().world_above(slot).inverse();
            let map = inverse.map_or(Matrix::IDENTITY, |inverse| inverse.matrix(&frame));
            let after = *self.hierarchy.local(slot);
            (self.state.driving.journal).reframe(slot, &Reframe { before, after, map });
        }
    }
}
