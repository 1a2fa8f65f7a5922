//! Blends in a saved state.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::handover::stored::StoredHandover;
use super::handover::{Handover, Place};
use super::{Blends, Lens};
use crate::Pose;
use crate::error::{Result, each};
use crate::runner::{JournalPart, Loading, Saved, StoredLayer, StoredLayers, StoredUndo};
use crate::saved::{Form, Rows, since_v3};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredBlends {
    lenses: Rows<StoredLens>,
    #[serde(default, deserialize_with = "since_v3")]
    layers: StoredLayers,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredLens {
    handovers: Vec<StoredHandover>,
    /// Version 2 had the layer here: as the input and the output, and in mid-step as a write.
    laid: Option<(Place, Place)>,
    mark: Option<StoredUndo>,
}

impl Form<Lens> for StoredLens {
    fn of(live: &Lens) -> Self {
        Self {
            handovers: Form::of(&live.handovers),
            laid: None,
            mark: None,
        }
    }

    fn live(self) -> Lens {
        let handovers = self.handovers.live();
        Lens { handovers }
    }
}

impl Form<Blends> for StoredBlends {
    fn of(live: &Blends) -> Self {
        Self {
            lenses: Form::of(&live.lenses),
            layers: StoredLayers::default(),
        }
    }

    fn live(self) -> Blends {
        let lenses = self.lenses.live();
        Blends { lenses }
    }
}

impl Saved for Blends {
    const KEY: &str = "blend";
    type Form = StoredBlends;

    fn swap_journal(form: &mut StoredBlends, part: &mut JournalPart) {
        for (node, lens) in &form.lenses {
            let written = lens.mark.as_ref().map(|undo| (undo.before, undo.after));
            if let Some((input, output)) = lens.laid.or(written) {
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
        each(&self.lenses, |lens| {
            lens.handovers.iter().try_for_each(Handover::validate)
        })
    }
}
