//! Clips and markers by name, which is how a component has them before its model has loaded.

use towline::{BlendPoint, Error, Model, NodeId, Scene, declare_options};

type Number = f64;
type ClipKey = std::borrow::Cow<'static, str>;
type Mask = ClipKey;
type BlendClips = Vec<BlendClip>;

/// One of the clips of a blend, by name.
pub type BlendClip = towline::BlendClip<ClipKey>;
/// How a clip meets the others that move the same bone.
pub type Mode = towline::model::Mode<ClipKey>;
/// The pose at which an additive clip adds nothing.
pub type Reference = towline::model::Reference<ClipKey>;

macro_rules! own_argument {
    ($kind:ident) => { impl Into<$kind> };
}

towline::play_fields!(declare_options! {
    /// A clip on one layer of the entity's model. The `clip` is a name, or an index such as `"0"`,
    /// and the `mask` is the name of a bone, which stands for all below it too.
    ///
    /// Another `clip` or other `clips` start afresh, over `fade` seconds, and another `time` seeks. Any other edit,
    /// or inserting the same clip again, lets it play on. Removing it fades it out. towline keeps it
    /// current: its `time` runs, and an action on its layer changes or removes it.
    #[derive(Clone, Debug, PartialEq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[cfg_attr(feature = "serde", serde(default = "towline::fields::Blank::blank"))]
    pub struct Play
});

impl Play {
    /// Clips at points of a line or a plane, mixed by where `at` is among them: see [`towline::Play::blend`].
    pub fn blend(clips: impl IntoIterator<Item = BlendClip>) -> Self {
        Self::new("").clips(clips)
    }

    /// The core's options, which are known to suit the model.
    pub(crate) fn resolve(&self, model: &Model) -> Result<towline::Play, Error> {
        let playable = |name: &ClipKey| {
            let index = model.find_clip(name)?;
            model.playable(index).map(|_| index)
        };
        let clips =
            (self.clips.iter()).map(|one| playable(&one.clip).map(|clip| one.with_clip(clip)));
        let play = match self.clips.is_empty() {
            true => towline::Play::new(playable(&self.clip)?),
            false => towline::Play::blend(clips.collect::<Result<Vec<_>, _>>()?),
        };
        let mut play = play
            .at(self.at)
            .speed(self.speed)
            .looped(self.looped)
            .weight(self.weight)
            .layer(self.layer)
            .fade(self.fade)
            .mode(self.mode.map_clip(playable)?);
        play.time = self.time;
        play.mask = (self.mask.as_deref().map(|bone| model.mask_below(bone))).transpose()?;
        play.check_numbers()?;
        Ok(play)
    }
}

/// Named moments of the clips of the entity's model, such as footfalls. Each raises a `Marker` event.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Markers(Vec<(String, f64, String)>);

impl Markers {
    /// From the clip, the seconds into it and the name of each.
    pub fn new<'a>(markers: impl IntoIterator<Item = (&'a str, f64, &'a str)>) -> Self {
        let own = |(clip, time, name): (&str, f64, &str)| (clip.into(), time, name.into());
        Self(markers.into_iter().map(own).collect())
    }

    /// The clip, the seconds into it and the name of each.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64, &str)> {
        (self.0.iter()).map(|(clip, time, name)| (&**clip, *time, &**name))
    }
}

/// Gives the node's model these markers.
///
/// # Errors
///
/// As [`Scene::set_markers`].
pub fn set_markers(
    scene: &mut Scene,
    node: NodeId,
    markers: Option<&Markers>,
) -> Result<(), Error> {
    let model = scene.model(node).ok_or(Error::NoModel(node))?;
    let resolve = |(clip, time, name)| Ok(towline::Marker::new(model.find_clip(clip)?, time, name));
    let markers = markers.into_iter().flat_map(Markers::iter).map(resolve);
    scene.set_markers(node, markers.collect::<Result<Vec<_>, Error>>()?)
}
