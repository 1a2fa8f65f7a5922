//! Tweens, and how far each has run.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::error::{Result, finite, finite_vector, not_negative, require};
use crate::math::{axis_angle, slerp, unit, unit_or};
use crate::runner::Copying;
use crate::solve::ON_TIME;
use crate::{Ease, NodeId, Pose};

/// A change of a node's local position, rotation or scale over a time. See [`Scene::tween`](crate::Scene::tween).
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Tween {
    /// What changes.
    pub motion: TweenMotion,
    /// How long the change takes.
    pub seconds: f64,
    /// How progress follows time.
    pub ease: Ease,
}

/// What a [`Tween`] changes.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum TweenMotion {
    /// The local position, to this one.
    Move(DVec3),
    /// The local rotation, to this one.
    Turn(DQuat),
    /// The local scale, to this one.
    Scale(DVec3),
    /// The local rotation, by some turns.
    Spin {
        /// The axis to turn about.
        axis: DVec3,
        /// The number of turns.
        turns: f64,
        /// Whether the axis is in the node's own frame, and not in its parent's.
        local: bool,
    },
}

impl Tween {
    fn new(motion: TweenMotion, seconds: f64) -> Self {
        Self {
            motion,
            seconds,
            ease: Ease::Linear,
        }
    }

    /// Spins about one of the node's own axes. Whole turns come back to the start exactly.
    pub fn spin(axis: impl Into<DVec3>, turns: f64, seconds: f64) -> Self {
        let (axis, local) = (axis.into(), true);
        Self::new(TweenMotion::Spin { axis, turns, local }, seconds)
    }

    /// Moves in a straight line to a point in the parent's frame.
    pub fn move_to(position: impl Into<DVec3>, seconds: f64) -> Self {
        Self::new(TweenMotion::Move(position.into()), seconds)
    }

    /// Turns the short way to a local rotation.
    pub fn turn_to(rotation: impl Into<DQuat>, seconds: f64) -> Self {
        Self::new(TweenMotion::Turn(rotation.into()), seconds)
    }

    /// Scales to a local scale.
    pub fn scale_to(scale: impl Into<DVec3>, seconds: f64) -> Self {
        Self::new(TweenMotion::Scale(scale.into()), seconds)
    }

    /// Whether a spin's axis is in the node's own frame, as by default, or in its parent's.
    #[must_use]
    pub fn local(mut self, own_frame: bool) -> Self {
        if let TweenMotion::Spin { local, .. } = &mut self.motion {
            *local = own_frame;
        }
        self
    }

    /// The easing. The default is linear.
    #[must_use]
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    pub(crate) fn validate(&self) -> Result {
        not_negative("seconds", self.seconds)?;
        match self.motion {
            TweenMotion::Move(to) | TweenMotion::Scale(to) => finite_vector("to", to),
            TweenMotion::Turn(to) => unit(to).map(drop),
            TweenMotion::Spin { axis, turns, .. } => {
                finite_vector("axis", axis)?;
                require(axis != DVec3::ZERO, "axis", "of some length", 0.0)?;
                finite("turns", turns)
            }
        }
    }

    /// Makes it a tween of the copy of `node`.
    pub(crate) fn copy(&mut self, node: NodeId, copying: &Copying<'_>) {
        let changed = |mut pose| {
            copying.local(node, &mut pose);
            pose
        };
        match &mut self.motion {
            TweenMotion::Move(to) => copying.local_point(node, to),
            TweenMotion::Turn(to) => *to = changed(Pose::IDENTITY.with_rotation(*to)).rotation,
            TweenMotion::Scale(to) => *to = changed(Pose::IDENTITY.with_scale(*to)).scale,
            TweenMotion::Spin {
                axis, local: false, ..
            } => {
                let mut turned = *axis;
                copying.local_move(node).direction(&mut turned);
                // One that is all but zero may vanish.
                *axis = if turned == DVec3::ZERO { *axis } else { turned };
            }
            TweenMotion::Spin { .. } => {}
        }
    }

    /// Which of position, rotation and scale it writes.
    fn channel(&self) -> usize {
        match self.motion {
            TweenMotion::Move(_) => 0,
            TweenMotion::Turn(_) | TweenMotion::Spin { .. } => 1,
            TweenMotion::Scale(_) => 2,
        }
    }

