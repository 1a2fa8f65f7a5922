use glam::{DAffine3, DVec3};

use super::Scene;
use crate::math::{Inverse, Matrix};

use crate::{Axes, Error, NodeId};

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
            self.edit_drivers(|drivers, cx| drivers.new_axes(None, cx));
            if self.state.is_settled {
                self.unsettle();
            }
        }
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
