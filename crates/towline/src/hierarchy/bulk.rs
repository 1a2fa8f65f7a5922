//! Writing local poses by visiting every node, on several threads.

use super::changes::Channels;
use super::nodes::Meta;
use super::{Hierarchy, kernel};
use crate::error::Result;
use crate::store::Slot;
use crate::{NodeId, Pose};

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
    #[inline]
    fn write(&mut self, pose_of: &impl Fn(NodeId) -> Option<Pose>) {
        let words = self
            .metas
            .chunks_mut(64)
            .zip(self.locals.chunks_mut(64))
            .zip(&mut *self.written);
        for (index, ((metas, locals), written)) in (self.first_word..).zip(words) {
            let mut word = 0;
            for (slot, (meta, local)) in (index as Slot * 64..).zip(metas.iter_mut().zip(locals)) {
                if !meta.is_alive() {
                    continue;
                }
                let Some(pose) = pose_of(NodeId::new(slot, meta.generation)) else {
                    continue;
                };
                if meta.flags != 0 || !pose.is_plain() {
                    self.unusual.push((slot, pose));
                } else if Channels::store(local, &pose, &mut meta.channels) {
                    word |= 1 << (slot % 64);
                }
            }
            *written = word;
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
                kernel::prefetch(self.nodes.metas.as_ptr().wrapping_add(slot));
                kernel::prefetch(self.nodes.locals.as_ptr().wrapping_add(slot));
                kernel::prefetch(self.nodes.spatial.kin.as_ptr().wrapping_add(slot));
            }
        }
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
            part.write(&pose_of);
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
