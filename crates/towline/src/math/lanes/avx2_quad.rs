//! A quad in one AVX2 register.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{Add, Div, Mul, Sub};

use super::avx2::Avx2;
use super::quad::{Lanes, PoseOf, Quad};
use crate::Pose;

/// There is one only if the CPU has AVX2.
#[derive(Clone, Copy)]
pub(crate) struct Vector(__m256d);

/// Runs vector instructions in a function that has been given a `Vector` or an `Avx2`.
macro_rules! avx2 {
    ($work:expr) => {
        // SAFETY: either of them proves that the CPU has AVX2. A transmute is between plain numbers.
        unsafe { $work }
    };
}

macro_rules! operations {
    ($($operation:ident $name:ident $instruction:ident,)*) => {$(
        impl $operation for Vector {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(avx2!($instruction(self.0, other.0)))
            }
        }
    )*};
}
operations! {
    Add add _mm256_add_pd,
    Sub sub _mm256_sub_pd,
    Mul mul _mm256_mul_pd,
    Div div _mm256_div_pd,
}

impl Quad for Vector {
    #[inline(always)]
    fn with(self, numbers: [f64; 4]) -> Self {
        Self(avx2!(transmute::<[f64; 4], __m256d>(numbers)))
    }

    #[inline(always)]
    fn numbers(self) -> [f64; 4] {
        avx2!(transmute::<__m256d, [f64; 4]>(self.0))
    }

    #[inline(always)]
    fn round(self) -> [f32; 4] {
        avx2!(transmute::<__m128, [f32; 4]>(_mm256_cvtpd_ps(self.0)))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(avx2!(_mm256_sqrt_pd(self.0)))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(avx2!(_mm256_andnot_pd(_mm256_set1_pd(-0.0), self.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(avx2!(_mm256_min_pd(self.0, other.0)))
    }

    #[inline(always)]
    fn lanes_at_most(self, limit: f64) -> Lanes {
        avx2!(_mm256_movemask_pd(_mm256_cmp_pd::<_CMP_LE_OQ>(
            self.0,
            _mm256_set1_pd(limit)
        ))) as Lanes
    }

    #[inline(always)]
    fn lanes_equal(self, other: Self) -> Lanes {
        avx2!(_mm256_movemask_pd(_mm256_cmp_pd::<_CMP_EQ_OQ>(
            self.0, other.0
        ))) as Lanes
    }

    #[inline(always)]
    fn but(self, lanes: Lanes, other: Self) -> Self {
        Self(avx2!({
            // A blend looks at each lane's top bit.
            let shifts = _mm256_setr_epi64x(63, 62, 61, 60);
            let tops = _mm256_sllv_epi64(_mm256_set1_epi64x(lanes.into()), shifts);
            _mm256_blendv_pd(self.0, other.0, _mm256_castsi256_pd(tops))
        }))
    }

    #[inline(always)]
    fn if_below(self, limit: f64, below: Self, other: Self) -> Self {
        Self(avx2!({
            let is_below = _mm256_cmp_pd::<_CMP_LT_OQ>(self.0, _mm256_set1_pd(limit));
            _mm256_blendv_pd(other.0, below.0, is_below)
        }))
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        avx2!({
            let (even_ab, odd_ab) = (_mm256_unpacklo_pd(a.0, b.0), _mm256_unpackhi_pd(a.0, b.0));
            let (even_cd, odd_cd) = (_mm256_unpacklo_pd(c.0, d.0), _mm256_unpackhi_pd(c.0, d.0));
            [
                Self(_mm256_permute2f128_pd::<0x20>(even_ab, even_cd)),
                Self(_mm256_permute2f128_pd::<0x20>(odd_ab, odd_cd)),
                Self(_mm256_permute2f128_pd::<0x31>(even_ab, even_cd)),
                Self(_mm256_permute2f128_pd::<0x31>(odd_ab, odd_cd)),
            ]
        })
    }
}

impl Avx2 {
    #[inline(always)]
    pub(super) fn zeros(self) -> Vector {
        Vector(avx2!(_mm256_setzero_pd()))
    }

    #[inline(always)]
    pub(super) fn pose_lanes(self, poses: &[Pose; 4]) -> PoseOf<Vector> {
        // SAFETY: a `Pose` is `repr(C)` and holds ten f64, which is asserted beside `store`.
        let [a, b, c, d] = unsafe { &*std::ptr::from_ref(poses).cast::<[[[f64; 2]; 5]; 4]>() };
        let mut numbers = [self.zeros(); 10];
        for pair in 0..5 {
            // SAFETY: the CPU has AVX2, and each half is read from two f64.
            unsafe {
                let ac = _mm256_loadu2_m128d(c[pair].as_ptr(), a[pair].as_ptr());
                let bd = _mm256_loadu2_m128d(d[pair].as_ptr(), b[pair].as_ptr());
                numbers[2 * pair] = Vector(_mm256_unpacklo_pd(ac, bd));
                numbers[2 * pair + 1] = Vector(_mm256_unpackhi_pd(ac, bd));
            }
        }
        numbers
    }

    /// Four matrices as column-major f32.
    #[inline(always)]
    pub(super) fn round_lanes(self, [x, y, z]: [[Vector; 4]; 3]) -> [[f32; 16]; 4] {
        avx2!({
            let mut halves = [[_mm256_setzero_ps(); 2]; 4];
            for half in 0..2 {
                let mut rows = [_mm256_setr_m128(_mm_setzero_ps(), _mm_set1_ps(half as f32)); 4];
                for (row, entries) in [(0, x), (1, y), (2, z)] {
                    let (left, right) = (entries[2 * half].0, entries[2 * half + 1].0);
                    rows[row] = _mm256_setr_m128(_mm256_cvtpd_ps(left), _mm256_cvtpd_ps(right));
                }
                let [x, y, z, w] = rows;
                let (low_xy, low_zw) = (_mm256_unpacklo_ps(x, y), _mm256_unpacklo_ps(z, w));
                let (high_xy, high_zw) = (_mm256_unpackhi_ps(x, y), _mm256_unpackhi_ps(z, w));
                halves[0][half] = _mm256_shuffle_ps::<0x44>(low_xy, low_zw);
                halves[1][half] = _mm256_shuffle_ps::<0xee>(low_xy, low_zw);
                halves[2][half] = _mm256_shuffle_ps::<0x44>(high_xy, high_zw);
                halves[3][half] = _mm256_shuffle_ps::<0xee>(high_xy, high_zw);
            }
            transmute::<[[__m256; 2]; 4], [[f32; 16]; 4]>(halves)
        })
    }
}
