//! One clip that is playing, as a function of its playback's clock.

use crate::model::{Blending, Mode, Pace, Place, check_amount, check_number};
use crate::{BoneMask, ClipSample, Model, ModelError, Play};

/// One clip that is playing. Its moments are on the playback's clock.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ClipState {
    pub(super) layer: u32,
    pub(super) clip: usize,
    /// The clip was at `time` at the moment `since`.
    pub(super) time: f64,
    pub(super) since: f64,
    pub(super) speed: f64,
    pub(super) looped: bool,
    pub(super) weight: f64,
    pub(super) mask: Option<BoneMask>,
    pub(super) fade: Fade,
    pub(super) mode: Mode,
    /// Until the clip has moved: whether it starts from its beginning. A loop that does not has `None`.
    pub(super) starting: Option<bool>,
    /// Whether the host has given its time.
    pub(super) is_by_hand: bool,
}

/// A clip's share of its layer, which goes evenly from `from` to all or nothing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Fade {
    pub(super) from: f64,
    pub(super) out: bool,
    pub(super) since: f64,
    pub(super) seconds: f64,
}

impl Fade {
    pub(super) fn is_over(&self, clock: f64) -> bool {
        (clock - self.since).max(0.0) >= self.seconds
    }

    pub(super) fn end(&self) -> f64 {
        self.since + self.seconds
    }

    pub(super) fn share(&self, clock: f64) -> f64 {
        let to = if self.out { 0.0 } else { 1.0 };
        if self.is_over(clock) {
            return to;
        }
        self.from + (to - self.from) * ((clock - self.since).max(0.0) / self.seconds)
    }
}

impl ClipState {
    pub(super) fn new(model: &Model, play: Play, clock: f64) -> Result<Self, ModelError> {
        let duration = model.playable(play.clip)?.duration();
        let start = if play.speed < 0.0 { duration } else { 0.0 };
        let is_at_start = play.time.is_none_or(|time| time == start);
        let mut state = Self {
            layer: play.layer,
            clip: play.clip,
            time: play.time.unwrap_or(start),
            since: clock,
            speed: play.speed,
            looped: play.looped,
            weight: play.weight,
            mask: play.mask,
            mode: play.mode,
            starting: (is_at_start || !play.looped).then_some(is_at_start),
            is_by_hand: false,
            fade: Fade {
                from: 0.0,
                out: false,
                since: clock,
                seconds: play.fade,
            },
        };
        state.check(model)?;
        state.time = state.clip_time(model, clock);
        Ok(state)
    }

    pub(super) fn check(&self, model: &Model) -> Result<(), ModelError> {
        self.sample(self.time, self.weight, Blending::Shortest)
            .check(model)?;
        check_number("a clip's speed", self.speed)?;
        check_amount("a fade's seconds", self.fade.seconds)?;
        check_amount("a fade's share", self.fade.from)
    }

    fn unwrapped_time(&self, clock: f64) -> f64 {
        self.time + self.speed * (clock - self.since).max(0.0)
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

    /// Whether its next step is its first.
    pub(super) fn is_starting(&self) -> bool {
        self.starting.is_some() && self.speed != 0.0
    }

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
        self.speed != 0.0 && duration > 0.0 && (self.looped || self.clip_time(model, clock) != end)
    }

    pub(super) fn is_gone(&self, clock: f64) -> bool {
        self.fade.out && self.fade.is_over(clock)
    }

    pub(super) fn sample(&self, time: f64, weight: f64, blending: Blending) -> ClipSample {
        ClipSample {
            clip: self.clip,
            time,
            weight,
            mask: self.mask.clone(),
            mode: self.mode,
            blending,
            layer: (self.mode != Mode::Blend).then_some(self.layer),
            pace: match (self.is_by_hand, self.looped) {
                (true, _) => Pace::ByHand,
                (_, true) => Pace::Looped,
                _ => Pace::Once,
            },
        }
    }
}

crate::saved::stored_as!(v1::Voice for ClipState { layer, clip, time, since, speed, looped, weight, mask, fade; .. mode, starting, is_by_hand });
crate::saved::stored_as!(v1::Fade for Fade { from, out, since, seconds });

crate::saved::stored! {
    struct StoredClipState for ClipState {
        "layer" => layer: u32,
        "clip" => clip: usize,
        "time" => time: f64,
        "since" => since: f64,
        "speed" => speed: f64,
        "looped" => looped: bool,
        "weight" => weight: f64,
        "mask" => mask: Option<BoneMask>,
        "fade" => fade: v1::Fade,
        "mode" => mode: Mode,
        "opening" => starting: Option<bool>,
        #[serde(default, deserialize_with = "since_v3")]
        "is_by_hand" => is_by_hand: bool,
    }
}
