//! Snapshots of the scene together with the components that mirror it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use bevy_transform::components::Transform;
use towline::{Error, Keep, NodeId};
use towline_host::Rows;

use crate::global_only::Sheared;
use crate::inbox::Inbox;
use crate::interpolate::{Glides, lift};
use crate::mirror::Outbox;
use crate::models::Models;
use crate::models::skeletons::{self, Task};
use crate::resting::Rest;
use crate::slots::{Roster, Slot};
use crate::sockets::{Wanted, name_of};
use crate::{KINDS, RigInput, Towline, Tracked, edits, origin, read, write};

/// How often observers may answer an event with a command before a snapshot stops listening.
const MOST_ROUNDS: usize = 16;

/// The entity that stands for each of a snapshot's.
pub(crate) type Cast = BTreeMap<Entity, Entity>;

/// What [`Towline::restore`] has spawned and despawned.
pub type Restored = towline_host::Restored<Entity>;

/// The scene at one moment, with the `Transform`, `ChildOf`, `Disabled` and towline components of
/// every [`Tracked`] entity. Your own components, and `Time`, are yours to keep.
#[derive(Clone)]
pub struct TowlineSnapshot {
    scene: towline::Snapshot,
    origin: DVec3,
    roster: Roster,
    memory: Memory,
    nodes: Vec<NodeId>,
    names: Vec<Option<Name>>,
    components: Vec<Kept>,
    tick: Tick,
}

/// What the plugin remembers beside the scene and the roster.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Memory {
    sockets: Wanted,
    models: Models,
    pub(crate) resting: BTreeMap<NodeId, Rest>,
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

    fn name_of(&self, node: NodeId) -> Option<&str> {
        let name = self.names[self.nodes.binary_search(&node).ok()?].as_ref();
        name.map(Name::as_str)
    }
}

/// The components of one type that some of a list of entities have. Calling it gives them to the
/// entities that stand for those, and takes them from the others.
pub(crate) type Kept =
    Arc<dyn Fn(&mut World, &[Option<Entity>], &mut dyn EntityMapper) + Send + Sync>;

/// `same` tells that a component need not be written.
pub(crate) fn keep<T: Component + Clone>(
    world: &World,
    entities: &[Entity],
    same: fn(&T, &T) -> bool,
) -> Kept {
    let row = |(index, &entity)| Some((index, world.get::<T>(entity)?.clone()));
    kept(entities.iter().enumerate().filter_map(row).collect(), same)
}

pub(crate) fn kept<T: Component + Clone>(rows: Rows<T>, same: fn(&T, &T) -> bool) -> Kept {
    Arc::new(move |world, entities, mut map| {
        let mut rows = rows.iter().peekable();
        for (index, &entity) in entities.iter().enumerate() {
            let row = rows.next_if(|row| row.0 == index);
            let Some(Ok(mut entity)) = entity.map(|entity| world.get_entity_mut(entity)) else {
                continue;
            };
            if let Some((_, mut then)) = row.cloned() {
                T::map_entities(&mut then, &mut map);
                if entity.get().is_none_or(|now| !same(now, &then)) {
                    entity.insert(then);
                }
            } else if entity.contains::<T>() {
                entity.remove::<T>();
            }
        }
    })
}

pub(crate) fn failure(cause: impl fmt::Display) -> Error {
    Error::Rollback(cause.to_string())
}

