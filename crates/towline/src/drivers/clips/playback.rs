//! What one instance plays, as a function of the scene's time.
//!
//! Nothing here advances with a step. A [`Playback`] changes only when the caller changes it, so
//! a history can share one between many steps and ask it about any moment.

use crate::math::unit;
use crate::model::{check_amount, check_number, in_range};
use crate::{BoneMask, ClipSample, Model, ModelError, Play, Pose};

/// The most clips that fade out on one layer at once. Starting a fade on every frame would
/// otherwise pile them up without end.
const MAX_FADING: usize = 8;
/// The number of samples that fit on the stack.
const INLINE_SAMPLES: usize = 8;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Playback {
    /// By layer, and within one the oldest first.
    voices: Vec<Voice>,
    /// By bone.
    offsets: Vec<(usize, Pose)>,
    paused_at: Option<f64>,
    /// The time spent in earlier pauses, by which this playback's clock is behind the scene's.
    delay: f64,
}

/// One clip that is playing. Its moments are on the playback's clock.
#[derive(Debug, Clone, PartialEq)]
struct Voice {
    layer: u32,
    clip: usize,
    /// The clip was at `time` at the moment `since`.
    time: f64,
    since: f64,
    speed: f64,
    looped: bool,
    weight: f64,
    mask: Option<BoneMask>,
    fade: Fade,
}

/// A voice's share of its layer, which goes evenly from `from` to all or nothing.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Fade {
    from: f64,
    out: bool,
    since: f64,
    seconds: f64,
}

impl Fade {
    fn is_over(&self, clock: f64) -> bool {
        (clock - self.since).max(0.0) >= self.seconds
    }

    fn share(&self, clock: f64) -> f64 {
        let to = if self.out { 0.0 } else { 1.0 };
        if self.is_over(clock) {
            return to;
        }
        self.from + (to - self.from) * ((clock - self.since).max(0.0) / self.seconds)
    }
}

impl Voice {
    fn new(model: &Model, play: Play, clock: f64) -> Result<Self, ModelError> {
        let duration = model.playable(play.clip)?.duration();
        let start = if play.speed < 0.0 { duration } else { 0.0 };
        let mut voice = Self {
            layer: play.layer,
            clip: play.clip,
            time: play.time.unwrap_or(start),
            since: clock,
            speed: play.speed,
            looped: play.looped,
            weight: play.weight,
            mask: play.mask,
            fade: Fade {
                from: 0.0,
                out: false,
                since: clock,
                seconds: play.fade,
            },
        };
        voice.check(model)?;
        voice.time = voice.clip_time(model, clock);
        Ok(voice)
    }

    fn check(&self, model: &Model) -> Result<(), ModelError> {
        self.sample(self.time, self.weight).check(model)?;
        check_number("a clip's speed", self.speed)?;
        check_amount("a fade's seconds", self.fade.seconds)?;
        check_amount("a fade's share", self.fade.from)
    }

    fn clip_time(&self, model: &Model, clock: f64) -> f64 {
        let clip = &model.clips()[self.clip];
        let (duration, time) = (
            clip.duration(),
            self.time + self.speed * (clock - self.since).max(0.0),
        );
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

    fn is_running(&self, model: &Model, clock: f64) -> bool {
        let duration = model.clips()[self.clip].duration();
        let end = if self.speed < 0.0 { 0.0 } else { duration };
        self.speed != 0.0 && duration > 0.0 && (self.looped || self.clip_time(model, clock) != end)
    }

    fn is_gone(&self, clock: f64) -> bool {
        self.fade.out && self.fade.is_over(clock)
    }

    fn sample(&self, time: f64, weight: f64) -> ClipSample {
        ClipSample {
            clip: self.clip,
            time,
            weight,
            mask: self.mask.clone(),
        }
    }
}

impl Playback {
    fn clock(&self, now: f64) -> f64 {
        self.paused_at.unwrap_or(now) - self.delay
    }

    pub(crate) fn play(&mut self, model: &Model, play: Play, now: f64) -> Result<(), ModelError> {
        let voice = Voice::new(model, play, self.clock(now))?;
        self.stop_layer(voice.layer, voice.fade.seconds, now)?;
        let place = self
            .voices
            .partition_point(|other| other.layer <= voice.layer);
        self.voices.insert(place, voice);
        Ok(())
    }

