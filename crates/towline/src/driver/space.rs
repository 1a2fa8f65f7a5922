//! Poses as drivers read and write them. Every read is fresh.

use glam::{DQuat, DVec3};

use super::Job;
use crate::hierarchy::{Hierarchy, Link, Settled};
use crate::math::{Matrix, Mirror};
use crate::saved::stored;
use crate::store::{PerNode, Scratch, Slot, Table, tables};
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
        /// How far each node has been teleported since followers last saw it.
        pub(crate) jumps: Table<DVec3>,
        pub(crate) stack: Scratch<Vec<Slot>>,
    }
}

impl PerNode for Axes {}

impl Bearings {
    #[inline]
    pub(crate) fn axes_of(&self, slot: Slot) -> Axes {
        *self.node_axes.get(slot).unwrap_or(&self.axes)
    }
}

/// A node's local pose on either side of a job, for taking the job back.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mark {
    before: Pose,
    after: Pose,
}

impl Mark {
    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self) -> crate::error::Result {
        self.before.checked().map(drop)
    }
}

stored! {
    struct StoredBearings for Bearings {
        axes: v1::Axes,
        node_axes: Rows<v1::Axes>,
        jumps: Rows<DVec3>,
        .. stack
    }

    struct StoredMark for Mark {
        before: Pose,
        after: Pose,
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

    pub(super) fn reborrow(&mut self) -> Space<'_> {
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

    /// The parent that the node composes with: none while it waits.
    #[inline(always)]
    pub(crate) fn frame(&self, slot: Slot) -> Option<Slot> {
        self.hierarchy.frame(slot)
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
    pub(crate) fn point_in(&mut self, frame: Option<Slot>, point: DVec3) -> Option<DVec3> {
        self.hierarchy.point_under(frame, point).ok()
    }

    /// World velocities, linear and angular, in the frame of the node's parent.
    pub(crate) fn velocity_under(
        &mut self,
        slot: Slot,
        linear: DVec3,
        angular: DVec3,
    ) -> Option<(DVec3, DVec3)> {
        let Some(parent) = self.frame(slot) else {
            return Some((linear, angular));
        };
        let linear = self.hierarchy.fresh_inverse(parent).ok()?.direction(linear);
        let angular = self.pose(parent).rotation.conjugate() * angular;
        let mirror = self.hierarchy.fresh_mirror(parent);
        Some((linear, mirror.reflect_axis(angular)))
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

    /// Like `set_local`, but any shear goes too.
    #[inline(always)]
    pub(crate) fn set_plain_local(&mut self, slot: Slot, pose: &Pose) {
        self.hierarchy.set_plain_local(slot, pose);
    }

    pub(crate) fn set_local_matrix(&mut self, slot: Slot, matrix: &Matrix) {
        self.hierarchy.set_local_matrix(slot, matrix, Mirror::NONE);
    }

    /// A quicker way to lone roots, if nothing is stale and nothing has jumped.
    #[inline(always)]
    pub(crate) fn settled(&mut self) -> Option<Settled<'_>> {
        self.hierarchy
            .settled()
            .filter(|_| self.bearings.jumps.is_empty())
    }

    /// For a job that is about to write the node.
    #[inline(always)]
    pub(crate) fn mark(&self, slot: Slot) -> Mark {
        let before = *self.local(slot);
        Mark {
            before,
            after: before,
        }
    }

    /// For a job that has written the node.
    #[inline(always)]
    pub(crate) fn seal(&self, slot: Slot, mark: Mark) -> Mark {
        Mark {
            after: *self.local(slot),
            ..mark
        }
    }

    /// Whether the node is as its job left it. If a handler has moved it since, that stands.
    pub(crate) fn is_untouched(&self, slot: Slot, mark: &Mark) -> bool {
        self.has_pose(slot) && mark.after == *self.local(slot)
    }

    /// Puts the node back as its job found it.
    pub(crate) fn take_back(&mut self, slot: Slot, mark: &Mark) {
        if let Ok(pose) = mark.before.checked() {
            self.set_local(slot, &pose);
        }
    }

    #[inline(always)]
    pub(crate) fn jump(&self, slot: Slot) -> Option<DVec3> {
        self.bearings.jumps.get(slot).copied()
    }

    #[inline(always)]
    pub(crate) fn any_jump(&self) -> bool {
        !self.bearings.jumps.is_empty()
    }

    #[cold]
    pub(super) fn spread_jump(&mut self, root: Slot, jump: DVec3, mut visit: impl FnMut(Slot)) {
        let (hierarchy, Bearings { jumps, stack, .. }) = (&*self.hierarchy, &mut *self.bearings);
        stack.push(root);
        while let Some(slot) = stack.pop() {
            let children = hierarchy.links(Link::Parent).children(slot);
            stack.extend(children.filter(|&child| hierarchy.frame(child).is_some()));
            add_finite(
                jumps.get_or_insert_with(hierarchy.id(slot), DVec3::default),
                jump,
            );
            visit(slot);
        }
    }
}

pub(super) fn add_finite(sum: &mut DVec3, more: DVec3) {
    *sum = Some(*sum + more)
        .filter(|sum| sum.is_finite())
        .unwrap_or(*sum);
}
