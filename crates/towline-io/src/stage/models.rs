//! The `Model` component, and the files it names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use towline::{ClipSample, Model, Play, Scene};

use super::Director;
use super::install::Change;
use crate::error::Fault;
use crate::format::{ModelMention, Record, Value};
use crate::gltf;
use crate::source::require_file;
use crate::text::{quoted, suggestion};

const KNIGHT: &str = "builtin:knight";

/// Every model that the file mentions, by its `src` as written, which is also its key in a
/// saved scene.
#[derive(Clone)]
pub(super) struct Models {
    folder: Option<PathBuf>,
    by_src: HashMap<String, Model>,
}

impl Models {
    pub(super) fn load(folder: Option<PathBuf>, mentions: &[ModelMention]) -> Result<Self, Fault> {
        let mut models = Self {
            folder,
            by_src: HashMap::new(),
        };
        let mut by_file = HashMap::new();
        for ModelMention {
            model: record,
            place,
        } in mentions
        {
            let fault = |field, cause| {
                Fault::new(
                    place.offset,
                    format_args!("{}.{field}: {cause}", place.message),
                )
            };
            let src = record.text("src");
            if !models.by_src.contains_key(src) {
                let model = models
                    .read(src, &mut by_file)
                    .map_err(|cause| fault("src", cause))?;
                models.by_src.insert(src.to_owned(), model.with_source(src));
            }
            clip(&models.by_src[src], record).map_err(|cause| fault("clip", cause))?;
        }
        Ok(models)
    }

    /// Reads each file once, however many ways the scene spells its path.
    fn read(&self, src: &str, by_file: &mut HashMap<PathBuf, Model>) -> Result<Model, String> {
        if src == KNIGHT {
            return Ok(gltf::knight());
        }
        if src.starts_with("builtin:") {
            return Err(format!(
                "{} is unknown; the built-in model is \"{KNIGHT}\"",
                quoted(src)
            ));
        }
        if self.folder.is_none() {
            return Err(format!(
                "{} cannot be opened, because the scene has no folder",
                quoted(src)
            ));
        }
        let path = self.resolve(src);
        require_file(&path).map_err(|cause| format!("{} {cause}", path.display()))?;
        let file = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(model) = by_file.get(&file) {
            return Ok(model.clone());
        }
        let model = gltf::load(&path).map_err(|error| error.to_string())?;
        by_file.insert(file, model.clone());
        Ok(model)
    }

    pub(super) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// A path written on Windows leads to the same file elsewhere.
    pub(super) fn resolve(&self, relative: &str) -> PathBuf {
        let folder = self
            .folder()
            .filter(|&folder| folder != Path::new("."))
            .unwrap_or(Path::new(""));
        let exact = folder.join(relative);
        if relative.contains('\\') && !exact.exists() {
            return folder.join(relative.replace('\\', "/"));
        }
        exact
    }

    pub(super) fn get(&self, src: &str) -> Result<&Model, String> {
        self.by_src
            .get(src)
            .ok_or_else(|| format!("no entity has a Model whose src is {}", quoted(src)))
    }

    pub(super) fn node_count(&self, record: &Record) -> usize {
        self.get(record.text("src"))
            .map_or(0, |model| model.bones().len())
    }
}

/// The index of the clip that a component names, if it can be played.
fn clip(model: &Model, record: &Record) -> Result<Option<usize>, String> {
    let index = match record.get("clip") {
        Some(Value::Number(index)) => *index as usize,
        Some(Value::Text(name)) => {
            let as_index = || {
                name.parse()
                    .ok()
                    .filter(|&index| index < model.clips().len())
            };
            model
                .clip_index(name)
                .or_else(|error| as_index().ok_or_else(|| error.to_string()))?
        }
        _ => return Ok(None),
    };
    let mut poses = vec![towline::Pose::IDENTITY; model.bones().len()];
    model
        .sample(&[ClipSample::new(index, 0.0)], &mut poses)
        .map_err(|error| error.to_string())?;
    Ok(Some(index))
}

impl Director {
    /// How many nodes the change adds, if its model and clip go together.
    pub(super) fn check_model(&self, change: Change) -> Result<usize, String> {
        let Some(Some(record)) = change.touched("Model") else {
            return Ok(0);
        };
        let model = self.models.get(record.text("src"))?;
        clip(model, record).map_err(|cause| format!("Model.clip: {cause}"))?;
        Ok(model.bones().len())
    }

    pub(super) fn install_model(
        &mut self,
        scene: &mut Scene,
        change: Change,
    ) -> Result<(), String> {
        let node = change.node;
        let Some(record) = change.touched("Model") else {
            return Ok(());
        };
        let model = record
            .map(|record| self.models.get(record.text("src")).cloned())
            .transpose()?;
        let is_same_model =
            scene.model(node).map(Model::source) == model.as_ref().map(Model::source);
        if !is_same_model {
            self.cast.retire(scene.bones(node));
            self.blame("Model", scene.set_model(node, model.clone()))?;
            self.cast.claim(change.member, scene.bones(node));
        }
        let (Some(record), Some(model), Some(patch)) =
            (record, model, change.patch.record("Model"))
        else {
            return Ok(());
        };
        match clip(&model, record)? {
            Some(index) => {
                let running = scene
                    .clip_time(node)
                    .filter(|_| is_same_model && !patch.names("time"));
                let play = Play::new(index)
                    .time(running.unwrap_or(record.number("time")))
                    .speed(record.number("speed"))
                    .looped(record.flag("loop"));
                self.blame("Model", scene.play(node, play))
            }
            None => self.blame("Model", scene.stop_layer(node, 0, 0.0)),
        }
    }

    /// A complaint, if the entity's model is there and lacks the socket.
    pub(super) fn unknown_socket(
        &self,
        scene: &Scene,
        entity: &str,
        socket: &str,
    ) -> Option<String> {
        let node = self.cast.node(entity);
        let model = scene
            .model(node)
            .filter(|_| scene.find_socket(node, socket).is_none())?;
        let hint = suggestion(
            socket,
            model
                .bones()
                .iter()
                .filter_map(|bone| bone.name())
                .take(1000),
        );
        Some(format!(
            "waits for the socket {}, which {} does not have{hint}",
            quoted(socket),
            quoted(entity)
        ))
    }
}
