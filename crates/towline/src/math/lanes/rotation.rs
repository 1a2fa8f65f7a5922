//! Rotations and trigonometry for four lanes at once. Each function gives the bits of its namesake
//! in `math`, and hands that the rare lanes which are out of its range. Only the `wanted` lanes of a
//! result mean anything.

use glam::DQuat;

use super::quad::{ALL_LANES, Lanes, Quad, unit_lanes};
use crate::math;
use crate::store::Bits;

/// The coefficients of libm's approximations, which come from fdlibm.
const SIN: [f64; 6] = [
    -0.166_666_666_666_666_32,
    0.008_333_333_333_322_49,
    -0.000_198_412_698_298_579_5,
    2.755_731_370_707_006_8e-6,
    -2.505_076_025_340_686_3e-8,
    1.589_690_995_211_55e-10,
];
const COS: [f64; 6] = [
    0.041_666_666_666_666_6,
    -0.001_388_888_888_887_411,
    2.480_158_728_947_673e-5,
    -2.755_731_435_139_066_3e-7,
    2.087_572_321_298_175e-9,
    -1.135_964_755_778_819_5e-11,
];
const ATAN_EVEN: [f64; 6] = [
    0.333_333_333_333_329_3,
    0.142_857_142_725_034_66,
    0.090_908_871_334_365_07,
    0.066_610_731_373_875_31,
    0.049_768_779_946_159_324,
    0.016_285_820_115_365_782,
];
const ATAN_ODD: [f64; 5] = [
    -0.199_999_999_998_764_83,
    -0.111_111_104_054_623_56,
    -0.076_918_762_050_448_3,
    -0.058_335_701_337_905_735,
    -0.036_531_572_744_216_916,
];

/// Where each range of tangents starts, the tangent that it is measured from, and that one's angle in two parts.
const ATAN_RANGES: [(f64, [f64; 3]); 3] = [
    (
        0.4375,
        [0.5, 0.463_647_609_000_806_1, 2.269_877_745_296_168_7e-17],
    ),
    (
        0.6875,
        [1.0, std::f64::consts::FRAC_PI_4, 3.061_616_997_868_383e-17],
    ),
    (
        1.1875,
        [1.5, 0.982_793_723_247_329, 1.390_331_103_123_099_8e-17],
    ),
];
const MOST_TANGENT: f64 = 2.43;
const MOST_ANGLE: f64 = 0.785;

/// `terms[0] + x * (terms[1] + x * …)`.
#[inline(always)]
fn polynomial<Q: Quad>(x: Q, terms: &[f64]) -> Q {
    let mut sum = x.all(terms[terms.len() - 1]);
    for &term in terms.iter().rev().skip(1) {
        sum = x.all(term) + x * sum;
    }
    sum
}

/// Replaces some lanes of `results` with what `scalar` makes of the same lanes of `inputs`.
#[inline(always)]
fn redo<Q: Quad, const IN: usize, const OUT: usize>(
    lanes: Lanes,
    inputs: [Q; IN],
    mut results: [Q; OUT],
    scalar: impl Fn([f64; IN]) -> [f64; OUT],
) -> [Q; OUT] {
    if lanes & ALL_LANES != 0 {
        std::hint::cold_path();
        let (inputs, mut numbers) = (inputs.map(Q::numbers), results.map(Q::numbers));
        for lane in Bits::slots(0, (lanes & ALL_LANES).into()).map(|lane| lane as usize) {
            for (numbers, result) in numbers
                .iter_mut()
                .zip(scalar(inputs.map(|input| input[lane])))
            {
                numbers[lane] = result;
            }
        }
        for (result, numbers) in results.iter_mut().zip(numbers) {
            *result = result.with(numbers);
        }
    }
    results
}

/// The sine and cosine of angles that are not negative.
#[inline(always)]
pub(crate) fn sin_cos<Q: Quad>(angle: Q, wanted: Lanes) -> [Q; 2] {
    let (square, one) = (angle * angle, angle.all(1.0));
    let fourth = square * square;
    let rest = polynomial(square, &SIN[1..4]) + square * fourth * polynomial(square, &SIN[4..]);
    let sin = angle + square * angle * (angle.all(SIN[0]) + square * rest);
    let rest =
        square * polynomial(square, &COS[..3]) + fourth * fourth * polynomial(square, &COS[3..]);
    let half = angle.all(0.5) * square;
    let most = one - half;
    let cos = most + (((one - most) - half) + square * rest);
    let wide = wanted & !angle.lanes_at_most(MOST_ANGLE);
    redo(wide, [angle], [sin, cos], |[angle]| {
        math::sin_cos(angle).into()
    })
}

/// `math::atan2` for a positive `y`, and an `x` that is not negative.
#[inline(always)]
fn atan2<Q: Quad>(y: Q, x: Q, wanted: Lanes) -> Q {
    let tangent = y / x.abs();
    let (mut base, mut rest) = ([y.all(0.0); 3], tangent);
    if wanted & !tangent.lanes_at_most(ATAN_RANGES[0].0.next_down()) != 0 {
        for (least, numbers) in ATAN_RANGES {
            for part in 0..3 {
                base[part] = tangent.if_below(least, base[part], y.all(numbers[part]));
            }
        }
        rest = (tangent - base[0]) / (y.all(1.0) + base[0] * tangent);
    }
    let square = rest * rest;
    let fourth = square * square;
    let sum = square * polynomial(fourth, &ATAN_EVEN) + fourth * polynomial(fourth, &ATAN_ODD);
    let angle = base[1] - (rest * sum - base[2] - rest);
    let steep = wanted & !tangent.lanes_at_most(MOST_TANGENT);
    redo(steep, [y, x], [angle], |[y, x]| [math::atan2(y, x)])[0]
}

