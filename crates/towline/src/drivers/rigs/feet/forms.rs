//! Feet in a saved state.

use super::stored::StoredWalker;
use super::{Walker, Walkers};
use crate::error::{Result, each, require};
use crate::runner::{JournalPart, Loading, Saved, StoredLayers};
use crate::saved::{Emptiable, Form, Rows};

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredWalkers {
    walkers: Rows<StoredWalker>,
    layers: StoredLayers,
}

impl Form<Walkers> for StoredWalkers {
    fn of(live: &Walkers) -> Self {
        Self {
            walkers: Form::of(&live.walkers),
            layers: StoredLayers::default(),
        }
    }

    fn live(self) -> Walkers {
        Walkers {
            walkers: self.walkers.live(),
            ..Walkers::default()
        }
    }
}

impl Emptiable for StoredWalkers {
    fn is_empty(&self) -> bool {
        self.walkers.is_empty() && self.layers.is_empty()
    }
}

impl Walker {
    fn check(&self) -> Result {
        self.feet.validate()?;
        let (count, field) = (self.found.len(), "the nodes of its feet");
        require(
            count == self.feet.names().count(),
            field,
            "one for each name",
            count as f64,
        )?;
        [&self.last, &self.next].into_iter().try_for_each(|holds| {
            let fits = [0, self.feet.ankles.len()].contains(&holds.len())
                && holds.iter().all(|hold| hold.is_finite());
            require(
                fits,
                "its footholds",
                "finite, and one for each ankle",
                holds.len() as f64,
            )
        })
    }
}

impl Saved for Walkers {
    const KEY: &str = "feet";
    type Form = StoredWalkers;

    fn swap_journal(form: &mut Self::Form, part: &mut JournalPart) {
        std::mem::swap(&mut form.layers, &mut part.layers);
    }

    fn check(&mut self, loading: &mut Loading<'_>) -> Result {
        each(&self.walkers, Walker::check)?;
        for holder in self.walkers.nodes().to_vec() {
            let pelvis = self
                .walkers
                .of(holder)
                .and_then(|walker| walker.body.first());
            if pelvis.is_some_and(|&pelvis| loading.hierarchy.slot(pelvis).is_some()) {
                self.list(holder, &mut loading.shared.pelvises);
            }
        }
        self.is_stale = true;
        Ok(())
    }
}
