//! How models are saved, and how they were before clips had modes, markers and root motion.

use std::collections::BTreeMap;

use super::instance::stored::StoredInstance;
use super::playback::stored::StoredPlayback;
use super::record::stored::{StoredChange, StoredRecord};
use super::stored::StoredClips;
use super::{Clips, clip_state::ClipState};
use crate::error::{Result, bad_state, each, finite, finite_vector};
use crate::math::unit;
use crate::runner::{Loading, Saved};
use crate::saved::{Form, Rows, v1};
use crate::store::Table;

pub(crate) struct FormerClips {
    pub(crate) models: Rows<v1::Instance>,
    pub(crate) moving: Rows<()>,
    pub(crate) records: Rows<v1::Record>,
}

impl From<FormerClips> for StoredClips {
    fn from(former: FormerClips) -> Self {
        let instance = |old: v1::Instance| StoredInstance {
            model: old.source,
            bones: super::instance::StoredNodes(old.bones),
            sparse: None,
            playback: playback(old.playback),
            markers: Vec::new(),
            is_external: false,
        };
        let change = |old: v1::Change| StoredChange {
            time: old.time,
            late: old.late,
            playback: playback(old.playback),
        };
        let record = |old: v1::Record| StoredRecord {
            roots: old.roots,
            changes: old.changes.into_iter().map(change).collect(),
        };
        let (models, records) = (former.models.into_iter(), former.records.into_iter());
        Self {
            models: models.map(|(node, old)| (node, instance(old))).collect(),
            moving: former.moving,
            starting: Vec::new(),
            strides: Vec::new(),
            headings: Vec::new(),
            records: records.map(|(node, old)| (node, record(old))).collect(),
        }
    }
}

fn playback(old: v1::Playback) -> StoredPlayback {
    let states: Vec<ClipState> = old.voices.live();
    StoredPlayback {
        states: Form::of(&states),
        offsets: old.offsets,
        paused_at: old.paused_at,
        delay: old.delay,
        blending: Default::default(),
        root: None,
    }
}

impl Saved for Clips {
    const KEY: &str = "models";
    type Form = StoredClips;

    /// Gives each instance its model, asking once for each source.
    fn check(&mut self, loading: &mut Loading<'_>) -> Result {
        let mut loaded = BTreeMap::new();
        for (node, instance) in self.models.iter_mut() {
            loading.shared.models.insert(node, ());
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
        each(&self.strides, |stride| {
            finite_vector("a stride", stride.travel.extend(stride.rise))
                .and(finite("a stride", stride.turn))
        })?;
        each(&self.headings, |&heading| unit(heading).map(drop))?;
        let playing = self.moving.nodes().iter().chain(self.starting.nodes());
        let mut all = playing.chain(self.records.nodes());
        match all.find(|&&node| self.models.of(node).is_none()) {
            Some(&node) => Err(bad_state(node, "it plays clips but has no model")),
            None => Ok(()),
        }
    }

    fn forget_history(&mut self) {
        self.records = Table::default();
    }
}
