//! Making a hierarchy whose nodes have given handles.

use super::Hierarchy;
use crate::error::Result;
use crate::id::VACANT;
use crate::{NodeId, Pose};

impl Hierarchy {
    /// The last handle of each empty slot.
    pub(crate) fn dead(&self) -> impl Iterator<Item = NodeId> {
        let slots = (0..).zip(&self.nodes.metas);
        slots
            .filter(|(_, meta)| !meta.is_alive())
            .map(|(slot, meta)| NodeId::new(slot, meta.generation - VACANT))
    }

    /// Each of the slots must then be given to `claim_dead` or `claim_living`.
    pub(crate) fn with_unclaimed_slots(slots: usize) -> Result<Self> {
        let mut hierarchy = Self::default();
        hierarchy.require_room(slots)?;
        hierarchy.reserve(slots);
        (0..slots).for_each(|_| _ = hierarchy.push_slot());
        Ok(hierarchy)
    }

    pub(crate) fn is_unclaimed(&self, node: NodeId) -> bool {
        let meta = self.nodes.metas.get(node.index() as usize);
        meta.is_some_and(|meta| meta.generation == VACANT)
    }

    pub(crate) fn claim_dead(&mut self, node: NodeId) {
        self.vacate(node.index(), node.generation());
    }

    pub(crate) fn claim_living(&mut self, node: NodeId, pose: Option<&Pose>) {
        self.occupy(node.index(), node.generation(), pose);
    }
}
