//! Pointing a nose. It is an axis as the world matrix has it, so under any mirror or stretch, the
//! node's own or inherited, it is not the axis as the nearest rotation has it.

use glam::{DMat3, DQuat, DVec3};

use super::Space;
use crate::Axes;
use crate::math::{Mirror, look, to_rotation_vector, unit_or};
use crate::store::Slot;

impl Space<'_> {
    /// The world's side, up and forward, as columns.
    #[inline(always)]
    pub(crate) fn compass(&self) -> DMat3 {
        self.state.axes.basis()
    }

    /// The node's side, top and nose before it is turned: a rotation, whatever its scale.
    #[inline(always)]
    pub(super) fn body(&self, slot: Slot) -> DMat3 {
        self.body_along(slot, self.axes_of(slot))
    }

    #[inline(always)]
    pub(crate) fn body_along(&self, slot: Slot, axes: Axes) -> DMat3 {
        match self.hierarchy.is_plain(slot) {
            true => axes.basis(),
            false => axes.stretched_basis(&self.stretch(slot)),
        }
    }

    /// The node's nose in its parent's frame.
    #[inline(always)]
    pub(crate) fn local_nose(&self, slot: Slot) -> DVec3 {
        self.local(slot).rotation * self.body(slot).z_axis
    }

    #[inline(always)]
    pub(crate) fn local_top(&self, slot: Slot) -> DVec3 {
        self.local(slot).rotation * self.body(slot).y_axis
    }

    /// The node's nose and top in the world, at any length.
    #[inline(always)]
    pub(crate) fn nose_and_top(&mut self, slot: Slot) -> [DVec3; 2] {
        let local = [self.local_nose(slot), self.local_top(slot)];
        let [nose, top] = match self.frame(slot).map(|frame| self.frame_world(frame)) {
            Some(frame) => local.map(|axis| frame.direction(axis)),
            None => local,
        };
        [
            self.flat(nose),
            if self.is_planar() { DVec3::Z } else { top },
        ]
    }

    /// The local rotation that points the nose along a direction of the parent's frame, with the
    /// top toward `up`. Where that leaves a choice, it stays as near as it can to how it is.
    #[inline(always)]
    pub(crate) fn facing(&self, slot: Slot, direction: DVec3, up: DVec3) -> DQuat {
        let current = self.local(slot).rotation;
        unit_or(look(&self.body(slot), direction, up, current), current)
    }

    /// The turn from one nose and unit up to another.
    pub(crate) fn swing(&self, from: [DVec3; 2], to: [DVec3; 2]) -> DQuat {
        let from = look(&self.compass(), from[0], from[1], DQuat::IDENTITY);
        let to = look(&self.compass(), to[0], to[1], from);
        unit_or(to * from.conjugate(), DQuat::IDENTITY)
    }

    /// Whether the world rotation turns the node's axes to where drivers see them.
    fn is_rigid(&mut self, slot: Slot) -> bool {
        !self.is_planar()
            && self.hierarchy.is_plain(slot)
            && self.frame(slot).is_none_or(|frame| {
                self.frame_world(frame).is_uniform()
                    && self.hierarchy.frame_mirror(frame) == Mirror::NONE
            })
    }

    /// The rotation that takes +Z to the node's nose and +Y toward its top, in the world.
    pub(crate) fn attitude(&mut self, slot: Slot) -> DQuat {
        if self.is_rigid(slot) {
            return self.rotation(slot) * DQuat::from_mat3(&self.axes_of(slot).basis());
        }
        let [nose, top] = self.nose_and_top(slot);
        let top = top.normalize_or(self.up());
        let attitude = look(&DMat3::IDENTITY, nose, top, DQuat::IDENTITY);
        unit_or(attitude, DQuat::IDENTITY)
    }

    /// The velocity in the parent's frame that turns the node's attitude at `angular` for `dt`,
    /// and moves it along its new nose at `speed`, both in the world.
    pub(crate) fn flight_velocity(
        &mut self,
        slot: Slot,
        angular: DVec3,
        speed: f64,
        dt: f64,
    ) -> Option<(DVec3, DVec3)> {
        let turn = crate::math::from_rotation_vector(angular * dt);
        let frame = self.frame(slot);
        let inverse = match frame {
            Some(frame) => Some(self.frame_world(frame).solid()?.1),
            None => None,
        };
        let in_frame =
            |direction| inverse.map_or(direction, |inverse| inverse.direction(direction));
        if self.is_rigid(slot) {
            let nose = self.rotation(slot) * self.axes_of(slot).forward();
            let angular = frame.map_or(angular, |frame| {
                self.frame_pose(frame).rotation.conjugate() * angular
            });
            return Some((in_frame(turn * nose * speed), angular));
        }
        let attitude = turn * self.attitude(slot);
        let [mut nose, top] = [DVec3::Z, DVec3::Y].map(|axis| attitude * axis);
        if self.is_planar() {
            nose = self.flat(nose).normalize_or_zero();
        }
        let [nose, top] = [nose, top].map(in_frame);
        let (now, facing) = (self.local(slot), self.facing(slot, nose, top.normalize()));
        let turned =
            self.in_layer(slot, &now.with_rotation(facing)).rotation * now.rotation.conjugate();
        Some((nose * speed, to_rotation_vector(turned) / dt))
    }
}
