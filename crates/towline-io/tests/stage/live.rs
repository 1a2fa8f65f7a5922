//! Scenes that a host edits for a long time, and saves in between.

use serde_json::{Value, json};
use towline_io::Stage;

use crate::{advance, assert_at, load};

fn run(stage: &mut Stage, command: Value) {
    stage.run_command(&command.to_string()).unwrap();
}

fn saved(stage: &Stage) -> String {
    String::from_utf8(stage.to_bytes().unwrap()).unwrap()
}

fn spawn(name: &str, components: Value) -> Value {
    json!({ "op": "spawn", "node": name, "components": components })
}

#[test]
fn a_handler_finds_an_entity_that_was_spawned_again_also_after_a_save() {
    let mut stage = load(
        r#"{ "Post": {}, "Crate": { "components": { "Transform": {} } },
        "Switch": { "components": { "On": [
            { "event": "attached", "do": { "op": "teleport", "node": "Crate", "to": [7, 0, 0] } }] } } }"#,
    );
    run(&mut stage, json!({ "op": "despawn", "node": "Crate" }));
    for mut stage in [load(&saved(&stage)), stage] {
        run(&mut stage, spawn("Crate", json!({ "Transform": {} })));
        run(
            &mut stage,
            json!({ "op": "attach", "node": "Switch", "to": "Post", "keep": "local" }),
        );
        advance(&mut stage, 1, 0.1);
        assert_at(&stage, "Crate", [7.0, 0.0, 0.0]);
    }
}

#[test]
fn a_live_throw_carries_on_a_tweens_motion_also_after_a_save() {
    let mut stage = load(
        r#"{ "Arm": { "components": { "Transform": {} } },
        "Ball": { "components": { "Transform": {}, "Parent": { "entity": "Arm" } } },
        "$timeline": [{ "tick": 0, "op": "moveTo", "node": "Arm", "to": [8, 0, 0], "seconds": 2 }] }"#,
    );
    advance(&mut stage, 2, 0.5);
    for mut stage in [load(&saved(&stage)), stage] {
        run(
            &mut stage,
            json!({ "op": "detach", "node": "Ball", "keepVelocity": true }),
        );
        advance(&mut stage, 4, 0.5);
        assert_at(&stage, "Ball", [12.0, 0.0, 0.0]);
    }
}

#[test]
fn a_save_remembers_which_names_record() {
    let mut stage = load(
        r#"{ "Ball": { "components": { "Transform": {} } },
        "$timeline": [{ "tick": 1, "op": "detach", "node": "Ball", "keepVelocity": true },
            { "tick": 2, "op": "despawn", "node": "Ball" }] }"#,
    );
    advance(&mut stage, 2, 0.5);
    let [resumed, unbroken] = [load(&saved(&stage)), stage].map(|mut stage| {
        run(&mut stage, spawn("Ball", json!({ "Transform": {} })));
        advance(&mut stage, 2, 0.5);
        saved(&stage)
    });
    assert_eq!(resumed, unbroken);
}

