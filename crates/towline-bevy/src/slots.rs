//! Which node is which entity, and what the plugin remembers of each.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use towline::NodeId;
use towline_host::{Record, grow_to};

use crate::Towline;

pub(crate) type Roster = towline_host::Roster<Entity, Shown>;
pub(crate) type Slot = Record<Entity, Shown>;

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Shown {
    /// The `Transform` as last read or written. Whatever differs from it is a user's edit.
    pub(crate) seen: Transform,
    /// The node of the entity's `ChildOf` parent, in whose frame its `Transform` is.
    pub(crate) frame: Option<NodeId>,
    /// Whether the node's parent is towline's. If not it is `frame`, and `Transform` is the local pose.
    pub(crate) attached: bool,
    /// Whether its `LocalTransform` shows the scene's pose, and is not one given for an attach to come.
    pub(crate) shows_local: bool,
    /// Whether its `Socket` is left over from a link that has ended.
    pub(crate) socket_is_spent: bool,
    /// Whether it is a model of its own inside another's `ChildOf` tree.
    pub(crate) is_nested: bool,
    /// Whether a `Path` of its has been read, so that any `PathEnded` is the plugin's own.
    pub(crate) knows_path: bool,
    /// Whether it takes part only because another entity named it, or one of its descendants.
    pub(crate) is_only_named: bool,
    /// Whether it stands for a bone of a `Model`, whose node is not its own.
    pub(crate) is_bone: bool,
}

impl Shown {
    /// After a detach in this same frame, the `LocalTransform` is still the plugin's.
    pub(crate) fn has_our_local(&self) -> bool {
        self.attached || self.shows_local
    }
}

impl Towline {
    /// The slot of `entity`, or of an earlier entity with its index.
    #[inline]
    pub(crate) fn slot_at_index_of(&self, entity: Entity) -> Option<&Slot> {
        let node = self.nodes.get(entity.index_u32() as usize)?;
        self.roster.get(*node)
    }

    #[inline]
    pub(crate) fn slot(&self, entity: Entity) -> Option<&Slot> {
        let slot = self.slot_at_index_of(entity)?;
        (slot.entity == entity).then_some(slot)
    }

    pub(crate) fn set_node(&mut self, entity: Entity, node: NodeId) {
        *grow_to(&mut self.nodes, entity.index_u32(), NodeId::DANGLING) = node;
    }
}
