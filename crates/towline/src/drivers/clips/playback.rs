//! What one instance plays, as a function of the scene's time.
//!
//! Nothing here advances with a step. A [`Playback`] changes only when the caller changes it, so
//! a history can share one between many steps and ask it about any moment.

use super::voice::{Fade, Voice};
use crate::math::unit;
use crate::model::{Blend, Blending, Mode, Root, check_amount, check_number, in_range};
use crate::{ClipSample, Model, ModelError, Play, Pose};

/// The most clips that fade out on one layer at once. Starting a fade on every frame would
/// otherwise pile them up without end.
const MAX_FADING: usize = 8;
/// The number of samples that fit on the stack.
const INLINE_SAMPLES: usize = 8;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Playback {
    /// By layer, and within one the oldest first.
    pub(super) voices: Vec<Voice>,
    /// By bone.
    pub(super) offsets: Vec<(usize, Pose)>,
    paused_at: Option<f64>,
    /// The time spent in earlier pauses, by which this playback's clock is behind the scene's.
    delay: f64,
    pub(super) blending: Blending,
    pub(super) root: Option<Root>,
}

impl Playback {
    pub(super) fn clock(&self, now: f64) -> f64 {
        self.paused_at.unwrap_or(now) - self.delay
    }

    pub(crate) fn play(&mut self, model: &Model, play: Play, now: f64) -> Result<(), ModelError> {
        let clock = self.clock(now);
        let is_under_way = |voice: &Voice| {
            (voice.layer, voice.clip) == (play.layer, play.clip)
                && !voice.fade.out
                && voice.opening != Some(true)
                && voice.is_running(model, clock)
        };
        let is_seek =
            play.time.is_some() && play.fade == 0.0 && self.voices.iter().any(is_under_way);
        let mut voice = Voice::new(model, play, clock)?;
        if is_seek {
            voice.opening = (!voice.looped).then_some(false);
        }
        let layers = self.voices.chunk_by(|a, b| a.layer == b.layer);
        if layers.clone().all(|layer| layer[0].layer != voice.layer) {
            check_count(
                "the number of a model's layers",
                "at most 64",
                layers.count() + 1,
                Play::MOST_LAYERS,
            )?;
        }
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
        // As many as `clip_samples` can give.
        let most = Play::MOST_LAYERS * (MAX_FADING + 1);
        check_count(
            "the number of clip samples",
            "at most 576",
            samples.len(),
            most,
        )?;
        model.check_samples(samples)?;
        self.voices.clear();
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
            let voice = Voice::new(model, still, self.clock(now))?;
            self.voices.push(Voice {
                opening: None,
                is_by_hand: true,
                ..voice
            });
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

    /// The offset has been through `checked_offset`.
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

    /// Whether a clip takes its first step next.
    pub(crate) fn is_opening(&self) -> bool {
        self.paused_at.is_none() && self.voices.iter().any(Voice::is_opening)
    }

    pub(crate) fn end_openings(&mut self) {
        let opened = self.voices.iter_mut().filter(|voice| voice.is_opening());
        opened.for_each(|voice| voice.opening = None);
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
        let whole = voice.mask.is_none() && voice.weight >= 1.0 && voice.mode == Mode::Blend;
        (whole && !voice.fade.out && voice.fade.is_over(clock))
            .then(|| (voice.clip, voice.clip_time(model, clock)))
    }

    #[inline(always)]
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
                    self.blending,
                )
            })
    }

    /// Lends the samples as a slice, which is on the stack unless there are very many.
    #[inline(always)]
    pub(crate) fn with_samples<R>(
        &self,
        model: &Model,
        now: f64,
        read: impl FnOnce(&[ClipSample]) -> R,
    ) -> R {
        let (samples, blank) = (self.samples(model, now), || ClipSample::new(0, 0.0));
        let (mut few, mut more, mut all): ([_; 2], [_; INLINE_SAMPLES], Vec<_>);
        let room: &mut [ClipSample] = if self.voices.len() <= 2 {
            few = [blank(), blank()];
            &mut few
        } else if self.voices.len() <= INLINE_SAMPLES {
            more = std::array::from_fn(|_| blank());
            &mut more
        } else {
            all = self.voices.iter().map(|_| blank()).collect();
            &mut all
        };
        let mut count = 0;
        for sample in samples {
            room[count] = sample;
            count += 1;
        }
        read(&room[..count])
    }

    #[inline(always)]
    pub(crate) fn with_blend<R>(
        &self,
        model: &Model,
        now: f64,
        read: impl FnOnce(&mut Blend<'_>) -> R,
    ) -> R {
        self.with_samples(model, now, |samples| {
            read(&mut Blend::new(model, samples).rooted(self.root))
        })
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
        // An ancestor's motion is taken out at the root bone too.
        let is_root = self.root.is_some_and(|root| root.bone == bone);
        self.offset(bone).is_some() || self.voices.iter().any(|voice| is_root || has_track(voice))
    }

    /// Checks a playback that comes from a file.
    #[cfg(feature = "serde")]
    pub(crate) fn check(&self, model: &Model) -> Result<(), String> {
        let worded = |error: ModelError| error.to_string();
        for voice in &self.voices {
            voice.check(model).map_err(worded)?;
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

crate::saved::stored_as!(v1::Playback for Playback { voices, offsets, paused_at, delay; .. blending, root });

crate::saved::stored! {
    struct StoredPlayback for Playback {
        "voices" => voices: Vec<crate::drivers::clips::voice::stored::StoredVoice>,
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
