//! What all threads gain over one, for crowds of several sizes.

use std::cell::RefCell;

use bench_harness::{Report, Result, Target, in_turns, time};
use towline::Model;

use crate::crowd::{Crowd, INSTANCES, cast_of};

const SIZES: [usize; 6] = [10, 100, 400, 700, INSTANCES, 10_000];
const FRAMES_A_TURN: usize = 8;

pub(crate) fn measure(report: &mut Report, name: &str, model: &Model, rounds: usize) -> Result {
    for (layers, workload) in [(1, "one"), (2, "blend")] {
        let mut least = f64::INFINITY;
        for size in SIZES {
            let crowd = RefCell::new(Crowd::new(model, &cast_of(model, layers, size), 1)?);
            let turn = |threads| {
                let mut crowd = crowd.borrow_mut();
                crowd.scene.set_threads(threads);
                time(|| (0..FRAMES_A_TURN).for_each(|_| crowd.frame())) / FRAMES_A_TURN as f64
            };
            let [one, all] = in_turns(3 * rounds, [&mut || turn(1), &mut || turn(0)]);
            let row = format!("{workload}-{size}");
            report.cell(name, &row, "towline-1t", one);
            report.cell(name, &row, "towline", all);
            least = least.min(one / all);
            if size == INSTANCES {
                let title =
                    format!("{name}, {size} instances, {workload}: all threads against one");
                report.target(&title, one / all, "x", Target::AtLeast(1.4));
            }
        }
        report.measure(
            &format!("{name}, {workload}: the same at the worst size"),
            least,
            "x",
        );
    }
    Ok(())
}
