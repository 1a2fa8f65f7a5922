//! towline for a [`hecs::World`]: attachment without ownership, followers, convoys, paths and
//! sockets.
//!
//! Give entities a [`LocalPose`] and any other components of this crate, call [`Towline::step`]
//! after your own movement, and draw from [`WorldPose`]. Nothing is registered or announced: edit,
//! remove and despawn as you would anyway.
//!
//! ```
//! use towline_hecs::{LocalPose, Parent, Towline, WorldPose};
//!
//! let mut world = hecs::World::new();
//! let mut towline = Towline::new();
//! let ship = world.spawn((LocalPose::at(10.0, 0.0, 0.0),));
//! let turret = world.spawn((LocalPose::at(0.0, 2.0, 0.0), Parent(ship)));
//! towline.step(&mut world, 1.0 / 60.0)?;
//!
//! // The turret outlives the ship, and stays where it was.
//! world.despawn(ship)?;
//! towline.step(&mut world, 1.0 / 60.0)?;
//! assert_eq!(world.get::<&WorldPose>(turret)?.position().to_array(), [10.0, 2.0, 0.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A 2D game that only needs things to follow other things can use [`flat`] alone.

mod calls;
mod cameras;
mod clips;
#[cfg(feature = "serde")]
mod copies;
mod drivers;
mod fields;
pub mod flat;
mod goal;
mod handlers;
mod links;
mod mirror;
mod network;
mod pose;
mod rails;
mod ranks;
mod read;
mod rigs;
mod rollback;
#[cfg(feature = "serde")]
mod saved;
mod settings;
mod write;

pub use clips::{Layers, ModelSprings};
#[cfg(feature = "serde")]
pub use copies::{Extract, Insert};
pub use drivers::{Boom, Car, Follow, Tow};
pub use goal::Goal;
pub use handlers::{Action, Handler, Handlers};
pub use links::{Name, Owner, Parent, Socket};
pub use mirror::{Event, Towline};
#[cfg(feature = "serde")]
pub use network::Desync;
pub use network::Sample;
pub use pose::{LocalPose, WorldPose};
pub use rails::OnRail;
pub use rigs::{Aim, Aims, Constraint, Constraints, Feet, Reach, Reaches, Spring, Springs};
pub use rollback::{Restored, Snapshot};
#[cfg(feature = "serde")]
pub use saved::{Loaded, SavedWorld};
pub use towline::BlendPoint;
pub use towline::model::{Blending, ClipsFrom};
pub use towline::{
    self, Attach, Axes, Axis, Collider, Ease, Error, EventKind, Gate, Helm, Inherit, Keep, Model,
    Obstacle, Path, Playback, Pose, Probe, Rail, RailCurve, RailEnds, Remote, RigKind, RootMotion,
    Spot, Surface, Target, Trail, Tween, Velocity, glam,
};
pub use towline_host::{BlendClip, Markers, Mode, Play, Reference};

use settings::Kind;

/// Read after poses and links, because a follower remembers where its target starts.
const DRIVERS: &[Kind] = &[
    Kind::of::<Axes>(),
    Kind::MODEL,
    Kind::of::<Blending>(),
    Kind::of::<Markers>(),
    Kind::of::<RootMotion>(),
    Kind::of::<Play>(),
    Kind::of::<Layers>(),
    Kind::of::<Surface>(),
    Kind::of::<Gate>(),
    Kind::of::<Obstacle>(),
    Kind::of::<Velocity>(),
    Kind::of::<Helm>(),
    Kind::of::<Trail>(),
    Kind::of::<Car>(),
    Kind::of::<Rail>(),
    Kind::of::<OnRail>(),
    Kind::of::<Tow>(),
    Kind::of::<Collider>(),
    Kind::of::<Boom>(),
    Kind::of::<Follow>(),
    Kind::of::<Remote>(),
    Kind::of::<Constraint>(),
    Kind::of::<Constraints>(),
    Kind::of::<Reach>(),
    Kind::of::<Reaches>(),
    Kind::of::<Aim>(),
    Kind::of::<Aims>(),
    Kind::of::<Feet>(),
    Kind::of::<Spring>(),
    Kind::of::<Springs>(),
    Kind::of::<ModelSprings>(),
    Kind::of::<Handlers>(),
];

#[cfg(doctest)]
#[doc = include_str!("../../../docs/hecs.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/network.md")]
struct ManualOfNetworks;
