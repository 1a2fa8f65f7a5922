//! The order of a sweep over nodes that lie far from their parents, kept until a link changes.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::column::WorldColumn;
use super::kernel::{self, Batch, Composer, Worlds};
use super::nodes::Nodes;
use super::propagate::drain_parents_first;
use crate::Kernel;
use crate::store::{Bits, Slot};

/// The trunk is the top of the trees, done first so that one large tree can be shared out.
const TRUNK_LEVELS: u8 = 7;
const TRUNK_NODES: usize = 1024;

/// Several, so that a faster thread can take more. Scattered lanes share cache lines, and stay few.
const LANES_A_THREAD: usize = 8;
/// A lane's number must fit in a mark.
const MOST_LANES: usize = 128;

/// A parent this many slots away is still in the cache.
const NEAR: u32 = 2048;

/// Every living node once, parents first. A node's parent is in the trunk or in the node's own
/// lane, so lanes can run at the same time.
#[derive(Debug, Default)]
pub(super) struct Schedule {
    valid: bool,
    threads: usize,
    trunk: Vec<Slot>,
    lanes: Vec<Vec<Slot>>,
    /// During a sweep, 1 for each stale slot, and otherwise 0. Bytes let threads write side by side.
    marks: Vec<AtomicU8>,
    unvisited: Bits,
    roots: Bits,
    in_trunk: Bits,
    /// Whether many nodes are far from their parents, whose matrices are then worth prefetching.
    scattered: bool,
}

/// A copy builds its own.
impl Clone for Schedule {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Schedule {
    #[inline]
    pub(super) fn invalidate(&mut self) {
        self.valid = false;
    }

    /// A node of a lane can become a root or move under the trunk without breaking the order.
    #[inline]
    pub(super) fn note_new_frame(&mut self, slot: Slot, parent: Option<Slot>) {
        self.valid = self.valid
            && !self.in_trunk.contains(slot)
            && parent.is_none_or(|parent| self.in_trunk.contains(parent));
        if self.valid {
            _ = if parent.is_none() {
                self.roots.insert(slot)
            } else {
                self.roots.remove(slot)
            };
        }
    }

    #[inline]
    pub(super) fn is_built(&self) -> bool {
        self.valid
    }

    /// Whether a sweep is at its cheapest: built, in memory order and shared among threads.
    #[inline]
    pub(super) fn is_ready(&self) -> bool {
        self.valid && self.threads > 1 && !self.scattered
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.trunk
            .iter()
            .chain(self.lanes.iter().flatten())
            .copied()
    }

    pub(super) fn prepare(&mut self, nodes: &mut Nodes, threads: usize, stack: &mut Vec<Slot>) {
        self.threads = kernel::thread_count(threads, nodes.alive);
        let lanes = match self.threads > 1 && !self.scattered {
            true => (self.threads * LANES_A_THREAD).min(MOST_LANES),
            false => self.threads,
        };
        if !self.valid || lanes != self.lanes.len() {
            self.lanes.resize_with(lanes, Vec::new);
            self.build(nodes, stack);
            match self.scattered {
                true => nodes.runs.clear(),
                false => nodes.runs.find_all(&nodes.spatial, stack),
            }
        }
    }

    fn build(&mut self, nodes: &Nodes, stack: &mut Vec<Slot>) {
        let Self {
            trunk,
            lanes,
            marks,
            unvisited,
            roots,
            ..
        } = self;
        let slots = nodes.metas.len();
        marks.reserve_exact(
            nodes
                .metas
                .capacity()
                .next_multiple_of(64)
                .saturating_sub(marks.len()),
        );
        marks.resize_with(slots.next_multiple_of(64), AtomicU8::default);
        trunk.clear();
        lanes.iter_mut().for_each(Vec::clear);
        nodes.fill(unvisited);
        roots.clear();

        // For now a mark holds a trunk node's level, or TRUNK_LEVELS + 1 + the node's lane.
        let (mut lane, mut heads, mut next_turn, mut far) = (0, 0, 0, 0);
        drain_parents_first(
            unvisited,
            &nodes.frames,
            stack,
            #[inline(always)]
            |slot| {
                let above = marks
                    .get_mut(nodes.frame(slot).index() as usize)
                    .map_or(0, |mark| *mark.get_mut());
                let mark = if above > TRUNK_LEVELS {
                    above
                } else if above < TRUNK_LEVELS
                    && trunk.len() < TRUNK_NODES
                    && nodes.spatial.has_children(slot)
                {
                    above + 1
                } else {
                    // Turns grow longer, so that a few large trees are shared out and many small ones stay in runs.
                    if heads == next_turn {
                        lane = (lane + 1) % lanes.len();
                        next_turn += (heads / 32).clamp(4, 2048);
                    }
                    heads += 1;
                    TRUNK_LEVELS + 1 + lane as u8
                };
                *marks[slot as usize].get_mut() = mark;
                match nodes.frame(slot).parent() {
                    Some(parent) => far += usize::from(parent.abs_diff(slot) > NEAR),
                    None => _ = roots.insert(slot),
                }
                match mark.checked_sub(TRUNK_LEVELS + 1) {
                    Some(lane) => lanes[lane as usize].push(slot),
                    None => trunk.push(slot),
                }
            },
        );
        marks.iter_mut().for_each(|mark| *mark.get_mut() = 0);
        self.in_trunk.clear();
        trunk
            .iter()
            .for_each(|&slot| _ = self.in_trunk.insert(slot));
        for lane in lanes
            .iter_mut()
            .filter(|lane| lane.capacity() > lane.len() + lane.len() / 3)
        {
            lane.shrink_to(lane.len() + lane.len() / 8);
        }
        (self.valid, self.scattered) = (true, far > nodes.alive / 16);
    }

