//! Springs: the state and the ticks that a [`Spring`](crate::Spring) rig and a model's own springs
//! share, and the driver of the latter.
//!
//! A model has one job, for its constraints and then all its springs, so that each collider is placed
//! once a tick. The job is on the first bone that it writes, since the model's node is not written.

mod anchor;
mod calls;
mod constraints;
#[cfg(feature = "serde")]
mod forms;
mod strands;
mod swing;

pub(crate) use strands::{Body, Frame, Joint, Strands, world_scale};
pub(crate) use swing::Swing;
#[cfg(feature = "serde")]
pub(crate) use swing::stored::StoredSwing;

use std::sync::Arc;

use super::clips::Clips;
use super::{Drivers, Listed};
use crate::model::secondary::Spot;
use crate::runner::{Context, Copying, Driver, Job, Space};
use crate::solve::spring::Forces;
use crate::store::{Rewindable, Scratch, Slot, Table, reusing_clone, tables};
use crate::{Model, NodeId};

tables! {
    pub(crate) struct ModelSprings {
        /// By the nodes whose models' springs are switched on.
        players: Table<Player>,
        /// The node of each job, with its model's node. Files leave them out.
        jobs: Table<NodeId>,
        /// Whether a job may have lost its node or its model's.
        is_stale: bool,
        strands: Scratch<Strands>,
    }
}

reusing_clone! {
    #[derive(Debug, Default)]
    pub(crate) struct Player {
        /// The node's model and the nodes of its bones, if that has anything to play.
        instance: Option<(Model, Arc<[NodeId]>)>,
        job: Option<NodeId>,
        swing: Rewindable<Swing>,
    }
}

impl Player {
    fn written(&self) -> impl Iterator<Item = NodeId> {
        let instance = self.instance.iter();
        instance
            .flat_map(|(model, nodes)| model.secondary().plan().written().map(|bone| nodes[bone]))
    }
}

fn gather(strands: &mut Strands, (model, nodes): &(Model, Arc<[NodeId]>), cx: &mut Context<'_>) {
    let (secondary, plan) = (model.secondary(), model.secondary().plan());
    for &bone in &plan.anchors {
        strands.add_anchor(nodes[bone], cx);
    }
    for link in &plan.links {
        let joint = link.joint.map(|(joint, chain)| {
            let (center, first) = plan.chains[chain];
            Joint {
                tail: joint.tail,
                forces: Forces {
                    stiffness: joint.stiffness,
                    drag: joint.drag,
                    gravity: joint.gravity,
                    radius: joint.radius,
                },
                center,
                met: first..first + secondary.chains()[chain].colliders.len(),
            }
        });
        strands.add_link(nodes[link.bone], link.parent, joint, cx);
    }
    for (collider, &spot) in secondary.colliders().iter().zip(&plan.colliders) {
        let frame = match spot {
            Spot::Anchor(anchor) => Frame::Anchor(anchor),
            Spot::Link(link) => Frame::Link(link),
        };
        strands.add_body(frame, Body::Model(collider.offset, collider.shape));
    }
    for chain in secondary.chains() {
        strands.met.extend_from_slice(&chain.colliders);
    }
}

impl ModelSprings {
    fn player(&mut self, job: Job) -> Option<&mut Player> {
        self.players.get_mut(self.jobs.get(job.slot)?.index())
    }

    /// Takes the holder's model as the clips have it now, if its springs are on.
    fn bind(&mut self, holder: NodeId, clips: &Clips) -> Option<&mut Player> {
        let player = self.players.get_mut(holder.index())?;
        let plays = |(model, _): &(Model, _)| model.secondary().plan().written().next().is_some();
        player.instance = clips.model_and_bones(holder).filter(plays);
        Some(player)
    }

    /// Gives the holder's job a node, if it has one that lives.
    fn list(&mut self, holder: NodeId, cx: &mut Context<'_>) {
        if let Some(player) = self.players.get_mut(holder.index()) {
            let job = player.written().find(|&node| cx.space.slot(node).is_some());
            player.job = job;
            if let Some(job) = job {
                self.jobs.insert(job, holder);
                cx.outbox.relink(job.index());
            }
        }
    }

    /// Takes the holder's job away, and gives its bones their inputs back.
    fn unlist(&mut self, holder: Slot, cx: &mut Context<'_>) {
        let Some(player) = self.players.get_mut(holder) else {
            return;
        };
        for node in player.written() {
            (cx.journal.layers_of(Self::RANK)).lift_if_on_top(node, &mut cx.space);
        }
        player.swing.rewind();
        if let Some(slot) = player.job.take().and_then(|job| cx.space.slot(job)) {
            self.jobs.remove(slot);
            cx.outbox.relink(slot);
        }
    }

