use std::f64::consts::FRAC_1_SQRT_2;

use towline::glam::{DAffine3, DQuat, DVec3};
use towline::math::{Rng, slerp};
use towline::model::{Bone, Channel, Clip, Interpolation, Track};
use towline::{ClipSample, Model, ModelError, Pose};

use crate::rigs::*;

fn one_bone(tracks: Vec<Track>) -> Result<Model, ModelError> {
    let clips = vec![Clip::new("wave", tracks)];
    Model::new(vec![Bone::new(Pose::IDENTITY)], clips)
}

fn sampled(track: &Track, time: f64) -> Pose {
    let mut local = [Pose::IDENTITY];
    let model = one_bone(vec![track.clone()]).unwrap();
    model
        .sample(&[ClipSample::new(0, time)], &mut local)
        .unwrap();
    local[0]
}

fn along_x(interpolation: Interpolation, times: &[f64], xs: &[f64]) -> Track {
    let values = xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
    Track::new(0, Channel::Position, interpolation, times, values)
}

fn turning(interpolation: Interpolation, values: &[[f64; 4]]) -> Track {
    Track::new(
        0,
        Channel::Rotation,
        interpolation,
        [0.0, 1.0],
        values.concat(),
    )
}

#[test]
fn step_keys_hold_until_the_next_one() {
    let track = along_x(Interpolation::Step, &[1.0, 2.0, 3.0], &[5.0, 7.0, 9.0]);
    let found = [0.0, 1.999, 2.0, 2.5, 3.0, 99.0].map(|time| sampled(&track, time).position.x);
    assert_eq!(found, [5.0, 5.0, 7.0, 7.0, 9.0, 9.0]);
}

#[test]
fn linear_keys_clamp_outside_and_jump_where_two_share_a_time() {
    let track = along_x(
        Interpolation::Linear,
        &[1.0, 3.0, 3.0, 4.0],
        &[2.0, 6.0, 10.0, 20.0],
    );
    let found = [-1.0, 0.5, 1.5, 3.0, 3.5, 8.0].map(|time| sampled(&track, time).position.x);
    assert_eq!(found, [2.0, 2.0, 3.0, 10.0, 15.0, 20.0]);
}

#[test]
fn cubic_tangents_are_per_second_so_a_spline_reproduces_a_cubic() {
    // x = t³ at t = 1 and 3, with slopes 3 and 27. The outer tangents must not matter.
    let track = along_x(
        Interpolation::CubicSpline,
        &[1.0, 3.0],
        &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0],
    );
    let found = [0.0, 1.5, 2.0, 3.0].map(|time| sampled(&track, time).position.x);
    assert_eq!(found, [1.0, 3.375, 8.0, 27.0]);
}

#[test]
fn a_single_key_holds_for_every_kind() {
    let linear = along_x(Interpolation::Linear, &[0.5], &[4.0]);
    let cubic = along_x(Interpolation::CubicSpline, &[0.5], &[1.0, 4.0, 2.0]);
    for track in [linear, cubic] {
        assert_eq!(
            [0.0, 0.5, 1.0].map(|time| sampled(&track, time).position.x),
            [4.0; 3]
        );
    }
}

#[test]
fn rotations_are_normalised_and_take_the_short_arc_at_an_even_rate() {
    // The second key is a quarter turn about Z, negated and three times too long.
    let track = turning(
        Interpolation::Linear,
        &[[0.0, 0.0, 0.0, 2.0], [0.0, 0.0, -3.0, -3.0]],
    );
    let nose = sampled(&track, 1.0 / 3.0).rotation * DVec3::X;
    assert_near(nose, [0.75_f64.sqrt(), 0.5, 0.0]);
}

#[test]
fn linear_rotations_match_slerp_for_keys_far_apart_and_nearly_equal() {
    let mut rng = Rng::new(1);
    for round in 0..300 {
        let from = random_pose(&mut rng).rotation;
        let nudge = [1e6, 1.0, 0.2, 1e-2, 1e-9, 1e-16, 0.0][round % 7];
        let to = (from + random_pose(&mut rng).rotation * nudge).normalize();
        let time = rng.next_f64();
        let found = sampled(
            &turning(Interpolation::Linear, &[from.into(), to.into()]),
            time,
        )
        .rotation;
        assert!(
            found.abs_diff_eq(slerp(from, to, time), 2e-15),
            "round {round}"
        );
        assert!((found.length() - 1.0).abs() < 1e-14, "round {round}");
    }
}

