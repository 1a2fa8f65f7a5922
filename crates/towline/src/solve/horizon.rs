//! Rotations as a yaw, a tilt of the horizon and a pitch, which mix without tipping a level camera.

use glam::{DMat3, DQuat, DVec3};

use crate::math::{atan2, axis_angle};

/// The world's axes and a camera's own, each as the rotation from side, top and nose.
pub(crate) struct Horizon {
    compass: DQuat,
    body: DQuat,
}

impl Horizon {
    pub(crate) fn new(compass: &DMat3, body: &DMat3) -> Self {
        Self {
            compass: DQuat::from_mat3(compass),
            body: DQuat::from_mat3(body),
        }
    }

    /// The yaw about up, the tilt about the nose and the pitch about the side, from the outermost turn
    /// to the innermost. In that order they hold for a camera that looks straight down.
    pub(crate) fn angles(&self, rotation: DQuat) -> DVec3 {
        let axes = DMat3::from_quat(self.compass.conjugate() * rotation * self.body);
        let side = axes.x_axis;
        DVec3::new(
            atan2(-side.z, side.x),
            atan2(side.y, side.with_y(0.0).length()),
            atan2(-axes.z_axis.y, axes.y_axis.y),
        )
    }

    pub(crate) fn rotation(&self, angles: DVec3) -> DQuat {
        let turn = axis_angle(DVec3::Y, angles.x)
            * axis_angle(DVec3::Z, angles.y)
            * axis_angle(DVec3::X, angles.z);
        self.compass * turn * self.body.conjugate()
    }
}
