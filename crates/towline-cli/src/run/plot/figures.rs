//! The gates, obstacles and bodies of a plot, at their final poses.

use towline::glam::{DAffine3, DVec2, DVec3};
use towline_io::{Entity, Renderable, Size, Stage};

use super::is_drawable;

/// The most figures of each role that are drawn.
const FIGURES: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Obstacle,
    Gate(u32),
    Body,
}

pub(super) enum Outline {
    Point,
    Ball(f64),
    Corners([DVec3; 8]),
}

pub(super) struct Figure<'a> {
    pub(super) entity: Entity<'a>,
    pub(super) role: Role,
    pub(super) centre: DVec3,
    pub(super) outline: Outline,
}

impl Figure<'_> {
    /// Points whose bounding box holds the figure.
    pub(super) fn extremes(&self) -> Vec<DVec3> {
        match self.outline {
            Outline::Point => vec![self.centre],
            Outline::Ball(radius) => vec![self.centre - radius, self.centre + radius],
            Outline::Corners(corners) => corners.to_vec(),
        }
    }
}

/// The figures to draw, and how many were left out.
pub(super) fn gather(stage: &Stage) -> (Vec<Figure<'_>>, usize) {
    let (mut figures, mut counts) = (Vec::new(), [0_usize; 3]);
    for entity in stage.entities() {
        let Some(frame) = stage.scene().world_matrix(entity.node()) else {
            continue;
        };
        let (role, outline, count) = match (entity.gate(), entity.obstacle()) {
            (Some((index, radius)), _) => {
                (Role::Gate(index), Outline::Ball(radius), &mut counts[0])
            }
            (_, Some(size)) => (Role::Obstacle, outline(Some(size), frame), &mut counts[1]),
            _ => (
                Role::Body,
                outline(entity.renderable().and_then(size_of), frame),
                &mut counts[2],
            ),
        };
        *count += 1;
        let figure = Figure {
            entity,
            role,
            centre: frame.translation,
            outline,
        };
        if *count <= FIGURES && figure.extremes().into_iter().all(is_drawable) {
            figures.push(figure);
        }
    }
    let left_out = counts.iter().sum::<usize>() - figures.len();
    (figures, left_out)
}

fn size_of(renderable: Renderable) -> Option<Size> {
    let radius = renderable.radius().map(Size::Radius);
    let half_extents = renderable
        .half_extents()
        .map(|half| match renderable.shape() {
            "plane" => Size::HalfExtents(half.with_y(0.0)),
            _ => Size::HalfExtents(half),
        });
    if renderable.shape() == "sphere" {
        radius.or(half_extents)
    } else {
        half_extents.or(radius)
    }
}

fn outline(size: Option<Size>, frame: DAffine3) -> Outline {
    match size {
        Some(Size::Radius(radius)) => {
            let stretch = DVec3::AXES.map(|axis| frame.transform_vector3(axis).length());
            Outline::Ball(radius * DVec3::from(stretch).max_element())
        }
        Some(Size::HalfExtents(half)) => Outline::Corners(std::array::from_fn(|corner| {
            let signs = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
            frame.transform_point3(half * DVec3::from(signs))
        })),
        _ => Outline::Point,
    }
}

/// The convex hull, by Andrew's monotone chain.
pub(super) fn hull(mut points: Vec<DVec2>) -> Vec<DVec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let mut side: Vec<DVec2> = Vec::new();
        for &point in &points {
            while let [.., a, b] = side[..]
                && (b - a).perp_dot(point - a) <= 0.0
            {
                side.pop();
            }
            side.push(point);
        }
        side.pop();
        hull.extend(side);
        points.reverse();
    }
    hull
}