    /// Moves the stale set into the marks.
    pub(super) fn load(&mut self, stale: &mut Bits) {
        while let Some((index, word)) = stale.pop_word() {
            let (groups, _) = self.marks[index * 64..][..64].as_chunks_mut::<8>();
            for (group, bits) in groups.iter_mut().zip(word.to_le_bytes()) {
                // Each byte keeps its own bit of the eight, which the addition carries to its top.
                let own_bits = (u64::from(bits) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
                let bytes = ((own_bits + 0x7f7f_7f7f_7f7f_7f7f) >> 7) & 0x0101_0101_0101_0101;
                *group = bytes.to_le_bytes().map(AtomicU8::new);
            }
        }
    }

    /// Moves the marks into `swept`.
    pub(super) fn unload(&mut self, swept: &mut Bits) {
        for (index, marks) in self.marks.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            let mut bits = [0; 8];
            for (group, bits) in marks.as_chunks_mut::<8>().0.iter_mut().zip(&mut bits) {
                let bytes = u64::from_le_bytes(std::mem::take(group).map(AtomicU8::into_inner));
                // The product gathers the low bit of each byte in the top byte.
                *bits = (bytes.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
            }
            swept.insert_word(index, u64::from_le_bytes(bits));
        }
    }

    /// Whether the set is known to hold every root, so that every node is stale.
    #[inline]
    pub(super) fn covers_all(&self, set: &Bits) -> bool {
        self.valid
            && set.len() >= self.roots.len()
            && self
                .roots
                .words()
                .all(|(index, roots)| roots & !set.word(index) == 0)
    }

    fn composer<'a>(&self, kernel: Kernel, nodes: &'a Nodes) -> Composer<'a> {
        Composer {
            kernel,
            nodes,
            scattered: self.scattered,
        }
    }

    #[allow(unsafe_code)]
    pub(super) fn run_all(&self, kernel: Kernel, nodes: &Nodes, worlds: &mut WorldColumn) {
        let composer = self.composer(kernel, nodes);
        composer.compose(&mut Worlds::new(worlds), &self.trunk);
        // SAFETY: a composer writes the slots that it is given and reads their parents.
        unsafe {
            self.for_each_lane(nodes, worlds, |slots, mut view| {
                composer.compose(&mut view, slots)
            })
        }
    }

    /// Composes the marked nodes and all below them, which it marks too.
    #[allow(unsafe_code)]
    pub(super) fn run_marked(&self, kernel: Kernel, nodes: &Nodes, worlds: &mut WorldColumn) {
        let composer = self.composer(kernel, nodes);
        let sweep = |slots: &[Slot], worlds: Worlds<'_>| {
            let (marks, frames) = (&self.marks[..], &nodes.frames[..]);
            let mut batch = Batch::new(composer, worlds);
            for &slot in slots {
                let above = marks
                    .get(frames[slot as usize].index() as usize)
                    .map_or(0, |mark| mark.load(Relaxed));
                let own = marks[slot as usize].load(Relaxed);
                marks[slot as usize].store(own | above, Relaxed);
                batch.push_if(slot, own | above != 0);
            }
            batch.flush();
        };
        sweep(&self.trunk, Worlds::new(worlds));
        // SAFETY: `sweep` composes some of the slots that it is given, which reads their parents.
        unsafe { self.for_each_lane(nodes, worlds, sweep) }
    }

    /// # Safety
    ///
    /// `compose` must write only the slots that it is given, and read only those and their parents.
    #[allow(unsafe_code)]
    unsafe fn for_each_lane(
        &self,
        nodes: &Nodes,
        worlds: &mut WorldColumn,
        compose: impl Fn(&[Slot], Worlds<'_>) + Sync,
    ) {
        assert!(self.valid, "a link has changed since the schedule was made");
        let lanes = self
            .lanes
            .iter()
            .map(Vec::as_slice)
            .filter(|lane| !lane.is_empty());
        // SAFETY: a valid schedule has each slot once, and a parent in its child's lane or in the
        // trunk, which nobody writes meanwhile. Every change of a link that breaks this invalidates it.
        unsafe {
            kernel::for_each_part(
                self.threads,
                lanes,
                |lane| lane.iter().copied(),
                nodes,
                worlds,
                compose,
            )
        }
    }
}
