//! Where a scene is seen from, and where its light comes from.

use std::str::FromStr;

use towline::glam::{DAffine3, DMat3, DVec3};

use crate::Error;

/// A perspective camera. A row counts as twice as tall as a column is wide.
///
/// The default rests at z = 120 and looks at the origin with +Y up, so that one unit on the plane
/// z = 0 is one column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// From the world to a frame in which the camera looks along −Z.
    pub(crate) view: DAffine3,
    pub(crate) eye: DVec3,
    pub(crate) focal_length: f64,
}

const REST_DISTANCE: f64 = 120.0;

impl Default for Camera {
    fn default() -> Self {
        Self::looking_at(DVec3::Z * REST_DISTANCE, DVec3::ZERO, DVec3::Y)
    }
}

impl Camera {
    /// A camera at `eye` with `target` in the centre of the canvas and `up` toward its top.
    ///
    /// It stays finite when the target is at the eye or straight along `up`.
    pub fn looking_at(
        eye: impl Into<DVec3>,
        target: impl Into<DVec3>,
        up: impl Into<DVec3>,
    ) -> Self {
        let eye = eye.into();
        let back = (eye - target.into()).normalize_or(DVec3::Z);
        let right = up.into().cross(back);
        let right = right.normalize_or(back.any_orthonormal_vector());
        let turn = DMat3::from_cols(right, back.cross(right), back).transpose();
        Self {
            view: DAffine3::from_mat3_translation(turn, -(turn * eye)),
            eye,
            focal_length: REST_DISTANCE,
        }
    }

    /// Sets the distance at which one unit is one column wide (default 120). Longer zooms in.
    #[must_use]
    pub fn focal_length(mut self, columns: f64) -> Self {
        self.focal_length = columns;
        self
    }

    /// Where the camera is, in the world.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }
}

/// A distant light. Its direction is in the camera's frame, so "upper left" stays upper left.
///
/// It parses from the name of a constant in any case, such as `"upper left"` or `"upper-left"`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light(DVec3);

impl Light {
    /// From (−0.5, 0.6, 1). The default.
    pub const UPPER_LEFT: Self = Self(DVec3::new(-0.5, 0.6, 1.0));
    /// From (0.5, 0.6, 1).
    pub const UPPER_RIGHT: Self = Self(DVec3::new(0.5, 0.6, 1.0));
    /// From (−0.5, −0.6, 1).
    pub const LOWER_LEFT: Self = Self(DVec3::new(-0.5, -0.6, 1.0));
    /// From (0.5, −0.6, 1).
    pub const LOWER_RIGHT: Self = Self(DVec3::new(0.5, -0.6, 1.0));
    /// From (−1, 0, 0.5).
    pub const LEFT: Self = Self(DVec3::new(-1.0, 0.0, 0.5));
    /// From (1, 0, 0.5).
    pub const RIGHT: Self = Self(DVec3::new(1.0, 0.0, 0.5));
    /// From (0, 1, 0.5).
    pub const ABOVE: Self = Self(DVec3::new(0.0, 1.0, 0.5));
    /// From (0, −1, 0.5).
    pub const BELOW: Self = Self(DVec3::new(0.0, -1.0, 0.5));
    /// From the viewer: (0, 0, 1).
    pub const FRONT: Self = Self(DVec3::Z);

    /// A light that shines from `direction`: +X is right, +Y up and +Z toward the viewer.
    pub fn from_direction(direction: impl Into<DVec3>) -> Self {
        Self(direction.into())
    }

    /// The unit vector toward the light.
    pub fn direction(self) -> DVec3 {
        self.0.normalize_or(DVec3::Z)
    }
}

impl Default for Light {
    fn default() -> Self {
        Self::UPPER_LEFT
    }
}

impl FromStr for Light {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let letters = name.to_ascii_lowercase().replace([' ', '-', '_'], "");
        Ok(match letters.as_str() {
            "upperleft" => Self::UPPER_LEFT,
            "upperright" => Self::UPPER_RIGHT,
            "lowerleft" => Self::LOWER_LEFT,
            "lowerright" => Self::LOWER_RIGHT,
            "left" => Self::LEFT,
            "right" => Self::RIGHT,
            "above" => Self::ABOVE,
            "below" => Self::BELOW,
            "front" => Self::FRONT,
            _ => return Err(Error::UnknownLight(name.to_owned())),
        })
    }
}
