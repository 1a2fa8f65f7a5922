//! The options of aims, reaches and constraints.

use std::sync::Arc;

use glam::DVec3;

use crate::error::{Result, finite_vector, not_negative, positive, require, share};
use crate::saved::open_serde;
use crate::{Axes, Target};

/// A rig that turns a node's nose to a target: by a yaw about the input pose's up axis, and then by
/// a pitch toward that axis.
///
/// Both angles count from the input pose. They are clamped to their limits, scaled by the weight,
/// and then approached from zero. It keeps its yaw while the target is straight above or below,
/// and goes back to its input at its own rate when the target dies.
///
/// ```
/// # use towline::{Aim, Pose, Scene, glam::DVec3};
/// let mut scene = Scene::new();
/// let turret = scene.spawn(Pose::IDENTITY)?;
/// let drone = scene.spawn(Pose::at(3.0, 9.0, 4.0))?;
/// scene.set_aims(turret, [Aim::new(drone).pitch(0.0, 0.0)])?;
/// scene.step(1.0 / 60.0)?;
/// let nose = scene.direction_to_world(turret, DVec3::Z).unwrap();
/// assert!(nose.distance(DVec3::new(0.6, 0.0, 0.8)) < 1e-12);
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Aim {
    pub(super) bone: Option<Arc<str>>,
    pub(super) target: Target,
    pub(super) yaw: Option<[f64; 2]>,
    pub(super) pitch: Option<[f64; 2]>,
    pub(super) weight: f64,
    pub(super) half_life: f64,
    pub(super) max_turn_rate: Option<f64>,
    pub(super) muzzle: DVec3,
    pub(super) axes: Option<Axes>,
}

impl Aim {
    /// Aims at once, and with no limits.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            bone: None,
            target: target.into(),
            yaw: None,
            pitch: None,
            weight: 1.0,
            half_life: 0.0,
            max_turn_rate: None,
            muzzle: DVec3::ZERO,
            axes: None,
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

    /// Acts on the node of this name below its holder, as soon as there is one.
    #[must_use]
    pub fn bone(self, name: &str) -> Self {
        Self {
            bone: Some(name.into()),
            ..self
        }
    }

    /// Limits the yaw, which is right-handed about the up axis. The range must include zero, and
    /// the aim never sweeps through what lies outside it.
    #[must_use]
    pub fn yaw(self, least: f64, most: f64) -> Self {
        Self {
            yaw: Some([least, most]),
            ..self
        }
    }

    /// Limits the pitch, which is positive upward. The range must include zero.
    #[must_use]
    pub fn pitch(self, least: f64, most: f64) -> Self {
        Self {
            pitch: Some([least, most]),
            ..self
        }
    }

    /// Scales both angles, from 0 for the input to 1, the default.
    #[must_use]
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Closes half of each remaining angle in this many seconds, alike at any frame rate.
    #[must_use]
    pub fn half_life(self, seconds: f64) -> Self {
        Self {
            half_life: seconds,
            ..self
        }
    }

    /// Limits each angle to this many radians a second.
    #[must_use]
    pub fn max_turn_rate(self, rate: f64) -> Self {
        Self {
            max_turn_rate: Some(rate),
            ..self
        }
    }

    /// It is the ray along the nose from this local point that hits the target.
    #[must_use]
    pub fn muzzle(self, muzzle: impl Into<DVec3>) -> Self {
        Self {
            muzzle: muzzle.into(),
            ..self
        }
    }

    /// A nose and an up axis in place of the node's, as a bone often needs.
    #[must_use]
    pub fn axes(self, axes: Axes) -> Self {
        Self {
            axes: Some(axes),
            ..self
        }
    }

    pub(super) fn validate(&self) -> Result {
        for (field, limits) in [("yaw", self.yaw), ("pitch", self.pitch)] {
            let [least, most] = limits.unwrap_or_default();
            require(
                least <= 0.0 && least.is_finite(),
                field,
                "[least, most] with the least at or below 0",
                least,
            )?;
            require(
                most >= 0.0 && most.is_finite(),
                field,
                "[least, most] with the most at or above 0",
                most,
            )?;
        }
        share("weight", self.weight)?;
        not_negative("halfLife", self.half_life)?;
        self.max_turn_rate
            .map_or(Ok(()), |rate| positive("maxTurnRate", rate))?;
        finite_vector("muzzle", self.muzzle)?;
        self.axes.as_ref().map_or(Ok(()), Axes::validate)?;
        self.target.validate("target")
    }
}

open_serde! {
    Aim from Aim::new(DVec3::ZERO);
    "bone" => bone,
    "target" => target,
    "yaw" => yaw,
    "pitch" => pitch,
    "weight" => weight,
    "half_life" => half_life,
    "max_turn_rate" => max_turn_rate,
    "muzzle" => muzzle,
    "axes" => axes,
}

/// A rig that turns a node's ancestors so that the node lands on a target: inverse kinematics.
///
/// No local position or scale changes. A target that is too far or too near gives the closest pose
/// there is, and without a living one the chain has its input.
///
/// ```
/// # use towline::{Pose, Reach, Scene};
/// let mut scene = Scene::new();
/// let shoulder = scene.spawn(Pose::IDENTITY)?;
/// let elbow = scene.spawn_child(shoulder, Pose::at(0.0, 0.0, 3.0))?;
/// let hand = scene.spawn_child(elbow, Pose::at(0.0, 0.0, 4.0))?;
/// scene.set_reaches(hand, [Reach::new([0.0, 0.0, 5.0]).pole([0.0, 9.0, 0.0])])?;
/// scene.step(1.0 / 60.0)?;
/// assert!(scene.world_position(elbow).unwrap().distance([0.0, 2.4, 1.8].into()) < 1e-12);
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Reach {
    pub(super) bone: Option<Arc<str>>,
    pub(super) target: Target,
    pub(super) pole: Option<Target>,
    pub(super) bones: usize,
    pub(super) weight: f64,
    pub(super) soften: f64,
    pub(super) match_rotation: bool,
}

