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
        let mut command = Command::new(suite);
        command.args(["--json", "--shape", SHAPE]);
        let lines = versions::run(command.stderr(Stdio::null()))?.output;
        Ok([total(&lines, "towline-serial")?, total(&lines, "towline")?])
    })?;
    let [release, today] = bench.time(SHAPE, "frame on one thread", &rounds, |ms| ms[0]);
    bench.time(SHAPE, "frame on all threads", &rounds, |ms| ms[1]);
    bench.report.target(
        "the mixed frame on one thread, against the release",
        release / today,
        "x",
        Target::AtLeast(1.4),
    );
    Ok(())
}

/// The milliseconds of a library's whole frame, from a suite's JSON lines.
fn total(lines: &str, library: &str) -> Result<f64> {
    let mut cells = lines.lines().flat_map(serde_json::from_str::<Value>);
    let total = cells.find(|cell| {
        cell["shape"] == SHAPE && cell["workload"] == "frame" && cell["library"] == library
    });
    let ms = total.and_then(|cell| cell["ms"].as_f64());
    Ok(ms.ok_or("bench-frame printed no total")?)
}
