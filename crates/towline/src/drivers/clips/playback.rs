//! What one instance plays, as a function of the scene's time.
//!
//! Nothing here advances with a step. A [`Playback`] changes only when the caller changes it, so
//! a history can share one between many steps and ask it about any moment.

use std::sync::Arc;

use super::clip_state::{ClipState, Fade};
use crate::math::unit;
use crate::model::{Blend, Blending, Mode, Root, Track, check_amount, check_number};
use crate::runner::Copying;
use crate::{BlendPoint, ClipSample, Model, ModelError, Play, Pose};

/// The most clips that fade out on one layer at once. Starting a fade on every frame would
/// otherwise pile them up without end.
const MAX_FADING: usize = 8;
/// As many as `clip_samples` can give.
const MOST_CLIPS: usize = Play::MOST_LAYERS * (MAX_FADING + 1) * 3;
/// The number of samples that fit on the stack.
const INLINE_SAMPLES: usize = 12;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Playback {
    /// The clips that play, by layer, and within one the oldest first.
    pub(super) states: Vec<ClipState>,
    /// The bone offsets, by bone.
    pub(super) offsets: Vec<(usize, Pose)>,
    pub(super) paused_at: Option<f64>,
    /// The time spent in earlier pauses, by which this playback's clock is behind the scene's.
    delay: f64,
    pub(super) blending: Blending,
    pub(super) root: Option<Root>,
}

/// What is to change in a playing layer.
#[derive(Clone, Copy, Default)]
pub(crate) struct LayerChange {
    pub(crate) weight: Option<f64>,
    pub(crate) speed: Option<f64>,
    pub(crate) at: Option<BlendPoint>,
}

impl LayerChange {
    pub(crate) fn check(self) -> Result<(), ModelError> {
        check_amount("a clip's weight", self.weight.unwrap_or_default())?;
        check_number("a clip's speed", self.speed.unwrap_or_default())?;
        self.at.unwrap_or_default().check()
    }
}

impl Playback {
    pub(super) fn clock(&self, now: f64) -> f64 {
        self.paused_at.unwrap_or(now) - self.delay
    }

    /// Its own clock reads the same in the new scene.
    pub(super) fn copy(shared: &mut Arc<Self>, copying: &Copying<'_>) {
        if copying.delay() != 0.0 {
            let playback = Arc::make_mut(shared);
            playback.delay = (playback.delay + copying.delay()).clamp(f64::MIN, f64::MAX);
            playback
                .paused_at
                .iter_mut()
                .for_each(|time| copying.time(time));
        }
    }

    pub(crate) fn play(&mut self, model: &Model, play: Play, now: f64) -> Result<(), ModelError> {
        let clock = self.clock(now);
        let is_under_way = |state: &ClipState| {
            state.layer == play.layer
                && match &state.gait {
                    Some(gait) => gait.space.clips == play.clips,
                    None => play.clips.is_empty() && state.clip == play.clip,
                }
                && !state.fade.out
                && state.starting != Some(true)
                && state.is_running(model, clock)
        };
        let is_seek =
            play.time.is_some() && play.fade == 0.0 && self.states.iter().any(is_under_way);
        let mut state = ClipState::new(model, play, clock)?;
        if is_seek {
            state.starting = (!state.looped).then_some(false);
        }
        let layers = self.states.chunk_by(|a, b| a.layer == b.layer);
        if layers.clone().all(|layer| layer[0].layer != state.layer) {
            let (field, count) = ("the number of a model's layers", layers.count() + 1);
            check_count(field, "at most 64", count, Play::MOST_LAYERS)?;
        }
        self.stop_layer(state.layer, state.fade.seconds, now)?;
        let place = self
            .states
            .partition_point(|other| other.layer <= state.layer);
        self.states.insert(place, state);
        Ok(())
    }

    /// Fades out everything on the layer, each clip from the share that it has now.
    pub(crate) fn stop_layer(
        &mut self,
        layer: u32,
        seconds: f64,
        now: f64,
    ) -> Result<(), ModelError> {
        check_amount("a fade's seconds", seconds)?;
        let clock = self.clock(now);
        for state in self.states.iter_mut().filter(|state| state.layer == layer) {
            state.fade = Fade {
                from: state.fade.share(clock),
                out: true,
                since: clock,
                seconds,
            };
        }
        self.states.retain(|state| !state.is_gone(clock));
        self.drop_faintest(layer);
        Ok(())
    }

