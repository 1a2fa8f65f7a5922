//! Between Bevy's f32 transforms and towline's f64 poses.

use bevy_math::{DMat3, DQuat, DVec3, Quat, Vec3, Vec3A};
use bevy_transform::components::Transform;
use towline::Pose;

#[inline(always)]
pub(crate) fn to_pose(transform: &Transform) -> Pose {
    Pose::new(
        transform.translation.as_dvec3(),
        widen(transform.rotation),
        transform.scale.as_dvec3(),
    )
}

impl From<crate::LocalTransform> for Pose {
    fn from(local: crate::LocalTransform) -> Self {
        to_pose(&local)
    }
}

#[inline]
pub(crate) fn to_transform(pose: &Pose) -> Transform {
    Transform {
        translation: pose.position.as_vec3(),
        rotation: pose.rotation.as_quat(),
        scale: pose.scale.as_vec3(),
    }
}

/// `pose` with the numbers that were edited between `before` and `after`. The others keep their
/// f64 precision.
#[inline]
pub(crate) fn with_edits(mut pose: Pose, before: &Transform, after: &Transform) -> Pose {
    let merge =
        |kept, before: Vec3, after: Vec3| DVec3::select(after.cmpne(before), after.into(), kept);
    pose.position = merge(pose.position, before.translation, after.translation);
    pose.scale = merge(pose.scale, before.scale, after.scale);
    if after.rotation != before.rotation {
        pose.rotation = widen(after.rotation);
    }
    pose
}

/// Copies to `onto` the numbers that differ between `before` and `after`. A rotation goes whole.
#[inline]
pub(crate) fn copy_edits(onto: &mut Transform, before: &Transform, after: &Transform) {
    let merge = |kept, before, after: Vec3| Vec3::select(after.cmpne(before), after, kept);
    onto.translation = merge(onto.translation, before.translation, after.translation);
    onto.scale = merge(onto.scale, before.scale, after.scale);
    if after.rotation != before.rotation {
        onto.rotation = after.rotation;
    }
}

/// `pose` in f32. The scene normalises rotations, so one that came from `source` is given back with
/// its own bits: otherwise a resting entity would seem to have turned.
#[inline]
pub(crate) fn round_trip(pose: &Pose, source: &Transform) -> Transform {
    let mut transform = to_transform(pose);
    if transform.rotation != source.rotation && is_normalised(pose.rotation, source.rotation) {
        transform.rotation = source.rotation;
    }
    transform
}

/// A unit `Quat` is of unit length only to f32 rounding. Two terms of the series for `1 / √x` mend
/// that without a root or a division, and any other length is left to the scene.
#[inline]
pub(crate) fn widen(rotation: Quat) -> DQuat {
    let rotation = rotation.as_dquat();
    let excess = rotation.length_squared() - 1.0;
    match excess.abs() < 1e-6 {
        true => rotation * (1.0 - excess * (0.5 - 0.375 * excess)),
        false => rotation,
    }
}

/// The rotation in `matrix`, if it is one times `scale` to f32 rounding.
#[inline(always)]
pub(crate) fn rotation_of(matrix: &DMat3, scale: Vec3) -> Option<Quat> {
    let inverse = Vec3A::from(scale).recip();
    let x = matrix.x_axis.as_vec3a() * inverse.x;
    let y = matrix.y_axis.as_vec3a() * inverse.y;
    let z = matrix.z_axis.as_vec3a() * inverse.z;
    // Only in a rotation is each axis the cross product of the other two.
    let error = (x.cross(y) - z).abs() + (y.cross(z) - x).abs() + (z.cross(x) - y).abs();
    let is_rotation = error.cmplt(Vec3A::splat(2e-6)).all() && x.abs().max_element() > 0.5;
    is_rotation.then(|| Quat::from_rotation_axes(x.into(), y.into(), z.into()))
}

fn is_normalised(rotation: DQuat, source: Quat) -> bool {
    rotation.abs_diff_eq(source.as_dquat().normalize(), 1e-14)
}
