//! What towline's adapters all do, written once: which node is which entity, which nodes the scene
//! may move, what an entity's links and clips should say, and commands and events in terms of entities.
//!
//! This crate serves `towline-bevy` and `towline-hecs`, and changes with them. Depend on one of
//! those instead.

mod action;
mod clips;
mod event;
mod fields;
mod handlers;
mod layers;
mod links;
mod rails;
mod rollback;
mod roster;

pub use action::{Action, AsTarget, Handler};
pub use clips::{Markers, Mode, Play, Reference, set_markers};
pub use event::Event;
pub use links::{despawn_keeping_riders, link_in_rounds};
pub use rails::{set_on_rail, unread_leaders};
pub use rollback::{Restored, Successors};
pub use roster::{Record, Roster, grow_to};
