//! Several writers of one node: giving way to a later one, and taking a write back.

use glam::{DQuat, DVec3};

use super::jumps::Own;
use super::{Bearings, Space};
use crate::hierarchy::Writer;
use crate::math::{Matrix, Mirror, unit};
use crate::saved::stored;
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

/// A node's place in its parent's frame on either side of a job, for taking the job back.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    frame: Option<NodeId>,
    before: (DVec3, DQuat),
    after: (DVec3, DQuat),
    jump: Option<Box<Own>>,
}

stored! {
    struct StoredMark for Mark {
        "frame" => frame: Option<NodeId>,
        "before" => before: (DVec3, DQuat),
        "after" => after: (DVec3, DQuat),
        "jump" => jump: Option<crate::driver::StoredOwn>,
    }
}

impl Bearings {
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
        match self.bearings.holds.get(slot) {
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
        if self.bearings.contests(slot) {
            return self.repose_contested(slot, *pose);
        }
        self.hierarchy.set_plain_local(slot, pose);
    }

    #[inline(never)]
    fn repose_contested(&mut self, slot: Slot, pose: Pose) {
        let (position, rotation) = self.held(slot);
        self.hierarchy
            .set_plain_local(slot, &self.unless_held(slot, pose));
        self.put_back(slot, !position, !rotation);
    }

    pub(crate) fn kernel(&self) -> Kernel {
        self.hierarchy.kernel
    }

    /// `Hierarchy::write_groups`. `write` also gets the bearings, to leave contested nodes to `repose`.
    pub(crate) fn repose_groups<G: Sync>(
        &mut self,
        groups: &[(Slot, G)],
        nodes: usize,
        write: impl Fn(&[(Slot, G)], &mut Writer<'_>, &Bearings) + Sync,
    ) {
        let bearings = &*self.bearings;
        self.hierarchy.write_groups(groups, nodes, |share, writer| {
            write(share, writer, bearings)
        });
    }

    /// `repose` for a finite matrix, which is kept to the bit unless a part of it is held.
    pub(crate) fn repose_matrix(&mut self, slot: Slot, matrix: &Matrix) {
        match self.held(slot) {
            (false, false) => self.hierarchy.set_local_matrix(slot, matrix, Mirror::NONE),
            _ => self.repose(slot, &Pose::fit(matrix.to_affine()).pose()),
        }
    }

    #[inline(always)]
    fn place_of(&self, slot: Slot) -> (DVec3, DQuat) {
        (self.local(slot).position, self.local(slot).rotation)
    }

    #[inline(always)]
    pub(crate) fn frame_id(&self, slot: Slot) -> Option<NodeId> {
        self.frame(slot).map(|frame| self.id(frame.slot))
    }

    /// For a job that is about to write the node.
    #[inline(always)]
    pub(crate) fn mark(&self, slot: Slot) -> Mark {
        let before = self.place_of(slot);
        Mark {
            frame: self.frame_id(slot),
            before,
            after: before,
            jump: self.own_jump(slot),
        }
    }

    /// For a job that has written the node.
    #[inline(always)]
    pub(crate) fn seal(&self, slot: Slot, mark: &mut Mark) {
        mark.after = self.place_of(slot);
    }

    /// Whether the node is as its job left it. If a handler has moved it since, that stands.
    pub(crate) fn is_untouched(&self, slot: Slot, mark: &Mark) -> bool {
        self.has_pose(slot)
            && (mark.frame, mark.after) == (self.frame_id(slot), self.place_of(slot))
    }

    /// Puts the node back as its job found it.
    pub(crate) fn take_back(&mut self, slot: Slot, mark: &Mark) {
        let (position, rotation) = mark.before;
        // It may come from a file.
        if let Some(rotation) = unit(rotation).ok().filter(|_| position.is_finite()) {
            self.drive(slot, position, rotation);
            self.restore_own_jump(slot, mark.jump.as_deref().copied());
        }
    }
}
