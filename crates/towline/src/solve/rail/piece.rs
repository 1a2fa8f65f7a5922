//! Cutting cubics into pieces on which distance gives the place without any search.

use glam::DVec3;

use super::spline::Cubic;
use crate::math::arc;

/// How far the speed along a piece may be from even.
const EVEN: f64 = 2e-7;
/// A rail that needs more pieces for each point than this, with 8 points counted at least, is cut only
/// to be `ROUGHLY_EVEN`, and searches for each place. Sharp turns take about 90.
const MOST_PIECES: usize = 32;
const ROUGHLY_EVEN: f64 = 1e-3;
/// The cosine of the most that a piece may turn, so that one point of it is the nearest to a target.
const STRAIGHT_ENOUGH: f64 = 0.97;
const MOST_HALVINGS: u8 = 12;

#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub(super) cubic: u32,
    /// The cubic's `t` as a polynomial in the share of the piece's length.
    t: [f64; 6],
    pub(super) length: f64,
    /// At the start of the piece: a side that has rolled as little as it can since the rail began.
    normal: DVec3,
}

impl Piece {
    /// A piece that has the right `t`, and the right first two derivatives, at both ends.
    fn new(index: usize, cubic: &Cubic, from: f64, to: f64) -> Self {
        let length = cubic.length(from, to);
        let [(v0, a0), (v1, a1)] = [from, to].map(|t| {
            let velocity = cubic.velocity(t);
            let rate = length / velocity.length();
            (
                rate,
                -rate * rate * velocity.dot(cubic.acceleration(t)) / velocity.length_squared(),
            )
        });
        let (p, v, a) = (to - from - v0 - a0 / 2.0, v1 - v0 - a0, a1 - a0);
        let t = [
            from,
            v0,
            a0 / 2.0,
            10.0 * p - 4.0 * v + a / 2.0,
            7.0 * v - 15.0 * p - a,
            6.0 * p - 3.0 * v + a / 2.0,
        ];
        Self {
            cubic: index as u32,
            t,
            length,
            normal: DVec3::ZERO,
        }
    }

    pub(super) fn line((index, cubic): (usize, &Cubic)) -> Self {
        let (t, length) = ([0.0, 1.0, 0.0, 0.0, 0.0, 0.0], cubic.velocity(0.0).length());
        Self {
            cubic: index as u32,
            t,
            length,
            normal: DVec3::ZERO,
        }
    }

    /// Appends the pieces of one cubic.
    fn cut(index: usize, cubic: &Cubic, even: f64, pieces: &mut Vec<Self>) {
        let mut open = vec![(0.0, 1.0, 0)];
        while let Some((from, to, halvings)) = open.pop() {
            let piece = Self::new(index, cubic, from, to);
            if halvings == MOST_HALVINGS || piece.is_fine(cubic, even) {
                pieces.push(piece);
            } else {
                let middle = f64::midpoint(from, to);
                open.extend([(middle, to, halvings + 1), (from, middle, halvings + 1)]);
            }
        }
    }

    fn is_fine(&self, cubic: &Cubic, even: f64) -> bool {
        let heading = cubic.velocity(self.t[0]).normalize();
        [0.125, 0.276, 0.5, 0.724, 0.875, 1.0]
            .into_iter()
            .all(|share: f64| {
                let rate = (1..6)
                    .rev()
                    .fold(0.0, |sum, power| sum * share + self.t[power] * power as f64);
                let velocity = cubic.velocity(self.t_at(share));
                (velocity.length() * rate - self.length).abs() <= even * self.length
                    && velocity.normalize().dot(heading) >= STRAIGHT_ENOUGH
            })
    }

    #[inline(always)]
    pub(super) fn t_at(&self, share: f64) -> f64 {
        let [a, b, c, d, e, f] = self.t;
        let square = share * share;
        (a + b * share) + ((c + d * share) + (e + f * share) * square) * square
    }

    /// `t_at`, made exact by Newton's method.
    #[inline(never)]
    pub(super) fn searched_t_at(&self, cubic: &Cubic, share: f64) -> f64 {
        let (from, to) = self.span();
        (0..2).fold(self.t_at(share), |t, _| {
            let miss = cubic.length(from, t) - share * self.length;
            (t - miss / cubic.velocity(t).length()).max(from).min(to)
        })
    }

    pub(super) fn span(&self) -> (f64, f64) {
        (self.t[0], self.t_at(1.0))
    }

    /// The normal at `t`, carried there by the method of two reflections.
    #[inline]
    pub(super) fn normal_at(&self, cubic: &Cubic, t: f64) -> DVec3 {
        let chord = cubic.secant(self.t[0], t).normalize();
        let [first, last] = [self.t[0], t].map(|t| cubic.velocity(t).normalize());
        self.normal
            .reflect(chord)
            .reflect((last - first.reflect(chord)).normalize())
    }
}

/// The pieces of a smooth rail, and whether they are rough.
pub(super) fn cut(cubics: &[Cubic]) -> (Vec<Piece>, bool) {
    let within = |even, each: usize| {
        let mut pieces = Vec::new();
        for (index, cubic) in cubics.iter().enumerate() {
            Piece::cut(index, cubic, even, &mut pieces);
            // A long rail that is jagged from its start is not cut finely to the end first.
            if pieces.len() > each.saturating_mul(cubics.len().clamp(8, index + 4096)) {
                return None;
            }
        }
        pieces.shrink_to_fit();
        Some(pieces)
    };
    match within(EVEN, MOST_PIECES) {
        Some(pieces) => (pieces, false),
        None => (within(ROUGHLY_EVEN, usize::MAX).unwrap_or_default(), true),
    }
}

/// Gives each piece its normal, and returns the first one as it would be after going round.
pub(super) fn carry_normal(pieces: &mut [Piece], cubics: &[Cubic]) -> DVec3 {
    let start = cubics[0].velocity(0.0).normalize();
    let level = DVec3::Y.reject_from_normalized(start);
    let mut normal = if level.length() > 1e-3 {
        level
    } else {
        start.any_orthonormal_vector()
    };
    let mut heading = start;
    let round_corner = |normal: DVec3, from: DVec3, to: DVec3| {
        let turned = if from.dot(to) > -1.0 + 1e-9 {
            arc(from, to) * normal
        } else {
            normal
        };
        turned.reject_from_normalized(to).normalize()
    };
    for piece in pieces {
        let (cubic, (from, to)) = (&cubics[piece.cubic as usize], piece.span());
        piece.normal = round_corner(normal, heading, cubic.velocity(from).normalize());
        (normal, heading) = (piece.normal_at(cubic, to), cubic.velocity(to).normalize());
    }
    round_corner(normal, heading, start)
}
