use glam::{DAffine3, DVec3};

use super::Scene;
use crate::math::{Inverse, Matrix};

use crate::{Axes, Axis, Error, NodeId};

/// # Frames and axes
///
/// A direction is scaled with its frame, like the difference of two points. The calls that go
/// into a frame give `None` if it has zero scale.
impl Scene {
    fn frame_of(&self, node: NodeId) -> Option<Matrix> {
        Some(self.hierarchy.world(self.hierarchy.posed(node)?))
    }

    fn inverse_of(&self, node: NodeId) -> Option<Inverse> {
        self.frame_of(node)?.inverse()
    }

    /// A point of the node's frame, in the world.
    pub fn point_to_world(&self, node: NodeId, point: impl Into<DVec3>) -> Option<DVec3> {
        Some(self.frame_of(node)?.point(point.into()))
    }

    /// A point of the world, in the node's frame.
    pub fn point_from_world(&self, node: NodeId, point: impl Into<DVec3>) -> Option<DVec3> {
        Some(self.inverse_of(node)?.point(point.into()))
    }

    /// A direction of the node's frame, in the world.
    pub fn direction_to_world(&self, node: NodeId, direction: impl Into<DVec3>) -> Option<DVec3> {
        Some(self.frame_of(node)?.direction(direction.into()))
    }

    /// A direction of the world, in the node's frame.
    pub fn direction_from_world(&self, node: NodeId, direction: impl Into<DVec3>) -> Option<DVec3> {
        Some(self.inverse_of(node)?.direction(direction.into()))
    }

    /// The pose of `node` in the frame of `frame`.
    pub fn relative_matrix(&self, node: NodeId, frame: NodeId) -> Option<DAffine3> {
        let relative = self.inverse_of(frame)?.matrix(&self.frame_of(node)?);
        Some(relative.to_affine())
    }

    /// Chooses which way noses and tops point. Its up is also the world's, to which look-at and helms keep upright.
    pub fn set_axes(&mut self, axes: Axes) {
        if std::mem::replace(&mut self.state.space.axes, axes) != axes {
            self.note_new_axes();
        }
    }

    fn note_new_axes(&mut self) {
        self.edit_drivers(|drivers, cx| drivers.new_axes(None, cx));
        if self.state.is_settled {
            self.unsettle();
        }
    }

    /// Makes z a sprite's layer: every driver sees its targets, gates, obstacles, rails and tracks as if
    /// they were at its own node's world z. It never changes that z, turns only about Z, and measures in
    /// the plane. Parent links, velocities, tweens, clips and your own writes are as ever.
    ///
    /// A planar scene needs +Z up. Unless it has that, this sets the [axes](Self::set_axes) to +X forward and +Z up.
    ///
    /// # Examples
    ///
    /// ```
    /// # use towline::{Follow, Pose, Scene};
    /// let mut scene = Scene::new();
    /// scene.set_planar(true);
    /// let (hero, pet) = (scene.spawn(Pose::at(3.0, 4.0, 10.0))?, scene.spawn(Pose::at(0.0, 0.0, 1.0))?);
    /// scene.set_follow(pet, Follow::new(hero).snap_position(true))?;
    /// scene.step(1.0 / 60.0)?;
    /// assert_eq!(scene.world_position(pet), Some([3.0, 4.0, 1.0].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn set_planar(&mut self, is_planar: bool) {
        let space = &mut self.state.space;
        if std::mem::replace(&mut space.is_planar, is_planar) != is_planar {
            if is_planar && space.axes.up != Axis::PosZ {
                (space.axes.forward, space.axes.up) = (Axis::PosX, Axis::PosZ);
            }
            self.note_new_axes();
        }
    }

    /// Whether drivers keep to their nodes' layers: see [`set_planar`](Self::set_planar).
    pub fn is_planar(&self) -> bool {
        self.state.space.is_planar
    }

    /// The scene's axes.
    pub fn axes(&self) -> Axes {
        self.state.space.axes
    }

    /// Gives one node other axes than the scene's.
    pub fn set_node_axes(
        &mut self,
        node: NodeId,
        axes: impl Into<Option<Axes>>,
    ) -> Result<(), Error> {
        let axes = axes.into();
        self.check(node, axes.as_ref(), Axes::validate)?;
        let before = self.node_axes(node);
        self.state.space.node_axes.set(node, axes);
        if self.node_axes(node) != before {
            self.edit_drivers(|drivers, cx| drivers.new_axes(Some(node), cx));
            self.space().disturb(node.index());
        }
        Ok(())
    }

    /// The axes that the node obeys: its own, or else the scene's.
    pub fn node_axes(&self, node: NodeId) -> Option<Axes> {
        Some(self.state.space.axes_of(self.hierarchy.slot(node)?))
    }
}
