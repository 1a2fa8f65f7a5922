//! towline as a Bevy plugin: attachment without ownership, followers, convoys, paths and sockets.
//!
//! Add [`TowlinePlugin`] and insert components. A `Transform` keeps the meaning that Bevy gives
//! it: the plugin reads it after your movement and animation, and writes it before Bevy's
//! propagation.
//!
//! ```
//! # use {bevy_app::prelude::*, bevy_transform::prelude::*};
//! use towline_bevy::game_prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, TransformPlugin, TowlinePlugin::default()));
//!
//! let world = app.world_mut();
//! let ship = world.spawn(Transform::from_xyz(10.0, 0.0, 0.0)).id();
//! let turret = world.spawn((Transform::from_xyz(0.0, 2.0, 0.0), AttachedTo(ship))).id();
//! app.update();
//!
//! // The turret outlives the ship, and stays where it was.
//! app.world_mut().despawn(ship);
//! app.update();
//! let turret = app.world().get::<GlobalTransform>(turret).unwrap();
//! assert_eq!(turret.translation().to_array(), [10.0, 2.0, 0.0]);
//! ```
//!
//! | To | Use |
//! |---|---|
//! | ride another entity or one of its bones | [`AttachedTo`], [`Socket`], [`LocalTransform`], [`Inherit`] |
//! | draw an attached entity with shear | [`GlobalOnly`] |
//! | die with another entity | [`OwnedBy`] |
//! | attach, detach or teleport at run time | [`TowlineCommands`] |
//! | give any other command, now or on an event | [`Action`], [`Handlers`] |
//! | play a model's clips | [`Model`], [`Play`], [`Layers`], [`Markers`], [`RootMotion`] |
//! | track a target | [`Follow`] |
//! | correct a pose or a bone | [`Constraint`], [`Aim`], [`Reach`], [`Feet`] |
//! | swing hair or a tail | [`Spring`] |
//! | drive in convoy | [`Leader`], [`Car`], [`Helm`], [`Gate`], [`Obstacle`] |
//! | run on a track, or be towed | [`Rail`], [`OnRail`], [`Tow`] |
//! | film | [`Boom`], [`Collider`], [`BlendTo`] |
//! | fly to a moving target | [`Path`], [`Paths`], [`Target`], [`Surface`] |
//! | keep in a pool | [`Resting`] |
//! | go far from the origin | [`Origin`], [`OriginAnchor`] |
//! | roll back | [`Towline::snapshot`], [`Towline::restore`] |
//! | copy in mid-motion | Bevy's cloning, [`Towline::extract`], [`Towline::stow`] |
//! | save, or join late | [`Towline::save`], [`Towline::load`] |
//! | show a server's entities | [`Remote`], [`Towline::sample`], [`Towline::playback`] |
//! | find out why | [`Towline::explain`], [`Towline::desync`] |
//! | hear what happened | [`TowlineEvent`] |
//! | ask for exact or past poses | [`Towline`], [`RecordHistory`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `asset`, on by default | `Model::load` and `ModelAsset`, through Bevy's asset server |
//! | `gizmos` | `TowlineGizmosPlugin`, which draws links, targets, limits, rails, trails and colliders |

mod actions;
mod arrivals;
mod cameras;
mod cloning;
mod commands;
mod convert;
mod copies;
mod drivers;
mod edits;
mod event;
mod fields;
mod follow;
#[cfg(feature = "gizmos")]
mod gizmos;
mod global_only;
mod inbox;
mod inherit;
mod interpolate;
mod kinds;
mod last_in_set;
mod links;
mod mirror;
mod models;
mod network;
mod origin;
mod path;
mod place;
mod plugin;
mod rails;
mod read;
mod relink;
mod relinking;
mod resting;
mod rig_input;
mod rigs;
mod rollback;
mod saved;
mod slots;
mod sockets;
mod target;
pub mod templates;
mod write;

pub use actions::{Action, Handler, Handlers};
pub use arrivals::Stowage;
pub use cameras::{BlendTo, Boom, BoomProbe};
pub use commands::TowlineCommands;
pub use copies::{Extract, Insert};
pub use drivers::{
    Car, Collider, Gate, Helm, Leader, Nose, Obstacle, RecordHistory, Surface, Velocity,
};
pub use event::TowlineEvent;
pub use follow::Follow;
#[cfg(feature = "gizmos")]
pub use gizmos::{TowlineGizmos, TowlineGizmosPlugin};
pub use global_only::GlobalOnly;
pub use inherit::Inherit;
pub use interpolate::NoInterpolation;
pub use links::{AttachedTo, Attachments, LocalTransform, OwnedBy, Owns, Socket, Tracked};
pub use mirror::Towline;
#[cfg(feature = "asset")]
pub use models::asset::ModelAsset;
pub use models::clips::{Blending, Layers, Markers, Play, RootMotion};
pub use models::{Model, ModelSprings};
pub use network::{Desync, Remote, Sample};
pub use origin::{IgnoreOrigin, Origin, OriginAnchor, OriginMoved};
pub use path::{Path, PathEnded, Paths};
pub use plugin::{TowlinePlugin, TowlineSystems};
pub use rails::{Ends, OnRail, Rail, Tow};
pub use resting::Resting;
pub use rig_input::RigInput;
pub use rigs::{Aim, Aims, Constraint, Constraints, Feet, Reach, Reaches, Spring, Springs};
pub use rollback::{Restored, TowlineSnapshot};
pub use saved::{Loaded, SavedWorld};
pub use sockets::Rider;
pub use target::Target;
pub use towline::BlendPoint;
pub use towline::model::ClipsFrom;
pub use towline::{
    self, Axes, Axis, Ease, EventKind, Keep, Playback, RailCurve, RailEnds, RigKind, Spot, Tween,
};
pub use towline_host::{BlendClip, Mode, Reference};