    /// The holder has another model, or its springs have been switched on.
    fn begin(&mut self, holder: NodeId, clips: &Clips, cx: &mut Context<'_>) {
        self.unlist(holder.index(), cx);
        self.bind(holder, clips);
        self.list(holder, cx);
        let Some(player) = self.players.get_mut(holder.index()) else {
            return;
        };
        let Some(instance) = &player.instance else {
            return player.swing = Rewindable::default();
        };
        // Tails start where the constraints leave them.
        Self::prepare_strands(&mut self.strands, holder, instance, cx);
        player.swing.now.begin(&mut self.strands, cx);
    }

    fn prepare_strands(
        strands: &mut Strands,
        holder: NodeId,
        instance: &(Model, Arc<[NodeId]>),
        cx: &mut Context<'_>,
    ) {
        let (model, nodes) = instance;
        for constraint in &model.secondary().plan().constraints {
            constraints::apply(constraint, model, nodes, Self::RANK, cx);
        }
        strands.clear(holder, None, cx);
        gather(strands, instance, cx);
    }
}

impl Drivers {
    pub(super) fn bind_copied_springs(&mut self, copies: &[NodeId], cx: &mut Context<'_>) {
        for &holder in copies {
            self.model_springs.bind(holder, &self.clips);
            self.model_springs.list(holder, cx);
        }
    }

    #[cfg(feature = "serde")]
    pub(super) fn bind_loaded_springs(&mut self, loading: &crate::runner::Loading<'_>) {
        for holder in self.model_springs.players.nodes().to_vec() {
            let player = self.model_springs.bind(holder, &self.clips);
            let job = player.and_then(|player| player.job);
            if let Some(job) = job.filter(|&job| loading.hierarchy.slot(job).is_some()) {
                self.model_springs.jobs.insert(job, holder);
            }
        }
        self.model_springs.is_stale = true;
    }
}

impl Driver for ModelSprings {
    const HAS_LAYER: bool = true;
    /// The job's node is only one of many.
    const NEEDS_POSE: bool = false;

    fn open(&mut self, cx: &mut Context<'_>) {
        if cx.dt > 0.0 && cx.space.any_jump() {
            for (_, player) in self.players.iter_mut() {
                player.swing.now.follow_teleports(&cx.space);
            }
        }
    }

    fn prepare(&mut self, cx: &mut Context<'_>) {
        if std::mem::take(&mut self.is_stale) {
            self.jobs
                .retain(|_, holder| self.players.of(*holder).is_some());
            for holder in self.players.nodes().to_vec() {
                let job = self.players.of(holder).and_then(|player| player.job);
                if job.is_some_and(|job| cx.space.slot(job).is_none()) {
                    self.list(holder, cx);
                }
            }
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.jobs.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.jobs.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        let player = self
            .jobs
            .get(job.slot)
            .and_then(|&holder| self.players.of(holder));
        if let Some((model, nodes)) = player.and_then(|player| player.instance.as_ref()) {
            model
                .secondary()
                .plan()
                .read()
                .for_each(|bone| visit(nodes[bone]));
        }
    }

    fn writes(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(player) = self
            .jobs
            .get(job.slot)
            .and_then(|&holder| self.players.of(holder))
        {
            player.written().for_each(visit);
        }
    }

    fn checkpoint(&mut self, job: Job, _: &Space<'_>) -> bool {
        if let Some(player) = self.player(job) {
            player.swing.checkpoint();
        }
        false
    }

    fn place(&mut self, job: Job, cx: &mut Context<'_>) {
        if let Some(&holder) = self.jobs.get(job.slot)
            && let Some(player) = self.players.get_mut(holder.index())
            && let Some(instance) = &player.instance
        {
            Self::prepare_strands(&mut self.strands, holder, instance, cx);
            player
                .swing
                .now
                .place(&mut self.strands, 1.0, Self::RANK, cx);
        }
    }

    fn rewind(&mut self, job: Job, _: &Space<'_>) -> bool {
        if let Some(player) = self.player(job) {
            player.swing.rewind();
        }
        true
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        for (_, player) in self.players.iter_mut() {
            player.swing.keep();
            if cx.dt > 0.0 && cx.space.any_jump() {
                player.swing.now.forget_teleports();
            }
        }
    }

    #[inline(always)]
    fn leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if !self.players.is_empty() {
            self.note_leaving(slot, cx);
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.players, &from.players, |player, _, copying| {
            (player.instance, player.job) = (None, None);
            player.swing.both().for_each(|swing| swing.copy(copying));
        });
    }
}

impl ModelSprings {
    /// A job goes with its model's node, and moves off a bone that dies.
    #[inline(never)]
    fn note_leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        let job = self
            .players
            .get(slot)
            .and_then(|player| cx.space.slot(player.job?));
        job.into_iter().for_each(|job| cx.outbox.relink(job));
        self.is_stale |= job.is_some() || self.jobs.contains(slot);
    }
}
