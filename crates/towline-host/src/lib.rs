//! What towline's adapters all do, written once: which node is which entity, which nodes the scene
//! may move, what an entity's links and clips should say, and commands and events in terms of entities.
//!
//! This crate serves `towline-bevy` and `towline-hecs`, and changes with them. Depend on one of
//! those instead.

mod action;
mod clips;
#[cfg(feature = "serde")]
mod copies;
#[cfg(feature = "serde")]
mod desync;
mod event;
mod fields;
mod handlers;
mod layers;
mod links;
#[cfg(feature = "serde")]
mod parts;
mod rails;
mod rollback;
mod roster;
mod sample;
#[cfg(feature = "serde")]
mod saved;

pub use action::{Action, AsTarget, Handler};
pub use clips::{BlendClip, Markers, Mode, Play, Reference, set_markers};
#[cfg(feature = "serde")]
pub use copies::{Copies, Extract, Insert, Member};
#[cfg(feature = "serde")]
pub use desync::Desync;
pub use event::Event;
pub use links::{despawn_keeping_riders, link_in_rounds};
#[cfg(feature = "serde")]
pub use parts::{Parts, Rows, damaged, key_of};
pub use rails::{set_on_rail, unread_leaders};
pub use rollback::{Restored, Successors};
pub use roster::{Record, Roster, grow_to};
pub use sample::Sample;
#[cfg(feature = "serde")]
pub use saved::{DriverNames, Loaded, Opened, SavedWorld, chosen, model_among};
