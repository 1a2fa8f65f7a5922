//! Bringing every world matrix up to date: by collecting the stale nodes when they are few, and
//! by going through all nodes when they are many: in a pass if that suits, and otherwise in a sweep.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::export::Export;
use super::kernel::{self, Batch, Composer, Worlds};
use super::nodes::Frame;
use super::pass::NO_POSES;
use super::runs::drain_skipping;
use super::{Hierarchy, prefetch};
use crate::store::{Bits, NONE, Slot};

/// An update sweeps rather than find more than one node in this many by its links.
const SWEEP_SHARE: usize = 6;

/// The same, when the sweep's schedule is ready.
const READY_SWEEP_SHARE: usize = 28;

/// An update expects each write to lead to as many nodes as in the last, up to this many. The cap
/// keeps a wrong guess in proportion to the writes.
const MOST_FAN_OUT: usize = 16;

/// A node that is composed apart from its neighbours takes about this many times as long.
const SPARSE_COST: usize = 4;

/// In a scene this small, building the sweep's schedule never pays.
const SWEEP_LEAST: usize = 256;

impl Hierarchy {
    #[inline]
    pub(super) fn is_clean(&self) -> bool {
        self.written.is_empty() && self.stale.is_empty()
    }

    #[inline]
    pub(crate) fn update(&mut self) {
        if !self.is_clean() {
            self.propagate(None);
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

    /// It may export some of what is due on the way.
    pub(super) fn propagate(&mut self, export: Option<&mut Export<'_>>) {
        self.reads_owed = 0;
        let share = if self.schedule.is_ready() {
            READY_SWEEP_SHARE
        } else {
            SWEEP_SHARE
        };
        let (many, written) = ((self.len() / share).max(SWEEP_LEAST), self.written.len());
        let expected = written * self.fan_out.clamp(1, MOST_FAN_OUT) + self.stale.len();
        let few = expected <= many
            && !(self.len() > SWEEP_LEAST && self.schedule.covers_all(&self.written));
        if few && let Some(found) = self.spread(many) {
            self.fan_out = found / written.max(1);
            if self.stale.len() <= (self.len() / 2).max(SWEEP_LEAST) || !self.suits_a_pass() {
                return self.collect();
            }
        } else {
            // Nothing tells what marking would have cost, so the guess sinks until it is tried again.
            self.fan_out = if few {
                MOST_FAN_OUT
            } else {
                self.fan_out.min(MOST_FAN_OUT).saturating_sub(1)
            };
            if !self.suits_a_pass() {
                self.stale.absorb(&mut self.written);
                return self.sweep();
            }
        }
        self.compose_in_order(NO_POSES, export);
    }

    #[inline]
    pub(crate) fn mark_stale(&mut self) {
        if !self.written.is_empty() {
            self.spread(usize::MAX);
        }
    }

    /// Marks the written nodes and all below them as stale, and counts those that it finds by their
    /// links. It gives up once they are more than `limit`; only a sweep can finish from there.
    pub(super) fn spread(&mut self, limit: usize) -> Option<usize> {
        let (kin, runs) = (&self.nodes.spatial.kin, &self.nodes.runs);
        let (stale, queue) = (&mut self.stale, &mut self.queue);
        let enqueue = |queue: &mut VecDeque<Slot>, slot: Slot| {
            if slot != NONE {
                prefetch(kin.as_ptr().wrapping_add(slot as usize));
                queue.push_back(slot);
            }
        };
        // Returns the slot after those that it has dealt with.
        let mut mark = |queue: &mut VecDeque<Slot>, slot: Slot| {
            if stale.insert(slot) {
                match runs.of(slot) {
                    Some(run) if run.len() == 1 => {}
                    Some(run) => {
                        stale.insert_run(run.clone());
                        return run.end;
                    }
                    None => enqueue(queue, kin[slot as usize].first_child),
                }
            }
            slot + 1
        };
        drain_skipping(&mut self.written, |slot| mark(queue, slot));
        // Taking turns among the sibling lists lets their cache misses overlap.
        let mut found = 0;
        while let Some(slot) = queue.pop_front() {
            enqueue(queue, kin[slot as usize].next_sibling);
            mark(queue, slot);
            found += 1;
            if found > limit {
                queue.clear();
                return None;
            }
        }
        Some(found)
    }

    pub(super) fn collect(&mut self) {
        self.changes.recent.add_all(&self.stale);
        if !self.bare.is_empty() {
            (self.stale.words()).for_each(|(index, word)| self.bare.remove_word(index, word));
        }
        if self.nodes.inherits {
            self.nodes
                .store_all_inherited(&mut self.stale.clone(), &mut self.stack);
        }
        let composer = Composer {
            kernel: self.kernel,
            nodes: &self.nodes,
            scattered: true,
        };
        // Nothing is written just now, so that set is free to hold the nodes above the subtrees.
        let (subtrees, above) = (&mut self.subtrees, &mut self.written);
        subtrees.gather(&self.nodes.runs, &mut self.stale, above);
        if !above.is_empty() {
            let mut batch = Batch::new(composer, Worlds::new(&mut self.worlds));
            drain_parents_first(above, &self.nodes.frames, &mut self.stack, |slot| {
                batch.push_if(slot, true)
            });
            batch.flush();
        }
        let threads = kernel::thread_count(self.threads, subtrees.nodes() * SPARSE_COST);
        subtrees.compose(composer, threads, &mut self.worlds);
    }

    pub(super) fn sweep(&mut self) {
        self.schedule
            .prepare(&mut self.nodes, self.threads, &mut self.stack);
        if self.nodes.inherits {
            self.schedule
                .slots()
                .for_each(|slot| self.nodes.store_inherited(slot));
        }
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
