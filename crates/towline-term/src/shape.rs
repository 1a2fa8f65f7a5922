//! The things a canvas can draw.

use towline::Surface;
use towline::glam::DVec3;

use crate::mesh::{self, Mesh};

/// A solid, centred on the origin of its frame. Shapes with a nose point along +Z with +Y up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shape {
    form: Form,
    half: DVec3,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Plane,
    Cuboid,
    Sphere,
    Cylinder,
    Ship,
    Car,
    Ring,
    Rock(usize),
    Bone,
}

impl Shape {
    fn new(form: Form, half: impl Into<DVec3>) -> Self {
        let half = half.into();
        Self { form, half }
    }

    /// A rectangle that faces +Y, and is seen from both sides.
    pub fn plane(half_x: f64, half_z: f64) -> Self {
        Self::new(Form::Plane, [half_x, half_x.min(half_z), half_z])
    }

    /// A box with these half-extents.
    pub fn cuboid(half: impl Into<DVec3>) -> Self {
        Self::new(Form::Cuboid, half)
    }

    /// A sphere.
    pub fn sphere(radius: f64) -> Self {
        Self::new(Form::Sphere, [radius; 3])
    }

    /// A cylinder about Y.
    pub fn cylinder(radius: f64, half_height: f64) -> Self {
        Self::new(Form::Cylinder, [radius, half_height, radius])
    }

    /// A tug with a nose, wings and lit engines, within these half-extents.
    pub fn ship(half: impl Into<DVec3>) -> Self {
        Self::new(Form::Ship, half)
    }

    /// A freight car within these half-extents.
    pub fn car(half: impl Into<DVec3>) -> Self {
        Self::new(Form::Car, half)
    }

    /// A ring about Z, for a gate.
    pub fn ring(radius: f64) -> Self {
        Self::new(Form::Ring, [radius; 3])
    }

    /// A rough boulder within these half-extents. `variant` picks one of several.
    pub fn rock(half: impl Into<DVec3>, variant: u32) -> Self {
        Self::new(Form::Rock(variant as usize % mesh::ROCK_VARIANTS), half)
    }

    /// From the origin to `length` along +Z.
    pub(crate) fn bone(length: f64, radius: f64) -> Self {
        Self::new(Form::Bone, [radius, radius, length])
    }

    /// The scale of the unit mesh.
    pub(crate) fn half(self) -> DVec3 {
        self.half
    }

    /// Half the size of its box. A plane's mesh is scaled along Y too, but has no height.
    pub(crate) fn extent(self) -> DVec3 {
        match self.form {
            Form::Plane => self.half.abs().with_y(0.0),
            _ => self.half.abs(),
        }
    }

    /// `span` is the sum of the half-extents on the screen, in samples.
    pub(crate) fn mesh(self, span: f64) -> &'static Mesh {
        match self.form {
            Form::Plane => &mesh::PLANE,
            Form::Cuboid => &mesh::CUBOID,
            Form::Sphere => &mesh::SPHERE,
            Form::Cylinder => &mesh::CYLINDER,
            Form::Ship => &mesh::SHIP,
            Form::Car => &mesh::CAR,
            Form::Ring => match span {
                0.0..24.0 => &mesh::RINGS[2],
                24.0..45.0 => &mesh::RINGS[1],
                _ => &mesh::RINGS[0],
            },
            Form::Rock(variant) => &mesh::ROCKS[variant],
            Form::Bone => &mesh::BONE,
        }
    }
}

impl From<Surface> for Shape {
    /// The shape that looks like what riders ride.
    fn from(surface: Surface) -> Self {
        match surface.shape() {
            towline::Shape::Plane { half_x, half_z } => Self::plane(half_x, half_z),
            towline::Shape::Cuboid { half_extents } => Self::cuboid(half_extents),
            towline::Shape::Sphere { radius } => Self::sphere(radius),
            towline::Shape::Cylinder {
                radius,
                half_height,
            } => Self::cylinder(radius, half_height),
            // The core may gain shapes. The unit ball at least shows where one is.
            _ => Self::sphere(1.0),
        }
    }
}
