//! The yaw and pitch that point a nose, and closing in on them.

use std::f64::consts::{LN_2, PI, TAU};

use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::math::{Matrix, atan2, determinant, inverted, sin_cos, unit_or};

/// A body before it is aimed, in its parent's frame. Angles are a yaw and a pitch.
pub(crate) struct AimPose {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    /// The body's side, top and nose before it is turned.
    pub(crate) body: DMat3,
}

impl AimPose {
    /// The way to `target`, by the body's side, top and nose.
    #[inline]
    pub(crate) fn way_to(&self, target: DVec3) -> DVec3 {
        self.body.transpose() * (self.rotation.conjugate() * (target - self.position))
    }

    /// The angles at which the ray along the nose hits `target`. The ray starts at `muzzle`, which
    /// has the body's scale in it. A target that is nearer than that is passed as closely as can be.
    #[inline]
    pub(crate) fn angles_to(&self, target: DVec3, muzzle: DVec3) -> DVec2 {
        // In the same place but for rounding, the direction would be noise.
        let noise = 1e-12 * target.abs().max_element();
        let (to, muzzle) = (self.way_to(target), self.body.transpose() * muzzle);
        let (yaw, ahead) = turn_past(to.z, to.x, muzzle.x, noise);
        DVec2::new(yaw, turn_past(ahead, to.y, muzzle.y, noise).0)
    }

    #[inline]
    pub(crate) fn turned(&self, angles: DVec2) -> DQuat {
        if angles == DVec2::ZERO {
            return self.rotation;
        }
        let about = |axis: DVec3, angle: f64| {
            let (sin, cos) = sin_cos(angle * 0.5);
            DQuat::from_vec4((axis * sin).extend(cos))
        };
        let turn = about(self.body.y_axis, angles.x) * about(self.body.x_axis, -angles.y);
        unit_or(self.rotation * turn, self.rotation)
    }
}

/// The angle of a line that passes the origin `beside` it and goes through a point, and how far
/// along it that point is.
#[inline]
fn turn_past(ahead: f64, across: f64, beside: f64, noise: f64) -> (f64, f64) {
    let size = ahead.abs().max(across.abs());
    if size <= noise {
        return (0.0, 0.0);
    }
    let (ahead, across, beside) = (ahead / size, across / size, beside / size);
    let along = (ahead * ahead + across * across - beside * beside)
        .max(0.0)
        .sqrt();
    (
        atan2(
            across * along - ahead * beside,
            ahead * along + across * beside,
        ),
        along * size,
    )
}

/// How the angles of a body in its parent's frame look in the world.
pub(crate) enum Skew {
    /// The sign of the yaw, which a mirror changes.
    Even(f64),
    /// The map from the body's axes to those that it has in the world.
    Stretched(DMat3),
}

impl Skew {
    /// The skew in a `frame` that can be inverted.
    #[inline]
    pub(crate) fn of(frame: &Matrix, aim_pose: &AimPose) -> Self {
        if frame.is_uniform() {
            return Self::Even(determinant(&frame.linear()).signum());
        }
        let axes = frame.linear() * DMat3::from_quat(aim_pose.rotation) * aim_pose.body;
        // At right angles to the plane of the side and the nose, so that a yaw stays on it.
        let up = axes.z_axis.cross(axes.x_axis).normalize() * determinant(&axes).signum();
        let nose = axes.z_axis.normalize();
        Self::Stretched(DMat3::from_cols(up.cross(nose), up, nose).transpose() * axes)
    }

    /// Whether a way in the body's axes leads straight up or down, as nearly as f32 poses can tell.
    #[inline]
    pub(crate) fn is_vertical(&self, way: DVec3) -> bool {
        let way = match self {
            Self::Even(_) => way,
            Self::Stretched(map) => *map * way,
        };
        way.x.abs().max(way.z.abs()) < 1e-6 * way.y.abs()
    }

    #[inline]
    pub(crate) fn to_world(&self, angles: DVec2) -> DVec2 {
        match self {
            Self::Even(sign) => DVec2::new(angles.x * sign, angles.y),
            Self::Stretched(map) => seen_through(map, angles),
        }
    }

    #[inline]
    pub(crate) fn to_frame(&self, angles: DVec2) -> DVec2 {
        match self {
            Self::Even(_) => self.to_world(angles),
            Self::Stretched(map) => seen_through(&inverted(map), angles),
        }
    }
}

fn seen_through(map: &DMat3, angles: DVec2) -> DVec2 {
    let ((side, ahead), (up, level)) = (sin_cos(angles.x), sin_cos(angles.y));
    let nose = *map * DVec3::new(side * level, up, ahead * level);
    let (yaw, pitch) = (
        atan2(nose.x, nose.z),
        atan2(nose.y, DVec2::new(nose.x, nose.z).length()),
    );
    // A body that leans over backwards has the same nose as one that has turned round.
    match level < 0.0 {
        true => DVec2::new(wrap(yaw + PI), wrap(PI - pitch)),
        false => DVec2::new(yaw, pitch),
    }
}

/// The same angle, from −π to π.
#[inline]
pub(crate) fn wrap(angle: f64) -> f64 {
    match angle.abs() <= PI {
        true => angle,
        false => angle - TAU * libm::round(angle / TAU),
    }
}

/// Clamps an angle to the limit that is nearer round the circle.
#[inline]
pub(crate) fn clamp(angle: f64, [least, most]: [f64; 2]) -> f64 {
    let near = angle.clamp(least, most);
    if near == angle {
        return near;
    }
    let other = angle - TAU.copysign(angle);
    let far = other.clamp(least, most);
    if (far - other).abs() < (near - angle).abs() {
        far
    } else {
        near
    }
}

/// What is left of the `gap` to a goal that moves evenly by `moved` in `dt`, for one who closes it
/// by `half_life` and no faster than `most` a second. It is exact, so any step gives the same motion.
pub(crate) fn close_gap(mut gap: f64, moved: f64, dt: f64, half_life: f64, most: f64) -> f64 {
    // Time is counted in steps. Within `band` of the goal the limit does not bind.
    let (rate, most) = (LN_2 * dt / half_life, most * dt);
    let band = if rate.is_finite() { most / rate } else { 0.0 };
    let mut left = 1.0;
    if gap.abs() > band {
        let closing = most - moved * gap.signum();
        if closing * left <= gap.abs() - band {
            return gap - closing * gap.signum();
        }
        left -= (gap.abs() - band) / closing;
        gap = band * gap.signum();
    }
    let outrun = (moved.abs() - most).max(0.0) * moved.signum();
    if !rate.is_finite() {
        return outrun * left;
    }
    if outrun != 0.0 {
        let edge = band * moved.signum();
        let until_edge = libm::log1p((edge - gap) * rate / outrun) / rate;
        if until_edge < left {
            return edge + outrun * (left - until_edge);
        }
    }
    let closed = -libm::expm1(-rate * left);
    gap * (1.0 - closed) + moved * if rate > 0.0 { closed / rate } else { left }
}