    /// Keeps a layer that is all fading within [`MAX_FADING`], with its total share unchanged.
    fn drop_faintest(&mut self, layer: u32) {
        let first = self.states.partition_point(|state| state.layer < layer);
        let end = self.states.partition_point(|state| state.layer <= layer);
        if end - first <= MAX_FADING {
            return;
        }
        let share = |index: &usize| self.states[*index].fade.from;
        let faintest = (first..end).min_by(|a, b| share(a).total_cmp(&share(b)));
        let lost = self.states.remove(faintest.unwrap_or(first)).fade.from;
        for state in &mut self.states[first..end - 1] {
            state.fade.from += lost / (end - first - 1) as f64;
        }
    }

    /// Replaces every layer with clips that stand still, one to a layer.
    pub(crate) fn hold(
        &mut self,
        model: &Model,
        samples: &[ClipSample],
        now: f64,
    ) -> Result<(), ModelError> {
        let field = "the number of clip samples";
        check_count(field, "at most 1728", samples.len(), MOST_CLIPS)?;
        model.check_samples(samples)?;
        self.states.clear();
        let mut layer = 0;
        for (index, sample) in samples.iter().enumerate() {
            if index > 0 && (sample.layer.is_none() || sample.layer != samples[index - 1].layer) {
                layer += 1;
            }
            let mut play = Play::new(sample.clip)
                .mode(sample.mode)
                .time(sample.time)
                .weight(sample.weight);
            play.mask = sample.mask.clone();
            let still = play.speed(0.0).looped(false).layer(layer);
            let state = ClipState::new(model, still, self.clock(now))?;
            self.states.push(ClipState {
                starting: None,
                is_by_hand: true,
                ..state
            });
        }
        Ok(())
    }

    pub(super) fn check_count(&self) -> Result<(), ModelError> {
        check_count(
            "the number of clips",
            "at most 1728",
            self.states.len(),
            MOST_CLIPS,
        )
    }

    /// Changes what is given, or on an error nothing.
    pub(crate) fn set_layer(
        &mut self,
        model: &Model,
        layer: u32,
        change: LayerChange,
        now: f64,
    ) -> Result<(), ModelError> {
        change.check()?;
        let clock = self.clock(now);
        let current = |state: &&mut ClipState| state.layer == layer && !state.fade.out;
        let state = self.states.iter_mut().find(current);
        let state = state.ok_or(ModelError::EmptyLayer(layer))?;
        let old_at = state.gait.as_ref().map(|gait| gait.at);
        if change.at.is_some() && old_at.is_none() {
            return Err(ModelError::NotABlend(layer));
        }
        let (speed, at) = (change.speed.unwrap_or(state.speed), change.at.or(old_at));
        if (speed, at) != (state.speed, old_at) {
            state.rebase(model, clock);
            state.speed = speed;
            if let Some((gait, at)) = state.gait.as_mut().zip(at) {
                gait.move_to(at);
            }
        }
        state.weight = change.weight.unwrap_or(state.weight);
        Ok(())
    }

    pub(crate) fn set_paused(&mut self, paused: bool, now: f64) {
        if paused {
            self.paused_at.get_or_insert(now);
        } else if let Some(since) = self.paused_at.take() {
            self.delay += now - since;
        }
    }

    /// `offset` must have been through `checked_offset`.
    pub(crate) fn set_offset(&mut self, bone: usize, offset: Option<Pose>) {
        let place = self.offsets.binary_search_by_key(&bone, |(bone, _)| *bone);
        match (place, offset) {
            (Ok(place), Some(offset)) => self.offsets[place].1 = offset,
            (Ok(place), None) => drop(self.offsets.remove(place)),
            (Err(place), Some(offset)) => self.offsets.insert(place, (bone, offset)),
            (Err(_), None) => {}
        }
    }

    pub(crate) fn offset(&self, bone: usize) -> Option<&Pose> {
        let place = self.offsets.binary_search_by_key(&bone, |(bone, _)| *bone);
        Some(&self.offsets[place.ok()?].1)
    }

