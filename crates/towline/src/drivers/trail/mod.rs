//! Cars on a leader's track.

mod car;
mod options;

pub use options::Car;

use super::velocity::warn_if_ignored;
use crate::runner::Recorder;
use crate::runner::{Context, Copying, Driver, Hold, Job, Pass, Space};
use crate::saved::stored;
use crate::solve::Jump;
use crate::store::{Slot, Table, tables};
use crate::{Error, NodeId, Scene, Trail};
use car::{Arrival, CarState};

tables! {
    pub(crate) struct Trails {
        cars: Table<CarState>,
        /// The breaks that cars have crossed in this step.
        crossed: Table<Jump>,
    }
}

impl Driver for Trails {
    const REPLACES_EARLIER: bool = true;

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.cars.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.cars.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(state) = self.cars.get(job.slot) {
            visit(state.car.leader());
        }
    }

    fn hold(&self, job: Job) -> Option<Hold> {
        let target = self.cars.get(job.slot)?.car.leader();
        Some(Hold {
            target,
            position: true,
            rotation: true,
        })
    }

    /// The first car of a step records its leader, which has been placed by then.
    #[inline(always)]
    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        let (space, count) = (&mut cx.space, cx.shared.recorders.len());
        if cx.dt == 0.0 {
            self.place_new_car(slot, cx);
        } else if let Some(state) = self.cars.get_mut(slot)
            && let Some(leader) = space.posed(state.car.leader())
            && let Some(recorder) = cx.shared.recorders.get_mut(leader)
        {
            if cx.pass == Pass::Again || !recorder.is_open() {
                recorder.record(leader, space, cx.time, Recorder::limit(count));
            }
            if let Some((pose, arrival)) = recorder.place(state, count, || space.pose(slot)) {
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

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.cars, &from.cars, |state, _, copying| {
            state.copy(copying)
        });
        copying.rows(&mut self.crossed, &from.crossed, |jump, _, copying| {
            copying.moved.jump(jump)
        });
    }
}

impl Trails {
    /// With no time passing, a car that has yet to set out takes its place if the track reaches there.
    #[cold]
    fn place_new_car(&self, slot: Slot, cx: &mut Context<'_>) {
        if let Some(state) = self.cars.get(slot).filter(|state| state.passed.is_none())
            && let Some(recorder) = cx.shared.recorders.of(state.car.leader())
            && let Some(pose) = recorder.pose_of(state.car)
        {
            let placed = cx
                .space
                .place(slot, Some(pose.position), Some(pose.rotation));
            cx.warn_unless(placed, slot);
        }
    }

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
        "carriages" => cars: Rows<v1::Carriage>,
        "crossed" => crossed: Rows<v1::Matrix>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Trails {
    const KEY: &str = "trail";
    type Form = stored::StoredTrails;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> Result<(), Error> {
        for &car in self.cars.nodes() {
            loading.shared.taken.insert(car, ());
        }
        crate::error::each(&self.cars, CarState::validate)
    }

    fn forget_history(&mut self) {
        for (_, state) in self.cars.iter_mut() {
            *state = CarState::new(state.car);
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
                own.cars.set(node, car.map(CarState::new));
                cx.shared.taken.set(node, car.map(drop));
                cx.outbox.relink(slot);
                warn_if_ignored(node, cx);
            });
        }
        Ok(())
    }

    /// The node's place in a convoy.
    pub fn car(&self, node: NodeId) -> Option<Car> {
        Some(self.state_of::<Trails>().cars.of(node)?.car)
    }
}
