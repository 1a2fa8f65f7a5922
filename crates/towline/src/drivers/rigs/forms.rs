//! Rigs in a saved state. Their options have a form of their own, which can gain fields.

use glam::DVec2;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::calls::MOST_HELD;
use super::{Bound, Memory, Rig, Rigging};
use crate::NodeId;
use crate::error::{Result, bad_state, finite, require};
use crate::runner::{JournalPart, Loading, Saved, StoredLayer, StoredLayers};
use crate::saved::{Form, Rows, stored_as, v1};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredRigging<R> {
    rigs: Rows<Vec<StoredBound<R>>>,
    layers: StoredLayers,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBound<R> {
    rig: R,
    node: NodeId,
    sockets: Vec<NodeId>,
    chain: Vec<NodeId>,
    memory: StoredMemory,
    earlier: Option<StoredMemory>,
    /// Version 2 had each write of a step here, which `earlier` and the layers hold too.
    undos: Vec<FormerWrite>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FormerWrite {
    node: NodeId,
    layer: StoredLayer,
    leap: Option<v1::Matrix>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredMemory {
    angles: DVec2,
    goal: Option<DVec2>,
}

stored_as!(@fields StoredMemory, Memory { angles, goal });

impl<R: Rig> Form<Bound<R>> for StoredBound<R> {
    fn of(live: &Bound<R>) -> Self {
        Self {
            rig: live.rig.clone(),
            node: live.node,
            sockets: live.sockets.clone(),
            chain: live.chain.clone(),
            memory: Form::of(&live.memory),
            earlier: Form::of(&live.earlier),
            undos: Vec::new(),
        }
    }

    fn live(self) -> Bound<R> {
        Bound {
            rig: self.rig,
            node: self.node,
            sockets: self.sockets,
            chain: self.chain,
            memory: self.memory.live(),
            earlier: self.earlier.live(),
        }
    }
}

impl<R> crate::saved::Emptiable for StoredRigging<R> {
    fn is_empty(&self) -> bool {
        self.rigs.is_empty() && self.layers.is_empty()
    }
}

impl<R: Rig> Form<Rigging<R>> for StoredRigging<R> {
    fn of(live: &Rigging<R>) -> Self {
        Self {
            rigs: Form::of(&live.rigs),
            layers: StoredLayers::default(),
        }
    }

    fn live(self) -> Rigging<R> {
        Rigging {
            rigs: self.rigs.live(),
            ..Rigging::default()
        }
    }
}

impl<R: Rig> Bound<R> {
    fn check(&mut self, holder: NodeId) -> Result {
        self.rig.validate()?;
        let is_own = self.rig.bone_name().is_some() || self.node == holder;
        let index = self.node.index().into();
        require(is_own, "the node of a rig", "its holder", index)?;
        let (sockets, targets) = (self.sockets.len(), self.rig.targets().count());
        let (fits, count) = (sockets == 0 || sockets == targets, sockets as f64);
        require(fits, "the sockets of a rig", "one for each target", count)?;
        for Memory { angles, goal } in std::iter::once(self.memory).chain(self.earlier) {
            let sum = angles.element_sum() + goal.unwrap_or_default().element_sum();
            finite("an angle", sum)?;
        }
        Ok(())
    }
}

impl<R: Rig + Serialize + DeserializeOwned> Saved for Rigging<R> {
    const KEY: &str = R::KEY;
    type Form = StoredRigging<R>;

    fn swap_journal(form: &mut Self::Form, part: &mut JournalPart) {
        std::mem::swap(&mut form.layers, &mut part.layers);
    }

    fn check(&mut self, loading: &mut Loading<'_>) -> Result {
        for holder in self.rigs.nodes().to_vec() {
            let list = self.rigs.get_mut(holder.index());
            let list = list.map_or(&mut [][..], Vec::as_mut_slice);
            let count = list.len();
            if count == 0 || count > MOST_HELD {
                let cause = format!("it holds {count} rigs of one kind");
                return Err(bad_state(holder, cause));
            }
            list.iter_mut()
                .try_for_each(|bound| bound.check(holder))
                .map_err(|error| bad_state(holder, error))?;
            (0..count).for_each(|index| {
                self.index(holder, index, |node| loading.hierarchy.slot(node).is_some())
            });
        }
        (self.is_stale, self.has_checkpoints) = (true, true);
        Ok(())
    }
}
