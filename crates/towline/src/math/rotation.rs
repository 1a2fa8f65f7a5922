use glam::{DQuat, DVec3};

use super::{atan2, sin_cos};
use crate::error::{Result, finite, require};

/// A turn of `angle` radians about `axis`, which need not be of unit length. A zero axis gives no turn.
#[inline]
pub fn axis_angle(axis: impl Into<DVec3>, angle: f64) -> DQuat {
    let axis = axis.into();
    // Dividing first keeps the length of a huge or tiny axis within range.
    let Some(axis) = (axis / axis.abs().max_element()).try_normalize() else {
        return DQuat::IDENTITY;
    };
    let (sin, cos) = sin_cos(angle * 0.5);
    DQuat::from_vec4((axis * sin).extend(cos))
}

/// A turn about `vector` by its length in radians.
#[inline]
pub fn from_rotation_vector(vector: DVec3) -> DQuat {
    let angle = vector.length();
    if angle == 0.0 {
        return DQuat::IDENTITY;
    }
    let (sin, cos) = sin_cos(angle * 0.5);
    DQuat::from_vec4((vector * (sin / angle)).extend(cos))
}

/// The axis of a rotation times its angle, the short way round.
#[inline]
pub fn to_rotation_vector(rotation: DQuat) -> DVec3 {
    let rotation = if rotation.w < 0.0 {
        -rotation
    } else {
        rotation
    };
    let sin = rotation.xyz().length();
    if sin == 0.0 {
        return DVec3::ZERO;
    }
    rotation.xyz() * (2.0 * atan2(sin, rotation.w) / sin)
}

/// The rotation a fraction `t` of the way from `from` to `to`, at an even rate along the shortest arc.
#[inline]
pub fn slerp(from: DQuat, to: DQuat, t: f64) -> DQuat {
    match Turn::between(from, to) {
        Some(turn) => from * turn.part(sin_cos(turn.half_angle() * t)),
        None => from,
    }
}

/// `slerp` the way round that stays within half a turn of `via`, even if that is the longer.
pub(crate) fn slerp_via(via: DQuat, from: DQuat, to: DQuat, t: f64) -> DQuat {
    let is_shorter = (from.dot(via) < 0.0) ^ (to.dot(via) < 0.0) == (from.dot(to) < 0.0);
    match Turn::between(from, to).filter(|_| !is_shorter) {
        Some(turn) => from * turn.part(sin_cos((turn.half_angle() - std::f64::consts::PI) * t)),
        None => slerp(from, to, t),
    }
}

/// The turn about a unit `axis` from one unit vector to another, both at right angles to it.
#[inline]
pub(crate) fn arc_about(axis: DVec3, from: DVec3, to: DVec3) -> DQuat {
    let (sin, cos) = (axis.dot(from.cross(to)), from.dot(to));
    // Two forms of the half angle, each of which cancels where the other does not.
    let (sin, cos) = if cos >= 0.0 {
        (sin, 1.0 + cos)
    } else {
        (1.0 - cos, sin)
    };
    DQuat::from_vec4((axis * sin).extend(cos)) / (sin * sin + cos * cos).sqrt()
}

/// The shortest turn from one unit vector to another. It lands exactly also if they are opposite.
#[inline]
pub(crate) fn arc(from: DVec3, to: DVec3) -> DQuat {
    let near =
        |from: DVec3| DQuat::from_vec4(from.cross(to).extend(1.0 + from.dot(to))).normalize();
    if from.dot(to) > -0.5 {
        return near(from);
    }
    let axis = from
        .cross(from + to)
        .try_normalize()
        .map(|axis| axis.reject_from_normalized(from));
    let axis = axis
        .and_then(DVec3::try_normalize)
        .unwrap_or_else(|| from.any_orthonormal_vector());
    near(-from) * DQuat::from_vec4(axis.extend(0.0))
}

/// The steps of a slerp.
#[derive(Clone, Copy)]
struct Turn {
    whole: DQuat,
    sin: f64,
}

impl Turn {
    /// The shortest turn from one rotation to another, in the first one's frame, unless there is none.
    #[inline(always)]
    fn between(from: DQuat, to: DQuat) -> Option<Self> {
        if from == to {
            return None;
        }
        let whole = from.conjugate() * to;
        let whole = if whole.w < 0.0 { -whole } else { whole };
        let sin = whole.xyz().length();
        (sin != 0.0).then_some(Self { whole, sin })
    }

    #[inline(always)]
    fn half_angle(&self) -> f64 {
        atan2(self.sin, self.whole.w)
    }

    /// The turn about the same axis whose half angle has this sine and cosine.
    #[inline(always)]
    fn part(&self, (sin, cos): (f64, f64)) -> DQuat {
        DQuat::from_vec4((self.whole.xyz() * (sin / self.sin)).extend(cos))
    }
}

pub(crate) const UNIT_TOLERANCE: f64 = 4.0 * f64::EPSILON;

/// Rotations this near to unit length are stored as given, so that reading one and writing it back changes nothing.
#[inline]
pub(crate) fn is_unit(rotation: DQuat) -> bool {
    unit_error(rotation).abs() <= UNIT_TOLERANCE
}

/// The squared length less 1, summed in the order in which a vector register is.
#[inline(always)]
pub(super) fn unit_error(DQuat { x, y, z, w }: DQuat) -> f64 {
    (x * x + z * z) + (y * y + w * w) - 1.0
}

/// `rotation` at unit length.
#[inline]
pub(crate) fn unit(rotation: DQuat) -> Result<DQuat> {
    if is_unit(rotation) {
        Ok(rotation)
    } else {
        normalised(rotation)
    }
}

/// `unit(rotation).unwrap_or(otherwise)`. With no `Result` on the way, the quaternion stays in registers.
#[inline(always)]
pub(crate) fn unit_or(rotation: DQuat, otherwise: DQuat) -> DQuat {
    #[inline(never)]
    fn of_parts(x: f64, y: f64, z: f64, w: f64) -> Option<DQuat> {
        normalised(DQuat::from_xyzw(x, y, z, w)).ok()
    }
    if is_unit(rotation) {
        return rotation;
    }
    match of_parts(rotation.x, rotation.y, rotation.z, rotation.w) {
        Some(DQuat { x, y, z, w }) => DQuat::from_xyzw(x, y, z, w),
        None => otherwise,
    }
}

#[inline(never)]
fn normalised(mut rotation: DQuat) -> Result<DQuat> {
    if !(0.25..4.0).contains(&rotation.length_squared()) {
        let parts = rotation.to_array();
        parts
            .iter()
            .try_for_each(|&part| finite("rotation", part))?;
        let largest = parts
            .iter()
            .fold(0.0, |most: f64, part| most.max(part.abs()));
        require(
            largest > 0.0,
            "rotation",
            "a quaternion of some length",
            0.0,
        )?;
        rotation = DQuat::from_array(parts.map(|part| part / largest));
    }
    rotation = rotation / rotation.length();
    Ok(if is_unit(rotation) {
        rotation
    } else {
        rotation / rotation.length()
    })
}
