//! What a scene holds beside its hierarchy.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::DVec3;

use super::flights::Landing;
use super::follows::Redo;
use super::helms::Course;
use crate::event::Cause;
use crate::follow::{Follower, Memory};
use crate::helm::Helmsman;
use crate::labels::Labels;
use crate::model::{Instance, Record};
use crate::order::Followers;
use crate::path::{Anchor, Flight, Grave};
use crate::store::{Bits, Slot, Table, reusing_clone};
use crate::trail::{Carriage, Recorder};
use crate::tween::Tweens;
use crate::{Axes, Gate, Handler, NodeId, Obstacle, Path, Route, Surface, Velocity};

/// Defines `Tables`, and what is done to all of them alike.
macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $kind:ty,)*) => {
        reusing_clone! {
            /// What a node may have. A saved state that lacks a table has an empty one.
            #[derive(Debug, Default)]
            #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
            pub(super) struct Tables {
                $(
                    $(#[$doc])*
                    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Table::is_empty"))]
                    pub(super) $name: Table<$kind>,
                )*
            }
        }

        impl Tables {
            #[inline]
            pub(super) fn forget(&mut self, slot: Slot) {
                $(self.$name.discard(slot);)*
            }

            pub(super) fn size_in_bytes(&self) -> usize {
                0 $(+ self.$name.size_in_bytes())*
            }

            /// The error is a node that is dead or listed twice.
            #[cfg(feature = "serde")]
            pub(super) fn reindex(&mut self, alive: impl Fn(NodeId) -> bool) -> Result<(), NodeId> {
                $(self.$name.reindex(&alive)?;)*
                Ok(())
            }
        }
    };
}

tables! {
    user_data: u64,
    axes: Axes,
    velocities: Velocity,
    tweens: Tweens,
    followers: Follower,
    memories: Memory,
    recorders: Recorder,
    carriages: Carriage,
    helmsmen: Helmsman,
    gates: Gate,
    obstacles: Obstacle,
    surfaces: Surface,
    /// In the order of their names.
    paths: Arc<Vec<(Arc<str>, Path)>>,
    flights: Flight,
    handlers: Arc<Vec<Handler>>,
    /// How far each node has been teleported since followers last saw it.
    jumps: DVec3,
    /// The kinds of warning given already, a bit each.
    warned: u8,
    models: Instance,
    /// The models whose pose can change with time.
    moving_models: (),
    model_records: Record,
}

impl Followers for Tables {
    fn all(&self) -> impl Iterator<Item = NodeId> {
        [
            self.followers.nodes(),
            self.carriages.nodes(),
            self.flights.nodes(),
        ]
        .into_iter()
        .flatten()
        .copied()
    }

    fn is_follower(&self, slot: Slot) -> bool {
        self.followers.contains(slot)
            || self.carriages.contains(slot)
            || self.flights.contains(slot)
    }

    fn targets(&self, slot: Slot, mut visit: impl FnMut(NodeId)) {
        if let Some(carriage) = self.carriages.get(slot) {
            return visit(carriage.car.leader());
        }
        if let Some(follower) = self.followers.get(slot) {
            visit(follower.aim);
        }
        for knot in self
            .flights
            .get(slot)
            .iter()
            .flat_map(|flight| flight.path.knots.iter())
        {
            if let Anchor::Node(node) = knot.target.anchor {
                visit(node);
            }
        }
    }
}

/// How far a step has got.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Stage {
    #[default]
    Between,
    Begun,
    Placed,
}

#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Clock {
    pub(super) time: f64,
    /// What rounding has left out of `time`, so that `n` steps of `dt` come to `n × dt`.
    pub(super) residue: f64,
    /// The length of the step in progress, or zero.
    pub(super) dt: f64,
    pub(super) stage: Stage,
}

impl Clock {
    pub(super) fn after(&self, dt: f64) -> Self {
        let sum = self.time + dt;
        let added = sum - self.time;
        let lost = (self.time - (sum - added)) + (dt - added) + self.residue;
        let time = sum + lost;
        Self {
            time,
            residue: lost - (time - sum),
            dt,
            stage: Stage::Begun,
        }
    }
}

reusing_clone! {
    /// The part that snapshots and saved states hold.
    #[derive(Debug, Default)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    pub(super) struct State {
        pub(super) clock: Clock,
        pub(super) axes: Axes,
        /// Shared with snapshots until a name or tag changes.
        pub(super) labels: Arc<Labels>,
        pub(super) tables: Tables,
        /// For each parent, the children that wait for a socket below it, and that socket's name.
        pub(super) waiting: BTreeMap<NodeId, BTreeMap<NodeId, Arc<str>>>,
        /// Path targets that have gone since paths were last placed.
        pub(super) graves: BTreeMap<NodeId, Grave>,
        /// Events whose handlers have not run.
        pub(super) unhandled: VecDeque<Cause>,
    }
}

/// Buffers, and sets that can be worked out from the state.
#[derive(Debug, Clone, Default)]
pub(super) struct Scratch {
    pub(super) in_callback: InCallback,
    /// At least the followers and movers that name a socket.
    pub(super) socketed: Bits,
    /// At least the nodes that an active path aims at.
    pub(super) aimed_at: Bits,
    /// The nodes teleported in the coming step, and in the last.
    pub(super) jumping: Bits,
    pub(super) jumped: Bits,
    pub(super) redos: Table<Redo>,
    pub(super) landings: Table<Landing>,
    /// The followers that handlers have given new targets in this step.
    pub(super) relinked: Bits,
    /// Events of one stage, to be raised in the order of their nodes.
    pub(super) raised: Vec<Cause>,
    pub(super) route: Route,
    pub(super) course: Course,
    pub(super) slots: Vec<Slot>,
    pub(super) stack: Vec<Slot>,
    pub(super) dying: Bits,
}

/// A copy of the scene made in a callback is not itself in one.
#[derive(Debug, Default)]
pub(super) struct InCallback(pub(super) bool);

impl Clone for InCallback {
    fn clone(&self) -> Self {
        Self(false)
    }
}
