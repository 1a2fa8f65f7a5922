//! The ancestors that strips share. Doing them first lets even one large tree be cut into strips.

use super::strip::{STRIP, Word};
use crate::hierarchy::Hierarchy;
use crate::hierarchy::nodes::Frame;
use crate::hierarchy::writing::PoseColumns;
use crate::math::lanes::Rows;
use crate::store::{Bits, Slot, Sort};
use crate::{NodeId, Pose};

/// A strip whose first node has more ancestors than this goes without.
const MOST_ANCESTORS: usize = 256;

#[derive(Debug, Clone, Default)]
pub(super) struct Trunk {
    members: Bits,
    moved: Bits,
    /// Copies, by slot, since the strips have the column to themselves.
    worlds: Vec<(Slot, Rows)>,
}

impl Trunk {
    /// Writes and composes the ancestors of each strip's first node. In a tree that was spawned
    /// depth first, they are all the parents that lie outside a strip.
    pub(super) fn grow(
        &mut self,
        hierarchy: &mut Hierarchy,
        words: &mut [Word],
        pose_of: Option<&dyn Fn(NodeId) -> Option<Pose>>,
        unusual: &mut Vec<(Slot, Pose)>,
    ) {
        self.members.clear();
        self.moved.clear();
        self.worlds.clear();
        let Hierarchy {
            nodes,
            worlds,
            channels,
            stack,
            ..
        } = hierarchy;
        for first in (STRIP..nodes.frames.len()).step_by(STRIP) {
            let above = |&slot: &Slot| nodes.frame(slot).parent();
            let ancestors = std::iter::successors(above(&(first as Slot)), above);
            let new = ancestors.take_while(|&slot| !self.members.contains(slot));
            stack.extend(new.take(MOST_ANCESTORS));
            let is_special = |&slot: &Slot| nodes.frame(slot).is_special();
            if stack.len() == MOST_ANCESTORS || stack.iter().any(is_special) {
                stack.clear();
            }
            for slot in stack.drain(..).rev() {
                let (word, bit) = (&mut words[slot as usize / 64], 1 << (slot % 64));
                word.asked |= bit;
                if let Some(pose) = pose_of.and_then(|pose_of| pose_of(nodes.id(slot))) {
                    let mut columns = PoseColumns::new(&nodes.metas, &mut nodes.locals, channels);
                    match columns.store_normalised(slot as usize, pose) {
                        Some(differs) => word.moved |= bit * u64::from(differs),
                        None => unusual.push((slot, pose)),
                    }
                }
                let parent = nodes.frame(slot).parent();
                if word.moved & bit != 0 || parent.is_some_and(|above| self.moved.contains(above)) {
                    let parent = parent.map(|parent| worlds.get(parent));
                    worlds.set(slot, &nodes.compose(slot, parent.as_ref()));
                    self.moved.insert(slot);
                }
                self.members.insert(slot);
                self.worlds.push((slot, worlds.get(slot).0));
            }
        }
        self.worlds.order_unstable_by_key(|&(slot, _)| slot);
    }

    /// For a node whose parent is not before it in its strip: whether that has moved, and whether it must wait.
    #[inline]
    pub(super) fn state_below(&self, frame: Frame) -> (bool, bool) {
        let is_known = !frame.is_special() && self.members.contains(frame.index());
        (is_known && self.moved.contains(frame.index()), !is_known)
    }

    #[inline(always)]
    pub(super) fn world(&self, slot: Slot) -> Option<&Rows> {
        let place = self.worlds.binary_search_by_key(&slot, |&(slot, _)| slot);
        Some(&self.worlds[place.ok()?].1)
    }
}
