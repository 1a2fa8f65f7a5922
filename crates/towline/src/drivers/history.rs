//! Recording world poses. The table is in `Shared`, because cars and models read it.

use glam::DVec3;

use crate::error::not_negative;
use crate::math::{Matrix, Mirror, fit};
use crate::runner::{Context, Copying, Driver, Recorder, Shortfall};
use crate::store::PerNode;
use crate::{Error, History, NodeId, Pose, Scene, Warning};

#[derive(Debug, Clone, Default)]
pub(crate) struct Histories;

impl PerNode for Histories {}

impl Driver for Histories {
    /// Gives histories that have not seen a step their first sample.
    fn open(&mut self, cx: &mut Context<'_>) {
        for (node, recorder) in cx.shared.recorders.iter_mut() {
            if (recorder.is_open() || recorder.history().is_empty())
                && cx.space.has_pose(node.index())
            {
                recorder.record(node.index(), &mut cx.space, cx.time, Recorder::limit(1));
                recorder.close(cx.space.see(node.index()));
            }
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        let limit = Recorder::limit(cx.shared.recorders.len());
        for (leader, recorder) in cx.shared.recorders.iter_mut() {
            if cx.space.has_pose(leader.index()) {
                recorder.record(leader.index(), &mut cx.space, cx.time, limit);
            }
            let seen = (cx.dt == 0.0).then(|| cx.space.see(leader.index()));
            recorder.close(seen.flatten());
            // Only a step that has placed the cars knows how far back they reach.
            match (cx.dt > 0.0).then(|| recorder.trim(limit)).flatten() {
                Some(Shortfall::Capacity { needed }) => {
                    cx.outbox.warn(Warning::HistoryTooShort { leader, needed })
                }
                Some(Shortfall::Limit) => cx.outbox.warn(Warning::HistoryAtLimit { leader, limit }),
                None => {}
            }
        }
    }

    fn copy(&mut self, _: &Self, _: &mut Copying<'_>) {}
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Histories {
    const KEY: &str = "history";
    type Form = crate::saved::Nothing;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> Result<(), Error> {
        crate::error::each(&loading.shared.recorders, |recorder| {
            recorder.validate(loading.time)
        })
    }
}

/// # History
///
/// A history starts with the pose that the node has when the next step begins, and gains a sample
/// at the end of every step. It is in world space, so a change of parent leaves no streak.
impl Scene {
    /// Makes the node record its world pose, and keep at least the last `seconds` of it. A leader
    /// keeps, and answers for, all that its convoy may need: see [`record_window`](Self::record_window).
    pub fn record_history(
        &mut self,
        node: NodeId,
        seconds: impl Into<Option<f64>>,
    ) -> Result<(), Error> {
        self.keep_history(node, seconds.into(), false)
    }

    /// Makes the node record exactly the last `seconds` of its world pose, in place of any other
    /// [`record_history`](Self::record_history). Queries for an earlier time are `None`, which
    /// bounds how far a client can rewind, and snapshots and saves hold no more than they must.
    pub fn record_window(
        &mut self,
        node: NodeId,
        seconds: impl Into<Option<f64>>,
    ) -> Result<(), Error> {
        self.keep_history(node, seconds.into(), true)
    }

    fn keep_history(
        &mut self,
        node: NodeId,
        seconds: Option<f64>,
        is_window: bool,
    ) -> Result<(), Error> {
        self.check(node, seconds.as_ref(), |&seconds| {
            not_negative("seconds", seconds)
        })?;
        self.edit_recorder(node, |recorder| {
            recorder.keep_seconds = seconds;
            recorder.is_window = is_window && seconds.is_some();
        });
        Ok(())
    }

    /// The node's history, unless `time` is before its window.
    pub(crate) fn history_for(&self, node: NodeId, time: f64) -> Option<&History> {
        let recorder = self.shared().recorders.of(node)?;
        recorder.answers_for(time).then(|| recorder.history())
    }

    /// The history of a leader or of a node that records.
    pub fn history(&self, node: NodeId) -> Option<&History> {
        self.shared().recorders.of(node).map(Recorder::history)
    }

    /// The node's world pose at a [`time`](Self::time) within its history.
    pub fn pose_at(&self, node: NodeId, time: f64) -> Option<Pose> {
        self.history_for(node, time)?.pose_at(time)
    }

    /// The pose of `node` in the frame of `frame`, at a time within both their histories.
    pub fn relative_pose_at(&self, node: NodeId, frame: NodeId, time: f64) -> Option<Pose> {
        let (node, frame) = (self.pose_at(node, time)?, self.pose_at(frame, time)?);
        let relative = Matrix::from_pose(&frame)
            .inverse()?
            .matrix(&Matrix::from_pose(&node));
        Some(fit(&relative, Mirror::of(node.scale) ^ Mirror::of(frame.scale)).pose)
    }

    /// The world velocity, over the last step, of a point in the frame of a node that records: what a dropped thing starts with.
    pub fn point_velocity(&self, node: NodeId, point: impl Into<DVec3>) -> Option<DVec3> {
        self.history(node)?.point_velocity(point.into())
    }

    /// Changes the reasons for which a living node records.
    pub(crate) fn edit_recorder(&mut self, node: NodeId, edit: impl FnOnce(&mut Recorder)) {
        self.edit(|_: &mut Histories, cx| {
            let (slot, recorders) = (node.index(), &mut cx.shared.recorders);
            let recorder = recorders.get_or_insert_with(node, Recorder::default);
            edit(recorder);
            if recorder.trail.is_none() && recorder.keep_seconds.is_none() {
                recorders.remove(slot);
            } else if recorder.history().is_empty() && cx.space.has_pose(slot) {
                recorder.record(slot, &mut cx.space, cx.time, Recorder::limit(1));
            }
        });
    }
}
