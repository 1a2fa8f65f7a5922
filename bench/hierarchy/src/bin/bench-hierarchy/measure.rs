//! What is measured of each shape, and of towline alone.

use crate::{
    floor,
    results::{Cell, Hitch, Results, Scaling},
};
use bench_harness::{Result, median};
use bench_hierarchy::process::{Worker, is_peer};
use bench_hierarchy::turns::{Standing, compare, medians, sample, take_turns};

/// The frames of churn that make the shape `churned`.
const CHURN_FRAMES: usize = 100;
/// A peer whose frames of churn take longer than this cannot play them all in good time.
const SLOWEST_CHURN_MS: f64 = 400.0;

pub(crate) fn shape(
    shape: &'static str,
    workloads: &[&'static str],
    libraries: &[&'static str],
    rounds: usize,
    results: &mut Results,
) -> Result {
    let start = |&library| Worker::start(library, shape);
    let mut workers = libraries.iter().map(start).collect::<Result<Vec<_>>>()?;
    let churn = (shape == "churned")
        .then(|| churn(&mut workers))
        .transpose()?;
    for worker in &mut workers {
        let bytes = worker.ask("heap")?[0];
        results.heap.push((shape, worker.library, bytes));
    }
    for &workload in workloads {
        let times = match (workload, &churn) {
            ("churn", Some(times)) => times.clone(),
            ("churn", None) => continue,
            _ => take_turns(&mut workers, workload, rounds)?,
        };
        compare(&mut workers, workload).map_err(|error| format!("{shape} {workload}: {error}"))?;
        if workload == "all" && !is_peer(libraries[0]) {
            let (floor, ours) = floor::beside(&mut workers[0], rounds)?;
            results.floors.push((shape, floor, ours));
        }
        results.cells.push(Cell {
            shape,
            workload,
            times: libraries.iter().copied().zip(times).collect(),
        });
    }
    Ok(())
}

/// Churns every worker's scene and gives the median frames. A peer that is too slow to play them
/// all spawns the final forest afresh, which can only help it.
fn churn(workers: &mut [Worker]) -> Result<Vec<f64>> {
    let too_slow = |peer: &Standing| peer.best > SLOWEST_CHURN_MS;
    let samples = sample(workers, "churn", CHURN_FRAMES, too_slow)?;
    for (worker, played) in workers.iter_mut().zip(&samples) {
        if played.len() < CHURN_FRAMES {
            worker.ask(&format!("catch-up {}", CHURN_FRAMES - played.len()))?;
        }
    }
    Ok(medians(&samples))
}

/// Plays the same 1,000 frames of churn twice and keeps each frame's better time. A hitch of the
/// library's comes back at the same frame, and one of the machine's does not.
pub(crate) fn hitch(library: &'static str, rounds: usize) -> Result<Hitch> {
    let mut worker = [Worker::start(library, "churned")?];
    churn(&mut worker)?;
    let all = take_turns(&mut worker, "all", rounds)?[0];
    let (first, second) = (worker[0].ask("steady")?, worker[0].ask("steady")?);
    let frames: Vec<_> = first.iter().zip(second).map(|(a, b)| a.min(b)).collect();
    Ok(Hitch {
        all,
        median: median(&frames),
        worst: frames.into_iter().fold(0.0, f64::max),
    })
}

/// Times `rigs` at 250,000 nodes and at ten times as many.
pub(crate) fn scaling(library: &'static str, rounds: usize) -> Result<Scaling> {
    let mut workers = [
        Worker::start(library, "rigs-3677")?,
        Worker::start(library, "rigs-36770")?,
    ];
    let all = take_turns(&mut workers, "all", rounds)?;
    let still = take_turns(&mut workers, "none", rounds)?;
    Ok(Scaling {
        small: all[0],
        large: all[1],
        large_still: still[1],
    })
}
