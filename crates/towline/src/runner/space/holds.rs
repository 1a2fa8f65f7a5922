//! Several writers of one node: giving way to a later one.

use super::{Space, SpaceState};
use crate::hierarchy::Writer;
use crate::math::{Matrix, Mirror};
use crate::store::Slot;
use crate::{Kernel, NodeId, Pose};

/// The channels that a job sets for as long as its target has a pose. Clips, tweens and paths leave
/// them alone, so that damping goes on from where it left the node.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hold {
    pub(crate) target: NodeId,
    pub(crate) position: bool,
    pub(crate) rotation: bool,
}

impl SpaceState {
    /// Whether writing the node's pose takes more than a store.
    #[inline(always)]
    fn contests(&self, slot: Slot) -> bool {
        self.holds.contains(slot) || self.jumps.may_have_jumped(slot)
    }

    /// A bit for each of up to 32 nodes of which that may be so.
    #[inline]
    pub(crate) fn contested(&self, nodes: &[NodeId]) -> u32 {
        if self.holds.is_empty() && self.jumps.is_empty() {
            return 0;
        }
        let nodes = nodes.iter().rev();
        nodes.fold(0, |bits, node| {
            bits << 1 | u32::from(self.contests(node.index()))
        })
    }
}

impl Space<'_> {
    /// Whether a job holds the node's position, and its rotation.
    #[inline(always)]
    pub(crate) fn held(&self, slot: Slot) -> (bool, bool) {
        match self.state.holds.get(slot) {
            Some(hold) if self.posed(hold.target).is_some() && self.has_pose(slot) => {
                (hold.position, hold.rotation)
            }
            _ => (false, false),
        }
    }

    /// Whether the node's position, and its rotation, are not held.
    #[inline(always)]
    pub(crate) fn free(&self, slot: Slot) -> (bool, bool) {
        let (position, rotation) = self.held(slot);
        (!position, !rotation)
    }

    /// `pose`, with the channels that are held as they are now.
    #[inline(always)]
    pub(crate) fn unless_held(&self, slot: Slot, mut pose: Pose) -> Pose {
        let (position, rotation) = self.held(slot);
        if position {
            pose.position = self.local(slot).position;
        }
        if rotation {
            pose.rotation = self.local(slot).rotation;
        }
        pose
    }

    /// Sets what is not held of a checked local pose, without shear, whatever was there before.
    #[inline(always)]
    pub(crate) fn repose(&mut self, slot: Slot, pose: &Pose) {
        if self.state.contests(slot) {
            return self.repose_contested(slot, *pose);
        }
        self.writing(slot).set_plain_local(slot, pose);
    }

    #[inline(never)]
    fn repose_contested(&mut self, slot: Slot, pose: Pose) {
        let (position, rotation) = self.held(slot);
        let pose = self.unless_held(slot, pose);
        self.writing(slot).set_plain_local(slot, &pose);
        self.put_back(slot, !position, !rotation);
    }

    pub(crate) fn kernel(&self) -> Kernel {
        self.hierarchy.kernel
    }

    /// `Hierarchy::write_groups`. `write` also gets the state, to leave contested nodes to `repose`.
    pub(crate) fn repose_groups<G: Sync>(
        &mut self,
        groups: &[(Slot, G)],
        nodes: usize,
        write: impl Fn(&[(Slot, G)], &mut Writer<'_>, &SpaceState) + Sync,
    ) {
        self.state.jumps.note_unknown_writes();
        let state = &*self.state;
        self.hierarchy
            .write_groups(groups, nodes, |share, writer| write(share, writer, state));
    }

    /// `repose` for a finite matrix, which is kept to the bit unless a part of it is held.
    pub(crate) fn repose_matrix(&mut self, slot: Slot, matrix: &Matrix) {
        match self.held(slot) {
            (false, false) => self
                .writing(slot)
                .set_local_matrix(slot, matrix, Mirror::NONE),
            _ => self.repose(slot, &Pose::fit(matrix.to_affine()).pose()),
        }
    }
}
