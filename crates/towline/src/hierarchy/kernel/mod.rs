//! Composing world matrices for lists of nodes.

mod arithmetic;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx2_quad;
mod quad;
mod split;
mod threads;

pub(super) use arithmetic::Rows;
pub(crate) use arithmetic::{Arithmetic, Work};
pub(crate) use quad::{ALL_LANES, Lanes, PoseOf, Quad, positive_lanes, unit_lanes};
pub(super) use quad::{matrices_of, plain_lanes, under_one};
pub(super) use split::{Worlds, for_each_part};
pub(crate) use threads::at_once;
pub(super) use threads::thread_count;

#[cfg(target_arch = "x86_64")]
use avx2::Avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) use avx2::prefetch;

use super::nodes::Nodes;
use crate::store::Slot;

/// Which code composes world matrices. All give the same bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Kernel {
    /// The fastest that this CPU can run: AVX2 where there is one.
    #[default]
    Auto,
    /// Plain Rust, for any CPU.
    Portable,
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn prefetch<T>(_: *const T) {}

/// `prefetch` for a large value, which is one of a row of them.
#[inline(always)]
pub(crate) fn fetch_all<T>(value: *const T) {
    for line in 0..size_of::<T>().div_ceil(64) {
        prefetch(value.cast::<u8>().wrapping_add(64 * line));
    }
}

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
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::chosen_by(self.kernel) {
            return avx2.compose_all(self, worlds, slots);
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = (self.kernel, self.scattered);
        for &slot in slots {
            compose_portably(self.nodes, worlds, slot);
        }
    }
}

#[inline]
fn compose_portably(nodes: &Nodes, worlds: &mut Worlds<'_>, slot: Slot) {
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
