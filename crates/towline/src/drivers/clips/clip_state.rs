//! One clip or blend that is playing, as a function of its playback's clock.

use super::gait::Gait;
use super::part::Part;
use crate::model::{Blending, Mode, Pace, check_amount, check_number};
use crate::{BoneMask, ClipSample, Model, ModelError, Play};

/// One clip or blend that is playing. Its moments are on the playback's clock.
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
    /// In a blend, `clip` is the first of its clips.
    pub(super) gait: Option<Gait>,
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
        let clip = play.clips.first().map_or(play.clip, |first| first.clip);
        let duration = model.playable(clip)?.duration();
        let start = if play.speed < 0.0 { duration } else { 0.0 };
        let is_at_start = play.time.is_none_or(|time| time == start);
        let mut state = Self {
            gait: (!play.clips.is_empty()).then(|| Gait::new(play.clips, play.at, 0.0)),
            layer: play.layer,
            clip,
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
        if let Some(gait) = &mut state.gait {
            state.time = gait.start(model, play.time, play.speed < 0.0);
        }
        state.rebase(model, clock);
        Ok(state)
    }

    pub(super) fn check(&self, model: &Model) -> Result<(), ModelError> {
        self.sample(self.clip, self.time, self.weight, Blending::Shortest)
            .check(model)?;
        self.gait.iter().try_for_each(|gait| gait.check(model))?;
        check_number("a clip's speed", self.speed)?;
        check_amount("a fade's seconds", self.fade.seconds)?;
        check_amount("a fade's share", self.fade.from)
    }

    /// Its one clip, if it is no blend.
    #[inline(always)]
    pub(super) fn whole(&self) -> Part {
        Part {
            clip: self.clip,
            time: self.time,
            since: self.since,
            until: f64::INFINITY,
            speed: self.speed,
            looped: self.looped,
            share: 1.0,
        }
    }

    /// How many `parts` it can have.
    #[inline(always)]
    pub(super) fn most_parts(&self) -> usize {
        if self.gait.is_some() { 3 } else { 1 }
    }

    /// The clips that have weight.
    #[inline(always)]
    pub(super) fn parts(&self, model: &Model) -> impl Iterator<Item = Part> {
        (0..self.most_parts()).filter_map(move |index| match &self.gait {
            None => Some(self.whole()),
            Some(gait) => gait.part(self, model, index, true),
        })
    }

    /// The clip with the most weight. Without `is_shifted` its own phase in a blend is left out.
    #[inline]
    pub(super) fn lead(&self, model: &Model, is_shifted: bool) -> Part {
        let heaviest = |gait: &Gait| gait.part(self, model, gait.heaviest(), is_shifted);
        self.gait
            .as_ref()
            .and_then(heaviest)
            .unwrap_or(self.whole())
    }

    /// All its clips, whatever their weights.
    pub(super) fn clips(&self) -> impl Iterator<Item = usize> {
        let several = self.gait.iter().flat_map(|gait| gait.space.clips.iter());
        let one = self.gait.is_none().then_some(self.clip);
        several.map(|one| one.clip).chain(one)
    }

    /// Counts its time from `clock` on, so that its speed or its weights can change.
    pub(super) fn rebase(&mut self, model: &Model, clock: f64) {
        let progress = |gait: &Gait| gait.progress(self, model, clock);
        match (self.gait.as_ref().map(progress), &mut self.gait) {
            (Some((phase, time)), Some(gait)) => (gait.phase, self.time) = (phase, time),
            _ => self.time = self.whole().clip_time(model, clock),
        }
        self.since = clock;
    }

    /// Whether its next step is its first.
    pub(super) fn is_starting(&self) -> bool {
        self.starting.is_some() && self.speed != 0.0
    }

    #[inline]
    pub(super) fn is_running(&self, model: &Model, clock: f64) -> bool {
        self.parts(model).any(|part| part.is_running(model, clock))
    }

    /// How a caller would start it where it is now.
    pub(super) fn to_play(&self, model: &Model, clock: f64) -> Play {
        let (lead, gait) = (self.lead(model, true), self.gait.as_ref());
        let time = gait.map(|gait| gait.time(self, model, clock));
        Play {
            clip: lead.clip,
            time: time.or_else(|| Some(lead.clip_time(model, clock))),
            speed: self.speed,
            looped: self.looped,
            weight: self.weight,
            mask: self.mask.clone(),
            layer: self.layer,
            fade: self.fade.seconds,
            mode: self.mode,
            clips: gait
                .map(|gait| gait.space.clips.clone())
                .unwrap_or_default(),
            at: gait.map(|gait| gait.at).unwrap_or_default(),
        }
    }

    pub(super) fn is_gone(&self, clock: f64) -> bool {
        self.fade.out && self.fade.is_over(clock)
    }

    /// With `ago` the clip is wound back by its present speed, but not to before it was played.
    #[inline(always)]
    pub(super) fn sample_at(
        &self,
        model: &Model,
        mut part: Part,
        [clock, ago]: [f64; 2],
        blending: Blending,
    ) -> ClipSample {
        let mut share = self.fade.share(clock);
        if ago > 0.0 {
            let played = if self.fade.out {
                ago
            } else {
                clock - self.fade.since
            };
            if clock - ago < part.until {
                part.time -= part.speed * ago.min(played).max(0.0);
            }
            // Once a fade is over, what it faded from is gone.
            if !self.fade.is_over(clock) {
                share = self.fade.share(clock - ago);
            }
        }
        let weight = self.weight * share * part.share;
        self.sample(part.clip, part.clip_time(model, clock), weight, blending)
    }

    #[inline(always)]
    fn sample(&self, clip: usize, time: f64, weight: f64, blending: Blending) -> ClipSample {
        ClipSample {
            clip,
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

crate::saved::stored_as!(v1::Voice for ClipState { layer, clip, time, since, speed, looped, weight, mask, fade; .. mode, starting, is_by_hand, gait });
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
        #[serde(default, deserialize_with = "since_v3")]
        "blend" => gait: Option<super::super::gait::StoredGait>,
    }
}
