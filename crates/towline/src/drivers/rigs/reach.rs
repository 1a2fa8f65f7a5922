use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{Memory, Rig, Work, listed_rig};
use crate::driver::Space;
use crate::error::{Result, share};
use crate::math::{Inverse, Matrix, Mirror, fit, slerp, unit_or};
use crate::saved::open_serde;
use crate::solve::limb::{self, Joint, MOST_BONES};
use crate::store::Slot;
use crate::{Inherit, Target};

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
        let target = work.sight(0, &self.target)?;
        let pole = self.pole.as_ref().and_then(|pole| work.sight(1, pole));
        let turn = target
            .slot
            .filter(|_| self.match_rotation)
            .map(|slot| work.cx.space.rotation(slot));
        let chain = Chain::<N>::above(work.slot, self.bones, &mut work.cx.space)?;
        let mirror = turn.map_or(Mirror::NONE, |_| work.cx.space.mirror_above(work.slot));
        let rotations = chain.solve(
            self,
            target.point,
            pole.map(|pole| pole.point),
            turn,
            mirror,
        );

        let unjumps = [Some(target), pole].map(|sighting| work.unjump(chain.slots[0], sighting?));
        let unjumped = unjumps.iter().any(Option::is_some).then(|| {
            let [of_target, of_pole] = unjumps.map(Option::unwrap_or_default);
            let (pole, turn) = (
                pole.map(|pole| of_pole.point(pole.point)),
                turn.map(|turn| of_target.turn() * turn),
            );
            chain.solve(self, of_target.point(target.point), pole, turn, mirror)
        });
        for (index, &slot) in chain.slots[..self.bones + usize::from(turn.is_some())]
            .iter()
            .enumerate()
        {
            let input = *work.cx.space.local(slot);
            work.write(slot, &input.with_rotation(rotations[index]));
            if let Some(unjumped) = &unjumped {
                let is_cut = [Some(target), pole]
                    .into_iter()
                    .flatten()
                    .any(|sighting| work.is_cut(sighting));
                work.note_jump(slot, &input.with_rotation(unjumped[index]), is_cut);
            }
        }
        Some(())
    }
}

/// The joints and the tip, from the top down.
struct Chain<const N: usize> {
    slots: [Slot; N],
    joints: [Joint; N],
    frame: Matrix,
    into_frame: Inverse,
}

impl<const N: usize> Chain<N> {
    /// None unless each joint carries the next one round with it.
    #[inline(always)]
    fn above(tip: Slot, bones: usize, space: &mut Space<'_>) -> Option<Self> {
        let (mut slots, mut joints) = ([tip; N], [Joint::default(); N]);
        for index in (0..=bones).rev() {
            let (slot, local) = (slots[index], space.local(slots[index]));
            let joint = &mut joints[index];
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
                    *joint = Joint {
                        position: joint.position / scale,
                        stretch: joint.stretch / scale.x,
                        ..*joint
                    };
                }
                slots[index - 1] = frame.slot;
            }
        }
        let frame = space.world_above(slots[0]);
        Some(Self {
            slots,
            joints,
            frame,
            into_frame: frame.inverse()?,
        })
    }

    /// The local rotation of each, for points and a rotation in the world.
    #[inline]
    fn solve(
        &self,
        reach: &Reach,
        target: DVec3,
        pole: Option<DVec3>,
        turn: Option<DQuat>,
        mirror: Mirror,
    ) -> [DQuat; N] {
        let (mut joints, tip) = (self.joints, reach.bones);
        let (target, pole) = (
            self.into_frame.point(target),
            pole.map(|pole| self.into_frame.point(pole)),
        );
        limb::reach::<N>(&mut joints[..=tip], target, pole, reach.soften);
        if let Some(turn) = turn {
            let above = joints[..tip]
                .iter()
                .fold(self.frame.linear(), |frame, joint| frame * joint.linear());
            let above = fit(&Matrix::from_parts(&above, DVec3::ZERO), mirror)
                .pose
                .rotation;
            joints[tip].rotation = unit_or(
                mirror.reflect(above.conjugate() * turn),
                joints[tip].rotation,
            );
        }
        std::array::from_fn(|index| {
            let (input, solved) = (self.joints[index].rotation, joints[index].rotation);
            if reach.weight == 1.0 {
                solved
            } else {
                unit_or(slerp(input, solved, reach.weight), input)
            }
        })
    }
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

open_serde!(Reach from Reach::new(DVec3::ZERO); bone, target, pole, bones, weight, soften, match_rotation);
