//! Jobs, and the view of all drivers that the runner has.

use super::{Context, Name};
use crate::NodeId;
use crate::hierarchy::Hierarchy;
use crate::store::Slot;

/// One piece of a driver's work. It belongs to one node, and may read and write several.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Job {
    pub(crate) slot: Slot,
    /// The driver's place in the list.
    pub(crate) driver: u8,
    /// Which of that driver's jobs on the node.
    pub(crate) part: u8,
}

impl Job {
    /// The writers of one node go in this order.
    pub(crate) fn rank(self) -> u64 {
        u64::from(self.driver) << 40 | u64::from(self.slot) << 8 | u64::from(self.part)
    }
}

/// A job in the order.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    /// Higher than that of every job on another node which can move what this one reads.
    pub(crate) level: u32,
    pub(crate) job: Job,
}

/// All drivers as one. A call that `Driver` has too goes to the job's driver.
pub(crate) trait Jobs {
    /// The nodes that have jobs, in any order, and perhaps more than once.
    fn nodes(&self, visit: impl FnMut(Slot));

    /// The node's jobs, by rank.
    fn on(&self, slot: Slot, visit: impl FnMut(Job));

    /// The names that each driver has on the node, by the driver's place in the list.
    fn names(&self, holder: NodeId, visit: impl FnMut(u8, Name<'_>));

    fn reads(&self, job: Job, visit: impl FnMut(NodeId));

    /// The members of every `Driver::group`, if any job reads them.
    fn groups(&self, visit: impl FnMut(NodeId));

    fn reads_group(&self, job: Job) -> bool;

    fn writes(&self, job: Job, visit: impl FnMut(NodeId));

    fn has_layer(&self, job: Job) -> bool;

    fn goes_down(&self, job: Job) -> bool;

    fn place_all(&mut self, entries: &[Entry], cx: &mut Context<'_>);

    /// `rerun::take_back`, with the job's driver.
    fn take_back(&mut self, job: Job, cx: &mut Context<'_>) -> bool;

    /// The living nodes that a job writes, its own first.
    fn written(&self, job: Job, hierarchy: &Hierarchy, mut visit: impl FnMut(Slot)) {
        visit(job.slot);
        self.writes(job, |node| {
            hierarchy.slot(node).into_iter().for_each(&mut visit)
        });
    }
}
