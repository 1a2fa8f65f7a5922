//! Commands that change something under way: a layer, one rig, a pause or a history.

use towline::glam::DVec3;
use towline::{Aim, NodeId};
use towline_io::Stage;

use crate::{advance, assert_at, assert_mentions, load};

const SCENE: &str = include_str!("../fixtures/adjusting.json");

fn node(stage: &Stage, name: &str) -> NodeId {
    stage.entity(name).unwrap().node()
}

fn resumed(stage: &Stage) -> Stage {
    Stage::from_bytes(stage.to_bytes().unwrap(), "saved", None).unwrap()
}

#[test]
fn what_is_paused_loses_just_those_ticks() {
    let mut stage = load(SCENE);
    advance(&mut stage, 10, 0.01);
    assert_at(&stage, "Camera", [0.02, 0.0, 0.0]);
    assert_at(&stage, "Drone", [0.08, 0.0, 0.0]);
    assert_at(&stage, "Crate", [0.0, 0.07, 0.0]);
    let sample = stage
        .scene()
        .clip_samples(node(&stage, "Knight"))
        .next()
        .unwrap();
    assert!((sample.time() - 2.0 * 0.06).abs() < 1e-12);
    assert_eq!(sample.weight(), 0.75);
    assert_eq!(stage.take_warnings(), [""; 0]);
}

#[test]
fn a_bone_has_its_offset_until_that_is_left_out() {
    let mut stage = load(
        r#"{"Knight": {"components": {"Transform": {}, "Model": {"src": "builtin:knight"}}}}"#,
    );
    let head = stage
        .scene()
        .find_socket(node(&stage, "Knight"), "head")
        .unwrap();
    let rest = stage.scene().local(head).unwrap();
    for (offset, rise) in [(r#"{"y": 2}"#, 2.0), ("null", 0.0)] {
        let command = format!(
            r#"{{"op": "setBoneOffset", "node": "Knight", "bone": "head", "offset": {offset}}}"#
        );
        stage.run_command(&command).unwrap();
        let expected = rest.position + rest.rotation * DVec3::Y * rise;
        assert!(
            stage
                .scene()
                .local(head)
                .unwrap()
                .position
                .abs_diff_eq(expected, 1e-12)
        );
    }
    let misspelt =
        stage.run_command(r#"{"op": "setBoneOffset", "node": "Knight", "bone": "haed"}"#);
    assert_mentions(misspelt.unwrap_err().message(), &["refused", "haed"]);
}

#[test]
fn a_window_outlasts_a_save_and_a_command_that_keeps_the_velocity() {
    let mut stage = resumed(&load(SCENE));
    advance(&mut stage, 3, 1.0);
    let x_at = |time| {
        Some(
            stage
                .scene()
                .pose_at(node(&stage, "Drone"), time)?
                .position
                .x,
        )
    };
    assert!((x_at(1.5).unwrap() - 1.5).abs() < 1e-9);
    assert_eq!(x_at(0.5), None);
}

#[test]
fn set_changes_one_rig_of_a_list_and_later_changes_go_on_from_that() {
    let mut stage = load(
        r#"{"Gun": {"components": {"Transform": {}, "Aim": [
            {"target": [1, 0, 0]}, {"target": [0, 1, 0], "halfLife": 2}]}}}"#,
    );
    let set = |stage: &mut Stage, rig: usize, aim: &str| {
        stage.run_command(&format!(
            r#"{{"op": "set", "node": "Gun", "rig": {rig}, "components": {{"Aim": {aim}}}}}"#
        ))
    };
    set(&mut stage, 1, r#"{"weight": 0.5}"#).unwrap();
    let mut stage = resumed(&stage);
    set(&mut stage, 1, r#"{"target": [0, 0, 1]}"#).unwrap();
    for (rig, aim, cause) in [
        (2, r#"{"weight": 0}"#, "no Aim at index 2"),
        (0, "null", "must be one object"),
        (0, r#"{"target": {"socket": "head"}}"#, r#"needs "entity""#),
    ] {
        assert_mentions(set(&mut stage, rig, aim).unwrap_err().message(), &[cause]);
    }
    let expected = [
        Aim::new(DVec3::X),
        Aim::new(DVec3::Z).half_life(2.0).weight(0.5),
    ];
    assert!(stage.scene().aims(node(&stage, "Gun")).eq(&expected));
}
