//! Copies of entities, within a stage and between two. All that could refuse one is checked before anything changes.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use towline::glam::{DQuat, DVec3};
use towline::{Command, Extract, Handler, Insert, Model, NodeId, Pose, Scene};

use super::{Director, Member, Stage};
use crate::SceneError;
use crate::format::{Moves, NewNames, Record, Value};
use crate::limits::NODES;
use crate::text::quoted;

/// An entity and all that it owns, in mid-motion and with its components: see [`Stage::extract`].
#[derive(Clone)]
pub struct StageExtract {
    extract: Extract,
    root: NodeId,
    /// Each with its local and world pose.
    entities: Vec<(Member, [Option<Pose>; 2])>,
    /// The names of the other nodes.
    bones: Vec<String>,
    /// The handlers that only a stage can run, by their tags.
    handlers: HashMap<u64, Arc<Record>>,
    /// The outside nodes that drivers go by: each one's entity, and its name if it is a bone of that.
    outside: Vec<(NodeId, Arc<str>, Option<String>)>,
    /// The outside entities that components and handlers name.
    named: BTreeSet<Box<str>>,
    models: HashMap<String, Model>,
}

impl Stage {
    /// Copies an entity and all that it owns, for [`insert`](Self::insert) into this stage or another.
    ///
    /// # Errors
    ///
    /// The node is no living entity's.
    pub fn extract(&self, node: NodeId) -> Result<StageExtract, SceneError> {
        let refusal = || self.describe(&towline::Error::NoSuchNode(node));
        let entity = self.entity_of(node).ok_or_else(refusal)?;
        let outcome = self.director.extract(&self.scene, entity.member);
        outcome.map_err(|cause| SceneError::new(self.name(), cause))
    }

    /// Makes new entities from an extract, each named as its original with `suffix`, and gives the first one's node.
    ///
    /// An entity that they name outside the extract is the one of that name here, or else counts as dead. With a
    /// `position` or `rotation` the first is put there in the world, and the rest and their goals move along.
    ///
    /// # Errors
    ///
    /// A name would be alive twice, the place is not finite, or there would be too many nodes.
    pub fn insert(
        &mut self,
        extract: &StageExtract,
        suffix: &str,
        position: Option<DVec3>,
        rotation: Option<DQuat>,
    ) -> Result<NodeId, SceneError> {
        let (scene, director) = (&mut self.scene, &mut self.director);
        let mut how = position
            .into_iter()
            .fold(Insert::other_scene(), Insert::position);
        how = rotation.into_iter().fold(how, Insert::rotation);
        for (old, entity, bone) in &extract.outside {
            let entity = Some(director.roster.node(entity)).filter(|&node| scene.contains(node));
            let new = bone
                .as_ref()
                .map_or(entity, |bone| scene.expand_socket(entity?, bone));
            how = new.into_iter().fold(how, |how, new| how.map(*old, new));
        }
        director.collect(scene, None);
        let outcome = director.insert(scene, extract, suffix, how);
        director.collect(scene, None);
        director.roster.forget_retired();
        let node = outcome.map_err(|cause| {
            SceneError::new(self.name(), format_args!("insert was refused: {cause}"))
        })?;
        self.sweep_if_due();
        Ok(node)
    }
}

impl Director {
    /// The command `copy`.
    pub(super) fn copy(
        &mut self,
        scene: &mut Scene,
        member: usize,
        suffix: &str,
    ) -> Result<(), String> {
        let extract = self.extract(scene, &self.roster.members[member])?;
        self.insert(scene, &extract, suffix, Insert::same_scene())
            .map(drop)
    }

    fn extract(&self, scene: &Scene, root: &Member) -> Result<StageExtract, String> {
        let extract = scene.extract(root.node);
        let extract = extract.map_err(|_| format!("{} has been despawned", quoted(&root.name)))?;
        let (mut entities, mut bones, mut handlers) = (Vec::new(), Vec::new(), HashMap::new());
        for &node in extract.nodes() {
            match self
                .roster
                .holder(node)
                .filter(|member| member.node == node)
            {
                Some(member) => entities.push((member.clone(), poses(scene, node))),
                None => bones.extend(scene.name(node).map(String::from)),
            }
            let tags = scene.handlers(node).iter().filter_map(tag_of);
            handlers.extend(tags.filter_map(|tag| Some((tag, self.callbacks.get(tag)?))));
        }
        let (mut named, mut models) = (BTreeSet::new(), HashMap::new());
        let records = entities.iter().map(|(member, _)| &member.components);
        for record in records.chain(handlers.values().map(|handler| &**handler)) {
            record.visit_texts(true, &mut |text| {
                named.extend(self.roster.find(text).map(|_| Box::from(text)));
                models.extend(
                    self.models
                        .get(text)
                        .ok()
                        .map(|model| (text.to_owned(), model.clone())),
                );
            });
        }
        for (member, _) in &entities {
            named.remove(&*member.name);
            // With `clipsFrom` no text is the model's whole source.
            if let Some(model) = scene.model(member.node)
                && self.models.get(model.source()) == Ok(model)
            {
                models.insert(model.source().to_owned(), model.clone());
            }
        }
        let outside = extract.outside_nodes().iter().filter_map(|&node| {
            let holder = self.roster.holder(node)?;
            let bone =
                (holder.node != node).then(|| scene.name(node).unwrap_or_default().to_owned());
            Some((node, holder.name.clone(), bone))
        });
        Ok(StageExtract {
            outside: outside.collect(),
            root: root.node,
            extract,
            entities,
            bones,
            handlers,
            named,
            models,
        })
    }

