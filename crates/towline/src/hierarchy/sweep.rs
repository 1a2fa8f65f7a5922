//! Updating many nodes that lie far from their parents, in an order that is kept until a link changes.

use super::Hierarchy;
use super::batch::{Batch, compose};
use super::nodes::Nodes;
use super::propagate::drain_parents_first;
use super::split::{Worlds, assert_disjoint, for_each_part};
use crate::Kernel;
use crate::store::{Bits, Slot};

/// The trunk is the top of the trees, done first so that one large tree can be shared out.
const TRUNK_LEVELS: u8 = 7;
const TRUNK_NODES: usize = 1024;

/// A parent this many slots away is still in the cache.
const NEAR: u32 = 2048;

/// Every living node once, parents first. A node's parent is in the trunk or in the node's own
/// part, so the parts can be composed at the same time.
#[derive(Debug, Default)]
pub(super) struct Sweep {
    /// Whether no node has come, gone or been relinked since the order was found.
    pub(super) is_valid: bool,
    roots: Bits,
    trunk: Part,
    /// One for each thread.
    parts: Vec<Part>,
    unvisited: Bits,
    /// While the order is found: a trunk node's level, or `TRUNK_LEVELS + 1` plus the node's part.
    places: Vec<u8>,
}

#[derive(Debug, Default)]
struct Part {
    slots: Vec<Slot>,
    /// A bit for each slot of the scene that is known to have moved.
    moved: Vec<u64>,
}

impl Part {
    /// Composes the nodes that have moved or whose parents have.
    fn compose(
        &mut self,
        kernel: Kernel,
        nodes: &Nodes,
        mut worlds: Worlds<'_>,
        all_have_moved: bool,
    ) {
        if all_have_moved {
            return compose(kernel, nodes, &mut worlds, &self.slots);
        }
        let mut batch = Batch::new(kernel, nodes, worlds);
        let (moved, frames) = (&mut self.moved[..], &nodes.frames[..]);
        for &slot in &self.slots {
            let parent = frames[slot as usize].index();
            let above = moved.get(parent as usize / 64).copied().unwrap_or(0);
            let word = &mut moved[slot as usize / 64];
            *word |= (above >> (parent % 64) & 1) << (slot % 64);
            batch.push_if(slot, *word >> (slot % 64) & 1 != 0);
        }
        batch.flush();
    }
}

impl Sweep {
    /// Whether the set is known to hold every root, so that every node is stale.
    pub(super) fn covers_all(&self, set: &Bits) -> bool {
        let is_covered = |(index, roots): (usize, u64)| roots & !set.word(index) == 0;
        self.is_valid && set.len() >= self.roots.len() && self.roots.words().all(is_covered)
    }

    fn find_order(&mut self, nodes: &mut Nodes, threads: usize, stack: &mut Vec<Slot>) {
        let (trunk, parts) = (&mut self.trunk.slots, &mut self.parts);
        trunk.clear();
        self.roots.clear();
        parts.resize_with(threads, Part::default);
        for part in parts.iter_mut() {
            part.slots.clear();
            part.slots.reserve_exact(nodes.alive / threads * 9 / 8);
        }
        self.places.resize(nodes.frames.len(), 0);
        nodes.fill(&mut self.unvisited);
        let (mut part, mut subtrees, mut next_turn, mut far) = (0, 0, 0, 0);
        drain_parents_first(
            &mut self.unvisited,
            &nodes.frames,
            stack,
            #[inline(always)]
            |slot| {
                let parent = nodes.frame(slot).index();
                let above = self.places.get(parent as usize).copied().unwrap_or(0);
                let has_room = above < TRUNK_LEVELS && trunk.len() < TRUNK_NODES;
                let place = if above > TRUNK_LEVELS {
                    above
                } else if has_room && nodes.spatial.has_children(slot) {
                    above + 1
                } else {
                    // Turns grow longer, so that a few large subtrees are shared out and many small ones stay together.
                    if subtrees == next_turn {
                        part = (part + 1) % threads;
                        next_turn += (subtrees / 32).clamp(4, 2048);
                    }
                    subtrees += 1;
                    TRUNK_LEVELS + 1 + part as u8
                };
                self.places[slot as usize] = place;
                match nodes.frame(slot).parent() {
                    Some(parent) => far += usize::from(parent.abs_diff(slot) > NEAR),
                    None => _ = self.roots.insert(slot),
                }
                match place.checked_sub(TRUNK_LEVELS + 1) {
                    Some(part) => parts[part as usize].slots.push(slot),
                    None => trunk.push(slot),
                }
            },
        );
        self.is_valid = true;
        // Among scattered nodes the runs are single leaves, which cost more to look up than they save.
        match far > nodes.alive / 16 {
            true => nodes.runs.clear(),
            false => nodes.runs.find_all(&nodes.spatial, stack),
        }
    }
}

impl Hierarchy {
    /// Composes the nodes that are written or stale, and all below them.
    #[allow(unsafe_code)]
    pub(super) fn sweep(&mut self) {
        let (threads, kernel) = (self.threads_for(self.len()), self.kernel);
        let (sweep, nodes) = (&mut *self.sweep, &mut self.nodes);
        if !sweep.is_valid || sweep.parts.len() != threads {
            sweep.find_order(nodes, threads, &mut self.stack);
        }
        self.stale.absorb(&mut self.written);
        let all_have_moved = sweep.covers_all(&self.stale);
        if all_have_moved {
            nodes.fill(&mut self.stale);
        }
        let Sweep { trunk, parts, .. } = sweep;
        if nodes.inherits {
            let below = parts.iter().flat_map(|part| &part.slots);
            for &slot in trunk.slots.iter().chain(below) {
                nodes.store_inherited(slot);
            }
        }
        trunk.moved.clear();
        trunk.moved.resize(nodes.frames.len().div_ceil(64), 0);
        while let Some((index, word)) = self.stale.pop_word() {
            trunk.moved[index] = word;
        }

        let nodes = &*nodes;
        trunk.compose(kernel, nodes, Worlds::new(&mut self.worlds), all_have_moved);
        if cfg!(debug_assertions) && threads > 1 {
            let slots = parts.iter().map(|part| part.slots.iter().copied());
            assert_disjoint(slots, &nodes.frames);
        }
        let compose = |part: &mut Part, worlds: Worlds<'_>| {
            part.moved.clone_from(&trunk.moved);
            part.compose(kernel, nodes, worlds, all_have_moved);
        };
        // SAFETY: a valid order has each slot once, and a parent in its child's part or in the
        // trunk, which nobody writes meanwhile. Every change of a link makes it invalid.
        unsafe { for_each_part(threads, parts.iter_mut(), &mut self.worlds, compose) }
        for part in parts {
            for (index, &word) in part.moved.iter().enumerate() {
                self.changes.recent.insert_word(index, word);
            }
        }
    }
}