    fn is_over(&self, elapsed: f64) -> bool {
        elapsed > 0.0 && elapsed >= self.seconds - ON_TIME
    }

    fn progress(&self, elapsed: f64) -> f64 {
        match elapsed {
            0.0 => 0.0,
            _ if self.is_over(elapsed) => 1.0,
            _ => self.ease.apply(elapsed / self.seconds),
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Running {
    tween: Tween,
    from: Pose,
    elapsed: f64,
    /// The rotation as a spin left it, to notice when something else has turned the node.
    spun_to: DQuat,
}

impl Running {
    /// Returns whether there is more to do.
    fn advance(&mut self, pose: &mut Pose, dt: f64) -> bool {
        let before = self.elapsed;
        self.elapsed += dt;
        let over = self.tween.is_over(self.elapsed);
        let progress = self.tween.progress(self.elapsed);
        let between = |from: DVec3, to: DVec3| match over {
            true => to,
            false => from + (to - from) * progress,
        };
        match self.tween.motion {
            TweenMotion::Move(to) => pose.position = between(self.from.position, to),
            TweenMotion::Scale(to) => pose.scale = between(self.from.scale, to),
            TweenMotion::Turn(to) if over => pose.rotation = to,
            TweenMotion::Turn(to) => {
                pose.rotation = slerp(self.from.rotation, unit_or(to, to), progress)
            }
            TweenMotion::Spin { axis, turns, local } => {
                let spin = |from: DQuat, progress: f64| {
                    let turn = axis_angle(axis, (turns * progress).fract() * TAU);
                    unit_or(if local { from * turn } else { turn * from }, from)
                };
                if pose.rotation != self.spun_to {
                    self.from.rotation = spin(pose.rotation, -self.tween.progress(before));
                }
                pose.rotation = spin(self.from.rotation, progress);
                self.spun_to = pose.rotation;
            }
        }
        !over
    }
}

/// A node's tweens: at most one each for position, rotation and scale.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tweens {
    channels: [Option<Running>; 3],
    pub(crate) paused: bool,
}

impl Tweens {
    pub(crate) fn start(&mut self, tween: Tween, from: Pose) {
        self.channels[tween.channel()] = Some(Running {
            tween,
            from,
            elapsed: 0.0,
            spun_to: from.rotation,
        });
    }

    pub(super) fn copy(&mut self, node: NodeId, copying: &mut Copying<'_>) {
        for running in self.channels.iter_mut().flatten() {
            let mut spun = (DVec3::ZERO, running.spun_to);
            copying.local_place(node, &mut spun);
            running.spun_to = spun.1;
            copying.local(node, &mut running.from);
            running.tween.copy(node, copying);
        }
    }

    pub(crate) fn running(&self) -> impl Iterator<Item = (Tween, f64)> {
        let channels = self.channels.iter().flatten();
        channels.map(|running| (running.tween, running.elapsed))
    }

    /// Whether the tweens set the position, and the rotation, whatever these were. A spin goes on from there.
    pub(crate) fn overrule(&self) -> (bool, bool) {
        let turns = self.channels[1]
            .is_some_and(|running| matches!(running.tween.motion, TweenMotion::Turn(_)));
        (self.channels[0].is_some(), turns)
    }

    /// Returns whether there is more to do.
    pub(crate) fn advance(&mut self, pose: &mut Pose, dt: f64) -> bool {
        for channel in &mut self.channels {
            channel.take_if(|running| !running.advance(pose, dt));
        }
        self.channels.iter().any(Option::is_some)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self) -> Result {
        self.channels.iter().flatten().try_for_each(|running| {
            running.from.checked()?;
            unit(running.spun_to)?;
            not_negative("elapsed", running.elapsed)?;
            running.tween.validate()
        })
    }
}

crate::saved::stored_as!(pub v1::Tween for Tween { motion, seconds, ease });
crate::saved::stored_as!(v1::Motion for enum TweenMotion { Move(to), Turn(to), Scale(to), Spin { axis, turns, local } });
crate::saved::stored_as!(v1::Running for Running { tween, from, elapsed, spun_to });
crate::saved::stored_as!(v1::Tweens for Tweens { channels, paused });
