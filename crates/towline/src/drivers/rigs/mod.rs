//! Rigs: drivers that correct an input pose, and give it back before anything else moves the node.
//!
//! Constraints, reaches, aims and springs share all but their solving. Each is a driver of its
//! own, for its rank. Feet are not on one bone, and keep house for themselves.

mod aim;
mod binding;
mod calls;
mod constraint;
mod explain;
mod feet;
#[cfg(feature = "serde")]
mod forms;
mod options;
mod reach;
mod spread;
mod spring;
mod work;

pub(crate) use feet::Walkers;
pub use options::{Aim, Constraint, Feet, Reach, Spring};

use std::fmt::Debug;
use std::sync::Arc;

use glam::DVec2;

use crate::error::Result;
use crate::hierarchy::prefetch;
use crate::runner::{Context, Copying, Driver, Entry, Job, Name, Space};
use crate::store::{PerNode, Rewindable, Scratch, Slot, Table, reusing_clone};
use crate::{Mover, NodeId, Target};
use work::{Buffers, Work};

/// The part of `impl Rig` that is the same for every kind.
macro_rules! listed_rig {
    ($name:literal, $key:literal) => {
        const NAME: &str = $name;

        #[cfg(feature = "serde")]
        const KEY: &str = $key;

        const RANK: u8 = <super::Rigging<Self> as $crate::drivers::Listed>::RANK;

        fn bone_name(&self) -> Option<&str> {
            self.bone.as_deref()
        }

        fn weight(&self) -> f64 {
            self.weight
        }

        fn bone_mut(&mut self) -> &mut Option<std::sync::Arc<str>> {
            &mut self.bone
        }

        fn validate(&self) -> $crate::error::Result {
            // The options' own method, which comes before the trait's.
            Self::validate(self)
        }
    };
}
use listed_rig;

/// One kind of rig.
pub(crate) trait Rig: Clone + PartialEq + Debug {
    type Memory: Remembered;

    /// See `Driver::GOES_DOWN`.
    const GOES_DOWN: bool = false;

    /// What an explanation calls it.
    const NAME: &str;

    /// Its key in a saved state.
    #[cfg(feature = "serde")]
    const KEY: &str;

    /// Its place in the list of drivers.
    const RANK: u8;

    fn bone_name(&self) -> Option<&str>;

    fn bone_mut(&mut self) -> &mut Option<Arc<str>>;

    fn targets(&self) -> impl Iterator<Item = &Target>;

    fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target>;

    /// The nodes that it reads beside its targets, and can do without.
    fn others(&self) -> impl Iterator<Item = NodeId> {
        std::iter::empty()
    }

    /// Maps those nodes, and whatever else is not a target, for a copy.
    fn copy(&mut self, _copying: &mut Copying<'_>) {}

    fn weight(&self) -> f64;

    /// How many ancestors of its node it turns.
    fn joints(&self) -> usize {
        0
    }

    fn validate(&self) -> Result;

    /// Whether it has the same goal as `other` in any scene.
    fn has_goal_of(&self, _other: &Self) -> bool {
        true
    }

    /// The rig has been set or has found its nodes, and its target's motion counts from here.
    fn begin(&self, _work: &mut Work<'_, '_>, _memory: &mut Self::Memory) {}

    fn solve(&self, work: &mut Work<'_, '_>, memory: &mut Self::Memory);

    /// Adds how it stands to its explanation. `distance` is from its node to its first target.
    fn report(&self, _memory: &Self::Memory, _distance: Option<f64>, _mover: &mut Mover) {}
}

/// What a kind of rig keeps from step to step.
pub(crate) trait Remembered: Clone + Default + Debug {
    #[cfg(feature = "serde")]
    type Stored: crate::saved::Form<Self> + serde::Serialize + serde::de::DeserializeOwned;

    /// Whether it has places of the world, and so needs `open` and `close` when something has jumped.
    const HAS_PLACES: bool = false;

    /// The rig has been taken off its nodes, and may be put on others.
    fn release(&mut self) {
        *self = Self::default();
    }

    /// Starts to bring into the cache what it points to.
    fn fetch(&self) {}

    fn open(&mut self, _space: &Space<'_>) {}

    fn close(&mut self) {}

    fn copy(&mut self, _copying: &mut Copying<'_>) {}

    #[cfg(feature = "serde")]
    fn check(&self) -> Result;
}

/// What an aim knows of the last step.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Memory {
    angles: DVec2,
    /// Before limits and weight, which may change.
    goal: Option<DVec2>,
}

impl Remembered for Memory {
    #[cfg(feature = "serde")]
    type Stored = forms::StoredMemory;

