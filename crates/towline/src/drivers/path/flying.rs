//! Moving nodes along their active paths.

use std::sync::Arc;

use glam::DVec3;

use super::flight::{Flight, Progress};
use super::options::{Anchor, Target};
use super::{Landing, Paths};
use crate::driver::Context;
use crate::hierarchy::{Footing, prefetch};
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
            self.socketed.discard(slot);
            cx.outbox.unlink(slot);
        }
        self.end_landing(slot, cx);
    }

    #[inline(always)]
    pub(super) fn end_landing(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if self.landings.remove(slot).is_some() {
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

    /// Measures a lap from `start`, if its targets are ready.
    pub(super) fn launch(&mut self, slot: Slot, start: DVec3, late: f64, cx: &mut Context<'_>) {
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
            None => return self.launch(slot, cx.space.local(slot).position, 0.0, cx),
            Some(_) if dt > 0.0 => flight.advance(dt),
            Some(_) if flight.elapsed > 0.0 => Progress::Underway(flight.fraction()),
            Some(_) => return,
        };
        match progress {
            Progress::Underway(fraction) => _ = self.place_on_route(slot, fraction, true, cx),
            Progress::Complete => {
                let node = cx.space.id(slot);
                cx.outbox
                    .raise(EventKind::PathComplete, node, None, Some(&flight.name));
                self.place_on_route(slot, 1.0, true, cx);
                self.land(slot, cx);
            }
            Progress::Lapped(late) => {
                let end = self.place_on_route(slot, 1.0, true, cx);
                self.launch(slot, end.unwrap_or(cx.space.local(slot).position), late, cx);
                // The new lap starts on the far side of any jump, so the old one's stands.
                if let Some(flight) = self.flights.get(slot).filter(|flight| flight.elapsed > 0.0) {
                    self.place_on_route(slot, flight.fraction(), false, cx);
                }
            }
        }
    }

    /// Ends the flight. Its job goes on, to keep the mover on the last target.
    fn land(&mut self, slot: Slot, cx: &mut Context<'_>) {
        self.socketed.discard(slot);
        if let Some(last) = self
            .flights
            .remove(slot)
            .as_ref()
            .and_then(|flight| flight.path.knots.last())
        {
            let landing = Landing {
                target: last.target.clone(),
                frame: cx.space.frame_id(slot),
                position: cx.space.local(slot).position,
            };
            self.landings.insert(cx.space.id(slot), landing);
        }
        cx.outbox.unlink(slot);
    }

    /// Puts a mover back on its last target, which has moved since it landed, unless it has too.
    pub(super) fn settle_landing(&mut self, slot: Slot, cx: &mut Context<'_>) {
        let (frame, local) = (cx.space.frame(slot), *cx.space.local(slot));
        if let Some(landing) = self.landings.get_mut(slot)
            && (landing.frame, landing.position) == (cx.space.frame_id(slot), local.position)
            && !cx.space.held(slot).0
            && let Some(position) =
                locate(&landing.target, frame, cx).filter(|position| position.is_finite())
        {
            landing.position = position;
            cx.space.drive(slot, position, local.rotation);
            if cx.space.any_jump()
                && let Some(unjumped) = locate_unjumped(&landing.target, slot, cx)
            {
                let is_cut = is_cut(landing.target.anchor.node().into_iter(), cx);
                note_jump(slot, unjumped, None, is_cut, cx);
            }
        }
    }

    /// Returns the point of the route, if that is ready and finite.
    #[inline]
    fn place_on_route(
        &mut self,
        slot: Slot,
        fraction: f64,
        minds_jumps: bool,
        cx: &mut Context<'_>,
    ) -> Option<DVec3> {
        let flight = self.flights.get(slot)?;
        let face_forward = flight.path.face_forward;
        let (position, direction) = if let Some(route) = &flight.fixed_route {
            route.sample(fraction)
        } else {
            let keep = flight.is_worth_keeping();
            self.lay_route(slot, flight.start, cx)?;
            if let Some(flight) = self.flights.get_mut(slot).filter(|_| keep) {
                flight.fixed_route = Some(Arc::new((*self.route).clone()));
            }
            self.route.sample(fraction)
        };
        cx.warn_unless(position.is_finite(), slot);
        let position = position.is_finite().then_some(position)?;
        let (held, space) = (cx.space.held(slot), &mut cx.space);
        let faces = face_forward && !held.1;
        let rotation = if faces {
            space.facing(slot, direction, space.up())
        } else {
            space.local(slot).rotation
        };
        space.drive(
            slot,
            if held.0 {
                space.local(slot).position
            } else {
                position
            },
            rotation,
        );
        if minds_jumps && space.any_jump() && !held.0 {
            self.note_flights_jump(slot, fraction, faces.then_some(direction), cx);
        }
        Some(position)
    }

    /// A mover jumps by as much as its route does, and not at all with a teleport of its own.
    #[inline(never)]
    fn note_flights_jump(
        &mut self,
        slot: Slot,
        fraction: f64,
        nose: Option<DVec3>,
        cx: &mut Context<'_>,
    ) -> Option<()> {
        let flight = self
            .flights
            .get(slot)
            .filter(|_| !self.fresh.contains(slot))?;
        let mut involved = flight.live_targets().map(NodeId::index).chain([slot]);
        involved.find(|&slot| cx.space.may_have_jumped(slot))?;
        self.route.restart(flight.start);
        for knot in flight.path.knots.iter() {
            self.route
                .push(locate_unjumped(&knot.target, slot, cx)?, knot.ends_leg);
        }
        let (unjumped, direction) = self.route.sample(fraction);
        let is_cut = is_cut(flight.live_targets(), cx);
        note_jump(
            slot,
            unjumped,
            nose.map(|nose| [direction, nose]),
            is_cut,
            cx,
        );
        Some(())
    }
}

