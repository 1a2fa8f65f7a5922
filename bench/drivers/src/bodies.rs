//! What the flat loops share: a body, and the drifting bodies that the others go after.

use crate::DT;
use bench_harness::Result;
use towline::glam::{DAffine3, DQuat, DVec3};
use towline::math::{Rng, from_rotation_vector};
use towline::{NodeId, Pose, Scene, Velocity};

/// How many followers, cars or movers a scene has.
pub(crate) const DRIVEN: usize = 100_000;
/// How many targets or leaders a scene has.
const DRIFTERS: usize = 1000;

pub(crate) struct Body {
    pub(crate) pose: Pose,
    pub(crate) world: DAffine3,
}

impl Body {
    /// A body at a random place, and a node that is its twin.
    pub(crate) fn spawn(scene: &mut Scene, rng: &mut Rng) -> Result<(Self, NodeId)> {
        let pose = Pose {
            position: random_vector(rng, 200.0),
            ..Pose::IDENTITY
        };
        let world = pose.to_affine();
        Ok((Self { pose, world }, scene.spawn(pose)?))
    }

    #[inline]
    pub(crate) fn place(&mut self, position: DVec3, rotation: DQuat) {
        (self.pose.position, self.pose.rotation) = (position, rotation);
        self.world = DAffine3::from_scale_rotation_translation(self.pose.scale, rotation, position);
    }
}

/// A body that moves and turns steadily.
pub(crate) struct Drifter {
    pub(crate) body: Body,
    pub(crate) node: NodeId,
    linear: DVec3,
    angular: DVec3,
}

impl Drifter {
    pub(crate) fn spawn_all(scene: &mut Scene, rng: &mut Rng) -> Result<Vec<Self>> {
        let spawn = |_| {
            let (body, node) = Body::spawn(scene, rng)?;
            let (linear, angular) = (random_vector(rng, 5.0), random_vector(rng, 0.5));
            scene.set_velocity(node, Velocity::new(linear, angular))?;
            Ok(Self {
                body,
                node,
                linear,
                angular,
            })
        };
        (0..DRIFTERS).map(spawn).collect()
    }

    pub(crate) fn step(&mut self) {
        let pose = self.body.pose;
        let rotation = from_rotation_vector(self.angular * DT) * pose.rotation;
        self.body.place(pose.position + self.linear * DT, rotation);
    }
}

pub(crate) fn random_drifter(rng: &mut Rng) -> usize {
    (rng.next_f64() * DRIFTERS as f64) as usize
}

pub(crate) fn random_vector(rng: &mut Rng, reach: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| (rng.next_f64() * 2.0 - 1.0) * reach))
}
