//! Moving nodes that have neither parent nor child, in a tight loop.

use glam::DVec3;

use super::nodes::{Frame, Meta, NO_POSE};
use super::{Hierarchy, Links, prefetch};
use crate::math::{Channels, Matrix};
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};

/// A hierarchy in which no world matrix is stale. Its calls keep it so, and need not check.
pub(crate) struct LoneRoots<'a> {
    metas: &'a [Meta],
    channels: &'a mut [Channels],
    frames: &'a [Frame],
    locals: &'a mut [Pose],
    worlds: &'a mut [[[f64; 4]; 3]],
    spatial: &'a Links,
    moved: &'a mut Bits,
}

impl Hierarchy {
    #[inline]
    pub(crate) fn lone_roots(&mut self) -> Option<LoneRoots<'_>> {
        if !self.is_clean() || !self.unstored.is_empty() {
            return None;
        }
        // With one length for all columns, one check covers a slot.
        let len = self.slot_count();
        Some(LoneRoots {
            metas: &self.nodes.metas,
            channels: &mut self.channels[..len],
            frames: &self.nodes.frames[..len],
            locals: &mut self.nodes.locals[..len],
            worlds: &mut self.worlds.as_mut_slice()[..len],
            spatial: &self.nodes.spatial,
            moved: &mut self.changes.recent,
        })
    }
}

impl LoneRoots<'_> {
    /// Starts to bring into the cache what `pin` reads of a target.
    #[inline(always)]
    pub(crate) fn fetch(&self, target: NodeId) {
        let slot = target.index() as usize;
        prefetch(self.metas.as_ptr().wrapping_add(slot));
        prefetch(self.locals.as_ptr().wrapping_add(slot));
        prefetch(self.worlds.as_ptr().wrapping_add(slot));
    }

    /// Puts a node at the point that `goal` finds from the target's world matrix, if any, and if it
    /// `turns` gives it the target's rotation. It returns false, and does nothing, unless the node
    /// is a plain root without children and the pose needs no fitting.
    #[inline(always)]
    pub(crate) fn pin(
        &mut self,
        slot: Slot,
        target: NodeId,
        goal: impl FnOnce(&Matrix) -> Option<DVec3>,
        turns: bool,
    ) -> bool {
        let (own, aim) = (slot as usize, target.index() as usize);
        let is_posed =
            |meta: &Meta| meta.generation == target.generation() && meta.flags & NO_POSE == 0;
        if !self.metas.get(aim).is_some_and(is_posed)
            || turns && self.frames[aim] != Frame::ROOT
            || self.metas[own].flags != 0
            || self.frames[own] != Frame::ROOT
            || self.spatial.has_children(slot)
        {
            return false;
        }
        let mut pose = self.locals[own];
        if let Some(position) = goal(&Matrix(self.worlds[aim])) {
            pose.position = position;
        }
        if pose.position.element_sum() * 0.0 != 0.0 {
            return false;
        }
        pose.rotation = self.locals[if turns { aim } else { own }].rotation;
        let local = &mut self.locals[own];
        let channels = Channels::between_places(local, &pose);
        if channels != Channels::NONE {
            (local.position, local.rotation) = (pose.position, pose.rotation);
            self.channels[own] |= channels;
            self.worlds[own] = Matrix::from_pose(&pose).0;
            self.moved.insert(slot);
        }
        true
    }
}
