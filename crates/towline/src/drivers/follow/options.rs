//! The options of a follower.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::NodeId;
use crate::fields::*;
use crate::math::{Matrix, from_rotation_vector, to_rotation_vector};
use crate::runner::Copying;
use crate::solve::Decay;

/// The table of fields of a follower.
#[doc(hidden)]
#[macro_export]
macro_rules! follow_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// Follows `target`, once a switch is turned on.
            fn new(target: Link);
            /// What is followed. While it is dead or has no pose, the follower is left alone.
            target: Link, "target", may_be_missing;
            /// Follows the target's bone or descendant of this name instead, as soon as there is one.
            socket: Option<Text>, "socket";
            /// Adds the target's velocity to the follower's own motion, as a log carries a frog.
            inherit_velocity: bool, "inheritVelocity";
            /// Moves and turns the follower as the target would a child, whatever moved the target.
            /// The follower keeps its own motion and scale. It wins over inheriting the velocity.
            ride: bool, "ride";
            /// Takes the target's position plus the offsets. It wins over inheriting the velocity and riding.
            snap_position: bool, "snapPosition";
            /// Takes the target's world rotation. The follower's scale is untouched.
            snap_rotation: bool, "snapRotation";
            /// Turns the nose to the target and keeps upright. It wins over taking the rotation.
            look_at: bool, "lookAt";
            /// Where to snap to, in the target's frame.
            offset: Vector, "offset";
            /// A further offset in the world's frame, which does not turn with the target.
            world_offset: Vector, "worldOffset";
            /// The point to look at, in the target's frame.
            look_offset: Vector, "lookOffset";
            /// The seconds in which half of the remaining gap closes, with the same lag at any frame rate.
            half_life: Lag, "halfLife", not_negative;
            /// A half-life for turning. By default it is the same as for moving.
            turn_half_life: Option<Number>, "turnHalfLife", not_negative;
            /// Ends the approach this far short. A follower that is nearer stays where it is.
            stop_distance: Lag, "stopDistance", not_negative;
            /// Limits the approach to this many units a second.
            max_speed: Option<Number>, "maxSpeed", positive;
        }
    };
}

// Written out, and not made from the table, so that a plain follower fits a cache line.
/// A one-way attachment: the follower reads its target on every step, and is not its child.
///
/// The switches apply in world space, in the order in which they are listed here. All start off.
/// Each field is described at the builder of its name. It derefs to the rarer ones, so `follow.half_life`
/// is read and written as `follow.offset` is.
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
#[derive(Debug, Clone)]
#[allow(missing_docs)]
pub struct Follow {
    pub target: NodeId,
    pub inherit_velocity: bool,
    pub ride: bool,
    pub snap_position: bool,
    pub snap_rotation: bool,
    pub look_at: bool,
    pub offset: DVec3,
    /// In a scene it is `None` while all have their defaults.
    pub(super) extras: Option<Arc<FollowExtras>>,
}

/// The rarer fields of a [`Follow`], which followers with the same values share.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct FollowExtras {
    pub socket: Option<Arc<str>>,
    pub world_offset: DVec3,
    pub look_offset: DVec3,
    pub half_life: Lag,
    pub turn_half_life: Option<f64>,
    pub stop_distance: Lag,
    pub max_speed: Option<f64>,
}

static NO_EXTRAS: FollowExtras = FollowExtras {
    socket: None,
    world_offset: DVec3::ZERO,
    look_offset: DVec3::ZERO,
    half_life: 0.0,
    turn_half_life: None,
    stop_distance: 0.0,
    max_speed: None,
};

follow_fields!(option_builders! { Follow });
follow_fields!(checks! { Follow });

impl Blank for Follow {
    fn blank() -> Self {
        Self::new(NO_LINK)
    }
}

impl Deref for Follow {
    type Target = FollowExtras;

    fn deref(&self) -> &FollowExtras {
        self.extras()
    }
}

impl DerefMut for Follow {
    fn deref_mut(&mut self) -> &mut FollowExtras {
        Arc::make_mut(self.extras.get_or_insert_with(|| NO_EXTRAS.clone().into()))
    }
}

impl PartialEq for Follow {
    fn eq(&self, other: &Self) -> bool {
        let switches = |of: &Self| {
            [
                of.inherit_velocity,
                of.ride,
                of.snap_position,
                of.snap_rotation,
                of.look_at,
            ]
        };
        (self.target, switches(self), self.offset, self.extras())
            == (other.target, switches(other), other.offset, other.extras())
    }
}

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
    pub(crate) fn extras(&self) -> &FollowExtras {
        self.extras.as_deref().unwrap_or(&NO_EXTRAS)
    }

    /// Drops extras that all have their defaults, and shares those that `other` has too. Followers
    /// are often made in runs with the same options, which then need be in the cache only once.
    pub(crate) fn sharing_extras(mut self, other: Option<&Self>) -> Self {
        self.extras.take_if(|extras| **extras == NO_EXTRAS);
        if let Some(other) = other.filter(|other| other.extras == self.extras) {
            self.extras.clone_from(&other.extras);
        }
        self
    }

    /// The node that is followed, or under which the socket is sought.
    pub fn target(&self) -> NodeId {
        self.target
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
        let snaps = |extras: &FollowExtras| extras.moves_rigidly() && extras.turns_rigidly();
        !self.adds_velocity() && self.extras.as_deref().is_none_or(snaps)
    }
}

impl FollowExtras {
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
    #[inline(always)]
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
    #[inline(always)]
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

impl Follower {
    /// It turns with a target that is copied too.
    pub(super) fn copied_world_offset(&self, copying: &Copying<'_>) -> DVec3 {
        let mut offset = self.follow.world_offset;
        if !copying.stays(self.follow.target) {
            copying.moved.direction(&mut offset);
        }
        offset
    }
}

crate::saved::stored_as!(v1::Follow for Follow { target, inherit_velocity, snap_position, snap_rotation, look_at, offset, extras; .. ride });
crate::saved::stored_as!(v1::Extras for FollowExtras { socket, world_offset, look_offset, half_life, turn_half_life, stop_distance, max_speed });
