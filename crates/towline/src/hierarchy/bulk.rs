//! Writing local poses by visiting every node, on several threads.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

use super::changes::Channels;
use super::nodes::{Frame, Meta};
use super::{Hierarchy, Kernel, Links, kernel, prefetch};
use crate::error::Result;
use crate::math::Matrix;
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 24;

/// How many words of slots a thread takes at a time.
const PART_WORDS: usize = 64;

/// A run of slots, starting on a word of the bit sets, and what became of them.
struct Part<'a> {
    first_word: usize,
    metas: &'a mut [Meta],
    locals: &'a mut [Pose],
    worlds: &'a mut [[[f64; 4]; 3]],
    frames: &'a [Frame],
    spatial: &'a Links,
    /// For each word, the slots that are left to the update, and those composed already.
    outcomes: &'a mut [(u64, u64)],
    /// Poses that need more than a store.
    unusual: Vec<(Slot, Pose)>,
}

impl Part<'_> {
    fn write(&mut self, kernel: Kernel, pose_of: &impl Fn(NodeId) -> Option<Pose>) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = kernel::Avx2::chosen_by(kernel) {
            return avx2.run(
                #[inline(always)]
                || {
                    self.write_by(
                        pose_of,
                        #[inline(always)]
                        |old, new| avx2.store_plain(old, new),
                    )
                },
            );
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = kernel;
        self.write_by(pose_of, Channels::store_plain);
    }

    #[inline(always)]
    fn write_by(
        &mut self,
        pose_of: &impl Fn(NodeId) -> Option<Pose>,
        store_plain: impl Fn(&mut Pose, &Pose) -> Option<Channels>,
    ) {
        let mut waiting = [(0, Pose::IDENTITY); 64];
        let words = self
            .metas
            .chunks_mut(64)
            .zip(self.locals.chunks_mut(64))
            .zip(self.worlds.chunks_mut(64))
            .zip(&mut *self.outcomes);
        for (index, (((metas, locals), worlds), outcome)) in (self.first_word..).zip(words) {
            let (first, mut changed, mut unusual) = (index as Slot * 64, 0u64, 0);
            for (bit, (meta, local)) in metas.iter_mut().zip(&mut *locals).enumerate() {
                prefetch(std::ptr::from_ref(local).wrapping_add(AHEAD));
                if !meta.is_alive() {
                    continue;
                }
                let Some(pose) = pose_of(NodeId::new(first + bit as Slot, meta.generation)) else {
                    continue;
                };
                if meta.flags == 0
                    && let Some(channels) = store_plain(local, &pose)
                {
                    meta.channels |= channels;
                    changed |= u64::from(channels != Channels::NONE) << (bit % 64);
                } else {
                    // A call here would make the compiler keep every pose in memory.
                    waiting[unusual % 64] = (first + bit as Slot, pose);
                    unusual += 1;
                }
            }
            // Most of these only need normalising, as a rotation from f32 does.
            for &(slot, pose) in &waiting[..unusual] {
                let bit = slot as usize % 64;
                let tidied = pose.checked().ok().filter(|_| metas[bit].flags == 0);
                match tidied.and_then(|pose| Channels::store_plain(&mut locals[bit], &pose)) {
                    Some(channels) => {
                        metas[bit].channels |= channels;
                        changed |= u64::from(channels != Channels::NONE) << bit;
                    }
                    None => self.unusual.push((slot, pose)),
                }
            }
            // Where there are nodes with neither parent nor child, they are composed while in the cache.
            let mut composed = 0;
            if self.frames[first as usize] == Frame::ROOT {
                for slot in Bits::slots(index, changed) {
                    if self.frames[slot as usize] == Frame::ROOT && !self.spatial.has_children(slot)
                    {
                        let bit = slot as usize % 64;
                        prefetch(worlds.as_ptr().wrapping_add(bit + AHEAD));
                        worlds[bit] = Matrix::from_pose(&locals[bit]).0;
                        composed |= 1 << bit;
                    }
                }
            }
            *outcome = (changed & !composed, composed);
        }
    }
}

impl Hierarchy {
    /// Writes every pose that is valid, and returns the error of the first that is not.
    pub(crate) fn set_locals_with(
        &mut self,
        pose_of: impl Fn(NodeId) -> Option<Pose> + Sync,
    ) -> Result {
        let words = self.slot_count().div_ceil(64);
        let threads = kernel::thread_count(self.threads, self.len());
        let Self {
            nodes,
            worlds,
            outcomes,
            kernel,
            ..
        } = self;
        outcomes.resize(words, (0, 0));
        let columns = nodes
            .metas
            .chunks_mut(PART_WORDS * 64)
            .zip(nodes.locals.chunks_mut(PART_WORDS * 64));
        let columns = columns
            .zip(worlds.as_mut_slice().chunks_mut(PART_WORDS * 64))
            .zip(outcomes.chunks_mut(PART_WORDS));
        let parts = columns
            .enumerate()
            .map(|(index, (((metas, locals), worlds), outcomes))| Part {
                first_word: index * PART_WORDS,
                metas,
                locals,
                worlds,
                frames: &nodes.frames,
                spatial: &nodes.spatial,
                outcomes,
                unusual: Vec::new(),
            });
        let unusual = Mutex::new(Vec::new());
        let write = |mut part: Part<'_>| {
            part.write(*kernel, &pose_of);
            let mut all = unusual.lock().unwrap_or_else(PoisonError::into_inner);
            all.append(&mut part.unusual);
        };
        if let Err(panic) =
            catch_unwind(AssertUnwindSafe(|| kernel::at_once(threads, parts, write)))
        {
            // Nobody knows which poses were written, and reads must still be right.
            self.nodes.fill(&mut self.written);
            resume_unwind(panic);
        }
        for (index, &(written, composed)) in self.outcomes.iter().enumerate() {
            self.written.insert_word(index, written);
            self.changes.recent.insert_word(index, composed);
        }

        let mut unusual = unusual.into_inner().unwrap_or_else(PoisonError::into_inner);
        unusual.sort_by_key(|&(slot, _)| slot);
        let mut outcome = Ok(());
        for (slot, pose) in unusual {
            outcome = outcome.and(pose.checked().map(|pose| self.set_local(slot, &pose)));
        }
        outcome
    }
}
