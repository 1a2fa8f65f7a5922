//! The solvers behind [`Constraint`](crate::Constraint), [`Aim`](crate::Aim) and
//! [`Reach`](crate::Reach), as plain functions that need no scene.

use glam::{DMat3, DVec2, DVec3};

use crate::error::{finite, finite_vector, not_negative, require, share};
use crate::solve::aiming::AimPose;
use crate::solve::limb::{self, Joint, MOST_BONES};
use crate::{Axes, Error, Pose};

/// Turns a chain of local poses so that the last lands on `target`, or as near as it can.
///
/// Each pose is the child of the one before. `target` and `pole` are in the frame of the first one's
/// parent. See [`Reach`](crate::Reach) for those and for `soften`.
///
/// ```
/// use towline::{Pose, rig};
///
/// let mut arm = [Pose::IDENTITY, Pose::at(0.0, 0.0, 3.0), Pose::at(0.0, 0.0, 4.0)];
/// rig::reach(&mut arm, [0.0, 0.0, 5.0].into(), Some([0.0, 9.0, 0.0].into()), 0.0)?;
/// let elbow = arm[0].rotation * arm[1].position;
/// assert!(elbow.distance([0.0, 2.4, 1.8].into()) < 1e-12);
/// # Ok::<(), towline::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Invalid`] unless there are from 3 to 65 poses and all numbers make sense. Nothing has changed.
pub fn reach(
    chain: &mut [Pose],
    target: DVec3,
    pole: Option<DVec3>,
    soften: f64,
) -> Result<(), Error> {
    bone_count(chain.len().saturating_sub(1))?;
    finite_vector("target", target)?;
    finite_vector("pole", pole.unwrap_or_default())?;
    share("soften", soften)?;
    match chain.len() {
        3 => reach_within::<3>(chain, target, pole, soften),
        _ => reach_within::<{ MOST_BONES + 1 }>(chain, target, pole, soften),
    }
}

fn reach_within<const N: usize>(
    chain: &mut [Pose],
    target: DVec3,
    pole: Option<DVec3>,
    soften: f64,
) -> Result<(), Error> {
    let joints = &mut [Joint::default(); N][..chain.len()];
    for (joint, pose) in joints.iter_mut().zip(&*chain) {
        let pose = pose.checked()?;
        (joint.position, joint.rotation) = (pose.position, pose.rotation);
        joint.stretch = DMat3::from_diagonal(pose.scale);
    }
    limb::reach::<N>(joints, target, pole, soften, None);
    for (pose, joint) in chain.iter_mut().zip(joints) {
        pose.rotation = joint.rotation;
    }
    Ok(())
}

pub(crate) fn bone_count(bones: usize) -> Result<(), Error> {
    let fits = (2..=MOST_BONES).contains(&bones);
    require(fits, "bones", "from 2 to 64", bones as f64)
}

/// The yaw and the pitch, from `pose`, at which a ray along its nose hits `target`.
///
/// The ray starts at the local point `muzzle`, and `target` is in the same frame as `pose`. Clamp or
/// ease the angles as you like, and give them to [`aimed`].
///
/// ```
/// use towline::glam::DVec3;
/// use towline::{Axes, Pose, rig};
///
/// let (gun, axes) = (Pose::IDENTITY, Axes::default());
/// let [yaw, pitch] = rig::aim_angles(gun, axes, DVec3::ZERO, DVec3::new(3.0, 5.0, 4.0))?;
/// let flat = rig::aimed(gun, axes, [yaw, pitch.min(0.0)])?;
/// assert!((flat.rotation * DVec3::Z).distance(DVec3::new(0.6, 0.0, 0.8)) < 1e-12);
/// # Ok::<(), towline::Error>(())
/// ```
pub fn aim_angles(pose: Pose, axes: Axes, muzzle: DVec3, target: DVec3) -> Result<[f64; 2], Error> {
    finite_vector("muzzle", muzzle)?;
    finite_vector("target", target)?;
    let angles = aim_pose(pose, axes)?.angles_to(target, muzzle * pose.scale);
    finite("the distance to the target", angles.element_sum()).map(|()| angles.into())
}

/// `pose`, turned by a yaw about its up axis and then by a pitch toward that axis.
pub fn aimed(pose: Pose, axes: Axes, [yaw, pitch]: [f64; 2]) -> Result<Pose, Error> {
    finite("yaw", yaw)?;
    finite("pitch", pitch)?;
    Ok(pose.with_rotation(aim_pose(pose, axes)?.turned(DVec2::new(yaw, pitch))))
}

#[inline]
fn aim_pose(pose: Pose, axes: Axes) -> Result<AimPose, Error> {
    axes.validate()?;
    let pose = pose.checked()?;
    let body = match pose.scale.min_element() > 0.0 {
        true => axes.basis(),
        false => axes.stretched_basis(&DMat3::from_diagonal(pose.scale)),
    };
    Ok(AimPose {
        position: pose.position,
        rotation: pose.rotation,
        body,
    })
}

/// The weighted mean of some poses, in any order, or `None` if none has any weight. Between two
/// rotations it is a slerp.
pub fn mean(poses: impl IntoIterator<Item = (Pose, f64)>) -> Result<Option<Pose>, Error> {
    let checked = poses.into_iter().map(|(pose, weight)| {
        not_negative("weight", weight)?;
        Ok((pose.checked()?, weight))
    });
    let mut poses = checked.collect::<Result<Vec<_>, Error>>()?;
    poses.retain(|&(_, weight)| weight > 0.0);
    crate::solve::mean(&mut poses)
        .map(Pose::checked)
        .transpose()
}
