//! Bringing every world matrix up to date: by following the links when few nodes are stale, and by
//! going through all when many are: in a pass if most lie near their parents, and otherwise in a sweep.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::batch::Batch;
use super::export::Export;
use super::nodes::Frame;
use super::pass::NO_POSES;
use super::runs::drain_skipping;
use super::split::Worlds;
use super::{Hierarchy, prefetch};
use crate::store::{Bits, NONE, Slot};

/// An update goes through all nodes rather than find more than one in this many by their links.
const SPARSE_SHARE: usize = 6;

/// However small the scene, an update finds up to this many nodes by their links.
const FEW: usize = 256;

/// An update expects each write to lead to as many nodes as in the last, up to this many. The cap
/// keeps a wrong guess in proportion to the writes.
const MOST_FAN_OUT: usize = 16;

/// A node that is composed apart from its neighbours takes about this many times as long.
const SPARSE_COST: usize = 4;

impl Hierarchy {
    #[inline]
    pub(crate) fn is_clean(&self) -> bool {
        self.written.is_empty() && self.stale.is_empty()
    }

    #[inline]
    pub(crate) fn update(&mut self) {
        if !self.is_clean() {
            self.propagate(None);
        }
    }

    /// The hierarchy, or an updated copy. Reading every node of a deep, stale tree would be quadratic.
    pub(crate) fn updated(&self) -> Cow<'_, Self> {
        let mut hierarchy = Cow::Borrowed(self);
        if !self.is_clean() {
            hierarchy.to_mut().update();
        }
        hierarchy
    }

    /// Updates, and may export on the way some of what is due.
    pub(super) fn propagate(&mut self, export: Option<&mut Export<'_>>) {
        self.reads_without_marking = 0;
        let (many, written) = ((self.len() / SPARSE_SHARE).max(FEW), self.written.len());
        let expected = written * self.fan_out.clamp(1, MOST_FAN_OUT) + self.stale.len();
        if expected > many || self.sweep.covers_all(&self.written) {
            // Nothing tells what marking would have cost, so the guess sinks until it is tried again.
            self.fan_out = self.fan_out.min(MOST_FAN_OUT).saturating_sub(1);
        } else if let Some(found) = self.mark_subtrees(many) {
            self.fan_out = found / written.max(1);
            if self.stale.len() <= (self.len() / 2).max(FEW) {
                return self.compose_stale();
            }
        } else {
            self.fan_out = MOST_FAN_OUT;
        }
        if self.suits_a_pass() {
            self.compose_in_order(NO_POSES, export);
        } else {
            self.sweep();
        }
    }

    #[inline]
    pub(crate) fn mark_stale(&mut self) {
        if !self.written.is_empty() {
            self.mark_subtrees(usize::MAX);
        }
    }

    /// Marks the written nodes and all below them as stale, and counts those that it finds by their
    /// links. It gives up once they are more than `limit`; only a pass or a sweep can finish from there.
    pub(super) fn mark_subtrees(&mut self, limit: usize) -> Option<usize> {
        let (rows, runs) = (&self.nodes.spatial.rows, &self.nodes.runs);
        let (stale, queue) = (&mut self.stale, &mut self.queue);
        let enqueue = |queue: &mut VecDeque<Slot>, slot: Slot| {
            if slot != NONE {
                prefetch(rows.as_ptr().wrapping_add(slot as usize));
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
                    None => enqueue(queue, rows[slot as usize].first_child),
                }
            }
            slot + 1
        };
        drain_skipping(&mut self.written, |slot| mark(queue, slot));
        // Taking turns among the sibling lists lets their cache misses overlap.
        let mut found = 0;
        while let Some(slot) = queue.pop_front() {
            enqueue(queue, rows[slot as usize].next_sibling);
            mark(queue, slot);
            found += 1;
            if found > limit {
                queue.clear();
                return None;
            }
        }
        Some(found)
    }

    /// Composes the stale nodes. Subtrees that fill a run are shared among threads.
    pub(super) fn compose_stale(&mut self) {
        self.changes.recent.add_all(&self.stale);
        if !self.unstored.is_empty() {
            (self.stale.words()).for_each(|(index, word)| self.unstored.remove_word(index, word));
        }
        if self.nodes.inherits {
            self.nodes
                .store_all_inherited(&mut self.stale.clone(), &mut self.stack);
        }
        // Nothing is written just now, so that set is free to hold the nodes above the subtrees.
        let above = &mut self.written;
        self.subtrees
            .gather(&self.nodes.runs, &mut self.stale, above);
        if !above.is_empty() {
            let mut batch = Batch::new(self.kernel, &self.nodes, Worlds::new(&mut self.worlds));
            drain_parents_first(above, &self.nodes.frames, &mut self.stack, |slot| {
                batch.push_if(slot, true)
            });
            batch.flush();
        }
        let threads = self.threads_for(self.subtrees.nodes * SPARSE_COST);
        self.subtrees
            .compose(self.kernel, threads, &self.nodes, &mut self.worlds);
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
