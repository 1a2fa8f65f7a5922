//! Composing world matrices for lists of nodes.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod split;

pub(super) use split::{Worlds, for_each_lane, thread_count};

use super::nodes::Nodes;
use crate::store::Slot;

/// Which code composes world matrices. All give the same bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// The fastest that this CPU can run: AVX2 where there is one.
    #[default]
    Auto,
    /// Plain Rust, for any CPU.
    Portable,
}

const BATCH: usize = 512;

/// Gathers slots, parents first, so that the kernel can fetch ahead of the one it is composing.
pub(super) struct Batch<'a> {
    kernel: Kernel,
    nodes: &'a Nodes,
    worlds: Worlds<'a>,
    slots: [Slot; BATCH],
    len: usize,
}

impl<'a> Batch<'a> {
    #[inline]
    pub(super) fn new(kernel: Kernel, nodes: &'a Nodes, worlds: Worlds<'a>) -> Self {
        Self {
            kernel,
            nodes,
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
        compose(
            self.kernel,
            self.nodes,
            &mut self.worlds,
            &self.slots[..self.len],
        );
        self.len = 0;
    }
}

fn compose(kernel: Kernel, nodes: &Nodes, worlds: &mut Worlds<'_>, slots: &[Slot]) {
    #[cfg(target_arch = "x86_64")]
    if kernel == Kernel::Auto && avx2::try_compose(nodes, worlds, slots) {
        return;
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = kernel;
    for &slot in slots {
        compose_portably(nodes, worlds, slot);
    }
}

#[inline]
fn compose_portably(nodes: &Nodes, worlds: &mut Worlds<'_>, slot: Slot) {
    let world = nodes.compose(slot, worlds.get(nodes.frame(slot).index()));
    *worlds.get_mut(slot) = world;
}
