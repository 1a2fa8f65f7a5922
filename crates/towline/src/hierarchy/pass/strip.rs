//! One thread's share of a pass: a run of slots, gone through 64 at a time.

use std::ops::Range;
use std::panic::resume_unwind;

use glam::DVec3;

use super::ask::Answers;
use super::dense::{Dense, parent_of};
use super::trunk::Trunk;
use super::write::Writing;
use crate::hierarchy::export::{UNDRAWN, round_word};
use crate::hierarchy::nodes::Frame;
use crate::hierarchy::writing::PoseColumns;
use crate::math::lanes::{Arithmetic, Rows, Work, prefetch};
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};

pub(super) const STRIP_WORDS: usize = 64;
pub(super) const STRIP: usize = STRIP_WORDS * 64;

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 64;

/// If this many of a word's nodes move, it is quickest to compose them all.
const DENSE: u32 = 40;

/// With more poses missing from a word, storing them four at a time guesses too many branches wrong.
const FEW_MISSING: u32 = 8;

/// What is known of 64 slots, with a bit for each.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Word {
    /// The nodes whose world matrices were out of date.
    pub(super) moved: u64,
    /// The nodes that the strip has to leave, because a parent is out of its reach.
    pub(super) waiting: u64,
    /// The trunk's nodes, whose local poses have been asked for already.
    pub(super) asked: u64,
    /// The nodes to export even if they have not moved.
    pub(super) due: u64,
    /// The leaves whose world matrices are not stored.
    pub(super) unstored: u64,
}

pub(super) struct Strip<'a, F> {
    pub(super) columns: PoseColumns<'a>,
    pub(super) words: &'a mut [Word],
    pub(super) output: Output<'a>,
    /// `None` for a pass that only writes local poses.
    pub(super) trunk: Option<&'a Trunk>,
    pub(super) pose_of: Option<&'a F>,
    /// Poses that need more than a store.
    pub(super) unusual: Vec<(Slot, Pose)>,
}

/// A strip's world matrices, and what it needs beside its local poses to compose and export them.
pub(super) struct Output<'a> {
    pub(super) first: Slot,
    pub(super) frames: &'a [Frame],
    pub(super) worlds: &'a mut [Rows],
    /// The lengths of the strip's runs if it exports, as far as they are known.
    pub(super) runs: &'a [u16],
    pub(super) export: Option<(&'a mut [[f32; 16]], DVec3)>,
}

impl Output<'_> {
    #[inline(always)]
    fn dense<'a>(&'a mut self, index: usize, trunk: Option<&'a Trunk>) -> Dense<'a> {
        let export = self.export.as_mut();
        Dense {
            frames: &self.frames.as_chunks().0[index],
            worlds: &mut self.worlds[..index * 64 + 64],
            first: self.first,
            trunk,
            runs: self
                .runs
                .get(index * 64..)
                .unwrap_or_default()
                .as_chunks()
                .0,
            export: export.map(|(all, origin)| (&mut all.as_chunks_mut().0[index], *origin)),
        }
    }
}

impl<F: Fn(NodeId) -> Option<Pose>> Work for &mut Strip<'_, F> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let (mut answers, mut any_waits) = (Answers::NONE, false);
        // A guess from the last word: that it pays to compose each four as they are written.
        let mut fuses = false;
        for index in 0..self.words.len() {
            let (mut word, slots) = (self.words[index], self.slots_of(index));
            let Output { frames, first, .. } = self.output;
            let (are_roots, are_near) =
                Frame::survey(&frames[slots.clone()], first, slots.start as u32);
            let (mut written, mut is_late, mut unstored) = (0, false, None);
            let above = self.trunk.filter(|_| !are_roots);
            let (is_full, can_reach) = (slots.len() == 64, are_roots || are_near && !any_waits);

            if let Some(pose_of) = self.pose_of {
                let first = first + slots.start as Slot;
                let columns = self.columns.part(slots);
                let outcome =
                    answers.gather(arithmetic, (first, columns.metas), word.asked, pose_of);
                let mut writing = Writing::new(columns, &answers);
                let are_given = answers.given.count_zeros() <= FEW_MISSING;
                if fuses && are_given && is_full && can_reach && outcome.is_ok() {
                    unstored = Some(
                        self.output
                            .dense(index, above)
                            .compose(arithmetic, &mut writing),
                    );
                } else {
                    writing.store_all(arithmetic);
                }
                (written, is_late) = writing.finish(first, &mut self.unusual);
                word.moved |= written;
                outcome.unwrap_or_else(|panic| resume_unwind(panic));
            }
            let Some(trunk) = self.trunk else {
                self.words[index] = word;
                continue;
            };

            if !are_roots {
                // If none can wait, nothing new comes down to those that have moved.
                let open = if can_reach { !word.moved } else { u64::MAX };
                self.pass_down(index, &mut word, open, trunk);
                any_waits |= word.waiting != 0;
            }

            let is_dense = is_full && word.waiting == 0 && word.moved.count_ones() >= DENSE;
            fuses = is_dense && !is_late;
            if is_late && unstored.is_some() || is_dense && unstored.is_none() {
                let mut locals = &self.columns.locals.as_chunks().0[index];
                unstored = Some(
                    self.output
                        .dense(index, above)
                        .compose(arithmetic, &mut locals),
                );
            }
            if let Some(unstored) = unstored {
                (word.unstored, word.due) = (unstored, u64::MAX);
                if written != u64::MAX {
                    self.blank_undrawn(index);
                }
            } else {
                let needed = (word.moved | word.due & word.unstored) & !word.waiting;
                self.compose(arithmetic, index, needed, trunk);
                self.export(arithmetic, index, (word.moved | word.due) & !word.waiting);
                word.unstored &= !needed;
            }
            self.words[index] = word;
        }
    }
}

