//! A host's whole state as data for serde, and who stands for its entities in another world.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use towline::{CustomDriver, Error, Model, NodeId, SavedScene, Scene};

use crate::layers::Player;
use crate::parts::{Parts, VERSION, check_version, damaged};
use crate::{Handler, Record, Roster};

/// The scene and towline's components as data for serde, from which another world goes on bit for bit.
///
/// Any format will do that keeps every bit: see [`SavedScene`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedWorld<E> {
    version: u32,
    entities: Vec<E>,
    models: Vec<String>,
    scene: SavedScene,
    parts: Parts,
}

impl<E> SavedWorld<E> {
    /// Its entities, by their handles in the world that it was saved from.
    pub fn entities(&self) -> &[E] {
        &self.entities
    }

    /// The [`source`](Model::source) of each model that loading it needs.
    pub fn models(&self) -> impl Iterator<Item = &str> {
        self.models.iter().map(String::as_str)
    }

    /// The files that those models are made of, each once. They are more where a model has further clips.
    pub fn files(&self) -> Vec<String> {
        let mut files = BTreeSet::new();
        for (own, further) in self.models().map(towline::model::ClipsFrom::split) {
            files.insert(own.to_owned());
            files.extend(further.into_iter().map(|file| file.source));
        }
        Vec::from_iter(files)
    }

    /// Its scene alone, to find a desync with.
    ///
    /// # Errors
    ///
    /// [`Error::BadState`] if it is damaged, or one of its models is not among `models`.
    pub fn scene(&self, models: &[Model]) -> Result<Scene, Error> {
        self.scene_with(|source| model_among(models, source))
    }

    fn scene_with(&self, mut model: impl FnMut(&str) -> Option<Model>) -> Result<Scene, Error> {
        let load = |source: &str| model(source).ok_or_else(|| "it has not been loaded".into());
        self.scene.clone().into_scene(load)
    }
}

/// The model of this source. One with further clips is made anew if only its files are there.
pub fn model_among(models: &[Model], source: &str) -> Option<Model> {
    let find = |source: &str| models.iter().find(|own| own.source() == source).cloned();
    find(source).or_else(|| Model::from_source(source, &mut |file| Ok(find(file).ok_or("")?)).ok())
}

/// The sources of the nodes' models, each once.
pub(crate) fn sources(scene: &Scene, nodes: impl Iterator<Item = NodeId>) -> Vec<String> {
    let sources = BTreeSet::from_iter(
        nodes
            .filter_map(|node| scene.model(node))
            .map(Model::source),
    );
    sources.into_iter().map(String::from).collect()
}

/// A roster without its entities.
#[derive(Serialize, Deserialize)]
struct StoredRoster<X> {
    /// Each entity's node, whether that is driven, its jumps, and the host's own data.
    records: Vec<(NodeId, bool, u32, X)>,
    lent: BTreeSet<NodeId>,
    has_scripts: bool,
    waiting: BTreeMap<NodeId, NodeId>,
    players: BTreeMap<NodeId, Player>,
    handlers: BTreeMap<NodeId, Vec<Handler<NodeId>>>,
}

/// A saved world that has been checked. The adapter has yet to take its own parts.
pub struct Opened<E, X> {
    /// The scene.
    pub scene: Scene,
    /// The roster, with the saved entities.
    pub roster: Roster<E, X>,
    /// The node of each of [`SavedWorld::entities`].
    pub nodes: Vec<NodeId>,
    /// The adapter's parts.
    pub parts: Parts,
}

/// For the adapters.
#[doc(hidden)]
impl<E: Copy + Ord + Debug> SavedWorld<E> {
    /// The rows of `parts` belong to the `members`, in that order.
    pub fn new<X: Clone + Serialize>(
        scene: &Scene,
        roster: &Roster<E, X>,
        members: &[&Record<E, X>],
        mut parts: Parts,
    ) -> Result<Self, Error> {
        let record = |own: &&Record<E, X>| (own.node, own.driven, own.jumps, own.host.clone());
        let stored = StoredRoster {
            records: members.iter().map(record).collect(),
            lent: roster.lent.clone(),
            has_scripts: roster.has_scripts,
            waiting: roster.waiting.clone(),
            players: roster.players.clone(),
            handlers: roster.handlers.of_holder.clone(),
        };
        parts.put("roster", &stored)?;
        Ok(Self {
            version: VERSION,
            entities: members.iter().map(|own| own.entity).collect(),
            models: sources(scene, scene.nodes()),
            scene: scene.save(),
            parts,
        })
    }