    #[cfg(feature = "serde")]
    fn check(&self) -> Result {
        let sum = self.angles.element_sum() + self.goal.unwrap_or_default().element_sum();
        crate::error::finite("an angle", sum)
    }
}

reusing_clone! {
    /// A rig and what it has found.
    #[derive(Debug)]
    pub(crate) struct Bound<R: Rig> {
        rig: R,
        /// The node that holds it or the bone that it names. Dangling until that is found.
        node: NodeId,
        /// The socket of each target, or nothing if none names one.
        sockets: Vec<NodeId>,
        /// The ancestors that it turns.
        chain: Vec<NodeId>,
        memory: Rewindable<R::Memory>,
    }
}

reusing_clone! {
    #[derive(Debug)]
    pub(crate) struct Rigging<R: Rig> {
        /// By the node that they were given to.
        rigs: Table<Vec<Bound<R>>>,
        /// For each node, the holder and the place in its list of each rig on it, in that order.
        jobs: Table<Vec<(NodeId, u8)>>,
        /// At least the nodes whose death or new parent can change what a rig has found.
        watched: Table<()>,
        is_stale: bool,
        has_checkpoints: bool,
        buffers: Scratch<Buffers>,
    }
}

impl<R: Rig> Default for Rigging<R> {
    fn default() -> Self {
        Self {
            rigs: Table::default(),
            jobs: Table::default(),
            watched: Table::default(),
            is_stale: false,
            has_checkpoints: false,
            buffers: Scratch::default(),
        }
    }
}

impl<R: Rig> PerNode for Rigging<R> {
    /// Whatever is in any table is watched, so a scene without rigs pays one check for a despawn.
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        if !self.watched.is_empty() && self.watched.remove(slot).is_some() {
            for bound in self.rigs.remove(slot).into_iter().flatten() {
                self.remove_jobs(bound.node, |(holder, _)| holder.index() == slot);
            }
            self.jobs.forget(slot);
            self.is_stale = true;
        }
    }

    fn is_blank(&self) -> bool {
        self.rigs.is_empty()
    }

    fn size_in_bytes(&self) -> usize {
        let lists = self.rigs.iter().map(|(_, list)| size_of_val(&list[..]));
        let indices = self.jobs.size_in_bytes() + self.watched.size_in_bytes();
        self.rigs.size_in_bytes() + lists.sum::<usize>() + indices
    }

    fn reindex(&mut self, alive: &dyn Fn(NodeId) -> bool) -> std::result::Result<(), NodeId> {
        self.rigs.reindex(alive)
    }
}

impl<R: Rig> Rigging<R> {
    /// The rigs that the node holds come or go, on whichever nodes they are.
    fn relink_held(&self, holder: Slot, cx: &mut Context<'_>) {
        let list = self.rigs.get(holder).into_iter().flatten();
        for slot in list.filter_map(|bound| cx.space.slot(bound.node)) {
            cx.outbox.relink(slot);
        }
    }

    /// Says whether the node had any jobs.
    fn remove_jobs(&mut self, node: NodeId, is_gone: impl Fn((NodeId, u8)) -> bool) -> bool {
        let has_jobs = self.jobs.of(node).is_some();
        if let Some(jobs) = self.jobs.get_mut(node.index()).filter(|_| has_jobs) {
            jobs.retain(|&job| !is_gone(job));
            if jobs.is_empty() {
                self.jobs.remove(node.index());
            }
        }
        has_jobs
    }

    #[inline]
    fn place_of(&self, job: Job) -> Option<(NodeId, usize)> {
        let &(holder, index) = self.jobs.get(job.slot)?.get(usize::from(job.part))?;
        Some((holder, index.into()))
    }

    #[inline]
    fn bound(&self, job: Job) -> Option<&Bound<R>> {
        let (holder, index) = self.place_of(job)?;
        self.rigs.of(holder)?.get(index)
    }

    #[inline]
    fn bound_mut(&mut self, job: Job) -> Option<&mut Bound<R>> {
        let (holder, index) = self.place_of(job)?;
        held_mut(&mut self.rigs, holder, index)
    }
}

/// The holder's rig of this index. It borrows only the table.
#[inline]
fn held_mut<T>(rigs: &mut Table<Vec<T>>, holder: NodeId, index: usize) -> Option<&mut T> {
    rigs.get_mut(holder.index())?.get_mut(index)
}

impl<R: Rig> Driver for Rigging<R> {
    const HAS_LAYER: bool = true;
    const GOES_DOWN: bool = R::GOES_DOWN;

    fn open(&mut self, cx: &mut Context<'_>) {
        if R::Memory::HAS_PLACES && cx.dt > 0.0 && cx.space.any_jump() {
            for bound in self.rigs.iter_mut().flat_map(|(_, list)| list) {
                bound.memory.now.open(&cx.space);
            }
        }
    }

    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        for bound in self.rigs.of(holder).into_iter().flatten() {
            binding::names(holder, &bound.rig, Some(bound)).for_each(&mut *visit);
        }
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        let mut found = found.iter().copied();
        for index in 0..self.rigs.of(holder).map_or(0, Vec::len) {
            self.rebind(holder, index, |name| found.next().unwrap_or(name.node), cx);
        }
    }

