//! Copying nodes from one scene to another: what becomes of their handles, times and places.
//!
//! Extracting is such a copy, into a scene of the extract's own, and inserting is one out of that.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{Anchor, Outbox, Place, Reframe, Shared};
use crate::hierarchy::Hierarchy;
use crate::math::{Matrix, atan2, unit_or};
use crate::solve::Jump;
use crate::store::Table;
use crate::{NodeId, Pose, Target};

/// Takes what is remembered of the old world to the new. What would overflow stays as it is.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Move {
    pub(crate) jump: Jump,
    turn: DQuat,
}

impl Move {
    pub(crate) fn new(jump: Jump) -> Self {
        let turn = if jump.only_shifts() {
            DQuat::IDENTITY
        } else {
            jump.turn()
        };
        Self { jump, turn }
    }

    pub(crate) fn is_none(&self) -> bool {
        self.jump == Jump::NONE
    }

    pub(crate) fn point(&self, point: &mut DVec3) {
        let moved = self.jump.point(*point);
        if !self.is_none() && moved.is_finite() {
            *point = moved;
        }
    }

    pub(crate) fn direction(&self, direction: &mut DVec3) {
        let turned = self.turn * *direction;
        if self.turn != DQuat::IDENTITY && turned.is_finite() {
            *direction = turned;
        }
    }

    pub(crate) fn rotation(&self, rotation: &mut DQuat) {
        if self.turn != DQuat::IDENTITY {
            *rotation = unit_or(self.turn * *rotation, *rotation);
        }
    }

    pub(crate) fn place(&self, position: &mut DVec3, rotation: &mut DQuat) {
        self.point(position);
        self.rotation(rotation);
    }

    pub(crate) fn matrix(&self, matrix: &mut Matrix) {
        let moved = self.jump.matrix(matrix);
        if !self.is_none() && moved.not_finite().is_none() {
            *matrix = moved;
        }
    }

    /// Makes a jump in the old world the same one in the new.
    pub(crate) fn jump(&self, jump: &mut Jump) {
        *jump = self.jump.after(jump).after(&self.jump.inverse());
    }

    /// How far it turns about a unit axis.
    pub(crate) fn yaw(&self, up: DVec3) -> f64 {
        2.0 * atan2(self.turn.xyz().dot(up), self.turn.w)
    }
}

/// One copy under way. Its calls take the handles of the old scene.
pub(crate) struct Copying<'a> {
    /// Each node and its copy, in ascending order.
    pub(crate) nodes: &'a [(NodeId, NodeId)],
    /// The old scene's.
    pub(crate) hierarchy: &'a Hierarchy,
    pub(crate) shared: &'a Shared,
    /// What stands for each node that is not copied. One that is not here counts as dead.
    pub(crate) outside: BTreeMap<NodeId, NodeId>,
    /// While extracting: the outside nodes so far. Their stand-ins will get the handles after the copies'.
    pub(crate) stand_ins: Option<Vec<NodeId>>,
    /// The outside nodes that are in the new scene just as they were in the old, history and all.
    pub(crate) unchanged: Table<()>,
    /// The old and the new names of the copies that get one, in ascending order.
    pub(crate) names: Vec<(Arc<str>, Arc<str>)>,
    /// The old scene's time and the new one's, and the same of their counts of jumps.
    pub(crate) times: [f64; 2],
    pub(crate) jump_counts: [u32; 2],
    /// The new scene's.
    pub(crate) up: DVec3,
    /// That of the copies, and of fixed points.
    pub(crate) moved: Move,
    /// From where each outside node was to where what stands for it is.
    pub(crate) outside_moves: Table<Move>,
    /// For the copies whose local poses are in another frame.
    pub(crate) reframes: Table<Reframe>,
    pub(crate) outbox: Outbox,
}

