//! Skeletons and clips, as plain types that work without a scene.
//!
//! A [`Model`] is a tree of [`Bone`]s and the [`Clip`]s that move them. It never changes once
//! made, so any number of instances and threads share one copy. `towline-io` reads models from
//! glTF; [`Model::new`] makes one from any other source.
//!
//! ```
//! use towline::model::{Bone, Channel, Clip, Interpolation, Track};
//! use towline::{ClipSample, Model, Pose};
//!
//! let bones = vec![
//!     Bone::new(Pose::IDENTITY).with_name("lift"),
//!     Bone::new(Pose::at(1.0, 0.0, 0.0)).with_name("hook").with_parent(0),
//! ];
//! let heights = vec![0.0, 0.0, 0.0, 0.0, 8.0, 0.0];
//! let rise = Track::new(0, Channel::Position, Interpolation::Linear, [0.0, 2.0], heights);
//! let crane = Model::new(bones, vec![Clip::new("rise", vec![rise])])?;
//!
//! let hook = crane.socket("hook", &[ClipSample::new(0, 0.5)]).unwrap();
//! assert_eq!(hook.translation.to_array(), [1.0, 2.0, 0.0]);
//! # Ok::<(), towline::ModelError>(())
//! ```

mod blend;
mod blend_space;
mod clip;
mod group;
mod humanoid;
mod key;
mod layers;
mod layout;
mod mask;
mod mean;
mod mode;
mod net_motion;
mod play;
mod posing;
mod quads;
mod root;
pub mod secondary;
mod skeleton;
mod skin;
mod track;

use std::{fmt, sync::Arc};

use glam::DAffine3;

pub use blend::ClipSample;
pub(crate) use blend::{Blend, Local, offset_by};
pub use blend_space::{BlendClip, BlendPoint};
pub(crate) use blend_space::{BlendSpace, Weights};
pub use clip::Clip;
pub(crate) use group::{GROUP, Group};
pub use humanoid::{BoneMatch, ClipsFrom};
pub use key::BoneKey;
pub use mask::BoneMask;
pub use mode::{Blending, Mode, Reference};
pub(crate) use net_motion::Pace;
pub use play::Play;
pub(crate) use posing::Poser;
pub(crate) use root::{Place, Root, Stride};
pub use skeleton::Bone;
use skeleton::Skeleton;
pub use skin::Skin;
pub use track::{Channel, Interpolation, Track};

pub use crate::error::ModelError;

use crate::Pose;
use crate::math::Matrix;

/// The largest key, time, speed or weight. It is what glTF can hold, and small enough that no
/// product in a spline or a blend overflows.
const MAX_NUMBER: f64 = f32::MAX as f64;

/// False for NaN too.
pub(crate) fn in_range(number: f64) -> bool {
    number.abs() <= MAX_NUMBER
}

pub(crate) fn check_number(field: &'static str, value: f64) -> Result<(), ModelError> {
    if in_range(value) {
        return Ok(());
    }
    Err(ModelError::BadNumber {
        field,
        expected: "between -3.4e38 and 3.4e38",
        value,
    })
}

pub(crate) fn check_amount(field: &'static str, value: f64) -> Result<(), ModelError> {
    if (0.0..=MAX_NUMBER).contains(&value) {
        return Ok(());
    }
    Err(ModelError::BadNumber {
        field,
        expected: "between 0 and 3.4e38",
        value,
    })
}

/// A skeleton and its clips. Clones share the data.
#[derive(Clone)]
pub struct Model {
    data: Arc<Data>,
    extras: Arc<Extras>,
    is_expanded: bool,
}

/// What may be given to a model after it is made. Sampling reads none of it.
#[derive(Clone, Default, PartialEq)]
struct Extras {
    source: Arc<str>,
    humanoid: humanoid::Declared,
    secondary: secondary::Secondary,
    skins: skin::Skins,
}

struct Data {
    skeleton: Skeleton,
    clips: Vec<Clip>,
    layout: layout::Layout,
    net_motions: net_motion::NetMotions,
}

impl Model {
    /// Checks the bones and clips and prepares them for sampling.
    ///
    /// Bones may come in any order, and there may be several roots.
    ///
    /// # Errors
    ///
    /// The bones are not a forest, a number is not finite, or a clip has keys out of order,
    /// counts that disagree or a track for a bone that does not exist.
    pub fn new(bones: Vec<Bone>, mut clips: Vec<Clip>) -> Result<Self, ModelError> {
        let skeleton = Skeleton::new(bones)?;
        let (layout, mut room) = (layout::Layout::of(&skeleton), quads::MOST_QUADS);
        for (index, clip) in clips.iter_mut().enumerate() {
            clip.prepare(skeleton.bones().len(), &layout.quads, &mut room)
                .map_err(|cause| ModelError::BadClip {
                    index,
                    name: clip.name().to_owned(),
                    cause,
                })?;
        }
        Ok(Self {
            data: Arc::new(Data {
                layout,
                net_motions: net_motion::NetMotions::default(),
                skeleton,
                clips,
            }),
            extras: Arc::default(),
            is_expanded: true,
        })
    }