fn is_cut(mut targets: impl Iterator<Item = NodeId>, cx: &Context<'_>) -> bool {
    targets.any(|target| cx.space.is_cut(target.index()))
}

/// Takes the mover's place, and its nose without and with the jumps, in its parent's frame.
fn note_jump(
    slot: Slot,
    unjumped: DVec3,
    noses: Option<[DVec3; 2]>,
    is_cut: bool,
    cx: &mut Context<'_>,
) {
    let space = &mut cx.space;
    let frame = space.world_above(slot);
    let before = space.carried(slot).inverse().matrix(&frame);
    let turn = match noses {
        Some([from, to]) => space.swing(
            [before.direction(from), space.up()],
            [frame.direction(to), space.up()],
        ),
        None => space.jump(slot).unwrap_or_default().turn(),
    };
    space.set_jump_from(slot, before.point(unjumped), turn, is_cut);
}

/// Where a target would be in the frame of the mover's parent, had neither jumped.
fn locate_unjumped(target: &Target, mover: Slot, cx: &mut Context<'_>) -> Option<DVec3> {
    let frame = cx.space.frame(mover);
    if target.anchor == Anchor::Parent {
        return locate(target, frame, cx);
    }
    let jump = target
        .anchor
        .node()
        .and_then(|node| cx.space.jump(cx.space.posed(node)?));
    let world = jump
        .unwrap_or_default()
        .inverse()
        .point(locate(target, None, cx)?);
    let carried = cx.space.carried(mover);
    cx.space.point_in(frame, carried.point(world))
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
fn locate(target: &Target, frame: Option<Footing>, cx: &mut Context<'_>) -> Option<DVec3> {
    let world = match target.anchor {
        Anchor::Parent => return target.place.point(|| None),
        Anchor::Socket(..) => return None,
        Anchor::World => target.place.point(|| None)?,
        Anchor::Node(node) => {
            let slot = cx.space.posed(node)?;
            let point = target.place.point(|| cx.shared.surfaces.get(slot))?;
            if Some(Footing::whole(slot)) == frame {
                return Some(point);
            }
            cx.space.world(slot).point(point)
        }
    };
    cx.space.point_in(frame, world)
}
