//! The cubics through a rail's points.

use glam::DVec3;

/// A tangent is at least this share of its chord, so that no stretch all but stands still.
const LEAST_PULL: f64 = 0.2;

/// The stretch between two points, for `t` from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cubic([DVec3; 4]);

impl Cubic {
    pub(super) fn line(from: DVec3, to: DVec3) -> Self {
        Self([from, to - from, DVec3::ZERO, DVec3::ZERO])
    }

    fn hermite(from: DVec3, to: DVec3, [out, into]: [DVec3; 2]) -> Self {
        let chord = to - from;
        Self([
            from,
            out,
            3.0 * chord - 2.0 * out - into,
            out + into - 2.0 * chord,
        ])
    }

    #[inline(always)]
    pub(super) fn point(&self, t: f64) -> DVec3 {
        let [a, b, c, d] = self.0;
        a + (b + (c + d * t) * t) * t
    }

    #[inline(always)]
    pub(super) fn velocity(&self, t: f64) -> DVec3 {
        let [_, b, c, d] = self.0;
        b + (c * 2.0 + d * (3.0 * t)) * t
    }

    #[inline(always)]
    pub(super) fn acceleration(&self, t: f64) -> DVec3 {
        self.0[2] * 2.0 + self.0[3] * (6.0 * t)
    }

    /// The way from one place to another, which stays exact as they meet.
    #[inline]
    pub(super) fn secant(&self, from: f64, to: f64) -> DVec3 {
        let [_, b, c, d] = self.0;
        b + c * (from + to) + d * (from * from + from * to + to * to)
    }

    /// The arc length, by Gauss–Legendre quadrature of five points, which is exact to rounding on a short piece.
    pub(super) fn length(&self, from: f64, to: f64) -> f64 {
        const RULE: [(f64, f64); 3] = [
            (0.0, 64.0 / 225.0),
            (0.538_469_310_105_683_1, 0.478_628_670_499_366_5),
            (0.906_179_845_938_664, 0.236_926_885_056_189_1),
        ];
        let (middle, half) = (from.midpoint(to), (to - from) / 2.0);
        let speed = |x: f64| self.velocity(middle + half * x).length();
        half * RULE
            .iter()
            .map(|&(x, weight)| weight * (speed(x) + speed(-x)))
            .sum::<f64>()
    }

    /// The Bézier points of the cubic between two places. Their hull holds that part of it.
    pub(super) fn hull(&self, from: f64, to: f64) -> [DVec3; 4] {
        let (first, last, third) = (self.point(from), self.point(to), (to - from) / 3.0);
        [
            first,
            first + self.velocity(from) * third,
            last - self.velocity(to) * third,
            last,
        ]
    }
}

/// A centripetal Catmull–Rom spline through points of which no two neighbours are alike.
///
/// A tangent bisects its two chords, and is at most twice as long as either. So each stretch keeps
/// going forward along its chord, and has neither loop nor cusp.
pub(super) fn smooth(points: &[DVec3], is_closed: bool) -> Vec<Cubic> {
    let count = points.len() - usize::from(!is_closed);
    let ends = |index: usize| (points[index], points[(index + 1) % points.len()]);
    let chord = |index: usize| ends(index).1 - ends(index).0;
    let stretch = |index: usize| {
        let (length, along) = (chord(index).length(), chord(index).normalize());
        let toward = |neighbour: usize| {
            let (other, own) = (chord(neighbour).length().sqrt(), length.sqrt());
            let sum = along + chord(neighbour).normalize();
            // Where the track doubles back, it has a corner.
            let direction = if sum.length() > 1e-6 {
                sum.normalize()
            } else {
                along
            };
            direction * (length * (sum.length() * other / (other + own)).max(LEAST_PULL))
        };
        let out = (is_closed || index > 0).then(|| toward((index + count - 1) % count));
        let into = (is_closed || index + 1 < count).then(|| toward((index + 1) % count));
        // A free end mirrors the other, as an arc of a circle does.
        let mirror = |other: Option<DVec3>| {
            other.map_or(chord(index), |other| 2.0 * other.dot(along) * along - other)
        };
        let (from, to) = ends(index);
        Cubic::hermite(
            from,
            to,
            [
                out.unwrap_or_else(|| mirror(into)),
                into.unwrap_or_else(|| mirror(out)),
            ],
        )
    };
    (0..count).map(stretch).collect()
}
