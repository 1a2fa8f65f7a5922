//! Planar scenes, in which z only orders sprites.
//!
//! Drivers read every node as if it were at z = 0, so nothing that they remember depends on a layer.
//! What they write keeps the node's own world z, and turns it only about Z.

use glam::{DMat3, DQuat, DVec3};

use super::Space;
use crate::Pose;
use crate::math::{Matrix, atan2, axis_angle, unit_or};
use crate::solve::Jump;
use crate::store::Slot;

/// Whether the matrix keeps z apart from x and y.
fn is_level(matrix: &Matrix) -> bool {
    let [x, y, z] = &matrix.0;
    [x[2], y[2], z[0], z[1]] == [0.0; 4]
}

/// `point`, moved along the world's Z until it is as high as `anchor`. Both are in `frame`.
fn as_high_as(anchor: DVec3, point: DVec3, frame: &Matrix) -> DVec3 {
    match Some(frame)
        .filter(|frame| !is_level(frame))
        .and_then(Matrix::solid)
    {
        Some((solid, inverse)) => {
            point - inverse.direction(DVec3::Z) * solid.direction(point - anchor).z
        }
        None => point.with_z(anchor.z),
    }
}

/// `from`, turned about the unit `normal` until the nose of `body` heads as it would with `to`.
fn turned_about(normal: DVec3, from: DQuat, to: DQuat, body: &DMat3) -> DQuat {
    if (to * from.conjugate()).xyz().cross(normal) == DVec3::ZERO {
        return to;
    }
    // A nose that lies along the normal has no heading, but then the side or the top has.
    let headings = [body.z_axis, body.x_axis, body.y_axis]
        .map(|axis| [from, to].map(|rotation| (rotation * axis).reject_from_normalized(normal)));
    let has_heading = |pair: &[DVec3; 2]| pair.iter().all(|way| way.length_squared() > 1e-12);
    let Some([old, new]) = headings.into_iter().find(has_heading) else {
        return to;
    };
    let angle = atan2(old.cross(new).dot(normal), old.dot(new));
    // Rounding must not keep a tilted node from coming to rest.
    match angle.abs() > 1e-14 {
        true => unit_or(axis_angle(normal, angle) * from, from),
        false => from,
    }
}

impl Space<'_> {
    #[inline(always)]
    pub(crate) fn is_planar(&self) -> bool {
        self.state.is_planar
    }

    /// A point or a direction of the world, as drivers see it.
    #[inline(always)]
    pub(crate) fn flat(&self, point: DVec3) -> DVec3 {
        if self.is_planar() {
            point.with_z(0.0)
        } else {
            point
        }
    }

    /// A world matrix, as drivers see it.
    #[inline(always)]
    pub(crate) fn flat_matrix(&self, mut matrix: Matrix) -> Matrix {
        if self.is_planar() {
            matrix.0[2][3] = 0.0;
        }
        matrix
    }

    /// A point of the node's frame, moved to where `flat_matrix` of that frame has z = 0.
    #[inline(always)]
    pub(crate) fn flat_in_frame(&self, slot: Slot, point: DVec3) -> DVec3 {
        match self.is_planar() {
            true => as_high_as(DVec3::ZERO, point, &self.read_above(slot)),
            false => point,
        }
    }

    /// Whether `flat_in_frame` depends on how the node's parent is turned.
    #[inline(always)]
    pub(crate) fn is_frame_tilted(&self, slot: Slot) -> bool {
        self.is_planar() && !is_level(&self.read_above(slot))
    }

    /// What to add to a point that drivers see, for the same place in the node's layer.
    #[inline(always)]
    pub(crate) fn layer(&self, slot: Slot) -> Option<DVec3> {
        self.is_planar()
            .then(|| DVec3::Z * self.hierarchy.world(slot).position().z)
    }

    #[inline(never)]
    fn read_above(&self, slot: Slot) -> Matrix {
        (self.frame(slot)).map_or(Matrix::IDENTITY, |frame| self.read_frame(frame))
    }

    /// What a driver may write of a local pose.
    #[inline(always)]
    pub(crate) fn in_layer(&self, slot: Slot, pose: &Pose) -> Pose {
        match self.is_planar() {
            true => {
                let (position, rotation) = self.place_in_layer(slot, pose.position, pose.rotation);
                Pose::new(position, rotation, pose.scale)
            }
            false => *pose,
        }
    }

    #[inline(never)]
    pub(super) fn place_in_layer(
        &self,
        slot: Slot,
        position: DVec3,
        rotation: DQuat,
    ) -> (DVec3, DQuat) {
        let (now, frame) = (self.local(slot), self.read_above(slot));
        let normal = match is_level(&frame) {
            true => DVec3::Z,
            false => frame.linear().row(2).normalize_or(DVec3::Z),
        };
        let level = as_high_as(now.position, position, &frame);
        (
            if level.is_finite() { level } else { position },
            turned_about(normal, now.rotation, rotation, &self.body(slot)),
        )
    }

    /// The world rotation that the node has once it has turned toward another.
    #[inline(always)]
    pub(crate) fn reachable_rotation(&self, slot: Slot, goal: DQuat) -> DQuat {
        match self.is_planar() {
            true => turned_about(
                DVec3::Z,
                self.hierarchy.world_rotation(slot),
                goal,
                &self.body(slot),
            ),
            false => goal,
        }
    }

    /// A jump of the node, as drivers see it.
    #[inline]
    pub(crate) fn flat_jump(&self, slot: Slot, mut jump: Jump) -> Jump {
        if !self.is_planar() {
            return jump;
        }
        if is_level(&jump.0) && jump.0.0[2][2] > 0.0 {
            jump.0.0[2] = Matrix::IDENTITY.0[2];
            return jump;
        }
        let to = self.hierarchy.world(slot).position();
        let turn = turned_about(DVec3::Z, DQuat::IDENTITY, jump.turn(), &self.compass());
        Jump::derived(self.flat(jump.inverse().point(to)), self.flat(to), turn)
    }

    /// The node's whole jump, if a driver says that it has made this one. Its change of layer stays.
    pub(super) fn with_layer_change(&self, slot: Slot, jump: Jump) -> Jump {
        let mut jump = self.flat_jump(slot, jump);
        if self.is_planar()
            && let Some(old) = self.whole_jump(slot)
        {
            let at = self.hierarchy.world(slot).position();
            let rise = if old.only_shifts() {
                old.0.position().z
            } else {
                (at - old.inverse().point(at)).z
            };
            jump.0.0[2][3] = if rise.is_finite() { rise } else { 0.0 };
        }
        jump
    }
}
