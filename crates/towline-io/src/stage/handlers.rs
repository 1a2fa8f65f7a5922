//! The `On` component.
//!
//! A handler that the library can run alone becomes its [`Command`]. The others become a
//! [`Command::Callback`]: `spawn` and `set`, and those whose names must be looked up afresh.

use std::collections::HashMap;
use std::sync::Arc;

use towline::{Command, Event, EventKind, Handler, Scene};

use super::Director;
use super::install::Change;
use super::log::EVENT_NAMES;
use crate::format::{Cue, Record, Value};

/// Handlers by callback tag. One that is installed again keeps its tag, so the list cannot grow
/// past what the file holds.
#[derive(Clone, Default)]
pub(super) struct Callbacks {
    pub(super) handlers: Vec<Arc<Record>>,
    tags: HashMap<String, u64>,
}

impl Callbacks {
    pub(super) fn push(&mut self, handler: Record) -> u64 {
        let tag = self.handlers.len() as u64;
        self.tags.insert(identity(&handler), tag);
        self.handlers.push(Arc::new(handler));
        tag
    }

    fn tag(&mut self, handler: &Record) -> u64 {
        let known = self.tags.get(&identity(handler)).copied();
        known.unwrap_or_else(|| self.push(handler.clone()))
    }
}

fn identity(handler: &Record) -> String {
    serde_json::to_string(handler).expect("a record is JSON")
}

fn cue_of(handler: &Record) -> Option<&Cue> {
    match handler.get("do")? {
        Value::Command(cue) => Some(cue),
        _ => None,
    }
}

impl Director {
    pub(super) fn install_handlers(
        &mut self,
        scene: &mut Scene,
        change: Change,
    ) -> Result<(), String> {
        let node = change.node;
        if change.patch.names("On") {
            self.blame("On", scene.clear_handlers(node))?;
        }
        for record in change.patch.records("On") {
            // An event names a bone where the file names the model, so `other` is ours to match.
            let plain = cue_of(record)
                .filter(|cue| record.get("other").is_none() && self.names_are_fixed(cue));
            let command = plain.and_then(|cue| self.command(cue));
            let command = command.unwrap_or_else(|| Command::Callback {
                node,
                tag: self.callbacks.tag(record),
            });
            let row = EVENT_NAMES
                .iter()
                .find(|(_, name)| *name == record.text("event"));
            let mut handler = Handler::new(
                row.map_or(EventKind::PathComplete, |(kind, _)| *kind),
                command,
            );
            if let Some(path) = record.given_text("path") {
                handler = handler.for_path(path);
            }
            self.blame("On", scene.add_handler(node, handler))?;
        }
        Ok(())
    }

    /// Whether every entity that the command names keeps one node for the whole run.
    fn names_are_fixed(&self, cue: &Cue) -> bool {
        let mut names = std::iter::once(&*cue.node).chain(super::commands::other_entity(cue));
        names.all(|name| {
            self.cast
                .member(name)
                .is_some_and(|member| !member.is_spawned)
        })
    }

    pub(super) fn call_back(&mut self, scene: &mut Scene, event: &Event) {
        let handler = event
            .tag()
            .and_then(|tag| self.callbacks.handlers.get(usize::try_from(tag).ok()?));
        let Some(handler) = handler.cloned() else {
            return;
        };
        let other = event.other().and_then(|other| self.cast.holder(other));
        let is_wanted = |wanted: &str| other.is_some_and(|other| *other.name == *wanted);
        if handler.given_text("other").is_none_or(is_wanted)
            && let Some(cue) = cue_of(&handler)
        {
            self.run(scene, cue);
        }
    }
}
