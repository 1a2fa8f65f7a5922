use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::work::Sighting;
use super::{Memory, Rig, Work, listed_rig};
use crate::driver::Space;
use crate::error::{Result, share};
use crate::math::{Matrix, Mirror, fit, slerp, unit_or};
use crate::saved::open_serde;
use crate::solve::limb::{self, Joint, MOST_BONES};
use crate::store::Slot;
use crate::{Inherit, Pose, Target};

/// A rig that turns a node's ancestors so that the node lands on a target: inverse kinematics.
///
/// No local position or scale changes. A target that is too far or too near gives the closest pose
/// there is, and without a living one the chain has its input.
///
/// ```
/// # use towline::{Pose, Reach, Scene};
/// let mut scene = Scene::new();
/// let shoulder = scene.spawn(Pose::IDENTITY)?;
/// let elbow = scene.spawn_child(shoulder, Pose::at(0.0, 0.0, 3.0))?;
/// let hand = scene.spawn_child(elbow, Pose::at(0.0, 0.0, 4.0))?;
/// scene.set_reaches(hand, [Reach::new([0.0, 0.0, 5.0]).pole([0.0, 9.0, 0.0])])?;
/// scene.step(1.0 / 60.0)?;
/// assert!(scene.world_position(elbow).unwrap().distance([0.0, 2.4, 1.8].into()) < 1e-12);
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Reach {
    bone: Option<Arc<str>>,
    target: Target,
    pole: Option<Target>,
    bones: usize,
    weight: f64,
    soften: f64,
    match_rotation: bool,
}

