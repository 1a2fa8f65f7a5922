//! What a rig sees and writes in one job.

use crate::math::{Matrix, unit_or};
use crate::runner::{BoundTarget, Context, TargetPose};
use crate::solve::Jump;
use crate::store::Slot;
use crate::{NodeId, Pose, Target};

/// What jobs fill anew, kept so that they allocate nothing.
#[derive(Debug, Default)]
pub(crate) struct Buffers {
    pub(super) sources: Vec<(Pose, f64)>,
    pub(super) spread: super::spread::Spread,
    pub(super) strands: crate::drivers::springs::Strands,
}

pub(crate) struct Work<'a, 'b> {
    pub(super) slot: Slot,
    /// The place of the rig's kind in the list of drivers.
    pub(super) driver: u8,
    pub(super) sockets: &'a [NodeId],
    pub(super) holder: NodeId,
    pub(super) buffers: &'a mut Buffers,
    pub(super) cx: &'a mut Context<'b>,
}

impl Work<'_, '_> {
    /// The rig's target of this index, in the world.
    #[inline(always)]
    pub(super) fn locate(&mut self, index: usize, target: &Target) -> Option<TargetPose> {
        let socket = self.sockets.get(index).copied().unwrap_or(NodeId::DANGLING);
        BoundTarget::new(target, socket).locate(target, self.cx)
    }

    /// The pose of the rig's node without the rigs of its kind.
    pub(super) fn input(&mut self) -> Pose {
        let layers = self.cx.journal.layers_of(self.driver);
        layers.under(self.slot, self.cx.space.local(self.slot))
    }

    /// The target's point, with its node's rotation and scale.
    pub(super) fn pose_of(&mut self, target: TargetPose) -> Pose {
        let pose = target.slot.map(|slot| self.cx.space.pose(slot));
        Pose {
            position: target.point,
            ..pose.unwrap_or(Pose::IDENTITY)
        }
    }

    /// What takes a target to where `own` would find it, had neither jumped. None if they have
    /// jumped alike.
    #[inline]
    pub(super) fn unjump(&mut self, own: Slot, target: TargetPose) -> Option<Jump> {
        let space = &mut self.cx.space;
        if !space.any_jump() {
            return None;
        }
        let jump = target.slot.and_then(|slot| space.jump(slot));
        let undo = jump.unwrap_or_default().inverse();
        space.jump_or_none(own).after(&undo).if_any()
    }

    pub(super) fn is_teleport(&mut self, target: TargetPose) -> bool {
        target
            .slot
            .is_some_and(|slot| self.cx.space.teleport(slot).is_some())
    }

    /// Writes a local pose with a unit rotation, unless it has overflowed.
    #[inline(always)]
    pub(super) fn write(&mut self, slot: Slot, output: &Pose) {
        let space = &mut self.cx.space;
        if output == space.local(slot) {
            return;
        }
        if !(output.position.is_finite() && output.scale.is_finite()) {
            return self.cx.warn_unless(false, slot);
        }
        (self.cx.journal.layers_of(self.driver)).lay(slot, output, space);
    }

    /// Says that the node, which has been written, would have this local pose but for some jumps.
    #[cold]
    pub(super) fn note_jump(&mut self, slot: Slot, unjumped: &Pose, is_teleport: bool) {
        let space = &mut self.cx.space;
        let now = *space.local(slot);
        let unjumped = unjumped.with_rotation(unit_or(unjumped.rotation, now.rotation));
        if unjumped == now || unjumped.checked().is_err() {
            return;
        }
        let above = space.world_above(slot);
        let [then, here] = [unjumped, now].map(|pose| above.then(&Matrix::from_pose(&pose)));
        let then = space.jump_or_none(slot).inverse().matrix(&then);
        let layers = self.cx.journal.layers_of(self.driver);
        layers.set_jump(slot, Jump::between(&then, &here), is_teleport, space);
    }
}
