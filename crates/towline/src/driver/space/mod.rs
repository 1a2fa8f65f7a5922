//! Poses as drivers read and write them. Every read is fresh.

mod jumps;
mod noses;
mod writes;

pub(crate) use jumps::{Jumps, Seen};
pub(crate) use writes::{Hold, Mark};
#[cfg(feature = "serde")]
pub(crate) use {
    jumps::stored::{StoredJumps, StoredOwn, StoredSeen},
    writes::stored::StoredMark,
};

use glam::{DMat3, DQuat, DVec3};

use super::Job;
use crate::hierarchy::{Footing, Hierarchy, Link, Settled};
use crate::math::{Matrix, Mirror};
use crate::saved::stored;
use crate::store::{PerNode, Slot, Table, tables};
use crate::{Axes, NodeId, Pose};

/// The hierarchy's poses, without its links, births and deaths.
pub(crate) struct Space<'a> {
    hierarchy: &'a mut Hierarchy,
    bearings: &'a mut Bearings,
}

tables! {
    /// What it takes to make sense of a pose.
    pub(crate) struct Bearings {
        pub(crate) axes: Axes,
        pub(crate) node_axes: Table<Axes>,
        pub(crate) jumps: Jumps,
        /// It follows from the jobs, so files leave it out.
        pub(crate) holds: Table<Hold>,
    }
}

impl PerNode for Axes {}

impl Bearings {
    #[inline]
    pub(crate) fn axes_of(&self, slot: Slot) -> Axes {
        *self.node_axes.get(slot).unwrap_or(&self.axes)
    }
}

stored! {
    struct StoredBearings for Bearings {
        "axes" => axes: v1::Axes,
        "node_axes" => node_axes: Rows<v1::Axes>,
        "jumps" => jumps: StoredJumps,
        .. holds
    }

}

impl<'a> Space<'a> {
    #[inline(always)]
    pub(crate) fn new(hierarchy: &'a mut Hierarchy, bearings: &'a mut Bearings) -> Self {
        Self {
            hierarchy,
            bearings,
        }
    }

