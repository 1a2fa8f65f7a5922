//! Inverse kinematics: a chain is curled until it spans the right distance, and then swung onto the
//! target as a whole. All of it is in the frame of the first joint's parent, so any scale or mirror
//! above the chain comes out true.

use glam::{DMat3, DQuat, DVec3};

use super::curl::{Bone, Plane, chord, curl, least_span};
use crate::math::{Matrix, arc, arc_about, determinant, unit_or};

/// The most bones in a chain.
pub(crate) const MOST_BONES: usize = 64;

/// A chain that bends by less than this share of its length is straight. Poses that were f32 are
/// no more exact, and would pick a side at random.
const STRAIGHT: f64 = 1e-5;

/// A local pose, with any shear.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Joint {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) stretch: DMat3,
}

impl Joint {
    #[inline]
    pub(crate) fn linear(&self) -> DMat3 {
        DMat3::from_quat(self.rotation) * self.stretch
    }
}

/// Turns all joints but the last, which is the tip. There are from 2 to `N` of those. If the chain,
/// target and pole lie in a plane with the unit `normal`, they turn about that alone.
#[inline]
pub(crate) fn reach<const N: usize>(
    joints: &mut [Joint],
    target: DVec3,
    pole: Option<DVec3>,
    soften: f64,
    normal: Option<DVec3>,
) {
    let Some(limb) = Limb::<N>::measure(joints) else {
        return;
    };
    let from_root = |point: DVec3| (point - joints[0].position) / limb.length;
    let (to, pole) = (from_root(target), pole.map(from_root));
    let mut plane = limb.plane(to, pole);
    let mut rotations = [DQuat::IDENTITY; N];
    let normal = normal.filter(|&normal| limb.is_flat(normal, [to, pole.unwrap_or(to)]));
    if let Some(normal) = normal {
        let left = normal.cross(plane.axis).normalize();
        let bends_left = plane.side.dot(left) > -STRAIGHT;
        let direction = to.normalize_or(plane.axis);
        let wanted = pole.and_then(|pole| across(pole.reject_from_normalized(normal), direction));
        let wants_left = wanted.map_or(bends_left, |side| side.dot(normal.cross(direction)) > 0.0);
        if wants_left != bends_left && limb.bend(plane.axis).is_some() {
            limb.mirror(normal, left, &mut rotations);
            set_rotations(joints, rotations);
            return reach::<N>(joints, target, None, soften, Some(normal));
        }
        plane.side = if wants_left { left } else { -left };
    }
    let chord = limb.span(plane, to.length(), soften, &mut rotations);

    let axis = if chord.length() > 1e-6 {
        chord.normalize()
    } else {
        plane.axis
    };
    let direction = if to.length() > 1e-12 {
        (to / to.abs().max_element()).normalize()
    } else {
        axis
    };
    let hinge = plane.axis.cross(plane.side);
    let mut swing = arc_or(axis, direction, hinge);
    if let Some(normal) = normal {
        // The second arc makes up for what little lies outside the plane.
        swing = arc_about(normal, axis, direction);
        swing = arc_or(swing * axis, direction, normal) * swing;
    } else if let Some(wanted) = pole.and_then(|pole| across(pole, direction))
        && let Some(side) = across(swing * hinge.cross(axis), direction)
    {
        swing = arc_about(direction, side, wanted) * swing;
    }
    rotations[0] = swing * rotations[0];
    set_rotations(joints, rotations);
}

#[inline]
fn set_rotations<const N: usize>(joints: &mut [Joint], rotations: [DQuat; N]) {
    let tip = joints.len() - 1;
    for (joint, rotation) in joints[..tip].iter_mut().zip(rotations) {
        joint.rotation = unit_or(rotation, joint.rotation);
    }
}

/// `arc`, which goes about `hinge` if the two are opposite.
#[inline]
fn arc_or(from: DVec3, to: DVec3, hinge: DVec3) -> DQuat {
    match (from + to).length_squared() < 1e-24 {
        true => across(hinge, from).map_or_else(
            || arc(from, to),
            |hinge| DQuat::from_vec4(hinge.extend(0.0)),
        ),
        false => arc(from, to),
    }
}

/// The direction of a point from a line through the origin, unless it is on the line.
#[inline]
fn across(point: DVec3, line: DVec3) -> Option<DVec3> {
    let off = point.reject_from_normalized(line);
    let is_off = off.length_squared() > 1e-18 * point.length_squared().max(1e-6);
    // Once more, as cancellation may have left it askew.
    is_off.then(|| off.reject_from_normalized(line).try_normalize())?
}

