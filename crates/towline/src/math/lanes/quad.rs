//! Four numbers that go through the same operations side by side, each with a scalar's bits.

use std::ops::{Add, Div, Mul, Sub};

use crate::math::UNIT_TOLERANCE;
use crate::math::matrix::rows_of_pose;

/// One bit for each of the four lanes.
pub(crate) type Lanes = u32;

pub(crate) const ALL_LANES: Lanes = 0b1111;

/// The ten numbers of a pose, in the order of its fields.
pub(crate) type PoseOf<Q> = [Q; 10];

pub(crate) trait Quad:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// A quad of these numbers. It takes `self` as proof that the CPU can run this kind of quad.
    fn with(self, numbers: [f64; 4]) -> Self;

    fn numbers(self) -> [f64; 4];

    fn sqrt(self) -> Self;

    fn abs(self) -> Self;

    /// The lesser in each lane, of numbers that are not NaN.
    fn min(self, other: Self) -> Self;

    fn lanes_at_most(self, limit: f64) -> Lanes;

    fn lanes_equal(self, other: Self) -> Lanes;

    /// `self`, with these lanes taken from `other`.
    fn but(self, lanes: Lanes, other: Self) -> Self;

    /// `below` in the lanes where `self` is less than `limit`, and `other` in the rest.
    fn if_below(self, limit: f64, below: Self, other: Self) -> Self;

    /// Swaps the quads for their lanes.
    fn transpose(quads: [Self; 4]) -> [Self; 4];

    #[inline(always)]
    fn round(self) -> [f32; 4] {
        let [a, b, c, d] = self.numbers();
        [a as f32, b as f32, c as f32, d as f32]
    }

    #[inline(always)]
    fn all(self, number: f64) -> Self {
        self.with([number; 4])
    }
}

/// The lanes in which a rotation `is_unit`.
#[inline(always)]
pub(crate) fn unit_lanes<Q: Quad>([x, y, z, w]: [Q; 4]) -> Lanes {
    let error = ((x * x + z * z) + (y * y + w * w) - x.all(1.0)).abs();
    error.lanes_at_most(UNIT_TOLERANCE)
}

/// The lanes in which a scale that is not NaN is positive on every axis.
#[inline(always)]
pub(crate) fn positive_lanes<Q: Quad>([x, y, z]: [Q; 3]) -> Lanes {
    ALL_LANES & !x.min(y).min(z).lanes_at_most(0.0)
}

/// The lanes in which a pose `is_plain`.
#[inline(always)]
pub(crate) fn plain_lanes<Q: Quad>(pose: PoseOf<Q>) -> Lanes {
    let [tx, ty, tz, x, y, z, w, sx, sy, sz] = pose;
    let finite = ((tx + sx) + (ty + sy) + (tz + sz))
        .abs()
        .lanes_at_most(f64::MAX);
    finite & unit_lanes([x, y, z, w]) & positive_lanes([sx, sy, sz])
}

/// `Matrix::from_pose` for four poses.
#[inline(always)]
pub(crate) fn matrices_of<Q: Quad>(pose: PoseOf<Q>) -> [[Q; 4]; 3] {
    rows_of_pose(pose, pose[0].all(1.0))
}

/// `Matrix::then` for four children of one parent.
#[inline(always)]
pub(crate) fn under_one<Q: Quad>(parent: &[[f64; 4]; 3], [a, b, c]: [[Q; 4]; 3]) -> [[Q; 4]; 3] {
    let (mut rows, any) = ([a; 3], a[0]);
    for (row, p) in rows.iter_mut().zip(parent) {
        for (column, entry) in row.iter_mut().enumerate() {
            *entry =
                any.all(p[0]) * a[column] + any.all(p[1]) * b[column] + any.all(p[2]) * c[column];
        }
        row[3] = row[3] + any.all(p[3]);
    }
    rows
}
