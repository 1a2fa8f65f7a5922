//! Moving nodes along their active paths.

use std::sync::Arc;

use glam::DVec3;

use super::Scene;
use crate::event::Cause;
use crate::hierarchy::{Hierarchy, prefetch};
use crate::math::unit_or;
use crate::path::{Anchor, Flight, Grave, Place, Progress};
use crate::store::{Slot, Table};
use crate::{EventKind, NodeId, Surface, Target};

/// Where a path ended in this step, kept until the mover's handlers run.
#[derive(Debug, Clone)]
pub(super) struct Landing {
    target: Target,
    parent: Option<Slot>,
    position: DVec3,
}

impl Scene {
    /// Notes what a flight aims at.
    pub(super) fn note_flight(&mut self, slot: Slot) {
        for knot in self
            .state
            .tables
            .flights
            .get(slot)
            .iter()
            .flat_map(|flight| flight.path.knots.iter())
        {
            if let Anchor::Node(target) | Anchor::Socket(target, _) = knot.target.anchor
                && let Some(target) = self.hierarchy.slot(target)
            {
                self.scratch.aimed_at.insert(target);
            }
            if let Anchor::Socket(..) = knot.target.anchor {
                self.scratch.socketed.insert(slot);
            }
        }
    }

    /// Finds the sockets that a flight names. Returns whether any is still missing.
    pub(super) fn bind_path_sockets(&mut self, slot: Slot) -> bool {
        let Some(mut flight) = self.state.tables.flights.get(slot).cloned() else {
            return false;
        };
        let mut missing = false;
        let found = flight.retarget(|target| {
            let Anchor::Socket(model, name) = &target.anchor else {
                return None;
            };
            let socket = self.find_socket(*model, name);
            missing |= socket.is_none();
            Some(Target {
                anchor: Anchor::Node(socket?),
                place: target.place,
            })
        });
        if found {
            self.state
                .tables
                .flights
                .insert(self.hierarchy.id(slot), flight);
            self.note_flight(slot);
            self.note_new_targets(slot);
        }
        missing
    }

    /// Keeps the place of a node that is about to die or lose its pose, if a path may need it.
    #[inline]
    pub(super) fn bury(&mut self, slot: Slot) {
        if self.scratch.aimed_at.contains(slot) && !self.state.tables.flights.is_empty() {
            let world = self.hierarchy.refresh(slot);
            let world = if world.not_finite().is_none() {
                world
            } else {
                self.hierarchy.local_matrix(slot)
            };
            let grave = Grave {
                world,
                surface: self.state.tables.surfaces.get(slot).copied(),
            };
            self.state
                .graves
                .entry(self.hierarchy.id(slot))
                .or_insert(grave);
        }
    }

    /// Fixes buried targets at their last places, and gathers an event for each.
    pub(super) fn hold_lost_targets(&mut self) {
        if self.state.graves.is_empty() {
            return;
        }
        let (graves, mut changed) = (std::mem::take(&mut self.state.graves), Vec::new());
        for (node, flight) in self.state.tables.flights.iter_mut() {
            let mut lost = Vec::new();
            flight.retarget(|target| {
                let (Anchor::Node(other) | Anchor::Socket(other, _)) = target.anchor else {
                    return None;
                };
                let grave = graves.get(&other)?;
                let point = grave.world.point(
                    target
                        .place
                        .point(|| grave.surface.as_ref())
                        .unwrap_or_default(),
                );
                lost.push(other);
                Some(Target {
                    anchor: Anchor::World,
                    place: Place::Point(if point.is_finite() {
                        point
                    } else {
                        grave.world.position()
                    }),
                })
            });
            lost.sort_unstable();
            lost.dedup();
            changed.extend(lost.first().map(|_| node.index()));
            let events = lost.into_iter().map(|other| {
                Cause::new(EventKind::TargetLost, node, Some(other)).on_path(&flight.name)
            });
            self.scratch.raised.extend(events);
        }
        changed
            .into_iter()
            .for_each(|slot| self.note_new_targets(slot));
    }

    /// Lays the flight's points, as they are now, in the scratch route. `None` if one is not ready.
    #[inline]
    fn lay_route(&mut self, slot: Slot, start: DVec3) -> Option<()> {
        let (hierarchy, tables, route) = (
            &mut self.hierarchy,
            &self.state.tables,
            &mut self.scratch.route,
        );
        let parent = hierarchy.frame(slot);
        route.restart(start);
        for knot in tables.flights.get(slot)?.path.knots.iter() {
            let point = locate(hierarchy, &tables.surfaces, parent, &knot.target)?;
            route.push(point, knot.ends_leg);
        }
        Some(())
    }

