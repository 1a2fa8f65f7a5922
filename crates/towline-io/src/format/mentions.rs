//! Names that can be checked only when the whole file has been read.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::suffixes::Suffixes;
use super::{FileCommand, Record, Severity};
use crate::components::model;
use crate::error::Fault;
use crate::text::{listed, quoted, suggestion};

/// Suggestions compare against every entity, so only the first few wrong names get one.
const SUGGESTIONS: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Entity { name: String, may_be_copy: bool },
    Path { entity: String, path: String },
    Surface { entity: String },
}

pub(crate) struct ModelMention {
    pub(crate) record: Record,
    pub(crate) place: Fault,
    /// The entity, if this is a patch that leaves its `src` or its `clipsFrom` as it is.
    pub(crate) patched: Option<Box<str>>,
}

#[derive(Default)]
pub(crate) struct Mentions {
    /// What is needed and not yet met, with the entity and the field that name it.
    open: Vec<(Need, Severity, Fault)>,
    noted: HashSet<(Need, bool)>,
    /// Entities that a command spawns, in file order, and once they are checked the copies that are named.
    pub(crate) spawned: Vec<Box<str>>,
    pub(crate) suffixes: Suffixes,
    /// Entities whose motion a command carries on.
    pub(crate) recorded: BTreeSet<Box<str>>,
    paths: BTreeMap<String, BTreeSet<String>>,
    surfaces: HashSet<String>,
    /// Each different `Model` component, wherever it stands. Models are loaded before the first tick,
    /// so that a wrong file or clip is an error and not a surprise in the middle of a run.
    pub(crate) models: Vec<ModelMention>,
    noted_models: HashSet<(String, String)>,
    /// For each entity, the source of every model that one component gives it.
    pub(crate) sources: HashMap<Box<str>, BTreeSet<Box<str>>>,
    /// For each entity, what each of its `clipsFrom` adds to a source.
    pub(crate) clip_files: HashMap<Box<str>, BTreeSet<Box<str>>>,
    pub(crate) plays: Vec<(FileCommand, Fault)>,
}

impl Mentions {
    pub(super) fn is_empty(&self) -> bool {
        // In full, so that a new field cannot be left out. `noted` and the others grow with `open` and `sources`.
        let Self {
            open,
            noted: _,
            spawned,
            suffixes,
            recorded,
            paths,
            surfaces,
            models: _,
            noted_models: _,
            sources,
            clip_files,
            plays,
        } = self;
        let entities =
            spawned.len() + recorded.len() + paths.len() + surfaces.len() + sources.len();
        entities == 0
            && clip_files.is_empty()
            && open.is_empty()
            && plays.is_empty()
            && suffixes.is_empty()
    }

    pub(super) fn need(&mut self, need: Need, severity: Severity, place: impl FnOnce() -> Fault) {
        let is_error = severity == Severity::Error;
        if !self.is_met(&need) && self.noted.insert((need.clone(), is_error)) {
            self.open.push((need, severity, place()));
        }
    }

    pub(super) fn has_path(&mut self, entity: &str, path: &str) {
        let paths = self.paths.entry(entity.to_owned()).or_default();
        paths.insert(path.to_owned());
    }

    pub(super) fn has_surface(&mut self, entity: &str) {
        self.surfaces.insert(entity.to_owned());
    }

    pub(super) fn uses_model(
        &mut self,
        entity: &str,
        model: &Record,
        is_patch: bool,
        place: impl FnOnce() -> Fault,
    ) {
        let (has_src, has_files) = (model.names("src"), model.names("clipsFrom"));
        if !has_src && !has_files {
            return;
        }
        let source = self.note_model(entity, model);
        let patched = (is_patch && has_src != has_files).then(|| Box::from(entity));
        let names = ["clip", "markers", "rootMotion", "springs"].map(|field| model.get(field));
        let names = serde_json::to_string(&names).unwrap_or_default();
        let names = names + patched.as_deref().unwrap_or_default();
        if self.noted_models.insert((source, names)) {
            self.models.push(ModelMention {
                record: model.clone(),
                place: place(),
                patched,
            });
        }
    }

