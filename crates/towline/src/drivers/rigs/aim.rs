use glam::{DVec2, DVec3};

use super::{Aim, Memory, Rig, Work, listed_rig, spread};
use crate::math::{Inverse, atan2, sin_cos};
use crate::solve::aiming::{AimPose, Skew, clamp, close_gap, wrap};
use crate::{AimState, Mover, Pose, Target};

impl Aim {
    fn is_eased(&self) -> bool {
        self.half_life > 0.0 || self.max_turn_rate.is_some()
    }

    /// Whether the yaw goes all the way round. A share of it could not.
    fn wraps(&self) -> bool {
        self.yaw.is_none() && self.weight == 1.0 && self.bones == 0
    }

    #[inline]
    fn limited(&self, goal: DVec2) -> DVec2 {
        self.within_limits(goal) * self.weight
    }

    #[inline]
    pub(super) fn within_limits(&self, goal: DVec2) -> DVec2 {
        let limit = |angle, limits: Option<_>| limits.map_or(angle, |limits| clamp(angle, limits));
        DVec2::new(limit(goal.x, self.yaw), limit(goal.y, self.pitch))
    }

    /// `angles` within the limits, or no further out than it `was`, where an edit has left it.
    fn confined(&self, angles: DVec2, was: DVec2) -> DVec2 {
        let limit = |axis: usize, limits: Option<[f64; 2]>| match limits {
            Some([least, most]) => angles[axis].clamp(least.min(was[axis]), most.max(was[axis])),
            None if self.bones > 0 => angles[axis],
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
            self.write(&view, input, memory.angles, None, work);
        }
    }

    /// Turns the node, and the ancestors that share the turn. `jumped` is the part of the angles that
    /// took no time, and whether by a teleport.
    #[inline(always)]
    fn write(
        &self,
        view: &View,
        input: &Pose,
        angles: DVec2,
        jumped: Option<(DVec2, bool)>,
        work: &mut Work<'_, '_>,
    ) {
        if self.bones > 0 {
            return spread::write(view, angles, jumped, work);
        }
        work.write(work.slot, &view.pose(input, angles));
        if let Some((jumped, is_teleport)) = jumped {
            work.note_jump(work.slot, &view.pose(input, angles - jumped), is_teleport);
        }
    }

    /// `View::angles_to`, which allows for how the ancestors' shares move the node.
    #[inline(always)]
    fn angles_to(
        &self,
        view: &View,
        point: DVec3,
        memory: &Memory,
        work: &mut Work<'_, '_>,
    ) -> Option<(DVec2, bool)> {
        let into_frame = view.into_frame.as_ref();
        let point = into_frame.map_or(point, |inverse| inverse.point(point));
        let angles_to = |point| view.angles_to(point, || self.held_yaw(memory));
        if self.bones == 0 {
            return angles_to(point);
        }
        work.buffers.spread.settle(self, view, point, &angles_to)
    }

