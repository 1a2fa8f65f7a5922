//! Blends in a saved state.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::mix::stored::StoredBlend;
use super::mix::{Blend, Place};
use super::{BlendState, Blends};
use crate::Pose;
use crate::error::{Result, each};
use crate::runner::{JournalPart, Loading, Saved, StoredLayer, StoredLayers, StoredUndo};
use crate::saved::{Form, Rows, since_v3};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredBlends {
    #[serde(rename = "lenses")]
    states: Rows<StoredBlendState>,
    #[serde(default, deserialize_with = "since_v3")]
    layers: StoredLayers,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBlendState {
    #[serde(rename = "handovers")]
    blends: Vec<StoredBlend>,
    /// Version 2 had the layer here: as the input and the output, and in mid-step as a write.
    laid: Option<(Place, Place)>,
    mark: Option<StoredUndo>,
}

impl Form<BlendState> for StoredBlendState {
    fn of(live: &BlendState) -> Self {
        Self {
            blends: Form::of(&live.blends),
            laid: None,
            mark: None,
        }
    }

    fn live(self) -> BlendState {
        let blends = self.blends.live();
        BlendState { blends }
    }
}

impl crate::saved::Emptiable for StoredBlends {
    fn is_empty(&self) -> bool {
        self.states.is_empty() && self.layers.is_empty()
    }
}

impl Form<Blends> for StoredBlends {
    fn of(live: &Blends) -> Self {
        Self {
            states: Form::of(&live.states),
            layers: StoredLayers::default(),
        }
    }

    fn live(self) -> Blends {
        let states = self.states.live();
        Blends { states }
    }
}

impl Saved for Blends {
    const KEY: &str = "blend";
    type Form = StoredBlends;

    fn swap_journal(form: &mut StoredBlends, part: &mut JournalPart) {
        for (node, state) in &form.states {
            let written = state.mark.as_ref().map(|undo| (undo.before, undo.after));
            if let Some((input, output)) = state.laid.or(written) {
                // With any one scale on both sides, the layer leaves the node's scale alone.
                let [input, output] =
                    [input, output].map(|(at, turn)| Pose::new(at, turn, DVec3::ONE));
                form.layers
                    .poses
                    .push((*node, StoredLayer { input, output }));
            }
        }
        std::mem::swap(&mut form.layers, &mut part.layers);
    }

    fn check(&mut self, _: &mut Loading<'_>) -> Result {
        each(&self.states, |state| {
            state.blends.iter().try_for_each(Blend::validate)
        })
    }
}
