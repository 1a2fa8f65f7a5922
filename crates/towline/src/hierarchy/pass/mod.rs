//! One pass over all slots in the order of memory, on several threads. It can write local poses,
//! compose and export, each while the nodes are still in the cache from the last.
//!
//! It needs no order to be kept between frames. Nodes whose parents it cannot reach are left stale.

mod ask;
mod dense;
mod strip;
mod trunk;
mod write;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

use super::export::Export;
use super::propagate::drain_parents_first;
use super::writing::PoseColumns;
use super::{Hierarchy, at_once};
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};
use strip::{Output, STRIP, STRIP_WORDS, Strip, Word};
use trunk::Trunk;

/// After a pass that reached too few nodes, this many go by before the next is tried.
const SKIPPED_PASSES: u8 = 32;

/// The `pose_of` of a pass that writes no local poses.
pub(super) const NO_POSES: Option<&fn(NodeId) -> Option<Pose>> = None;

/// Buffers, kept so that a steady frame allocates nothing.
#[derive(Debug, Clone, Default)]
pub(super) struct Pass {
    words: Vec<Word>,
    trunk: Trunk,
    unvisited: Bits,
    /// How many more updates go without trying a pass.
    skips: u8,
}

impl Hierarchy {
    /// Writes the poses that take no more than a store, and returns the others unchecked.
    pub(crate) fn set_locals_with(
        &mut self,
        pose_of: &(impl Fn(NodeId) -> Option<Pose> + Sync),
    ) -> Vec<(Slot, Pose)> {
        let unusual = self.run_pass(false, Some(pose_of), None);
        for (index, word) in self.pass.words.iter().enumerate() {
            self.written.insert_word(index, word.moved);
        }
        unusual
    }

    /// `set_locals_with`, which also composes and exports as much as it can.
    pub(crate) fn set_and_compose(
        &mut self,
        pose_of: &(impl Fn(NodeId) -> Option<Pose> + Sync),
        export: Option<&mut Export<'_>>,
    ) -> Vec<(Slot, Pose)> {
        if !self.suits_a_pass() {
            return self.set_locals_with(pose_of);
        }
        self.compose_in_order(Some(pose_of), export)
    }

    /// Whether most nodes are likely to lie soon after their parents.
    pub(super) fn suits_a_pass(&mut self) -> bool {
        self.pass.skips = self.pass.skips.saturating_sub(1);
        self.pass.skips == 0 && !self.sweep.is_valid
    }

    /// Brings every world matrix up to date, and returns the poses that are still to be written.
    pub(super) fn compose_in_order(
        &mut self,
        pose_of: Option<&(impl Fn(NodeId) -> Option<Pose> + Sync)>,
        export: Option<&mut Export<'_>>,
    ) -> Vec<(Slot, Pose)> {
        let exports = export.is_some();
        let unusual = self.run_pass(true, pose_of, export);
        self.finish_pass(exports);
        unusual
    }

