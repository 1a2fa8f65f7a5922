//! `Model.clipsFrom` and `Model.springs`.

use serde_json::{Value, json};
use towline_io::{SceneError, Stage, gltf};

use super::CRANE;
use crate::{advance, assert_at, assert_mentions};

/// `moves` has the clip `rise`, and `foreign` has it for a `Haken`. `body` and `other` have no clip, and `torn` has broken springs.
fn open(bytes: impl Into<Vec<u8>>) -> Result<Stage, SceneError> {
    let read = |text: &str| gltf::from_bytes(text.as_bytes(), None).unwrap();
    let body = read(&CRANE.replace("animations", "unread"));
    let models = [
        ("body", body.clone()),
        ("other", body),
        ("moves", read(CRANE)),
        ("foreign", read(&CRANE.replace("hook", "Haken"))),
        (
            "torn",
            read(&CRANE.replace(
                "\"nodes\"",
                r#""extensions": {"VRMC_springBone": {"springs": 1}}, "nodes""#,
            )),
        ),
    ];
    Stage::from_bytes_with_models(bytes, "yard", &models)
}

fn crane(model: &Value) -> Value {
    json!({"components": {"Transform": {}, "Model": model}})
}

fn yard(model: Value, timeline: Value) -> Result<Stage, SceneError> {
    let load =
        json!({"components": {"Transform": {}, "Parent": {"entity": "Crane", "socket": "hook"}}});
    open(json!({"Crane": crane(&model), "Crate": load, "$timeline": timeline}).to_string())
}

fn set(tick: u32, model: Value) -> Value {
    json!({"tick": tick, "op": "set", "node": "Crane", "components": {"Model": model}})
}

fn model_of(stage: &Stage, name: &str) -> towline::Model {
    stage
        .scene()
        .model(stage.entity(name).unwrap().node())
        .unwrap()
        .clone()
}

#[test]
fn instances_spawns_and_copies_share_one_model_and_a_save_resumes() {
    let files = json!(["moves", {"src": "foreign", "prefix": "de/", "bones": {"Haken": "hook"}}]);
    let model = json!({"src": "body", "clipsFrom": files, "clip": "de/rise"});
    let spawn = json!({"tick": 1, "op": "spawn", "node": "Second", "components": crane(&model)["components"]});
    let copy = json!({"tick": 1, "op": "copy", "node": "Crane", "suffix": "2"});
    let play = json!({"tick": 4, "op": "play", "node": "Crane", "clip": "rise", "time": 1});
    let mut stage = yard(model, json!([spawn, copy, play])).unwrap();
    advance(&mut stage, 2, 0.25);
    assert_at(&stage, "Crate", [0.0, 2.0, 0.0]);
    assert!(
        ["Second", "Crane2"]
            .iter()
            .all(|name| model_of(&stage, name) == model_of(&stage, "Crane"))
    );
    let read: Value =
        serde_json::from_str(&stage.entity("Crane").unwrap().component("Model").unwrap()).unwrap();
    assert_eq!(read["clipsFrom"], files);

    let mut resumed = open(stage.to_bytes().unwrap()).unwrap();
    for stage in [&mut stage, &mut resumed] {
        advance(stage, 2, 0.25);
        assert_at(stage, "Crate", [0.0, 5.0, 0.0]);
    }
    assert_eq!(stage.state_digest(), resumed.state_digest());
}

#[test]
fn a_set_may_bring_further_clips_or_another_body_alone() {
    let timeline = json!([
        set(2, json!({"clipsFrom": ["moves"]})),
        {"tick": 2, "op": "play", "node": "Crane", "clip": "rise"},
        set(4, json!({"src": "other", "clip": "rise", "keepRiders": true})),
    ]);
    let mut stage = yard(json!({"src": "body"}), timeline).unwrap();
    advance(&mut stage, 3, 0.25);
    // The crate has kept its hook.
    assert_at(&stage, "Crate", [0.0, 2.0, 0.0]);
    advance(&mut stage, 1, 0.25);
    assert_at(&stage, "Crate", [0.0, 3.0, 0.0]);
    assert_eq!(stage.take_warnings(), [""; 0]);

    let mut run = |model| {
        let mut command = set(0, model);
        command.as_object_mut().unwrap().remove("tick");
        stage.run_command(&command.to_string())
    };
    run(json!({"src": "body", "clip": "rise"})).unwrap();
    assert_mentions(
        &run(json!({"clipsFrom": ["foreign"]}))
            .unwrap_err()
            .to_string(),
        &["foreign", "Haken"],
    );
    assert_mentions(
        &run(json!({"clipsFrom": null})).unwrap_err().to_string(),
        &["no clip \"rise\""],
    );
    run(json!({"clipsFrom": null, "clip": null})).unwrap();
    assert!(model_of(&stage, "Crane").clips().is_empty());
}

