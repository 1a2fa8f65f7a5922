//! The models that a file names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use towline::Model;

use super::clips;
use crate::error::Fault;
use crate::format::Mentions;
use crate::text::{quoted, suggestion};
use crate::{files, gltf};

const KNIGHT: &str = "builtin:knight";

/// Every model that the file mentions, by its `src` as written, which is also its key in a
/// saved scene.
#[derive(Clone, Default)]
pub(crate) struct Models {
    pub(super) folder: Option<PathBuf>,
    by_src: HashMap<String, Model>,
    /// What was left out of the models that have come since these were last taken.
    pub(super) warnings: Vec<String>,
}

impl Models {
    pub(super) fn insert(&mut self, src: &str, model: Model) {
        let warnings = model.clips().iter().filter_map(|clip| clip.warning());
        self.warnings
            .extend(warnings.map(|warning| format!("the model {}: {warning}", quoted(src))));
        self.by_src.insert(src.to_owned(), model.with_source(src));
    }

    /// Takes a model from the host, which wins over any file.
    pub(crate) fn give(&mut self, src: &str, model: Model) -> Result<(), String> {
        let name = quoted(src);
        if src.starts_with("builtin:") {
            return Err(format!("the model name {name} is kept for built-in models"));
        }
        if self.by_src.contains_key(src) {
            return Err(format!("there is already a model named {name}"));
        }
        self.insert(src, model);
        Ok(())
    }

    pub(crate) fn load(&mut self, mentions: &Mentions) -> Result<(), Fault> {
        let mut by_file = HashMap::new();
        for (record, place) in &mentions.models {
            let fault = |cause| in_field(place, cause);
            let src = record.text("src");
            if !self.by_src.contains_key(src) {
                let model = self.read(src, &mut by_file);
                self.insert(src, model.map_err(|cause| fault(format!("src: {cause}")))?);
            }
            clips::check_names(&self.by_src[src], record).map_err(fault)?;
        }
        Ok(())
    }

    /// Each `play` command has to suit one of the models that its entity ever has.
    pub(crate) fn check_plays(&self, mentions: &Mentions) -> Result<(), Fault> {
        for (command, place) in &mentions.plays {
            let names = mentions.suffixes.stems(&command.node).into_iter();
            let sources = names
                .filter_map(|name| mentions.sources.get(name))
                .flatten();
            let tried = sources.map(|src| clips::play(self.get(src)?, &command.fields));
            let cause = match tried.reduce(|best, next| best.or(next)) {
                Some(Ok(_)) => continue,
                Some(Err(cause)) => cause,
                None => format!("node: {} has no Model to play", quoted(&command.node)),
            };
            return Err(in_field(place, cause));
        }
        Ok(())
    }

    /// Reads each file once, however many ways the scene spells its path.
    fn read(&self, src: &str, by_file: &mut HashMap<PathBuf, Model>) -> Result<Model, String> {
        if src == KNIGHT {
            return Ok(gltf::knight());
        }
        let name = quoted(src);
        if src.starts_with("builtin:") {
            return Err(format!(
                "{name} is unknown; the built-in model is \"{KNIGHT}\""
            ));
        }
        if self.folder.is_none() {
            let mut given = Vec::from_iter(self.by_src.keys().map(String::as_str));
            given.sort_unstable();
            let hint = suggestion(src, given);
            return Err(format!(
                "{name} cannot be opened, because the scene has no folder and was given no model of that name{hint}"
            ));
        }
        let path = self.resolve(src);
        files::length(&path).map_err(|cause| format!("{} {cause}", path.display()))?;
        let file = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(model) = by_file.get(&file) {
            return Ok(model.clone());
        }
        let model = gltf::load(&path).map_err(|error| error.to_string())?;
        by_file.insert(file, model.clone());
        Ok(model)
    }

    /// A path written on Windows leads to the same file elsewhere.
    pub(crate) fn resolve(&self, relative: &str) -> PathBuf {
        let folder = self.folder.as_deref().filter(|&own| own != Path::new("."));
        let folder = folder.unwrap_or(Path::new(""));
        let exact = folder.join(relative);
        if relative.contains('\\') && !exact.exists() {
            return folder.join(relative.replace('\\', "/"));
        }
        exact
    }

    pub(crate) fn get(&self, src: &str) -> Result<&Model, String> {
        self.by_src
            .get(src)
            .ok_or_else(|| format!("no entity has a Model whose src is {}", quoted(src)))
    }
}

/// `cause` starts with the name of a field of the object at `place`.
fn in_field(place: &Fault, cause: String) -> Fault {
    Fault::new(place.offset, format_args!("{}.{cause}", place.message))
}
