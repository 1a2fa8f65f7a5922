//! One command that a host gives to a running scene.

use super::read::{Place, Reader};
use super::{FileCommand, Mentions, Record};
use crate::error::Fault;
use crate::json::Json;
use crate::names::Names;
use crate::text::same_word;

pub(crate) struct Call {
    pub(crate) command: FileCommand,
    /// `spawned` and `recorded` hold only what the command's handlers name.
    pub(crate) mentions: Mentions,
    pub(crate) warnings: Vec<Fault>,
}

impl Call {
    /// `entities` is gone through only to suggest a name.
    pub(crate) fn read<'a>(
        text: &str,
        entities: impl Iterator<Item = &'a str> + Clone,
        components_of: impl Fn(&str) -> Option<&'a Record>,
    ) -> Result<Self, Fault> {
        let place = Place::section("command");
        if text.trim().is_empty() {
            return Err(Fault::new(0, "command: is empty"));
        }
        let json = place.placed(Json::parse(text))?;
        let entries = place.entries(json)?;
        if entries.iter().any(|(key, _)| same_word(key, "tick")) {
            return Err(place.fault(json, "it runs at once, so it takes no \"tick\""));
        }
        let nobody = Names::with_capacity(0);
        let mut reader = Reader::new(&nobody);
        let command = reader.command(json, false, &place)?;
        reader.mentions.meet(components_of);
        let warnings = reader.finish(entities, false)?;
        let mut mentions = reader.mentions;
        if command.op.is_spawn() {
            mentions.spawned.remove(0);
        }
        if command.keeps_velocity() {
            mentions.recorded.clear();
        }
        Ok(Self {
            command,
            mentions,
            warnings,
        })
    }
}
