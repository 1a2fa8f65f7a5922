use glam::{DQuat, DVec4};

use super::{
    Bone, BoneMask, Channel, Model, ModelError,
    clip::Cursor,
    error::{check_amount, check_number},
    mean::{GROUP, Group, Means},
};
use crate::{
    Pose,
    math::{Matrix, unit_or},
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
    pub(crate) clip: usize,
    pub(crate) time: f64,
    pub(crate) weight: f64,
    pub(crate) mask: Option<BoneMask>,
}

crate::saved::open_serde!(ClipSample from ClipSample::new(0, 0.0); clip, time, weight, mask);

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

    pub(crate) fn check(&self, model: &Model) -> Result<(), ModelError> {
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
    /// What a bone holds: its blended pose or its rest pose, and then `offset` in its own frame.
    #[inline(always)]
    pub(crate) fn of(bone: &Bone, blended: Option<Pose>, offset: Option<&Pose>) -> Self {
        match (blended, offset) {
            (None, None) => bone.rest_local(),
            (Some(pose), None) => Self::Pose(pose),
            (pose, Some(offset)) => Self::Pose(offset_by(pose.unwrap_or(bone.rest()), offset)),
        }
    }

    #[inline(always)]
    pub(super) fn matrix(&self) -> Matrix {
        match self {
            Self::Pose(pose) => Matrix::from_pose(pose),
            Self::Matrix(matrix) => *matrix,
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
    fn pose(&mut self, bone: usize) -> Option<Pose> {
        let mut means = Means::NONE;
        for (index, sample) in self.samples.iter().enumerate() {
            if !sample.reaches(bone) {
                continue;
            }
            let mut spare = None;
            let cursor = self.cursors.get_mut(index).unwrap_or(&mut spare);
            let cursor = cursor
                .get_or_insert_with(|| Cursor::new(&self.model.clips()[sample.clip], sample.time));
            for track in cursor.tracks_of(bone) {
                means.add(track, cursor.span(track), sample.weight);
            }
        }
        means.pose(&self.model.bones()[bone])
    }

    #[inline(always)]
    pub(crate) fn local(&mut self, bone: usize, offset: Option<&Pose>) -> Local {
        Local::of(&self.model.bones()[bone], self.pose(bone), offset)
    }
}

impl Model {
    /// Gives every bone's [`Blend::pose`], to the bit. Going clip by clip lets the CPU work on
    /// several bones at once.
    #[inline]
    pub(crate) fn blend_all(
        &self,
        samples: &[ClipSample],
        mut put: impl FnMut(usize, Option<Pose>),
    ) {
        for (group, bones) in self.bones().chunks(GROUP).enumerate() {
            let (first, mut means) = (group * GROUP, Group::new());
            for sample in samples {
                let mut cursor = Cursor::new(&self.clips()[sample.clip], sample.time);
                for track in cursor.tracks_within(first..first + GROUP) {
                    if sample.reaches(track.bone()) {
                        means.add(
                            track.bone() - first,
                            track,
                            cursor.span(track),
                            sample.weight,
                        );
                    }
                }
                means.finish_turns();
            }
            for (index, bone) in bones.iter().enumerate() {
                put(first + index, means.pose(index, bone));
            }
        }
    }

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
        rotation: unit_or(pose.rotation * offset.rotation, pose.rotation),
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
