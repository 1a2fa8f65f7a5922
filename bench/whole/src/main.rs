//! Whole frames: every local pose is written, and every world matrix copied out as f32.
//!
//! The workers are those of the hierarchy suite.

use bench_harness::{Options, Report, Result, Table, Target, figure, geometric_mean};
use bench_hierarchy::process::{self, Worker, is_peer};
use bench_hierarchy::turns::{compare, take_turns};

/// Each shape, with the nodes for each of its roots.
const SHAPES: [(&str, usize); 3] = [("flat", 1), ("props", 11), ("rigs", 68)];
const SIZES: [&str; 3] = ["2000", "20000", "250000"];

/// One of towline's columns against the fastest of some peers.
struct Race {
    title: &'static str,
    ours: &'static str,
    is_rival: fn(&str) -> bool,
    /// The least that the mean ratio, and that of any cell, should be.
    least: [Option<f64>; 2],
}

const RACES: [Race; 3] = [
    Race {
        title: "one thread, against Bevy",
        ours: "towline-serial",
        is_rival: |library| library == "bevy-serial",
        least: [Some(1.5), Some(0.9)],
    },
    Race {
        title: "all threads, against the fastest peer",
        ours: "towline",
        is_rival: is_peer,
        least: [Some(1.5), None],
    },
    Race {
        title: "a call for each node, against Bevy",
        ours: "towline-listed",
        is_rival: |library| library == "bevy-serial",
        least: [None, None],
    },
];

fn main() -> Result {
    let options = Options::from_env();
    let libraries = options.libraries_of(&[&["towline-listed"], &process::LIBRARIES[..]].concat());
    let shapes = options.shapes_of(&SHAPES.map(|(shape, _)| shape));
    for library in &libraries {
        process::build(library)?;
    }

    let mut report = Report::new(&options);
    let columns = [&libraries[..], &RACES.map(|race| race.ours)].concat();
    let mut table = Table::new(&["shape", "nodes"], &columns);
    let mut ratios = RACES.map(|_| Vec::new());
    for (shape, per_root) in SHAPES.iter().filter(|(shape, _)| shapes.contains(shape)) {
        for size in options.workloads_of(&SIZES) {
            let name = format!("{shape}-{}", size.parse::<usize>()?.div_ceil(*per_root));
            let start = |&library| Worker::start(library, &name);
            let mut workers = libraries.iter().map(start).collect::<Result<Vec<_>>>()?;
            let times = take_turns(&mut workers, "whole", options.rounds_or(9))?;
            compare(&mut workers, "whole").map_err(|error| format!("{name}: {error}"))?;

            let mut row = vec![shape.to_string(), size.to_owned()];
            for (worker, &ms) in workers.iter().zip(&times) {
                report.cell(shape, &format!("whole-{size}"), worker.library, ms);
                row.push(figure(ms * 1e6 / worker.nodes as f64));
            }
            let best = |is_wanted: &dyn Fn(&str) -> bool| {
                let wanted = libraries
                    .iter()
                    .zip(&times)
                    .filter(|(name, _)| is_wanted(name));
                wanted.map(|(_, &ms)| ms).reduce(f64::min)
            };
            for (race, ratios) in RACES.iter().zip(&mut ratios) {
                let times = best(&race.is_rival).zip(best(&|library| library == race.ours));
                let ratio = times.map(|(theirs, ours)| theirs / ours);
                row.push(ratio.map_or_else(String::new, |ratio| figure(ratio) + "x"));
                ratios.extend(ratio);
            }
            table.row(row);
        }
    }

    report.section("Nanoseconds a node, and towline's ratios", &table);
    for (race, ratios) in RACES.iter().zip(ratios) {
        let values = [geometric_mean(&ratios), ratios.into_iter().reduce(f64::min)];
        for ((kind, value), least) in ["mean", "worst cell"].iter().zip(values).zip(race.least) {
            let name = format!("{}: {kind}", race.title);
            match (value, least) {
                (Some(value), Some(least)) => {
                    report.target(&name, value, "x", Target::AtLeast(least))
                }
                (Some(value), None) => report.measure(&name, value, "x"),
                (None, _) => {}
            }
        }
    }
    report.finish_with(&Table::new(&[], &[]));
    Ok(())
}
