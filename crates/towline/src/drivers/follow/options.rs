use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::NodeId;
use crate::error::{Result, finite_vector, not_negative, positive};
use crate::math::{Matrix, from_rotation_vector, to_rotation_vector};
use crate::solve::Decay;

/// A one-way attachment: the follower reads its target on every step, and is not its child.
///
/// The switches apply in world space, in the order in which they are listed here. All start off.
///
/// ```
/// # use towline::{Follow, Pose, Scene};
/// let mut scene = Scene::new();
/// let unit = scene.spawn(Pose::at(5.0, 0.0, 0.0).with_angle(1.0))?;
/// let bar = scene.spawn(Pose::IDENTITY)?;
/// scene.set_follow(bar, Follow::new(unit).snap_position(true).world_offset([0.0, 2.0, 0.0]))?;
/// scene.step(1.0 / 60.0)?;
/// assert_eq!(scene.world_pose(bar), Some(Pose::at(5.0, 2.0, 0.0)));
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Follow {
    pub(crate) target: NodeId,
    pub(crate) inherit_velocity: bool,
    pub(crate) ride: bool,
    pub(crate) snap_position: bool,
    pub(crate) snap_rotation: bool,
    pub(crate) look_at: bool,
    pub(crate) offset: DVec3,
    /// `None` while all have their defaults, which keeps a plain follower within a cache line.
    pub(super) extras: Option<Arc<Extras>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Extras {
    pub(crate) socket: Option<Arc<str>>,
    pub(crate) world_offset: DVec3,
    pub(crate) look_offset: DVec3,
    half_life: f64,
    turn_half_life: Option<f64>,
    stop_distance: f64,
    max_speed: Option<f64>,
}

static NO_EXTRAS: Extras = Extras {
    socket: None,
    world_offset: DVec3::ZERO,
    look_offset: DVec3::ZERO,
    half_life: 0.0,
    turn_half_life: None,
    stop_distance: 0.0,
    max_speed: None,
};

impl Follow {
    /// Follows `target`. While that is dead or has no pose, the follower is left alone.
    pub fn new(target: NodeId) -> Self {
        Self {
            target,
            inherit_velocity: false,
            ride: false,
            snap_position: false,
            snap_rotation: false,
            look_at: false,
            offset: DVec3::ZERO,
            extras: None,
        }
    }

    #[inline]
    pub(crate) fn extras(&self) -> &Extras {
        self.extras.as_deref().unwrap_or(&NO_EXTRAS)
    }

    /// Followers are often made in runs with the same options, which then need be in the cache only once.
    pub(crate) fn sharing_extras(self, other: Option<&Self>) -> Self {
        match other {
            Some(other) if other.extras == self.extras => Self {
                extras: other.extras.clone(),
                ..self
            },
            _ => self,
        }
    }

    fn with(self, edit: impl FnOnce(&mut Extras)) -> Self {
        let mut extras = self.extras().clone();
        edit(&mut extras);
        Self {
            extras: (extras != NO_EXTRAS).then(|| Arc::new(extras)),
            ..self
        }
    }

    /// The node that is followed, or under which the socket is sought.
    pub fn target(&self) -> NodeId {
        self.target
    }

    /// The same options with another target.
    #[must_use]
    pub fn retarget(self, target: NodeId) -> Self {
        Self { target, ..self }
    }

    /// Follows the node of this name below the target instead, as soon as there is one.
    #[must_use]
    pub fn socket(self, name: &str) -> Self {
        self.with(|extras| extras.socket = Some(name.into()))
    }

    /// Adds the target's [`Velocity`](crate::Velocity) to the follower's own motion, as a log carries a frog.
    #[must_use]
    pub fn inherit_velocity(self, inherit_velocity: bool) -> Self {
        Self {
            inherit_velocity,
            ..self
        }
    }

    /// Moves and turns the follower by the target's motion, as it would a child, whatever moved the
    /// target. The follower keeps its own motion and scale. It wins over `inherit_velocity`.
    #[must_use]
    pub fn ride(self, ride: bool) -> Self {
        Self { ride, ..self }
    }

    /// Takes the target's position plus the offsets. It wins over `inherit_velocity` and `ride`.
    #[must_use]
    pub fn snap_position(self, snap_position: bool) -> Self {
        Self {
            snap_position,
            ..self
        }
    }

    /// Takes the target's world rotation. The follower's scale is untouched.
    #[must_use]
    pub fn snap_rotation(self, snap_rotation: bool) -> Self {
        Self {
            snap_rotation,
            ..self
        }
    }

    /// Turns the nose to the target and keeps upright. It wins over `snap_rotation`.
    #[must_use]
    pub fn look_at(self, look_at: bool) -> Self {
        Self { look_at, ..self }
    }

    /// Where to snap to, in the target's frame.
    #[must_use]
    pub fn offset(self, offset: impl Into<DVec3>) -> Self {
        Self {
            offset: offset.into(),
            ..self
        }
    }

    /// A further offset in the world's frame, which does not turn with the target.
    #[must_use]
    pub fn world_offset(self, offset: impl Into<DVec3>) -> Self {
        self.with(|extras| extras.world_offset = offset.into())
    }

    /// The point to look at, in the target's frame.
    #[must_use]
    pub fn look_offset(self, offset: impl Into<DVec3>) -> Self {
        self.with(|extras| extras.look_offset = offset.into())
    }

    /// Closes half of the remaining gap in this many seconds, with the same lag at any frame rate.
    #[must_use]
    pub fn half_life(self, seconds: f64) -> Self {
        self.with(|extras| extras.half_life = seconds)
    }

    /// A half-life for turning, in place of [`half_life`](Self::half_life).
    #[must_use]
    pub fn turn_half_life(self, seconds: f64) -> Self {
        self.with(|extras| extras.turn_half_life = Some(seconds))
    }

    /// Ends the approach this far short. A follower that is nearer stays where it is.
    #[must_use]
    pub fn stop_distance(self, stop_distance: f64) -> Self {
        self.with(|extras| extras.stop_distance = stop_distance)
    }

    /// Limits the approach to this many units a second.
    #[must_use]
    pub fn max_speed(self, speed: f64) -> Self {
        self.with(|extras| extras.max_speed = Some(speed))
    }

    pub(crate) fn validate(&self) -> Result {
        finite_vector("offset", self.offset)?;
        self.extras().validate()
    }

    /// The position to snap to, on a target with this world matrix.
    #[inline(always)]
    pub(crate) fn goal_on(&self, target: &Matrix) -> DVec3 {
        target.point(self.offset) + self.extras().world_offset
    }

    /// Whether it is rigid, and copies a rotation if it turns at all.
    #[inline]
    pub(crate) fn only_snaps(&self) -> bool {
        !self.look_at && self.is_rigid()
    }

    pub(crate) fn is_damped(&self) -> bool {
        self.extras
            .as_deref()
            .is_some_and(|extras| extras.half_life > 0.0 || !extras.turns_rigidly())
    }

    /// Whether it decides the position. A mere leash leaves the node to other drivers until it pulls.
    pub(crate) fn holds_position(&self) -> bool {
        let extras = self.extras();
        self.snap_position
            && (extras.stop_distance == 0.0 || extras.half_life > 0.0 || extras.max_speed.is_some())
    }

    #[inline]
    pub(crate) fn adds_velocity(&self) -> bool {
        self.inherit_velocity && !self.snap_position && !self.ride
    }

    /// Whether it has no memory, so that running it twice in a step does no harm.
    #[inline]
    pub(crate) fn is_rigid(&self) -> bool {
        let snaps = |extras: &Extras| extras.moves_rigidly() && extras.turns_rigidly();
        !self.adds_velocity() && self.extras.as_deref().is_none_or(snaps)
    }
}

impl Extras {
    fn validate(&self) -> Result {
        finite_vector("worldOffset", self.world_offset)?;
        finite_vector("lookOffset", self.look_offset)?;
        not_negative("halfLife", self.half_life)?;
        not_negative("turnHalfLife", self.turning_half_life())?;
        not_negative("stopDistance", self.stop_distance)?;
        self.max_speed
            .map_or(Ok(()), |speed| positive("maxSpeed", speed))
    }

    #[inline]
    pub(crate) fn turning_half_life(&self) -> f64 {
        self.turn_half_life.unwrap_or(self.half_life)
    }

    #[inline]
    pub(crate) fn moves_rigidly(&self) -> bool {
        self.half_life == 0.0 && self.stop_distance == 0.0 && self.max_speed.is_none()
    }

    #[inline]
    pub(crate) fn turns_rigidly(&self) -> bool {
        self.turning_half_life() == 0.0
    }

    /// Where a follower gets to while its goal moves evenly from `before` to `goal`, and its parent
    /// would carry it evenly from `start` to `from`.
    #[inline]
    pub(crate) fn approach(
        &self,
        start: DVec3,
        from: DVec3,
        before: DVec3,
        goal: DVec3,
        decay: &mut Decay,
    ) -> DVec3 {
        let mut short = DVec3::ZERO;
        if self.stop_distance > 0.0 {
            let gap = from.distance(goal);
            if gap <= self.stop_distance {
                return from;
            }
            short = (from - goal) * (self.stop_distance / gap);
        }
        let mut lag = DVec3::ZERO;
        if self.half_life > 0.0 {
            if decay.dt() == 0.0 {
                return from;
            }
            lag = decay.lag(
                self.half_life,
                start - before - short,
                goal - before - (from - start),
            );
            if (short + lag).length_squared() < short.length_squared() {
                lag = DVec3::ZERO;
            }
        }
        let to = goal + (short + lag);
        match self.max_speed.map(|speed| speed * decay.dt()) {
            Some(reach) if from.distance(to) > reach => {
                from + (to - from) * (reach / from.distance(to))
            }
            _ => to,
        }
    }

    /// Like `approach`, for a damped rotation.
    #[inline]
    pub(crate) fn turn(
        &self,
        start: DQuat,
        from: DQuat,
        before: DQuat,
        goal: DQuat,
        decay: &mut Decay,
    ) -> DQuat {
        if from == goal && before == goal && start == goal {
            return from;
        }
        let since_before = |rotation: DQuat| to_rotation_vector(rotation * before.conjugate());
        let mut moved = since_before(goal);
        if start != from {
            moved -= to_rotation_vector(from * start.conjugate());
        }
        from_rotation_vector(decay.lag(self.turning_half_life(), since_before(start), moved)) * goal
    }
}

/// A follow and what it has found.
#[derive(Debug, Clone)]
pub(crate) struct Follower {
    pub(crate) follow: Follow,
    /// The target, or its socket once that is found.
    pub(crate) aim: NodeId,
}

crate::saved::stored_as!(v1::Follow for Follow { target, inherit_velocity, snap_position, snap_rotation, look_at, offset, extras; .. ride });
crate::saved::stored_as!(v1::Extras for Extras { socket, world_offset, look_offset, half_life, turn_half_life, stop_distance, max_speed });
