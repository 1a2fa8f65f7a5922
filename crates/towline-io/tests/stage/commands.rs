//! The timeline and handlers.

use crate::{advance, assert_at, assert_mentions, events, load, position};

#[test]
fn time_is_a_product_and_commands_run_by_tick_then_in_file_order() {
    let mut stage = load(
        r#"{"A": {"components": {"Transform": {}, "Velocity": {"vy": 10}}}, "$timeline": [
            {"tick": 10, "op": "teleport", "node": "A", "to": [1, 0, 0]},
            {"tick": 10, "op": "teleport", "node": "A", "to": [2, 0, 0]},
            {"tick": 0, "op": "teleport", "node": "A", "to": [3, 0, 0]}]}"#,
    );
    assert_at(&stage, "A", [3.0, 0.0, 0.0]);
    advance(&mut stage, 10, 0.1);
    assert_at(&stage, "A", [2.0, 1.0, 0.0]);
    assert_eq!(stage.time(), 1.0);
    advance(&mut stage, 2, 0.25);
    assert_eq!(stage.time(), 1.5);
}

#[test]
fn a_bad_step_runs_no_command() {
    let mut stage = load(r#"{"A": {}, "$timeline": [{"tick": 1, "op": "despawn", "node": "A"}]}"#);
    for dt in [-0.1, f64::NAN, f64::INFINITY] {
        assert!(stage.step(dt).is_err());
    }
    assert_eq!((stage.tick(), stage.entities().count()), (0, 1));
}

#[test]
fn teleport_is_to_a_world_position() {
    let stage = load(
        r#"{"P": {"components": {"Transform": {"x": 5, "sx": 2}}},
            "C": {"components": {"Transform": {}, "Parent": {"entity": "P"}}},
            "$timeline": [{"tick": 0, "op": "teleport", "node": "C", "to": [1, 2, 3]}]}"#,
    );
    assert_at(&stage, "C", [1.0, 2.0, 3.0]);
}

#[test]
fn an_entity_is_hidden_and_refuses_commands_until_it_is_spawned() {
    let mut stage = load(
        r#"{"C": {"components": {"Transform": {"y": 1}, "Parent": {"entity": "P"}}}, "$timeline": [
            {"tick": 1, "op": "despawn", "node": "P"},
            {"tick": 2, "op": "spawn", "node": "P", "components": {"Transform": {"x": 5}}},
            {"tick": 3, "op": "spawn", "node": "P"},
            {"tick": 4, "op": "despawn", "node": "P"},
            {"tick": 4, "op": "spawn", "node": "P", "components": {"Transform": {"z": 2}, "Parent": {"entity": "C"}}}]}"#,
    );
    advance(&mut stage, 1, 0.1);
    assert!(stage.entity("P").is_none());
    advance(&mut stage, 3, 0.1);
    assert_at(&stage, "P", [5.0, 1.0, 2.0]);
    assert_eq!(
        events(&mut stage),
        [
            "1 refused P -",
            "3 refused P -",
            "4 detached C P",
            "4 despawned P -"
        ]
    );
}

#[test]
fn set_changes_only_the_fields_it_names() {
    let mut stage = load(
        r#"{"A": {"components": {"Transform": {}, "Velocity": {"vx": 1, "vy": 2}, "Health": {"hp": 3, "max": 9}}},
            "F": {"components": {"Transform": {}, "Follow": {"target": "A", "snapPosition": true, "offset": [0, 0, 1]}}},
            "$timeline": [
            {"tick": 2, "op": "set", "node": "A", "components": {"Transform": {"z": 7}, "Velocity": {"vy": 0}, "Health": {"hp": 1}}},
            {"tick": 2, "op": "set", "node": "F", "components": {"Follow": {"worldOffset": [0, 5, 0]}}},
            {"tick": 3, "op": "set", "node": "F", "components": {"Follow": null}}]}"#,
    );
    advance(&mut stage, 3, 1.0);
    assert_at(&stage, "A", [3.0, 2.0, 7.0]);
    assert_at(&stage, "F", [2.0, 7.0, 8.0]);
    assert_eq!(
        stage.entity("A").unwrap().foreign_component("Health"),
        Some(r#"{"hp":1,"max":9}"#)
    );
}

