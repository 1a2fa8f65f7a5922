//! Nodes that a job on another node writes.
//!
//! Elsewhere a node's jobs are done together, in one turn. Here each job stands alone, because one
//! that writes several nodes may have to come between two others on the same node.

use super::{Job, Jobs};
use crate::hierarchy::Hierarchy;
use crate::store::{Bits, Slot};

#[derive(Debug, Clone, Default)]
pub(super) struct Ties {
    /// The nodes that a job of several nodes writes, its own included.
    pub(super) nodes: Bits,
    /// The jobs on those nodes, by rank. Their places in this list stand for them below.
    pub(super) jobs: Vec<Job>,
    /// Each node with each of its writers, in order.
    writers: Vec<(Slot, u32)>,
    /// The jobs in the order in which they would break a loop, with the handle that each counts as.
    pub(super) leads: Vec<(Slot, u32)>,
}

impl Ties {
    /// Returns whether a job would write a node that is still to be born.
    pub(super) fn find(&mut self, anchors: &Bits, hierarchy: &Hierarchy, jobs: &impl Jobs) -> bool {
        self.nodes.clear();
        self.jobs.clear();
        self.writers.clear();
        self.leads.clear();
        let mut awaits_birth = false;
        for anchor in anchors.iter() {
            jobs.on(anchor, |job| {
                jobs.writes(job, |node| {
                    self.nodes.insert(anchor);
                    match hierarchy.slot(node) {
                        Some(slot) => _ = self.nodes.insert(slot),
                        None => awaits_birth |= hierarchy.is_unborn(node),
                    }
                });
            });
        }
        for slot in self.nodes.iter() {
            jobs.on(slot, |job| self.jobs.push(job));
        }
        self.jobs.sort_unstable_by_key(|job| job.rank());
        for (tie, &job) in (0..).zip(&self.jobs) {
            written(job, hierarchy, jobs, |slot| self.writers.push((slot, tie)));
        }
        self.writers.sort_unstable();
        self.writers.dedup();
        self.find_leads(hierarchy, jobs);
        awaits_birth
    }

    /// A job counts as the lowest handle of those that must write after it, so that breaking a
    /// loop at the lowest handle never puts a later writer first.
    fn find_leads(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        self.leads
            .extend((0..).zip(&self.jobs).map(|(tie, job)| (job.slot, tie)));
        for tie in (0..self.jobs.len()).rev() {
            let lead = self.leads[tie].0;
            written(self.jobs[tie], hierarchy, jobs, |slot| {
                if let Some(earlier) = self.writer_before(slot, tie as u32) {
                    let earlier = &mut self.leads[earlier as usize].0;
                    *earlier = lead.min(*earlier);
                }
            });
        }
        self.leads.sort_unstable();
    }

    /// The last job to write the node before job `tie`.
    pub(super) fn writer_before(&self, slot: Slot, tie: u32) -> Option<u32> {
        let place = self.writers.partition_point(|&writer| writer < (slot, tie));
        let (node, writer) = self.writers[place.checked_sub(1)?];
        (node == slot).then_some(writer)
    }

    pub(super) fn writes(&self, tie: u32, slot: Slot) -> bool {
        self.writers.binary_search(&(slot, tie)).is_ok()
    }

    /// Each job with each that writes one of its nodes next.
    pub(super) fn successions(&self) -> impl Iterator<Item = (u32, u32)> {
        let pairs = self
            .writers
            .windows(2)
            .filter(|pair| pair[0].0 == pair[1].0);
        pairs.map(|pair| (pair[0].1, pair[1].1))
    }
}

/// Visits the living nodes that a job writes.
pub(super) fn written(
    job: Job,
    hierarchy: &Hierarchy,
    jobs: &impl Jobs,
    mut visit: impl FnMut(Slot),
) {
    visit(job.slot);
    jobs.writes(job, |node| {
        hierarchy.slot(node).into_iter().for_each(&mut visit)
    });
}
