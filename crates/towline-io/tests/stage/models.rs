//! The `Model` component.

mod clips_from;

use std::fs;

use towline_io::Stage;

use crate::{advance, assert_at, assert_mentions, error_of, events, load};

/// One node, `hook`, which the clip `rise` lifts from y = 0 to y = 8 in 2 s.
const CRANE: &str = r#"{
    "asset": {"version": "2.0"},
    "nodes": [{"name": "hook"}],
    "buffers": [{"byteLength": 32, "uri": "data:application/octet-stream;base64,AAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAAAQQAAAAA="}],
    "bufferViews": [{"buffer": 0, "byteLength": 32}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
                  {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}],
    "animations": [{"name": "rise", "samplers": [{"input": 0, "output": 1}],
                    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]
}"#;

/// A folder with `level/scene.json`, in which a crate hangs on the hook of `assets/crane.gltf`.
fn yard(timeline: &str) -> (tempfile::TempDir, Stage) {
    let folder = tempfile::tempdir().unwrap();
    let scene = format!(
        r#"{{"Crate": {{"components": {{"Transform": {{"x": 1}}, "Parent": {{"entity": "Crane", "socket": "hook"}}}}}},
            "Crane": {{"components": {{"Transform": {{}}, "Model": {{"src": "..\\assets\\crane.gltf", "clip": "rise", "loop": false}}}}}},
            "$timeline": [{timeline}]}}"#
    );
    for (path, text) in [("assets/crane.gltf", CRANE), ("level/scene.json", &scene)] {
        let path = folder.path().join(path);
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let stage = Stage::open(folder.path().join("level/scene.json")).unwrap();
    (folder, stage)
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_child_of_a_bone_names_the_models_entity_and_bones_stay_hidden() {
    let (_folder, mut stage) = yard(r#"{"tick": 2, "op": "despawn", "node": "Crane"}"#);
    let load = stage.entity("Crate").unwrap();
    assert_eq!(
        (load.parent(), load.socket()),
        (Some("Crane"), Some("hook"))
    );
    assert_eq!(stage.entities().count(), 2);
    advance(&mut stage, 2, 0.25);
    assert_at(&stage, "Crate", [1.0, 1.0, 0.0]);
    assert_eq!(
        events(&mut stage),
        ["2 detached Crate Crane", "2 despawned Crane -"]
    );
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn set_keeps_the_clip_time_unless_it_names_one() {
    let (_folder, mut stage) = yard(
        r#"{"tick": 3, "op": "set", "node": "Crane", "components": {"Model": {"speed": 2}}},
           {"tick": 4, "op": "set", "node": "Crane", "components": {"Model": {"time": 0.25}}}"#,
    );
    advance(&mut stage, 3, 0.25);
    assert_at(&stage, "Crate", [1.0, 4.0, 0.0]);
    advance(&mut stage, 1, 0.25);
    assert_at(&stage, "Crate", [1.0, 3.0, 0.0]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_state_finds_its_models_from_another_folder_and_after_the_project_moves() {
    let (folder, mut stage) = yard("");
    fs::create_dir_all(folder.path().join("saves/deep")).unwrap();
    for save in ["saves/deep/one.json", "two.json"] {
        advance(&mut stage, 1, 0.25);
        stage.save(folder.path().join(save)).unwrap();
        stage = Stage::open(folder.path().join(save)).unwrap();
    }
    let elsewhere = tempfile::tempdir().unwrap();
    let moved = elsewhere.path().join("project");
    fs::rename(folder.path(), &moved).unwrap();
    let mut stage = Stage::open(moved.join("two.json")).unwrap();
    advance(&mut stage, 1, 0.25);
    assert_at(&stage, "Crate", [1.0, 3.0, 0.0]);
    assert_eq!(stage.entity("Crate").unwrap().parent(), Some("Crane"));
}

#[test]
fn a_wrong_model_or_clip_in_a_late_command_is_an_error_at_once() {
    let late = |model| {
        format!(
            r#"{{"A": {{}}, "$timeline": [{{"tick": 99, "op": "set", "node": "A", "components": {{"Model": {model}}}}}]}}"#
        )
    };
    assert_mentions(
        &error_of(late(r#"{"src": "builtin:knight", "clip": "dance"}"#)),
        &["Model.clip", "dance", "swing"],
    );
    assert_mentions(
        &error_of(late(r#"{"src": "builtin:knight", "clip": 7}"#)),
        &["Model.clip", "7"],
    );
    assert_mentions(
        &error_of(late(r#"{"src": "Cargo.toml"}"#)),
        &["Model.src", "no folder"],
    );
}

#[test]
fn a_socket_that_the_model_lacks_is_a_warning_with_the_nearest() {
    let mut stage = load(
        r#"{"K": {"components": {"Transform": {}, "Model": {"src": "builtin:knight"}}},
            "Hat": {"components": {"Transform": {}, "Parent": {"entity": "K", "socket": "Head"}}}}"#,
    );
    assert_mentions(
        &stage.take_warnings()[0],
        &["Hat", r#"did you mean "head""#],
    );
}

#[test]
fn a_model_that_is_not_expanded_has_only_named_bones_and_its_events_name_the_entity() {
    let scene = |expand: bool| {
        format!(
            r#"{{"K": {{"components": {{"Transform": {{}}, "Model": {{"src": "builtin:knight", "clip": "run", "expand": {expand}}}}}}},
                "Hat": {{"components": {{"Transform": {{}}}}}},
                "$timeline": [{{"tick": 2, "op": "attach", "node": "Hat", "to": "K", "socket": "spine", "keep": "local"}},
                    {{"tick": 5, "op": "set", "node": "K", "components": {{"Model": {{"expand": true}}}}}}]}}"#
        )
    };
    let [mut all, mut few] = [true, false].map(|expand| load(&scene(expand)));
    for nodes in [2, 4, 4, 4, 20, 20] {
        few = Stage::from_bytes(few.to_bytes().unwrap(), "saved", None).unwrap();
        let [theirs, ours] = [&mut all, &mut few].map(|stage| {
            advance(stage, 1, 0.1);
            let hat = stage.entity("Hat").unwrap();
            let (parent, world) = (
                hat.parent().map(String::from),
                stage.scene().world_matrix(hat.node()),
            );
            (parent, world, events(stage))
        });
        assert_eq!((ours, few.scene().len()), (theirs, nodes));
    }
}
