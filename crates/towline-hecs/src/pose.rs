//! The pose you write and the pose you read.

use std::fmt;
use std::ops::{Deref, DerefMut};

use towline::Pose;
use towline::glam::{DAffine3, DVec3};

/// An entity's pose in its [`Parent`](crate::Parent)'s frame, or in the world if it has none.
///
/// It dereferences to a [`Pose`]. You and towline's drivers both write it. hecs does not track
/// changes, so this does: only poses that were mutably dereferenced or replaced are read again.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Pose", into = "Pose"))]
pub struct LocalPose {
    pub(crate) pose: Pose,
    /// The scene holds this pose if the entity's mark has the same number. So one that is taken out
    /// and put back later, or moved to another entity, is read again.
    pub(crate) revision: u64,
}

/// The revision of a pose that has been made or edited since it was last read.
const UNREAD: u64 = 0;

impl LocalPose {
    /// The component for `pose`.
    pub fn new(pose: Pose) -> Self {
        Self {
            pose,
            revision: UNREAD,
        }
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
        self.revision = UNREAD;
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