    /// The time in the clip of the lowest layer that is not fading out.
    pub(crate) fn clip_time(&self, model: &Model, now: f64) -> Option<f64> {
        let state = self.states.iter().find(|state| !state.fade.out)?;
        Some(state.lead(model, true).clip_time(model, self.clock(now)))
    }

    /// Whether the pose can differ at any time after `now`.
    pub(crate) fn is_moving(&self, model: &Model, now: f64) -> bool {
        let clock = self.clock(now);
        let moves = |state: &ClipState| {
            !state.fade.is_over(clock) || (!state.fade.out && state.is_running(model, clock))
        };
        self.paused_at.is_none() && self.states.iter().any(moves)
    }

    /// Whether a clip takes its first step next.
    pub(crate) fn is_starting(&self) -> bool {
        self.paused_at.is_none() && self.states.iter().any(ClipState::is_starting)
    }

    pub(crate) fn mark_started(&mut self) {
        let started = self.states.iter_mut().filter(|state| state.is_starting());
        started.for_each(|state| state.starting = None);
    }

    pub(crate) fn has_faded_clips(&self, now: f64) -> bool {
        self.states
            .iter()
            .any(|state| state.is_gone(self.clock(now)))
    }

    pub(crate) fn drop_faded_clips(&mut self, now: f64) {
        let clock = self.clock(now);
        self.states.retain(|state| !state.is_gone(clock));
    }

    /// Whether one clip at full weight is all that there is.
    pub(crate) fn is_alone(&self, now: f64) -> bool {
        let ([state], []) = (&self.states[..], &self.offsets[..]) else {
            return false;
        };
        let whole = state.mask.is_none() && state.weight >= 1.0 && state.mode == Mode::Blend;
        whole && state.gait.is_none() && !state.fade.out && state.fade.is_over(self.clock(now))
    }

    /// The clips that have not faded out by `now`.
    #[inline(always)]
    pub(super) fn showing(&self, now: f64) -> impl Iterator<Item = &ClipState> + Clone {
        let clock = self.clock(now);
        self.states.iter().filter(move |one| !one.is_gone(clock))
    }

    /// Writes the samples of `ago` seconds before `now` into `room`, and returns their number.
    fn write_samples(&self, model: &Model, now: f64, ago: f64, room: &mut [ClipSample]) -> usize {
        let (clock, mut count) = (self.clock(now), 0);
        let ago = if self.paused_at.is_some() { 0.0 } else { ago };
        for state in self.showing(now) {
            for part in state.parts(model) {
                room[count] = state.sample_at(model, part, [clock, ago], self.blending);
                count += 1;
            }
        }
        count
    }

    /// Lends the samples as a slice, which is on the stack unless there are very many.
    #[inline(always)]
    pub(crate) fn with_samples<R>(
        &self,
        model: &Model,
        [now, ago]: [f64; 2],
        read: impl FnOnce(&[ClipSample]) -> R,
    ) -> R {
        let blank = || ClipSample::new(0, 0.0);
        let most: usize = self.states.iter().map(ClipState::most_parts).sum();
        let (mut few, mut more, mut all): ([_; 3], [_; INLINE_SAMPLES], Vec<_>);
        let room: &mut [ClipSample] = if most <= 3 {
            few = [blank(), blank(), blank()];
            &mut few
        } else if most <= INLINE_SAMPLES {
            more = std::array::from_fn(|_| blank());
            &mut more
        } else {
            all = vec![blank(); most];
            &mut all
        };
        let count = self.write_samples(model, now, ago, room);
        read(&room[..count])
    }