impl Reach {
    /// Reaches with two bones.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            bone: None,
            target: target.into(),
            pole: None,
            bones: 2,
            weight: 1.0,
            soften: 0.0,
            match_rotation: false,
        }
    }

    /// The same options with another target.
    #[must_use]
    pub fn retarget(self, target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            ..self
        }
    }

    /// The tip is the node of this name below its holder, as soon as there is one.
    #[must_use]
    pub fn bone(self, name: &str) -> Self {
        Self {
            bone: Some(name.into()),
            ..self
        }
    }

    /// The chain bends toward this. Without one it keeps the side to which the input bends it.
    #[must_use]
    pub fn pole(self, pole: impl Into<Target>) -> Self {
        Self {
            pole: Some(pole.into()),
            ..self
        }
    }

    /// How many ancestors it turns, from 2 to 64.
    #[must_use]
    pub fn bones(self, bones: usize) -> Self {
        Self { bones, ..self }
    }

    /// Mixes each joint's local rotation, from 0 for the input to 1, the default.
    #[must_use]
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Over this last share of its length the chain falls short of the target, so that a knee does
    /// not snap. It is straight once the target is as far beyond its reach.
    #[must_use]
    pub fn soften(self, soften: f64) -> Self {
        Self { soften, ..self }
    }

    /// Also gives the tip the world rotation of the target's node.
    #[must_use]
    pub fn match_rotation(self, match_rotation: bool) -> Self {
        Self {
            match_rotation,
            ..self
        }
    }

    /// `N` is more than its bones.
    #[inline(always)]
    fn solve_within<const N: usize>(&self, work: &mut Work<'_, '_>) -> Option<()> {
        let (mut slots, mut joints) = ([work.slot; N], [Joint::default(); N]);
        let (slots, joints) = (&mut slots[..=self.bones], &mut joints[..=self.bones]);
        let target = work.sight(0, &self.target)?;
        let pole = self.pole.as_ref().and_then(|pole| work.sight(1, pole));
        let space = &mut work.cx.space;
        read_chain(slots, joints, space)?;
        let frame = space.world_above(slots[0]);
        let turn = target.slot.filter(|_| self.match_rotation);
        let goal = Goal {
            target: target.point,
            pole: pole.map(|pole| pole.point),
            turn: turn.map(|slot| (space.rotation(slot), space.mirror_above(work.slot))),
            may_be_flat: space.up() == DVec3::Z,
        };
        let unjumped = match space.any_jump() {
            true => self.unjumped::<N>(
                &goal,
                [Some(target), pole],
                &frame,
                (slots[0], joints),
                work,
            ),
            false => None,
        };

        self.turn::<N>(joints, &frame, &goal)?;
        for (index, &slot) in slots[..self.bones + usize::from(goal.turn.is_some())]
            .iter()
            .enumerate()
        {
            let input = *work.cx.space.local(slot);
            work.write(slot, &self.weighted(&input, joints[index].rotation));
            if let Some((joints, is_cut)) = &unjumped {
                work.note_jump(
                    slot,
                    &self.weighted(&input, joints[index].rotation),
                    *is_cut,
                );
            }
        }
        Some(())
    }

    /// The solution but for jumps, if they matter, and whether one was a cut.
    #[cold]
    fn unjumped<const N: usize>(
        &self,
        goal: &Goal,
        sightings: [Option<Sighting>; 2],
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
        self.turn::<N>(&mut joints, frame, &goal)?;
        Some((
            joints,
            sightings
                .into_iter()
                .flatten()
                .any(|sighting| work.is_cut(sighting)),
        ))
    }

    /// Solves a chain that is in `frame`, unless that is flat.
    #[inline(always)]
    fn turn<const N: usize>(
        &self,
        joints: &mut [Joint],
        frame: &Matrix,
        goal: &Goal,
    ) -> Option<()> {
        let into_frame = frame.inverse()?;
        limb::reach::<N>(
            joints,
            into_frame.point(goal.target),
            goal.pole.map(|pole| into_frame.point(pole)),
            self.soften,
            goal.may_be_flat
                .then(|| frame.linear().row(2).try_normalize())
                .flatten(),
        );
        if let (Some((turn, mirror)), Some((tip, above))) = (goal.turn, joints.split_last_mut()) {
            let above = above
                .iter()
                .fold(frame.linear(), |frame, joint| frame * joint.linear());
            let above = fit(&Matrix::from_parts(&above, DVec3::ZERO), mirror)
                .pose
                .rotation;
            tip.rotation = unit_or(mirror.reflect(above.conjugate() * turn), tip.rotation);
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
struct Goal {
    target: DVec3,
    pole: Option<DVec3>,
    /// With the mirror that the tip is under.
    turn: Option<(DQuat, Mirror)>,
    /// With +Z up, the chain may be one of sprites, which must not be turned over.
    may_be_flat: bool,
}

/// Fills both from the tip, which is the last slot, upward. None unless each joint carries the next
/// one round with it.
#[inline(always)]
fn read_chain(slots: &mut [Slot], joints: &mut [Joint], space: &mut Space<'_>) -> Option<()> {
    for (index, joint) in joints.iter_mut().enumerate().rev() {
        let (slot, local) = (slots[index], space.local(slots[index]));
        *joint = Joint {
            position: local.position,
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
    listed_rig!("reaches");

    fn targets(&self) -> impl Iterator<Item = &Target> {
        std::iter::once(&self.target).chain(&self.pole)
    }

    fn joints(&self) -> usize {
        self.bones
    }

    fn validate(&self) -> Result {
        crate::rig::bone_count(self.bones)?;
        share("weight", self.weight)?;
        share("soften", self.soften)?;
        self.pole
            .as_ref()
            .map_or(Ok(()), |pole| pole.validate("pole"))?;
        self.target.validate("target")
    }

    fn solve(&self, work: &mut Work<'_, '_>, _: &mut Memory) {
        #[inline(never)]
        fn long<const N: usize>(reach: &Reach, work: &mut Work<'_, '_>) -> Option<()> {
            reach.solve_within::<N>(work)
        }
        match self.bones {
            _ if self.weight == 0.0 => None,
            2 => self.solve_within::<3>(work),
            3..8 => long::<8>(self, work),
            _ => long::<{ MOST_BONES + 1 }>(self, work),
        };
    }
}

open_serde! {
    Reach from Reach::new(DVec3::ZERO);
    "bone" => bone,
    "target" => target,
    "pole" => pole,
    "bones" => bones,
    "weight" => weight,
    "soften" => soften,
    "match_rotation" => match_rotation,
}
