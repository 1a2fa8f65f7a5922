//! Composing and exporting a whole word of slots, four at a time as far as that goes.

use glam::DVec3;

use super::trunk::Trunk;
use crate::Pose;
use crate::hierarchy::fetch_all;
use crate::hierarchy::nodes::Frame;
use crate::math::lanes::{Arithmetic, PoseOf, Quad, Rows, matrices_of, under_one};
use crate::store::Slot;

/// How many fours ahead memory is asked for.
const AHEAD: usize = 8;

/// Where a word's local poses come from.
pub(super) trait Locals {
    fn four<A: Arithmetic>(&mut self, arithmetic: A, four: usize) -> PoseOf<A::Quad>;
}

impl Locals for &[Pose; 64] {
    #[inline(always)]
    fn four<A: Arithmetic>(&mut self, arithmetic: A, four: usize) -> PoseOf<A::Quad> {
        let poses = &self.as_chunks().0[four];
        fetch_all(std::ptr::from_ref(poses).wrapping_add(AHEAD));
        arithmetic.side_by_side(poses)
    }
}

/// A full word in which no node waits. Those that have not moved get the bits that they had.
pub(super) struct Dense<'a> {
    pub(super) frames: &'a [Frame; 64],
    /// The strip's, from slot `first` to the end of the word.
    pub(super) worlds: &'a mut [Rows],
    pub(super) first: Slot,
    /// `None` if all are roots.
    pub(super) trunk: Option<&'a Trunk>,
    pub(super) export: Option<(&'a mut [[f32; 16]; 64], DVec3)>,
    /// `Runs::lengths` for each four, if it exports and they are known.
    pub(super) runs: &'a [[u16; 4]],
}

#[inline(always)]
fn store<Q: Quad>(rows: [[Q; 4]; 3], matrices: &mut [Rows; 4]) {
    for (row, entries) in rows.into_iter().enumerate() {
        for (matrix, entries) in matrices.iter_mut().zip(Q::transpose(entries)) {
            matrix[row] = entries.numbers();
        }
    }
}

impl Dense<'_> {
    /// Composes the word, and returns the leaves that it has exported without storing their matrices.
    #[inline(always)]
    pub(super) fn compose(mut self, arithmetic: impl Arithmetic, locals: &mut impl Locals) -> u64 {
        let (mut unstored, start) = (0, self.worlds.len() - 64);
        let Some(trunk) = self.trunk else {
            for four in 0..16 {
                let rows = matrices_of(locals.four(arithmetic, four));
                self.put(arithmetic, rows, four, &mut unstored);
            }
            return unstored;
        };
        let mut matrices = [[[0.0; 4]; 3]; 4];
        for (four, frames) in self.frames.as_chunks::<4>().0.iter().enumerate() {
            let (rows, own) = (matrices_of(locals.four(arithmetic, four)), start + 4 * four);
            if *frames == [frames[0]; 4]
                && let Some(parent) = parent_of(frames[0], &self.worlds[..own], self.first, trunk)
            {
                let rows = under_one(parent, rows);
                self.put(arithmetic, rows, four, &mut unstored);
                continue;
            }
            self.fetch(four, true);
            // One by one, because each of the four may be the parent of the next.
            store(rows, &mut matrices);
            for (lane, (&frame, local)) in frames.iter().zip(&matrices).enumerate() {
                let world = match parent_of(frame, &self.worlds[..own + lane], self.first, trunk) {
                    Some(parent) => arithmetic.times(parent, local),
                    None => *local,
                };
                self.worlds[own + lane] = world;
                if let Some((out, origin)) = &mut self.export {
                    out[4 * four + lane] = arithmetic.round(&world, *origin);
                }
            }
        }
        unstored
    }

    #[inline(always)]
    fn put<A: Arithmetic>(
        &mut self,
        arithmetic: A,
        mut rows: [[A::Quad; 4]; 3],
        four: usize,
        unstored: &mut u64,
    ) {
        let are_leaves = self.runs.get(four) == Some(&[1; 4]);
        self.fetch(four, !are_leaves);
        if are_leaves {
            *unstored |= 0b1111 << (4 * four);
        } else if let Some(worlds) = self.worlds.last_chunk_mut::<64>() {
            store(rows, &mut worlds.as_chunks_mut().0[four]);
        }
        if let Some((out, origin)) = &mut self.export {
            for (row, origin) in rows.iter_mut().zip(origin.to_array()) {
                row[3] = row[3] - row[3].all(origin);
            }
            out.as_chunks_mut().0[four] = arithmetic.round_four(rows);
        }
    }

    #[inline(always)]
    fn fetch(&self, four: usize, stores: bool) {
        if stores {
            let word = self.worlds.as_ptr_range().end.wrapping_sub(64);
            fetch_all(word.cast::<[Rows; 4]>().wrapping_add(four + AHEAD));
        }
        if let Some((out, _)) = &self.export {
            fetch_all(
                out.as_ptr()
                    .cast::<[[f32; 16]; 4]>()
                    .wrapping_add(four + AHEAD),
            );
        }
    }
}

/// The parent's world matrix, from those that lie `before` the node in its strip or from the trunk.
#[inline(always)]
pub(super) fn parent_of<'a>(
    frame: Frame,
    before: &'a [Rows],
    first: Slot,
    trunk: &'a Trunk,
) -> Option<&'a Rows> {
    match before.get(frame.plain_from(first) as usize) {
        Some(parent) => Some(parent),
        None => trunk.world(frame.parent()?),
    }
}
