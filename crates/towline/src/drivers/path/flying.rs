//! Moving nodes along their active paths.

use std::sync::Arc;

use glam::DVec3;

use super::flight::{Flight, Progress};
use super::solve::{Sample, locate};
use super::{Landing, Paths};
use crate::runner::{Anchor, Context, Target};
use crate::store::Slot;
use crate::{EventKind, NodeId};

impl Paths {
    pub(super) fn start_flight(&mut self, mover: NodeId, flight: Flight, cx: &mut Context<'_>) {
        self.movers.note(mover.index(), &flight, cx);
        self.flights.insert(mover, flight);
        cx.outbox.relink(mover.index());
    }

    #[inline(always)]
    pub(super) fn end_flight(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if self.flights.remove(slot).is_some() {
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

    /// Lays the flight's points in the scratch route, as `Flight::lay` does.
    fn lay_route(&mut self, slot: Slot, start: DVec3, cx: &mut Context<'_>) -> Option<()> {
        let flight = self.flights.get(slot)?;
        cx.space.refresh_above(slot);
        flight
            .live_targets()
            .for_each(|node| cx.space.refresh(node));
        flight.lay(slot, start, cx.inputs(), &mut self.route)
    }

    /// Measures a lap from `start`, if its targets are ready.
    pub(super) fn launch(&mut self, slot: Slot, start: DVec3, late: f64, cx: &mut Context<'_>) {
        if self.lay_route(slot, start, cx).is_some()
            && let Some(flight) = self.flights.get_mut(slot)
        {
            flight.begin(start, &self.route, late);
        }
    }

    /// Does what a flight that is not simply under way calls for.
    #[inline(never)]
    pub(super) fn fly(&mut self, slot: Slot, cx: &mut Context<'_>) {
        let Some(flight) = self.flights.get_mut(slot) else {
            return;
        };
        let progress = match flight.duration {
            None => return self.launch(slot, cx.space.local(slot).position, 0.0, cx),
            Some(_) if cx.dt > 0.0 => flight.advance(cx.dt),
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
        if let Some(flight) = self.flights.remove(slot)
            && let Some(last) = flight.path.knots.last()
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
                locate(&landing.target, frame, cx.inputs()).filter(|position| position.is_finite())
        {
            cx.space.drive(slot, position, local.rotation);
            landing.position = cx.space.local(slot).position;
            if cx.space.any_jump()
                && let Some(unjumped) = locate_unjumped(&landing.target, slot, cx)
            {
                let is_teleport = is_teleport(landing.target.anchor.node().into_iter(), cx);
                note_jump(slot, unjumped, None, is_teleport, cx);
            }
        }
    }

    /// Returns the point of the route, if that is ready and finite.
    fn place_on_route(
        &mut self,
        slot: Slot,
        fraction: f64,
        minds_jumps: bool,
        cx: &mut Context<'_>,
    ) -> Option<DVec3> {
        let flight = self.flights.get(slot)?;
        if flight.has_route_to_keep(slot, &cx.space) {
            self.lay_route(slot, flight.start, cx)?;
            self.flights.get_mut(slot)?.fixed_route = Some(Arc::new((*self.route).clone()));
        }
        let sample =
            (self.flights.get(slot)?).sample(slot, fraction, cx.inputs(), &mut self.route)?;
        self.go_to(slot, &sample, minds_jumps, cx)
    }

    /// Returns the sample's position, if that is finite.
    #[inline(always)]
    pub(super) fn go_to(
        &mut self,
        slot: Slot,
        sample: &Sample,
        minds_jumps: bool,
        cx: &mut Context<'_>,
    ) -> Option<DVec3> {
        cx.warn_unless(sample.position.is_finite(), slot);
        let position = Some(sample.position).filter(|position| position.is_finite())?;
        if cx.space.held(slot).0 {
            cx.space
                .drive(slot, cx.space.local(slot).position, sample.rotation);
        } else {
            cx.space.drive(slot, position, sample.rotation);
            if minds_jumps && cx.space.any_jump() {
                self.note_flights_jump(slot, sample.fraction, sample.nose, cx);
            }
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
        let is_fresh = self.fresh.contains(slot);
        let flight = self.flights.get(slot).filter(|_| !is_fresh)?;
        let mut involved = flight.live_targets().map(NodeId::index).chain([slot]);
        involved.find(|&slot| cx.space.may_have_jumped(slot))?;
        self.route
            .restart(cx.space.flat_in_frame(slot, flight.start));
        for knot in flight.path.knots.iter() {
            let point = locate_unjumped(&knot.target, slot, cx)?;
            self.route
                .push(cx.space.flat_in_frame(slot, point), knot.ends_leg);
        }
        let (unjumped, direction) = self.route.sample(fraction);
        let is_teleport = is_teleport(flight.live_targets(), cx);
        let noses = nose.map(|nose| [direction, nose]);
        note_jump(slot, unjumped, noses, is_teleport, cx);
        Some(())
    }
}

fn is_teleport(mut targets: impl Iterator<Item = NodeId>, cx: &Context<'_>) -> bool {
    targets.any(|target| cx.space.is_teleport(target.index()))
}

/// Takes the mover's place, and its nose without and with the jumps, in its parent's frame.
fn note_jump(
    slot: Slot,
    unjumped: DVec3,
    noses: Option<[DVec3; 2]>,
    is_teleport: bool,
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
        None => space.jump_or_none(slot).turn(),
    };
    space.set_jump_from(slot, before.point(unjumped), turn, is_teleport);
}

/// Where a target would be in the frame of the mover's parent, had neither jumped.
fn locate_unjumped(target: &Target, mover: Slot, cx: &mut Context<'_>) -> Option<DVec3> {
    let frame = cx.space.frame(mover);
    if target.anchor == Anchor::Parent {
        return locate(target, frame, cx.inputs());
    }
    let slot = target.anchor.node().and_then(|node| cx.space.posed(node));
    let jump = slot.and_then(|slot| cx.space.jump(slot));
    let now = locate(target, None, cx.inputs())?;
    let world = jump.unwrap_or_default().inverse().point(now);
    let carried = cx.space.carried(mover);
    cx.space.point_in(frame, carried.point(world))
}
