use std::f64::consts::LN_2;

use glam::DVec3;

/// The exact solution of `x' = k (goal − x)` over one step, for a goal that moves evenly.
#[derive(Debug)]
pub(crate) struct Decay {
    dt: f64,
    /// The factors of the two latest half-lives, which most followers share.
    known: [(f64, f64, f64); 2],
}

impl Decay {
    pub(crate) fn over(dt: f64) -> Self {
        Self {
            dt,
            known: [(0.0, 0.0, 0.0); 2],
        }
    }

    #[inline]
    pub(crate) fn dt(&self) -> f64 {
        self.dt
    }

    /// The lag after the step, from the lag before it and the goal's move during it.
    #[inline]
    pub(crate) fn lag(&mut self, half_life: f64, lag: DVec3, moved: DVec3) -> DVec3 {
        let (_, kept, trailing) = match self.known {
            [known, _] | [_, known] if known.0 == half_life => known,
            _ => self.learn(half_life),
        };
        lag * kept - moved * trailing
    }

    fn learn(&mut self, half_life: f64) -> (f64, f64, f64) {
        let rate = LN_2 * self.dt / half_life;
        let closed = -libm::expm1(-rate);
        let known = (
            half_life,
            1.0 - closed,
            if rate > 0.0 { closed / rate } else { 1.0 },
        );
        self.known = [known, self.known[0]];
        known
    }
}
