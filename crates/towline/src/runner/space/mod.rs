//! Poses as drivers read and write them. Every read is fresh, and in a planar scene flat.

mod holds;
mod inputs;
mod jumps;
mod noses;
mod placing;
mod planar;
mod totals;
mod undo;

pub(crate) use holds::Hold;
pub(crate) use inputs::Inputs;
pub(crate) use jumps::{Jumps, SeenJump};
pub(crate) use placing::{Placement, Turn};
pub(crate) use undo::Undo;
#[cfg(feature = "serde")]
pub(crate) use {
    jumps::stored::{StoredJumps, StoredOwnJump, StoredSeenJump},
    undo::stored::StoredUndo,
};

use glam::{DMat3, DQuat, DVec3};

use crate::hierarchy::{Hierarchy, Link, LoneRoots, ParentFrame};
use crate::math::{Matrix, Mirror};
use crate::saved::stored;
use crate::store::{PerNode, Slot, Table, tables};
use crate::{Axes, NodeId, Pose};

/// The hierarchy's poses, without its links, births and deaths.
pub(crate) struct Space<'a> {
    hierarchy: &'a mut Hierarchy,
    state: &'a mut SpaceState,
}

tables! {
    /// What a pose means beside its numbers.
    pub(crate) struct SpaceState {
        pub(crate) axes: Axes,
        pub(crate) node_axes: Table<Axes>,
        pub(crate) is_planar: bool,
        pub(crate) jumps: Jumps,
        /// Holds follow from the jobs, so files leave them out.
        pub(crate) holds: Table<Hold>,
    }
}

impl PerNode for Axes {}

impl SpaceState {
    #[inline]
    pub(crate) fn axes_of(&self, slot: Slot) -> Axes {
        *self.node_axes.get(slot).unwrap_or(&self.axes)
    }
}

stored! {
    struct StoredSpaceState for SpaceState {
        "axes" => axes: v1::Axes,
        "node_axes" => node_axes: Rows<v1::Axes>,
        "jumps" => jumps: StoredJumps,
        #[serde(default, deserialize_with = "since_v3")]
        "planar" => is_planar: bool,
        .. holds
    }

}

impl<'a> Space<'a> {
    #[inline(always)]
    pub(crate) fn new(hierarchy: &'a mut Hierarchy, state: &'a mut SpaceState) -> Self {
        state.jumps.note_unknown_writes();
        Self { hierarchy, state }
    }