#[test]
fn set_keeps_a_leaders_history() {
    let mut stage = load(
        r#"{"Mover": {"components": {"Transform": {}, "Velocity": {"vx": 10}}},
            "Head": {"tags": ["freighter-head"], "components": {"Transform": {}, "Parent": {"entity": "Mover"}, "FreighterHead": {"carSpacingSeconds": 0.5}}},
            "Car": {"components": {"Transform": {}, "FreighterCar": {"headEntityId": "Head"}}},
            "$timeline": [{"tick": 20, "op": "set", "node": "Head", "components": {"FreighterHead": {"carSpacingDistance": 8}}}]}"#,
    );
    advance(&mut stage, 20, 0.1);
    assert_at(&stage, "Car", [12.0, 0.0, 0.0]);
}

#[test]
fn set_keeps_the_helms_clock() {
    let scene = |timeline| {
        load(&format!(
            r#"{{"Head": {{"tags": ["freighter-head"], "components": {{"Transform": {{}}, "Velocity": {{}}, "FreighterHead": {{"clock": 2}}}}}},
                "$timeline": [{timeline}]}}"#
        ))
    };
    let mut plain = scene("");
    let mut edited = scene(
        r#"{"tick": 30, "op": "set", "node": "Head", "components": {"FreighterHead": {"turnRate": 1}}}"#,
    );
    advance(&mut plain, 60, 0.1);
    advance(&mut edited, 60, 0.1);
    assert!(position(&plain, "Head").length() > 200.0);
    assert_eq!(position(&edited, "Head"), position(&plain, "Head"));
}

#[test]
fn a_refused_set_changes_nothing() {
    for (component, cause) in [
        (r#""Parent": {"entity": "B"}"#, "cycle"),
        (r#""Owner": {"entity": "A"}"#, "cycle"),
        (r#""Owner": {"entity": "Dead"}"#, "despawned"),
        (r#""Follow": {"lookAt": true}"#, r#"needs "target""#),
        (r#""Paths": {"go": {"speed": 2}}"#, r#"needs "waypoints""#),
        (r#""Surface": {"shape": "box", "hx": 0}"#, "Surface"),
        (r#""Model": {"clip": 0}"#, r#"needs "src""#),
    ] {
        let mut stage = load(&format!(
            r#"{{"A": {{"components": {{"Transform": {{}}}}}}, "B": {{"components": {{"Parent": {{"entity": "A"}}}}}}, "Dead": {{}},
                "$timeline": [{{"tick": 0, "op": "despawn", "node": "Dead"}},
                {{"tick": 1, "op": "set", "node": "A", "components": {{"Transform": {{"x": 9}}, "Velocity": {{"vx": 1}}, {component}}}}}]}}"#
        ));
        advance(&mut stage, 2, 1.0);
        assert_eq!(
            events(&mut stage),
            ["0 despawned Dead -", "1 refused A -"],
            "{component}"
        );
        assert_at(&stage, "A", [0.0; 3]);
        assert_mentions(
            &stage.take_warnings()[0],
            &["tick 1", r#"set on "A""#, cause],
        );
    }
}

#[test]
fn handlers_spawn_and_set_in_the_step_of_their_event() {
    let mut stage = load(
        r#"{"Shell": {"components": {"Transform": {},
            "Paths": {"fly": {"speed": 2, "active": true, "waypoints": [{"to": [4, 0, 0]}]}},
            "On": [
              {"event": "pathComplete", "do": {"op": "set", "components": {"Transform": {"y": 1}}}},
              {"event": "pathComplete", "do": {"op": "spawn", "node": "Smoke", "components": {"Transform": {"z": 3}, "Parent": {"entity": "Shell"}}}},
              {"event": "pathComplete", "do": {"op": "detach", "node": "Smoke"}},
              {"event": "pathComplete", "do": {"op": "despawn"}}]}}}"#,
    );
    advance(&mut stage, 2, 1.0);
    assert_at(&stage, "Smoke", [4.0, 1.0, 3.0]);
    let expected = [
        "0 pathActivated Shell fly",
        "2 pathComplete Shell fly",
        "2 detached Smoke Shell",
        "2 despawned Shell -",
    ];
    assert_eq!(events(&mut stage), expected);
}

#[test]
fn a_handler_ignores_loading_and_other_entities() {
    let mut stage = load(
        r#"{"P": {"components": {"Transform": {}}}, "Q": {"components": {"Transform": {}}},
            "C": {"components": {"Transform": {}, "Parent": {"entity": "P"},
                  "On": [{"event": "attached", "other": "P", "do": {"op": "despawn"}}]}},
            "$timeline": [{"tick": 1, "op": "attach", "node": "C", "to": "Q"}, {"tick": 2, "op": "attach", "node": "C", "to": "P"}]}"#,
    );
    advance(&mut stage, 1, 0.1);
    assert!(stage.entity("C").is_some());
    advance(&mut stage, 1, 0.1);
    assert!(stage.entity("C").is_none());
}

#[test]
fn handlers_without_end_are_an_error_that_names_the_entity() {
    let mut stage = load(
        r#"{"P": {"components": {"Transform": {}}},
            "Yoyo": {"components": {"Transform": {}, "On": [
                {"event": "attached", "do": {"op": "detach"}},
                {"event": "detached", "do": {"op": "set", "components": {"Parent": {"entity": "P"}}}}]}},
            "$timeline": [{"tick": 1, "op": "attach", "node": "Yoyo", "to": "P"}]}"#,
    );
    assert_mentions(
        &stage.step(0.1).unwrap_err().to_string(),
        &["tick 1", "Yoyo", "limit"],
    );
}

#[test]
fn an_active_path_is_measured_after_the_commands_of_tick_zero() {
    let mut stage = load(
        r#"{"A": {"components": {"Transform": {}, "Paths": {"go": {"speed": 1, "active": true, "waypoints": [{"to": {"entity": "T"}}]}}}},
            "B": {"components": {"Transform": {}, "Paths": {"go": {"speed": 1, "active": true, "waypoints": [{"to": [9, 0, 0]}]}}}},
            "$timeline": [{"tick": 0, "op": "spawn", "node": "T", "components": {"Transform": {"x": 4}}},
                          {"tick": 0, "op": "deactivatePath", "node": "B"}]}"#,
    );
    advance(&mut stage, 1, 1.0);
    assert_at(&stage, "A", [1.0, 0.0, 0.0]);
    assert_at(&stage, "B", [0.0; 3]);
}

