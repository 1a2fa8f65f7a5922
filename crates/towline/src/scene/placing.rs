//! Doing the drivers' jobs, and doing again those whose inputs have moved since.

use super::Scene;
use super::state::Stage;
use crate::NodeId;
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
        self.space().ride_jumps();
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
            self.hierarchy.update();
        }
    }

    /// Every job has been done. Until the next step takes time, only a disturbed one is done again.
    #[inline]
    pub(super) fn settle(&mut self) {
        if self.state.drivers.has_jobs() {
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
        self.scratch.again.clear();
        self.scratch.timed.clear();
        for entry in 0..self.order.entries().len() as u32 {
            let job = self.order.entries()[entry as usize];
            if !self.scratch.again.contains(entry) {
                if job.is_blank() || !self.is_disturbed(job) {
                    continue;
                }
                self.take_back_from(entry, cast);
            }
            self.redo(entry, cast);
        }
    }

    fn redo(&mut self, entry: u32, cast: Cast<'_>) {
        let (dt, pass) = match (self.is_placed(), self.scratch.timed.contains(entry)) {
            (true, true) => (self.state.clock.dt, Pass::Again),
            (true, false) => (0.0, Pass::Again),
            (false, _) => (0.0, Pass::Final),
        };
        self.with_drivers(dt, pass, |drivers, order, cx| {
            drivers.place_all(&[order.entries()[entry as usize]], &mut cx.with_cast(cast))
        });
    }

    fn is_disturbed(&mut self, job: Job) -> bool {
        let hierarchy = &mut self.hierarchy;
        let mut disturbed = hierarchy.has_moved(job.slot) || self.state.changed.contains(job.slot);
        let mut look_at = |node: NodeId| disturbed |= hierarchy.has_moved(node.index());
        self.state.drivers.reads(job, &mut look_at);
        self.state.drivers.writes(job, &mut look_at);
        // Doing it again costs less than looking through its group.
        disturbed || self.state.drivers.reads_group(job)
    }

    /// Undoes a job, and before it those that have written over it, the last first.
    ///
    /// Between steps a job's time is spent for good, and only what lies over an input pose comes off.
    /// Writers of one node share that, so the earlier ones are lifted too, and done again at once.
    fn take_back_from(&mut self, entry: u32, cast: Cast<'_>) {
        let (mut entries, mut next) = (std::mem::take(&mut self.scratch.slots), 0);
        let in_step = self.is_placed();
        self.scratch.again.insert(entry);
        entries.push(entry);
        while let Some(&known) = entries.get(next) {
            self.order.writers_beside(known, |other| {
                if (other > known || !in_step) && self.scratch.again.insert(other) {
                    entries.push(other);
                }
            });
            next += 1;
        }
        entries.sort_unstable();
        for &entry in entries.iter().rev() {
            let job = self.order.entries()[entry as usize];
            if !in_step {
                self.edit_drivers(|drivers, cx| drivers.lift_job(job, cx));
            } else if self.with_drivers(0.0, Pass::Again, |drivers, _, cx| {
                drivers.take_back(job, cx)
            }) {
                self.scratch.timed.insert(entry);
            }
        }
        for earlier in entries.drain(..).filter(|&other| other < entry) {
            self.redo(earlier, cast);
        }
        self.scratch.slots = entries;
    }
}
