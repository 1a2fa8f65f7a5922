use glam::DVec3;

use crate::Pose;
use crate::math::{from_rotation_vector, to_rotation_vector};

/// How a rigid body moves.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Motion {
    /// The point that `linear` is of.
    pub(crate) origin: DVec3,
    pub(crate) linear: DVec3,
    pub(crate) angular: DVec3,
    /// The seconds over which it was measured, or zero.
    pub(crate) span: f64,
}

impl Motion {
    pub(crate) fn between(from: &Pose, to: &Pose, span: f64) -> Self {
        Self {
            origin: to.position,
            linear: (to.position - from.position) / span,
            angular: to_rotation_vector(to.rotation * from.rotation.conjugate()) / span,
            span,
        }
    }

    /// The same motion, told of another point of the body. A measured point went along a chord,
    /// and so agrees with a history of its own.
    pub(crate) fn at(self, origin: DVec3) -> Self {
        let arm = origin - self.origin;
        let swing = match self.span > 0.0 {
            true => (arm - from_rotation_vector(self.angular * -self.span) * arm) / self.span,
            false => self.angular.cross(arm),
        };
        Self {
            origin,
            linear: self.linear + swing,
            ..self
        }
    }

    /// The motion of a body that has been put elsewhere since.
    pub(crate) fn moved_to(self, origin: DVec3) -> Self {
        Self { origin, ..self }
    }

    pub(crate) fn plus(self, [linear, angular]: [DVec3; 2]) -> Self {
        Self {
            linear: self.linear + linear,
            angular: self.angular + angular,
            ..self
        }
    }
}
