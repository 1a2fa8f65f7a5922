//! The way of a boom's ball, from its target to its camera.

use glam::DVec3;

use super::Boom;
use crate::solve::Sweep;

pub(super) struct BallPath {
    /// The target's origin, which is taken to be in the open.
    start: DVec3,
    /// The point over that at the target point's height, and the pivot.
    stops: [DVec3; 2],
    /// From the pivot to the camera.
    direction: DVec3,
    up: DVec3,
}

impl BallPath {
    pub(super) fn new(
        start: DVec3,
        point: DVec3,
        pivot: DVec3,
        direction: DVec3,
        up: DVec3,
    ) -> Self {
        let stops = [start + up * (point - start).dot(up), pivot];
        Self {
            start,
            stops,
            direction,
            up,
        }
    }

    /// From the pivot to where the ball stops short of it, and the free length from there. `cast` says
    /// how much of a length a ball can go. Up to the pivot the ball is larger by the share `margin`.
    pub(super) fn room(
        &self,
        boom: &Boom,
        margin: f64,
        mut cast: impl FnMut(&Sweep, f64) -> f64,
    ) -> (DVec3, f64) {
        let sweep = |origin, direction, radius| Sweep {
            origin,
            direction,
            radius,
            up: self.up,
        };
        let mut at = self.start;
        for stop in self.stops {
            let (direction, length) = (stop - at).normalize_and_length();
            // A stretch that is only rounding has no direction to speak of.
            let free = match length > 1e-12 * stop.abs().max_element() {
                true => cast(&sweep(at, direction, boom.radius * (1.0 + margin)), length),
                false => length,
            };
            at = if free < length {
                at + direction * free
            } else {
                stop
            };
        }
        let free = cast(&sweep(at, self.direction, boom.radius), boom.length);
        (at - self.stops[1], free)
    }
}
