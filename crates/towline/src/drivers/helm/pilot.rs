//! The helm's steering: from a body, its gate and the obstacles to an angular velocity.
//!
//! [`flight`] is the law that turns the nose. [`lookahead`] flies that law ahead to see whether it
//! meets an obstacle, and picks a heading to hold if so. The pilot joins the two, keeps the wings
//! level, and lines up afresh on a gate that it keeps failing to reach.

mod flight;
mod lookahead;
mod nearby;

use glam::{DQuat, DVec3};

use self::flight::{Aim, Flight, TURN_ACCELERATION};
use self::lookahead::{Lookahead, fan, miss};
use self::nearby::Nearby;
use super::course::Course;
use super::field::Cluster;
use crate::NodeId;
use crate::math::{atan2, from_rotation_vector, to_rotation_vector};

/// How far the body flies between looks ahead. Like every length here, it is in turning radii.
const LOOK_INTERVAL: f64 = 0.1;
/// How far the body flies without getting nearer to its gate before it tries another approach.
/// Among obstacles wider than the turning circle, it is in their radii.
const PATIENCE: f64 = 12.0;
/// How far from the gate a new approach starts, at least.
const RUN_UP: f64 = 4.5;
/// After this many approaches the body enters a gate that has no way out, and after twice as many it
/// flies through whatever is in the way. A walled-in gate must not stop a convoy for good.
const CAREFUL_APPROACHES: u32 = 8;
/// The bank in the hardest turn, in radians.
const BANK: f64 = 0.3;
/// The roll rate for each radian off the wanted bank, and its limit as a share of the turn rate.
const ROLL_GAIN: f64 = 1.5;
const FASTEST_ROLL: f64 = 0.6;
/// The most that the shares of roll and turn add up to. The hardest turn leaves √(1 − 0.96²) = 0.28.
const ROLL_AND_TURN: f64 = 1.24;
/// The most that one step turns, in radians, however long it is.
const LONGEST_STEP: f64 = 1.0;

/// The body that is flown, in world space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub node: NodeId,
    pub position: DVec3,
    /// The nose is +Z and the top is +Y.
    pub rotation: DQuat,
    /// The world's up.
    pub up: DVec3,
    pub speed: f64,
    pub turn_rate: f64,
    pub clock: f64,
}

/// A gate or an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ball {
    pub centre: DVec3,
    pub radius: f64,
}

/// What the helm remembers between steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pilot {
    /// How the nose is swinging and the wings are rolling, as shares of the turn rate.
    swing: DVec3,
    roll: f64,
    making_room: bool,
    /// The heading held to pass an obstacle.
    detour: Option<DVec3>,
    until_look: f64,
    /// The nearest the body has been to what it steers for, and how far it has flown since.
    nearest: Option<f64>,
    stalled: f64,
    approaches: u32,
    /// Where the next approach starts, from the gate.
    run_up: Option<DVec3>,
}

impl Pilot {
    /// The world angular velocity to fly for the next `dt`. It is finite, and no faster than the
    /// body's turn rate.
    pub(super) fn steer(
        &mut self,
        body: &Body,
        gate: Option<Ball>,
        course: &mut Course,
        dt: f64,
    ) -> DVec3 {
        // A long step widens the turning circle, and the steering has to know it.
        let mut body = *body;
        body.turn_rate = body.turn_rate.min(LONGEST_STEP / dt);
        let step = body.turn_rate * dt;
        if !(dt > 0.0 && step > 0.0) {
            return DVec3::ZERO;
        }
        let turn = self.turn_for_step(&body, gate, course, step);
        // Rounding must not carry the result past the limit.
        let limit = body.turn_rate * (1.0 - 1e-12);
        let spin = (turn / step).clamp_length_max(1.0) * limit;
        if spin.is_finite() && self.is_valid() {
            return spin;
        }
        *self = Self::default();
        DVec3::ZERO
    }

    /// Forgets how the last gate was being approached. The turn in progress carries on.
    pub(crate) fn gate_changed(&mut self) {
        *self = Self {
            swing: self.swing,
            roll: self.roll,
            ..Self::default()
        };
    }

