//! Snapshots of the scene together with the components that mirror it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use towline::{Error, NodeId};
use towline_host::Roster;

use crate::global_only::{end_bypasses, resume_bypasses};
use crate::inbox::Inbox;
use crate::interpolate::{Glides, lift};
use crate::mirror::Outbox;
use crate::sockets::{Wanted, name_of};
use crate::table::{Shown, Slot};
use crate::{KINDS, Towline, Tracked, edits, read, write};

/// How often observers may answer an event with a command before a snapshot stops listening.
const MOST_ROUNDS: usize = 16;

/// What [`Towline::restore`] has spawned and despawned.
pub type Restored = towline_host::Restored<Entity>;

/// The scene at one moment, with the `Transform`, `ChildOf`, `Disabled` and towline components of
/// every [`Tracked`] entity. Your own components, and `Time`, are yours to keep.
#[derive(Clone)]
pub struct TowlineSnapshot {
    scene: towline::Snapshot,
    roster: Roster<Entity, Shown>,
    sockets: Wanted,
    nodes: Vec<NodeId>,
    names: Vec<Option<Name>>,
    components: Vec<Arc<dyn Kept>>,
    tick: Tick,
}

impl fmt::Debug for TowlineSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("TowlineSnapshot");
        fields
            .field("entities", &self.nodes.len())
            .finish_non_exhaustive()
    }
}

impl TowlineSnapshot {
    fn members(&self) -> impl Iterator<Item = &Slot> + Clone {
        self.nodes.iter().filter_map(|&node| self.roster.get(node))
    }
}

/// The components of one type that some of a list of entities have.
pub(crate) trait Kept: Send + Sync {
    /// Gives them to `entities`, which stand for that list, and takes them from the others.
    fn put_back(
        &self,
        world: &mut World,
        entities: &[Option<Entity>],
        map: &mut EntityHashMap<Entity>,
    );
}

/// The values with their places in the list, and how to tell that one need not be written.
struct Rows<T>(Vec<(usize, T)>, fn(&T, &T) -> bool);

fn rows<T: Component + Clone>(
    world: &World,
    entities: &[Entity],
    same: fn(&T, &T) -> bool,
) -> Arc<dyn Kept> {
    let value = |(index, &entity)| Some((index, world.get::<T>(entity)?.clone()));
    Arc::new(Rows(
        entities.iter().enumerate().filter_map(value).collect(),
        same,
    ))
}

pub(crate) fn keep<T: Component + Clone + PartialEq>(
    world: &World,
    entities: &[Entity],
) -> Arc<dyn Kept> {
    rows(world, entities, T::eq)
}

impl<T: Component + Clone> Kept for Rows<T> {
    fn put_back(
        &self,
        world: &mut World,
        entities: &[Option<Entity>],
        map: &mut EntityHashMap<Entity>,
    ) {
        let Self(rows, same) = self;
        let mut rows = rows.iter().peekable();
        for (index, &entity) in entities.iter().enumerate() {
            let mut value = rows.next_if(|row| row.0 == index).map(|row| row.1.clone());
            let Some(mut entity) = entity.and_then(|entity| world.get_entity_mut(entity).ok())
            else {
                continue;
            };
            value
                .iter_mut()
                .for_each(|value| T::map_entities(value, map));
            match (value, entity.get::<T>()) {
                (Some(then), now) if now.is_none_or(|now| !same(now, &then)) => {
                    _ = entity.insert(then)
                }
                (None, Some(_)) => _ = entity.remove::<T>(),
                _ => {}
            }
        }
    }
}

fn failure(cause: impl fmt::Display) -> Error {
    Error::Rollback(cause.to_string())
}

fn require_plugin(world: &World) -> Result<(), Error> {
    match world.contains_resource::<Towline>() {
        true => Ok(()),
        false => Err(failure("it has no TowlinePlugin")),
    }
}

