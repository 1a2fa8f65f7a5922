use glam::{DAffine3, DQuat, DVec2, DVec3};

use super::Scene;

use crate::error::finite;
use crate::math::{Matrix, Mirror, axis_angle, unit};
use crate::store::{Slot, Sort, Table};
use crate::{Error, Fit, NodeId, Pose};

/// # Local poses
///
/// Writing the value that a node already has wakes nobody. Shear, which a node gets from
/// [`Keep::World`](crate::Keep::World) or from a matrix, stays until its scale is changed.
impl Scene {
    /// The pose in the parent's frame. For a node with shear it is the nearest fit.
    #[inline]
    pub fn local(&self, node: NodeId) -> Option<Pose> {
        Some(*self.hierarchy.local(self.hierarchy.posed(node)?))
    }

    /// The matrix in the parent's frame, shear included.
    pub fn local_matrix(&self, node: NodeId) -> Option<DAffine3> {
        let slot = self.hierarchy.posed(node)?;
        Some(self.hierarchy.local_matrix(slot).to_affine())
    }

    /// Sets the local pose. A node without one gets it, and its waiting children compose at once.
    #[inline(always)]
    pub fn set_local(&mut self, node: NodeId, pose: Pose) -> Result<(), Error> {
        if self.hierarchy.try_set_plain(node, &pose) {
            return Ok(());
        }
        self.set_any_local(node, pose.position, pose.rotation, pose.scale)
    }

    /// `set_local` for any pose. That comes in parts, so that the quick path need not keep a copy in memory for it.
    #[inline(never)]
    fn set_any_local(
        &mut self,
        node: NodeId,
        position: DVec3,
        rotation: DQuat,
        scale: DVec3,
    ) -> Result<(), Error> {
        let slot = self.require(node)?;
        let pose = Pose::new(position, rotation, scale).checked()?;
        self.write_pose(slot, |scene| scene.hierarchy.set_local(slot, &pose));
        Ok(())
    }

    /// Sets many local poses: all of them, or on an error none.
    pub fn set_locals(&mut self, poses: &[(NodeId, Pose)]) -> Result<(), Error> {
        if self.hierarchy.try_set_all_plain(poses) {
            return Ok(());
        }
        self.check_poses(poses)?;
        poses
            .iter()
            .try_for_each(|&(node, pose)| self.set_local(node, pose))
    }

    /// Asks `pose_of` for the new local pose of every living node, if it has one. When much of a
    /// scene moves this is the fastest way to write, because it goes through memory in order and
    /// on as many [threads](Self::set_threads) as an update.
    ///
    /// # Errors
    ///
    /// As with [`set_local`](Self::set_local) in a loop, each node is written or refused on its
    /// own. The error is that of the lowest node refused.
    ///
    /// # Examples
    ///
    /// ```
    /// # use towline::{Pose, Scene};
    /// # let mut scene = Scene::new();
    /// let boid = scene.spawn(Pose::IDENTITY)?;
    /// let flock = vec![Pose::at(1.0, 2.0, 0.0)]; // by `NodeId::index`
    /// scene.set_locals_with(|node| flock.get(node.index() as usize).copied())?;
    /// assert_eq!(scene.world_pose(boid), Some(flock[0]));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn set_locals_with(
        &mut self,
        pose_of: impl Fn(NodeId) -> Option<Pose> + Sync,
    ) -> Result<(), Error> {
        let unusual = self.hierarchy.set_locals_with(&pose_of);
        self.set_unusual_locals(unusual)
    }

    /// Writes those of the poses that a pass has left which are valid. The error is the lowest node's.
    pub(super) fn set_unusual_locals(&mut self, mut poses: Vec<(Slot, Pose)>) -> Result<(), Error> {
        poses.order_by_key(|&(slot, _)| slot);
        let mut outcome = Ok(());
        for (slot, pose) in poses {
            outcome = outcome.and(self.set_local(self.hierarchy.id(slot), pose));
        }
        outcome
    }

    fn check_poses(&self, poses: &[(NodeId, Pose)]) -> Result<(), Error> {
        poses.iter().try_for_each(|(node, pose)| {
            self.require(*node)?;
            pose.checked().map(drop)
        })
    }

    /// Sets the local matrix, which is kept to the bit, with any shear.
    pub fn set_local_matrix(&mut self, node: NodeId, matrix: DAffine3) -> Result<(), Error> {
        let slot = self.require(node)?;
        let (matrix, mirror) =
            self.hierarchy
                .matrix_under(None, &Matrix::from_affine(&matrix), Mirror::NONE)?;
        self.write_pose(slot, |scene| {
            scene.hierarchy.set_local_matrix(slot, &matrix, mirror)
        });
        Ok(())
    }

    /// Takes the pose away. The node's children wait, and paths that aim at it hold its last place.
    pub fn remove_pose(&mut self, node: NodeId) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.note_leaving(slot);
        self.as_jump(slot, |scene| scene.hierarchy.remove_pose(slot));
        Ok(())
    }

    /// Sets the local position.
    #[inline]
    pub fn set_position(&mut self, node: NodeId, position: impl Into<DVec3>) -> Result<(), Error> {
        let slot = self.require_posed(node)?;
        let position = self.hierarchy.point_under(None, position.into())?;
        self.hierarchy.set_position(slot, position);
        Ok(())
    }

    /// Sets the local rotation.
    #[inline]
    pub fn set_rotation(&mut self, node: NodeId, rotation: impl Into<DQuat>) -> Result<(), Error> {
        let slot = self.require_posed(node)?;
        self.hierarchy.set_rotation(slot, unit(rotation.into())?);
        Ok(())
    }

    /// Sets the local scale.
    #[inline]
    pub fn set_scale(&mut self, node: NodeId, scale: impl Into<DVec3>) -> Result<(), Error> {
        let slot = self.require_posed(node)?;
        self.set_local(node, self.hierarchy.local(slot).with_scale(scale))
    }
}

