//! Clocks and averages. Every time is in milliseconds.

use std::{hint::black_box, time::Instant};

/// How long `work` takes. Dropping its result is not timed.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = black_box(work());
    let elapsed = start.elapsed();
    drop(result);
    elapsed.as_secs_f64() * 1e3
}

/// Runs each contender once to warm up and then once a round, and gives the median of the times
/// that each returned.
///
/// Taking turns spreads the machine's slow moments over all of them. The order rotates, so that
/// none always goes first.
pub fn in_turns<const N: usize>(
    rounds: usize,
    mut contenders: [&mut dyn FnMut() -> f64; N],
) -> [f64; N] {
    for contender in &mut contenders {
        contender();
    }
    let mut samples = [const { Vec::new() }; N];
    for round in 0..rounds {
        for turn in 0..N {
            let who = (round + turn) % N;
            samples[who].push(contenders[who]());
        }
    }
    samples.map(|times| median(&times))
}

/// The middle value, or the mean of the middle two. Panics if there are none.
pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

/// The mean for ratios. `None` if there are no values.
pub fn geometric_mean(values: &[f64]) -> Option<f64> {
    let logs: f64 = values.iter().map(|value| value.ln()).sum();
    (!values.is_empty()).then(|| (logs / values.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn averages_match_hand_arithmetic() {
        assert_eq!(median(&[9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), 3.0);
        assert!((geometric_mean(&[2.0, 8.0]).unwrap() - 4.0).abs() < 1e-12);
        assert_eq!(geometric_mean(&[]), None);
    }

    #[test]
    fn turns_leave_out_the_warm_up_and_keep_contenders_apart() {
        let mut times = [100.0, 1.0, 3.0].into_iter();
        let medians = in_turns(2, [&mut || times.next().unwrap(), &mut || 7.0]);
        assert_eq!(medians, [2.0, 7.0]);
    }
}
