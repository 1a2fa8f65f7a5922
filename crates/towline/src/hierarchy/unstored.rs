//! Leaves whose world matrices an export has rounded but not stored. Nothing composes with a leaf,
//! so a read can work one out from its parent's, and gets the same bits.

use super::Hierarchy;
use super::nodes::Inherited;
use crate::math::Matrix;
use crate::store::{Bits, Slot};

impl Hierarchy {
    /// `stored`, for a node that may be unstored. Its parent must be up to date.
    #[inline]
    pub(super) fn stored_or_composed(&self, slot: Slot) -> (Matrix, Inherited) {
        let (mut world, inherited) = self.stored(slot);
        if self.unstored.contains(slot) {
            let parent = self.frame(slot).map(|parent| self.worlds.get(parent));
            world = self.nodes.compose(slot, parent.as_ref());
        }
        (world, inherited)
    }

    #[inline(always)]
    pub(super) fn ensure_stored(&mut self, slot: Slot) {
        if !self.unstored.is_empty() && self.unstored.contains(slot) {
            self.store_leaf(slot);
        }
    }

    #[inline(never)]
    fn store_leaf(&mut self, slot: Slot) {
        self.worlds.set(slot, &self.stored_or_composed(slot).0);
        self.unstored.remove(slot);
    }

    /// Stores the matrices of the unstored nodes for which `wanted` has a bit. It is asked for each word.
    pub(super) fn store_leaves(&mut self, wanted: impl Fn(&Self, usize) -> u64) {
        for index in 0..self.slot_count().div_ceil(64) {
            if self.unstored.is_empty() {
                return;
            }
            for slot in Bits::slots(index, self.unstored.word(index) & wanted(self, index)) {
                self.store_leaf(slot);
            }
        }
    }
}
