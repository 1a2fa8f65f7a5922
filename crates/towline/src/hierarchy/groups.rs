//! Writing the local poses of many groups of nodes, such as models' bones, on several threads.

use std::sync::{Mutex, PoisonError};

use super::nodes::Meta;
use super::writing::PoseColumns;
use super::{Hierarchy, Kernel, at_once};
use crate::math::lanes::{Arithmetic, Work};
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};

/// How many groups a thread takes at a time.
const SHARE: usize = 48;

/// One thread's run of slots.
pub(crate) struct Writer<'a> {
    pub(crate) kernel: Kernel,
    first: Slot,
    columns: PoseColumns<'a>,
    written: &'a Mutex<&'a mut Bits>,
    /// The index and the bits of a word of slots that has not been added to `written` yet.
    unmarked: (usize, u64),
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
                    unmarked: (0, 0),
                };
                first += writer.columns.metas.len() as Slot;
                (share_of_groups, writer)
            });
        at_once(threads, shares, |(share, mut writer)| {
            write(share, &mut writer);
            mark(written, writer.unmarked);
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
}

#[inline(never)]
fn mark(written: &Mutex<&mut Bits>, (index, word): (usize, u64)) {
    let mut written = written.lock().unwrap_or_else(PoisonError::into_inner);
    written.insert_word(index, word);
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
        let (mut index, mut word) = writer.unmarked;
        for bit in Bits::slots(0, self.wanted.into()) {
            let (node, pose) = (nodes[bit as usize], &poses[bit as usize]);
            let (slot, own) = (
                node.index() as usize,
                node.index().wrapping_sub(first) as usize,
            );
            let is_plain = |meta: &Meta| (meta.generation, meta.flags) == (node.generation(), 0);
            if !columns.metas.get(own).is_some_and(is_plain) {
                std::hint::cold_path();
                *self.left |= 1 << bit;
            } else if columns.store(arithmetic, own, pose) {
                if slot / 64 != index {
                    mark(writer.written, (index, word));
                    (index, word) = (slot / 64, 0);
                }
                word |= 1 << (slot % 64);
            }
        }
        writer.unmarked = (index, word);
    }
}
