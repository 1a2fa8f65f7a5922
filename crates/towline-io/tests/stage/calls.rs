//! Commands and models that a host gives to a running scene.

use serde_json::json;
use towline_io::{Stage, gltf};

use crate::{advance, assert_at, assert_mentions, events, load, random};

const YARD: &str = r#"{
    "Cart": { "components": { "Transform": { "x": 10 }, "Velocity": { "vx": 2 },
        "Paths": { "home": { "speed": 1, "waypoints": [{ "to": [0, 0, 0] }] } } } },
    "Crate": { "components": { "Transform": { "y": 1 }, "Parent": { "entity": "Cart" } } },
    "Gone": {},
    "$timeline": [{ "tick": 0, "op": "despawn", "node": "Gone" }]
}"#;

#[track_caller]
fn run(stage: &mut Stage, command: &str) {
    stage
        .run_command(command)
        .unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn a_scene_is_built_from_nothing_and_saved() {
    let mut stage = load("{}");
    stage.add_model("hero.glb", gltf::knight()).unwrap();
    run(
        &mut stage,
        r#"{ "op": "spawn", "node": "Hero", "components": {
        "Transform": {}, "Velocity": { "vx": 4 }, "Model": { "src": "hero.glb" } } }"#,
    );
    run(
        &mut stage,
        r#"{ "op": "spawn", "node": "Hat", "components": {
        "Transform": {}, "Parent": { "entity": "Hero", "socket": "crest" } } }"#,
    );
    run(
        &mut stage,
        r#"{ "op": "spawn", "node": "Dog", "components": {
        "Transform": {}, "Follow": { "target": "Hero", "snapPosition": true, "offset": [0, 0, -1] } } }"#,
    );
    advance(&mut stage, 2, 0.25);
    assert_at(&stage, "Hat", [2.0, 2.0, 0.0]);
    assert_at(&stage, "Dog", [2.0, 0.0, -1.0]);

    let state = stage.to_bytes().unwrap();
    let error = Stage::from_bytes_with_models(&*state, "save", &[("Hero.glb", gltf::knight())]);
    assert_mentions(
        &error.unwrap_err().to_string(),
        &["\"hero.glb\"", "did you mean \"Hero.glb\""],
    );
    let mut resumed =
        Stage::from_bytes_with_models(state, "save", &[("hero.glb", gltf::knight())]).unwrap();
    advance(&mut resumed, 2, 0.25);
    assert_at(&resumed, "Hat", [4.0, 2.0, 0.0]);
}