    /// Makes the scene and the roster. `model` finds a model by its source.
    pub fn open<X: Clone + DeserializeOwned>(
        &self,
        drivers: &DriverNames,
        model: impl FnMut(&str) -> Option<Model>,
    ) -> Result<Opened<E, X>, Error> {
        check_version(self.version)?;
        let mut scene = self.scene_with(model)?;
        drivers.register_on(&mut scene)?;
        let mut parts = self.parts.clone();
        let stored: StoredRoster<X> = parts.take("roster")?;
        if stored.records.len() != self.entities.len() {
            return Err(damaged("it has not as many entities as nodes for them"));
        }
        let mut roster = Roster::default();
        let (mut nodes, mut listed) = (Vec::new(), BTreeSet::new());
        for (&entity, (node, driven, jumps, host)) in self.entities.iter().zip(stored.records) {
            if !scene.contains(node) || roster.get(node).is_some() || !listed.insert(entity) {
                return Err(damaged(format!("entity {entity:?} has no node of its own")));
            }
            roster.enrol(node, entity, host);
            if let Some(record) = roster.get_mut(node) {
                (record.driven, record.jumps) = (driven, jumps);
            }
            nodes.push(node);
        }
        if let Some((node, _)) = stored.players.iter().find(|own| !own.1.is_sound()) {
            return Err(damaged(format!("node {node}: its layers do not match")));
        }
        (roster.lent, roster.has_scripts) = (stored.lent, stored.has_scripts);
        (roster.waiting, roster.players) = (stored.waiting, stored.players);
        for (holder, handlers) in stored.handlers {
            roster.handlers.remember(holder, handlers);
        }
        Ok(Opened {
            scene,
            roster,
            nodes,
            parts,
        })
    }
}

type Register = fn(&mut Scene, &str) -> Result<(), Error>;

/// The types of custom driver that a game has named, which each loaded scene must be told of.
#[derive(Clone, Default)]
pub struct DriverNames(BTreeMap<String, Register>);

impl DriverNames {
    /// [`Scene::register_driver`], remembered.
    pub fn register<D>(&mut self, scene: &mut Scene, name: &str) -> Result<(), Error>
    where
        D: CustomDriver + Serialize + DeserializeOwned,
    {
        scene.register_driver::<D>(name)?;
        self.0.insert(name.into(), Scene::register_driver::<D>);
        Ok(())
    }

    /// Tells a scene of them all.
    pub fn register_on(&self, scene: &mut Scene) -> Result<(), Error> {
        (self.0.iter()).try_for_each(|(name, register)| register(scene, name))
    }
}

/// The entities of a world that has been loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loaded<E> {
    cast: BTreeMap<E, E>,
    others: Vec<E>,
}

impl<E: Copy + Ord> Loaded<E> {
    #[doc(hidden)]
    pub fn new(cast: BTreeMap<E, E>, others: Vec<E>) -> Self {
        Self { cast, others }
    }

    /// The entity that stands for a saved one.
    pub fn entity(&self, saved: E) -> Option<E> {
        self.cast.get(&saved).copied()
    }

    /// Each saved entity, with the one that stands for it.
    pub fn entities(&self) -> impl Iterator<Item = (E, E)> {
        self.cast.iter().map(|(&saved, &own)| (saved, own))
    }

    /// The entities with towline's components that stand for no saved one. They keep those, and
    /// join the new scene as if they had just been spawned.
    pub fn others(&self) -> &[E] {
        &self.others
    }
}

/// The entities that the caller's `choice` has given for saved ones.
///
/// # Errors
///
/// [`Error::BadState`] if one does not exist, or is given twice.
pub fn chosen<E: Copy + Ord + Debug>(
    saved: &[E],
    mut choice: impl FnMut(E) -> Option<E>,
    exists: impl Fn(E) -> bool,
) -> Result<BTreeMap<E, E>, Error> {
    let (mut cast, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (old, new) in saved.iter().filter_map(|&old| Some((old, choice(old)?))) {
        let fault = match exists(new) {
            false => "which does not exist",
            true if !taken.insert(new) => "as another is",
            true => {
                cast.insert(old, new);
                continue;
            }
        };
        return Err(damaged(format!(
            "its entity {old:?} is mapped to {new:?}, {fault}"
        )));
    }
    Ok(cast)
}