impl<F> Strip<'_, F> {
    #[inline(always)]
    fn slots_of(&self, index: usize) -> Range<usize> {
        index * 64..self.output.frames.len().min(index * 64 + 64)
    }

    #[inline(always)]
    fn blank_undrawn(&mut self, index: usize) {
        if let Some((matrices, _)) = &mut self.output.export {
            let metas = &self.columns.metas.as_chunks::<64>().0[index];
            if !metas.iter().fold(true, |all, meta| all & meta.is_drawn()) {
                let matrices = metas.iter().zip(&mut matrices[index * 64..]);
                matrices
                    .filter(|(meta, _)| !meta.is_drawn())
                    .for_each(|(_, matrix)| *matrix = UNDRAWN);
            }
        }
    }

    #[inline(always)]
    fn export(&mut self, arithmetic: impl Arithmetic, index: usize, wanted: u64) {
        let slots = self.slots_of(index);
        if let Some((matrices, origin)) = &mut self.output.export {
            let (metas, worlds) = (
                &self.columns.metas[slots.clone()],
                &self.output.worlds[slots.clone()],
            );
            round_word(
                arithmetic,
                wanted,
                metas,
                worlds,
                *origin,
                &mut matrices[slots],
            );
        }
    }

    /// The `open` nodes of a word move if their parents have, and wait if those do.
    #[inline(always)]
    fn pass_down(&self, index: usize, word: &mut Word, open: u64, trunk: &Trunk) {
        for own in Bits::slots(index, open & Bits::below(self.output.frames.len(), index)) {
            let frame = self.output.frames[own as usize];
            let parent = frame.plain_from(self.output.first);
            let (moved, waiting) = if parent < own {
                let (moved, waiting) = match parent as usize / 64 {
                    earlier if earlier < index => {
                        (self.words[earlier].moved, self.words[earlier].waiting)
                    }
                    _ => (word.moved, word.waiting),
                };
                (
                    moved >> (parent % 64) & 1 != 0,
                    waiting >> (parent % 64) & 1 != 0,
                )
            } else if frame != Frame::ROOT {
                trunk.state_below(frame)
            } else {
                continue;
            };
            word.moved |= u64::from(moved) << (own % 64);
            word.waiting |= u64::from(waiting) << (own % 64);
        }
    }

    #[inline(always)]
    fn compose(&mut self, arithmetic: impl Arithmetic, index: usize, slots: u64, trunk: &Trunk) {
        // With one length for all columns, one check covers a slot.
        let (frames, first) = (self.output.frames, self.output.first);
        let (locals, worlds) = (
            &self.columns.locals[..frames.len()],
            &mut self.output.worlds[..frames.len()],
        );
        for slot in Bits::slots(index, slots).map(|slot| slot as usize) {
            if self.pose_of.is_none() {
                prefetch(locals.as_ptr().wrapping_add(slot + AHEAD));
            }
            prefetch(worlds.as_ptr().wrapping_add(slot + AHEAD));
            let parent = parent_of(frames[slot], &worlds[..slot], first, trunk);
            worlds[slot] = arithmetic.compose(parent, &locals[slot]);
        }
    }
}
