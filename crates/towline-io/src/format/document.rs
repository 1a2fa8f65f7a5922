//! The top level of a scene file: entities, and the keys that start with `$`.

use serde_json::value::RawValue;
use towline::SavedScene;

use super::entities::{self, EntityText};
use super::fields::AXES;
use super::read::{Place, Reader};
use super::state::StateText;
use super::{FileCommand, Kind, Mentions, Record, State, Value};
use crate::error::Fault;
use crate::json::{Entries, Json};
use crate::names::{NameIndex, Names};
use crate::text::{quoted, same_word, suggestion};

pub(super) const SECTIONS: [&str; 5] = ["$schema", "$timeline", "$axes", "$planar", "$state"];

/// A file's top level, with its syntax checked.
pub(crate) struct Outline<'a> {
    entities: Entries<'a>,
    sections: Entries<'a>,
    state: Option<(StateText<'a>, SavedScene)>,
}

/// All of a checked file but its entities.
#[derive(Default)]
pub(crate) struct Document {
    /// The entities' places in the file.
    pub(crate) places: NameIndex,
    /// By tick, and within a tick in file order.
    pub(crate) timeline: Vec<FileCommand>,
    pub(crate) axes: Option<(usize, Record)>,
    pub(crate) is_planar: Option<bool>,
    pub(crate) state: Option<State>,
    /// The `$` keys that are not ours to read.
    pub(crate) other_sections: Vec<(Box<str>, Box<RawValue>)>,
    pub(crate) mentions: Mentions,
    pub(crate) warnings: Vec<Fault>,
}

impl<'a> Outline<'a> {
    pub(crate) fn read(text: &'a str) -> Result<Self, Fault> {
        let mut entities = top_level(text)?;
        let mut sections: Entries = entities
            .extract_if(.., |(key, _)| key.starts_with('$'))
            .collect();
        // First of all, since a newer version may have changed anything else.
        let state = take_section(&mut sections, "$state")?
            .map(StateText::read)
            .transpose()?;
        Ok(Self {
            entities,
            sections,
            state,
        })
    }

    pub(crate) fn is_saved(&self) -> bool {
        self.state.is_some()
    }

    pub(crate) fn entity_count(&self) -> usize {
        self.entities.len()
    }

    /// Checks the rest of the file. Each entity is prepared, on any thread, and then received in file order.
    pub(crate) fn check<T: Send>(
        self,
        prepare: impl Fn(EntityText, &Names) -> T + Sync,
        receive: impl FnMut(T),
    ) -> Result<Document, Fault> {
        let (entities, mut sections) = (self.entities, self.sections);
        let (state, scene) = self.state.unzip();
        let mut names = Names::with_capacity(entities.len());
        for (name, json) in &entities {
            if !names.insert(name) {
                let cause = "a duplicate name: this entity is given twice";
                return Err(Place::entity(name).fault(*json, cause));
            }
        }
        for name in state.iter().flat_map(StateText::names) {
            names.insert(name);
        }

        let mut reader = Reader::new(&names);
        let saved = state.as_ref().zip(scene);
        let saved = saved.map(|(state, scene)| state.check(scene, &mut reader));
        let mut document = Document {
            state: saved.transpose()?,
            ..Document::default()
        };
        entities::read_all(&mut reader, &entities, prepare, receive)?;
        if let Some(json) = take_section(&mut sections, "$timeline")? {
            document.read_timeline(&mut reader, json)?;
        }
        if let Some(json) = take_section(&mut sections, "$axes")? {
            let axes = reader.object(json, &AXES, &Place::section("$axes"))?;
            document.axes = Some((json.offset, axes));
        }
        if let Some(json) = take_section(&mut sections, "$planar")? {
            let flag = reader.value(json, Kind::Flag, &Place::section("$planar"))?;
            document.is_planar = Some(matches!(flag, Value::Flag(true)));
        }
        document.keep_sections(sections)?;
        document
            .warnings
            .extend(reader.finish(names.iter(), state.is_some())?);
        document.mentions = reader.mentions;
        document.places = names.index;
        Ok(document)
    }
}

impl Document {
    fn read_timeline(&mut self, reader: &mut Reader, json: Json) -> Result<(), Fault> {
        let place = Place::section("$timeline");
        let saved_tick = self.state.as_ref().map(|state| state.clock.tick);
        for (index, json) in place.items(json)?.into_iter().enumerate() {
            let place = place.item(index);
            let command = reader.command(json, true, &place)?;
            if let Some(saved) = saved_tick
                && command.tick <= saved_tick
            {
                let cause = format!("its tick has passed: the state was saved after tick {saved}");
                return Err(place.fault(json, cause));
            }
            self.timeline.push(command);
        }
        self.timeline.sort_by_key(|command| command.tick);
        Ok(())
    }

    fn keep_sections(&mut self, sections: Entries) -> Result<(), Fault> {
        for (key, json) in sections {
            let hint = suggestion(&key, SECTIONS);
            if !hint.is_empty() && !same_word(&key, "$schema") {
                let warning = format!("{} is kept but does nothing{hint}", quoted(&key));
                self.warnings.push(Fault::new(json.offset, warning));
            }
            self.other_sections.push((key.into(), json.to_raw()?));
        }
        Ok(())
    }
}

fn top_level(text: &str) -> Result<Entries<'_>, Fault> {
    if let Some(entries) = Json::parse_entries(text) {
        return Ok(entries);
    }
    let root = Json::parse(text)?;
    if !root.is_object() {
        let found = root.described();
        let cause = format!("expected an object from entity name to entity, found {found}");
        return Err(Fault::new(root.offset, cause));
    }
    root.entries()
}

fn take_section<'a>(sections: &mut Entries<'a>, name: &str) -> Result<Option<Json<'a>>, Fault> {
    Place::section(name).take(sections, name)
}
