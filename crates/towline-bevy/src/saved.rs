//! Saving the scene and towline's components with serde, and loading them into another world.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_math::DVec3;
use bevy_transform::components::Transform;
use serde::de::DeserializeOwned;
use towline::{CustomDriver, Error};
use towline_host::{Parts, chosen, damaged};

use crate::fields::*;
use crate::interpolate::lift;
use crate::links::above;
use crate::rollback::{self, Cast, Kept, Memory, failure, kept};
use crate::slots::{Shown, Slot};
use crate::sockets::name_of;
use crate::{KINDS, Model, origin, write};

/// What [`Towline::save`] makes.
pub type SavedWorld = towline_host::SavedWorld<Entity>;

/// What [`Towline::load`] has made of its entities.
pub type Loaded = towline_host::Loaded<Entity>;

type Opened = towline_host::Opened<Entity, Shown>;

/// How one kind of component is saved.
#[derive(Clone, Copy)]
pub(crate) struct Codec {
    encode: fn(&World, &[Entity], &mut Parts) -> Outcome,
    decode: fn(&mut Parts, usize) -> Result<Kept, Error>,
}

impl Codec {
    pub(crate) const fn of<T: Component + Clone + PartialEq + Serialize + DeserializeOwned>() -> Self
    {
        Self {
            encode: |world, entities, parts| {
                parts.put_rows::<T, &T>(entities.iter().map(|&entity| world.get(entity)))
            },
            decode: |parts, count| Ok(kept(parts.take_rows::<T, T>(count)?, T::eq)),
        }
    }
}

/// The saved components of a list of entities, but for their links and `Transform`.
pub(crate) struct Components {
    kept: Vec<Kept>,
    names: BTreeMap<usize, String>,
}

impl Components {
    pub(crate) fn encode(world: &World, entities: &[Entity], parts: &mut Parts) -> Outcome {
        let mut codecs = KINDS.iter().filter_map(|kind| kind.codec);
        codecs.try_for_each(|codec| (codec.encode)(world, entities, parts))?;
        parts.put_rows::<Name, &str>(entities.iter().map(|&entity| name_of(world, entity)))?;
        let is_disabled = |&entity| has::<Disabled>(world, entity).then_some(());
        parts.put_rows::<Disabled, ()>(entities.iter().map(is_disabled))
    }

    pub(crate) fn decode(parts: &mut Parts, count: usize) -> Result<Self, Error> {
        let codecs = KINDS.iter().filter_map(|kind| kind.codec);
        let all = codecs.map(|codec| (codec.decode)(parts, count));
        let mut all = all.collect::<Result<Vec<_>, _>>()?;
        let disabled = parts.take_rows::<Disabled, ()>(count)?.into_iter();
        all.push(kept(
            disabled.map(|(at, ())| (at, Disabled)).collect(),
            |_, _| true,
        ));
        let names = parts
            .take_rows::<Name, String>(count)?
            .into_iter()
            .collect();
        Ok(Self { kept: all, names })
    }

    /// Spawns the entity at this place in the list, with its name alone.
    pub(crate) fn spawn(&self, world: &mut World, at: usize) -> Entity {
        match self.names.get(&at) {
            Some(name) => world.spawn(Name::new(name.clone())).id(),
            None => world.spawn_empty().id(),
        }
    }

    pub(crate) fn put(
        &self,
        world: &mut World,
        entities: &[Option<Entity>],
        map: &mut dyn EntityMapper,
    ) {
        self.kept.iter().for_each(|put| put(world, entities, map));
    }
}

/// The entities that stand for saved ones. A saved handle may be that of an entity here, which it
/// has nothing to do with, so one that is not known becomes a dead one.
pub(crate) struct StandIns<'a, F>(pub(crate) &'a Cast, pub(crate) F);

