//! Local poses that need no merging: written one by one, or in one pass over the scene if they are many.

use bevy_transform::components::Transform;
use towline::NodeId;

use crate::Towline;
use crate::convert::to_pose;

/// Once more than one node in this many has been written, the rest wait for a pass.
const PASS_SHARE: usize = 8;

#[derive(Default)]
pub(crate) struct PlainLocals<'a> {
    written: usize,
    /// By the index of a node. Empty until there is to be a pass.
    waiting: Vec<Option<&'a Transform>>,
}

impl<'a> PlainLocals<'a> {
    /// Both the old scale and the new must be positive, as a pass takes a flip for no jump.
    #[inline(always)]
    pub(crate) fn set(&mut self, towline: &mut Towline, node: NodeId, local: &'a Transform) {
        if let Some(place) = self.waiting.get_mut(node.index() as usize) {
            return *place = Some(local);
        }
        set_now(towline, node, local);
        self.written += 1;
        if self.written * PASS_SHARE > towline.scene.index_count() {
            self.waiting.resize(towline.scene.index_count(), None);
        }
    }

    pub(crate) fn finish(self, towline: &mut Towline) {
        let pose_of = |node: NodeId| (*self.waiting.get(node.index() as usize)?).map(to_pose);
        if self.waiting.is_empty() || towline.scene.set_locals_with(pose_of).is_ok() {
            return;
        }
        // The error does not say whose it is, or whether there are more.
        for (local, index) in self.waiting.into_iter().zip(0..) {
            if let Some((slot, local)) = towline.table.roster.at(index).zip(local) {
                set_now(towline, slot.node, local);
            }
        }
    }
}

#[inline(never)]
fn set_now(towline: &mut Towline, node: NodeId, local: &Transform) {
    if let Err(error) = towline.scene.set_local(node, to_pose(local))
        && let Some(entity) = towline.last_entity(node)
    {
        towline.refuse(entity, error);
    }
}
