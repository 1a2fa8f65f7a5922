//! The least that an `all` frame in f64 can cost on one thread: its memory traffic alone.

use bench_harness::{Result, in_turns, median, time};
use bench_hierarchy::process::Worker;
use bench_hierarchy::{Pool, Trs};
use std::hint::black_box;

/// Milliseconds to write every local pose, then read each and write a world matrix, with no
/// arithmetic, handles or parents; and those of the worker's `all` frame, in turns with it.
pub(crate) fn beside(worker: &mut Worker, rounds: usize) -> Result<(f64, f64)> {
    let nodes = worker.nodes;
    let pool = Pool::new(|pose| pose);
    let mut locals = vec![pool.pose(0, 0); nodes];
    let mut worlds = vec![[0.0; 12]; nodes];
    let mut tick = 0;
    let mut frame = || {
        tick += 1;
        for (key, local) in (0..).zip(&mut locals) {
            *local = pool.pose(key, tick);
        }
        for (local, world) in black_box(&locals).iter().zip(&mut worlds) {
            let Trs {
                position: [x, y, z],
                rotation: [i, j, k, w],
                scale: [a, b, c],
            } = *local;
            *world = [x, y, z, i, j, k, w, a, b, c, b, c];
        }
        black_box(&worlds);
    };
    let (mut floors, mut ours) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        floors.extend(in_turns(3, [&mut || time(&mut frame)]));
        ours.push(worker.turn("all")?);
    }
    Ok((median(&floors), median(&ours)))
}
