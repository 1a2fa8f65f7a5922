//! What rigs did to the parts of a model that records, for asking about the past.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::record::Moment;
use crate::math::{slerp, unit_or};
use crate::runner::{Context, Copying, Driver};
use crate::saved::stored;
use crate::store::{Ring, Table, tables};
use crate::{History, Model, NodeId, Pose, Scene};

tables! {
    pub(crate) struct RiggedBones {
        /// A step that has no sample left the node as its input.
        tapes: Table<Ring<Sample>>,
    }
}

/// The channels that rigs had changed when a step ended.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    time: f64,
    position: Option<DVec3>,
    rotation: Option<DQuat>,
    scale: Option<DVec3>,
    /// The node got there by a jump, at the end of the step.
    jumped: bool,
}

impl Sample {
    fn over(&self, input: &Pose) -> Pose {
        Pose {
            position: self.position.unwrap_or(input.position),
            rotation: self.rotation.unwrap_or(input.rotation),
            scale: self.scale.unwrap_or(input.scale),
        }
    }
}

impl Driver for RiggedBones {
    /// Gives the histories that begin with this step their first samples.
    fn open(&mut self, cx: &mut Context<'_>) {
        self.record(cx, |history| history.len() == 1);
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.record(cx, |_| true);
        self.tapes.retain(|node, tape| {
            let oldest = history_above(node, cx).and_then(|history| history.samples().next());
            let earliest = oldest.map_or(f64::INFINITY, |(time, _)| time);
            while tape.get(0).is_some_and(|sample| sample.time < earliest) {
                tape.pop_front();
            }
            tape.len() > 0
        });
    }

    fn bytes_beside_tables(&self) -> usize {
        let tapes = self.tapes.iter();
        tapes.map(|(_, tape)| tape.size_in_bytes()).sum()
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.tapes, &from.tapes, |tape, _, copying| {
            tape.change(|sample| copying.time(&mut sample.time));
        });
    }
}

/// The history of the nearest node above this one that has both a model and a history.
fn history_above<'a>(node: NodeId, cx: &'a Context<'_>) -> Option<&'a History> {
    let above = cx.space.ancestors(node.index());
    let mut models = above.filter(|root| cx.shared.models.contains(root.index()));
    models.find_map(|root| Some(cx.shared.recorders.of(root)?.history()))
}

impl RiggedBones {
    fn record(&mut self, cx: &Context<'_>, is_due: impl Fn(&History) -> bool) {
        if cx.shared.recorders.is_empty() {
            return;
        }
        for node in cx.journal.layered() {
            let slot = node.index();
            if !(cx.space.has_pose(slot) && history_above(node, cx).is_some_and(&is_due)) {
                continue;
            }
            let output = *cx.space.local(slot);
            let input = cx.journal.input(slot, output);
            let tape = self.tapes.get_or_insert_with(node, Ring::default);
            let is_now = tape.recent(0).is_some_and(|last| last.time == cx.time);
            let replaced = is_now.then(|| tape.pop_back()).flatten();
            tape.push(Sample {
                time: cx.time,
                position: Some(output.position).filter(|&position| position != input.position),
                rotation: Some(output.rotation).filter(|&rotation| rotation != input.rotation),
                scale: Some(output.scale).filter(|&scale| scale != input.scale),
                jumped: cx.space.has_own_jump(slot) || replaced.is_some_and(|last| last.jumped),
            });
        }
    }
}

impl super::Clips {
    /// The node's model and the nodes of its bones, for its own springs.
    pub(crate) fn model_and_bones(&self, node: NodeId) -> Option<(Model, Arc<[NodeId]>)> {
        let instance = self.models.of(node)?;
        Some((instance.model.clone(), instance.bones.clone()))
    }
}

impl Scene {
    /// The node's local pose at a moment of the past, if rigs had a part in it. `input` gives the pose
    /// without rigs, at that moment or at the step on either side.
    pub(super) fn rigged_pose_at(
        &self,
        node: NodeId,
        moment: &Moment<'_>,
        input: impl Fn(f64) -> Pose,
    ) -> Option<Pose> {
        let (time, steps) = (moment.time, moment.steps?);
        let tape = self.state_of::<RiggedBones>().tapes.of(node)?;
        let [before, after] = steps.map(|step| {
            tape.get(tape.partition_point(|sample| sample.time < step))
                .filter(|sample| sample.time == step)
        });
        if steps[0] == steps[1] || after.is_some_and(|after| after.jumped) {
            return Some(before?.over(&input(time)));
        }
        let [from, to] =
            [(before, steps[0]), (after, steps[1])].map(|(sample, step)| match sample {
                Some(sample) => sample.over(&input(step)),
                None => input(step),
            });
        let share = (time - steps[0]) / (steps[1] - steps[0]);
        let (before, after) = (before.or(after)?, after.or(before)?);
        let mut pose = input(time);
        if before.position.or(after.position).is_some() {
            pose.position = from.position.lerp(to.position, share);
        }
        if before.rotation.or(after.rotation).is_some() {
            pose.rotation = unit_or(slerp(from.rotation, to.rotation, share), from.rotation);
        }
        if before.scale.or(after.scale).is_some() {
            pose.scale = from.scale.lerp(to.scale, share);
        }
        Some(pose)
    }
}

stored! {
    struct StoredRiggedBones for RiggedBones {
        "tapes" => tapes: Rows<Vec<StoredSample>>,
    }

    struct StoredSample for Sample {
        "time" => time: f64,
        "position" => position: Option<DVec3>,
        "rotation" => rotation: Option<DQuat>,
        "scale" => scale: Option<DVec3>,
        "jumped" => jumped: bool,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for RiggedBones {
    const KEY: &str = "rigged";
    type Form = stored::StoredRiggedBones;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        crate::error::each(&self.tapes, |tape| {
            let times = tape.iter().map(|sample| sample.time);
            let is_sorted = times.chain([loading.time]).is_sorted();
            let field = "the times of its rigs' history";
            crate::error::require(is_sorted, field, "in order up to now", loading.time)?;
            tape.iter()
                .try_for_each(|sample| sample.over(&Pose::IDENTITY).checked().map(drop))
        })
    }

    fn forget_history(&mut self) {
        self.tapes = Table::default();
    }
}