    #[inline(always)]
    pub(crate) fn with_blend<R>(
        &self,
        model: &Model,
        now: f64,
        read: impl FnOnce(&mut Blend<'_>) -> R,
    ) -> R {
        self.with_earlier_blend(model, [now, 0.0], read)
    }

    /// `with_blend` for a moment within the last step: `now`, and how long before it.
    #[inline(always)]
    pub(super) fn with_earlier_blend<R>(
        &self,
        model: &Model,
        times: [f64; 2],
        read: impl FnOnce(&mut Blend<'_>) -> R,
    ) -> R {
        self.with_samples(model, times, |samples| {
            read(&mut Blend::new(model, samples).rooted(self.root))
        })
    }

    /// Whether the bone is this playback's to write: it has an offset, or a clip has a track for it.
    pub(crate) fn drives(&self, model: &Model, bone: usize) -> bool {
        let has_track = |state: &ClipState| {
            let tracks = |clip: usize| model.clips()[clip].tracks();
            state.mask.as_ref().is_none_or(|mask| mask.contains(bone))
                && (state.clips()).any(|clip| {
                    tracks(clip)
                        .binary_search_by_key(&bone, Track::bone)
                        .is_ok()
                })
        };
        // An ancestor's motion is taken out at the root bone too.
        let is_root = self.root.is_some_and(|root| root.bone == bone);
        self.offset(bone).is_some() || self.states.iter().any(|state| is_root || has_track(state))
    }

    /// This playback for a scene whose time is `now`, `elapsed` seconds after its own clock read `clock`.
    pub(super) fn resumed(&self, clock: f64, elapsed: f64, now: f64) -> Self {
        let mut new = self.clone();
        new.paused_at = self.paused_at.map(|_| now);
        new.delay = now - self.paused_at.map_or(clock + elapsed, |_| clock);
        if elapsed > 0.0 && self.paused_at.is_none() {
            new.mark_started();
        }
        new
    }

    /// Checks a playback that comes from a file or a peer.
    pub(crate) fn check(&self, model: &Model) -> Result<(), String> {
        let worded = |error: ModelError| error.to_string();
        for state in &self.states {
            state.check(model).map_err(worded)?;
        }
        if let Some(root) = self.root {
            model.find_bone(root.bone).map_err(worded)?;
            root.axes.validate().map_err(|error| error.to_string())?;
        }
        for (bone, offset) in &self.offsets {
            if *bone >= model.bones().len() {
                return Err(format!(
                    "an offset is for bone {bone}, which does not exist"
                ));
            }
            checked_offset(*offset).map_err(worded)?;
        }
        if !self.states.is_sorted_by_key(|state| state.layer)
            || !self.offsets.is_sorted_by(|a, b| a.0 < b.0)
        {
            return Err("its layers or offsets are out of order".to_owned());
        }
        let starts = self
            .states
            .iter()
            .flat_map(|one| [one.since, one.fade.since]);
        let mut moments = starts.chain(self.paused_at).chain([self.delay]);
        match moments.all(f64::is_finite) {
            true => Ok(()),
            false => Err("a time is not finite".to_owned()),
        }
    }
}

fn check_count(
    field: &'static str,
    expected: &'static str,
    count: usize,
    most: usize,
) -> Result<(), ModelError> {
    let value = count as f64;
    (count <= most).then_some(()).ok_or(ModelError::BadNumber {
        field,
        expected,
        value,
    })
}

pub(super) fn checked_offset(offset: Pose) -> Result<Pose, ModelError> {
    let vectors = [offset.position, offset.scale].map(|vector| vector.to_array());
    for &number in vectors
        .as_flattened()
        .iter()
        .chain(offset.rotation.as_ref())
    {
        check_number("a bone's offset", number)?;
    }
    let rotation = unit(offset.rotation).map_err(|_| ModelError::BadNumber {
        field: "the length of an offset's rotation",
        expected: "more than 0",
        value: 0.0,
    })?;
    Ok(Pose { rotation, ..offset })
}

crate::saved::stored! {
    struct StoredPlayback for Playback {
        "voices" => states: Vec<crate::drivers::clips::clip_state::stored::StoredClipState>,
        "offsets" => offsets: Vec<(usize, Pose)>,
        "paused_at" => paused_at: Option<f64>,
        "delay" => delay: f64,
        "blending" => blending: Blending,
        "root" => root: Option<StoredRoot>,
    }

    struct StoredRoot for Root {
        "bone" => bone: usize,
        "axes" => axes: v1::Axes,
        #[serde(default, deserialize_with = "since_v3")]
        "turn" => turn: Option<bool>,
        #[serde(default, deserialize_with = "since_v3")]
        "height" => height: bool,
    }
}
