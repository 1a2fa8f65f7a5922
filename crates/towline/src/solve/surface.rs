//! Shapes to land on, and coordinates on and around them.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::Error;
use crate::math::{Rng, atan2, sin_cos};

/// The share of a quarter turn of `u` that a box's side takes. Its edge takes the rest.
const SIDE_SHARE: f64 = 0.8;
/// How far from `v = 0.5` the wall of a box or cylinder ends and its rim starts.
const WALL_END: f64 = 0.25;
/// How far from `v = 0.5` the rim ends and the cap starts.
const RIM_END: f64 = 0.3;
/// The normals of a box's sides, as `(x, z)`, at `u` = 0, 0.25, 0.5 and 0.75.
const SIDES: [DVec2; 4] = [DVec2::NEG_Y, DVec2::NEG_X, DVec2::Y, DVec2::X];

/// A place on, above or below a [`Surface`], which says what `u` and `v` mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Spot {
    /// Across a plane, or round any other shape, from 0 to 1.
    pub u: f64,
    /// Along a plane, or from the bottom of any other shape to its top, from 0 to 1.
    pub v: f64,
    /// The distance along the normal, in the node's own units. It is negative inside.
    pub height: f64,
}

impl Spot {
    /// The spot `height` above `(u, v)`.
    pub const fn new(u: f64, v: f64, height: f64) -> Self {
        Self { u, v, height }
    }
}

/// The kind and size of a [`Surface`]. Every shape is centred on its node's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Shape {
    /// A rectangle that faces +Y.
    Plane {
        /// Half its size along X.
        half_x: f64,
        /// Half its size along Z.
        half_z: f64,
    },
    /// A box.
    Cuboid {
        /// Half its size along each axis.
        half_extents: DVec3,
    },
    /// A sphere.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// A closed cylinder about the Y axis.
    Cylinder {
        /// Its radius.
        radius: f64,
        /// Half its size along Y.
        half_height: f64,
    },
}

/// A shape that maps [`Spot`]s to points in its node's frame, and back. It needs no scene.
///
/// On a **plane**, `u` runs from −X to +X and `v` from −Z to +Z. Beside the rectangle they carry
/// on below 0 and above 1.
///
/// The **sphere, cylinder and box** are mapped like a globe with its poles on Y. `u` goes round
/// and wraps: 0 faces −Z, 0.25 faces −X, 0.5 faces +Z and 0.75 faces +X. `v` goes from the middle
/// of the bottom (0) to the middle of the top (1), and is clamped. On a sphere they are longitude
/// and latitude. On a cylinder or box:
///
/// | `v` | Part |
/// |---|---|
/// | 0 to 0.2 | The bottom, from its middle outward |
/// | 0.2 to 0.25 | The bottom rim |
/// | 0.25 to 0.75 | The wall, upward |
/// | 0.75 to 0.8 | The top rim |
/// | 0.8 to 1 | The top, inward |
///
/// Each side of a box reaches 0.1 of `u` either way from its middle, and the 0.05 between two
/// sides is their edge. Across a rim or an edge the point stays put while the normal swings from
/// one face to the next, so the space beyond edges and corners has coordinates too.
///
/// # Examples
///
/// ```
/// use towline::{Spot, Surface, glam::DVec3};
///
/// let hull = Surface::cuboid([1.0, 2.0, 3.0]);
/// assert_eq!(hull.point(Spot::new(0.5, 0.5, 1.0)), DVec3::new(0.0, 0.0, 4.0));
///
/// let beyond_an_edge = DVec3::new(4.0, 6.0, 0.0);
/// let spot = hull.nearest(beyond_an_edge);
/// assert!((spot.height - 5.0).abs() < 1e-9);
/// assert!(hull.point(spot).distance(beyond_an_edge) < 1e-9);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub(crate) shape: Shape,
}

