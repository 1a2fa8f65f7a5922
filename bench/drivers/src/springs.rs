//! 1,000 springs of four bones, one on each of the drifting bodies, at one tick a step.

use crate::bodies::{Body, Drifter, random_vector};
use crate::{DT, FlatLoop, Twins};
use bench_harness::Result;
use towline::glam::{DAffine3, DQuat, DVec3};
use towline::math::Rng;
use towline::{Pose, Scene, Spring};

const BONES: usize = 4;
const STIFFNESS: f64 = 4.0;
const DRAG: f64 = 0.4;
const GRAVITY: DVec3 = DVec3::new(0.0, -1.0, 0.0);

struct Chain {
    inputs: [Pose; BONES + 1],
    bodies: [Body; BONES + 1],
    /// Each bone's tail, at the last two ticks.
    tails: [[DVec3; 2]; BONES],
}

struct Crowd {
    drifters: Vec<Drifter>,
    chains: Vec<Chain>,
}

pub(crate) fn twins() -> Result<Twins> {
    let (mut scene, rng) = (Scene::new(), &mut Rng::new(1));
    let drifters = Drifter::spawn_all(&mut scene, rng)?;
    let mut chains = Vec::new();
    for drifter in &drifters {
        let inputs = [(); BONES + 1].map(|()| Pose {
            position: random_vector(rng, 0.2) + DVec3::X * 0.3,
            ..Pose::IDENTITY
        });
        let spawn = |above, &pose| scene.spawn_child(above, pose);
        let tip = inputs.iter().try_fold(drifter.node, spawn)?;
        let spring = Spring::new().bones(BONES).stiffness(STIFFNESS).drag(DRAG);
        scene.set_springs(tip, [spring.gravity(GRAVITY)])?;
        let mut world = drifter.body.world;
        let bodies = inputs.map(|pose| {
            world *= pose.to_affine();
            Body { pose, world }
        });
        let tails = std::array::from_fn(|bone| [bodies[bone + 1].world.translation; 2]);
        chains.push(Chain {
            inputs,
            bodies,
            tails,
        });
    }
    Ok((scene, Box::new(Crowd { drifters, chains })))
}

/// Moves a tail on, and gives the turn of its joint in `frame`.
#[inline]
fn swing(frame: &DAffine3, joint: &Pose, next: &Pose, [tail, last]: &mut [DVec3; 2]) -> DQuat {
    let bone = joint.rotation * (joint.scale * next.position);
    let head = frame.transform_point3(joint.position);
    let (rest, length) = frame.transform_vector3(bone).normalize_and_length();
    let pull = (*tail - *last) * (1.0 - DRAG) + (rest * STIFFNESS + GRAVITY) * DT;
    let way = (*tail - head + pull).normalize();
    (*last, *tail) = (*tail, head + way * length);
    let (from, to) = (
        bone.normalize(),
        (frame.matrix3.inverse() * way).normalize(),
    );
    DQuat::from_vec4(from.cross(to).extend(1.0 + from.dot(to))).normalize()
}

impl FlatLoop for Crowd {
    fn step(&mut self) {
        for (drifter, chain) in self.drifters.iter_mut().zip(&mut self.chains) {
            drifter.step();
            let mut world = drifter.body.world;
            for (link, body) in chain.bodies.iter_mut().enumerate() {
                let mut pose = chain.inputs[link];
                if let Some(tails) = chain.tails.get_mut(link) {
                    let turn = swing(&world, &pose, &chain.inputs[link + 1], tails);
                    pose.rotation = turn * pose.rotation;
                }
                world *= pose.to_affine();
                *body = Body { pose, world };
            }
        }
    }

    fn bodies(&self) -> Vec<&Body> {
        let drifters = self.drifters.iter().map(|drifter| &drifter.body);
        drifters
            .chain(self.chains.iter().flat_map(|chain| &chain.bodies))
            .collect()
    }
}
