//! The command `copy`.

use towline_io::Stage;
use towline_io::limits::NODES;

use crate::{advance, assert_at, assert_mentions, error_of, events, load, position};

const DT: f64 = 1.0 / 60.0;

fn reloaded(stage: &Stage) -> Stage {
    load(&String::from_utf8(stage.to_bytes().unwrap()).unwrap())
}

#[test]
fn copies_go_on_as_their_originals_under_their_own_names_and_through_saves() {
    let mut stage = load(include_str!("../fixtures/copies.json"));
    for ticks in [20, 12, 13, 100] {
        // Loading warns of the other system's component.
        assert_eq!(stage.take_warnings().len(), 1);
        advance(&mut stage, ticks, DT);
        assert_eq!(stage.take_warnings(), [""; 0]);
        stage = reloaded(&stage);
    }
    let world = |stage: &Stage, name: &str| {
        stage
            .scene()
            .world_matrix(stage.entity(name).unwrap().node())
            .unwrap()
    };
    for suffix in ["'", "''"] {
        for name in ["Ship", "Barge", "Turret", "Knight", "Drone"] {
            assert!(
                world(&stage, &format!("{name}{suffix}")).abs_diff_eq(world(&stage, name), 1e-9),
                "{name}{suffix}"
            );
        }
        let copy = |name| stage.entity(&format!("{name}{suffix}")).unwrap();
        assert_eq!(copy("Drone").parent(), Some(copy("Turret").name()));
        assert_eq!(copy("Barge").leader(), Some(copy("Ship").name()));
        assert!(copy("Ship").is_leader() && copy("Ship").foreign_component("Health").is_some());
        assert_eq!(stage.scene().tweens(copy("Drone").node()).count(), 1);
        assert!(
            stage
                .scene()
                .socket(copy("Knight").node(), "chest")
                .is_some()
        );
    }
    // The `set` has merged with a `Follow` that names the copy of the barge.
    stage.take_warnings();
    advance(&mut stage, 100, DT);
    assert_at(
        &stage,
        "Knight'",
        position(&stage, "Barge'").with_z(5.0).into(),
    );
    assert!(position(&stage, "Barge'").distance(position(&stage, "Barge")) > 400.0);
    assert_eq!(stage.take_warnings(), [""; 0]);
}

const CELL: &str = r#"
    "Cell": { "components": { "Transform": {}, "Velocity": { "vy": 1 } } },
    "Tail": { "components": { "Transform": {}, "Owner": { "entity": "Cell" },
        "Follow": { "target": "Cell", "snapPosition": true, "halfLife": 1 } } }"#;

#[test]
fn a_handler_copies_in_mid_step_and_its_next_command_names_the_copy() {
    let mut stage = load(&format!(
        r#"{{ {CELL}, "Fuse": {{ "components": {{ "Transform": {{}},
        "Paths": {{ "burn": {{ "speed": 1, "active": true, "waypoints": [{{ "to": [2, 0, 0] }}] }} }},
        "On": [ {{ "event": "pathComplete", "do": {{ "op": "copy", "node": "Cell", "suffix": "2" }} }},
                {{ "event": "pathComplete", "do": {{ "op": "attach", "to": "Cell2" }} }} ] }} }} }}"#
    ));
    for ticks in [2, 3] {
        advance(&mut stage, ticks, 1.0);
        assert_at(&stage, "Cell2", [0.0, stage.time(), 0.0]);
        assert_at(&stage, "Tail2", position(&stage, "Tail").into());
    }
    assert_eq!(stage.entity("Fuse").unwrap().parent(), Some("Cell2"));
}

