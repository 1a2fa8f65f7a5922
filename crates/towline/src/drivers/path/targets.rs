//! What happens to flights when their targets die or lose their surfaces.

use std::collections::BTreeMap;

use super::Paths;
use super::flight::{Flight, LostTarget};
use crate::runner::{Anchor, Context, Copying, Place, Target};
use crate::store::{NONE, PerNode, Slot, Table};
use crate::{EventKind, NodeId, Surface};

/// The targets that have gone since paths were last placed.
pub(super) type LostTargets = BTreeMap<NodeId, LostTarget>;

impl PerNode for LostTargets {
    fn is_blank(&self) -> bool {
        self.is_empty()
    }
}

/// For each slot, at least the movers whose flights aim at it. It is a cache, built when it is needed.
#[derive(Debug, Default)]
pub(crate) struct MoversByTarget {
    /// How many more links it may gain before most could be out of date. Zero if it is not built.
    room: usize,
    first: Vec<u32>,
    /// A mover, and the next link of the same target.
    links: Vec<(Slot, u32)>,
}

impl PerNode for MoversByTarget {}

impl Clone for MoversByTarget {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.room = 0;
    }
}

impl MoversByTarget {
    /// The mover has a new flight, or its flight has new targets.
    pub(super) fn note(&mut self, mover: Slot, flight: &Flight, cx: &Context<'_>) {
        if self.room > 0 {
            self.link(mover, flight, cx);
            self.room = self.room.saturating_sub(flight.path.knots.len());
        }
    }

    fn link(&mut self, mover: Slot, flight: &Flight, cx: &Context<'_>) {
        for target in flight.named_nodes().filter_map(|node| cx.space.slot(node)) {
            if self.first.len() <= target as usize {
                self.first.resize(target as usize + 1, NONE);
            }
            let next = std::mem::replace(&mut self.first[target as usize], self.links.len() as u32);
            self.links.push((mover, next));
        }
    }

    /// Takes the movers that may aim at `target` off its list, until `keep` accepts one.
    fn find(
        &mut self,
        target: Slot,
        flights: &mut Table<Flight>,
        cx: &Context<'_>,
        mut keep: impl FnMut(&mut Flight) -> bool,
    ) -> bool {
        self.build(flights, cx);
        while let Some(first) = self.first.get_mut(target as usize)
            && let Some(&(mover, next)) = self.links.get(*first as usize)
        {
            if flights.get_mut(mover).is_some_and(&mut keep) {
                return true;
            }
            *first = next;
        }
        false
    }

    fn movers(&self, target: Slot) -> impl Iterator<Item = Slot> {
        let place = self.first.get(target as usize);
        let first = place.and_then(|&first| self.links.get(first as usize));
        std::iter::successors(first, |link| self.links.get(link.1 as usize)).map(|link| link.0)
    }

    fn build(&mut self, flights: &Table<Flight>, cx: &Context<'_>) {
        if self.room == 0 {
            self.first.clear();
            self.links.clear();
            for (mover, flight) in flights.iter() {
                self.link(mover.index(), flight, cx);
            }
            self.room = self.links.len() + flights.len() + self.first.len() / 8 + 64;
        }
    }
}

impl Flight {
    /// Fixes the targets that `find` has a last place for, and returns their nodes in ascending order.
    fn hold(&mut self, mut find: impl FnMut(NodeId) -> Option<LostTarget>) -> Vec<NodeId> {
        let mut lost = Vec::new();
        self.retarget(|target| {
            let other = target.anchor.node()?;
            let last = find(other)?;
            let point = target.place.point(|| last.surface.as_ref());
            let point =
                Some(last.world.point(point.unwrap_or_default())).filter(|point| point.is_finite());
            lost.push(other);
            Some(Target {
                anchor: Anchor::World,
                place: Place::Point(point.unwrap_or(last.world.position())),
            })
        });
        lost.sort_unstable();
        lost.dedup();
        lost
    }

    /// For a copy's flight: a target that has just been `lost`, or that counts as dead, is held where it was.
    pub(super) fn hold_targets_left_behind(
        &mut self,
        mover: NodeId,
        lost: &LostTargets,
        copying: &mut Copying<'_>,
    ) {
        let held = self.hold(|other| {
            lost.get(&other).copied().or_else(|| {
                let slot = copying
                    .hierarchy
                    .posed(other)
                    .filter(|_| copying.living(other).is_none())?;
                let (world, surface) = (
                    copying.hierarchy.world(slot),
                    copying.shared.surfaces.get(slot).copied(),
                );
                world
                    .not_finite()
                    .is_none()
                    .then_some(LostTarget { world, surface })
            })
        });
        for (mut other, copy) in held
            .into_iter()
            .zip(copying.copy_of(mover).into_iter().cycle())
        {
            copying.node(&mut other);
            copying
                .outbox
                .raise(EventKind::TargetLost, copy, Some(other), Some(&self.name));
        }
    }
}

impl Paths {
    /// Keeps the place of a node that is about to die or lose its pose, if a flight aims at it.
    #[inline(never)]
    pub(super) fn note_leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        let node = cx.space.id(slot);
        let aims = |flight: &mut Flight| flight.named_nodes().any(|named| named == node);
        if self.movers.find(slot, &mut self.flights, cx, aims) {
            let world = Some(cx.space.world(slot)).filter(|world| world.not_finite().is_none());
            self.lost.entry(node).or_insert(LostTarget {
                world: world.unwrap_or_else(|| cx.space.local_matrix(slot)),
                surface: cx.shared.surfaces.get(slot).copied(),
            });
        }
    }

    /// Fixes lost targets at their last places, with an event for each.
    pub(super) fn hold_lost_targets(&mut self, cx: &mut Context<'_>) {
        if self.lost.is_empty() {
            return;
        }
        let places = std::mem::take(&mut self.lost);
        for (node, flight) in self.flights.iter_mut() {
            let lost = flight.hold(|other| places.get(&other).copied());
            if !lost.is_empty() {
                cx.outbox.relink(node.index());
            }
            for other in lost {
                cx.outbox
                    .raise(EventKind::TargetLost, node, Some(other), Some(&flight.name));
            }
        }
    }

    /// Turns the spots on a surface that is being removed into plain points.
    pub(super) fn keep_spots(&mut self, node: NodeId, surface: &Surface, cx: &Context<'_>) {
        self.movers.build(&self.flights, cx);
        for mover in self.movers.movers(node.index()) {
            if let Some(flight) = self.flights.get_mut(mover) {
                flight.retarget(|target| {
                    let point = target.place.point(|| Some(surface));
                    let point = point.filter(|_| target.anchor == Anchor::Node(node))?;
                    Some(target.clone().offset(point))
                });
            }
        }
    }
}
