//! Rigs in a saved state. Their options have a form of their own, which can gain fields.

use glam::DVec2;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::calls::MOST_HELD;
use super::{Bound, Memory, Remembered, Rig, Rigging};
use crate::NodeId;
use crate::error::{Result, bad_state, require};
use crate::runner::{JournalPart, Loading, Saved, StoredLayer, StoredLayers};
use crate::saved::{Form, Rows, stored_as, v1};
use crate::store::Rewindable;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredRigging<R, M> {
    rigs: Rows<Vec<StoredBound<R, M>>>,
    layers: StoredLayers,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBound<R, M> {
    rig: R,
    node: NodeId,
    sockets: Vec<NodeId>,
    chain: Vec<NodeId>,
    memory: M,
    earlier: Option<M>,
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
pub(crate) struct StoredMemory {
    angles: DVec2,
    goal: Option<DVec2>,
}

stored_as!(@fields StoredMemory, Memory { angles, goal });

impl<R: Rig, M: Form<R::Memory>> Form<Bound<R>> for StoredBound<R, M> {
    fn of(live: &Bound<R>) -> Self {
        Self {
            rig: live.rig.clone(),
            node: live.node,
            sockets: live.sockets.clone(),
            chain: live.chain.clone(),
            memory: M::of(&live.memory.now),
            earlier: live.memory.earlier().map(M::of),
            undos: Vec::new(),
        }
    }

    fn live(self) -> Bound<R> {
        Bound {
            rig: self.rig,
            node: self.node,
            sockets: self.sockets,
            chain: self.chain,
            memory: Rewindable::new(self.memory.live(), self.earlier.map(M::live)),
        }
    }
}

impl<R, M> crate::saved::Emptiable for StoredRigging<R, M> {
    fn is_empty(&self) -> bool {
        self.rigs.is_empty() && self.layers.is_empty()
    }
}

impl<R: Rig, M: Form<R::Memory>> Form<Rigging<R>> for StoredRigging<R, M> {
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
        self.memory.both().try_for_each(|memory| memory.check())
    }
}

impl<R: Rig + Serialize + DeserializeOwned> Saved for Rigging<R> {
    const KEY: &str = R::KEY;
    type Form = StoredRigging<R, <R::Memory as Remembered>::Stored>;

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
