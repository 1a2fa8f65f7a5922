//! One boom in one step: where its pivot goes, which way it points and how long it is.

use glam::{DQuat, DVec3};

use super::Boom;
use crate::NodeId;
use crate::math::{atan2, axis_angle, exp2, sin_cos};
use crate::runner::{Copying, SeenJump, Space, TargetPose};
use crate::solve::aiming::wrap;
use crate::solve::{Decay, Jump};

/// A boom at the end of a step, or when it was set.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Arm {
    pub(super) point: DVec3,
    /// How far the look-ahead put the goal beyond the point.
    lead: DVec3,
    pub(super) pivot: DVec3,
    /// The target's, as a yaw. Zero unless the boom turns with it.
    heading: f64,
    /// `None` while it has had no reason to be short.
    pub(super) length: Option<f64>,
    /// The jump that the target had made by then.
    pub(super) seen: Option<SeenJump>,
    /// How far the view's heading is from the target's.
    turn_lag: f64,
    /// From the pivot to where the boom hangs, when a wall is in the way.
    pub(super) hindrance: DVec3,
    /// Whether the target has been away since, so that the way to it is no motion of its.
    pub(super) is_lost: bool,
}

/// The yaw of a nose, unless it points straight up or down.
fn heading_of(nose: DVec3, space: &Space<'_>) -> Option<f64> {
    let side = nose.dot(space.compass().x_axis);
    let ahead = nose.dot(space.compass().z_axis);
    (side.abs().max(ahead.abs()) > 1e-9 * nose.length()).then(|| atan2(side, ahead))
}

/// The nose that the boom turns with.
fn nose_of(boom: &Boom, target: TargetPose, space: &mut Space<'_>) -> Option<DVec3> {
    let slot = target.slot.filter(|_| boom.turn_with_target)?;
    Some(space.nose_and_top(slot)[0])
}

impl Arm {
    /// The arm for a target whose motion counts from now. It goes on from `last`, if there is one.
    pub(super) fn on(
        last: Option<Self>,
        boom: &Boom,
        target: TargetPose,
        space: &mut Space<'_>,
    ) -> Self {
        let mut arm = Self {
            point: target.point,
            lead: DVec3::ZERO,
            seen: target.see(space),
            is_lost: false,
            ..last.unwrap_or(Self {
                pivot: target.point,
                ..Self::default()
            })
        };
        arm.take_heading(boom, target, last.is_some(), space);
        arm
    }

    pub(super) fn copy(&mut self, boom: &Boom, target: Option<NodeId>, copying: &Copying<'_>) {
        let of_target = copying.move_of(target);
        of_target.point(&mut self.point);
        of_target.direction(&mut self.lead);
        copying.moved.point(&mut self.pivot);
        copying.moved.direction(&mut self.hindrance);
        self.seen
            .iter_mut()
            .for_each(|seen| seen.copy(target, copying));
        if boom.turn_with_target && target.is_some() {
            self.heading += of_target.yaw(copying.up);
        }
    }

    pub(super) fn lost(self) -> Self {
        Self {
            is_lost: true,
            seen: None,
            ..self
        }
    }

    /// Takes the target's heading as it is now, at once unless the view `eases` to it.
    pub(super) fn take_heading(
        &mut self,
        boom: &Boom,
        target: TargetPose,
        eases: bool,
        space: &mut Space<'_>,
    ) {
        let heading = self.heading_for(nose_of(boom, target, space), space);
        if eases {
            self.turn_lag = wrap(self.turn_lag + self.heading - heading);
        }
        self.heading = heading;
    }

    fn heading_for(&self, nose: Option<DVec3>, space: &Space<'_>) -> f64 {
        nose.map_or(0.0, |nose| heading_of(nose, space).unwrap_or(self.heading))
    }

