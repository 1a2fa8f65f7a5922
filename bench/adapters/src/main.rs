//! 100,000 attached entities through each adapter, beside the same trees as Bevy's `ChildOf`.
//!
//! A frame writes local poses and leaves every world pose ready to draw: a whole `App::update` for
//! Bevy, and one `Towline::step` for hecs. The Bevy sides run with static optimisations on and off,
//! and the faster counts. Build with `--features parallel` for Bevy's threaded propagation.

mod hosts;

use bench_harness::{Options, Report, Result, Target, in_turns, time};
use bevy_math::Quat;
use bevy_transform::components::Transform;
use hosts::{Bevy, Hecs, Host, Link};
use towline::math::Rng;

const ATTACHED: usize = 100_000;

/// Each entity's parent.
fn forest(shape: &str) -> Vec<Option<usize>> {
    // Every root has this many limbs, each a chain of that length.
    let (limbs, length) = if shape == "props" { (10, 1) } else { (5, 10) };
    let mut parents = Vec::new();
    for _ in 0..ATTACHED / (limbs * length) {
        let root = parents.len();
        parents.push(None);
        for joint in 0..limbs * length {
            let previous = parents.len() - 1;
            parents.push(Some(if joint % length == 0 { root } else { previous }));
        }
    }
    parents
}

fn movers(workload: &str, parents: &[Option<usize>]) -> Vec<usize> {
    let mut rng = Rng::new(8);
    let moves = |&index: &usize| match workload {
        "none" => false,
        "1pct" => parents[index].is_some() && rng.next_f64() < 0.01,
        "roots" => parents[index].is_none(),
        _ => true,
    };
    (0..parents.len()).filter(moves).collect()
}

/// A few poses that every host cycles through, so that making them is not timed.
fn poses() -> Vec<Transform> {
    let pose = |step: u8| {
        let t = f32::from(step) * 0.02;
        Transform::from_xyz(t, 0.5, -t).with_rotation(Quat::from_rotation_y(t))
    };
    (0..61).map(pose).collect()
}

fn main() -> Result {
    let options = Options::from_env();
    let mut report = Report::new(&options);
    let poses = poses();
    for shape in options.shapes_of(&["props", "rigs"]) {
        let parents = forest(shape);
        let bevy = |link, skip_still| Box::new(Bevy::new(&parents, link, skip_still));
        let mut hosts: [Box<dyn Host>; 7] = [
            bevy(Link::ChildOf, true),
            bevy(Link::ChildOf, false),
            bevy(Link::AttachedTo, true),
            bevy(Link::AttachedTo, false),
            bevy(Link::GlobalOnly, true),
            bevy(Link::GlobalOnly, false),
            Box::new(Hecs::new(&parents)),
        ];
        for workload in options.workloads_of(&["none", "1pct", "roots", "all"]) {
            let movers = movers(workload, &parents);
            let mut runs = hosts.each_mut().map(|host| {
                let (movers, poses, mut frame) = (&movers, &poses, 0);
                move || {
                    // The first frame warms the cache after the other hosts' turns.
                    frame += 2;
                    host.frame(movers, poses, frame - 1);
                    time(|| host.frame(movers, poses, frame))
                }
            });
            let runs = runs.each_mut().map(|run| run as &mut dyn FnMut() -> f64);
            let [a, b, c, d, e, f, hecs] = in_turns(options.rounds_or(21), runs);
            agree(&hosts, parents.len())?;

            let child_of = a.min(b);
            report.cell(shape, workload, "bevy-childof", child_of);
            // Each with the most that it may cost when all move.
            let adapters = [
                ("towline-bevy", c.min(d), 1.6),
                ("towline-bevy-global-only", e.min(f), 1.6),
                ("towline-hecs", hecs, 1.5),
            ];
            for (adapter, ms, most) in adapters {
                report.cell(shape, workload, adapter, ms);
                let name = format!("{adapter} against ChildOf, {shape}, {workload}");
                match workload {
                    "none" => report.measure(&name, ms / child_of, "x"),
                    "1pct" => report.target(&name, ms / child_of, "x", Target::AtMost(1.0)),
                    _ => report.target(&name, ms / child_of, "x", Target::AtMost(most)),
                }
            }
        }
    }
    report.finish();
    Ok(())
}

fn agree(hosts: &[Box<dyn Host>], count: usize) -> Result {
    for index in 0..count {
        let expected = hosts[0].world_matrix(index);
        for host in &hosts[1..] {
            let actual = host.world_matrix(index);
            if !actual.abs_diff_eq(expected, 1e-4) {
                return Err(format!("entity {index}: {actual} is not Bevy's {expected}").into());
            }
        }
    }
    Ok(())
}
