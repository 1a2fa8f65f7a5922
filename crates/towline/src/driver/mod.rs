//! What all drivers share: the trait, the context that they work through, and their order.

mod batch;
mod context;
mod list;
mod order;
mod space;

pub(crate) use batch::{Batched, Room, View};
pub(crate) use context::{Cast, Context, Outbox, Pass, Shared};
#[cfg(feature = "serde")]
pub(crate) use list::stored_list;
pub(crate) use list::{Listed, list};
pub(crate) use order::{Job, Jobs, Order};
pub(crate) use space::{Bearings, Hold, Mark, Seen, Space};
#[cfg(feature = "serde")]
pub(crate) use {
    context::stored::StoredShared,
    space::stored::StoredBearings,
    space::{StoredJumps, StoredMark, StoredOwn, StoredSeen},
};

use crate::event::Cause;
use crate::store::{PerNode, Slot};
use crate::{NodeId, Scene};

/// One kind of thing that moves nodes, with all its state. The calls are in the order of a step,
/// and each goes to every driver in the order of the list in `drivers`.
#[allow(unused_variables)]
pub(crate) trait Driver: PerNode + Clone + Default {
    /// Whether its job on a node puts those of earlier drivers out of work.
    const REPLACES_EARLIER: bool = false;

    /// A step is about to advance the clock.
    fn open(&mut self, cx: &mut Context<'_>) {}

    /// Gives back the poses that it has laid its own over, before anything moves them.
    fn lift(&mut self, cx: &mut Context<'_>) {}

    /// `lift`, for the nodes of one job that is about to be done again between steps.
    fn lift_job(&mut self, job: Job, cx: &mut Context<'_>) {}

    /// Moves nodes by time alone. Drivers that read other nodes have jobs instead.
    fn advance(&mut self, cx: &mut Context<'_>) {}

    /// The nodes that `advance` may move other than by their velocities, bones aside.
    fn advanced(&self) -> &[NodeId] {
        &[]
    }

    /// Every driver has advanced.
    fn observe(&mut self, cx: &mut Context<'_>) {}

    /// Finds out what its jobs will read, such as sockets that have arrived.
    fn prepare(scene: &mut Scene) {}

    /// The nodes on which it has jobs.
    fn anchors(&self) -> impl Iterator<Item = &NodeId> {
        std::iter::empty()
    }

    /// How many jobs it has on the node. They are parts 0, 1 and so on.
    fn jobs_on(&self, slot: Slot) -> u8 {
        0
    }

    /// The nodes whose world poses the job reads, which may be dead. The nodes that it writes, and
    /// their parents, need no mention. When these change, it tells `Outbox::relink`.
    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {}

    /// Nodes that every job of its reads, which may be many. When they change, it tells `Outbox::regroup`.
    fn group(&self) -> &[NodeId] {
        &[]
    }

    /// The nodes that the job writes beside its own.
    fn writes(&self, job: Job, visit: &mut impl FnMut(NodeId)) {}

    /// What earlier drivers are to leave to the job.
    fn hold(&self, job: Job) -> Option<Hold> {
        None
    }

    /// Does one job, after every job that can move what it reads.
    fn place(&mut self, job: Job, cx: &mut Context<'_>) {}

    /// Does jobs that are next to each other in the order. Some may be blank.
    #[inline(always)]
    fn place_all(&mut self, jobs: &[Job], cx: &mut Context<'_>) {
        for &job in jobs {
            if cx.space.can_place(job) {
                self.place(job, cx);
            }
        }
    }

    /// What the job read has moved since, and it is about to be done again. Undoes it, and says
    /// whether it may spend the step's time again. If not, it is done with a `dt` of zero.
    fn take_back(&mut self, job: Job, cx: &mut Context<'_>) -> bool {
        false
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

    /// The node, or with `None` the scene, has other axes.
    fn new_axes(&mut self, node: Option<NodeId>, cx: &mut Context<'_>) {}

    /// Whether it needs to know of jumps other than teleports. The histories always do.
    fn minds_leaps(&self) -> bool {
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

    type Form: crate::saved::Form<Self> + serde::Serialize + serde::de::DeserializeOwned;

    /// Reads the next value of `map`, if `key` is that of a form which earlier releases wrote.
    fn former<'de, A: serde::de::MapAccess<'de>>(
        _key: &str,
        _map: &mut A,
    ) -> Result<Option<Self::Form>, A::Error> {
        Ok(None)
    }

    /// `None` if it holds nothing that is saved. What it only remembers must not show in a save, or a
    /// loaded copy would have another `state_digest`.
    fn form_if_any(&self) -> Option<Self::Form>
    where
        Self: Default,
    {
        use crate::saved::Form;
        if self.is_blank() {
            return None;
        }
        let form = Self::Form::of(self);
        let Ok(blank) = rmp_serde::to_vec(&Self::Form::of(&Self::default())) else {
            return Some(form);
        };
        // A longer form runs out of room at once.
        let mut bytes = vec![0; blank.len()];
        let fits = rmp_serde::encode::write(&mut &mut bytes[..], &form).is_ok();
        (!fits || bytes != blank).then_some(form)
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
    pub(crate) shared: &'a mut Shared,
    pub(crate) load_model: &'a mut dyn FnMut(&str) -> Result<crate::Model, String>,
}
