//! Objects of the scene format once they have been checked against the table.

use std::collections::{HashMap, HashSet};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;
use towline::glam::{DQuat, DVec3, DVec4};
use towline::{Axes, Axis, Ease, Inherit, math};

use super::{Absent, Field, FileCommand, Kind, Shape};
use crate::components::COMPONENTS;
use crate::json::Json;

#[derive(Debug, Clone)]
pub(crate) enum Value {
    /// In a patch: remove what is there.
    Null,
    Number(f64),
    Flag(bool),
    Text(Box<str>),
    Numbers(Box<[f64]>),
    List(Box<[Value]>),
    Object(Box<Record>),
    Named(Vec<(Box<str>, Record)>),
    Texts(Vec<(String, String)>),
    Command(Box<FileCommand>),
    /// A colour that is not understood, as it was written. It may be another system's.
    Unread(Box<RawValue>),
}

impl Value {
    pub(crate) fn as_record(&self) -> Option<&Record> {
        match self {
            Self::Object(record) => Some(record),
            _ => None,
        }
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    fn visit_texts(&self, in_commands: bool, visit: &mut impl FnMut(&str)) {
        match self {
            Self::Text(text) => visit(text),
            Self::List(items) => items
                .iter()
                .for_each(|item| item.visit_texts(in_commands, visit)),
            Self::Object(record) => record.visit_texts(in_commands, visit),
            Self::Named(entries) => entries
                .iter()
                .for_each(|(_, record)| record.visit_texts(in_commands, visit)),
            Self::Command(command) if in_commands => {
                visit(&command.node);
                command.fields.visit_texts(true, visit);
            }
            _ => {}
        }
    }

    /// Writes out, at any depth, each default that does not clash with a field that is given.
    pub(crate) fn fill_defaults(&mut self) {
        match self {
            Self::List(items) => items.iter_mut().for_each(Self::fill_defaults),
            Self::Object(record) => record.fill_defaults(),
            Self::Named(entries) => entries.iter_mut().for_each(|(_, one)| one.fill_defaults()),
            _ => {}
        }
    }

    fn rename(&mut self, names: &NewNames, is_own: bool) {
        match self {
            Self::List(items) => items.iter_mut().for_each(|item| item.rename(names, is_own)),
            Self::Object(record) => record.rename(names, is_own),
            Self::Named(entries) => entries
                .iter_mut()
                .for_each(|(_, record)| record.rename(names, is_own)),
            Self::Command(command) => {
                let is_own = names.rename(&mut command.node);
                command.fields.rename(names, is_own);
            }
            _ => {}
        }
    }

    pub(crate) fn as_point(&self) -> Option<DVec3> {
        match self {
            Self::Numbers(numbers) => numbers.first_chunk().copied().map(DVec3::from_array),
            _ => None,
        }
    }
}

/// What `copy` does to names.
pub(crate) struct NewNames<'a> {
    pub(crate) suffix: &'a str,
    /// The entities that are copied.
    pub(crate) entities: HashSet<&'a str>,
    /// The other nodes that are, which as sockets win over an entity of their name.
    pub(crate) bones: HashSet<&'a str>,
}

impl NewNames<'_> {
    /// Says whether the name was that of an entity which is copied.
    pub(crate) fn rename(&self, name: &mut Box<str>) -> bool {
        let is_copied = self.entities.contains(&**name);
        if is_copied {
            *name = [name, self.suffix].concat().into();
        }
        is_copied
    }
}

/// Divides by the largest part first where the squares would overflow or vanish.
pub(crate) fn unit(parts: DVec4) -> Option<DVec4> {
    if (1e-200..1e200).contains(&parts.length_squared()) {
        return Some(parts / parts.length());
    }
    let scaled = parts / parts.abs().max_element();
    scaled.is_finite().then(|| scaled / scaled.length())
}

pub(crate) fn about_z(angle: f64) -> DQuat {
    math::axis_angle(DVec3::Z, angle)
}