    /// Gives the source that the component names, which for a patch may lack the `src`.
    fn note_model(&mut self, entity: &str, model: &Record) -> String {
        let (source, src) = (model::source(model), model.text("src"));
        if model.names("src") {
            let sources = self.sources.entry(entity.into()).or_default();
            sources.insert(source.as_str().into());
        }
        if model.names("clipsFrom") {
            let files = self.clip_files.entry(entity.into()).or_default();
            files.insert(source[src.len()..].into());
        }
        source
    }

    /// Settles what a running scene already has. No later part of a file can bring an entity that
    /// it lacks, so each of those is an error.
    pub(super) fn meet<'a>(&mut self, components_of: impl Fn(&str) -> Option<&'a Record>) {
        for index in 0..self.models.len() {
            if let Some(entity) = self.models[index].patched.clone()
                && let Some(model) = components_of(&entity).and_then(|all| all.record("Model"))
            {
                self.note_model(&entity, model);
            }
        }
        for (need, mut severity, place) in std::mem::take(&mut self.open) {
            match &need {
                Need::Entity { name, .. } if components_of(name).is_some() => continue,
                Need::Entity { .. } => severity = Severity::Error,
                Need::Path { entity, .. } => {
                    let paths = components_of(entity).map(|components| components.named("Paths"));
                    for (path, _) in paths.unwrap_or_default() {
                        self.has_path(entity, path);
                    }
                }
                Need::Surface { entity } => {
                    if components_of(entity).is_some_and(|components| components.names("Surface")) {
                        self.has_surface(entity);
                    }
                }
            }
            self.open.push((need, severity, place));
        }
    }

    fn is_met(&self, need: &Need) -> bool {
        match need {
            Need::Entity { .. } => false,
            Need::Path { entity, path } => self
                .suffixes
                .stems(entity)
                .into_iter()
                .any(|entity| self.paths.get(entity).is_some_and(|all| all.contains(path))),
            Need::Surface { entity } => self
                .suffixes
                .stems(entity)
                .into_iter()
                .any(|entity| self.surfaces.contains(entity)),
        }
    }

    /// Gives the warnings, or the first error.
    ///
    /// A saved state has lost the commands that ran before it, so only its entity names count.
    pub(super) fn check<'a>(
        &mut self,
        entities: impl Iterator<Item = &'a str> + Clone,
        is_saved: bool,
    ) -> Result<Vec<Fault>, Fault> {
        let open = std::mem::take(&mut self.open);
        let spawned: HashSet<&str> = self.spawned.iter().map(|name| &**name).collect();
        let (mut warnings, mut copies, known) = (Vec::new(), Vec::new(), OnceCell::new());
        let is_known = |name: &str| {
            spawned.contains(name)
                || known
                    .get_or_init(|| entities.clone().collect::<HashSet<_>>())
                    .contains(name)
        };
        for (need, severity, mut place) in open {
            let cause = match &need {
                Need::Entity { name, .. } if spawned.contains(&**name) => continue,
                Need::Entity {
                    name,
                    may_be_copy: true,
                } if self.suffixes.stems(name).into_iter().skip(1).any(is_known) => {
                    copies.push(Box::from(&**name));
                    continue;
                }
                Need::Entity { name, .. } => {
                    let mut cause = format!("no entity is named {}", quoted(name));
                    if warnings.len() < SUGGESTIONS || severity == Severity::Error {
                        let known = entities.clone().map(|name| -> &str { name });
                        cause += &suggestion(name, known.chain(spawned.iter().copied()));
                    }
                    cause
                }
                _ if is_saved || self.is_met(&need) => continue,
                Need::Path { entity, path } => self.unknown_path(entity, path),
                Need::Surface { entity } => format!("{} has no Surface to land on", quoted(entity)),
            };
            place.message = format!("{}: {cause}", place.message);
            match severity {
                Severity::Error => return Err(place),
                Severity::Warning => warnings.push(place),
            }
        }
        self.spawned.extend(copies);
        Ok(warnings)
    }

    fn unknown_path(&self, entity: &str, path: &str) -> String {
        let known = self.paths.get(entity).into_iter().flatten();
        let known = known.map(String::as_str);
        let mut hint = suggestion(path, known.clone().take(1000));
        if hint.is_empty() && self.paths.contains_key(entity) {
            hint = format!("; its paths are {}", listed(known));
        }
        let (entity, path) = (quoted(entity), quoted(path));
        format!("{entity} has no path named {path}{hint}")
    }
}