    /// The directions of the world that it remembers.
    pub(super) fn directions(&mut self) -> impl Iterator<Item = &mut DVec3> {
        std::iter::once(&mut self.swing)
            .chain(&mut self.detour)
            .chain(&mut self.run_up)
    }

    /// Whether [`Pilot::steer`] could have left this state.
    pub(crate) fn is_valid(&self) -> bool {
        self.swing.length() <= 1.001
            && self.roll.abs() <= 1.001
            && self.detour.is_none_or(DVec3::is_normalized)
            && (0.0..=LOOK_INTERVAL).contains(&self.until_look)
            && self.nearest.is_none_or(f64::is_finite)
            && self.stalled.is_finite()
            && self.run_up.is_none_or(DVec3::is_finite)
    }

    /// The rotation vector of a step that is `step` turning radii long.
    fn turn_for_step(
        &mut self,
        body: &Body,
        gate: Option<Ball>,
        course: &mut Course,
        step: f64,
    ) -> DVec3 {
        let mut nearby = Nearby::new(course, body, gate);
        let gate = nearby.gate();
        let nose = (body.rotation * DVec3::Z).normalize();
        let mut flight = Flight {
            position: DVec3::ZERO,
            nose,
            swing: self.swing.reject_from_normalized(nose),
            making_room: self.making_room,
            up: body.up,
            flat: body.up.z.abs() > 1.0 - 1e-9
                && in_plane(nose)
                && gate.is_none_or(|gate| in_plane(gate.centre))
                && !nearby.any(all_in_plane, |obstacle| !in_plane(obstacle.centre)),
            elapsed: 0.0,
        };
        let aim = match gate {
            Some(gate) => Aim::Gate(self.approach(&flight, gate, &mut nearby, step)),
            None => Aim::Weave {
                clock: body.clock,
                turn_rate: body.turn_rate,
            },
        };

        if nearby.is_empty() || self.approaches > 2 * CAREFUL_APPROACHES {
            self.detour = None;
        } else if self.until_look <= 0.5 * step {
            let lookahead = Lookahead::new(&mut nearby, aim, step, self.approaches);
            self.detour = lookahead.detour(flight, aim, self.detour);
            self.until_look = LOOK_INTERVAL;
        }
        self.until_look = (self.until_look - step).max(0.0);
        flight.making_room &= self.detour.is_none();
        flight.steer(self.detour.map_or(aim, Aim::Heading), step);

        let turn = nose.cross(flight.swing) * step;
        self.level_wings(&flight, body.rotation * DVec3::Y, step);
        flight.turn(step);
        (self.swing, self.making_room) = (flight.swing, flight.making_room);
        if flight.flat && self.roll.abs() < 1e-9 {
            return DVec3::new(0.0, 0.0, turn.z);
        }
        // Composed rather than added, so that the roll leaves the nose where the turn puts it.
        let roll = from_rotation_vector(nose * (self.roll * step));
        to_rotation_vector(from_rotation_vector(turn) * roll)
    }

    /// What to steer for on the way to `gate`: its clearest part, or the start of a new approach.
    fn approach(
        &mut self,
        flight: &Flight,
        gate: Ball,
        nearby: &mut Nearby<'_>,
        step: f64,
    ) -> Ball {
        let gate = clearest_part(gate, nearby);
        let aim = self
            .run_up
            .map_or(gate, |start| Ball::new(gate.centre + start, 1.0));
        let distance = aim.centre.length();
        self.stalled += step;
        if self.nearest.is_none_or(|nearest| distance < nearest - 0.25) {
            (self.nearest, self.stalled) = (Some(distance), 0.0);
        }
        let lined_up = self.run_up.is_some() && distance < aim.radius + step;
        // Without an obstacle in the way the law of flight gets there, even if the gate is moving off.
        let excuses = |radius: f64| PATIENCE * radius >= self.stalled;
        let thwarted = self.detour.is_some()
            && self.stalled > PATIENCE
            && !nearby.any(
                |cluster| !excuses(cluster.largest),
                |obstacle| excuses(obstacle.radius),
            );
        if lined_up || thwarted {
            (self.nearest, self.making_room, self.until_look) = (None, false, 0.0);
            if self.run_up.take().is_none() {
                self.approaches = self.approaches.saturating_add(1);
                self.run_up = Some(run_up(flight, gate, nearby, self.approaches));
            }
        }
        aim
    }

