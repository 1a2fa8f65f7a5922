use towline::glam::DVec3;
use towline::math::axis_angle;
use towline::{ClipSample, Error, NodeId, Play, Pose, Scene};

use crate::rigs::*;

fn playing(play: Play) -> (Scene, NodeId) {
    let (mut scene, root) = scene_with(crane());
    scene.play(root, play).unwrap();
    (scene, root)
}

/// The hand's x at the start and after each of four steps of 0.75 s.
fn slides(play: Play) -> Vec<f64> {
    let (mut scene, root) = playing(play);
    let mut xs = vec![hand(&scene, root).x];
    for _ in 0..4 {
        scene.step(0.75).unwrap();
        xs.push(hand(&scene, root).x);
    }
    xs
}

#[test]
fn clips_loop_or_clamp_in_both_directions() {
    let slide = || Play::new(SLIDE);
    assert_eq!(slides(slide()), [0.0, 7.5, 15.0, 2.5, 10.0]);
    assert_eq!(slides(slide().looped(false)), [0.0, 7.5, 15.0, 20.0, 20.0]);
    assert_eq!(slides(slide().speed(-1.0)), [20.0, 12.5, 5.0, 17.5, 10.0]);
    assert_eq!(
        slides(slide().speed(-1.0).looped(false)),
        [20.0, 12.5, 5.0, 0.0, 0.0]
    );
    assert_eq!(
        slides(slide().time(2.25).speed(2.0)),
        [2.5, 17.5, 12.5, 7.5, 2.5]
    );
}

#[test]
fn a_clip_started_late_counts_from_then() {
    let (mut scene, root) = scene_with(crane());
    scene.step(100.25).unwrap();
    scene.play(root, Play::new(SLIDE)).unwrap();
    scene.step(0.5).unwrap();
    assert_eq!(scene.clip_time(root), Some(0.5));
}

#[test]
fn a_finished_clip_stops_animating_and_wakes_nobody() {
    let (mut scene, _) = playing(Play::new(SLIDE).looped(false));
    scene.step(1.5).unwrap();
    assert!(scene.is_animating());
    scene.step(1.5).unwrap();
    assert!(!scene.is_animating());
    scene.take_changes().for_each(drop);
    scene.step(1.5).unwrap();
    assert_eq!(scene.take_changes().count(), 0);
}

#[test]
fn a_pause_holds_clips_and_fades_and_they_resume_from_there() {
    let (mut scene, root) = playing(Play::new(SLIDE).fade(1.0));
    scene.step(0.5).unwrap();
    scene.pause_clips(root, true).unwrap();
    scene.step(7.0).unwrap();
    assert!(!scene.is_animating());
    assert_eq!(hand(&scene, root).x, 2.5);
    scene.pause_clips(root, false).unwrap();
    scene.step(0.25).unwrap();
    assert_eq!(hand(&scene, root).x, 7.5 * 0.75);
}

#[test]
fn changing_speed_or_weight_keeps_the_clips_place() {
    let (mut scene, root) = playing(Play::new(SLIDE));
    scene.step(1.0).unwrap();
    scene.set_layer_speed(root, 0, -0.5).unwrap();
    assert_eq!(hand(&scene, root).x, 10.0);
    scene.step(1.0).unwrap();
    scene.set_layer_weight(root, 0, 0.5).unwrap();
    assert_eq!(hand(&scene, root).x, 2.5);
}

#[test]
fn a_cross_fade_moves_evenly_while_both_clips_play_on() {
    let (mut scene, root) = playing(Play::new(LIFT));
    scene.step(0.5).unwrap();
    scene.play(root, Play::new(SLIDE).fade(1.0)).unwrap();
    assert_near(hand(&scene, root), [0.0, 2.5, 1.0]);
    scene.step(0.25).unwrap();
    assert_near(hand(&scene, root), [0.25 * 2.5, 0.75 * 3.75, 1.0]);
    // The arm, which only the old clip moved, ends at rest.
    scene.step(1.0).unwrap();
    assert_eq!(hand(&scene, root).to_array(), [12.5, 0.0, 1.0]);
    assert_eq!(
        scene.clip_samples(root).collect::<Vec<_>>(),
        [ClipSample::new(SLIDE, 1.25)]
    );
}

