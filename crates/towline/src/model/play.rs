//! How to play a clip.

use super::blend_space::check_clips;
use super::{
    BlendClip, BlendPoint, BoneMask, Mode, ModelError, Reference, check_amount, check_number,
};
use crate::fields::{Number, declare_options, own_argument};

type ClipKey = usize;
type Mask = BoneMask;
type BlendClips = std::sync::Arc<[BlendClip]>;

/// The table of fields of a layer's clip.
#[doc(hidden)]
#[macro_export]
macro_rules! play_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// This clip, from its start, looped, at speed and weight 1, on layer 0.
            fn new(clip: ClipKey);
            /// Which of the model's clips it is. A blend goes by its `clips` instead.
            clip: ClipKey, "clip";
            /// Starts this many seconds into the clip, or into a blend's lap.
            time: Option<Number>, "time";
            /// The clip's seconds for each second of the scene. A negative speed plays backwards,
            /// from the end unless a time is given.
            speed: Number = 1.0, "speed";
            /// Starts again at the end. Off, it holds the last pose.
            looped: bool = true, "loop";
            /// The weight against the other layers.
            weight: Number = 1.0, "weight";
            /// Lets the clip move only these bones.
            mask: Option<Mask>, "mask";
            /// Plays on this layer and leaves the others playing. Among blends the number is only a name.
            /// Layers of another mode apply in the order of their numbers.
            layer: u32, "layer";
            /// Cross-fades over this many seconds from what the layer shows now, which plays on meanwhile.
            fade: Number, "fade";
            /// Makes it an override or additive, in place of a part of the weighted mean.
            mode: Mode, "mode";
            /// Makes it a blend of these clips, which keep one phase, and fade, mask and layer as one clip does.
            clips: BlendClips, "clips";
            /// Where among its `clips` a blend is.
            at: BlendPoint, "at";
        }
    };
}

play_fields!(declare_options! {
    /// How to play a clip, which goes by its index: see [`Scene::play`](crate::Scene::play).
    #[derive(Debug, Clone, PartialEq)]
    pub struct Play
});

impl Play {
    /// The most layers on which one model plays at once.
    pub const MOST_LAYERS: usize = 64;

    /// The most clips in one blend.
    pub const MOST_BLEND_CLIPS: usize = 32;

    /// Clips at points of a line or a plane, mixed by where [`at`](Self::at) is among them.
    ///
    /// On a line the two neighbours share the weight, on a plane the corners of the Delaunay triangle,
    /// and outside the nearest point counts. See [`Scene::set_layer_at`](crate::Scene::set_layer_at).
    pub fn blend(clips: impl IntoIterator<Item = BlendClip>) -> Self {
        Self::new(0).clips(clips)
    }

    /// What can be checked before there is a model.
    #[doc(hidden)]
    pub fn check_numbers(&self) -> Result<(), ModelError> {
        if let Mode::Additive(Reference::Frame { time, .. }) = self.mode {
            check_number("a reference's time", time)?;
        }
        check_clips(&self.clips)?;
        self.at.check()?;
        check_number("a clip's time", self.time.unwrap_or_default())?;
        check_number("a clip's speed", self.speed)?;
        check_amount("a clip's weight", self.weight)?;
        check_amount("a fade's seconds", self.fade)
    }
}
