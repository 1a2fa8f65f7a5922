//! The calls that move a node abruptly.

use glam::{DMat3, DQuat, DVec3};

use super::Scene;
use crate::drivers::Listed;
use crate::drivers::correction::Corrections;
use crate::error::finite_vector;
use crate::hierarchy::Link;
use crate::math::{Matrix, Mirror, unit};
use crate::runner::Space;
use crate::solve::Jump;
use crate::store::Slot;
use crate::{Error, NodeId};

/// A larger subtree is not searched for a node that minds its jump, but taken to have one.
const MOST_SEARCHED: usize = 32;

/// # Teleports
impl Scene {
    /// Sets the world position as a jump rather than a move, for the node and all below it.
    ///
    /// Histories break there, so no car is drawn across the gap, and damped followers jump along.
    pub fn teleport(&mut self, node: NodeId, position: impl Into<DVec3>) -> Result<(), Error> {
        self.jump_to(node, position.into(), None)
    }

    /// [`teleport`](Self::teleport) that sets the world rotation too. Damped followers swing round
    /// with it, so a chase camera is behind a hero who respawns facing the other way.
    pub fn teleport_turned(
        &mut self,
        node: NodeId,
        position: impl Into<DVec3>,
        rotation: impl Into<DQuat>,
    ) -> Result<(), Error> {
        self.jump_to(node, position.into(), Some(unit(rotation.into())?))
    }

    /// Whether the node jumped in the last step, so that drawing should not interpolate: it or an
    /// ancestor was teleported and no driver put it back, or it went with a target or leader.
    /// A [correction](Self::correct) does not count.
    #[inline]
    pub fn jumped(&self, node: NodeId) -> bool {
        self.state.jumped.of(node).is_some()
    }

    /// The nodes that have [`jumped`](Self::jumped), in no useful order.
    #[doc(hidden)]
    pub fn jumped_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.state.jumped.nodes().iter().copied()
    }

    fn jump_to(
        &mut self,
        node: NodeId,
        position: DVec3,
        rotation: Option<DQuat>,
    ) -> Result<(), Error> {
        let slot = self.require_posed(node)?;
        finite_vector("position", position)?;
        let input = self.has_input(slot).then(|| self.input_world(slot));
        let from = self.hierarchy.fresh_position(slot);
        let rotation = rotation.filter(|&rotation| rotation != self.hierarchy.fresh_rotation(slot));
        let before = rotation.map(|_| self.hierarchy.refresh(slot));
        if from != position || rotation.is_some() {
            self.hierarchy
                .place(slot, (from != position).then_some(position), rotation)?;
        }
        let jump = match input.or(before) {
            Some(before) => Jump::between(&before, &self.input_world(slot)),
            None => Jump::exact(from, position, DQuat::IDENTITY),
        };
        self.space().add_jump(slot, jump, true);
        Corrections::of_mut(&mut self.state.driving.drivers).note_teleport(node);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn space(&mut self) -> Space<'_> {
        Space::new(&mut self.hierarchy, &mut self.state.space)
    }

    /// Makes an edit that may move the node abruptly, and lets no history interpolate through that.
    #[inline(always)]
    pub(super) fn as_jump<R>(&mut self, slot: Slot, edit: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.minds_jump(slot).then(|| self.frame_for_children(slot));
        let result = edit(self);
        if let Some(before) = before {
            self.note_jump(slot, &before);
        }
        result
    }

    #[inline(always)]
    pub(super) fn minds_any_jump(&self) -> bool {
        !self.state.shared.recorders.is_empty() || self.drivers().minds_jumps(None)
    }

    /// Whether a jump of the node, other than a teleport, could come to be recorded. Working out any
    /// other would only slow every attach.
    #[inline(always)]
    fn minds_jump(&mut self, slot: Slot) -> bool {
        self.minds_any_jump() && self.is_followed_or_recorded(slot)
    }

    /// Whether the node or one below it records, has a job or is read by one, or has jumped already.
    fn is_followed_or_recorded(&mut self, root: Slot) -> bool {
        let (hierarchy, state) = (&self.hierarchy, &self.state);
        let mut minds = |slot| {
            state.space.jumps.may_have_jumped(slot)
                || state.shared.recorders.contains(slot)
                || state.driving.drivers.minds_jumps(Some(slot))
                || self.order.is_used(slot, hierarchy, &state.driving.drivers)
        };
        let links = hierarchy.links(Link::Parent);
        if !links.has_children(root) {
            return minds(root);
        }
        let mut subtree = links.subtree(root).enumerate();
        subtree.any(|(count, slot)| count == MOST_SEARCHED || minds(slot))
    }

    /// The children of a node without a pose are placed as roots.
    fn frame_for_children(&mut self, slot: Slot) -> Matrix {
        match self.hierarchy.has_pose(slot) {
            true => self.input_world(slot),
            false => Matrix::IDENTITY,
        }
    }

    #[inline(never)]
    fn note_jump(&mut self, slot: Slot, before: &Matrix) {
        let jump = Jump::between(before, &self.frame_for_children(slot));
        self.space().add_jump(slot, jump, false);
    }

    /// Makes an edit of a local pose. It is a jump as far as it gives the node its first pose or
    /// changes the sign of a scale; the rest of it is a move.
    #[inline(always)]
    pub(super) fn write_pose<R>(&mut self, slot: Slot, edit: impl FnOnce(&mut Self) -> R) -> R {
        let has_pose = self.hierarchy.has_pose(slot);
        let scale = has_pose.then(|| self.hierarchy.local(slot).scale);
        let result = edit(self);
        self.note_write(slot, scale);
        result
    }

    /// The rule of `write_pose`, for a node that had this scale, or no pose.
    #[inline(always)]
    pub(super) fn note_write(&mut self, slot: Slot, scale: Option<DVec3>) {
        let flip =
            scale.map(|scale| Mirror::of(scale) ^ Mirror::of(self.hierarchy.local(slot).scale));
        if flip != Some(Mirror::NONE) && self.minds_jump(slot) {
            let before = flip.map_or(Matrix::IDENTITY, |flip| {
                let unflip = Matrix::from_parts(&DMat3::from_diagonal(flip.signs()), DVec3::ZERO);
                self.input_world(slot).then(&unflip)
            });
            self.note_jump(slot, &before);
        }
    }
}
