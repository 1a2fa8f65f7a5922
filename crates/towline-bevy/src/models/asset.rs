//! Loading a model through Bevy's asset server.

use bevy_app::{App, PreUpdate};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetId, AssetLoader, AssetPath, AssetServer, Assets, Handle,
    LoadContext, LoadState, LoadedUntypedAsset,
};
use towline::Error;
use towline_io::gltf;

use super::files::{Files, Joined};
use super::{Model, Source, not_loaded};
use crate::fields::*;

/// The skeleton and clips of a `.glb`, `.gltf`, `.vrm` or `.vrma` file. Load it yourself to have it ready for a [`Model`].
#[derive(Asset, TypePath, Clone, Debug)]
pub struct ModelAsset(pub towline::Model);

impl From<Handle<ModelAsset>> for Model {
    fn from(handle: Handle<ModelAsset>) -> Self {
        let path = handle.path().map(ToString::to_string).unwrap_or_default();
        Self {
            path: path.into(),
            source: Source::Asset(handle),
        }
    }
}

/// It claims no extension, so Bevy's own loader keeps the files and this one is picked by its type.
#[derive(TypePath)]
struct ModelLoader;

impl AssetLoader for ModelLoader {
    type Asset = ModelAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<ModelAsset> {
        let (mut bytes, mut files) = (Vec::new(), Vec::new());
        reader.read_to_end(&mut bytes).await?;
        for name in gltf::buffer_files(&bytes)? {
            let path = context.path().resolve_embed_str(&name)?;
            // One that is missing is an error only if it holds keys.
            files.extend(
                context
                    .read_asset_bytes(path)
                    .await
                    .map(|bytes| (name, bytes)),
            );
        }
        let model = gltf::from_bytes_with(&bytes, &files)?;
        Ok(ModelAsset(model.with_source(context.path().to_string())))
    }
}

/// Does nothing without Bevy's `AssetPlugin`, or a second time.
pub(crate) fn register(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<AssetServer>() && !world.contains_resource::<Assets<ModelAsset>>()
    {
        app.init_asset::<ModelAsset>()
            .init_resource::<Joined>()
            .register_asset_loader(ModelLoader)
            .add_systems(PreUpdate, note_reloads);
    }
}

fn note_reloads(
    mut events: MessageReader<AssetEvent<ModelAsset>>,
    mut towline: ResMut<Towline>,
    server: Res<AssetServer>,
    mut joined: ResMut<Joined>,
    mut wholes: Local<Vec<Handle<LoadedUntypedAsset>>>,
) {
    for event in events.read() {
        towline.models.is_stale = true;
        if let &AssetEvent::Removed { id } | &AssetEvent::Unused { id } = event {
            joined.forget(id);
        }
        // Bevy reloads a file's scenes only if it has a handle of the whole file, or none at all, and
        // ours is one. So the whole is loaded now, and kept for the next time.
        if let &AssetEvent::Modified { id } = event
            && let Some(path) = server.get_path(id)
            && server.get_path_ids(&path).len() == 1
            && !towline.bound.is_empty()
        {
            wholes.push(server.load_builder().load_untyped(path));
        }
    }
}

/// The model, or `None` while it loads.
pub(super) fn poll(
    world: &World,
    handle: &Handle<ModelAsset>,
) -> Result<Option<towline::Model>, Error> {
    let assets = world.get_resource::<Assets<ModelAsset>>();
    if let Some(ModelAsset(model)) = assets.and_then(|assets| assets.get(handle)) {
        return Ok(Some(model.clone()));
    }
    match world
        .get_resource::<AssetServer>()
        .map(|server| server.load_state(handle))
    {
        Some(LoadState::Failed(cause)) => Err(not_loaded(
            &handle.path().map(ToString::to_string).unwrap_or_default(),
            cause,
        )),
        _ => Ok(None),
    }
}

/// The asset of this source, if it has loaded.
pub(super) fn find(world: &World, source: &str) -> Option<(AssetId<ModelAsset>, towline::Model)> {
    let mut all = world.get_resource::<Assets<ModelAsset>>()?.iter();
    let (id, ModelAsset(model)) = all.find(|(_, own)| own.0.source() == source)?;
    Some((id, model.clone()))
}

pub(super) fn handle_of(world: &World, path: &str) -> Result<Handle<ModelAsset>, Error> {
    let server = world.get_resource::<AssetServer>();
    let server = server.filter(|_| world.contains_resource::<Assets<ModelAsset>>());
    let server = server.ok_or_else(|| not_loaded(path, "the app has no AssetPlugin"))?;
    let parsed = AssetPath::try_parse(path).map_err(|cause| not_loaded(path, cause))?;
    // `knight.glb#Scene0` means the file.
    Ok(server.load(parsed.without_label().into_owned()))
}

impl Towline {
    pub(super) fn start_loading(&mut self, world: &World, node: NodeId, model: &Model) -> Outcome {
        let files = match Files::of(world, model) {
            Ok(files) => files,
            Err(error) => return self.take_model(node, Err(error)),
        };
        let state = files.poll(world);
        self.models.assets.insert(node, files);
        if state == Ok(None) {
            self.models.loading.entry(node).or_default();
            return Ok(());
        }
        self.take_model(node, state)
    }

    /// Takes the models that have loaded, failed or been reloaded.
    pub(crate) fn poll_models(&mut self, world: &World) {
        let nodes = match std::mem::take(&mut self.models.is_stale) {
            true => Vec::from_iter(self.models.assets.keys().copied()),
            false => Vec::from_iter(self.models.loading.keys().copied()),
        };
        for node in nodes {
            let (Some(entity), Some(files)) = (self.entity(node), self.models.assets.get(&node))
            else {
                continue;
            };
            let (state, is_loading) = (files.poll(world), self.models.loading.contains_key(&node));
            let is_news = match &state {
                Ok(None) => false,
                Ok(Some(model)) => {
                    is_loading || self.scene.model(node) != Some(&model.clone().expanded(false))
                }
                Err(_) => is_loading,
            };
            if is_news {
                let outcome = self.as_if_awake(&[node], |own| own.take_model(node, state));
                self.settle(entity, outcome);
            }
        }
    }
}
