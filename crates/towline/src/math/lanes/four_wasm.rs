//! A quad in WebAssembly's vectors of two numbers, which the compiler does not find by itself.
#![allow(unsafe_code)]

use std::arch::wasm32::*;
use std::mem::transmute;
use std::ops::{Add, Div, Mul, Sub};

use super::{Lanes, Quad};

#[derive(Clone, Copy)]
pub(crate) struct Four([v128; 2]);

/// Runs an instruction on each half of its quads.
macro_rules! halves {
    ($instruction:ident($($quad:expr),*)) => {
        Four([$instruction($($quad.0[0]),*), $instruction($($quad.0[1]),*)])
    };
}

impl Four {
    #[inline(always)]
    pub(super) fn new(numbers: [f64; 4]) -> Self {
        // SAFETY: the sizes agree, and any bits are a vector. Built lane by lane, it would be four loads.
        Self(unsafe { transmute::<[f64; 4], [v128; 2]>(numbers) })
    }

    /// The lanes in which a comparison holds.
    #[inline(always)]
    fn lanes(self) -> Lanes {
        Lanes::from(i64x2_bitmask(self.0[0])) | Lanes::from(i64x2_bitmask(self.0[1])) << 2
    }
}

macro_rules! operations {
    ($($operation:ident $name:ident $instruction:ident,)*) => {$(
        impl $operation for Four {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                halves!($instruction(self, other))
            }
        }
    )*};
}
operations! { Add add f64x2_add, Sub sub f64x2_sub, Mul mul f64x2_mul, Div div f64x2_div, }

impl Quad for Four {
    #[inline(always)]
    fn with(self, numbers: [f64; 4]) -> Self {
        Self::new(numbers)
    }

    #[inline(always)]
    fn all(self, number: f64) -> Self {
        Self([f64x2_splat(number); 2])
    }

    #[inline(always)]
    fn numbers(self) -> [f64; 4] {
        // SAFETY: the sizes agree, and any bits are numbers.
        unsafe { transmute::<[v128; 2], [f64; 4]>(self.0) }
    }

    #[inline(always)]
    fn round(self) -> [f32; 4] {
        let Self([low, high]) = halves!(f32x4_demote_f64x2_zero(self));
        // SAFETY: as for `numbers`.
        unsafe { transmute::<v128, [f32; 4]>(i64x2_shuffle::<0, 2>(low, high)) }
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        halves!(f64x2_sqrt(self))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        halves!(f64x2_abs(self))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        halves!(f64x2_pmin(self, other))
    }

    #[inline(always)]
    fn lanes_at_most(self, limit: f64) -> Lanes {
        halves!(f64x2_le(self, self.all(limit))).lanes()
    }

    #[inline(always)]
    fn lanes_equal(self, other: Self) -> Lanes {
        halves!(f64x2_eq(self, other)).lanes()
    }

    #[inline(always)]
    fn but(self, lanes: Lanes, other: Self) -> Self {
        let bits = Self([u64x2(1, 2), u64x2(4, 8)]);
        let present = halves!(v128_and(Self([u64x2_splat(lanes.into()); 2]), bits));
        let chosen = halves!(i64x2_eq(present, bits));
        halves!(v128_bitselect(other, self, chosen))
    }

    #[inline(always)]
    fn if_below(self, limit: f64, below: Self, other: Self) -> Self {
        let is_below = halves!(f64x2_lt(self, self.all(limit)));
        halves!(v128_bitselect(below, other, is_below))
    }

    #[inline(always)]
    fn transpose([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        let (even, odd) = (i64x2_shuffle::<0, 2>, i64x2_shuffle::<1, 3>);
        [
            Self([even(a[0], b[0]), even(c[0], d[0])]),
            Self([odd(a[0], b[0]), odd(c[0], d[0])]),
            Self([even(a[1], b[1]), even(c[1], d[1])]),
            Self([odd(a[1], b[1]), odd(c[1], d[1])]),
        ]
    }
}
