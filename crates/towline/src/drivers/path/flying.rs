//! Moving nodes along their active paths.

use std::sync::Arc;

use glam::DVec3;

use super::flight::{Flight, Progress};
use super::options::{Anchor, Target};
use super::{Landing, Paths};
use crate::driver::Context;
use crate::hierarchy::prefetch;
use crate::math::unit_or;
use crate::store::{Slot, Table};
use crate::{EventKind, NodeId};

impl Paths {
    pub(super) fn start_flight(&mut self, mover: NodeId, flight: Flight, cx: &mut Context<'_>) {
        self.aimers.note(mover.index(), &flight, cx);
        self.flights.insert(mover, flight);
        cx.outbox.relink(mover.index());
    }

    #[inline(always)]
    pub(super) fn end_flight(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if self.flights.remove(slot).is_some() {
            cx.outbox.unlink(slot);
        }
    }

    /// Lays the flight's points, as they are now, in the scratch route. `None` if one is not ready.
    #[inline]
    fn lay_route(&mut self, slot: Slot, start: DVec3, cx: &mut Context<'_>) -> Option<()> {
        let frame = cx.space.frame(slot);
        self.route.restart(start);
        for knot in self.flights.get(slot)?.path.knots.iter() {
            self.route
                .push(locate(&knot.target, frame, cx)?, knot.ends_leg);
        }
        Some(())
    }

    /// Measures a lap from where the node is, if its targets are ready.
    pub(super) fn launch(&mut self, slot: Slot, late: f64, cx: &mut Context<'_>) {
        let start = cx.space.local(slot).position;
        if self.lay_route(slot, start, cx).is_some()
            && let Some(flight) = self.flights.get_mut(slot)
        {
            flight.begin(start, &self.route, late);
        }
    }

    pub(super) fn fly(&mut self, slot: Slot, dt: f64, cx: &mut Context<'_>) {
        fetch_later_knots(&self.flights, slot);
        let Some(flight) = self.flights.get_mut(slot) else {
            return;
        };
        let progress = match flight.duration {
            None => return self.launch(slot, 0.0, cx),
            Some(_) if dt > 0.0 => flight.advance(dt),
            Some(_) if flight.elapsed > 0.0 => Progress::Underway(flight.fraction()),
            Some(_) => return,
        };
        match progress {
            Progress::Underway(fraction) => self.place_on_route(slot, fraction, cx),
            Progress::Complete => {
                let node = cx.space.id(slot);
                cx.outbox
                    .raise(EventKind::PathComplete, node, None, Some(&flight.name));
                self.place_on_route(slot, 1.0, cx);
                self.note_landing(slot, cx);
                self.end_flight(slot, cx);
            }
            Progress::Lapped(late) => {
                self.place_on_route(slot, 1.0, cx);
                self.launch(slot, late, cx);
                self.fly(slot, 0.0, cx);
            }
        }
    }

    fn note_landing(&mut self, slot: Slot, cx: &Context<'_>) {
        if let Some(last) = self
            .flights
            .get(slot)
            .and_then(|flight| flight.path.knots.last())
        {
            let landing = Landing {
                target: last.target.clone(),
                frame: cx.space.frame(slot).map(|frame| cx.space.id(frame)),
                position: cx.space.local(slot).position,
            };
            self.landings.insert(cx.space.id(slot), landing);
        }
    }

    /// Puts a mover back on its last target, which the handlers before its own may have moved.
    pub(super) fn settle_landing(&mut self, node: NodeId, cx: &mut Context<'_>) {
        if let Some(slot) = cx.space.posed(node)
            && let Some(landing) = self.landings.remove(slot)
            && let (frame, local) = (cx.space.frame(slot), *cx.space.local(slot))
            && landing.frame == frame.map(|frame| cx.space.id(frame))
            && landing.position == local.position
            && let Some(position) = locate(&landing.target, frame, cx)
            && position.is_finite()
        {
            cx.space.drive(slot, position, local.rotation);
        }
    }

    #[inline]
    fn place_on_route(&mut self, slot: Slot, fraction: f64, cx: &mut Context<'_>) {
        let Some(flight) = self.flights.get(slot) else {
            return;
        };
        let face_forward = flight.path.face_forward;
        let (position, direction) = if let Some(route) = &flight.fixed_route {
            route.sample(fraction)
        } else {
            // One straight leg is quicker to lay again than to fetch.
            let keep = flight.path.knots.len() > 1 && flight.is_fixed();
            let Some(()) = self.lay_route(slot, flight.start, cx) else {
                return;
            };
            if let Some(flight) = self.flights.get_mut(slot).filter(|_| keep) {
                flight.fixed_route = Some(Arc::new((*self.route).clone()));
            }
            self.route.sample(fraction)
        };
        let mut rotation = cx.space.local(slot).rotation;
        if face_forward {
            let facing = cx
                .space
                .axes_of(slot)
                .look(direction, cx.space.up(), rotation);
            rotation = unit_or(facing, rotation);
        }
        if position.is_finite() {
            cx.space.drive(slot, position, rotation);
        }
        cx.warn_unless(position.is_finite(), slot);
    }
}

/// A path's knots are two pointers away, so each is asked for some movers before it is read.
#[inline]
fn fetch_later_knots(flights: &Table<Flight>, slot: Slot) {
    if let Some(flight) = flights.after(slot, 4) {
        prefetch(Arc::as_ptr(&flight.path.knots));
    }
    if let Some(flight) = flights.after(slot, 2) {
        flight
            .path
            .knots
            .iter()
            .take(2)
            .for_each(|knot| prefetch(knot));
    }
}

/// Where a target is now in `frame`, if it is ready.
#[inline]
fn locate(target: &Target, frame: Option<Slot>, cx: &mut Context<'_>) -> Option<DVec3> {
    let world = match target.anchor {
        Anchor::Parent => return target.place.point(|| None),
        Anchor::Socket(..) => return None,
        Anchor::World => target.place.point(|| None)?,
        Anchor::Node(node) => {
            let slot = cx.space.posed(node)?;
            let point = target.place.point(|| cx.shared.surfaces.get(slot))?;
            if Some(slot) == frame {
                return Some(point);
            }
            cx.space.world(slot).point(point)
        }
    };
    cx.space.point_in(frame, world)
}
