use std::f64::consts::LN_2;

use glam::DVec3;

/// The exact solution of `x' = k (goal − x)` over one step, for a goal that moves evenly.
#[derive(Debug, Default)]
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

    /// Makes this the decay over a step of `dt`. It keeps its factors if that has not changed.
    #[inline]
    pub(crate) fn now_over(&mut self, dt: f64) -> &mut Self {
        if self.dt != dt {
            *self = Self::over(dt);
        }
        self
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
            _ => self.compute_factors(half_life),
        };
        lag * kept - moved * trailing
    }

    /// `lag` for one axis of a follower that closes only on what is more than `slack` away. Here the
    /// lead is the goal's over the follower.
    pub(crate) fn lead_beyond(&mut self, half_life: f64, slack: f64, lead: f64, moved: f64) -> f64 {
        if half_life == 0.0 {
            return (lead.clamp(-slack, slack) + moved).clamp(-slack, slack);
        }
        if moved.is_sign_negative() {
            return -self.lead_beyond(half_life, slack, -lead, -moved);
        }
        let rate = LN_2 * self.dt / half_life;
        let mut beyond = |excess: f64, share: f64| {
            let (excess, moved) = (DVec3::splat(excess), DVec3::splat(-moved * share));
            self.lag(half_life / share, excess, moved).x
        };
        if slack == 0.0 || lead >= slack {
            return slack + beyond(lead - slack, 1.0);
        }
        // The shares of the step at which the goal comes into the zone from behind, and leaves it ahead.
        let (behind, mut enters) = (-slack - lead, 0.0);
        if behind > 0.0 {
            enters = if rate > 0.0 {
                libm::log1p(behind * rate / moved) / rate
            } else {
                behind / moved
            };
            if enters >= 1.0 || enters.is_nan() {
                return beyond(-behind, 1.0) - slack;
            }
        }
        let leaves = enters + (slack - lead.max(-slack)) / moved;
        match leaves < 1.0 {
            true => slack + beyond(0.0, 1.0 - leaves),
            false => lead.max(-slack) + moved * (1.0 - enters),
        }
    }

    fn compute_factors(&mut self, half_life: f64) -> (f64, f64, f64) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_goal_at_rest_is_so_whatever_the_sign_of_zero() {
        for moved in [0.0, -0.0] {
            for (lead, after) in [(-3.0, -2.0), (-0.5, -0.5), (0.5, 0.5), (3.0, 2.0)] {
                let actual = Decay::over(0.25).lead_beyond(0.25, 1.0, lead, moved);
                assert!((actual - after).abs() < 1e-12, "{lead}: {actual}");
            }
        }
    }
}
