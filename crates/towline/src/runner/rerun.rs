//! Doing again the jobs whose inputs have moved since they were done.

use super::{Context, Driver, Entry, Job, Jobs, Order, Pass};
use crate::NodeId;
use crate::store::{Bits, Sort, Table};

/// Undoes a job of this step, and says whether it may spend the step's time again.
pub(crate) fn take_back<D: Driver>(driver: &mut D, job: Job, cx: &mut Context<'_>) -> bool {
    let is_undone = match D::HAS_LAYER {
        true => driver.rewind(job, &cx.space),
        false => (cx.journal).undo(job, &mut cx.space, &mut |space| driver.rewind(job, space)),
    };
    is_undone || driver.is_repeatable(job)
}

/// Buffers of indices into the order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Rerun {
    /// The jobs that have been undone.
    undone: Bits,
    /// The undone jobs that get the step's time.
    timed: Bits,
    together: Vec<u32>,
}

impl Rerun {
    /// Within a step `cx` has that step's `dt`. Between steps a job's time is spent for good, and
    /// only what lies over an input pose comes off. `changed` are the nodes whose jobs have changed.
    pub(crate) fn run(
        &mut self,
        order: &mut Order,
        jobs: &mut impl Jobs,
        changed: &Table<()>,
        cx: &mut Context<'_>,
    ) {
        self.undone.clear();
        self.timed.clear();
        let dt = cx.dt;
        for index in 0..order.entries().len() as u32 {
            if !self.undone.contains(index) {
                let job = order.entries()[index as usize].job;
                if !(changed.contains(job.slot) || is_disturbed(job, jobs, cx)) {
                    continue;
                }
                self.undo_from(index, order, jobs, cx);
                for &earlier in self.together.iter().take_while(|&&other| other < index) {
                    self.redo(earlier, dt, order.entries(), jobs, cx);
                }
            }
            self.redo(index, dt, order.entries(), jobs, cx);
        }
    }

    fn redo(
        &self,
        index: u32,
        dt: f64,
        entries: &[Entry],
        jobs: &mut impl Jobs,
        cx: &mut Context<'_>,
    ) {
        cx.dt = if self.timed.contains(index) { dt } else { 0.0 };
        jobs.place_all(&entries[index as usize..][..1], cx);
    }

    /// Undoes a job together with those that have written over it, the last first. A layer comes
    /// off whole, so the earlier jobs that share it are undone too.
    fn undo_from(
        &mut self,
        index: u32,
        order: &mut Order,
        jobs: &mut impl Jobs,
        cx: &mut Context<'_>,
    ) {
        let in_step = cx.pass == Pass::Again;
        order.find_neighbours(cx.space.hierarchy(), jobs);
        let job_at = |index: u32| order.entries()[index as usize].job;
        self.undone.insert(index);
        self.together.clear();
        self.together.push(index);
        let mut next = 0;
        while let Some(&known) = self.together.get(next) {
            let job = job_at(known);
            for other in order.writers_beside(known) {
                let shares_layer = jobs.has_layer(job) && job_at(other).driver == job.driver;
                if (other > known || shares_layer || !in_step) && self.undone.insert(other) {
                    self.together.push(other);
                }
            }
            next += 1;
        }
        self.together.order_unstable_by_key(|&item| item);
        for &index in self.together.iter().rev() {
            let job = job_at(index);
            if jobs.has_layer(job) {
                let own = cx.space.id(job.slot);
                let mut lift = |node| cx.journal.layers_of(job.driver).lift(node, &mut cx.space);
                jobs.writes(job, &mut lift);
                lift(own);
            }
            if in_step && jobs.take_back(job, cx) {
                self.timed.insert(index);
            }
        }
    }
}

fn is_disturbed(job: Job, jobs: &impl Jobs, cx: &mut Context<'_>) -> bool {
    let mut disturbed = cx.space.has_moved(job.slot);
    let mut look_at = |node: NodeId| disturbed |= cx.space.has_moved(node.index());
    jobs.reads(job, &mut look_at);
    jobs.writes(job, &mut look_at);
    // Doing it again costs less than looking through its group.
    disturbed || jobs.reads_group(job)
}
