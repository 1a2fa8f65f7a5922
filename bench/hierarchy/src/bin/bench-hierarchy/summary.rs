//! The tables, and the verdict on each target.

use crate::results::Results;
use bench_harness::{Options, Report, Table, Target, figure, geometric_mean};
use bench_hierarchy::process::is_peer;

/// Geometric means over the shapes: the name, the workloads and the least ratio wanted.
const MEANS: [(&str, &[&str], f64); 5] = [
    ("dense frames", &["all", "half", "roots"], 2.5),
    ("sparse frames", &["1pct"], 6.0),
    ("reparent", &["reparent"], 4.0),
    ("despawn", &["despawn"], 4.0),
    ("build", &["build"], 2.0),
];

pub(crate) fn print(results: &Results, libraries: &[&str], options: &Options) {
    let mut report = Report::new(options);
    let columns = [libraries, &["ratio"]].concat();
    let mut times = Table::new(&["shape", "workload"], &columns);
    for cell in &results.cells {
        let mut row = vec![cell.shape.to_owned(), cell.workload.to_owned()];
        for &(library, ms) in &cell.times {
            row.push(figure(ms));
            report.cell(cell.shape, cell.workload, library, ms);
            let mut heap = results.heap.iter();
            if cell.workload == "build"
                && let Some(entry) = heap.find(|entry| (entry.0, entry.1) == (cell.shape, library))
            {
                report.annotate("bytes_per_node", entry.2);
            }
        }
        row.push(cell.ratio().map_or_else(String::new, times_as));
        times.row(row);
    }
    report.section("Heap bytes a node", &heap(results, libraries));
    report.section(
        "Memory-bandwidth floor: the bytes of an `all` frame on one thread, with no arithmetic",
        &floors(results),
    );
    against_peers(results, &mut report);
    on_its_own(results, &mut report);
    report.finish_with(&times);
}

fn times_as(ratio: f64) -> String {
    figure(ratio) + "x"
}

fn heap(results: &Results, libraries: &[&str]) -> Table {
    let mut table = Table::new(&["shape"], libraries);
    for shape in results.heap.chunks(libraries.len()) {
        let bytes = shape.iter().map(|entry| figure(entry.2));
        table.row([shape[0].0.to_owned()].into_iter().chain(bytes));
    }
    table
}

fn floors(results: &Results) -> Table {
    let mut table = Table::new(&["shape"], &["floor ms", "towline ms", "over the floor"]);
    for &(shape, floor, ours) in &results.floors {
        let ratio = times_as(ours / floor);
        table.row([shape.into(), figure(floor), figure(ours), ratio]);
    }
    table
}

fn against_peers(results: &Results, report: &mut Report) {
    let rated = || {
        let cells = results.cells.iter();
        cells.filter_map(|cell| Some((cell, cell.ratio()?)))
    };
    for (name, workloads, least) in MEANS {
        let cells = rated().filter(|(cell, _)| workloads.contains(&cell.workload));
        let ratios: Vec<_> = cells.map(|(_, ratio)| ratio).collect();
        if let Some(mean) = geometric_mean(&ratios) {
            report.target(name, mean, "x", Target::AtLeast(least));
        }
    }
    for (name, flat, least) in [("worst cell", false, 1.0), ("worst flat cell", true, 0.8)] {
        let cells = rated().filter(|(cell, _)| (cell.shape == "flat") == flat);
        if let Some((cell, ratio)) = cells.min_by(|a, b| a.1.total_cmp(&b.1)) {
            let name = format!("{name} ({} {})", cell.shape, cell.workload);
            report.target(&name, ratio, "x", Target::AtLeast(least));
        }
    }
}

fn on_its_own(results: &Results, report: &mut Report) {
    let still = results.cells.iter().filter(|cell| cell.workload == "none");
    let large_still = results.scaling.as_ref().map(|scaling| scaling.large_still);
    let still = still.filter_map(|cell| cell.ours()).chain(large_still);
    if let Some(ms) = still.reduce(f64::max) {
        report.target("slowest still scene", ms * 1e3, " µs", Target::AtMost(1.0));
    }
    let heap = results.heap.iter().filter(|entry| !is_peer(entry.1));
    if let Some((shape, _, bytes)) = heap.max_by(|a, b| a.2.total_cmp(&b.2)) {
        let name = format!("largest heap a node ({shape})");
        report.target(&name, *bytes, " B", Target::AtMost(256.0));
    }
    if let Some(hitch) = &results.hitch {
        report.measure("median frame of steady churn", hitch.median, " ms");
        report.measure("worst frame in 1,000 of steady churn", hitch.worst, " ms");
        let name = "that worst frame against an `all` frame";
        report.target(name, hitch.worst / hitch.all, "x", Target::AtMost(3.0));
    }
    if let Some(scaling) = &results.scaling {
        report.measure("`all` frame of 2.5 million nodes", scaling.large, " ms");
        let (name, ratio) = (
            "that frame against 250,000 nodes",
            scaling.large / scaling.small,
        );
        report.target(name, ratio, "x", Target::AtMost(15.0));
    }
}
