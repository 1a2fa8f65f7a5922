use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::work::Sighting;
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
/// and then approached from zero. Without a living target the node has its input.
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

    /// `angles` within the limits, which an edit or a cut may have left behind.
    fn confined(&self, angles: DVec2) -> DVec2 {
        let limit = |angle: f64, limits: Option<[f64; 2]>| {
            limits.map_or(wrap(angle), |[least, most]| angle.clamp(least, most))
        };
        DVec2::new(limit(angles.x, self.yaw), limit(angles.y, self.pitch))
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
        Some(self.confined(goal - DVec2::new(left(0), left(1))))
            .filter(|angles| angles.is_finite())
            .unwrap_or(angles)
    }
}

/// The node and its target, as they are now.
struct View {
    sights: Sights,
    skew: Skew,
    into_frame: Option<Inverse>,
    muzzle: DVec3,
    target: Sighting,
}

impl View {
    #[inline(always)]
    fn of(aim: &Aim, input: &Pose, work: &mut Work<'_, '_>) -> Option<Self> {
        let target = work.sight(0, &aim.target)?;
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
            target,
        })
    }

    #[inline(always)]
    fn angles_to(&self, point: DVec3) -> Option<DVec2> {
        let point = self
            .into_frame
            .as_ref()
            .map_or(point, |inverse| inverse.point(point));
        Some(
            self.skew
                .to_world(self.sights.angles_to(point, self.muzzle)),
        )
        .filter(|angles| angles.is_finite())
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
        let view = View::of(self, &input, work);
        // A jump from before the aim was set is none of its business.
        let view = view.filter(|view| work.unjump(work.slot, view.target).is_none());
        memory.goal = view.and_then(|view| view.angles_to(view.target.point));
    }

    #[inline(always)]
    fn solve(&self, work: &mut Work<'_, '_>, memory: &mut Memory) {
        let (slot, dt) = (work.slot, work.cx.dt);
        let input = *work.cx.space.local(slot);
        let view = View::of(self, &input, work);
        let Some((view, goal)) = view
            .as_ref()
            .and_then(|view| Some((view, view.angles_to(view.target.point)?)))
        else {
            *memory = Memory::default();
            return;
        };
        let unjumped = work
            .unjump(slot, view.target)
            .and_then(|unjump| view.angles_to(unjump.point(view.target.point)));
        let is_cut = unjumped.is_some() && work.is_cut(view.target);
        let wanted = self.limited(goal);
        // The part of the goal's change that took no time.
        let mut leap = unjumped.map_or(DVec2::ZERO, |unjumped| wanted - self.limited(unjumped));

        if !self.is_eased() {
            *memory = Memory {
                angles: wanted,
                goal: Some(goal),
            };
        } else if dt > 0.0 {
            let before = memory
                .goal
                .map_or(wanted, |before| self.limited(before) + leap);
            if !(is_cut && memory.goal.is_some()) {
                leap = DVec2::ZERO;
            }
            let angles = self.eased(self.confined(memory.angles + leap), before, wanted, dt);
            *memory = Memory {
                angles,
                goal: Some(goal),
            };
        } else {
            (memory.angles, leap) = (self.confined(memory.angles), DVec2::ZERO);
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
