//! Override and additive layers, over the mean of the blends.

use std::ops::Range;

use glam::{DQuat, DVec3};

use super::blend::without_negative_zeros;
use super::clip::Cursor;
use super::mean::Means;
use super::{Blend, Blending, Channel, ClipSample, Mode, Model, Pace, Reference, Root};
use crate::Pose;
use crate::math::{slerp, unit_or};

/// What one clip gives one bone: the channels that it has keys for.
#[derive(Clone, Copy, Default)]
pub(super) struct Keyed {
    pub(super) position: Option<DVec3>,
    pub(super) rotation: Option<DQuat>,
    pub(super) scale: Option<DVec3>,
}

impl Keyed {
    pub(super) fn read(cursor: &mut Cursor<'_>, bone: usize) -> Self {
        let mut keyed = Self::default();
        for track in cursor.tracks_of(bone) {
            let span = cursor.span(track);
            match track.channel() {
                Channel::Position => keyed.position = Some(track.vector(span)),
                Channel::Rotation => keyed.rotation = Some(track.rotation(span)),
                Channel::Scale => keyed.scale = Some(track.vector(span)),
            }
        }
        keyed
    }

    pub(super) fn is_empty(&self) -> bool {
        self.position.is_none() && self.rotation.is_none() && self.scale.is_none()
    }

    pub(super) fn over(&self, below: Pose) -> Pose {
        Pose {
            position: self.position.unwrap_or(below.position),
            rotation: self.rotation.unwrap_or(below.rotation),
            scale: self.scale.unwrap_or(below.scale),
        }
    }

    fn added_to(&self, base: Pose, reference: Pose, weight: f64) -> Pose {
        let mut pose = base;
        if let Some(position) = self.position {
            pose.position += (position - reference.position) * weight;
        }
        if let Some(rotation) = self.rotation {
            let turn = slerp(
                DQuat::IDENTITY,
                reference.rotation.conjugate() * rotation,
                weight,
            );
            pose.rotation = unit_or(base.rotation * turn, base.rotation);
        }
        if let Some(scale) = self.scale {
            let has_ratio = reference.scale.cmpne(DVec3::ZERO);
            let ratio = DVec3::select(has_ratio, scale / reference.scale, DVec3::ONE);
            pose.scale *= DVec3::ONE + (ratio - 1.0) * weight;
        }
        match pose.position.is_finite() && pose.scale.is_finite() {
            true => without_negative_zeros(pose),
            false => base,
        }
    }
}

/// The layers above the blends, lowest first, as ranges of `samples` that may have blends among them.
pub(super) fn layers(samples: &[ClipSample]) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let first = (next..samples.len()).find(|&index| samples[index].mode != Mode::Blend)?;
        let layer = samples[first].layer;
        let joins = |sample: &&ClipSample| {
            sample.mode == Mode::Blend || layer.is_some() && sample.layer == layer
        };
        next = first + 1 + samples[first + 1..].iter().take_while(joins).count();
        Some(first..next)
    })
}

impl Blend<'_> {
    /// `pose`, for any modes. For blends alone it gives the same bits.
    #[inline(never)]
    pub(super) fn layered(&mut self, bone: usize) -> Option<Pose> {
        let (samples, rest) = (self.samples, self.model.bones()[bone].rest());
        let mut pose = self
            .mean(0..samples.len(), Mode::Blend, bone)
            .over(rest, None);
        for layer in layers(samples) {
            // One mean for a layer's overrides, or what is below would show through their cross-fade.
            let via = samples[layer.start].via(rest);
            let overrides = self.mean(layer.clone(), Mode::Override, bone);
            pose = overrides.over(pose.unwrap_or(rest), via).or(pose);
            for index in layer.filter(|&index| samples[index].reaches(bone)) {
                let sample = &samples[index];
                if let Mode::Additive(reference) = sample.mode
                    && let keyed = self.keyed(index, bone)
                    && !keyed.is_empty()
                {
                    let reference = self.reference(reference, sample, bone).over(rest);
                    pose = Some(keyed.added_to(pose.unwrap_or(rest), reference, sample.weight));
                }
            }
        }
        pose
    }

    fn mean(&mut self, among: Range<usize>, mode: Mode, bone: usize) -> Means {
        let (samples, rest) = (self.samples, self.model.bones()[bone].rest());
        let mut means = Means::NONE;
        for index in
            among.filter(|&index| samples[index].mode == mode && samples[index].reaches(bone))
        {
            let sample = &samples[index];
            means.add_keyed(&self.keyed(index, bone), sample.weight, sample.via(rest));
        }
        means
    }

    /// The root, if the sample's motion is taken out at this bone.
    fn root_of(&self, sample: &ClipSample, bone: usize) -> Option<Root> {
        self.root
            .filter(|root| root.bone == bone && sample.pace != Pace::ByHand)
    }

    fn keyed(&mut self, index: usize, bone: usize) -> Keyed {
        let sample = &self.samples[index];
        match self.root_of(sample, bone) {
            Some(root) => root.in_place(self.model, sample.clip, sample.time, sample.pace),
            None => self.with_cursor(index, |cursor| Keyed::read(cursor, bone)),
        }
    }

    fn reference(&self, reference: Reference, sample: &ClipSample, bone: usize) -> Keyed {
        let (clip, time) = match reference {
            Reference::First => (sample.clip, 0.0),
            Reference::Rest => return Keyed::default(),
            Reference::Frame { clip, time } => (clip, time),
        };
        match self.root_of(sample, bone) {
            Some(root) => root.in_place(self.model, clip, time, sample.pace),
            None => Keyed::read(&mut Cursor::new(&self.model.clips()[clip], time), bone),
        }
    }
}

impl ClipSample {
    /// The rotation on whose side it is mixed in, if not by the shortest arc.
    fn via(&self, rest: Pose) -> Option<DQuat> {
        (self.blending == Blending::ViaRest).then_some(rest.rotation)
    }
}

impl Mode {
    pub(crate) fn check(self, model: &Model) -> Result<(), super::ModelError> {
        if let Self::Additive(Reference::Frame { clip, time }) = self {
            model.playable(clip)?;
            super::check_number("a reference's time", time)?;
        }
        Ok(())
    }
}
