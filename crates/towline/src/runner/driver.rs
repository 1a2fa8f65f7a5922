//! What the runner asks of a driver.

use super::{Context, Copying, Entry, Hold, Job, Name, Space};
use crate::NodeId;
use crate::event::Cause;
use crate::store::{PerNode, Slot};

/// One kind of thing that moves nodes, with all its state. The calls are in the order of a step,
/// and each goes to every driver in the order of the list in `drivers`.
#[allow(unused_variables)]
pub(crate) trait Driver: PerNode + Clone + Default {
    /// Whether its job on a node puts those of earlier drivers out of work.
    const REPLACES_EARLIER: bool = false;

    /// Whether it lays its results over the nodes' input poses, with `Layers::lay`.
    const HAS_LAYER: bool = false;

    /// Whether its jobs may change scales, which the journal then keeps too.
    const SCALES: bool = false;

    /// Whether, of its jobs that write one node, the one nearest the root comes first. Otherwise the
    /// lowest handle does.
    const GOES_DOWN: bool = false;

    /// Whether a job on a node without a pose is skipped.
    const NEEDS_POSE: bool = true;

    /// A step is about to advance the clock.
    fn open(&mut self, cx: &mut Context<'_>) {}

    /// Moves nodes by time alone. Drivers that read other nodes have jobs instead.
    fn advance(&mut self, cx: &mut Context<'_>) {}

    /// The nodes that `advance` may move other than by their velocities, bones aside.
    fn advanced(&self) -> &[NodeId] {
        &[]
    }

    /// Every driver has advanced.
    fn observe(&mut self, cx: &mut Context<'_>) {}

    /// The bones and sockets that its options on the node name.
    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {}

    /// One of those names has been found. `found` has a node, which may be dead, for each of them.
    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {}

    /// Jobs are about to be ordered and done.
    fn prepare(&mut self, cx: &mut Context<'_>) {}

    /// The nodes on which it has jobs.
    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        std::iter::empty()
    }

    /// How many jobs it has on the node. They are parts 0, 1 and so on.
    fn jobs_on(&self, slot: Slot) -> u8 {
        0
    }

    /// The nodes whose world poses the job reads, which may be dead. The nodes that it writes, and
    /// their parents, need no mention. When these change, it tells `Outbox::relink`.
    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {}

    /// Nodes that some jobs read all of, which may be many. When they change, it tells `Outbox::regroup`.
    fn group(&self) -> &[NodeId] {
        &[]
    }

    /// Whether it has jobs, and each reads every driver's `group`.
    fn reads_group(&self) -> bool {
        false
    }

    /// The nodes that the job writes beside its own.
    fn writes(&self, job: Job, visit: &mut impl FnMut(NodeId)) {}

    /// What earlier drivers are to leave to the job.
    fn hold(&self, job: Job) -> Option<Hold> {
        None
    }

    /// Starts to bring into the cache what the coming jobs will read. The first is about to be done.
    fn fetch(&self, coming: &[Entry], space: &Space<'_>) {}

    /// The job is about to be done, and may have to be done again. Keeps its memory for `rewind`,
    /// and says whether the journal is to keep the poses that it overwrites.
    fn checkpoint(&mut self, job: Job, space: &Space<'_>) -> bool {
        false
    }

    /// Does one job, after every job that can move what it reads.
    fn place(&mut self, job: Job, cx: &mut Context<'_>) {}

    /// Does jobs that are next to each other in the order. A `Solver` passes them to `solve_all`.
    #[inline(never)]
    fn place_all(&mut self, entries: &[Entry], cx: &mut Context<'_>) {
        super::run(self, entries, cx, |own, _, job, cx| own.place(job, cx));
    }

    /// Goes back to the job's `checkpoint`, and says whether it could.
    fn rewind(&mut self, job: Job, space: &Space<'_>) -> bool {
        false
    }

    /// Whether the job may spend the step's time again without being rewound, as one may whose
    /// result does not build on its last. If not, it is done again with a `dt` of zero.
    fn is_repeatable(&self, job: Job) -> bool {
        true
    }

    /// The handlers of an event are about to run.
    fn before_handlers(&mut self, cause: &Cause, cx: &mut Context<'_>) {}

    /// The step is over, and every pose is final. If time has passed, jumps are forgotten after this.
    fn close(&mut self, cx: &mut Context<'_>) {}

    /// The node is about to be attached or detached.
    fn attaching(&mut self, slot: Slot, cx: &mut Context<'_>) {}

    /// The node is about to die or lose its pose.
    fn leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {}

    /// The node has been attached or detached, or has found its socket.
    fn attached(&mut self, slot: Slot, cx: &mut Context<'_>) {}

    /// The node has other axes. With `None` the scene has, or it has become planar or ceased to be.
    fn new_axes(&mut self, node: Option<NodeId>, cx: &mut Context<'_>) {}

    /// Takes from its like in another scene all that it has for the nodes that are being copied.
    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>);

    /// These copies now have their links, and it may index them. Their own jobs are ordered without its help.
    fn copied(&mut self, copies: &[NodeId], cx: &mut Context<'_>) {}

    /// Whether it needs to know of jumps other than teleports: those of this node, or with `None`
    /// those of any. The histories always do.
    fn minds_jumps(&self, slot: Option<Slot>) -> bool {
        false
    }

    /// Whether something of its is running that has an end.
    fn is_animating(&self) -> bool {
        false
    }

    /// What a snapshot copies of the things that its tables point to.
    fn bytes_beside_tables(&self) -> usize {
        0
    }
}

/// How a driver is saved.
#[cfg(feature = "serde")]
pub(crate) trait Saved: Driver {
    /// Its key in a saved state.
    const KEY: &str;

    type Form: crate::saved::Form<Self>
        + crate::saved::Emptiable
        + serde::Serialize
        + serde::de::DeserializeOwned;

    /// A file holds each driver's part of the journal inside that driver's form. This swaps the
    /// two, which fills the form when saving and the journal when loading.
    fn swap_journal(_form: &mut Self::Form, _part: &mut super::JournalPart) {}

    /// `None` if it holds nothing that is saved. What it only remembers must not show in a save, or a
    /// loaded copy would have another `state_digest`.
    fn form_if_any(&self, mut part: super::JournalPart) -> Option<Self::Form> {
        use crate::saved::{Emptiable, Form};
        if self.is_blank() && part.layers.is_empty() {
            return None;
        }
        let mut form = Self::Form::of(self);
        Self::swap_journal(&mut form, &mut part);
        (!form.is_empty()).then_some(form)
    }

    /// Checks what came from a file, and works out again what files leave out.
    fn check(&mut self, loading: &mut Loading<'_>) -> crate::error::Result;

    /// Drops what depends on the histories, which are being left out.
    fn forget_history(&mut self) {}
}

/// What a driver from a file is checked against.
#[cfg(feature = "serde")]
pub(crate) struct Loading<'a> {
    pub(crate) time: f64,
    pub(crate) hierarchy: &'a mut crate::hierarchy::Hierarchy,
    pub(crate) shared: &'a mut super::Shared,
    pub(crate) load_model: &'a mut dyn FnMut(&str) -> Result<crate::Model, String>,
}