    /// Sets the key under which a saved scene asks for this model again, such as its path.
    #[must_use]
    pub fn with_source(mut self, source: impl AsRef<str>) -> Self {
        Arc::make_mut(&mut self.extras).source = Arc::from(source.as_ref());
        self
    }

    /// The key that a saved scene stores in place of the model. Empty until it is set.
    pub fn source(&self) -> &str {
        &self.extras.source
    }

    /// With `false`, a bone of an instance becomes a node only once something names it: an attachment, a target,
    /// a rig or [`Scene::expand_bone`](crate::Scene::expand_bone). Its ancestors become nodes with it.
    ///
    /// The other bones cost nothing in a step, a snapshot or a save. They are worked out when they are asked for
    /// or [exported](crate::Scene::export_skins), with the same bits.
    #[must_use]
    pub fn expanded(self, is_expanded: bool) -> Self {
        Self {
            is_expanded,
            ..self
        }
    }

    /// Whether every bone of an instance is a node from the start, as it is by default.
    #[inline]
    pub fn is_expanded(&self) -> bool {
        self.is_expanded
    }

    /// The bones, in the asset's order.
    pub fn bones(&self) -> &[Bone] {
        self.data.skeleton.bones()
    }

    /// The bone with this name: if several have it, one that is not [spare](Bone::spare), then the
    /// shallowest, and then the first.
    pub fn bone_index(&self, name: &str) -> Option<usize> {
        self.data.skeleton.find(name)
    }

    /// The clips, in the asset's order.
    pub fn clips(&self) -> &[Clip] {
        &self.data.clips
    }

    /// The first clip with this name.
    ///
    /// # Errors
    ///
    /// [`ModelError::UnknownClip`], which lists the clips that exist.
    pub fn clip_index(&self, name: &str) -> Result<usize, ModelError> {
        let named = |clip: &Clip| !name.is_empty() && clip.name() == name;
        let found = self.clips().iter().position(named);
        found.ok_or_else(|| self.unknown_clip(format!("{name:?}")))
    }

    /// The clip that a user's word means. A name wins over an index, since exporters do name clips "0".
    ///
    /// # Errors
    ///
    /// As [`clip_index`](Self::clip_index).
    pub fn find_clip(&self, word: &str) -> Result<usize, ModelError> {
        let index = word
            .parse()
            .ok()
            .filter(|&index| index < self.clips().len());
        self.clip_index(word).or_else(|error| index.ok_or(error))
    }

    /// What events call a clip: its name, or its index if it has none.
    pub fn clip_label(&self, index: usize) -> String {
        match self.clips().get(index).map_or("", Clip::name) {
            "" => index.to_string(),
            name => name.to_owned(),
        }
    }

    /// Selects the bones for whose index `keep` is true.
    pub fn mask(&self, keep: impl FnMut(usize) -> bool) -> BoneMask {
        BoneMask::new((0..self.bones().len()).map(keep).collect())
    }

    /// Selects the named bone and everything below it.
    pub fn mask_from(&self, name: &str) -> Option<BoneMask> {
        self.mask_below(name).ok()
    }

