//! towline's models on entities: loading them, playing them, and posing the bones that Bevy draws.

#[cfg(feature = "asset")]
pub(crate) mod asset;
pub(crate) mod bones;
pub(crate) mod clips;
#[cfg(feature = "asset")]
mod files;
mod matching;
pub(crate) mod skeletons;

use std::collections::BTreeMap;

use bevy_transform::components::Transform;
use towline::{Error, Pose};

use crate::convert::to_transform;
use crate::fields::*;
use crate::inbox::Note;
use crate::{Extract, KINDS};

/// A skeleton and its clips, which [`Play`](crate::Play) plays in place of Bevy's `AnimationPlayer`.
///
/// Put it beside the `WorldAssetRoot` of the same file: the entities of that scene then stand for
/// its bones, whenever they are spawned. Without a scene, as on a server, it does all the same.
/// Inserting another, or reloading the file, keeps clips and riders by their names.
///
/// A saved world holds its path.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[component(immutable, on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[serde(transparent)]
pub struct Model {
    path: Text,
    #[serde(skip)]
    source: Source,
}

// `bsn!` takes a type for its own template only if it is `Unpin`, which a `Handle` declines to be.
impl Unpin for Model {}

#[derive(Clone, Debug, Default, PartialEq)]
enum Source {
    #[default]
    Path,
    Ready(towline::Model),
    #[cfg(feature = "asset")]
    Asset(bevy_asset::Handle<asset::ModelAsset>),
}

impl Model {
    /// The `.glb` or `.gltf` file at this asset path, which the plugin loads.
    #[cfg(feature = "asset")]
    pub fn load(path: impl Into<Text>) -> Self {
        Self {
            path: path.into(),
            source: Source::Path,
        }
    }

    /// Adds the clips of the file at another asset path, which are retargeted if it is another humanoid's.
    /// That is done once, for all the entities that name the same files.
    ///
    /// ```
    /// # use towline_bevy::{ClipsFrom, Model};
    /// let dances = ClipsFrom::from("dances.glb").prefix("dance/");
    /// let hero = Model::load("hero.glb").clips_from("moves.glb").clips_from(dances);
    /// ```
    #[cfg(feature = "asset")]
    #[must_use]
    pub fn clips_from(mut self, file: impl Into<towline::model::ClipsFrom<String>>) -> Self {
        self.path = format!("{}{}", self.path, file.into()).into();
        self
    }

    /// Its asset path, or the source of a model that was given, and after it those of any further clips.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Gives a loaded component, which is only a path, its `model`, unless that is an asset and can be found by the path.
    pub(crate) fn adopt(world: &mut World, entity: Entity, model: &towline::Model) {
        let is_it = |own: &Self| own.path == model.source();
        let found = find(world, &[], model.source()).map(|own| own.expanded(model.is_expanded()));
        if found.as_ref() != Some(model) && world.get(entity).is_some_and(is_it) {
            world.entity_mut(entity).insert(Self::from(model.clone()));
        }
    }
}

/// The model of this source, among those `given` or else the assets that have loaded.
#[cfg_attr(not(feature = "asset"), expect(unused_variables))]
pub(crate) fn find(
    world: &World,
    given: &[towline::Model],
    source: &str,
) -> Option<towline::Model> {
    #[cfg(feature = "asset")]
    return files::find(world, given, source);
    #[cfg(not(feature = "asset"))]
    towline_host::model_among(given, source)
}

impl From<towline::Model> for Model {
    fn from(model: towline::Model) -> Self {
        Self {
            path: model.source().to_owned().into(),
            source: Source::Ready(model.expanded(false)),
        }
    }
}

/// Plays the springs and node constraints that the entity's [`Model`] has, as a VRM file does.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[component(immutable, on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
pub struct ModelSprings;

impl Setting for ModelSprings {
    const NEEDS_MODEL: bool = true;

    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        at.towline.scene.set_model_springs(at.node, value.is_some())
    }
}

/// The files of the nodes that have a model from one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Models {
    /// With the actions that wait, for those that are loading.
    loading: BTreeMap<NodeId, Vec<towline_host::Action<NodeId>>>,
    #[cfg(feature = "asset")]
    #[serde(skip)]
    assets: BTreeMap<NodeId, files::Files>,
    /// Whether a file may have been reloaded.
    pub(crate) is_stale: bool,
}

impl Models {
    pub(crate) fn waiting_for(
        &mut self,
        node: NodeId,
    ) -> Option<&mut Vec<towline_host::Action<NodeId>>> {
        self.loading.get_mut(&node)
    }

    pub(crate) fn forget(&mut self, node: NodeId) {
        self.loading.remove(&node);
        #[cfg(feature = "asset")]
        self.assets.remove(&node);
    }
}

/// The files that an extract from a saved world waits for.
#[derive(Default)]
pub(crate) struct Loading {
    #[cfg(feature = "asset")]
    handles: Vec<files::Files>,
}

impl Loading {
    /// The extract with its models, or `None` while one loads.
    #[cfg_attr(not(feature = "asset"), expect(unused_variables))]
    pub(crate) fn poll(
        &mut self,
        world: &World,
        extract: &Extract,
    ) -> Result<Option<Extract>, Error> {
        #[cfg(feature = "asset")]
        {
            if self.handles.is_empty() {
                // One that has not been through a file has its models still.
                if let Ok(extract) = extract.clone().with_models(&[]) {
                    return Ok(Some(extract));
                }
                let load = |path: &str| files::Files::of(world, &Model::load(path.to_owned()));
                self.handles = extract.models().map(load).collect::<Result<_, _>>()?;
            }
            let models = self.handles.iter().map(|files| files.poll(world));
            let models = models.collect::<Result<Option<Vec<_>>, _>>()?;
            models
                .map(|models| extract.clone().with_models(&models))
                .transpose()
        }
        #[cfg(not(feature = "asset"))]
        extract.clone().with_models(&[]).map(Some)
    }
}