/// The chain in its input pose, with its bones' lengths and directions.
struct Limb<'a, const N: usize> {
    joints: &'a [Joint],
    bones: [Bone; N],
    /// What each joint's rotation is relative to.
    frames: [DMat3; N],
    length: f64,
    /// Whether no joint stretches those below it unevenly, so that bones keep their lengths.
    is_even: bool,
}

impl<'a, const N: usize> Limb<'a, N> {
    #[inline]
    fn measure(joints: &'a [Joint]) -> Option<Self> {
        let (mut bones, mut frames) = ([Bone::default(); N], [DMat3::IDENTITY; N]);
        let (mut frame, mut length, mut is_even) = (DMat3::IDENTITY, 0.0, true);
        for (index, pair) in joints.windows(2).enumerate() {
            is_even &= index + 2 == joints.len()
                || Matrix::from_parts(&pair[0].stretch, DVec3::ZERO).is_uniform();
            frames[index] = frame;
            frame *= pair[0].linear();
            let bone = frame * pair[1].position;
            bones[index].direction = bone.normalize_or_zero();
            bones[index].length = bone.dot(bones[index].direction);
            length += bones[index].length;
        }
        bones[..joints.len() - 1]
            .iter_mut()
            .for_each(|bone| bone.length /= length);
        length.is_normal().then_some(Self {
            joints,
            bones,
            frames,
            length,
            is_even,
        })
    }

    #[inline]
    fn bones(&self) -> &[Bone] {
        &self.bones[..self.joints.len() - 1]
    }

    #[inline]
    fn plane(&self, to: DVec3, pole: Option<DVec3>) -> Plane {
        let (bones, chord) = (self.bones(), chord(self.bones()));
        let axis = match chord.length() > 1e-9 {
            true => chord.normalize(),
            false => bones
                .iter()
                .find(|bone| bone.length > 0.0)
                .map_or(DVec3::Z, |bone| bone.direction),
        };
        let side = self
            .bend(axis)
            .or_else(|| self.side_when_straight(axis, to, pole));
        Plane {
            axis,
            side: side.unwrap_or_else(|| axis.any_orthonormal_vector()),
        }
    }

