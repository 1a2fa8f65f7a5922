use std::sync::Arc;

use glam::DVec3;

use super::{Inputs, Journal, Shared, Space};
use crate::event::{Cause, Detail};
use crate::store::Slot;
use crate::{Event, EventKind, NodeId, Warning};

/// All of a scene that a driver can reach, beside its own state.
pub(crate) struct Context<'a> {
    pub(crate) space: Space<'a>,
    pub(crate) shared: &'a mut Shared,
    pub(crate) journal: &'a mut Journal,
    pub(crate) outbox: &'a mut Outbox,
    pub(crate) time: f64,
    /// The seconds that this call is to spend, which may be zero.
    pub(crate) dt: f64,
    pub(crate) pass: Pass,
    pub(crate) cast: Cast<'a>,
}

/// What a [`Boom`](crate::Boom) or [`Feet`](crate::Feet) ask a host: how far can this ball go? See
/// [`Scene::casting`](crate::Scene::casting).
///
/// A boom asks for up to three stretches: from the target's origin along up, on to the pivot, and
/// from there to the camera. The first often starts in the ground, so a cast must not stop a ball
/// that is leaving what it touches.
///
/// Feet ask up to five times each, straight down, with their node as both `camera` and `target`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// The node with the boom or the feet.
    pub camera: NodeId,
    /// The node that the boom's target names, which a cast usually leaves out.
    pub target: Option<NodeId>,
    /// Where the ball's centre starts, in the world.
    pub origin: DVec3,
    /// The unit vector along which it goes.
    pub direction: DVec3,
    /// How far it goes if nothing is in the way.
    pub length: f64,
    /// The radius of the ball.
    pub radius: f64,
}

/// What a host has lent the booms and feet.
pub(crate) type Cast<'a> = Option<&'a dyn Fn(Probe) -> Option<f64>>;

/// Whether a job may have to be done again in this step, or is being.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// Nothing can move after this, so the journal keeps no writes.
    Final,
    First,
    Again,
}

/// What drivers have to tell the scene.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outbox {
    /// Raised by node at the end of the stage, because the order of its work depends on past edits.
    pub(crate) events: Vec<Event>,
    pub(crate) warnings: Vec<Warning>,
    /// Nodes whose jobs the order has to look at again.
    pub(crate) relinked: Vec<Slot>,
    /// Nodes whose jobs are to be done again, if they have been done.
    pub(crate) changed: Vec<Slot>,
    /// Whether a group that jobs read has gained a member.
    pub(crate) regrouped: bool,
}

impl Outbox {
    pub(crate) fn raise(
        &mut self,
        kind: EventKind,
        node: NodeId,
        other: Option<NodeId>,
        path: Option<&Arc<str>>,
    ) {
        let path = path.cloned();
        let cause = Cause {
            kind,
            node,
            other,
            path,
        };
        self.events.push(Event {
            cause,
            detail: Detail::None,
        });
    }

    /// The scene gives each kind only once for a node.
    #[cold]
    pub(crate) fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning);
    }

    /// The node has gained a job, or one of its jobs reads or writes other nodes.
    pub(crate) fn relink(&mut self, slot: Slot) {
        self.relinked.push(slot);
        self.redo(slot);
    }

    /// The node has lost a job.
    pub(crate) fn unlink(&mut self, slot: Slot) {
        self.relinked.push(slot);
    }

    /// One of the node's jobs has other options.
    pub(crate) fn redo(&mut self, slot: Slot) {
        self.changed.push(slot);
    }

    /// The node has joined a group that jobs read, or left it.
    pub(crate) fn regroup(&mut self, slot: Slot, has_joined: bool) {
        self.regrouped |= has_joined;
        self.relinked.push(slot);
    }

    /// Drops what a panic in a driver has left behind.
    pub(crate) fn clear(&mut self) {
        self.events.clear();
        self.warnings.clear();
        self.relinked.clear();
        self.changed.clear();
        self.regrouped = false;
    }

    #[inline(always)]
    pub(crate) fn has_news(&self) -> bool {
        self.warnings.len() | self.relinked.len() | self.changed.len() != 0
    }
}

impl Context<'_> {
    pub(crate) fn with_cast<'a>(&'a mut self, cast: Cast<'a>) -> Context<'a> {
        Context {
            space: self.space.reborrow(),
            shared: self.shared,
            journal: self.journal,
            outbox: self.outbox,
            cast,
            ..*self
        }
    }

    #[inline(always)]
    pub(crate) fn inputs(&self) -> Inputs<'_> {
        Inputs {
            space: &self.space,
            shared: self.shared,
            dt: self.dt,
            pass: self.pass,
        }
    }

    /// Reports a node that was left where it was because its pose would overflow.
    #[inline]
    pub(crate) fn warn_unless(&mut self, placed: bool, slot: Slot) {
        if !placed {
            let node = self.space.id(slot);
            self.outbox.warn(Warning::Overflow { node });
        }
    }
}
