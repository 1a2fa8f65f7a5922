//! Saving the scene and towline's components with serde, and loading them into another world.

use std::collections::BTreeSet;

use hecs::{Entity, World};
use serde::Serialize;
use serde::de::DeserializeOwned;
use towline::{CustomDriver, Error, Model, NodeId, Scene};
use towline_host::{Parts, Rows, chosen, model_among};

use crate::mirror::{Revisions, Tracked};
use crate::settings::{Setting, kinds, rewrite};
use crate::{LocalPose, Towline};

/// What [`Towline::save`] makes.
pub type SavedWorld = towline_host::SavedWorld<Entity>;

/// What [`Towline::load`] has made of its entities.
pub type Loaded = towline_host::Loaded<Entity>;

/// Gives some of a list of entities, whose nodes are in the scene, a component each with its entities
/// mapped, and takes it from the others.
pub(crate) type Decoded =
    Box<dyn FnOnce(&mut World, &Scene, &[(Entity, NodeId)], &mut dyn FnMut(Entity) -> Entity)>;

pub(crate) trait Saveable: Setting + Serialize + DeserializeOwned {}

impl<T: Setting + Serialize + DeserializeOwned> Saveable for T {}

/// How one kind of component is saved.
pub(crate) struct Codec {
    encode: fn(&World, &[Entity], &mut Parts) -> Result<(), Error>,
    decode: fn(&mut Parts, usize) -> Result<Decoded, Error>,
}

impl Codec {
    /// The scene has the model itself.
    pub(crate) const MODEL: Self = Self {
        encode: |world, entities, parts| {
            let has = |&entity| world.satisfies::<&Model>(entity).then_some(());
            parts.put_rows::<Model, ()>(entities.iter().map(has))
        },
        decode: |parts, count| {
            let rows = parts.take_rows::<Model, ()>(count)?;
            Ok(decoded(rows, |(), scene, node| scene.model(node).cloned()))
        },
    };

    pub(crate) const fn of<T: Saveable>() -> Self {
        Self {
            encode: |world, entities, parts| {
                let own = |&entity| Some(T::clone(&*world.get::<&T>(entity).ok()?));
                parts.put_rows::<T, T>(entities.iter().map(own))
            },
            decode: |parts, count| {
                Ok(decoded(parts.take_rows::<T, T>(count)?, |own, _, _| {
                    Some(own)
                }))
            },
        }
    }
}

/// `live` makes a component of its saved form.
fn decoded<F: 'static, T: Setting>(
    rows: Rows<F>,
    live: fn(F, &Scene, NodeId) -> Option<T>,
) -> Decoded {
    Box::new(move |world, scene, members, map| {
        let mut rows = rows.into_iter().peekable();
        for (at, &(entity, node)) in members.iter().enumerate() {
            let row = rows.next_if(|row| row.0 == at);
            let mut own = row.and_then(|row| live(row.1, scene, node));
            own.iter_mut().for_each(|own| own.map_entities(map));
            rewrite(world, entity, own);
        }
    })
}

/// The entities' components.
pub(crate) fn encode(world: &World, entities: &[Entity]) -> Result<Parts, Error> {
    let mut parts = Parts::default();
    kinds().try_for_each(|kind| (kind.codec.encode)(world, entities, &mut parts))?;
    Ok(parts)
}

/// Takes out the components of `count` entities.
pub(crate) fn decode(parts: &mut Parts, count: usize) -> Result<Vec<Decoded>, Error> {
    kinds()
        .map(|kind| (kind.codec.decode)(parts, count))
        .collect()
}

