//! Composing and exporting a whole word of slots, four at a time as far as that goes.

use glam::DVec3;

use crate::Pose;
use crate::hierarchy::fetch_all;
use crate::hierarchy::kernel::{Arithmetic, Quad, Rows, matrices_of, under_one};
use crate::hierarchy::nodes::Frame;

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 32;

/// A word's share of an export.
pub(super) type Out<'a> = Option<(&'a mut [[f32; 16]; 64], DVec3)>;

#[inline(always)]
fn store<Q: Quad>(rows: [[Q; 4]; 3], matrices: &mut [Rows; 4]) {
    for (row, entries) in rows.into_iter().enumerate() {
        for (matrix, entries) in matrices.iter_mut().zip(Q::transpose(entries)) {
            matrix[row] = entries.numbers();
        }
    }
}

#[inline(always)]
fn export<A: Arithmetic>(
    arithmetic: A,
    mut rows: [[A::Quad; 4]; 3],
    four: usize,
    out: &mut Out<'_>,
) {
    if let Some((out, origin)) = out {
        for (row, origin) in rows.iter_mut().zip(origin.to_array()) {
            row[3] = row[3] - row[3].all(origin);
        }
        out.as_chunks_mut().0[four] = arithmetic.round_four(rows);
    }
}

#[inline(always)]
pub(super) fn compose_roots(
    arithmetic: impl Arithmetic,
    locals: &[Pose; 64],
    worlds: &mut [Rows; 64],
    mut out: Out<'_>,
) {
    let fours = locals.as_chunks().0.iter().zip(worlds.as_chunks_mut().0);
    for (four, (poses, worlds)) in fours.enumerate() {
        let rows = matrices_of(arithmetic.side_by_side(poses));
        store(rows, worlds);
        export(arithmetic, rows, four, &mut out);
    }
}

/// Composes the last 64 of `worlds`, which start at slot `first`. `outer` gives the parents that
/// are not before their children in it.
#[inline(always)]
pub(super) fn compose<'a>(
    arithmetic: impl Arithmetic,
    (first, frames, locals): (u32, &[Frame; 64], &[Pose; 64]),
    outer: impl Fn(Frame) -> Option<&'a Rows>,
    worlds: &mut [Rows],
    mut out: Out<'_>,
) {
    let (start, mut matrices) = (worlds.len() - 64, [[[0.0; 4]; 3]; 4]);
    let fours = locals.as_chunks().0.iter().zip(frames.as_chunks::<4>().0);
    for (four, (poses, frames)) in fours.enumerate() {
        fetch_all(std::ptr::from_ref(poses).wrapping_add(AHEAD / 4));
        let rows = matrices_of(arithmetic.side_by_side(poses));
        if *frames == [frames[0]; 4]
            && let (earlier, own) = worlds.split_at_mut(start + 4 * four)
            && let Some(own) = own.first_chunk_mut()
            && let Some(parent) =
                (earlier.get(frames[0].plain_from(first) as usize)).or_else(|| outer(frames[0]))
        {
            let rows = under_one(parent, rows);
            store(rows, own);
            export(arithmetic, rows, four, &mut out);
            continue;
        }
        store(rows, &mut matrices);
        for (bit, (&frame, local)) in (4 * four..).zip(frames.iter().zip(&matrices)) {
            let (own, parent) = (start + bit, frame.plain_from(first) as usize);
            let world = if parent < own {
                arithmetic.times(&worlds[parent], local)
            } else if let Some(parent) = outer(frame) {
                arithmetic.times(parent, local)
            } else {
                *local
            };
            worlds[own] = world;
            if let Some((out, origin)) = &mut out {
                out[bit % 64] = arithmetic.round(&world, *origin);
            }
        }
    }
}
