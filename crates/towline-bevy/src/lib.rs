//! towline as a Bevy plugin: attachment without ownership, followers, convoys, paths and sockets.
//!
//! Add [`TowlinePlugin`] and insert components. A `Transform` keeps the meaning that Bevy gives
//! it: the plugin reads it after your movement and animation, and writes it before Bevy's
//! propagation.
//!
//! ```
//! # use {bevy_app::prelude::*, bevy_transform::prelude::*};
//! use towline_bevy::prelude::*;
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
//! | ride another entity or one of its bones | [`AttachedTo`], [`Socket`], [`LocalTransform`] |
//! | die with another entity | [`OwnedBy`] |
//! | attach, detach or teleport at run time | [`TowlineCommands`] |
//! | track a target | [`Follow`] |
//! | drive in convoy | [`Leader`], [`Car`], [`Helm`], [`Gate`], [`Obstacle`] |
//! | fly to a moving target | [`Path`], [`Target`], [`Surface`] |
//! | hear what happened | [`TowlineEvent`] |
//! | ask for exact or past poses | [`Towline`], [`RecordHistory`] |

mod commands;
mod convert;
mod drivers;
mod event;
mod follow;
mod inbox;
mod interpolate;
mod links;
mod mirror;
mod path;
mod place;
mod plugin;
mod read;
mod relink;
mod write;

pub use commands::TowlineCommands;
pub use drivers::{Car, Gate, Helm, Leader, Nose, Obstacle, RecordHistory, Surface, Velocity};
pub use event::TowlineEvent;
pub use follow::Follow;
pub use interpolate::NoInterpolation;
pub use links::{AttachedTo, Attachments, LocalTransform, OwnedBy, Owns, Socket, Tracked};
pub use mirror::Towline;
pub use path::{Path, Target};
pub use plugin::{TowlinePlugin, TowlineSystems};
pub use towline::{self, Axes, Axis, Ease, EventKind, Keep, Spot, Tween};

/// The settings that can be edited in place, and so have to be watched. The others have hooks.
const EDITABLE: &[fn(&mut bevy_ecs::world::World) -> bevy_ecs::error::Result] = &[
    read::changes_to::<Velocity>,
    read::changes_to::<Helm>,
    read::changes_to::<Follow>,
];

/// What a game needs. [`Ease`] is left out, because Bevy has a trait of that name.
pub mod prelude {
    pub use crate::{
        AttachedTo, Attachments, Car, EventKind, Follow, Gate, Helm, Keep, Leader, LocalTransform,
        NoInterpolation, Nose, Obstacle, OwnedBy, Owns, Path, RecordHistory, Socket, Spot, Surface,
        Target, Towline, TowlineCommands, TowlineEvent, TowlinePlugin, TowlineSystems, Tracked,
        Tween, Velocity,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