#[test]
fn what_is_wrong_is_an_error_before_the_first_tick() {
    let with = |files| json!({"src": "body", "clipsFrom": files});
    let (body, none) = (json!({"src": "body"}), json!([]));
    let play = json!([{"tick": 9, "op": "play", "node": "Crane", "clip": "fall"}]);
    for (model, timeline, parts) in [
        (
            with(json!(["foreign"])),
            none.clone(),
            &[
                "Crane",
                "clipsFrom",
                "\"foreign\"",
                "\"Haken\"",
                "\"bones\"",
            ][..],
        ),
        (
            with(json!(["moves", "moves"])),
            none.clone(),
            &["\"rise\"", "prefix"],
        ),
        (
            with(json!(["moves", "mover"])),
            none.clone(),
            &["clipsFrom[1]", "\"mover\""],
        ),
        (
            with(json!([3])),
            none.clone(),
            &["clipsFrom[0]", "a string or an object"],
        ),
        (
            with(json!([{"src": "moves", "bones": {"hook": 1}}])),
            none.clone(),
            &["bones.hook", "a string"],
        ),
        (
            with(json!(["moves"])),
            play,
            &["no clip \"fall\"", "\"rise\""],
        ),
        (
            body.clone(),
            json!([set(9, json!({"clipsFrom": ["foreign"]}))]),
            &["$timeline[0]", "\"Haken\""],
        ),
        (
            body,
            json!([set(9, json!({"clipsFrom": ["moves"], "clip": "fall"}))]),
            &["no clip \"fall\""],
        ),
        (
            json!({"src": "torn", "springs": true}),
            none,
            &["Crane", "springs: \"torn\"", "VRMC_springBone.springs"],
        ),
    ] {
        let error = yard(model, timeline).map(drop).unwrap_err();
        assert_mentions(&error.to_string(), parts);
    }
    assert!(yard(json!({"src": "torn"}), json!([])).is_ok());
}

#[test]
fn a_models_springs_play_while_it_asks_for_them() {
    let joints = json!([{"node": 0, "stiffness": 0, "gravityPower": 1}, {"node": 1}]);
    let rope = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"children": [1]}, {"name": "hook", "translation": [1, 0, 0]}],
        "extensions": {"VRMC_springBone": {"springs": [{"joints": joints}]}},
    });
    let models = [(
        "rope",
        gltf::from_bytes(rope.to_string().as_bytes(), None).unwrap(),
    )];
    let scene = json!({
        "Crane": {"components": {"Transform": {}, "Parent": {"entity": "Far"}, "Model": {"src": "rope", "springs": true}}},
        "Far": {"components": {"Transform": {"z": 100}}},
        "Crate": {"components": {"Transform": {}, "Parent": {"entity": "Crane", "socket": "hook"}}},
        "$timeline": [set(60, json!({"springs": false}))],
    });
    let mut stage = Stage::from_bytes_with_models(scene.to_string(), "yard", &models).unwrap();
    // One tick of gravity from rest, and the tail is put back at its length.
    advance(&mut stage, 1, 1.0 / 60.0);
    let length = 3601.0_f64.sqrt();
    assert_at(&stage, "Crate", [60.0 / length, -1.0 / length, 100.0]);
    advance(&mut stage, 58, 0.5);
    assert_at(&stage, "Crate", [0.0, -1.0, 100.0]);
    advance(&mut stage, 1, 0.5);
    assert_at(&stage, "Crate", [1.0, 0.0, 100.0]);
}
