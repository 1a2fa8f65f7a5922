//! The vector kernel: `Matrix::from_pose` and `Matrix::then`, a row at a time.
//!
//! It does their operations in their order, and none is fused, so the bits are the same.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::offset_of;

use super::{Composer, Kernel, Worlds, compose_portably};
use crate::Pose;
use crate::hierarchy::changes::Channels;
use crate::hierarchy::nodes::Nodes;
use crate::math::{Matrix, UNIT_TOLERANCE};
use crate::store::Slot;

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 20;

/// Lane orders for `_mm256_permute4x64_pd`.
const YZX: i32 = 0b11_00_10_01;
const ZXY: i32 = 0b11_01_00_10;

/// Proof that this CPU has AVX2.
#[derive(Clone, Copy)]
pub(in crate::hierarchy) struct Avx2(());

impl Avx2 {
    #[inline]
    pub(in crate::hierarchy) fn chosen_by(kernel: Kernel) -> Option<Self> {
        (kernel == Kernel::Auto && is_x86_feature_detected!("avx2")).then_some(Self(()))
    }

    pub(super) fn compose(self, composer: Composer<'_>, worlds: &mut Worlds<'_>, slots: &[Slot]) {
        let is_run = matches!(slots, [first, .., last] if first.abs_diff(*last) as usize <= slots.len() * 5 / 2);
        let kernel = match (composer.scattered, is_run) {
            (true, _) => compose::<true, true>,
            (false, true) => compose::<false, false>,
            (false, false) => compose::<true, false>,
        };
        // SAFETY: the CPU has AVX2.
        unsafe { kernel(composer.nodes, worlds, slots) }
    }

    /// Compiles `work` for AVX2, so that `store_plain` can be inlined in it.
    #[inline]
    pub(in crate::hierarchy) fn run(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx2")]
        fn run(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the CPU has AVX2.
        unsafe { run(work) }
    }

    /// `Channels::store_plain`.
    #[inline(always)]
    pub(in crate::hierarchy) fn store_plain(self, old: &mut Pose, new: &Pose) -> Option<Channels> {
        // SAFETY: the CPU has AVX2.
        unsafe { store_plain(old, new) }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn store_plain(old: &mut Pose, new: &Pose) -> Option<Channels> {
    // Three overlapping runs of the ten numbers, each of which is one load.
    let runs = |&Pose {
                    position: p,
                    rotation: q,
                    scale: s,
                }: &Pose| {
        [
            _mm256_setr_pd(p.x, p.y, p.z, q.x),
            _mm256_setr_pd(q.x, q.y, q.z, q.w),
            _mm256_setr_pd(q.w, s.x, s.y, s.z),
        ]
    };
    let ([position, rotation, scale], was, zero) = (runs(new), runs(old), _mm256_setzero_pd());

    // Only a number that is not finite survives being multiplied by zero.
    let sizes = _mm256_blend_pd::<0b0001>(scale, _mm256_set1_pd(1.0));
    let sizes = _mm256_add_pd(_mm256_mul_pd(_mm256_add_pd(position, sizes), zero), sizes);
    let squares = _mm256_mul_pd(rotation, rotation);
    let halves = _mm_add_pd(
        _mm256_castpd256_pd128(squares),
        _mm256_extractf128_pd::<1>(squares),
    );
    let length_squared = _mm_cvtsd_f64(halves) + _mm_cvtsd_f64(_mm_unpackhi_pd(halves, halves));
    let is_plain = _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_GT_OQ>(sizes, zero)) == 0b1111
        && (length_squared - 1.0).abs() <= UNIT_TOLERANCE;
    if !is_plain {
        return None;
    }

    let differs =
        |a, b, lanes: i32| _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_NEQ_UQ>(a, b)) & lanes != 0;
    let channels = Channels::new(
        differs(position, was[0], 0b0111),
        differs(rotation, was[1], 0b1111),
        differs(scale, was[2], 0b1110),
    );
    if channels != Channels::NONE {
        let numbers = std::ptr::from_mut(old).cast::<f64>();
        // SAFETY: a `Pose` is `repr(C)` and holds these ten f64 in this order, as asserted below.
        unsafe {
            _mm256_storeu_pd(numbers, position);
            _mm256_storeu_pd(numbers.add(3), rotation);
            _mm256_storeu_pd(numbers.add(6), scale);
        }
    }
    Some(channels)
}

const _: () = assert!(
    size_of::<Pose>() == 80 && offset_of!(Pose, rotation) == 24 && offset_of!(Pose, scale) == 56
);

/// It prefetches the slots further down the list if they are `APART`, and otherwise those further on in memory.
#[target_feature(enable = "avx2")]
fn compose<const APART: bool, const SCATTERED: bool>(
    nodes: &Nodes,
    worlds: &mut Worlds<'_>,
    slots: &[Slot],
) {
    // With one length for all columns, one check covers a slot.
    let frames = &nodes.frames[..];
    let (locals, mut worlds) = (&nodes.locals[..frames.len()], worlds.first(frames.len()));
    let last = slots.len().saturating_sub(1);
    for (index, &slot) in slots.iter().enumerate() {
        let later = if APART {
            slots[last.min(index + AHEAD)]
        } else {
            slot
        } as usize;
        let ahead = if APART { later } else { later + AHEAD };
        prefetch(locals.as_ptr().wrapping_add(ahead));
        prefetch(worlds.address(ahead));
        if SCATTERED {
            prefetch(
                worlds.address(
                    frames[later]
                        .parent()
                        .map_or(later, |parent| parent as usize),
                ),
            );
        }
        let frame = frames[slot as usize];
        if frame.is_special() {
            compose_special(nodes, &mut worlds.first(frames.len()), slot);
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
fn compose_special(nodes: &Nodes, worlds: &mut Worlds<'_>, slot: Slot) {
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