pub(crate) fn require_plugin(world: &World) -> Result<(), Error> {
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
        catch_up(world)?;
        let tick = world.increment_change_tick();
        let own = world.resource::<Self>();
        let living = own.roster.living(&own.scene);
        let (nodes, entities): (_, Vec<_>) = living.map(|slot| (slot.node, slot.entity)).unzip();
        let mut components = Vec::from_iter(KINDS.iter().map(|kind| (kind.keep)(world, &entities)));
        components.push(keep(world, &entities, ChildOf::eq));
        components.push(keep(world, &entities, Transform::eq));
        components.push(keep::<Disabled>(world, &entities, |_, _| true));
        let names = entities.iter().map(|&entity| world.get(entity).cloned());
        Ok(TowlineSnapshot {
            scene: own.scene.snapshot(),
            origin: own.zero.0,
            roster: own.roster.clone(),
            memory: own.memory(),
            nodes,
            names: names.collect(),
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
        let exists = |entity| world.get_entity(entity).is_ok();
        let mut cast = own.successors.find(members.clone(), respawned, exists)?;
        own.match_bones(world, snapshot, &mut cast);
        lift(world);
        origin::shift(world, snapshot.origin);
        let revived = revive(world, snapshot, &cast);
        cast.extend(revived.iter().copied());
        let newcomers = dismiss_newcomers(world, snapshot, &cast);

        let entities = Vec::from_iter(members.map(|old| cast.get(&old).copied()));
        let mut map = EntityHashMap::from_iter(cast.iter().map(|(&old, &new)| (old, new)));
        for put_back in &snapshot.components {
            put_back(world, &entities, &mut map);
        }
        // Only now, or they would take along the older entities that had become their children.
        for &entity in &newcomers {
            _ = world.try_despawn(entity);
        }
        forget_edits(world)?;
        world.resource_scope(|world, mut own: Mut<Self>| {
            own.scene.restore(&snapshot.scene)?;
            let exists = |entity| world.get_entity(entity).is_ok();
            own.successors.remember(&cast, exists);
            let now = |old| *cast.get(&old).unwrap_or(&old);
            own.roster.restore(&snapshot.roster, now);
            own.resume(world, snapshot.memory.clone(), &snapshot.nodes);
            Ok::<_, Error>(())
        })?;
        Ok(Restored::new(revived, newcomers))
    }

    /// Adds to the `cast` the bones of models that have been respawned.
    fn match_bones(&self, world: &World, snapshot: &TowlineSnapshot, cast: &mut Cast) {
        let mut taken = EntityHashSet::from_iter(cast.values().copied());
        for ((model, name), search) in &snapshot.memory.sockets {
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

    pub(crate) fn memory(&self) -> Memory {
        Memory {
            sockets: self.sockets.clone(),
            models: self.models.clone(),
            resting: self.resting.clone(),
        }
    }

    /// Goes on from a scene and a roster that have been put back, in which the `members` had entities.
    pub(crate) fn resume(&mut self, world: &World, memory: Memory, members: &[NodeId]) {
        self.scene.take_changes().for_each(drop);
        (self.sockets, self.models, self.resting) = (memory.sockets, memory.models, memory.resting);
        self.models.is_stale = true;
        self.bound.clear();
        if self.jumped.is_some() {
            let is_bare = |&node: &NodeId| self.roster.get(node).is_none();
            self.moved_bare = self.scene.nodes().filter(is_bare).collect();
        }
        self.outbox = Outbox::default();
        self.nodes.clear();
        let entity_of = |&node| Some((self.roster.last_entity(node)?, node));
        let (living, dead): (Vec<_>, Vec<_>) = (members.iter().filter_map(entity_of))
            .partition(|&(entity, _)| world.get_entity(entity).is_ok());
        for &(entity, node) in &living {
            self.set_node(entity, node);
        }
        for (entity, node) in dead {
            if self.scene.contains(node) {
                self.bury(world, entity, node);
            }
        }
        for (_, node) in living {
            let frame = self.roster.get(node).and_then(|slot| slot.host.frame);
            self.stand_in_frame(node, frame);
        }
    }

    /// Notes the `ChildOf` parent that a node's entity has come back with. If that was a bone whose
    /// entity has not, its `Transform` is in the world.
    pub(crate) fn stand_in_frame(&mut self, node: NodeId, frame: Option<NodeId>) {
        let is_lost =
            self.scene.contains(node) && frame.is_some_and(|frame| self.entity(frame).is_none());
        if let Some(slot) = self.roster.get_mut(node) {
            slot.host.frame = frame;
            // A `Model`'s bone is still there, to be ridden by its name.
            slot.host.attached |= is_lost && self.scene.parent(node) == frame && !slot.host.is_bone;
        }
        if is_lost {
            self.set_frame(node, None, Keep::World);
        }
    }
}

/// Takes in edits and commands, and writes what they do.
pub(crate) fn catch_up(world: &mut World) -> Result<(), Error> {
    require_plugin(world)?;
    for _ in 0..MOST_ROUNDS {
        read::read(world)
            .and_then(|()| write::write(world))
            .map_err(failure)?;
        if world.resource::<Inbox>().notes.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Takes all that has been done to the world for the plugin's own work.
pub(crate) fn forget_edits(world: &mut World) -> Result<(), Error> {
    world.flush();
    // A `Transform` that is as it was may have had another shear.
    let mut sheared = world.query_filtered::<&mut Transform, Sheared>();
    sheared
        .iter_mut(world)
        .for_each(|mut own| own.set_changed());
    read::note_edits(world)
        .and_then(|()| edits::skip(world))
        .map_err(failure)?;
    skeletons::run(world, Task::Forget);
    *world.resource_mut() = Inbox::default();
    let mut glides = world.resource_mut::<Glides>();
    glides.moving.clear();
    glides.offsets.clear();
    Ok(())
}

/// Spawns the dead, but for the insides of models, which are Bevy's to spawn.
fn revive(world: &mut World, snapshot: &TowlineSnapshot, cast: &Cast) -> Vec<(Entity, Entity)> {
    let mut revived = Vec::new();
    for (slot, name) in snapshot.members().zip(&snapshot.names) {
        let is_bone = slot.host.is_only_named && slot.host.frame.is_some();
        if !is_bone && !cast.contains_key(&slot.entity) {
            let entity = match name {
                Some(name) => world.spawn(name.clone()),
                None => world.spawn_empty(),
            };
            revived.push((slot.entity, entity.id()));
        }
    }
    revived
}

/// Takes towline's components from the entities that are not in the `cast`, and returns those of
/// them that are to be despawned.
fn dismiss_newcomers(world: &mut World, snapshot: &TowlineSnapshot, cast: &Cast) -> Vec<Entity> {
    let (leaving, now) = (leaving(world, cast), world.read_change_tick());
    let is_new = |&entity: &Entity| {
        let spawned = world.entity(entity).spawn_tick();
        has_own_components(world, entity) && spawned.is_newer_than(snapshot.tick, now)
    };
    let (new, old): (Vec<_>, Vec<_>) = leaving.into_iter().partition(is_new);
    strip(world, &old);
    new
}

/// The tracked entities that are not in the `cast`, in ascending order.
pub(crate) fn leaving(world: &mut World, cast: &Cast) -> Vec<Entity> {
    let staying = EntityHashSet::from_iter(cast.values().copied());
    let mut tracked = world.query_filtered::<Entity, (With<Tracked>, Allow<Disabled>)>();
    let mut leaving = Vec::from_iter(tracked.iter(world));
    leaving.retain(|entity| !staying.contains(entity));
    leaving.sort_unstable();
    leaving
}

/// Whether the game has given the entity any of towline's components.
pub(crate) fn has_own_components(world: &World, entity: Entity) -> bool {
    let held = KINDS.iter().filter(|kind| (kind.is_on)(world, entity));
    // An entity that was only named has the mark, and that alone is not the game's doing.
    let slot = world.resource::<Towline>().slot(entity);
    let is_only_named = slot.is_some_and(|slot| slot.host.is_only_named);
    held.count() > usize::from(is_only_named) + usize::from(world.get::<RigInput>(entity).is_some())
}

/// Takes towline's components from the entities.
pub(crate) fn strip(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            KINDS.iter().for_each(|kind| (kind.remove)(&mut entity));
        }
    }
}
