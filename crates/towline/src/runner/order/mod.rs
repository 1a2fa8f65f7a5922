//! The order of jobs: by level, and within a level by driver.
//!
//! It is a cache, kept between steps. A change is mended in place if the levels of all other jobs
//! can stay, and otherwise the order is built anew. Both give the same poses, because jobs that are
//! in no loop may go in any valid order.

mod build;
mod graph;
mod mend;
mod ties;
mod uses;

use super::{Entry, Jobs};
use crate::hierarchy::Hierarchy;
use crate::store::{Bits, Slot, Sort, Table};

#[derive(Debug, Clone, Default)]
pub(crate) struct Order {
    is_valid: bool,
    /// A job names a handle that a spawn may yet give out.
    awaits_birth: bool,
    entries: Vec<Entry>,
    /// The nodes whose jobs or parents have changed since the order was last prepared.
    changed: Bits,
    /// At least the nodes that jobs read or write, with all their ancestors.
    known: Bits,
    /// For each known slot, a level after which no job moves it.
    ready: Vec<u32>,
    /// At least the known nodes on which a job or another known node depends.
    read: Bits,
    /// The nodes that are in a loop.
    looped: Bits,
    ties: ties::Ties,
    /// Each entry with each that writes one of its nodes just before or after it, once they are asked for.
    neighbours: Vec<(u32, u32)>,
    has_neighbours: bool,
    last_writers: Table<u32>,
    uses: uses::Uses,
    builder: build::Builder,
    mender: mend::Mender,
}

impl Entry {
    fn key(&self) -> impl Ord + use<> {
        (self.level, self.job.rank())
    }
}

impl Order {
    /// Anything may have changed.
    pub(crate) fn invalidate(&mut self) {
        self.is_valid = false;
        self.uses.invalidate();
    }

    /// A group has gained a member.
    pub(crate) fn note_new_member(&mut self) {
        self.is_valid = false;
    }

    #[inline]
    pub(crate) fn note_spawn(&mut self) {
        self.is_valid &= !self.awaits_birth;
        self.uses.note_spawn();
    }

    #[inline]
    pub(crate) fn note_despawn(&mut self, slot: Slot) {
        if self.known.remove(slot) {
            self.read.remove(slot);
            self.changed.insert(slot);
            self.is_valid &= !(self.looped.contains(slot) || self.ties.nodes.contains(slot));
        }
        self.uses.note_despawn(slot);
    }

    #[inline]
    pub(crate) fn note_new_parent(&mut self, slot: Slot) {
        if self.known.contains(slot) {
            self.changed.insert(slot);
        }
    }

    /// The node has gained or lost a job, or one of its jobs reads or writes other nodes.
    pub(crate) fn note_new_jobs(&mut self, slot: Slot) {
        self.changed.insert(slot);
        self.uses.note_new_jobs(slot);
    }

    #[inline]
    pub(crate) fn prepare(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        if !(self.is_valid && self.changed.is_empty()) {
            if !(self.is_valid && self.mend(hierarchy, jobs)) {
                self.rebuild(hierarchy, jobs);
            }
            self.changed.clear();
        }
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Whether a job is on the node, reads it or writes it. The order need not be prepared.
    #[inline]
    pub(crate) fn is_used(&mut self, slot: Slot, hierarchy: &Hierarchy, jobs: &impl Jobs) -> bool {
        self.uses.contains(slot, hierarchy, jobs)
    }

    /// Gets ready for `writers_beside`.
    pub(super) fn find_neighbours(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        if std::mem::replace(&mut self.has_neighbours, true) {
            return;
        }
        self.neighbours.clear();
        for (index, entry) in (0..).zip(&self.entries) {
            jobs.written(entry.job, hierarchy, |slot| {
                if let Some(&last) = self.last_writers.get(slot) {
                    self.neighbours.extend([(last, index), (index, last)]);
                }
                self.last_writers.insert(hierarchy.id(slot), index);
            });
        }
        self.last_writers.clear();
        self.neighbours.order_unstable_by_key(|&item| item);
    }

    /// The entries that write one of this entry's nodes just before or after it.
    pub(super) fn writers_beside(&self, index: u32) -> impl Iterator<Item = u32> {
        let first = self.neighbours.partition_point(|pair| pair.0 < index);
        let own = self.neighbours[first..].iter();
        own.take_while(move |pair| pair.0 == index)
            .map(|pair| pair.1)
    }

    fn set_ready(&mut self, slot: Slot, level: u32) {
        if self.ready.len() <= slot as usize {
            self.ready.resize(slot as usize + 1, 0);
        }
        self.ready[slot as usize] = level;
        self.known.insert(slot);
    }
}

/// Visits the living nodes that a node's world pose is made from, if it is not tied. Returns
/// whether one is still to be born.
fn inputs(
    slot: Slot,
    hierarchy: &Hierarchy,
    jobs: &impl Jobs,
    mut visit: impl FnMut(Slot),
) -> bool {
    let mut awaits_birth = false;
    hierarchy.parent(slot).into_iter().for_each(&mut visit);
    jobs.on(slot, |job| {
        jobs.reads(job, |target| match hierarchy.slot(target) {
            Some(target) => visit(target),
            None => awaits_birth |= hierarchy.is_unborn(target),
        });
    });
    awaits_birth
}
