//! Bringing every world matrix up to date: by collecting the stale nodes when they are few, and
//! by sweeping all nodes when they are many.

use std::borrow::Cow;

use super::Hierarchy;
use super::kernel::{Batch, Composer, Worlds};
use super::nodes::Frame;
use crate::store::{Bits, NONE, Slot};

/// An update sweeps once more than one node in this many is stale.
const SWEEP_SHARE: usize = 6;

/// In a scene this small, building the sweep's schedule never pays.
const SWEEP_LEAST: usize = 256;

impl Hierarchy {
    #[inline]
    fn is_clean(&self) -> bool {
        self.written.is_empty() && self.stale.is_empty()
    }

    #[inline]
    pub(crate) fn update(&mut self) {
        if !self.is_clean() {
            self.propagate();
        }
    }

    /// For reading every node through `&self`, which on a deep, stale tree would be quadratic.
    pub(crate) fn updated(&self) -> Cow<'_, Self> {
        let mut hierarchy = Cow::Borrowed(self);
        if !self.is_clean() {
            hierarchy.to_mut().update();
        }
        hierarchy
    }

    fn propagate(&mut self) {
        let many = (self.len() / SWEEP_SHARE).max(SWEEP_LEAST);
        let few = self.written.len() + self.stale.len() <= many;
        if few
            && !(self.len() > SWEEP_LEAST && self.schedule.covers_all(&self.written))
            && self.spread(many)
        {
            self.collect();
        } else {
            self.stale.absorb(&mut self.written);
            self.sweep();
        }
    }

    /// Marks the written nodes and all below them as stale. It gives up, and returns false, once
    /// more than `limit` are; only a sweep can finish from there.
    pub(super) fn spread(&mut self, limit: usize) -> bool {
        let (kin, queue) = (&self.nodes.spatial.kin, &mut self.queue);
        while let Some((index, word)) = self.written.pop_word() {
            let new = Bits::slots(index, self.stale.insert_word(index, word));
            queue.extend(
                new.map(|slot| kin[slot as usize].first_child)
                    .filter(|&child| child != NONE),
            );
        }
        // Taking turns among the sibling lists lets their cache misses overlap.
        while let Some(slot) = queue.pop_front() {
            let links = kin[slot as usize];
            if links.next_sibling != NONE {
                queue.push_back(links.next_sibling);
            }
            if self.stale.insert(slot) && links.first_child != NONE {
                queue.push_back(links.first_child);
            }
            if self.stale.len() > limit {
                queue.clear();
                return false;
            }
        }
        true
    }

    fn collect(&mut self) {
        self.changes.recent.add_all(&self.stale);
        if self.nodes.inherits {
            let mut order = Vec::with_capacity(self.stale.len());
            drain_parents_first(
                &mut self.stale.clone(),
                &self.nodes.frames,
                &mut self.stack,
                |slot| order.push(slot),
            );
            order
                .into_iter()
                .for_each(|slot| self.nodes.store_inherited(slot));
        }
        let mut batch = Batch::new(
            Composer {
                kernel: self.kernel,
                nodes: &self.nodes,
                scattered: true,
            },
            Worlds::new(&mut self.worlds),
        );
        drain_parents_first(
            &mut self.stale,
            &self.nodes.frames,
            &mut self.stack,
            |slot| batch.push_if(slot, true),
        );
        batch.flush();
    }

    fn sweep(&mut self) {
        self.schedule
            .prepare(&self.nodes, self.threads, &mut self.stack);
        let Self {
            schedule,
            nodes,
            worlds,
            stale,
            changes,
            ..
        } = self;
        if schedule.covers_all(stale) {
            stale.clear();
            schedule.run_all(self.kernel, nodes, worlds);
            nodes.fill(&mut changes.recent);
        } else {
            schedule.load(stale);
            schedule.run_marked(self.kernel, nodes, worlds);
            schedule.unload(&mut changes.recent);
        }
        if self.nodes.inherits {
            self.schedule
                .slots()
                .for_each(|slot| self.nodes.store_inherited(slot));
        }
    }
}

/// Empties `set` into `visit` in ascending order, except that a parent comes before its children.
#[inline(always)]
pub(super) fn drain_parents_first(
    set: &mut Bits,
    frames: &[Frame],
    stack: &mut Vec<Slot>,
    mut visit: impl FnMut(Slot),
) {
    while let Some((index, mut word)) = set.pop_word() {
        while word != 0 {
            let slot = index as Slot * 64 + word.trailing_zeros();
            word &= word - 1;
            let mut above = frames[slot as usize].index();
            // Every member before `slot` has been visited, and its ancestors with it.
            while above > slot && above != NONE {
                let bit = u64::from(above as usize / 64 == index) << (above % 64);
                if word & bit == 0 && !set.remove(above) {
                    break;
                }
                word &= !bit;
                stack.push(above);
                above = frames[above as usize].index();
            }
            // One call of `visit`, so that it is inlined.
            loop {
                let next = stack.pop();
                visit(next.unwrap_or(slot));
                if next.is_none() {
                    break;
                }
            }
        }
    }
}
