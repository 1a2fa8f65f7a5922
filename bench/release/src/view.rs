//! `towline view` of 1,000 moving entities, in a true-colour pseudo-terminal of 200×50.
//!
//! It shows at most 60 frames a second, so the measure is the processor's time for one.

use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use bench_harness::Result;
use pty_process::Size;
use pty_process::blocking::Command;
use serde_json::{Map, Value, json};
use wait4::Wait4;

use crate::{Bench, agree};

pub(crate) const SHAPES: [&str; 7] = [
    "markers",
    "labels",
    "spheres",
    "big-spheres",
    "boxes",
    "mixed",
    "trails",
];
const ENTITIES: usize = 1000;
const COLUMNS: u16 = 200;
const ROWS: u16 = 50;
const PLAY: Duration = Duration::from_secs(2);
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";

struct Played {
    /// The output up to the end of the last frame.
    bytes: Vec<u8>,
    frames: f64,
    seconds: f64,
    processor_ms: f64,
}

pub(crate) fn run(bench: &mut Bench) -> Result {
    for shape in bench.chosen(&SHAPES) {
        let commands = bench.versions.commands()?;
        let file = bench.versions.folder.join("view.json");
        std::fs::write(&file, scene(shape).to_string())?;
        let rounds = bench.turns(&commands, |towline| {
            let still = play(towline, &file, shape, None)?;
            let mut played = play(towline, &file, shape, Some(PLAY))?;
            // What both runs did before they were timed.
            played.processor_ms -= still.processor_ms;
            Ok((picture(&still.bytes), played))
        })?;
        for pair in &rounds {
            agree(
                &format!("the picture of {shape}"),
                pair.each_ref().map(|(picture, _)| picture),
            )?;
        }
        bench.time(shape, "view's work for a frame", &rounds, |(_, played)| {
            played.processor_ms / played.frames
        });
        bench.cost(shape, "between frames shown, ms", &rounds, |(_, played)| {
            1e3 * played.seconds / played.frames
        });
    }
    Ok(())
}

fn scene(shape: &str) -> Value {
    let entity = |index: usize| {
        // Steps of a square root spread evenly between -1 and 1.
        let [x, y, z, vx, vz, spin] = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0_f64]
            .map(|step| 2.0 * (index as f64 * step.sqrt()).fract() - 1.0);
        let speed = if shape == "trails" { 15.0 } else { 3.0 };
        let mut entity = json!({"components": {
            "Transform": {"x": 100.0 * x, "y": 25.0 * y, "z": 100.0 * z},
            "Velocity": {"vx": speed * vx, "vz": speed * vz, "wy": spin},
        }});
        let kinds = [
            "sphere",
            "box",
            "cylinder",
            "freighter-head",
            "freighter-car",
        ];
        let (kind, radius) = match shape {
            "spheres" => ("sphere", 4.0),
            "big-spheres" => ("sphere", 25.0),
            "boxes" => ("box", 4.0),
            "mixed" => (kinds[index % kinds.len()], 5.0 + 3.0 * spin),
            // In so large a scene only leaders leave trails.
            "trails" => ("freighter-head", 4.0),
            _ => return entity,
        };
        entity["components"]["Renderable"] = json!({"shape": kind, "radius": radius});
        if shape == "trails" {
            entity["tags"] = json!(["freighter-head"]);
            entity["components"]["FreighterHead"] = json!({"cruiseSpeed": speed});
        }
        entity
    };
    Value::Object(Map::from_iter(
        (0..ENTITIES).map(|index| (format!("e{index}"), entity(index))),
    ))
}

/// Starts paused, once the trails have their full length, and then plays for `length`.
fn play(towline: &Path, file: &Path, shape: &str, length: Option<Duration>) -> Result<Played> {
    let (mut pty, pts) = pty_process::blocking::open()?;
    pty.resize(Size::new(ROWS, COLUMNS))?;
    let ticks = if shape == "trails" { "480" } else { "10" };
    let child = Command::new(towline)
        .args(["view", "--fit", "--paused", "--ticks", ticks])
        .arg(file)
        .env_remove("NO_COLOR")
        .envs([("TERM", "xterm-256color"), ("COLORTERM", "truecolor")])
        .spawn(pts)?;
    let mut bytes = Vec::new();
    // More than one frame only if this reader has fallen behind.
    let mut frames_after = |keys: &[u8]| -> Result<usize> {
        pty.write_all(keys)?;
        let (start, mut chunk) = (bytes.len(), [0; 1 << 14]);
        while !bytes[start..].ends_with(END_OF_FRAME) {
            match pty.read(&mut chunk)? {
                0 => return Err("view ended by itself".into()),
                count => bytes.extend_from_slice(&chunk[..count]),
            }
        }
        Ok(bytes[start..]
            .windows(END_OF_FRAME.len())
            .filter(|code| *code == END_OF_FRAME)
            .count())
    };
    frames_after(b"")?;
    if shape == "labels" {
        frames_after(b"n")?;
    }
    let (start, mut frames) = (Instant::now(), 0);
    while length.is_some_and(|length| start.elapsed() < length) {
        frames += frames_after(if frames == 0 { b" " } else { b"" })?;
    }
    let seconds = start.elapsed().as_secs_f64();
    pty.write_all(b"q")?;
    // It ends in an error, once the command has closed its side.
    let _ = std::io::copy(&mut pty, &mut std::io::sink());
    let used = child.wait4()?.rusage;
    Ok(Played {
        bytes,
        frames: frames as f64,
        seconds,
        processor_ms: (used.utime + used.stime).as_secs_f64() * 1e3,
    })
}

/// The glyphs and colours between the bars.
fn picture(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut terminal = vt100::Parser::new(ROWS, COLUMNS, 0);
    terminal.process(bytes);
    let rows = terminal.screen().rows_formatted(0, COLUMNS);
    rows.take(usize::from(ROWS) - 1).skip(1).collect()
}
