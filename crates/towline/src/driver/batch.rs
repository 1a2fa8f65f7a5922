//! Doing many jobs of one driver in two steps: working out where each node goes, which only reads
//! and can be shared among threads, and then putting it there.

use super::{Context, Job, Shared, Space};
use crate::hierarchy::{at_once, fetch_all};
use crate::store::Slot;

/// Fewer jobs than this are not worth a batch.
const LEAST: usize = 8;

/// How many jobs a thread takes at a time. On one thread it is the batch, which then stays in the cache.
const SHARE: usize = 128;
const MOST: usize = 128 * SHARE;

/// A job takes about as long as composing this many nodes.
const JOB_COST: usize = 16;

/// How many jobs ahead memory is asked for.
const AHEAD: usize = 6;

/// What a plan may read.
#[derive(Clone, Copy)]
pub(crate) struct View<'a, 'b> {
    pub(crate) space: &'a Space<'b>,
    pub(crate) shared: &'a Shared,
    pub(crate) dt: f64,
}

/// A driver whose jobs write only their own nodes, one job to a node.
pub(crate) trait Batched: Sync {
    type Plan: Send;

    /// What a thread keeps from one plan to the next.
    type Desk: Default + Send;

    fn room(&mut self) -> &mut Room<Self::Plan, Self::Desk>;

    /// Starts to bring into the cache what the node's plan will read.
    fn fetch(&self, slot: Slot, space: &Space<'_>);

    /// What `place_alone` would do to a root that has a pose and has not jumped. `None` leaves it
    /// to that, as a job must be that reads a node on which this driver has a job.
    fn plan(&self, slot: Slot, view: View<'_, '_>, desk: &mut Self::Desk) -> Option<Self::Plan>;

    fn commit(&mut self, slot: Slot, plan: &Self::Plan, cx: &mut Context<'_>);

    fn place_alone(&mut self, slot: Slot, desk: &mut Self::Desk, cx: &mut Context<'_>);

    /// Does at least the first of the jobs, and returns how many.
    #[inline]
    fn place_batch(&mut self, jobs: &[Job], desk: &mut Self::Desk, cx: &mut Context<'_>) -> usize {
        // A node with children could move what the later jobs read.
        let is_leaf = |job: &&Job| job.is_blank() || !cx.space.has_children(job.slot);
        let most = if cx.space.threads_for(jobs.len() * JOB_COST) > 1 {
            MOST
        } else {
            SHARE
        };
        let leaves = jobs.iter().take(most).take_while(is_leaf).count();
        if leaves < LEAST {
            for &job in jobs.iter().take(leaves + 1) {
                if cx.space.can_place(job) {
                    self.place_alone(job.slot, desk, cx);
                }
            }
            return jobs.len().min(leaves + 1);
        }

        let (jobs, mut room) = (&jobs[..leaves], std::mem::take(self.room()));
        cx.space.mark_stale();
        let view = View {
            space: &cx.space,
            shared: cx.shared,
            dt: cx.dt,
        };
        room.fill(self, jobs, view);
        for (index, (&job, plan)) in jobs.iter().zip(&room.plans).enumerate() {
            if let Some(later) = jobs.get(index + AHEAD) {
                cx.space.fetch_own(later.slot);
            }
            fetch_all(std::ptr::from_ref(plan).wrapping_add(AHEAD));
            match plan {
                Some(plan) => self.commit(job.slot, plan, cx),
                None if cx.space.can_place(job) => self.place_alone(job.slot, desk, cx),
                None => {}
            }
        }
        *self.room() = room;
        leaves
    }
}

/// Buffers, kept so that a steady step allocates nothing.
#[derive(Debug)]
pub(crate) struct Room<P, D> {
    plans: Vec<Option<P>>,
    desks: Vec<D>,
}

impl<P, D> Default for Room<P, D> {
    fn default() -> Self {
        Self {
            plans: Vec::new(),
            desks: Vec::new(),
        }
    }
}

impl<P: Send, D: Default + Send> Room<P, D> {
    fn fill(
        &mut self,
        driver: &(impl Batched<Plan = P, Desk = D> + ?Sized),
        jobs: &[Job],
        view: View<'_, '_>,
    ) {
        if self.plans.len() < jobs.len() {
            self.plans.resize_with(jobs.len(), || None);
            self.desks
                .resize_with(jobs.len().div_ceil(SHARE), D::default);
        }
        let space = view.space;
        let shares = jobs
            .chunks(SHARE)
            .zip(self.plans.chunks_mut(SHARE))
            .zip(&mut self.desks);
        at_once(
            space.threads_for(jobs.len() * JOB_COST),
            shares,
            |((jobs, plans), desk)| {
                let mut later = jobs.iter();
                later
                    .by_ref()
                    .take(AHEAD)
                    .for_each(|job| driver.fetch(job.slot, space));
                for (&job, plan) in jobs.iter().zip(plans) {
                    if let Some(job) = later.next() {
                        space.fetch_local(job.slot);
                        driver.fetch(job.slot, space);
                    }
                    let is_free = space.can_place(job)
                        && space.frame(job.slot).is_none()
                        && !space.may_have_jumped(job.slot);
                    *plan = if is_free {
                        driver.plan(job.slot, view, desk)
                    } else {
                        None
                    };
                }
            },
        );
    }
}
