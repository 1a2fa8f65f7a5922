//! One custom driver on its node.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::alias::Alias;
use super::api::View;
use super::{AnyDriver, DriverContext};
use crate::NodeId;
use crate::runner::{Context, Copying, Space};
use crate::store::{Slot, reusing_clone};

/// The other nodes that a driver has listed, in ascending order.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Links {
    pub(super) reads: Vec<NodeId>,
    pub(super) writes: Vec<NodeId>,
}

impl Links {
    pub(super) fn new(node: NodeId, reads: Vec<NodeId>, writes: Vec<NodeId>) -> Self {
        let [reads, writes] = [reads, writes].map(|mut nodes| {
            nodes.retain(|&other| other != node);
            nodes.sort_unstable();
            nodes.dedup();
            nodes
        });
        Self { reads, writes }
    }

    /// All of them, and the driver's own `node`.
    fn with(&self, node: NodeId) -> impl Iterator<Item = Slot> {
        let others = self.reads.iter().chain(&self.writes).copied();
        others.chain([node]).map(NodeId::index)
    }
}

reusing_clone! {
    #[derive(Debug)]
    pub(crate) struct Installed {
        pub(super) driver: AnyDriver,
        pub(super) links: Arc<Links>,
        /// For the driver of a copy.
        pub(super) alias: Option<Arc<Alias>>,
        /// The driver as this step found it, while it `has_checkpoint`. After that it is a spare box.
        pub(super) before: Option<AnyDriver>,
        pub(super) has_checkpoint: bool,
        /// Whether it was set after the jumps that are pending, so that they are no part of its work.
        pub(super) is_fresh: bool,
    }
}

impl Installed {
    pub(super) fn meets_jumps(&self, node: NodeId, space: &Space<'_>) -> bool {
        space.any_jump()
            && self
                .links
                .with(node)
                .any(|slot| space.may_have_jumped(slot))
    }

    pub(super) fn copy(&mut self, node: NodeId, copying: &mut Copying<'_>) {
        let alias = self
            .alias
            .get_or_insert_with(|| Alias::identity(node, &self.links).into());
        Arc::make_mut(alias).copy(copying);
        let Links {
            mut reads,
            mut writes,
        } = (*self.links).clone();
        let mut node = node;
        reads
            .iter_mut()
            .chain(&mut writes)
            .chain([&mut node])
            .for_each(|node| copying.node(node));
        self.links = Links::new(node, reads, writes).into();
    }

    /// What the driver calls its node.
    fn own(&self, node: NodeId) -> NodeId {
        self.alias.as_ref().map_or(node, |alias| alias.own)
    }

    pub(super) fn checkpoint(&mut self) {
        match &mut self.before {
            Some(spare) => spare.clone_from(&self.driver),
            none => *none = Some(self.driver.clone()),
        }
        self.has_checkpoint = true;
    }

    pub(super) fn rewind(&mut self) -> bool {
        let has_checkpoint = std::mem::take(&mut self.has_checkpoint);
        let before = self.before.as_mut().filter(|_| has_checkpoint);
        before
            .map(|before| std::mem::swap(before, &mut self.driver))
            .is_some()
    }

    pub(super) fn step(&mut self, node: NodeId, cx: &mut Context<'_>) {
        let sees_jumps = !self.is_fresh && self.meets_jumps(node, &cx.space);
        let unjumped = if sees_jumps {
            self.rehearse(node, cx)
        } else {
            Vec::new()
        };
        let view = if sees_jumps && cx.dt > 0.0 {
            View::Whole
        } else {
            View::Poses
        };
        let own = self.own(node);
        self.driver.step(
            own,
            &mut DriverContext::new(cx, node, &self.links, self.alias.as_deref(), view),
        );

        let space = &mut cx.space;
        let is_teleport = sees_jumps && self.links.with(node).any(|slot| space.is_teleport(slot));
        for (slot, position, rotation) in unjumped {
            let turn = space.rotation(slot) * rotation.conjugate();
            space.set_jump_from(slot, position, turn, is_teleport);
        }
    }

    /// Where the driver would put its nodes if nothing had jumped, parents first. It leaves no trace.
    #[cold]
    fn rehearse(&self, node: NodeId, cx: &mut Context<'_>) -> Vec<(Slot, DVec3, DQuat)> {
        let written = std::iter::once(&node).chain(&self.links.writes);
        let written = written.filter_map(|&node| cx.space.posed(node));
        let mut undos =
            Vec::from_iter(written.map(|slot| (slot, cx.space.begin_write(slot, true))));
        let (links, alias) = (&*self.links, self.alias.as_deref());
        self.driver.clone().step(
            self.own(node),
            &mut DriverContext::new(cx, node, links, alias, View::Unjumped),
        );
        let space = &mut cx.space;
        if undos.len() > 1 {
            undos.sort_by_cached_key(|&(slot, _)| {
                std::iter::successors(Some(slot), |&slot| Some(space.frame(slot)?.slot)).count()
            });
        }
        let unjumped = undos.iter().map(|&(slot, _)| {
            let (back, pose) = (space.jump_or_none(slot).inverse(), space.pose(slot));
            (slot, back.point(pose.position), back.turn() * pose.rotation)
        });
        let unjumped = unjumped.collect();
        for (slot, mut undo) in undos {
            space.end_write(slot, &mut undo);
            space.undo(slot, &undo);
        }
        unjumped
    }
}
