//! Nodes that a job on another node writes.
//!
//! Elsewhere a node's jobs are done together, in one turn. Here each job stands alone, because one
//! that writes several nodes may have to come between two others on the same node.

use std::ops::Range;

use crate::hierarchy::Hierarchy;
use crate::runner::{Job, Jobs};
use crate::store::{Bits, Slot, Sort, Table};

#[derive(Debug, Clone, Default)]
pub(super) struct Ties {
    /// The nodes that a job of several nodes writes, its own included.
    pub(super) nodes: Bits,
    /// The jobs on those nodes, by rank. Their places in this list stand for them below.
    pub(super) jobs: Vec<Job>,
    /// The level of each of those jobs.
    pub(super) levels: Vec<u32>,
    /// How many nodes each of them writes.
    sizes: Vec<usize>,
    /// Each node with each of its writers, in order.
    writers: Vec<(Slot, u32)>,
    /// The jobs in the order in which they would break a loop, with the handle that each counts as.
    pub(super) leads: Vec<(Slot, u32)>,
    /// How many ancestors some of the nodes have, and a buffer for finding that.
    depths: Table<u32>,
    climbed: Vec<Slot>,
}

impl Ties {
    /// Returns whether a job would write a node that is still to be born.
    pub(super) fn find(&mut self, driven: &Bits, hierarchy: &Hierarchy, jobs: &impl Jobs) -> bool {
        self.nodes.clear();
        self.jobs.clear();
        self.writers.clear();
        self.leads.clear();
        self.sizes.clear();
        let mut awaits_birth = false;
        for holder in driven.iter() {
            jobs.on(holder, |job| {
                jobs.writes(job, |node| {
                    self.nodes.insert(holder);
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
        self.depths.clear();
        for tie in 0..self.jobs.len() {
            if jobs.goes_down(self.jobs[tie]) {
                self.find_depth(self.jobs[tie].slot, hierarchy);
            }
        }
        self.jobs.order_unstable_by_key(|&job| {
            let depth = self.depths.get(job.slot).filter(|_| jobs.goes_down(job));
            (job.driver, depth.copied(), job.rank())
        });
        for (tie, &job) in (0..).zip(&self.jobs) {
            let before = self.writers.len();
            jobs.written(job, hierarchy, |slot| self.writers.push((slot, tie)));
            self.sizes.push(self.writers.len() - before);
        }
        self.writers.order_unstable_by_key(|&item| item);
        self.writers.dedup();
        self.levels.resize(self.jobs.len(), 0);
        self.find_leads(hierarchy, jobs);
        awaits_birth
    }

    fn find_depth(&mut self, slot: Slot, hierarchy: &Hierarchy) {
        let upward = std::iter::successors(Some(slot), |&slot| hierarchy.parent(slot));
        (self.climbed).extend(upward.take_while(|&slot| !self.depths.contains(slot)));
        while let Some(slot) = self.climbed.pop() {
            let above = hierarchy.parent(slot).and_then(|up| self.depths.get(up));
            let depth = above.map_or(0, |above| above + 1);
            self.depths.insert(hierarchy.id(slot), depth);
        }
    }

    /// A job counts as the lowest handle of those that must write after it, so that breaking a
    /// loop at the lowest handle never puts a later writer first.
    fn find_leads(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        self.leads
            .extend((0..).zip(&self.jobs).map(|(tie, job)| (job.slot, tie)));
        for tie in (0..self.jobs.len()).rev() {
            let lead = self.leads[tie].0;
            jobs.written(self.jobs[tie], hierarchy, |slot| {
                if let Some(earlier) = self.writer_before(slot, tie as u32) {
                    let earlier = &mut self.leads[earlier as usize].0;
                    *earlier = lead.min(*earlier);
                }
            });
        }
        self.leads.order_unstable_by_key(|&item| item);
    }

    /// The last job to write the node before job `tie`.
    pub(super) fn writer_before(&self, slot: Slot, tie: u32) -> Option<u32> {
        let place = self.writers.partition_point(|&writer| writer < (slot, tie));
        let (node, writer) = self.writers[place.checked_sub(1)?];
        (node == slot).then_some(writer)
    }

    fn writes(&self, tie: u32, slot: Slot) -> bool {
        self.writers.binary_search(&(slot, tie)).is_ok()
    }

    /// Where the node's writers are listed, for `writer`.
    pub(super) fn rows_of(&self, slot: Slot) -> Range<usize> {
        let before = |slot| self.writers.partition_point(|writer| writer.0 < slot);
        before(slot)..before(slot + 1)
    }

    pub(super) fn writer(&self, row: usize) -> u32 {
        self.writers[row].1
    }

    /// Visits the living nodes that a job reads but does not write, and the like parents of those
    /// that it writes. Returns whether one is still to be born.
    pub(super) fn inputs(
        &self,
        tie: u32,
        hierarchy: &Hierarchy,
        jobs: &impl Jobs,
        mut visit: impl FnMut(Slot),
    ) -> bool {
        let (job, mut awaits_birth) = (self.jobs[tie as usize], false);
        let mut input = |slot: Slot| {
            if !self.writes(tie, slot) {
                visit(slot);
            }
        };
        jobs.written(job, hierarchy, |slot| {
            hierarchy.parent(slot).into_iter().for_each(&mut input);
        });
        jobs.reads(job, |node| match hierarchy.slot(node) {
            Some(slot) => input(slot),
            None => awaits_birth |= hierarchy.is_unborn(node),
        });
        awaits_birth
    }

    /// Whether a tied node has the jobs that it had, and they write the nodes that they did.
    pub(super) fn are_unchanged(
        &self,
        slot: Slot,
        hierarchy: &Hierarchy,
        jobs: &impl Jobs,
    ) -> bool {
        let writers = self.rows_of(slot).map(|row| self.writer(row));
        let mut old = writers.filter(|&tie| self.jobs[tie as usize].slot == slot);
        let mut are_same = true;
        jobs.on(slot, |job| {
            let Some(tie) = old.next().filter(|&tie| self.jobs[tie as usize] == job) else {
                return are_same = false;
            };
            let mut size = 1;
            jobs.writes(job, |node| {
                size += 1;
                are_same &= hierarchy
                    .slot(node)
                    .is_some_and(|slot| self.writes(tie, slot));
            });
            are_same &= size == self.sizes[tie as usize];
        });
        are_same && old.next().is_none()
    }
}
