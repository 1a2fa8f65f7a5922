//! The depth buffer: triangles and lines, at 2×4 square samples to a cell.

mod samples;

use std::ops::Range;

use towline::glam::{DVec2, DVec3, Vec4, dvec2};

use samples::Samples;
pub(crate) use samples::{Body, Sample};

/// Nothing nearer to the camera than this is drawn.
pub(crate) const NEAR: f64 = 1e-4;

/// A point in the camera's frame, with its red, green, blue and light, each 0 to 255.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Vertex {
    pub(crate) at: DVec3,
    pub(crate) tone: Vec4,
}

impl Vertex {
    fn is_visible(self) -> bool {
        -self.at.z >= NEAR
    }

    fn toward_near_plane(self, other: Self) -> Self {
        let share = (-NEAR - self.at.z) / (other.at.z - self.at.z);
        Self {
            at: self.at.lerp(other.at, share).with_z(-NEAR),
            tone: self.tone.lerp(other.tone, share as f32),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Raster {
    /// In samples.
    size: DVec2,
    focal_length: f64,
    pub(crate) samples: Samples,
}

impl Raster {
    pub(crate) fn new(width: u16, height: u16) -> Self {
        Self {
            size: dvec2(f64::from(width) * 2.0, f64::from(height) * 4.0),
            focal_length: 0.0,
            samples: Samples::new(width.into(), height.into()),
        }
    }

    pub(crate) fn clear(&mut self, focal_length_in_columns: f64) {
        self.focal_length = focal_length_in_columns * 2.0;
        self.samples.clear();
    }

    /// In samples.
    pub(crate) fn size(&self) -> DVec2 {
        self.size
    }

    /// In samples.
    pub(crate) fn focal_length(&self) -> f64 {
        self.focal_length
    }

    /// From the camera's frame to x and y in samples, and nearness.
    #[inline]
    pub(crate) fn project(&self, at: DVec3) -> DVec3 {
        let nearness = -1.0 / at.z;
        let offset = dvec2(at.x, -at.y) * (self.focal_length * nearness);
        (self.size * 0.5 + offset).extend(nearness)
    }

    /// The sample that shows a point of the camera's frame, and the point's nearness.
    #[inline]
    pub(crate) fn locate(&self, at: DVec3) -> Option<(usize, usize, f32)> {
        let p = self.project(at);
        let inside = (0.0..self.size.x).contains(&p.x) && (0.0..self.size.y).contains(&p.y);
        (inside && -at.z >= NEAR).then_some((p.x as u32 as usize, p.y as u32 as usize, p.z as f32))
    }

    /// How many samples a length spans at this point's depth.
    pub(crate) fn span(&self, at: DVec3, length: f64) -> f64 {
        length * self.focal_length / -at.z
    }

    /// Whether any of a sphere can be on the canvas.
    pub(crate) fn may_show(&self, centre: DVec3, radius: f64) -> bool {
        let farthest = radius - centre.z;
        let reach = self.size * (0.5 * farthest / self.focal_length) + radius;
        farthest > NEAR && centre.truncate().abs().cmple(reach).all()
    }

    #[inline]
    fn plot(&mut self, x: usize, y: usize, nearness: f32, tone: impl FnOnce() -> Vec4) {
        if self.samples.admits(x, y, nearness) {
            self.samples.touch(y, &(x..x + 1));
            self.samples.put(x, y, nearness, tone(), Body::NONE);
        }
    }

    pub(crate) fn dot(&mut self, vertex: Vertex) {
        if let Some((x, y, nearness)) = self.locate(vertex.at) {
            self.plot(x, y, nearness, || vertex.tone);
        }
    }

    pub(crate) fn line(&mut self, from: Vertex, to: Vertex) {
        let (from, to) = match (from.is_visible(), to.is_visible()) {
            (true, true) => (from, to),
            (true, false) => (from, from.toward_near_plane(to)),
            (false, true) => (to, to.toward_near_plane(from)),
            (false, false) => return,
        };
        let ends = [self.project(from.at), self.project(to.at)];
        self.stroke(ends, || [from.tone, to.tone]);
    }

    /// A line between projected points. It asks for their tones only if it wins a sample.
    #[inline]
    pub(crate) fn stroke(&mut self, [a, b]: [DVec3; 2], tones: impl Fn() -> [Vec4; 2]) {
        let run = b - a;
        if !run.is_finite() {
            return;
        }
        // One dot for each sample along the longer axis, and only where the canvas is.
        let long = usize::from(run.y.abs() > run.x.abs());
        let (start, end) = (a.to_array()[long], b.to_array()[long]);
        let limit = self.size.to_array()[long];
        let (first, last) = (first_sample(start, limit), first_sample(end, limit));
        let mut known = None;
        for along in first.min(last)..first.max(last) {
            let share = (centre(along) - start) / (end - start);
            let p = a + run * share;
            if (0.0..self.size.x).contains(&p.x) && (0.0..self.size.y).contains(&p.y) {
                self.plot(p.x as u32 as usize, p.y as u32 as usize, p.z as f32, || {
                    let [from, to] = *known.get_or_insert_with(&tones);
                    from.lerp(to, (share * b.z / p.z) as f32)
                });
            }
        }
    }

    pub(crate) fn triangle(&mut self, corners: [Vertex; 3], body: Body) {
        let mut clipped = [corners[0]; 4];
        let mut count = 0;
        for (i, &corner) in corners.iter().enumerate() {
            let next = corners[(i + 1) % 3];
            if corner.is_visible() {
                clipped[count] = corner;
                count += 1;
            }
            if corner.is_visible() != next.is_visible() {
                clipped[count] = corner.toward_near_plane(next);
                count += 1;
            }
        }
        for i in 2..count {
            let corners = [clipped[0], clipped[i - 1], clipped[i]];
            let on_screen = corners.map(|corner| self.project(corner.at));
            self.fill(on_screen, || corners.map(|corner| corner.tone), body);
        }
    }

    /// A triangle between projected points. It asks for their tones only if it wins a sample.
    #[inline]
    pub(crate) fn fill(
        &mut self,
        corners: [DVec3; 3],
        mut tones: impl FnMut() -> [Vec4; 3],
        body: Body,
    ) {
        let [top, middle, bottom] = downward(corners.map(|corner| corner.y));
        let mut known = None;
        for y in covered(corners[top].y, corners[bottom].y, self.size.y) {
            let level = centre(y);
            // Always from an edge's upper end, so that two triangles agree on the edge they share.
            let cross = |(upper, lower): (usize, usize)| {
                let (a, b) = (corners[upper], corners[lower]);
                let share = (level - a.y) / (b.y - a.y);
                (a + (b - a) * share, share * b.z, upper, lower)
            };
            let mut left = cross((top, bottom));
            let mut right = cross(match level < corners[middle].y {
                true => (top, middle),
                false => (middle, bottom),
            });
            if right.0.x < left.0.x {
                std::mem::swap(&mut left, &mut right);
            }
            let xs = covered(left.0.x, right.0.x, self.size.x);
            let per_sample = 1.0 / (right.0.x - left.0.x);
            let mut ends = None;
            for x in xs.clone() {
                let share = (centre(x) - left.0.x) * per_sample;
                let nearness = left.0.z + (right.0.z - left.0.z) * share;
                if !self.samples.admits(x, y, nearness as f32) {
                    continue;
                }
                let [from, to] = *ends.get_or_insert_with(|| {
                    self.samples.touch(y, &xs);
                    let tones: &[Vec4; 3] = known.get_or_insert_with(&mut tones);
                    let tone = |(p, along, upper, lower): (DVec3, f64, usize, usize)| {
                        tones[upper].lerp(tones[lower], (along / p.z) as f32)
                    };
                    [tone(left), tone(right)]
                });
                let tone = from.lerp(to, (share * right.0.z / nearness) as f32);
                self.samples.put(x, y, nearness as f32, tone, body);
            }
        }
    }
}

/// Which of three heights is the top, the middle and the bottom. Equal ones keep their order.
#[inline]
fn downward(ys: [f64; 3]) -> [usize; 3] {
    let is_below = |a: usize, b: usize| usize::from(ys[a].total_cmp(&ys[b]).is_gt());
    let (ab, ac, bc) = (is_below(0, 1), is_below(0, 2), is_below(1, 2));
    let mut order = [0; 3];
    order[1 - ab + bc] = 1;
    order[2 - ac - bc] = 2;
    order
}

#[inline]
fn centre(sample: usize) -> f64 {
    f64::from(sample as u32) + 0.5
}

/// The samples below `limit` whose centres lie in `from..to`. NaN gives none or all, never more.
#[inline]
fn covered(from: f64, to: f64, limit: f64) -> Range<usize> {
    first_sample(from, limit)..first_sample(to, limit)
}

/// The first sample whose centre is not before `edge`, from 0 to `limit`.
#[inline]
fn first_sample(edge: f64, limit: f64) -> usize {
    // Adding 2⁵² rounds a number into the mantissa's low bits. `ceil` would be a call on x86-64.
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    let exact = if edge - 0.5 > 0.0 { edge - 0.5 } else { 0.0 };
    let exact = if exact < limit { exact } else { limit };
    let rounded = exact + ROUNDER;
    rounded.to_bits() as u32 as usize + usize::from(rounded - ROUNDER < exact)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edge_starts_at_the_first_centre_that_is_not_before_it() {
        let edges = [
            -7.0,
            0.5,
            0.500_001,
            1.0,
            1.5,
            2.0,
            2.5,
            2.6,
            9.6,
            1e300,
            f64::NAN,
        ];
        let firsts = edges.map(|edge| first_sample(edge, 10.0));
        assert_eq!(firsts, [0, 0, 1, 1, 1, 2, 2, 3, 10, 10, 0]);
    }

    #[test]
    fn corners_go_downward_as_a_stable_sort_puts_them() {
        for case in 0..27 {
            let ys = [case % 3, case / 3 % 3, case / 9];
            let mut sorted = [0, 1, 2];
            sorted.sort_by_key(|&corner| ys[corner]);
            assert_eq!(downward(ys.map(f64::from)), sorted);
        }
    }
}
