//! Root motion on a bone that sways and rolls as it goes.

use towline::glam::{DQuat, DVec3};
use towline::math::axis_angle;
use towline::model::{Bone, Channel, Clip, Interpolation, Track};
use towline::{Aim, Axes, Axis, ClipSample, Model, NodeId, Play, Pose, RootMotion, Scene};

use crate::rigs::*;

fn pitch(degrees: f64) -> DQuat {
    axis_angle(DVec3::X, degrees.to_radians())
}

/// In 1 s the hips go 2 along Z and 0.5 up, through these rotations.
fn doll(turns: &[DQuat], motion: RootMotion, play: Play) -> (Scene, NodeId) {
    let times = Vec::from_iter((0..turns.len()).map(|key| key as f64 / (turns.len() - 1) as f64));
    let values = Vec::from_iter(turns.iter().flat_map(DQuat::to_array));
    let tracks = vec![
        moving(0, 1.0, [0.0, 1.0, 0.0], [0.0, 1.5, 2.0]),
        Track::new(0, Channel::Rotation, Interpolation::Linear, times, values),
    ];
    let hips = Bone::new(Pose::at(0.0, 1.0, 0.0)).with_name("hips");
    let (mut scene, root) =
        scene_with(Model::new(vec![hips], vec![Clip::new("go", tracks)]).unwrap());
    scene.set_root_motion(root, motion).unwrap();
    scene.play(root, play).unwrap();
    (scene, root)
}

fn swaying_to(end: DQuat) -> [DQuat; 4] {
    [DQuat::IDENTITY, yaw(18.0) * pitch(5.0), yaw(-18.0), end]
}

#[test]
fn sway_and_a_roll_stay_in_the_pose_and_the_course_stays_straight() {
    let roll = [0.0, 90.0, 180.0, 270.0, 360.0]
        .map(|degrees| axis_angle([1.0, 0.1, 0.0], f64::to_radians(degrees)));
    for turns in [&swaying_to(yaw(4.0))[..], &roll] {
        let (mut scene, root) = doll(turns, RootMotion::new(0), Play::new(0));
        for tick in 1..=360 {
            scene.step(1.0 / 12.0).unwrap();
            assert_near(
                scene.world_position(root).unwrap(),
                [0.0, 0.0, f64::from(tick) / 6.0],
            );
            assert_eq!(scene.world_rotation(root), Some(DQuat::IDENTITY));
        }
        scene.step(1.0 / (turns.len() - 1) as f64).unwrap();
        assert!(
            angle(
                scene.world_rotation(scene.bones(root)[0]).unwrap(),
                turns[1]
            ) < 1e-7
        );
    }
}

#[test]
fn the_net_turn_is_taken_evenly_if_it_is_meant() {
    for (end, is_looped, turn, degrees) in [
        (yaw(19.0), true, None, 0.0),
        (yaw(21.0), true, None, 21.0),
        (yaw(-59.0), false, None, 0.0),
        (yaw(-61.0), false, None, -61.0),
        (yaw(90.0) * pitch(44.0), false, None, 90.0),
        (yaw(90.0) * pitch(46.0), false, None, 0.0),
        (yaw(4.0), true, Some(true), 4.0),
        (yaw(90.0), true, Some(false), 0.0),
    ] {
        let (turns, motion) = (swaying_to(end), RootMotion::new(0).turn(turn));
        let (mut scene, root) = doll(&turns, motion, Play::new(0).looped(is_looped));
        scene.step(1.0 / 3.0).unwrap();
        assert!(
            angle(scene.world_rotation(root).unwrap(), yaw(degrees / 3.0)) < 1e-7,
            "{degrees}"
        );
        // Whatever the entity takes, the hips are where the clip has them.
        let hips = scene.world_pose(scene.bones(root)[0]).unwrap();
        assert_near(hips.position, [0.0, 1.0 + 0.5 / 3.0, 2.0 / 3.0]);
        assert!(angle(hips.rotation, turns[1]) < 1e-7);
    }
}

#[test]
fn an_about_turn_goes_the_way_round_that_the_hips_do() {
    for sign in [1.0, -1.0] {
        let turns = [yaw(0.0), yaw(sign * 90.0) * pitch(5.0), yaw(sign * 182.0)];
        let (mut scene, root) = doll(&turns, RootMotion::new(0), Play::new(0));
        scene.step(0.5).unwrap();
        assert!(angle(scene.world_rotation(root).unwrap(), yaw(sign * 91.0)) < 1e-7);
    }
}

#[test]
fn the_rise_of_each_lap_is_taken_when_asked_for() {
    let (mut scene, root) = doll(
        &swaying_to(yaw(0.0)),
        RootMotion::new(0).height(true),
        Play::new(0),
    );
    scene.step(2.5).unwrap();
    assert_near(scene.root_step(root).unwrap().position, [0.0, 1.25, 5.0]);
    assert_near(
        scene.socket(root, "hips").unwrap().translation,
        [0.0, 2.25, 5.0],
    );
}

#[test]
fn a_walker_goes_the_way_that_an_aim_has_turned_it_and_a_host_is_told_so() {
    for is_external in [false, true] {
        let motion = RootMotion::new(0).external(is_external);
        let (mut scene, root) = doll(&swaying_to(yaw(0.0)), motion, Play::new(0));
        scene.set_aims(root, [Aim::new([1e12, 1e12, 0.0])]).unwrap();
        scene.place_followers();
        scene.begin_step(1.0).unwrap();
        let step = scene.root_step(root).unwrap().position;
        assert_near(
            scene.direction_to_world(root, step).unwrap(),
            [2.0, 0.0, 0.0],
        );
        scene.finish_step().unwrap();
        assert_near(
            scene.world_position(root).unwrap(),
            [if is_external { 0.0 } else { 2.0 }, 0.0, 0.0],
        );
    }
}

#[test]
fn under_times_set_by_hand_the_travel_stays_in_the_pose() {
    let (mut scene, root) = doll(&swaying_to(yaw(0.0)), RootMotion::new(0), Play::new(0));
    scene
        .set_clip_samples(root, &[ClipSample::new(0, 0.5)])
        .unwrap();
    scene.step(0.1).unwrap();
    assert_near(
        scene.socket(root, "hips").unwrap().translation,
        [0.0, 1.25, 1.0],
    );
}

#[test]
fn the_ground_is_told_by_the_axes_that_the_node_has_now() {
    let (mut scene, root) = doll(&[DQuat::IDENTITY; 2], RootMotion::new(0), Play::new(0));
    scene.set_axes(Axes::new(Axis::PosX, Axis::PosZ).unwrap());
    scene.step(2.0).unwrap();
    assert_near(scene.world_position(root).unwrap(), [0.0, 1.0, 0.0]);
}