    /// Rolls toward level wings, or into the turn, with the turn rate that the nose leaves.
    fn level_wings(&mut self, flight: &Flight, top: DVec3, step: f64) {
        let (level, upright) = flight.across(flight.nose);
        // "Level" means less and less as the nose nears the vertical.
        let levelness = flight.up.cross(flight.nose).length_squared();
        let bank = atan2(top.dot(level), top.dot(upright));
        let wanted_bank = if flight.flat {
            0.0
        } else {
            BANK * flight.swing.dot(level)
        };
        let mut error = bank - wanted_bank;
        if error.abs() > 2.5 && self.roll.abs() > 0.05 {
            // Upside down, either way round will do, so keep to the one begun.
            error = error.abs().copysign(self.roll);
        }
        let wanted = error * ROLL_GAIN.min(1.0 / step) * levelness;
        // A line under the circle of what is left, so the roll eases off as the turn comes on.
        let spare = FASTEST_ROLL.min(ROLL_AND_TURN - flight.swing.length().min(1.0));
        let change = TURN_ACCELERATION * step;
        self.roll = (self.roll + (wanted - self.roll).clamp(-change, change)).clamp(-spare, spare);
    }
}

fn in_plane(v: DVec3) -> bool {
    v.z.abs() <= 1e-6 * (1.0 + v.x.abs() + v.y.abs())
}

fn all_in_plane(cluster: &Cluster) -> bool {
    let steepest = cluster.centres.high.z.max(-cluster.centres.low.z);
    in_plane(cluster.way_to(DVec3::ZERO).with_z(steepest))
}

/// A ball inside `gate`, moved away from the obstacles that crowd it.
fn clearest_part(gate: Ball, nearby: &mut Nearby<'_>) -> Ball {
    if gate.centre.length() <= gate.radius {
        return gate;
    }
    let mut push = DVec3::ZERO;
    let reach_of = |radius| radius + gate.radius + 0.5;
    for obstacle in nearby.near(gate.centre, reach_of) {
        let away = gate.centre - obstacle.centre;
        let reach = reach_of(obstacle.radius);
        if away.length_squared() < reach * reach {
            push += away.normalize_or_zero() * ((reach - away.length()) / (gate.radius + 0.5));
        }
    }
    let shift = push.clamp_length_max(0.8) * gate.radius;
    Ball::new(gate.centre + shift, gate.radius - shift.length())
}

/// Where to start approach number `attempt`, from the gate: on the clearest line through it.
/// Each attempt tries other lines and another length, so a failure does not repeat.
fn run_up(flight: &Flight, gate: Ball, nearby: &mut Nearby<'_>, attempt: u32) -> DVec3 {
    const BEYOND: f64 = 1.5;
    let length = RUN_UP + f64::from(attempt % 4) + gate.radius;
    // With room to spare for rounding, no other obstacle comes within 1 of any line.
    let slack = 1e-9 * gate.centre.abs().max_element();
    let nearby = nearby.near(gate.centre, |radius| 1.01 * (length + 1.0 + radius) + slack);
    let toward_body = (-gate.centre).normalize_or(flight.nose);
    let stagger = (f64::from(attempt) * 0.618).fract();
    let mut best = (toward_body, f64::NEG_INFINITY);
    for ring in 0..12 {
        let deflection = (f64::from(ring) + stagger) * (std::f64::consts::PI / 12.0);
        for line in fan(flight, toward_body, deflection, 12) {
            let end = gate.centre - line * BEYOND;
            let clearance = nearby.clone().fold(1.0_f64, |least, obstacle| {
                least.min(miss(obstacle.centre - end, line, BEYOND + length) - obstacle.radius)
            });
            let merit = clearance - 0.02 * deflection;
            if merit > best.1 {
                best = (line, merit);
            }
        }
    }
    best.0 * length
}

crate::saved::stored_as!(v1::Pilot for Pilot { swing, roll, making_room, detour, until_look, nearest, stalled, approaches, run_up });
