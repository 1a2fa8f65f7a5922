//! Draws shapes, lines and characters through a camera.

mod culling;
mod solid;

use towline::glam::{DAffine3, DVec3, Vec4};
use towline::{NodeId, Scene};

use crate::frame::{Cell, Glyph};
use crate::projection::{CellHit, Projection};
use crate::raster::{Body, NEAR, Raster, Vertex};
use crate::{Camera, Colors, Frame, Light, Rgb, Shape, shade};
use solid::Scratch;

/// A character stays visible this much behind a shape, as a share of its depth. A sample is half a
/// column wide, so without it one that is about to land on a slope would flicker.
const CHARACTER_BIAS: f32 = 1.005;

/// A grid of cells with a camera, a light and a depth buffer.
///
/// Each frame: [`clear`](Self::clear), draw in any order, [`finish`](Self::finish). What is off the
/// canvas, behind the camera or not finite is left out. Drawing does not allocate.
///
/// ```
/// use towline::glam::DAffine3;
/// use towline_term::{Camera, Canvas, Colors, Rgb, Shape};
///
/// let mut canvas = Canvas::new(12, 4, Colors::None);
/// canvas.clear(Camera::default());
/// canvas.shape(Shape::cuboid([4.0, 2.0, 0.1]), DAffine3::IDENTITY, Rgb(80, 140, 255));
/// let rows: Vec<String> = canvas.finish().rows().collect();
/// assert_eq!(rows[1], "  %%%%%%%%  ");
/// ```
#[derive(Debug, Clone)]
pub struct Canvas {
    camera: Camera,
    light: DVec3,
    backdrop: Option<Rgb>,
    fog: Option<(f64, f64)>,
    raster: Raster,
    scratch: Box<Scratch>,
    marks: Vec<Mark>,
    frame: Frame,
}

/// The nearest character in a cell.
#[derive(Debug, Clone, Copy, Default)]
struct Mark {
    nearness: f32,
    rides: Body,
    sample: u8,
    color: Rgb,
}

/// The depths between which shapes fade, and the colour that they fade to.
#[derive(Clone, Copy)]
struct Fog(Option<((f64, f64), Rgb)>);

impl Fog {
    fn over(self, tone: Vec4, depth: f64) -> Vec4 {
        let Some(((start, end), backdrop)) = self.0 else {
            return tone;
        };
        let share = 0.75 * ((depth - start) / (end - start)).clamp(0.0, 1.0);
        tone.lerp(backdrop.to_vec().extend(tone.w), share as f32)
    }
}

impl Canvas {
    /// The most columns, and the most rows, that a canvas has.
    pub const MAX_SIDE: u16 = 1000;

