//! Where nodes are drawn while corrections ease over.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::Scene;
use crate::drivers::correction::Corrections;
use crate::hierarchy::ParentFrame;
use crate::math::{Matrix, Mirror, fit, unit_or};
use crate::store::Slot;
use crate::{NodeId, Pose};

/// # Drawing corrections
impl Scene {
    /// The local pose to draw the node with. It is [`local`](Self::local), unless the node is [`easing`](Self::easing).
    pub fn drawn_local(&self, node: NodeId) -> Option<Pose> {
        Some(self.drawn_pose(self.hierarchy.posed(node)?).0)
    }

    /// The world matrix to draw the node with. While anything is [`easing`](Self::easing) it costs the node's depth.
    pub fn drawn_matrix(&self, node: NodeId) -> Option<DAffine3> {
        self.drawn_world(node).map(Matrix::to_affine)
    }

    pub(crate) fn drawn_world(&self, node: NodeId) -> Option<Matrix> {
        let (hierarchy, corrections) = (&self.hierarchy, self.state_of::<Corrections>());
        let slot = hierarchy.posed(node)?;
        let upward = || std::iter::successors(Some(slot), |&below| hierarchy.frame(below));
        let is_easing = |&(_, above): &(usize, Slot)| corrections.offset(above).is_some();
        let highest =
            (!corrections.is_calm()).then(|| upward().enumerate().filter(is_easing).last());
        let Some((depth, top)) = highest.flatten() else {
            return Some(hierarchy.world(slot));
        };
        let mut world = hierarchy.frame(top).map(|parent| hierarchy.world(parent));
        for slot in Vec::from_iter(upward().take(depth + 1)).into_iter().rev() {
            let local = match self.drawn_pose(slot) {
                (pose, Some(linear)) => Matrix::from_parts(&linear, pose.position),
                (pose, None) => Matrix::from_pose(&pose),
            };
            world = Some(match world.zip(hierarchy.parent_frame(slot)) {
                Some((parent, frame)) => {
                    frame_of(frame, &parent, self.mirror_of(frame.slot)).then(&local)
                }
                None => local,
            });
        }
        world
    }

    /// The drawn local pose, and the linear part of its matrix if the pose does not give that.
    #[inline]
    pub(super) fn drawn_pose(&self, slot: Slot) -> (Pose, Option<DMat3>) {
        let mut pose = *self.hierarchy.local(slot);
        let mut linear = self.hierarchy.matrix(slot).map(|own| own.linear);
        if let Some((shift, turn)) = self.offset_in_frame(slot) {
            pose.position += shift;
            pose.rotation = unit_or(turn * pose.rotation, pose.rotation);
            linear = linear.map(|linear| DMat3::from_quat(turn) * linear);
        }
        (pose, linear)
    }

    #[inline]
    fn offset_in_frame(&self, slot: Slot) -> Option<(DVec3, DQuat)> {
        let offset = self.state_of::<Corrections>().offset(slot)?;
        let Some(frame) = self.hierarchy.parent_frame(slot) else {
            return Some((offset.shift, offset.turn));
        };
        let (world, inverse) = self.hierarchy.frame_now(frame).solid()?;
        let mirror = frame.inherit.mirror(self.mirror_of(frame.slot));
        let above = fit(&world, mirror).pose.rotation;
        let turn = mirror.reflect(above.conjugate() * offset.turn * above);
        Some((inverse.direction(offset.shift), turn)).filter(|(shift, _)| shift.is_finite())
    }

    fn mirror_of(&self, slot: Slot) -> Mirror {
        self.hierarchy.world_and_inherited(slot).1.mirror
    }
}

/// What a child composes with, of a parent that is drawn with this matrix.
pub(super) fn frame_of(frame: ParentFrame, parent: &Matrix, mirror: Mirror) -> Matrix {
    match frame.is_whole() {
        true => *parent,
        false => frame.inherit.frame(parent, mirror),
    }
}
