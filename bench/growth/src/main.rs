//! Everyday patterns at N and 10 N, to find costs that grow faster than the scene, and searches
//! among 100 and many more.

mod chains;
mod patterns;
mod searches;

use bench_harness::{Options, Report, Result, Target, in_turns, time};
use patterns::PATTERNS;
use searches::SEARCHES;

/// Small enough that 10 N stays near the caches, so that the ratio shows the algorithm.
const N: usize = 500;

fn main() -> Result {
    let options = Options::from_env();
    let mut report = Report::new(&options);
    let patterns = PATTERNS.iter().map(|(name, _)| *name);
    let names = Vec::from_iter(patterns.chain(SEARCHES.iter().map(|(name, ..)| *name)));
    let chosen = options.shapes_of(&names);
    for (name, pattern) in PATTERNS.iter().filter(|(name, _)| chosen.contains(name)) {
        let at = |size| pattern(size).expect("the pattern is valid");
        let [small, large] = in_turns(options.rounds_or(15), [&mut || at(N), &mut || at(10 * N)]);
        report.cell(name, "n", "towline", small);
        report.cell(name, "10n", "towline", large);
        report.target(name, large / small, "×", Target::AtMost(15.0));
    }
    for &(name, search, size, most) in SEARCHES.iter().filter(|(name, ..)| chosen.contains(name)) {
        let (mut few, mut many) = (search(100)?, search(size)?);
        let [few, many] = in_turns(
            options.rounds_or(15),
            [&mut || time(&mut few), &mut || time(&mut many)],
        );
        report.cell(name, "100", "towline", few);
        report.cell(name, &size.to_string(), "towline", many);
        report.target(name, many / few, "×", Target::AtMost(most));
    }
    report.finish();
    Ok(())
}
