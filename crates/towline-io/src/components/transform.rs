use towline::{Pose, glam::DQuat};

use super::table::*;
use crate::format::{about_z, unit};

const DOC: &str = "The local pose. Without it the node has no pose.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Pose,
    is_live: true,
    check,
    ..Component::new(&TRANSFORM, DOC, install).or("Transform6DOF")
};

#[rustfmt::skip]
pub(crate) static TRANSFORM: Shape = Shape::new("Transform", &[
    number("x", 0.0, "Position."), number("y", 0.0, "Position."), number("z", 0.0, "Position."),
    number("qx", 0.0, "Rotation, as a quaternion that is normalised on load."),
    number("qy", 0.0, "Rotation, as a quaternion that is normalised on load."),
    number("qz", 0.0, "Rotation, as a quaternion that is normalised on load."),
    number("qw", 1.0, "Rotation, as a quaternion that is normalised on load."),
    Field::new("angle", ANY, Optional, "Rotation about Z in radians, in place of a quaternion."),
    number("sx", 1.0, "Scale."), number("sy", 1.0, "Scale."), number("sz", 1.0, "Scale."),
]).either(&["qx", "qy", "qz", "qw"], &["angle"]).ruled_by(has_rotation);

fn has_rotation(record: &Record, is_patch: bool) -> Result<(), String> {
    let is_zero = |name: &&str| (!is_patch || record.names(name)) && record.number(name) == 0.0;
    match ["qw", "qx", "qy", "qz"].iter().all(is_zero) {
        true => Err("the rotation qx, qy, qz, qw is all zero".to_owned()),
        false => Ok(()),
    }
}

fn check(_: &Director, scene: &Scene, change: Change) -> Outcome {
    let current = scene.input_pose(change.node).unwrap_or(Pose::IDENTITY);
    if let Some(patch) = change.patch.record("Transform") {
        pose(patch, current)?;
    }
    Ok(())
}

fn install(_: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let node = change.node;
    let Some(patch) = change.patch.record("Transform") else {
        return Ok(scene.remove_pose(node)?);
    };
    let Some(current) = scene.input_pose(node) else {
        return Ok(scene.set_local(node, pose(patch, Pose::IDENTITY)?)?);
    };
    // One channel at a time, so that moving a sheared node leaves its shear.
    let pose = pose(patch, current)?;
    if pose.position != current.position {
        scene.set_position(node, pose.position)?;
    }
    if pose.rotation != current.rotation {
        scene.set_rotation(node, pose.rotation)?;
    }
    if pose.scale != current.scale {
        scene.set_scale(node, pose.scale)?;
    }
    Ok(())
}

/// `current` with the fields that the patch names.
pub(crate) fn pose(patch: &Record, current: Pose) -> Result<Pose, String> {
    const PARTS: [&str; 4] = ["qx", "qy", "qz", "qw"];
    let rotation = if let Some(angle) = patch.given_number("angle") {
        about_z(angle)
    } else if PARTS.iter().any(|part| patch.names(part)) {
        let current = current.rotation.to_array();
        let parts = [0, 1, 2, 3].map(|part| patch.number_over(PARTS[part], current[part]));
        DQuat::from_vec4(unit(parts.into()).ok_or("the rotation qx, qy, qz, qw would be all zero")?)
    } else if patch.names("angle") {
        DQuat::IDENTITY
    } else {
        current.rotation
    };
    let position = patch.vector_over(["x", "y", "z"], current.position);
    Ok(Pose {
        position,
        rotation,
        scale: patch.vector_over(["sx", "sy", "sz"], current.scale),
    })
}
