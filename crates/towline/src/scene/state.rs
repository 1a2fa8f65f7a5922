//! What a scene holds beside its hierarchy.

use std::collections::VecDeque;
use std::sync::Arc;

use super::waiting::Waiting;
use crate::drivers::Driving;
use crate::event::Cause;
use crate::labels::Labels;
use crate::runner::{Outbox, Rerun, Shared, SpaceState};
use crate::saved::{stored, stored_as};
use crate::store::{Bits, PerNode, Slot, Table, tables};
use crate::{Handler, NodeId};

tables! {
    /// All that can change a result. Snapshots and saved states hold it.
    pub(crate) struct State {
        pub(super) clock: Clock,
        pub(super) labels: Labels,
        pub(super) user_data: Table<u64>,

        pub(super) waiting: Waiting,
        pub(super) handlers: Table<Arc<Vec<Handler>>>,
        /// Events whose handlers have not run.
        pub(super) unhandled: VecDeque<Cause>,
        /// The kinds of warning given already, a bit each.
        pub(super) warned: Table<u8>,
        pub(super) handling: Option<Handling>,
        /// The nodes that were teleported in the last step.
        pub(super) jumped: Table<()>,
        /// Between steps: whether every job has been done, so that only a disturbed one needs doing.
        pub(super) is_settled: bool,
        /// The nodes whose jobs have changed since followers were last placed.
        pub(super) changed: Table<()>,
        /// The nodes that have moved since then. In a scene it is empty, as the hierarchy knows them.
        pub(super) moved: Vec<NodeId>,
        pub(super) space: SpaceState,
        pub(super) shared: Shared,
        pub(crate) driving: Driving,
    }
}

/// An event whose handlers are being run, so that a snapshot or a panic among them loses none.
#[derive(Debug, Clone)]
pub(crate) struct Handling {
    pub(super) cause: Cause,
    pub(super) handlers: Arc<Vec<Handler>>,
    pub(super) next: usize,
}

impl PerNode for bool {}
impl PerNode for Clock {}
impl PerNode for Option<Handling> {}
impl PerNode for Vec<NodeId> {}
impl PerNode for VecDeque<Cause> {}

stored! {
    struct StoredState for State {
        "clock" => clock: v1::Clock,
        "labels" => labels: v1::Labels,
        "user_data" => user_data: Rows<u64>,
        "waiting" => waiting: crate::scene::waiting::StoredWaiting,
        "handlers" => handlers: Rows<Vec<v1::Handler>>,
        "unhandled" => unhandled: Vec<v1::Cause>,
        "warned" => warned: Rows<u8>,
        "handling" => handling: Option<StoredHandling>,
        "jumped" => jumped: Rows<()>,
        "changed" => changed: Rows<()>,
        "moved" => moved: Vec<NodeId>,
        "bearings" => space: crate::runner::StoredSpaceState,
        "shared" => shared: crate::runner::StoredShared,
        "drivers" => driving: crate::drivers::StoredDrivers,
        #[serde(default, deserialize_with = "since_v3")]
        "is_settled" => is_settled: bool,
    }

    struct StoredHandling for Handling {
        "cause" => cause: v1::Cause,
        "handlers" => handlers: Vec<v1::Handler>,
        "next" => next: usize,
    }
}

stored_as!(v1::Clock for Clock { time, residue, dt, stage });
stored_as!(v1::Stage for enum Stage { Between, Begun, Placed });

/// How far a step has got.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Between,
    Begun,
    Placed,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Clock {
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

/// Buffers, which are empty between calls.
#[derive(Debug, Clone, Default)]
pub(super) struct Scratch {
    pub(super) in_callback: InCallback,
    pub(super) outbox: Outbox,
    pub(super) rerun: Rerun,
    /// The holders whose names are being looked up.
    pub(super) holders: Bits,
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
