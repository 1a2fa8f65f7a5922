//! The vector kernel: `Matrix::from_pose` and `Matrix::then`, a row at a time.
//!
//! It does their operations in their order, and none is fused, so the bits are the same.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::{offset_of, transmute};

use glam::DVec3;

use super::avx2_quad::Vector;
use super::quad::{PoseOf, Quad};
use super::{Arithmetic, Kernel, Rows};
use crate::Pose;
use crate::math::Channels;

/// Lane orders for `_mm256_permute4x64_pd`.
const YZX: i32 = 0b11_00_10_01;
const ZXY: i32 = 0b11_01_00_10;

/// Proof that this CPU has AVX2.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    #[inline]
    pub(super) fn chosen_by(kernel: Kernel) -> Option<Self> {
        (kernel == Kernel::Auto && is_x86_feature_detected!("avx2")).then_some(Self(()))
    }

    /// Compiles `work` for AVX2, so that the arithmetic can be inlined in it.
    #[inline]
    pub(super) fn run(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx2")]
        fn run(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the CPU has AVX2.
        unsafe { run(work) }
    }
}

impl Arithmetic for Avx2 {
    type Quad = Vector;

    #[inline(always)]
    fn quad(self, numbers: [f64; 4]) -> Vector {
        self.zeros().with(numbers)
    }

    #[inline(always)]
    fn side_by_side(self, poses: &[Pose; 4]) -> PoseOf<Vector> {
        self.pose_lanes(poses)
    }

    #[inline(always)]
    fn round_four(self, rows: [[Vector; 4]; 3]) -> [[f32; 16]; 4] {
        self.round_lanes(rows)
    }

    #[inline(always)]
    fn times(self, parent: &Rows, local: &Rows) -> Rows {
        // SAFETY: the CPU has AVX2, and a vector is four f64.
        unsafe {
            let local = transmute::<Rows, [__m256d; 3]>(*local);
            transmute::<[__m256d; 3], Rows>(times(parent, local))
        }
    }

    #[inline(always)]
    fn store(self, old: &mut Pose, new: &Pose) -> Channels {
        // SAFETY: the CPU has AVX2.
        unsafe { store(old, new) }
    }

    #[inline(always)]
    fn compose(self, parent: Option<&Rows>, local: &Pose) -> Rows {
        // SAFETY: the CPU has AVX2, and a vector is four f64.
        unsafe {
            let local = rows_of(local);
            transmute::<[__m256d; 3], Rows>(match parent {
                Some(parent) => times(parent, local),
                None => local,
            })
        }
    }

    #[inline(always)]
    fn round(self, world: &Rows, origin: DVec3) -> [f32; 16] {
        // SAFETY: the CPU has AVX2, and a vector is eight f32.
        unsafe { transmute::<[__m256; 2], [f32; 16]>(round(world, origin)) }
    }

