//! Copies of entities in mid-motion: the core's extracts, in terms of entities.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use towline::glam::{DQuat, DVec3};
use towline::{Error, Model, NodeId, Scene};

use crate::layers::Player;
use crate::parts::{Parts, VERSION, check_version};
use crate::saved::{model_among, sources};
use crate::{Handler, Roster};

/// Copies of some entities: towline's components, and every driver in mid-motion. It has serde,
/// under the rules of a [`towline::Extract`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extract<E> {
    version: u32,
    entities: Vec<E>,
    outside: Vec<(NodeId, E)>,
    models: Vec<String>,
    nodes: towline::Extract,
    parts: Parts,
}

impl<E: Copy> Extract<E> {
    /// The entities that were extracted, starting with the one that was asked for.
    pub fn entities(&self) -> &[E] {
        &self.entities
    }

    /// The others that they name as parents, owners, targets or in handlers.
    pub fn outside_entities(&self) -> impl Iterator<Item = E> {
        self.outside.iter().map(|&(_, entity)| entity)
    }

    /// The [`source`](Model::source) of each of its models.
    pub fn models(&self) -> impl Iterator<Item = &str> {
        self.models.iter().map(String::as_str)
    }

    /// Gives an extract that comes from serde its models, which it needs before it is inserted.
    ///
    /// # Errors
    ///
    /// [`Error::BadExtract`] if it is damaged, or a model is missing.
    pub fn with_models(self, models: &[Model]) -> Result<Self, Error> {
        let load = |source: &str| {
            model_among(models, source).ok_or_else(|| "it has not been given".into())
        };
        let nodes = self.nodes.with_models(load)?;
        Ok(Self { nodes, ..self })
    }
}

/// Where an [`Extract`] goes, and what becomes of the references that leave it: see [`towline::Insert`].
#[derive(Clone, Debug)]
pub struct Insert<E> {
    is_same_world: bool,
    map: BTreeMap<E, E>,
    position: Option<DVec3>,
    rotation: Option<DQuat>,
}

impl<E: Copy + Ord> Insert<E> {
    /// Into the world that it came from. A reference that leaves it is kept.
    pub fn same_world() -> Self {
        Self {
            is_same_world: true,
            ..Self::other_world()
        }
    }

    /// Into another world. A reference that leaves it counts as dead, unless it is [mapped](Self::map).
    pub fn other_world() -> Self {
        Self {
            is_same_world: false,
            map: BTreeMap::new(),
            position: None,
            rotation: None,
        }
    }

    /// Makes the references to one of its [`outside_entities`](Extract::outside_entities) go to `new`.
    #[must_use]
    pub fn map(mut self, old: E, new: E) -> Self {
        self.map.insert(old, new);
        self
    }

    /// Puts its first entity at this point of the scene. The others, and all tracks and goals, move along.
    #[must_use]
    pub fn position(mut self, position: impl Into<DVec3>) -> Self {
        self.position = Some(position.into());
        self
    }

    /// Gives that entity this world rotation, and turns the rest with it.
    #[must_use]
    pub fn rotation(mut self, rotation: impl Into<DQuat>) -> Self {
        self.rotation = Some(rotation.into());
        self
    }

    /// The entity that a reference to one outside the extract goes to.
    #[doc(hidden)]
    pub fn outside(&self, old: E) -> Option<E> {
        let kept = self.is_same_world.then_some(old);
        self.map.get(&old).copied().or(kept)
    }
}

/// What a roster knows of one extracted entity.
#[derive(Serialize, Deserialize)]
pub struct Member<X> {
    /// Its node in the scene that it came from.
    pub node: NodeId,
    /// The host's own data.
    pub host: X,
    driven: bool,
    is_lent: bool,
    player: Option<Player>,
    handlers: Option<Vec<Handler<NodeId>>>,
}

/// The nodes that an insert has made.
pub struct Copies {
    /// The copy of each extracted node.
    pub nodes: BTreeMap<NodeId, NodeId>,
    outside: BTreeMap<NodeId, NodeId>,
}

impl Copies {
    /// The copy of an extracted node, or what an outside one has gone to.
    pub fn of(&self, old: NodeId) -> Option<NodeId> {
        self.nodes.get(&old).or(self.outside.get(&old)).copied()
    }
}