impl Reach {
    /// Reaches with two bones.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            bone: None,
            target: target.into(),
            pole: None,
            bones: 2,
            weight: 1.0,
            soften: 0.0,
            match_rotation: false,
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

    /// The tip is the node of this name below its holder, as soon as there is one.
    #[must_use]
    pub fn bone(self, name: &str) -> Self {
        Self {
            bone: Some(name.into()),
            ..self
        }
    }

    /// The chain bends toward this. Without one it keeps the side to which the input bends it.
    #[must_use]
    pub fn pole(self, pole: impl Into<Target>) -> Self {
        Self {
            pole: Some(pole.into()),
            ..self
        }
    }

    /// How many ancestors it turns, from 2 to 64.
    #[must_use]
    pub fn bones(self, bones: usize) -> Self {
        Self { bones, ..self }
    }

    /// Mixes each joint's local rotation, from 0 for the input to 1, the default.
    #[must_use]
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Over this last share of its length the chain falls short of the target, so that a knee does
    /// not snap. It is straight once the target is as far beyond its reach.
    #[must_use]
    pub fn soften(self, soften: f64) -> Self {
        Self { soften, ..self }
    }

    /// Also gives the tip the world rotation of the target's node.
    #[must_use]
    pub fn match_rotation(self, match_rotation: bool) -> Self {
        Self {
            match_rotation,
            ..self
        }
    }

    pub(super) fn validate(&self) -> Result {
        crate::rig::bone_count(self.bones)?;
        share("weight", self.weight)?;
        share("soften", self.soften)?;
        self.pole
            .as_ref()
            .map_or(Ok(()), |pole| pole.validate("pole"))?;
        self.target.validate("target")
    }
}

open_serde! {
    Reach from Reach::new(DVec3::ZERO);
    "bone" => bone,
    "target" => target,
    "pole" => pole,
    "bones" => bones,
    "weight" => weight,
    "soften" => soften,
    "match_rotation" => match_rotation,
}

/// A rig that mixes the weighted mean of its sources' world poses into a node's input pose.
///
/// A source that is dead or has not arrived drops out, and with none left the input stays.
///
/// ```
/// # use towline::{Constraint, Pose, Scene};
/// let mut scene = Scene::new();
/// let left = scene.spawn(Pose::at(0.0, 1.0, 0.0))?;
/// let right = scene.spawn(Pose::at(8.0, 1.0, 0.0))?;
/// let shadow = scene.spawn(Pose::IDENTITY)?;
/// let between = Constraint::between([(left, 1.0), (right, 3.0)]);
/// scene.set_constraints(shadow, [between.position_axes([true, false, true])])?;
/// scene.step(1.0 / 60.0)?;
/// assert_eq!(scene.world_position(shadow), Some([6.0, 0.0, 0.0].into()));
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Constraint {
    pub(super) bone: Option<Arc<str>>,
    pub(super) sources: Arc<[(Target, f64)]>,
    pub(super) position: [bool; 3],
    pub(super) rotation: bool,
    pub(super) scale: bool,
    pub(super) weight: f64,
}

impl Constraint {
    /// Takes the position and the rotation of one source.
    pub fn new(source: impl Into<Target>) -> Self {
        Self::between([(source, 1.0)])
    }

    /// Takes them from several, each with a weight that is not negative. Their order does not matter.
    pub fn between(sources: impl IntoIterator<Item = (impl Into<Target>, f64)>) -> Self {
        Self {
            bone: None,
            sources: sources
                .into_iter()
                .map(|(source, weight)| (source.into(), weight))
                .collect(),
            position: [true; 3],
            rotation: true,
            scale: false,
            weight: 1.0,
        }
    }

    /// The same options with other sources.
    #[must_use]
    pub fn retarget(self, sources: impl IntoIterator<Item = (impl Into<Target>, f64)>) -> Self {
        Self {
            sources: Self::between(sources).sources,
            ..self
        }
    }

    /// Acts on the node of this name below its holder, as soon as there is one.
    #[must_use]
    pub fn bone(self, name: &str) -> Self {
        Self {
            bone: Some(name.into()),
            ..self
        }
    }

    /// Whether it takes the position. It does by default.
    #[must_use]
    pub fn position(self, on: bool) -> Self {
        self.position_axes([on; 3])
    }

    /// Takes the position only along these of the world's x, y and z.
    #[must_use]
    pub fn position_axes(self, position: [bool; 3]) -> Self {
        Self { position, ..self }
    }

    /// Whether it takes the rotation. It does by default.
    #[must_use]
    pub fn rotation(self, rotation: bool) -> Self {
        Self { rotation, ..self }
    }

    /// Whether it takes the scale. By default it does not.
    #[must_use]
    pub fn scale(self, scale: bool) -> Self {
        Self { scale, ..self }
    }

    /// From 0 for the input to 1, the default, for the sources.
    #[must_use]
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    pub(super) fn validate(&self) -> Result {
        share("weight", self.weight)?;
        self.sources.iter().try_for_each(|(source, weight)| {
            not_negative("a source's weight", *weight).and(source.validate("a source's offset"))
        })
    }
}

open_serde! {
    Constraint from Constraint::between([(DVec3::ZERO, 0.0); 0]);
    "bone" => bone,
    "sources" => sources,
    "position" => position,
    "rotation" => rotation,
    "scale" => scale,
    "weight" => weight,
}
