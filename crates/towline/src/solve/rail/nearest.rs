//! The point of a rail that is nearest to another.

use glam::{DMat3, DVec3};

use super::Rail;
use super::spline::Cubic;
use crate::solve::boxes::{Bounds, BoxTree};

impl Rail {
    /// The distance along the rail at which it is nearest to `point`: of several, the least.
    ///
    /// Near the rail it costs the logarithm of the points. The first call builds an index.
    pub fn nearest(&self, point: impl Into<DVec3>) -> f64 {
        self.nearest_under(&DMat3::IDENTITY, point.into())
    }

    /// `nearest`, for the rail as `stretch` makes it.
    pub(crate) fn nearest_under(&self, stretch: &DMat3, point: DVec3) -> f64 {
        let track = &*self.0;
        let widen = DMat3::from_cols(
            stretch.x_axis.abs(),
            stretch.y_axis.abs(),
            stretch.z_axis.abs(),
        );
        let least = |bounds: &Bounds| {
            let (centre, half) = (
                *stretch * bounds.low.midpoint(bounds.high),
                widen * (bounds.high - bounds.low) / 2.0,
            );
            ((point - centre).abs() - half)
                .max(DVec3::ZERO)
                .length_squared()
        };
        // The squared gap, the piece and its `t`.
        let mut best = (f64::INFINITY, 0, 0.0);
        track
            .index
            .get_or_init(|| self.index())
            .search(best.0, least, |index| {
                let piece = &track.pieces[index];
                let (gap, t) = nearest_on(
                    &track.cubics[piece.cubic as usize],
                    piece.span(),
                    stretch,
                    point,
                );
                if (gap, index) < (best.0, best.1) {
                    best = (gap, index, t);
                }
                best.0
            });
        let (_, index, t) = best;
        let piece = &track.pieces[index];
        (track.starts[index] + track.cubics[piece.cubic as usize].length(piece.span().0, t))
            .clamp(0.0, track.length)
    }

    fn index(&self) -> BoxTree {
        let (track, mut tree) = (&*self.0, BoxTree::default());
        tree.rebuild(track.pieces.len(), |index| {
            let (piece, (from, to)) = (&track.pieces[index], track.pieces[index].span());
            let hull = track.cubics[piece.cubic as usize].hull(from, to);
            let [low, high] =
                [DVec3::min, DVec3::max].map(|most| hull.into_iter().fold(hull[0], most));
            Bounds::around(low.midpoint(high), (high - low) / 2.0)
        });
        tree
    }
}

/// The squared gap and the `t` of the nearest point of one piece.
fn nearest_on(
    cubic: &Cubic,
    (mut low, mut high): (f64, f64),
    stretch: &DMat3,
    point: DVec3,
) -> (f64, f64) {
    let gap = |t| *stretch * cubic.point(t) - point;
    let slope = |t| gap(t).dot(*stretch * cubic.velocity(t));
    if slope(low) >= 0.0 || slope(high) <= 0.0 {
        let [first, last] = [low, high].map(|t| (gap(t).length_squared(), t));
        return if last.0 < first.0 { last } else { first };
    }
    // Newton's method, which falls back on halving.
    let mut t = low.midpoint(high);
    for _ in 0..60 {
        let (gap, velocity) = (gap(t), *stretch * cubic.velocity(t));
        let slope = gap.dot(velocity);
        *(if slope < 0.0 { &mut low } else { &mut high }) = t;
        let next =
            t - slope / (velocity.length_squared() + gap.dot(*stretch * cubic.acceleration(t)));
        let next = if (low..=high).contains(&next) {
            next
        } else {
            low.midpoint(high)
        };
        if (next - std::mem::replace(&mut t, next)).abs() < 1e-12 {
            break;
        }
    }
    (gap(t).length_squared(), t)
}
