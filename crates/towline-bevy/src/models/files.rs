//! The files of one [`Model`]: its own, and those of its further clips.

use std::sync::{Mutex, PoisonError};

use bevy_asset::{AssetId, Handle};
use towline::Error;
use towline::model::ClipsFrom;

use super::asset::{self, ModelAsset};
use super::{Model, Source, not_loaded};
use crate::fields::*;

#[derive(Clone)]
pub(crate) struct Files {
    /// The model, if it was given and is no asset.
    given: Option<towline::Model>,
    /// The model's file unless it was given, and then one for each of `further`.
    handles: Vec<Handle<ModelAsset>>,
    further: Vec<ClipsFrom<String>>,
}

impl Files {
    /// Starts to load them.
    pub(super) fn of(world: &World, model: &Model) -> Result<Self, Error> {
        let (path, mut further) = ClipsFrom::split(model.path());
        let (given, mut handles) = match &model.source {
            Source::Ready(given) => {
                // It has these clips already.
                further.drain(..ClipsFrom::split(given.source()).1.len());
                (Some(given.clone()), Vec::new())
            }
            Source::Asset(handle) => (None, vec![handle.clone()]),
            Source::Path => (None, vec![asset::handle_of(world, path)?]),
        };
        for file in &further {
            handles.push(asset::handle_of(world, &file.source)?);
        }
        Ok(Self {
            given,
            handles,
            further,
        })
    }

    /// The model, or `None` while a file loads.
    pub(super) fn poll(&self, world: &World) -> Result<Option<towline::Model>, Error> {
        let given = self.given.clone().map(|model| Ok(Some(model)));
        let loaded = self.handles.iter().map(|handle| asset::poll(world, handle));
        let parts = given.into_iter().chain(loaded);
        let parts = parts.collect::<Result<Option<Vec<_>>, _>>()?;
        let ids = self.handles.iter().map(Handle::id);
        parts
            .map(|parts| join(world, parts, &self.further, ids))
            .transpose()
    }
}

/// The model of this source, whose files are among those `given` or else the assets that have loaded.
pub(super) fn find(
    world: &World,
    given: &[towline::Model],
    source: &str,
) -> Option<towline::Model> {
    let mut ids = Vec::new();
    let mut part = |source: &str| {
        let own = given.iter().find(|own| own.source() == source).cloned();
        own.or_else(|| {
            let (id, model) = asset::find(world, source)?;
            ids.push(id);
            Some(model)
        })
    };
    if let Some(whole) = part(source) {
        return Some(whole);
    }
    let (own, further) = ClipsFrom::split(source);
    let sources = [own]
        .into_iter()
        .chain(further.iter().map(|file| &*file.source));
    let parts = sources.map(part).collect::<Option<_>>()?;
    join(world, parts, &further, ids.into_iter()).ok()
}

/// The models with further clips that have been made, for as long as their files are loaded.
#[derive(Resource, Default)]
pub(super) struct Joined(Mutex<Vec<Made>>);

struct Made {
    parts: Vec<towline::Model>,
    further: Vec<ClipsFrom<String>>,
    ids: Vec<AssetId<ModelAsset>>,
    outcome: Result<towline::Model, Error>,
}

impl Joined {
    pub(super) fn forget(&mut self, id: AssetId<ModelAsset>) {
        let all = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        all.retain(|made| !made.ids.contains(&id));
    }
}

/// `parts` has the model, and then one for each of `further`.
fn join(
    world: &World,
    parts: Vec<towline::Model>,
    further: &[ClipsFrom<String>],
    ids: impl Iterator<Item = AssetId<ModelAsset>>,
) -> Result<towline::Model, Error> {
    let make = || {
        let files = further.iter().zip(&parts[1..]);
        let files = files.map(|(file, model)| file.with_source(model.clone()));
        let model = parts[0].with_clips_from(files);
        model.map_err(|cause| not_loaded(parts[0].source(), cause))
    };
    let ids = Vec::from_iter(ids);
    let joined = world.get_resource::<Joined>();
    let Some(Joined(all)) = joined.filter(|_| !further.is_empty() && !ids.is_empty()) else {
        return make();
    };
    let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
    let is_like = |made: &Made| made.ids == ids && made.further == further;
    if let Some(made) = all.iter().find(|made| is_like(made) && made.parts == parts) {
        return made.outcome.clone();
    }
    // What was made of these files before they were reloaded is of no more use.
    all.retain(|made| !is_like(made) || made.parts[0].source() != parts[0].source());
    let outcome = make();
    all.push(Made {
        parts,
        further: further.to_vec(),
        ids,
        outcome: outcome.clone(),
    });
    outcome
}
