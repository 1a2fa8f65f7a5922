//! One thread's share of a pass: a run of slots, gone through 64 at a time.

use std::ops::Range;
use std::panic::resume_unwind;

use glam::DVec3;

use super::ask::Answers;
use super::dense::{Dense, parent_of};
use super::trunk::Trunk;
use super::write::Writing;
use crate::hierarchy::export::round_word;
use crate::hierarchy::nodes::{Frame, Meta};
use crate::hierarchy::{Links, prefetch};
use crate::math::lanes::{Arithmetic, Rows, Work};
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

/// What is known of 64 slots.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Word {
    /// Those whose world matrices were out of date.
    pub(super) moved: u64,
    /// Those that the strip has to leave, because a parent is out of its reach.
    pub(super) waiting: u64,
    /// Those of the trunk, whose local poses have been asked for already.
    pub(super) asked: u64,
    /// Those to export even if they have not moved.
    pub(super) due: u64,
    /// See `Hierarchy::bare`.
    pub(super) bare: u64,
}

/// Which nodes a pass composes.
#[derive(Clone, Copy)]
pub(super) enum Reach<'a> {
    /// Those with neither parent nor child. The other moved ones are left waiting.
    Lone(&'a Links),
    /// Those whose parents are earlier in the strip, or in the trunk.
    Trees(&'a Trunk),
}

pub(super) struct Strip<'a, F> {
    pub(super) first: Slot,
    pub(super) metas: &'a mut [Meta],
    pub(super) locals: &'a mut [Pose],
    pub(super) worlds: &'a mut [Rows],
    pub(super) frames: &'a [Frame],
    pub(super) words: &'a mut [Word],
    pub(super) reach: Reach<'a>,
    pub(super) runs: &'a [u16],
    pub(super) pose_of: Option<&'a F>,
    pub(super) export: Option<(&'a mut [[f32; 16]], DVec3)>,
    /// Whether the scene is too large for the cache.
    pub(super) is_far: bool,
    /// Poses that need more than a store.
    pub(super) unusual: Vec<(Slot, Pose)>,
}

/// The `Dense` for a word of a strip. It is a macro, so that the locals can be borrowed beside it.
macro_rules! dense {
    ($strip:ident, $index:ident, $trunk:ident) => {
        Dense {
            frames: &$strip.frames.as_chunks().0[$index],
            worlds: &mut $strip.worlds[..$index * 64 + 64],
            first: $strip.first,
            trunk: $trunk,
            runs: match $strip.export {
                Some(_) => {
                    $strip
                        .runs
                        .get($index * 64..)
                        .unwrap_or_default()
                        .as_chunks()
                        .0
                }
                None => &[],
            },
            export: ($strip.export.as_mut())
                .map(|(all, origin)| (&mut all.as_chunks_mut().0[$index], *origin)),
            is_far: $strip.is_far,
        }
    };
}

impl<F: Fn(NodeId) -> Option<Pose>> Work for &mut Strip<'_, F> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let (mut answers, mut any_waits) = (Answers::NONE, false);
        // A guess from the last word: that it pays to compose each four as they are written.
        let mut fuses = false;
        for index in 0..self.words.len() {
            let (mut word, slots) = (self.words[index], self.slots_of(index));
            let (are_roots, are_near) =
                Frame::survey(&self.frames[slots.clone()], self.first, slots.start as u32);
            let (mut written, mut is_late, mut bare) = (0, false, None);
            let trunk = match self.reach {
                Reach::Trees(trunk) if !are_roots => Some(trunk),
                _ => None,
            };
            let may_be_dense = slots.len() == 64 && (are_roots || trunk.is_some());
            let can_reach = are_roots || are_near && !any_waits;

            if let Some(pose_of) = self.pose_of {
                let first = self.first + slots.start as Slot;
                let (metas, locals) = (&mut self.metas[slots.clone()], &mut self.locals[slots]);
                let outcome = answers.gather(arithmetic, (first, metas), word.asked, pose_of);
                let mut writing = Writing::new(metas, locals, &answers, self.is_far);
                let are_given = answers.given.count_zeros() <= FEW_MISSING;
                if fuses && are_given && may_be_dense && can_reach && outcome.is_ok() {
                    bare = Some(dense!(self, index, trunk).compose(arithmetic, &mut writing));
                } else {
                    writing.store_all(arithmetic);
                }
                (written, is_late) = writing.finish(first, &mut self.unusual);
                word.moved |= written;
                outcome.unwrap_or_else(|panic| resume_unwind(panic));
            }

            if let Reach::Lone(links) = self.reach {
                word.waiting = self.with_kin(index, word.moved, links);
            } else if let Some(trunk) = trunk {
                // If none can wait, nothing new comes down to those that have moved.
                let open = if can_reach { !word.moved } else { u64::MAX };
                self.pass_down(index, &mut word, open, trunk);
                any_waits |= word.waiting != 0;
            }

            let is_dense = may_be_dense && word.waiting == 0 && word.moved.count_ones() >= DENSE;
            fuses = is_dense && !is_late;
            if is_late && bare.is_some() || is_dense && bare.is_none() {
                let mut locals = &self.locals.as_chunks().0[index];
                bare = Some(dense!(self, index, trunk).compose(arithmetic, &mut locals));
            }
            if let Some(bare) = bare {
                (word.bare, word.due) = (bare, u64::MAX);
                if written != u64::MAX {
                    self.blank_undrawn(index);
                }
            } else {
                let needed = (word.moved | word.due & word.bare) & !word.waiting;
                self.compose(arithmetic, index, needed);
                self.export(arithmetic, index, (word.moved | word.due) & !word.waiting);
                word.bare &= !needed;
            }
            self.words[index] = word;
        }
    }
}

