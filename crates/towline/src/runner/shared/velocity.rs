use glam::{DVec2, DVec3};

use crate::error::{Result, finite_vector};
use crate::math::from_rotation_vector;
use crate::runner::Copying;
use crate::{NodeId, Pose};

/// How fast a node moves and turns, in its parent's frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Velocity {
    linear: DVec3,
    angular: DVec3,
    external: bool,
}

impl Velocity {
    /// Units a second, and the axis of turning times radians a second.
    pub fn new(linear: impl Into<DVec3>, angular: impl Into<DVec3>) -> Self {
        Self {
            linear: linear.into(),
            angular: angular.into(),
            external: false,
        }
    }

    /// Units a second in the plane z = 0, and radians a second about Z.
    pub fn new_2d(linear: impl Into<DVec2>, angular: f64) -> Self {
        Self::new(linear.into().extend(0.0), DVec3::new(0.0, 0.0, angular))
    }

    /// An external velocity moves nothing: followers read it and a helm writes it, but the host's physics moves the body.
    #[must_use]
    pub fn external(self, external: bool) -> Self {
        Self { external, ..self }
    }

    /// Units a second.
    pub fn linear(&self) -> DVec3 {
        self.linear
    }

    /// The axis of turning times radians a second.
    pub fn angular(&self) -> DVec3 {
        self.angular
    }

    /// Whether the host moves the body.
    pub fn is_external(&self) -> bool {
        self.external
    }

    pub(super) fn copy(&mut self, node: NodeId, copying: &mut Copying<'_>) {
        let moved = copying.local_move(node);
        // The new frame may have another scale.
        let linear = moved.jump.direction(self.linear);
        if !moved.is_none() && linear.is_finite() {
            self.linear = linear;
        }
        moved.direction(&mut self.angular);
    }

    pub(crate) fn validate(&self) -> Result {
        finite_vector("velocity", self.linear)?;
        finite_vector("angular velocity", self.angular)
    }

    #[inline]
    pub(crate) fn advance(&self, pose: &Pose, dt: f64) -> Pose {
        let mut next = Pose {
            position: pose.position + self.linear * dt,
            ..*pose
        };
        if self.angular != DVec3::ZERO {
            next.rotation = from_rotation_vector(self.angular * dt) * pose.rotation;
        }
        next
    }
}

crate::saved::stored_as!(pub v1::Velocity for Velocity { linear, angular, external });
