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
}

impl Solid {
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
    /// How far the ball gets before it touches, if that is within `length`. A solid that holds the
    /// origin stops nothing, and nor does one that the ball overlaps at first but gets no nearer to.
    pub(crate) fn hit(&self, solid: &Solid, length: f64) -> Option<f64> {
        let (origin, direction) = (
            solid.to_local * (self.origin - solid.centre),
            solid.to_local * self.direction,
        );
        let touching = 1e-12 * (origin.abs().max_element() + solid.radius + self.radius);
        let outward = |distance: f64| {
            let at = origin + direction * distance;
            at - at.clamp(-solid.half, solid.half)
        };
        if outward(0.0).length() <= solid.radius + touching {
            return None;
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