#[test]
fn a_suffix_that_makes_a_name_twice_is_refused_and_changes_nothing() {
    let timeline = r#"[{ "tick": 1, "op": "copy", "node": "Cell", "suffix": "2" }]"#;
    let mut stage = load(&format!(
        r#"{{ {CELL}, "Tail2": {{}}, "$timeline": {timeline} }}"#
    ));
    advance(&mut stage, 1, 1.0);
    assert_eq!(events(&mut stage), ["1 refused Cell -"]);
    assert_mentions(
        &stage.take_warnings()[0],
        &[
            "scene.json",
            "copy on \"Cell\"",
            "\"Tail2\", which is already alive",
        ],
    );
    assert_eq!(stage.scene().len(), 3);

    let before = stage.to_bytes().unwrap();
    let error = stage
        .run_command(r#"{ "op": "copy", "node": "Cell", "suffix": "" }"#)
        .unwrap_err();
    assert_mentions(&error.to_string(), &["\"Cell\", which is already alive"]);
    assert_eq!(stage.to_bytes().unwrap(), before);

    for command in [
        r#"{ "op": "despawn", "node": "Tail2" }"#,
        r#"{ "op": "copy", "node": "Cell", "suffix": "2" }"#,
        r#"{ "op": "teleport", "node": "Tail2", "to": [4, 0, 0] }"#,
    ] {
        stage.run_command(command).unwrap();
    }
    assert_at(&stage, "Tail2", [4.0, 0.0, 0.0]);
    assert_eq!(stage.entity("Tail2").unwrap().owner(), Some("Cell2"));
}

#[test]
fn only_commands_may_name_a_copy_and_only_by_a_suffix_that_the_file_has() {
    let copy = r#"{ "tick": 2, "op": "copy", "node": "Cell", "suffix": "2" }"#;
    let with = |entity: &str, node: &str| {
        format!(
            r#"{{ {CELL}, {entity} "$timeline": [{copy}, {{ "tick": 1, "op": "despawn", "node": "{node}" }}] }}"#
        )
    };
    assert_mentions(
        &error_of(with("", "Tail3")),
        &["no entity is named \"Tail3\""],
    );
    assert_mentions(
        &error_of(with("", "Nail2")),
        &["no entity is named \"Nail2\""],
    );
    let child = r#""Flea": { "components": { "Parent": { "entity": "Tail2" } } },"#;
    assert_mentions(
        &error_of(with(child, "Tail2")),
        &["Flea", "no entity is named \"Tail2\""],
    );

    let mut stage = load(&with("", "Tail2"));
    advance(&mut stage, 2, 1.0);
    assert_eq!(events(&mut stage), ["1 refused Tail2 -"]);
    assert_eq!(stage.scene().len(), 4);
}

#[test]
fn prefab_goes_into_another_stage_with_its_goals_moved_and_outside_names_looked_up() {
    let mut yard = load(
        r#"{ "Hero": {"components": {"Transform": {}}}, "Ghost": {"components": {"Transform": {}}},
        "Guard": {"components": {"Transform": {}, "Model": {"src": "builtin:knight"},
            "Paths": {"out": {"speed": 1, "waypoints": [{"to": [0, 0, 4]}], "active": true}},
            "On": [{"event": "pathComplete", "do": {"op": "set", "components": {"Aim": {"target": [0, 0, 9]}}}}]}},
        "Dog": {"components": {"Transform": {}, "Owner": {"entity": "Guard"},
            "Follow": {"target": "Hero", "snapPosition": true}, "Aim": {"target": {"entity": "Ghost"}}}} }"#,
    );
    advance(&mut yard, 1, 1.0);
    let prefab = yard.extract(yard.entity("Guard").unwrap().node()).unwrap();
    let mut level = load(r#"{"Hero": {"components": {"Transform": {"y": 7}}}}"#);
    let turn = towline::glam::DQuat::from_xyzw(0.0, 1.0, 0.0, 1.0).normalize();
    let guard = level
        .insert(&prefab, " 2", Some([50.0, 0.0, 0.0].into()), Some(turn))
        .unwrap();
    let before = level.to_bytes().unwrap();
    let twice = level
        .insert(&prefab, " 2", None, None)
        .unwrap_err()
        .to_string();
    assert_mentions(&twice, &["\"Guard 2\"", "already alive"]);
    assert_eq!(level.to_bytes().unwrap(), before);

    let mut level = reloaded(&level);
    advance(&mut level, 4, 1.0);
    assert_at(&level, "Guard 2", [53.0, 0.0, 0.0]);
    assert_at(&level, "Dog 2", [0.0, 7.0, 0.0]);
    let goal = level
        .scene()
        .aims(guard)
        .next()
        .unwrap()
        .target
        .local_point();
    assert!(goal.unwrap().abs_diff_eq([58.0, 0.0, 0.0].into(), 1e-9));
    // A `set` makes the path anew from the component.
    let again = r#"{"op": "set", "node": "Guard 2",
        "components": {"Transform": {"x": 0}, "Paths": {"out": {"speed": 99, "active": true}}}}"#;
    level.run_command(again).unwrap();
    advance(&mut level, 1, 1.0);
    assert_at(&level, "Guard 2", [53.0, 0.0, 0.0]);
}

#[test]
fn a_copy_made_in_tick_0_starts_its_active_path_unless_that_was_stopped_before() {
    let mut stage = load(
        r#"{ "Bee": { "components": { "Transform": {},
        "Paths": { "go": { "speed": 1, "active": true, "waypoints": [{ "to": [9, 0, 0] }] } } } },
        "$timeline": [ { "tick": 0, "op": "copy", "node": "Bee", "suffix": " early" },
            { "tick": 0, "op": "deactivatePath", "node": "Bee" },
            { "tick": 0, "op": "copy", "node": "Bee", "suffix": " late" } ] }"#,
    );
    advance(&mut stage, 2, 1.0);
    for (name, x) in [("Bee early", 2.0), ("Bee", 0.0), ("Bee late", 0.0)] {
        assert_at(&stage, name, [x, 0.0, 0.0]);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a gigabyte")]
fn a_copy_past_the_limit_on_nodes_is_refused() {
    let mut stage = load(&format!("{{ {CELL} }}"));
    while stage.scene().len() < NODES - 3 {
        stage.scene_mut().spawn_empty().unwrap();
    }
    let mut copy = |node, suffix| {
        stage.run_command(&format!(
            r#"{{ "op": "copy", "node": "{node}", "suffix": "{suffix}" }}"#
        ))
    };
    copy("Cell", 2).unwrap();
    assert_mentions(
        &copy("Cell", 3).unwrap_err().to_string(),
        &["limit of 4000000 nodes"],
    );
    copy("Tail", 3).unwrap();
    assert_eq!(stage.scene().len(), NODES);
}
