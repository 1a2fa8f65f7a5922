//! Draws a shape, lighting only the corners of those triangles that win a sample.

use towline::glam::{DAffine3, DMat3, DVec3, Vec4};

use super::culling::{Bounds, Culler};
use super::{Canvas, Fog};
use crate::mesh::{MOST_POINTS, Mesh, Triangle};
use crate::raster::{Body, Vertex};
use crate::{Rgb, Shape, shade};

/// A shape whose half-extents add up to fewer samples could fall between them, so it is a dot.
const SPECK: f64 = 3.0;

/// What is known of the points of the shape that is being drawn.
#[derive(Debug, Clone)]
pub(super) struct Scratch {
    culler: Culler,
    /// The facet that each was last lit as, and the result.
    facets: [u16; MOST_POINTS],
    tones: [Vec4; MOST_POINTS],
}

impl Scratch {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            culler: Culler::new(),
            facets: [0; _],
            tones: [Vec4::ZERO; _],
        })
    }
}

/// A shape in the camera's frame, with what its colours depend on.
struct Solid {
    mesh: &'static Mesh,
    to_view: DAffine3,
    to_normal: DMat3,
    handedness: f64,
    reach: f64,
    color: Rgb,
    light: DVec3,
    fog: Fog,
    body: Body,
}

impl Solid {
    #[inline]
    fn faces_away(&self, [a, b, c]: [DVec3; 3]) -> bool {
        (b - a).cross(c - a).dot(a) * self.handedness >= 0.0
    }

    fn tone(&self, triangle: &Triangle, corner: usize, at: DVec3) -> Vec4 {
        let normal = (self.to_normal * triangle.normals[corner]).normalize_or_zero();
        let lean = (at - self.to_view.translation).dot(self.light) / self.reach;
        let tone = shade::tone(self.color, triangle.finish, at, normal, self.light, lean);
        self.fog.over(tone, -at.z)
    }
}

impl Canvas {
    pub(super) fn solid(&mut self, shape: Shape, matrix: DAffine3, color: Rgb, body: Body) {
        let Some(solid) = self.place(shape, matrix, color, body) else {
            return;
        };
        match Bounds::of(solid.mesh, &solid.to_view, &self.raster) {
            Some(bounds) if bounds.is_hidden(&self.raster) => {}
            Some(bounds) => self.fill_candidates(&solid, &bounds),
            None => self.fill_clipped(&solid),
        }
    }

    /// `None` for a shape that is out of sight, or so small that it has been drawn as a dot.
    fn place(&mut self, shape: Shape, matrix: DAffine3, color: Rgb, body: Body) -> Option<Solid> {
        let to_view = self.camera.view * matrix * DAffine3::from_scale(shape.half());
        let centre = to_view.translation;
        let [x, y, z] = [0, 1, 2].map(|i| to_view.matrix3.col(i));
        let reach = x.length() + y.length() + z.length();
        if !to_view.is_finite() || !self.raster.may_show(centre, reach) {
            return None;
        }
        let fog = Fog(self.fog.zip(self.backdrop));
        let span = self.raster.span(centre, reach);
        if (0.0..SPECK).contains(&span) {
            let tone = fog.over(color.to_vec().extend(0.0), -centre.z);
            self.raster.dot(Vertex { at: centre, tone });
            return None;
        }
        // Cofactors carry normals through shear, and through a zero scale where no inverse exists.
        let handedness = to_view.matrix3.determinant().signum();
        Some(Solid {
            mesh: shape.mesh(span),
            to_view,
            to_normal: DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness,
            handedness,
            reach,
            color,
            light: self.light,
            fog,
            body,
        })
    }

