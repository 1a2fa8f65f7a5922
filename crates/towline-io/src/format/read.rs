//! Checks JSON against the table, and says where and why it does not fit.

mod place;
mod scalars;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::commands::TICKS;
use super::fields::{ENTITY, TARGET};
use super::mentions::{Mentions, Need};
use super::ops::OPS;
use super::{Action, Field, FileCommand, Kind, Record, Severity, Shape, Value, color};
use crate::components::{COMPONENTS, model::MODEL, on::HANDLER};
use crate::error::Fault;
use crate::json::{Entries, Json};
use crate::names::Names;
use crate::text::{nearest, nearest_known, quoted, suggestion};
pub(super) use place::Place;

/// How many different unknown names get a warning of their own.
const UNKNOWN_NAMES: usize = 200;

pub(super) struct Reader<'a> {
    pub(super) entities: &'a Names<'a>,
    pub(super) mentions: Mentions,
    warnings: Vec<Fault>,
    /// Whether a command or a handler is being read, whose names are looked up only when it runs.
    is_in_command: bool,
    /// For each unknown name, its warning and how often it has come again.
    repeats: HashMap<(&'static str, String), (usize, usize)>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(entities: &'a Names<'a>) -> Self {
        Self {
            entities,
            mentions: Mentions::default(),
            warnings: Vec::new(),
            is_in_command: false,
            repeats: HashMap::new(),
        }
    }

    /// Whether nothing that it has read so far matters to the rest of the file.
    pub(super) fn has_nothing_to_say(&self) -> bool {
        self.warnings.is_empty() && self.mentions.is_empty()
    }

    /// Checks the names that were mentioned, and gives every warning.
    pub(super) fn finish<'n>(
        &mut self,
        entities: impl Iterator<Item = &'n str> + Clone,
        is_saved: bool,
    ) -> Result<Vec<Fault>, Fault> {
        let mut warnings = std::mem::take(&mut self.warnings);
        for &(warning, repeats) in self.repeats.values().filter(|(_, repeats)| *repeats > 0) {
            warnings[warning].message += &format!(" (and {repeats} more like it)");
        }
        warnings.extend(self.mentions.check(entities, is_saved)?);
        Ok(warnings)
    }

    fn warn_once(&mut self, shape: &Shape, name: &str, warning: impl FnOnce() -> Fault) {
        let mut key = (shape.name, name.to_owned());
        let is_one_too_many =
            self.repeats.len() >= UNKNOWN_NAMES && !self.repeats.contains_key(&key);
        if is_one_too_many {
            key = ("", String::new());
        }
        let next = self.warnings.len();
        self.repeats
            .entry(key)
            .and_modify(|(_, repeats)| *repeats += 1)
            .or_insert_with(|| {
                self.warnings.push(warning());
                (next, 0)
            });
    }

    pub(super) fn object(
        &mut self,
        json: Json,
        shape: &'static Shape,
        place: &Place,
    ) -> Result<Record, Fault> {
        let was_in_command = self.is_in_command;
        self.is_in_command |= std::ptr::eq(shape, &HANDLER);
        let record = match json.plain_entries() {
            Some(entries) => self.fields(json, entries, shape, place),
            None => self.fields(json, place.entries(json)?, shape, place),
        };
        self.is_in_command = was_in_command;
        record
    }

    fn fields<'j>(
        &mut self,
        json: Json,
        entries: impl IntoIterator<Item = (Cow<'j, str>, Json<'j>)>,
        shape: &'static Shape,
        place: &Place,
    ) -> Result<Record, Fault> {
        let mut record = Record::empty(shape);
        let mut foreign_keys = None;
        for (ref key, ref json) in entries {
            let inner = place.field(key);
            let is_ours = |field: &&Field| !is_foreign_component(field, *json);
            match shape.find(key).filter(is_ours) {
                Some(field) if !record.names(field.name) => {
                    let value = self.field(*json, field, shape, &inner)?;
                    record.known.push((field, value));
                }
                None if foreign_keys
                    .get_or_insert_with(HashSet::new)
                    .insert(key.clone()) =>
                {
                    self.warn_once(shape, key, || unknown(*json, key, shape, place));
                    record.foreign.push((Box::from(&**key), json.to_raw()?));
                }
                _ => return Err(inner.fault(*json, "a duplicate: this is given twice")),
            }
        }
        check_together(&record, place.is_patch).map_err(|cause| place.fault(json, cause))?;
        let (mentions, located) = (&mut self.mentions, || place.located(json));
        let is = |other| std::ptr::eq(shape, other);
        if is(&COMPONENTS) && record.names("Surface") {
            mentions.has_surface(place.subject());
        } else if is(&TARGET) && record.get("surface").is_some() && !record.names("socket") {
            let entity = record.text("entity").to_owned();
            mentions.need(Need::Surface { entity }, Severity::Error, located);
        } else if is(&MODEL) {
            mentions.uses_model(place.subject(), &record, place.is_patch, located);
        }
        Ok(record)
    }

    #[inline(always)]
    fn field(
        &mut self,
        json: Json,
        field: &Field,
        shape: &Shape,
        place: &Place,
    ) -> Result<Value, Fault> {
        if json.is_null() && field.absent != super::Absent::Required {
            return Ok(Value::Null);
        }
        if matches!(field.kind, Kind::Color) {
            if let Some(color) = color::parse(json) {
                return Ok(Value::Text(format!("#{color:06x}").into()));
            }
            let found = json.described();
            let cause = format!("{found} is not a known colour; write \"#rrggbb\"");
            self.warn_once(shape, field.name, || place.fault(json, cause));
            return Ok(Value::Unread(json.to_raw()?));
        }
        self.value(json, field.kind, place)
    }

    pub(super) fn value(&mut self, json: Json, kind: Kind, place: &Place) -> Result<Value, Fault> {
        let boxed = |record| Value::Object(Box::new(record));
        Ok(match kind {
            Kind::List(kind) => self.list(json, *kind, place)?,
            Kind::Several(shape) if json.is_list() => {
                self.list(json, Kind::Object(shape), place)?
            }
            Kind::Object(shape) | Kind::Several(shape) => boxed(self.object(json, shape, place)?),
            Kind::Patch(shape) => boxed(self.object(json, shape, &place.patch(true))?),
            Kind::Target if json.is_object() => boxed(self.object(json, &TARGET, place)?),
            Kind::WordOr(_, shape) | Kind::TextOr(shape) if json.is_object() => {
                boxed(self.object(json, shape, place)?)
            }
            Kind::Named(shape) => Value::Named(self.paths(json, shape, place)?),
            Kind::Command => Value::Command(Box::new(self.command(json, false, place)?)),
            Kind::EntityOrNull if json.is_null() => Value::Null,
            Kind::Entity | Kind::EntityOrNull => {
                Value::Text(self.entity(json, Severity::Error, place)?)
            }
            Kind::LooseEntity => Value::Text(self.entity(json, Severity::Warning, place)?),
            Kind::PathName(severity) => {
                let path = place.string(json, "a path's name")?;
                let need = Need::Path {
                    entity: place.subject().to_owned(),
                    path: path.to_string(),
                };
                self.mentions.need(need, severity, || place.located(json));
                Value::Text(path.into())
            }
            _ => scalars::read(json, kind, place)?,
        })
    }

    fn list(&mut self, json: Json, kind: Kind, place: &Place) -> Result<Value, Fault> {
        let place = place.patch(false);
        let items = place.items(json)?.into_iter().enumerate();
        let values = items.map(|(index, item)| self.value(item, kind, &place.item(index)));
        Ok(Value::List(values.collect::<Result<_, _>>()?))
    }

    fn entity(&mut self, json: Json, severity: Severity, place: &Place) -> Result<Box<str>, Fault> {
        let name = place.string(json, "an entity's name")?;
        let means_nobody = name.is_empty() && severity == Severity::Warning;
        if !means_nobody && self.entities.find(&name).is_none() {
            let need = Need::Entity {
                name: name.to_string(),
                may_be_copy: self.is_in_command,
            };
            self.mentions.need(need, severity, || place.located(json));
        }
        Ok(name.into())
    }

    fn paths(
        &mut self,
        json: Json,
        shape: &'static Shape,
        place: &Place,
    ) -> Result<Vec<(Box<str>, Record)>, Fault> {
        let entries = place.entries(json)?;
        let mut seen = HashSet::new();
        let mut active = None;
        let mut paths = Vec::with_capacity(entries.len());
        for (name, json) in &entries {
            let place = place.field(name);
            if !seen.insert(name) {
                return Err(place.fault(*json, "a duplicate: this path is given twice"));
            }
            let path = self.object(*json, shape, &place)?;
            if !place.is_patch
                && path.flag("active")
                && let Some(other) = active.replace(name)
            {
                let cause = format!("{} is active too, and only one path can be", quoted(other));
                return Err(place.fault(*json, cause));
            }
            self.mentions.has_path(place.subject(), name);
            paths.push((Box::from(&**name), path));
        }
        Ok(paths)
    }

    /// A command of the timeline, or of a handler on the place's subject.
    pub(super) fn command(
        &mut self,
        json: Json,
        is_timed: bool,
        place: &Place,
    ) -> Result<FileCommand, Fault> {
        let was_in_command = std::mem::replace(&mut self.is_in_command, true);
        let mut entries = place.entries(json)?;
        let mut take = |name| place.field(name).take(&mut entries, name);
        let (tick, op, node) = (take("tick")?, take("op")?, take("node")?);
        let lacks =
            |name: &str| place.fault(json, missing(name, entries.iter().map(|(key, _)| &**key)));

        let names = OPS.each_ref().map(|op| op.name());
        let op = &OPS[scalars::choice(op.ok_or_else(|| lacks("op"))?, &names, &place.field("op"))?];
        let tick = match (tick, is_timed) {
            (Some(tick), true) => Some(scalars::number(tick, TICKS, &place.field("tick"))? as u64),
            (None, true) => return Err(lacks("tick")),
            (Some(tick), false) => {
                let cause = "ignored: a handler runs in the tick of its event";
                self.warn_once(&op.shape, "tick", || place.field("tick").fault(tick, cause));
                None
            }
            (None, false) => None,
        };
        let node = match node {
            Some(node) if op.is_spawn() => scalars::new_name(node, &place.field("node"))?,
            Some(node) => self.entity(node, Severity::Error, &place.field("node"))?,
            None if !place.has_subject() => return Err(lacks("node")),
            None => place.subject().into(),
        };
        if op.is_spawn() {
            self.mentions.spawned.push(node.clone());
        }
        let fields = self.fields(json, entries, &op.shape, &place.about(&node))?;
        let command = FileCommand {
            tick,
            op,
            node,
            fields,
        };
        self.is_in_command = was_in_command;
        if matches!(op.action, Action::Copy) {
            self.mentions.suffixes.add(command.fields.text("suffix"));
        }
        if matches!(op.action, Action::Play) {
            let play = (command.clone(), place.located(json));
            self.mentions.plays.push(play);
        }
        if command.keeps_velocity() {
            let movers = std::iter::once(&*command.node).chain(command.other_entity());
            self.mentions.recorded.extend(movers.map(Box::from));
        }
        Ok(command)
    }
}

