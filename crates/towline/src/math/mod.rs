//! Trigonometry and random numbers that give the same bits on every platform.
//!
//! The standard library's and glam's versions call the platform's maths library, whose last bit
//! varies. Use these for values that go into a scene that must replay exactly.

pub(crate) mod lanes;

mod axes;
mod channels;
mod fit;
mod matrix;
mod pose;
mod rng;
mod rotation;

pub use rng::Rng;
pub use rotation::{axis_angle, from_rotation_vector, slerp, to_rotation_vector};

pub(crate) use axes::look;
pub(crate) use channels::Channels;
pub(crate) use fit::{Mirror, fit};
pub(crate) use matrix::{Inverse, Matrix, determinant, inverted};
pub(crate) use rotation::{UNIT_TOLERANCE, arc, arc_about, is_unit, slerp_via, unit, unit_or};

/// The types that the crate root exports.
pub(crate) mod types {
    pub use super::axes::{Axes, Axis};
    pub use super::fit::Fit;
    pub use super::lanes::Kernel;
    pub use super::pose::Pose;
}

/// The sine and cosine of an angle in radians.
#[inline]
pub fn sin_cos(angle: f64) -> (f64, f64) {
    libm::sincos(angle)
}

/// The angle from +X to the point `(x, y)`, from −π to π.
#[inline]
pub fn atan2(y: f64, x: f64) -> f64 {
    libm::atan2(y, x)
}

/// Two to the given power.
#[inline]
pub fn exp2(power: f64) -> f64 {
    libm::exp2(power)
}
