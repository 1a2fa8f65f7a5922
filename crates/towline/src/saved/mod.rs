//! The stored formats, and the way from each version to today's.
//!
//! No live type derives serde. Each has a [`Form`]: a driver's is declared beside it, and those
//! of the layers below the drivers are here.

#[cfg(feature = "serde")]
mod form;
mod macros;
#[cfg(feature = "serde")]
mod migrate;
#[cfg(feature = "serde")]
mod nodes;
#[cfg(feature = "serde")]
pub(crate) mod v1;
#[cfg(feature = "serde")]
mod values;
#[cfg(feature = "serde")]
mod versions;

#[cfg(feature = "serde")]
pub(crate) use form::{Emptiable, Form, Nothing, Rows};
pub(crate) use macros::{stored, stored_as};
#[cfg(feature = "serde")]
pub(crate) use versions::since_v3;