    fn run_pass<F: Fn(NodeId) -> Option<Pose> + Sync>(
        &mut self,
        composes_trees: bool,
        pose_of: Option<&F>,
        export: Option<&mut Export<'_>>,
    ) -> Vec<(Slot, Pose)> {
        let mut pass = std::mem::take(&mut self.pass);
        pass.words.clear();
        pass.words
            .resize(self.slot_count().div_ceil(64), Word::default());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut unusual = Vec::new();
            if composes_trees {
                let pose_of = pose_of.map(|pose_of| pose_of as _);
                self.load_words(&mut pass.words, export.is_some());
                pass.trunk
                    .grow(self, &mut pass.words, pose_of, &mut unusual);
            }
            let trunk = composes_trees.then_some(&pass.trunk);
            self.run_strips(&mut pass.words, trunk, pose_of, export, unusual)
        }));
        self.pass = pass;
        outcome.unwrap_or_else(|panic| {
            // Nobody knows which poses were written, and reads must still be right.
            self.nodes.fill(&mut self.written);
            resume_unwind(panic)
        })
    }

    fn load_words(&mut self, words: &mut [Word], exports: bool) {
        self.reads_without_marking = 0;
        for outdated in [&mut self.written, &mut self.stale] {
            while let Some((index, word)) = outdated.pop_word() {
                words[index].moved |= word;
            }
        }
        while let Some((index, word)) = self.unstored.pop_word() {
            words[index].unstored = word;
        }
        if exports {
            for (index, word) in words.iter_mut().enumerate() {
                // Slots that a restore has taken away are left for the end of the export.
                word.due = self.changes.unexported().word(index)
                    & Bits::below(self.nodes.metas.len(), index);
            }
        }
    }

    fn run_strips<F: Fn(NodeId) -> Option<Pose> + Sync>(
        &mut self,
        words: &mut [Word],
        trunk: Option<&Trunk>,
        pose_of: Option<&F>,
        export: Option<&mut Export<'_>>,
        unusual: Vec<(Slot, Pose)>,
    ) -> Vec<(Slot, Pose)> {
        let (threads, kernel) = (self.threads_for(self.len()), self.kernel);
        let nodes = &mut self.nodes;
        let mut exports = export.map(|export| export.in_parts(STRIP));
        let mut rest = PoseColumns::new(&nodes.metas, &mut nodes.locals, &mut self.channels);
        let mut worlds = self.worlds.as_mut_slice().chunks_mut(STRIP);
        let words = words
            .chunks_mut(STRIP_WORDS)
            .zip(nodes.frames.chunks(STRIP));
        let strips = words.enumerate().filter_map(|(index, (words, frames))| {
            let export = exports.as_mut().and_then(Iterator::next);
            let runs = export
                .as_ref()
                .map(|_| nodes.runs.lengths_from(index * STRIP));
            Some(Strip {
                columns: rest.split_off(STRIP),
                words,
                output: Output {
                    first: (index * STRIP) as Slot,
                    frames,
                    worlds: worlds.next()?,
                    runs: runs.unwrap_or_default(),
                    export,
                },
                trunk,
                pose_of,
                unusual: Vec::new(),
            })
        });
        let unusual = Mutex::new(unusual);
        at_once(threads, strips, |mut strip| {
            kernel.work(&mut strip);
            let mut all = unusual.lock().unwrap_or_else(PoisonError::into_inner);
            all.append(&mut strip.unusual);
        });
        unusual.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes note of what the strips have done, and composes what they have left.
    fn finish_pass(&mut self, exported: bool) {
        let Self {
            pass: Pass {
                words, unvisited, ..
            },
            nodes,
            changes,
            stale,
            stack,
            ..
        } = self;
        for (index, word) in words.iter().enumerate() {
            let composed = word.moved & !word.waiting;
            changes.recent.insert_word(index, composed);
            self.unstored.insert_word(index, word.unstored);
            if nodes.inherits {
                unvisited.insert_word(index, composed);
            }
        }
        if nodes.inherits {
            nodes.store_all_inherited(unvisited, stack);
        }
        if exported {
            changes.note_exported(
                words
                    .iter()
                    .map(|word| (word.moved | word.due) & !word.waiting),
            );
        }

        for (index, word) in words.iter().enumerate() {
            unvisited.insert_word(index, word.waiting);
        }
        let frames = &nodes.frames[..];
        drain_parents_first(unvisited, frames, stack, |slot| {
            let parent = frames[slot as usize].index();
            let above = words.get(parent as usize / 64);
            let moved = above.map_or(0, |above| above.moved >> (parent % 64) & 1);
            words[slot as usize / 64].moved |= moved << (slot % 64);
        });
        for (index, word) in words.iter().enumerate() {
            stale.insert_word(index, word.moved & word.waiting);
        }

        if stale.len() > (nodes.alive / 4).max(STRIP) {
            self.pass.skips = SKIPPED_PASSES;
            return self.sweep();
        }
        self.nodes.find_runs_if_outdated(&mut self.stack);
        self.compose_stale();
    }
}
