//! What towline's adapters all do, written once: which node is which entity, which nodes the scene
//! may move, what an entity's link components should say, and events in terms of entities.
//!
//! This crate serves `towline-bevy` and `towline-hecs`, and changes with them. Depend on one of
//! those instead.

mod event;
mod fields;
mod links;
mod rails;
mod rollback;
mod roster;

pub use event::Event;
pub use links::{despawn_keeping_riders, link_in_rounds};
pub use rails::{set_on_rail, unread_leaders};
pub use rollback::{Restored, Successors};
pub use roster::{Record, Roster, grow_to};
