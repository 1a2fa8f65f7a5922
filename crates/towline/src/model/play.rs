use super::{BoneMask, Mode, ModelError, Reference, check_amount, check_number};

/// How to play a clip: see [`Scene::play`](crate::Scene::play).
#[derive(Debug, Clone, PartialEq)]
pub struct Play {
    pub(crate) clip: usize,
    pub(crate) time: Option<f64>,
    pub(crate) speed: f64,
    pub(crate) looped: bool,
    pub(crate) weight: f64,
    pub(crate) mask: Option<BoneMask>,
    pub(crate) layer: u32,
    pub(crate) fade: f64,
    pub(crate) mode: Mode,
}

impl Play {
    /// The most layers on which one model plays at once.
    pub const MOST_LAYERS: usize = 64;

    /// The clip with this index, from its start, looped, at speed and weight 1, on layer 0.
    pub fn new(clip: usize) -> Self {
        Self {
            clip,
            time: None,
            speed: 1.0,
            looped: true,
            weight: 1.0,
            mask: None,
            layer: 0,
            fade: 0.0,
            mode: Mode::Blend,
        }
    }

    /// Starts this many seconds into the clip.
    #[must_use]
    pub fn time(mut self, seconds: f64) -> Self {
        self.time = Some(seconds);
        self
    }

    /// Sets the clip seconds for each second of the scene. A negative speed plays backwards,
    /// from the end unless [`Play::time`] says otherwise.
    #[must_use]
    pub fn speed(mut self, speed: f64) -> Self {
        self.speed = speed;
        self
    }

    /// Chooses between starting again at the end and holding the last pose.
    #[must_use]
    pub fn looped(mut self, looped: bool) -> Self {
        self.looped = looped;
        self
    }

    /// Sets the weight against the other layers: see [`ClipSample`](super::ClipSample).
    #[must_use]
    pub fn weight(mut self, weight: f64) -> Self {
        self.weight = weight;
        self
    }

    /// Lets the clip move only these bones.
    #[must_use]
    pub fn mask(mut self, mask: BoneMask) -> Self {
        self.mask = Some(mask);
        self
    }

    /// Plays on this layer and leaves the others playing. Among blends the number is only a name.
    /// Layers of another [`mode`](Self::mode) apply in the order of their numbers.
    #[must_use]
    pub fn layer(mut self, layer: u32) -> Self {
        self.layer = layer;
        self
    }

    /// Makes it an override or additive, in place of a part of the weighted mean.
    #[must_use]
    pub fn mode(mut self, mode: Mode) -> Self {
        self.mode = mode;
        self
    }

    /// Cross-fades over this many seconds from what the layer shows now, which plays on meanwhile.
    #[must_use]
    pub fn fade(mut self, seconds: f64) -> Self {
        self.fade = seconds;
        self
    }

    /// What can be checked before there is a model.
    pub(crate) fn check_numbers(&self) -> Result<(), ModelError> {
        if let Mode::Additive(Reference::Frame { time, .. }) = self.mode {
            check_number("a reference's time", time)?;
        }
        check_number("a clip's time", self.time.unwrap_or_default())?;
        check_number("a clip's speed", self.speed)?;
        check_amount("a clip's weight", self.weight)?;
        check_amount("a fade's seconds", self.fade)
    }
}

crate::saved::open_serde! {
    Play from Play::new(0);
    "clip" => clip,
    "time" => time,
    "speed" => speed,
    "looped" => looped,
    "weight" => weight,
    "mask" => mask,
    "layer" => layer,
    "fade" => fade,
    "mode" => mode,
}
