//! The weighted means of what several clips give a bone.

use glam::{DQuat, DVec3};

use super::blend::without_negative_zeros;
use super::layers::Keyed;
use super::track::Span;
use super::{Channel, Track};
use crate::Pose;
use crate::math::{self, unit_or};

/// Weights from here on count as 1, which a cross-fade's miss by rounding.
pub(super) const FULL: f64 = 1.0 - 1e-12;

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
    const fn none(value: T) -> Self {
        Self { value, weight: 0.0 }
    }

    #[inline(always)]
    fn add(&mut self, value: T, weight: f64, via: Option<DQuat>) {
        if self.weight == 0.0 {
            *self = Self { value, weight };
        } else {
            self.weight += weight;
            self.value = self.value.mix(value, weight / self.weight, via);
        }
    }

    #[inline(always)]
    fn over(&self, below: T, via: Option<DQuat>) -> T {
        if self.weight >= FULL {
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