/// The fields that an object names. Getters fall back on the table's defaults.
#[derive(Debug, Clone)]
pub(crate) struct Record {
    pub(crate) shape: &'static Shape,
    pub(super) known: Vec<(&'static Field, Value)>,
    /// Other systems' data, as it was written.
    pub(super) foreign: Vec<(Box<str>, Box<RawValue>)>,
}

impl Record {
    pub(crate) const fn empty(shape: &'static Shape) -> Self {
        Self {
            shape,
            known: Vec::new(),
            foreign: Vec::new(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.known.is_empty() && self.foreign.is_empty()
    }

    fn entry(&self, name: &str) -> Option<&Value> {
        let shape = self.shape;
        debug_assert!(shape.find(name).is_some(), "{} has no {name}", shape.name);
        let found = self.known.iter().find(|(field, _)| field.is_called(name));
        found.map(|(_, value)| value)
    }

    /// Whether the field is written, if only as null.
    pub(crate) fn names(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.entry(name)
            .filter(|value| !matches!(value, Value::Null))
    }

    fn default(&self, name: &str) -> Absent {
        self.shape
            .find(name)
            .map_or(Absent::Optional, |field| field.absent)
    }

    pub(crate) fn given_number(&self, name: &str) -> Option<f64> {
        match self.get(name) {
            Some(Value::Number(number)) => Some(*number),
            _ => None,
        }
    }

    pub(crate) fn number(&self, name: &str) -> f64 {
        self.given_number(name)
            .unwrap_or_else(|| match self.default(name) {
                Absent::Number(number) => number,
                _ => 0.0,
            })
    }

    /// The number if this patch names the field, and otherwise the value it has now.
    pub(crate) fn number_over(&self, name: &str, current: f64) -> f64 {
        if self.names(name) {
            self.number(name)
        } else {
            current
        }
    }

    /// `number_over` for three fields.
    pub(crate) fn vector_over(&self, names: [&str; 3], current: DVec3) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.number_over(names[axis], current[axis])))
    }

    pub(crate) fn ease(&self) -> Ease {
        self.text("ease").parse().unwrap_or(Ease::Linear)
    }

    pub(crate) fn command(&self, name: &str) -> Option<&FileCommand> {
        match self.get(name)? {
            Value::Command(command) => Some(command),
            _ => None,
        }
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        match self.get(name) {
            Some(Value::Flag(flag)) => *flag,
            _ => self.default(name) == Absent::Flag(true),
        }
    }

