//! The time of one clip, alone or in a blend, as a function of its playback's clock.

use crate::Model;
use crate::model::Place;

#[derive(Debug, Clone, Copy)]
pub(super) struct Part {
    pub(super) clip: usize,
    /// The clip was at `time` at the moment `since`.
    pub(super) time: f64,
    pub(super) since: f64,
    /// The moment at which it stops, wherever it is.
    pub(super) until: f64,
    pub(super) speed: f64,
    pub(super) looped: bool,
    /// Its weight within its blend.
    pub(super) share: f64,
}

impl Part {
    fn unwrapped_time(&self, clock: f64) -> f64 {
        self.time + self.speed * (clock.min(self.until) - self.since).max(0.0)
    }

    /// `clip_time`, with the laps since `since`.
    pub(super) fn place(&self, model: &Model, clock: f64) -> Place {
        let time = self.clip_time(model, clock);
        let lap =
            ((self.unwrapped_time(clock) - time) / model.clips()[self.clip].duration()).round();
        let is_lap = self.looped && lap.is_finite();
        let lap = if is_lap { lap } else { 0.0 };
        Place { lap, time }
    }

    /// The time at which it ends, in a clip of this duration.
    pub(super) fn end(&self, duration: f64) -> f64 {
        if self.speed < 0.0 { 0.0 } else { duration }
    }

    #[inline]
    pub(super) fn clip_time(&self, model: &Model, clock: f64) -> f64 {
        let clip = &model.clips()[self.clip];
        let (duration, time) = (clip.duration(), self.unwrapped_time(clock));
        if time.is_nan() {
            self.time
        } else if self.looped && duration > 0.0 && time.is_finite() {
            // Backwards, a lap starts at the end, as forwards it starts at zero.
            let start = if self.speed < 0.0 { duration } else { 0.0 };
            let wrapped = clip.settled(time.rem_euclid(duration), 1.0 + (time / duration).abs());
            if wrapped == 0.0 || wrapped == duration {
                start
            } else {
                wrapped
            }
        } else if self.speed < 0.0 {
            clip.settled(time.clamp(0.0, duration), 1.0)
        } else {
            time.clamp(0.0, duration)
        }
    }

    pub(super) fn is_running(&self, model: &Model, clock: f64) -> bool {
        let duration = model.clips()[self.clip].duration();
        let end = self.end(duration);
        self.speed != 0.0
            && duration > 0.0
            && clock < self.until
            && (self.looped || self.clip_time(model, clock) != end)
    }
}
