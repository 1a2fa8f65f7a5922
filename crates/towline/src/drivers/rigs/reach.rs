use glam::{DQuat, DVec3};

use super::{Memory, Reach, Rig, Work, listed_rig};
use crate::math::{Matrix, Mirror, fit, slerp, unit_or};
use crate::runner::{Space, TargetPose};
use crate::solve::limb::{self, Joint, MOST_BONES};
use crate::store::Slot;
use crate::{Inherit, Mover, Pose, Target};

impl Reach {
    /// `N` is more than its bones.
    #[inline(always)]
    fn solve_within<const N: usize>(&self, work: &mut Work<'_, '_>) -> Option<()> {
        let (mut slots, mut joints) = ([work.slot; N], [Joint::default(); N]);
        let (slots, joints) = (&mut slots[..=self.bones], &mut joints[..=self.bones]);
        let target = work.locate(0, &self.target)?;
        let pole = self.pole.as_ref().and_then(|pole| work.locate(1, pole));
        let space = &mut work.cx.space;
        read_chain(slots, joints, space)?;
        let frame = space.world_above(slots[0]);
        let frame = space.flat_matrix(frame);
        let turn = target.slot.filter(|_| self.match_rotation);
        let goal = Goal {
            target: target.point,
            pole: pole.map(|pole| pole.point),
            turn: turn.map(|slot| (space.rotation(slot), space.mirror_above(work.slot))),
            may_be_flat: space.up() == DVec3::Z,
        };
        let sightings = [Some(target), pole];
        let unjumped = match space.any_jump() {
            true => self.unjumped::<N>(&goal, sightings, &frame, (slots[0], joints), work),
            false => None,
        };

        Self::turn::<N>(self.soften, joints, &frame, &goal)?;
        let turned = self.bones + usize::from(goal.turn.is_some());
        for (index, &slot) in slots[..turned].iter().enumerate() {
            let input = *work.cx.space.local(slot);
            work.write(slot, &self.weighted(&input, joints[index].rotation));
            if let Some((joints, is_teleport)) = &unjumped {
                let unjumped = self.weighted(&input, joints[index].rotation);
                work.note_jump(slot, &unjumped, *is_teleport);
            }
        }
        Some(())
    }

    /// The solution but for jumps, if they matter, and whether one was a teleport.
    #[cold]
    fn unjumped<const N: usize>(
        &self,
        goal: &Goal,
        sightings: [Option<TargetPose>; 2],
        frame: &Matrix,
        (top, joints): (Slot, &[Joint]),
        work: &mut Work<'_, '_>,
    ) -> Option<(Vec<Joint>, bool)> {
        let unjumps = sightings.map(|sighting| work.unjump(top, sighting?));
        unjumps.iter().find(|unjump| unjump.is_some())?;
        let [of_target, of_pole] = unjumps.map(Option::unwrap_or_default);
        let goal = Goal {
            target: of_target.point(goal.target),
            pole: goal.pole.map(|pole| of_pole.point(pole)),
            turn: goal
                .turn
                .map(|(turn, mirror)| (of_target.turn() * turn, mirror)),
            ..*goal
        };
        let mut joints = joints.to_vec();
        Self::turn::<N>(self.soften, &mut joints, frame, &goal)?;
        let mut targets = sightings.into_iter().flatten();
        Some((joints, targets.any(|target| work.is_teleport(target))))
    }

    /// Solves a chain that is in `frame`, unless that is a line or a point.
    #[inline(always)]
    pub(super) fn turn<const N: usize>(
        soften: f64,
        joints: &mut [Joint],
        frame: &Matrix,
        goal: &Goal,
    ) -> Option<()> {
        let (frame, into_frame) = frame.solid()?;
        limb::reach::<N>(
            joints,
            into_frame.point(goal.target),
            goal.pole.map(|pole| into_frame.point(pole)),
            soften,
            goal.may_be_flat
                .then(|| frame.linear().row(2).try_normalize())
                .flatten(),
        );
        if let (Some((turn, mirror)), Some((tip, above))) = (goal.turn, joints.split_last_mut()) {
            let above = above
                .iter()
                .fold(frame.linear(), |frame, joint| frame * joint.linear());
            let above = fit(&Matrix::from_parts(&above, DVec3::ZERO), mirror).pose;
            tip.rotation = unit_or(
                mirror.reflect(above.rotation.conjugate() * turn),
                tip.rotation,
            );
        }
        Some(())
    }

    #[inline(always)]
    fn weighted(&self, input: &Pose, solved: DQuat) -> Pose {
        input.with_rotation(match self.weight == 1.0 {
            true => solved,
            false => unit_or(slerp(input.rotation, solved, self.weight), input.rotation),
        })
    }
}

/// What the tip is to do, in the world.
pub(super) struct Goal {
    pub(super) target: DVec3,
    pub(super) pole: Option<DVec3>,
    /// With the mirror that the tip is under.
    pub(super) turn: Option<(DQuat, Mirror)>,
    /// With +Z up, the chain may be one of sprites, which must not be turned over.
    pub(super) may_be_flat: bool,
}

/// Fills both from the tip, which is the last slot, upward. None unless each joint carries the next
/// one round with it.
#[inline(always)]
pub(super) fn read_chain(
    slots: &mut [Slot],
    joints: &mut [Joint],
    space: &mut Space<'_>,
) -> Option<()> {
    for (index, joint) in joints.iter_mut().enumerate().rev() {
        let (slot, local) = (slots[index], space.local(slots[index]));
        *joint = Joint {
            position: space.flat_in_frame(slot, local.position),
            rotation: local.rotation,
            stretch: space.stretch(slot),
        };
        if index > 0 {
            let frame = space
                .frame(slot)
                .filter(|frame| frame.inherit.contains(Inherit::UNSCALED))?;
            if !frame.is_whole() {
                let scale = space.pose(frame.slot).scale;
                (joint.position, joint.stretch) = (joint.position / scale, joint.stretch / scale.x);
            }
            slots[index - 1] = frame.slot;
        }
    }
    Some(())
}

impl Rig for Reach {
    type Memory = Memory;

    listed_rig!("reach", "reaches");

    fn report(&self, _: &Memory, distance: Option<f64>, mover: &mut Mover) {
        mover.shortfall = distance;
    }

    fn targets(&self) -> impl Iterator<Item = &Target> {
        std::iter::once(&self.target).chain(&self.pole)
    }

    fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        std::iter::once(&mut self.target).chain(&mut self.pole)
    }

    fn joints(&self) -> usize {
        self.bones
    }

    fn solve(&self, work: &mut Work<'_, '_>, _: &mut Memory) {
        #[inline(never)]
        fn long<const N: usize>(reach: &Reach, work: &mut Work<'_, '_>) -> Option<()> {
            reach.solve_within::<N>(work)
        }
        match self.bones {
            _ if self.weight == 0.0 => None,
            2 => self.solve_within::<3>(work),
            3..8 if !cfg!(target_family = "wasm") => long::<8>(self, work),
            _ => long::<{ MOST_BONES + 1 }>(self, work),
        };
    }
}
