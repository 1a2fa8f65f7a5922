//! Nodes, links and world poses, through the public API.
// The standard library's trigonometry is the independent model here.
#![allow(clippy::disallowed_methods)]

mod attaching;
mod changes;
mod deep;
mod depth_first;
mod exports;
mod interpolation;
mod kernels;
mod naive;
mod poses;
mod queries;
mod random_edits;
mod waiting;

use towline::glam::{DAffine3, DQuat, DVec3};
use towline::{EventKind, NodeId, Pose, Scene};

type Outcome = Result<(), towline::Error>;

#[track_caller]
fn assert_near(got: Option<DVec3>, want: [f64; 3]) {
    assert!(
        got.is_some_and(|got| got.abs_diff_eq(want.into(), 1e-12)),
        "{got:?} is not {want:?}"
    );
}

fn bits(matrix: Option<DAffine3>) -> Option<[u64; 12]> {
    matrix.map(|matrix| matrix.to_cols_array().map(f64::to_bits))
}

fn events(scene: &mut Scene) -> Vec<(EventKind, NodeId, Option<NodeId>)> {
    scene
        .take_events()
        .map(|event| (event.kind(), event.node(), event.other()))
        .collect()
}

fn random_vector(rng: &mut fastrand::Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

fn random_rotation(rng: &mut fastrand::Rng) -> DQuat {
    DQuat::from_scaled_axis(random_vector(rng) * 3.0)
}

/// Mostly of unit scale; sometimes stretched, and sometimes mirrored.
fn random_pose(rng: &mut fastrand::Rng) -> Pose {
    let scale = match rng.u8(..10) {
        0 | 1 => DVec3::ONE + random_vector(rng) * 0.3,
        2 => random_vector(rng).signum(),
        _ => DVec3::ONE,
    };
    Pose::new(random_vector(rng) * 5.0, random_rotation(rng), scale)
}
