use glam::{DQuat, DVec3};

use super::Car;
use crate::hierarchy::prefetch;
use crate::math::slerp;
use crate::runner::{Copying, Recorder};

use crate::solve::{Jump, Measure};
use crate::{Pose, Trail};

/// A car and what it remembers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CarState {
    pub(crate) car: Car,
    /// The number of the sample that it last passed.
    pub(crate) passed: Option<u64>,
    start: Option<Start>,
}

/// Where a car was when it began to wait for the history, and how far back that reached.
#[derive(Debug, Clone, Copy)]
struct Start {
    position: DVec3,
    rotation: DQuat,
    span: f64,
}

impl CarState {
    pub(crate) fn new(car: Car) -> Self {
        Self {
            car,
            passed: None,
            start: None,
        }
    }

    pub(super) fn copy(&mut self, copying: &mut Copying<'_>) {
        let mut leader = self.car.leader();
        self.passed.take_if(|_| !copying.keeps_past(leader));
        if let Some(start) = &mut self.start {
            copying
                .moved
                .place(&mut start.position, &mut start.rotation);
        }
        copying.node(&mut leader);
        self.car = Car::new(leader, self.car.index());
    }

    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self) -> crate::error::Result {
        self.start.map_or(Ok(()), |start| {
            Pose::new(start.position, start.rotation, DVec3::ONE).checked()?;
            crate::error::not_negative("span", start.span)
        })
    }
}

impl Car {
    /// How far behind its leader it is.
    fn lag(self, spacing: f64) -> f64 {
        ((f64::from(self.index()) + 1.0) * spacing).min(f64::MAX)
    }
}

pub(super) enum Arrival {
    Smooth,
    /// Over a break in the track.
    Across(Box<Jump>),
    /// The car has only now set out, so its own teleport stands.
    FromWhereItWas,
}

impl Recorder {
    /// The pose of the track at a car's place, if it reaches back that far.
    pub(super) fn pose_of(&self, car: Car) -> Option<Pose> {
        let (trail, history) = (self.trail?, self.history());
        let measure = trail.measure;
        let place = measure.of(history.samples.recent(0)?) - car.lag(trail.spacing);
        let is_reached = place >= measure.of(&history.samples[0]);
        is_reached.then(|| history.locate(measure, place, None).pose(measure, place))
    }

    /// Where a car belongs now, and how it got there. `current` gives its world pose.
    #[inline(always)]
    pub(super) fn place(
        &mut self,
        state: &mut CarState,
        histories: usize,
        current: impl FnOnce() -> Pose,
    ) -> Option<(Pose, Arrival)> {
        let Trail {
            measure, spacing, ..
        } = self.trail?;
        let lag = state.car.lag(spacing);
        self.reach = self.reach.max(lag);
        let last_placed = self.last_placed;
        let history = &self.track().history;
        let newest = history.samples.recent(0)?;
        let place = measure.of(newest) - lag;
        let interval = history.locate(measure, place, state.passed);
        let index = interval.index;
        // The next cars are probably further back by as much as this one is behind the last.
        let stride = last_placed.wrapping_sub(index);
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
            self.last_placed = index;
            let arrival = if state.start.is_none() {
                Arrival::FromWhereItWas
            } else {
                Arrival::Smooth
            };
            return Some((self.warm_up(state, measure, lag, current), arrival));
        }
        let since = state.passed.replace(history.number(index));
        state.start = None;
        let pose = interval.pose(measure, place);
        let jump = since.and_then(|since| history.jump_between(since, index, pose.position));
        self.last_placed = index;
        Some((
            pose,
            jump.map_or(Arrival::Smooth, |jump| Arrival::Across(Box::new(jump))),
        ))
    }

    /// Moves a car evenly to the oldest sample, to get there as the history comes to reach back to it.
    #[inline(never)]
    fn warm_up(
        &self,
        state: &mut CarState,
        measure: Measure,
        lag: f64,
        current: impl FnOnce() -> Pose,
    ) -> Pose {
        let samples = &self.track().history.samples;
        let oldest = &samples[0];
        let span = |back: u8| {
            samples
                .recent(back.into())
                .map_or(0.0, |sample| measure.of(sample) - measure.of(oldest))
        };
        let start = *state.start.get_or_insert_with(|| {
            let Pose {
                position, rotation, ..
            } = current();
            Start {
                position,
                rotation,
                span: span(self.track().open),
            }
        });
        state.passed = Some(self.track().history.number(0));
        let t = ((span(0) - start.span) / (lag - start.span)).clamp(0.0, 1.0);
        Pose {
            position: start.position + (oldest.pose.position - start.position) * t,
            rotation: slerp(start.rotation, oldest.pose.rotation, t),
            ..oldest.pose
        }
    }
}

crate::saved::stored_as!(v1::Carriage for CarState { car, passed, start });
crate::saved::stored_as!(v1::Start for Start { position, rotation, span });