    pub(crate) fn reborrow(&mut self) -> Space<'_> {
        Space {
            hierarchy: self.hierarchy,
            state: self.state,
        }
    }

    pub(super) fn hierarchy(&self) -> &Hierarchy {
        self.hierarchy
    }

    /// The way in for every write of a local pose.
    #[inline(always)]
    fn writing(&mut self, slot: Slot) -> &mut Hierarchy {
        self.state.jumps.note_write(slot, self.hierarchy);
        self.hierarchy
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

    #[inline]
    pub(crate) fn ancestors(&self, slot: Slot) -> impl Iterator<Item = NodeId> {
        let above = self.hierarchy.links(Link::Parent).ancestors(slot);
        above.map(|slot| self.id(slot))
    }

    /// How many times a node has gained or lost its pose.
    pub(crate) fn poses_toggled(&self) -> u64 {
        self.hierarchy.poses_toggled()
    }

    /// What the node composes with: none while it waits.
    #[inline(always)]
    pub(crate) fn frame(&self, slot: Slot) -> Option<ParentFrame> {
        self.hierarchy.parent_frame(slot)
    }

    #[inline(always)]
    pub(crate) fn frame_id(&self, slot: Slot) -> Option<NodeId> {
        self.hierarchy.frame(slot).map(|frame| self.id(frame))
    }

    /// Whether every world pose is up to date.
    #[inline(always)]
    pub(crate) fn is_fresh(&self) -> bool {
        self.hierarchy.is_clean()
    }

    /// Brings the world pose of a node up to date, if it is alive.
    #[inline(always)]
    pub(crate) fn refresh(&mut self, node: NodeId) {
        if let Some(slot) = self.posed(node) {
            self.hierarchy.refresh(slot);
        }
    }

    /// Brings the world pose of what the node composes with up to date.
    #[inline(always)]
    pub(crate) fn refresh_above(&mut self, slot: Slot) {
        if let Some(frame) = self.hierarchy.frame(slot) {
            self.hierarchy.refresh(frame);
        }
    }

    #[inline(always)]
    pub(crate) fn frame_world(&mut self, frame: ParentFrame) -> Matrix {
        self.hierarchy.frame_world(frame)
    }

    #[inline(always)]
    pub(crate) fn frame_pose(&mut self, frame: ParentFrame) -> Pose {
        self.hierarchy.frame_pose(frame)
    }

    /// The world matrix that the node's local pose is relative to.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn world_above(&mut self, slot: Slot) -> Matrix {
        match self.frame(slot) {
            Some(frame) => self.frame_world(frame),
            None => Matrix::IDENTITY,
        }
    }

    pub(crate) fn mirror_above(&mut self, slot: Slot) -> Mirror {
        self.frame(slot)
            .map_or(Mirror::NONE, |frame| self.hierarchy.frame_mirror(frame))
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
        let world = self.whole_world(slot);
        self.flat_matrix(world)
    }

    /// `world` with the node's layer, for what is recorded.
    #[inline(always)]
    pub(crate) fn whole_world(&mut self, slot: Slot) -> Matrix {
        self.hierarchy.refresh(slot)
    }

    #[inline(always)]
    pub(crate) fn pose(&mut self, slot: Slot) -> Pose {
        let pose = self.whole_pose(slot);
        Pose {
            position: self.flat(pose.position),
            ..pose
        }
    }

    /// `pose` with the node's layer, for what is recorded.
    #[inline(always)]
    pub(crate) fn whole_pose(&mut self, slot: Slot) -> Pose {
        self.hierarchy.fresh_pose(slot)
    }

    #[inline(always)]
    pub(crate) fn position(&mut self, slot: Slot) -> DVec3 {
        let position = self.hierarchy.fresh_position(slot);
        self.flat(position)
    }

    #[inline(always)]
    pub(crate) fn rotation(&mut self, slot: Slot) -> DQuat {
        self.hierarchy.fresh_rotation(slot)
    }

    /// A world point as a finite point in `frame`.
    #[inline(always)]
    pub(crate) fn point_in(&mut self, frame: Option<ParentFrame>, point: DVec3) -> Option<DVec3> {
        let local = match frame {
            Some(frame) => self.frame_world(frame).solid()?.1.point(point),
            None => point,
        };
        local.is_finite().then_some(local)
    }

    /// A world rotation as a unit rotation in `frame`.
    pub(crate) fn rotation_in(
        &mut self,
        frame: Option<ParentFrame>,
        rotation: DQuat,
    ) -> Option<DQuat> {
        self.hierarchy.rotation_under(frame, rotation).ok()
    }

    #[inline(always)]
    pub(crate) fn axes_of(&self, slot: Slot) -> Axes {
        self.state.axes_of(slot)
    }

    /// The world's up.
    #[inline(always)]
    pub(crate) fn up(&self) -> DVec3 {
        self.state.axes.up()
    }

    /// Sets a finite local position and a unit local rotation, within the node's layer.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn drive(&mut self, slot: Slot, mut position: DVec3, mut rotation: DQuat) {
        if self.is_planar() {
            (position, rotation) = self.place_in_layer(slot, position, rotation);
        }
        self.drive_freely(slot, position, rotation);
    }

    /// `drive`, to any layer.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(in crate::runner) fn drive_freely(&mut self, slot: Slot, position: DVec3, rotation: DQuat) {
        self.writing(slot).drive(slot, position, rotation);
    }

    /// Sets a checked local pose.
    #[inline(always)]
    pub(crate) fn set_local(&mut self, slot: Slot, pose: &Pose) {
        self.writing(slot).set_local(slot, pose);
    }

    /// Something that jobs read of the node, other than its pose, has changed.
    pub(crate) fn disturb(&mut self, slot: Slot) {
        self.hierarchy.note_moved(slot);
    }

    /// See `Hierarchy::take_moved`.
    pub(crate) fn take_moved(&mut self, moved: &mut crate::store::Bits) {
        self.hierarchy.take_moved(moved);
    }

    /// Whether the node has moved, or been disturbed, since followers were placed.
    #[inline]
    pub(super) fn has_moved(&mut self, slot: Slot) -> bool {
        self.hierarchy.has_moved(slot)
    }

    /// See `Hierarchy::note_before_rewrite`.
    #[inline]
    pub(super) fn note_before_rewrite(&mut self, node: NodeId) {
        self.hierarchy.note_before_rewrite(node);
    }

    #[inline]
    pub(crate) fn threads_for(&self, nodes: usize) -> usize {
        self.hierarchy.threads_for(nodes)
    }

    /// Starts to bring into the cache what `posed` and `world` read.
    #[inline(always)]
    pub(crate) fn fetch_world(&self, node: NodeId) {
        self.hierarchy.fetch_world(node.index());
    }

    /// Starts to bring into the cache what `drive` writes.
    #[inline(always)]
    pub(crate) fn fetch_own(&self, slot: Slot) {
        self.hierarchy.fetch_local(slot);
        self.hierarchy.fetch_world(slot);
    }

    /// A quicker way to lone roots, if nothing is stale and layers need no keeping.
    /// It is not for those that may have jumped.
    #[inline(always)]
    pub(crate) fn lone_roots(&mut self) -> Option<(LoneRoots<'_>, &Jumps)> {
        let roots = self
            .hierarchy
            .lone_roots()
            .filter(|_| !self.state.is_planar)?;
        Some((roots, &self.state.jumps))
    }
}
