//! Writing local poses. Callers have checked the numbers.

use glam::{DMat3, DQuat, DVec3};

use super::nodes::{Frame, HAS_MATRIX, LocalMatrix, NO_POSE, ODD_SCALE, SPECIAL};
use super::{Hierarchy, prefetch};
use crate::math::{Channels, Matrix, Mirror, fit};
use crate::store::Slot;
use crate::{NodeId, Pose};

/// How many poses ahead memory is asked for.
const AHEAD: usize = 16;

/// A scene of up to this many nodes is in the cache, where prefetching only costs.
const IN_CACHE: Slot = 8192;

#[inline]
fn is_odd(scale: DVec3) -> bool {
    scale.x <= 0.0 || scale.y <= 0.0 || scale.z <= 0.0
}

impl Hierarchy {
    /// The local pose, which is the identity for a node without one.
    #[inline]
    pub(crate) fn local(&self, slot: Slot) -> &Pose {
        &self.nodes.locals[slot as usize]
    }

    #[inline]
    pub(crate) fn local_matrix(&self, slot: Slot) -> Matrix {
        self.nodes.local_matrix(slot)
    }

    /// Whether the node has a positive scale and no shear.
    #[inline(always)]
    pub(crate) fn is_plain(&self, slot: Slot) -> bool {
        self.nodes.metas[slot as usize].flags & (ODD_SCALE | HAS_MATRIX) == 0
    }

    /// The part of the local matrix that stays when the node is turned.
    #[inline(always)]
    pub(crate) fn stretch(&self, slot: Slot) -> DMat3 {
        if self.nodes.frame(slot).is_special()
            && let Some(sheared) = self
                .nodes
                .matrices
                .get(slot)
                .and_then(|matrix| matrix.stretch)
        {
            return sheared;
        }
        DMat3::from_diagonal(self.local(slot).scale)
    }

    /// `try_set_plain` for all of these, or for none.
    pub(crate) fn try_set_all_plain(&mut self, poses: &[(NodeId, Pose)]) -> bool {
        self.fetch_locals(poses);
        if !poses.iter().all(|(node, pose)| self.are_plain(*node, pose)) {
            return false;
        }
        for (node, pose) in poses {
            self.store_plain(node.index(), pose);
        }
        true
    }

    /// Prefetches what writing these poses touches. In this short loop many cache misses overlap, as they cannot between whole writes.
    fn fetch_locals(&self, poses: &[(NodeId, Pose)]) {
        let [(first, _), .., (last, _)] = poses else {
            return;
        };
        // The CPU foresees a run by itself, and a long list would push its first nodes out again.
        if first.index().abs_diff(last.index()) as usize <= poses.len() || poses.len() > 4096 {
            return;
        }
        for slot in poses.iter().map(|(node, _)| node.index() as usize) {
            prefetch(self.nodes.metas.as_ptr().wrapping_add(slot));
            prefetch(self.nodes.locals.as_ptr().wrapping_add(slot));
            prefetch(self.nodes.frames.as_ptr().wrapping_add(slot));
            prefetch(self.channels.as_ptr().wrapping_add(slot));
            match self.nodes.runs.is_empty() {
                true => prefetch(self.nodes.spatial.rows.as_ptr().wrapping_add(slot)),
                false => prefetch(self.nodes.runs.address(slot)),
            }
        }
    }

    /// `set_local` for a handle and a pose that nobody has checked. It returns false, and does
    /// nothing, unless both are ordinary. This is the hottest path there is.
    #[inline(always)]
    pub(crate) fn try_set_plain(&mut self, node: NodeId, pose: &Pose) -> bool {
        let are_plain = self.are_plain(node, pose);
        if are_plain {
            self.store_plain(node.index(), pose);
        }
        are_plain
    }

    #[inline(always)]
    fn are_plain(&self, node: NodeId, pose: &Pose) -> bool {
        self.meta(node).is_some_and(|meta| meta.flags == 0) && pose.is_plain()
    }

    /// Stores a checked pose of positive scale for a node without flags.
    #[inline(always)]
    fn store_plain(&mut self, slot: Slot, pose: &Pose) {
        let channels = Channels::store(&mut self.nodes.locals[slot as usize], pose);
        if channels == Channels::NONE {
            return;
        }
        self.channels[slot as usize] |= channels;
        // If its neighbours have been written, the caller is probably going through the slots in order.
        if slot > IN_CACHE && self.written.word(slot as usize / 64) != 0 {
            prefetch(
                self.nodes
                    .locals
                    .as_ptr()
                    .wrapping_add(slot as usize + AHEAD),
            );
        }
        self.written.insert(slot);
    }