impl Setting for Model {
    const RESTS: bool = false;

    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let (towline, node) = (&mut *at.towline, at.node);
        #[cfg(feature = "asset")]
        towline.models.assets.remove(&node);
        match value {
            Some(Self {
                source: Source::Ready(model),
                path,
            }) if path == model.source() => towline.take_model(node, Ok(Some(model.clone()))),
            Some(own) if *own != Self::default() => towline.start_loading(at.world, node, own),
            _ => towline.take_model(node, Ok(None)),
        }
    }
}

/// # Models
impl Towline {
    /// Whether the entity's [`Model`] has loaded.
    pub fn is_loaded(&self, entity: Entity) -> bool {
        self.node(entity).is_some_and(|node| self.has_model(node))
    }

    /// The entity that stands for the model's bone of this name.
    pub fn bone(&self, model: Entity, name: &str) -> Option<Entity> {
        let node = self.node(model)?;
        let Some(socket) = self.scene.find_socket(node, name) else {
            let own = self.scene.model(node)?;
            return self.skeletons.entity(model, own, own.bone_index(name)?);
        };
        self.entity(socket)
    }

    /// The world pose of a socket at a past `time` of [`Scene::time`](towline::Scene::time), if the
    /// model's [`RecordHistory`](crate::RecordHistory) reaches that far.
    pub fn socket_at(&self, model: Entity, name: &str, time: f64) -> Option<Transform> {
        let matrix = self.scene.socket_at(self.node(model)?, name, time)?;
        Some(to_transform(&self.zero.see(Pose::fit(matrix).pose())))
    }

    /// The last step's [`RootMotion`](crate::RootMotion), in the frame that the entity had before it.
    pub fn root_step(&self, model: Entity) -> Option<Transform> {
        Some(to_transform(&self.scene.root_step(self.node(model)?)?))
    }

    /// Has a node that has been loaded watch its model's file, or go on waiting for it.
    pub(crate) fn resume_model(&mut self, world: &World, node: NodeId) {
        let Some((entity, own)) = self
            .entity(node)
            .and_then(|entity| Some((entity, world.get::<Model>(entity)?)))
        else {
            return;
        };
        #[cfg(feature = "asset")]
        if own.source == Source::Path && self.has_model(node) {
            let files = files::Files::of(world, own).ok();
            self.models.assets.extend(files.map(|files| (node, files)));
        }
        if self.models.loading.contains_key(&node) {
            let outcome = self.start_loading(world, node, own);
            self.settle(entity, outcome);
        }
    }

    /// Whether the node has a model, and waits for no other.
    pub(crate) fn has_model(&self, node: NodeId) -> bool {
        self.scene.model(node).is_some() && !self.models.loading.contains_key(&node)
    }

    #[cfg(not(feature = "asset"))]
    fn start_loading(&mut self, _: &World, node: NodeId, model: &Model) -> Outcome {
        self.take_model(
            node,
            Err(not_loaded(model.path(), "the feature `asset` is off")),
        )
    }

    /// Ends the node's wait. After an error it keeps the model that it has.
    fn take_model(
        &mut self,
        node: NodeId,
        model: Result<Option<towline::Model>, Error>,
    ) -> Outcome {
        let waiting = self.models.loading.remove(&node).into_iter().flatten();
        self.given
            .actions
            .splice(..0, waiting.map(|action| (node, action)));
        self.given.models.extend(self.entity(node));
        let model = model?.map(|model| model.expanded(false));
        if model.is_none() {
            self.leave_bones_to_bevy(node)?;
        }
        for (holder, error) in self.roster.set_model(&mut self.scene, node, model)? {
            self.refuse(holder, error);
        }
        Ok(())
    }

    /// Binds the bones of the models that have changed, and has their components read again.
    pub(crate) fn follow_models(&mut self, world: &World, notes: &mut Vec<(Entity, Note)>) {
        for entity in std::mem::take(&mut self.given.unbound) {
            self.bind_bones(world, entity);
        }
        let changed = std::mem::take(&mut self.given.models);
        notes.retain(|(entity, note)| {
            !matches!(note, Note::Setting(setting) if setting.needs_model && changed.contains(entity))
        });
        for entity in changed {
            // The switch outlasts a model, and its component may have gone while there was none.
            if let Some(node) = self
                .node(entity)
                .filter(|_| !has::<ModelSprings>(world, entity))
            {
                _ = self.scene.set_model_springs(node, false);
            }
            self.bound.remove(&entity);
            self.bind_bones(world, entity);
            let settings = KINDS.iter().filter_map(|kind| kind.setting);
            let held = settings.filter(|own| own.needs_model && (own.is_on)(world, entity));
            notes.extend(held.map(|setting| (entity, Note::Setting(setting))));
        }
    }
}

fn not_loaded(path: &str, cause: impl ToString) -> Error {
    let (path, cause) = (path.into(), cause.to_string());
    Error::ModelNotLoaded { path, cause }
}
