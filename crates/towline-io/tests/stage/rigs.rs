//! Rigs and carrying in scene files.

use crate::*;

fn nose(stage: &Stage, node: towline::NodeId) -> DVec3 {
    stage.scene().direction_to_world(node, DVec3::Z).unwrap()
}

#[test]
fn a_rig_that_makes_no_sense_names_its_entity_and_field() {
    for (component, parts) in [
        (
            r#""Reach": {"target": [0,0,1]}"#,
            &["Reach", "bones is 2", "only 1"][..],
        ),
        (
            r#""Reach": {"target": [0,0,1], "bones": 65}"#,
            &["Reach.bones", "2 to 64"],
        ),
        (
            r#""Reach": [{"target": [0,0,1], "soften": 2}]"#,
            &["Reach[0].soften", "0 to 1"],
        ),
        (
            r#""Aim": {"target": [0,0,1], "yaw": [1, -1]}"#,
            &["Aim.yaw", "wrong order"],
        ),
        (
            r#""Aim": {"target": [0,0,1], "pitch": [0.1, 1]}"#,
            &["Aim.pitch", "include 0"],
        ),
        (
            r#""Aim": {"target": [0,0,1], "forward": "+y"}"#,
            &["Aim.forward", "right angles"],
        ),
        (
            r#""Aim": {"target": {"entity": "Hul"}}"#,
            &["Aim.target.entity", "Hull"],
        ),
        (
            r#""Spring": {"bones": 2}"#,
            &["Spring", "bones is 2", "only 1"],
        ),
        (
            r#""Spring": [{"drag": 1.5}]"#,
            &["Spring[0].drag", "0 to 1"],
        ),
        (
            r#""Spring": {"colliders": ["Hul"]}"#,
            &["Spring.colliders[0]", "Hull"],
        ),
        (
            r#""Aim": {"target": [0,0,1], "bones": 2}"#,
            &["Aim", "bones is 2", "only 1"],
        ),
        (r#""Feet": {"ankles": []}"#, &["Feet", "ankles", "1 to 16"]),
        (
            r#""Feet": {"ankles": ["foot_l"], "bones": 5}, "Model": {"src": "builtin:knight"}"#,
            &["Feet", "bones is 5", "foot_l"],
        ),
        (r#""Aim": {"weight": 1}"#, &["Aim", "\"target\" is missing"]),
        (
            r#""Constraint": {"sources": [{"entity": "Hull", "weight": -1}]}"#,
            &["Constraint.sources[0].weight", "not negative"],
        ),
        (
            r#""Constraint": {"sources": [], "position": "xw"}"#,
            &["Constraint.position", "\"xz\""],
        ),
    ] {
        let error = error_of(format!(
            r#"{{"Hull": {{"components": {{"Transform": {{}}}}}},
                "Gun": {{"components": {{"Transform": {{}}, "Parent": {{"entity": "Hull"}}, {component}}}}}}}"#
        ));
        assert_mentions(&error, &["scene.json", "Gun"]);
        assert_mentions(&error, parts);
    }
}

#[test]
fn another_systems_component_of_the_same_name_is_kept() {
    let mut stage = load(
        r#"{"Orc": {"components": {"Aim": {"accuracy": 0.8}, "Reach": 2.5, "Constraint": ["cursed"]}}}"#,
    );
    assert_mentions(
        &stage.take_warnings().join("\n"),
        &[
            "\"Aim\" has none of the fields",
            "\"Reach\"",
            "\"Constraint\"",
        ],
    );
    assert_eq!(
        stage.entity("Orc").unwrap().foreign_component("Reach"),
        Some("2.5")
    );
}

#[test]
fn a_misspelt_bone_or_socket_is_a_warning_with_the_nearest_name() {
    let mut stage = load(
        r#"{"Knight": {"components": {"Transform": {}, "Model": {"src": "builtin:knight"},
            "Aim": [{"bone": "Head", "target": [1,0,0]}],
            "Reach": {"bone": "hand_r", "target": {"entity": "Knight", "socket": "chets"}}}}}"#,
    );
    assert_mentions(
        &stage.take_warnings().join("\n"),
        &["\"Head\"", "\"head\"", "\"chets\"", "\"chest\""],
    );
}

