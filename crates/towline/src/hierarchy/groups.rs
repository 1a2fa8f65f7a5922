//! Writing the local poses of many groups of nodes, such as models' bones, on several threads.

use std::sync::{Mutex, PoisonError};

use super::writing::PoseColumns;
use super::{Hierarchy, Kernel, at_once, prefetch};
use crate::math::lanes::{Arithmetic, Work};
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};

/// How many groups a thread takes at a time.
const SHARE: usize = 48;

/// How many words of written slots are noted before they are handed in.
const NOTES: usize = 32;

/// One thread's run of slots.
pub(crate) struct Writer<'a> {
    pub(crate) kernel: Kernel,
    first: Slot,
    columns: PoseColumns<'a>,
    written: &'a Mutex<&'a mut Bits>,
    notes: [(usize, u64); NOTES],
    noted: usize,
}

impl Hierarchy {
    /// Gives shares of the groups to `write`, which may be at the same time. They are sorted by
    /// their first slots, and a share's writer reaches from there to the next share's.
    pub(crate) fn write_groups<G: Sync>(
        &mut self,
        groups: &[(Slot, G)],
        nodes: usize,
        write: impl Fn(&[(Slot, G)], &mut Writer<'_>) + Sync,
    ) {
        let threads = self.threads_for(nodes);
        let share = if threads > 1 {
            SHARE
        } else {
            groups.len().max(1)
        };
        let nodes = &mut self.nodes;
        let mut rest = PoseColumns::new(&nodes.metas, &mut nodes.locals, &mut self.channels);
        let (written, kernel, mut first) = (&Mutex::new(&mut self.written), self.kernel, 0);
        let shares = groups
            .chunks(share)
            .enumerate()
            .map(|(index, share_of_groups)| {
                let next = groups.get((index + 1) * share);
                let len = next.map_or(usize::MAX, |&(next, _)| (next - first) as usize);
                let writer = Writer {
                    kernel,
                    first,
                    columns: rest.split_off(len),
                    written,
                    notes: [(0, 0); NOTES],
                    noted: 0,
                };
                first += writer.columns.metas.len() as Slot;
                (share_of_groups, writer)
            });
        at_once(threads, shares, |(share, mut writer)| {
            write(share, &mut writer);
            writer.hand_in();
        });
    }
}

impl Writer<'_> {
    /// `set_local` for the plain poses that have a bit in `wanted`. Returns those that it has left alone,
    /// because the node is dead, out of its reach or not plain.
    #[inline]
    pub(crate) fn store(&mut self, nodes: &[NodeId], poses: &[Pose], wanted: u32) -> u32 {
        let mut left = 0;
        self.kernel.work(Store {
            writer: self,
            nodes,
            poses,
            wanted,
            left: &mut left,
        });
        left
    }

    /// Starts to bring these slots' poses into the cache.
    #[inline]
    pub(crate) fn fetch(&self, first: Slot, count: usize) {
        let (columns, first) = (&self.columns, first.wrapping_sub(self.first) as usize);
        let locals = columns.locals.as_ptr().wrapping_add(first);
        for line in (0..count * size_of::<Pose>()).step_by(128) {
            prefetch(locals.wrapping_byte_add(line));
        }
        let metas = columns.metas.as_ptr().wrapping_add(first);
        for index in (0..count).step_by(8) {
            prefetch(metas.wrapping_add(index));
        }
    }

    #[inline]
    fn note(&mut self, index: usize, word: u64) {
        if self.noted == NOTES {
            self.hand_in();
        }
        self.notes[self.noted % NOTES] = (index, word);
        self.noted += usize::from(word != 0);
    }

    #[inline(never)]
    fn hand_in(&mut self) {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        for &(index, word) in &self.notes[..std::mem::take(&mut self.noted)] {
            written.insert_word(index, word);
        }
    }
}

struct Store<'a, 'b> {
    writer: &'a mut Writer<'b>,
    nodes: &'a [NodeId],
    poses: &'a [Pose],
    wanted: u32,
    left: &'a mut u32,
}

impl Work for Store<'_, '_> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let Self { writer, nodes, .. } = self;
        let (first, poses) = (writer.first, &self.poses[..nodes.len()]);
        let mut columns = writer.columns.part(0..writer.columns.metas.len());
        let mut changed = self.wanted;
        // Whether each node lies as far after `start` as it is down the list.
        let (start, mut strays) = (nodes.first().map_or(0, |node| node.index()), 0);
        for bit in Bits::slots(0, self.wanted.into()) {
            let node = nodes[bit as usize];
            let own = node.index().wrapping_sub(first) as usize;
            strays |= node.index() ^ start.wrapping_add(bit);
            if let Some(meta) = columns.metas.get(own)
                && (meta.generation, meta.flags) == (node.generation(), 0)
            {
                if columns.store(arithmetic, own, &poses[bit as usize]) {
                    continue;
                }
            } else {
                std::hint::cold_path();
                *self.left |= 1 << bit;
            }
            changed &= !(1 << bit);
        }
        if strays == 0 {
            let words = u128::from(changed) << (start % 64);
            writer.note(start as usize / 64, words as u64);
            writer.note(start as usize / 64 + 1, (words >> 64) as u64);
        } else {
            for slot in Bits::slots(0, changed.into()).map(|bit| nodes[bit as usize].index()) {
                writer.note(slot as usize / 64, 1 << (slot % 64));
            }
        }
    }
}
