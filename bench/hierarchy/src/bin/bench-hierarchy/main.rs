//! Runs the hierarchy benchmark: a worker process for each library, taking turns.

mod chart;
mod floor;
mod measure;
mod results;
mod summary;

use bench_harness::{Options, Result};
use bench_hierarchy::{SHAPES, process};
use std::process::ExitCode;

/// In the order that they run: moves first, on a scene that no edit has disturbed.
const WORKLOADS: [&str; 10] = [
    "all", "half", "1pct", "roots", "leaf", "none", "reparent", "despawn", "build", "churn",
];

fn main() -> ExitCode {
    match run(&Options::from_env()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result {
    let shapes = options.shapes_of(&SHAPES);
    let libraries = options.libraries_of(&process::LIBRARIES);
    let asked = options.workloads_of(&[&WORKLOADS[..], &["hitch", "scale"]].concat());
    let (workloads, studies): (Vec<_>, Vec<_>) =
        asked.into_iter().partition(|name| WORKLOADS.contains(name));
    let rounds = options.rounds_or(5);
    for library in &libraries {
        process::build(library)?;
    }

    let mut results = results::Results::default();
    for &shape in &shapes {
        if workloads
            .iter()
            .any(|&name| name != "churn" || shape == "churned")
        {
            eprintln!("{:>12} {shape}", "Measuring");
            measure::shape(shape, &workloads, &libraries, rounds, &mut results)?;
        }
    }
    if !process::is_peer(libraries[0]) {
        if studies.contains(&"hitch") && shapes.contains(&"churned") {
            eprintln!("{:>12} steady churn", "Measuring");
            results.hitch = Some(measure::hitch(libraries[0], rounds)?);
        }
        if studies.contains(&"scale") && shapes.contains(&"rigs") {
            eprintln!("{:>12} 2.5 million nodes", "Measuring");
            results.scaling = Some(measure::scaling(libraries[0], rounds)?);
        }
    }

    summary::print(&results, &libraries, options);
    if let Some(file) = &options.chart {
        let svg = chart::svg(&results)
            .ok_or("a chart needs towline and a peer on `all`, `1pct` or `reparent`")?;
        std::fs::write(file, svg).map_err(|error| format!("{}: {error}", file.display()))?;
    }
    Ok(())
}
