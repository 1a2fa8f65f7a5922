//! A thousand animated instances, in towline and in Bevy, and the cost of a socket query.
//!
//! `bench/run animation` uses the generated knight; `--shape path/to/Fox.glb` uses a model of
//! your own. A frame advances the clock, samples the clips and brings every world pose up to date.
//! Workload `one` plays one clip on each instance and `blend` mixes two. `game` is a whole frame of the plugin.
//! `skin`, `server` and
//! `threads` compare towline with itself.

mod bevy_crowd;
mod crowd;
mod game;
mod offsets;
mod skins;
mod sockets;
mod threads;

use std::{env, path::Path, process::Command, thread};

use bench_harness::{Options, Report, Result, Target, in_turns, time};
use towline::Model;
use towline_io::gltf;

use bevy_crowd::BevyCrowd;
use crowd::{Crowd, INSTANCES, cast};

/// Bevy's task pool is set once for a process, so each thread count runs in a child, which this
/// variable tells what to do.
const JOB: &str = "TOWLINE_BENCH_ANIMATION_JOB";
const FRAMES_A_TURN: usize = 8;
/// Of the model's size. Bevy works in f32 and approximates its slerp.
const TOLERANCE: f64 = 1e-3;

fn main() -> Result {
    let options = Options::from_env();
    if let Ok(job) = env::var(JOB) {
        return race(&job, options.rounds_or(15));
    }
    let mut report = Report::new(&options);
    let shapes = if options.shapes.is_empty() {
        vec!["knight".to_owned()]
    } else {
        options.shapes.clone()
    };
    for shape in &shapes {
        let model = load(shape)?;
        let stem = Path::new(shape)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let name = stem.replace(|c: char| !c.is_alphanumeric(), "-");
        for workload in options.workloads_of(&[
            "one", "blend", "game", "skin", "server", "threads", "socket", "offsets",
        ]) {
            if workload == "socket" {
                sockets::measure(&mut report, &name, &model, options.rounds_or(15))?;
            } else if workload == "skin" {
                skins::measure(&mut report, &name, &model, options.rounds_or(15))?;
            } else if workload == "server" {
                skins::measure_server(&mut report, &name, &model, options.rounds_or(15))?;
            } else if workload == "threads" {
                threads::measure(&mut report, &name, &model, options.rounds_or(15))?;
            } else if workload == "offsets" {
                offsets::measure(&mut report, &name, &model, options.rounds_or(15))?;
            } else {
                compare(&mut report, &name, shape, workload)?;
            }
        }
    }
    report.finish();
    Ok(())
}

fn load(shape: &str) -> Result<Model> {
    let model = if shape == "knight" {
        gltf::knight()
    } else {
        gltf::load(shape)?
    };
    if crowd::moving_clips(&model).is_empty() {
        return Err(format!("{shape:?} has no clip that moves a node").into());
    }
    Ok(model)
}

/// Runs a child for one thread and one for all, and compares the libraries on one and at their best.
fn compare(report: &mut Report, name: &str, shape: &str, workload: &str) -> Result {
    let cores = if cfg!(feature = "parallel") {
        thread::available_parallelism()?.get()
    } else {
        1
    };
    let mut thread_counts = vec![1, cores];
    thread_counts.dedup();
    let (mut best_ours, mut best_theirs, mut worst_gap) = (f64::MAX, f64::MAX, 0.0_f64);
    let title = format!("{name}, {INSTANCES} instances, {workload}");
    for threads in thread_counts {
        let child = Command::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .env(JOB, format!("{threads} {workload} {shape}"))
            .output()?;
        let printed = String::from_utf8(child.stdout)?;
        let figures: Vec<f64> = printed.split_whitespace().flat_map(str::parse).collect();
        let [ours, theirs, gap] = figures[..] else {
            return Err(String::from_utf8_lossy(&child.stderr).trim().into());
        };
        report.cell(name, workload, &format!("towline-{threads}t"), ours);
        report.cell(name, workload, &format!("bevy-{threads}t"), theirs);
        if threads == 1 {
            let least = Target::AtLeast(match workload {
                "game" => 3.0,
                "blend" => 8.0,
                _ => 12.0,
            });
            report.target(
                &format!("{title}: one thread each"),
                theirs / ours,
                "x",
                least,
            );
        }
        (best_ours, best_theirs) = (best_ours.min(ours), best_theirs.min(theirs));
        worst_gap = worst_gap.max(gap);
    }
    report.measure(
        &format!("{title}: each at its best"),
        best_theirs / best_ours,
        "x",
    );
    report.measure(
        &format!("{title}: largest difference in a pose"),
        worst_gap * 1e6,
        " ppm",
    );
    Ok(())
}

/// A child's work: prints both libraries' milliseconds a frame and how far their poses differ.
fn race(job: &str, rounds: usize) -> Result {
    let [threads, workload, shape] = job.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        return Err(format!("{JOB} is for the benchmark's own use; unset it").into());
    };
    let (model, threads) = (load(shape)?, threads.parse()?);
    let parts = cast(&model, if workload == "blend" { 2 } else { 1 });
    let turns = |ours: &mut dyn FnMut(), theirs: &mut dyn FnMut()| {
        let turn = |frame: &mut dyn FnMut()| {
            time(|| (0..FRAMES_A_TURN).for_each(|_| frame())) / FRAMES_A_TURN as f64
        };
        in_turns(rounds, [&mut || turn(ours), &mut || turn(theirs)])
    };
    let ([our_ms, their_ms], gap) = if workload == "game" {
        let [mut ours, mut theirs] = game::games(&model, &parts, threads)?;
        let times = turns(&mut || ours.frame(true), &mut || theirs.frame(true));
        (
            times,
            crowd::largest_gap(&ours.matrices(), &theirs.matrices()),
        )
    } else {
        let mut ours = Crowd::new(&model, &parts, threads)?;
        let mut theirs = BevyCrowd::new(&model, &parts, threads)?;
        let times = turns(&mut || ours.frame(), &mut || theirs.frame(false));
        (
            times,
            crowd::largest_gap(&ours.matrices(), &theirs.matrices()),
        )
    };
    if gap.is_nan() || gap > TOLERANCE {
        return Err(format!("the poses differ by {gap} of the model's size").into());
    }
    println!("{our_ms} {their_ms} {gap}");
    Ok(())
}
