//! One joint's part in a tick of a spring, as the VRM specification has it.

use glam::{DMat3, DQuat, DVec3};

use super::Solid;
use crate::math::{Matrix, arc};

/// The seconds from one tick to the next.
pub(crate) const TICK: f64 = 1.0 / 60.0;

/// A collider in the world.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Barrier {
    /// A sphere is one whose `span` is zero.
    Capsule {
        start: DVec3,
        span: DVec3,
        radius: f64,
        inside: bool,
    },
    Plane {
        point: DVec3,
        normal: DVec3,
    },
    Solid(Solid),
}

impl Barrier {
    /// The shortest move that frees a ball, if it needs one. In the very middle, that is along `way`.
    #[inline]
    fn push(&self, centre: DVec3, ball: f64, way: DVec3, is_planar: bool) -> Option<DVec3> {
        let away =
            |offset: DVec3, distance: f64| offset.normalize_or(way) * (distance - offset.length());
        match *self {
            Self::Capsule {
                start,
                span,
                radius,
                inside,
            } => {
                let mut offset = centre - start;
                if span != DVec3::ZERO {
                    offset -= span * (offset.dot(span) / span.length_squared()).clamp(0.0, 1.0);
                }
                let limit = if inside {
                    (radius - ball).max(0.0)
                } else {
                    radius + ball
                };
                ((offset.length_squared() < limit * limit) != inside).then(|| away(offset, limit))
            }
            Self::Plane { point, normal } => {
                let depth = ball - (centre - point).dot(normal);
                (depth > 0.0).then(|| normal * depth)
            }
            Self::Solid(solid) => {
                let (at, limit) = (
                    solid.to_local * (centre - solid.centre),
                    solid.radius + ball,
                );
                let (offset, to_world) = (
                    at - at.clamp(-solid.half, solid.half),
                    solid.to_local.transpose(),
                );
                if offset != DVec3::ZERO || solid.half == DVec3::ZERO {
                    return (offset.length() < limit).then(|| away(to_world * offset, limit));
                }
                let depths = solid.half - at.abs();
                let is_open = |axis: usize| !is_planar || to_world.col(axis).z.abs() < 0.8;
                let ways = [0, 1, 2].map(|axis| {
                    if is_open(axis) {
                        depths[axis]
                    } else {
                        f64::MAX
                    }
                });
                let axis = DVec3::from(ways).min_position();
                Some(to_world.col(axis) * ((depths[axis] + limit) * at[axis].signum()))
            }
        }
    }
}

/// What acts on a bone's tail, in the world's units.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Forces {
    pub(crate) stiffness: f64,
    pub(crate) drag: f64,
    pub(crate) gravity: DVec3,
    pub(crate) radius: f64,
}

/// Where a bone's tail is, and where it was a tick before.
pub(crate) type Tails = [DVec3; 2];

/// The matrix that takes a plane's normal in a frame to the world, but for its length. Its transpose
/// likewise takes directions from the world into the frame.
#[inline(always)]
pub(crate) fn cofactors(frame: &Matrix) -> DMat3 {
    let DMat3 {
        x_axis: x,
        y_axis: y,
        z_axis: z,
    } = frame.linear();
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    match x.dot(cofactors.x_axis) {
        volume if volume > 0.0 => cofactors,
        volume if volume < 0.0 => -cofactors,
        _ => frame.solid().map_or(DMat3::ZERO, |(_, inverse)| {
            inverse.matrix(&Matrix::IDENTITY).linear().transpose()
        }),
    }
}

/// Moves a bone's tails on by a tick, and gives the turn that takes the bone there. The joint is at
/// `position` in `frame`, and its input pose has the tail `bone` from that. The turn is in `frame` too.
#[inline(always)]
pub(crate) fn swing<'a>(
    frame: &Matrix,
    (position, bone): (DVec3, DVec3),
    tails: &mut Tails,
    forces: &Forces,
    barriers: impl Iterator<Item = &'a Barrier>,
    is_planar: bool,
) -> DQuat {
    let flat = |vector: DVec3| {
        if is_planar {
            vector.with_z(0.0)
        } else {
            vector
        }
    };
    let (head, input) = (flat(frame.point(position)), flat(frame.direction(bone)));
    let (length, [tail, last]) = (input.length(), *tails);
    if !length.is_normal() {
        *tails = [head; 2];
        return DQuat::IDENTITY;
    }
    let rest = input * length.recip();
    let pulled =
        (tail - last) * (1.0 - forces.drag) + (rest * forces.stiffness + forces.gravity) * TICK;
    let mut way = flat(tail - head + pulled).normalize_or(rest);
    for barrier in barriers {
        if let Some(push) = barrier.push(head + way * length, forces.radius, way, is_planar) {
            way = flat(way * length + push).normalize_or(way);
        }
    }
    *tails = [head + way * length, tail];
    // Rounding must not keep a chain from coming to rest.
    if way.distance_squared(rest) < 1e-26 {
        return DQuat::IDENTITY;
    }
    let into_frame = cofactors(frame).transpose();
    let (from, to) = (into_frame * rest, into_frame * way);
    match (from.try_normalize(), to.try_normalize()) {
        (Some(from), Some(to)) => arc(from, to),
        _ => DQuat::IDENTITY,
    }
}
