//! The journal in a saved state, which holds each driver's part of it with that driver.

use std::collections::BTreeMap;

use super::{Journal, Layers, StoredLayers, Write};
use crate::NodeId;
use crate::error::Result;
use crate::runner::StoredUndo;
use crate::saved::{Emptiable, Form};
use crate::store::NONE;

/// One driver's part of the journal.
pub(crate) struct JournalPart {
    /// For each job, by its node and part, the nodes that it wrote.
    writes: BTreeMap<(NodeId, u8), Vec<(NodeId, StoredUndo)>>,
    pub(crate) layers: StoredLayers,
}

impl JournalPart {
    pub(crate) fn writes_of(&mut self, holder: NodeId, part: u8) -> &mut Vec<(NodeId, StoredUndo)> {
        self.writes.entry((holder, part)).or_default()
    }

    /// The one write of a job that moves only its own node.
    pub(crate) fn own_write(&mut self, node: NodeId) -> &mut StoredUndo {
        let writes = self.writes_of(node, 0);
        writes.resize_with(1, || (node, StoredUndo::blank()));
        &mut writes[0].1
    }
}

impl Journal {
    pub(crate) fn part(&self, driver: u8) -> JournalPart {
        let layers = self.layers.iter().find(|layers| layers.driver == driver);
        let mut own = JournalPart {
            writes: BTreeMap::new(),
            layers: Form::of(layers.unwrap_or(&Layers::default())),
        };
        for write in self.writes.iter().filter(|write| write.driver == driver) {
            if let Some(part) = write.part {
                let writes = own.writes_of(write.holder, part);
                writes.push((write.node, Form::of(&write.undo)));
            }
        }
        own
    }

    pub(crate) fn add_part(&mut self, driver: u8, own: JournalPart) {
        for ((holder, part), writes) in own.writes {
            self.writes
                .extend(writes.into_iter().map(|(node, undo)| Write {
                    holder,
                    driver,
                    part: Some(part),
                    earlier: NONE,
                    node,
                    undo: undo.live(),
                }));
        }
        if !own.layers.is_empty() {
            let mut layers: Layers = own.layers.live();
            layers.driver = driver;
            self.add_layers(layers);
        }
    }

    pub(crate) fn check(&mut self) -> Result {
        self.layers.iter_mut().try_for_each(Layers::check)
    }
}
