//! Paths to fixed and moving targets.

mod calls;
mod flight;
mod flying;
mod options;
mod solve;
mod targets;

pub use options::Path;

use std::sync::Arc;

use glam::DVec3;

use crate::event::Cause;
use crate::runner::{Anchor, Buffers, Context, Copying, Driver, Entry, Job, Name, solve_all};
use crate::saved::stored;
use crate::store::{Scratch, Slot, Table, tables};
use crate::{EventKind, NodeId, Route, Target};
use flight::Flight;
use targets::{LostTargets, MoversByTarget};

tables! {
    pub(crate) struct Paths {
        /// In the order of their names.
        paths: Table<Arc<Vec<(Arc<str>, Path)>>>,
        flights: Table<Flight>,
        lost: LostTargets,
        landings: Table<Landing>,
        /// The movers that set out after a jump of theirs or of a target, which is no part of the flight.
        fresh: Table<()>,
        movers: MoversByTarget,
        route: Scratch<Route>,
        buffers: Scratch<Buffers<Paths>>,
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
    /// A socket that has been found is a plain node from then on.
    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        let flight = self.flights.of(holder).into_iter();
        for knot in flight.flat_map(|flight| flight.path.knots.iter()) {
            if let Anchor::Socket(model, ref name) = knot.target.anchor {
                let node = NodeId::DANGLING;
                visit(Name { model, name, node });
            }
        }
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        let Some(mut flight) = self.flights.remove(holder.index()) else {
            return;
        };
        let mut found = found.iter().copied();
        flight.retarget(|target| {
            let socket = matches!(target.anchor, Anchor::Socket(..)).then(|| found.next())??;
            (socket != NodeId::DANGLING).then_some(Target {
                anchor: Anchor::Node(socket),
                place: target.place,
            })
        });
        self.start_flight(holder, flight, cx);
    }

    fn prepare(&mut self, cx: &mut Context<'_>) {
        self.hold_lost_targets(cx);
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.flights.nodes().iter().chain(self.landings.nodes())
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.moves(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(flight) = self.flights.get(job.slot) {
            flight.live_targets().for_each(&mut *visit);
        }
        if let Some(landing) = self.landings.get(job.slot) {
            landing.target.anchor.node().into_iter().for_each(visit);
        }
    }

    fn place_all(&mut self, entries: &[Entry], cx: &mut Context<'_>) {
        solve_all(self, entries, cx);
    }

    fn is_repeatable(&self, _: Job) -> bool {
        false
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
        for mover in self.landings.nodes() {
            cx.outbox.unlink(mover.index());
        }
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
            self.note_leaving(slot, cx);
        }
    }

    /// A route that is kept may be flat.
    fn new_axes(&mut self, node: Option<NodeId>, _: &mut Context<'_>) {
        for (_, flight) in self.flights.iter_mut().take_while(|_| node.is_none()) {
            flight.fixed_route = None;
        }
    }

    fn is_animating(&self) -> bool {
        self.flights.iter().any(|(_, flight)| !flight.paused)
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.plain_rows(&mut self.fresh, &from.fresh);
        copying.rows(&mut self.paths, &from.paths, |paths, mover, copying| {
            Arc::make_mut(paths)
                .iter_mut()
                .for_each(|(_, path)| path.copy(mover, copying));
        });
        copying.rows(
            &mut self.flights,
            &from.flights,
            |flight, mover, copying| {
                flight.hold_targets_left_behind(mover, &from.lost, copying);
                flight.path.copy(mover, copying);
                copying.local_point(mover, &mut flight.start);
                flight.fixed_route = None;
            },
        );
        copying.rows(
            &mut self.landings,
            &from.landings,
            |landing, mover, copying| {
                copying.target(&mut landing.target, Some(mover));
                copying.local_point(mover, &mut landing.position);
                landing.frame = landing.frame.and_then(|frame| copying.living(frame));
            },
        );
    }

    fn copied(&mut self, copies: &[NodeId], cx: &mut Context<'_>) {
        for &mover in copies {
            if let Some(flight) = self.flights.of(mover) {
                self.movers.note(mover.index(), flight, cx);
            }
        }
    }
}

stored! {
    struct StoredPaths for Paths {
        "paths" => paths: Rows<Vec<(Arc<str>, v1::Path)>>,
        "flights" => flights: Rows<v1::Flight>,
        "graves" => lost: std::collections::BTreeMap<NodeId, v1::Grave>,
        "landings" => landings: Rows<StoredLanding>,
        "fresh" => fresh: Rows<()>,
        .. movers, route, buffers
    }

    struct StoredLanding for Landing {
        "target" => target: v1::Target,
        "frame" => frame: Option<NodeId>,
        "position" => position: DVec3,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Paths {
    const KEY: &str = "path";
    type Form = stored::StoredPaths;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        use crate::error::each;
        self.lost
            .values()
            .try_for_each(flight::LostTarget::validate)?;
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
