//! `towline flight --frames-json`.

use std::hash::{BuildHasher, RandomState};
use std::process::Command;

use bench_harness::{Result, Target};

use crate::{Bench, agree, versions};

/// The first frames of the largest text that can be flown, and the whole flight of a screenful.
pub(crate) const SHAPES: [&str; 2] = ["mebibyte", "screenful"];
/// About twenty frames of the largest text, which has 250,000.
const FIRST_BYTES: u64 = 20 << 20;

pub(crate) fn run(bench: &mut Bench) -> Result {
    for shape in bench.chosen(&SHAPES) {
        let commands = bench.versions.commands()?;
        let (columns, rows, bytes) = match shape {
            "mebibyte" => (1023, 1024, FIRST_BYTES),
            _ => (200, 50, u64::MAX),
        };
        let cell =
            |row: usize, column: usize| char::from(b'!' + ((row * 31 + column * 7) % 94) as u8);
        let line = |row| {
            (0..columns)
                .map(move |column| cell(row, column))
                .chain(['\n'])
        };
        let file = bench.versions.folder.join("flight.txt");
        std::fs::write(&file, String::from_iter((0..rows).flat_map(line)))?;
        let hasher = RandomState::new();
        let rounds = bench.turns(&commands, |towline| {
            let mut command = Command::new(towline);
            command
                .args(["flight", "--frames-json", "--seed", "1", "--input-file"])
                .arg(&file);
            // The largest canvas crops the largest text a little, with a warning.
            let mut run = versions::run_for(command.stderr(std::process::Stdio::null()), bytes)?;
            // Keeping the frames would add to the next child's peak, which starts at its parent's.
            run.output = hasher.hash_one(&run.output).to_string();
            Ok(run)
        })?;
        for pair in &rounds {
            agree(
                &format!("the flight of a {shape}"),
                pair.each_ref().map(|run| &run.output),
            )?;
        }
        bench.time(shape, "flight", &rounds, |run| run.ms);
        if shape == "mebibyte" {
            let [_, today] = bench.cost(shape, "peak, MB", &rounds, |run| run.megabytes);
            bench.report.target(
                "flight's peak on 1 MiB of text",
                today,
                " MB",
                Target::AtMost(450.0),
            );
        }
    }
    Ok(())
}
