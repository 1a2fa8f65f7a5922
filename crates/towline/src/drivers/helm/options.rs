//! The options of helms, gates and obstacles.

use glam::DVec3;

use super::pilot::{Ball, Pilot};
use crate::error::Result;
use crate::fields::*;

/// The table of fields of a helm.
#[doc(hidden)]
#[macro_export]
macro_rules! helm_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// A helm with every default.
            fn new();
            /// World units a second along the nose.
            cruise_speed: Number = 45.0, "cruiseSpeed", positive;
            /// The fastest turn, in radians a second.
            turn_rate: Number = 1.0, "turnRate", positive;
            /// The index of the gate to steer for. If no gate has it, the next higher one is taken.
            gate: u32, "currentWaypointIndex";
            /// The time on the helm's own clock, which sets the phase of the weave.
            clock: Number, "clock";
        }
    };
}

helm_fields!(declare_options! {
    /// An autopilot. It writes the [`Velocity`](crate::Velocity) of a node that has one, to fly it
    /// through the scene's [`Gate`]s in order and round its [`Obstacle`]s. With no gates it weaves.
    #[derive(Debug, Clone, Copy, PartialEq)]
    pub struct Helm
});
helm_fields!(checks! { Helm });

impl Default for Helm {
    fn default() -> Self {
        Self::new()
    }
}

/// A helm and what it remembers.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct HelmState {
    pub(crate) helm: Helm,
    pub(crate) pilot: Pilot,
    /// Where the body was when gates were last checked, without any jump that is still pending.
    pub(crate) position: Option<DVec3>,
    /// A new lap began inside its first gate, which counts only once it is entered from outside.
    pub(crate) must_leave: bool,
}

#[cfg(feature = "serde")]
impl HelmState {
    pub(crate) fn validate(&self) -> Result {
        crate::error::finite_vector("position", self.position.unwrap_or_default())?;
        if !self.pilot.is_valid() {
            return Err(crate::Error::BadState(
                "the pilot's state is out of range".into(),
            ));
        }
        self.helm.validate()
    }
}

/// A sphere round a node that helms fly through. Of several with one index, the lowest handle counts.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Gate {
    /// The gate's place in the course.
    pub index: u32,
    /// The radius, in world units.
    pub radius: f64,
}

impl Gate {
    /// Gate `index` of the track, with a radius in world units.
    pub fn new(index: u32, radius: f64) -> Self {
        Self { index, radius }
    }

    pub(crate) fn validate(&self) -> Result {
        positive("radius", self.radius)
    }
}

/// Something that helms steer round. It grows with its node's scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Obstacle(Extent);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Extent {
    Sphere(f64),
    Cuboid(DVec3),
}

impl Obstacle {
    /// A ball.
    pub fn sphere(radius: f64) -> Self {
        Self(Extent::Sphere(radius))
    }

    /// A box, which helms keep clear of by the ball through its corners.
    pub fn cuboid(half_extents: impl Into<DVec3>) -> Self {
        Self(Extent::Cuboid(half_extents.into()))
    }

    /// The radius, if it is a ball.
    pub fn sphere_radius(&self) -> Option<f64> {
        match self.0 {
            Extent::Sphere(radius) => Some(radius),
            Extent::Cuboid(_) => None,
        }
    }

    /// The half-extents, if it is a box.
    pub fn half_extents(&self) -> Option<DVec3> {
        match self.0 {
            Extent::Sphere(_) => None,
            Extent::Cuboid(half) => Some(half),
        }
    }

    pub(crate) fn radius(&self, scale: DVec3) -> f64 {
        match self.0 {
            Extent::Sphere(radius) => radius * scale.abs().max_element(),
            Extent::Cuboid(half) => (half * scale).length(),
        }
    }

    pub(crate) fn validate(&self) -> Result {
        match self.0 {
            Extent::Sphere(radius) => positive("radius", radius),
            Extent::Cuboid(half) => {
                check!("a half-extent", half, Vector, not_negative);
                positive("a half-extent", half.max_element())
            }
        }
    }
}

impl Ball {
    #[inline]
    pub(crate) fn new(centre: DVec3, radius: f64) -> Self {
        Self { centre, radius }
    }

    /// An order by place, and an equality that NaN has too.
    #[inline]
    pub(crate) fn bits(&self) -> [u64; 4] {
        self.centre.extend(self.radius).to_array().map(f64::to_bits)
    }

    pub(crate) fn contains(&self, point: DVec3) -> bool {
        point.distance(self.centre) <= self.radius
    }

    /// The first point of the segment that is in the ball.
    pub(crate) fn entry(&self, from: DVec3, to: DVec3) -> Option<DVec3> {
        if self.contains(from) {
            return Some(from);
        }
        let direction = (to - from).try_normalize()?;
        let nearest = (self.centre - from).dot(direction);
        let miss = (from + direction * nearest).distance_squared(self.centre);
        let along = nearest - (self.radius * self.radius - miss).sqrt();
        (nearest > 0.0 && along <= from.distance(to)).then(|| from + direction * along)
    }
}

crate::saved::stored_as!(pub v1::Helm for Helm { cruise_speed, turn_rate, gate, clock });
crate::saved::stored_as!(pub v1::Gate for Gate { index, radius });
crate::saved::stored_as!(pub v1::Obstacle for Obstacle { 0 });
crate::saved::stored_as!(v1::Extent for enum Extent { Sphere(radius), Cuboid(half) });
crate::saved::stored_as!(v1::Helmsman for HelmState { helm, pilot, position, must_leave });
