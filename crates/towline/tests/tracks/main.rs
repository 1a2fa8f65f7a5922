//! Rails, towing, booms and blends.

// The expected values use the platform's trigonometry on purpose: it is not the code under test.
#![allow(clippy::disallowed_methods)]

mod blends;
mod booms;
mod rails;
mod riders;
#[allow(
    dead_code,
    unused_imports,
    reason = "these are shared with the drivers' own tests"
)]
#[path = "../drivers/support.rs"]
mod support;
mod towing;
mod walls;
