//! Which nodes jobs read or write, for working out only the jumps that matter.
//!
//! It is a cache, built when it is first asked. Results depend on it, so unlike the order it is exact.

use crate::NodeId;
use crate::hierarchy::Hierarchy;
use crate::runner::Jobs;
use crate::store::{Bits, Slot, Table};

#[derive(Debug, Clone, Default)]
pub(super) struct Uses {
    is_valid: bool,
    /// A job names a handle that a spawn may yet give out.
    awaits_birth: bool,
    /// The nodes whose jobs have not been counted since they changed.
    changed: Bits,
    /// For each node with jobs, the nodes that they were counted as using.
    counted: Table<Vec<NodeId>>,
    counts: Table<u32>,
    /// The nodes that have a count, which is quicker to ask.
    used: Bits,
}

impl Uses {
    pub(super) fn invalidate(&mut self) {
        self.is_valid = false;
    }

    #[inline]
    pub(super) fn note_spawn(&mut self) {
        self.is_valid &= !self.awaits_birth;
    }

    #[inline]
    pub(super) fn note_despawn(&mut self, slot: Slot) {
        if self.used.remove(slot) {
            self.counts.remove(slot);
            self.uncount(slot);
        }
    }

    pub(super) fn note_new_jobs(&mut self, slot: Slot) {
        self.changed.insert(slot);
    }

    #[inline]
    pub(super) fn contains(&mut self, slot: Slot, hierarchy: &Hierarchy, jobs: &impl Jobs) -> bool {
        if !(self.is_valid && self.changed.is_empty()) {
            self.catch_up(hierarchy, jobs);
        }
        self.used.contains(slot)
    }

    #[inline(never)]
    fn catch_up(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        if !self.is_valid {
            *self = Self::default();
            self.is_valid = true;
            jobs.nodes(|slot| _ = self.changed.insert(slot));
        }
        while let Some(slot) = self.changed.pop_first() {
            let mut nodes = self.uncount(slot);
            jobs.on(slot, |job| {
                nodes.push(hierarchy.id(slot));
                jobs.reads(job, |node| nodes.push(node));
                jobs.writes(job, |node| nodes.push(node));
            });
            for &node in &nodes {
                self.awaits_birth |= hierarchy.is_unborn(node);
                if let Some(slot) = hierarchy.slot(node) {
                    *self.counts.get_or_insert_with(node, || 0) += 1;
                    self.used.insert(slot);
                }
            }
            if !nodes.is_empty() {
                self.counted.insert(hierarchy.id(slot), nodes);
            }
        }
    }

    /// Takes back what the node's jobs were counted as using, and returns the emptied list.
    #[inline(never)]
    fn uncount(&mut self, slot: Slot) -> Vec<NodeId> {
        let mut nodes = self.counted.remove(slot).unwrap_or_default();
        for node in nodes.drain(..) {
            if let Some(&count) = self.counts.of(node) {
                self.counts.set(node, (count > 1).then(|| count - 1));
                if count == 1 {
                    self.used.remove(node.index());
                }
            }
        }
        nodes
    }
}
