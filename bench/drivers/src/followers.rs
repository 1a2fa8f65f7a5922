//! 100,000 followers that take a random target's position, with an offset, and its rotation.

use crate::bodies::{Body, DRIVEN, Drifter, random_drifter, random_vector};
use crate::{DT, FlatLoop, Twins};
use bench_harness::Result;
use std::f64::consts::LN_2;
use towline::glam::{DQuat, DVec3};
use towline::math::{Rng, exp2, from_rotation_vector, to_rotation_vector};
use towline::{Follow, Scene};

const HALF_LIFE: f64 = 0.25;

struct Follower {
    body: Body,
    target: usize,
    offset: DVec3,
}

struct Followers {
    targets: Vec<Drifter>,
    followers: Vec<Follower>,
    /// Where each follower's goal was a step ago. Empty if they are rigid.
    goals: Vec<(DVec3, DQuat)>,
}

pub(crate) fn rigid() -> Result<Twins> {
    twins(0.0)
}

pub(crate) fn damped() -> Result<Twins> {
    twins(HALF_LIFE)
}

fn twins(half_life: f64) -> Result<Twins> {
    let (mut scene, rng) = (Scene::new(), &mut Rng::new(1));
    let mut flat = Followers {
        targets: Drifter::spawn_all(&mut scene, rng)?,
        followers: Vec::new(),
        goals: Vec::new(),
    };
    for _ in 0..DRIVEN {
        let (body, node) = Body::spawn(&mut scene, rng)?;
        let (target, offset) = (random_drifter(rng), random_vector(rng, 3.0));
        let follow = Follow::new(flat.targets[target].node).offset(offset);
        let follow = follow.snap_position(true).snap_rotation(true);
        scene.set_follow(node, follow.half_life(half_life))?;
        let follower = Follower {
            body,
            target,
            offset,
        };
        if half_life > 0.0 {
            flat.goals.push(follower.goal(&flat.targets));
        }
        flat.followers.push(follower);
    }
    Ok((scene, Box::new(flat)))
}

impl Follower {
    #[inline]
    fn goal(&self, targets: &[Drifter]) -> (DVec3, DQuat) {
        let target = &targets[self.target].body;
        (
            target.world.transform_point3(self.offset),
            target.pose.rotation,
        )
    }
}

impl Followers {
    /// The exact lag behind a goal that moved evenly during the step.
    fn step_damped(&mut self) {
        let kept = exp2(-DT / HALF_LIFE);
        let trailing = (1.0 - kept) / (LN_2 * DT / HALF_LIFE);
        let lag = |lag: DVec3, moved: DVec3| lag * kept - moved * trailing;
        for (follower, before) in self.followers.iter_mut().zip(&mut self.goals) {
            let (goal, pose) = (follower.goal(&self.targets), follower.body.pose);
            let position = goal.0 + lag(pose.position - before.0, goal.0 - before.0);
            let turned = |rotation: DQuat| to_rotation_vector(rotation * before.1.conjugate());
            let behind = from_rotation_vector(lag(turned(pose.rotation), turned(goal.1)));
            follower.body.place(position, behind * goal.1);
            *before = goal;
        }
    }
}

impl FlatLoop for Followers {
    fn step(&mut self) {
        self.targets.iter_mut().for_each(Drifter::step);
        if !self.goals.is_empty() {
            return self.step_damped();
        }
        for follower in &mut self.followers {
            let (position, rotation) = follower.goal(&self.targets);
            follower.body.place(position, rotation);
        }
    }

    fn bodies(&self) -> Vec<&Body> {
        let targets = self.targets.iter().map(|target| &target.body);
        targets
            .chain(self.followers.iter().map(|follower| &follower.body))
            .collect()
    }
}
