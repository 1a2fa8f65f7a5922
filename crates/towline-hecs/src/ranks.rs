//! The order in which entities are read, which decides their nodes and so the digest.
//!
//! It is the order of their ids. A rollback or a load can leave an entity with another id than it had, and
//! then it keeps the rank of the old one, as do those that the replay spawns.

use std::collections::BTreeMap;

use hecs::{Entity, World};

#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ranks {
    /// The rank of each id that does not have its plain one.
    listed: BTreeMap<u32, u32>,
    /// The first id that was unused at the last load, and its rank. Later ones count on from there.
    fresh: (u32, u32),
}

/// The ranks at a snapshot, with those that were to be given out next.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PastRanks {
    ranks: Ranks,
    /// Last first.
    free_ids: Vec<u32>,
    first_unused_id: u32,
}

impl PastRanks {
    /// The ids in the order in which they were to be given out.
    fn next_ids(&self) -> impl Iterator<Item = u32> {
        let freed = self.free_ids.iter().rev().copied();
        freed.chain(self.first_unused_id..u32::MAX)
    }
}

impl Ranks {
    fn of(&self, id: u32) -> u32 {
        self.listed.get(&id).copied().unwrap_or(self.plain(id))
    }

    fn plain(&self, id: u32) -> u32 {
        let (first, rank) = self.fresh;
        id.checked_sub(first)
            .map_or(id, |later| rank.saturating_add(later))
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
        self.clone_from(&past.ranks);
        self.inherit(world, past, cast);
    }

    /// [`restore`](Self::restore) from another world, which has given out other ids.
    #[cfg(feature = "serde")]
    pub(crate) fn load(
        &mut self,
        world: &mut World,
        past: &PastRanks,
        cast: &BTreeMap<Entity, Entity>,
    ) {
        // Each id that was free there needs one that is free here.
        let spares = Vec::from_iter(past.free_ids.iter().map(|_| world.spawn(())));
        spares
            .into_iter()
            .for_each(|spare| _ = world.despawn(spare));
        let free = world.freelist().count();
        let next = past.next_ids().nth(free).unwrap_or(u32::MAX);
        self.listed.clear();
        self.fresh = (world.len() + free as u32, past.ranks.of(next));
        self.inherit(world, past, cast);
    }

    /// Gives the `cast` and the free ids the ranks of those that they stand for.
    fn inherit(&mut self, world: &mut World, past: &PastRanks, cast: &BTreeMap<Entity, Entity>) {
        // Giving out the same ids again, where they are free, keeps the table empty.
        let places: BTreeMap<_, u32> = past.free_ids.iter().zip(0..).collect();
        let mut free = Vec::from_iter(world.freelist());
        free.sort_unstable_by_key(|entity| (places.get(&entity.id()).copied(), !entity.id()));
        world.set_freelist(&free);

        let unborn = free
            .iter()
            .rev()
            .map(|entity| entity.id())
            .zip(past.next_ids());
        let living = cast.iter().map(|(old, new)| (new.id(), old.id()));
        for (id, id_then) in unborn.chain(living) {
            match past.ranks.of(id_then) {
                rank if rank == self.plain(id) => self.listed.remove(&id),
                rank => self.listed.insert(id, rank),
            };
        }
    }
}
