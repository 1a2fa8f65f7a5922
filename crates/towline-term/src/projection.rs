//! Finds the cells of many points at once.

use towline::glam::{DMat3, DVec3, Mat3, Vec2, dvec2};

use crate::Camera;
use crate::raster::NEAR;

/// Points in a batch: enough for the loops to vectorise and overlap, few enough for the stack.
pub(crate) const BATCH: usize = 64;

/// Where on the canvas a character would go.
#[derive(Clone, Copy)]
pub(crate) struct CellHit {
    pub(crate) index: usize,
    /// Zero if the point is off the canvas or behind the camera.
    pub(crate) nearness: f32,
    pub(crate) sample: u8,
}

/// The camera and the canvas's size in one matrix.
pub(crate) struct Projection {
    eye: DVec3,
    /// From an offset from the eye to x and y in samples, each times the depth, and the depth.
    to_screen: Mat3,
    size: Vec2,
    width: u32,
}

pub(crate) struct CellHits {
    indices: [u32; BATCH],
    nearness: [f32; BATCH],
    samples: [u32; BATCH],
}

impl CellHits {
    #[inline]
    pub(crate) fn get(&self, i: usize) -> CellHit {
        CellHit {
            index: self.indices[i] as usize,
            nearness: self.nearness[i],
            sample: self.samples[i] as u8,
        }
    }
}

impl Projection {
    pub(crate) fn new(camera: &Camera, (width, height): (u16, u16)) -> Self {
        let size = dvec2(f64::from(width) * 2.0, f64::from(height) * 4.0);
        let focal_length = camera.focal_length * 2.0;
        let projection = DMat3::from_cols(
            DVec3::X * focal_length,
            DVec3::NEG_Y * focal_length,
            -(size / 2.0).extend(1.0),
        );
        Self {
            eye: camera.eye,
            to_screen: (projection * camera.view.matrix3).as_mat3(),
            size: size.as_vec2(),
            width: width.into(),
        }
    }

    /// Finds each point's cell, with no branches and an array for each axis, so as to compile to vector code.
    pub(crate) fn hits(&self, points: &[DVec3; BATCH]) -> CellHits {
        let [mut xs, mut ys, mut zs] = [[0.0; BATCH]; 3];
        for (i, &point) in points.iter().enumerate() {
            [xs[i], ys[i], zs[i]] = (point - self.eye).as_vec3().to_array();
        }
        let mut hits = CellHits {
            indices: [0; BATCH],
            nearness: [0.0; BATCH],
            samples: [0; BATCH],
        };
        let m = self.to_screen;
        for i in 0..BATCH {
            let p = m.x_axis * xs[i] + m.y_axis * ys[i] + m.z_axis * zs[i];
            let nearness = 1.0 / p.z;
            let (x, y) = (p.x * nearness, p.y * nearness);
            let is_across = (x >= 0.0) & (x < self.size.x);
            let is_shown = is_across & (y >= 0.0) & (y < self.size.y) & (p.z >= NEAR as f32);
            let mask = u32::from(is_shown).wrapping_neg();
            let (x, y) = (whole(x) & mask, whole(y) & mask);
            hits.indices[i] = y / 4 * self.width + x / 2;
            hits.nearness[i] = f32::from_bits(nearness.to_bits() & mask);
            hits.samples[i] = y % 4 * 2 + x % 2;
        }
        hits
    }
}

/// The whole part of a number from 0 to 2¹⁶, without a cast's checks: adding 1.5 × 2²³ rounds it into
/// the mantissa's low bits. An odd whole number comes out one less, which is in the same cell.
#[inline]
fn whole(number: f32) -> u32 {
    (number - 0.5 + 12_582_912.0).to_bits() & 0xffff
}
