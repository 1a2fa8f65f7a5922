use glam::{DQuat, DVec3, DVec4};

use super::{
    BoneMask, Channel, Model, ModelError,
    clip::Cursor,
    error::{check_amount, check_number},
};
use crate::{
    Pose,
    math::{self, Matrix, unit},
};

/// A blend remembers its key searches for this many samples. Any further ones search afresh.
const CURSORS: usize = 4;

/// One clip at one time, and its part in a blend.
///
/// Each channel of each bone is the weighted mean of the samples whose clips have a track for it
/// and whose masks let them. Where their weights add up to less than 1, the rest pose makes up
/// the difference.
#[derive(Debug, Clone, PartialEq)]
pub struct ClipSample {
    pub(super) clip: usize,
    pub(super) time: f64,
    pub(super) weight: f64,
    pub(super) mask: Option<BoneMask>,
}

impl ClipSample {
    /// The clip with this index, at weight 1 on every bone. A time outside the clip clamps.
    pub fn new(clip: usize, time: f64) -> Self {
        Self {
            clip,
            time,
            weight: 1.0,
            mask: None,
        }
    }

    /// Sets the weight, which must not be negative.
    #[must_use]
    pub fn with_weight(mut self, weight: f64) -> Self {
        self.weight = weight;
        self
    }

    /// Lets the clip move only these bones.
    #[must_use]
    pub fn with_mask(mut self, mask: BoneMask) -> Self {
        self.mask = Some(mask);
        self
    }

    /// The clip's index.
    pub fn clip(&self) -> usize {
        self.clip
    }

    /// Seconds from the start of the clip.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The weight.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The bones that it moves, if not all.
    pub fn mask(&self) -> Option<&BoneMask> {
        self.mask.as_ref()
    }

    pub(super) fn check(&self, model: &Model) -> Result<(), ModelError> {
        model.playable(self.clip)?;
        check_number("a clip's time", self.time)?;
        check_amount("a clip's weight", self.weight)?;
        match &self.mask {
            Some(mask) => model.check_length("the mask", mask.bone_count()),
            None => Ok(()),
        }
    }

    fn reaches(&self, bone: usize) -> bool {
        self.weight > 0.0 && self.mask.as_ref().is_none_or(|mask| mask.contains(bone))
    }
}

/// A bone's place in its parent's frame.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Local {
    Pose(Pose),
    Matrix(Matrix),
}

impl Local {
    /// The same bits that a node with this local pose has under a parent at `frame`.
    #[inline]
    pub(crate) fn placed_in(&self, frame: &Matrix) -> Matrix {
        match self {
            Self::Pose(pose) => frame.then(&Matrix::from_pose(pose)),
            Self::Matrix(matrix) => frame.then(matrix),
        }
    }
}

/// Evaluates checked samples one bone at a time.
pub(crate) struct Blend<'a> {
    model: &'a Model,
    samples: &'a [ClipSample],
    cursors: [Option<Cursor<'a>>; CURSORS],
}

impl<'a> Blend<'a> {
    pub(crate) fn new(model: &'a Model, samples: &'a [ClipSample]) -> Self {
        Self {
            model,
            samples,
            cursors: [None; CURSORS],
        }
    }

    /// The bone's blended pose, or `None` if no sample moves it.
    #[inline(always)]
    pub(crate) fn pose(&mut self, bone: usize) -> Option<Pose> {
        let rest = self.model.bones()[bone].rest();
        let mut position = Mean::new(rest.position);
        let mut rotation = Mean::new(rest.rotation);
        let mut scale = Mean::new(rest.scale);
        for (index, sample) in self.samples.iter().enumerate() {
            if !sample.reaches(bone) {
                continue;
            }
            let mut spare = None;
            let cursor = self.cursors.get_mut(index).unwrap_or(&mut spare);
            let cursor = cursor
                .get_or_insert_with(|| Cursor::new(&self.model.clips()[sample.clip], sample.time));
            for track in cursor.tracks_of(bone) {
                let span = cursor.span(track);
                match track.channel() {
                    Channel::Position => position.add(track.vector(span), sample.weight),
                    Channel::Rotation => rotation.add(track.rotation(span), sample.weight),
                    Channel::Scale => scale.add(track.vector(span), sample.weight),
                }
            }
        }
        (position.weight + rotation.weight + scale.weight > 0.0).then(|| {
            without_negative_zeros(Pose {
                position: position.filled_with(rest.position),
                rotation: rotation.filled_with(rest.rotation),
                scale: scale.filled_with(rest.scale),
            })
        })
    }

