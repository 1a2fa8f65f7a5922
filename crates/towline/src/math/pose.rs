use glam::{DAffine3, DQuat, DVec3};

use super::rotation::{UNIT_TOLERANCE, unit_error};
use super::{Matrix, Mirror, atan2, axis_angle, fit, unit};
use crate::Fit;
use crate::error::{Result, finite_vector};

/// Where something is: scaled first, then turned, then moved.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Pose {
    /// The origin.
    pub position: DVec3,
    /// The turn. A scene brings it to unit length when it is written.
    pub rotation: DQuat,
    /// The size along each of the body's own axes. It may be zero or negative.
    pub scale: DVec3,
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Pose {
    /// At the origin, unturned, at full size.
    pub const IDENTITY: Self = Self::at(0.0, 0.0, 0.0);

    /// A pose from its parts.
    #[inline]
    pub fn new(
        position: impl Into<DVec3>,
        rotation: impl Into<DQuat>,
        scale: impl Into<DVec3>,
    ) -> Self {
        Self {
            position: position.into(),
            rotation: rotation.into(),
            scale: scale.into(),
        }
    }

    /// At a point, unturned, at full size.
    #[inline]
    pub const fn at(x: f64, y: f64, z: f64) -> Self {
        Self {
            position: DVec3::new(x, y, z),
            rotation: DQuat::IDENTITY,
            scale: DVec3::ONE,
        }
    }

    /// At a point of the plane z = 0.
    #[inline]
    pub const fn at_2d(x: f64, y: f64) -> Self {
        Self::at(x, y, 0.0)
    }

    /// The same pose with another rotation.
    #[inline]
    #[must_use]
    pub fn with_rotation(self, rotation: impl Into<DQuat>) -> Self {
        Self {
            rotation: rotation.into(),
            ..self
        }
    }

    /// The same pose, with a rotation of `angle` about Z in place of its own.
    #[inline]
    #[must_use]
    pub fn with_angle(self, angle: f64) -> Self {
        self.with_rotation(axis_angle(DVec3::Z, angle))
    }

    /// The same pose with another scale.
    #[inline]
    #[must_use]
    pub fn with_scale(self, scale: impl Into<DVec3>) -> Self {
        Self {
            scale: scale.into(),
            ..self
        }
    }

    /// The rotation about Z, from −π to π: where the body's X axis points, seen along Z.
    pub fn angle(&self) -> f64 {
        let x_axis = self.rotation * DVec3::X;
        atan2(x_axis.y, x_axis.x)
    }

    /// The pose as a matrix.
    #[inline]
    pub fn to_affine(&self) -> DAffine3 {
        Matrix::from_pose(self).to_affine()
    }

    /// The pose nearest to a matrix. It is never NaN, and a mirror goes on the axis that leaves the least rotation.
    pub fn fit(matrix: DAffine3) -> Fit {
        fit(&Matrix::from_affine(&matrix), Mirror::NONE)
    }

    /// The ten numbers, in the order of the fields.
    #[inline(always)]
    pub(crate) fn numbers(&self) -> [f64; 10] {
        let (p, q, s) = (self.position, self.rotation, self.scale);
        [p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z]
    }

    /// A quick test that most poses pass: finite, of unit rotation and of positive scale.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        let (p, s) = (self.position, self.scale);
        // Unlike `f64::min` this is one instruction. The sum shows any NaN that it loses.
        let min = |a: f64, b: f64| if a < b { a } else { b };
        let zero_if_finite = ((p.x + s.x) + (p.y + s.y) + (p.z + s.z)) * 0.0;
        let error = unit_error(self.rotation) + zero_if_finite;
        error.abs() <= UNIT_TOLERANCE && min(min(s.x, s.y), s.z) > 0.0
    }

    /// The pose as a scene stores it.
    #[inline]
    pub(crate) fn checked(self) -> Result<Self> {
        if self.is_plain() {
            return Ok(self);
        }
        finite_vector("position", self.position)?;
        finite_vector("scale", self.scale)?;
        Ok(Self {
            rotation: unit(self.rotation)?,
            ..self
        })
    }
}