    pub(crate) fn given_text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_text()
    }

    pub(crate) fn text(&self, name: &str) -> &str {
        self.given_text(name)
            .unwrap_or_else(|| match self.default(name) {
                Absent::Word(word) => word,
                _ => "",
            })
    }

    pub(crate) fn point(&self, name: &str) -> Option<DVec3> {
        self.get(name)?.as_point()
    }

    pub(crate) fn blend_point(&self, name: &str) -> Option<towline::BlendPoint> {
        let pair = || self.numbers::<2>(name).map(Into::into);
        self.given_number(name).map(Into::into).or_else(pair)
    }

    pub(crate) fn record(&self, name: &str) -> Option<&Record> {
        self.get(name)?.as_record()
    }

    pub(crate) fn record_mut(&mut self, name: &str) -> Option<&mut Record> {
        match self
            .known
            .iter_mut()
            .find(|(field, _)| field.is_called(name))?
        {
            (_, Value::Object(record)) => Some(record),
            _ => None,
        }
    }

    pub(crate) fn list(&self, name: &str) -> &[Value] {
        match self.get(name) {
            Some(Value::List(items)) => items,
            _ => &[],
        }
    }

    pub(crate) fn records(&self, name: &str) -> impl Iterator<Item = &Record> + use<'_> {
        self.list(name).iter().filter_map(Value::as_record)
    }

    /// The one object or the list of objects that a field holds.
    pub(crate) fn several(&self, name: &str) -> impl Iterator<Item = &Record> + use<'_> {
        self.record(name).into_iter().chain(self.records(name))
    }

    pub(crate) fn numbers<const N: usize>(&self, name: &str) -> Option<[f64; N]> {
        match self.get(name)? {
            Value::Numbers(numbers) => numbers.first_chunk().copied(),
            _ => None,
        }
    }

    fn axis(&self, name: &str) -> Option<Axis> {
        Some(match self.given_text(name)? {
            "+x" => Axis::PosX,
            "-x" => Axis::NegX,
            "+y" => Axis::PosY,
            "-y" => Axis::NegY,
            "+z" => Axis::PosZ,
            _ => Axis::NegZ,
        })
    }

    /// `forward` and `up`, each of which is that of `otherwise` unless it is given.
    pub(crate) fn axes(&self, otherwise: Axes) -> Result<Axes, towline::Error> {
        let (forward, up) = otherwise.names();
        Axes::new(
            self.axis("forward").unwrap_or(forward),
            self.axis("up").unwrap_or(up),
        )
    }

    pub(crate) fn inherit(&self) -> Inherit {
        let has = |channel| {
            self.get("inherit").is_none() || self.texts("inherit").any(|given| given == channel)
        };
        Inherit::new(has("position"), has("rotation"), has("scale"))
    }

    pub(crate) fn texts(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.list(name).iter().filter_map(Value::as_text)
    }

    pub(crate) fn named(&self, name: &str) -> &[(Box<str>, Record)] {
        match self.get(name) {
            Some(Value::Named(entries)) => entries,
            _ => &[],
        }
    }

    pub(crate) fn foreign(&self, name: &str) -> Option<&str> {
        let found = self.foreign.iter().find(|(key, _)| **key == *name);
        found.map(|(_, raw)| raw.get())
    }

    /// Every text at any depth, and so every entity's name.
    pub(crate) fn visit_texts(&self, in_commands: bool, visit: &mut impl FnMut(&str)) {
        for (_, value) in &self.known {
            value.visit_texts(in_commands, visit);
        }
    }

    /// Makes it name the copies of entities, also as sockets below a copy. `is_own` says that it is about one.
    pub(crate) fn rename(&mut self, names: &NewNames, is_own: bool) {
        let mut names_copy = false;
        for (field, value) in &mut self.known {
            match (field.kind, value) {
                (Kind::Entity | Kind::EntityOrNull | Kind::LooseEntity, Value::Text(name)) => {
                    names_copy |= names.rename(name)
                }
                (Kind::List(&Kind::Entity), Value::List(items)) => {
                    for item in items {
                        if let Value::Text(name) = item {
                            names.rename(name);
                        }
                    }
                }
                (_, value) => value.rename(names, is_own),
            }
        }
        for (field, value) in &mut self.known {
            let is_below = field.name == "socket" && names_copy
                || matches!(field.name, "bone" | "ankles" | "pelvis") && is_own;
            let items = match value {
                Value::List(items) => &mut items[..],
                one => std::slice::from_mut(one),
            };
            for item in items.iter_mut().filter(|_| is_below) {
                if let Value::Text(name) = item
                    && !names.bones.contains(&**name)
                {
                    names.rename(name);
                }
            }
        }
    }

    pub(crate) fn has_foreign(&self) -> bool {
        !self.foreign.is_empty()
    }

    /// Drops a field, and with the last one the room for them.
    pub(crate) fn discard(&mut self, name: &str) {
        self.known.retain(|(field, _)| !field.is_called(name));
        if self.known.is_empty() {
            self.known = Vec::new();
        }
    }

    pub(crate) fn put(&mut self, name: &str, value: Value) {
        self.discard(name);
        self.known
            .extend(self.shape.find(name).map(|field| (field, value)));
    }

    pub(crate) fn put_numbers(&mut self, names: &[&str], numbers: &[f64]) {
        for (name, &number) in names.iter().zip(numbers) {
            self.put(name, Value::Number(number));
        }
    }

    fn fill_defaults(&mut self) {
        self.known
            .retain(|(_, value)| !matches!(value, Value::Null));
        for field in self.shape.fields {
            let rivals = self.shape.rivals_of(field.name);
            if self.names(field.name) || rivals.iter().any(|rival| self.names(rival)) {
                continue;
            }
            let default = match field.absent {
                Absent::Number(number) => Value::Number(number),
                Absent::Flag(flag) => Value::Flag(flag),
                Absent::Word(word) => Value::Text(word.into()),
                Absent::Required | Absent::Optional => continue,
            };
            self.known.push((field, default));
        }
        self.known
            .iter_mut()
            .for_each(|(_, value)| value.fill_defaults());
    }

    pub(crate) fn known_names(&self) -> impl Iterator<Item = &'static str> {
        self.known.iter().map(|(field, _)| field.name)
    }

    /// Takes the components out of an entity, or of a `spawn`.
    pub(crate) fn take_components(&mut self) -> Record {
        let is_it = |(field, _): &(&Field, Value)| field.name == "components";
        let taken = self
            .known
            .iter()
            .position(is_it)
            .map(|place| self.known.remove(place));
        self.known.shrink_to_fit();
        match taken {
            Some((_, Value::Object(record))) => *record,
            _ => Record::empty(&COMPONENTS),
        }
    }

    /// Forgets the values of some components, but not the other systems' fields inside them.
    pub(crate) fn forget(&mut self, is_forgotten: fn(&str) -> bool) {
        self.known.retain_mut(|(field, value)| match value {
            _ if !is_forgotten(field.name) => true,
            Value::Object(record) => {
                record.known.clear();
                !record.is_empty()
            }
            _ => false,
        });
        self.known.shrink_to_fit();
    }

    /// Moves the known fields that `stays` refuses into a record of their own.
    pub(crate) fn split_off(&mut self, stays: impl Fn(&str) -> bool) -> Self {
        let moved = self.known.extract_if(.., |(field, _)| !stays(field.name));
        Self {
            known: moved.collect(),
            ..Self::empty(self.shape)
        }
    }

    /// The first required field that is not there.
    pub(crate) fn missing(&self) -> Option<&'static str> {
        let is_missing = |field: &&Field| match field.kind {
            _ if field.absent != Absent::Required => false,
            Kind::EntityOrNull => !self.names(field.name),
            _ => self.get(field.name).is_none(),
        };
        Some(self.shape.fields.iter().find(is_missing)?.name)
    }

    /// Changes the fields that `patch` names, at any depth. Lists are replaced whole, and so is a
    /// target that names an entity.
    pub(crate) fn merge(&mut self, patch: &Self) {
        for (field, new) in &patch.known {
            let place = self.known.iter().position(|old| old.0.name == field.name);
            let is_whole = matches!(field.kind, Kind::Target)
                && new.as_record().is_some_and(|target| target.names("entity"));
            let old = place
                .map(|place| self.known.remove(place).1)
                .filter(|_| !is_whole);
            if let Some(value) = merged(old, new) {
                self.known
                    .insert(place.unwrap_or(self.known.len()), (field, value));
                let rivals = self.shape.rivals_of(field.name);
                self.known.retain(|(old, _)| !rivals.contains(&old.name));
            }
        }
        merge_foreign(&mut self.foreign, &patch.foreign);
    }

    /// This patch, with each of its rigs turned into the whole list that `old` has, changed at `index`.
    pub(crate) fn for_item(&self, index: usize, old: &Self) -> Result<Self, String> {
        let mut patch = self.clone();
        for (field, value) in &mut patch.known {
            let (Kind::Several(_), name) = (field.kind, field.name) else {
                continue;
            };
            let change = value
                .as_record()
                .ok_or_else(|| format!("with \"rig\", {name} must be one object"))?;
            let mut items = Vec::from_iter(old.several(name).cloned().map(Box::new));
            let item = items
                .get_mut(index)
                .ok_or_else(|| format!("it has no {name} at index {index}"))?;
            item.merge(change);
            *value = Value::List(items.into_iter().map(Value::Object).collect());
        }
        Ok(patch)
    }

    pub(super) fn serialize_entries<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        for (field, value) in &self.known {
            map.serialize_entry(field.name, value)?;
        }
        self.serialize_foreign(map)
    }

    pub(crate) fn serialize_foreign<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        self.foreign
            .iter()
            .try_for_each(|(key, raw)| map.serialize_entry(key, raw))
    }
}

