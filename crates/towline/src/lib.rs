//! Everything that follows something else in a game or a simulation: a wheel on a car, a sword in
//! an animated hand, a convoy behind its leader. In f64, never a frame late, and bit for bit the
//! same on every machine.
//!
//! ```
//! use towline::{Pose, Scene};
//!
//! let mut scene = Scene::new();
//! let car = scene.spawn(Pose::IDENTITY)?;
//! let wheel = scene.spawn_child(car, Pose::at(1.0, 0.0, 0.0))?;
//! scene.set_position(car, [10.0, 0.0, 0.0])?;
//! assert_eq!(scene.world_position(wheel), Some([11.0, 0.0, 0.0].into()));
//! # Ok::<(), towline::Error>(())
//! ```
//!
//! Start at [`Scene`]. A node in it may have a **parent** (where it is), an **owner** (how long it
//! lives) and **drivers** that move it on each [`Scene::step`]: a [`Velocity`], [`Helm`],
//! [`Tween`], [`Path`], [`Follow`], [`Car`], [`OnRail`], [`Tow`], [`Boom`] or a [`CustomDriver`] of your own. A [`Constraint`],
//! [`Feet`], [`Reach`], [`Aim`] or [`Spring`] then corrects the result.
//!
//! # Conventions
//!
//! Space is right-handed, with +Y up and noses along +Z unless [`Axes`] say otherwise. Angles are
//! radians and times are seconds. A world pose is the parent's world pose × the local pose. 2D is
//! the xy plane, turning about Z, with z for layers in a [planar](Scene::set_planar) scene.
//!
//! A read gives `None` for a node that is dead or lacks what was asked for. A write gives an
//! [`Error`] for a dead node or a number that is not finite, and then changes nothing. A setter
//! that takes `impl Into<Option<T>>` removes on `None`.
//!
//! A driver's options are public fields, each with a builder of the same name: `boom.yaw` reads what
//! `boom.yaw(0.5)` sets. They are checked when they are given to the scene.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `parallel` | Large updates, exports, crowds and batches of followers on rayon's threads |
//! | `serde` | Saved states |
//! | `mint` | mint's vectors and quaternions wherever glam's are taken |

// A driver whose types are not exported below must not compile.
#![deny(unnameable_types)]

#[doc(hidden)]
pub mod fields;
pub mod math;
pub mod model;
pub mod rig;

mod attach;
mod backlog;
mod builder;
mod command;
mod drivers;
mod error;
mod event;
mod explanation;
mod hierarchy;
mod id;
mod labels;
mod open_serde;
mod runner;
mod saved;
mod scene;
mod solve;
mod store;

pub use glam;

pub use attach::Attach;
pub use backlog::{BACKLOG_LIMIT, Backlog};
pub use builder::TreeBuilder;
pub use command::{Command, Handler, Keep, RigKind};
pub use drivers::boom::Boom;
pub use drivers::clips::{BoneStamp, Marker, Playback, RootMotion};
#[doc(hidden)]
pub use drivers::custom::TakenDrivers;
pub use drivers::custom::{CustomDriver, DriverContext};
pub use drivers::follow::{Follow, FollowExtras};
pub use drivers::helm::{Gate, Helm, Obstacle};
pub use drivers::path::Path;
pub use drivers::rail::{OnRail, RailEnds};
pub use drivers::remote::{Remote, Sample};
pub use drivers::rigs::{Aim, Constraint, Feet, Reach, Spring};
pub use drivers::tow::Tow;
pub use drivers::trail::Car;
pub use drivers::tween::{Tween, TweenMotion};
pub use error::Error;
pub use event::{Event, EventKind, PlayingClip, Warning};
pub use explanation::{AimState, Explanation, Idle, Mover};
pub use hierarchy::{Change, Export, Inherit};
pub use id::NodeId;
pub use math::types::{Axes, Axis, Fit, Kernel, Pose};
pub use model::{BlendClip, BlendPoint, BoneMask, ClipSample, Model, ModelError, Play};
pub use runner::{Collider, Probe, Target, Trail, Velocity};
#[cfg(feature = "serde")]
#[doc(hidden)]
pub use scene::SavedValue;
pub use scene::{
    Casting, Extract, Insert, Interpolated, Interpolator, Scene, Snapshot, Tree, Walk,
};
#[cfg(feature = "serde")]
pub use scene::{Difference, SavedScene};
pub use solve::{Ease, History, Rail, RailCurve, Route, Shape, Spot, Surface};

/// The release of this library. Peers that must agree to the bit have to run the same one.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Compiles and runs the snippets of the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../README.md")]
    struct Readme;
    #[doc = include_str!("../../../docs/choosing.md")]
    struct Choosing;
    #[doc = include_str!("../../../docs/hierarchy.md")]
    struct Hierarchy;
    #[doc = include_str!("../../../docs/follow.md")]
    struct Follow;
    #[doc = include_str!("../../../docs/paths.md")]
    struct Paths;
    #[doc = include_str!("../../../docs/trails.md")]
    struct Trails;
    #[doc = include_str!("../../../docs/drivers.md")]
    struct Drivers;
    #[doc = include_str!("../../../docs/cameras.md")]
    struct Cameras;
    #[doc = include_str!("../../../docs/copies.md")]
    struct Copies;
    #[doc = include_str!("../../../docs/planar.md")]
    struct Planar;
    #[doc = include_str!("../../../docs/rails.md")]
    struct Rails;
    #[doc = include_str!("../../../docs/remote.md")]
    struct Remote;
    #[doc = include_str!("../../../docs/springs.md")]
    struct Springs;
    #[cfg(feature = "serde")]
    #[doc = include_str!("../../../docs/debugging.md")]
    struct Debugging;
}
