//! Gives the workers their turns and compares their results.

use crate::Fingerprint;
use crate::process::{Worker, is_peer};
use bench_harness::{Result, median};
use std::time::{Duration, Instant};

/// A peer that is far behind another sits out the rest of a cell once it has spent this long.
const PATIENCE: Duration = Duration::from_millis(500);
const FAR_BEHIND: f64 = 2.5;

/// The median time of each worker.
pub fn take_turns(workers: &mut [Worker], workload: &str, rounds: usize) -> Result<Vec<f64>> {
    let beaten =
        |peer: &Standing| peer.spent > PATIENCE && peer.best > FAR_BEHIND * peer.best_of_peers;
    Ok(medians(&sample(workers, workload, rounds, beaten)?))
}

/// The median of each list.
pub fn medians(samples: &[Vec<f64>]) -> Vec<f64> {
    samples.iter().map(|times| median(times)).collect()
}

/// How a peer that has had a turn is doing.
pub struct Standing {
    spent: Duration,
    /// Its fastest turn, in milliseconds.
    pub best: f64,
    best_of_peers: f64,
}

/// The time of every turn of each worker. A peer that `sits_out` misses a turn.
pub fn sample(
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

/// Fails unless all workers get the same matrices.
pub fn compare(workers: &mut [Worker], workload: &str) -> Result {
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