/// For the adapters.
#[doc(hidden)]
impl<E: Copy + Ord + Debug> Extract<E> {
    /// The rows of `parts` belong to the entities of the `members`, which are among the `nodes`.
    pub fn new<X: Clone + Serialize>(
        scene: &Scene,
        roster: &Roster<E, X>,
        nodes: towline::Extract,
        members: &[NodeId],
        mut parts: Parts,
    ) -> Result<Self, Error> {
        let records = || members.iter().filter_map(|&node| roster.get(node));
        let stored = records().map(|own| Member {
            node: own.node,
            host: own.host.clone(),
            driven: own.driven,
            is_lent: roster.lent.contains(&own.node),
            player: roster.players.get(&own.node).cloned(),
            handlers: roster.handlers.of_holder.get(&own.node).cloned(),
        });
        parts.put("roster", &Vec::from_iter(stored))?;
        let named = |&node| Some((node, roster.entity(scene, node)?));
        Ok(Self {
            version: VERSION,
            entities: records().map(|own| own.entity).collect(),
            outside: nodes.outside_nodes().iter().filter_map(named).collect(),
            models: sources(scene, nodes.nodes().iter().copied()),
            nodes,
            parts,
        })
    }

    /// Replaces its entities, but for those inside components.
    pub fn map_entities(&mut self, mut map: impl FnMut(E) -> E) {
        let outside = self.outside.iter_mut().map(|(_, entity)| entity);
        for entity in self.entities.iter_mut().chain(outside) {
            *entity = map(*entity);
        }
    }

    /// Checks it, and gives a member for each entity to `decode`, which takes the adapter's parts.
    pub fn open<X: DeserializeOwned, R>(
        &self,
        decode: impl FnOnce(Vec<Member<X>>, &mut Parts) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let open = || {
            check_version(self.version)?;
            let mut parts = self.parts.clone();
            let members: Vec<Member<X>> = parts.take("roster")?;
            let is_sound = |own: &&Member<X>| {
                self.nodes.nodes().binary_search(&own.node).is_ok()
                    && own.player.as_ref().is_none_or(Player::is_sound)
            };
            let nodes = BTreeSet::from_iter(members.iter().filter(is_sound).map(|own| own.node));
            let counts = [
                members.len(),
                nodes.len(),
                BTreeSet::from_iter(&self.entities).len(),
            ];
            if counts != [self.entities.len(); 3] {
                return Err(crate::damaged("its entities do not match its nodes"));
            }
            let decoded = decode(members, &mut parts)?;
            parts.finish().map(|()| decoded)
        };
        open().map_err(|error| match error {
            Error::BadState(cause) => Error::BadExtract(cause),
            error => error,
        })
    }

    /// What each outside node goes to. `track` gives an entity's node, if the entity exists.
    pub fn outside_map(
        &self,
        how: &Insert<E>,
        mut track: impl FnMut(E) -> Option<NodeId>,
    ) -> Result<BTreeMap<NodeId, NodeId>, Error> {
        let new = |&(node, old): &(NodeId, E)| match how.outside(old).and_then(&mut track) {
            None if let Some(new) = how.map.get(&old) => Err(Error::BadExtract(format!(
                "its entity {old:?} is mapped to {new:?}, which does not exist"
            ))),
            new => Ok((node, new.unwrap_or(NodeId::DANGLING))),
        };
        self.outside.iter().map(new).collect()
    }

    /// Makes the nodes. A refusal changes nothing.
    pub fn insert_nodes(
        &self,
        scene: &mut Scene,
        how: &Insert<E>,
        outside: BTreeMap<NodeId, NodeId>,
    ) -> Result<Copies, Error> {
        let mut core = match how.is_same_world {
            true => towline::Insert::same_scene(),
            false => towline::Insert::other_scene(),
        };
        for (&old, &new) in outside
            .iter()
            .filter(|(old, new)| !how.is_same_world || old != new)
        {
            core = core.map(old, new);
        }
        let core = how
            .position
            .into_iter()
            .fold(core, towline::Insert::position);
        let core = how
            .rotation
            .into_iter()
            .fold(core, towline::Insert::rotation);
        let nodes = scene.insert(&self.nodes, &core)?;
        Ok(Copies { nodes, outside })
    }
}

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Notes the copy of a member, and returns its node. Its links are to be written.
    pub fn enrol_copy(
        &mut self,
        scene: &Scene,
        copies: &Copies,
        member: Member<X>,
        entity: E,
    ) -> NodeId {
        let copy_of = |old| copies.of(old).unwrap_or(NodeId::DANGLING);
        let node = copy_of(member.node);
        self.enrol(node, entity, member.host);
        self.relink(node);
        if member.driven {
            self.mark_driven(node);
        }
        if member.is_lent {
            self.lend([node]);
        }
        for command in scene.handler_commands(node) {
            self.note_handled(Some(command), command.node());
        }
        self.players
            .extend(member.player.map(|player| (node, player.continued())));
        if let Some(handlers) = member.handlers {
            let copies = handlers.iter().map(|handler| handler.map(copy_of));
            self.handlers.remember(node, copies.collect());
        }
        if let Some(model) = scene.awaited_socket(node).and(scene.parent(node)) {
            self.waiting.insert(node, model);
        }
        node
    }
}
