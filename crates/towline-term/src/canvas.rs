//! Draws shapes, lines and characters through a camera.

use towline::glam::{DAffine3, DMat3, DVec3, Vec4};
use towline::{NodeId, Scene};

use crate::frame::{Cell, Glyph};
use crate::lens::{Lens, Slot};
use crate::raster::{Body, Raster, Vertex};
use crate::{Camera, Colors, Frame, Light, Rgb, Shape, shade};

/// A character stays visible this much behind a shape, as a share of its depth. A sample is half a
/// column wide, so without it one that is about to land on a slope would flicker.
const CHARACTER_BIAS: f32 = 1.005;

/// A shape whose half-extents add up to fewer samples could fall between them, so it is a dot.
const SPECK: f64 = 3.0;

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
        for (index, samples) in self.raster.touched() {
            let mark = self.marks[index];
            let under = samples[usize::from(mark.sample)];
            let is_own_body = mark.rides != Body::NONE && mark.rides == under.body;
            if under.is_solid() && !is_own_body && under.nearness > mark.nearness * CHARACTER_BIAS {
                self.frame.erase(index);
            }
        }
        for (index, samples) in self.raster.touched() {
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

    pub(crate) fn lens(&self) -> Lens {
        Lens::new(&self.camera, self.size())
    }

    /// Whether the slot is on the canvas, with no nearer character in its cell.
    #[inline]
    pub(crate) fn is_free(&self, slot: &Slot) -> bool {
        self.marks
            .get(slot.index)
            .is_some_and(|mark| slot.nearness > mark.nearness)
    }

    /// Puts a character in a free slot. A wide one is left out unless the next cell is free too.
    #[inline]
    pub(crate) fn character(&mut self, slot: Slot, glyph: Glyph, color: Rgb, rides: Body) {
        let Slot {
            index,
            nearness,
            sample,
        } = slot;
        let mark = Mark {
            nearness,
            rides,
            sample,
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

    fn fogged(&self, tone: Vec4, depth: f64) -> Vec4 {
        let (Some((start, end)), Some(backdrop)) = (self.fog, self.backdrop) else {
            return tone;
        };
        let share = 0.75 * ((depth - start) / (end - start)).clamp(0.0, 1.0);
        tone.lerp(backdrop.to_vec().extend(tone.w), share as f32)
    }

    fn solid(&mut self, shape: Shape, matrix: DAffine3, color: Rgb, body: Body) {
        let to_view = self.camera.view * matrix * DAffine3::from_scale(shape.half());
        let (centre, [x, y, z]) = (
            to_view.translation,
            [0, 1, 2].map(|i| to_view.matrix3.col(i)),
        );
        let reach = x.length() + y.length() + z.length();
        if !to_view.is_finite() || !self.raster.may_show(centre, reach) {
            return;
        }
        let span = self.raster.span(centre, reach);
        if (0.0..SPECK).contains(&span) {
            let tone = self.fogged(color.to_vec().extend(0.0), -centre.z);
            return self.raster.dot(Vertex { at: centre, tone });
        }
        // Cofactors carry normals through shear, and through a zero scale where no inverse exists.
        let handedness = to_view.matrix3.determinant().signum();
        let to_normal = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
        for triangle in shape.triangles(span) {
            let [a, b, c] = triangle.corners.map(|p| to_view.transform_point3(p));
            if (b - a).cross(c - a).dot(a) * handedness >= 0.0 {
                continue;
            }
            let corners = [(a, 0), (b, 1), (c, 2)].map(|(at, i)| {
                let normal = (to_normal * triangle.normals[i]).normalize_or_zero();
                let lean = (at - centre).dot(self.light) / reach;
                let tone = shade::tone(color, triangle.finish, at, normal, self.light, lean);
                let tone = self.fogged(tone, -at.z);
                Vertex { at, tone }
            });
            self.raster.triangle(corners, body);
        }
    }
}
