//! Rigs: drivers that correct an input pose, and give it back before anything else moves the node.
//!
//! The three kinds share all but their solving. Each is a driver of its own, for its rank.

mod aim;
mod binding;
mod calls;
mod constraint;
#[cfg(feature = "serde")]
mod forms;
mod layers;
mod options;
mod reach;
mod tapes;
mod work;

pub(crate) use layers::Reframe;
pub use options::{Aim, Constraint, Reach};
pub(crate) use tapes::Tapes;

use std::fmt::Debug;

use glam::DVec2;

use crate::driver::{Context, Driver, Job, Pass};
use crate::drivers::Drivers;
use crate::error::Result;
use crate::hierarchy::prefetch;
use crate::store::{PerNode, Scratch, Slot, Table, reusing_clone};
use crate::{NodeId, Pose, Scene, Target};
use layers::{Layers, Undo};
use work::Work;

/// The part of `impl Rig` that is the same for every kind.
macro_rules! listed_rig {
    ($key:literal) => {
        #[cfg(feature = "serde")]
        const KEY: &str = $key;

        #[inline(always)]
        fn of(drivers: &$crate::drivers::Drivers) -> &super::Rigging<Self> {
            $crate::driver::Listed::of(drivers)
        }

        #[inline(always)]
        fn of_mut(drivers: &mut $crate::drivers::Drivers) -> &mut super::Rigging<Self> {
            $crate::driver::Listed::of_mut(drivers)
        }

        fn bone_name(&self) -> Option<&str> {
            self.bone.as_deref()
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
    /// Its key in a saved state.
    #[cfg(feature = "serde")]
    const KEY: &str;

    fn of(drivers: &Drivers) -> &Rigging<Self>;

    fn of_mut(drivers: &mut Drivers) -> &mut Rigging<Self>;

    fn bone_name(&self) -> Option<&str>;

    fn targets(&self) -> impl Iterator<Item = &Target>;

    /// How many ancestors of its node it turns.
    fn joints(&self) -> usize {
        0
    }

    fn validate(&self) -> Result;

    /// Whether it has the same goal as `other` in any scene.
    fn has_goal_of(&self, _other: &Self) -> bool {
        true
    }

    /// It has been set or has found its nodes, and its target's motion counts from here.
    fn begin(&self, _work: &mut Work<'_, '_>, _memory: &mut Memory) {}

    fn solve(&self, work: &mut Work<'_, '_>, memory: &mut Memory);
}

/// What an aim knows of the last step.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Memory {
    angles: DVec2,
    /// Before limits and weight, which may change.
    goal: Option<DVec2>,
}

reusing_clone! {
    /// A rig and what it has found.
    #[derive(Debug)]
    pub(crate) struct Bound<R> {
        rig: R,
        /// The node that holds it or the bone that it names. Dangling until that is found.
        node: NodeId,
        /// The socket of each target, or nothing if none names one.
        sockets: Vec<NodeId>,
        /// The ancestors that it turns.
        chain: Vec<NodeId>,
        memory: Memory,
        /// What it takes to do its job again in this step.
        earlier: Option<Memory>,
        undos: Vec<Undo>,
    }
}

reusing_clone! {
    #[derive(Debug)]
    pub(crate) struct Rigging<R> {
        /// By the node that they were given to.
        rigs: Table<Vec<Bound<R>>>,
        layers: Layers,
        /// For each node, the holder and the place in its list of each rig on it, in that order.
        jobs: Table<Vec<(NodeId, u8)>>,
        /// The holders that lack a bone or a socket.
        waiting: Table<()>,
        /// At least the nodes whose death or new parent can change what a rig has found.
        watched: Table<()>,
        is_stale: bool,
        may_have_undos: bool,
        sources: Scratch<Vec<(Pose, f64)>>,
    }
}

impl<R> Default for Rigging<R> {
    fn default() -> Self {
        Self {
            rigs: Table::default(),
            layers: Layers::default(),
            jobs: Table::default(),
            waiting: Table::default(),
            watched: Table::default(),
            is_stale: false,
            may_have_undos: false,
            sources: Scratch::default(),
        }
    }
}

impl<R> PerNode for Rigging<R> {
    /// Whatever is in any table is watched, so a scene without rigs pays one check for a despawn.
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        if !self.watched.is_empty() && self.watched.remove(slot).is_some() {
            self.rigs.forget(slot);
            self.layers.forget(slot);
            self.jobs.forget(slot);
            self.waiting.forget(slot);
            self.is_stale = true;
        }
    }

    fn is_blank(&self) -> bool {
        self.rigs.is_empty() && self.layers.is_blank()
    }

    fn size_in_bytes(&self) -> usize {
        let lists = self.rigs.iter().map(|(_, list)| size_of_val(&list[..]));
        let indices = self.jobs.size_in_bytes() + self.watched.size_in_bytes();
        self.rigs.size_in_bytes() + lists.sum::<usize>() + self.layers.size_in_bytes() + indices
    }

    fn reindex(&mut self, alive: &dyn Fn(NodeId) -> bool) -> std::result::Result<(), NodeId> {
        self.rigs.reindex(alive)?;
        self.layers.reindex(alive)
    }
}

