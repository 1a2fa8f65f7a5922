//! One aim's turn, shared among a node and its ancestors.
//!
//! Each link of the chain is turned in the world by its share of the yaw and the pitch. So the last
//! has the whole turn, just as if it had made it alone, and no roll.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::aim::View;
use super::reach::read_chain;
use super::{Aim, Work};
use crate::math::{Matrix, arc, arc_about, determinant, inverted, sin_cos, unit_or};
use crate::runner::Space;
use crate::solve::aiming::wrap;
use crate::solve::limb::Joint;
use crate::store::Slot;

/// How often the angles are corrected for the move that they give the node.
const MOST_ROUNDS: usize = 40;

/// A chain, from its top down to the node that aims.
#[derive(Debug, Default)]
pub(super) struct Spread {
    slots: Vec<Slot>,
    inputs: Vec<Joint>,
    /// For each link, the map of directions from the aiming node's frame to its own frame.
    maps: Vec<DMat3>,
    /// The local rotations for the angles that were last asked for.
    rotations: Vec<DQuat>,
}

impl Spread {
    #[inline(never)]
    pub(super) fn read(&mut self, slot: Slot, bones: usize, space: &mut Space<'_>) -> Option<()> {
        self.slots.clear();
        self.slots.resize(bones + 1, slot);
        self.inputs.resize(bones + 1, Joint::default());
        read_chain(&mut self.slots, &mut self.inputs, space)?;
        self.maps.clear();
        self.maps.resize(bones + 1, DMat3::IDENTITY);
        for link in (0..bones).rev() {
            let linear = Matrix::from_parts(&self.inputs[link].linear(), DVec3::ZERO);
            self.maps[link] = linear.solid()?.0.linear() * self.maps[link + 1];
        }
        Some(())
    }

    /// Works out the rotations for these angles, and gives how far they move the node in its input frame.
    fn turn(&mut self, view: &View, angles: DVec2) -> DVec3 {
        let (pose, last) = (&view.aim_pose, self.inputs.len() - 1);
        self.rotations.clear();
        self.rotations
            .extend(self.inputs.iter().map(|input| input.rotation));
        if angles == DVec2::ZERO {
            return DVec3::ZERO;
        }
        // Near the vertical any yaw gives the same nose, and must not wring the chain round.
        let level = (2.0 * sin_cos(angles.y).1.abs() - 0.4).clamp(0.0, 1.0);
        let shared = angles.with_x(angles.x * level);
        let (mut above, mut frame, mut moved) = (pose.rotation, DMat3::IDENTITY, DVec3::ZERO);
        for link in 0..last {
            let (input, map) = (&self.inputs[link], &self.maps[link]);
            let share = shared * ((link + 1) as f64 / (last + 1) as f64);
            let turned = pose.turned(view.skew.to_frame(share));
            // What this link adds, before those above it have turned. A mirror reverses its sense.
            let added = pose.rotation * (above.conjugate() * turned) * pose.rotation.conjugate();
            let axis = (*map * added.xyz()).normalize_or_zero() * determinant(map).signum();
            let added = DQuat::from_vec4((axis * added.xyz().length()).extend(added.w));
            self.rotations[link] = unit_or(added * input.rotation, input.rotation);
            above = turned;

            // `frame` is what the turns so far do to directions, as the node's input frame sees it.
            let (back, bone) = (
                inverted(map),
                input.linear() * self.inputs[link + 1].position,
            );
            frame = frame * back * DMat3::from_quat(added) * *map;
            moved += frame * (back * bone) - back * bone;
        }
        // The node takes the nose and the side that it would have alone, however the chain is stretched.
        let alone = pose.turned(view.skew.to_frame(angles));
        let (own, goal) = (
            pose.body,
            inverted(&frame) * DMat3::from_quat(alone) * pose.body,
        );
        let nose = goal.z_axis.normalize();
        let side = goal.x_axis.reject_from_normalized(nose).normalize();
        let pointed = arc(own.z_axis, nose);
        let rotation = arc_about(nose, pointed * own.x_axis, side) * pointed;
        self.rotations[last] = unit_or(rotation, alone);
        moved
    }

    /// The angles to a point of the node's input frame, from where those angles take the node.
    #[inline(never)]
    pub(super) fn settle(
        &mut self,
        aim: &Aim,
        view: &View,
        point: DVec3,
        angles_to: &dyn Fn(DVec3) -> Option<(DVec2, bool)>,
    ) -> Option<(DVec2, bool)> {
        let distance = point.distance(view.aim_pose.position);
        let links = self.inputs.iter().skip(1);
        let lever: f64 = links.map(|link| link.position.length()).sum();
        // Whole corrections would overshoot a target that is nearer than the chain is long.
        let pace = 1.0 / (1.0 + (lever / distance).min(8.0) / 2.0);
        let (mut seen, mut found) = (point, angles_to(point)?);
        let first = found.0.x;
        for _ in 0..MOST_ROUNDS {
            let miss = point - self.turn(view, aim.within_limits(found.0)) - seen;
            if !miss.is_finite() || miss.length() <= 1e-11 * distance {
                break;
            }
            seen += miss * pace;
            found = angles_to(seen)?;
            found.0.x = on_side_of(first, found.0.x, aim.yaw);
        }
        Some(found)
    }
}

/// The same yaw, by way of the side that `first` is on. A chain that turns to one side sees a target
/// behind it on the other, and would go back and forth.
fn on_side_of(first: f64, yaw: f64, limits: Option<[f64; 2]>) -> f64 {
    // Half a turn from their middle, the other limit becomes the nearer.
    let (middle, most) = limits.map_or((0.0, f64::INFINITY), |[least, most]| {
        (least.midpoint(most), ((most - least) / 2.0).max(PI - 1e-9))
    });
    let side = wrap(first - middle).signum();
    let turn = wrap(side * (yaw - middle) - FRAC_PI_2) + FRAC_PI_2;
    middle + side * turn.min(most)
}

/// See `Aim::write`. The chain has been read.
#[inline(never)]
pub(super) fn write(
    view: &View,
    angles: DVec2,
    jumped: Option<(DVec2, bool)>,
    work: &mut Work<'_, '_>,
) {
    let mut spread = std::mem::take(&mut work.buffers.spread);
    let unjumped = jumped.map(|(jumped, is_teleport)| {
        spread.turn(view, angles - jumped);
        (spread.rotations.clone(), is_teleport)
    });
    spread.turn(view, angles);
    for (link, &slot) in spread.slots.iter().enumerate() {
        let input = *work.cx.space.local(slot);
        work.write(slot, &input.with_rotation(spread.rotations[link]));
        if let Some((rotations, is_teleport)) = &unjumped {
            work.note_jump(slot, &input.with_rotation(rotations[link]), *is_teleport);
        }
    }
    work.buffers.spread = spread;
}
