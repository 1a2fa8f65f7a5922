//! Models in a scene, and the clips that pose their bones.

mod instance;
mod models;
mod playback;
mod playing;
mod record;
mod sockets;

use super::Recorder;
use crate::driver::{Context, Driver};
use crate::saved::stored;
use crate::store::{Table, tables};
use instance::Instance;
use playback::Playback;
use record::Record;

tables! {
    pub(crate) struct Clips {
        models: Table<Instance>,
        /// The models whose pose can change with time.
        moving: Table<()>,
        records: Table<Record>,
    }
}

impl Driver for Clips {
    fn open(&mut self, cx: &mut Context<'_>) {
        self.record(cx, false);
    }

    fn advance(&mut self, cx: &mut Context<'_>) {
        let mut stopped = false;
        for node in self.moving.nodes() {
            if let Some(instance) = self.models.get_mut(node.index()) {
                instance.advance(&mut cx.space, cx.time);
                stopped |= !instance.playback.is_moving(&instance.model, cx.time);
            }
        }
        if stopped {
            let moves = |instance: &Instance| instance.playback.is_moving(&instance.model, cx.time);
            self.moving
                .retain(|node, ()| self.models.of(node).is_some_and(moves));
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.record(cx, true);
    }

    fn is_animating(&self) -> bool {
        !self.moving.is_empty()
    }

    fn bytes_beside_tables(&self) -> usize {
        self.records
            .iter()
            .map(|(_, record)| record.size_in_bytes())
            .sum()
    }
}

impl Clips {
    /// Records the models whose roots have a history, at the start of a step or, if `ended`, at its end.
    fn record(&mut self, cx: &mut Context<'_>, ended: bool) {
        if self.models.is_empty() {
            return;
        }
        let (now, recorders) = (cx.time, &cx.shared.recorders);
        self.records
            .retain(|node, _| recorders.contains(node.index()));
        let limit = Recorder::limit(recorders.len());
        for (node, recorder) in recorders.iter() {
            let (Some(instance), Some(slot)) = (self.models.of(node), cx.space.posed(node)) else {
                continue;
            };
            let record = self.records.get_or_insert_with(node, Record::default);
            if !ended && record.reaches(now) {
                record.note_late_change(now, &instance.playback);
                continue;
            }
            let root = cx.space.world(slot);
            if root.not_finite().is_none() {
                record.push(now, root, &instance.playback);
            }
            record.trim(recorder.history(), limit);
        }
    }
}

stored! {
    struct StoredClips for Clips {
        models: Rows<v1::Instance>,
        moving: Rows<()>,
        records: Rows<v1::Record>,
    }
}

#[cfg(feature = "serde")]
impl crate::driver::Saved for Clips {
    const KEY: &str = "clips";
    type Form = stored::StoredClips;

    /// Gives each instance its model, asking once for each source.
    fn check(&mut self, loading: &mut crate::driver::Loading<'_>) -> crate::error::Result {
        use crate::error::bad_state;
        let mut loaded = std::collections::BTreeMap::new();
        for (node, instance) in self.models.iter_mut() {
            let source = instance.model.source().to_owned();
            let bad = |cause| bad_state(node, format_args!("model {source:?}: {cause}"));
            if !loaded.contains_key(&source) {
                let model = (loading.load_model)(&source).map_err(bad)?;
                loaded.insert(source.clone(), model.with_source(&source));
            }
            instance.bind(loaded[&source].clone()).map_err(bad)?;
            if let Some(record) = self.records.of(node) {
                record.check(&instance.model, loading.time).map_err(bad)?;
            }
        }
        let mut others = self.moving.nodes().iter().chain(self.records.nodes());
        match others.find(|&&node| self.models.of(node).is_none()) {
            Some(&node) => Err(bad_state(node, "it plays clips but has no model")),
            None => Ok(()),
        }
    }

    fn forget_history(&mut self) {
        self.records = Table::default();
    }
}
