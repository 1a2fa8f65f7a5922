//! Copying nodes, with every driver in mid-motion.
//!
//! An extract is a small scene: the copies, and a stand-in for each outside node that they name. So it
//! is saved and checked as any scene is, and one routine serves both ways.

mod extract;
mod insert;
#[cfg(feature = "serde")]
mod saving;

pub use extract::Extract;
pub use insert::Insert;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Scene;
use crate::NodeId;
use crate::event::Cause;
use crate::runner::{Copying, Jobs, Move, Outbox};
use crate::store::Table;

impl Scene {
    /// Makes a root for each of the nodes of `from`, and returns the pairs. The caller has made sure of room.
    fn spawn_copies(&mut self, from: &Self, nodes: &[NodeId]) -> Vec<(NodeId, NodeId)> {
        self.order.note_spawn();
        let (to, from) = (&mut self.hierarchy, &from.hierarchy);
        let spawn = |&node: &NodeId| {
            let slot = node.index();
            let copy = to.spawn(from.has_pose(slot).then(|| from.local(slot)));
            to.set_matrix(copy, from.matrix(slot).copied());
            to.set_inherit(copy, from.inherit(slot));
            (node, to.id(copy))
        };
        nodes.iter().map(spawn).collect()
    }

    /// A copy into this scene that moves nothing, and for which every outside node is dead.
    fn copying<'a>(&self, from: &'a Self, nodes: &'a [(NodeId, NodeId)]) -> Copying<'a> {
        Copying {
            nodes,
            hierarchy: &from.hierarchy,
            shared: &from.state.shared,
            outside: BTreeMap::new(),
            stand_ins: None,
            names: Vec::new(),
            unchanged: Table::default(),
            times: [from, self].map(Self::time),
            jump_counts: [from, self].map(|scene| scene.state.space.jumps.count()),
            up: self.axes().up(),
            moved: Move::default(),
            outside_moves: Table::default(),
            reframes: Table::default(),
            outbox: Outbox::default(),
        }
    }

    /// Gives the copies all but their links, and returns each one's parent and owner.
    fn copy_state(&mut self, from: &Self, copying: &mut Copying<'_>) -> Vec<[Option<NodeId>; 2]> {
        let (to, old) = (&mut self.state, &from.state);
        copying.plain_rows(&mut to.user_data, &old.user_data);
        copying.plain_rows(&mut to.jumped, &old.jumped);
        copying.plain_rows(&mut to.space.node_axes, &old.space.node_axes);
        copying.rows(&mut to.handlers, &old.handlers, |handlers, _, copying| {
            Arc::make_mut(handlers)
                .iter_mut()
                .for_each(|handler| handler.copy(copying));
        });
        for cause in &old.unhandled {
            to.unhandled.extend(copied_cause(cause, copying));
        }
        to.space.jumps.copy(&old.space.jumps, copying);
        to.shared.copy(&old.shared, copying);
        to.driving.journal.copy(&old.driving.journal, copying);
        to.driving.drivers.copy(&old.driving.drivers, copying);
        let nodes = copying.nodes;
        let links = |&(node, copy): &(NodeId, NodeId)| {
            to.labels.copy(copy, &old.labels, node);
            [from.parent(node), from.owner(node)].map(|link| copying.living(link?))
        };
        nodes.iter().map(links).collect()
    }

    /// Links the copies, once every node that they name is there, and sets their drivers going.
    fn link_copies(
        &mut self,
        from: &Self,
        mut copying: Copying<'_>,
        links: Vec<[Option<NodeId>; 2]>,
    ) {
        for (&(node, copy), [parent, owner]) in copying.nodes.iter().zip(links) {
            let (slot, awaited) = (copy.index(), parent.zip(from.awaited_socket(node)));
            self.hierarchy
                .set_parent(slot, parent.map(NodeId::index), awaited.is_some());
            self.hierarchy.set_owner(slot, owner.map(NodeId::index));
            if let Some((anchor, name)) = awaited {
                self.state.waiting.insert(copy, anchor, name);
            }
            self.state.driving.targets.note_waiting(slot);
        }
        let copies = Vec::from_iter(copying.nodes.iter().map(|pair| pair.1));
        let has_other_axes = from.axes() != self.axes();
        self.edit_drivers(|drivers, cx| {
            drivers.copied(&copies, cx);
            for &copy in &copies {
                let slot = copy.index();
                // A jump that its new parent made before it came is none of its own.
                if cx
                    .space
                    .frame(slot)
                    .is_some_and(|frame| cx.space.may_have_jumped(frame.slot))
                    && !cx.space.may_have_jumped(slot)
                {
                    cx.space.keep_jump(slot, None);
                }
                drivers.on(slot, |_| cx.outbox.relink(slot));
                if has_other_axes {
                    drivers.new_axes(Some(copy), cx);
                }
            }
            cx.outbox.events.append(&mut copying.outbox.events);
        });
        self.raise_gathered();
    }
}

/// The same event of the node's copy, if it has one.
fn copied_cause(cause: &Cause, copying: &mut Copying<'_>) -> Option<Cause> {
    let mut cause = Cause {
        node: copying.copy_of(cause.node)?,
        ..cause.clone()
    };
    copying.any_node(&mut cause.other);
    Some(cause)
}