    /// The arm after `decay`'s time, at its old length, and the part of its move that was a teleport.
    pub(super) fn swung(
        mut self,
        boom: &Boom,
        target: TargetPose,
        decay: &mut Decay,
        space: &mut Space<'_>,
    ) -> (Self, Option<Jump>) {
        [self.point, self.pivot] = [self.point, self.pivot].map(|point| space.flat(point));
        let nose = nose_of(boom, target, space);
        let heading = self.heading_for(nose, space);
        let mut turned = heading - std::mem::replace(&mut self.heading, heading);
        let teleport = target
            .teleport_since(space, self.seen.as_ref())
            .and_then(|teleport| {
                let before =
                    nose.and_then(|nose| heading_of(teleport.inverse().direction(nose), space));
                let turn = before.map_or(DQuat::IDENTITY, |before| {
                    turned -= heading - before;
                    axis_angle(space.up(), heading - before)
                });
                Jump::derived(teleport.inverse().point(target.point), target.point, turn).if_any()
            });
        if let Some(teleport) = teleport {
            self.point = teleport.point(self.point);
            self.pivot = teleport.point(self.pivot);
            self.lead = teleport.direction(self.lead);
        }
        self.turn_lag = match boom.turn_half_life > 0.0 {
            true => {
                let [lag, turned] = [self.turn_lag, wrap(turned)].map(DVec3::splat);
                decay.lag(boom.turn_half_life, lag, turned).x
            }
            false => 0.0,
        };
        // The velocity holds for the whole step, so the goal takes its new lead at the start.
        let moved = target.point - self.point;
        if decay.dt() > 0.0 {
            self.lead = if boom.look_ahead > 0.0 {
                moved * (boom.look_ahead / decay.dt())
            } else {
                DVec3::ZERO
            };
        }
        let zone = axis_angle(space.up(), self.yaw(boom));
        let [gap, moved] =
            [self.point + self.lead - self.pivot, moved].map(|way| zone.conjugate() * way);
        let gap = [0, 1, 2].map(|axis| {
            decay.lead_beyond(boom.half_life, boom.dead_zone[axis], gap[axis], moved[axis])
        });
        let pivot = target.point + self.lead - zone * DVec3::from(gap);
        (self.point, self.pivot, self.seen) = (target.point, pivot, None);
        (self, teleport)
    }

    fn yaw(&self, boom: &Boom) -> f64 {
        boom.yaw + self.heading + self.turn_lag
    }

    /// The way that the camera looks, and what keeps it level.
    pub(super) fn view(&self, boom: &Boom, space: &Space<'_>) -> (DVec3, DVec3) {
        let compass = space.compass();
        let (across, ahead) = sin_cos(self.yaw(boom));
        let (rise, run) = sin_cos(boom.pitch);
        let level = compass.x_axis * across + compass.z_axis * ahead;
        let up = compass.y_axis;
        let top = match run > 1e-3 {
            true => up,
            false => up * run - level * rise,
        };
        (level * run + up * rise, top)
    }

    /// The length after `dt` with this much room.
    pub(super) fn fitted(&self, boom: &Boom, free: f64, dt: f64) -> f64 {
        match self.length {
            Some(length) if length < free && boom.return_half_life > 0.0 => {
                (free - (free - length) * exp2(-dt / boom.return_half_life)).max(length)
            }
            _ => free,
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        [self.point, self.lead, self.pivot, self.hindrance]
            .iter()
            .all(|part| part.is_finite())
            && (self.heading + self.turn_lag + self.length.unwrap_or_default()).is_finite()
    }
}

crate::saved::stored! {
    struct StoredArm for Arm {
        "point" => point: DVec3,
        "lead" => lead: DVec3,
        "pivot" => pivot: DVec3,
        "heading" => heading: f64,
        "length" => length: Option<f64>,
        "seen" => seen: Option<crate::runner::StoredSeenJump>,
        #[serde(default, deserialize_with = "since_v3")]
        "turn_lag" => turn_lag: f64,
        #[serde(default, deserialize_with = "since_v3")]
        "hindrance" => hindrance: DVec3,
        #[serde(default, deserialize_with = "since_v3")]
        "is_lost" => is_lost: bool,
    }
}
