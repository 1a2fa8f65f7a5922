//! How a body turns toward an aim. The pilot flies by this law and looks ahead by it too.
//!
//! Lengths are in turning radii and time is in the time it takes to fly one, so the speed and the
//! greatest turn rate are both 1, and every body flies the same curves at its own scale.

use glam::DVec3;

use super::Ball;
use crate::math::{atan2, sin_cos};

/// The share of the turn rate that the nose may use. What is left rolls the wings.
const HARDEST_TURN: f64 = 0.96;
/// How fast the turn rate may change.
pub(super) const TURN_ACCELERATION: f64 = 3.0;
/// Turn rate for each radian off course. Rolling out at this gain needs no more than
/// [`TURN_ACCELERATION`], so it never overshoots.
const COURSE_GAIN: f64 = 2.5;
/// Gain that is added near a gate, divided by the distance to it. Above 2, the approach straightens before it ends.
const HOMING_GAIN: f64 = 3.0;
/// A detour's heading changes in notches. This lag blends them into one turn.
const HEADING_LAG: f64 = 0.12;
/// The weave's greatest yaw rate, in radians a second, and as a share of the turn rate.
const WEAVE_RATE: f64 = 0.12;
const WEAVE_SHARE: f64 = 0.25;
/// How fast the weave's phase runs, in radians a second.
const WEAVE_FREQUENCY: f64 = 0.6;

/// What a body steers for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Aim {
    Gate(Ball),
    Heading(DVec3),
    Weave { clock: f64, turn_rate: f64 },
}

/// A body as a point with a nose, now or as foreseen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    pub position: DVec3,
    pub nose: DVec3,
    /// The rate of change of `nose`.
    pub swing: DVec3,
    /// Flying on from a gate that is too close to turn into.
    pub making_room: bool,
    pub up: DVec3,
    /// Confined to the plane across `up`.
    pub flat: bool,
    pub elapsed: f64,
}

impl Flight {
    /// Changes `swing` as far toward what `aim` asks for as `step` allows.
    pub(super) fn steer(&mut self, aim: Aim, step: f64) {
        let mut wanted = match aim {
            Aim::Gate(gate) => self.swing_to_gate(gate, step),
            Aim::Heading(heading) => self.swing_to(heading, COURSE_GAIN, step),
            Aim::Weave { clock, turn_rate } => {
                let (sine, _) = sin_cos(WEAVE_FREQUENCY * (clock + self.elapsed / turn_rate));
                self.up.cross(self.nose) * (sine * WEAVE_SHARE.min(WEAVE_RATE / turn_rate))
            }
        };
        if self.flat {
            wanted = wanted.reject_from_normalized(self.up);
        }
        let mut change = wanted - self.swing;
        if let Aim::Heading(_) = aim {
            change *= (step / (0.5 * step + HEADING_LAG)).min(1.0);
        }
        self.swing += change.clamp_length_max(TURN_ACCELERATION * step);
    }

    /// Turns the nose for `step`, and carries `swing` round with it.
    pub(super) fn turn(&mut self, step: f64) {
        let rate = self.swing.length();
        if rate > 0.0 {
            let (sin, cos) = sin_cos(rate * step);
            let nose = self.nose * cos + self.swing * (sin / rate);
            self.swing = self.swing * cos - self.nose * (sin * rate);
            self.nose = nose;
        }
        self.elapsed += step;
    }

    /// Two unit vectors across `direction`: a level one, and the one nearest to up.
    pub(super) fn across(&self, direction: DVec3) -> (DVec3, DVec3) {
        let level = self.up.cross(direction);
        let level = if level.length_squared() > 1e-12 {
            level.normalize()
        } else {
            direction.any_orthonormal_vector()
        };
        (level, direction.cross(level))
    }

    fn swing_to_gate(&mut self, gate: Ball, step: f64) -> DVec3 {
        let to_gate = gate.centre - self.position;
        let distance = to_gate.length();
        if distance <= gate.radius {
            return DVec3::ZERO;
        }
        // Turning toward a gate inside the turning circle would orbit it for ever.
        let ahead = to_gate.dot(self.nose);
        let aside = to_gate.reject_from_normalized(self.nose);
        let radius = 1.0 / HARDEST_TURN;
        let still_to_gain = HARDEST_TURN - self.swing.dot(aside.normalize_or_zero());
        let turn_in = 0.5 * still_to_gain * still_to_gain / TURN_ACCELERATION;
        let (x, y) = (
            ahead - turn_in.min(0.25 * ahead.abs()),
            aside.length() - radius,
        );
        let room = (x * x + y * y).sqrt() - radius + 0.8 * gate.radius;
        let needed = if self.making_room {
            0.5 + 2.0 * step
        } else if ahead < 0.0 {
            0.1
        } else {
            0.0
        };
        self.making_room = room < needed;
        if self.making_room {
            return DVec3::ZERO;
        }
        let gain = COURSE_GAIN + HOMING_GAIN / distance;
        self.swing_to(to_gate / distance, gain, step)
    }

    fn swing_to(&self, heading: DVec3, gain: f64, step: f64) -> DVec3 {
        let ahead = heading.dot(self.nose);
        let mut aside = heading - self.nose * ahead;
        let off_course = atan2(aside.length(), ahead);
        if ahead < 0.0 {
            // Come about in a level turn rather than a loop, and keep to a turn once begun.
            let (level, _) = self.across(self.nose);
            let leaning = (aside + self.swing * 0.3).dot(level);
            let level = if leaning < -1e-9 { -level } else { level };
            aside -= level * (ahead * self.up.cross(self.nose).length().max(1e-3));
        }
        // A long step must not turn past the heading.
        let rate = (off_course * gain.min(1.0 / step)).min(HARDEST_TURN);
        aside.normalize_or_zero() * rate
    }
}
