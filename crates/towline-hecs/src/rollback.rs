//! Snapshots of the scene together with the components that mirror it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use hecs::{Entity, World};
use towline::{Error, NodeId};
use towline_host::Roster;

use crate::mirror::{Revisions, Tracked};
use crate::ranks::PastRanks;
use crate::settings::{Seen, Setting, kinds, rewrite};
use crate::{LocalPose, Towline, WorldPose};

/// What [`Towline::restore`] has spawned and despawned.
pub type Restored = towline_host::Restored<Entity>;

/// The scene and towline's components at one moment. Your own components are yours to keep.
#[derive(Clone)]
pub struct Snapshot {
    scene: towline::Snapshot,
    roster: Roster<Entity>,
    members: Vec<(NodeId, Entity)>,
    settings: Vec<Kept>,
    missing: BTreeSet<(NodeId, String)>,
    /// The entities that took no part, in ascending order.
    bystanders: Vec<Entity>,
    ranks: PastRanks,
    /// The mark of the events.
    raised: u64,
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Snapshot");
        fields
            .field("entities", &self.members.len())
            .finish_non_exhaustive()
    }
}

/// Every component of one kind. Calling it makes them the only ones in the world, with their entities mapped.
pub(crate) type Kept = Arc<dyn Fn(&mut World, &mut dyn FnMut(Entity) -> Entity) + Send + Sync>;

pub(crate) fn keep<T: Setting>(world: &mut World) -> Kept {
    let all = world.query_mut::<(Entity, &T)>().into_iter();
    let kept = Vec::from_iter(all.map(|(entity, value)| (entity, value.clone())));
    Arc::new(move |world, map| {
        let wanted = BTreeSet::from_iter(kept.iter().map(|&(entity, _)| map(entity)));
        for entity in holders::<T>(world) {
            if !wanted.contains(&entity) {
                rewrite::<T>(world, entity, None);
            }
        }
        for (entity, mut value) in kept.iter().cloned() {
            value.map_entities(map);
            rewrite(world, map(entity), Some(value));
        }
    })
}

pub(crate) fn holders<T: Setting>(world: &mut World) -> Vec<Entity> {
    Vec::from_iter(world.query_mut::<Entity>().with::<hecs::Or<&T, &Seen<T>>>())
}

/// # Rollback
impl Towline {
    /// Takes in your edits, and copies the scene and towline's components.
    pub fn snapshot(&mut self, world: &mut World) -> Snapshot {
        self.read_all(world);
        self.write(world);
        let living = self.roster.living(&self.scene);
        let mut bystanders = Vec::from_iter(world.query_mut::<Entity>().without::<&Tracked>());
        bystanders.sort_unstable();
        Snapshot {
            scene: self.scene.snapshot(),
            roster: self.roster.clone(),
            members: living.map(|record| (record.node, record.entity)).collect(),
            settings: kinds().map(|kind| (kind.keep)(world)).collect(),
            missing: self.missing.clone(),
            bystanders,
            ranks: self.ranks.snapshot(world),
            raised: self.events.mark(),
        }
    }

    /// Goes back to a snapshot, after which the same calls give the same [`digest`](towline::Scene::digest).
    ///
    /// An entity that has died since is spawned again with towline's components, under its old
    /// handle if that is free. One that has been spawned since is despawned if it has any of them;
    /// an older one only loses them. Untaken events from after the snapshot are dropped.
    ///
    /// # Errors
    ///
    /// Only [`restore_with`](Self::restore_with) has any.
    pub fn restore(&mut self, world: &mut World, snapshot: &Snapshot) -> Result<Restored, Error> {
        self.restore_with(world, snapshot, |entity| entity)
    }

