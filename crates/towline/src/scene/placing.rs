//! Doing the drivers' jobs, and doing again those whose inputs have moved since.

use super::Scene;
use super::state::Stage;
use crate::driver::{Cast, Job, Jobs, Pass};
use crate::drivers::Drivers;

impl Scene {
    /// Takes off what rigs and blends have laid over the poses that other drivers go on from.
    #[inline]
    pub(super) fn lift(&mut self) {
        self.lift_rigs();
        self.with_drivers(0.0, Pass::Final, |drivers, _, cx| drivers.lift(cx));
    }

    pub(super) fn place_all(&mut self, dt: f64, pass: Pass, cast: Cast<'_>) {
        self.lift();
        self.prepare_jobs();
        self.with_drivers(dt, pass, |drivers, order, cx| {
            drivers.place_all(order.entries(), &mut cx.with_cast(cast))
        });
        self.hierarchy.forgive_returns();
        self.raise_gathered();
    }

    fn prepare_jobs(&mut self) {
        Drivers::prepare(self);
        self.order.prepare(&self.hierarchy, &self.state.drivers);
        // One update is cheaper than composing what the jobs read a node at a time.
        if !self.order.entries().is_empty() {
            self.update();
        }
        self.space().ride_jumps();
    }

    /// Whether followers have spent this step's time, so that what moves now needs them placed again.
    pub(crate) fn is_placed(&self) -> bool {
        self.state.clock.stage == Stage::Placed && self.state.clock.dt > 0.0
    }

    /// Does again the jobs that have been disturbed since they were last done, and watches on.
    pub(super) fn place_disturbed(&mut self, cast: Cast<'_>) {
        self.prepare_jobs();
        if self.hierarchy.any_has_moved() || !self.state.changed.is_empty() {
            self.place_again(cast);
        }
        self.state.changed.clear();
        self.hierarchy.start_watching();
        self.raise_gathered();
    }

    fn place_again(&mut self, cast: Cast<'_>) {
        self.scratch.again.clear();
        self.scratch.timed.clear();
        for entry in 0..self.order.entries().len() as u32 {
            let job = self.order.entries()[entry as usize];
            if !self.scratch.again.contains(entry) {
                if job.is_blank() || !self.is_disturbed(job) {
                    continue;
                }
                self.take_back_from(entry);
            }
            let dt = match self.scratch.timed.contains(entry) {
                true => self.state.clock.dt,
                false => 0.0,
            };
            self.with_drivers(dt, Pass::Again, |drivers, _, cx| {
                drivers.place_all(&[job], &mut cx.with_cast(cast))
            });
        }
    }

    fn is_disturbed(&mut self, job: Job) -> bool {
        let hierarchy = &mut self.hierarchy;
        let mut disturbed = hierarchy.has_moved(job.slot) || self.state.changed.contains(job.slot);
        let mut look_at = |node| {
            disturbed |= hierarchy
                .slot(node)
                .is_some_and(|slot| hierarchy.has_moved(slot));
        };
        self.state.drivers.reads(job, &mut look_at);
        self.state.drivers.writes(job, &mut look_at);
        // Doing it again costs less than looking through its group.
        disturbed || self.state.drivers.reads_group(job)
    }

    /// Undoes a job, and before it those that have written over it, the last first.
    fn take_back_from(&mut self, entry: u32) {
        let (mut entries, mut next) = (std::mem::take(&mut self.scratch.slots), 0);
        entries.push(entry);
        while let Some(&earlier) = entries.get(next) {
            self.order.next_writers(earlier, |later| {
                if self.scratch.again.insert(later) {
                    entries.push(later);
                }
            });
            next += 1;
        }
        entries.sort_unstable();
        for entry in entries.drain(..).rev() {
            let job = self.order.entries()[entry as usize];
            if self.with_drivers(0.0, Pass::Again, |drivers, _, cx| {
                drivers.take_back(job, cx)
            }) {
                self.scratch.timed.insert(entry);
            }
        }
        self.scratch.slots = entries;
    }
}
