//! What gives the eye a sense of motion: stars, a floor and trails.

use std::collections::VecDeque;

use towline::glam::{DVec3, dvec3};
use towline::math::Rng;

use super::viewpoint::Framing;
use crate::{Canvas, Rgb};

pub(super) const SKY: Rgb = Rgb::hex(0x0a_0d1c);
const STAR: Rgb = Rgb::hex(0xc8_d4ff);
const GRID: Rgb = Rgb::hex(0x34_447e);

const STARS: usize = 1100;
/// Squares from the middle of the floor to its edge.
const GRID_REACH: i32 = 7;

const TRAIL_SECONDS: f64 = 8.0;
const TRAIL_INTERVAL: f64 = 0.03;

pub(super) fn draw_stars(canvas: &mut Canvas, framing: &Framing) {
    let mut rng = Rng::new(0);
    for _ in 0..STARS {
        let [x, y, z, glow] = std::array::from_fn(|_| rng.next_f64());
        let direction = dvec3(x, y, z) - 0.5;
        let star = framing.camera.eye() + direction * (framing.distance * 1e6);
        canvas.dot(star, SKY.mix(STAR, 0.18 + 0.82 * glow * glow * glow));
    }
}

/// A patch of an endless grid under the focus, which fades out toward its edge.
pub(super) fn draw_floor(canvas: &mut Canvas, framing: &Framing) {
    // A power of two, so that half of the lines stay put when the spacing changes.
    let spacing = f64::from_bits((framing.distance / 4.0).to_bits() & f64::INFINITY.to_bits());
    let (x, z) = framing.up.any_orthonormal_pair();
    let centre = framing.focus.reject_from_normalized(framing.up) / spacing;
    let corner = |i: i32, j: i32| {
        let point = centre.round() + x * f64::from(i) + z * f64::from(j);
        let strength = 1.0 - point.distance(centre) / f64::from(GRID_REACH);
        (point * spacing + framing.up * framing.floor, strength)
    };
    for i in -GRID_REACH..GRID_REACH {
        for j in -GRID_REACH..GRID_REACH {
            let from = corner(i, j);
            for to in [corner(i + 1, j), corner(i, j + 1)] {
                if from.1.max(to.1) > 0.0 {
                    let [from, to] = [from, to].map(|(point, glow)| (point, SKY.mix(GRID, glow)));
                    canvas.fading_line(from, to);
                }
            }
        }
    }
}

/// Where a figure has lately been.
#[derive(Debug, Clone, Default)]
pub(super) struct Track {
    points: VecDeque<(f64, DVec3)>,
}

impl Track {
    pub(super) fn record(&mut self, time: f64, position: DVec3) {
        let is_stale = |(then, _): &mut (f64, DVec3)| time - *then > TRAIL_SECONDS;
        while self.points.pop_front_if(is_stale).is_some() {}
        let last = self.points.back();
        if last.is_none_or(|&(then, at)| time - then >= TRAIL_INTERVAL && at != position) {
            self.points.push_back((time, position));
        }
    }

    pub(super) fn clear(&mut self) {
        self.points.clear();
    }

    pub(super) fn points(&self) -> impl Iterator<Item = DVec3> {
        self.points.iter().map(|&(_, point)| point)
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, time: f64, position: DVec3, color: Rgb) {
        let older = self.points.iter().rev().map(|&(then, at)| (at, Some(then)));
        canvas.fading_track(std::iter::once((position, None)).chain(older), |then| {
            then.map_or(color, |then| {
                color.mix(SKY, 0.15 + 0.8 * (time - then) / TRAIL_SECONDS)
            })
        });
    }
}
