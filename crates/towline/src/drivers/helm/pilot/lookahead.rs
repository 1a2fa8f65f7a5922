//! Flies an aim ahead of time to see how near it comes to the obstacles, and finds a way round.
//!
//! Lengths are in turning radii, from the body.

use glam::DVec3;

use super::flight::{Aim, Flight};
use super::nearby::Nearby;
use super::{Ball, CAREFUL_APPROACHES};
use crate::math::{atan2, sin_cos};
use crate::store::Sort;

/// How many of the nearest obstacles are watched.
const MOST_HAZARDS: usize = 64;
/// How far ahead a course is flown.
const HORIZON: f64 = 5.0;
/// A straight course sees an obstacle this many of its radii sooner, so a big one gets a wide curve.
const SIGHT_PER_RADIUS: f64 = 3.0;
/// The length of a step of a foreseen flight.
const STRIDE: f64 = 0.125;
/// The clear way that is needed beyond a gate.
const OVERRUN: f64 = 2.0;
/// The margin that an obstacle is given: this much, and this share of its radius.
const MARGIN: f64 = 0.2;
const MARGIN_PER_RADIUS: f64 = 0.15;
/// The angles off the wanted course that are tried, in radians.
const DEFLECTIONS: [f64; 17] = [
    0.0, 0.04, 0.08, 0.13, 0.19, 0.26, 0.34, 0.44, 0.56, 0.7, 0.87, 1.07, 1.3, 1.6, 2.0, 2.5, 3.0,
];
/// The ways to deflect, as (level, upward). The first two stay in a flat world's plane.
const BEARINGS: [(f64, f64); 12] = {
    const COS_30: f64 = 0.866_025_403_784_438_6;
    [
        (1.0, 0.0),
        (-1.0, 0.0),
        (0.0, 1.0),
        (0.0, -1.0),
        (COS_30, 0.5),
        (-COS_30, 0.5),
        (COS_30, -0.5),
        (-COS_30, -0.5),
        (0.5, COS_30),
        (-0.5, COS_30),
        (0.5, -COS_30),
        (-0.5, -COS_30),
    ]
};
/// What the heading already held is worth, in radians of deflection. It stops dithering.
const HYSTERESIS: f64 = 0.2;
/// A share of a length that is far more than rounding can make of it.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
struct Hazard {
    centre: DVec3,
    radius: f64,
    margin: f64,
    /// A flight that stays this near to the body cannot enter the margin.
    out_of_reach: f64,
}

/// The obstacles near a body.
pub(super) struct Lookahead {
    /// The obstacles, in the order in which they come into reach.
    hazards: [Hazard; MOST_HAZARDS],
    count: usize,
    step: f64,
    sight_per_radius: f64,
    /// Whether a gate may only be entered with a way out beyond it.
    needs_way_out: bool,
}

impl Lookahead {
    /// Watches the nearest obstacles, for a body that moves `step` at a time and has failed to
    /// reach its gate `failures` times.
    pub(super) fn new(around: &mut Nearby<'_>, aim: Aim, step: f64, failures: u32) -> Self {
        // Looking further is what gets a body out of a dead end.
        let sight_per_radius = SIGHT_PER_RADIUS * (1.0 + 2.0 * f64::from(failures));
        let mut hazards = [Hazard::default(); MOST_HAZARDS];
        let mut count = 0;
        let sight = |radius| HORIZON + OVERRUN + sight_per_radius * radius;
        for (gap, Ball { centre, radius }) in around.nearest(MOST_HAZARDS, sight) {
            // Ask for no more room than the body has now, or than the gate leaves.
            let mut margin = (MARGIN + MARGIN_PER_RADIUS * radius).min(gap);
            if let Aim::Gate(gate) = aim {
                margin = margin.min((gate.centre.distance(centre) - radius).max(0.25 * MARGIN));
            }
            let out_of_reach = gap - margin - ROUNDING * (1.0 + gap + radius);
            hazards[count] = Hazard {
                centre,
                radius,
                margin,
                out_of_reach,
            };
            count += 1;
        }
        hazards[..count].order_by(|a, b| a.out_of_reach.total_cmp(&b.out_of_reach));
        Self {
            hazards,
            count,
            step,
            sight_per_radius,
            needs_way_out: failures <= CAREFUL_APPROACHES,
        }
    }

    /// The heading to hold instead of steering for `aim`, if any. `held` is the last answer.
    pub(super) fn detour(&self, flight: Flight, aim: Aim, held: Option<DVec3>) -> Option<DVec3> {
        if self.count == 0 {
            return None;
        }
        let direct = self.risk(flight, aim, HORIZON, f64::INFINITY);
        if direct <= cost_of_intrusion(if held.is_some() { 0.15 } else { 0.4 }) {
            return None;
        }
        let (wanted, range) = match aim {
            Aim::Gate(gate) => {
                let to_gate = gate.centre - flight.position;
                (to_gate.normalize_or(flight.nose), to_gate.length())
            }
            _ => (flight.nose, f64::INFINITY),
        };
        let range = range.max(1.0) + OVERRUN;
        let present = held.unwrap_or(flight.nose);
        let mut best = (None, direct + if held.is_some() { HYSTERESIS } else { 0.0 });
        let mut consider = |heading: DVec3, bonus: f64| {
            let climb = (heading - wanted).dot(flight.up).abs();
            let effort = angle(heading, wanted) + 0.6 * angle(heading, present) + 0.3 * climb;
            let budget = best.1 - effort + bonus;
            if budget > 0.0 {
                let risk = self.risk(flight, Aim::Heading(heading), range, budget);
                if risk < budget - 1e-9 {
                    best = (Some(heading), effort - bonus + risk);
                }
            }
        };
        consider(present, if held.is_some() { HYSTERESIS } else { 0.0 });
        for axis in [wanted, flight.nose] {
            for deflection in DEFLECTIONS {
                for heading in fan(&flight, axis, deflection, BEARINGS.len()) {
                    consider(heading, 0.0);
                }
            }
        }
        best.0
    }

