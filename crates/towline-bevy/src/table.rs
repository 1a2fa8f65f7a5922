//! Which node is which entity, and what the plugin remembers of each.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use towline::NodeId;
use towline_host::{Record, Roster, grow_to};

pub(crate) type Slot = Record<Entity, Shown>;

#[derive(Clone, Default)]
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
    /// Whether it has `GlobalOnly`.
    pub(crate) is_global_only: bool,
    /// Whether its `Transform` is out of date, and its `GlobalTransform` the plugin's to write.
    pub(crate) is_bypassed: bool,
}

/// What a slot says of a node that has a positive scale and no driver, in one byte for the passes over all that have
/// moved. `General` is right for any node, and any change of the slot leads there.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shortcut {
    General,
    /// Not attached: its `Transform` is its local pose.
    Free,
    /// Its `LocalTransform` is its local pose.
    Attached,
    /// Attached, with nothing to write but its `GlobalTransform`.
    Bypassed,
}

/// The way back from entities to nodes, by the index of an entity.
#[derive(Default)]
pub(crate) struct Directory(Vec<(Entity, NodeId)>);

impl Directory {
    const BLANK: (Entity, NodeId) = (Entity::PLACEHOLDER, NodeId::DANGLING);

    #[inline(always)]
    pub(crate) fn node(&self, entity: Entity) -> Option<NodeId> {
        let &(known, node) = self.0.get(entity.index_u32() as usize)?;
        (known == entity).then_some(node)
    }

    fn insert(&mut self, entity: Entity, node: NodeId) {
        *grow_to(&mut self.0, entity.index_u32(), Self::BLANK) = (entity, node);
    }
}

/// The roster, and what goes with it.
#[derive(Default)]
pub(crate) struct Table {
    pub(crate) roster: Roster<Entity, Shown>,
    pub(crate) directory: Directory,
    /// By the index of a node.
    shortcuts: Vec<Shortcut>,
}

impl Table {
    #[inline]
    pub(crate) fn slot(&self, node: NodeId) -> Option<&Slot> {
        self.roster.get(node)
    }

    #[inline]
    pub(crate) fn slot_mut(&mut self, node: NodeId) -> Option<&mut Slot> {
        self.roster.get_mut(node)
    }

    /// The slot of `entity`, or of an earlier entity with its index.
    #[inline]
    pub(crate) fn at_index_of(&self, entity: Entity) -> Option<&Slot> {
        self.slot(self.directory.0.get(entity.index_u32() as usize)?.1)
    }

    #[inline]
    pub(crate) fn of(&mut self, entity: Entity) -> Option<&mut Slot> {
        self.slot_mut(self.directory.node(entity)?)
    }

    /// The entity's slot, if its `Transform` is bypassed.
    pub(crate) fn bypassed(&self, entity: Entity) -> Option<&Slot> {
        self.slot(self.directory.node(entity)?)
            .filter(|slot| slot.host.is_bypassed)
    }

    #[inline(always)]
    pub(crate) fn shortcut(&self, node: NodeId) -> Shortcut {
        // A handler can move any node.
        let shortcut = self
            .shortcuts
            .get(node.index() as usize)
            .filter(|_| !self.roster.has_scripts());
        *shortcut.unwrap_or(&Shortcut::General)
    }

    pub(crate) fn set_shortcut(&mut self, node: NodeId, shortcut: Shortcut) {
        if self.slot(node).is_some() {
            *grow_to(&mut self.shortcuts, node.index(), Shortcut::General) = shortcut;
        }
    }

    pub(crate) fn mark_driven(&mut self, node: NodeId) {
        self.roster.mark_driven(node);
        self.set_shortcut(node, Shortcut::General);
    }

    pub(crate) fn insert(&mut self, node: NodeId, entity: Entity, shown: Shown) {
        self.directory.insert(entity, node);
        self.roster.enrol(node, entity, shown);
        self.set_shortcut(node, Shortcut::General);
    }

    /// Follows a new roster, of whose entities there are those for which `is_present` holds.
    pub(crate) fn reindex(&mut self, is_present: impl Fn(&Slot) -> bool) {
        self.shortcuts.clear();
        self.directory.0.clear();
        for slot in self.roster.records().filter(|slot| is_present(slot)) {
            self.directory.insert(slot.entity, slot.node);
        }
    }

    pub(crate) fn forget(&mut self, entity: Entity) {
        if self.of(entity).is_some() {
            self.directory.0[entity.index_u32() as usize] = Directory::BLANK;
        }
    }
}
