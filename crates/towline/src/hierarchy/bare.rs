//! Leaves whose world matrices an export has rounded but not stored. Nothing composes with a leaf,
//! so a read can work one out from its parent's, and gets the same bits.

use super::Hierarchy;
use super::nodes::Inherited;
use crate::math::Matrix;
use crate::store::{Bits, Slot};

impl Hierarchy {
    /// `stored`, for a node that may be bare. Its parent must be up to date.
    #[inline]
    pub(super) fn stored_or_bare(&self, slot: Slot) -> (Matrix, Inherited) {
        let (mut world, inherited) = self.stored(slot);
        if self.bare.contains(slot) {
            let parent = self.frame(slot).map(|parent| self.worlds.get(parent));
            world = self.nodes.compose(slot, parent.as_ref());
        }
        (world, inherited)
    }

    #[inline(always)]
    pub(super) fn store_if_bare(&mut self, slot: Slot) {
        if !self.bare.is_empty() && self.bare.contains(slot) {
            self.store_bare(slot);
        }
    }

    #[inline(never)]
    fn store_bare(&mut self, slot: Slot) {
        self.worlds.set(slot, &self.stored_or_bare(slot).0);
        self.bare.remove(slot);
    }

    /// For the bare nodes that are `wanted`, of each word.
    pub(super) fn store_all_bare(&mut self, wanted: impl Fn(&Self, usize) -> u64) {
        for index in 0..self.slot_count().div_ceil(64) {
            if self.bare.is_empty() {
                return;
            }
            for slot in Bits::slots(index, self.bare.word(index) & wanted(self, index)) {
                self.store_bare(slot);
            }
        }
    }
}
