//! The scene: the hierarchy and the drivers, joined by the step. Each file adds one group of calls.

mod binding;
mod builder;
mod carrying;
mod casting;
mod copies;
mod despawn;
#[cfg(feature = "serde")]
mod difference;
mod drawn;
mod driving;
mod events;
mod explain;
mod export;
mod frames;
mod inputs;
mod interpolation;
mod jumping;
mod labels;
mod links;
mod momentum;
mod placing;
mod poses;
#[cfg(feature = "serde")]
mod saved;
mod snapshot;
mod sockets;
mod state;
mod step;
mod tree;
mod waiting;

use std::fmt;

pub use casting::Casting;
pub use copies::{Extract, Insert};
#[cfg(feature = "serde")]
pub use difference::{Difference, SavedValue};
pub use interpolation::{Interpolated, Interpolator};
#[cfg(feature = "serde")]
pub use saved::SavedScene;
pub use snapshot::Snapshot;
#[cfg(feature = "serde")]
pub(crate) use state::stored::StoredState;
pub use tree::{Tree, Walk};

use crate::hierarchy::Hierarchy;
use crate::math::{Matrix, Rng};
use crate::runner::Order;
use crate::store::Slot;
use crate::{Backlog, Change, Error, Event, Kernel, NodeId, Pose, Warning};
use state::{Scratch, State};

/// Nodes, their links and poses, and everything that moves them.
///
/// Reads take `&self` and are never stale. After [`update`](Self::update) or
/// [`step`](Self::step) they cost O(1); between a write and the next of those they cost the depth
/// of the node, so update before reading many.
#[derive(Clone, Default)]
pub struct Scene {
    hierarchy: Hierarchy,
    state: State,
    order: Order,
    events: Backlog<Event>,
    warnings: Backlog<Warning>,
    scratch: Scratch,
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("nodes", &self.len())
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}

/// # Nodes
impl Scene {
    /// An empty scene at time zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty scene with room for this many nodes, or for 2²⁴ if that is fewer.
    pub fn with_capacity(nodes: usize) -> Self {
        let mut scene = Self::new();
        scene.hierarchy.reserve(nodes.min(1 << 24));
        scene
    }

    /// Makes a node with no parent and no owner.
    #[inline]
    pub fn spawn(&mut self, pose: Pose) -> Result<NodeId, Error> {
        self.spawn_posed(None, &pose)
    }

    /// Makes a node without a pose, such as a UI layer. It can own others, and its children wait until it gets one.
    pub fn spawn_empty(&mut self) -> Result<NodeId, Error> {
        self.spawn_under(None, None)
    }

    /// Makes a node that rides `parent` at the local `pose` and dies with it. It raises no event.
    #[inline]
    pub fn spawn_child(&mut self, parent: NodeId, pose: Pose) -> Result<NodeId, Error> {
        self.hierarchy.fetch_links(parent);
        let parent = self.require(parent)?;
        self.spawn_posed(Some(parent), &pose)
    }

    #[inline]
    fn spawn_posed(&mut self, parent: Option<Slot>, pose: &Pose) -> Result<NodeId, Error> {
        if pose.is_plain() {
            self.spawn_under(parent, Some(pose))
        } else {
            self.spawn_under(parent, Some(&pose.checked()?))
        }
    }

    #[inline]
    pub(crate) fn spawn_under(
        &mut self,
        parent: Option<Slot>,
        pose: Option<&Pose>,
    ) -> Result<NodeId, Error> {
        self.hierarchy.require_room(1)?;
        let slot = self.hierarchy.spawn(pose);
        if let Some(parent) = parent {
            self.link_new(slot, parent);
        }
        self.order.note_spawn();
        Ok(self.hierarchy.id(slot))
    }

    /// Sets both links of a node that no job knows of yet.
    #[inline]
    pub(crate) fn link_new(&mut self, slot: Slot, parent: Slot) {
        self.hierarchy.set_parent(slot, Some(parent), false);
        self.hierarchy.set_owner(slot, Some(parent));
        if self.state.space.jumps.may_have_jumped(parent) {
            self.space().keep_jump(slot, None);
        }
    }