/// Whether this is another system's component that only shares its name with a newer one of ours.
/// Files that have such a component must still open.
fn is_foreign_component(field: &Field, json: Json) -> bool {
    let (true, Kind::Several(shape) | Kind::Object(shape)) = (field.is_newer, field.kind) else {
        return false;
    };
    let first = if json.is_list() {
        json.parts().next()
    } else {
        Some(json).filter(|json| !json.is_null())
    };
    let is_foreign =
        |all: Entries| !all.is_empty() && all.iter().all(|(key, _)| shape.find(key).is_none());
    first.is_some_and(|first| first.entries().map_or(true, is_foreign))
}

/// Says that a required field is not there, and points out a key that looks like it.
fn missing<'a>(name: &str, unknown_keys: impl Iterator<Item = &'a str>) -> String {
    match nearest(name, unknown_keys.take(100)) {
        Some((typo, true)) => format!(
            "the field \"{name}\" is missing; is {} a typo?",
            quoted(typo)
        ),
        _ => format!("the field \"{name}\" is missing"),
    }
}

fn unknown(json: Json, key: &str, shape: &'static Shape, place: &Place) -> Fault {
    let known = shape.fields.iter().flat_map(Field::names);
    let name = quoted(key);
    let cause = if shape.find(key).is_some() {
        format!("{name} has none of the fields of towline's, so it is kept but does nothing")
    } else if std::ptr::eq(shape, &COMPONENTS) {
        let hint = suggestion(key, known);
        format!("the unknown component {name} is kept but does nothing{hint}")
    } else if std::ptr::eq(shape, &ENTITY) && COMPONENTS.find(key).is_some() {
        format!("{name} does nothing here; it belongs inside \"components\"")
    } else {
        format!("unknown field {name}{}", nearest_known(key, known))
    };
    place.fault(json, cause)
}

/// The rules that concern more than one field.
pub(super) fn check_together(record: &Record, is_patch: bool) -> Result<(), String> {
    if !is_patch && let Some(name) = record.missing() {
        return Err(missing(name, record.foreign.iter().map(|(key, _)| &**key)));
    }
    let first_given =
        |names: &'static [&'static str]| names.iter().find(|name| record.get(name).is_some());
    if let [Some(a), Some(b)] = record.shape.rivals.map(first_given) {
        return Err(format!("give \"{a}\" or \"{b}\", not both"));
    }
    (record.shape.rule)(record, is_patch)
}
