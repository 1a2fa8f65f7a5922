//! Between Bevy's f32 transforms and towline's f64 poses.

use bevy_math::{DQuat, Quat};
use bevy_transform::components::Transform;
use towline::Pose;

pub(crate) fn to_pose(transform: &Transform) -> Pose {
    Pose::new(
        transform.translation.as_dvec3(),
        transform.rotation.as_dquat(),
        transform.scale.as_dvec3(),
    )
}

pub(crate) fn to_transform(pose: &Pose) -> Transform {
    Transform {
        translation: pose.position.as_vec3(),
        rotation: pose.rotation.as_quat(),
        scale: pose.scale.as_vec3(),
    }
}

/// `pose` with the channels that were edited between `before` and `after`. The others keep their
/// f64 precision.
pub(crate) fn with_edits(mut pose: Pose, before: &Transform, after: &Transform) -> Pose {
    if after.translation != before.translation {
        pose.position = after.translation.as_dvec3();
    }
    if after.rotation != before.rotation {
        pose.rotation = after.rotation.as_dquat();
    }
    if after.scale != before.scale {
        pose.scale = after.scale.as_dvec3();
    }
    pose
}

/// Copies to `onto` the channels that differ between `before` and `after`.
pub(crate) fn copy_edits(onto: &mut Transform, before: &Transform, after: &Transform) {
    if after.translation != before.translation {
        onto.translation = after.translation;
    }
    if after.rotation != before.rotation {
        onto.rotation = after.rotation;
    }
    if after.scale != before.scale {
        onto.scale = after.scale;
    }
}

/// `pose` in f32. The scene normalises rotations, so one that came from `source` is given back with
/// its own bits: otherwise a resting entity would seem to have turned.
pub(crate) fn round_trip(pose: &Pose, source: &Transform) -> Transform {
    let mut transform = to_transform(pose);
    if transform.rotation != source.rotation && is_normalised(pose.rotation, source.rotation) {
        transform.rotation = source.rotation;
    }
    transform
}

fn is_normalised(rotation: DQuat, source: Quat) -> bool {
    rotation.abs_diff_eq(source.as_dquat().normalize(), 1e-14)
}
