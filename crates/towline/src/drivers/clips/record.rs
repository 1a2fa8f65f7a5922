//! What an instance played and where its root was, for asking about the past.

use std::sync::Arc;

use glam::DMat3;

use super::playback::Playback;
use crate::History;
use crate::math::Matrix;
use crate::runner::Copying;
use crate::solve::Measure;
use crate::solve::ON_TIME;
use crate::store::{Ring, reusing_clone};

/// The root at the end of a step. Its [`History`] holds only the nearest pose, which has other
/// bits and no shear.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RootSample {
    time: f64,
    matrix: Matrix,
}

#[derive(Debug, Clone)]
pub(crate) struct Change {
    time: f64,
    /// The change came after the step at `time` had ended, so that step does not show it.
    late: bool,
    playback: Arc<Playback>,
}

impl Change {
    fn shows_at(&self, time: f64) -> bool {
        self.time < time || (self.time == time && !self.late)
    }
}

/// What an instance plays at some time.
pub(crate) struct Moment<'a> {
    pub(crate) playback: &'a Playback,
    pub(crate) time: f64,
    /// For a time in the past, when the steps on either side ended. Both are `time` if one ended then.
    pub(crate) steps: Option<[f64; 2]>,
}

impl<'a> Moment<'a> {
    pub(super) fn new(playback: &'a Playback, time: f64, steps: Option<[f64; 2]>) -> Self {
        Self {
            playback,
            time,
            steps,
        }
    }
}

reusing_clone! {
    #[derive(Debug, Default)]
    pub(crate) struct Record {
        roots: Ring<RootSample>,
        changes: Ring<Change>,
    }
}

impl Record {
    /// Whether a step that ended at `now` has been recorded.
    pub(crate) fn reaches(&self, now: f64) -> bool {
        self.roots.recent(0).is_some_and(|root| root.time == now)
    }

    /// Records the end of a step, in place of any earlier one at the same time.
    pub(crate) fn push(&mut self, now: f64, matrix: Matrix, playback: &Arc<Playback>) {
        let is_here = |back| self.roots.recent(back).map(|root| root.matrix) == Some(matrix);
        // A root that stands still needs only the two ends of its stay.
        if self.reaches(now) || (is_here(0) && is_here(1)) {
            self.roots.pop_back();
        }
        self.roots.push(RootSample { time: now, matrix });
        while self.changes.recent(0).map(|change| change.time) == Some(now) {
            self.changes.pop_back();
        }
        self.note_change(now, false, playback);
    }

    /// With `late`, the caller has made the change since the step that ended at `time`.
    pub(super) fn note_change(&mut self, time: f64, late: bool, playback: &Arc<Playback>) {
        let same =
            |last: &Change| Arc::ptr_eq(&last.playback, playback) || last.playback == *playback;
        if !self.changes.recent(0).is_some_and(same) {
            self.changes.push(Change {
                time,
                late,
                playback: playback.clone(),
            });
        }
    }

    /// Forgets what the root's history no longer covers, and anything beyond `limit` entries.
    pub(crate) fn trim(&mut self, history: &History, limit: usize) {
        let earliest = history.samples().next().map_or(0.0, |(time, _)| time);
        while self.roots.len() > 1 && (self.roots.len() > limit || self.roots[1].time <= earliest) {
            self.roots.pop_front();
        }
        while self.changes.len() > 1
            && (self.changes.len() > limit || self.changes[1].shows_at(earliest))
        {
            self.changes.pop_front();
        }
    }

    /// A time within rounding of a step counts as that step.
    pub(crate) fn at(&self, history: &History, time: f64) -> Option<(Matrix, Moment<'_>)> {
        let index = history.locate(Measure::Time, time, None).index;
        let mut nearby =
            (index..history.len().min(index + 2)).map(|index| history.samples[index].time);
        let time = nearby
            .find(|step| (step - time).abs() <= ON_TIME)
            .unwrap_or(time);
        if !(history.samples.iter().next()?.time..=history.samples.recent(0)?.time).contains(&time)
        {
            return None;
        }
        let shown = self.changes.partition_point(|change| change.shows_at(time));
        let playback = &self.changes[shown.checked_sub(1)?].playback;
        let next = history.samples.partition_point(|sample| sample.time < time);
        let after = history.samples[next].time;
        let before = history.samples[next - usize::from(after != time)].time;
        let moment = Moment::new(playback, time, Some([before, after]));
        Some((self.root_at(history, time)?, moment))
    }

    fn root_at(&self, history: &History, time: f64) -> Option<Matrix> {
        let next = self.roots.partition_point(|root| root.time <= time);
        let from = &self.roots[next.checked_sub(1)?];
        if from.time == time {
            return Some(from.matrix);
        }
        let to = (next < self.roots.len()).then(|| &self.roots[next])?;
        if from.matrix == to.matrix {
            return Some(from.matrix);
        }
        // The history knows of arcs and teleports. Only the shear is added to it.
        let fitted = Matrix::from_pose(&history.pose_at(time)?);
        let (before, after) = (from.shear(history), to.shear(history));
        let shear = before + (after - before) * ((time - from.time) / (to.time - from.time));
        let linear = fitted.linear() + shear;
        Some(Matrix::from_parts(&linear, fitted.position()))
    }

    pub(super) fn copy(&mut self, copying: &Copying<'_>) {
        if !copying.is_in_place() {
            self.roots.change(|root| {
                copying.time(&mut root.time);
                copying.moved.matrix(&mut root.matrix);
            });
            self.changes.change(|change| {
                copying.time(&mut change.time);
                Playback::copy(&mut change.playback, copying);
            });
        }
    }

    pub(crate) fn size_in_bytes(&self) -> usize {
        self.roots.size_in_bytes() + self.changes.size_in_bytes()
    }

    /// Checks a record that comes from a file.
    #[cfg(feature = "serde")]
    pub(crate) fn check(&self, model: &crate::Model, now: f64) -> Result<(), String> {
        let in_order = |times: &mut dyn Iterator<Item = f64>| {
            [f64::MIN].into_iter().chain(times).chain([now]).is_sorted()
        };
        let (mut roots, mut changes) = (self.roots.iter(), self.changes.iter());
        if !in_order(&mut self.roots.iter().map(|root| root.time))
            || !in_order(&mut self.changes.iter().map(|change| change.time))
        {
            return Err("the times in its history are out of order".to_owned());
        }
        if roots.any(|root| root.matrix.not_finite().is_some()) {
            return Err("a matrix in its history is not finite".to_owned());
        }
        changes.try_for_each(|change| change.playback.check(model))
    }
}

impl RootSample {
    /// What the history's pose lacks of this matrix.
    fn shear(&self, history: &History) -> DMat3 {
        if self.matrix.is_uniform() {
            return DMat3::ZERO;
        }
        let lack = |pose| self.matrix.linear() - Matrix::from_pose(&pose).linear();
        history.pose_at(self.time).map_or(DMat3::ZERO, lack)
    }
}

crate::saved::stored_as!(v1::Root for RootSample { time, matrix });

crate::saved::stored! {
    struct StoredRecord for Record {
        "roots" => roots: Vec<v1::Root>,
        "changes" => changes: Vec<StoredChange>,
    }

    struct StoredChange for Change {
        "time" => time: f64,
        "late" => late: bool,
        "playback" => playback: crate::drivers::clips::playback::stored::StoredPlayback,
    }
}
