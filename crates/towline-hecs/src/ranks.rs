//! The order in which entities are read, which decides their nodes and so the digest.
//!
//! It is the order of their ids. A rollback can leave an entity with another id than it had, and
//! then it keeps the rank of the old one, as do those that the replay spawns.

use std::collections::BTreeMap;

use hecs::{Entity, World};

/// The rank of each id that is not its own rank.
#[derive(Clone, Default)]
pub(crate) struct Ranks(BTreeMap<u32, u32>);

/// The ranks at a snapshot, with those that were to be given out next.
#[derive(Clone)]
pub(crate) struct PastRanks {
    ranks: Ranks,
    /// Last first.
    free_ids: Vec<u32>,
    first_unused_id: u32,
}

impl Ranks {
    fn of(&self, id: u32) -> u32 {
        *self.0.get(&id).unwrap_or(&id)
    }

    pub(crate) fn sort(&self, entities: &mut [Entity]) {
        entities.sort_unstable_by_key(|entity| (self.of(entity.id()), entity.id()));
    }

    pub(crate) fn snapshot(&self, world: &World) -> PastRanks {
        let free_ids = Vec::from_iter(world.freelist().map(Entity::id));
        PastRanks {
            ranks: self.clone(),
            first_unused_id: world.len() + free_ids.len() as u32,
            free_ids,
        }
    }

    /// The `cast` says who stands for each entity of the snapshot.
    pub(crate) fn restore(
        &mut self,
        world: &mut World,
        past: &PastRanks,
        cast: &BTreeMap<Entity, Entity>,
    ) {
        // Giving out the same ids again, where they are free, keeps the table empty.
        let places: BTreeMap<_, u32> = past.free_ids.iter().zip(0..).collect();
        let mut free = Vec::from_iter(world.freelist());
        free.sort_unstable_by_key(|entity| (places.get(&entity.id()).copied(), !entity.id()));
        world.set_freelist(&free);

        let next_ids = past
            .free_ids
            .iter()
            .rev()
            .copied()
            .chain(past.first_unused_id..);
        let unborn = free.iter().rev().map(|entity| entity.id()).zip(next_ids);
        let living = cast.iter().map(|(old, new)| (new.id(), old.id()));
        self.clone_from(&past.ranks);
        for (id, id_then) in unborn.chain(living) {
            match past.ranks.of(id_then) {
                rank if rank == id => self.0.remove(&id),
                rank => self.0.insert(id, rank),
            };
        }
    }
}