#[inline(always)]
fn product<Q: Quad>([x0, y0, z0, w0]: [Q; 4], [x1, y1, z1, w1]: [Q; 4]) -> [Q; 4] {
    [
        w0 * x1 + x0 * w1 + y0 * z1 - z0 * y1,
        w0 * y1 - x0 * z1 + y0 * w1 + z0 * x1,
        w0 * z1 + x0 * y1 - y0 * x1 + z0 * w1,
        w0 * w1 - x0 * x1 - y0 * y1 - z0 * z1,
    ]
}

/// `these`, with some lanes taken from `others`.
#[inline(always)]
pub(crate) fn but<Q: Quad, const N: usize>(
    mut these: [Q; N],
    lanes: Lanes,
    others: [Q; N],
) -> [Q; N] {
    for part in 0..N {
        these[part] = these[part].but(lanes, others[part]);
    }
    these
}

/// `math::slerp` for a `t` from 0 to 1.
#[inline(always)]
pub(crate) fn slerp<Q: Quad>(from: [Q; 4], to: [Q; 4], t: Q, wanted: Lanes) -> [Q; 4] {
    let mut arc = Slerp::between(from, to, wanted);
    arc.find_angle(t);
    arc.shorten();
    arc.apply(from)
}

/// The stages of `slerp`, in order.
#[derive(Clone, Copy)]
pub(crate) struct Slerp<Q> {
    turn: [Q; 4],
    /// The length of the whole turn's vector part.
    sin: Q,
    angle: Q,
    turning: Lanes,
}

impl<Q: Quad> Slerp<Q> {
    #[inline(always)]
    pub(crate) fn none(any: Q) -> Self {
        Self {
            turn: [any; 4],
            sin: any,
            angle: any,
            turning: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn between(from: [Q; 4], to: [Q; 4], wanted: Lanes) -> Self {
        let (any, mut same) = (from[0], ALL_LANES);
        for part in 0..4 {
            same &= from[part].lanes_equal(to[part]);
        }
        if wanted & !same == 0 {
            return Self::none(any);
        }
        let (one, minus) = (any.all(1.0), any.all(-1.0));
        let [x, y, z, w] = product(
            [from[0] * minus, from[1] * minus, from[2] * minus, from[3]],
            to,
        );
        let sign = w.if_below(0.0, minus, one);
        let (x, y, z, w) = (x * sign, y * sign, z * sign, w * sign);
        let sin = (x * x + y * y + z * z).sqrt();
        let turning = wanted & !(same | sin.lanes_equal(any.all(0.0)));
        Self {
            turn: [x, y, z, w],
            sin,
            angle: any,
            turning,
        }
    }

    #[inline(always)]
    pub(crate) fn find_angle(&mut self, t: Q) {
        if self.turning != 0 {
            self.angle = atan2(self.sin, self.turn[3], self.turning) * t;
        }
    }

    #[inline(always)]
    pub(crate) fn shorten(&mut self) {
        if self.turning != 0 {
            let ([part, cos], [x, y, z, _]) = (sin_cos(self.angle, self.turning), self.turn);
            let part = part / self.sin;
            self.turn = [x * part, y * part, z * part, cos];
        }
    }

    #[inline(always)]
    pub(crate) fn apply(&self, from: [Q; 4]) -> [Q; 4] {
        match self.turning {
            0 => from,
            turning => but(from, turning, product(from, self.turn)),
        }
    }
}

#[inline(always)]
pub(crate) fn unit_or<Q: Quad>(rotation: [Q; 4], otherwise: [Q; 4], wanted: Lanes) -> [Q; 4] {
    let ([x, y, z, w], [a, b, c, d]) = (rotation, otherwise);
    let off = wanted & !unit_lanes(rotation);
    redo(
        off,
        [x, y, z, w, a, b, c, d],
        rotation,
        |[x, y, z, w, a, b, c, d]| {
            math::unit_or(DQuat::from_xyzw(x, y, z, w), DQuat::from_xyzw(a, b, c, d)).to_array()
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::lanes::{Arithmetic, Kernel, Work};

    struct Sweep;

    impl Work for Sweep {
        fn by(self, arithmetic: impl Arithmetic) {
            let mut rng = fastrand::Rng::with_seed(1);
            let edges = [
                0.4375,
                0.6875,
                1.1875,
                2.4375,
                MOST_TANGENT,
                MOST_ANGLE,
                1.0 / 134_217_728.0,
            ];
            let edges = edges.map(|edge| [edge.next_down(), edge, edge.next_up(), edge * 1.414]);
            let sizes =
                (0..20_000).map(|_| [3.0, 1.0, 1e-4, 3e-8].map(|most| most * (1.0 - rng.f64())));
            for numbers in edges.into_iter().chain(sizes) {
                let quad = arithmetic.quad(numbers);
                let [sin, cos] = sin_cos(quad, ALL_LANES).map(Quad::numbers);
                let angles =
                    [1.0, 0.7, 0.0].map(|x| (x, atan2(quad, quad.all(x), ALL_LANES).numbers()));
                for (lane, number) in numbers.into_iter().enumerate() {
                    assert_eq!((sin[lane], cos[lane]), math::sin_cos(number), "{number}");
                    for (x, angles) in angles {
                        assert_eq!(angles[lane], math::atan2(number, x), "{number} over {x}");
                    }
                }
            }
        }
    }

    #[test]
    fn trigonometry_has_the_bits_of_libm() {
        Kernel::Auto.work(Sweep);
        Kernel::Portable.work(Sweep);
    }
}
