//! Movers that are roots and are under way, worked out many at a time.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::Paths;
use super::flight::Progress;
use super::options::{Anchor, Target};
use crate::Route;
use crate::driver::{Batched, Context, Room, Space, View};
use crate::hierarchy::prefetch;
use crate::store::Slot;

/// The mover's new place.
pub(super) type Plan = (DVec3, DQuat);

impl Batched for Paths {
    type Plan = Plan;
    type Desk = Option<Route>;

    fn room(&mut self) -> &mut Room<Plan, Option<Route>> {
        &mut self.room
    }

    #[inline(always)]
    fn fetch(&self, slot: Slot, space: &Space<'_>) {
        if let Some(later) = self.flights.after(slot, 4) {
            let knots = Arc::as_ptr(&later.path.knots).cast::<[u8; 128]>();
            prefetch(knots);
            prefetch(knots.wrapping_add(1));
        }
        let flight = self
            .flights
            .get(slot)
            .filter(|flight| flight.fixed_route.is_none());
        for target in flight
            .into_iter()
            .flat_map(|flight| flight.live_targets().take(4))
        {
            space.fetch_world(target);
            prefetch(self.flights.address(target.index()));
        }
    }

    #[inline(always)]
    fn plan(&self, slot: Slot, view: View<'_, '_>, route: &mut Option<Route>) -> Option<Plan> {
        let (space, flight) = (view.space, self.flights.get(slot)?);
        let is_flying = !flight.paused && flight.duration.is_some() && view.dt > 0.0;
        if !is_flying || space.held(slot) != (false, false) {
            return None;
        }
        let Progress::Underway(fraction) = flight.progress_at(flight.elapsed + view.dt) else {
            return None;
        };
        let (position, direction) = match &flight.fixed_route {
            Some(route) => route.sample(fraction),
            None if flight.is_worth_keeping() => return None,
            None => {
                let route = route.get_or_insert_default();
                route.restart(flight.start);
                for knot in flight.path.knots.iter() {
                    route.push(self.locate_calmly(&knot.target, view)?, knot.ends_leg);
                }
                route.sample(fraction)
            }
        };
        let rotation = match flight.path.face_forward {
            true => space.facing(slot, direction, space.up()),
            false => space.local(slot).rotation,
        };
        position.is_finite().then_some((position, rotation))
    }

    #[inline(always)]
    fn commit(&mut self, slot: Slot, &(position, rotation): &Plan, cx: &mut Context<'_>) {
        if let Some(flight) = self.flights.get_mut(slot) {
            flight.elapsed += cx.dt;
        }
        cx.space.drive(slot, position, rotation);
    }

    #[inline(always)]
    fn place_alone(&mut self, slot: Slot, _: &mut Option<Route>, cx: &mut Context<'_>) {
        match self.flights.get(slot) {
            Some(flight) if flight.paused => {}
            Some(_) => self.fly(slot, cx.dt, cx),
            None => self.settle_landing(slot, cx),
        }
    }
}

impl Paths {
    /// `locate` for a root, if the target is neither a mover nor disturbed.
    #[inline(always)]
    fn locate_calmly(&self, target: &Target, view: View<'_, '_>) -> Option<DVec3> {
        match target.anchor {
            Anchor::Parent | Anchor::World => target.place.point(|| None),
            Anchor::Socket(..) => None,
            Anchor::Node(node) => {
                let slot = view.space.posed(node).filter(|&slot| !self.moves(slot))?;
                let point = target.place.point(|| view.shared.surfaces.get(slot))?;
                Some(view.space.calm_world(slot)?.point(point)).filter(|point| point.is_finite())
            }
        }
    }
}