/// # Saving
impl Towline {
    /// Takes in your edits, and gives the scene and towline's components as data for serde.
    ///
    /// # Errors
    ///
    /// [`Error::BadState`] if a component cannot be encoded.
    pub fn save(&mut self, world: &mut World) -> Result<SavedWorld, Error> {
        self.read_all(world);
        self.write(world);
        let members = Vec::from_iter(self.roster.living(&self.scene));
        let entities = Vec::from_iter(members.iter().map(|record| record.entity));
        let mut parts = encode(world, &entities)?;
        parts.put("ranks", &self.ranks.snapshot(world))?;
        parts.put("missing", &self.missing)?;
        SavedWorld::new(&self.scene, &self.roster, &members, parts)
    }

    /// Replaces the scene with a saved one, after which the same calls give the same
    /// [`digest`](towline::Scene::digest) as in the world that it was saved from.
    ///
    /// `entities` is given each saved handle, and returns your entity for it, or `None` to have one
    /// spawned. `models` has those that [`SavedWorld::models`] lists. Nothing is despawned: see
    /// [`Loaded::others`].
    ///
    /// # Errors
    ///
    /// [`Error::BadState`] if the data is damaged, a model is missing, or `entities` returns a dead
    /// entity or one twice. [`Error::Driver`] if a driver does not fit its type. Nothing has changed.
    pub fn load(
        &mut self,
        world: &mut World,
        saved: &SavedWorld,
        models: &[Model],
        mut entities: impl FnMut(Entity) -> Option<Entity>,
    ) -> Result<Loaded, Error> {
        world.flush();
        let model = |source: &str| model_among(models, source);
        let mut own = saved.open(&self.driver_names, model)?;
        let settings = decode(&mut own.parts, own.nodes.len())?;
        let (ranks, missing) = (own.parts.take("ranks")?, own.parts.take("missing")?);
        own.parts.finish()?;
        let mut cast = chosen(saved.entities(), &mut entities, |own| world.contains(own))?;
        self.scene.restore(&own.scene.snapshot())?;
        self.scene.take_changes().for_each(drop);

        let stand_in = |&old| *cast.entry(old).or_insert_with(|| world.spawn(()));
        let members = Vec::from_iter(saved.entities().iter().map(stand_in));
        let others = release_others(world, &members);
        self.ranks.load(world, &ranks, &cast);
        // A saved handle may be that of an entity here, which it has nothing to do with.
        let mut map = |old| {
            let known = cast.get(&old).copied().or_else(|| entities(old));
            known.unwrap_or(Entity::DANGLING)
        };
        self.roster.restore(&own.roster, |old| cast[&old]);
        (self.missing, self.tracked) = (missing, members.len());
        self.revisions = Revisions::default();
        let members = Vec::from_iter(members.into_iter().zip(own.nodes));
        for &(entity, node) in &members {
            self.put_pose_back(world, entity, node);
        }
        for put in settings {
            put(world, &self.scene, &members, &mut map);
        }
        Ok(Loaded::new(cast, others))
    }

    /// Gives a type of custom driver the name under which it is saved, here and in whatever is loaded later.
    ///
    /// # Errors
    ///
    /// As [`Scene::register_driver`].
    pub fn register_driver<D>(&mut self, name: &str) -> Result<(), Error>
    where
        D: CustomDriver + Serialize + DeserializeOwned,
    {
        self.driver_names.register::<D>(&mut self.scene, name)
    }
}

/// Has all but the `members` read afresh, and returns those of them that have components to read.
fn release_others(world: &mut World, members: &[Entity]) -> Vec<Entity> {
    let members = BTreeSet::from_iter(members);
    let marked = world.query_mut::<Entity>().with::<&Tracked>().into_iter();
    for entity in Vec::from_iter(marked.filter(|entity| !members.contains(entity))) {
        _ = world.remove_one::<Tracked>(entity);
        kinds().for_each(|kind| (kind.forget)(world, entity));
    }
    let mut others = BTreeSet::from_iter(world.query_mut::<Entity>().with::<&LocalPose>());
    others.extend(kinds().flat_map(|kind| (kind.holders)(world)));
    Vec::from_iter(
        others
            .into_iter()
            .filter(|entity| !members.contains(entity)),
    )
}