impl<F: FnMut(Entity) -> Option<Entity>> EntityMapper for StandIns<'_, F> {
    fn get_mapped(&mut self, saved: Entity) -> Entity {
        let known = self.0.get(&saved).copied().or_else(|| self.1(saved));
        known.unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

/// # Saving
///
/// These take the world, so call them from an exclusive system or a command.
impl Towline {
    /// Takes in your edits and commands, and gives the scene and the components of every [`Tracked`]
    /// entity as data for serde: towline's own, `Transform`, `ChildOf`, `Disabled` and `Name`.
    ///
    /// # Errors
    ///
    /// [`Error::Rollback`] without the plugin.
    pub fn save(world: &mut World) -> Result<SavedWorld, Error> {
        rollback::catch_up(world)?;
        let own = world.resource::<Self>();
        // A bone is the model's, and any world binds its own entity to it.
        let members = own.roster.living(&own.scene);
        let members = Vec::from_iter(members.filter(|slot| !slot.host.is_bone));
        let entities = Vec::from_iter(members.iter().map(|slot| slot.entity));
        let mut parts = Parts::default();
        Components::encode(world, &entities, &mut parts)?;
        let is_loaded_by_bevy = |slot: &&&Slot| {
            let mut above = above(world, slot.entity);
            slot.host.is_only_named && above.any(|entity| own.is_model(world, entity))
        };
        let inner = members.iter().filter(is_loaded_by_bevy);
        parts.put("inner", &Vec::from_iter(inner.map(|slot| slot.node)))?;
        parts.put("origin", &own.zero.0)?;
        parts.put("memory", &own.memory())?;
        // Only a scene can encode custom drivers.
        let mut scene = Cow::Borrowed(&own.scene);
        for (&node, rest) in &own.resting {
            scene.to_mut().return_drivers(node, rest.drivers.clone());
        }
        SavedWorld::new(&scene, &own.roster, &members, parts)
    }

    /// Replaces the scene with a saved one, after which the same edits and steps give the same
    /// [`digest`](towline::Scene::digest) as in the world that it was saved from.
    ///
    /// `entities` is given each saved handle, and returns your entity for it, or `None` to have one
    /// spawned. Nothing is despawned: see [`Loaded::others`]. The insides of a scene that Bevy has
    /// spawned are matched by name, now or when they appear. Each of [`SavedWorld::files`] must be
    /// a loaded `ModelAsset`, or among `models`. Commands that have not been read are dropped.
    ///
    /// # Errors
    ///
    /// [`Error::BadState`] if the data is damaged, a model is missing, or `entities` returns a dead
    /// entity or one twice. [`Error::Driver`] if a driver does not fit its type, and
    /// [`Error::Rollback`] without the plugin. Nothing has changed.
    pub fn load(
        world: &mut World,
        saved: &SavedWorld,
        models: &[towline::Model],
        mut entities: impl FnMut(Entity) -> Option<Entity>,
    ) -> Result<Loaded, Error> {
        rollback::require_plugin(world)?;
        world.flush();
        let model = |source: &str| crate::models::find(world, models, source);
        let mut own: Opened = saved.open(&world.resource::<Self>().driver_names, model)?;
        let (count, parts) = (own.nodes.len(), &mut own.parts);
        let mut components = Components::decode(parts, count)?;
        let inner: BTreeSet<NodeId> = parts.take("inner")?;
        let zero = origin::checked(parts.take::<DVec3>("origin")?).map_err(damaged)?;
        let mut memory: Memory = parts.take("memory")?;
        std::mem::take(parts).finish()?;
        let downward = parents_first(&own)?;
        let exists = |entity| world.get_entity(entity).is_ok();
        let mut cast = chosen(saved.entities(), &mut entities, exists)?;

        lift(world);
        origin::shift(world, zero);
        let mut taken = EntityHashSet::from_iter(cast.values().copied());
        let places = BTreeMap::from_iter(own.nodes.iter().copied().zip(0..));
        for slot in downward {
            if cast.contains_key(&slot.entity) {
                continue;
            }
            let at = places[&slot.node];
            let name = components.names.get(&at).map(String::as_str);
            let parent = parent_of(&own, slot).and_then(|parent| cast.get(&parent));
            let siblings = parent.and_then(|&parent| world.get::<Children>(parent));
            let is_it = |&part: &Entity| name_of(world, part) == name && taken.insert(part);
            let siblings = siblings.filter(|_| slot.host.is_only_named);
            let found = siblings.into_iter().flatten().copied().find(is_it);
            let spawn = || (!inner.contains(&slot.node)).then(|| components.spawn(world, at));
            cast.extend(found.or_else(spawn).map(|entity| (slot.entity, entity)));
        }

        let leaving = rollback::leaving(world, &cast);
        let mut others = leaving.clone();
        others.retain(|&entity| rollback::has_own_components(world, entity));
        let theirs = Vec::from_iter(KINDS.iter().map(|kind| (kind.keep)(world, &others)));
        rollback::strip(world, &leaving);

        components.kept.extend(placing(&own, &cast));
        let members = Vec::from_iter(saved.entities().iter().map(|old| cast.get(old).copied()));
        components.put(world, &members, &mut StandIns(&cast, &mut entities));
        for (&node, &entity) in own.nodes.iter().zip(&members) {
            if let Some((entity, model)) = entity.zip(own.scene.model(node)) {
                Model::adopt(world, entity, model);
            }
        }
        for (&node, rest) in &mut memory.resting {
            rest.drivers = own.scene.take_drivers(node);
        }
        rollback::forget_edits(world)?;
        world.resource_scope(|world, mut towline: Mut<Self>| {
            towline.scene.restore(&own.scene.snapshot())?;
            let now = |old| cast.get(&old).copied().unwrap_or(Entity::PLACEHOLDER);
            towline.roster.restore(&own.roster, now);
            towline.resume(world, memory, &own.nodes);
            for &node in &own.nodes {
                towline.roster.relink(node);
                towline.resume_model(world, node);
            }
            Ok::<_, Error>(())
        })?;
        // The links are written from the scene.
        write::write(world).map_err(failure)?;
        let rejoining = Vec::from_iter(others.iter().copied().map(Some));
        theirs
            .iter()
            .for_each(|put| put(world, &rejoining, &mut ()));
        world.flush();
        Ok(Loaded::new(cast, others))
    }

    /// Gives a type of custom driver the name under which it is saved, here and in whatever is loaded later.
    ///
    /// # Errors
    ///
    /// As [`Scene::register_driver`](towline::Scene::register_driver).
    pub fn register_driver<D>(&mut self, name: &str) -> Result<(), Error>
    where
        D: CustomDriver + Serialize + DeserializeOwned,
    {
        self.driver_names.register::<D>(&mut self.scene, name)
    }
}

/// The saved entity that a slot's is `ChildOf`.
fn parent_of(own: &Opened, slot: &Slot) -> Option<Entity> {
    own.roster.last_entity(slot.host.frame?)
}

/// The slots, each after that of its `ChildOf` parent.
fn parents_first(own: &Opened) -> Result<Vec<&Slot>, Error> {
    // By each node, the one whose climb has passed it.
    let (mut order, mut passed) = (Vec::new(), BTreeMap::new());
    for &start in &own.nodes {
        let (first, mut next) = (order.len(), own.roster.get(start));
        while let Some(slot) = next {
            match passed.get(&slot.node) {
                Some(&by) if by == start => {
                    return Err(damaged(format!("entity {} is its own child", slot.entity)));
                }
                Some(_) => break,
                None => _ = passed.insert(slot.node, start),
            }
            order.push(slot);
            next = slot.host.frame.and_then(|frame| own.roster.get(frame));
        }
        order[first..].reverse();
    }
    Ok(order)
}

/// The `ChildOf` and the `Transform` of each saved entity, which the roster holds.
fn placing(own: &Opened, cast: &Cast) -> [Kept; 2] {
    let slots = || {
        (own.nodes.iter().enumerate()).filter_map(|(at, &node)| Some((at, own.roster.get(node)?)))
    };
    let link = |(at, slot)| {
        let parent = parent_of(own, slot).filter(|parent| cast.contains_key(parent))?;
        Some((at, ChildOf(parent)))
    };
    let posed = slots().filter(|(_, slot)| own.scene.local(slot.node).is_some());
    [
        kept(slots().filter_map(link).collect(), ChildOf::eq),
        // One that is as it was has another node, which interpolation must hear of.
        kept::<Transform>(
            posed.map(|(at, slot)| (at, slot.host.seen)).collect(),
            |_, _| false,
        ),
    ]
}
