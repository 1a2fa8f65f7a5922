//! Doing the drivers' jobs, and doing again those whose inputs have moved since.

use super::Scene;
use super::state::Stage;
use crate::runner::{Cast, Jobs, Pass};

impl Scene {
    /// Gives nodes their input poses back, for other drivers and the host to move.
    #[inline]
    pub(super) fn lift(&mut self) {
        self.edit_drivers(|_, cx| cx.journal.lift_all(&mut cx.space));
    }

    pub(super) fn place_all(&mut self, dt: f64, pass: Pass, cast: Cast<'_>) {
        self.lift();
        self.prepare_jobs();
        self.space().ride_jumps();
        self.with_drivers(dt, pass, |drivers, order, cx| {
            drivers.place_all(order.entries(), &mut cx.with_cast(cast))
        });
        self.hierarchy.drop_unchanged();
        self.raise_gathered();
    }

    fn prepare_jobs(&mut self) {
        self.bind_waiting_names();
        self.edit_drivers(|drivers, cx| drivers.prepare(cx));
        self.order
            .prepare(&self.hierarchy, &self.state.driving.drivers);
        // One update is cheaper than composing what the jobs read a node at a time.
        if !self.order.entries().is_empty() {
            self.hierarchy.update();
        }
    }

    /// Every job has been done. Until the next step takes time, only a disturbed one is done again.
    #[inline]
    pub(super) fn settle(&mut self) {
        if self.state.driving.drivers.has_jobs() {
            self.state.is_settled = true;
            self.hierarchy.start_watching();
        }
    }

    /// Any job may have to be done.
    #[inline]
    pub(super) fn unsettle(&mut self) {
        if self.hierarchy.is_watching() {
            self.state.is_settled = false;
            self.state.changed.clear();
            self.hierarchy.stop_watching();
        }
    }

    /// Whether followers have spent this step's time, so that what moves now needs them placed again.
    pub(crate) fn is_placed(&self) -> bool {
        self.state.clock.stage == Stage::Placed && self.state.clock.dt > 0.0
    }

    /// Does again the jobs that have been disturbed since they were last done, and watches on.
    pub(super) fn place_disturbed(&mut self, cast: Cast<'_>) {
        self.prepare_jobs();
        if self.hierarchy.any_has_moved() || !self.state.changed.is_empty() {
            self.space().ride_jumps();
            self.place_again(cast);
        }
        self.state.changed.clear();
        self.hierarchy.start_watching();
        self.raise_gathered();
    }

    fn place_again(&mut self, cast: Cast<'_>) {
        let (dt, pass) = match self.is_placed() {
            true => (self.state.clock.dt, Pass::Again),
            false => (0.0, Pass::Final),
        };
        let mut rerun = std::mem::take(&mut self.scratch.rerun);
        let changed = std::mem::take(&mut self.state.changed);
        self.with_drivers(dt, pass, |drivers, order, cx| {
            rerun.run(order, drivers, &changed, &mut cx.with_cast(cast))
        });
        (self.scratch.rerun, self.state.changed) = (rerun, changed);
    }
}
