//! Every driver crossed with every circumstance, judged by what a user would see.
//!
//! A new driver adds a row to `DRIVERS`, and every test here then holds it to the same promises.

// The expected values use the platform's trigonometry on purpose: it is not the code under test.
#![allow(clippy::disallowed_methods)]

mod copies;
mod drivers;
mod placing;
mod planar;
mod promises;
mod resuming;
mod stage;
#[allow(
    dead_code,
    unused_imports,
    reason = "these are shared with the drivers' own tests"
)]
#[path = "../drivers/support.rs"]
mod support;
mod targets;
mod tracks;
