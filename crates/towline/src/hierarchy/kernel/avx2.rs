//! The vector kernel: `Matrix::from_pose` and `Matrix::then`, a row at a time.
//!
//! It does their operations in their order, and none is fused, so the bits are the same.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{Composer, Worlds, compose_portably};
use crate::Pose;
use crate::hierarchy::nodes::Nodes;
use crate::math::Matrix;
use crate::store::Slot;

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 20;

/// Lane orders for `_mm256_permute4x64_pd`.
const YZX: i32 = 0b11_00_10_01;
const ZXY: i32 = 0b11_01_00_10;

/// Composes the slots, or returns false if this CPU has no AVX2.
pub(super) fn try_compose(composer: Composer<'_>, worlds: &mut Worlds<'_>, slots: &[Slot]) -> bool {
    let supported = is_x86_feature_detected!("avx2");
    if supported {
        let kernel = if composer.scattered {
            compose::<true>
        } else {
            compose::<false>
        };
        // SAFETY: the CPU has AVX2.
        unsafe { kernel(composer.nodes, worlds, slots) }
    }
    supported
}

#[target_feature(enable = "avx2")]
fn compose<const SCATTERED: bool>(nodes: &Nodes, worlds: &mut Worlds<'_>, slots: &[Slot]) {
    // With one length for all columns, one check covers a slot.
    let frames = &nodes.frames[..];
    let (locals, mut worlds) = (&nodes.locals[..frames.len()], worlds.first(frames.len()));
    let last = slots.len().saturating_sub(1);
    for (index, &slot) in slots.iter().enumerate() {
        let later = slots[last.min(index + AHEAD)];
        prefetch(locals.as_ptr().wrapping_add(later as usize));
        prefetch(worlds.address(later));
        if SCATTERED {
            prefetch(worlds.address(frames[later as usize].parent().unwrap_or(later)));
        }
        let frame = frames[slot as usize];
        if frame.has_matrix() {
            compose_with_matrix(nodes, &mut worlds.first(frames.len()), slot);
            continue;
        }
        let local = rows_of(&locals[slot as usize]);
        let rows = worlds
            .get(frame.index())
            .map_or(local, |parent| times(parent, local));
        for (row, value) in worlds.get_mut(slot).0.iter_mut().zip(rows) {
            // SAFETY: a row is four f64.
            unsafe { _mm256_storeu_pd(row.as_mut_ptr(), value) }
        }
    }
}

#[cold]
#[inline(never)]
fn compose_with_matrix(nodes: &Nodes, worlds: &mut Worlds<'_>, slot: Slot) {
    compose_portably(nodes, worlds, slot);
}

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
        position,
        rotation,
        scale,
    } = pose;
    let q = _mm256_setr_pd(rotation.x, rotation.y, rotation.z, rotation.w);
    let q2 = _mm256_add_pd(q, q);
    let squares = _mm256_mul_pd(q, q2);
    let others = _mm256_add_pd(
        _mm256_permute4x64_pd::<YZX>(squares),
        _mm256_permute4x64_pd::<ZXY>(squares),
    );
    let diagonal = _mm256_sub_pd(_mm256_set1_pd(1.0), others);
    // (xy, yz, zx) and (wz, wx, wy).
    let cross = _mm256_mul_pd(q, _mm256_permute4x64_pd::<YZX>(q2));
    let w = _mm256_mul_pd(_mm256_set1_pd(rotation.w), _mm256_permute4x64_pd::<ZXY>(q2));
    let plus = _mm256_add_pd(cross, w);
    let minus = _mm256_permute4x64_pd::<ZXY>(_mm256_sub_pd(cross, w));
    let scale = _mm256_setr_pd(scale.x, scale.y, scale.z, scale.z);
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
fn times(parent: &Matrix, [a, b, c]: [__m256d; 3]) -> [__m256d; 3] {
    let row = |p: &[f64; 4]| {
        let first_two = _mm256_add_pd(
            _mm256_mul_pd(_mm256_set1_pd(p[0]), a),
            _mm256_mul_pd(_mm256_set1_pd(p[1]), b),
        );
        let sum = _mm256_add_pd(first_two, _mm256_mul_pd(_mm256_set1_pd(p[2]), c));
        _mm256_blend_pd::<0b1000>(sum, _mm256_add_pd(sum, _mm256_set1_pd(p[3])))
    };
    [row(&parent.0[0]), row(&parent.0[1]), row(&parent.0[2])]
}
