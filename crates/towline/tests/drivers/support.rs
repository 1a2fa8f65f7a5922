//! Short forms that the tests share.

pub(crate) use std::f64::consts::{FRAC_PI_2, PI, TAU};

pub(crate) use towline::glam::{DQuat, DVec3, dvec3};
pub(crate) use towline::*;

pub(crate) type Outcome = Result<(), Error>;

pub(crate) const ORIGIN: Pose = Pose::IDENTITY;

#[track_caller]
pub(crate) fn assert_near(actual: impl Into<DVec3>, expected: impl Into<DVec3>) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!(
        actual.distance(expected) < 1e-9,
        "{actual} is not {expected}"
    );
}

#[track_caller]
pub(crate) fn assert_at(scene: &Scene, node: NodeId, expected: impl Into<DVec3>) {
    assert_near(position(scene, node), expected);
}

#[track_caller]
pub(crate) fn assert_turned(scene: &Scene, node: NodeId, expected: DQuat) {
    let actual = scene.world_rotation(node).unwrap();
    let gap = (actual - expected)
        .length()
        .min((actual + expected).length());
    assert!(gap < 1e-9, "{actual} is not {expected}");
}

#[track_caller]
pub(crate) fn assert_invalid<T: std::fmt::Debug>(result: Result<T, Error>) {
    assert!(matches!(result, Err(Error::Invalid { .. })), "{result:?}");
}

#[track_caller]
pub(crate) fn position(scene: &Scene, node: NodeId) -> DVec3 {
    scene.world_position(node).unwrap()
}

#[track_caller]
pub(crate) fn nose(scene: &Scene, node: NodeId) -> DVec3 {
    scene.world_rotation(node).unwrap() * DVec3::Z
}

/// A root at the origin that moves steadily.
pub(crate) fn mover(scene: &mut Scene, linear: impl Into<DVec3>) -> NodeId {
    let node = scene.spawn(ORIGIN).unwrap();
    scene
        .set_velocity(node, Velocity::new(linear, DVec3::ZERO))
        .unwrap();
    node
}

pub(crate) fn follower(scene: &mut Scene, pose: Pose, follow: Follow) -> NodeId {
    let node = scene.spawn(pose).unwrap();
    scene.set_follow(node, follow).unwrap();
    node
}

pub(crate) fn car(scene: &mut Scene, pose: Pose, leader: NodeId, index: u32) -> NodeId {
    let node = scene.spawn(pose).unwrap();
    scene.set_car(node, Car::new(leader, index)).unwrap();
    node
}

/// Activates `path` under the name "go".
pub(crate) fn go(scene: &mut Scene, node: NodeId, path: Path) {
    scene.set_path(node, "go", path).unwrap();
    scene.activate_path(node, "go").unwrap();
}

#[track_caller]
pub(crate) fn run(scene: &mut Scene, steps: usize, dt: f64) {
    for _ in 0..steps {
        scene.step(dt).unwrap();
    }
}

/// Takes the events, and counts those of one kind.
pub(crate) fn take_count(scene: &mut Scene, kind: EventKind) -> usize {
    scene
        .take_events()
        .filter(|event| event.kind() == kind)
        .count()
}

/// Seeded random values.
pub(crate) struct Dice(pub(crate) fastrand::Rng);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    pub(crate) fn point(&mut self, reach: f64) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.between(-reach, reach)))
    }

    pub(crate) fn pose(&mut self, reach: f64) -> Pose {
        let rotation = math::from_rotation_vector(self.point(2.0));
        Pose::new(self.point(reach), rotation, DVec3::ONE)
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.u32(..items.len() as u32) as usize]
    }
}
