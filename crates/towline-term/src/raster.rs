//! The depth buffer: triangles and lines, at 2×4 square samples to a cell.

use std::ops::Range;

use towline::glam::{DVec2, DVec3, Vec4, dvec2};

use crate::Rgb;

/// Nothing nearer to the camera than this is drawn.
pub(crate) const NEAR: f64 = 1e-4;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sample {
    /// One over the depth, which is linear on the screen. Zero is empty.
    pub(crate) nearness: f32,
    /// Which node's shape this is, so that its riders are not hidden by it.
    pub(crate) body: Body,
    pub(crate) color: Rgb,
    /// How brightly a shape is lit, from 1 up. Zero is a dot of a line, or empty.
    pub(crate) light: u8,
}

impl Sample {
    pub(crate) fn is_solid(&self) -> bool {
        self.light > 0
    }

    pub(crate) fn is_dot(&self) -> bool {
        self.light == 0 && self.nearness > 0.0
    }
}

/// A node's index plus one, or zero for no node.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Body(u32);

impl Body {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn of(node: towline::NodeId) -> Self {
        Self(node.index().wrapping_add(1))
    }
}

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
    width: usize,
    /// In samples.
    size: DVec2,
    focal_length: f64,
    cells: Vec<[Sample; 8]>,
    /// For each row, the columns that hold anything. A small shape then costs a small clear.
    touched: Vec<Range<usize>>,
}

const UNTOUCHED: Range<usize> = 0..0;

impl Raster {
    pub(crate) fn new(width: u16, height: u16) -> Self {
        Self {
            width: width.into(),
            size: dvec2(f64::from(width) * 2.0, f64::from(height) * 4.0),
            focal_length: 0.0,
            cells: vec![Default::default(); usize::from(width) * usize::from(height)],
            touched: vec![UNTOUCHED; height.into()],
        }
    }

    pub(crate) fn clear(&mut self, focal_length_in_columns: f64) {
        self.focal_length = focal_length_in_columns * 2.0;
        for (row, columns) in self.touched.iter_mut().enumerate() {
            let columns = std::mem::replace(columns, UNTOUCHED);
            self.cells[row * self.width..][columns].fill(Default::default());
        }
    }

    /// Each cell that may hold something, with its index.
    pub(crate) fn touched(&self) -> impl Iterator<Item = (usize, &[Sample; 8])> {
        let rows = self.touched.iter().enumerate();
        rows.flat_map(|(row, columns)| {
            let start = row * self.width;
            (start + columns.start..start + columns.end).map(|index| (index, &self.cells[index]))
        })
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

    fn touch(&mut self, y: usize, xs: &Range<usize>) {
        let (old, new) = (&mut self.touched[y / 4], xs.start / 2..xs.end.div_ceil(2));
        *old = match *old == UNTOUCHED {
            true => new,
            false => old.start.min(new.start)..old.end.max(new.end),
        };
    }

    #[inline]
    fn put(&mut self, x: usize, y: usize, nearness: f32, tone: Vec4, body: Body) {
        let sample = &mut self.cells[y / 4 * self.width + x / 2][y % 4 * 2 + x % 2];
        if nearness > sample.nearness {
            *sample = Sample {
                nearness,
                body,
                color: Rgb::from_vec(tone.truncate()),
                light: tone.w as u8,
            };
        }
    }

    pub(crate) fn dot(&mut self, vertex: Vertex) {
        if let Some((x, y, nearness)) = self.locate(vertex.at) {
            self.touch(y, &(x..x + 1));
            self.put(x, y, nearness, vertex.tone, Body::NONE);
        }
    }

    pub(crate) fn line(&mut self, from: Vertex, to: Vertex) {
        let (from, to) = match (from.is_visible(), to.is_visible()) {
            (true, true) => (from, to),
            (true, false) => (from, from.toward_near_plane(to)),
            (false, true) => (to, to.toward_near_plane(from)),
            (false, false) => return,
        };
        let (a, b) = (self.project(from.at), self.project(to.at));
        let run = b - a;
        if !run.is_finite() {
            return;
        }
        // One dot for each sample along the longer axis, and only where the canvas is.
        let long = usize::from(run.y.abs() > run.x.abs());
        let ends = (a[long].min(b[long]), a[long].max(b[long]));
        for along in covered(ends.0, ends.1, self.size[long]) {
            let share = (along as f64 + 0.5 - a[long]) / run[long];
            let p = a + run * share;
            if (0.0..self.size.x).contains(&p.x) && (0.0..self.size.y).contains(&p.y) {
                let (x, y) = (p.x as usize, p.y as usize);
                let tone = from.tone.lerp(to.tone, (share * b.z / p.z) as f32);
                self.touch(y, &(x..x + 1));
                self.put(x, y, p.z as f32, tone, Body::NONE);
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
            self.fill([clipped[0], clipped[i - 1], clipped[i]], body);
        }
    }

    fn fill(&mut self, corners: [Vertex; 3], body: Body) {
        let mut corners = corners.map(|corner| (self.project(corner.at), corner.tone));
        corners.sort_unstable_by(|a, b| a.0.y.total_cmp(&b.0.y));
        let [top, middle, bottom] = corners;
        for y in covered(top.0.y, bottom.0.y, self.size.y) {
            let level = y as f64 + 0.5;
            // Always from an edge's upper end, so that two triangles agree on the edge they share.
            let cross = |(a, a_tone): (DVec3, Vec4), (b, b_tone): (DVec3, Vec4)| {
                let share = (level - a.y) / (b.y - a.y);
                let p = a + (b - a) * share;
                (p, a_tone.lerp(b_tone, (share * b.z / p.z) as f32))
            };
            let mut left = cross(top, bottom);
            let mut right = match level < middle.0.y {
                true => cross(top, middle),
                false => cross(middle, bottom),
            };
            if right.0.x < left.0.x {
                std::mem::swap(&mut left, &mut right);
            }
            let xs = covered(left.0.x, right.0.x, self.size.x);
            if xs.is_empty() {
                continue;
            }
            self.touch(y, &xs);
            let per_sample = 1.0 / (right.0.x - left.0.x);
            for x in xs {
                let share = (x as f64 + 0.5 - left.0.x) * per_sample;
                let nearness = left.0.z + (right.0.z - left.0.z) * share;
                let tone = left.1.lerp(right.1, (share * right.0.z / nearness) as f32);
                self.put(x, y, nearness as f32, tone, body);
            }
        }
    }
}

/// The samples below `limit` whose centres lie in `from..to`. NaN gives none or all, never more.
fn covered(from: f64, to: f64, limit: f64) -> Range<usize> {
    let first = |edge: f64| (edge - 0.5).ceil().clamp(0.0, limit) as usize;
    first(from)..first(to)
}