    /// What steering for `aim` risks, in radians of deflection that would be worth avoiding it.
    /// Gives up once that passes `budget`. Nothing beyond `range` counts.
    fn risk(&self, mut flight: Flight, aim: Aim, range: f64, budget: f64) -> f64 {
        let stride = STRIDE.max(self.step);
        // A real step turns first and then moves, so its chord leads the arc by half a step.
        let lead = 0.5 + 0.5 * self.step / stride;
        let aim = match aim {
            // Long strides cannot thread a small gate as real steps do.
            Aim::Gate(Ball { centre, radius }) => {
                Aim::Gate(Ball::new(centre, radius.max(0.25 * STRIDE)))
            }
            other => other,
        };
        let (mut worst, mut flown) = (0.0_f64, 0.0);
        let enters = |gate: Ball, from: DVec3, along: DVec3| {
            let to_gate = gate.centre - from;
            to_gate.length() > gate.radius && miss(to_gate, along, stride) <= gate.radius
        };
        while flown < range.min(HORIZON) && worst < budget {
            let (from, old_nose) = (flight.position, flight.nose);
            flight.steer(aim, stride);
            flight.turn(stride);
            let along = old_nose.lerp(flight.nose, lead).normalize_or(flight.nose);
            flight.position += along * stride;
            let reach = (from.length() + stride) * (1.0 + ROUNDING);
            worst = worst.max(self.risk_of_leg(from, along, flown, reach, |_| stride));
            flown += stride;
            match aim {
                Aim::Gate(gate) if enters(gate, from, along) => {
                    return worst.max(self.risk_beyond_gate(flight));
                }
                Aim::Heading(heading) if flight.nose.dot(heading) > 0.9999 => break,
                _ => {}
            }
        }
        let range = match aim {
            Aim::Heading(_) => range - flown,
            Aim::Gate(gate) => {
                let to_gate = gate.centre - flight.position;
                if to_gate.normalize_or_zero().dot(flight.nose) < 0.99 {
                    return worst;
                }
                to_gate.length() - gate.radius
            }
            Aim::Weave { .. } => f64::INFINITY,
        };
        let sight =
            |hazard: &Hazard| range.min(HORIZON - flown + self.sight_per_radius * hazard.radius);
        worst.max(self.risk_of_leg(flight.position, flight.nose, flown, f64::INFINITY, sight))
    }

    /// The risk of the best way on from a gate just entered.
    fn risk_beyond_gate(&self, flight: Flight) -> f64 {
        if !self.needs_way_out {
            return 0.0;
        }
        let ways_out = std::iter::once(flight.nose).chain(fan(&flight, flight.nose, 1.5, 4));
        ways_out.fold(f64::INFINITY, |least, heading| {
            least.min(self.risk(flight, Aim::Heading(heading), OVERRUN, least))
        })
    }

    /// No part of the leg is further from the body than `reach`.
    fn risk_of_leg(
        &self,
        from: DVec3,
        along: DVec3,
        flown: f64,
        reach: f64,
        length: impl Fn(&Hazard) -> f64,
    ) -> f64 {
        let mut worst = 0.0_f64;
        let hazards = self.hazards[..self.count].iter();
        for hazard in hazards.take_while(|hazard| hazard.out_of_reach <= reach) {
            let to_hazard = hazard.centre - from;
            let clearance = miss(to_hazard, along, length(hazard)) - hazard.radius;
            if clearance < hazard.margin {
                // There will be more chances to avoid an obstacle that is far off.
                let distance = flown + (to_hazard.length() - hazard.radius).max(0.0);
                let urgency = 1.0 + 4.0 / (1.0 + distance * distance);
                worst = worst.max(cost_of_intrusion(1.0 - clearance / hazard.margin) * urgency);
            }
        }
        worst
    }
}

/// `depth` is 0 at the edge of an obstacle's margin and 1 on the obstacle.
fn cost_of_intrusion(depth: f64) -> f64 {
    let margin = depth.min(1.0);
    let hit = if depth > 0.9 {
        20.0 - 10.0 / depth
    } else {
        0.0
    };
    3.0 * margin * margin + hit
}

/// Up to `count` headings that lie `deflection` off `axis`.
pub(super) fn fan(
    flight: &Flight,
    axis: DVec3,
    deflection: f64,
    count: usize,
) -> impl Iterator<Item = DVec3> + use<> {
    let (level, upward) = flight.across(axis);
    let (sin, cos) = sin_cos(deflection);
    let count = match flight.flat {
        _ if deflection == 0.0 => 1,
        true => 2,
        false => count,
    };
    let space = BEARINGS.into_iter().take(count);
    space.map(move |(x, y)| axis * cos + (level * x + upward * y) * sin)
}

/// How near a leg from the origin comes to `point`.
pub(super) fn miss(point: DVec3, along: DVec3, length: f64) -> f64 {
    point.distance(along * point.dot(along).min(length).max(0.0))
}

fn angle(a: DVec3, b: DVec3) -> f64 {
    atan2(a.cross(b).length(), a.dot(b))
}
