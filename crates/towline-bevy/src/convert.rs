//! Between Bevy's f32 transforms and towline's f64 poses.

use bevy_math::{DMat3, DQuat, DVec3, Quat, Vec3, Vec3A};
use bevy_transform::components::Transform;
use towline::Pose;

/// The point in f64 that a translation of zero stands for: the origin for a root, and else zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Zero(pub(crate) DVec3);

impl Zero {
    #[inline(always)]
    pub(crate) fn only_if(self, is_root: bool) -> Self {
        if is_root { self } else { Self::default() }
    }

    #[inline(always)]
    pub(crate) fn absolute(self, translation: Vec3) -> DVec3 {
        // Adding a zero would lose the sign of another.
        translation.as_dvec3() - (DVec3::ZERO - self.0)
    }

    #[inline(always)]
    pub(crate) fn relative(self, position: DVec3) -> Vec3 {
        (position - self.0).as_vec3()
    }

    /// The point of a translation, with the numbers of `exact` that round to it.
    pub(crate) fn refined(self, translation: Vec3, exact: DVec3) -> DVec3 {
        let agree = self.relative(exact).cmpeq(translation);
        DVec3::select(agree, exact, self.absolute(translation))
    }

    #[inline(always)]
    pub(crate) fn pose(self, transform: &Transform) -> Pose {
        let mut pose = to_pose(transform);
        pose.position = self.absolute(transform.translation);
        pose
    }

    /// A pose as seen from here.
    #[inline(always)]
    pub(crate) fn see(self, mut pose: Pose) -> Pose {
        pose.position -= self.0;
        pose
    }
}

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
pub(crate) fn with_edits(
    mut pose: Pose,
    zero: Zero,
    before: &Transform,
    after: &Transform,
) -> Pose {
    let moved = after.translation.cmpne(before.translation);
    pose.position = DVec3::select(moved, zero.absolute(after.translation), pose.position);
    let scaled = after.scale.cmpne(before.scale);
    pose.scale = DVec3::select(scaled, after.scale.into(), pose.scale);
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
