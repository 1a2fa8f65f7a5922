/// How a clip meets the others that move the same bone.
///
/// The blends are mixed first. Then the other layers apply, from the lowest up. A `Clip` is an
/// index here, and a name in the adapters.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Mode<Clip = usize> {
    /// A part of the weighted mean.
    #[default]
    Blend,
    /// Mixes from the lower layers' result to this clip, by a weight of at most 1, on the channels
    /// that it has keys for.
    Override,
    /// Adds the clip's difference from a reference pose, by its weight `w`: `w·(clip − reference)`
    /// to the position, `(reference⁻¹·clip)^w` after the rotation, and `w` of the way to the ratio of the scales.
    Additive(Reference<Clip>),
}

impl<Clip> Mode<Clip> {
    /// The same mode, with the clip of its reference frame looked up by `find`.
    ///
    /// # Errors
    ///
    /// Those of `find`.
    pub fn map_clip<T, E>(&self, find: impl FnOnce(&Clip) -> Result<T, E>) -> Result<Mode<T>, E> {
        Ok(match self {
            Self::Blend => Mode::Blend,
            Self::Override => Mode::Override,
            Self::Additive(Reference::First) => Mode::Additive(Reference::First),
            Self::Additive(Reference::Rest) => Mode::Additive(Reference::Rest),
            Self::Additive(Reference::Frame { clip, time }) => {
                let (clip, time) = (find(clip)?, *time);
                Mode::Additive(Reference::Frame { clip, time })
            }
        })
    }
}

/// The pose at which an [additive](Mode::Additive) clip adds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Reference<Clip = usize> {
    /// The clip's own first frame.
    #[default]
    First,
    /// The rest pose.
    Rest,
    /// A frame of any clip, with the rest pose where that has no keys.
    Frame {
        /// Which clip.
        clip: Clip,
        /// Seconds into it.
        time: f64,
    },
}

/// Which way round a bone turns from one clip's rotation to another's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Blending {
    /// The shorter way. It changes sides, with a flip, when the clips pass half a turn apart.
    #[default]
    Shortest,
    /// The way that the rest pose is on, as a joint of a limb has to. It changes sides only when a
    /// clip passes half a turn from rest, so it does not suit wheels.
    ViaRest,
}
