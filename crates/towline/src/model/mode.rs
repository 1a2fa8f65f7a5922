/// How a clip meets the others that move the same bone.
///
/// The blends are mixed first. Then the other layers apply, from the lowest up.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Mode {
    /// A part of the weighted mean.
    #[default]
    Blend,
    /// Mixes from the lower layers' result to this clip, by a weight of at most 1, on the channels
    /// that it has keys for.
    Override,
    /// Adds the clip's difference from a reference pose, by its weight `w`: `w·(clip − reference)`
    /// to the position, `(reference⁻¹·clip)^w` after the rotation, and `w` of the way to the ratio of the scales.
    Additive(Reference),
}

/// The pose at which an [additive](Mode::Additive) clip adds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Reference {
    /// The clip's own first frame.
    #[default]
    First,
    /// The rest pose.
    Rest,
    /// A frame of any clip, with the rest pose where that has no keys.
    Frame {
        /// The clip's index.
        clip: usize,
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