    /// Fills the samples that [`fill_clipped`](Self::fill_clipped) would, from the triangles that culling leaves.
    fn fill_candidates(&mut self, solid: &Solid, bounds: &Bounds) {
        let Scratch {
            culler,
            facets,
            tones,
        } = &mut *self.scratch;
        let (mesh, raster) = (solid.mesh, &mut self.raster);
        culler.project(mesh, &solid.to_view, bounds, raster);
        facets.fill(u16::MAX);
        for listed in 0..culler.shortlist(mesh, solid.handedness, bounds) {
            let Some(index) = culler.candidate(listed, mesh, solid.handedness, bounds, raster)
            else {
                continue;
            };
            let triangle = &mesh.triangles[index];
            let place = |corner: usize| solid.to_view.transform_point3(triangle.corners[corner]);
            let at = [place(0), place(1), place(2)];
            if solid.faces_away(at) {
                continue;
            }
            let mut tone = |corner: usize| {
                let point = usize::from(mesh.corners[index][corner]);
                let facet = mesh.facets[index][corner];
                if std::mem::replace(&mut facets[point], facet) != facet {
                    tones[point] = solid.tone(triangle, corner, at[corner]);
                }
                tones[point]
            };
            let on_screen = [
                raster.project(at[0]),
                raster.project(at[1]),
                raster.project(at[2]),
            ];
            raster.fill(on_screen, || [tone(0), tone(1), tone(2)], solid.body);
        }
    }

    /// One triangle at a time, wherever it is.
    fn fill_clipped(&mut self, solid: &Solid) {
        for triangle in &solid.mesh.triangles {
            let corners = triangle.corners.map(|p| solid.to_view.transform_point3(p));
            if !solid.faces_away(corners) {
                let vertex = |i: usize| Vertex {
                    at: corners[i],
                    tone: solid.tone(triangle, i, corners[i]),
                };
                self.raster.triangle([0, 1, 2].map(vertex), solid.body);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use towline::glam::{DQuat, dvec3};
    use towline::math::Rng;

    use super::*;
    use crate::Colors;

    /// From specks to walls, mirrored, through the camera, and often at exactly the same depth.
    fn any_shape(rng: &mut Rng) -> (Shape, DAffine3, Rgb) {
        let [x, y, z, size, turn] = std::array::from_fn(|_| 2.0 * rng.next_f64() - 1.0);
        let size = 0.3 + 25.0 * size.powi(4);
        let half = dvec3(size, 0.7 * size, 1.3 * size);
        let shapes = [
            Shape::plane(size, size),
            Shape::cuboid(half),
            Shape::sphere(size),
            Shape::cylinder(size, size),
            Shape::ship(half),
            Shape::car(half),
            Shape::ring(size),
            Shape::rock(half, rng.below(6) as u32),
            Shape::bone(3.0 * size, size),
        ];
        let color = Rgb::hex(rng.below(1 << 24) as u32);
        if rng.below(4) == 0 {
            // Its edges run through the centres of samples.
            let at = dvec3((30.0 * x).round() + 0.25, (20.0 * y).round() + 0.25, -2.0);
            let place = DAffine3::from_translation(at);
            return (Shape::cuboid([6.0, 4.0, 2.0]), place, color);
        }
        let matrix = DAffine3::from_scale_rotation_translation(
            dvec3(turn.signum(), 1.0, 1.0),
            DQuat::from_scaled_axis(dvec3(y, turn, x) * 3.0),
            dvec3(35.0 * x, 25.0 * y, 125.0 * z.powi(3)),
        );
        (shapes[rng.below(shapes.len())], matrix, color)
    }

    #[test]
    fn ranked_shapes_nearest_first_fill_the_same_samples_as_every_triangle_in_order() {
        let [mut quick, mut plain] = [(); 2].map(|()| Canvas::new(60, 20, Colors::True));
        for seed in 0..12 {
            let mut rng = Rng::new(seed);
            let mut shapes: Vec<_> = (0..120).map(|rank| (rank, any_shape(&mut rng))).collect();
            for canvas in [&mut quick, &mut plain] {
                canvas.set_backdrop(Rgb(10, 20, 30));
                canvas.set_fog(100.0, 300.0);
                canvas.clear(Default::default());
            }
            for &(_, (shape, matrix, color)) in &shapes {
                if let Some(solid) = plain.place(shape, matrix, color, Body::NONE) {
                    plain.fill_clipped(&solid);
                }
            }
            shapes.sort_by_key(|(_, (_, matrix, color))| (-matrix.translation.z as i32, color.0));
            for (rank, (shape, matrix, color)) in shapes {
                quick.set_rank(rank);
                quick.shape(shape, matrix, color);
            }
            for (column, row) in (0..60 * 20).map(|cell| (cell % 60, cell / 60)) {
                let cell = |canvas: &Canvas| canvas.raster.samples.cell(column, row);
                assert_eq!(cell(&quick), cell(&plain), "seed {seed}, {column}, {row}");
            }
        }
    }
}
