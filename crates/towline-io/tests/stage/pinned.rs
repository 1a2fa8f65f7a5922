//! What must stay the same from one release, build and machine to the next.

use std::collections::BTreeMap;

use serde_json::Value;
use towline_io::{built_in_scene, built_in_scenes};

use crate::{advance, assert_at, events, load, position};

const EVERY_DRIVER: &str = include_str!("../fixtures/every-driver.json");
const STATE_V1: &str = include_str!("../fixtures/state-v1.json");
const STATE_V2: &str = include_str!("../fixtures/state-v2.json");

#[test]
fn a_version_1_state_opens_and_every_driver_goes_on() {
    every_driver_goes_on(STATE_V1);
}

#[test]
fn a_version_2_state_opens_and_every_driver_goes_on() {
    every_driver_goes_on(STATE_V2);
}

#[test]
fn a_version_3_state_opens_and_every_driver_goes_on() {
    every_driver_goes_on(include_str!("../fixtures/state-v3.json"));
}

fn every_driver_goes_on(state: &str) {
    let mut stage = load(state);
    assert_eq!((stage.tick(), stage.dt()), (10, Some(0.1)));
    advance(&mut stage, 10, 0.1);
    for (name, expected) in [
        ("Mover", [20.0, 0.0, 0.0]),
        ("Car", [5.0, 0.0, 0.0]),
        ("Spaced car", [6.0, 1.0, 0.0]),
        ("Pet", [15.0, 0.0, 0.0]),
        ("Corner", [18.0, 1.0, 0.0]),
        ("Drone", [20.0, 3.0, 0.0]),
        ("Mote", [0.0, 1.0, 5.0]),
        ("Spoke", [0.0, 3.0, 2.0]),
        ("Cap", [0.0, 2.0, 0.0]),
    ] {
        assert_at(&stage, name, expected);
    }
    let mut unbroken = load(EVERY_DRIVER);
    advance(&mut unbroken, 20, 0.1);
    for name in ["Sword", "Bee"] {
        assert_at(&stage, name, position(&unbroken, name).into());
    }
    assert!(stage.entity("Doomed").is_none());
    assert_eq!(
        stage.entity("Mover").unwrap().foreign_component("Health"),
        Some(r#"{ "hp": 3 }"#)
    );

    advance(&mut stage, 50, 0.1);
    let gate = events(&mut stage)
        .into_iter()
        .find(|event| event.contains("gateCleared"));
    assert!(gate.is_some_and(|event| event.ends_with("Tug Far gate")));
}

/// For each scene, the digest after some ticks of 1/60 s. The JavaScript package is held to it too.
const DIGESTS: &str = include_str!("../fixtures/digests.json");

fn scenes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let built_in = built_in_scenes()
        .iter()
        .map(|&name| (name, built_in_scene(name).unwrap()));
    built_in.chain([
        ("adjusting.json", include_str!("../fixtures/adjusting.json")),
        ("clips.json", include_str!("../fixtures/clips.json")),
        ("copies.json", include_str!("../fixtures/copies.json")),
        ("defaults.json", include_str!("../fixtures/defaults.json")),
        ("every-driver.json", EVERY_DRIVER),
        (
            "everything.json",
            include_str!("../fixtures/everything.json"),
        ),
        ("network.json", include_str!("../fixtures/network.json")),
        ("rigs.json", include_str!("../fixtures/rigs.json")),
        ("tracks.json", include_str!("../fixtures/tracks.json")),
    ])
}

/// A change here breaks users' replays, so it needs a reason and a note in the release.
#[test]
fn digests_are_the_same_in_every_build() {
    let digest = |stage: &towline_io::Stage| format!("{:016x}", stage.scene().digest());
    let pinned: BTreeMap<&str, BTreeMap<u64, &str>> = serde_json::from_str(DIGESTS).unwrap();
    for (name, text) in scenes() {
        let mut stage = load(text);
        for (&tick, &expected) in &pinned[name] {
            let ticks = tick - stage.tick();
            advance(&mut stage, ticks, 1.0 / 60.0);
            assert_eq!(digest(&stage), expected, "{name} at tick {tick}");
        }
    }
    let mut stage = load(EVERY_DRIVER);
    advance(&mut stage, 70, 0.1);
    assert_eq!(digest(&stage), "65d3ee6b99cf2261");
}

#[test]
fn every_component_and_command_is_in_a_pinned_scene() {
    let schema: Value = serde_json::from_str(&towline_io::schema()).unwrap();
    let components = schema["definitions"]["Components"]["properties"]
        .as_object()
        .unwrap()
        .keys();
    let ops = schema["definitions"]["Command"]["properties"]["op"]["oneOf"]
        .as_array()
        .unwrap();
    let ops = ops.iter().map(|op| op["const"].as_str().unwrap());
    for word in components.map(String::as_str).chain(ops) {
        let is_used = scenes().any(|(_, text)| text.contains(&format!("\"{word}\"")));
        assert!(is_used, "no pinned scene has {word}");
    }
}
