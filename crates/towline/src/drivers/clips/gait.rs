//! A blend that is playing: its weights, and the one phase that its clips keep.

use std::sync::Arc;

use super::clip_state::ClipState;
use super::part::Part;
use crate::model::{BlendSpace, Weights, check_number};
use crate::{BlendClip, BlendPoint, Model, ModelError};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Gait {
    pub(super) space: Arc<BlendSpace>,
    pub(super) at: BlendPoint,
    /// The share of a lap that the synced clips had done at their state's `since`.
    /// The state's `time` is the clock of the others.
    pub(super) phase: f64,
    weights: Weights,
}

impl Gait {
    pub(super) fn new(clips: Arc<[BlendClip]>, at: BlendPoint, phase: f64) -> Self {
        let space = Arc::new(BlendSpace::new(clips));
        Self {
            weights: space.weights(at),
            space,
            at,
            phase,
        }
    }

    pub(super) fn check(&self, model: &Model) -> Result<(), ModelError> {
        if self.space.clips.is_empty() {
            return Err(ModelError::BadNumber {
                field: "the number of a blend's clips",
                expected: "at least 1",
                value: 0.0,
            });
        }
        self.space.check().and(self.at.check())?;
        check_number("a blend's phase", self.phase)?;
        let mut clips = self.space.clips.iter();
        clips.try_for_each(|one| model.playable(one.clip).map(drop))
    }

    pub(super) fn move_to(&mut self, at: BlendPoint) {
        (self.at, self.weights) = (at, self.space.weights(at));
    }

    /// One of the three clips that can have weight, if it has.
    fn weighted(&self, index: usize) -> Option<(&BlendClip, f64)> {
        let (place, weight) = *self.weights.get(index).filter(|one| one.1 > 0.0)?;
        Some((self.space.clips.get(usize::from(place))?, weight))
    }

    /// The index for `part` of the clip with the most weight, or of the first of several.
    pub(super) fn heaviest(&self) -> usize {
        let weight = |index: usize| self.weights[index].1;
        let heavier = |best, next| {
            if weight(next) > weight(best) + 1e-12 {
                next
            } else {
                best
            }
        };
        (1..3).fold(0, heavier)
    }

    /// The seconds of one lap at speed 1. Zero while no synced clip has weight.
    fn lap(&self, model: &Model) -> f64 {
        let (mut seconds, mut total) = (0.0, 0.0);
        for (one, weight) in (0..3).filter_map(|index| self.weighted(index)) {
            if one.sync {
                seconds += weight * model.clips()[one.clip].duration();
                total += weight;
            }
        }
        // A shorter lap would make the clips' speeds overflow.
        if seconds > 1e-100 * total {
            seconds / total
        } else {
            0.0
        }
    }

    /// The longest of the clips that keep step, or of those that do not.
    fn longest(&self, model: &Model, sync: bool) -> Option<f64> {
        let clips = self.space.clips.iter().filter(|one| one.sync == sync);
        clips
            .map(|one| model.clips()[one.clip].duration())
            .reduce(f64::max)
    }

    /// The seconds that a whole lap counts as in a `Play`'s time, also while the phase holds.
    fn nominal_lap(&self, model: &Model) -> Option<f64> {
        let lap = Some(self.lap(model)).filter(|&lap| lap > 0.0);
        lap.or_else(|| self.longest(model, true))
            .filter(|&lap| lap > 0.0)
    }

    /// Sets the phase to `time` seconds into a lap, or to the start. Returns the clock of the clips that keep no step.
    pub(super) fn start(&mut self, model: &Model, time: Option<f64>, is_backward: bool) -> f64 {
        self.phase = match (time, self.nominal_lap(model)) {
            (Some(time), Some(lap)) => time / lap,
            _ => f64::from(is_backward),
        };
        let end = self.longest(model, false).filter(|_| is_backward);
        time.or(end).unwrap_or(0.0)
    }

    /// The phase at `clock`, and the clock of the clips that keep no step.
    pub(super) fn progress(&self, state: &ClipState, model: &Model, clock: f64) -> (f64, f64) {
        let (played, lap) = (
            state.speed * (clock - state.since).max(0.0),
            self.lap(model),
        );
        let finite_or = |new: f64, old| {
            if new.abs() <= f32::MAX.into() {
                new
            } else {
                old
            }
        };
        let phase = if lap > 0.0 {
            self.phase + played / lap
        } else {
            self.phase
        };
        let time = finite_or(state.time + played, state.time);
        match state.looped {
            true => (finite_or(phase.rem_euclid(1.0), 0.0), time),
            false => (
                phase.clamp(0.0, 1.0),
                time.clamp(0.0, self.longest(model, false).unwrap_or(0.0)),
            ),
        }
    }

    /// The seconds into the lap, as a `Play` has them.
    pub(super) fn time(&self, state: &ClipState, model: &Model, clock: f64) -> f64 {
        let (phase, time) = self.progress(state, model, clock);
        self.nominal_lap(model).map_or(time, |lap| phase * lap)
    }

    /// One of the clips that have weight. Without `is_shifted` its own phase is left out.
    pub(super) fn part(
        &self,
        state: &ClipState,
        model: &Model,
        index: usize,
        is_shifted: bool,
    ) -> Option<Part> {
        let (one, share) = self.weighted(index)?;
        let mut part = Part {
            clip: one.clip,
            share,
            ..state.whole()
        };
        let duration = model.clips()[one.clip].duration();
        let shift = if is_shifted {
            one.phase.rem_euclid(1.0)
        } else {
            0.0
        };
        if !one.sync {
            part.time += shift * duration;
            return Some(part);
        }
        let lap = self.lap(model);
        part.time = (self.phase + shift) * duration;
        part.speed = if lap > 0.0 {
            state.speed * (duration / lap)
        } else {
            0.0
        };
        if !state.looped && shift != 0.0 {
            // It wraps on its way, and stops when the blend's one lap is done.
            let left = if state.speed < 0.0 {
                self.phase
            } else {
                1.0 - self.phase
            };
            part.looped = true;
            part.until = state.since + (left * lap / state.speed.abs()).max(0.0);
        }
        Some(part)
    }
}

/// The stored form: the clips, the point and the phase.
#[cfg(feature = "serde")]
pub(super) type StoredGait = (Arc<[BlendClip]>, BlendPoint, f64);

#[cfg(feature = "serde")]
impl crate::saved::Form<Gait> for StoredGait {
    fn of(live: &Gait) -> Self {
        (live.space.clips.clone(), live.at, live.phase)
    }

    fn live(self) -> Gait {
        Gait::new(self.0, self.1, self.2)
    }
}
