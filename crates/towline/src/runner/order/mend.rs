//! Mending the order where links have changed, without sorting all jobs again.

use super::{Order, inputs};
use crate::hierarchy::Hierarchy;
use crate::runner::{Entry, Jobs};
use crate::store::{Bits, Slot, Sort};

/// Buffers, kept so that mending allocates nothing.
#[derive(Debug, Clone, Default)]
pub(super) struct Mender {
    /// The nodes whose entries go, and the entries that come.
    dropped: Bits,
    added: Vec<Entry>,
    inputs: Vec<Slot>,
    climbed: Vec<Slot>,
}

impl Order {
    /// Returns false if it takes a rebuild.
    pub(super) fn mend(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) -> bool {
        self.mender.dropped.clear();
        self.mender.added.clear();
        while let Some(slot) = self.changed.pop_first() {
            let is_mended = match self.ties.nodes.contains(slot) {
                // A loop may have opened, or be entered elsewhere.
                _ if self.looped.contains(slot) => false,
                true => self.ties_hold(slot, hierarchy, jobs),
                false => self.mend_node(slot, hierarchy, jobs),
            };
            if !is_mended {
                return false;
            }
        }
        if !self.mender.dropped.is_empty() {
            self.merge();
        }
        true
    }

    fn mend_node(&mut self, slot: Slot, hierarchy: &Hierarchy, jobs: &impl Jobs) -> bool {
        self.mender.dropped.insert(slot);
        if !hierarchy.is_alive(slot) {
            return true;
        }
        let (mut has_jobs, mut is_simple) = (false, true);
        jobs.on(slot, |job| {
            has_jobs = true;
            is_simple &= !jobs.reads_group(job);
            jobs.writes(job, |_| is_simple = false);
        });
        self.awaits_birth |= inputs(slot, hierarchy, jobs, |input| {
            self.mender.inputs.push(input)
        });
        let least = self.inputs_ready(hierarchy) + u32::from(has_jobs);
        // What depends on the node counts on its level. So does the node itself, in a new loop.
        if !self.read.contains(slot) {
            self.set_ready(slot, least);
        }
        let level = self.ready[slot as usize];
        jobs.on(slot, |job| self.mender.added.push(Entry { level, job }));
        is_simple && least <= level
    }

    /// Whether the same jobs write a tied node as before, and can each stay where it is.
    fn ties_hold(&mut self, slot: Slot, hierarchy: &Hierarchy, jobs: &impl Jobs) -> bool {
        self.has_neighbours = false;
        self.mender.inputs.extend(hierarchy.parent(slot));
        let is_ready = self.inputs_ready(hierarchy) <= self.ready[slot as usize];
        is_ready
            && self.ties.are_unchanged(slot, hierarchy, jobs)
            && self.ties.rows_of(slot).all(|row| {
                let (tie, inputs) = (self.ties.writer(row), &mut self.mender.inputs);
                self.awaits_birth |=
                    (self.ties).inputs(tie, hierarchy, jobs, |input| inputs.push(input));
                self.inputs_ready(hierarchy) < self.ties.levels[tie as usize]
                    && !jobs.reads_group(self.ties.jobs[tie as usize])
            })
    }

    /// Takes the mender's inputs, notes that they are read, and gives the level after which all are ready.
    fn inputs_ready(&mut self, hierarchy: &Hierarchy) -> u32 {
        let mut latest = 0;
        while let Some(input) = self.mender.inputs.pop() {
            let (mut next, mut level) = (Some(input), 0);
            while let Some(slot) = next {
                self.read.insert(slot);
                if self.known.contains(slot) {
                    level = self.ready[slot as usize];
                    break;
                }
                self.mender.climbed.push(slot);
                next = hierarchy.parent(slot);
            }
            while let Some(slot) = self.mender.climbed.pop() {
                self.set_ready(slot, level);
            }
            latest = latest.max(level);
        }
        latest
    }

    /// Removes the dropped entries, and merges the added ones in from the back.
    fn merge(&mut self) {
        let (entries, Mender { dropped, added, .. }) = (&mut self.entries, &mut self.mender);
        entries.retain(|entry| !dropped.contains(entry.job.slot));
        added.order_unstable_by_key(Entry::key);
        let mut end = entries.len();
        entries.extend_from_slice(added);
        for (before, new) in added.iter().enumerate().rev() {
            let place = entries[..end].partition_point(|old| old.key() < new.key());
            entries.copy_within(place..end, place + before + 1);
            entries[place + before] = *new;
            end = place;
        }
        self.has_neighbours = false;
    }
}