fn merged(old: Option<Value>, new: &Value) -> Option<Value> {
    match new {
        Value::Null => None,
        Value::Object(patch) => {
            let mut record = match old {
                Some(Value::Object(record)) => record,
                // A list of one stands for that one.
                Some(Value::List(ref items)) if let [Value::Object(only)] = &**items => {
                    only.clone()
                }
                _ => Box::new(Record::empty(patch.shape)),
            };
            record.merge(patch);
            Some(Value::Object(record))
        }
        Value::Named(patches) => {
            let mut entries = match old {
                Some(Value::Named(entries)) => entries,
                _ => Vec::new(),
            };
            let places = places_in(&entries, patches);
            for ((name, patch), place) in patches.iter().zip(places) {
                let place = place.unwrap_or_else(|| {
                    entries.push((name.clone(), Record::empty(patch.shape)));
                    entries.len() - 1
                });
                entries[place].1.merge(patch);
            }
            Some(Value::Named(entries))
        }
        _ => Some(new.clone()),
    }
}

/// Where each key of `new` stands in `old`.
fn places_in<A, B>(old: &[(Box<str>, A)], new: &[(Box<str>, B)]) -> Vec<Option<usize>> {
    let places = old.iter().enumerate().map(|(place, (key, _))| (key, place));
    let places: HashMap<_, _> = places.collect();
    new.iter()
        .map(|(key, _)| places.get(key).copied())
        .collect()
}

