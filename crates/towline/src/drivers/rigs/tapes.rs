//! What rigs did to the parts of a model that records, for asking about the past.

use glam::{DQuat, DVec3};

use crate::driver::Driver;
use crate::math::{slerp, unit_or};
use crate::saved::stored;
use crate::store::{Ring, Table, tables};
use crate::{NodeId, Pose, Scene};

tables! {
    pub(crate) struct Tapes {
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
    /// It got there by a jump, at the end of the step.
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

impl Driver for Tapes {
    fn bytes_beside_tables(&self) -> usize {
        self.tapes
            .iter()
            .map(|(_, tape)| tape.size_in_bytes())
            .sum()
    }
}

impl Scene {
    /// The nearest node above this one that has a model and a history.
    fn recording_model_above(&self, node: NodeId) -> Option<NodeId> {
        let mut above = self.spatial().ancestors(node);
        above.find(|&root| self.history(root).is_some() && self.model(root).is_some())
    }

    /// At the end of a step, or if not `ended` at its start, for the histories that begin there.
    #[inline]
    pub(crate) fn record_rigs(&mut self, ended: bool) {
        if self.has_rigged_nodes() && !self.shared().recorders.is_empty() {
            for kind in 0..self.rigged_nodes().len() {
                for row in 0..self.rigged_nodes()[kind].len() {
                    self.record_rig(self.rigged_nodes()[kind][row], ended);
                }
            }
        }
        if ended {
            (0..self.state_of::<Tapes>().tapes.len())
                .rev()
                .for_each(|row| self.trim_tape(row));
        }
    }

    fn record_rig(&mut self, node: NodeId, ended: bool) -> Option<()> {
        let history = self.history(self.recording_model_above(node)?)?;
        let (input, output) = self
            .input_pose(node)
            .zip(self.local(node))
            .filter(|_| ended || history.len() == 1)?;
        self.edit(|own: &mut Tapes, cx| {
            let tape = own.tapes.get_or_insert_with(node, Ring::default);
            let replaced = tape
                .recent(0)
                .is_some_and(|last| last.time == cx.time)
                .then(|| tape.pop_back())
                .flatten();
            tape.push(Sample {
                time: cx.time,
                position: Some(output.position).filter(|&position| position != input.position),
                rotation: Some(output.rotation).filter(|&rotation| rotation != input.rotation),
                scale: Some(output.scale).filter(|&scale| scale != input.scale),
                jumped: cx.space.has_own_jump(node.index())
                    || replaced.is_some_and(|last| last.jumped),
            });
        });
        Some(())
    }

    fn trim_tape(&mut self, row: usize) {
        let node = self.state_of::<Tapes>().tapes.nodes()[row];
        let history = self
            .recording_model_above(node)
            .and_then(|root| self.history(root));
        let earliest = history
            .and_then(|history| history.samples().next())
            .map_or(f64::INFINITY, |(time, _)| time);
        self.edit(|own: &mut Tapes, _| {
            let tape = own.tapes.get_or_insert_with(node, Ring::default);
            while tape.get(0).is_some_and(|sample| sample.time < earliest) {
                tape.pop_front();
            }
            if tape.len() == 0 {
                own.tapes.remove(node.index());
            }
        });
    }

    /// The node's local pose at `time`, if rigs had a part in it. The `steps` on either side may
    /// both be at `time`, and `input` gives the pose without rigs at any of the three.
    pub(crate) fn rigged_pose_at(
        &self,
        node: NodeId,
        time: f64,
        steps: [f64; 2],
        input: impl Fn(f64) -> Pose,
    ) -> Option<Pose> {
        let tape = self.state_of::<Tapes>().tapes.of(node)?;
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
        let mixed = Sample {
            position: before
                .position
                .or(after.position)
                .map(|_| from.position.lerp(to.position, share)),
            rotation: before
                .rotation
                .or(after.rotation)
                .map(|_| unit_or(slerp(from.rotation, to.rotation, share), from.rotation)),
            scale: before
                .scale
                .or(after.scale)
                .map(|_| from.scale.lerp(to.scale, share)),
            ..*before
        };
        Some(mixed.over(&input(time)))
    }
}

stored! {
    struct StoredTapes for Tapes {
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
impl crate::driver::Saved for Tapes {
    const KEY: &str = "rigged";
    type Form = stored::StoredTapes;

    fn check(&mut self, loading: &mut crate::driver::Loading<'_>) -> crate::error::Result {
        crate::error::each(&self.tapes, |tape| {
            let is_sorted = tape
                .iter()
                .map(|sample| sample.time)
                .chain([loading.time])
                .is_sorted();
            crate::error::require(
                is_sorted,
                "the times of its rigs' history",
                "in order up to now",
                loading.time,
            )?;
            tape.iter()
                .try_for_each(|sample| sample.over(&Pose::IDENTITY).checked().map(drop))
        })
    }

    fn forget_history(&mut self) {
        self.tapes = Table::default();
    }
}