    /// Makes the node of a bone, which has been wherever its parent has.
    pub(crate) fn spawn_bone(&mut self, parent: NodeId, rest: &Pose) -> Result<NodeId, Error> {
        let node = self.spawn_under(Some(parent.index()), Some(rest))?;
        self.space().share_jump(node.index());
        Ok(node)
    }

    /// `link_new` for such a node.
    pub(crate) fn link_bone(&mut self, slot: Slot, parent: Slot) {
        self.link_new(slot, parent);
        self.space().share_jump(slot);
    }

    /// The handle that the next node will get.
    #[doc(hidden)]
    pub fn next_node(&self) -> NodeId {
        self.hierarchy.next_id()
    }

    /// Whether the node is alive.
    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.hierarchy.slot(node).is_some()
    }

    /// The number of living nodes.
    pub fn len(&self) -> usize {
        self.hierarchy.len()
    }

    /// Whether no node is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The living nodes, in ascending order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.hierarchy.slots().map(|slot| self.hierarchy.id(slot))
    }
}

/// # Updating
impl Scene {
    /// Composes the world poses that writes have put out of date, so that reads cost O(1).
    ///
    /// It changes no result. Its cost follows the number of nodes that moved, and is nil for a still scene.
    #[inline]
    pub fn update(&mut self) {
        self.hierarchy.update();
        self.end_update();
    }

    /// [`set_locals_with`](Self::set_locals_with) and [`update`](Self::update) in one pass over
    /// memory. It updates also if a pose is refused.
    pub fn update_with(
        &mut self,
        pose_of: impl Fn(NodeId) -> Option<Pose> + Sync,
    ) -> Result<(), Error> {
        let unusual = self.hierarchy.set_and_compose(&pose_of, None);
        let outcome = self.set_unusual_locals(unusual);
        self.update();
        outcome
    }

    /// Updates, and takes the list of living nodes whose world pose may have changed since it was
    /// last taken, in ascending order. New nodes are in it; deaths are events.
    pub fn take_changes(&mut self) -> impl ExactSizeIterator<Item = Change> + use<> {
        self.hierarchy.take_changes(false).into_iter()
    }

    /// [`take_changes`](Self::take_changes) for a caller that reads whole matrices: each entry says
    /// that every channel may have changed. It is quicker when much rides on what has moved.
    pub fn take_rough_changes(&mut self) -> impl ExactSizeIterator<Item = Change> + use<> {
        self.hierarchy.take_changes(true).into_iter()
    }

    /// Chooses the code that composes world poses.
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.hierarchy.kernel = kernel;
    }

    /// Splits large updates and steps this many ways over rayon's pool; 0, the default, uses all its threads.
    ///
    /// Results are the same bits for any number. Without the feature `parallel` there is one thread.
    pub fn set_threads(&mut self, threads: usize) {
        self.hierarchy.threads = threads;
    }

    /// How many ways to split work on this many nodes, and the code to do it by.
    pub(crate) fn threads_and_kernel(&self, nodes: usize) -> (usize, Kernel) {
        (self.hierarchy.threads_for(nodes), self.hierarchy.kernel)
    }

    /// A hash of every living node's handle and the bits of its world matrix, for finding where two runs part.
    pub fn digest(&self) -> u64 {
        let hierarchy = self.hierarchy.updated();
        hierarchy.slots().fold(0, |hash, slot| {
            let world = hierarchy.has_pose(slot).then(|| hierarchy.world(slot));
            mix_world(Rng::mix(hash, hierarchy.id(slot).to_bits()), world)
        })
    }

    /// A hash of the bits of these nodes' world matrices, in this order. Their handles do not count,
    /// so peers that share only some nodes can compare those.
    pub fn digest_of(&self, nodes: impl IntoIterator<Item = NodeId>) -> u64 {
        let hierarchy = self.hierarchy.updated();
        nodes.into_iter().fold(0, |hash, node| {
            let world = hierarchy.posed(node).map(|slot| hierarchy.world(slot));
            mix_world(Rng::mix(hash, 1 + u64::from(self.contains(node))), world)
        })
    }
}

fn mix_world(hash: u64, world: Option<Matrix>) -> u64 {
    // CPUs differ in the NaNs that they make.
    let entries = world.iter().flat_map(|world| world.0.as_flattened());
    let bits = entries.map(|x| if x.is_nan() { u64::MAX } else { x.to_bits() });
    bits.fold(hash, Rng::mix)
}
