use towline::glam::{DQuat, DVec3};
use towline::math::Rng;
use towline::model::{Bone, Clip, Mode};
use towline::{Model, NodeId, Play, Pose, RootMotion, Scene};

use crate::rigs::*;

const WALK: usize = 0;
const RUN: usize = 1;
const CORNER: usize = 2;

/// In 1 s the hips go 2 or 6 along Z, or 2 while they turn by 90°. In `walk` they also rise by 1.
fn walker() -> Model {
    let ahead = |rise: f64, z| moving(0, 1.0, [0.0, 1.0, 0.0], [0.0, 1.0 + rise, z]);
    let clips = vec![
        Clip::new("walk", vec![ahead(1.0, 2.0)]),
        Clip::new("run", vec![ahead(0.0, 6.0)]),
        Clip::new(
            "corner",
            vec![ahead(0.0, 2.0), yawing(0, 1.0, &[0.0, 90.0])],
        ),
    ];
    Model::new(
        vec![Bone::new(Pose::at(0.0, 1.0, 0.0)).with_name("hips")],
        clips,
    )
    .unwrap()
}

fn walking(model: Model, bone: usize, play: Play) -> (Scene, NodeId) {
    let (mut scene, root) = scene_with(model);
    scene.set_root_motion(root, RootMotion::new(bone)).unwrap();
    scene.play(root, play).unwrap();
    (scene, root)
}

#[test]
fn travel_goes_to_the_entity_in_its_own_frame_and_height_stays_in_the_pose() {
    let (mut scene, root) = walking(walker(), 0, Play::new(WALK));
    scene
        .set_local(root, Pose::new(DVec3::ZERO, yaw(90.0), [3.0; 3]))
        .unwrap();
    scene.step(2.5).unwrap();
    assert_near(scene.world_position(root).unwrap(), [15.0, 0.0, 0.0]);
    assert_near(
        scene.socket(root, "hips").unwrap().translation,
        [15.0, 4.5, 0.0],
    );
}

#[test]
fn four_corners_make_a_square_forwards_and_backwards() {
    for (speed, corners) in [
        (1.0, [[0.0, 2.0], [2.0, 2.0], [2.0, 0.0], [0.0, 0.0]]),
        (-1.0, [[2.0, 0.0], [2.0, 2.0], [0.0, 2.0], [0.0, 0.0]]),
    ] {
        let (mut scene, root) = walking(walker(), 0, Play::new(CORNER).speed(speed));
        for [x, z] in corners {
            scene.step(1.0).unwrap();
            assert_near(scene.world_position(root).unwrap(), [x, 0.0, z]);
        }
        assert!(angle(scene.world_rotation(root).unwrap(), DQuat::IDENTITY) < 1e-9);
    }
}

#[test]
fn blends_fades_and_overrides_mix_it_by_weight() {
    let distance = |second: Play| {
        [1, 7, 100].map(|steps| {
            let (mut scene, root) = walking(walker(), 0, Play::new(WALK));
            scene.play(root, second.clone()).unwrap();
            (0..steps).for_each(|_| scene.step(2.0 / f64::from(steps)).unwrap());
            scene.world_position(root).unwrap().z
        })
    };
    let run = || Play::new(RUN);
    // Half a second at a mean of 4, and then 1.5 s at 6.
    assert_near(distance(run().fade(0.5)).into(), [11.0; 3]);
    assert_near(distance(run().layer(1).weight(3.0)).into(), [10.0; 3]);
    assert_near(
        distance(run().layer(1).weight(0.25).mode(Mode::Override)).into(),
        [6.0; 3],
    );
}

#[test]
fn one_clip_moves_the_entity_alike_under_any_steps_reversals_and_rollbacks() {
    for seed in 0..100 {
        let rng = &mut Rng::new(seed);
        let play = Play::new(pick(rng, 3))
            .time(rng.next_f64())
            .looped(seed % 4 > 0);
        let (mut whole, root) = walking(random_model(rng), pick(rng, BONES), play);
        let mut cut = whole.clone();
        for _ in 0..6 {
            let (speed, mut left) = (6.0 * rng.next_f64() - 3.0, 2.0 * rng.next_f64());
            for scene in [&mut whole, &mut cut] {
                scene.set_layer_speed(root, 0, speed).unwrap();
            }
            whole.step(left).unwrap();
            while left > 0.0 {
                let (dt, snapshot) = (left.min(0.3 * rng.next_f64()), cut.snapshot());
                cut.step(rng.next_f64()).unwrap();
                cut.restore(&snapshot).unwrap();
                cut.step(dt).unwrap();
                left -= dt;
            }
            let [whole, cut] = [&whole, &cut].map(|scene| scene.world_matrix(root).unwrap());
            assert!(
                whole.abs_diff_eq(cut, 1e-9),
                "seed {seed}: {whole} and {cut}"
            );
        }
    }
}

#[test]
fn within_a_lap_every_bone_is_where_it_would_be_without_root_motion() {
    for seed in 0..50 {
        let rng = &mut Rng::new(seed);
        let bones = vec![
            Bone::new(random_pose(rng).with_scale([0.5; 3])),
            Bone::new(random_pose(rng)).with_parent(0),
            Bone::new(random_pose(rng)).with_parent(1),
        ];
        let tracks = vec![
            moving(1, 1.0, random_pose(rng).position.into(), [3.0, 1.0, 2.0]),
            yawing(1, 1.0, &[20.0, 100.0, 170.0]),
        ];
        let model = Model::new(bones, vec![Clip::new("", tracks)]).unwrap();
        let (mut scene, root) = walking(model, 1, Play::new(0));
        scene
            .set_scale(root, [[1.0; 3], [-2.0, 2.0, 2.0]][pick(rng, 2)])
            .unwrap();
        let mut plain = scene.clone();
        plain.set_root_motion(root, None).unwrap();
        for _ in 0..9 {
            let [moved, posed] = [&mut scene, &mut plain].map(|scene| {
                scene.step(0.1).unwrap();
                scene.world_matrix(scene.bones(root)[2]).unwrap()
            });
            assert!(moved.abs_diff_eq(posed, 1e-9), "seed {seed}");
        }
        assert!(scene.world_position(root).unwrap().length() > 0.01);
    }
}

#[test]
fn a_host_that_applies_each_step_itself_gets_the_same_motion() {
    let (mut own, root) = walking(walker(), 0, Play::new(CORNER));
    let mut hosted = own.clone();
    hosted
        .set_root_motion(root, RootMotion::new("hips").external(true))
        .unwrap();
    for _ in 0..9 {
        own.step(0.3).unwrap();
        let before = hosted.world_matrix(root).unwrap();
        hosted.begin_step(0.3).unwrap();
        assert_eq!(hosted.world_matrix(root), Some(before));
        hosted
            .set_world_matrix(root, before * hosted.root_step(root).unwrap().to_affine())
            .unwrap();
        hosted.finish_step().unwrap();
        assert!(
            hosted
                .socket(root, "hips")
                .unwrap()
                .abs_diff_eq(own.socket(root, "hips").unwrap(), 1e-12)
        );
    }
}