#[test]
fn tweens_turn_scale_and_stop() {
    let mut stage = load(
        r#"{"P": {"components": {"Transform": {}}}, "C": {"components": {"Transform": {"x": 1}, "Parent": {"entity": "P"}}},
            "$timeline": [{"tick": 0, "op": "turnTo", "node": "P", "to": [0, 0, 1, 1], "seconds": 1},
                          {"tick": 0, "op": "scaleTo", "node": "P", "to": 5, "seconds": 2},
                          {"tick": 2, "op": "cancelTweens", "node": "P"}]}"#,
    );
    advance(&mut stage, 3, 1.0);
    assert_at(&stage, "C", [0.0, 3.0, 0.0]);
}

#[test]
fn axes_say_which_way_a_nose_points() {
    let mut stage = load(
        r#"{"$axes": {"forward": "-Z"}, "T": {"components": {"Transform": {"x": 9}}},
            "Camera": {"components": {"Transform": {}, "Follow": {"target": "T", "lookAt": true}}},
            "Lens": {"components": {"Transform": {"z": -1}, "Parent": {"entity": "Camera"}}}}"#,
    );
    advance(&mut stage, 1, 0.1);
    assert_at(&stage, "Lens", [1.0, 0.0, 0.0]);
}

#[test]
fn the_built_in_scenes_do_what_they_say() {
    let run = |name, ticks| {
        let mut stage = towline_io::Stage::open(name).unwrap();
        advance(&mut stage, ticks, 1.0 / 60.0);
        stage
    };
    // Carried at 1.5 for 2 s, and creeping at 0.4.
    assert_at(&run("frog", 120), "Frog", [-6.0 + 3.0 + 0.8, 0.9, 0.0]);

    let cleared = run("convoy", 1800).take_events();
    let gates: Vec<_> = cleared
        .iter()
        .filter_map(|event| event.other())
        .take(6)
        .collect();
    assert_eq!(
        gates,
        ["Gate 0", "Gate 1", "Gate 2", "Gate 3", "Gate 4", "Gate 5"]
    );

    let docking = events(&mut run("docking", 600));
    for kind in ["attached", "detached"] {
        let count = docking
            .iter()
            .filter(|event| event.contains(&format!(" {kind} Drone")));
        assert_eq!(count.count(), 4, "{kind}");
    }
}

#[test]
fn a_spawned_entity_is_linked_silently_even_without_a_pose() {
    let mut stage = load(
        r#"{"P": {}, "$timeline": [{"tick": 0, "op": "spawn", "node": "C", "components": {
            "Parent": {"entity": "P"}, "On": [{"event": "attached", "do": {"op": "despawn"}}]}}]}"#,
    );
    assert_eq!(stage.entity("C").unwrap().parent(), Some("P"));
    assert_eq!(events(&mut stage), [""; 0]);
}
