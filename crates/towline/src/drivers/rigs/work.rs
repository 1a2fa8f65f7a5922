//! What a rig sees and writes in one job.

use super::layers::{Layer, Layers, Undo};
use crate::driver::Context;
use crate::drivers::path::Anchor;
use crate::drivers::quarry::Quarry;
pub(super) use crate::drivers::quarry::Sighting;
use crate::math::{Matrix, unit_or};
use crate::solve::Jump;
use crate::store::Slot;
use crate::{NodeId, Pose, Target};

pub(crate) struct Work<'a, 'b> {
    pub(super) slot: Slot,
    pub(super) sockets: &'a [NodeId],
    pub(super) layers: &'a mut Layers,
    pub(super) undos: Option<&'a mut Vec<Undo>>,
    pub(super) sources: &'a mut Vec<(Pose, f64)>,
    pub(super) cx: &'a mut Context<'b>,
}

#[inline]
pub(super) fn node_of(target: &Target, socket: Option<&NodeId>) -> Option<NodeId> {
    match target.anchor {
        Anchor::Socket(..) => Some(socket.copied().unwrap_or(NodeId::DANGLING)),
        _ => target.anchor.node(),
    }
}

impl Work<'_, '_> {
    /// The rig's target of this index, in the world.
    #[inline(always)]
    pub(super) fn sight(&mut self, index: usize, target: &Target) -> Option<Sighting> {
        let node = node_of(target, self.sockets.get(index));
        Quarry { node }.sight(target, self.cx)
    }

    /// The target's point, with its node's rotation and scale.
    pub(super) fn pose_of(&mut self, target: Sighting) -> Pose {
        let pose = target
            .slot
            .map_or(Pose::IDENTITY, |slot| self.cx.space.pose(slot));
        Pose {
            position: target.point,
            ..pose
        }
    }

    /// What takes a target to where `own` would find it, had neither jumped. None if they have
    /// jumped alike.
    #[inline]
    pub(super) fn unjump(&mut self, own: Slot, target: Sighting) -> Option<Jump> {
        let space = &mut self.cx.space;
        if !space.any_jump() {
            return None;
        }
        let jump = target
            .slot
            .and_then(|slot| space.jump(slot))
            .unwrap_or_default();
        space
            .jump(own)
            .unwrap_or_default()
            .after(&jump.inverse())
            .if_any()
    }

    pub(super) fn is_cut(&mut self, target: Sighting) -> bool {
        target
            .slot
            .is_some_and(|slot| self.cx.space.cut(slot).is_some())
    }

    /// Writes a local pose with a unit rotation, unless it has overflowed.
    #[inline(always)]
    pub(super) fn write(&mut self, slot: Slot, output: &Pose) {
        let space = &mut self.cx.space;
        let input = *space.local(slot);
        if *output == input {
            return;
        }
        if !(output.position.is_finite() && output.scale.is_finite()) {
            return self.cx.warn_unless(false, slot);
        }
        self.layers.lay(slot, output, space);
        if let Some(undos) = &mut self.undos {
            let layer = Layer {
                input,
                output: *output,
            };
            undos.push(Undo {
                node: space.id(slot),
                layer,
                leap: None,
            });
        }
    }

    /// Says that the node, which has been written, would have this local pose but for some jumps.
    #[cold]
    pub(super) fn note_jump(&mut self, slot: Slot, unjumped: &Pose, is_cut: bool) {
        let space = &mut self.cx.space;
        let now = *space.local(slot);
        let unjumped = unjumped.with_rotation(unit_or(unjumped.rotation, now.rotation));
        if unjumped == now || unjumped.checked().is_err() {
            return;
        }
        let above = space.world_above(slot);
        let [then, here] = [unjumped, now].map(|pose| above.then(&Matrix::from_pose(&pose)));
        let then = space.jump(slot).unwrap_or_default().inverse().matrix(&then);
        let leap = self
            .layers
            .leap(slot, Jump::between(&then, &here), is_cut, space);
        if let Some(undos) = self.undos.as_mut().filter(|_| leap.is_some()) {
            undos.push(Undo {
                node: space.id(slot),
                layer: Layer {
                    input: now,
                    output: now,
                },
                leap,
            });
        }
    }
}