    /// Gives the node a pose if it has none.
    #[inline]
    pub(crate) fn set_local(&mut self, slot: Slot, pose: &Pose) {
        if self.nodes.metas[slot as usize].flags != 0 || is_odd(pose.scale) {
            return self.store_unusual(slot, *pose);
        }
        self.store_plain(slot, pose);
    }

    /// Like `set_local`, but any shear goes too.
    #[inline(always)]
    pub(crate) fn set_plain_local(&mut self, slot: Slot, pose: &Pose) {
        if self.nodes.metas[slot as usize].flags & HAS_MATRIX != 0 {
            self.set_matrix(slot, None);
        }
        self.set_local(slot, pose);
    }

    #[cold]
    fn store_unusual(&mut self, slot: Slot, pose: Pose) {
        let channels = Channels::between_any(self.local(slot), &pose);
        if channels != Channels::NONE {
            self.nodes.locals[slot as usize] = pose;
            self.note_scale(slot, pose.scale);
            self.mark(slot, channels);
        }
        self.set_has_pose(slot, true);
        if channels.contains(Channels::SCALE) {
            self.set_matrix(slot, None);
        } else if channels.contains(Channels::ROTATION) {
            let turn = DMat3::from_quat(self.local(slot).rotation);
            match self.nodes.matrices.get_mut(slot) {
                Some(LocalMatrix {
                    linear,
                    stretch: Some(stretch),
                }) => *linear = turn * *stretch,
                // Without shear the matrix differed from the pose only by rounding.
                _ => self.store_matrix(slot, None),
            }
        }
    }

    #[inline]
    pub(super) fn note_scale(&mut self, slot: Slot, scale: DVec3) {
        self.set_flag(slot, ODD_SCALE, is_odd(scale));
        self.nodes.inherits |= is_odd(scale) && Mirror::of(scale) != Mirror::NONE;
    }

    /// Sets the local position of a node that has a pose.
    #[inline]
    pub(crate) fn set_position(&mut self, slot: Slot, position: DVec3) {
        let local = &mut self.nodes.locals[slot as usize];
        if local.position != position {
            local.position = position;
            self.mark(slot, Channels::POSITION);
        }
    }

    #[inline]
    pub(crate) fn set_rotation(&mut self, slot: Slot, rotation: DQuat) {
        self.set_local(slot, &self.local(slot).with_rotation(rotation));
    }

    /// Keeps a finite `matrix` to the bit. Its pose gets the negative scales of `mirror` if they fit.
    pub(crate) fn set_local_matrix(&mut self, slot: Slot, matrix: &Matrix, mirror: Mirror) {
        self.set_has_pose(slot, true);
        if self.local_matrix(slot).linear() == matrix.linear() {
            return self.set_position(slot, matrix.position());
        }
        let fit = fit(matrix, mirror);
        self.set_local(slot, &fit.pose);
        let linear = matrix.linear();
        let stretch = DMat3::from_quat(fit.pose.rotation).transpose() * linear;
        let stretch = (!fit.exact && stretch.is_finite()).then_some(stretch);
        let needed = Matrix::from_pose(self.local(slot)) != *matrix;
        self.set_matrix(slot, needed.then_some(LocalMatrix { linear, stretch }));
    }

    pub(crate) fn matrix(&self, slot: Slot) -> Option<&LocalMatrix> {
        self.nodes.matrices.get(slot)
    }

    pub(crate) fn set_matrix(&mut self, slot: Slot, matrix: Option<LocalMatrix>) {
        if self.matrix(slot) != matrix.as_ref() {
            self.store_matrix(slot, matrix);
            self.mark(slot, Channels::ROTATION | Channels::SCALE);
        }
    }

    fn store_matrix(&mut self, slot: Slot, matrix: Option<LocalMatrix>) {
        self.nodes.matrices.set(self.id(slot), matrix);
        self.set_flag(slot, HAS_MATRIX, matrix.is_some());
        let is_special = self.nodes.metas[slot as usize].flags & SPECIAL != 0;
        self.nodes.frames[slot as usize] = Frame::new(self.frame(slot), is_special);
    }

    pub(crate) fn remove_pose(&mut self, slot: Slot) {
        self.set_matrix(slot, None);
        self.nodes.locals[slot as usize] = Pose::IDENTITY;
        self.note_scale(slot, DVec3::ONE);
        self.set_has_pose(slot, false);
    }

    fn set_has_pose(&mut self, slot: Slot, has_pose: bool) {
        if self.has_pose(slot) != has_pose {
            self.poses_toggled += 1;
            self.set_flag(slot, NO_POSE, !has_pose);
            self.mark(slot, Channels::ALL);
            for child in self.nodes.spatial.children(slot).collect::<Vec<_>>() {
                self.reframe(child);
            }
        }
    }
}