    /// Fades out everything on the layer, each voice from the share that it has now.
    pub(crate) fn stop_layer(
        &mut self,
        layer: u32,
        seconds: f64,
        now: f64,
    ) -> Result<(), ModelError> {
        check_amount("a fade's seconds", seconds)?;
        let clock = self.clock(now);
        for voice in self.voices.iter_mut().filter(|voice| voice.layer == layer) {
            voice.fade = Fade {
                from: voice.fade.share(clock),
                out: true,
                since: clock,
                seconds,
            };
        }
        self.voices.retain(|voice| !voice.is_gone(clock));
        self.drop_faintest(layer);
        Ok(())
    }

    /// Keeps a layer that is all fading within [`MAX_FADING`], with its total share unchanged.
    fn drop_faintest(&mut self, layer: u32) {
        let first = self.voices.partition_point(|voice| voice.layer < layer);
        let end = self.voices.partition_point(|voice| voice.layer <= layer);
        if end - first <= MAX_FADING {
            return;
        }
        let share = |index: &usize| self.voices[*index].fade.from;
        let faintest = (first..end).min_by(|a, b| share(a).total_cmp(&share(b)));
        let lost = self.voices.remove(faintest.unwrap_or(first)).fade.from;
        for voice in &mut self.voices[first..end - 1] {
            voice.fade.from += lost / (end - first - 1) as f64;
        }
    }

    /// Replaces every layer with clips that stand still, one to a layer.
    pub(crate) fn hold(
        &mut self,
        model: &Model,
        samples: &[ClipSample],
        now: f64,
    ) -> Result<(), ModelError> {
        model.check_samples(samples)?;
        self.voices.clear();
        for (layer, sample) in (0..).zip(samples) {
            let mut play = Play::new(sample.clip)
                .time(sample.time)
                .weight(sample.weight);
            play.mask = sample.mask.clone();
            let still = play.speed(0.0).looped(false).layer(layer);
            self.voices.push(Voice::new(model, still, self.clock(now))?);
        }
        Ok(())
    }

    fn current_mut(&mut self, layer: u32) -> Result<&mut Voice, ModelError> {
        let current = |voice: &&mut Voice| voice.layer == layer && !voice.fade.out;
        self.voices
            .iter_mut()
            .find(current)
            .ok_or(ModelError::EmptyLayer(layer))
    }

    pub(crate) fn set_weight(&mut self, layer: u32, weight: f64) -> Result<(), ModelError> {
        check_amount("a clip's weight", weight)?;
        self.current_mut(layer)?.weight = weight;
        Ok(())
    }

    pub(crate) fn set_speed(
        &mut self,
        model: &Model,
        layer: u32,
        speed: f64,
        now: f64,
    ) -> Result<(), ModelError> {
        check_number("a clip's speed", speed)?;
        let clock = self.clock(now);
        let voice = self.current_mut(layer)?;
        if voice.speed != speed {
            voice.time = voice.clip_time(model, clock);
            voice.since = clock;
            voice.speed = speed;
        }
        Ok(())
    }

    pub(crate) fn set_paused(&mut self, paused: bool, now: f64) {
        if paused {
            self.paused_at.get_or_insert(now);
        } else if let Some(since) = self.paused_at.take() {
            self.delay += now - since;
        }
    }

    pub(crate) fn set_offset(
        &mut self,
        bone: usize,
        offset: Option<Pose>,
    ) -> Result<(), ModelError> {
        let offset = offset.map(checked_offset).transpose()?;
        self.offsets.retain(|(other, _)| *other != bone);
        if let Some(offset) = offset {
            let place = self.offsets.partition_point(|(other, _)| *other < bone);
            self.offsets.insert(place, (bone, offset));
        }
        Ok(())
    }

    pub(crate) fn offset(&self, bone: usize) -> Option<&Pose> {
        let place = self
            .offsets
            .binary_search_by_key(&bone, |(bone, _)| *bone)
            .ok()?;
        Some(&self.offsets[place].1)
    }

    /// The time in the clip of the lowest layer that is not fading out.
    pub(crate) fn clip_time(&self, model: &Model, now: f64) -> Option<f64> {
        let voice = self.voices.iter().find(|voice| !voice.fade.out)?;
        Some(voice.clip_time(model, self.clock(now)))
    }

    /// Whether the pose can differ at any time after `now`.
    pub(crate) fn is_moving(&self, model: &Model, now: f64) -> bool {
        let clock = self.clock(now);
        let moves = |voice: &Voice| {
            !voice.fade.is_over(clock) || (!voice.fade.out && voice.is_running(model, clock))
        };
        self.paused_at.is_none() && self.voices.iter().any(moves)
    }