    fn insert(
        &mut self,
        scene: &mut Scene,
        from: &StageExtract,
        suffix: &str,
        mut how: Insert,
    ) -> Result<NodeId, String> {
        let unknown = from
            .named
            .iter()
            .filter(|name| self.roster.find(name).is_none());
        if scene.len() + from.extract.nodes().len() + unknown.count() > NODES {
            return Err(format!(
                "the scene would have more than the limit of {NODES} nodes"
            ));
        }
        for (original, _) in &from.entities {
            let name = [&original.name, suffix].concat();
            if self
                .roster
                .member(&name)
                .is_some_and(|other| other.is_alive(scene))
            {
                let [suffix, name] = [suffix, &name].map(quoted);
                return Err(format!(
                    "the suffix {suffix} makes the name {name}, which is already alive"
                ));
            }
            how = how.rename(original.node, &name);
        }
        let copies = scene.insert(&from.extract, &how);
        let copies = copies.map_err(|error| self.roster.describe(&error))?;
        let names = NewNames {
            suffix,
            entities: from
                .entities
                .iter()
                .map(|(original, _)| &*original.name)
                .collect(),
            bones: from.bones.iter().map(String::as_str).collect(),
        };
        // Replacing a hidden node drops the events that have gathered.
        let events = scene.take_events();
        for (original, old) in &from.entities {
            let node = copies[&original.node];
            let mut copy = Member {
                name: [&original.name, suffix].concat().into(),
                node,
                ..original.clone()
            };
            let moves = Moves::between(*old, poses(scene, node));
            copy.components.rename(&names, true);
            copy.components.move_by(&moves, false);
            turn_as_in(scene, node, &mut copy.components);
            let place = self.roster.replace(copy, scene);
            self.roster.claim(place, scene.bones(node));
            self.record_if_needed(scene, place);

            // The scene has copied the handlers that it runs itself, but the stage's go by name.
            let renamed = |handler: &Handler| {
                let record = tag_of(handler).and_then(|tag| from.handlers.get(&tag));
                record.into_iter().fold(handler.clone(), |handler, record| {
                    let mut record = (**record).clone();
                    record.move_commands_of(&original.name, &moves);
                    record.rename(&names, true);
                    self.churn += 1;
                    let tag = self.callbacks.tag(&record);
                    handler.with_command(Command::Callback { node, tag })
                })
            };
            let handlers = scene.handlers(node).iter().map(renamed).collect();
            // The node lives, and has taken these handlers before.
            _ = scene.set_handlers(node, handlers);
        }
        for (src, model) in &from.models {
            if self.models.get(src).is_err() {
                self.models.insert(src, model.clone());
            }
        }
        // Their room has been checked. A saved state needs every name that it mentions.
        _ = self.add_placeholders(scene, &from.named);
        self.warn_of_models();
        self.churn += from.entities.len();
        self.log_events(scene, events, None);
        Ok(copies[&from.root])
    }
}

fn poses(scene: &Scene, node: NodeId) -> [Option<Pose>; 2] {
    [scene.local(node), scene.world_pose(node)]
}

fn tag_of(handler: &Handler) -> Option<u64> {
    match *handler.command() {
        Command::Callback { tag, .. } => Some(tag),
        _ => None,
    }
}

/// Takes the options that the scene turns with a copy only if their targets go along.
fn turn_as_in(scene: &Scene, node: NodeId, components: &mut Record) {
    if let Some((boom, record)) = scene.boom(node).zip(components.record_mut("Boom"))
        && boom.yaw != record.number("yaw")
    {
        record.put("yaw", Value::Number(boom.yaw));
    }
    if let Some((follow, record)) = scene.follow(node).zip(components.record_mut("Follow"))
        && record
            .point("worldOffset")
            .is_some_and(|old| old != follow.world_offset)
    {
        record.put(
            "worldOffset",
            Value::Numbers(follow.world_offset.to_array().into()),
        );
    }
}

impl std::fmt::Debug for StageExtract {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = self.entities.iter().map(|(member, _)| &member.name);
        f.debug_tuple("StageExtract")
            .field(&Vec::from_iter(names))
            .finish()
    }
}