#[test]
fn a_set_changes_only_the_fields_that_it_names() {
    let mut stage = load(
        r#"{"Post": {"components": {"Transform": {"x": 8, "y": 8, "sx": 2, "sy": 2, "sz": 2}}},
            "Kite": {"components": {"Transform": {}, "Constraint": [{"sources": [{"entity": "Post"}], "weight": 0.5}]}},
            "Knight": {"components": {"Transform": {"sx": 2, "sy": 2, "sz": 2}, "Model": {"src": "builtin:knight"}}},
            "Hat": {"components": {"Transform": {"y": 1}, "Parent": {"entity": "Knight", "socket": "hips"}}},
            "$timeline": [
                {"tick": 2, "op": "set", "node": "Kite", "components": {"Transform": {"y": 4}, "Constraint": {"weight": 0.25}}},
                {"tick": 2, "op": "set", "node": "Hat", "components": {"Parent": {"inherit": ["position"]}}},
                {"tick": 3, "op": "set", "node": "Hat", "components": {"Parent": {"entity": "Post"}}},
                {"tick": 3, "op": "set", "node": "Kite", "components": {"Transform": {"z": 9}, "Reach": {"target": [0, 0, 0]}}}
            ]}"#,
    );
    advance(&mut stage, 2, 0.1);
    assert_at(&stage, "Kite", [2.0, 5.0, 0.0]);
    assert_at(&stage, "Hat", [0.0, 3.0, 0.0]);
    events(&mut stage);
    advance(&mut stage, 1, 0.1);
    assert_at(&stage, "Hat", [8.0, 9.0, 0.0]);
    // The chain is too short, so none of that command is done.
    assert_at(&stage, "Kite", [2.0, 5.0, 0.0]);
    assert!(events(&mut stage).contains(&"3 refused Kite -".to_owned()));
}

#[test]
fn keep_velocity_records_by_itself_also_for_a_spawn_and_a_handler() {
    let mut stage = load(
        r#"{"Lift": {"components": {"Transform": {}}},
            "Fuse": {"components": {"Transform": {}, "Paths": {"burn": {"speed": 1, "active": true, "waypoints": [{"to": [1, 0, 0]}]}},
                "On": [{"event": "pathComplete", "do": {"op": "detach", "node": "Box", "keepVelocity": true}}]}},
            "$timeline": [
                {"tick": 0, "op": "moveTo", "node": "Lift", "to": [0, 3, 0], "seconds": 1.5},
                {"tick": 1, "op": "spawn", "node": "Box", "components": {"Transform": {}, "Parent": {"entity": "Lift"}}}
            ]}"#,
    );
    advance(&mut stage, 12, 0.25);
    assert_at(&stage, "Box", [0.0, 6.0, 0.0]);
}

#[test]
fn a_damped_aim_starts_from_the_scenes_own_axes() {
    let mut stage = load(
        r#"{"$axes": {"forward": "+x", "up": "+z"},
            "Gun": {"components": {"Transform": {}, "Aim": {"target": [0, 9, 0], "halfLife": 1}}}}"#,
    );
    advance(&mut stage, 1, 1.0);
    let angle = stage
        .scene()
        .world_angle(stage.entity("Gun").unwrap().node());
    assert!((angle.unwrap() - std::f64::consts::FRAC_PI_4).abs() < 1e-12);
}

#[test]
fn the_sentry_stands_upright_with_his_feet_planted_and_both_hands_on_the_staff() {
    let mut stage = Stage::open("sentry").unwrap();
    let [knight, deck, staff] =
        ["Knight", "Deck", "Staff"].map(|name| stage.entity(name).unwrap().node());
    let (mut last, mut planted) = ([DVec3::ZERO; 2], 0);
    for _ in 0..900 {
        advance(&mut stage, 1, 1.0 / 60.0);
        let scene = stage.scene();
        let seen_from = |frame, bone| {
            scene
                .point_from_world(frame, scene.socket(knight, bone).unwrap().translation)
                .unwrap()
        };
        assert!(nose(&stage, knight).y.abs() < 1e-12);
        for hand in ["hand_l", "hand_r"] {
            assert!(seen_from(staff, hand).with_y(0.0).length() < 1e-3);
        }
        for (foot, last) in ["foot_l", "foot_r"].into_iter().zip(&mut last) {
            let now = seen_from(deck, foot);
            assert!(now.y > 0.05 - 1e-9);
            if now.y.max(last.y) < 0.05 + 1e-9 && last.y > 0.0 {
                planted += 1;
                // He walks 0.02 in a tick.
                assert!(now.distance(*last) < 2e-3);
            }
            *last = now;
        }
    }
    assert!(planted > 750, "{planted}");
}

#[test]
fn a_copys_spring_meets_the_copy_of_its_collider_also_once_it_is_set_again() {
    let part = |parent: &str, more: &str| {
        format!(
            r#"{{"components": {{"Transform": {{"y": 1}}, "Parent": {{"entity": "{parent}"}}, "Owner": {{"entity": "Doll"}}{more}}}}}"#
        )
    };
    let (head, hair) = (
        part("Doll", r#", "Collider": {"radius": 0.2}"#),
        part("Head", r#", "Spring": {"colliders": ["Head"]}"#),
    );
    let mut stage = load(&format!(
        r#"{{"Doll": {{"components": {{"Transform": {{}}}}}}, "Head": {head}, "Hair": {hair}, "$timeline": [
            {{"tick": 1, "op": "copy", "node": "Doll", "suffix": "2"}},
            {{"tick": 2, "op": "set", "node": "Hair2", "components": {{"Spring": {{"drag": 0.1}}}}}}]}}"#
    ));
    advance(&mut stage, 3, 0.1);
    let node = |name| stage.entity(name).unwrap().node();
    let spring = stage.scene().springs(node("Hair2")).next().unwrap();
    assert_eq!(
        (spring.drag, &*spring.colliders),
        (0.1, &[node("Head2")][..])
    );
}
