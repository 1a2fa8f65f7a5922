//! What one kind of rig has laid over the input poses.
//!
//! A channel that no longer holds the rig's output has been written since, and is the new input.

use glam::DVec3;

use crate::driver::Space;
use crate::math::{Matrix, unit_or};
use crate::saved::stored;
use crate::solve::Jump;
use crate::store::{Slot, Table, tables};
use crate::{NodeId, Pose};

tables! {
    pub(crate) struct Layers {
        poses: Table<Layer>,
        /// What the rigs have added to each node's jump.
        leaps: Table<Jump>,
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Layer {
    pub(super) input: Pose,
    pub(super) output: Pose,
}

/// One write of one job.
#[derive(Debug, Clone)]
pub(crate) struct Undo {
    pub(super) node: NodeId,
    pub(super) layer: Layer,
    pub(super) leap: Option<Jump>,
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

    pub(super) fn reframe(&mut self, reframe: &Reframe) {
        (self.input, self.output) = (reframe.of(&self.input), reframe.of(&self.output));
    }

    #[cfg(feature = "serde")]
    pub(super) fn check(&mut self) -> crate::error::Result {
        (self.input, self.output) = (self.input.checked()?, self.output.checked()?);
        Ok(())
    }
}

impl Layers {
    #[inline(always)]
    pub(super) fn nodes(&self) -> &[NodeId] {
        self.poses.nodes()
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Option<&Layer> {
        self.poses.get(slot)
    }

    #[inline(always)]
    pub(super) fn under(&self, slot: Slot, now: &Pose) -> Pose {
        match self.poses.get(slot) {
            Some(layer) => layer.under(now),
            None => *now,
        }
    }

    /// Writes a checked pose over the one that the node has.
    #[inline(always)]
    pub(super) fn lay(&mut self, slot: Slot, output: &Pose, space: &mut Space<'_>) {
        let now = *space.local(slot);
        let input = self.under(slot, &now);
        self.poses.insert(
            space.id(slot),
            Layer {
                input,
                output: *output,
            },
        );
        match output.scale == now.scale {
            true => space.drive(slot, output.position, output.rotation),
            false => space.set_local(slot, output),
        }
    }

    /// The node, which has been written, has really made `jump`. Returns what that adds.
    #[cold]
    pub(super) fn leap(
        &mut self,
        slot: Slot,
        jump: Jump,
        is_cut: bool,
        space: &mut Space<'_>,
    ) -> Option<Jump> {
        let added = space
            .jump(slot)
            .unwrap_or_default()
            .inverse()
            .after(&jump)
            .if_any()?;
        space.set_jump(slot, jump, is_cut);
        self.add_leap(space.id(slot), &added);
        Some(added)
    }

    fn add_leap(&mut self, node: NodeId, added: &Jump) {
        let earlier = self.leaps.of(node).copied().unwrap_or_default();
        self.leaps.set(node, earlier.after(added).if_any());
    }

    pub(super) fn forget_leaps(&mut self) {
        self.leaps.clear();
    }

    pub(super) fn take_back(&mut self, undo: &Undo, space: &mut Space<'_>) {
        let Some(slot) = space.posed(undo.node) else {
            return;
        };
        undo.layer.lift(slot, space);
        if let Some(layer) = self.poses.get_mut(slot) {
            layer.output = undo.layer.under(&layer.output);
        }
        if let Some(leap) = undo.leap {
            unleap(slot, &leap, space);
            self.add_leap(undo.node, &leap.inverse());
        }
    }

    /// Gives every node its input back.
    pub(super) fn lift_all(&mut self, space: &mut Space<'_>) {
        self.poses
            .iter()
            .for_each(|(node, layer)| layer.lift(node.index(), space));
        self.poses.clear();
        if !self.leaps.is_empty() {
            let mut leaps = Vec::from_iter(self.leaps.iter());
            // The order changes the rounding.
            leaps.sort_unstable_by_key(|&(node, _)| node);
            leaps
                .into_iter()
                .for_each(|(node, leap)| unleap(node.index(), leap, space));
            self.leaps.clear();
        }
    }

    /// Gives one node its input back, unless something lies over this layer.
    pub(super) fn lift(&mut self, node: NodeId, space: &mut Space<'_>) {
        let is_on_top = |layer: &Layer| layer.output == *space.local(node.index());
        if self.poses.of(node).is_some_and(is_on_top) {
            self.lift_top(node, space);
        }
    }

    /// Gives one node its input back. The layers above this one have been lifted.
    pub(super) fn lift_top(&mut self, node: NodeId, space: &mut Space<'_>) {
        let slot = node.index();
        if let Some(layer) = self.poses.of(node) {
            layer.lift(slot, space);
            self.poses.remove(slot);
            self.leaps
                .remove(slot)
                .into_iter()
                .for_each(|leap| unleap(slot, &leap, space));
        }
    }

    pub(super) fn reframe(&mut self, slot: Slot, reframe: &Reframe) {
        if let Some(layer) = self.poses.get_mut(slot) {
            layer.reframe(reframe);
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn leapers(&self) -> &[NodeId] {
        self.leaps.nodes()
    }

    #[cfg(feature = "serde")]
    pub(super) fn check(&mut self) -> crate::error::Result {
        let mut layers = self.poses.iter_mut();
        layers.try_for_each(|(node, layer)| {
            layer
                .check()
                .map_err(|error| crate::error::bad_state(node, error))
        })
    }
}

fn unleap(slot: Slot, leap: &Jump, space: &mut Space<'_>) {
    let rest = space.jump(slot).unwrap_or_default().after(&leap.inverse());
    space.set_jump(slot, rest, space.is_cut(slot));
}

/// A change of parent that kept the node in place, so that its input stays in place too.
pub(crate) struct Reframe {
    pub(crate) before: Pose,
    pub(crate) after: Pose,
    /// From the old frame to the new.
    pub(crate) map: Matrix,
}

impl Reframe {
    fn of(&self, pose: &Pose) -> Pose {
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
        // A channel that the rigs left alone must match to the bit.
        let change = Layer {
            input: *after,
            output: *before,
        };
        change.under_or(pose, &moved.checked().unwrap_or(*after))
    }
}

stored! {
    struct StoredLayers for Layers {
        "poses" => poses: Rows<StoredLayer>,
        "leaps" => leaps: Rows<v1::Matrix>,
    }

    struct StoredLayer for Layer {
        "input" => input: Pose,
        "output" => output: Pose,
    }

    struct StoredUndo for Undo {
        "node" => node: NodeId,
        "layer" => layer: StoredLayer,
        "leap" => leap: Option<v1::Matrix>,
    }
}
