//! The stored formats, and the way from each version to today's.
//!
//! No live type derives serde. Each has a [`Form`], which is declared beside it.

#[cfg(feature = "serde")]
mod form;
mod macros;
#[cfg(feature = "serde")]
mod migrate;
#[cfg(feature = "serde")]
pub(crate) mod v1;
#[cfg(feature = "serde")]
mod versions;

#[cfg(feature = "serde")]
pub(crate) use form::{Form, Nothing, Rows};
pub(crate) use macros::{open_serde, stored, stored_as};
#[cfg(feature = "serde")]
pub(crate) use versions::since_v3;
