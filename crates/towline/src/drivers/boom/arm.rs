//! One boom in one step: where its pivot goes, which way it points and how long it is.

use glam::{DQuat, DVec3};

use super::Boom;
use crate::driver::{Seen, Space};
use crate::drivers::quarry::Sighting;
use crate::math::{atan2, axis_angle, exp2, sin_cos};
use crate::solve::{Decay, Jump};

/// A boom at the end of a step, or when it was set.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Arm {
    pub(super) point: DVec3,
    /// How far the look-ahead put the goal beyond the point.
    lead: DVec3,
    pub(super) pivot: DVec3,
    /// The target's, as a yaw.
    heading: f64,
    /// `None` while it has had no reason to be short.
    pub(super) length: Option<f64>,
    /// The jump that the target had made by then.
    pub(super) seen: Option<Seen>,
}

/// The yaw of a nose, unless it points straight up or down.
fn heading_of(nose: DVec3, space: &Space<'_>) -> Option<f64> {
    let (side, ahead) = (
        nose.dot(space.compass().x_axis),
        nose.dot(space.compass().z_axis),
    );
    (side.abs().max(ahead.abs()) > 1e-9 * nose.length()).then(|| atan2(side, ahead))
}

impl Arm {
    pub(super) fn on(target: Sighting, space: &mut Space<'_>) -> Self {
        Self {
            point: target.point,
            lead: DVec3::ZERO,
            pivot: target.point,
            heading: 0.0,
            length: None,
            seen: target.see(space),
        }
    }

    /// The arm after `decay`'s time, at its old length, and the part of its move that was a cut.
    pub(super) fn swung(
        mut self,
        boom: &Boom,
        target: Sighting,
        decay: &mut Decay,
        space: &mut Space<'_>,
    ) -> (Self, Option<Jump>) {
        let nose = target
            .slot
            .filter(|_| boom.turn_with_target)
            .map(|slot| space.nose_and_top(slot)[0]);
        self.heading = nose
            .and_then(|nose| heading_of(nose, space))
            .unwrap_or(self.heading);
        let cut = target.cut_since(space, self.seen.as_ref()).and_then(|cut| {
            let before = nose.and_then(|nose| heading_of(cut.inverse().direction(nose), space));
            let turn = before.map_or(DQuat::IDENTITY, |before| {
                axis_angle(space.up(), self.heading - before)
            });
            Jump::derived(cut.inverse().point(target.point), target.point, turn).if_any()
        });
        if let Some(cut) = cut {
            (self.point, self.pivot, self.lead) = (
                cut.point(self.point),
                cut.point(self.pivot),
                cut.direction(self.lead),
            );
        }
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
        (self, cut)
    }

    fn yaw(&self, boom: &Boom) -> f64 {
        if boom.turn_with_target {
            boom.yaw + self.heading
        } else {
            boom.yaw
        }
    }

    /// The way that the camera looks, and what keeps it level.
    pub(super) fn view(&self, boom: &Boom, space: &Space<'_>) -> (DVec3, DVec3) {
        let (compass, (across, ahead), (rise, run)) = (
            space.compass(),
            sin_cos(self.yaw(boom)),
            sin_cos(boom.pitch),
        );
        let (level, up) = (
            compass.x_axis * across + compass.z_axis * ahead,
            compass.y_axis,
        );
        (
            level * run + up * rise,
            if run > 1e-3 {
                up
            } else {
                up * run - level * rise
            },
        )
    }

    /// The length after `dt` with this much room.
    pub(super) fn fitted(&self, boom: &Boom, free: f64, dt: f64) -> f64 {
        match self
            .length
            .filter(|&length| length < free && boom.return_half_life > 0.0)
        {
            Some(length) => {
                (free - (free - length) * exp2(-dt / boom.return_half_life)).max(length)
            }
            None => free,
        }
    }

    pub(super) fn is_finite(&self) -> bool {
        (self.point + self.lead + self.pivot).is_finite()
            && (self.heading + self.length.unwrap_or_default()).is_finite()
    }
}

crate::saved::stored! {
    struct StoredArm for Arm {
        "point" => point: DVec3,
        "lead" => lead: DVec3,
        "pivot" => pivot: DVec3,
        "heading" => heading: f64,
        "length" => length: Option<f64>,
        "seen" => seen: Option<crate::driver::StoredSeen>,
    }
}
