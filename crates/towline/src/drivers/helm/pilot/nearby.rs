//! What a pilot asks about the obstacles, in turning radii from its body.
//!
//! Rounding never reverses an order. So a cluster's bound, worked out with the very operations that
//! are used on an obstacle, holds for each of its obstacles to the bit.

use glam::DVec3;

use super::{Ball, Body};
use crate::NodeId;
use crate::drivers::helm::course::Course;
use crate::drivers::helm::field::{Cluster, ObstacleTree};
use crate::solve::boxes::Bounds;
use crate::store::Sort;

/// The cost of a cluster that a search passes over.
const RULED_OUT: f64 = f64::INFINITY;

#[derive(Clone, Copy)]
struct View {
    body: NodeId,
    origin: DVec3,
    per_radius: f64,
    gate: Option<Ball>,
}

impl View {
    #[inline]
    fn ball(&self, ball: Ball) -> Ball {
        Ball {
            centre: (ball.centre - self.origin) * self.per_radius,
            radius: ball.radius * self.per_radius,
        }
    }

    /// An obstacle that swallows the gate cannot be avoided, and counts for nothing.
    #[inline]
    fn obstacle(&self, ball: Ball) -> Option<Ball> {
        let obstacle = self.ball(ball);
        let spares =
            |gate: Ball| gate.centre.distance(obstacle.centre) + gate.radius > obstacle.radius;
        self.gate.is_none_or(spares).then_some(obstacle)
    }

    #[inline(always)]
    fn cluster(&self, cluster: &Cluster) -> Cluster {
        let place = |corner: DVec3| (corner - self.origin) * self.per_radius;
        let Bounds { low, high } = cluster.centres;
        Cluster {
            centres: Bounds {
                low: place(low),
                high: place(high),
            },
            largest: cluster.largest * self.per_radius,
        }
    }

    /// [`ObstacleTree::search`], where `least` takes a cluster in view and `visit` a ball in the world.
    #[inline(always)]
    fn search(
        &self,
        field: &mut ObstacleTree,
        least: impl Fn(&Cluster) -> f64,
        visit: impl FnMut(Ball) -> Option<f64>,
    ) {
        // No bound holds for an obstacle whose numbers are NaN.
        let is_finite = |all: &Cluster| {
            let Cluster { centres, largest } = self.cluster(all);
            ((centres.high - centres.low).element_sum() + largest).is_finite()
        };
        let least = |cluster: &Cluster| least(&self.cluster(cluster));
        field.search(self.body, is_finite, least, visit);
    }
}

/// The obstacles as one body sees them, without itself.
pub(super) struct Nearby<'a> {
    course: &'a mut Course,
    view: View,
}

impl<'a> Nearby<'a> {
    pub(super) fn new(course: &'a mut Course, body: &Body, gate: Option<Ball>) -> Self {
        let mut view = View {
            body: body.node,
            origin: body.position,
            per_radius: body.turn_rate / body.speed,
            gate: None,
        };
        view.gate = gate.map(|gate| view.ball(gate));
        course.found.clear();
        course.found.reserve(course.field.len());
        Self { course, view }
    }

    pub(super) fn gate(&self) -> Option<Ball> {
        self.view.gate
    }

    /// Whether there is no obstacle at all, not even one that swallows the gate.
    pub(super) fn is_empty(&self) -> bool {
        !self.course.field.has_others(self.view.body)
    }

    /// Whether any obstacle passes `test`. None does in a cluster that `is_clear`.
    pub(super) fn any(
        &mut self,
        is_clear: impl Fn(&Cluster) -> bool,
        test: impl Fn(Ball) -> bool,
    ) -> bool {
        let (view, mut any) = (self.view, false);
        let least = |cluster: &Cluster| if is_clear(cluster) { RULED_OUT } else { 0.0 };
        view.search(&mut self.course.field, least, |ball| {
            any = any || view.obstacle(ball).is_some_and(&test);
            any.then_some(f64::NEG_INFINITY)
        });
        any
    }

    /// The obstacles whose centres may be nearer to `point` than their `reach`, which must not fall as
    /// the radius grows. They come by place, so that the order of creation cannot reach the steering.
    pub(super) fn near(
        &mut self,
        point: DVec3,
        reach: impl Fn(f64) -> f64,
    ) -> impl Iterator<Item = Ball> + Clone {
        let (view, found) = (self.view, &mut self.course.found);
        let is_beyond = |way: DVec3, radius| way.length_squared() >= reach(radius) * reach(radius);
        let least = |cluster: &Cluster| match is_beyond(cluster.way_to(point), cluster.largest) {
            true => RULED_OUT,
            false => 0.0,
        };
        found.clear();
        view.search(&mut self.course.field, least, |ball| {
            let is_near = |obstacle: Ball| !is_beyond(point - obstacle.centre, obstacle.radius);
            found.extend(
                view.obstacle(ball)
                    .is_some_and(is_near)
                    .then_some((0.0, ball)),
            );
            None
        });
        found.order_unstable_by_key(|(_, ball)| ball.bits());
        found.iter().map(move |&(_, ball)| view.ball(ball))
    }

    /// The `most` nearest of the obstacles that the body is outside and within `sight` of, with their
    /// gaps. Sight must not fall as the radius grows. A tie goes by place.
    pub(super) fn nearest(
        &mut self,
        most: usize,
        sight: impl Fn(f64) -> f64,
    ) -> impl Iterator<Item = (f64, Ball)> {
        let (view, found) = (self.view, &mut self.course.found);
        let least = |cluster: &Cluster| {
            let gap = cluster.way_to(DVec3::ZERO).length() - cluster.largest;
            if gap >= sight(cluster.largest) {
                RULED_OUT
            } else {
                gap
            }
        };
        found.clear();
        view.search(&mut self.course.field, least, |ball| {
            let obstacle = view.obstacle(ball)?;
            let gap = obstacle.centre.length() - obstacle.radius;
            if gap > 0.0 && gap < sight(obstacle.radius) {
                let place = found.partition_point(|&(other_gap, other)| {
                    other_gap < gap || other_gap == gap && other.bits() <= ball.bits()
                });
                found.insert(place, (gap, ball));
                found.truncate(most);
            }
            found.get(most - 1).map(|&(gap, _)| gap)
        });
        found.iter().map(move |&(gap, ball)| (gap, view.ball(ball)))
    }
}

#[cfg(test)]
mod tests;
