//! The handlers that only the stage can run.

use std::collections::HashMap;
use std::sync::Arc;

use towline::{Event, Scene};

use super::Director;
use crate::format::Record;

/// Handlers by callback tag. One that is installed again keeps its tag, so the list cannot grow
/// past what the file holds.
#[derive(Clone, Default)]
pub(crate) struct Callbacks {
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

    pub(crate) fn tag(&mut self, handler: &Record) -> u64 {
        let known = self.tags.get(&identity(handler)).copied();
        known.unwrap_or_else(|| self.push(handler.clone()))
    }
}

fn identity(handler: &Record) -> String {
    serde_json::to_string(handler).expect("a record is JSON")
}

impl Director {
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
            && let Some(cue) = handler.command("do")
        {
            self.run(scene, cue);
        }
    }
}