    /// A blank canvas with the camera at rest. Each side is held to [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn new(width: u16, height: u16, colors: Colors) -> Self {
        let (width, height) = (width.min(Self::MAX_SIDE), height.min(Self::MAX_SIDE));
        let frame = Frame::new(width, height, colors);
        let mut canvas = Self {
            camera: Camera::default(),
            light: Light::default().direction(),
            backdrop: None,
            fog: None,
            raster: Raster::new(width, height),
            scratch: Scratch::new(),
            marks: vec![Mark::default(); frame.cells.len()],
            frame,
        };
        canvas.clear(Camera::default());
        canvas
    }

    /// Columns and rows.
    pub fn size(&self) -> (u16, u16) {
        self.frame.size()
    }

    /// Lights the shapes drawn from now on.
    pub fn set_light(&mut self, light: Light) {
        self.light = light.direction();
    }

    /// Fills the background from the next [`clear`](Self::clear) on, which also smooths edges.
    ///
    /// `None`, the default, leaves the terminal's own, as do fewer than 256 colours.
    pub fn set_backdrop(&mut self, color: impl Into<Option<Rgb>>) {
        self.backdrop = color.into().filter(|_| self.frame.colors.fills_cells());
    }

    /// Fades shapes toward the backdrop: not at all up to `start`, and most of the way at `end`.
    pub(crate) fn set_fog(&mut self, start: f64, end: f64) {
        self.fog = Some((start, end));
    }

    /// Of things at exactly the same depth, the lowest rank shows. So a caller can draw the nearest
    /// first, which is quickest, and get the picture of another order.
    pub(crate) fn set_rank(&mut self, rank: u32) {
        self.raster.samples.rank = rank;
    }

    /// Starts a frame, seen through `camera`.
    pub fn clear(&mut self, camera: Camera) {
        self.camera = camera;
        self.raster.clear(camera.focal_length);
        self.marks.fill(Mark::default());
        let blank = self.frame.blank(self.backdrop);
        self.frame.cells.fill(blank);
    }

    /// The column and row that show a point of the world, if any do.
    pub fn cell_of(&self, point: impl Into<DVec3>) -> Option<(u16, u16)> {
        let (x, y, _) = self.raster.locate(self.to_view(point.into()))?;
        Some(((x / 2) as u16, (y / 4) as u16))
    }

    /// Draws a shaded shape, placed in the world by `matrix`. Shear and mirrors are drawn as such.
    pub fn shape(&mut self, shape: Shape, matrix: DAffine3, color: Rgb) {
        self.solid(shape, matrix, color, Body::NONE);
    }

    /// Draws a shape where `node` is, as that node's body: characters that ride the node are drawn
    /// over it. A node that is dead or has no pose draws nothing.
    pub fn body(&mut self, scene: &Scene, node: NodeId, shape: Shape, color: Rgb) {
        if let Some(matrix) = scene.world_matrix(node) {
            self.solid(shape, matrix, color, Body::of(node));
        }
    }

    /// Draws a line of Braille dots between two points of the world.
    pub fn line(&mut self, from: impl Into<DVec3>, to: impl Into<DVec3>, color: Rgb) {
        self.fading_line((from.into(), color), (to.into(), color));
    }

    /// Draws one Braille dot at a point of the world.
    pub fn dot(&mut self, point: impl Into<DVec3>, color: Rgb) {
        self.raster.dot(self.unlit(point.into(), color));
    }

    /// Turns what was drawn into glyphs and colours.
    pub fn finish(&mut self) -> &mut Frame {
        let colors = self.frame.colors;
        let filled = colors.fills_cells();
        let (raster, width) = (&self.raster.samples, usize::from(self.frame.size().0));
        let touched = || {
            let rows = raster.touched();
            rows.flat_map(|(row, columns)| {
                columns.map(move |column| (column, row, row * width + column))
            })
        };
        for (column, row, index) in touched() {
            if self.frame.cells[index].glyph == Glyph::SPACE {
                continue;
            }
            let mark = self.marks[index];
            let under = raster.get(column, row, mark.sample.into());
            let is_own_body = mark.rides != Body::NONE && mark.rides == under.body;
            if under.is_solid() && !is_own_body && under.nearness > mark.nearness * CHARACTER_BIAS {
                self.frame.erase(index);
            }
        }
        for (column, row, index) in touched() {
            let Some(samples) = &raster.cell(column, row) else {
                continue;
            };
            let cell = &mut self.frame.cells[index];
            if cell.glyph != Glyph::SPACE {
                if let Some(ground) = shade::ground(samples).filter(|_| filled) {
                    cell.fg = colors.ink(shade::legible(self.marks[index].color, ground));
                    cell.bg = colors.ink(ground);
                }
            } else if let Some(look) = shade::look(samples, filled, self.backdrop) {
                *cell = Cell {
                    glyph: Glyph::narrow(look.glyph),
                    fg: colors.ink(look.fg),
                    bg: look.bg.map_or(cell.bg, |bg| colors.ink(bg)),
                };
            }
        }
        &mut self.frame
    }

    pub(crate) fn frame_mut(&mut self) -> &mut Frame {
        &mut self.frame
    }

    pub(crate) fn eye(&self) -> DVec3 {
        self.camera.eye
    }

    pub(crate) fn fading_line(&mut self, from: (DVec3, Rgb), to: (DVec3, Rgb)) {
        let (from, to) = (self.unlit(from.0, from.1), self.unlit(to.0, to.1));
        self.raster.line(from, to);
    }

    /// Draws a [`fading_line`](Self::fading_line) from each point to the one before it, for
    /// lines so short that most have no dot. A point's colour is worked out only if it is needed.
    pub(crate) fn fading_track<T: Copy>(
        &mut self,
        points: impl Iterator<Item = (DVec3, T)>,
        color: impl Fn(T) -> Rgb,
    ) {
        let tone = |label| color(label).to_vec().extend(0.0);
        let mut before: Option<(DVec3, DVec3, T)> = None;
        for (point, label) in points {
            let at = self.to_view(point);
            let on_screen = self.raster.project(at);
            let Some((end, end_on_screen, end_label)) = before.replace((at, on_screen, label))
            else {
                continue;
            };
            if -at.z >= NEAR && -end.z >= NEAR {
                self.raster.stroke([on_screen, end_on_screen], || {
                    [tone(label), tone(end_label)]
                });
            } else {
                let vertex = |at, label| Vertex {
                    at,
                    tone: tone(label),
                };
                self.raster.line(vertex(at, label), vertex(end, end_label));
            }
        }
    }

    pub(crate) fn projection(&self) -> Projection {
        Projection::new(&self.camera, self.size())
    }

    /// Whether the hit is on the canvas, with no nearer character in its cell.
    #[inline]
    pub(crate) fn is_free(&self, hit: &CellHit) -> bool {
        self.marks
            .get(hit.index)
            .is_some_and(|mark| hit.nearness > mark.nearness)
    }

    /// Puts a character in a free cell. A wide one is left out unless the next cell is free too.
    #[inline(always)]
    pub(crate) fn character(&mut self, hit: CellHit, glyph: Glyph, color: Rgb, rides: Body) {
        let (index, nearness) = (hit.index, hit.nearness);
        let mark = Mark {
            nearness,
            rides,
            sample: hit.sample,
            color,
        };
        if glyph.is_wide() {
            if (index + 1).is_multiple_of(self.size().0.into())
                || nearness <= self.marks[index + 1].nearness
            {
                return;
            }
            self.marks[index + 1] = mark;
        }
        self.marks[index] = mark;
        let ink = self.frame.colors.ink(color);
        self.frame.put(index, glyph, ink);
    }

    #[inline]
    fn to_view(&self, point: DVec3) -> DVec3 {
        self.camera.view.transform_point3(point)
    }

    fn unlit(&self, point: DVec3, color: Rgb) -> Vertex {
        Vertex {
            at: self.to_view(point),
            tone: color.to_vec().extend(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use towline::math::Rng;

    use super::*;

    #[test]
    fn a_track_has_the_dots_of_its_lines_also_where_it_passes_the_camera() {
        let (mut rng, mut at) = (Rng::new(4), DVec3::ZERO);
        let points: Vec<_> = (0..2000)
            .map(|i| {
                let step = DVec3::from_array([(); 3].map(|()| rng.next_f64() - 0.5));
                at = (at + step).with_z(0.07 * f64::from(i));
                (at, Rgb::hex(rng.below(1 << 24) as u32))
            })
            .collect();
        let [mut whole, mut by_line] = [(); 2].map(|()| Canvas::new(60, 20, Colors::True));
        whole.fading_track(points.iter().copied(), |color| color);
        for &[before, point] in points.array_windows() {
            by_line.fading_line(point, before);
        }
        assert!(by_line.finish().rows().any(|row| !row.trim().is_empty()));
        assert_eq!(whole.finish().cells, by_line.frame.cells);
    }
}
