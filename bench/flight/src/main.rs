//! Flight against the `scattered` effect of terminaltexteffects, on a full 200×50 text.
//!
//! They are different effects, so this compares what a frame costs and not the same work. Each
//! writes every frame's true-colour escape codes to a file, unthrottled, and a terminal emulator
//! then checks that the file ends on the text. Set-up is timed apart from the frames.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use bench_harness::{Options, Report, Result, Table, Target, figure, median};
use towline_term::{Flight, FlightOptions, Layout, Painter, TextOptions};

const COLUMNS: u16 = 200;
const ROWS: u16 = 50;
const SUITE: &str = env!("CARGO_MANIFEST_DIR");

/// One whole effect. Times are in milliseconds.
struct Run {
    frames: f64,
    set_up: f64,
    play: f64,
    slowest_frame: Option<f64>,
}

fn main() -> Result {
    let options = Options::from_env();
    let folder = std::env::current_exe()?.with_file_name("flight-work");
    fs::create_dir_all(&folder)?;
    let has_peer = options.libraries_of(&["towline", "terminaltexteffects"]) != ["towline"];
    let python = has_peer.then(|| install_peer(&folder)).transpose()?;
    let (text, input) = (full_text(), folder.join("text.txt"));
    fs::write(&input, &text)?;

    let outputs = ["flight.ansi", "scattered.ansi"].map(|name| folder.join(name));
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..options.rounds_or(3) {
        runs[0].push(flight(&text, &outputs[0])?);
        if let Some(python) = &python {
            runs[1].push(scattered(python, &input, &outputs[1])?);
        }
    }

    let mut report = Report::new(&options);
    let columns = [
        "frames",
        "frames a second",
        "set-up ms",
        "whole effect ms",
        "bytes a frame",
    ];
    let mut table = Table::new(&["library", "effect"], &columns);
    let mut rates = Vec::new();
    let names = [("towline", "Flight"), ("terminaltexteffects", "scattered")];
    for (((library, effect), runs), output) in names.into_iter().zip(&runs).zip(&outputs) {
        if runs.is_empty() {
            continue;
        }
        let bytes = fs::read(output)?;
        fs::remove_file(output)?;
        if last_screen(&bytes) != text {
            return Err(format!("{effect} did not end on the text").into());
        }
        let of = |measure: fn(&Run) -> f64| median(&runs.iter().map(measure).collect::<Vec<_>>());
        let frame = of(|run| run.play / run.frames);
        report.cell("200x50", "frame", library, frame);
        rates.push(1e3 / frame);
        let figures = [
            of(|run| run.frames),
            1e3 / frame,
            of(|run| run.set_up),
            of(|run| run.set_up + run.play),
            bytes.len() as f64 / runs[runs.len() - 1].frames,
        ];
        table.row(
            [library.into(), effect.into()]
                .into_iter()
                .chain(figures.map(figure)),
        );
    }
    report.section(
        "Two different effects on the same text, with escape codes written out",
        &table,
    );
    let slowest: Vec<f64> = runs[0].iter().filter_map(|run| run.slowest_frame).collect();
    report.measure("Flight's slowest frame", median(&slowest), " ms");
    if let [ours, theirs] = rates[..] {
        let name = "Flight's frames a second against scattered's (another effect)";
        report.target(name, ours / theirs, "x", Target::AtLeast(100.0));
    }
    report.finish();
    Ok(())
}

/// A printable character in every cell, and no spaces.
fn full_text() -> String {
    let cell = |row: u16, column: u16| char::from(b'!' + ((row * 31 + column * 7) % 94) as u8);
    let line = |row| (0..COLUMNS).map(|column| cell(row, column)).collect();
    (0..ROWS).map(line).collect::<Vec<String>>().join("\n")
}

fn flight(text: &str, output: &Path) -> Result<Run> {
    let milliseconds = |since: Instant| since.elapsed().as_secs_f64() * 1e3;
    let mut file = File::create(output)?;
    let start = Instant::now();
    let layout = Layout::new(text, TextOptions::default());
    let mut flight = Flight::new(&layout, FlightOptions::default())?;
    let set_up = milliseconds(start);

    let (mut painter, mut bytes) = (Painter::new(), Vec::new());
    let (start, mut slowest) = (Instant::now(), 0.0_f64);
    while !flight.is_over() {
        let frame_start = Instant::now();
        flight.step()?;
        bytes.clear();
        painter.paint(flight.draw(), &mut bytes);
        file.write_all(&bytes)?;
        slowest = slowest.max(milliseconds(frame_start));
    }
    Ok(Run {
        frames: flight.frame() as f64,
        set_up,
        play: milliseconds(start),
        slowest_frame: Some(slowest),
    })
}

fn scattered(python: &Path, input: &Path, output: &Path) -> Result<Run> {
    let mut command = Command::new(python);
    command
        .arg(Path::new(SUITE).join("scattered.py"))
        .arg(input);
    let said = succeed(command.stdout(File::create(output)?))?;
    let numbers: Vec<f64> = said.split_whitespace().flat_map(str::parse).collect();
    let [frames, set_up, play] = numbers[..] else {
        return Err(format!("scattered.py printed {said:?}").into());
    };
    Ok(Run {
        frames,
        set_up,
        play,
        slowest_frame: None,
    })
}

/// Makes a virtual environment with the peer in it, and gives its Python.
fn install_peer(folder: &Path) -> Result<PathBuf> {
    let venv = folder.join("venv");
    let python = venv.join(if cfg!(windows) {
        "Scripts/python.exe"
    } else {
        "bin/python"
    });
    if !python.exists() {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
    }
    let requirements = Path::new(SUITE).join("requirements.txt");
    succeed(
        Command::new(&python)
            .args(["-m", "pip", "install", "-r"])
            .arg(requirements),
    )?;
    Ok(python)
}

/// Runs a command and gives its standard error.
fn succeed(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .map_err(|error| format!("{command:?}: {error}"))?;
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    match output.status.success() {
        true => Ok(said),
        false => Err(format!("{command:?} failed: {said}").into()),
    }
}

/// What a terminal shows after `bytes`.
fn last_screen(bytes: &[u8]) -> String {
    let mut terminal = vt100::Parser::new(ROWS + 5, COLUMNS, 0);
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        terminal.process(line);
        // A terminal's driver adds this.
        if line.ends_with(b"\n") {
            terminal.process(b"\r");
        }
    }
    let rows: Vec<String> = terminal.screen().rows(0, COLUMNS).collect();
    rows.join("\n").trim().to_owned()
}
