//! One job: finds each foot's ground, sinks the pelvis and bends the legs.

use glam::DQuat;

use super::super::reach::{Goal, read_chain};
use super::ground::Floor;
use super::{Walker, Walkers};
use crate::drivers::Listed;
use crate::drivers::springs::world_scale;
use crate::math::{atan2, axis_angle, exp2};
use crate::runner::{Context, Probe};
use crate::solve::Sweep;
use crate::solve::limb::{Joint, MOST_BONES};
use crate::store::Slot;
use crate::{NodeId, Pose, Reach};

/// How far a knee's pole goes forward for each unit that its foot is raised, so that a straight leg
/// bends that way.
const KNEE_LEAD: f64 = 0.1;

fn lay(slot: Slot, output: &Pose, cx: &mut Context<'_>) {
    if output != cx.space.local(slot) {
        (cx.journal.layers_of(Walkers::RANK)).lay(slot, output, &mut cx.space);
    }
}

impl Walker {
    pub(super) fn place(
        &mut self,
        holder: NodeId,
        pelvis: Slot,
        cx: &mut Context<'_>,
    ) -> Option<()> {
        let slot = cx.space.posed(holder).filter(|_| !cx.space.is_planar())?;
        let (world, up) = (cx.space.world(slot), cx.space.up());
        let nose = world.direction(cx.space.axes_of(slot).forward());
        let ahead = nose
            .reject_from_normalized(up)
            .normalize_or(up.any_orthonormal_vector());
        let floor = Floor {
            origin: world.position(),
            up,
            across: [ahead, up.cross(ahead)],
            max_step: self.feet.max_step * world_scale(holder, cx),
        };
        // What a host has found in this step holds when the job is done again without its cast.
        if cx.dt > 0.0 && (cx.cast.is_some() || !self.is_lent) {
            self.is_lent = cx.cast.is_some();
            self.find_ground(holder, &floor, cx);
        }
        let holds = if self.next.is_empty() {
            &self.last
        } else {
            &self.next
        };
        let weight = Some(self.feet.weight).filter(|&weight| weight > 0.0)?;
        let sunk = holds.iter().map(|hold| hold.rise).reduce(f64::min)? * weight;

        let frame = cx.space.world_above(pelvis).solid()?.1;
        let mut pose = *cx.space.local(pelvis);
        pose.position =
            Some(pose.position + frame.direction(up * sunk)).filter(|at| at.is_finite())?;
        lay(pelvis, &pose, cx);
        for (hold, &ankle) in holds.iter().zip(&self.found) {
            let angle = atan2(hold.tilt.length(), 1.0).min(self.feet.max_tilt) * weight;
            let tilt = axis_angle(hold.tilt.cross(up), angle);
            self.bend(ankle, hold.rise * weight - sunk, tilt, &floor, cx);
        }
        Some(())
    }

    fn find_ground(&mut self, holder: NodeId, floor: &Floor, cx: &mut Context<'_>) {
        let (cast, dt, shared) = (cx.cast, cx.dt, &mut *cx.shared);
        if cast.is_none() && !shared.colliders.is_empty() {
            shared
                .collider_tree
                .survey(&shared.colliders, &mut cx.space);
        }
        let is_cut = cx.space.teleport(holder.index()).is_some();
        self.next.clear();
        for (leg, &ankle) in self.found[..self.feet.ankles.len()].iter().enumerate() {
            let Some(ankle) = cx.space.posed(ankle).map(|slot| cx.space.position(slot)) else {
                return self.next.clear();
            };
            let direction = -floor.up;
            let hold = floor.under(ankle, &mut |origin, radius, length| match cast {
                _ if !(origin.is_finite() && length.is_normal()) => None,
                Some(cast) => cast(Probe {
                    camera: holder,
                    target: Some(holder),
                    origin,
                    direction,
                    length,
                    radius,
                }),
                None if shared.colliders.is_empty() => None,
                None => {
                    let sweep = Sweep {
                        origin,
                        direction,
                        radius,
                        up: floor.up,
                    };
                    let passes = ([Some(holder.index()), None], origin);
                    let free = shared
                        .collider_tree
                        .free_length(&sweep, length, passes, &cx.space);
                    (free < length).then_some(free)
                }
            });
            let hold = match self.last.get(leg).filter(|_| !is_cut) {
                Some(last) => hold.after(last, floor, dt, exp2(-dt / self.feet.half_life.abs())),
                None => hold,
            };
            if !hold.is_finite() {
                return self.next.clear();
            }
            self.next.push(hold);
        }
    }

    /// Raises an ankle by `lift` from where the pelvis has taken it, and turns it by `tilt` in the world.
    fn bend(
        &self,
        ankle: NodeId,
        lift: f64,
        tilt: DQuat,
        floor: &Floor,
        cx: &mut Context<'_>,
    ) -> Option<()> {
        let (space, bones) = (&mut cx.space, self.feet.bones);
        let slot = space.posed(ankle)?;
        let turn = tilt * space.rotation(slot);
        // Rounding would bend a straight knee by its square root.
        if lift <= 1e-9 * floor.max_step {
            if tilt != DQuat::IDENTITY {
                let rotation = space.rotation_in(space.frame(slot), turn)?;
                lay(slot, &cx.space.local(slot).with_rotation(rotation), cx);
            }
            return Some(());
        }
        let (mut slots, mut joints) = ([slot; MOST_BONES + 1], [Joint::default(); MOST_BONES + 1]);
        let (slots, joints) = (&mut slots[..=bones], &mut joints[..=bones]);
        read_chain(slots, joints, space)?;
        let [hip, knee, foot] = [0, bones / 2, bones].map(|link| space.position(slots[link]));
        let target = foot + floor.up * lift;
        let bulge = {
            let line = (foot - hip).normalize_or_zero();
            knee - hip - line * (knee - hip).dot(line)
        };
        let goal = Goal {
            target,
            pole: Some(hip.midpoint(target) + bulge + floor.across[0] * (KNEE_LEAD * lift)),
            turn: Some((turn, space.mirror_above(slot))),
            may_be_flat: false,
        };
        let frame = space.world_above(slots[0]);
        match bones {
            2 => Reach::turn::<3>(0.0, joints, &frame, &goal),
            _ => Reach::turn::<{ MOST_BONES + 1 }>(0.0, joints, &frame, &goal),
        }?;
        for (&slot, joint) in slots.iter().zip(joints) {
            lay(
                slot,
                &cx.space.local(slot).with_rotation(joint.rotation),
                cx,
            );
        }
        Some(())
    }
}
