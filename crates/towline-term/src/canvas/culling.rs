//! Finds, in f32, the few triangles of a shape that may win a sample.
//!
//! Every test here allows for its rounding and errs toward keeping a triangle, so none changes the picture.

use std::ops::Range;

use towline::glam::{DAffine3, DVec3, Vec2, Vec4};

use crate::mesh::{MOST_POINTS, MOST_TRIANGLES, Mesh};
use crate::raster::{NEAR, Raster};

/// Several times the share by which the f32 arithmetic of one point can be out.
const ROUNDING: f64 = 4e-6;

/// Adding 2²³ rounds a number that is not negative into the mantissa's low bits.
const ROUNDER: f32 = (1 << 23) as f32;

/// A box on the screen that holds a whole shape.
pub(super) struct Bounds {
    low: Vec2,
    high: Vec2,
    nearness: f32,
    /// How far a rough point may be from the exact one, in samples.
    slack: f32,
    /// What takes a rough nearness beyond the exact one.
    boost: f32,
}

impl Bounds {
    /// `None` for a shape too near to the camera, or too far off the canvas, for f32.
    pub(super) fn of(mesh: &Mesh, to_view: &DAffine3, raster: &Raster) -> Option<Self> {
        let rows = to_view.matrix3.transpose();
        // A mesh lies within both its ball and the unit cube.
        let half = |row: DVec3| (row.length() * mesh.radius).min(row.abs().element_sum());
        let half = DVec3::from_array([0, 1, 2].map(|axis| half(rows.col(axis)))) * 1.001;
        let centre = to_view.translation;
        let corners = [half, -half, half.with_z(-half.z), -half.with_z(-half.z)];
        let [a, b, c, d] = corners.map(|corner| raster.project(centre + corner));
        let (low, high) = (a.min(b).min(c).min(d), a.max(b).max(c).max(d));
        let share = ROUNDING * high.z / low.z;
        let slack = share * ((high.abs() + low.abs()).truncate() + raster.size()).max_element();
        let is_finite = (a + b + c + d).is_finite() && rows.determinant().is_finite();
        (-centre.z - half.z >= NEAR && is_finite && slack < 0.25).then(|| Self {
            low: low.truncate().as_vec2(),
            high: high.truncate().as_vec2(),
            nearness: (high.z * (1.0 + share)) as f32,
            slack: slack as f32,
            boost: (1.0 + share) as f32,
        })
    }

    /// Whether nearer things already cover it.
    pub(super) fn is_hidden(&self, raster: &Raster) -> bool {
        let (xs, mut ys) = samples_in(self.low, self.high, self.slack, raster);
        ys.all(|y| {
            let row = raster.samples.nearness(xs.clone(), y).iter();
            row.fold(true, |all, &shown| all & (shown > self.nearness))
        })
    }
}

/// The rough points of the shape that is being drawn.
#[derive(Debug, Clone)]
pub(super) struct Culler {
    xs: [f32; MOST_POINTS],
    ys: [f32; MOST_POINTS],
    nearness: [f32; MOST_POINTS],
    /// Half of each number says between which two columns of samples the point is, and half which rows.
    gaps: [u32; MOST_POINTS],
    shortlist: [u16; MOST_TRIANGLES],
}

impl Culler {
    pub(super) fn new() -> Self {
        Self {
            xs: [0.0; _],
            ys: [0.0; _],
            nearness: [0.0; _],
            gaps: [0; _],
            shortlist: [0; _],
        }
    }

    /// Projects every point, with no branches and an array for each axis, so as to compile to vector code.
    #[inline(never)]
    pub(super) fn project(
        &mut self,
        mesh: &Mesh,
        to_view: &DAffine3,
        bounds: &Bounds,
        raster: &Raster,
    ) {
        // In units of the centre's depth, so that no size of scene is beyond f32.
        let per_depth = -1.0 / to_view.translation.z;
        let lens = DVec3::new(raster.focal_length(), -raster.focal_length(), -1.0) * per_depth;
        let m = (DAffine3::from_scale(lens) * *to_view)
            .to_cols_array()
            .map(|entry| entry as f32);
        let (size, slack, per_depth) = (raster.size().as_vec2(), bounds.slack, per_depth as f32);
        let count = mesh.rough_points[0].len().min(MOST_POINTS);
        let [xs, ys, zs] = mesh.rough_points.each_ref().map(|axis| &axis[..count]);
        for i in 0..count {
            let along =
                |row: usize| m[row] * xs[i] + m[row + 3] * ys[i] + m[row + 6] * zs[i] + m[row + 9];
            let nearness = 1.0 / along(2);
            let (x, y) = (
                0.5 * size.x + along(0) * nearness,
                0.5 * size.y + along(1) * nearness,
            );
            let gap = |at: f32, limit: f32| {
                let at = if at > 0.0 { at } else { 0.0 };
                let at = if at < limit { at } else { limit };
                let rounded = at + ROUNDER;
                // A point by a line of samples may be on either side, so it shares its gap with no other.
                let is_clear = (rounded - ROUNDER - at).abs() < 0.5 - slack;
                if is_clear {
                    rounded.to_bits() & 0x7fff
                } else {
                    0x8000 | i as u32
                }
            };
            (self.xs[i], self.ys[i], self.nearness[i]) = (x, y, nearness * per_depth);
            self.gaps[i] = gap(x, size.x) << 16 | gap(y, size.y);
        }
    }

