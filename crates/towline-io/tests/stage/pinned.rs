//! What must stay the same from one release, build and machine to the next.

use towline_io::Stage;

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

/// A change here breaks users' replays, so it needs a reason and a note in the release.
#[test]
fn digests_are_the_same_in_every_build() {
    let digest = |mut stage: Stage, ticks, dt| {
        advance(&mut stage, ticks, dt);
        format!("{:016x}", stage.scene().digest())
    };
    let convoy = digest(Stage::open("convoy").unwrap(), 600, 1.0 / 60.0);
    let every_driver = digest(load(EVERY_DRIVER), 70, 0.1);
    assert_eq!(
        [convoy, every_driver],
        ["1e49003f1c09f67d", "65d3ee6b99cf2261"]
    );
}
