//! Going back to a snapshot. It holds no world matrices: what differs is marked, as a write would mark it.

use super::Hierarchy;
use super::changes::Channels;
use super::nodes::Nodes;
use crate::Pose;
use crate::store::Slot;

/// Unlike `==`, this tells 0.0 from −0.0.
#[inline]
fn same_bits(a: &Pose, b: &Pose) -> bool {
    let differing = |a: &[f64], b: &[f64]| {
        a.iter()
            .zip(b)
            .fold(0, |any, (a, b)| any | (a.to_bits() ^ b.to_bits()))
    };
    differing(&a.position.to_array(), &b.position.to_array())
        | differing(&a.rotation.to_array(), &b.rotation.to_array())
        | differing(&a.scale.to_array(), &b.scale.to_array())
        == 0
}

impl Hierarchy {
    pub(crate) fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    pub(crate) fn restore(&mut self, then: &Nodes) {
        let slots = then.metas.len();
        while self.slot_count() < slots {
            self.push_slot();
        }
        for slot in slots..self.slot_count() {
            self.withdraw(slot as Slot);
        }
        for index in 0..slots.div_ceil(64) {
            let differing = (index * 64..slots.min(index * 64 + 64)).fold(0, |word, slot| {
                word | u64::from(self.restore_slot(then, slot)) << (slot % 64)
            });
            self.written.insert_word(index, differing);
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
        if now.frames != then.frames || now.alive != then.alive {
            self.schedule.invalidate();
        }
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
    #[inline]
    fn restore_slot(&mut self, then: &Nodes, slot: usize) -> bool {
        let (old, new) = (self.nodes.metas[slot], then.metas[slot]);
        let frame = then.frames[slot];
        if old.generation != new.generation
            || old.flags != new.flags
            || self.nodes.frames[slot] != frame
            || frame.has_matrix()
        {
            return self.restore_unusual_slot(then, slot);
        }
        self.restore_pose(then, slot) & new.is_alive()
    }

    #[inline]
    fn restore_pose(&mut self, then: &Nodes, slot: usize) -> bool {
        let (local, pose) = (&mut self.nodes.locals[slot], &then.locals[slot]);
        let channels = Channels::between_any(local, pose);
        let differs = channels != Channels::NONE || !same_bits(local, pose);
        *local = *pose;
        self.nodes.metas[slot].channels |= channels;
        differs
    }

    #[cold]
    fn restore_unusual_slot(&mut self, then: &Nodes, slot: usize) -> bool {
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
        let differs = self.restore_pose(then, slot) || channels != Channels::NONE;
        let meta = &mut self.nodes.metas[slot];
        (meta.generation, meta.flags) = (new.generation, new.flags);
        meta.channels |= channels;
        differs && new.is_alive()
    }

    fn withdraw(&mut self, slot: Slot) {
        if self.nodes.metas[slot as usize].is_alive() {
            self.changes.went.insert(self.id(slot));
        }
        self.unmark(slot);
        self.schedule.invalidate();
    }
}