impl Surface {
    /// A rectangle that faces +Y and reaches `half_x` and `half_z` from the origin.
    pub const fn plane(half_x: f64, half_z: f64) -> Self {
        let shape = Shape::Plane { half_x, half_z };
        Self { shape }
    }

    /// A box that reaches `half_extents` from the origin.
    pub fn cuboid(half_extents: impl Into<DVec3>) -> Self {
        let half_extents = half_extents.into();
        let shape = Shape::Cuboid { half_extents };
        Self { shape }
    }

    /// A sphere about the origin.
    pub const fn sphere(radius: f64) -> Self {
        let shape = Shape::Sphere { radius };
        Self { shape }
    }

    /// A closed cylinder about the Y axis that reaches `half_height` above and below the origin.
    pub const fn cylinder(radius: f64, half_height: f64) -> Self {
        let shape = Shape::Cylinder {
            radius,
            half_height,
        };
        Self { shape }
    }

    /// Its kind and size, for drawing it.
    pub const fn shape(&self) -> Shape {
        self.shape
    }

    /// The point at `spot`, in the node's frame.
    pub fn point(&self, spot: Spot) -> DVec3 {
        let (foot, normal) = self.foot_and_normal(spot);
        foot + normal * spot.height
    }

    /// The outward unit normal at `spot`, in the node's frame.
    pub fn normal(&self, spot: Spot) -> DVec3 {
        self.foot_and_normal(spot).1
    }

    /// The spot of `point`, which is in the node's frame: `u` and `v` name the nearest place on
    /// the surface, and `height` is the signed distance from there.
    ///
    /// [`Surface::point`] gives `point` back, to rounding, wherever it is. Where several places
    /// are equally near, as from the centre, the same one is always chosen.
    pub fn nearest(&self, point: impl Into<DVec3>) -> Spot {
        let point = point.into();
        let from_axis = libm::hypot(point.x, point.z);
        let spot = match self.shape {
            Shape::Plane { half_x, half_z } => Spot::new(
                0.5 + 0.5 * ratio(point.x, half_x),
                0.5 + 0.5 * ratio(point.z, half_z),
                point.y,
            ),
            Shape::Sphere { radius } => Spot::new(
                longitude(point.xz()),
                0.5 + atan2(point.y, from_axis) / PI,
                libm::hypot(from_axis, point.y) - radius,
            ),
            Shape::Cylinder {
                radius,
                half_height,
            } => {
                let u = longitude(point.xz());
                let on_cap = (u, ratio(from_axis, radius));
                nearest_on_prism((u, from_axis - radius), on_cap, point.y, half_height)
            }
            Shape::Cuboid { half_extents } => {
                let half = half_extents.xz();
                let on_wall = nearest_on_rectangle(half, point.xz());
                let on_cap = spoke_of_rectangle(half, point.xz());
                nearest_on_prism(on_wall, on_cap, point.y, half_extents.y)
            }
        };
        let finite = |value: f64| value.clamp(f64::MIN, f64::MAX);
        Spot::new(finite(spot.u), finite(spot.v), finite(spot.height))
    }

