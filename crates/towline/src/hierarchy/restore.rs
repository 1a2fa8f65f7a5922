//! Going back to a snapshot. It holds no world matrices: what differs is marked, as a write would mark it.

use std::ops::Range;

use super::Hierarchy;
use super::nodes::Nodes;
use crate::Pose;
use crate::math::Channels;
use crate::store::{Bits, Slot};

/// Unlike `Channels::between`, this tells 0.0 from −0.0.
#[inline(always)]
fn differing_bits(a: &Pose, b: &Pose) -> Channels {
    let differ = |a: &[f64], b: &[f64]| a.iter().zip(b).any(|(a, b)| a.to_bits() != b.to_bits());
    Channels::new(
        differ(a.position.as_ref(), b.position.as_ref()),
        differ(a.rotation.as_ref(), b.rotation.as_ref()),
        differ(a.scale.as_ref(), b.scale.as_ref()),
    )
}

impl Nodes {
    /// Restores those of up to 64 slots in which only a plain pose can differ. It returns a bit
    /// for each that has moved, and one for each that it has left alone.
    fn restore_plain(
        &mut self,
        then: &Self,
        slots: Range<usize>,
        marks: &mut [Channels],
    ) -> (u64, u64) {
        let (metas, locals) = (&self.metas[slots.clone()], &mut self.locals[slots.clone()]);
        let same_frames = self.frames[slots.clone()] == then.frames[slots.clone()];
        let (mut moved, mut left) = (0, 0);
        for (bit, slot) in slots.enumerate() {
            let (meta, new, pose) = (metas[bit], then.metas[slot], &then.locals[slot]);
            let is_plain = meta.generation == new.generation
                && meta.flags | new.flags == 0
                && (same_frames || self.frames[slot] == then.frames[slot]);
            if !is_plain {
                left |= 1 << bit;
                continue;
            }
            let channels = differing_bits(&locals[bit], pose);
            if channels != Channels::NONE && new.is_alive() {
                locals[bit] = *pose;
                marks[slot] |= channels;
                moved |= 1 << bit;
            }
        }
        (moved, left)
    }
}

impl Hierarchy {
    pub(crate) fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    pub(crate) fn restore(&mut self, then: &Nodes) {
        self.changes.expected.clear();
        self.store_leaves(|_, _| u64::MAX);
        let slots = then.metas.len();
        while self.slot_count() < slots {
            self.push_slot();
        }
        for slot in slots..self.slot_count() {
            self.withdraw(slot as Slot);
        }
        for index in 0..slots.div_ceil(64) {
            let word = index * 64..slots.min(index * 64 + 64);
            let (moved, left) = self.nodes.restore_plain(then, word, &mut self.channels);
            self.written.insert_word(index, moved);
            for slot in Bits::slots(index, left) {
                if self.restore_slot(then, slot as usize) {
                    self.written.insert(slot);
                }
            }
        }

        let now = &mut self.nodes;
        // Links that differ only while a child waits do not show in the frames.
        if now.inherits || then.inherits {
            for slot in (0..slots as Slot).filter(|&slot| then.metas[slot as usize].is_alive()) {
                if now.spatial.parent(slot) != then.spatial.parent(slot) {
                    self.written.insert(slot);
                }
            }
        }
        self.sweep.is_valid =
            self.sweep.is_valid && now.frames == then.frames && now.alive == then.alive;
        self.channels.truncate(slots);
        now.metas.truncate(slots);
        now.locals.truncate(slots);
        now.frames.clone_from(&then.frames);
        now.matrices.clone_from(&then.matrices);
        now.spatial.clone_from(&then.spatial);
        now.runs.clone_from(&then.runs);
        now.owners.clone_from(&then.owners);
        now.free.clone_from(&then.free);
        now.retired.clone_from(&then.retired);
        now.alive = then.alive;
        now.inherits |= then.inherits;
    }

    /// Restores a slot's handle, flags and pose, and says whether its world matrix may differ.
    fn restore_slot(&mut self, then: &Nodes, slot: usize) -> bool {
        let (old, new) = (self.nodes.metas[slot], then.metas[slot]);
        let mut channels = Channels::NONE;
        if old.generation != new.generation {
            self.withdraw(slot as Slot);
            channels = Channels::ALL | Channels::CAME_BACK;
        } else if old.flags != new.flags
            || self.nodes.frames[slot] != then.frames[slot]
            || self.nodes.matrices.get(slot as Slot) != then.matrices.get(slot as Slot)
        {
            channels = Channels::ALL;
        }
        let (local, pose) = (&mut self.nodes.locals[slot], &then.locals[slot]);
        channels |= Channels::between_any(local, pose) | differing_bits(local, pose);
        *local = *pose;
        let meta = &mut self.nodes.metas[slot];
        (meta.generation, meta.flags) = (new.generation, new.flags);
        self.channels[slot] |= channels;
        channels != Channels::NONE && new.is_alive()
    }

    fn withdraw(&mut self, slot: Slot) {
        if self.nodes.metas[slot as usize].is_alive() {
            let node = self.id(slot);
            self.changes.went.entry(slot).or_insert([node; 2])[1] = node;
        }
        self.unmark(slot);
        self.sweep.is_valid = false;
    }
}
