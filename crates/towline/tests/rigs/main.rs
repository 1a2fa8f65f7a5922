//! Carrying and rigs, through the public API. Expected values are worked by hand or come from
//! geometry that is not the solvers' own.

// The expected values use the platform's trigonometry on purpose: it is not the code under test.
#![allow(clippy::disallowed_methods)]

mod aims;
mod carrying;
mod constraints;
mod feet;
mod inputs;
mod limbs;
mod model_springs;
mod past;
mod riding;
mod spread;
mod springs;
#[allow(
    dead_code,
    unused_imports,
    reason = "these are shared with the drivers' own tests"
)]
#[path = "../drivers/support.rs"]
mod support;
