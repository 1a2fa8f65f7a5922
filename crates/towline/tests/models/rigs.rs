//! Models whose poses can be worked out by hand, and random ones.

use towline::glam::{DAffine3, DQuat, DVec3};
use towline::math::Rng;
use towline::model::{Bone, Channel, Clip, Interpolation, Mode, Reference, Track};
use towline::{Model, NodeId, Pose, Scene};

pub(crate) const SLIDE: usize = 0;
pub(crate) const LIFT: usize = 1;
pub(crate) const TURN: usize = 2;

pub(crate) fn moving(bone: usize, seconds: f64, from: [f64; 3], to: [f64; 3]) -> Track {
    Track::new(
        bone,
        Channel::Position,
        Interpolation::Linear,
        [0.0, seconds],
        [from, to].concat(),
    )
}

/// A `base` at the origin, an `arm` on it, and a `hand` 1 along the arm's Z.
///
/// Each clip lasts 2 s. `slide` puts the base at x = 10 t. `lift` puts the base at y = 4 t and
/// the arm at y = t. `turn` turns the arm about Y by 45° a second.
pub(crate) fn crane() -> Model {
    let bones = vec![
        Bone::new(Pose::IDENTITY).with_name("base"),
        Bone::new(Pose::IDENTITY).with_name("arm").with_parent(0),
        Bone::new(Pose::at(0.0, 0.0, 1.0))
            .with_name("hand")
            .with_parent(1),
    ];
    let quarter = vec![0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0];
    let turn = Track::new(
        1,
        Channel::Rotation,
        Interpolation::Linear,
        [0.0, 2.0],
        quarter,
    );
    let lift = vec![
        moving(0, 2.0, [0.0; 3], [0.0, 8.0, 0.0]),
        moving(1, 2.0, [0.0; 3], [0.0, 2.0, 0.0]),
    ];
    let clips = vec![
        Clip::new("slide", vec![moving(0, 2.0, [0.0; 3], [20.0, 0.0, 0.0])]),
        Clip::new("lift", lift),
        Clip::new("turn", vec![turn]),
    ];
    Model::new(bones, clips).unwrap().with_source("crane")
}

pub(crate) fn scene_with(model: Model) -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let root = scene.spawn(Pose::IDENTITY).unwrap();
    scene.set_model(root, model).unwrap();
    (scene, root)
}

/// Where the crane's hand node is.
pub(crate) fn hand(scene: &Scene, root: NodeId) -> DVec3 {
    scene.socket(root, "hand").unwrap().translation
}

#[track_caller]
pub(crate) fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(
        found.abs_diff_eq(expected.into(), 1e-12),
        "{found} is not {expected:?}"
    );
}

pub(crate) fn bits(matrix: Option<DAffine3>) -> Option<[u64; 12]> {
    matrix.map(|matrix| matrix.to_cols_array().map(f64::to_bits))
}

pub(crate) fn random_pose(rng: &mut Rng) -> Pose {
    let mut next = || rng.next_f64() - 0.5;
    Pose::new(
        [next(), next(), next()],
        DQuat::from_xyzw(next(), next(), next(), next()).normalize(),
        [1.0 + next(), 1.0 + next(), 1.0 + next()],
    )
}

pub(crate) fn pick(rng: &mut Rng, count: usize) -> usize {
    (rng.next_f64() * count as f64) as usize
}

pub(crate) fn random_mode(rng: &mut Rng) -> Mode {
    let frame = Reference::Frame {
        clip: pick(rng, 3),
        time: rng.next_f64(),
    };
    let additive = Mode::Additive([Reference::First, Reference::Rest, frame][pick(rng, 3)]);
    [Mode::Blend, Mode::Blend, Mode::Override, additive][pick(rng, 4)]
}

/// Turns a bone about Y by these angles, at even times from 0 to `seconds`.
pub(crate) fn yawing(bone: usize, seconds: f64, degrees: &[f64]) -> Track {
    let times = Vec::from_iter(
        (0..degrees.len()).map(|key| seconds * key as f64 / (degrees.len() - 1) as f64),
    );
    let values = degrees.iter().flat_map(|&degrees| yaw(degrees).to_array());
    Track::new(
        bone,
        Channel::Rotation,
        Interpolation::Linear,
        times,
        values.collect(),
    )
}

pub(crate) fn yaw(degrees: f64) -> DQuat {
    towline::math::axis_angle(DVec3::Y, degrees.to_radians())
}

/// In degrees.
pub(crate) fn angle(a: DQuat, b: DQuat) -> f64 {
    let turn = a.inverse() * b;
    2.0 * towline::math::atan2(turn.xyz().length(), turn.w.abs()).to_degrees()
}

/// More than are blended together in one group.
pub(crate) const BONES: usize = 40;

/// Bones named `b0`…, children before parents, some of them sheared matrices, and three
/// clips with every kind of track.
pub(crate) fn random_model(rng: &mut Rng) -> Model {
    let bones = (0..BONES).map(|index| {
        let bone = match index % 4 {
            3 => Bone::from_matrix(random_pose(rng).to_affine() * random_pose(rng).to_affine()),
            _ => Bone::new(random_pose(rng)),
        };
        let bone = bone.with_name(format!("b{index}"));
        match index + 1 + pick(rng, 3) {
            parent @ ..BONES => bone.with_parent(parent),
            _ => bone,
        }
    });
    let bones = bones.collect();
    let clips = (0..3).map(|_| {
        let mut tracks = Vec::new();
        for bone in 0..BONES {
            for channel in [Channel::Scale, Channel::Rotation, Channel::Position] {
                if pick(rng, 3) == 0 {
                    tracks.push(random_track(rng, bone, channel));
                }
            }
        }
        Clip::new("", tracks)
    });
    Model::new(bones, clips.collect())
        .unwrap()
        .with_source("random")
}

fn random_track(rng: &mut Rng, bone: usize, channel: Channel) -> Track {
    let kinds = [
        Interpolation::Step,
        Interpolation::Linear,
        Interpolation::CubicSpline,
    ];
    let kind = kinds[pick(rng, 3)];
    let times: &[f64] = [&[0.3][..], &[0.0, 0.25, 0.7], &[0.1, 0.2, 0.5, 1.1]][pick(rng, 3)];
    let numbers = times.len() * kind.values_per_key() * channel.width();
    let values = (0..numbers).map(|_| rng.next_f64() * 2.0 - 0.5).collect();
    Track::new(bone, channel, kind, times, values)
}