    /// Lists the triangles that may face the camera and reach a sample, and gives their number.
    ///
    /// Most triangles of a small shape lie between two rows or two columns, and half of the rest
    /// face away. Neither can be predicted, so these loops do not branch.
    #[inline(never)]
    pub(super) fn shortlist(&mut self, mesh: &Mesh, handedness: f64, bounds: &Bounds) -> usize {
        let mut count = 0;
        for (triangle, corners) in mesh.corners.iter().enumerate() {
            let gap = |corner: usize| self.gaps[usize::from(corners[corner]) % MOST_POINTS];
            let crossed = (gap(0) ^ gap(1)) | (gap(0) ^ gap(2));
            self.shortlist[count % MOST_TRIANGLES] = triangle as u16;
            count += usize::from((crossed > 0xffff) & (crossed & 0xffff != 0));
        }
        for listed in 0..std::mem::take(&mut count) {
            let triangle = self.shortlist[listed];
            let [a, b, c] = self.corners(mesh.corners[usize::from(triangle)]);
            let error = bounds.slack
                * 2.0
                * ((b - a).abs() + (c - a).abs() + 2.0 * bounds.slack).element_sum();
            self.shortlist[count % MOST_TRIANGLES] = triangle;
            count += usize::from((b - a).perp_dot(c - a) * (handedness as f32) < error);
        }
        count
    }

    /// The triangle at this place of the shortlist, unless its samples all show nearer things.
    #[inline]
    pub(super) fn candidate(
        &self,
        listed: usize,
        mesh: &Mesh,
        handedness: f64,
        bounds: &Bounds,
        raster: &Raster,
    ) -> Option<usize> {
        let triangle = usize::from(self.shortlist[listed]);
        let points = mesh.corners[triangle];
        let [a, b, c] = self.corners(points);
        let nearness = |corner: usize| self.nearness[usize::from(points[corner]) % MOST_POINTS];
        let nearness = nearness(0).max(nearness(1)).max(nearness(2)) * bounds.boost;
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let (xs, ys) = samples_in(low, high, bounds.slack, raster);

        // A lane for each edge. A sample is outside if it is clearly on the wrong side of one.
        let (from_x, from_y) = (Vec4::new(a.x, b.x, c.x, a.x), Vec4::new(a.y, b.y, c.y, a.y));
        let run_x = (Vec4::new(b.x, c.x, a.x, b.x) - from_x) * handedness as f32;
        let run_y = (Vec4::new(b.y, c.y, a.y, b.y) - from_y) * handedness as f32;
        let error = Vec4::splat(4.0 * bounds.slack * ((high - low).element_sum() + 1.0));
        for y in ys {
            let down = run_x * (f32::from(y as u16) + 0.5 - from_y);
            for (x, &shown) in xs.clone().zip(raster.samples.nearness(xs.clone(), y)) {
                let across = run_y * (f32::from(x as u16) + 0.5 - from_x);
                if (shown <= nearness) & (down - across).cmple(error).all() {
                    return Some(triangle);
                }
            }
        }
        None
    }

    #[inline(always)]
    fn corners(&self, [a, b, c]: [u16; 3]) -> [Vec2; 3] {
        let at = |point: u16| {
            let point = usize::from(point) % MOST_POINTS;
            Vec2::new(self.xs[point], self.ys[point])
        };
        [at(a), at(b), at(c)]
    }
}

/// The columns and rows of samples whose centres are in a box, or within `slack` of it.
#[inline]
fn samples_in(low: Vec2, high: Vec2, slack: f32, raster: &Raster) -> (Range<usize>, Range<usize>) {
    let size = raster.size().as_vec2();
    let edges = Vec4::from((low - slack, high + slack)).clamp(Vec4::ZERO, (size, size).into());
    let [left, top, right, bottom] = (edges + ROUNDER).to_array();
    let whole = |rounded: f32| usize::from(rounded.to_bits() as u16);
    (whole(left)..whole(right), whole(top)..whole(bottom))
}