    /// What the bone holds: the blend, or its rest pose, and then `offset` in its own frame.
    #[inline(always)]
    pub(crate) fn local(&mut self, bone: usize, offset: Option<&Pose>) -> Local {
        let at_rest = &self.model.bones()[bone];
        match (self.pose(bone), offset) {
            (None, None) => at_rest.rest_local(),
            (Some(pose), None) => Local::Pose(pose),
            (pose, Some(offset)) => Local::Pose(offset_by(pose.unwrap_or(at_rest.rest()), offset)),
        }
    }
}

impl Model {
    /// Gives the pose of each bone that one clip moves at full weight: the same bits as a
    /// [`Blend`] of that clip alone, without the bookkeeping.
    #[inline]
    pub(crate) fn sample_alone(&self, clip: usize, time: f64, mut put: impl FnMut(usize, Pose)) {
        let clip = &self.clips()[clip];
        let mut cursor = Cursor::new(clip, time);
        for tracks in clip.tracks().chunk_by(|a, b| a.bone() == b.bone()) {
            let bone = tracks[0].bone();
            let mut pose = self.bones()[bone].rest();
            for track in tracks {
                let span = cursor.span(track);
                match track.channel() {
                    Channel::Position => pose.position = track.vector(span),
                    Channel::Rotation => pose.rotation = track.rotation(span),
                    Channel::Scale => pose.scale = track.vector(span),
                }
            }
            put(bone, pose);
        }
    }
}

fn offset_by(pose: Pose, offset: &Pose) -> Pose {
    without_negative_zeros(Pose {
        position: pose.position + pose.rotation * (pose.scale * offset.position),
        rotation: unit(pose.rotation * offset.rotation).unwrap_or(pose.rotation),
        scale: pose.scale * offset.scale,
    })
}

/// A scene ignores a write of −0 over 0, so with them a bone's bits would depend on its past.
#[inline]
pub(super) fn without_negative_zeros(pose: Pose) -> Pose {
    Pose {
        position: pose.position + 0.0,
        rotation: DQuat::from_vec4(DVec4::from(pose.rotation) + 0.0),
        scale: pose.scale + 0.0,
    }
}

trait Mix: Copy {
    fn mix(self, other: Self, fraction: f64) -> Self;
}

impl Mix for DVec3 {
    fn mix(self, other: Self, fraction: f64) -> Self {
        self + (other - self) * fraction
    }
}

impl Mix for DQuat {
    #[inline(always)]
    fn mix(self, other: Self, fraction: f64) -> Self {
        unit(math::slerp(self, other, fraction)).unwrap_or(self)
    }
}

/// A running weighted mean. The first value is taken as it is, so one clip alone is exact.
struct Mean<T> {
    value: T,
    weight: f64,
}

impl<T: Mix> Mean<T> {
    /// Weights that miss 1 by less than this, as a cross-fade's do by rounding, count as 1.
    const SLACK: f64 = 1e-12;

    fn new(rest: T) -> Self {
        Self {
            value: rest,
            weight: 0.0,
        }
    }

    #[inline]
    fn add(&mut self, value: T, weight: f64) {
        let first = self.weight == 0.0;
        self.weight += weight;
        self.value = if first {
            value
        } else {
            self.value.mix(value, weight / self.weight)
        };
    }

    #[inline]
    fn filled_with(&self, rest: T) -> T {
        if self.weight == 0.0 || self.weight >= 1.0 - Self::SLACK {
            self.value
        } else {
            rest.mix(self.value, self.weight)
        }
    }
}