    /// Lets go of what has died, and finds the chains again where a parent has changed.
    #[inline]
    fn prepare(&mut self, cx: &mut Context<'_>) {
        if std::mem::take(&mut self.is_stale) {
            self.rebind_stale(cx);
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.jobs.nodes().iter()
    }

    #[inline]
    fn jobs_on(&self, slot: Slot) -> u8 {
        self.jobs
            .get(slot)
            .map_or(0, |jobs| jobs.len().try_into().unwrap_or(u8::MAX))
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(bound) = self.bound(job) {
            let targets = bound.targets().filter_map(|to| to.node);
            targets.chain(bound.rig.others()).for_each(visit);
        }
    }

    fn writes(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(bound) = self.bound(job) {
            bound.chain.iter().copied().for_each(visit);
        }
    }

    /// A rig is two pointers away, so each is asked for some jobs before it is read.
    #[inline(always)]
    fn fetch(&self, coming: &[Entry], _: &Space<'_>) {
        if let Some(list) = coming.get(4).and_then(|at| self.jobs.get(at.job.slot)) {
            prefetch(list.as_ptr());
        }
        if let Some(bound) = coming.get(2).and_then(|later| self.bound(later.job)) {
            let start = std::ptr::from_ref(bound).cast::<u8>();
            (0..size_of::<Bound<R>>())
                .step_by(64)
                .for_each(|offset| prefetch(start.wrapping_add(offset)));
        }
        if R::Memory::HAS_PLACES
            && let Some(next) = coming.get(1).and_then(|next| self.bound(next.job))
        {
            next.memory.now.fetch();
        }
    }

    /// The layer has all that it overwrites.
    fn checkpoint(&mut self, job: Job, _: &Space<'_>) -> bool {
        if let Some(bound) = self.bound_mut(job) {
            bound.memory.checkpoint();
            self.has_checkpoints = true;
        }
        false
    }

    #[inline]
    fn place(&mut self, job: Job, cx: &mut Context<'_>) {
        if let Some((holder, index)) = self.place_of(job)
            && let Some(bound) = held_mut(&mut self.rigs, holder, index)
        {
            let mut work = Work {
                slot: job.slot,
                driver: job.driver,
                sockets: &bound.sockets,
                holder,
                buffers: &mut self.buffers,
                cx,
            };
            bound.rig.solve(&mut work, &mut bound.memory.now);
        }
    }

    fn rewind(&mut self, job: Job, _: &Space<'_>) -> bool {
        if let Some(bound) = self.bound_mut(job) {
            bound.memory.rewind();
        }
        true
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        let ends_jumps = R::Memory::HAS_PLACES && cx.dt > 0.0 && cx.space.any_jump();
        if std::mem::take(&mut self.has_checkpoints) || ends_jumps {
            for bound in self.rigs.iter_mut().flat_map(|(_, list)| list) {
                bound.memory.keep();
                if ends_jumps {
                    bound.memory.now.close();
                }
            }
        }
    }

    /// A holder's jobs die with it, on whichever nodes they are.
    #[inline(always)]
    fn leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if !self.rigs.is_empty() {
            self.relink_held(slot, cx);
        }
    }

    fn new_axes(&mut self, node: Option<NodeId>, cx: &mut Context<'_>) {
        let jobs: Vec<_> = match node {
            Some(node) => self.jobs.of(node).cloned().unwrap_or_default(),
            None => self.jobs.iter().flat_map(|row| row.1).copied().collect(),
        };
        for (holder, index) in jobs {
            self.begin(holder, index.into(), cx);
        }
    }

    #[inline(always)]
    fn attached(&mut self, slot: Slot, _: &mut Context<'_>) {
        if !self.watched.is_empty() {
            self.is_stale |= self.watched.contains(slot);
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.rigs, &from.rigs, |list, holder, copying| {
            for Bound {
                rig,
                node,
                sockets,
                chain,
                memory,
            } in list
            {
                rig.copy(copying);
                memory.both().for_each(|memory| memory.copy(copying));
                rig.bone_mut()
                    .iter_mut()
                    .for_each(|bone| copying.rename(holder, bone));
                rig.targets_mut()
                    .for_each(|target| copying.target(target, None));
                sockets
                    .iter_mut()
                    .chain(chain)
                    .chain([node])
                    .for_each(|node| copying.node(node));
            }
        });
    }

    fn copied(&mut self, copies: &[NodeId], cx: &mut Context<'_>) {
        for &holder in copies {
            for index in 0..self.rigs.of(holder).map_or(0, Vec::len) {
                self.index(holder, index, |node| cx.space.slot(node).is_some());
                (self.is_stale, self.has_checkpoints) = (true, true);
            }
            self.relink_held(holder.index(), cx);
        }
    }
}