impl<R: Rig> Rigging<R> {
    #[inline]
    fn place_of(&self, job: Job) -> Option<(NodeId, usize)> {
        let &(holder, index) = self.jobs.get(job.slot)?.get(usize::from(job.part))?;
        Some((holder, index.into()))
    }

    /// A rig is two pointers away, so each is asked for some jobs before it is read.
    #[inline(always)]
    fn fetch_ahead(&self, jobs: &[Job]) {
        if let Some(list) = jobs.get(4).and_then(|later| self.jobs.get(later.slot)) {
            prefetch(list.as_ptr());
        }
        if let Some(bound) = jobs.get(2).and_then(|&later| self.bound(later)) {
            let start = std::ptr::from_ref(bound).cast::<u8>();
            (0..size_of::<Bound<R>>())
                .step_by(64)
                .for_each(|offset| prefetch(start.wrapping_add(offset)));
        }
    }

    #[inline]
    fn bound(&self, job: Job) -> Option<&Bound<R>> {
        let (holder, index) = self.place_of(job)?;
        self.rigs.of(holder)?.get(index)
    }
}

impl<R: Rig> Driver for Rigging<R> {
    fn prepare(scene: &mut Scene) {
        scene.rebind_rigs::<R>();
    }

    fn lift_job(&mut self, job: Job, cx: &mut Context<'_>) {
        let place = self.place_of(job);
        if let Some(bound) = place.and_then(|(holder, index)| self.rigs.of(holder)?.get(index)) {
            for &node in bound.chain.iter().chain([&bound.node]) {
                self.layers.lift_top(node, &mut cx.space);
            }
        }
    }

    fn anchors(&self) -> impl Iterator<Item = &NodeId> {
        self.jobs.nodes().iter()
    }

    #[inline]
    fn jobs_on(&self, slot: Slot) -> u8 {
        self.jobs
            .get(slot)
            .map_or(0, |jobs| jobs.len().try_into().unwrap_or(u8::MAX))
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        self.bound(job)
            .into_iter()
            .flat_map(Bound::reads)
            .for_each(visit);
    }

    fn writes(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        self.bound(job)
            .into_iter()
            .flat_map(|bound| &bound.chain)
            .copied()
            .for_each(visit);
    }

    #[inline(never)]
    fn place_all(&mut self, jobs: &[Job], cx: &mut Context<'_>) {
        for (index, &job) in jobs.iter().enumerate() {
            self.fetch_ahead(&jobs[index..]);
            if cx.space.can_place(job) {
                self.place(job, cx);
            }
        }
    }

    #[inline]
    fn place(&mut self, job: Job, cx: &mut Context<'_>) {
        let Some((holder, index)) = self.place_of(job) else {
            return;
        };
        let Some(bound) = self
            .rigs
            .get_mut(holder.index())
            .and_then(|list| list.get_mut(index))
        else {
            return;
        };
        let may_repeat = cx.dt > 0.0 && cx.pass != Pass::Final;
        if may_repeat {
            (bound.earlier, self.may_have_undos) = (Some(bound.memory), true);
        }
        let mut work = Work {
            slot: job.slot,
            sockets: &bound.sockets,
            layers: &mut self.layers,
            undos: may_repeat.then_some(&mut bound.undos),
            sources: &mut self.sources,
            cx,
        };
        bound.rig.solve(&mut work, &mut bound.memory);
    }

    fn take_back(&mut self, job: Job, cx: &mut Context<'_>) -> bool {
        if let Some((holder, index)) = self.place_of(job)
            && let Some(bound) = self
                .rigs
                .get_mut(holder.index())
                .and_then(|list| list.get_mut(index))
        {
            bound.take_back(&mut self.layers, cx);
        }
        true
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        if cx.dt > 0.0 {
            self.layers.forget_leaps();
        }
        if std::mem::take(&mut self.may_have_undos) {
            for bound in self.rigs.iter_mut().flat_map(|(_, list)| list) {
                bound.earlier = None;
                bound.undos.clear();
            }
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
}

impl<R: Rig> Bound<R> {
    fn reads(&self) -> impl Iterator<Item = NodeId> {
        let targets = self.rig.targets().enumerate();
        targets.filter_map(|(index, target)| work::node_of(target, self.sockets.get(index)))
    }

    fn take_back(&mut self, layers: &mut Layers, cx: &mut Context<'_>) {
        self.memory = self.earlier.take().unwrap_or(self.memory);
        self.undos
            .drain(..)
            .rev()
            .for_each(|undo| layers.take_back(&undo, &mut cx.space));
    }
}
