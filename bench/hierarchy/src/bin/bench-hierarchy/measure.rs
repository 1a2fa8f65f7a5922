//! Gives the workers their turns and compares their results.

use crate::{
    floor,
    process::{Worker, is_peer},
    results::{Cell, Hitch, Results, Scaling},
};
use bench_harness::{Result, median};
use bench_hierarchy::Fingerprint;
use std::time::{Duration, Instant};

/// The frames of churn that make the shape `churned`.
const CHURN_FRAMES: usize = 100;
/// A peer whose frames of churn take longer than this cannot play them all in good time.
const SLOWEST_CHURN_MS: f64 = 400.0;
/// A peer that is far behind another sits out the rest of a cell once it has spent this long.
const PATIENCE: Duration = Duration::from_millis(500);
const FAR_BEHIND: f64 = 2.5;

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

fn take_turns(workers: &mut [Worker], workload: &str, rounds: usize) -> Result<Vec<f64>> {
    let beaten =
        |peer: &Standing| peer.spent > PATIENCE && peer.best > FAR_BEHIND * peer.best_of_peers;
    Ok(medians(&sample(workers, workload, rounds, beaten)?))
}

fn medians(samples: &[Vec<f64>]) -> Vec<f64> {
    samples.iter().map(|times| median(times)).collect()
}

/// How a peer that has had a turn is doing.
struct Standing {
    spent: Duration,
    best: f64,
    best_of_peers: f64,
}

fn sample(
    workers: &mut [Worker],
    workload: &str,
    rounds: usize,
    sits_out: impl Fn(&Standing) -> bool,
) -> Result<Vec<Vec<f64>>> {
    let mut samples = vec![Vec::new(); workers.len()];
    let mut spent = vec![Duration::ZERO; workers.len()];
    let peers: Vec<_> = (0..workers.len())
        .filter(|&who| is_peer(workers[who].library))
        .collect();
    for round in 0..rounds {
        for turn in 0..workers.len() {
            let who = (round + turn) % workers.len();
            let best = |&who: &usize| samples[who].iter().copied().fold(f64::INFINITY, f64::min);
            let standing = Standing {
                spent: spent[who],
                best: best(&who),
                best_of_peers: peers.iter().map(best).fold(f64::INFINITY, f64::min),
            };
            if round > 0 && peers.contains(&who) && sits_out(&standing) {
                continue;
            }
            let start = Instant::now();
            samples[who].push(workers[who].turn(workload)?);
            spent[who] += start.elapsed();
        }
    }
    Ok(samples)
}

fn compare(workers: &mut [Worker], workload: &str) -> Result {
    let [first, others @ ..] = workers else {
        return Ok(());
    };
    let check = |worker: &mut Worker| -> Result<Fingerprint> {
        let answer = worker.ask(&format!("check {workload}"))?;
        Ok(Fingerprint::from_numbers(&answer).ok_or("a garbled fingerprint")?)
    };
    let expected = check(first)?;
    for other in others {
        if let Some(difference) = expected.difference(&check(other)?) {
            let (first, other) = (first.library, other.library);
            return Err(format!("{first} and {other} disagree: {difference}").into());
        }
    }
    Ok(())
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