/// # Rollback
///
/// These take the world, so call them from an exclusive system or a command.
impl Towline {
    /// Takes in your edits and commands, and copies the scene and its entities' components.
    ///
    /// # Errors
    ///
    /// [`Error::Rollback`] without the plugin.
    pub fn snapshot(world: &mut World) -> Result<TowlineSnapshot, Error> {
        require_plugin(world)?;
        lift(world);
        for _ in 0..MOST_ROUNDS {
            read::read(world)
                .and_then(|()| write::write(world))
                .map_err(failure)?;
            if world.resource::<Inbox>().notes.is_empty() {
                break;
            }
        }
        let tick = world.increment_change_tick();
        let own = world.resource::<Self>();
        let living = own
            .table
            .roster
            .records()
            .filter(|slot| own.scene.contains(slot.node));
        let (nodes, entities): (_, Vec<_>) = living.map(|slot| (slot.node, slot.entity)).unzip();
        let mut components = Vec::from_iter(KINDS.iter().map(|kind| (kind.keep)(world, &entities)));
        components.push(keep::<ChildOf>(world, &entities));
        components.push(keep::<Transform>(world, &entities));
        components.push(rows::<Disabled>(world, &entities, |_, _| true));
        Ok(TowlineSnapshot {
            scene: own.scene.snapshot(),
            roster: own.table.roster.clone(),
            sockets: own.sockets.clone(),
            nodes,
            names: entities
                .iter()
                .map(|&entity| world.get(entity).cloned())
                .collect(),
            components,
            tick,
        })
    }

    /// Goes back to a snapshot, after which the same edits and steps give the same
    /// [`digest`](towline::Scene::digest). Edits and commands that have not been read are dropped.
    ///
    /// An entity that has died since is spawned again, with its `Name` and what the snapshot holds.
    /// A model's bone is not, and what is attached to it goes to the one that has its name now. An entity that has
    /// been spawned since is despawned if you gave it a towline component; an older one only loses them.
    ///
    /// # Errors
    ///
    /// [`Error::Rollback`] without the plugin.
    pub fn restore(world: &mut World, snapshot: &TowlineSnapshot) -> Result<Restored, Error> {
        Self::restore_with(world, snapshot, |entity| entity)
    }

    /// [`restore`](Self::restore) for a game that has respawned entities itself: `respawned` is given
    /// each entity of the snapshot, and returns what it is now. Bones are matched by name.
    ///
    /// # Errors
    ///
    /// [`Error::Rollback`] without the plugin, or if two lead to one entity. Nothing has changed.
    pub fn restore_with(
        world: &mut World,
        snapshot: &TowlineSnapshot,
        respawned: impl FnMut(Entity) -> Entity,
    ) -> Result<Restored, Error> {
        require_plugin(world)?;
        world.flush();
        let own = world.resource::<Self>();
        let members = snapshot.members().map(|slot| slot.entity);
        let mut cast = own.successors.find(members, respawned, |entity| {
            world.get_entity(entity).is_ok()
        })?;
        own.match_bones(world, snapshot, &mut cast);
        lift(world);
        end_bypasses(world, |now| {
            let then = snapshot
                .roster
                .get(now.node)
                .filter(|then| then.host.is_bypassed);
            then.is_none_or(|then| cast.get(&then.entity) != Some(&now.entity))
        });
        let revived = revive(world, snapshot, &cast);
        cast.extend(revived.iter().copied());
        let newcomers = dismiss_newcomers(world, snapshot, &cast);

        let entities = Vec::from_iter(
            snapshot
                .members()
                .map(|slot| cast.get(&slot.entity).copied()),
        );
        let mut map = EntityHashMap::from_iter(cast.iter().map(|(&old, &new)| (old, new)));
        for kept in &snapshot.components {
            kept.put_back(world, &entities, &mut map);
        }
        // Only now, or they would take along the older entities that had become their children.
        for &entity in &newcomers {
            _ = world.try_despawn(entity);
        }
        world.flush();
        read::note_edits(world)
            .and_then(|()| edits::skip(world))
            .map_err(failure)?;
        *world.resource_mut() = Inbox::default();
        if let Some(mut glides) = world.get_resource_mut::<Glides>() {
            glides.clear();
        }
        world.resource_scope(|world, mut own: Mut<Self>| own.resume(world, snapshot, &cast))?;
        resume_bypasses(world);
        Ok(Restored::new(revived, newcomers))
    }

    /// Adds to the `cast` the bones of models that have been respawned.
    fn match_bones(
        &self,
        world: &World,
        snapshot: &TowlineSnapshot,
        cast: &mut BTreeMap<Entity, Entity>,
    ) {
        let mut taken = EntityHashSet::from_iter(cast.values().copied());
        for ((model, name), search) in &snapshot.sockets {
            let old_model = snapshot.roster.last_entity(*model);
            let new_model = old_model.and_then(|old| cast.get(&old).filter(|&&new| new != old));
            let mut new = new_model.and_then(|&model| self.find_bone(world, model, name));
            let mut old = search.bone.and_then(|bone| snapshot.roster.get(bone));
            while let (Some(slot), Some(entity)) = (old, new)
                && !cast.contains_key(&slot.entity)
                && snapshot.name_of(slot.node) == name_of(world, entity)
                && taken.insert(entity)
            {
                cast.insert(slot.entity, entity);
                old = slot.host.frame.and_then(|frame| snapshot.roster.get(frame));
                new = world.get(entity).map(ChildOf::parent);
            }
        }
    }

