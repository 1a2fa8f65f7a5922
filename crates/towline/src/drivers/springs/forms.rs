//! Models' own springs in a saved state. Their models are found again from the clips.

use super::{ModelSprings, Player, StoredSwing};
use crate::error::{Result, bad_state};
use crate::runner::{JournalPart, Loading, Saved, StoredLayers};
use crate::saved::{Emptiable, Form, Rows};
use crate::store::Rewindable;

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredModelSprings {
    players: Rows<StoredPlayer>,
    layers: StoredLayers,
}

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPlayer {
    job: Option<crate::NodeId>,
    swing: StoredSwing,
    earlier: Option<StoredSwing>,
}

impl Form<Player> for StoredPlayer {
    fn of(Player { job, swing, .. }: &Player) -> Self {
        Self {
            job: *job,
            swing: Form::of(&swing.now),
            earlier: swing.earlier().map(Form::of),
        }
    }

    fn live(self) -> Player {
        Player {
            instance: None,
            job: self.job,
            swing: Rewindable::new(self.swing.live(), self.earlier.live()),
        }
    }
}

impl Form<ModelSprings> for StoredModelSprings {
    fn of(live: &ModelSprings) -> Self {
        Self {
            players: Form::of(&live.players),
            layers: StoredLayers::default(),
        }
    }

    fn live(self) -> ModelSprings {
        ModelSprings {
            players: self.players.live(),
            ..ModelSprings::default()
        }
    }
}

impl Emptiable for StoredModelSprings {
    fn is_empty(&self) -> bool {
        self.players.is_empty() && self.layers.is_empty()
    }
}

impl Saved for ModelSprings {
    const KEY: &str = "model_springs";
    type Form = StoredModelSprings;

    fn swap_journal(form: &mut Self::Form, part: &mut JournalPart) {
        std::mem::swap(&mut form.layers, &mut part.layers);
    }

    fn check(&mut self, _: &mut Loading<'_>) -> Result {
        for (node, player) in self.players.iter_mut() {
            let outcome = player.swing.both().try_for_each(|swing| swing.check());
            outcome.map_err(|error| bad_state(node, error))?;
        }
        Ok(())
    }
}
