use glam::DVec3;

use crate::solve::{Measure, ON_TIME};
use crate::store::reusing_clone;
use crate::{History, Pose, Trail};

/// A self-sizing history never keeps fewer samples than this.
const LEAST_SAMPLES: usize = 480;

/// Why a history does not reach its last car.
pub(crate) enum Shortfall {
    Capacity { needed: usize },
    Limit,
}

reusing_clone! {
    /// A node's history and the reasons for keeping it.
    #[derive(Debug, Default)]
    pub(crate) struct Recorder {
        pub(crate) history: History,
        pub(crate) trail: Option<Trail>,
        pub(crate) keep_seconds: Option<f64>,
        /// How far the node has been teleported since the last step ended.
        pub(crate) jump: DVec3,
        /// How far back the last car asked to be.
        pub(crate) reach: f64,
        /// How many of the newest samples are of a step that has not ended, and may be replaced.
        pub(crate) open: u8,
        /// Where the last car was, for guessing which samples to fetch.
        pub(crate) last_placed: usize,
    }
}

impl Recorder {
    /// The most samples that each of `count` histories may hold.
    #[inline]
    pub(crate) fn limit(count: usize) -> usize {
        (History::MAX_SAMPLES_IN_SCENE / count.max(1)).clamp(LEAST_SAMPLES, History::MAX_SAMPLES)
    }

    #[inline]
    pub(crate) fn capacity(&self, limit: usize) -> usize {
        self.trail
            .and_then(|trail| trail.capacity)
            .map_or(limit, |capacity| capacity.min(limit))
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.open > 0
    }

    /// Records the pose at `now`, in place of any that this step recorded.
    pub(crate) fn record(&mut self, now: f64, pose: Pose, limit: usize) {
        let capacity = self.capacity(limit);
        let history = &mut self.history;
        for _ in 0..self.open {
            history.samples.pop_back();
        }
        let is_now = |back| {
            history
                .samples
                .recent(back)
                .is_some_and(|sample| sample.time == now)
        };
        let is_here = |back| {
            history
                .samples
                .recent(back)
                .is_some_and(|sample| match self.keep_seconds {
                    Some(_) => sample.pose == pose,
                    // Only cars read this history, and turning on the spot is nothing to them.
                    None => sample.pose.position == pose.position,
                })
        };
        let jumped = self.jump != DVec3::ZERO && !history.is_empty();
        let departure = Pose {
            position: pose.position - self.jump,
            ..pose
        };
        // A parked leader must not push the track out from under cars spaced by distance.
        let parked = self
            .trail
            .is_some_and(|trail| trail.measure == Measure::Distance)
            && is_here(0)
            && is_here(1);
        self.open = 1;
        if is_now(0) {
            if !jumped || is_now(1) {
                history.samples.pop_back();
            }
        } else if jumped && departure.position.is_finite() {
            history.append(now, departure);
            self.open = 2;
        } else if parked {
            history.samples.pop_back();
        }
        history.append(now, pose);
        while history.len() > capacity {
            history.drop_oldest();
        }
    }

    /// Makes the recorded samples final.
    pub(crate) fn close(&mut self) {
        self.open = 0;
        self.jump = DVec3::ZERO;
    }

    /// Forgets what nobody needs, once the cars have been placed.
    pub(crate) fn trim(&mut self, limit: usize) -> Option<Shortfall> {
        let reach = std::mem::take(&mut self.reach);
        let newest = *self.history.samples.recent(0)?;
        let trail = self.trail.unwrap_or_default();
        let (measure, samples) = (trail.measure, self.history.len());
        let span = measure.of(&newest) - measure.of(&self.history.samples[0]);
        if samples >= self.capacity(limit) && reach > span + ON_TIME {
            let needed = ((reach / span * (samples - 1) as f64 - 1e-6).ceil() + 1.0) as usize;
            return Some(if samples < limit {
                Shortfall::Capacity { needed }
            } else {
                Shortfall::Limit
            });
        }
        let earliest = newest.time - self.keep_seconds.unwrap_or(0.0);
        let furthest =
            measure.of(&newest) - reach.max(f64::from(trail.reserved_cars) * trail.spacing);
        let history = &mut self.history;
        while trail.capacity.is_none()
            && history.len() > LEAST_SAMPLES
            && history.samples[1].time < earliest
            && measure.of(&history.samples[1]) <= furthest
        {
            history.drop_oldest();
        }
        (history.len() >= limit && history.samples[0].time > earliest).then_some(Shortfall::Limit)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self, now: f64) -> crate::error::Result {
        use crate::error::{finite_vector, not_negative, require};
        self.trail.as_ref().map_or(Ok(()), Trail::validate)?;
        not_negative("seconds", self.keep_seconds.unwrap_or(0.0))?;
        not_negative("reach", self.reach)?;
        finite_vector("jump", self.jump)?;
        require(self.open <= 2, "open", "at most 2", self.open.into())?;
        self.history.validate(now)
    }
}

crate::saved::stored_as!(v1::Recorder for Recorder { history, trail, keep_seconds, jump, reach, open; .. last_placed });