    pub(crate) fn has_faded_voices(&self, now: f64) -> bool {
        self.voices
            .iter()
            .any(|voice| voice.is_gone(self.clock(now)))
    }

    pub(crate) fn drop_faded_voices(&mut self, now: f64) {
        let clock = self.clock(now);
        self.voices.retain(|voice| !voice.is_gone(clock));
    }

    /// The clip and its time, when one clip at full weight is all that there is.
    pub(crate) fn alone(&self, model: &Model, now: f64) -> Option<(usize, f64)> {
        let ([voice], []) = (&self.voices[..], &self.offsets[..]) else {
            return None;
        };
        let clock = self.clock(now);
        let whole = voice.mask.is_none() && voice.weight >= 1.0;
        (whole && !voice.fade.out && voice.fade.is_over(clock))
            .then(|| (voice.clip, voice.clip_time(model, clock)))
    }

    pub(crate) fn samples<'a>(
        &'a self,
        model: &'a Model,
        now: f64,
    ) -> impl Iterator<Item = ClipSample> + 'a {
        let clock = self.clock(now);
        self.voices
            .iter()
            .filter(move |voice| !voice.is_gone(clock))
            .map(move |voice| {
                voice.sample(
                    voice.clip_time(model, clock),
                    voice.weight * voice.fade.share(clock),
                )
            })
    }

    /// Lends the samples as a slice, which is on the stack unless there are very many.
    pub(crate) fn with_samples<R>(
        &self,
        model: &Model,
        now: f64,
        read: impl FnOnce(&[ClipSample]) -> R,
    ) -> R {
        let samples = self.samples(model, now);
        if self.voices.len() > INLINE_SAMPLES {
            return read(&samples.collect::<Vec<_>>());
        }
        let mut inline: [_; INLINE_SAMPLES] = std::array::from_fn(|_| ClipSample::new(0, 0.0));
        let mut count = 0;
        for sample in samples {
            inline[count] = sample;
            count += 1;
        }
        read(&inline[..count])
    }

    /// Whether the bone is this playback's to write: it has an offset, or a voice has a track for it.
    pub(crate) fn drives(&self, model: &Model, bone: usize) -> bool {
        let has_track = |voice: &Voice| {
            let tracks = model.clips()[voice.clip].tracks();
            voice.mask.as_ref().is_none_or(|mask| mask.contains(bone))
                && tracks
                    .binary_search_by_key(&bone, |track| track.bone())
                    .is_ok()
        };
        self.offset(bone).is_some() || self.voices.iter().any(has_track)
    }

    /// Checks a playback that comes from a file.
    #[cfg(feature = "serde")]
    pub(crate) fn check(&self, model: &Model) -> Result<(), String> {
        let worded = |error: ModelError| error.to_string();
        for voice in &self.voices {
            voice.check(model).map_err(worded)?;
        }
        for (bone, offset) in &self.offsets {
            if *bone >= model.bones().len() {
                return Err(format!(
                    "an offset is for bone {bone}, which does not exist"
                ));
            }
            checked_offset(*offset).map_err(worded)?;
        }
        if !self.voices.is_sorted_by_key(|voice| voice.layer)
            || !self.offsets.is_sorted_by(|a, b| a.0 < b.0)
        {
            return Err("its layers or offsets are out of order".to_owned());
        }
        let starts = self
            .voices
            .iter()
            .flat_map(|voice| [voice.since, voice.fade.since]);
        let mut moments = starts.chain(self.paused_at).chain([self.delay]);
        if moments.all(f64::is_finite) {
            Ok(())
        } else {
            Err("a time is not finite".to_owned())
        }
    }
}

fn checked_offset(offset: Pose) -> Result<Pose, ModelError> {
    let vectors = [offset.position, offset.scale]
        .into_iter()
        .flat_map(|v| v.to_array());
    if let Some(number) = vectors
        .chain(offset.rotation.to_array())
        .find(|&n| !in_range(n))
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

crate::saved::stored_as!(v1::Playback for Playback { voices, offsets, paused_at, delay });
crate::saved::stored_as!(v1::Voice for Voice { layer, clip, time, since, speed, looped, weight, mask, fade });
crate::saved::stored_as!(v1::Fade for Fade { from, out, since, seconds });
