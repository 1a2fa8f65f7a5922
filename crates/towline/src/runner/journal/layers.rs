//! What one driver has laid over the input poses.
//!
//! A channel that no longer holds the driver's output has been written since, and is the new input.

use glam::DVec3;

use crate::math::{Matrix, unit_or};
use crate::runner::Copying;
use crate::runner::Space;
use crate::saved::stored;
use crate::solve::Jump;
use crate::store::{PerNode, Slot, Table, tables};
use crate::{NodeId, Pose};

tables! {
    pub(crate) struct Layers {
        /// The driver's place in the list.
        pub(super) driver: u8,
        poses: Table<Layer>,
        /// What the driver has added to each node's jump.
        jumps: Table<Jump>,
    }
}

impl PerNode for u8 {}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Layer {
    input: Pose,
    output: Pose,
}

impl Layer {
    /// What a node that holds `now` would hold without this.
    #[inline(always)]
    fn under(&self, now: &Pose) -> Pose {
        self.under_or(now, now)
    }

    /// The input on the channels where `now` is the output, and `otherwise` on the others.
    #[inline(always)]
    fn under_or(&self, now: &Pose, otherwise: &Pose) -> Pose {
        let pick = |is_output| if is_output { &self.input } else { otherwise };
        Pose {
            position: pick(now.position == self.output.position).position,
            rotation: pick(now.rotation == self.output.rotation).rotation,
            scale: pick(now.scale == self.output.scale).scale,
        }
    }

    #[inline(always)]
    fn lift(&self, slot: Slot, space: &mut Space<'_>) {
        if space.has_pose(slot) {
            space.set_local(slot, &self.under(space.local(slot)));
        }
    }
}

impl Layers {
    pub(super) fn of(driver: u8) -> Self {
        Self {
            driver,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(super) fn nodes(&self) -> &[NodeId] {
        self.poses.nodes()
    }

    #[inline(always)]
    pub(super) fn contains(&self, slot: Slot) -> bool {
        self.poses.contains(slot)
    }

    /// What a node that holds `now` would hold without this layer.
    #[inline(always)]
    pub(crate) fn under(&self, slot: Slot, now: &Pose) -> Pose {
        match self.poses.get(slot) {
            Some(layer) => layer.under(now),
            None => *now,
        }
    }

    /// Writes a checked pose over the one that the node has.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn lay(&mut self, slot: Slot, output: &Pose, space: &mut Space<'_>) {
        let (now, output) = (*space.local(slot), &space.in_layer(slot, output));
        let input = self.under(slot, &now);
        let layer = Layer {
            input,
            output: *output,
        };
        self.poses.insert(space.id(slot), layer);
        match output.scale == now.scale {
            true => space.drive_freely(slot, output.position, output.rotation),
            false => space.set_local(slot, output),
        }
    }

    /// The node, which has been written, has really made `jump`.
    #[cold]
    pub(crate) fn set_jump(
        &mut self,
        slot: Slot,
        jump: Jump,
        is_teleport: bool,
        space: &mut Space<'_>,
    ) {
        let (before, jump) = (space.jump_or_none(slot), space.flat_jump(slot, jump));
        if let Some(added) = before.inverse().after(&jump).if_any() {
            space.set_jump(slot, jump, is_teleport);
            let earlier = self.jumps.get(slot).copied().unwrap_or_default();
            self.jumps
                .set(space.id(slot), earlier.after(&added).if_any());
        }
    }

    pub(super) fn forget_jumps(&mut self) {
        self.jumps.clear();
    }

    /// Gives every node its input back.
    pub(super) fn lift_all(&mut self, space: &mut Space<'_>) {
        self.poses
            .iter()
            .for_each(|(node, layer)| layer.lift(node.index(), space));
        self.poses.clear();
        if !self.jumps.is_empty() {
            // The order changes the rounding.
            for (node, jump) in self.jumps.sorted() {
                take_off_jump(node.index(), jump, space);
            }
            self.jumps.clear();
        }
    }

    /// Gives one node its input back, unless something lies over this layer.
    pub(crate) fn lift_if_on_top(&mut self, node: NodeId, space: &mut Space<'_>) {
        let is_on_top = |layer: &Layer| layer.output == *space.local(node.index());
        if self.poses.of(node).is_some_and(is_on_top) {
            self.lift(node, space);
        }
    }

    /// Gives one node its input back. The layers above this one have been lifted.
    pub(crate) fn lift(&mut self, node: NodeId, space: &mut Space<'_>) {
        let Some(slot) = space.slot(node) else {
            return;
        };
        if let Some(layer) = self.poses.remove(slot) {
            layer.lift(slot, space);
        }
        if let Some(jump) = self.jumps.remove(slot) {
            take_off_jump(slot, &jump, space);
        }
    }

    /// Makes what the node shows its input.
    pub(crate) fn merge_down(&mut self, slot: Slot) {
        self.forget(slot);
    }

    pub(super) fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.poses, &from.poses, |layer, node, copying| {
            copying.local(node, &mut layer.input);
            copying.local(node, &mut layer.output);
        });
        copying.rows(&mut self.jumps, &from.jumps, |jump, _, copying| {
            copying.moved.jump(jump)
        });
    }

    pub(super) fn reframe(&mut self, slot: Slot, reframe: &Reframe) {
        if let Some(layer) = self.poses.get_mut(slot) {
            (layer.input, layer.output) = (reframe.of(&layer.input), reframe.of(&layer.output));
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn check(&mut self) -> crate::error::Result {
        for (node, layer) in self.poses.iter_mut() {
            for pose in [&mut layer.input, &mut layer.output] {
                *pose = (pose.checked()).map_err(|error| crate::error::bad_state(node, error))?;
            }
        }
        Ok(())
    }
}

fn take_off_jump(slot: Slot, jump: &Jump, space: &mut Space<'_>) {
    let rest = space.jump_or_none(slot).after(&jump.inverse());
    space.set_jump(slot, rest, space.is_teleport(slot));
}

/// A change of parent that kept the node in place, so that its input stays in place too.
pub(crate) struct Reframe {
    pub(crate) before: Pose,
    pub(crate) after: Pose,
    /// From the old frame to the new.
    pub(crate) map: Matrix,
}

impl Reframe {
    pub(crate) fn of(&self, pose: &Pose) -> Pose {
        let Self { before, after, .. } = self;
        let turn = after.rotation * before.rotation.conjugate();
        let moved = Pose {
            position: after.position + self.map.direction(pose.position - before.position),
            rotation: unit_or(turn * pose.rotation, after.rotation),
            scale: DVec3::select(
                before.scale.cmpeq(DVec3::ZERO),
                pose.scale,
                after.scale / before.scale * pose.scale,
            ),
        };
        // A channel that the layer left alone must match to the bit.
        let change = Layer {
            input: *after,
            output: *before,
        };
        change.under_or(pose, &moved.checked().unwrap_or(*after))
    }
}

stored! {
    #[derive(Default)]
    struct StoredLayers for Layers {
        "poses" => poses: Rows<StoredLayer>,
        "leaps" => jumps: Rows<v1::Matrix>,
        .. driver
    }

    struct StoredLayer for Layer {
        "input" => input: Pose,
        "output" => output: Pose,
    }
}
