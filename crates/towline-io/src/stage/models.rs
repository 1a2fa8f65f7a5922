//! The models that a file names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use towline::Model;
use towline::model::ClipsFrom;

use super::clips;
use crate::components::model::{check_fits, clip_files, source};
use crate::error::Fault;
use crate::format::{Mentions, Record};
use crate::limits::JOINED_NUMBERS;
use crate::text::{quoted, suggestion};
use crate::{files, gltf};

const KNIGHT: &str = "builtin:knight";
/// How many pairings of an entity's `src` and `clipsFrom` are tried before a check is left to its tick.
const MOST_GUESSES: usize = 16;

/// Every model that the file mentions, by its `src` as written, which is also its key in a
/// saved scene. One with `clipsFrom` is here too, by the source that names all its files.
#[derive(Clone, Default)]
pub(crate) struct Models {
    pub(super) folder: Option<PathBuf>,
    by_src: HashMap<String, Model>,
    /// How many numbers the models with `clipsFrom` hold.
    joined: usize,
    /// What was left out of the models that have come since these were last taken.
    pub(super) warnings: Vec<String>,
}

impl Models {
    pub(super) fn insert(&mut self, src: &str, model: Model) {
        // A model with further clips has only the warnings of its files.
        let is_file = ClipsFrom::split(src).1.is_empty();
        let warnings = model
            .clips()
            .iter()
            .filter_map(|clip| clip.warning().filter(|_| is_file));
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
        for mention in &mentions.models {
            let mut open = |src: &str, field: &str| {
                if !self.by_src.contains_key(src) {
                    let fault = |cause| in_field(&mention.place, format!("{field}: {cause}"));
                    self.insert(src, self.read(src, &mut by_file).map_err(fault)?);
                }
                Ok(())
            };
            if let Some(src) = mention.record.given_text("src") {
                open(src, "src")?;
            }
            for (index, file) in clip_files(&mention.record).enumerate() {
                open(&file.source, &format!("clipsFrom[{index}]"))?;
            }
        }
        for mention in &mentions.models {
            let (record, own) = (&mention.record, source(&mention.record));
            let sources = match &mention.patched {
                None => vec![own],
                Some(entity) if record.names("src") => {
                    let mut sources = guesses(mentions, entity, Some(&own), None);
                    sources.push(own);
                    sources
                }
                Some(entity) => guesses(mentions, entity, None, Some(&own)),
            };
            let is_sure = sources.len() <= MOST_GUESSES;
            if is_sure
                && let Some(cause) = self.misfit(&sources, &|model| check_fits(model, record))
            {
                return Err(in_field(&mention.place, cause));
            }
        }
        Ok(())
    }

    /// Each `play` command has to suit one of the models that its entity ever has.
    pub(crate) fn check_plays(&mut self, mentions: &Mentions) -> Result<(), Fault> {
        for (command, place) in &mentions.plays {
            let check = |model: &Model| clips::play(model, &command.fields).map(drop);
            let names = mentions.suffixes.stems(&command.node).into_iter();
            let sources = names
                .filter_map(|name| mentions.sources.get(name))
                .flatten();
            let mut first = None;
            let is_unsuited = sources.into_iter().all(|source| {
                let cause = self.make(source).and_then(check).err();
                cause.map(|cause| first.get_or_insert(cause)).is_some()
            });
            if !is_unsuited {
                continue;
            }
            let Some(cause) = first else {
                let cause = format!("node: {} has no Model to play", quoted(&command.node));
                return Err(in_field(place, cause));
            };
            let others = guesses(mentions, &command.node, None, None);
            if others.is_empty()
                || others.len() <= MOST_GUESSES && self.misfit(&others, &check).is_some()
            {
                let cause = format!("{cause} (for {})", quoted(&command.node));
                return Err(in_field(place, cause));
            }
        }
        Ok(())
    }

    /// What `check` has against the first of these models, if it refuses them all.
    fn misfit(
        &mut self,
        sources: &[String],
        check: &dyn Fn(&Model) -> Result<(), String>,
    ) -> Option<String> {
        let mut first = None;
        for source in sources {
            first.get_or_insert(self.make(source).and_then(check).err()?);
        }
        first
    }

    /// Makes the model of an entity's components, so that [`get`](Self::get) finds it.
    pub(crate) fn prepare(&mut self, components: &Record) -> Result<(), String> {
        match components
            .record("Model")
            .filter(|model| model.names("src"))
        {
            Some(model) => self
                .make(&source(model))
                .map(drop)
                .map_err(|cause| format!("Model.{cause}")),
            None => Ok(()),
        }
    }

    /// The model of this source, whose files have been loaded. Its clips are joined the first time.
    pub(super) fn make(&mut self, source: &str) -> Result<&Model, String> {
        if !self.by_src.contains_key(source) && !ClipsFrom::split(source).1.is_empty() {
            let model = Model::from_source(source, &mut |src| Ok(self.get(src)?.clone()));
            let model = model.map_err(|error| format!("clipsFrom: {error}"))?;
            if self.joined + model.size() > JOINED_NUMBERS {
                return Err(format!(
                    "clipsFrom: the scene's models with further clips pass the limit of {JOINED_NUMBERS} numbers"
                ));
            }
            self.joined += model.size();
            self.insert(source, model);
        }
        self.get(source)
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

/// The sources that patches may leave an entity with: each `src` that it has with each `clipsFrom`, unless one of
/// the two is given. It stops at one more than `MOST_GUESSES`.
fn guesses(
    mentions: &Mentions,
    entity: &str,
    src: Option<&str>,
    files: Option<&str>,
) -> Vec<String> {
    let (mut srcs, mut lists) = (Vec::from_iter(src), Vec::from_iter(files));
    for name in mentions.suffixes.stems(entity) {
        let sources = mentions.sources.get(name).filter(|_| src.is_none());
        for source in sources.into_iter().flatten().take(MOST_GUESSES + 1) {
            srcs.push(ClipsFrom::split(source).0);
        }
        let known = mentions.clip_files.get(name).filter(|_| files.is_none());
        for list in known.into_iter().flatten().take(MOST_GUESSES + 1) {
            lists.push(list);
        }
    }
    let pairs = srcs
        .iter()
        .flat_map(|src| lists.iter().map(|list| [*src, *list].concat()));
    pairs.take(MOST_GUESSES + 1).collect()
}

/// `cause` starts with the name of a field of the object at `place`.
fn in_field(place: &Fault, cause: String) -> Fault {
    Fault::new(place.offset, format_args!("{}.{cause}", place.message))
}
