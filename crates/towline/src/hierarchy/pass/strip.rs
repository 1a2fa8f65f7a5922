//! One thread's share of a pass: a run of slots, gone through 64 at a time.

use glam::DVec3;

use super::dense;
use super::trunk::Trunk;
use super::write::Answers;
use crate::hierarchy::export::round_word;
use crate::hierarchy::kernel::{Arithmetic, Rows, Work};
use crate::hierarchy::nodes::{Frame, Meta};
use crate::hierarchy::{Links, prefetch};
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};

pub(super) const STRIP_WORDS: usize = 64;
pub(super) const STRIP: usize = STRIP_WORDS * 64;

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 64;

/// If this many of a word's nodes move, it is quickest to compose them all.
const DENSE: u32 = 40;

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
    pub(super) pose_of: Option<&'a F>,
    pub(super) export: Option<(&'a mut [[f32; 16]], DVec3)>,
    /// Whether the scene is too large for the cache.
    pub(super) is_far: bool,
    /// Poses that need more than a store.
    pub(super) unusual: Vec<(Slot, Pose)>,
}

impl<F: Fn(NodeId) -> Option<Pose>> Work for &mut Strip<'_, F> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let mut answers = Answers::NONE;
        let (mut was_dense, mut any_waits) = (false, false);
        for index in 0..self.words.len() {
            let mut word = self.words[index];
            let mut written = 0;
            if let Some(pose_of) = self.pose_of {
                written = match self.is_far && was_dense {
                    true => {
                        self.write::<true>(arithmetic, index, word.asked, pose_of, &mut answers)
                    }
                    false => {
                        self.write::<false>(arithmetic, index, word.asked, pose_of, &mut answers)
                    }
                };
            }
            word.moved |= written;
            let frames = &self.frames[index * 64..self.frames.len().min(index * 64 + 64)];
            let (are_roots, are_near) = Frame::survey(frames, self.first, index as u32 * 64);
            match self.reach {
                Reach::Lone(links) => word.waiting = self.with_kin(index, word.moved, links),
                Reach::Trees(_) if are_roots => {}
                Reach::Trees(trunk) => {
                    // If none can wait, nothing new comes down to those that have moved.
                    let open = if are_near && !any_waits {
                        !word.moved
                    } else {
                        u64::MAX
                    };
                    self.pass_down(index, &mut word, open, trunk);
                    any_waits |= word.waiting != 0;
                }
            }
            was_dense = word.waiting == 0
                && frames.len() == 64
                && word.moved.count_ones() >= DENSE
                && (are_roots || matches!(self.reach, Reach::Trees(_)));
            if was_dense {
                word.due = u64::MAX;
                self.compose_all(arithmetic, index, are_roots);
                if written != u64::MAX {
                    self.blank_undrawn(index);
                }
            } else {
                self.compose(arithmetic, index, word.moved & !word.waiting);
                self.export(arithmetic, index, (word.moved | word.due) & !word.waiting);
            }
            self.words[index] = word;
        }
    }
}

impl<F: Fn(NodeId) -> Option<Pose>> Strip<'_, F> {
    /// Composes and exports a full word in which none waits. Those that have not moved get the bits that they had.
    #[inline(always)]
    fn compose_all(&mut self, arithmetic: impl Arithmetic, index: usize, are_roots: bool) {
        let (frames, locals) = (
            &self.frames.as_chunks().0[index],
            &self.locals.as_chunks().0[index],
        );
        let export = self.export.as_mut();
        let out = export.map(|(all, origin)| (&mut all.as_chunks_mut().0[index], *origin));
        let worlds = &mut self.worlds[..index * 64 + 64];
        match self.reach {
            Reach::Trees(trunk) if !are_roots => {
                let outer = |frame: Frame| trunk.world(frame.parent()?);
                dense::compose(arithmetic, (self.first, frames, locals), outer, worlds, out);
            }
            _ => dense::compose_roots(
                arithmetic,
                locals,
                &mut worlds.as_chunks_mut().0[index],
                out,
            ),
        }
    }

    #[inline(always)]
    fn blank_undrawn(&mut self, index: usize) {
        if let Some((matrices, _)) = &mut self.export {
            let metas = &self.metas.as_chunks::<64>().0[index];
            if !metas.iter().fold(true, |all, meta| all & meta.is_drawn()) {
                let matrices = metas.iter().zip(&mut matrices[index * 64..]);
                matrices
                    .filter(|(meta, _)| !meta.is_drawn())
                    .for_each(|(_, matrix)| *matrix = [0.0; 16]);
            }
        }
    }

    #[inline(always)]
    fn export(&mut self, arithmetic: impl Arithmetic, index: usize, wanted: u64) {
        if let Some((matrices, origin)) = &mut self.export {
            let slots = index * 64..self.frames.len().min(index * 64 + 64);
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
        let in_use =
            u64::MAX.unbounded_shr((index * 64 + 64).saturating_sub(self.frames.len()) as u32);
        for own in Bits::slots(index, open & in_use) {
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
            let frame = frames[slot];
            let parent = match (worlds.get(frame.plain_from(first) as usize), self.reach) {
                (Some(parent), _) if frame.index() < first + slot as Slot => Some(parent),
                (_, Reach::Trees(trunk)) if frame != Frame::ROOT => trunk.world(frame.index()),
                _ => None,
            };
            worlds[slot] = arithmetic.compose(parent, &locals[slot]);
        }
    }
}
