use glam::{DQuat, DVec4};

use super::{
    Blending, Bone, BoneMask, Mode, Model, ModelError, Pace, Root, check_amount, check_number,
    clip::Cursor,
    group::{self, GROUP, Group},
    mean::Means,
};
use crate::{
    Kernel, Pose,
    math::{Matrix, unit_or},
};

/// A blend remembers its key searches for this many samples. Any further ones search afresh.
const CURSORS: usize = 4;

/// One clip at one time, and its part in a blend.
///
/// Each channel of each bone is the weighted mean of the samples whose clips have a track for it
/// and whose masks let them. Where their weights add up to less than 1, the rest pose makes up
/// the difference. Samples of another [`Mode`] then apply to that, in order.
#[derive(Debug, Clone, PartialEq)]
pub struct ClipSample {
    pub(crate) clip: usize,
    pub(crate) time: f64,
    pub(crate) weight: f64,
    pub(crate) mask: Option<BoneMask>,
    pub(crate) mode: Mode,
    pub(crate) blending: Blending,
    pub(crate) layer: Option<u32>,
    /// How the clip's time passes. It is `ByHand` in every sample that a caller sees.
    pub(crate) pace: Pace,
}

impl ClipSample {
    /// The clip with this index, at weight 1 on every bone. A time outside the clip clamps.
    pub fn new(clip: usize, time: f64) -> Self {
        Self {
            clip,
            time,
            weight: 1.0,
            mask: None,
            mode: Mode::Blend,
            blending: Blending::Shortest,
            layer: None,
            pace: Pace::ByHand,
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

    /// Makes it an override or additive.
    #[must_use]
    pub fn with_mode(mut self, mode: Mode) -> Self {
        self.mode = mode;
        self
    }

    /// Chooses the way round by which its rotations are mixed in.
    #[must_use]
    pub fn with_blending(mut self, blending: Blending) -> Self {
        self.blending = blending;
        self
    }

    /// Makes it one layer with its neighbours that have this number. A layer's overrides are
    /// averaged before they apply, as the two sides of a cross-fade are.
    #[must_use]
    pub fn with_layer(mut self, layer: u32) -> Self {
        self.layer = Some(layer);
        self
    }

    /// How it meets the other samples.
    pub fn mode(&self) -> Mode {
        self.mode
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

    /// The layer, if it has one.
    pub fn layer(&self) -> Option<u32> {
        self.layer
    }

    /// The bones that it moves, if not all.
    pub fn mask(&self) -> Option<&BoneMask> {
        self.mask.as_ref()
    }

    pub(crate) fn check(&self, model: &Model) -> Result<(), ModelError> {
        model.playable(self.clip)?;
        check_number("a clip's time", self.time)?;
        check_amount("a clip's weight", self.weight)?;
        self.mode.check(model)?;
        match &self.mask {
            Some(mask) => model.check_length("the mask", mask.bone_count()),
            None => Ok(()),
        }
    }

    pub(super) fn reaches(&self, bone: usize) -> bool {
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
    pub(super) model: &'a Model,
    pub(super) samples: &'a [ClipSample],
    pub(super) root: Option<Root>,
    /// Whether the samples are all blends by the shortest arc.
    is_plain: bool,
    cursors: [Option<Cursor<'a>>; CURSORS],
}

impl<'a> Blend<'a> {
    #[inline(always)]
    pub(crate) fn new(model: &'a Model, samples: &'a [ClipSample]) -> Self {
        let is_plain = |sample: &ClipSample| {
            sample.mode == Mode::Blend && sample.blending == Blending::Shortest
        };
        Self {
            model,
            samples,
            root: None,
            is_plain: samples.iter().all(is_plain),
            cursors: [None; CURSORS],
        }
    }

    /// Takes this bone's motion over the ground out of every clip.
    #[inline(always)]
    pub(crate) fn rooted(mut self, root: Option<Root>) -> Self {
        self.root = root;
        self
    }

    #[inline(always)]
    fn is_root(&self, bone: usize) -> bool {
        self.root.is_some_and(|root| root.bone == bone)
    }

    #[inline(always)]
    pub(super) fn with_cursor<R>(
        &mut self,
        index: usize,
        read: impl FnOnce(&mut Cursor<'a>) -> R,
    ) -> R {
        let (sample, mut spare) = (&self.samples[index], None);
        let cursor = self.cursors.get_mut(index).unwrap_or(&mut spare);
        read(
            cursor
                .get_or_insert_with(|| Cursor::new(&self.model.clips()[sample.clip], sample.time)),
        )
    }

    /// The bone's blended pose, or `None` if no sample moves it.
    #[inline(always)]
    fn pose(&mut self, bone: usize) -> Option<Pose> {
        if !self.is_plain || self.is_root(bone) {
            return self.layered(bone);
        }
        let mut means = Means::NONE;
        for (index, sample) in self.samples.iter().enumerate() {
            if sample.reaches(bone) {
                self.with_cursor(index, |cursor| {
                    for track in cursor.tracks_of(bone) {
                        means.add(track, cursor.span(track), sample.weight);
                    }
                });
            }
        }
        means.over(self.model.bones()[bone].rest(), None)
    }

    #[inline(always)]
    pub(crate) fn local(&mut self, bone: usize, offset: Option<&Pose>) -> Local {
        Local::of(&self.model.bones()[bone], self.pose(bone), offset)
    }

    /// Gives every bone's `pose`.
    pub(super) fn all(&mut self, mut put: impl FnMut(usize, Option<Pose>)) {
        let (mut group, bones) = (Group::default(), self.model.bones().len());
        for first in (0..bones).step_by(GROUP) {
            self.fill(&mut group, first, u32::MAX, Kernel::Auto);
            group.unpack(Kernel::Auto);
            for (bit, bone) in (first..bones).take(GROUP).enumerate() {
                put(
                    bone,
                    (group.moved >> bit & 1 != 0).then_some(group.poses[bit]),
                );
            }
        }
    }

    /// Puts the `pose` of each bone from `first` on into the group, if it has a bit in `wanted`.
    #[inline]
    pub(crate) fn fill(&mut self, group: &mut Group, first: usize, wanted: u32, kernel: Kernel) {
        let (model, end) = (self.model, self.model.bones().len().min(first + GROUP));
        kernel.work(group::Blending {
            group,
            model,
            samples: if self.is_plain { self.samples } else { &[] },
            first,
            wanted,
        });
        let singly = match self.root {
            _ if !self.is_plain => first..end,
            Some(root) => root.bone.max(first)..(root.bone + 1).min(end),
            None => return,
        };
        for bone in singly.filter(|bone| wanted >> (bone - first) & 1 != 0) {
            let pose = self.layered(bone);
            group.set(
                bone,
                pose.unwrap_or(model.bones()[bone].rest()),
                pose.is_some(),
            );
        }
    }
}

pub(crate) fn offset_by(pose: Pose, offset: &Pose) -> Pose {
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
