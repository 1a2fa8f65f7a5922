//! A ball that is swept against a solid.

use glam::{DMat3, DVec3};

use super::boxes::Bounds;

/// All within `radius` of a box: a ball if the box has no size, and a box if the radius is zero.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Solid {
    pub(crate) centre: DVec3,
    /// A rotation, from the world to the box's axes.
    pub(crate) to_local: DMat3,
    pub(crate) half: DVec3,
    pub(crate) radius: f64,
}

/// The ball's centre goes from `origin` along the unit `direction`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sweep {
    pub(crate) origin: DVec3,
    pub(crate) direction: DVec3,
    pub(crate) radius: f64,
    /// A centre that lies right in a flat box is on this side of it.
    pub(crate) up: DVec3,
}

impl Solid {
    /// Whether the point lies inside by more than `depth`.
    pub(crate) fn holds(&self, point: DVec3, depth: f64) -> bool {
        let beyond = (self.to_local * (point - self.centre)).abs() - self.half;
        let outside = beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0);
        self.radius - outside > depth + 1e-12 * point.abs().max_element()
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let reach = |axis: DVec3| axis.abs().dot(self.half);
        let DMat3 {
            x_axis,
            y_axis,
            z_axis,
        } = self.to_local;
        Bounds::around(
            self.centre,
            DVec3::new(reach(x_axis), reach(y_axis), reach(z_axis)) + self.radius,
        )
    }
}

impl Sweep {
    /// How far the ball gets before it touches, if that is within `length`. One that starts out
    /// touching may slide along or leave, but goes no further in.
    pub(crate) fn hit(&self, solid: &Solid, length: f64) -> Option<f64> {
        let (origin, direction) = (
            solid.to_local * (self.origin - solid.centre),
            solid.to_local * self.direction,
        );
        let size = origin.abs().max(self.origin.abs()).max_element();
        let touching = 1e-12 * (size + solid.radius + self.radius);
        let outward = |distance: f64| {
            let at = origin + direction * distance;
            at - at.clamp(-solid.half, solid.half)
        };
        if outward(0.0).length() <= touching {
            // In the box, the depth is that under the nearest faces.
            let (beyond, up) = (origin.abs() - solid.half, solid.to_local * self.up);
            let sinks = |axis: usize| {
                let is_midway = origin[axis].abs() <= touching;
                let side = if is_midway { up[axis] } else { origin[axis] };
                let leads_in = direction[axis] * side.signum() < -1e-9;
                leads_in && (!is_midway || side.abs() > 1e-9)
            };
            let mut nearest =
                (0..3).filter(|&axis| beyond[axis] >= beyond.max_element() - touching);
            return nearest.all(sinks).then_some(0.0);
        }
        // The gap is convex along the line, so Newton's method comes up to the first touch from before it.
        let mut distance = 0.0;
        for _ in 0..100 {
            let outward = outward(distance);
            let (gap, closing) = (
                outward.length() - solid.radius - self.radius,
                -outward.normalize_or_zero().dot(direction),
            );
            if gap <= touching {
                return (distance > 0.0 || closing > 1e-9).then_some(distance);
            }
            distance =
                Some(distance + gap / closing).filter(|&next| closing > 0.0 && next <= length)?;
        }
        Some(distance)
    }

    /// A distance before which the ball touches nothing in the box.
    #[inline]
    pub(crate) fn entry(&self, bounds: &Bounds) -> f64 {
        let (mut enter, mut leave) = (0.0_f64, f64::INFINITY);
        let [low, high] = [bounds.low - self.radius, bounds.high + self.radius]
            .map(|side| (side - self.origin) / self.direction);
        for axis in 0..3 {
            enter = enter.max(low[axis].min(high[axis]));
            leave = leave.min(low[axis].max(high[axis]));
        }
        if enter <= leave { enter } else { f64::INFINITY }
    }
}