    /// The angles after `dt`, in which the goal has gone from `before` to `goal`.
    fn eased(&self, angles: DVec2, before: DVec2, goal: DVec2, dt: f64) -> DVec2 {
        let short = |turn: DVec2| match self.wraps() {
            true => turn.with_x(wrap(turn.x)),
            false => turn,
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
pub(super) struct View {
    pub(super) aim_pose: AimPose,
    pub(super) skew: Skew,
    into_frame: Option<Inverse>,
    muzzle: DVec3,
}

impl View {
    #[inline(always)]
    fn of(aim: &Aim, input: &Pose, work: &mut Work<'_, '_>) -> Option<Self> {
        let (space, slot) = (&mut work.cx.space, work.slot);
        if aim.bones > 0 {
            work.buffers.spread.read(slot, aim.bones, space)?;
        }
        let aim_pose = AimPose {
            position: space.flat_in_frame(slot, input.position),
            rotation: input.rotation,
            body: space.body_along(slot, aim.axes.unwrap_or_else(|| space.axes_of(slot))),
        };
        let (skew, into_frame) = match space.frame(slot).map(|frame| space.frame_world(frame)) {
            Some(frame) => {
                let (frame, inverse) = space.flat_matrix(frame).solid()?;
                (Skew::of(&frame, &aim_pose), Some(inverse))
            }
            None => (Skew::Even(1.0), None),
        };
        let muzzle = if aim.muzzle == DVec3::ZERO {
            aim.muzzle
        } else {
            space.flat(space.stretch(slot) * aim.muzzle)
        };
        Some(Self {
            aim_pose,
            skew,
            into_frame,
            muzzle,
        })
    }

    /// The angles to a point of the node's frame, and whether any yaw would do, so that it has `held_yaw`.
    #[inline(always)]
    fn angles_to(&self, point: DVec3, held_yaw: impl Fn() -> f64) -> Option<(DVec2, bool)> {
        let in_frame = self.aim_pose.angles_to(point, self.muzzle);
        let mut angles = self.skew.to_world(in_frame);
        let is_held = self.skew.is_vertical(self.aim_pose.way_to(point));
        if is_held {
            angles.x = held_yaw();
        }
        angles.is_finite().then_some((angles, is_held))
    }

    #[inline(always)]
    fn pose(&self, input: &Pose, angles: DVec2) -> Pose {
        input.with_rotation(self.aim_pose.turned(self.skew.to_frame(angles)))
    }
}

impl Rig for Aim {
    type Memory = Memory;

    listed_rig!("aim", "aims");

    fn report(&self, memory: &Memory, _: Option<f64>, mover: &mut Mover) {
        let nose = |angles: DVec2| {
            let [(sin_yaw, cos_yaw), (sin_pitch, cos_pitch)] = angles.to_array().map(sin_cos);
            DVec3::new(sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch)
        };
        let apart =
            |a: DVec2, b: DVec2| atan2(nose(a).cross(nose(b)).length(), nose(a).dot(nose(b)));
        mover.aim = memory.goal.map(|goal| AimState {
            yaw: memory.angles.x,
            pitch: memory.angles.y,
            is_limited: apart(self.limited(goal) / self.weight, goal) > 1e-9,
            error: apart(memory.angles, goal),
        });
    }

    fn targets(&self) -> impl Iterator<Item = &Target> {
        std::iter::once(&self.target)
    }

    fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        std::iter::once(&mut self.target)
    }

    fn joints(&self) -> usize {
        self.bones
    }

    fn has_goal_of(&self, other: &Self) -> bool {
        (&self.target, self.muzzle, self.axes) == (&other.target, other.muzzle, other.axes)
            && self.bones == other.bones
    }

    fn begin(&self, work: &mut Work<'_, '_>, memory: &mut Memory) {
        let input = work.input();
        // A jump from before the aim was set is none of its business.
        let target = work
            .locate(0, &self.target)
            .filter(|&target| work.unjump(work.slot, target).is_none());
        let goal = target.and_then(|target| {
            self.angles_to(&View::of(self, &input, work)?, target.point, memory, work)
        });
        memory.goal = goal.map(|(goal, _)| goal);
    }

    #[inline(always)]
    fn solve(&self, work: &mut Work<'_, '_>, memory: &mut Memory) {
        let (slot, dt) = (work.slot, work.cx.dt);
        let input = *work.cx.space.local(slot);
        let sighted = work.locate(0, &self.target).and_then(|target| {
            let view = View::of(self, &input, work)?;
            Some((
                self.angles_to(&view, target.point, memory, work)?,
                view,
                target,
            ))
        });
        let Some(((goal, is_held), view, target)) = sighted else {
            return self.rest(&input, work, memory);
        };
        let unjumped = work.unjump(slot, target).and_then(|unjump| {
            Some(
                self.angles_to(&view, unjump.point(target.point), memory, work)?
                    .0,
            )
        });
        let is_teleport = unjumped.is_some() && work.is_teleport(target);
        let wanted = self.limited(goal);
        // The part of the goal's change that took no time.
        let mut jumped = unjumped.map_or(DVec2::ZERO, |unjumped| wanted - self.limited(unjumped));

        if !self.is_eased() {
            (memory.angles, memory.goal) = (wanted, Some(goal));
        } else if dt > 0.0 {
            let mut before = memory
                .goal
                .map_or(wanted, |before| self.limited(before) + jumped);
            if is_held {
                (before.x, jumped.x) = (wanted.x, 0.0);
            }
            if !is_teleport || memory.goal.is_none() || self.max_turn_rate.is_some() {
                jumped = DVec2::ZERO;
            }
            let start = self.confined(memory.angles + jumped, memory.angles);
            memory.angles = self.eased(start, before, wanted, dt);
            memory.goal = Some(goal);
        } else {
            jumped = DVec2::ZERO;
        }
        let jumped = (jumped != DVec2::ZERO).then_some((jumped, is_teleport));
        self.write(&view, &input, memory.angles, jumped, work);
    }
}