    /// [`mask_from`](Self::mask_from), for a name or an index.
    ///
    /// # Errors
    ///
    /// [`ModelError::UnknownBone`].
    pub fn mask_below<'a>(&self, bone: impl Into<BoneKey<'a>>) -> Result<BoneMask, ModelError> {
        let top = self.find_bone(bone)?;
        Ok(self.mask_downward(|bone| (bone == top).then_some(true)))
    }

    /// A mask in which a bone for which `keep` gives `None` is as its parent is.
    pub(crate) fn mask_downward(&self, keep: impl Fn(usize) -> Option<bool>) -> BoneMask {
        let mut kept = vec![false; self.bones().len()];
        for &bone in self.data.skeleton.parents_first() {
            kept[bone] =
                keep(bone).unwrap_or(self.bones()[bone].parent().is_some_and(|up| kept[up]));
        }
        BoneMask::new(kept.into())
    }

    /// Writes every bone's pose in its parent's frame. No samples means the rest pose.
    ///
    /// A bone given as a matrix gets the nearest fit. Does not allocate.
    ///
    /// # Errors
    ///
    /// A sample does not suit this model, or `locals` is not one for each bone.
    pub fn sample(&self, samples: &[ClipSample], locals: &mut [Pose]) -> Result<(), ModelError> {
        self.check_samples(samples)?;
        self.check_length("the output", locals.len())?;
        Blend::new(self, samples).all(|bone, pose| {
            locals[bone] = pose.unwrap_or(self.bones()[bone].rest());
        });
        Ok(())
    }

    /// Writes every bone's matrix in the model's frame. No samples means the rest pose.
    ///
    /// Does not allocate. For one bone, [`Model::socket`] is cheaper and gives the same bits.
    ///
    /// # Errors
    ///
    /// A sample does not suit this model, or `matrices` is not one for each bone.
    pub fn pose(
        &self,
        samples: &[ClipSample],
        matrices: &mut [DAffine3],
    ) -> Result<(), ModelError> {
        self.check_samples(samples)?;
        self.check_length("the output", matrices.len())?;
        Blend::new(self, samples).all(|bone, pose| {
            matrices[bone] = Local::of(&self.bones()[bone], pose, None)
                .matrix()
                .to_affine();
        });
        for &bone in self.data.skeleton.parents_first() {
            let parent = self.bones()[bone].parent();
            let frame = parent.map_or(Matrix::IDENTITY, |parent| {
                Matrix::from_affine(&matrices[parent])
            });
            matrices[bone] = frame
                .then(&Matrix::from_affine(&matrices[bone]))
                .to_affine();
        }
        Ok(())
    }

    /// The named bone's matrix in the model's frame, evaluating only its ancestors.
    ///
    /// `None` for an unknown name, and for samples that [`Model::pose`] would refuse. Does not
    /// allocate unless the bone is more than 64 levels deep.
    pub fn socket(&self, name: &str, samples: &[ClipSample]) -> Option<DAffine3> {
        self.bone_matrix(self.bone_index(name)?, samples)
    }

    /// [`Model::socket`] by index, which also reaches bones with no name or a repeated one.
    pub fn bone_matrix(&self, bone: usize, samples: &[ClipSample]) -> Option<DAffine3> {
        self.bones().get(bone)?;
        self.check_samples(samples).ok()?;
        let mut blend = Blend::new(self, samples);
        Some(self.compose_down(Matrix::IDENTITY, bone, |link| blend.local(link, None)))
    }

    /// Multiplies from `root` down to `bone`, in the order in which a scene does.
    pub(crate) fn compose_down(
        &self,
        root: Matrix,
        bone: usize,
        local: impl FnMut(usize) -> Local,
    ) -> DAffine3 {
        self.compose_below(root, 0, bone, local)
    }

    /// `compose_down` from the ancestor that has this many levels above its children, and is at `frame`.
    pub(crate) fn compose_below(
        &self,
        mut frame: Matrix,
        levels: usize,
        bone: usize,
        mut local: impl FnMut(usize) -> Local,
    ) -> DAffine3 {
        self.data.skeleton.walk_down_to(bone, |link| {
            if self.depth(link) >= levels {
                frame = frame.then(&local(link).matrix());
            }
        });
        frame.to_affine()
    }

    #[inline]
    fn layout(&self) -> &layout::Layout {
        &self.data.layout
    }

    /// How many ancestors the bone has.
    pub(crate) fn depth(&self, bone: usize) -> usize {
        self.data.skeleton.depth(bone)
    }

    pub(crate) fn check_samples(&self, samples: &[ClipSample]) -> Result<(), ModelError> {
        samples.iter().try_for_each(|sample| sample.check(self))
    }

    /// The clip, if it exists and can play. The error says why not.
    pub fn playable(&self, index: usize) -> Result<&Clip, ModelError> {
        let Some(clip) = self.clips().get(index) else {
            return Err(self.unknown_clip(index.to_string()));
        };
        match clip.refusal() {
            None => Ok(clip),
            Some(cause) => Err(ModelError::BadClip {
                index,
                name: clip.name().to_owned(),
                cause: cause.to_owned(),
            }),
        }
    }

    fn check_length(&self, what: &'static str, length: usize) -> Result<(), ModelError> {
        let bones = self.bones().len();
        if length == bones {
            return Ok(());
        }
        Err(ModelError::WrongLength {
            what,
            length,
            bones,
        })
    }

    fn unknown_clip(&self, asked: String) -> ModelError {
        let known = self.clips().iter().map(|clip| clip.name().to_owned());
        ModelError::UnknownClip {
            asked,
            known: known.collect(),
        }
    }
}

/// Two models are equal when they share their bones and clips, and were given the same beside them.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
            && self.is_expanded == other.is_expanded
            && (Arc::ptr_eq(&self.extras, &other.extras) || self.extras == other.extras)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("source", &self.source())
            .field("bones", &self.bones().len())
            .field("clips", &self.clips().len())
            .finish()
    }
}
