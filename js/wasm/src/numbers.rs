//! Poses and matrices as lists of numbers. A pose is ten: position, rotation and scale.

use towline::Pose;
use towline::glam::{DAffine3, DMat4, DQuat, DVec3, dvec3};

pub trait ToNumbers {
    fn to_numbers(self) -> Vec<f64>;
}

impl ToNumbers for DVec3 {
    fn to_numbers(self) -> Vec<f64> {
        self.to_array().into()
    }
}

impl ToNumbers for Pose {
    fn to_numbers(self) -> Vec<f64> {
        let (position, scale) = (self.position.to_array(), self.scale.to_array());
        [&position[..], &self.rotation.to_array(), &scale].concat()
    }
}

impl ToNumbers for DAffine3 {
    fn to_numbers(self) -> Vec<f64> {
        DMat4::from(self).to_cols_array().into()
    }
}

#[inline]
pub fn pose(&[x, y, z, qx, qy, qz, qw, sx, sy, sz]: &[f64; 10]) -> Pose {
    Pose {
        position: dvec3(x, y, z),
        rotation: DQuat::from_xyzw(qx, qy, qz, qw),
        scale: dvec3(sx, sy, sz),
    }
}

pub fn matrix(numbers: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(numbers))
}
