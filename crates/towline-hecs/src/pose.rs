//! The pose you write and the pose you read.

use std::fmt;
use std::ops::{Deref, DerefMut};

use towline::glam::{DAffine3, DVec3};
use towline::{NodeId, Pose};

/// An entity's pose in its [`Parent`](crate::Parent)'s frame, or in the world if it has none.
///
/// It dereferences to a [`Pose`]. You and towline's drivers both write it. hecs does not track
/// changes, so this does: only poses that were mutably dereferenced or replaced are read again.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Pose", into = "Pose"))]
pub struct LocalPose {
    pub(crate) pose: Pose,
    /// The node known to hold this pose, which also exposes a swap between two entities.
    pub(crate) in_step_with: NodeId,
}

impl LocalPose {
    /// The component for `pose`.
    pub fn new(pose: Pose) -> Self {
        Self::held_by(NodeId::DANGLING, pose)
    }

    pub(crate) fn held_by(in_step_with: NodeId, pose: Pose) -> Self {
        Self { pose, in_step_with }
    }

    /// An unrotated pose at a point.
    pub fn at(x: f64, y: f64, z: f64) -> Self {
        Self::new(Pose::at(x, y, z))
    }
}

impl Default for LocalPose {
    fn default() -> Self {
        Self::new(Pose::IDENTITY)
    }
}

impl From<Pose> for LocalPose {
    fn from(pose: Pose) -> Self {
        Self::new(pose)
    }
}

impl From<LocalPose> for Pose {
    fn from(local: LocalPose) -> Self {
        local.pose
    }
}

// A copy that is put back later must count as an edit.
impl Clone for LocalPose {
    fn clone(&self) -> Self {
        Self::new(self.pose)
    }
}

impl PartialEq for LocalPose {
    fn eq(&self, other: &Self) -> bool {
        self.pose == other.pose
    }
}

impl fmt::Debug for LocalPose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocalPose").field(&self.pose).finish()
    }
}

impl Deref for LocalPose {
    type Target = Pose;

    #[inline]
    fn deref(&self) -> &Pose {
        &self.pose
    }
}

impl DerefMut for LocalPose {
    #[inline]
    fn deref_mut(&mut self) -> &mut Pose {
        self.in_step_with = NodeId::DANGLING;
        &mut self.pose
    }
}

/// An entity's pose in the world, as of the last call on [`Towline`](crate::Towline).
///
/// towline adds it to every entity with a [`LocalPose`], and removes it with that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldPose(pub(crate) DAffine3);

impl WorldPose {
    /// The whole matrix, shear included.
    pub fn matrix(&self) -> DAffine3 {
        self.0
    }

    /// The entity's origin.
    pub fn position(&self) -> DVec3 {
        self.0.translation
    }

    /// The nearest position, rotation and scale. It decomposes the matrix on each call.
    pub fn pose(&self) -> Pose {
        Pose::fit(self.0).pose()
    }
}