impl<F> Strip<'_, F> {
    #[inline(always)]
    fn slots_of(&self, index: usize) -> Range<usize> {
        index * 64..self.frames.len().min(index * 64 + 64)
    }

    #[inline(always)]
    fn blank_undrawn(&mut self, index: usize) {
        if let Some((matrices, _)) = &mut self.export {
            let metas = &self.metas.as_chunks::<64>().0[index];
            if !metas.iter().fold(true, |all, meta| all & meta.is_drawn()) {
                let matrices = metas.iter().zip(&mut matrices[index * 64..]);
                matrices
                    .filter(|(meta, _)| !meta.is_drawn())
                    .for_each(|(_, matrix)| *matrix = crate::hierarchy::export::UNDRAWN);
            }
        }
    }

    #[inline(always)]
    fn export(&mut self, arithmetic: impl Arithmetic, index: usize, wanted: u64) {
        let slots = self.slots_of(index);
        if let Some((matrices, origin)) = &mut self.export {
            let (metas, worlds) = (&self.metas[slots.clone()], &self.worlds[slots.clone()]);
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

    /// Those of `moved` that may have a parent or a child.
    #[inline(always)]
    fn with_kin(&self, index: usize, moved: u64, links: &Links) -> u64 {
        if self.frames[index * 64] != Frame::ROOT {
            return moved;
        }
        Bits::slots(index, moved).fold(0, |kin, slot| {
            let is_root = self.frames[slot as usize] == Frame::ROOT;
            kin | u64::from(!is_root || links.has_children(self.first + slot)) << (slot % 64)
        })
    }

    /// The `open` nodes of a word move if their parents have, and wait if those do.
    #[inline(always)]
    fn pass_down(&self, index: usize, word: &mut Word, open: u64, trunk: &Trunk) {
        for own in Bits::slots(index, open & Bits::below(self.frames.len(), index)) {
            let frame = self.frames[own as usize];
            let parent = frame.plain_from(self.first);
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
    fn compose(&mut self, arithmetic: impl Arithmetic, index: usize, slots: u64) {
        // With one length for all columns, one check covers a slot.
        let (frames, first) = (self.frames, self.first);
        let (locals, worlds) = (
            &self.locals[..frames.len()],
            &mut self.worlds[..frames.len()],
        );
        for slot in Bits::slots(index, slots).map(|slot| slot as usize) {
            if self.pose_of.is_none() {
                prefetch(locals.as_ptr().wrapping_add(slot + AHEAD));
            }
            prefetch(worlds.as_ptr().wrapping_add(slot + AHEAD));
            let parent = match self.reach {
                Reach::Trees(trunk) => parent_of(frames[slot], &worlds[..slot], first, trunk),
                Reach::Lone(_) => None,
            };
            worlds[slot] = arithmetic.compose(parent, &locals[slot]);
        }
    }
}
