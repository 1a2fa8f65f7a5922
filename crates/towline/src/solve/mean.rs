use glam::{DMat3, DQuat, DVec3};

use crate::Pose;
use crate::math::{Matrix, Mirror, fit, from_rotation_vector, slerp, to_rotation_vector, unit_or};
use crate::store::Sort;

/// The mean of poses with positive weights. It sorts them, so their order changes no bit.
pub(crate) fn mean(poses: &mut [(Pose, f64)]) -> Option<Pose> {
    if let [(only, _)] = poses {
        return Some(*only);
    }
    poses.order_unstable_by_key(|(pose, weight)| {
        let (position, scale) = (pose.position.to_array(), pose.scale.to_array());
        (
            weight.to_bits(),
            [position, scale].map(|part| part.map(f64::to_bits)),
            pose.rotation.to_array().map(f64::to_bits),
        )
    });
    // Dividing by the heaviest first keeps the sum within range.
    let (heaviest, most) = *poses.last()?;
    let total: f64 = poses.iter().map(|(_, weight)| weight / most).sum();
    let shares = || {
        poses
            .iter()
            .map(|(pose, weight)| (pose, weight / most / total))
    };
    let mix = |part: fn(&Pose) -> DVec3| {
        let away = shares().map(|(pose, share)| (part(pose) - part(&heaviest)) * share);
        part(&heaviest) + away.sum::<DVec3>()
    };
    let rotation = match &*poses {
        [(lighter, weight), _] => slerp(heaviest.rotation, lighter.rotation, weight / most / total),
        _ => mean_rotation(|| shares().map(|(pose, share)| (pose.rotation, share))),
    };
    Some(Pose {
        position: mix(|pose| pose.position),
        rotation: unit_or(rotation, heaviest.rotation),
        scale: mix(|pose| pose.scale),
    })
}

/// The rotation from which the turns to all others cancel, as a slerp's do for two. The search
/// starts from the mean of their matrices, which favours none of them.
fn mean_rotation<I: Iterator<Item = (DQuat, f64)>>(shares: impl Fn() -> I) -> DQuat {
    let sum: DMat3 = shares()
        .map(|(rotation, share)| DMat3::from_quat(rotation) * share)
        .sum();
    let mut mean = fit(&Matrix::from_parts(&sum, DVec3::ZERO), Mirror::NONE)
        .pose
        .rotation;
    for _ in 0..32 {
        let pulls = shares()
            .map(|(rotation, share)| to_rotation_vector(mean.conjugate() * rotation) * share);
        let pull: DVec3 = pulls.sum();
        mean *= from_rotation_vector(pull);
        if pull.length_squared() < 1e-26 {
            break;
        }
    }
    mean
}
