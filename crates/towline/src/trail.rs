use glam::{DQuat, DVec3};

use crate::error::{Result, positive, require};
use crate::hierarchy::prefetch;
use crate::history::Measure;
use crate::math::slerp;
use crate::store::reusing_clone;
use crate::tween::ON_TIME;
use crate::{History, NodeId, Pose};

/// A self-sizing history never keeps fewer samples than this.
const LEAST_SAMPLES: usize = 480;

/// How a leader spaces its cars along its track. The default is 0.7 seconds apart.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Trail {
    measure: Measure,
    spacing: f64,
    capacity: Option<usize>,
    reserved_cars: u32,
}

impl Default for Trail {
    fn default() -> Self {
        Self::by_time(0.7)
    }
}

impl Trail {
    /// Car `i` is where the leader was `(i + 1) × seconds` ago.
    pub fn by_time(seconds: f64) -> Self {
        Self {
            measure: Measure::Time,
            spacing: seconds,
            capacity: None,
            reserved_cars: 0,
        }
    }

    /// Car `i` is `(i + 1) × distance` back along the track, so cars stop when the leader does.
    pub fn by_distance(distance: f64) -> Self {
        Self {
            measure: Measure::Distance,
            ..Self::by_time(distance)
        }
    }

    /// Keeps a fixed ring of this many samples, instead of as many as the last car needs. Cars beyond it wait at its oldest sample.
    #[must_use]
    pub fn capacity(self, samples: usize) -> Self {
        Self {
            capacity: Some(samples),
            ..self
        }
    }

    /// Keeps enough history for this many cars, so that those that join later are in place at once.
    #[must_use]
    pub fn reserve_cars(self, reserved_cars: u32) -> Self {
        Self {
            reserved_cars,
            ..self
        }
    }

    pub(crate) fn validate(&self) -> Result {
        positive("spacing", self.spacing)?;
        let samples = self.capacity.unwrap_or(LEAST_SAMPLES);
        require(
            (2..=History::MAX_SAMPLES).contains(&samples),
            "capacity",
            "from 2 to 1048576",
            samples as f64,
        )
    }
}

/// A place in a convoy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Car {
    leader: NodeId,
    index: u32,
}

impl Car {
    /// Car `index` behind `leader`; 0 is the nearest. While that node is dead or no leader, the car stays where it is.
    pub fn new(leader: NodeId, index: u32) -> Self {
        Self { leader, index }
    }

    /// The node whose track it follows.
    #[inline]
    pub fn leader(&self) -> NodeId {
        self.leader
    }

    /// Its place, which does not change when other cars die.
    pub fn index(&self) -> u32 {
        self.index
    }
}

/// A car and what it remembers.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Carriage {
    pub(crate) car: Car,
    /// The number of the sample that it last passed.
    pub(crate) passed: Option<u64>,
    start: Option<Start>,
}

/// Where a car was when it began to wait for the history, and how far back that reached.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Start {
    position: DVec3,
    rotation: DQuat,
    span: f64,
}

impl Carriage {
    pub(crate) fn new(car: Car) -> Self {
        Self {
            car,
            passed: None,
            start: None,
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self) -> Result {
        self.start.map_or(Ok(()), |start| {
            Pose::new(start.position, start.rotation, DVec3::ONE).checked()?;
            crate::error::not_negative("span", start.span)
        })
    }
}

/// Why a history does not reach its last car.
pub(crate) enum Shortfall {
    Capacity { needed: usize },
    Limit,
}

reusing_clone! {
    /// A node's history and the reasons for keeping it.
    #[derive(Debug, Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub(crate) struct Recorder {
        pub(crate) history: History,
        pub(crate) trail: Option<Trail>,
        pub(crate) keep_seconds: Option<f64>,
        /// How far the node has been teleported since the last step ended.
        pub(crate) jump: DVec3,
        /// How far back the last car asked to be.
        reach: f64,
        /// How many of the newest samples are of a step that has not ended, and may be replaced.
        open: u8,
        /// Where the last car was, for guessing which samples to fetch.
        #[cfg_attr(feature = "serde", serde(skip))]
        last_placed: usize,
    }
}

impl Recorder {
    /// The most samples that each of `count` histories may hold.
    #[inline]
    pub(crate) fn limit(count: usize) -> usize {
        (History::MAX_SAMPLES_IN_SCENE / count.max(1)).clamp(LEAST_SAMPLES, History::MAX_SAMPLES)
    }

    #[inline]
    fn capacity(&self, limit: usize) -> usize {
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

    /// Where a car belongs now, and how far it was teleported on the way. `current` gives its world pose.
    #[inline(always)]
    pub(crate) fn place(
        &mut self,
        carriage: &mut Carriage,
        histories: usize,
        current: impl FnOnce() -> Pose,
    ) -> Option<(Pose, DVec3)> {
        let Trail {
            measure, spacing, ..
        } = self.trail?;
        let lag = ((f64::from(carriage.car.index) + 1.0) * spacing).min(f64::MAX);
        self.reach = self.reach.max(lag);
        let history = &self.history;
        let newest = history.samples.recent(0)?;
        let place = measure.of(newest) - lag;
        let interval = history.locate(measure, place, carriage.passed);
        let index = interval.index;
        // The next cars are probably further back by as much as this one is behind the last.
        let stride = std::mem::replace(&mut self.last_placed, index).wrapping_sub(index);
        let ahead = index.wrapping_sub(stride.wrapping_mul(3));
        for sample in [ahead.wrapping_sub(1), ahead, ahead.wrapping_add(1)] {
            history
                .samples
                .get(sample)
                .into_iter()
                .for_each(|sample| prefetch(sample));
        }
        if index == 0
            && place < measure.of(&history.samples[0])
            && history.len() < self.capacity(Self::limit(histories))
        {
            return Some((self.warm_up(carriage, measure, lag, current), DVec3::ZERO));
        }
        let since = carriage.passed.replace(history.number(index));
        carriage.start = None;
        let jump = since.map_or(DVec3::ZERO, |since| history.jump_between(since, index));
        Some((interval.pose(measure, place), jump))
    }

    /// Moves a car evenly to the oldest sample, to get there as the history comes to reach back to it.
    #[inline(never)]
    fn warm_up(
        &self,
        carriage: &mut Carriage,
        measure: Measure,
        lag: f64,
        current: impl FnOnce() -> Pose,
    ) -> Pose {
        let samples = &self.history.samples;
        let oldest = &samples[0];
        let span = |back: u8| {
            samples
                .recent(back.into())
                .map_or(0.0, |sample| measure.of(sample) - measure.of(oldest))
        };
        let start = *carriage.start.get_or_insert_with(|| {
            let Pose {
                position, rotation, ..
            } = current();
            Start {
                position,
                rotation,
                span: span(self.open),
            }
        });
        carriage.passed = Some(self.history.number(0));
        let t = ((span(0) - start.span) / (lag - start.span)).clamp(0.0, 1.0);
        Pose {
            position: start.position + (oldest.pose.position - start.position) * t,
            rotation: slerp(start.rotation, oldest.pose.rotation, t),
            ..oldest.pose
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self, now: f64) -> Result {
        use crate::error::{finite_vector, not_negative};
        self.trail.as_ref().map_or(Ok(()), Trail::validate)?;
        not_negative("seconds", self.keep_seconds.unwrap_or(0.0))?;
        not_negative("reach", self.reach)?;
        finite_vector("jump", self.jump)?;
        require(self.open <= 2, "open", "at most 2", self.open.into())?;
        self.history.validate(now)
    }
}
