//! Bending a chain so that its ends are a given distance apart, on the line that they are on.
//!
//! Lengths are shares of the whole chain's.

use glam::{DMat3, DQuat, DVec3};

use crate::math::{arc, arc_about, from_rotation_vector, inverted};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Bone {
    /// A unit vector, or zero for a bone of no length.
    pub(super) direction: DVec3,
    pub(super) length: f64,
    /// How far it has been turned from the input.
    pub(super) turn: DQuat,
}

impl Bone {
    /// Leans toward `pull` by a conformal map of the sphere. Done to every bone, that is the least
    /// turning which moves the tip that way.
    fn lean(&mut self, pull: DVec3) {
        let (u, w) = (self.direction, (pull * 0.5).clamp_length_max(0.5));
        self.turn_to((u * (1.0 - w.length_squared()) + w * (2.0 + 2.0 * u.dot(w))).normalize_or(u));
    }

    fn turn_by(&mut self, turn: DQuat) {
        (self.turn, self.direction) = (turn * self.turn, turn * self.direction);
    }

    #[inline]
    fn turn_to(&mut self, direction: DVec3) {
        if self.length > 0.0 {
            (self.turn, self.direction) = (arc(self.direction, direction) * self.turn, direction);
        }
    }
}

/// The line through a chain's ends, and the side of it to which the chain bends.
#[derive(Debug, Clone, Copy)]
pub(super) struct Plane {
    pub(super) axis: DVec3,
    pub(super) side: DVec3,
}

pub(super) fn chord(bones: &[Bone]) -> DVec3 {
    bones.iter().map(|bone| bone.direction * bone.length).sum()
}

/// How near a chain's ends can come.
pub(super) fn least_span(bones: &[Bone]) -> f64 {
    bones
        .iter()
        .fold(0.0, |least, bone| least.max(2.0 * bone.length - 1.0))
}

/// Bends the bones until their ends are `span` apart, which is from `least_span` to 1.
#[inline]
pub(super) fn curl(bones: &mut [Bone], plane: Plane, span: f64) {
    match bones {
        [upper, lower] => bend_two(upper, lower, plane, span),
        _ => bend_many(bones, plane, span),
    }
}

#[inline]
fn bend_two(upper: &mut Bone, lower: &mut Bone, Plane { axis, side }: Plane, span: f64) {
    let excess = (upper.length - lower.length).clamp(-span, span);
    let lean = if span > 0.0 { excess / span } else { 0.0 };
    // The triangle's height by Heron, which is exactly zero for a limb that is straight or folded.
    let height = 0.5 * ((1.0 - span) * (1.0 + span) * (1.0 - lean) * (1.0 + lean)).sqrt();
    let hinge = axis.cross(side);
    for (bone, sign) in [(upper, 1.0), (lower, -1.0)] {
        let to = axis * 0.5 * (span + sign * lean) + side * (sign * height);
        if let Some(to) = to.try_normalize().filter(|_| bone.length > 0.0) {
            // A limb that counts as straight may lie a little out of the plane.
            if bone.direction.dot(hinge).abs() > 1e-14 {
                bone.turn_to(
                    bone.direction
                        .reject_from_normalized(hinge)
                        .normalize_or(axis),
                );
            }
            (bone.turn, bone.direction) = (arc_about(hinge, bone.direction, to) * bone.turn, to);
        }
    }
}

/// A tip that misses by less than this has arrived.
const HIT: f64 = 1e-11;

/// Newton's method on the bones' directions. No round has a choice to make, so the result is
/// continuous in `span`.
#[inline(never)]
fn bend_many(bones: &mut [Bone], plane: Plane, span: f64) {
    bow(bones, plane, span);
    for _ in 0..16 {
        let miss = plane.axis * span - chord(bones);
        if miss.length() < HIT {
            return;
        }
        // Adding the miss damps the step where the chain is nearly straight or folded.
        let mut give = DMat3::IDENTITY * (1.0 + miss.length());
        for &Bone {
            direction: u,
            length,
            ..
        } in &*bones
        {
            give -= DMat3::from_cols(u * u.x, u * u.y, u * u.z) * length;
        }
        let pull = inverted(&give) * miss;
        bones.iter_mut().for_each(|bone| bone.lean(pull));
    }
    close_in(bones, plane, span);
}

/// Ends what Newton's method is slow at: a chain that is nearly straight or folded flat. Bones add
/// up in any order, so the longest and the sum of the others make a limb of two.
fn close_in(bones: &mut [Bone], plane: Plane, span: f64) {
    let longest = (1..bones.len()).fold(0, |best, index| {
        if bones[index].length > bones[best].length {
            index
        } else {
            best
        }
    });
    let mut long = std::mem::take(&mut bones[longest]);
    for _ in 0..100 {
        let sum = chord(bones);
        let miss = sum
            .length()
            .clamp((span - long.length).abs(), span + long.length)
            - sum.length();
        if miss.abs() < HIT {
            break;
        }
        let line = sum.normalize_or(-long.direction);
        let give: f64 = bones
            .iter()
            .map(|bone| bone.length * bone.direction.cross(line).length_squared())
            .sum();
        bones
            .iter_mut()
            .for_each(|bone| bone.lean(line * (miss / (give + miss.abs()))));
    }

    let sum = chord(bones);
    let both = long.length + sum.length();
    let mut rest = Bone {
        direction: sum.normalize_or_zero(),
        length: sum.length() / both,
        turn: DQuat::IDENTITY,
    };
    let mut first = Bone {
        length: long.length / both,
        turn: DQuat::IDENTITY,
        ..long
    };
    let axis = chord(&[first, rest]).normalize_or(plane.axis);
    let across = |side: DVec3| {
        Some(side.reject_from_normalized(axis))
            .filter(|side| side.length() > 1e-7)?
            .try_normalize()
    };
    let side = across(first.direction)
        .or_else(|| across(plane.side))
        .unwrap_or_else(|| axis.any_orthonormal_vector());
    let least = (first.length - rest.length).abs();
    bend_two(
        &mut first,
        &mut rest,
        Plane { axis, side },
        (span / both).max(least).min(1.0),
    );

    let back = if span > 1e-6 {
        arc(axis, plane.axis)
    } else {
        DQuat::IDENTITY
    };
    bones
        .iter_mut()
        .for_each(|bone| bone.turn_by(back * rest.turn));
    long.turn_by(back * first.turn);
    bones[longest] = long;
    if span >= 1.0 {
        bones.iter_mut().for_each(|bone| bone.turn_to(plane.axis));
    }
}

/// Adds about the even curve that would give the new span. Leaning alone never parts bones that
/// are parallel, so it could not bend a straight chain.
fn bow(bones: &mut [Bone], Plane { axis, side }: Plane, span: f64) {
    // Nearly the angle of an arc with this chord: none when straight, a whole turn when closed.
    let arc_angle = |span: f64| {
        let slack = (1.0 - span).max(0.0);
        (24.0 * slack).sqrt() * (1.0 + 0.2826 * slack)
    };
    let curve = arc_angle(span) - arc_angle(chord(bones).length());
    // Straightening needs only enough to tip bones that point right back.
    let curve = axis.cross(side) * curve.max(0.05 * curve);
    let mut before = 0.0;
    for bone in bones {
        bone.turn_by(from_rotation_vector(
            curve * (0.5 - before - 0.5 * bone.length),
        ));
        before += bone.length;
    }
}