    /// The side of its chord to which the chain bends, unless it is straight.
    #[inline]
    fn bend(&self, axis: DVec3) -> Option<DVec3> {
        let bones = self.bones();
        let (mut at, mut bulge, mut farthest) = (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        for bone in &bones[..bones.len() - 1] {
            at += (bone.direction * bone.length).reject_from_normalized(axis);
            bulge += at;
            if at.length_squared() > farthest.length_squared() {
                farthest = at;
            }
        }
        let bend = [bulge, farthest]
            .into_iter()
            .find(|bend| bend.length() > STRAIGHT);
        across(bend?, axis)
    }

    /// Whether the bones and these ways from the root are at right angles to `normal`.
    fn is_flat(&self, normal: DVec3, ways: [DVec3; 2]) -> bool {
        let bones = self.bones().iter().map(|bone| bone.direction);
        bones
            .chain(ways)
            .all(|way| way.dot(normal).abs() <= 1e-6 * way.length().max(1.0))
    }

    /// Finds the turns about `normal` that take each bone's part along `side` to the other side.
    #[cold]
    fn mirror(&self, normal: DVec3, side: DVec3, rotations: &mut [DQuat; N]) {
        let mut bones = self.bones;
        let bones = &mut bones[..self.joints.len() - 1];
        for bone in bones.iter_mut() {
            let was = bone.direction;
            bone.direction = was.reflect(side);
            bone.turn = arc_about(normal, was, bone.direction);
        }
        self.pose(bones, rotations);
    }

    /// The side that needs no twist, which also keeps a flat chain in its plane. With nothing to go
    /// by, a leg bends toward the first joint's +Z, and a chain along X or Z toward its +Y.
    fn side_when_straight(&self, axis: DVec3, to: DVec3, pole: Option<DVec3>) -> Option<DVec3> {
        let direction = to.normalize_or(axis);
        let wanted = pole.and_then(|pole| across(pole, direction));
        let unswung = wanted.map(|side| arc_or(direction, axis, direction.cross(side)) * side);
        let [y, z] = [DVec3::Y, DVec3::Z].map(|own| self.joints[0].rotation * own);
        let own = if y.dot(axis).abs() > 0.7 { z } else { y };
        let away = Some(-to).filter(|_| direction.cross(axis).length() > STRAIGHT);
        unswung
            .into_iter()
            .chain(away)
            .chain([own])
            .find_map(|hint| across(hint, axis))
    }

    /// Finds the local rotations with which the ends are `distance` apart, or as nearly as they
    /// can be, and returns the way from one to the other.
    #[inline]
    fn span(&self, plane: Plane, distance: f64, soften: f64, rotations: &mut [DQuat; N]) -> DVec3 {
        let least = least_span(self.bones()).min(1.0);
        if self.is_even {
            return self.shape(
                plane,
                softened(distance, soften).clamp(least, 1.0),
                rotations,
            );
        }
        self.span_uneven(plane, distance, soften, least, rotations)
    }

    /// Bones change their lengths as they turn, so this searches for the span to ask for.
    #[inline(never)]
    fn span_uneven(
        &self,
        plane: Plane,
        distance: f64,
        soften: f64,
        least: f64,
        rotations: &mut [DQuat; N],
    ) -> DVec3 {
        let mut wanted = distance;
        if soften > 0.0 {
            let straight = self.shape(plane, 1.0, rotations).length();
            wanted = softened(distance / straight, soften) * straight;
        }
        let near_enough = if self.bones().len() == 2 {
            1e-13
        } else {
            1e-10
        };
        let (mut short, mut long) = (None, None);
        let (mut asked, mut last, mut chord) = (wanted.clamp(least, 1.0), None, DVec3::ZERO);
        for round in 0..120 {
            chord = self.shape(plane, asked, rotations);
            let miss = chord.length() - wanted;
            *(if miss < 0.0 { &mut short } else { &mut long }) = Some(asked);
            let (low, high) = (short.unwrap_or(least), long.unwrap_or(1.0));
            if miss.abs() < near_enough || low >= high || miss.is_nan() {
                break;
            }
            let slope = last.map_or(1.0, |(before, missed): (f64, f64)| {
                (miss - missed) / (asked - before)
            });
            let secant = asked - miss / slope;
            last = Some((asked, miss));
            asked = match (short, long) {
                // Halving every other round, after a while, bounds the search.
                _ if low < secant && secant < high && (round < 8 || round % 2 == 0) => secant,
                (None, _) => least,
                (_, None) => 1.0,
                _ => 0.5 * (low + high),
            };
        }
        chord
    }

    #[inline]
    fn shape(&self, plane: Plane, span: f64, rotations: &mut [DQuat; N]) -> DVec3 {
        let mut bones = self.bones;
        let bones = &mut bones[..self.joints.len() - 1];
        curl(bones, plane, span);
        self.pose(bones, rotations)
    }

    /// Finds the local rotations for bones that have been turned, and returns their chord.
    #[inline]
    fn pose(&self, bones: &[Bone], rotations: &mut [DQuat; N]) -> DVec3 {
        let mut above = DQuat::IDENTITY;
        for (index, bone) in bones.iter().enumerate() {
            rotations[index] = self.joints[index].rotation;
            if bone.length > 0.0 {
                let own = std::mem::replace(&mut above, bone.turn).conjugate() * bone.turn;
                rotations[index] = turn_in(&self.frames[index], own) * rotations[index];
            }
        }
        match self.is_even {
            true => chord(bones),
            false => self.align(bones, rotations),
        }
    }

    /// Corrects each rotation so that its bone points the right way under the stretch above it.
    fn align(&self, bones: &[Bone], rotations: &mut [DQuat; N]) -> DVec3 {
        let (mut frame, mut chord) = (DMat3::IDENTITY, DVec3::ZERO);
        for ((pair, bone), rotation) in self.joints.windows(2).zip(bones).zip(rotations) {
            let now = (*rotation * (pair[0].stretch * pair[1].position)).try_normalize();
            let inverse = Matrix::from_parts(&frame, DVec3::ZERO).solid();
            let wanted =
                inverse.and_then(|(_, inverse)| inverse.direction(bone.direction).try_normalize());
            if let Some((now, wanted)) = now.zip(wanted) {
                *rotation = (arc(now, wanted) * *rotation).normalize();
            }
            frame *= Joint {
                rotation: *rotation,
                ..pair[0]
            }
            .linear();
            chord += frame * pair[1].position;
        }
        chord / self.length
    }
}

/// A turn as it is in a frame, which may be scaled or mirrored.
#[inline]
fn turn_in(frame: &DMat3, turn: DQuat) -> DQuat {
    let axis = frame.transpose() * turn.xyz() * determinant(frame).signum();
    match axis.try_normalize() {
        Some(axis) => DQuat::from_vec4((axis * turn.xyz().length()).extend(turn.w)),
        None => DQuat::IDENTITY,
    }
}

/// Leaves distances up to `1 − soften` as they are, and comes to rest at 1 for `1 + soften`. On a
/// parabola the knee straightens at an even rate.
#[inline]
fn softened(distance: f64, soften: f64) -> f64 {
    if soften == 0.0 || distance <= 1.0 - soften {
        return distance;
    }
    let left = (1.0 + soften - distance).max(0.0);
    1.0 - left * left / (4.0 * soften)
}