#[test]
fn interrupted_fades_never_jump_and_never_pile_up() {
    let (mut scene, root) = playing(Play::new(LIFT));
    for round in 0..100 {
        scene.step(0.01).unwrap();
        let before = hand(&scene, root);
        scene
            .play(root, Play::new(round % 2).time(1.0).fade(0.5))
            .unwrap();
        if round < 8 {
            assert_near(hand(&scene, root), before.into());
        }
        let weights: Vec<_> = scene
            .clip_samples(root)
            .map(|sample| sample.weight())
            .collect();
        assert!(weights.len() <= 9 && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }
}

#[test]
fn a_layer_starts_and_stops_without_disturbing_another() {
    let (mut scene, root) = playing(Play::new(SLIDE));
    scene.step(0.5).unwrap();
    let arm = crane().mask_from("arm").unwrap();
    scene
        .play(root, Play::new(LIFT).layer(3).mask(arm))
        .unwrap();
    scene.step(0.5).unwrap();
    assert_near(hand(&scene, root), [10.0, 0.5, 1.0]);
    scene.stop_layer(root, 3, 0.0).unwrap();
    assert_near(hand(&scene, root), [10.0, 0.0, 1.0]);
}

#[test]
fn the_hosts_times_and_weights_hold_until_it_changes_them() {
    let (mut scene, root) = playing(Play::new(TURN));
    let samples = [ClipSample::new(SLIDE, 2.0), ClipSample::new(LIFT, 1.0)];
    scene.set_clip_samples(root, &samples).unwrap();
    scene.step(0.3).unwrap();
    assert_near(hand(&scene, root), [10.0, 3.0, 1.0]);
    assert!(!scene.is_animating());
    scene.set_clip_samples(root, &[]).unwrap();
    assert_near(hand(&scene, root), [0.0, 0.0, 1.0]);
}

#[test]
fn an_offset_applies_after_the_clips_and_does_not_build_up() {
    let (mut scene, root) = playing(Play::new(TURN));
    let aim = Pose::IDENTITY.with_rotation(axis_angle(DVec3::Y, 45_f64.to_radians()));
    scene.set_bone_offset(root, "arm", aim).unwrap();
    scene
        .set_bone_offset(root, "hand", Pose::at(0.0, 0.0, 2.0))
        .unwrap();
    scene.step(0.5).unwrap();
    scene.step(0.5).unwrap();
    assert_near(hand(&scene, root), [3.0, 0.0, 0.0]);
    scene.set_bone_offset(root, "hand", None).unwrap();
    assert_near(hand(&scene, root), [1.0, 0.0, 0.0]);
}

#[test]
fn a_bone_that_no_clip_moves_is_the_callers_to_pose() {
    let (mut scene, root) = playing(Play::new(SLIDE));
    scene
        .set_position(scene.bones(root)[2], [0.0, 0.0, 5.0])
        .unwrap();
    scene.play(root, Play::new(LIFT).fade(0.25)).unwrap();
    scene.step(1.0).unwrap();
    assert_near(hand(&scene, root), [0.0, 5.0, 5.0]);
}

#[test]
fn a_refused_call_changes_nothing() {
    let (mut scene, root) = playing(Play::new(SLIDE));
    let plain = scene.spawn(Pose::IDENTITY).unwrap();
    assert_eq!(scene.play(plain, Play::new(0)), Err(Error::NoModel(plain)));
    let lift = || Play::new(LIFT);
    for play in [
        Play::new(9),
        lift().speed(f64::NAN),
        lift().fade(-1.0),
        lift().time(f64::INFINITY),
        lift().weight(-1.0),
    ] {
        assert!(scene.play(root, play).is_err());
    }
    assert!(
        scene
            .set_clip_samples(root, &[ClipSample::new(LIFT, 0.0), ClipSample::new(9, 0.0)])
            .is_err()
    );
    assert!(scene.set_layer_weight(root, 1, 0.5).is_err());
    assert!(scene.stop_layer(root, 0, f64::NAN).is_err());
    assert!(scene.set_bone_offset(root, "tail", Pose::IDENTITY).is_err());
    assert!(
        scene
            .set_bone_offset(root, "arm", Pose::at(f64::NAN, 0.0, 0.0))
            .is_err()
    );
    scene.step(1.0).unwrap();
    assert_near(hand(&scene, root), [10.0, 0.0, 1.0]);
}

#[test]
fn a_loop_with_step_keys_moves_on_every_frame_after_a_week() {
    use towline::model::{Bone, Channel, Clip, Interpolation, Track};
    let keys = Vec::from_iter((0..=8).map(|key| f64::from(key) / 8.0));
    let blink = Track::new(0, Channel::Scale, Interpolation::Step, keys, vec![1.0; 27]);
    let clip = Clip::new(
        "idle",
        vec![blink, moving(0, 1.0, [0.0; 3], [1.0, 0.0, 0.0])],
    );
    let (mut scene, root) =
        scene_with(towline::Model::new(vec![Bone::new(Pose::IDENTITY)], vec![clip]).unwrap());
    scene.play(root, Play::new(0)).unwrap();
    scene.step(7.0 * 86_400.0).unwrap();
    for frame in 1..60 {
        scene.step(1.0 / 60.0).unwrap();
        assert!((scene.clip_time(root).unwrap() - f64::from(frame) / 60.0).abs() < 1e-9);
    }
}

#[test]
fn a_layer_past_the_limit_is_refused_until_another_has_stopped() {
    let (mut scene, root) = scene_with(crane());
    let on = |layer| Play::new(SLIDE).layer(layer).fade(1.0);
    (0..64).for_each(|layer| scene.play(root, on(layer * 1000)).unwrap());
    let refusal = scene.play(root, on(1)).unwrap_err().to_string();
    assert!(refusal.contains("layers must be at most 64"), "{refusal}");
    scene.play(root, on(5000)).unwrap();
    scene.stop_layer(root, 0, 0.0).unwrap();
    scene.play(root, on(1)).unwrap();
}
