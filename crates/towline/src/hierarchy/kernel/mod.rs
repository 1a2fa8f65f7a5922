//! Composing world matrices for lists of nodes.

mod split;
mod threads;

pub(super) use split::{Worlds, for_each_part};
pub(crate) use threads::at_once;
pub(super) use threads::thread_count;

use super::nodes::Nodes;
use crate::math::lanes::{Arithmetic, Kernel, Work, prefetch};
use crate::store::Slot;

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 20;

/// A kernel and what it reads.
#[derive(Clone, Copy)]
pub(super) struct Composer<'a> {
    pub(super) kernel: Kernel,
    pub(super) nodes: &'a Nodes,
    /// Whether parents' matrices are likely to be out of the cache.
    pub(super) scattered: bool,
}

impl Composer<'_> {
    /// The slots must come parents first.
    pub(super) fn compose(self, worlds: &mut Worlds<'_>, slots: &[Slot]) {
        let Self { kernel, nodes, .. } = self;
        let is_run = matches!(slots, [first, .., last] if first.abs_diff(*last) as usize <= slots.len() * 5 / 2);
        match (self.scattered, is_run) {
            (true, _) => kernel.work(List::<true, true> {
                nodes,
                worlds,
                slots,
            }),
            (false, true) => kernel.work(List::<false, false> {
                nodes,
                worlds,
                slots,
            }),
            (false, false) => kernel.work(List::<true, false> {
                nodes,
                worlds,
                slots,
            }),
        }
    }
}

/// It prefetches the slots further down the list if they are `APART`, and otherwise those further on in memory.
struct List<'a, 'b, const APART: bool, const SCATTERED: bool> {
    nodes: &'a Nodes,
    worlds: &'a mut Worlds<'b>,
    slots: &'a [Slot],
}

impl<const APART: bool, const SCATTERED: bool> Work for List<'_, '_, APART, SCATTERED> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let Self {
            nodes,
            worlds,
            slots,
        } = self;
        // With one length for all columns, one check covers a slot.
        let frames = &nodes.frames[..];
        let (locals, mut worlds) = (&nodes.locals[..frames.len()], worlds.first(frames.len()));
        let last = slots.len().saturating_sub(1);
        for (index, &slot) in slots.iter().enumerate() {
            let later = if APART {
                slots[last.min(index + AHEAD)]
            } else {
                slot
            } as usize;
            let ahead = if APART { later } else { later + AHEAD };
            prefetch(locals.as_ptr().wrapping_add(ahead));
            prefetch(worlds.address(ahead));
            if SCATTERED {
                let parent = frames[later].parent();
                prefetch(worlds.address(parent.map_or(later, |parent| parent as usize)));
            }
            let frame = frames[slot as usize];
            if frame.is_special() {
                compose_special(nodes, &mut worlds.first(frames.len()), slot);
                continue;
            }
            let parent = worlds.get(frame.index()).map(|parent| &parent.0);
            worlds.get_mut(slot).0 = arithmetic.compose(parent, &locals[slot as usize]);
        }
    }
}

#[cold]
#[inline(never)]
fn compose_special(nodes: &Nodes, worlds: &mut Worlds<'_>, slot: Slot) {
    let world = nodes.compose(slot, worlds.get(nodes.frame(slot).index()));
    *worlds.get_mut(slot) = world;
}

const BATCH: usize = 512;

/// Gathers slots, so that the kernel can fetch ahead of the one it is composing.
pub(super) struct Batch<'a> {
    composer: Composer<'a>,
    worlds: Worlds<'a>,
    slots: [Slot; BATCH],
    len: usize,
}

impl<'a> Batch<'a> {
    #[inline]
    pub(super) fn new(composer: Composer<'a>, worlds: Worlds<'a>) -> Self {
        Self {
            composer,
            worlds,
            slots: [0; BATCH],
            len: 0,
        }
    }

    /// There is no branch on `wanted`, which is often as good as random.
    #[inline]
    pub(super) fn push_if(&mut self, slot: Slot, wanted: bool) {
        self.slots[self.len % BATCH] = slot;
        self.len += usize::from(wanted);
        if self.len == BATCH {
            self.flush();
        }
    }

    #[inline]
    pub(super) fn flush(&mut self) {
        self.composer
            .compose(&mut self.worlds, &self.slots[..self.len]);
        self.len = 0;
    }
}
