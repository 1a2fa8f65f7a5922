//! Cars on a leader's track.

mod carriage;
mod options;

pub use options::{Car, Trail};

use super::Recorder;
use super::velocity::warn_if_ignored;
use crate::runner::{Context, Driver, Entry, Hold, Job, Pass, Space};
use crate::saved::stored;
use crate::solve::Jump;
use crate::store::{Slot, Table, tables};
use crate::{Error, NodeId, Scene};
use carriage::{Arrival, Carriage};

tables! {
    pub(crate) struct Trails {
        carriages: Table<Carriage>,
        /// The breaks that cars have crossed in this step.
        crossed: Table<Jump>,
    }
}

impl Driver for Trails {
    const REPLACES_EARLIER: bool = true;

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.carriages.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.carriages.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(carriage) = self.carriages.get(job.slot) {
            visit(carriage.car.leader());
        }
    }

    fn hold(&self, job: Job) -> Option<Hold> {
        let target = self.carriages.get(job.slot)?.car.leader();
        Some(Hold {
            target,
            position: true,
            rotation: true,
        })
    }

    #[inline(always)]
    fn fetch(&self, coming: &[Entry], space: &Space<'_>) {
        if let Some(later) = coming.get(6) {
            space.fetch_own(later.job.slot);
        }
    }

    /// The first car of a step records its leader, which has been placed by then.
    #[inline(always)]
    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        let (space, count) = (&mut cx.space, cx.shared.recorders.len());
        if cx.dt > 0.0
            && let Some(carriage) = self.carriages.get_mut(slot)
            && let Some(leader) = space.posed(carriage.car.leader())
            && let Some(recorder) = cx.shared.recorders.get_mut(leader)
        {
            if cx.pass == Pass::Again || !recorder.is_open() {
                recorder.record(leader, space, cx.time, Recorder::limit(count));
            }
            if let Some((pose, arrival)) = recorder.place(carriage, count, || space.pose(slot)) {
                let placed = space.place(slot, Some(pose.position), Some(pose.rotation));
                if !matches!(arrival, Arrival::Smooth) || space.may_have_jumped(slot) {
                    self.note_jump(slot, arrival, space);
                }
                cx.warn_unless(placed, slot);
            }
        }
    }

    fn close(&mut self, _: &mut Context<'_>) {
        self.crossed.clear();
    }
}

impl Trails {
    /// A car has jumped by the breaks that it has crossed, whatever was done to it or to its parent.
    #[cold]
    fn note_jump(&mut self, slot: Slot, arrival: Arrival, space: &mut Space<'_>) {
        let mut crossed = self.crossed.get(slot).copied().unwrap_or_default();
        match arrival {
            Arrival::FromWhereItWas => return,
            Arrival::Across(jump) => crossed = jump.after(&crossed),
            Arrival::Smooth => {}
        }
        self.crossed.set(space.id(slot), crossed.if_any());
        space.set_jump(slot, crossed, true);
    }
}

stored! {
    struct StoredTrails for Trails {
        "carriages" => carriages: Rows<v1::Carriage>,
        "crossed" => crossed: Rows<v1::Matrix>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Trails {
    const KEY: &str = "trail";
    type Form = stored::StoredTrails;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> Result<(), Error> {
        for &car in self.carriages.nodes() {
            loading.shared.taken.insert(car, ());
        }
        crate::error::each(&self.carriages, Carriage::validate)
    }

    fn forget_history(&mut self) {
        for (_, carriage) in self.carriages.iter_mut() {
            *carriage = Carriage::new(carriage.car);
        }
    }
}

/// # Trails
impl Scene {
    /// Makes the node record its track for cars to follow. Setting another trail keeps the history.
    pub fn set_leader(
        &mut self,
        node: NodeId,
        trail: impl Into<Option<Trail>>,
    ) -> Result<(), Error> {
        let trail = trail.into();
        self.check(node, trail.as_ref(), Trail::validate)?;
        self.edit_recorder(node, |recorder| recorder.trail = trail);
        Ok(())
    }

    /// How the node spaces its cars, if it is a leader.
    pub fn trail(&self, node: NodeId) -> Option<Trail> {
        self.shared().recorders.of(node)?.trail
    }

    /// Makes the node a car. From then on the trail alone places it.
    pub fn set_car(&mut self, node: NodeId, car: impl Into<Option<Car>>) -> Result<(), Error> {
        let (slot, car) = (self.require(node)?, car.into());
        if self.car(node) != car {
            self.edit(|own: &mut Trails, cx| {
                own.carriages.set(node, car.map(Carriage::new));
                cx.shared.taken.set(node, car.map(drop));
                cx.outbox.relink(slot);
                warn_if_ignored(node, cx);
            });
        }
        Ok(())
    }

    /// The node's place in a convoy.
    pub fn car(&self, node: NodeId) -> Option<Car> {
        Some(self.state_of::<Trails>().carriages.of(node)?.car)
    }
}