#[test]
fn a_cubic_rotation_is_normalised_even_where_it_passes_through_zero() {
    let (still, start) = ([0.0; 4], [0.0, 0.0, 0.0, 1.0]);
    let towards = |end| {
        turning(
            Interpolation::CubicSpline,
            &[still, start, still, still, end, still],
        )
    };
    let halfway = sampled(&towards([1.0, 0.0, 0.0, 0.0]), 0.5).rotation;
    assert!(halfway.abs_diff_eq(
        DQuat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
        1e-15
    ));
    assert_eq!(
        sampled(&towards([0.0, 0.0, 0.0, -1.0]), 0.5).rotation,
        DQuat::IDENTITY
    );
}

#[test]
fn bad_tracks_are_refused_with_the_clip_and_the_cause() {
    let linear = |times: &[f64], xs: &[f64]| along_x(Interpolation::Linear, times, xs);
    let cases = [
        (
            vec![linear(&[0.0, 2.0, 1.0], &[0.0; 3])],
            "out of order: key 2",
        ),
        (
            vec![linear(&[0.0, 1.0], &[0.0; 3])],
            "need 6 numbers, but the count is 9",
        ),
        (vec![linear(&[], &[])], "no keys"),
        (
            vec![linear(&[0.0, f64::NAN], &[0.0; 2])],
            "time of key 1 is NaN",
        ),
        (
            vec![linear(&[0.0, 1.0], &[0.0, 1e300])],
            "key 1 holds 1e300",
        ),
        (
            vec![linear(&[0.0], &[0.0]); 2],
            "two channels target the position of node 0",
        ),
        (vec![moving(7, 1.0, [0.0; 3], [0.0; 3])], "targets node 7"),
        (
            vec![turning(Interpolation::Step, &[[1.0; 4], [0.0; 4]])],
            "key 1 is all zero",
        ),
    ];
    for (tracks, cause) in cases {
        let message = one_bone(tracks).unwrap_err().to_string();
        assert!(
            message.starts_with("clip 0 \"wave\": ") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn bad_bones_are_refused_with_the_cause() {
    let under = |parent| Bone::new(Pose::IDENTITY).with_parent(parent);
    let cases = [
        (vec![under(1), under(2), under(1)], "cycle of nodes 1, 2"),
        (vec![under(0)], "cycle of nodes 0"),
        (vec![under(4)], "parent is 4"),
        (vec![Bone::new(Pose::at(f64::NAN, 0.0, 0.0))], "not finite"),
        (vec![Bone::from_matrix(DAffine3::NAN)], "not finite"),
    ];
    for (bones, cause) in cases {
        let message = Model::new(bones, Vec::new()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_unknown_clip_lists_the_real_ones() {
    assert_eq!(
        crane().clip_index("Gallop").unwrap_err().to_string(),
        r#"the model has no clip "Gallop"; it has 0 "slide", 1 "lift", 2 "turn""#
    );
}

#[test]
fn a_repeated_name_means_the_shallowest_bone_and_then_the_first() {
    let bone = || Bone::new(Pose::IDENTITY).with_name("twin");
    let model = Model::new(vec![bone().with_parent(2), bone(), bone()], Vec::new()).unwrap();
    assert_eq!(model.bone_index("twin"), Some(1));
    assert_eq!(model.bone_index("tw"), None);
}

#[test]
fn a_very_deep_chain_needs_no_recursion() {
    let link = || Bone::new(Pose::at(1.0, 0.0, 0.0));
    let mut bones: Vec<_> = (1..200_000)
        .map(|parent| link().with_parent(parent))
        .collect();
    bones.push(link());
    let model = Model::new(bones, Vec::new()).unwrap();
    assert_eq!(model.bone_matrix(0, &[]).unwrap().translation.x, 200_000.0);
}
