use glam::DVec3;

use super::Scene;
use crate::error::not_negative;
use crate::math::{Matrix, Mirror, fit};
use crate::store::Slot;
use crate::trail::{Carriage, Recorder, Shortfall};
use crate::{Car, Error, History, NodeId, Pose, Trail, Warning};

/// # Trails and history
///
/// A history starts with the pose that the node has when the next step begins, and gains a sample
/// at the end of every step. It is in world space, so a change of parent leaves no streak.
impl Scene {
    /// Makes the node record its track for cars to follow. Setting another trail keeps the history.
    pub fn set_leader(
        &mut self,
        node: NodeId,
        trail: impl Into<Option<Trail>>,
    ) -> Result<(), Error> {
        let trail = trail.into();
        self.check(node, trail.as_ref(), Trail::validate)?;
        self.edit_recorder(node, |recorder| recorder.trail = trail);
        Ok(())
    }

    /// Makes the node a car. From then on the trail alone places it.
    pub fn set_car(&mut self, node: NodeId, car: impl Into<Option<Car>>) -> Result<(), Error> {
        let (slot, car) = (self.hierarchy.require(node)?, car.into());
        if self.car(node) != car {
            self.state
                .tables
                .carriages
                .set(node, car.map(Carriage::new));
            self.note_new_targets(slot);
            self.warn_of_velocity_on_car(node);
        }
        Ok(())
    }

    /// The node's place in a convoy.
    pub fn car(&self, node: NodeId) -> Option<Car> {
        self.state
            .tables
            .carriages
            .of(node)
            .map(|carriage| carriage.car)
    }

    /// Makes the node record its world pose, and keep at least the last `seconds` of it.
    pub fn record_history(
        &mut self,
        node: NodeId,
        seconds: impl Into<Option<f64>>,
    ) -> Result<(), Error> {
        let seconds = seconds.into();
        self.check(node, seconds.as_ref(), |&seconds| {
            not_negative("seconds", seconds)
        })?;
        self.edit_recorder(node, |recorder| recorder.keep_seconds = seconds);
        Ok(())
    }

    /// The history of a leader or of a node that records.
    pub fn history(&self, node: NodeId) -> Option<&History> {
        self.state
            .tables
            .recorders
            .of(node)
            .map(|recorder| &recorder.history)
    }

    /// The node's world pose at a [`time`](Self::time) within its history.
    pub fn pose_at(&self, node: NodeId, time: f64) -> Option<Pose> {
        self.history(node)?.pose_at(time)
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

    fn edit_recorder(&mut self, node: NodeId, edit: impl FnOnce(&mut Recorder)) {
        let (slot, recorders) = (node.index(), &mut self.state.tables.recorders);
        let recorder = recorders.get_or_insert_with(node, Recorder::default);
        edit(recorder);
        if recorder.trail.is_none() && recorder.keep_seconds.is_none() {
            recorders.remove(slot);
        } else if recorder.history.is_empty() && self.hierarchy.has_pose(slot) {
            recorder.record(
                self.state.clock.time,
                self.hierarchy.fresh_pose(slot),
                Recorder::limit(1),
            );
        }
    }

    /// Gives histories that have not seen a step their first sample.
    pub(super) fn settle_new_histories(&mut self) {
        for (node, recorder) in self.state.tables.recorders.iter_mut() {
            if (recorder.is_open() || recorder.history.is_empty())
                && self.hierarchy.has_pose(node.index())
            {
                recorder.record(
                    self.state.clock.time,
                    self.hierarchy.fresh_pose(node.index()),
                    Recorder::limit(1),
                );
                recorder.close();
            }
        }
    }

    pub(super) fn record_histories(&mut self, cars_placed: bool) {
        let recorders = &mut self.state.tables.recorders;
        let (limit, mut warnings) = (Recorder::limit(recorders.len()), Vec::new());
        for (leader, recorder) in recorders.iter_mut() {
            if self.hierarchy.has_pose(leader.index()) {
                recorder.record(
                    self.state.clock.time,
                    self.hierarchy.fresh_pose(leader.index()),
                    limit,
                );
            }
            recorder.close();
            warnings.extend(
                cars_placed.then(|| recorder.trim(limit)).flatten().map(
                    |shortfall| match shortfall {
                        Shortfall::Capacity { needed } => {
                            Warning::HistoryTooShort { leader, needed }
                        }
                        Shortfall::Limit => Warning::HistoryAtLimit { leader, limit },
                    },
                ),
            );
        }
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    /// The first car of a step records its leader, which has been placed by then.
    #[inline]
    pub(super) fn place_car(&mut self, slot: Slot, leader_moved_again: bool) {
        let (hierarchy, tables) = (&mut self.hierarchy, &mut self.state.tables);
        let count = tables.recorders.len();
        let Some(carriage) = tables.carriages.get_mut(slot) else {
            return;
        };
        let Some(leader) = hierarchy.posed(carriage.car.leader()) else {
            return;
        };
        let Some(recorder) = tables.recorders.get_mut(leader) else {
            return;
        };
        if leader_moved_again || !recorder.is_open() {
            recorder.record(
                self.state.clock.time,
                hierarchy.fresh_pose(leader),
                Recorder::limit(count),
            );
        }
        let Some((pose, jump)) = recorder.place(carriage, count, || hierarchy.fresh_pose(slot))
        else {
            return;
        };
        let placed = hierarchy.place_follower(slot, Some(pose.position), Some(pose.rotation));
        self.warn_unless(placed, slot);
        self.add_jump(slot, jump);
    }
}
