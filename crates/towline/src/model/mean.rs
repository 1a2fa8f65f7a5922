//! The weighted means of what several clips give a bone.

use glam::{DQuat, DVec3};

use super::blend::without_negative_zeros;
use super::layers::Keyed;
use super::track::Span;
use super::{Bone, Channel, Track};
use crate::Pose;
use crate::math::{self, Turn, unit_or};
use crate::store::Bits;

trait Mix: Copy {
    /// With `via`, rotations go the way round that it is on.
    fn mix(self, other: Self, fraction: f64, via: Option<DQuat>) -> Self;
}

impl Mix for DVec3 {
    #[inline(always)]
    fn mix(self, other: Self, fraction: f64, _: Option<DQuat>) -> Self {
        self + (other - self) * fraction
    }
}

impl Mix for DQuat {
    #[inline(always)]
    fn mix(self, other: Self, fraction: f64, via: Option<DQuat>) -> Self {
        let mixed = match via {
            Some(via) => math::slerp_via(via, self, other, fraction),
            None => math::slerp(self, other, fraction),
        };
        unit_or(mixed, self)
    }
}

/// A running weighted mean. The first value is taken as it is, so one clip alone is exact.
#[derive(Clone, Copy)]
struct Mean<T> {
    value: T,
    weight: f64,
}

impl<T: Mix> Mean<T> {
    /// Weights that miss 1 by less than this, as a cross-fade's do by rounding, count as 1.
    const SLACK: f64 = 1e-12;

    const fn none(value: T) -> Self {
        Self { value, weight: 0.0 }
    }

    /// Counts the value in. Unless it is the first, the caller must mix it in by the fraction returned.
    #[inline(always)]
    fn weigh(&mut self, value: T, weight: f64) -> Option<f64> {
        if self.weight == 0.0 {
            *self = Self { value, weight };
            return None;
        }
        self.weight += weight;
        Some(weight / self.weight)
    }

    #[inline(always)]
    fn add(&mut self, value: T, weight: f64, via: Option<DQuat>) {
        if let Some(fraction) = self.weigh(value, weight) {
            self.value = self.value.mix(value, fraction, via);
        }
    }

    #[inline(always)]
    fn over(&self, below: T, via: Option<DQuat>) -> T {
        if self.weight >= 1.0 - Self::SLACK {
            self.value
        } else if self.weight == 0.0 {
            below
        } else {
            below.mix(self.value, self.weight, via)
        }
    }
}

/// One bone's means.
#[derive(Clone, Copy)]
pub(super) struct Means {
    position: Mean<DVec3>,
    rotation: Mean<DQuat>,
    scale: Mean<DVec3>,
}

impl Means {
    pub(super) const NONE: Self = Self {
        position: Mean::none(DVec3::ZERO),
        rotation: Mean::none(DQuat::from_array([0.0; 4])),
        scale: Mean::none(DVec3::ZERO),
    };

    #[inline(always)]
    pub(super) fn add(&mut self, track: &Track, span: Span, weight: f64) {
        match track.channel() {
            Channel::Position => self.position.add(track.vector(span), weight, None),
            Channel::Rotation => self.rotation.add(track.rotation(span), weight, None),
            Channel::Scale => self.scale.add(track.vector(span), weight, None),
        }
    }

    pub(super) fn add_keyed(&mut self, keyed: &Keyed, weight: f64, via: Option<DQuat>) {
        keyed
            .position
            .inspect(|&position| self.position.add(position, weight, None));
        keyed
            .rotation
            .inspect(|&rotation| self.rotation.add(rotation, weight, via));
        keyed
            .scale
            .inspect(|&scale| self.scale.add(scale, weight, None));
    }

    /// The means, in which `below` makes up any weight short of 1. `None` if nothing was added.
    #[inline(always)]
    pub(super) fn over(&self, below: Pose, via: Option<DQuat>) -> Option<Pose> {
        if self.position.weight + self.rotation.weight + self.scale.weight == 0.0 {
            return None;
        }
        Some(without_negative_zeros(Pose {
            position: self.position.over(below.position, None),
            rotation: self.rotation.over(below.rotation, via),
            scale: self.scale.over(below.scale, None),
        }))
    }
}

/// How many bones are blended together, on the stack.
pub(super) const GROUP: usize = 32;

/// The means of several bones, whose rotations are mixed together at the end of each clip.
pub(super) struct Group {
    bones: [Means; GROUP],
    /// For each bone, the rotation that is still to be mixed in, and by what fraction.
    waiting: [(DQuat, f64); GROUP],
    is_waiting: u64,
}

impl Group {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            bones: [Means::NONE; GROUP],
            waiting: [(DQuat::from_array([0.0; 4]), 0.0); GROUP],
            is_waiting: 0,
        }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, index: usize, track: &Track, span: Span, weight: f64) {
        let means = &mut self.bones[index];
        if track.channel() != Channel::Rotation {
            return means.add(track, span, weight);
        }
        let rotation = track.rotation(span);
        if let Some(fraction) = means.rotation.weigh(rotation, weight) {
            self.waiting[index] = (rotation, fraction);
            self.is_waiting |= 1 << index;
        }
    }

    /// `Mix::mix` for every waiting rotation, a step at a time.
    pub(super) fn finish_turns(&mut self) {
        let waiting = std::mem::take(&mut self.is_waiting);
        if waiting == 0 {
            return;
        }
        let indices = || Bits::slots(0, waiting).map(|index| index as usize % GROUP);
        let (mut turns, mut angles, mut parts) = ([None; GROUP], [0.0; GROUP], [(0.0, 0.0); GROUP]);
        for i in indices() {
            turns[i] = Turn::between(self.bones[i].rotation.value, self.waiting[i].0);
        }
        for i in indices() {
            angles[i] = turns[i].as_ref().map_or(0.0, Turn::half_angle) * self.waiting[i].1;
        }
        for i in indices() {
            parts[i] = math::sin_cos(angles[i]);
        }
        for i in indices() {
            let from = &mut self.bones[i].rotation.value;
            let mixed = turns[i]
                .as_ref()
                .map_or(*from, |turn| *from * turn.part(parts[i]));
            *from = unit_or(mixed, *from);
        }
    }

    #[inline(always)]
    pub(super) fn pose(&self, index: usize, bone: &Bone) -> Option<Pose> {
        self.bones[index].over(bone.rest(), None)
    }
}
