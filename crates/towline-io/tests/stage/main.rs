//! Scene files and saved states, through `Stage`.

mod adjusting;
mod calls;
mod clips;
mod commands;
mod copies;
mod endless;
mod fields;
mod input;
mod large;
mod live;
mod models;
mod pinned;
mod planar;
mod playback;
mod random;
mod rigs;
mod saving;
mod stored;
mod tracks;

use towline::glam::DVec3;
use towline_io::Stage;

fn load(text: &str) -> Stage {
    Stage::from_bytes(text, "scene.json", None).unwrap_or_else(|error| panic!("{error}"))
}

fn error_of(text: impl Into<Vec<u8>>) -> String {
    Stage::from_bytes(text, "scene.json", None)
        .expect_err("the scene is refused")
        .to_string()
}

fn advance(stage: &mut Stage, ticks: u64, dt: f64) {
    for _ in 0..ticks {
        stage.step(dt).unwrap_or_else(|error| panic!("{error}"));
    }
}

fn position(stage: &Stage, name: &str) -> DVec3 {
    let entity = stage
        .entity(name)
        .unwrap_or_else(|| panic!("{name} is not alive"));
    stage
        .scene()
        .world_position(entity.node())
        .expect("the entity has a pose")
}

#[track_caller]
fn assert_at(stage: &Stage, name: &str, expected: [f64; 3]) {
    let got = position(stage, name);
    assert!(
        got.abs_diff_eq(expected.into(), 1e-9),
        "{name} is at {got}, not {expected:?}"
    );
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

/// Each event as `tick kind node other`.
fn events(stage: &mut Stage) -> Vec<String> {
    let line = |event: &towline_io::StageEvent| {
        let other = event.other().or(event.name()).unwrap_or("-");
        format!(
            "{} {} {} {other}",
            event.tick(),
            event.kind_name(),
            event.node()
        )
    };
    stage.take_events().iter().map(line).collect()
}