    /// [`restore`](Self::restore) for a game that has respawned entities itself: `respawned` is given
    /// each handle of the snapshot, and returns the one that it has now.
    ///
    /// # Errors
    ///
    /// [`Error::Rollback`] if two handles lead to one entity. Nothing has changed.
    pub fn restore_with(
        &mut self,
        world: &mut World,
        snapshot: &Snapshot,
        respawned: impl FnMut(Entity) -> Entity,
    ) -> Result<Restored, Error> {
        world.flush();
        let members = snapshot.members.iter().map(|&(_, entity)| entity);
        let mut cast = self
            .successors
            .find(members.clone(), respawned, |entity| world.contains(entity))?;
        self.scene.restore(&snapshot.scene)?;
        self.events.drop_since(snapshot.raised);
        let despawned = dismiss_newcomers(world, snapshot, &cast);
        let dead = Vec::from_iter(members.filter(|entity| !cast.contains_key(entity)));
        let revived = revive(world, dead);
        cast.extend(revived.iter().copied());
        self.successors
            .remember(&cast, |entity| world.contains(entity));
        self.ranks.restore(world, &snapshot.ranks, &cast);

        let mut map = |entity| *cast.get(&entity).unwrap_or(&entity);
        self.roster.restore(&snapshot.roster, map);
        self.missing.clone_from(&snapshot.missing);
        self.tracked = snapshot.members.len();
        // Marks made since then name handles that will be given out again.
        self.revisions = Revisions::default();
        self.scene.take_changes().for_each(drop);
        for &(node, entity) in &snapshot.members {
            self.put_pose_back(world, map(entity), node);
        }
        for put_back in &snapshot.settings {
            put_back(world, &mut map);
        }
        Ok(Restored::new(revived, despawned))
    }

    pub(crate) fn put_pose_back(&mut self, world: &mut World, entity: Entity, node: NodeId) {
        let mark = self.mark(entity, node);
        if let (Some(pose), Some(matrix)) = (self.scene.local(node), self.scene.world_matrix(node))
        {
            let local = LocalPose {
                pose,
                revision: mark.revision,
            };
            _ = world.insert(entity, (mark, local, WorldPose(matrix)));
        } else {
            remove_poses(world, entity);
            _ = world.insert_one(entity, mark);
        }
    }
}

fn remove_poses(world: &mut World, entity: Entity) {
    _ = world.remove_one::<LocalPose>(entity);
    _ = world.remove_one::<WorldPose>(entity);
}

/// Clears away the entities that take part and are not in the `cast`, and returns those it despawned.
fn dismiss_newcomers(
    world: &mut World,
    snapshot: &Snapshot,
    cast: &BTreeMap<Entity, Entity>,
) -> Vec<Entity> {
    let staying = BTreeSet::from_iter(cast.values().copied());
    let mut holders = BTreeSet::from_iter(world.query_mut::<Entity>().with::<&LocalPose>());
    holders.extend(kinds().flat_map(|kind| (kind.holders)(world)));
    holders.retain(|entity| !staying.contains(entity));
    let marked = world.query_mut::<Entity>().with::<&Tracked>().into_iter();
    for entity in Vec::from_iter(marked.filter(|entity| !staying.contains(entity))) {
        _ = world.remove_one::<Tracked>(entity);
    }
    let is_old = |entity: &Entity| {
        cast.contains_key(entity) || snapshot.bystanders.binary_search(entity).is_ok()
    };
    let (old, new): (Vec<_>, Vec<_>) = holders.into_iter().partition(is_old);
    old.into_iter()
        .for_each(|entity| remove_poses(world, entity));
    new.iter().for_each(|&entity| _ = world.despawn(entity));
    new
}

fn revive(world: &mut World, dead: Vec<Entity>) -> Vec<(Entity, Entity)> {
    if dead.is_empty() {
        return Vec::new();
    }
    let taken = BTreeSet::from_iter(world.iter().map(|entity| entity.entity().id()));
    let (displaced, free): (Vec<_>, Vec<_>) = dead
        .into_iter()
        .partition(|entity| taken.contains(&entity.id()));
    free.iter().for_each(|&entity| world.spawn_at(entity, ()));
    let same = free.into_iter().map(|entity| (entity, entity));
    let others = displaced.into_iter().map(|old| (old, world.spawn(())));
    same.chain(others).collect()
}