#[test]
fn calls_do_what_the_timeline_does() {
    let mut moved = 0;
    for (name, text) in [
        ("adjusting", include_str!("../fixtures/adjusting.json")),
        ("clips", include_str!("../fixtures/clips.json")),
        (
            "every-driver",
            include_str!("../fixtures/every-driver.json"),
        ),
        ("tracks", include_str!("../fixtures/tracks.json")),
    ] {
        // These files have a command on each line.
        let is_later =
            |line: &&str| line.contains(r#"{ "tick": "#) && !line.contains(r#""tick": 0,"#);
        let (cues, rest): (Vec<_>, Vec<_>) = text.lines().partition(is_later);
        let (mut timed, mut called) = (load(text), load(&rest.join("\n")));
        for tick in 1..=800 {
            let start = format!(r#""tick": {tick},"#);
            for cue in cues.iter().filter(|cue| cue.contains(&start)) {
                run(&mut called, cue.replace(&start, "").trim_end_matches(','));
                moved += 1;
            }
            advance(&mut timed, 1, 1.0 / 60.0);
            advance(&mut called, 1, 1.0 / 60.0);
            assert_eq!(
                called.scene().digest(),
                timed.scene().digest(),
                "{name} at tick {tick}"
            );
        }
    }
    assert!(moved >= 20, "only {moved} commands were tried");
}

#[test]
fn a_bad_call_says_why_and_changes_nothing() {
    let mut stage = load(YARD);
    advance(&mut stage, 1, 0.5);
    stage.take_events();
    let before = stage.to_bytes().unwrap();
    for (command, parts) in [
        ("", &["is empty"][..]),
        (r#"{ "op": "#, &["broken JSON"]),
        ("[]", &["expected an object"]),
        (
            r#"{ "op": "detatch", "node": "Crate" }"#,
            &["command.op", "detach"],
        ),
        (
            r#"{ "op": "detach", "node": "Crate", "tick": 4 }"#,
            &["runs at once"],
        ),
        (
            r#"{ "op": "detach", "node": "Crates" }"#,
            &["no entity is named \"Crates\"", "did you mean \"Crate\""],
        ),
        (
            r#"{ "op": "detach", "node": "Gone" }"#,
            &["detach on \"Gone\" was refused"],
        ),
        (
            r#"{ "op": "attach", "node": "Cart", "to": "Crate" }"#,
            &["refused", "\"Cart\"", "\"Crate\"", "cycle"],
        ),
        (
            r#"{ "op": "activatePath", "node": "Cart", "path": "hom" }"#,
            &["did you mean \"home\""],
        ),
        (
            r#"{ "op": "play", "node": "Cart", "clip": 0 }"#,
            &["refused", "model"],
        ),
        (
            r#"{ "op": "set", "node": "Cart", "components": { "Velocity": { "vx": "fast" } } }"#,
            &["\"Cart\", Velocity.vx", "expected a number"],
        ),
        (
            r#"{ "op": "set", "node": "Cart", "components": { "Follow": { "target": "Nobody" } } }"#,
            &["no entity is named \"Nobody\""],
        ),
        (
            r#"{ "op": "set", "node": "Cart", "components": { "Model": { "src": "cart.glb" } } }"#,
            &["Model.src", "no model of that name"],
        ),
        (r#"{ "op": "spawn", "node": "Cart" }"#, &["already alive"]),
        (
            r#"{ "op": "spawn", "node": "New", "components": { "Parent": { "entity": "New" } } }"#,
            &["\"New\"", "cycle"],
        ),
        (
            r#"{ "op": "spawn", "node": "New", "components": { "Parent": { "entity": "Gone" },
            "On": [{ "event": "attached", "do": { "op": "spawn", "node": "Newer" } }] } }"#,
            &["\"Gone\" has been despawned"],
        ),
        (
            r#"{ "op": "despawn", "node": "New" }"#,
            &["no entity is named \"New\""],
        ),
        (
            r#"{ "op": "spawn", "node": "New", "components": { "Paths": { "land": { "speed": 1,
            "waypoints": [{ "to": { "entity": "Cart", "surface": [0, 0, 0] } }] } } } }"#,
            &["\"Cart\" has no Surface"],
        ),
    ] {
        let message = stage.run_command(command).expect_err(command).to_string();
        assert!(message.starts_with("scene.json: "), "{message}");
        assert_mentions(&message, parts);
        assert!(
            stage.to_bytes().unwrap() == before,
            "{command} changed the state"
        );
        assert_eq!(
            (events(&mut stage), stage.take_warnings()),
            (vec![], vec![])
        );
    }
}

#[test]
fn a_call_finds_the_paths_and_surfaces_that_the_scene_has() {
    let mut stage = load(YARD);
    run(
        &mut stage,
        r#"{ "op": "set", "node": "Crate", "components": { "Surface": { "shape": "plane" } } }"#,
    );
    run(
        &mut stage,
        r#"{ "op": "spawn", "node": "Fly", "components": { "Transform": {}, "Paths": { "land": {
        "speed": 100, "hold": 9, "waypoints": [{ "to": { "entity": "Crate", "surface": [0.5, 0.5, 2] } }] } } } }"#,
    );
    run(
        &mut stage,
        r#"{ "op": "activatePath", "node": "Fly", "path": "land" }"#,
    );
    advance(&mut stage, 2, 0.5);
    assert_at(&stage, "Fly", [12.0, 3.0, 0.0]);
}

