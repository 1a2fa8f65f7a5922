//! The handlers that only the stage can run.

use std::collections::HashMap;
use std::sync::Arc;

use towline::{Event, Scene};

use super::Director;
use crate::format::Record;

/// Handlers by callback tag. One that is installed again keeps its tag.
#[derive(Clone, Default)]
pub(crate) struct Callbacks {
    pub(super) handlers: Vec<Option<Arc<Record>>>,
    tags: HashMap<String, u64>,
    /// The gaps in `handlers`, highest first.
    free: Vec<u64>,
}

impl Callbacks {
    pub(super) fn new(handlers: Vec<Option<Arc<Record>>>) -> Self {
        let numbered = || (0..handlers.len()).map(|tag| (tag as u64, handlers[tag].as_deref()));
        Self {
            tags: numbered()
                .filter_map(|(tag, handler)| Some((identity(handler?), tag)))
                .collect(),
            free: numbered()
                .rev()
                .filter_map(|(tag, handler)| handler.is_none().then_some(tag))
                .collect(),
            handlers,
        }
    }

    pub(crate) fn tag(&mut self, handler: &Record) -> u64 {
        *self.tags.entry(identity(handler)).or_insert_with(|| {
            let tag = self.free.pop().unwrap_or_else(|| {
                self.handlers.push(None);
                self.handlers.len() as u64 - 1
            });
            self.handlers[tag as usize] = Some(Arc::new(handler.clone()));
            tag
        })
    }

    pub(super) fn get(&self, tag: u64) -> Option<Arc<Record>> {
        self.handlers.get(usize::try_from(tag).ok()?)?.clone()
    }

    /// Forgets all others.
    pub(super) fn keep(&mut self, tags: impl Iterator<Item = u64>) {
        let mut kept = Vec::new();
        for (tag, handler) in tags.filter_map(|tag| Some((tag as usize, self.get(tag)?))) {
            kept.resize(kept.len().max(tag + 1), None);
            kept[tag] = Some(handler);
        }
        *self = Self::new(kept);
    }
}

fn identity(handler: &Record) -> String {
    serde_json::to_string(handler).expect("a record is JSON")
}

impl Director {
    pub(super) fn call_back(&mut self, scene: &mut Scene, event: &Event) {
        let Some(handler) = event.tag().and_then(|tag| self.callbacks.get(tag)) else {
            return;
        };
        let other = event.other().and_then(|other| self.roster.holder(other));
        let is_wanted = |wanted: &str| other.is_some_and(|other| *other.name == *wanted);
        if handler.given_text("other").is_none_or(is_wanted)
            && let Some(command) = handler.command("do")
        {
            self.run(scene, command);
        }
    }
}
