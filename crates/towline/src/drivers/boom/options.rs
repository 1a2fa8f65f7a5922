use glam::DVec3;

use crate::error::{Result, finite, not_negative, positive};
use crate::{NodeId, Target};

/// Holds a camera behind a pivot, looking along itself and level, and keeps it out of walls.
///
/// It meets the scene's [`Collider`]s, or whatever a host finds for it through
/// [`Scene::casting`](crate::Scene::casting).
///
/// ```
/// # use towline::{Boom, Collider, Pose, Scene};
/// let mut scene = Scene::new();
/// let [hero, camera, wall] = [0.0, 0.0, -4.0].map(|z| scene.spawn(Pose::at(0.0, 0.0, z)).unwrap());
/// scene.set_collider(wall, Collider::cuboid([9.0, 9.0, 0.5]))?;
/// scene.set_boom(camera, Boom::new(hero).length(6.0).radius(0.25))?;
/// scene.step(1.0 / 60.0)?;
/// assert_eq!(scene.world_position(camera), Some([0.0, 0.0, -3.25].into()));
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Boom {
    pub(super) target: Target,
    pub(super) length: f64,
    pub(super) yaw: f64,
    pub(super) pitch: f64,
    pub(super) turn_with_target: bool,
    pub(super) half_life: f64,
    pub(super) dead_zone: DVec3,
    pub(super) look_ahead: f64,
    pub(super) radius: f64,
    pub(super) return_half_life: f64,
    pub(super) turn_half_life: f64,
}

crate::saved::open_serde! {
    Boom from Boom::new([0.0; 3]);
    "target" => target,
    "length" => length,
    "yaw" => yaw,
    "pitch" => pitch,
    "turn_with_target" => turn_with_target,
    "half_life" => half_life,
    "dead_zone" => dead_zone,
    "look_ahead" => look_ahead,
    "radius" => radius,
    "return_half_life" => return_half_life,
    "turn_half_life" => turn_half_life,
}

macro_rules! options {
    ($($(#[$doc:meta])* $name:ident: $kind:ty,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(self, $name: $kind) -> Self {
            Self { $name, ..self }
        }
    )*};
}

impl Boom {
    /// A boom of length 5 along the scene's forward, with no lag.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            length: 5.0,
            yaw: 0.0,
            pitch: 0.0,
            turn_with_target: false,
            half_life: 0.0,
            dead_zone: DVec3::ZERO,
            look_ahead: 0.0,
            radius: 0.2,
            return_half_life: 0.3,
            turn_half_life: 0.0,
        }
    }

    /// The same options with another target.
    #[must_use]
    pub fn retarget(self, target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            ..self
        }
    }

    /// The half-extents of a box round the pivot, turned by the yaw, in which the target moves freely.
    #[must_use]
    pub fn dead_zone(self, half_extents: impl Into<DVec3>) -> Self {
        Self {
            dead_zone: half_extents.into(),
            ..self
        }
    }

    options! {
        /// From the pivot to the camera when nothing is in the way.
        length: f64,
        /// Turns the view about up, right-handed.
        yaw: f64,
        /// Turns the view toward up, so a negative one looks down.
        pitch: f64,
        /// Adds the heading of the target's nose to the yaw.
        turn_with_target: bool,
        /// The seconds in which the view takes up half of a change in that heading.
        turn_half_life: f64,
        /// The seconds in which the pivot closes half of what lies outside the dead zone.
        half_life: f64,
        /// Leads the target by this many seconds of its velocity over the last step.
        look_ahead: f64,
        /// That of the ball which is cast from the target to the camera. The default is 0.2.
        radius: f64,
        /// The seconds in which it grows back half way. It shortens at once. The default is 0.3.
        return_half_life: f64,
    }

    pub(super) fn validate(&self) -> Result {
        positive("length", self.length)?;
        finite("yaw", self.yaw)?;
        finite("pitch", self.pitch)?;
        not_negative("half_life", self.half_life)?;
        not_negative("look_ahead", self.look_ahead)?;
        not_negative("turn_half_life", self.turn_half_life)?;
        not_negative("radius", self.radius)?;
        not_negative("return_half_life", self.return_half_life)?;
        self.dead_zone
            .to_array()
            .into_iter()
            .try_for_each(|half| not_negative("dead_zone", half))?;
        self.target.validate("target")
    }
}

/// A solid about a node's origin, which every [`Boom`] stays in front of.
///
/// It takes the node's scale. A ball takes the largest, and a sheared box is the box round it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Collider {
    pub(super) radius: f64,
    pub(super) half_extents: DVec3,
}

crate::saved::open_serde! {
    Collider from Collider::sphere(0.0);
    "radius" => radius,
    "half_extents" => half_extents,
}

impl Collider {
    /// A ball.
    pub fn sphere(radius: f64) -> Self {
        Self {
            radius,
            half_extents: DVec3::ZERO,
        }
    }

    /// A box, which may be flat.
    pub fn cuboid(half_extents: impl Into<DVec3>) -> Self {
        Self {
            radius: 0.0,
            half_extents: half_extents.into(),
        }
    }

    pub(super) fn validate(&self) -> Result {
        not_negative("radius", self.radius)?;
        self.half_extents
            .to_array()
            .into_iter()
            .try_for_each(|half| not_negative("a half-extent", half))
    }
}

/// What a [`Boom`] asks a host: how far can this ball go? See [`Scene::casting`](crate::Scene::casting).
///
/// A boom asks for up to three stretches: from the target's origin along up, on to the pivot, and
/// from there to the camera. The first often starts in the ground, so a cast must not stop a ball
/// that is leaving what it touches.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// The node with the boom.
    pub camera: NodeId,
    /// The node that the boom's target names, which a cast usually leaves out.
    pub target: Option<NodeId>,
    /// Where the ball's centre starts, in the world.
    pub origin: DVec3,
    /// The unit vector along which it goes.
    pub direction: DVec3,
    /// How far it goes if nothing is in the way.
    pub length: f64,
    /// The ball's.
    pub radius: f64,
}