    pub(crate) fn reborrow(&mut self) -> Space<'_> {
        Space::new(self.hierarchy, self.bearings)
    }

    #[inline(always)]
    pub(crate) fn id(&self, slot: Slot) -> NodeId {
        self.hierarchy.id(slot)
    }

    /// The slot of a living node.
    #[inline(always)]
    pub(crate) fn slot(&self, node: NodeId) -> Option<Slot> {
        self.hierarchy.slot(node)
    }

    /// The slot of a living node that has a pose.
    #[inline(always)]
    pub(crate) fn posed(&self, node: NodeId) -> Option<Slot> {
        self.hierarchy.posed(node)
    }

    #[inline(always)]
    pub(crate) fn has_pose(&self, slot: Slot) -> bool {
        self.hierarchy.has_pose(slot)
    }

    /// Whether the job is still there, and its node has a pose.
    #[inline(always)]
    pub(crate) fn can_place(&self, job: Job) -> bool {
        !job.is_blank() && self.has_pose(job.slot)
    }

    /// What the node composes with: none while it waits.
    #[inline(always)]
    pub(crate) fn frame(&self, slot: Slot) -> Option<Footing> {
        self.hierarchy.footing(slot)
    }

    #[inline(always)]
    pub(crate) fn frame_world(&mut self, frame: Footing) -> Matrix {
        self.hierarchy.footing_world(frame)
    }

    #[inline(always)]
    pub(crate) fn frame_pose(&mut self, frame: Footing) -> Pose {
        self.hierarchy.footing_pose(frame)
    }

    /// The world matrix that the node's local pose is relative to.
    #[inline(always)]
    pub(crate) fn world_above(&mut self, slot: Slot) -> Matrix {
        match self.frame(slot) {
            Some(frame) => self.frame_world(frame),
            None => Matrix::IDENTITY,
        }
    }

    pub(crate) fn mirror_above(&mut self, slot: Slot) -> Mirror {
        self.frame(slot)
            .map_or(Mirror::NONE, |frame| self.hierarchy.footing_mirror(frame))
    }

    /// The part of the local matrix that stays when the node is turned.
    #[inline]
    pub(crate) fn stretch(&self, slot: Slot) -> DMat3 {
        self.hierarchy.stretch(slot)
    }

    #[inline(always)]
    pub(crate) fn local(&self, slot: Slot) -> &Pose {
        self.hierarchy.local(slot)
    }

    pub(crate) fn local_matrix(&self, slot: Slot) -> Matrix {
        self.hierarchy.local_matrix(slot)
    }

    #[inline(always)]
    pub(crate) fn world(&mut self, slot: Slot) -> Matrix {
        self.hierarchy.refresh(slot)
    }

    #[inline(always)]
    pub(crate) fn pose(&mut self, slot: Slot) -> Pose {
        self.hierarchy.fresh_pose(slot)
    }

    #[inline(always)]
    pub(crate) fn position(&mut self, slot: Slot) -> DVec3 {
        self.hierarchy.fresh_position(slot)
    }

    #[inline(always)]
    pub(crate) fn rotation(&mut self, slot: Slot) -> DQuat {
        self.hierarchy.fresh_rotation(slot)
    }

    /// A world point as a finite point in `frame`.
    #[inline(always)]
    pub(crate) fn point_in(&mut self, frame: Option<Footing>, point: DVec3) -> Option<DVec3> {
        self.hierarchy.point_under(frame, point).ok()
    }

    /// A world rotation as a unit rotation in `frame`.
    pub(crate) fn rotation_in(&mut self, frame: Option<Footing>, rotation: DQuat) -> Option<DQuat> {
        self.hierarchy.rotation_under(frame, rotation).ok()
    }

    #[inline(always)]
    pub(crate) fn axes_of(&self, slot: Slot) -> Axes {
        self.bearings.axes_of(slot)
    }

    /// The world's up.
    #[inline(always)]
    pub(crate) fn up(&self) -> DVec3 {
        self.bearings.axes.up()
    }

    /// Sets the world position, rotation or both. It returns false if the pose would overflow.
    #[inline(always)]
    pub(crate) fn place(
        &mut self,
        slot: Slot,
        position: Option<DVec3>,
        rotation: Option<DQuat>,
    ) -> bool {
        self.hierarchy.try_place(slot, position, rotation)
    }

    /// Sets a finite local position and a unit local rotation.
    #[inline(always)]
    pub(crate) fn drive(&mut self, slot: Slot, position: DVec3, rotation: DQuat) {
        self.hierarchy.drive(slot, position, rotation);
    }

    /// Sets a checked local pose.
    #[inline(always)]
    pub(crate) fn set_local(&mut self, slot: Slot, pose: &Pose) {
        self.hierarchy.set_local(slot, pose);
    }

    /// Something that jobs read of the node, other than its pose, has changed.
    pub(crate) fn disturb(&mut self, slot: Slot) {
        self.hierarchy.note_moved(slot);
    }

    /// See `Hierarchy::take_moved`.
    pub(crate) fn take_moved(&mut self, moved: &mut crate::store::Bits) {
        self.hierarchy.take_moved(moved);
    }

    #[inline(always)]
    pub(crate) fn has_children(&self, slot: Slot) -> bool {
        self.hierarchy.links(Link::Parent).has_children(slot)
    }

    #[inline]
    pub(crate) fn threads_for(&self, nodes: usize) -> usize {
        self.hierarchy.threads_for(nodes)
    }

    /// Works out which nodes the writes so far have moved, so that `calm_world` finds the others.
    pub(crate) fn mark_stale(&mut self) {
        self.hierarchy.mark_stale();
    }

    /// The world matrix of a node that has not jumped, if it can be read as it is stored.
    #[inline(always)]
    pub(crate) fn calm_world(&self, slot: Slot) -> Option<Matrix> {
        (self.hierarchy.is_current(slot) && !self.may_have_jumped(slot))
            .then(|| self.hierarchy.world(slot))
    }

    /// `rotation`, for a node that has a `calm_world`.
    #[inline(always)]
    pub(crate) fn calm_rotation(&self, slot: Slot) -> DQuat {
        self.hierarchy.world_fit(slot).pose.rotation
    }

    /// Starts to bring into the cache what `posed` and `calm_world` read.
    #[inline(always)]
    pub(crate) fn fetch_world(&self, node: NodeId) {
        self.hierarchy.fetch_world(node.index());
        self.bearings.jumps.fetch(node.index());
    }

    #[inline(always)]
    pub(crate) fn fetch_local(&self, slot: Slot) {
        self.hierarchy.fetch_local(slot);
    }

    /// Starts to bring into the cache what `drive` writes.
    #[inline(always)]
    pub(crate) fn fetch_own(&self, slot: Slot) {
        self.hierarchy.fetch_local(slot);
        self.hierarchy.fetch_world(slot);
    }

    /// A quicker way to lone roots, if nothing is stale. It is not for those that may have jumped.
    #[inline(always)]
    pub(crate) fn settled(&mut self) -> Option<(Settled<'_>, &Jumps)> {
        Some((self.hierarchy.settled()?, &self.bearings.jumps))
    }
}
