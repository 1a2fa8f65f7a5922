//! What is done to one node, in plain Rust. The vector kernel has the same calls.

use std::array::from_fn;

use glam::{DQuat, DVec3};

use super::Kernel;
use super::four::Four;
use super::quad::{PoseOf, Quad};
use crate::Pose;
use crate::math::{Channels, Matrix};

/// A matrix as the world column holds it.
pub(crate) type Rows = [[f64; 4]; 3];

pub(crate) trait Arithmetic: Copy {
    type Quad: Quad;

    fn quad(self, numbers: [f64; 4]) -> Self::Quad;

    /// Four poses, one to a lane.
    fn side_by_side(self, poses: &[Pose; 4]) -> PoseOf<Self::Quad>;

    /// The inverse of `side_by_side`.
    #[inline(always)]
    fn one_by_one(self, [a, b, c, d, e, f, g, h, i, j]: PoseOf<Self::Quad>, poses: &mut [Pose; 4]) {
        let (first, second) = (Quad::transpose([a, b, c, d]), Quad::transpose([e, f, g, h]));
        for (lane, pose) in poses.iter_mut().enumerate() {
            let ([px, py, pz, x], [y, z, w, sx]) = (first[lane].numbers(), second[lane].numbers());
            let scale = [sx, i.numbers()[lane], j.numbers()[lane]];
            *pose = Pose::new([px, py, pz], DQuat::from_xyzw(x, y, z, w), scale);
        }
    }

    /// Four matrices, one to a lane, as column-major f32.
    fn round_four(self, rows: [[Self::Quad; 4]; 3]) -> [[f32; 16]; 4];

    /// `Matrix::then`.
    fn times(self, parent: &Rows, local: &Rows) -> Rows;

    /// `Channels::store`.
    fn store(self, old: &mut Pose, new: &Pose) -> Channels;

    /// The world matrix of a node that is not special.
    fn compose(self, parent: Option<&Rows>, local: &Pose) -> Rows;

    /// The matrix as column-major f32, with its position taken from `origin`.
    fn round(self, world: &Rows, origin: DVec3) -> [f32; 16];

    /// Compiles `work` as a function of its own, whose arguments tell the compiler that `written`
    /// overlaps nothing else. What a loop reads of `read` can then stay in registers.
    fn apart<W, T, R>(self, written: &mut W, read: &T, work: impl FnOnce(&mut W, &T) -> R) -> R {
        work(written, read)
    }
}

/// A loop that is compiled once for each kernel. `by` and all that it calls must be inlined.
pub(crate) trait Work {
    fn by(self, arithmetic: impl Arithmetic);
}

impl Kernel {
    #[inline]
    pub(crate) fn work(self, work: impl Work) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = super::avx2::Avx2::chosen_by(self) {
            return avx2.run(
                #[inline(always)]
                || work.by(avx2),
            );
        }
        work.by(Portable);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Arithmetic for Portable {
    type Quad = Four;

    #[inline(always)]
    fn quad(self, numbers: [f64; 4]) -> Four {
        Four::new(numbers)
    }

    #[inline(always)]
    fn side_by_side(self, poses: &[Pose; 4]) -> PoseOf<Four> {
        // The WebAssembly build would not inline `map`, which slows a frame by 7%.
        let [a, b, c, d] = poses;
        let poses = [a.numbers(), b.numbers(), c.numbers(), d.numbers()];
        from_fn(|number| Four::new(from_fn(|lane| poses[lane][number])))
    }

    #[inline(always)]
    fn round_four(self, rows: [[Four; 4]; 3]) -> [[f32; 16]; 4] {
        let rows = rows.map(Four::transpose);
        from_fn(|lane| self.round(&rows.map(|row| row[lane].numbers()), DVec3::ZERO))
    }

    #[inline(always)]
    fn times(self, parent: &Rows, local: &Rows) -> Rows {
        Matrix(*parent).then(&Matrix(*local)).0
    }

    #[inline(always)]
    fn store(self, old: &mut Pose, new: &Pose) -> Channels {
        Channels::store(old, new)
    }

    #[inline(always)]
    fn compose(self, parent: Option<&Rows>, local: &Pose) -> Rows {
        let local = Matrix::from_pose(local);
        parent
            .map_or(local, |&parent| Matrix(parent).then(&local))
            .0
    }

    #[inline(always)]
    fn round(self, &[x, y, z]: &Rows, origin: DVec3) -> [f32; 16] {
        let mut columns = [0.0; 16];
        for (row, entries) in [x, y, z].into_iter().enumerate() {
            for axis in 0..3 {
                columns[axis * 4 + row] = entries[axis] as f32;
            }
            columns[12 + row] = (entries[3] - origin[row]) as f32;
        }
        columns[15] = 1.0;
        columns
    }
}
