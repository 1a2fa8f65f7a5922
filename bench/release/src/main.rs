//! Today's `towline` command and mixed frame against those of the last release.
//!
//! Both are built here and run as processes, in turn. Their digests, pictures and frames must agree.

mod flight;
mod frame;
mod load;
mod versions;
mod view;

use bench_harness::{Options, Report, Result, Table, figure, median};
use versions::Versions;

const WORKLOADS: [&str; 4] = ["load", "view", "flight", "frame"];

/// What every workload shares. Pairs hold the release's value and then today's.
struct Bench {
    options: Options,
    shapes: Vec<&'static str>,
    versions: Versions,
    report: Report,
    ratios: Table,
}

fn main() -> Result {
    let options = Options::from_env();
    let workloads = options.workloads_of(&WORKLOADS);
    let shapes = [
        &load::SHAPES[..],
        &view::SHAPES,
        &flight::SHAPES,
        &[frame::SHAPE],
    ]
    .concat();
    let mut bench = Bench {
        shapes: options.shapes_of(&shapes),
        versions: Versions::unpack()?,
        report: Report::new(&options),
        ratios: Table::new(
            &["shape", "measure"],
            &["release", "today", "gain", "range"],
        ),
        options,
    };
    for workload in workloads {
        match workload {
            "load" => load::run(&mut bench)?,
            "view" => view::run(&mut bench)?,
            "flight" => flight::run(&mut bench)?,
            _ => frame::run(&mut bench)?,
        }
    }
    bench.report.finish_with(&bench.ratios);
    Ok(())
}

impl Bench {
    fn chosen(&self, shapes: &[&'static str]) -> Vec<&'static str> {
        let shapes = shapes.iter().copied();
        shapes.filter(|shape| self.shapes.contains(shape)).collect()
    }

    /// Measures each of a pair once a round. They take turns to go first.
    fn turns<C, T>(
        &self,
        pair: &[C; 2],
        mut measure: impl FnMut(&C) -> Result<T>,
    ) -> Result<Vec<[T; 2]>> {
        let round = |round: usize| {
            let first = round % 2;
            let mut results = [measure(&pair[first])?, measure(&pair[1 - first])?];
            results.rotate_left(first);
            Ok(results)
        };
        (0..self.options.rounds_or(3)).map(round).collect()
    }

    /// Adds a row for a cost, and gives its two medians.
    fn cost<T>(
        &mut self,
        shape: &str,
        measure: &str,
        rounds: &[[T; 2]],
        of: impl Fn(&T) -> f64,
    ) -> [f64; 2] {
        let rounds: Vec<_> = rounds.iter().map(|pair| pair.each_ref().map(&of)).collect();
        let [release, today] =
            [0, 1].map(|who| median(&Vec::from_iter(rounds.iter().map(|pair| pair[who]))));
        let gains = rounds.iter().map(|[release, today]| release / today);
        let (least, most) = (
            gains.clone().fold(f64::INFINITY, f64::min),
            gains.fold(0.0, f64::max),
        );
        self.ratios.row([
            shape.into(),
            measure.into(),
            figure(release),
            figure(today),
            figure(release / today) + "x",
            format!("{}-{}x", figure(least), figure(most)),
        ]);
        [release, today]
    }

    /// As [`cost`](Self::cost) for milliseconds, which are cells of the report too.
    fn time<T>(
        &mut self,
        shape: &str,
        workload: &str,
        rounds: &[[T; 2]],
        of: impl Fn(&T) -> f64,
    ) -> [f64; 2] {
        let times = self.cost(shape, &format!("{workload}, ms"), rounds, of);
        for (library, ms) in ["release", "towline"].into_iter().zip(times) {
            self.report.cell(shape, workload, library, ms);
        }
        times
    }
}

fn agree<T: PartialEq>(what: &str, [release, today]: [T; 2]) -> Result {
    match release == today {
        true => Ok(()),
        false => Err(format!("{what} is not that of the release").into()),
    }
}
