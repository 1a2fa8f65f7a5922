//! One leg of a route: its points, and its length as a function of its parameter.

use glam::DVec3;

/// Three-point Gauss-Legendre quadrature on 0..1: places and weights.
const GAUSS: [(f64, f64); 3] = [
    (0.112_701_665_379_258_31, 5.0 / 18.0),
    (0.5, 8.0 / 18.0),
    (0.887_298_334_620_741_7, 5.0 / 18.0),
];

/// The start, control points and end of one leg.
#[derive(Clone, Copy)]
pub(super) struct Bezier<'a>(pub(super) &'a [DVec3]);

impl Bezier<'_> {
    #[inline(always)]
    pub(super) fn point(self, t: f64) -> DVec3 {
        bernstein(self.0.len() - 1, |index| self.0[index], t)
    }

    #[inline(always)]
    pub(super) fn velocity(self, t: f64) -> DVec3 {
        let degree = self.0.len() - 1;
        bernstein(degree - 1, |index| self.0[index + 1] - self.0[index], t) * degree as f64
    }
}

/// Evaluates `$body` with the quickest `Speed` for the curve, compiled for each.
macro_rules! with_speed {
    ($curve:expr, |$speed:ident| $body:expr) => {
        match *$curve.0 {
            [start, end] => {
                let $speed = $crate::solve::bezier::Line(start.distance(end));
                $body
            }
            [start, control, end] => {
                let $speed = $crate::solve::bezier::Quadratic::new(start, control, end);
                $body
            }
            _ => {
                let $speed = $curve;
                $body
            }
        }
    };
}
pub(super) use with_speed;

/// How fast a curve is travelled as its parameter goes from 0 to 1.
pub(super) trait Speed: Copy {
    fn at(self, t: f64) -> f64;

    #[inline(always)]
    fn length(self, from: f64, to: f64) -> f64 {
        let term = |(place, weight): (f64, f64)| self.at(from + (to - from) * place) * weight;
        (term(GAUSS[0]) + term(GAUSS[1]) + term(GAUSS[2])) * (to - from)
    }

    /// The parameter that lies `along` after `from`, in a range that is `length` long.
    #[inline(always)]
    fn parameter(self, from: f64, to: f64, along: f64, length: f64) -> f64 {
        let (mut low, mut high) = (from, to);
        let mut t = from + (to - from) * (along / length);
        // Newton's method, with bisection for a cusp, where the speed is zero.
        for _ in 0..24 {
            let error = self.length(from, t) - along;
            (low, high) = if error > 0.0 { (low, t) } else { (t, high) };
            let next = t - error / self.at(t);
            let converging = (low..=high).contains(&next);
            t = if converging { next } else { low.midpoint(high) };
            if converging && error.abs() <= 1e-4 * length {
                break;
            }
        }
        t
    }
}

/// A line of this length.
#[derive(Clone, Copy)]
pub(super) struct Line(pub(super) f64);

impl Speed for Line {
    #[inline(always)]
    fn at(self, _: f64) -> f64 {
        self.0
    }

    #[inline(always)]
    fn length(self, from: f64, to: f64) -> f64 {
        self.0 * (to - from)
    }

    #[inline(always)]
    fn parameter(self, from: f64, to: f64, along: f64, length: f64) -> f64 {
        from + (to - from) * (along / length)
    }
}

/// The coefficients of a quadratic curve's squared speed, highest power first.
#[derive(Clone, Copy)]
pub(super) struct Quadratic(f64, f64, f64);

impl Quadratic {
    #[inline(always)]
    pub(super) fn new(start: DVec3, control: DVec3, end: DVec3) -> Self {
        let first = (control - start) * 2.0;
        let change = (end - control) * 2.0 - first;
        Self(
            change.length_squared(),
            2.0 * first.dot(change),
            first.length_squared(),
        )
    }
}

impl Speed for Quadratic {
    #[inline(always)]
    fn at(self, t: f64) -> f64 {
        // At a cusp, rounding can leave the square just below zero.
        ((self.0 * t + self.1) * t + self.2).abs().sqrt()
    }
}

impl Speed for Bezier<'_> {
    #[inline]
    fn at(self, t: f64) -> f64 {
        self.velocity(t).length()
    }
}

#[inline(always)]
fn bernstein(degree: usize, point: impl Fn(usize) -> DVec3, t: f64) -> DVec3 {
    let between = |from: DVec3, to: DVec3, t: f64| from + (to - from) * t;
    match degree {
        0 => point(0),
        1 => between(point(0), point(1), t),
        2 => between(
            between(point(0), point(1), t),
            between(point(1), point(2), t),
            t,
        ),
        // Woźny and Chudy's scheme: linear in the degree, and as stable as de Casteljau's.
        _ => {
            let mut share = 1.0;
            (1..=degree).fold(point(0), |sum, index| {
                share *= t * (degree - index + 1) as f64;
                share /= index as f64 * (1.0 - t) + share;
                between(sum, point(index), share)
            })
        }
    }
}