    /// Measures a lap from where the node is, if its targets are ready.
    pub(super) fn launch(&mut self, slot: Slot, late: f64) {
        let start = self.hierarchy.local(slot).position;
        if self.lay_route(slot, start).is_some()
            && let Some(flight) = self.state.tables.flights.get_mut(slot)
        {
            flight.begin(start, &self.scratch.route, late);
        }
    }

    /// Advances the node's active path, if it has one.
    #[inline]
    pub(super) fn fly(&mut self, slot: Slot, dt: f64) {
        if self
            .state
            .tables
            .flights
            .get(slot)
            .is_some_and(|flight| !flight.paused)
        {
            self.advance_flight(slot, dt);
        }
    }

    fn advance_flight(&mut self, slot: Slot, dt: f64) {
        fetch_later_knots(&self.state.tables.flights, slot);
        let Some(flight) = self.state.tables.flights.get_mut(slot) else {
            return;
        };
        let progress = match flight.duration {
            None => return self.launch(slot, 0.0),
            Some(_) if dt > 0.0 => flight.advance(dt),
            Some(_) if flight.elapsed > 0.0 => Progress::Underway(flight.fraction()),
            Some(_) => return,
        };
        match progress {
            Progress::Underway(fraction) => self.place_on_route(slot, fraction),
            Progress::Complete => {
                let cause = Cause::new(EventKind::PathComplete, self.hierarchy.id(slot), None)
                    .on_path(&flight.name);
                self.scratch.raised.push(cause);
                self.place_on_route(slot, 1.0);
                self.note_landing(slot);
                self.end_flight(slot);
            }
            Progress::Lapped(late) => {
                self.place_on_route(slot, 1.0);
                self.launch(slot, late);
                self.advance_flight(slot, 0.0);
            }
        }
    }

    fn note_landing(&mut self, slot: Slot) {
        let tables = &self.state.tables;
        if tables.handlers.contains(slot)
            && let Some(last) = tables
                .flights
                .get(slot)
                .and_then(|flight| flight.path.knots.last())
        {
            let landing = Landing {
                target: last.target.clone(),
                parent: self.hierarchy.frame(slot),
                position: self.hierarchy.local(slot).position,
            };
            self.scratch
                .landings
                .insert(self.hierarchy.id(slot), landing);
        }
    }

    /// Puts a mover back on its last target, which the handlers before its own may have moved.
    pub(super) fn settle_landing(&mut self, node: NodeId) {
        let (hierarchy, surfaces) = (&mut self.hierarchy, &self.state.tables.surfaces);
        if let Some(slot) = hierarchy.posed(node)
            && self.scratch.landings.of(node).is_some()
            && let Some(landing) = self.scratch.landings.remove(slot)
            && (landing.parent, landing.position)
                == (hierarchy.frame(slot), hierarchy.local(slot).position)
            && let Some(position) = locate(hierarchy, surfaces, landing.parent, &landing.target)
            && position.is_finite()
        {
            hierarchy.set_position(slot, position);
        }
    }

    #[inline]
    fn place_on_route(&mut self, slot: Slot, fraction: f64) {
        let Some(flight) = self.state.tables.flights.get(slot) else {
            return;
        };
        let face_forward = flight.path.face_forward;
        let (position, direction) = if let Some(route) = &flight.fixed_route {
            route.sample(fraction)
        } else {
            // One straight leg is quicker to lay again than to fetch.
            let keep = flight.path.knots.len() > 1 && flight.is_fixed();
            let Some(()) = self.lay_route(slot, flight.start) else {
                return;
            };
            if let Some(flight) = self.state.tables.flights.get_mut(slot).filter(|_| keep) {
                flight.fixed_route = Some(Arc::new(self.scratch.route.clone()));
            }
            self.scratch.route.sample(fraction)
        };
        let mut rotation = self.hierarchy.local(slot).rotation;
        if face_forward {
            let facing = self
                .axes_of(slot)
                .look(direction, self.state.axes.up(), rotation);
            rotation = unit_or(facing, rotation);
        }
        if position.is_finite() {
            self.hierarchy.drive(slot, position, rotation);
        }
        self.warn_unless(position.is_finite(), slot);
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

/// Where a target is now in the frame of `parent`, if it is ready.
#[inline]
fn locate(
    hierarchy: &mut Hierarchy,
    surfaces: &Table<Surface>,
    parent: Option<Slot>,
    target: &Target,
) -> Option<DVec3> {
    let world = match target.anchor {
        Anchor::Parent => return target.place.point(|| None),
        Anchor::Socket(..) => return None,
        Anchor::World => target.place.point(|| None)?,
        Anchor::Node(node) => {
            let slot = hierarchy.posed(node)?;
            let point = target.place.point(|| surfaces.get(slot))?;
            if Some(slot) == parent {
                return Some(point);
            }
            hierarchy.refresh(slot).point(point)
        }
    };
    hierarchy.point_under(parent, world).ok()
}
