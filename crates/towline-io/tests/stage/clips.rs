use serde_json::{Value, json};

use crate::*;

fn knight(model: Value, on: Value, timeline: Value) -> String {
    let mut components = json!({"Transform": {}, "Model": model, "On": on});
    components["Model"]["src"] = json!("builtin:knight");
    let socket =
        |name| json!({"components": {"Transform": {}, "Parent": {"entity": "K", "socket": name}}});
    json!({"K": {"components": components}, "Hand": socket("hand_r"), "Foot": socket("foot_r"), "$timeline": timeline}).to_string()
}

#[test]
fn the_march_covers_ground_with_its_feet_planted() {
    let mut stage = load(&knight(
        json!({"clip": "march", "rootMotion": "hips"}),
        json!([]),
        json!([]),
    ));
    advance(&mut stage, 325, 0.01);
    assert_at(&stage, "K", [0.0, 0.0, 3.9]);
    for _ in 0..50 {
        advance(&mut stage, 1, 0.01);
        assert!(position(&stage, "Foot").distance([-0.12, 0.05, 4.2].into()) < 0.002);
    }
}

#[test]
fn a_swing_that_starts_in_mid_walk_does_not_move_the_hand_at_once() {
    let swing = json!({"tick": 26, "op": "play", "node": "K", "clip": "swing", "layer": 1, "mode": "override", "mask": "spine", "fade": 0.2});
    let mut stage = load(&knight(json!({"clip": "walk"}), json!([]), json!([swing])));
    advance(&mut stage, 25, 0.01);
    let before = position(&stage, "Hand");
    advance(&mut stage, 1, 1e-6);
    assert!(position(&stage, "Hand").distance(before) < 1e-4);
}

#[test]
fn handlers_hear_markers_and_ends_by_name_and_a_set_does_not_finish_a_clip_again() {
    let markers = json!([{"clip": "swing", "time": 0.6, "name": "hit"}, {"clip": 0, "time": 0.1, "name": "lift"}]);
    let on = json!([
        {"event": "marker", "name": "hit", "do": {"op": "detach", "node": "Hand"}},
        {"event": "clipFinished", "name": "swing", "do": {"op": "play", "clip": "walk", "loop": false}},
    ]);
    let set = json!({"tick": 6, "op": "set", "node": "K", "components": {"Model": {"speed": 2, "blending": "via_rest"}}});
    let mut stage = load(&knight(
        json!({"clip": "swing", "loop": false, "markers": markers}),
        on,
        json!([set]),
    ));
    advance(&mut stage, 9, 0.5);
    assert_eq!(
        events(&mut stage),
        [
            "1 marker K lift",
            "2 marker K hit",
            "2 detached Hand K",
            "3 clipFinished K swing",
            "5 clipFinished K walk"
        ]
    );
    assert!(stage.take_warnings().is_empty());
}

#[test]
fn a_wrong_clip_bone_or_time_is_found_on_loading() {
    let model = |model| error_of(knight(model, json!([]), json!([])));
    assert_mentions(
        &model(json!({"rootMotion": "hip"})),
        &["\"K\", Model.rootMotion", "\"hips\""],
    );
    assert_mentions(
        &model(json!({"markers": [{"clip": "walk", "time": 1.5, "name": ""}]})),
        &["Model.markers[0].time", "1.5"],
    );
    for (field, value, words) in [
        ("clip", json!("swign"), ["$timeline[0].clip", "swign"]),
        ("mask", json!(99), ["$timeline[0].mask", "99"]),
        (
            "reference",
            json!({"clip": "x"}),
            ["$timeline[0].reference.clip", "\"x\""],
        ),
        ("node", json!("Hand"), ["$timeline[0].node", "no Model"]),
    ] {
        let mut play =
            json!({"tick": 900, "op": "play", "node": "K", "clip": 0, "mode": "additive"});
        play[field] = value;
        assert_mentions(
            &error_of(knight(json!({}), json!([]), json!([play]))),
            &words,
        );
    }
    let on = json!([{"event": "clipFinished", "name": "swinf", "do": {"op": "despawn"}}]);
    assert_mentions(
        &load(&knight(json!({}), on, json!([]))).take_warnings()[0],
        &["\"swinf\"", "\"swing\""],
    );
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn riders_stay_through_a_change_of_model_if_asked_to() {
    let folder = tempfile::tempdir().unwrap();
    let doll = json!({"asset": {"version": "2.0"}, "nodes": [{"name": "hand_r", "translation": [1, 2, 3]}]});
    std::fs::write(folder.path().join("doll.gltf"), doll.to_string()).unwrap();
    let swap = |tick, src| json!({"tick": tick, "op": "set", "node": "K", "components": {"Model": {"src": src}}});
    let text = knight(
        json!({"keepRiders": true}),
        json!([]),
        json!([swap(1, "doll.gltf"), swap(3, "builtin:knight")]),
    );
    let mut stage = Stage::from_bytes(text, "scene.json", Some(folder.path())).unwrap();
    advance(&mut stage, 2, 0.1);
    assert_at(&stage, "Hand", [1.0, 2.0, 3.0]);
    assert_eq!(stage.entity("Hand").unwrap().parent(), Some("K"));
    advance(&mut stage, 2, 0.1);
    assert_at(&stage, "Foot", [-0.12, 0.05, 0.0]);
}

#[test]
fn a_blend_that_cannot_play_is_an_error_that_names_the_entity_and_the_cause() {
    let at = |clip, at: Value| json!({"clip": clip, "at": at});
    for (mut play, cause) in [
        (
            json!({"clips": [at("walk", json!(1)), at("march", json!([1, 0]))]}),
            "same point",
        ),
        (
            json!({"clips": [at("walk", json!(1)), at("jog", json!(2))]}),
            "clips[1].clip",
        ),
        (
            json!({"clips": [at("walk", json!([1, 2, 3]))]}),
            "a number or [x, y]",
        ),
        (
            json!({"clips": [at("walk", json!(1))], "clip": "walk"}),
            "not both",
        ),
        (json!({"clip": "walk", "at": 1}), "needs \"clips\""),
        (json!({"clips": []}), "\"clip\" is missing"),
    ] {
        (play["tick"], play["op"], play["node"]) = (json!(1), json!("play"), json!("K"));
        let text = knight(json!({}), json!([]), json!([play]));
        let error = error_of(text);
        assert!(error.contains(cause) && error.contains("\"K\""), "{error}");
    }
}
