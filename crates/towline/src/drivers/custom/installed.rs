//! One custom driver on its node.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::api::View;
use super::{AnyDriver, DriverContext};
use crate::NodeId;
use crate::driver::{Context, Mark, Pass, Space};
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

    fn marks(&self, node: NodeId, space: &Space<'_>) -> impl Iterator<Item = (NodeId, Mark)> {
        let written = std::iter::once(node).chain(self.writes.iter().copied());
        written.filter_map(|node| Some((node, space.mark(space.posed(node)?))))
    }
}

reusing_clone! {
    #[derive(Debug)]
    pub(crate) struct Installed {
        pub(super) driver: AnyDriver,
        pub(super) links: Arc<Links>,
        /// The driver as this step found it, while there are `marks`. After that it is a spare box.
        pub(super) before: Option<AnyDriver>,
        pub(super) marks: Vec<(NodeId, Mark)>,
        /// It was set after the jumps that are pending, so they are no part of its work.
        pub(super) is_fresh: bool,
    }
}

impl Installed {
    pub(super) fn meets_jumps(&self, node: NodeId, space: &Space<'_>) -> bool {
        let mut involved = self
            .links
            .reads
            .iter()
            .chain(&self.links.writes)
            .chain([&node]);
        space.any_jump() && involved.any(|node| space.may_have_jumped(node.index()))
    }

    pub(super) fn step(&mut self, node: NodeId, cx: &mut Context<'_>) {
        let may_repeat = cx.dt > 0.0 && cx.pass != Pass::Final;
        if may_repeat {
            match &mut self.before {
                Some(spare) => spare.clone_from(&self.driver),
                none => *none = Some(self.driver.clone()),
            }
            self.marks.clear();
            self.marks.extend(self.links.marks(node, &cx.space));
        }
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
        self.driver
            .step(node, &mut DriverContext::new(cx, node, &self.links, view));

        let space = &mut cx.space;
        let is_cut = sees_jumps
            && self
                .links
                .reads
                .iter()
                .chain(&self.links.writes)
                .chain([&node])
                .any(|node| space.is_cut(node.index()));
        for (slot, position, rotation) in unjumped {
            let turn = space.rotation(slot) * rotation.conjugate();
            space.set_jump_from(slot, position, turn, is_cut);
        }
        if may_repeat {
            for (node, mark) in &mut self.marks {
                space.seal(node.index(), mark);
            }
        }
    }

    /// Where the driver would put its nodes if nothing had jumped, parents first. It leaves no trace.
    #[cold]
    fn rehearse(&self, node: NodeId, cx: &mut Context<'_>) -> Vec<(Slot, DVec3, DQuat)> {
        let mut marks: Vec<_> = self.links.marks(node, &cx.space).collect();
        let (links, view) = (&*self.links, View::Unjumped);
        self.driver
            .clone()
            .step(node, &mut DriverContext::new(cx, node, links, view));
        let space = &mut cx.space;
        if marks.len() > 1 {
            marks.sort_by_cached_key(|(node, _)| {
                std::iter::successors(Some(node.index()), |&slot| Some(space.frame(slot)?.slot))
                    .count()
            });
        }
        let unjumped = marks.iter().map(|(node, _)| {
            let undo = space.jump(node.index()).unwrap_or_default().inverse();
            let pose = space.pose(node.index());
            (
                node.index(),
                undo.point(pose.position),
                undo.turn() * pose.rotation,
            )
        });
        let unjumped = unjumped.collect();
        marks
            .iter()
            .for_each(|(node, mark)| space.take_back(node.index(), mark));
        unjumped
    }

    pub(super) fn take_back(&mut self, cx: &mut Context<'_>) -> bool {
        let is_untouched = |(node, mark): &(NodeId, Mark)| {
            cx.space
                .slot(*node)
                .is_none_or(|slot| cx.space.is_untouched(slot, mark))
        };
        let can_repeat = !self.marks.is_empty() && self.marks.iter().all(is_untouched);
        if let Some(before) = self.before.as_mut().filter(|_| can_repeat) {
            std::mem::swap(before, &mut self.driver);
            for (node, mark) in &self.marks {
                if let Some(slot) = cx.space.slot(*node) {
                    cx.space.take_back(slot, mark);
                }
            }
        }
        self.marks.clear();
        can_repeat
    }
}
