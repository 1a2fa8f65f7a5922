//! The components of what a model plays.

use bevy_ecs::entity_disabling::Disabled;
use towline::model::{BlendPoint, BoneKey};
use towline_host::{BlendClip, Mode};

use crate::fields::*;
use crate::write::rewrite;

type ClipKey = Text;
type Mask = Text;
type BlendClips = Vec<BlendClip>;

towline::play_fields!(declare_options! {
    /// A clip on one layer of the entity's [`Model`](crate::Model). The `clip` is a name, or an index
    /// such as `"0"`, and the `mask` is the name of a bone, which stands for all below it too.
    ///
    /// Another `clip` or other `clips` start afresh, over `fade` seconds, and another `time` seeks. Any other edit,
    /// or inserting the same clip again, lets it play on. Removing it fades it out. The plugin keeps it
    /// current, without marking it changed: its `time` runs, and an action on its layer changes or removes it.
    #[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
    #[reflect(opaque)]
    #[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
    #[serde(default)]
    #[component(on_remove = setting_changed::<Self>)]
    #[require(Tracked)]
    pub struct Play
});

impl Play {
    /// Clips at points of a line or a plane, mixed by where `at` is among them: see [`towline::Play::blend`].
    pub fn blend(clips: impl IntoIterator<Item = BlendClip>) -> Self {
        Self::new("").clips(clips)
    }
}

/// Converts each row of the table to the shared form, whose numbers are f64, and back.
macro_rules! conversions {
    (
        {}
        $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?, $key:literal;)*
    ) => {
        impl From<&Play> for towline_host::Play {
            fn from(own: &Play) -> Self {
                let mut play: Self = towline::fields::Blank::blank();
                $(play.$field = towline_host::resolve!(&own.$field, own, $kind $(<$inner>)?);)*
                play
            }
        }

        impl Play {
            fn show(&mut self, live: &towline_host::Play) {
                $(show!(self.$field, live.$field, $kind $(<$inner>)?);)*
            }
        }
    };
}

macro_rules! show {
    ($own:expr, $live:expr, Number) => {
        $own = $live as f32
    };
    ($own:expr, $live:expr, Option<Number>) => {
        $own = $live.map(|live| live as f32)
    };
    ($own:expr, $live:expr, $($kind:tt)*) => {
        $own.clone_from(&$live)
    };
}

towline::play_fields!(conversions! {});

impl From<Play> for towline_host::Play {
    fn from(own: Play) -> Self {
        Self::from(&own)
    }
}

/// The model's first clip.
impl Default for Play {
    fn default() -> Self {
        Self::new("0")
    }
}

/// Several [`Play`]s on one entity, each on a layer of its own.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_remove = setting_changed::<Self>)]
#[require(Tracked)]
pub struct Layers(pub Vec<Play>);

impl Setting for Layers {
    const RESTS: bool = false;
    const NEEDS_MODEL: bool = true;

    fn apply(more: Option<&Self>, at: &mut Resolver) -> Outcome {
        let one = at.world.get::<Play>(at.entity);
        let plays = one
            .into_iter()
            .chain(more.into_iter().flat_map(|more| &more.0));
        let Towline { roster, scene, .. } = at.towline;
        roster.set_layers(scene, at.node, plays.map(Into::into).collect())
    }
}

impl Setting for Play {
    const RESTS: bool = false;
    const NEEDS_MODEL: bool = true;

    fn apply(_: Option<&Self>, at: &mut Resolver) -> Outcome {
        <Layers as Setting>::apply(at.world.get(at.entity), at)
    }
}

type Playing<'w, 's> =
    Query<'w, 's, (Entity, AnyOf<(&'static mut Play, &'static mut Layers)>), Allow<Disabled>>;

pub(crate) fn write(mut towline: ResMut<Towline>, mut playing: Playing, mut commands: Commands) {
    for (entity, (one, more)) in &mut playing {
        let node = towline.node(entity);
        let Towline { roster, scene, .. } = &mut *towline;
        let Some(live) = node.and_then(|node| roster.live_layers(scene, node)) else {
            continue;
        };
        let show = |play: &mut Play| {
            let live = live.iter().find(|live| live.layer == play.layer);
            live.map(|live| play.show(live)).is_some()
        };
        if let Some(mut layers) = more {
            layers.bypass_change_detection().0.retain_mut(show);
        }
        if one.is_some_and(|mut play| !show(play.bypass_change_detection())) {
            rewrite::<Play>(&mut commands, entity, None);
        }
    }
}

/// Declares a component that holds one setting of a model, and derefs to it.
macro_rules! model_setting {
    ($(#[$doc:meta])* $name:ident($inner:ty = $default:expr), |$scene:ident, $node:ident, $value:ident| $apply:expr) => {
        $(#[$doc])*
        #[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
        #[reflect(opaque)]
        #[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
        #[component(on_remove = setting_changed::<Self>)]
        #[require(Tracked)]
        pub struct $name(pub $inner);

        derefs!($name.0: $inner);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }

        impl Setting for $name {
            const RESTS: bool = false;
            const NEEDS_MODEL: bool = true;

            fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
                let ($scene, $node) = (&mut at.towline.scene, at.node);
                let $value = value.map(|own| &own.0);
                $apply
            }
        }
    };
}

model_setting! {
    /// Named moments of the model's clips, such as footfalls. Each raises a `Marker` event.
    Markers(towline_host::Markers = Default::default()),
    |scene, node, markers| towline_host::set_markers(scene, node, markers)
}

impl Markers {
    /// From the clip, the seconds into it and the name of each.
    pub fn new<'a>(markers: impl IntoIterator<Item = (&'a str, f64, &'a str)>) -> Self {
        Self(towline_host::Markers::new(markers))
    }
}

model_setting! {
    /// Takes a bone's travel and turn out of the model's clips, and moves the entity by them. See
    /// [`towline::RootMotion`]. The default is that of the first bone.
    RootMotion(towline::RootMotion = towline::RootMotion::new(0)),
    |scene, node, motion| scene.set_root_motion(node, motion.cloned())
}

impl RootMotion {
    /// The motion of this bone, by name or index.
    pub fn new<'a>(bone: impl Into<BoneKey<'a>>) -> Self {
        Self(towline::RootMotion::new(bone))
    }

    /// Leaves the entity where it is, for physics to move by [`Towline::root_step`].
    #[must_use]
    pub fn external(self, external: bool) -> Self {
        Self(self.0.external(external))
    }

    /// With `true` the entity takes each clip's net turn however small, and with `false` no turn.
    #[must_use]
    pub fn turn(self, turn: impl Into<Option<bool>>) -> Self {
        Self(self.0.turn(turn))
    }

    /// Also takes the net rise of each lap, for stairs and ladders.
    #[must_use]
    pub fn height(self, height: bool) -> Self {
        Self(self.0.height(height))
    }
}

model_setting! {
    /// Which way round the model's bones turn from one clip's rotation to another's.
    Blending(towline::model::Blending = Default::default()),
    |scene, node, blending| scene.set_blending(node, blending.copied().unwrap_or_default())
}

impl Blending {
    /// On the side of the rest pose, which suits limbs and not wheels.
    pub const VIA_REST: Self = Self(towline::model::Blending::ViaRest);
}
