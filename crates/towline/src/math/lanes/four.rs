//! A quad in plain Rust.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Sub};

use super::{Lanes, Quad};

#[derive(Clone, Copy)]
pub(crate) struct Four([f64; 4]);

impl Four {
    #[inline(always)]
    pub(super) fn new(numbers: [f64; 4]) -> Self {
        Self(numbers)
    }
}

macro_rules! lane_by_lane {
    ($($operation:ident $name:ident,)*) => {$(
        impl $operation for Four {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].$name(other.0[lane])))
            }
        }
    )*};
}
lane_by_lane! { Add add, Sub sub, Mul mul, Div div, }

#[inline(always)]
fn lanes_where(holds: impl Fn(usize) -> bool) -> Lanes {
    (0..4).fold(0, |lanes, lane| lanes | Lanes::from(holds(lane)) << lane)
}

impl Quad for Four {
    #[inline(always)]
    fn with(self, numbers: [f64; 4]) -> Self {
        Self(numbers)
    }

    #[inline(always)]
    fn numbers(self) -> [f64; 4] {
        self.0
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.map(f64::sqrt))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.map(f64::abs))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].min(other.0[lane])))
    }

    #[inline(always)]
    fn lanes_at_most(self, limit: f64) -> Lanes {
        lanes_where(|lane| self.0[lane] <= limit)
    }

    #[inline(always)]
    fn lanes_equal(self, other: Self) -> Lanes {
        lanes_where(|lane| self.0[lane] == other.0[lane])
    }

    #[inline(always)]
    fn but(self, lanes: Lanes, other: Self) -> Self {
        Self(from_fn(|lane| match lanes >> lane & 1 {
            0 => self.0[lane],
            _ => other.0[lane],
        }))
    }

    #[inline(always)]
    fn if_below(self, limit: f64, below: Self, other: Self) -> Self {
        Self(from_fn(|lane| match self.0[lane] < limit {
            true => below.0[lane],
            false => other.0[lane],
        }))
    }

    #[inline(always)]
    fn transpose(quads: [Self; 4]) -> [Self; 4] {
        from_fn(|lane| Self(from_fn(|quad| quads[quad].0[lane])))
    }
}
