//! Drivers whose jobs can be solved by reading alone, and so many at a time and on many threads.

use super::{Context, Driver, Entry, Inputs, Space, run};
use crate::hierarchy::{at_once, fetch_all};
use crate::store::Slot;

/// How many jobs a thread takes at a time. On one thread it is the batch, which then stays in the cache.
const SHARE: usize = 64;

/// How many jobs threads solve before they are committed.
const BATCH: usize = 256 * SHARE;

/// A job takes about as long as composing this many nodes.
const JOB_COST: usize = 16;

/// How many jobs ahead a commit's memory is asked for.
const AHEAD: usize = 6;

/// A driver with one job on a node, which writes only that node.
pub(crate) trait Solver: Driver + Sync {
    type Solution: Default + Send;

    /// What a thread keeps from one job to the next.
    type Scratch: Default + Send;

    fn buffers(&mut self) -> &mut Buffers<Self>;

    /// Does as many of the first jobs as it has a quicker way for, and returns how many. It is
    /// asked before each batch.
    fn place_quickly(&self, _entries: &[Entry], _space: &mut Space<'_>) -> usize {
        0
    }

    /// Starts to bring into the cache what the coming jobs will read. The first is about to be solved.
    fn fetch_inputs(&self, coming: &[Entry], inputs: Inputs<'_>);

    /// Overwrites `solution`, which is that of some earlier job.
    fn solve(
        &self,
        slot: Slot,
        inputs: Inputs<'_>,
        scratch: &mut Self::Scratch,
        solution: &mut Self::Solution,
    );

    fn commit(&mut self, slot: Slot, solution: &Self::Solution, cx: &mut Context<'_>);
}

/// They are kept so that a steady step allocates nothing.
pub(crate) struct Buffers<S: Solver> {
    solutions: Vec<S::Solution>,
    /// One for each share of a batch.
    scratches: Vec<S::Scratch>,
}

impl<S: Solver> Default for Buffers<S> {
    fn default() -> Self {
        Self {
            solutions: Vec::new(),
            scratches: Vec::new(),
        }
    }
}

impl<S: Solver> std::fmt::Debug for Buffers<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Buffers")
    }
}

/// `Driver::place_all` for a solver: gathers, solves and commits a batch at a time.
#[inline(never)]
pub(crate) fn solve_all<S: Solver>(solver: &mut S, mut entries: &[Entry], cx: &mut Context<'_>) {
    let mut buffers = std::mem::take(solver.buffers());
    loop {
        entries = &entries[solver.place_quickly(entries, &mut cx.space)..];
        let Some(first) = entries.first() else {
            break;
        };
        // The jobs of one level do not read each other's nodes.
        let is_level = |entry: &Entry| entry.level == first.level;
        let level = match entries.get(1).is_some_and(is_level) {
            true => entries.partition_point(is_level),
            false => 1,
        };
        let threads = cx.space.threads_for(level * JOB_COST);
        let count = level.min(if threads > 1 { BATCH } else { SHARE });
        let batch = &entries[..count];

        gather(solver, batch, cx);
        let solutions = buffers.solve(solver, entries, count, threads, cx.inputs());
        run(
            solver,
            batch,
            cx,
            #[inline(always)]
            |solver, index, job, cx| {
                if let Some(later) = batch.get(index + AHEAD).filter(|_| threads > 1) {
                    cx.space.fetch_own(later.job.slot);
                    fetch_all(&solutions[index + AHEAD]);
                }
                solver.commit(job.slot, &solutions[index], cx);
            },
        );
        entries = &entries[count..];
    }
    *solver.buffers() = buffers;
}

/// Brings up to date what the jobs will read, so that reading it is quick.
#[inline(always)]
fn gather(solver: &impl Solver, batch: &[Entry], cx: &mut Context<'_>) {
    if !cx.space.is_fresh() {
        for entry in batch {
            cx.space.refresh_above(entry.job.slot);
            solver.reads(entry.job, &mut |node| cx.space.refresh(node));
        }
    }
}

impl<S: Solver> Buffers<S> {
    /// Solves the first `count` of the entries.
    #[inline(always)]
    fn solve(
        &mut self,
        solver: &S,
        entries: &[Entry],
        count: usize,
        threads: usize,
        inputs: Inputs<'_>,
    ) -> &[S::Solution] {
        if self.solutions.len() < count {
            self.solutions.resize_with(count, Default::default);
            (self.scratches).resize_with(count.div_ceil(SHARE), Default::default);
        }
        let shares = self.solutions[..count].chunks_mut(SHARE);
        let shares = shares.zip(&mut self.scratches).enumerate();
        at_once(threads, shares, |(share, (solutions, scratch))| {
            solve_share(
                solver,
                &entries[share * SHARE..],
                inputs,
                scratch,
                solutions,
            );
        });
        &self.solutions
    }
}

#[inline(never)]
fn solve_share<S: Solver>(
    solver: &S,
    entries: &[Entry],
    inputs: Inputs<'_>,
    scratch: &mut S::Scratch,
    solutions: &mut [S::Solution],
) {
    for (index, (entry, solution)) in entries.iter().zip(solutions).enumerate() {
        solver.fetch_inputs(&entries[index..], inputs);
        solver.solve(entry.job.slot, inputs, scratch, solution);
    }
}