#[test]
fn a_calls_handlers_spawn_new_names_and_carry_on_motion() {
    let mut stage = load(YARD);
    run(
        &mut stage,
        r#"{ "op": "spawn", "node": "Lift", "components": { "Transform": {},
        "Paths": { "up": { "speed": 2, "active": true, "waypoints": [{ "to": [0, 100, 0] }] } } } }"#,
    );
    run(
        &mut stage,
        r#"{ "op": "spawn", "node": "Ball", "components": { "Transform": {}, "Parent": { "entity": "Lift" },
        "On": [{ "event": "pathActivated", "do": { "op": "detach", "keepVelocity": true } },
               { "event": "detached", "do": { "op": "spawn", "node": "Puff", "components": { "Transform": { "z": 7 } } } }],
        "Paths": { "stay": { "speed": 1, "waypoints": [{ "to": [0, 0, 0] }] } } } }"#,
    );
    advance(&mut stage, 2, 0.5);
    assert!(stage.entity("Puff").is_none());
    run(
        &mut stage,
        r#"{ "op": "activatePath", "node": "Ball", "path": "stay" }"#,
    );
    advance(&mut stage, 3, 0.5);
    assert_at(&stage, "Puff", [0.0, 0.0, 7.0]);
    assert_at(&stage, "Ball", [0.0, 5.0, 0.0]);
}

#[test]
fn a_dead_name_is_spawned_again_and_an_unknown_field_is_a_warning() {
    let mut stage = load(YARD);
    run(
        &mut stage,
        r#"{ "op": "spawn", "node": "Gone", "components": { "Transform": { "x": 3, "w": 1 } } }"#,
    );
    assert_at(&stage, "Gone", [3.0, 0.0, 0.0]);
    assert_mentions(
        &stage.take_warnings().concat(),
        &[
            "scene.json: command for \"Gone\", Transform",
            "unknown field \"w\"",
        ],
    );
}

#[test]
fn a_models_name_is_given_once() {
    let mut stage = load("{}");
    stage.add_model("a.glb", gltf::knight()).unwrap();
    for name in ["a.glb", "builtin:knight"] {
        assert_mentions(
            &stage
                .add_model(name, gltf::knight())
                .unwrap_err()
                .to_string(),
            &[name],
        );
    }
}

#[test]
fn random_calls_are_refused_whole_and_survive_a_save() {
    let (mut obeyed, mut refused) = (0, 0);
    for seed in 0..12 {
        let mut stage = load("{}");
        let file: serde_json::Value = serde_json::from_str(&random::scene(seed)).unwrap();
        let mut commands = Vec::new();
        // Bare first, because they name each other.
        for (name, entity) in file
            .as_object()
            .unwrap()
            .iter()
            .filter(|(name, _)| *name != "$timeline")
        {
            commands.insert(
                0,
                json!({ "op": "spawn", "node": name, "tags": entity["tags"] }),
            );
            commands.push(json!({ "op": "set", "node": name, "components": entity["components"] }));
        }
        commands.extend(file["$timeline"].as_array().unwrap().iter().cloned());
        let mut twin = stage.clone();
        for (count, mut command) in commands.into_iter().enumerate() {
            command.as_object_mut().unwrap().remove("tick");
            if stage.run_command(&command.to_string()).is_ok() {
                run(&mut twin, &command.to_string());
                obeyed += 1;
            } else {
                refused += 1;
            }
            assert_eq!(stage.step(0.05).is_ok(), twin.step(0.05).is_ok());
            assert_eq!(
                stage.scene().digest(),
                twin.scene().digest(),
                "seed {seed}: {command}"
            );
            if count % 40 == 39 {
                twin = Stage::from_bytes(twin.to_bytes().unwrap(), "twin", None).unwrap();
            }
        }
    }
    assert!(
        obeyed > 500 && refused > 100,
        "{obeyed} obeyed and {refused} refused"
    );
}
