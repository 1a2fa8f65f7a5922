//! Everyday patterns at N and 10 N, to find costs that grow faster than the scene.

mod patterns;

use bench_harness::{Options, Report, Result, Target, in_turns};
use patterns::PATTERNS;

/// Small enough that 10 N stays near the caches, so that the ratio shows the algorithm.
const N: usize = 500;

fn main() -> Result {
    let options = Options::from_env();
    let mut report = Report::new(&options);
    let names = Vec::from_iter(PATTERNS.iter().map(|(name, _)| *name));
    let chosen = options.shapes_of(&names);
    for (name, pattern) in PATTERNS.iter().filter(|(name, _)| chosen.contains(name)) {
        let at = |size| pattern(size).expect("the pattern is valid");
        let [small, large] = in_turns(options.rounds_or(15), [&mut || at(N), &mut || at(10 * N)]);
        report.cell(name, "n", "towline", small);
        report.cell(name, "10n", "towline", large);
        report.target(name, large / small, "×", Target::AtMost(15.0));
    }
    report.finish();
    Ok(())
}