#[test]
fn dead_names_and_their_handlers_are_forgotten_alike_after_a_save_but_none_that_is_still_named() {
    let mut stages = vec![load(
        r#"{ "Foe": { "components": { "Transform": {} } }, "Later": {}, "Key": {},
        "Dog": { "components": { "Transform": {}, "Follow": { "target": "Foe" }, "Model": { "src": "builtin:knight" },
            "On": [{ "event": "attached", "do": { "op": "despawn", "node": "Key" } }] } },
        "Hat": { "components": { "Transform": {}, "Parent": { "entity": "Dog", "socket": "head" } } },
        "$timeline": [{ "tick": 1, "op": "despawn", "node": "Foe" }, { "tick": 1, "op": "despawn", "node": "Key" },
            { "tick": 1, "op": "despawn", "node": "Later" }, { "tick": 1500, "op": "spawn", "node": "Later" }] }"#,
    )];
    for shot in 0..1500 {
        if shot == 700 {
            stages.push(load(&saved(&stages[0])));
        }
        let (bullet, spark) = (format!("Bullet {shot}"), format!("Spark {shot}"));
        for stage in &mut stages {
            let on = json!([{ "event": "pathComplete", "do": spawn(&spark, json!({})) }]);
            run(stage, spawn(&bullet, json!({ "Transform": {}, "On": on })));
            advance(stage, 1, 0.1);
            run(stage, json!({ "op": "despawn", "node": bullet }));
        }
    }
    let text = saved(&stages[0]);
    assert_eq!(text, saved(&stages[1]));
    assert!(text.matches("Bullet").count() < 200 && stages[0].scene().len() < 200);
    let mut stage = load(&text);
    assert!(stage.entity("Later").is_some());
    assert_eq!(stages[0].entity("Hat").unwrap().parent(), Some("Dog"));
    run(&mut stage, spawn("Key", json!({})));
    run(
        &mut stage,
        json!({ "op": "attach", "node": "Dog", "to": "Later", "keep": "local" }),
    );
    advance(&mut stage, 1, 0.1);
    assert!(stage.entity("Key").is_none());
}

#[test]
fn a_target_is_replaced_whole_and_an_entity_changes_its_axes() {
    let mut stage = load(
        r#"{ "A": { "components": { "Transform": { "z": 5 }, "Model": { "src": "builtin:knight" } } },
        "B": { "components": { "Transform": { "x": 5 } } },
        "Eye": { "components": { "Transform": {}, "Aim": { "target": { "entity": "A", "socket": "head", "offset": [0, 9, 0] } } } },
        "Tip": { "components": { "Transform": { "z": 1 }, "Parent": { "entity": "Eye" } } } }"#,
    );
    for (components, x) in [
        (json!({ "Aim": { "target": { "entity": "B" } } }), 1.0),
        (json!({ "Axes": { "forward": "-z" } }), -1.0),
        (json!({ "Axes": null }), 1.0),
    ] {
        run(
            &mut stage,
            json!({ "op": "set", "node": "Eye", "components": components }),
        );
        advance(&mut stage, 1, 0.1);
        assert_at(&stage, "Tip", [x, 0.0, 0.0]);
    }
    let parallel =
        json!({ "op": "set", "node": "Eye", "components": { "Axes": { "forward": "+y" } } });
    assert!(stage.run_command(&parallel.to_string()).is_err());
}

#[test]
fn inherit_lasts_through_an_attach_with_other_options() {
    let mut stage = load(
        r#"{ "Left": { "components": { "Transform": {} } },
        "Right": { "components": { "Transform": { "sx": 0.01, "sy": 0.01, "sz": 0.01 } } },
        "Sword": { "components": { "Transform": {}, "Parent": { "entity": "Left", "inherit": ["position"] } } } }"#,
    );
    run(&mut stage, json!({ "op": "detach", "node": "Sword" }));
    run(
        &mut stage,
        json!({ "op": "attach", "node": "Sword", "to": "Right", "pose": { "z": 1 } }),
    );
    assert_at(&stage, "Sword", [0.0, 0.0, 1.0]);
}

#[test]
fn a_marker_names_its_clip_also_when_its_handler_despawns_the_entity() {
    let mut stage = load(
        r#"{ "Knight": { "components": { "Transform": {},
            "Model": { "src": "builtin:knight", "clip": "march", "markers": [{ "clip": "march", "time": 0, "name": "go" }] },
            "On": [{ "event": "marker", "do": { "op": "despawn" } }] } } }"#,
    );
    advance(&mut stage, 1, 0.1);
    let events = stage.take_events();
    let (name, playing) = events[0].clip().unwrap();
    assert_eq!((name, playing.layer, playing.weight), ("march", 0, 1.0));
    assert!(stage.entity("Knight").is_none());
}
