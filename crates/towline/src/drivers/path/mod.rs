//! Paths to fixed and moving targets.

mod batch;
mod calls;
mod flight;
mod flying;
mod options;
mod targets;

pub(crate) use options::Anchor;
pub use options::{Path, Target};

use std::sync::Arc;

use glam::DVec3;

use crate::driver::{Batched, Context, Driver, Job, Room};
use crate::event::Cause;
use crate::saved::stored;
use crate::store::{Scratch, Slot, Table, tables};
use crate::{EventKind, NodeId, Route, Scene};
use flight::Flight;
use targets::{Aimers, Graves};

tables! {
    pub(crate) struct Paths {
        /// In the order of their names.
        paths: Table<Arc<Vec<(Arc<str>, Path)>>>,
        flights: Table<Flight>,
        graves: Graves,
        landings: Table<Landing>,
        /// At least the movers that wait for a socket.
        socketed: Table<()>,
        /// The movers that set out after a jump of theirs or of a target, which is no part of the flight.
        fresh: Table<()>,
        aimers: Aimers,
        route: Scratch<Route>,
        room: Scratch<Room<batch::Plan, Option<Route>>>,
    }
}

/// Where a path ended in this step. The mover stays on it until its handlers run or the step ends.
#[derive(Debug, Clone)]
pub(crate) struct Landing {
    target: Target,
    frame: Option<NodeId>,
    position: DVec3,
}

impl Paths {
    #[inline(always)]
    fn moves(&self, slot: Slot) -> bool {
        self.flights.contains(slot) || self.landings.contains(slot)
    }
}

impl Driver for Paths {
    fn prepare(scene: &mut Scene) {
        scene.edit(Self::hold_lost_targets);
        // From the last row, because a mover that has found its sockets leaves the table.
        for row in (0..scene.state_of::<Self>().socketed.len()).rev() {
            scene.bind_path_sockets(scene.state_of::<Self>().socketed.nodes()[row]);
        }
    }

    fn anchors(&self) -> impl Iterator<Item = &NodeId> {
        self.flights.nodes().iter().chain(self.landings.nodes())
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.moves(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        let flight = self.flights.get(job.slot).into_iter();
        let landed = self
            .landings
            .get(job.slot)
            .and_then(|landing| landing.target.anchor.node());
        flight
            .flat_map(Flight::live_targets)
            .chain(landed)
            .for_each(visit);
    }

    fn place_all(&mut self, mut jobs: &[Job], cx: &mut Context<'_>) {
        while !jobs.is_empty() {
            jobs = &jobs[self.place_batch(jobs, &mut None, cx)..];
        }
    }

    fn before_handlers(&mut self, cause: &Cause, cx: &mut Context<'_>) {
        if cause.kind == EventKind::PathComplete
            && let Some(slot) = cx.space.posed(cause.node)
        {
            self.settle_landing(slot, cx);
            self.end_landing(slot, cx);
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.landings
            .nodes()
            .iter()
            .for_each(|mover| cx.outbox.unlink(mover.index()));
        self.landings.clear();
        if cx.dt > 0.0 {
            self.fresh.clear();
        }
    }

    /// The path's points were in the old frame.
    #[inline(always)]
    fn attaching(&mut self, slot: Slot, cx: &mut Context<'_>) {
        self.end_flight(slot, cx);
    }

    #[inline(always)]
    fn leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if !self.flights.is_empty() {
            self.bury(slot, cx);
        }
    }

    fn is_animating(&self) -> bool {
        self.flights.iter().any(|(_, flight)| !flight.paused)
    }
}

stored! {
    struct StoredPaths for Paths {
        "paths" => paths: Rows<Vec<(Arc<str>, v1::Path)>>,
        "flights" => flights: Rows<v1::Flight>,
        "graves" => graves: std::collections::BTreeMap<NodeId, v1::Grave>,
        "landings" => landings: Rows<StoredLanding>,
        "fresh" => fresh: Rows<()>,
        .. socketed, aimers, route, room
    }

    struct StoredLanding for Landing {
        "target" => target: v1::Target,
        "frame" => frame: Option<NodeId>,
        "position" => position: DVec3,
    }
}

#[cfg(feature = "serde")]
impl crate::driver::Saved for Paths {
    const KEY: &str = "path";
    type Form = stored::StoredPaths;

    fn check(&mut self, loading: &mut crate::driver::Loading<'_>) -> crate::error::Result {
        use crate::error::each;
        for &mover in self.flights.nodes() {
            self.socketed.insert(mover, ());
        }
        self.graves.values().try_for_each(flight::Grave::validate)?;
        each(&loading.shared.surfaces, crate::Surface::validate)?;
        each(&self.flights, Flight::validate)?;
        each(&self.paths, |paths| {
            match paths.is_sorted_by(|a, b| a.0 < b.0) {
                true => paths.iter().try_for_each(|(_, path)| path.validate()),
                false => Err(crate::Error::BadState(
                    "paths are not in the order of their names".into(),
                )),
            }
        })
    }
}