impl Copying<'_> {
    pub(crate) fn is_extracting(&self) -> bool {
        self.stand_ins.is_some()
    }

    pub(crate) fn copy_of(&self, node: NodeId) -> Option<NodeId> {
        let place = self.nodes.binary_search_by_key(&node, |pair| pair.0).ok()?;
        Some(self.nodes[place].1)
    }

    /// What the node is in the new scene, unless it counts as dead.
    #[inline(never)]
    pub(crate) fn living(&mut self, node: NodeId) -> Option<NodeId> {
        let known = self
            .copy_of(node)
            .or_else(|| self.outside.get(&node).copied());
        known.or_else(|| {
            self.hierarchy.slot(node)?;
            let stand_ins = self.stand_ins.as_mut()?;
            let stand_in = NodeId::new((self.nodes.len() + stand_ins.len()) as u32, 1);
            stand_ins.push(node);
            self.outside.insert(node, stand_in);
            Some(stand_in)
        })
    }

    #[inline(never)]
    pub(crate) fn node(&mut self, node: &mut NodeId) {
        *node = self.living(*node).unwrap_or(NodeId::DANGLING);
    }

    pub(crate) fn any_node(&mut self, node: &mut Option<NodeId>) {
        node.iter_mut().for_each(|node| self.node(node));
    }

    /// The new name of a socket below `model`, if that is copied and the socket renamed.
    pub(crate) fn socket(&self, model: NodeId, name: &str) -> Option<Arc<str>> {
        let place = self
            .names
            .binary_search_by(|pair| (*pair.0).cmp(name))
            .ok()?;
        self.copy_of(model).map(|_| self.names[place].1.clone())
    }

    pub(crate) fn rename(&self, model: NodeId, name: &mut Arc<str>) {
        if let Some(new) = self.socket(model, name) {
            *name = new;
        }
    }

    /// Whether the node's past in the new scene is its past in the old.
    pub(crate) fn keeps_past(&self, node: NodeId) -> bool {
        self.is_extracting() || self.copy_of(node).is_some() || self.unchanged.of(node).is_some()
    }

    /// The move for what is remembered of a node, or with `None` of a fixed point.
    pub(crate) fn move_of(&self, node: impl Into<Option<NodeId>>) -> Move {
        let outside = node.into().and_then(|node| self.outside_moves.of(node));
        *outside.unwrap_or(&self.moved)
    }

    /// Whether the node is one of the new scene's own, which the copies have not taken along.
    pub(crate) fn stays(&self, node: impl Into<Option<NodeId>>) -> bool {
        node.into()
            .is_some_and(|node| self.outside_moves.of(node).is_some())
    }

    /// Whether every time and every place of the copies stays, so that their pasts can be shared.
    pub(crate) fn is_in_place(&self) -> bool {
        self.delay() == 0.0 && self.moved.is_none()
    }

    /// How far the new clock is ahead.
    pub(crate) fn delay(&self) -> f64 {
        self.times[1] - self.times[0]
    }

    /// The old scene's present becomes the new one's to the bit.
    pub(crate) fn time(&self, time: &mut f64) {
        if self.delay() != 0.0 {
            *time = (self.times[1] + (*time - self.times[0])).clamp(f64::MIN, f64::MAX);
        }
    }

    /// Changes a local pose of the node, or some of one.
    pub(crate) fn local(&self, node: NodeId, pose: &mut Pose) {
        if let Some(reframe) = self.reframes.of(node) {
            *pose = reframe.of(pose);
        }
    }

    pub(crate) fn local_place(&self, node: NodeId, place: &mut (DVec3, DQuat)) {
        let mut pose = Pose::new(place.0, place.1, DVec3::ONE);
        self.local(node, &mut pose);
        *place = (pose.position, pose.rotation);
    }

    pub(crate) fn local_point(&self, node: NodeId, point: &mut DVec3) {
        let mut place = (*point, DQuat::IDENTITY);
        self.local_place(node, &mut place);
        *point = place.0;
    }

    /// The move for the directions in the frame of the node's parent.
    pub(crate) fn local_move(&self, node: NodeId) -> Move {
        let reframe = self.reframes.of(node);
        reframe.map_or_else(Move::default, |reframe| Move::new(Jump(reframe.map)))
    }

    /// A bare point is in the world, unless it is in the parent's frame of a `mover`.
    pub(crate) fn target(&mut self, target: &mut Target, mover: Option<NodeId>) {
        match (&mut target.anchor, &mut target.place, mover) {
            (Anchor::Node(node), ..) => self.node(node),
            (Anchor::Socket(model, name), ..) => {
                self.rename(*model, name);
                self.node(model);
            }
            (Anchor::Parent, Place::Point(point), Some(mover)) => self.local_point(mover, point),
            (_, Place::Point(point), _) => self.moved.point(point),
            (_, Place::Spot(_), _) => {}
        }
    }

    /// Gives each copy its original's row, after `change`, which also gets the original.
    #[inline(never)]
    pub(crate) fn rows<T: Clone>(
        &mut self,
        to: &mut Table<T>,
        from: &Table<T>,
        mut change: impl FnMut(&mut T, NodeId, &mut Self),
    ) {
        for &(node, copy) in self.nodes.iter().take_while(|_| !from.is_empty()) {
            if let Some(mut row) = from.of(node).cloned() {
                change(&mut row, node, self);
                to.insert(copy, row);
            }
        }
    }

    /// `rows`, for those that hold no handle, time or place.
    pub(crate) fn plain_rows<T: Clone>(&mut self, to: &mut Table<T>, from: &Table<T>) {
        self.rows(to, from, |_, _, _| {});
    }
}
