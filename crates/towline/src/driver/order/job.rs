use crate::NodeId;
use crate::store::{NONE, Slot};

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
    /// A job that has left the order stays in it as a blank.
    #[inline(always)]
    pub(crate) fn is_blank(self) -> bool {
        self.slot == NONE
    }

    /// The writers of one node go in this order.
    pub(super) fn rank(self) -> impl Ord {
        (self.driver, self.slot, self.part)
    }
}

/// The jobs of all drivers.
pub(crate) trait Jobs {
    /// The nodes that have jobs, in any order, and perhaps more than once.
    fn anchors(&self, visit: impl FnMut(Slot));

    /// The node's jobs, by rank.
    fn on(&self, slot: Slot, visit: impl FnMut(Job));

    /// See `Driver::reads`.
    fn reads(&self, job: Job, visit: impl FnMut(NodeId));

    /// See `Driver::group`.
    fn groups(&self, visit: impl FnMut(NodeId));

    fn reads_group(&self, job: Job) -> bool;

    /// See `Driver::writes`.
    fn writes(&self, job: Job, visit: impl FnMut(NodeId));
}
