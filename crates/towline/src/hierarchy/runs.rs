//! Subtrees that fill a run of slots, as those spawned depth first do. An update can mark and
//! compose one without following a link, and on any thread.

use std::ops::Range;

use super::Links;
use super::batch::Batch;
use super::column::WorldColumn;
use super::nodes::Nodes;
use super::split::{assert_disjoint, for_each_part};
use crate::Kernel;
use crate::store::{Bits, Slot, reusing_clone};

reusing_clone! {
    /// For each slot, how many slots its subtree fills from there on, parents first; or zero if it
    /// does not, or that is not known. Every node below one with a run has a run.
    #[derive(Debug, Default)]
    pub(super) struct Runs {
        lengths: Vec<u16>,
        /// How many runs have ended since `find_all`.
        ended: usize,
    }
}

impl Runs {
    #[inline]
    pub(super) fn of(&self, slot: Slot) -> Option<Range<Slot>> {
        let length = *self.lengths.get(slot as usize)?;
        (length > 0).then(|| slot..slot + Slot::from(length))
    }

    /// The length of each run from this slot on, as far as they are known. A leaf's is 1.
    #[inline]
    pub(super) fn lengths_from(&self, slot: usize) -> &[u16] {
        self.lengths.get(slot..).unwrap_or_default()
    }

    /// The address of a slot's length, for prefetching only: it may lie past the end.
    #[inline]
    pub(super) fn address(&self, slot: usize) -> *const u16 {
        self.lengths.as_ptr().wrapping_add(slot)
    }

    pub(super) fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.lengths)
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    pub(super) fn clear(&mut self) {
        self.lengths.clear();
    }

    /// `parent` gains or loses a child. Each run ends only once, so on average this costs O(1).
    #[inline]
    pub(super) fn end_at(&mut self, mut parent: Option<Slot>, links: &Links) {
        while let Some(slot) = parent.filter(|&slot| self.of(slot).is_some()) {
            self.lengths[slot as usize] = 0;
            self.ended += 1;
            parent = links.parent(slot);
        }
    }

    pub(super) fn find_all(&mut self, links: &Links, open: &mut Vec<Slot>) {
        let slots = links.rows.len();
        self.lengths.clear();
        self.lengths.reserve_exact(slots);
        self.lengths.resize(slots, 1);
        // `open` holds the ancestors whose runs reach the slot.
        for slot in 0..=slots as Slot {
            let parent = (slot < slots as Slot).then(|| links.parent(slot)).flatten();
            while let Some(top) = open.pop_if(|top| Some(*top) != parent) {
                let length = &mut self.lengths[top as usize];
                if *length != 0 {
                    *length = u16::try_from(slot - top).unwrap_or(0);
                }
            }
            if open.is_empty() {
                self.end_at(parent, links);
            }
            open.push(slot);
        }
        open.clear();
        self.ended = 0;
    }

    /// Whether many of this many slots have lost their runs, or never been looked at.
    pub(super) fn are_outdated(&self, slots: usize) -> bool {
        self.ended + slots.saturating_sub(self.lengths.len()) > slots / 4
    }
}

/// Empties `set` into `visit` in ascending order. Each visit returns the slot at which to go on.
#[inline(always)]
pub(super) fn drain_skipping(set: &mut Bits, mut visit: impl FnMut(Slot) -> Slot) {
    let mut next: Slot = 0;
    while let Some((index, mut word)) = set.pop_word() {
        let first = index as Slot * 64;
        loop {
            word &= u64::MAX.unbounded_shl(next.saturating_sub(first));
            if word == 0 {
                break;
            }
            next = visit(first + word.trailing_zeros());
        }
    }
}

/// Whole subtrees that share no node, so none holds the parent of another's top.
#[derive(Debug, Clone, Default)]
pub(super) struct Subtrees {
    runs: Vec<Range<Slot>>,
    /// How many nodes they hold.
    pub(super) nodes: usize,
}

impl Subtrees {
    /// About how many nodes a thread takes at a time.
    const SHARE: usize = 512;

    /// Empties `set`: members that have a run become these subtrees, and the others go to
    /// `rest`, which must be empty.
    pub(super) fn gather(&mut self, runs: &Runs, set: &mut Bits, rest: &mut Bits) {
        self.runs.clear();
        self.nodes = 0;
        if runs.is_empty() {
            return std::mem::swap(set, rest);
        }
        drain_skipping(set, |slot| {
            let Some(run) = runs.of(slot) else {
                rest.insert(slot);
                return slot + 1;
            };
            self.nodes += run.len();
            self.runs.push(run.clone());
            run.end
        });
    }

    /// Composes the subtrees, whose tops' parents must be up to date.
    #[allow(unsafe_code)]
    pub(super) fn compose(
        &self,
        kernel: Kernel,
        threads: usize,
        nodes: &Nodes,
        worlds: &mut WorldColumn,
    ) {
        let parts = || self.shares().map(|share| share.iter().cloned().flatten());
        if cfg!(debug_assertions) && threads > 1 {
            assert_disjoint(parts(), &nodes.frames);
        }
        // SAFETY: a batch writes the slots that it is given and reads their parents. `gather` has
        // skipped all that lies in a run, and `Nodes::relink` ends a run when its subtree changes.
        unsafe {
            for_each_part(threads, parts(), worlds, |slots, worlds| {
                let mut batch = Batch::new(kernel, nodes, worlds);
                slots.for_each(|slot| batch.push_if(slot, true));
                batch.flush();
            });
        }
    }

    /// The subtrees in groups.
    fn shares(&self) -> impl Iterator<Item = &[Range<Slot>]> {
        let mut left = &self.runs[..];
        std::iter::from_fn(move || {
            let mut nodes = 0;
            let last = left.iter().position(|run| {
                nodes += run.len();
                nodes >= Self::SHARE
            });
            let share = left.split_off(..last.map_or(left.len(), |last| last + 1))?;
            (!share.is_empty()).then_some(share)
        })
    }
}