    /// Draws a spot at height 0, evenly by area.
    pub fn random_spot(&self, rng: &mut Rng) -> Spot {
        let (a, b) = (rng.next_f64(), rng.next_f64());
        match self.shape {
            Shape::Plane { .. } => Spot::new(a, b, 0.0),
            Shape::Sphere { .. } => Spot::new(a, 0.5 + libm::asin(2.0 * b - 1.0) / PI, 0.0),
            Shape::Cylinder {
                radius,
                half_height,
            } => {
                // The areas of a cap and of the wall, over πr.
                let (cap, wall) = (radius, 4.0 * half_height);
                let pick = rng.next_f64() * (2.0 * cap + wall);
                let v = if pick < 2.0 * cap {
                    0.5 + cap_offset(b.sqrt()).copysign(if pick < cap { -1.0 } else { 1.0 })
                } else {
                    0.5 + WALL_END * (2.0 * b - 1.0)
                };
                Spot::new(a, v, 0.0)
            }
            Shape::Cuboid { half_extents: half } => {
                let areas = half.yzx() * half.zxy();
                let pick = rng.next_f64() * areas.element_sum();
                let face = if rng.next_f64() < 0.5 { -1.0 } else { 1.0 };
                let (a, b) = (2.0 * a - 1.0, 2.0 * b - 1.0);
                let on_unit_box = if pick < areas.x {
                    DVec3::new(face, a, b)
                } else if pick < areas.x + areas.y {
                    DVec3::new(a, face, b)
                } else {
                    DVec3::new(a, b, face)
                };
                let spot = self.nearest(on_unit_box * half);
                Spot::new(spot.u, spot.v, 0.0)
            }
        }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let sizes: &[(&'static str, f64)] = match self.shape {
            Shape::Plane { half_x, half_z } => &[("hx", half_x), ("hz", half_z)],
            Shape::Cuboid { half_extents: half } => {
                &[("hx", half.x), ("hy", half.y), ("hz", half.z)]
            }
            Shape::Sphere { radius } => &[("radius", radius)],
            Shape::Cylinder {
                radius,
                half_height,
            } => &[("radius", radius), ("hy", half_height)],
        };
        let bad = |(_, size): &&(_, f64)| !(size.is_finite() && *size > 0.0);
        sizes.iter().find(bad).map_or(Ok(()), |&(field, value)| {
            Err(Error::Invalid {
                field,
                expected: "a positive, finite number",
                value,
            })
        })
    }

    fn foot_and_normal(&self, Spot { u, v, .. }: Spot) -> (DVec3, DVec3) {
        match self.shape {
            Shape::Plane { half_x, half_z } => {
                let foot = DVec3::new((u - 0.5) * half_x, 0.0, (v - 0.5) * half_z);
                (foot * 2.0, DVec3::Y)
            }
            Shape::Sphere { radius } => {
                let (sin, cos) = sin_cos((v.clamp(0.0, 1.0) - 0.5) * PI);
                let normal = lift(meridian(u) * cos, sin);
                (normal * radius, normal)
            }
            Shape::Cylinder {
                radius,
                half_height,
            } => {
                let outward = meridian(u);
                on_prism((outward * radius, outward), v, half_height)
            }
            Shape::Cuboid { half_extents } => {
                on_prism(on_rectangle(half_extents.xz(), u), v, half_extents.y)
            }
        }
    }
}

/// `part / whole`, with no NaN from a shape of no size.
fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

fn lift(xz: DVec2, y: f64) -> DVec3 {
    DVec3::new(xz.x, y, xz.y)
}

fn wrap(u: f64) -> f64 {
    u - u.floor()
}

fn longitude(xz: DVec2) -> f64 {
    0.5 + atan2(xz.x, xz.y) / TAU
}

fn meridian(u: f64) -> DVec2 {
    sin_cos((wrap(u) - 0.5) * TAU).into()
}

/// How far from `v = 0.5` a cap is, `spread` of the way from its middle to its rim.
fn cap_offset(spread: f64) -> f64 {
    0.5 - spread * (0.5 - RIM_END)
}

/// The foot and normal at `v` on a box or cylinder, given those of its outline at `u`.
fn on_prism((outline, outward): (DVec2, DVec2), v: f64, half_height: f64) -> (DVec3, DVec3) {
    let from_middle = v.clamp(0.0, 1.0) - 0.5;
    let (offset, end) = (from_middle.abs(), from_middle.signum());
    if offset <= WALL_END {
        let y = from_middle / WALL_END * half_height;
        (lift(outline, y), lift(outward, 0.0))
    } else if offset < RIM_END {
        let (sin, cos) = sin_cos((offset - WALL_END) / (RIM_END - WALL_END) * FRAC_PI_2);
        let normal = lift(outward * cos, end * sin);
        (lift(outline, end * half_height), normal)
    } else {
        let spread = (0.5 - offset) / (0.5 - RIM_END);
        let normal = DVec3::new(0.0, end, 0.0);
        (lift(outline * spread, end * half_height), normal)
    }
}

/// The inverse of [`on_prism`], given where the point lies from the wall and over the caps.
fn nearest_on_prism(
    (wall_u, past_wall): (f64, f64),
    (cap_u, spread): (f64, f64),
    y: f64,
    half_height: f64,
) -> Spot {
    let past_cap = y.abs() - half_height;
    if past_wall > 0.0 && past_cap > 0.0 {
        let swing = atan2(past_cap, past_wall) / FRAC_PI_2;
        let offset = WALL_END + swing * (RIM_END - WALL_END);
        let height = libm::hypot(past_wall, past_cap);
        Spot::new(wall_u, 0.5 + offset.copysign(y), height)
    } else if past_wall >= past_cap {
        let v = 0.5 + WALL_END * ratio(y, half_height);
        Spot::new(wall_u, v, past_wall)
    } else {
        Spot::new(cap_u, 0.5 + cap_offset(spread).copysign(y), past_cap)
    }
}

/// The point and outward normal at `u` on the outline of a box.
fn on_rectangle(half: DVec2, u: f64) -> (DVec2, DVec2) {
    let quarters = wrap(u) * 4.0;
    let side = quarters.round() as usize;
    let (outward, onward) = (SIDES[side % 4], SIDES[(side + 1) % 4]);
    let along = 2.0 * (quarters - side as f64);
    if along.abs() <= SIDE_SHARE {
        return ((outward + onward * (along / SIDE_SHARE)) * half, outward);
    }
    // Each of the two sides that meet here covers half of the swing.
    let swing = 0.5 * (along.abs() - SIDE_SHARE) / (1.0 - SIDE_SHARE);
    let (sin, cos) = sin_cos(swing * FRAC_PI_2);
    let onward = onward * along.signum();
    ((outward + onward) * half, outward * cos + onward * sin)
}

/// The `u` of the nearest place on the outline of a box, and the signed distance from it.
fn nearest_on_rectangle(half: DVec2, point: DVec2) -> (f64, f64) {
    let past = point.abs() - half;
    let side = side_facing(point, past.x > past.y);
    let onward = SIDES[(side + 1) % 4];
    let along = ratio(point.dot(onward), half.dot(onward.abs()));
    let (most, least) = (past.max_element(), past.min_element());
    if least <= 0.0 {
        return (u_on_side(side, along * SIDE_SHARE), most);
    }
    let swing = atan2(least, most) / FRAC_PI_2;
    let along = (SIDE_SHARE + 2.0 * swing * (1.0 - SIDE_SHARE)).copysign(along);
    (u_on_side(side, along), libm::hypot(most, least))
}

/// The `u` at which the ray from the middle through `point` meets the outline of a box, and how
/// far along that ray the point is.
fn spoke_of_rectangle(half: DVec2, point: DVec2) -> (f64, f64) {
    let scaled = DVec2::new(ratio(point.x, half.x), ratio(point.y, half.y));
    let spread = scaled.abs().max_element();
    let side = side_facing(scaled, scaled.x.abs() > scaled.y.abs());
    let along = ratio(scaled.dot(SIDES[(side + 1) % 4]), spread);
    (u_on_side(side, along * SIDE_SHARE), spread)
}

fn side_facing(point: DVec2, along_x: bool) -> usize {
    match along_x {
        true if point.x < 0.0 => 1,
        true => 3,
        false if point.y < 0.0 => 0,
        false => 2,
    }
}

/// `along` runs from −1 to 1 between the middles of the side's two edges.
fn u_on_side(side: usize, along: f64) -> f64 {
    wrap((side as f64 + 0.5 * along) / 4.0)
}
