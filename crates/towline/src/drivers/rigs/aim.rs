use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::{Memory, Rig, Work, listed_rig};
use crate::error::{Result, finite_vector, not_negative, positive, require, share};
use crate::math::Inverse;
use crate::saved::open_serde;
use crate::solve::aiming::{Sights, Skew, clamp, close_gap, wrap};
use crate::{Axes, Pose, Target};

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
    bone: Option<Arc<str>>,
    target: Target,
    yaw: Option<[f64; 2]>,
    pitch: Option<[f64; 2]>,
    weight: f64,
    half_life: f64,
    max_turn_rate: Option<f64>,
    muzzle: DVec3,
    axes: Option<Axes>,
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

    fn is_eased(&self) -> bool {
        self.half_life > 0.0 || self.max_turn_rate.is_some()
    }

    /// Whether the yaw goes all the way round.
    fn wraps(&self) -> bool {
        self.yaw.is_none() && self.weight == 1.0
    }

    #[inline]
    fn limited(&self, goal: DVec2) -> DVec2 {
        let limit = |angle, limits: Option<_>| limits.map_or(angle, |limits| clamp(angle, limits));
        DVec2::new(limit(goal.x, self.yaw), limit(goal.y, self.pitch)) * self.weight
    }

    /// `angles` within the limits, or no further out than it `was`, where an edit has left it.
    fn confined(&self, angles: DVec2, was: DVec2) -> DVec2 {
        let limit = |axis: usize, limits: Option<[f64; 2]>| match limits {
            Some([least, most]) => angles[axis].clamp(least.min(was[axis]), most.max(was[axis])),
            None => wrap(angles[axis]),
        };
        DVec2::new(limit(0, self.yaw), limit(1, self.pitch))
    }

    /// The yaw of a goal that leaves it as it is.
    fn held_yaw(&self, memory: &Memory) -> f64 {
        match memory.goal {
            Some(goal) if !self.is_eased() || self.weight == 0.0 => goal.x,
            _ => memory.angles.x / self.weight.max(f64::EPSILON),
        }
    }

    /// With nothing to aim at, an eased aim goes home at its own rate.
    fn rest(&self, input: &Pose, work: &mut Work<'_, '_>, memory: &mut Memory) {
        let (angles, dt) = (std::mem::take(memory).angles, work.cx.dt);
        // A half-life alone would never get there.
        let is_away = self.is_eased() && angles.abs().max_element() > 1e-14;
        if is_away && let Some(view) = View::of(self, input, work) {
            memory.angles = match dt > 0.0 {
                true => self.eased(angles, DVec2::ZERO, DVec2::ZERO, dt),
                false => angles,
            };
            work.write(work.slot, &view.pose(input, memory.angles));
        }
    }

    /// The angles after `dt`, in which the goal has gone from `before` to `goal`.
    fn eased(&self, angles: DVec2, before: DVec2, goal: DVec2, dt: f64) -> DVec2 {
        let short = |turn: DVec2| {
            if self.wraps() {
                turn.with_x(wrap(turn.x))
            } else {
                turn
            }
        };
        let (gap, moved) = (short(before - angles), short(goal - before));
        let most = self.max_turn_rate.unwrap_or(f64::INFINITY);
        let left = |axis: usize| close_gap(gap[axis], moved[axis], dt, self.half_life, most);
        Some(self.confined(goal - DVec2::new(left(0), left(1)), angles))
            .filter(|angles| angles.is_finite())
            .unwrap_or(angles)
    }
}

/// The node as it is now.
struct View {
    sights: Sights,
    skew: Skew,
    into_frame: Option<Inverse>,
    muzzle: DVec3,
}

impl View {
    #[inline(always)]
    fn of(aim: &Aim, input: &Pose, work: &mut Work<'_, '_>) -> Option<Self> {
        let (space, slot) = (&mut work.cx.space, work.slot);
        let sights = Sights {
            position: input.position,
            rotation: input.rotation,
            body: space.body_along(slot, aim.axes.unwrap_or_else(|| space.axes_of(slot))),
        };
        let (skew, into_frame) = match space.frame(slot).map(|frame| space.frame_world(frame)) {
            Some(frame) => (Skew::of(&frame, &sights), Some(frame.inverse()?)),
            None => (Skew::Even(1.0), None),
        };
        let muzzle = if aim.muzzle == DVec3::ZERO {
            aim.muzzle
        } else {
            space.stretch(slot) * aim.muzzle
        };
        Some(Self {
            sights,
            skew,
            into_frame,
            muzzle,
        })
    }

