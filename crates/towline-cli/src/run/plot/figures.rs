//! The rails, gates, obstacles and bodies of a plot, at their final poses.

use std::f64::consts::TAU;

use towline::glam::{DAffine3, DVec2, DVec3};
use towline::math;
use towline_io::{Entity, Renderable, Size, Stage};

use super::is_drawable;

/// The most figures of each role that are drawn.
const FIGURES: usize = 2000;
const RAIL_POINTS: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Rail,
    Obstacle,
    Gate(u32),
    Body,
}

impl Role {
    /// Higher layers are drawn over lower ones, so that no rock hides a gate.
    fn layer(self) -> usize {
        match self {
            Self::Rail => 0,
            Self::Obstacle => 1,
            Self::Gate(_) => 2,
            Self::Body => 3,
        }
    }
}

pub(super) enum Outline {
    Point,
    Ball(f64),
    /// Points whose convex hull is the shape.
    Corners(Vec<DVec3>),
    Line(Vec<DVec3>),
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
        match &self.outline {
            Outline::Point => vec![self.centre],
            Outline::Ball(radius) => vec![self.centre - radius, self.centre + radius],
            Outline::Corners(points) | Outline::Line(points) => points.clone(),
        }
    }
}

/// The figures to draw, and how many were left out.
pub(super) fn gather(stage: &Stage) -> (Vec<Figure<'_>>, usize) {
    let (mut figures, mut counts) = (Vec::new(), [0_usize; 4]);
    for entity in stage.entities() {
        let Some(frame) = stage.scene().world_matrix(entity.node()) else {
            continue;
        };
        let (role, outline) = match (entity.gate(), entity.obstacle(), entity.renderable()) {
            _ if let Some(rail) = stage.scene().rail(entity.node()) => {
                let points = rail.outline(RAIL_POINTS).into_iter();
                let points = points.map(|point| frame.transform_point3(point));
                (Role::Rail, Outline::Line(points.collect()))
            }
            (Some((index, radius)), ..) => (Role::Gate(index), Outline::Ball(radius)),
            (_, Some(Size::Radius(radius)), _) => (Role::Obstacle, ball(radius, frame)),
            (_, Some(Size::HalfExtents(half)), _) => (Role::Obstacle, cuboid(half, frame)),
            (.., Some(renderable)) => (Role::Body, body_outline(renderable, frame)),
            _ => (Role::Body, Outline::Point),
        };
        let count = &mut counts[role.layer()];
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
    figures.sort_by_key(|figure| figure.role.layer());
    let left_out = counts.iter().sum::<usize>() - figures.len();
    (figures, left_out)
}

fn body_outline(renderable: Renderable, frame: DAffine3) -> Outline {
    let (radius, half) = (renderable.radius(), renderable.half_extents());
    match (renderable.shape(), radius, half) {
        ("sphere", Some(radius), _) => ball(radius, frame),
        ("cylinder", Some(radius), half) => {
            cylinder(radius, half.map_or(radius, |half| half.y), frame)
        }
        ("plane", _, Some(half)) => cuboid(half.with_y(0.0), frame),
        (_, _, Some(half)) => cuboid(half, frame),
        (_, Some(radius), _) => ball(radius, frame),
        _ => Outline::Point,
    }
}

fn ball(radius: f64, frame: DAffine3) -> Outline {
    let stretch = DVec3::AXES.map(|axis| frame.transform_vector3(axis).length());
    Outline::Ball(radius * DVec3::from(stretch).max_element())
}

fn cuboid(half: DVec3, frame: DAffine3) -> Outline {
    let corner = |corner: u8| {
        let signs = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
        frame.transform_point3(half * DVec3::from(signs))
    };
    Outline::Corners((0..8).map(corner).collect())
}

fn cylinder(radius: f64, half_height: f64, frame: DAffine3) -> Outline {
    const SIDES: u8 = 32;
    let edge = |side| {
        let (sin, cos) = math::sin_cos(TAU * f64::from(side) / f64::from(SIDES));
        [-half_height, half_height]
            .map(|y| frame.transform_point3(DVec3::new(radius * cos, y, radius * sin)))
    };
    Outline::Corners((0..SIDES).flat_map(edge).collect())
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