    fn resume(
        &mut self,
        world: &World,
        snapshot: &TowlineSnapshot,
        cast: &BTreeMap<Entity, Entity>,
    ) -> Result<(), Error> {
        self.scene.restore(&snapshot.scene)?;
        self.scene.take_changes().for_each(drop);
        self.sockets.clone_from(&snapshot.sockets);
        self.outbox = Outbox::default();
        self.successors
            .remember(cast, |entity| world.get_entity(entity).is_ok());
        self.table.roster.clone_from(&snapshot.roster);
        for slot in self.table.roster.records_mut() {
            slot.entity = *cast.get(&slot.entity).unwrap_or(&slot.entity);
        }
        let scene = &self.scene;
        self.table
            .reindex(|slot| scene.contains(slot.node) && world.get_entity(slot.entity).is_ok());
        for slot in snapshot
            .members()
            .filter(|slot| !cast.contains_key(&slot.entity))
        {
            if self.scene.contains(slot.node) {
                self.bury(world, slot.entity, slot.node);
            }
        }
        self.leave_lost_frames();
        Ok(())
    }

    /// What was `ChildOf` a bone that has not come back needs its `Transform` in the world.
    fn leave_lost_frames(&mut self) {
        let mut orphans = Vec::new();
        for slot in self.table.roster.records_mut() {
            if self.scene.contains(slot.node)
                && slot
                    .host
                    .frame
                    .take_if(|frame| !self.scene.contains(*frame))
                    .is_some()
            {
                orphans.push(slot.node);
            }
        }
        orphans
            .into_iter()
            .for_each(|node| self.table.roster.relink(node));
    }
}

impl TowlineSnapshot {
    fn name_of(&self, node: NodeId) -> Option<&str> {
        let name = self.names[self.nodes.binary_search(&node).ok()?].as_ref();
        name.map(Name::as_str)
    }
}

/// Spawns the dead, but for the insides of models, which are Bevy's to spawn.
fn revive(
    world: &mut World,
    snapshot: &TowlineSnapshot,
    cast: &BTreeMap<Entity, Entity>,
) -> Vec<(Entity, Entity)> {
    let is_wanted = |slot: &Slot| {
        let is_bone = slot.host.is_only_named && slot.host.frame.is_some();
        !is_bone && !cast.contains_key(&slot.entity)
    };
    let dead = snapshot
        .members()
        .zip(&snapshot.names)
        .filter(|(slot, _)| is_wanted(slot));
    let spawn = |(slot, name): (&Slot, &Option<Name>)| match name {
        Some(name) => (slot.entity, world.spawn(name.clone()).id()),
        None => (slot.entity, world.spawn_empty().id()),
    };
    dead.map(spawn).collect()
}

/// Takes towline's components from the entities that are not in the `cast`, and returns those of
/// them that are to be despawned.
fn dismiss_newcomers(
    world: &mut World,
    snapshot: &TowlineSnapshot,
    cast: &BTreeMap<Entity, Entity>,
) -> Vec<Entity> {
    let staying = EntityHashSet::from_iter(cast.values().copied());
    let mut tracked = world.query_filtered::<Entity, (With<Tracked>, Allow<Disabled>)>();
    let mut leaving = Vec::from_iter(
        tracked
            .iter(world)
            .filter(|entity| !staying.contains(entity)),
    );
    leaving.sort_unstable();
    let (own, now) = (world.resource::<Towline>(), world.read_change_tick());
    let is_new = |&entity: &Entity| {
        let slot = own.node(entity).and_then(|node| own.table.slot(node));
        let held = KINDS.iter().filter(|kind| (kind.is_on)(world, entity));
        // A recruit has the mark, and that alone is not the game's doing.
        let was_given =
            held.count() > usize::from(slot.is_some_and(|slot| slot.host.is_only_named));
        was_given
            && world
                .entity(entity)
                .spawn_tick()
                .is_newer_than(snapshot.tick, now)
    };
    let (new, old): (Vec<_>, Vec<_>) = leaving.into_iter().partition(is_new);
    for entity in old {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            KINDS.iter().for_each(|kind| (kind.remove)(&mut entity));
        }
    }
    new
}
