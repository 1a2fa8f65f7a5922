//! Where the step and the links make room for rigs.

use super::Scene;
use crate::drivers::rigs::Reframe;
use crate::math::Matrix;
use crate::store::Slot;

impl Scene {
    /// Gives rigged nodes their inputs back, for other drivers and the host to move.
    #[inline]
    pub(super) fn lift_rigs(&mut self) {
        if !self.has_rigged_nodes() {
            return;
        }
        for kind in 0..self.rigged_nodes().len() {
            for row in 0..self.rigged_nodes()[kind].len() {
                self.hierarchy.expect_back(self.rigged_nodes()[kind][row]);
            }
        }
        self.lift_layers();
    }

    /// The world matrix without the node's own rigs, which work out their part of a jump themselves.
    pub(super) fn input_world(&mut self, slot: Slot) -> Matrix {
        match self
            .is_rigged(slot)
            .then(|| self.input_pose(self.hierarchy.id(slot)))
        {
            Some(Some(input)) => self
                .space()
                .world_above(slot)
                .then(&Matrix::from_pose(&input)),
            _ => self.hierarchy.refresh(slot),
        }
    }

    /// Makes a change of parent that keeps the node in place, and keeps its input in place too.
    #[inline(always)]
    pub(super) fn keeping_input(&mut self, slot: Slot, edit: impl FnOnce(&mut Self)) {
        let before = self
            .is_rigged(slot)
            .then(|| (*self.hierarchy.local(slot), self.space().world_above(slot)));
        edit(self);
        if let Some((before, frame)) = before {
            let inverse = self.space().world_above(slot).inverse();
            let map = inverse.map_or(Matrix::IDENTITY, |inverse| inverse.matrix(&frame));
            let after = *self.hierarchy.local(slot);
            self.reframe_layers(slot, &Reframe { before, after, map });
        }
    }
}
