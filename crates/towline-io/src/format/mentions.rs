//! Names that can be checked only when the whole file has been read.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{FileCommand, Record, Severity};
use crate::error::Fault;
use crate::text::{listed, quoted, suggestion};

/// Suggestions compare against every entity, so only the first few wrong names get one.
const SUGGESTIONS: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Entity(String),
    Path { entity: String, path: String },
    Surface { entity: String },
}

struct Mention {
    need: Need,
    severity: Severity,
    /// Where the name stands, with the entity and the field as its message.
    place: Fault,
}

/// A `Model` component, wherever it stands. Models are loaded before the first tick, so that a
/// wrong file or clip is an error and not a surprise in the middle of a run.
pub(crate) struct ModelMention {
    pub(crate) model: Record,
    pub(crate) place: Fault,
}

/// A `play` command, which has to suit one of the models that its entity ever has.
pub(crate) struct PlayMention {
    pub(crate) command: FileCommand,
    pub(crate) sources: BTreeSet<Box<str>>,
    pub(crate) place: Fault,
}

#[derive(Default)]
pub(crate) struct Mentions {
    open: Vec<Mention>,
    noted: HashSet<(Need, bool)>,
    /// Entities that a command spawns, in file order.
    pub(crate) spawned: Vec<Box<str>>,
    /// Entities whose motion a command carries on.
    pub(crate) recorded: BTreeSet<Box<str>>,
    paths: BTreeMap<String, BTreeSet<String>>,
    surfaces: HashSet<String>,
    pub(crate) models: Vec<ModelMention>,
    noted_models: HashSet<(String, String)>,
    /// Entities, each with the `src` of a model.
    model_sources: Vec<(Box<str>, Box<str>)>,
    plays: Vec<(FileCommand, Fault)>,
}

impl Mentions {
    pub(super) fn is_empty(&self) -> bool {
        // In full, so that a new field cannot be left out. `noted` and the others grow with `open` and `model_sources`.
        let Self {
            open,
            noted: _,
            spawned,
            recorded,
            paths,
            surfaces,
            models: _,
            noted_models: _,
            model_sources,
            plays,
        } = self;
        open.len()
            + spawned.len()
            + recorded.len()
            + paths.len()
            + surfaces.len()
            + model_sources.len()
            + plays.len()
            == 0
    }

    pub(super) fn need(&mut self, need: Need, severity: Severity, place: impl FnOnce() -> Fault) {
        if !self.is_met(&need)
            && self
                .noted
                .insert((need.clone(), severity == Severity::Error))
        {
            let place = place();
            self.open.push(Mention {
                need,
                severity,
                place,
            });
        }
    }

    pub(super) fn has_path(&mut self, entity: &str, path: &str) {
        self.paths
            .entry(entity.to_owned())
            .or_default()
            .insert(path.to_owned());
    }

    pub(super) fn has_surface(&mut self, entity: &str) {
        self.surfaces.insert(entity.to_owned());
    }

    pub(super) fn uses_model(
        &mut self,
        entity: &str,
        model: &Record,
        place: impl FnOnce() -> Fault,
    ) {
        let Some(src) = model.given_text("src") else {
            return;
        };
        self.model_sources.push((entity.into(), src.into()));
        let names = ["clip", "markers", "rootMotion"].map(|field| model.get(field));
        if self.noted_models.insert((
            src.to_owned(),
            serde_json::to_string(&names).unwrap_or_default(),
        )) {
            self.models.push(ModelMention {
                model: model.clone(),
                place: place(),
            });
        }
    }

    pub(super) fn plays(&mut self, command: &FileCommand, place: Fault) {
        self.plays.push((command.clone(), place));
    }

    pub(crate) fn take_plays(&mut self) -> Vec<PlayMention> {
        let mut sources: BTreeMap<_, _> = self
            .plays
            .iter()
            .map(|(command, _)| (command.node.clone(), BTreeSet::new()))
            .collect();
        for (entity, src) in self.model_sources.drain(..) {
            sources.get_mut(&entity).map(|sources| sources.insert(src));
        }
        let mention = |(command, place): (FileCommand, _)| PlayMention {
            sources: sources[&command.node].clone(),
            command,
            place,
        };
        self.plays.drain(..).map(mention).collect()
    }

    /// Settles what a running scene already has. No later part of a file can bring an entity that
    /// it lacks, so each of those is an error.
    pub(super) fn meet<'a>(&mut self, components_of: impl Fn(&str) -> Option<&'a Record>) {
        for mut mention in std::mem::take(&mut self.open) {
            match &mention.need {
                Need::Entity(name) if components_of(name).is_some() => continue,
                Need::Entity(_) => mention.severity = Severity::Error,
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
            self.open.push(mention);
        }
    }

    fn is_met(&self, need: &Need) -> bool {
        match need {
            Need::Entity(_) => false,
            Need::Path { entity, path } => self
                .paths
                .get(entity)
                .is_some_and(|paths| paths.contains(path)),
            Need::Surface { entity } => self.surfaces.contains(entity),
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
        let mut warnings = Vec::new();
        for Mention {
            need,
            severity,
            mut place,
        } in open
        {
            let cause = match &need {
                Need::Entity(name) if spawned.contains(&**name) => continue,
                Need::Entity(name) => {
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
        Ok(warnings)
    }

    fn unknown_path(&self, entity: &str, path: &str) -> String {
        let known = || {
            self.paths
                .get(entity)
                .into_iter()
                .flatten()
                .map(String::as_str)
        };
        let hint = match suggestion(path, known().take(1000)) {
            hint if hint.is_empty() && known().next().is_some() => {
                format!("; its paths are {}", listed(known()))
            }
            hint => hint,
        };
        format!(
            "{} has no path named {}{hint}",
            quoted(entity),
            quoted(path)
        )
    }
}
