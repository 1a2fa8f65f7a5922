//! Models in a scene, and the clips that pose their bones.

mod clip_state;
mod crowd;
mod drawing;
mod expanding;
#[cfg(feature = "serde")]
pub(crate) mod forms;
mod gait;
mod instance;
mod markers;
mod models;
mod part;
mod playback;
mod playing;
mod record;
mod rigged;
mod root_motion;
mod sharing;
mod sockets;
mod swapping;

pub use drawing::BoneStamp;
pub(crate) use drawing::SkinJob;
pub use markers::Marker;
pub(crate) use playback::LayerChange;
pub(crate) use rigged::RiggedBones;
pub use root_motion::RootMotion;
pub use sharing::Playback;

use crate::model::Stride;
use crate::runner::Recorder;
use crate::runner::{Context, Copying, Driver};
use crate::saved::stored;
use crate::store::{Scratch, Table, tables};
use crate::{NodeId, Pose};
use instance::Instance;
pub(crate) use instance::UNEXPANDED;
use record::Record;

tables! {
    pub(crate) struct Clips {
        models: Table<Instance>,
        /// The models whose pose can change with time.
        moving: Table<()>,
        /// The models that do not move, but have a first step to take, which may raise events.
        starting: Table<()>,
        /// The root motion of the last step.
        strides: Table<Stride>,
        records: Table<Record>,
        /// How far rigs had turned each walker about its up when the last step began.
        headings: Table<glam::DQuat>,
        /// The time at which this step began.
        before: Scratch<f64>,
        crowd: Scratch<crowd::Crowd>,
        events: Scratch<Vec<markers::TimedEvent>>,
        export: Scratch<drawing::Buffers>,
        /// The models that have got nodes since an adapter last asked.
        grown: Scratch<Table<()>>,
        /// Bone offsets that have been checked, and are about to be set.
        offsets: Scratch<Vec<(usize, Option<Pose>)>>,
    }
}

impl Driver for Clips {
    fn open(&mut self, cx: &mut Context<'_>) {
        *self.before = cx.time;
        self.strides.clear();
        self.headings.clear();
        self.record(cx, false);
        if cx.dt > 0.0 && cx.journal.layered().next().is_some() {
            self.note_headings(cx);
        }
    }

    fn advance(&mut self, cx: &mut Context<'_>) {
        for &node in self.starting.nodes() {
            self.moving.insert(node, ());
        }
        self.starting.clear();
        let (mut stopped, times) = (false, [*self.before, cx.time]);
        let moving = self.moving.nodes();
        for (place, &node) in moving.iter().enumerate() {
            Instance::fetch(|turns| self.models.get(moving.get(place + turns)?.index()));
            if let Some(instance) = self.models.get_mut(node.index()) {
                instance.raise_events(node, times, &mut self.events, cx.outbox);
                let heading = self.headings.get(node.index()).copied();
                if let Some(stride) = instance.walk(node, times, heading, cx) {
                    self.strides.insert(node, stride);
                }
                instance.advance(&mut cx.space, cx.time);
                self.crowd.add(node, instance);
                stopped |= !instance.playback.is_moving(&instance.model, cx.time);
            }
        }
        self.crowd.pose(&self.models, &mut cx.space, cx.time);
        if stopped {
            let moves = |instance: &Instance| instance.playback.is_moving(&instance.model, cx.time);
            self.moving
                .retain(|node, ()| self.models.of(node).is_some_and(moves));
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.record(cx, true);
    }

    fn new_axes(&mut self, node: Option<NodeId>, cx: &mut Context<'_>) {
        let all = node.map_or_else(|| self.models.nodes().to_vec(), |node| vec![node]);
        for node in all {
            if let Some(instance) = self.models.get_mut(node.index()) {
                instance.take_axes(node, cx);
            }
        }
    }

    fn advanced(&self) -> &[NodeId] {
        self.moving.nodes()
    }

    fn is_animating(&self) -> bool {
        !self.moving.is_empty()
    }

    fn bytes_beside_tables(&self) -> usize {
        let records = self.records.iter();
        records.map(|(_, record)| record.size_in_bytes()).sum()
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.models, &from.models, |instance, _, copying| {
            let copy_of = |&bone: &NodeId| match bone {
                UNEXPANDED => bone,
                _ => copying.copy_of(bone).unwrap_or(instance::LOST),
            };
            instance.bones = instance.bones.iter().map(copy_of).collect();
            instance.count_nodes();
            playback::Playback::copy(&mut instance.playback, copying);
        });
        copying.rows(&mut self.records, &from.records, |record, _, copying| {
            record.copy(copying)
        });
        copying.plain_rows(&mut self.moving, &from.moving);
        copying.plain_rows(&mut self.starting, &from.starting);
        copying.plain_rows(&mut self.strides, &from.strides);
        copying.plain_rows(&mut self.headings, &from.headings);
    }
}

impl Clips {
    /// Records the models whose roots have a history, at the start of a step or, if `ended`, at its end.
    fn record(&mut self, cx: &mut Context<'_>, ended: bool) {
        if self.models.is_empty() {
            return;
        }
        let (now, recorders) = (cx.time, &cx.shared.recorders);
        self.records
            .retain(|node, _| recorders.contains(node.index()));
        let limit = Recorder::limit(recorders.len());
        for (node, recorder) in recorders.iter() {
            let (Some(instance), Some(slot)) = (self.models.of(node), cx.space.posed(node)) else {
                continue;
            };
            let record = self.records.get_or_insert_with(node, Record::default);
            if !ended && record.reaches(now) {
                record.note_change(now, true, &instance.playback);
                continue;
            }
            let root = cx.space.whole_world(slot);
            if root.not_finite().is_none() {
                record.push(now, root, &instance.playback);
            }
            record.trim(recorder.history(), limit);
        }
    }
}

stored! {
    struct StoredClips for Clips {
        "models" => models: Rows<instance::stored::StoredInstance>,
        "moving" => moving: Rows<()>,
        "opening" => starting: Rows<()>,
        "strides" => strides: Rows<StoredStride>,
        "records" => records: Rows<record::stored::StoredRecord>,
        #[serde(default, deserialize_with = "since_v3")]
        "headings" => headings: Rows<glam::DQuat>,
        .. before, crowd, events, export, grown, offsets
    }

    struct StoredStride for Stride {
        "travel" => travel: glam::DVec2,
        "turn" => turn: f64,
        #[serde(default, deserialize_with = "since_v3")]
        "rise" => rise: f64,
    }
}
