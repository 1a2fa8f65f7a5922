//! 100,000 movers, each on a quadratic curve to a moving target, eased and placed by arc length.

use crate::bodies::{Body, DRIVEN, Drifter, random_drifter, random_vector};
use crate::{DT, FlatLoop, Twins};
use bench_harness::Result;
use std::ops::Range;
use towline::glam::DVec3;
use towline::math::Rng;
use towline::{Ease, Path, Route, Scene};

/// In seconds: long enough that none arrives, and raises an event, in a run of the usual length.
const DURATIONS: Range<f64> = 3.0..8.0;
/// A curve is measured in this many spans, each by three-point Gauss–Legendre quadrature.
const SPANS: usize = 8;
const GAUSS: [(f64, f64); 3] = [
    (0.112_701_665_379_258_31, 5.0 / 18.0),
    (0.5, 8.0 / 18.0),
    (0.887_298_334_620_741_7, 5.0 / 18.0),
];

struct Mover {
    body: Body,
    start: DVec3,
    control: DVec3,
    target: usize,
    duration: f64,
    elapsed: f64,
}

struct Movers {
    targets: Vec<Drifter>,
    movers: Vec<Mover>,
}

pub(crate) fn twins() -> Result<Twins> {
    let (mut scene, rng) = (Scene::new(), &mut Rng::new(3));
    let targets = Drifter::spawn_all(&mut scene, rng)?;
    let mut movers = Vec::new();
    for _ in 0..DRIVEN {
        let (body, node) = Body::spawn(&mut scene, rng)?;
        let (target, control) = (random_drifter(rng), random_vector(rng, 200.0));
        let (start, end) = (body.pose.position, targets[target].body.pose.position);
        let length = Route::new(start).curve_to([control], end).length();
        let duration = DURATIONS.start + rng.next_f64() * (DURATIONS.end - DURATIONS.start);
        let path = Path::new(length / duration).ease(Ease::InOutSine);
        scene.set_path(node, "fly", path.curve_to(targets[target].node, [control]))?;
        scene.activate_path(node, "fly")?;
        movers.push(Mover {
            body,
            start,
            control,
            target,
            duration,
            elapsed: 0.0,
        });
    }
    Ok((scene, Box::new(Movers { targets, movers })))
}

/// The points, and the coefficients of the squared speed.
struct Curve([DVec3; 3], [f64; 3]);

impl Curve {
    #[inline]
    fn new(points: [DVec3; 3]) -> Self {
        let first = (points[1] - points[0]) * 2.0;
        let change = (points[2] - points[1]) * 2.0 - first;
        Self(
            points,
            [
                change.length_squared(),
                2.0 * first.dot(change),
                first.length_squared(),
            ],
        )
    }

    #[inline]
    fn speed(&self, t: f64) -> f64 {
        ((self.1[0] * t + self.1[1]) * t + self.1[2]).abs().sqrt()
    }

    #[inline]
    fn length(&self, from: f64, to: f64) -> f64 {
        let term = |(place, weight): (f64, f64)| self.speed(from + (to - from) * place) * weight;
        (term(GAUSS[0]) + term(GAUSS[1]) + term(GAUSS[2])) * (to - from)
    }

    #[inline]
    fn point_at(&self, fraction: f64) -> DVec3 {
        let edge = |span: usize| span as f64 / SPANS as f64;
        let mut ends = [0.0; SPANS + 1];
        for span in 0..SPANS {
            ends[span + 1] = ends[span] + self.length(edge(span), edge(span + 1));
        }
        let along = fraction * ends[SPANS];
        let span = ends[1..SPANS].iter().filter(|&&end| end <= along).count();
        let (along, length) = (along - ends[span], ends[span + 1] - ends[span]);
        let t = self.parameter(edge(span), edge(span + 1), along, length);
        let between = |from: DVec3, to: DVec3| from + (to - from) * t;
        between(between(self.0[0], self.0[1]), between(self.0[1], self.0[2]))
    }

    /// Newton's method within a span, with bisection where it strays.
    #[inline]
    fn parameter(&self, from: f64, to: f64, along: f64, length: f64) -> f64 {
        let (mut bounds, mut t) = (from..=to, from + (to - from) * (along / length));
        for _ in 0..24 {
            let error = self.length(from, t) - along;
            bounds = if error > 0.0 {
                *bounds.start()..=t
            } else {
                t..=*bounds.end()
            };
            t -= error / self.speed(t);
            if !bounds.contains(&t) {
                t = bounds.start().midpoint(*bounds.end());
            } else if error.abs() <= 1e-4 * length {
                break;
            }
        }
        t
    }
}

impl FlatLoop for Movers {
    fn step(&mut self) {
        self.targets.iter_mut().for_each(Drifter::step);
        let has_arrived = |mover: &Mover| mover.elapsed >= mover.duration - 1e-9;
        for mover in self.movers.iter_mut().filter(|mover| !has_arrived(mover)) {
            mover.elapsed += DT;
            let mut position = self.targets[mover.target].body.pose.position;
            if !has_arrived(mover) {
                let fraction = Ease::InOutSine.apply(mover.elapsed / mover.duration);
                position = Curve::new([mover.start, mover.control, position]).point_at(fraction);
            }
            mover.body.place(position, mover.body.pose.rotation);
        }
    }

    fn bodies(&self) -> Vec<&Body> {
        let targets = self.targets.iter().map(|target| &target.body);
        targets
            .chain(self.movers.iter().map(|mover| &mover.body))
            .collect()
    }
}
