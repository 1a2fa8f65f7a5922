//! Finding the ground under a foot, and easing over the steps in it.

use glam::DVec3;

use crate::saved::stored;

/// How far from the ankle the slope is felt for, and the radius of the ball, in shares of `max_step`.
const SPREAD: f64 = 0.1;
const RADIUS: f64 = 0.01;

/// How far a ball of some radius gets from a point straight down, if it is stopped within some length.
pub(super) type Drop<'a> = &'a mut dyn FnMut(DVec3, f64, f64) -> Option<f64>;

/// The level plane through a character's origin, which its clips were made for.
pub(super) struct Floor {
    pub(super) origin: DVec3,
    pub(super) up: DVec3,
    /// Two level directions at right angles.
    pub(super) across: [DVec3; 2],
    pub(super) max_step: f64,
}

/// What a foot stood on at the end of a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Foothold {
    /// The ground under it, or with none in reach the floor.
    pub(super) point: DVec3,
    pub(super) is_ground: bool,
    /// Level, uphill, and as long as the ground rises in one unit.
    pub(super) slope: DVec3,
    /// How far the floor was above the point, and how fast it was rising.
    depth: f64,
    climb: f64,
    /// How far the foot is raised, and the slope that it tilts to, both eased.
    pub(super) rise: f64,
    pub(super) tilt: DVec3,
}

/// The one nearer to zero, or zero if they lie on either side of it.
fn least(a: f64, b: f64) -> f64 {
    a.clamp(b.min(0.0), b.max(0.0))
}

impl Floor {
    /// Where a foot would stand at once.
    pub(super) fn under(&self, ankle: DVec3, drop: Drop<'_>) -> Foothold {
        let (spread, radius) = (SPREAD * self.max_step, RADIUS * self.max_step);
        let middle = ankle - self.up * (ankle - self.origin).dot(self.up);
        let mut height = |offset: DVec3| {
            let start = middle + offset + self.up * (self.max_step + radius);
            // A ball that cannot start is in a wall.
            let fall = drop(start, radius, 2.0 * self.max_step).filter(|&fall| fall > 0.0)?;
            (fall <= 2.0 * self.max_step).then_some(self.max_step - fall)
        };
        let (found, mut slope) = (height(DVec3::ZERO), DVec3::ZERO);
        for (way, found) in self.across.into_iter().zip(found.into_iter().cycle()) {
            let [ahead, behind] =
                [spread, -spread].map(|by| Some((height(way * by)? - found) / by));
            let (ahead, behind) = (
                ahead.or(behind).unwrap_or(0.0),
                behind.or(ahead).unwrap_or(0.0),
            );
            // Where the two sides disagree, the steeper is the edge of a step.
            let gentler = least(ahead, behind);
            let agree = (ahead - behind).abs() <= gentler.abs();
            slope += way
                * if agree {
                    (ahead + behind) / 2.0
                } else {
                    gentler
                };
        }
        // On a slope the ball touches beside its lowest point.
        let rise = found.map_or(0.0, |found| {
            found - radius * ((1.0 + slope.length_squared()).sqrt() - 1.0)
        });
        Foothold {
            point: middle + self.up * rise,
            is_ground: found.is_some(),
            slope,
            depth: -rise,
            climb: 0.0,
            rise,
            tilt: slope,
        }
    }
}

impl Foothold {
    /// Eases from the `last` one, of which the share `kept` is left after `dt`.
    ///
    /// Only steps are eased, and in the world. So a foot keeps to a slope or a lift, and stays where it
    /// is when the character's origin is put on the next stair.
    pub(super) fn after(mut self, last: &Self, floor: &Floor, dt: f64, kept: f64) -> Self {
        let moved = self.point - last.point;
        let climbed = moved.dot(floor.up) + self.depth - last.depth;
        let stepped = moved.dot(floor.up) - moved.dot(self.slope + last.slope) / 2.0;
        // A lift raises the ground and the character alike, and for more than one step.
        let lifted = least(stepped, least(climbed, 2.0 * last.climb * dt));
        let step = if self.is_ground || last.is_ground {
            stepped - lifted
        } else {
            0.0
        };
        let most = 2.0 * floor.max_step;
        self.rise += (last.rise + last.depth - step).clamp(-most, most) * kept;
        self.tilt += (last.tilt - self.slope) * kept;
        self.climb = climbed / dt;
        self
    }

    pub(super) fn is_finite(&self) -> bool {
        let heights = DVec3::new(self.depth, self.climb, self.rise);
        [self.point, self.slope, self.tilt, heights]
            .iter()
            .all(|part| part.is_finite())
    }
}

stored! {
    struct StoredFoothold for Foothold {
        "point" => point: DVec3,
        "ground" => is_ground: bool,
        "slope" => slope: DVec3,
        "depth" => depth: f64,
        "climb" => climb: f64,
        "rise" => rise: f64,
        "tilt" => tilt: DVec3,
    }
}