    #[inline(always)]
    fn apart<W, T, R>(self, written: &mut W, read: &T, work: impl FnOnce(&mut W, &T) -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2")]
        fn run<W, T, R>(written: &mut W, read: &T, work: impl FnOnce(&mut W, &T) -> R) -> R {
            work(written, read)
        }
        // SAFETY: the CPU has AVX2.
        unsafe { run(written, read, work) }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn round([x, y, z]: &Rows, origin: DVec3) -> [__m256; 2] {
    let row = |&[a, b, c, d]: &[f64; 4], origin| {
        let origin = _mm256_setr_pd(0.0, 0.0, 0.0, origin);
        _mm256_cvtpd_ps(_mm256_sub_pd(_mm256_setr_pd(a, b, c, d), origin))
    };
    let (x, y, z) = (row(x, origin.x), row(y, origin.y), row(z, origin.z));
    let w = _mm_setr_ps(0.0, 0.0, 0.0, 1.0);
    let (xz, yw) = (_mm256_setr_m128(x, z), _mm256_setr_m128(y, w));
    // From (x0 y0 x1 y1, z0 w0 z1 w1) to two columns.
    let columns = |pairs| {
        _mm256_castpd_ps(_mm256_permute4x64_pd::<0b11_01_10_00>(_mm256_castps_pd(
            pairs,
        )))
    };
    [
        columns(_mm256_unpacklo_ps(xz, yw)),
        columns(_mm256_unpackhi_ps(xz, yw)),
    ]
}

/// For each four of a pose's ten numbers, the channels that have changed if these lanes have.
const CHANGED: [[Channels; 16]; 3] = {
    let (mut table, mut lanes) = ([[Channels::NONE; 16]; 3], 0);
    while lanes < 16 {
        table[0][lanes] = Channels::new(lanes & 0b0111 != 0, lanes & 0b1000 != 0, false);
        table[1][lanes] = Channels::new(false, lanes & 0b0111 != 0, lanes & 0b1000 != 0);
        table[2][lanes] = Channels::new(false, false, lanes != 0);
        lanes += 1;
    }
    table
};

#[inline]
#[target_feature(enable = "avx2")]
fn four_from<const FIRST: usize>(pose: &Pose) -> __m256d {
    const { assert!(FIRST + 4 <= 10) };
    // SAFETY: a `Pose` is `repr(C)` and holds ten f64, as asserted below.
    unsafe { _mm256_loadu_pd(std::ptr::from_ref(pose).cast::<f64>().add(FIRST)) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn store(old: &mut Pose, new: &Pose) -> Channels {
    let last_two = |pose: &Pose| _mm_setr_pd(pose.scale.y, pose.scale.z);
    let (first, second, last) = (four_from::<0>(new), four_from::<4>(new), last_two(new));
    let differ = |new, old| _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_NEQ_UQ>(new, old));
    let channels = CHANGED[0][differ(first, four_from::<0>(old)) as usize % 16]
        | CHANGED[1][differ(second, four_from::<4>(old)) as usize % 16]
        | CHANGED[2][_mm_movemask_pd(_mm_cmpneq_pd(last, last_two(old))) as usize % 16];
    if channels != Channels::NONE {
        let numbers = std::ptr::from_mut(old).cast::<f64>();
        // SAFETY: as in `four_from`.
        unsafe {
            _mm256_storeu_pd(numbers, first);
            _mm256_storeu_pd(numbers.add(4), second);
            _mm_storeu_pd(numbers.add(8), last);
        }
    }
    channels
}

const _: () = assert!(
    size_of::<Pose>() == 80 && offset_of!(Pose, rotation) == 24 && offset_of!(Pose, scale) == 56
);

/// Asks for the one or two cache lines at which a value starts. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(value: *const T) {
    let start = value.cast::<i8>();
    // SAFETY: every x86-64 CPU has SSE, and a prefetch cannot fault.
    unsafe {
        _mm_prefetch::<_MM_HINT_T0>(start);
        if size_of::<T>() > 64 {
            _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(64));
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn rows_of(pose: &Pose) -> [__m256d; 3] {
    let Pose {
        position, rotation, ..
    } = pose;
    let q = four_from::<3>(pose);
    let (next, last) = (
        _mm256_permute4x64_pd::<YZX>(q),
        _mm256_permute4x64_pd::<ZXY>(q),
    );
    let twice = |part| _mm256_add_pd(part, part);
    let (q2, next2, last2) = (twice(q), twice(next), twice(last));
    let w = _mm256_set1_pd(rotation.w);
    let others = _mm256_add_pd(_mm256_mul_pd(next, next2), _mm256_mul_pd(last, last2));
    let diagonal = _mm256_sub_pd(_mm256_set1_pd(1.0), others);
    // (xy + wz, yz + wx, zx + wy) and (zx − wy, xy − wz, yz − wx).
    let plus = _mm256_add_pd(_mm256_mul_pd(q, next2), _mm256_mul_pd(w, last2));
    let minus = _mm256_sub_pd(_mm256_mul_pd(last, q2), _mm256_mul_pd(w, next2));
    let scale = _mm256_permute4x64_pd::<0b11_11_10_01>(four_from::<6>(pose));
    let row = |x, y, z, position| {
        let turned = _mm256_blend_pd::<0b0100>(_mm256_blend_pd::<0b0010>(x, y), z);
        _mm256_blend_pd::<0b1000>(_mm256_mul_pd(turned, scale), _mm256_set1_pd(position))
    };
    [
        row(diagonal, minus, plus, position.x),
        row(plus, diagonal, minus, position.y),
        row(minus, plus, diagonal, position.z),
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
fn times(parent: &Rows, [a, b, c]: [__m256d; 3]) -> [__m256d; 3] {
    let row = |p: &[f64; 4]| {
        // Left to itself the compiler loads this one in two steps, which every child then waits for.
        // SAFETY: it reads through a reference.
        let second = unsafe { std::ptr::from_ref(&p[1]).read_volatile() };
        let first_two = _mm256_add_pd(
            _mm256_mul_pd(_mm256_set1_pd(p[0]), a),
            _mm256_mul_pd(_mm256_set1_pd(second), b),
        );
        let sum = _mm256_add_pd(first_two, _mm256_mul_pd(_mm256_set1_pd(p[2]), c));
        _mm256_blend_pd::<0b1000>(sum, _mm256_add_pd(sum, _mm256_set1_pd(p[3])))
    };
    [row(&parent[0]), row(&parent[1]), row(&parent[2])]
}
