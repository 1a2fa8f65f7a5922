//! Writing local poses by visiting every node, on several threads.

use super::changes::Channels;
use super::nodes::Meta;
use super::{Hierarchy, Kernel, kernel, prefetch};
use crate::error::Result;
use crate::store::Slot;
use crate::{NodeId, Pose};

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 24;

/// A run of slots, starting on a word of the bit sets, and what became of them.
struct Part<'a> {
    first_word: usize,
    metas: &'a mut [Meta],
    locals: &'a mut [Pose],
    written: &'a mut [u64],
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
            .zip(&mut *self.written);
        for (index, ((metas, locals), written)) in (self.first_word..).zip(words) {
            let (first, mut changed, mut unusual) = (index as Slot * 64, 0u64, 0);
            for (bit, (meta, local)) in metas.iter_mut().zip(locals).enumerate() {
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
            *written = changed;
            self.unusual.extend_from_slice(&waiting[..unusual]);
        }
    }
}

impl Hierarchy {
    /// Starts to bring these nodes into the cache. In this short loop many misses overlap, as they cannot between whole writes.
    #[inline]
    pub(crate) fn fetch_locals(&self, nodes: impl ExactSizeIterator<Item = NodeId>) {
        // More would push the first ones out again.
        if nodes.len() <= 4096 {
            for slot in nodes.map(|node| node.index() as usize) {
                prefetch(self.nodes.metas.as_ptr().wrapping_add(slot));
                prefetch(self.nodes.locals.as_ptr().wrapping_add(slot));
                prefetch(self.nodes.spatial.kin.as_ptr().wrapping_add(slot));
            }
        }
    }

    /// Starts to bring into the cache what an edit of the node's links will touch.
    #[inline]
    pub(crate) fn fetch_links(&self, node: NodeId) {
        let (nodes, slot) = (&self.nodes, node.index() as usize);
        prefetch(nodes.spatial.kin.as_ptr().wrapping_add(slot));
        prefetch(nodes.owners.kin.as_ptr().wrapping_add(slot));
        prefetch(nodes.frames.as_ptr().wrapping_add(slot));
    }

    /// Writes every pose that is valid, and returns the error of the first that is not.
    pub(crate) fn set_locals_with(
        &mut self,
        pose_of: impl Fn(NodeId) -> Option<Pose> + Sync,
    ) -> Result {
        let words = self.slot_count().div_ceil(64);
        let share = words
            .div_ceil(kernel::thread_count(self.threads, self.len()))
            .max(1);
        let mut written = std::mem::take(&mut self.words);
        written.resize(words, 0);
        let columns = self
            .nodes
            .metas
            .chunks_mut(share * 64)
            .zip(self.nodes.locals.chunks_mut(share * 64));
        let parts = columns.zip(written.chunks_mut(share)).enumerate().map(
            |(index, ((metas, locals), written))| Part {
                first_word: index * share,
                metas,
                locals,
                written,
                unusual: Vec::new(),
            },
        );
        let unusual = std::sync::Mutex::new(Vec::new());
        kernel::at_once(parts, |mut part| {
            part.write(self.kernel, &pose_of);
            unusual
                .lock()
                .unwrap_or_else(|held| held.into_inner())
                .append(&mut part.unusual);
        });
        for (index, &word) in written.iter().enumerate() {
            self.written.insert_word(index, word);
        }
        self.words = written;

        let mut unusual = unusual
            .into_inner()
            .unwrap_or_else(|held| held.into_inner());
        unusual.sort_by_key(|&(slot, _)| slot);
        let mut outcome = Ok(());
        for (slot, pose) in unusual {
            outcome = outcome.and(pose.checked().map(|pose| self.set_local(slot, &pose)));
        }
        outcome
    }
}