    /// The angles to a point of the world, and whether any yaw would do, so that it has `held_yaw`.
    #[inline(always)]
    fn angles_to(&self, point: DVec3, held_yaw: impl Fn() -> f64) -> Option<(DVec2, bool)> {
        let point = self
            .into_frame
            .as_ref()
            .map_or(point, |inverse| inverse.point(point));
        let mut angles = self
            .skew
            .to_world(self.sights.angles_to(point, self.muzzle));
        let is_held = self.skew.is_vertical(self.sights.way_to(point));
        if is_held {
            angles.x = held_yaw();
        }
        angles.is_finite().then_some((angles, is_held))
    }

    #[inline(always)]
    fn pose(&self, input: &Pose, angles: DVec2) -> Pose {
        input.with_rotation(self.sights.turned(self.skew.to_frame(angles)))
    }
}

impl Rig for Aim {
    listed_rig!("aims");

    fn targets(&self) -> impl Iterator<Item = &Target> {
        std::iter::once(&self.target)
    }

    fn validate(&self) -> Result {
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

    fn has_goal_of(&self, other: &Self) -> bool {
        (&self.target, self.muzzle, self.axes) == (&other.target, other.muzzle, other.axes)
    }

    fn begin(&self, work: &mut Work<'_, '_>, memory: &mut Memory) {
        let input = work.layers.under(work.slot, work.cx.space.local(work.slot));
        // A jump from before the aim was set is none of its business.
        let target = work
            .sight(0, &self.target)
            .filter(|&target| work.unjump(work.slot, target).is_none());
        let goal = target.and_then(|target| {
            View::of(self, &input, work)?.angles_to(target.point, || self.held_yaw(memory))
        });
        memory.goal = goal.map(|(goal, _)| goal);
    }

    #[inline(always)]
    fn solve(&self, work: &mut Work<'_, '_>, memory: &mut Memory) {
        let (slot, dt) = (work.slot, work.cx.dt);
        let input = *work.cx.space.local(slot);
        let held_yaw = || self.held_yaw(memory);
        let sighted = work.sight(0, &self.target).and_then(|target| {
            let view = View::of(self, &input, work)?;
            Some((view.angles_to(target.point, held_yaw)?, view, target))
        });
        let Some(((goal, is_held), view, target)) = sighted else {
            return self.rest(&input, work, memory);
        };
        let unjumped = work
            .unjump(slot, target)
            .and_then(|unjump| Some(view.angles_to(unjump.point(target.point), held_yaw)?.0));
        let is_cut = unjumped.is_some() && work.is_cut(target);
        let wanted = self.limited(goal);
        // The part of the goal's change that took no time.
        let mut leap = unjumped.map_or(DVec2::ZERO, |unjumped| wanted - self.limited(unjumped));

        if !self.is_eased() {
            *memory = Memory {
                angles: wanted,
                goal: Some(goal),
            };
        } else if dt > 0.0 {
            let mut before = memory
                .goal
                .map_or(wanted, |before| self.limited(before) + leap);
            if is_held {
                (before.x, leap.x) = (wanted.x, 0.0);
            }
            if !is_cut || memory.goal.is_none() || self.max_turn_rate.is_some() {
                leap = DVec2::ZERO;
            }
            let start = self.confined(memory.angles + leap, memory.angles);
            let angles = self.eased(start, before, wanted, dt);
            *memory = Memory {
                angles,
                goal: Some(goal),
            };
        } else {
            leap = DVec2::ZERO;
        }
        work.write(slot, &view.pose(&input, memory.angles));
        if leap != DVec2::ZERO {
            work.note_jump(slot, &view.pose(&input, memory.angles - leap), is_cut);
        }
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
