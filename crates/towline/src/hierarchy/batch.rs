//! Composing world matrices for a list of nodes that lie apart.

use super::nodes::Nodes;
use super::split::Worlds;
use crate::math::lanes::{Arithmetic, Kernel, Work, prefetch};
use crate::store::Slot;

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 20;

const CAPACITY: usize = 512;

/// Gathers slots, parents first, so that it can fetch ahead of the one that it is composing.
pub(super) struct Batch<'a> {
    kernel: Kernel,
    nodes: &'a Nodes,
    worlds: Worlds<'a>,
    slots: [Slot; CAPACITY],
    len: usize,
}

impl<'a> Batch<'a> {
    #[inline]
    pub(super) fn new(kernel: Kernel, nodes: &'a Nodes, worlds: Worlds<'a>) -> Self {
        Self {
            kernel,
            nodes,
            worlds,
            slots: [0; CAPACITY],
            len: 0,
        }
    }

    /// There is no branch on `wanted`, which is often as good as random.
    #[inline]
    pub(super) fn push_if(&mut self, slot: Slot, wanted: bool) {
        self.slots[self.len % CAPACITY] = slot;
        self.len += usize::from(wanted);
        if self.len == CAPACITY {
            self.flush();
        }
    }

    /// Composes the slots that have been gathered.
    #[inline]
    pub(super) fn flush(&mut self) {
        let slots = &self.slots[..std::mem::take(&mut self.len)];
        compose(self.kernel, self.nodes, &mut self.worlds, slots);
    }
}

/// Composes the slots, which come parents first.
#[inline(never)]
pub(super) fn compose(kernel: Kernel, nodes: &Nodes, worlds: &mut Worlds<'_>, slots: &[Slot]) {
    kernel.work(List {
        nodes,
        worlds,
        slots,
    });
}

struct List<'a, 'b> {
    nodes: &'a Nodes,
    worlds: &'a mut Worlds<'b>,
    slots: &'a [Slot],
}

impl Work for List<'_, '_> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let Self { nodes, slots, .. } = self;
        // With one length for all columns, one check covers a slot.
        let frames = &nodes.frames[..];
        let locals = &nodes.locals[..frames.len()];
        let mut worlds = self.worlds.first(frames.len());
        for (index, &slot) in slots.iter().enumerate() {
            let later = slots[(index + AHEAD).min(slots.len() - 1)];
            prefetch(locals.as_ptr().wrapping_add(later as usize));
            prefetch(worlds.address(later));
            prefetch(worlds.address(frames[later as usize].parent().unwrap_or(later)));
            let frame = frames[slot as usize];
            if frame.is_special() {
                compose_special(nodes, worlds.first(frames.len()), slot);
                continue;
            }
            let parent = worlds.get(frame.index()).map(|parent| &parent.0);
            worlds.get_mut(slot).0 = arithmetic.compose(parent, &locals[slot as usize]);
        }
    }
}

#[cold]
#[inline(never)]
fn compose_special(nodes: &Nodes, mut worlds: Worlds<'_>, slot: Slot) {
    *worlds.get_mut(slot) = nodes.compose(slot, worlds.get(nodes.frame(slot).index()));
}
