//! 10,000 limbs that reach, and 10,000 turrets that aim, each on one of the drifting bodies and
//! each for a point on another. The flat loops call the same solvers.

use crate::bodies::{Body, Drifter, random_drifter, random_vector};
use crate::{FlatLoop, Twins};
use bench_harness::Result;
use towline::glam::{DAffine3, DVec3};
use towline::math::Rng;
use towline::{Aim, Axes, NodeId, Pose, Reach, Scene, Target, rig};

const RIGS: usize = 10_000;
const YAW: f64 = 2.5;
const PITCH: f64 = 1.0;

/// A chain of `N` bodies.
struct Rigged<const N: usize> {
    inputs: [Pose; N],
    bodies: [Body; N],
    base: usize,
    target: usize,
    offset: DVec3,
}

struct Crowd<const N: usize, S> {
    drifters: Vec<Drifter>,
    rigs: Vec<Rigged<N>>,
    /// Corrects the local poses, for a target in the base's frame.
    solve: S,
}

pub(crate) fn reaches() -> Result<Twins> {
    // The bones are long enough for about half the targets.
    twins(
        130.0,
        |scene, tip, target| scene.set_reaches(tip, [Reach::new(target)]),
        |chain: &mut [Pose; 3], target| rig::reach(chain, target, None, 0.0).expect("a valid limb"),
    )
}

pub(crate) fn aims() -> Result<Twins> {
    twins(
        1.0,
        |scene, gun, target| {
            scene.set_aims(gun, [Aim::new(target).yaw(-YAW, YAW).pitch(-PITCH, PITCH)])
        },
        |[gun]: &mut [Pose; 1], target| {
            let [yaw, pitch] =
                rig::aim_angles(*gun, Axes::default(), DVec3::ZERO, target).expect("a valid gun");
            let angles = [yaw.clamp(-YAW, YAW), pitch.clamp(-PITCH, PITCH)];
            *gun = rig::aimed(*gun, Axes::default(), angles).expect("valid angles");
        },
    )
}

fn twins<const N: usize>(
    bone: f64,
    install: fn(&mut Scene, NodeId, Target) -> std::result::Result<(), towline::Error>,
    solve: impl Fn(&mut [Pose; N], DVec3) + 'static,
) -> Result<Twins> {
    let (mut scene, rng) = (Scene::new(), &mut Rng::new(1));
    let drifters = Drifter::spawn_all(&mut scene, rng)?;
    let mut rigs = Vec::new();
    for _ in 0..RIGS {
        let (base, target, offset) = (
            random_drifter(rng),
            random_drifter(rng),
            random_vector(rng, 3.0),
        );
        let inputs = [(); N].map(|()| Pose {
            position: random_vector(rng, bone),
            ..Pose::IDENTITY
        });
        let tip = inputs
            .iter()
            .try_fold(drifters[base].node, |above, &pose| {
                scene.spawn_child(above, pose)
            })?;
        install(
            &mut scene,
            tip,
            Target::node(drifters[target].node).offset(offset),
        )?;
        let bodies = inputs.map(|pose| Body {
            pose,
            world: DAffine3::IDENTITY,
        });
        rigs.push(Rigged {
            inputs,
            bodies,
            base,
            target,
            offset,
        });
    }
    Ok((
        scene,
        Box::new(Crowd {
            drifters,
            rigs,
            solve,
        }),
    ))
}

impl<const N: usize, S: Fn(&mut [Pose; N], DVec3)> FlatLoop for Crowd<N, S> {
    fn step(&mut self) {
        self.drifters.iter_mut().for_each(Drifter::step);
        for rig in &mut self.rigs {
            let (mut world, mut poses) = (self.drifters[rig.base].body.world, rig.inputs);
            let target = self.drifters[rig.target]
                .body
                .world
                .transform_point3(rig.offset);
            (self.solve)(&mut poses, world.inverse().transform_point3(target));
            for (body, pose) in rig.bodies.iter_mut().zip(poses) {
                world *= pose.to_affine();
                *body = Body { pose, world };
            }
        }
    }

    fn bodies(&self) -> Vec<&Body> {
        let drifters = self.drifters.iter().map(|drifter| &drifter.body);
        drifters
            .chain(self.rigs.iter().flat_map(|rig| &rig.bodies))
            .collect()
    }
}