type Foreign = Vec<(Box<str>, Box<RawValue>)>;

/// Other systems' objects follow the same rule as ours: only the fields named change.
fn merge_foreign(old: &mut Foreign, new: &Foreign) {
    if new.is_empty() {
        return;
    }
    for ((key, raw), place) in new.iter().zip(places_in(old, new)) {
        match place {
            Some(place) => {
                old[place].1 = merged_objects(&old[place].1, raw).unwrap_or_else(|| raw.clone());
            }
            None => old.push((key.clone(), raw.clone())),
        }
    }
    let nulls = new.iter().filter(|(_, raw)| raw.get() == "null");
    let removed: HashSet<_> = nulls.map(|(key, _)| key).collect();
    old.retain(|(key, _)| !removed.contains(key));
}

fn merged_objects(old: &RawValue, new: &RawValue) -> Option<Box<RawValue>> {
    let fields = |raw| -> Option<Foreign> {
        let entries = Json::detached(raw).entries().ok()?.into_iter();
        entries
            .map(|(key, json)| Some((key.into(), json.to_raw().ok()?)))
            .collect()
    };
    let mut record = Record::empty(&super::ENTITY);
    record.foreign = fields(old)?;
    merge_foreign(&mut record.foreign, &fields(new)?);
    serde_json::value::to_raw_value(&record).ok()
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.serialize_entries(&mut map)?;
        map.end()
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Number(number) if (*number as u32 as f64).to_bits() == number.to_bits() => {
                serializer.serialize_u32(*number as u32)
            }
            Self::Number(number) => number.serialize(serializer),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Numbers(numbers) => numbers.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Object(record) => record.serialize(serializer),
            Self::Named(entries) => serializer.collect_map(entries.iter().map(|(k, v)| (k, v))),
            Self::Texts(pairs) => serializer.collect_map(pairs.iter().map(|(k, v)| (k, v))),
            Self::Command(command) => command.serialize(serializer),
            Self::Unread(raw) => raw.serialize(serializer),
        }
    }
}
