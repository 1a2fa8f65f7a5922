//! Taking one write of one node back.

use glam::{DQuat, DVec3};

use super::Space;
use super::jumps::OwnJump;
use crate::NodeId;
use crate::math::unit;
use crate::runner::Copying;
use crate::store::Slot;

/// A node's place in its parent's frame on either side of a write.
#[derive(Debug, Clone)]
pub(crate) struct Undo {
    frame: Option<NodeId>,
    before: (DVec3, DQuat),
    after: (DVec3, DQuat),
    jump: Option<Box<OwnJump>>,
    /// The scale before and after, for a write that may change it.
    scales: Option<(DVec3, DVec3)>,
}

impl Undo {
    /// Makes it a write of the copy of `node`.
    pub(crate) fn copy(&mut self, node: NodeId, copying: &mut Copying<'_>) {
        self.frame = self.frame.and_then(|frame| copying.living(frame));
        copying.local_place(node, &mut self.before);
        copying.local_place(node, &mut self.after);
        self.jump
            .iter_mut()
            .for_each(|jump| jump.copy(&copying.moved));
    }
}

impl Space<'_> {
    #[inline(always)]
    fn place_of(&self, slot: Slot) -> (DVec3, DQuat) {
        (self.local(slot).position, self.local(slot).rotation)
    }

    #[inline(always)]
    pub(crate) fn begin_write(&self, slot: Slot, may_scale: bool) -> Undo {
        let (before, scale) = (self.place_of(slot), self.local(slot).scale);
        Undo {
            frame: self.frame_id(slot),
            before,
            after: before,
            jump: self.own_jump(slot),
            scales: may_scale.then_some((scale, scale)),
        }
    }

    #[inline(always)]
    pub(crate) fn end_write(&self, slot: Slot, undo: &mut Undo) {
        undo.after = self.place_of(slot);
        if let Some(scales) = &mut undo.scales {
            scales.1 = self.local(slot).scale;
        }
    }

    /// Whether the node is as the write left it.
    pub(crate) fn is_untouched(&self, slot: Slot, undo: &Undo) -> bool {
        self.has_pose(slot)
            && (undo.frame, undo.after) == (self.frame_id(slot), self.place_of(slot))
    }

    /// Puts the node back as the write found it.
    pub(crate) fn undo(&mut self, slot: Slot, undo: &Undo) {
        let (position, rotation) = undo.before;
        // It may come from a file.
        if let Some(rotation) = unit(rotation).ok().filter(|_| position.is_finite()) {
            self.drive_freely(slot, position, rotation);
            let local = *self.local(slot);
            if let Some((before, after)) = undo.scales
                && after == local.scale
                && before.is_finite()
            {
                self.set_local(slot, &local.with_scale(before));
            }
            self.restore_own_jump(slot, undo.jump.as_deref().copied());
        }
    }
}

crate::saved::stored! {
    struct StoredUndo for Undo {
        "frame" => frame: Option<NodeId>,
        "before" => before: (DVec3, DQuat),
        "after" => after: (DVec3, DQuat),
        "jump" => jump: Option<crate::runner::StoredOwnJump>,
        #[serde(default, deserialize_with = "since_v3")]
        "scales" => scales: Option<(DVec3, DVec3)>,
    }
}

#[cfg(feature = "serde")]
impl stored::StoredUndo {
    /// A write that matches no node, as no node has a rotation of zero.
    pub(crate) fn blank() -> Self {
        let nowhere = (DVec3::ZERO, DQuat::from_array([0.0; 4]));
        Self {
            frame: None,
            before: nowhere,
            after: nowhere,
            jump: None,
            scales: None,
        }
    }
}
