//! Each version's own `bench/run frame`, which checks its own results.

use std::process::{Command, Stdio};

use bench_harness::{Result, Target};
use serde_json::Value;

use crate::{Bench, versions};

pub(crate) const SHAPE: &str = "game";

pub(crate) fn run(bench: &mut Bench) -> Result {
    if !bench.shapes.contains(&SHAPE) {
        return Ok(());
    }
    let suites = bench.versions.build("bench/frame", "bench-frame")?;
    let rounds = bench.turns(&suites, |suite| {
        let lines = versions::run(Command::new(suite).arg("--json").stderr(Stdio::null()))?.output;
        let mut cells = lines.lines().flat_map(serde_json::from_str::<Value>);
        let total = cells.find(|cell| cell["workload"] == "frame" && cell["library"] == "towline");
        Ok(total
            .and_then(|cell| cell["ms"].as_f64())
            .ok_or("bench-frame printed no total")?)
    })?;
    let [release, today] = bench.time(SHAPE, "frame", &rounds, |&ms| ms);
    bench.report.target(
        "the mixed frame, against the release",
        release / today,
        "x",
        Target::AtLeast(2.0),
    );
    Ok(())
}