/// # World poses
///
/// The setters work out the local pose that gives the world pose now. They refuse with
/// [`Error::SingularParent`] under a parent that has zero scale.
impl Scene {
    /// The world matrix, shear included.
    #[inline(always)]
    pub fn world_matrix(&self, node: NodeId) -> Option<DAffine3> {
        let slot = self.hierarchy.posed(node)?;
        Some(self.hierarchy.world(slot).to_affine())
    }

    /// The world position.
    #[inline]
    pub fn world_position(&self, node: NodeId) -> Option<DVec3> {
        Some(self.hierarchy.world(self.hierarchy.posed(node)?).position())
    }

    /// The rotation of [`world_pose`](Self::world_pose).
    #[inline]
    pub fn world_rotation(&self, node: NodeId) -> Option<DQuat> {
        self.world_pose(node).map(|pose| pose.rotation)
    }

    /// The position, rotation and scale nearest to the world matrix. It is never NaN, and a negative scale stays on its axis.
    #[inline]
    pub fn world_pose(&self, node: NodeId) -> Option<Pose> {
        self.world_fit(node).map(|fit| fit.pose)
    }

    /// [`world_pose`](Self::world_pose), and whether it is exact.
    #[inline]
    pub fn world_fit(&self, node: NodeId) -> Option<Fit> {
        Some(self.hierarchy.world_fit(self.hierarchy.posed(node)?))
    }

    /// Sets the world pose. A node without a pose gets one.
    #[inline]
    pub fn set_world(&mut self, node: NodeId, pose: Pose) -> Result<(), Error> {
        let slot = self.require(node)?;
        let pose = pose.checked()?;
        self.write_pose(slot, |scene| scene.hierarchy.set_world(slot, &pose))
    }

    /// Sets the world matrix, shear included. A node without a pose gets one.
    pub fn set_world_matrix(&mut self, node: NodeId, matrix: DAffine3) -> Result<(), Error> {
        let slot = self.require(node)?;
        let matrix = Matrix::from_affine(&matrix);
        self.write_pose(slot, |scene| {
            scene
                .hierarchy
                .set_world_matrix(slot, &matrix, Mirror::NONE)
        })
    }

    /// Sets many world poses, such as a physics engine's results: all of them, or on an error none.
    ///
    /// Each node ends at its pose whatever the order, also when its ancestors are in the list.
    pub fn set_worlds(&mut self, poses: &[(NodeId, Pose)]) -> Result<(), Error> {
        self.check_poses(poses)?;
        let is_root = |node: NodeId| self.hierarchy.parent(node.index()).is_none();
        if poses.iter().all(|&(node, _)| is_root(node)) {
            return poses
                .iter()
                .try_for_each(|&(node, pose)| self.set_world(node, pose));
        }
        let mut wanted = Table::default();
        for &(node, pose) in poses {
            wanted.insert(node, pose.checked()?);
        }
        for (slot, before) in self.hierarchy.set_worlds(&wanted)? {
            self.note_write(slot, before.map(|pose| pose.scale));
        }
        Ok(())
    }

    /// Sets the world position.
    #[inline]
    pub fn set_world_position(
        &mut self,
        node: NodeId,
        position: impl Into<DVec3>,
    ) -> Result<(), Error> {
        let slot = self.require_posed(node)?;
        let position = position.into();
        if self.hierarchy.fresh_position(slot) == position {
            return Ok(());
        }
        self.hierarchy.place(slot, Some(position), None)
    }

    /// Sets the world rotation.
    pub fn set_world_rotation(
        &mut self,
        node: NodeId,
        rotation: impl Into<DQuat>,
    ) -> Result<(), Error> {
        let (slot, rotation) = (self.require_posed(node)?, rotation.into());
        if self.hierarchy.fresh_pose(slot).rotation == rotation {
            return Ok(());
        }
        self.hierarchy.place(slot, None, Some(rotation))
    }
}

/// # 2D
impl Scene {
    /// Sets the local x and y. The z stays, so it can order layers.
    #[inline]
    pub fn set_position_2d(
        &mut self,
        node: NodeId,
        position: impl Into<DVec2>,
    ) -> Result<(), Error> {
        let z = self.hierarchy.local(self.require_posed(node)?).position.z;
        self.set_position(node, position.into().extend(z))
    }

    /// Sets the local rotation to an angle about Z.
    #[inline]
    pub fn set_angle(&mut self, node: NodeId, angle: f64) -> Result<(), Error> {
        finite("angle", angle)?;
        self.set_rotation(node, axis_angle(DVec3::Z, angle))
    }

    /// The world x and y.
    #[inline]
    pub fn world_position_2d(&self, node: NodeId) -> Option<DVec2> {
        self.world_position(node).map(DVec3::truncate)
    }

    /// The world rotation about Z, from −π to π.
    pub fn world_angle(&self, node: NodeId) -> Option<f64> {
        self.world_pose(node).map(|pose| pose.angle())
    }
}
