//! Where a mover is on its route.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::Paths;
use super::flight::{Flight, Progress};
use crate::Route;
use crate::hierarchy::{ParentFrame, prefetch};
use crate::runner::{Anchor, Target};
use crate::runner::{Buffers, Context, Entry, Inputs, Solver};
use crate::store::Slot;

/// A place on a route, in the mover's parent frame.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(super) fraction: f64,
    pub(super) position: DVec3,
    /// The direction of travel, if the mover is turned along it.
    pub(super) nose: Option<DVec3>,
    pub(super) rotation: DQuat,
}

impl Solver for Paths {
    /// `None` unless the mover is simply under way.
    type Solution = Option<Sample>;
    type Scratch = Route;

    fn buffers(&mut self) -> &mut Buffers<Self> {
        &mut self.buffers
    }

    /// A flight's targets are three pointers away, so each step there is asked for in its turn.
    #[inline(always)]
    fn fetch_inputs(&self, coming: &[Entry], inputs: Inputs<'_>) {
        let flight = |ahead: usize| self.flights.get(coming.get(ahead)?.job.slot);
        if let Some(flight) = flight(12) {
            prefetch(Arc::as_ptr(&flight.path.knots));
        }
        if let Some(flight) = flight(8) {
            let knots = flight.path.knots.iter().take(2);
            knots.for_each(|knot| prefetch(knot));
            inputs.fetch_own(coming[8].job.slot);
        }
        if let Some(flight) = flight(4).filter(|flight| flight.fixed_route.is_none()) {
            (flight.live_targets().take(4)).for_each(|target| inputs.fetch_world(target));
        }
    }

    #[inline(always)]
    fn solve(
        &self,
        slot: Slot,
        inputs: Inputs<'_>,
        route: &mut Route,
        sample: &mut Option<Sample>,
    ) {
        *sample = self.flights.get(slot).and_then(|flight| {
            let is_flying = !flight.paused && flight.duration.is_some() && inputs.dt > 0.0;
            match flight.progress_at(flight.elapsed + inputs.dt) {
                Progress::Underway(fraction)
                    if is_flying && !flight.has_route_to_keep(slot, &inputs) =>
                {
                    flight.sample(slot, fraction, inputs, route)
                }
                _ => None,
            }
        });
    }

    #[inline(always)]
    fn commit(&mut self, slot: Slot, sample: &Option<Sample>, cx: &mut Context<'_>) {
        match (self.flights.get_mut(slot), sample) {
            (Some(flight), Some(sample)) => {
                flight.elapsed += cx.dt;
                self.go_to(slot, sample, true, cx);
            }
            (Some(flight), None) if flight.paused => {}
            (Some(_), None) => self.fly(slot, cx),
            (None, _) => self.settle_landing(slot, cx),
        }
    }
}

impl Flight {
    /// Lays its points from `start`, as they are now. `None` if one is not ready.
    #[inline(always)]
    pub(super) fn lay(
        &self,
        slot: Slot,
        start: DVec3,
        inputs: Inputs<'_>,
        route: &mut Route,
    ) -> Option<()> {
        let frame = inputs.frame(slot);
        route.restart(inputs.flat_in_frame(slot, start));
        for knot in self.path.knots.iter() {
            let point = locate(&knot.target, frame, inputs)?;
            route.push(inputs.flat_in_frame(slot, point), knot.ends_leg);
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn sample(
        &self,
        slot: Slot,
        fraction: f64,
        inputs: Inputs<'_>,
        route: &mut Route,
    ) -> Option<Sample> {
        let route = match &self.fixed_route {
            Some(fixed) if !inputs.is_frame_tilted(slot) => &**fixed,
            _ => self
                .lay(slot, self.start, inputs, route)
                .map(|()| &*route)?,
        };
        let (position, direction) = route.sample(fraction);
        let nose = (self.path.face_forward && !inputs.held(slot).1).then_some(direction);
        Some(Sample {
            fraction,
            position,
            nose,
            rotation: match nose {
                Some(nose) => inputs.facing(slot, nose, inputs.up()),
                None => inputs.local(slot).rotation,
            },
        })
    }
}

/// Where a target is now in `frame`, if it is ready.
#[inline(always)]
pub(super) fn locate(
    target: &Target,
    frame: Option<ParentFrame>,
    inputs: Inputs<'_>,
) -> Option<DVec3> {
    let world = match target.anchor {
        Anchor::Parent => return target.place.point(|| None),
        Anchor::Socket(..) => return None,
        Anchor::World => target.place.point(|| None)?,
        Anchor::Node(node) => {
            let slot = inputs.posed(node)?;
            let point = target.place.point(|| inputs.shared.surfaces.get(slot))?;
            if Some(ParentFrame::whole(slot)) == frame {
                return Some(point);
            }
            inputs.world(slot).point(point)
        }
    };
    inputs.point_in(frame, world)
}
