//! Posing all moving models at once, with whole models given to threads.

use std::sync::{Mutex, PoisonError};

use super::Instance;
use super::instance::write;
use crate::NodeId;
use crate::model::{GROUP, Group, Local};
use crate::runner::Space;
use crate::store::{Bits, Slot, Sort, Table};

#[derive(Debug, Default)]
pub(super) struct Crowd {
    /// The slot of each model's first bone, and that of its entity.
    members: Vec<(Slot, Slot)>,
    bones: usize,
    /// What takes more than a store, and is written afterwards on one thread.
    unusual: Vec<(NodeId, Local)>,
    /// For the first thread that comes. Clearing a new one is a tenth of one character's step.
    group: Mutex<Option<Box<Group>>>,
}

impl Crowd {
    #[inline]
    pub(super) fn add(&mut self, entity: NodeId, instance: &Instance) {
        if let (first, nodes @ 1..) = instance.extent {
            self.members.push((first, entity.index()));
            self.bones += nodes as usize;
        }
    }

    /// Poses the models that have been added, and forgets them.
    pub(super) fn pose(&mut self, models: &Table<Instance>, space: &mut Space<'_>, now: f64) {
        if self.members.is_empty() {
            return;
        }
        self.members.sort_unstable();
        let bones = std::mem::take(&mut self.bones);
        let unusual = Mutex::new(&mut self.unusual);
        space.repose_groups(&self.members, bones, |share, writer, space| {
            let (mut kept, mut fresh) = (self.group.try_lock(), None);
            let group = match &mut kept {
                Ok(kept) => &mut **kept.get_or_insert_default(),
                Err(_) => fresh.insert(Group::default()),
            };
            for (place, &(_, entity)) in share.iter().enumerate() {
                Instance::fetch(|turns| models.get(share.get(place + turns)?.1));
                let Some(instance) = models.get(entity) else {
                    continue;
                };
                instance.sample_nodes(group, writer.kernel, now, |first, group, driven| {
                    let nodes = &instance.bones[first..instance.bones.len().min(first + GROUP)];
                    let resting = driven & !group.moved;
                    let unplain = group.moved & (!group.plain | space.contested(nodes));
                    let left = writer.store(nodes, &group.poses, group.moved & !unplain);
                    for bit in Bits::slots(0, (left | unplain | resting).into()) {
                        let (node, local) = instance.local_in(group, first, bit);
                        let mut unusual = unusual.lock().unwrap_or_else(PoisonError::into_inner);
                        unusual.push((node, local));
                    }
                });
            }
        });
        self.members.clear();
        self.unusual.order_unstable_by_key(|&(node, _)| node);
        for (node, local) in self.unusual.drain(..) {
            write(space, node, &local);
        }
    }
}