use kinds::Kind;

/// Every component that a game writes. A line here has it read, rested, reflected and rolled back.
const KINDS: &[Kind] = &[
    Kind::plain::<Tracked>(),
    Kind::link::<AttachedTo>(),
    Kind::plain::<Socket>(),
    Kind::plain::<LocalTransform>(),
    Kind::link::<OwnedBy>(),
    Kind::plain::<Rider>(),
    Kind::plain::<Resting>(),
    Kind::plain::<NoInterpolation>(),
    Kind::plain::<GlobalOnly>(),
    Kind::plain::<PathEnded>(),
    Kind::plain::<RigInput>(),
    Kind::plain::<OriginAnchor>(),
    Kind::setting::<Path>(),
    Kind::setting::<Paths>(),
    Kind::setting::<Handlers>(),
    Kind::setting::<Model>(),
    Kind::setting::<Nose>(),
    Kind::setting::<Surface>(),
    Kind::setting::<Gate>(),
    Kind::setting::<Obstacle>(),
    Kind::setting::<RecordHistory>(),
    Kind::setting::<Leader>(),
    Kind::setting::<Car>(),
    Kind::setting::<Rail>(),
    Kind::setting::<Collider>(),
    Kind::setting::<BlendTo>(),
    Kind::editable::<Inherit>(),
    Kind::editable::<Blending>(),
    Kind::editable::<Markers>(),
    Kind::editable::<RootMotion>(),
    Kind::editable::<Play>(),
    Kind::editable::<Layers>(),
    Kind::editable::<Velocity>(),
    Kind::editable::<Helm>(),
    Kind::editable::<OnRail>(),
    Kind::editable::<Tow>(),
    Kind::editable::<Boom>(),
    Kind::editable::<Follow>(),
    Kind::editable::<Remote>(),
    Kind::editable::<Constraint>(),
    Kind::editable::<Constraints>(),
    Kind::editable::<Reach>(),
    Kind::editable::<Reaches>(),
    Kind::editable::<Aim>(),
    Kind::editable::<Aims>(),
    Kind::editable::<Feet>(),
    Kind::editable::<Spring>(),
    Kind::editable::<Springs>(),
    Kind::setting::<ModelSprings>(),
];

/// What a game needs, with no name that is in Bevy's, Avian's or Rapier's prelude. For that
/// [`Velocity`] is `TowVelocity` here, [`Ease`] is `TowEase` and [`Collider`] is `BoomCollider`.
/// [`Mode`], [`Reference`] and [`Blending`] begin with `Clip`.
pub mod game_prelude {
    #[cfg(feature = "asset")]
    pub use crate::ModelAsset;
    pub use crate::{
        Action, Aim, Aims, AttachedTo, Attachments, BlendClip, BlendTo, Blending as ClipBlending,
        Boom, BoomProbe, Car, Collider as BoomCollider, Constraint, Constraints, Ease as TowEase,
        EventKind, Feet, Follow, Gate, GlobalOnly, Handler, Handlers, Helm, IgnoreOrigin, Inherit,
        Keep, Layers, Leader, LocalTransform, Markers, Mode as ClipMode, Model, ModelSprings,
        NoInterpolation, Nose, Obstacle, OnRail, Origin, OriginAnchor, OriginMoved, OwnedBy, Owns,
        Path, PathEnded, Paths, Play, Rail, RailCurve, RailEnds, Reach, Reaches, RecordHistory,
        Reference as ClipReference, Remote, Resting, Rider, RigInput, RigKind, RootMotion, Socket,
        Spot, Spring, Springs, Surface, Target, Tow, Towline, TowlineCommands, TowlineEvent,
        TowlinePlugin, TowlineSnapshot, TowlineSystems, Tracked, Tween, Velocity as TowVelocity,
    };
    #[cfg(feature = "gizmos")]
    pub use crate::{TowlineGizmos, TowlineGizmosPlugin};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy-models.md")]
struct ManualOfModels;
