use super::Scene;
use super::events::Callback;
use super::state::{Stage, State};
use crate::drivers::Listed;
use crate::drivers::correction::Corrections;
use crate::error::{not_negative, require};
use crate::runner::{Cast, Pass, Space};
use crate::{Error, Event};

/// # Stepping
impl Scene {
    /// Advances the clock by `dt` seconds and runs every driver: helms, velocities, tweens and
    /// clips, then followers and rigs, then handlers. Afterwards each follower's rule holds against this
    /// step's final poses, and the scene is updated.
    ///
    /// A `dt` of zero moves nothing, but runs pending handlers and records history.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if `dt` is negative or not finite, [`Error::InsideCallback`], or [`Error::HandlerLoop`].
    pub fn step(&mut self, dt: f64) -> Result<(), Error> {
        self.begin_step(dt)?;
        self.finish(None, None)
    }

    /// [`step`](Self::step), with `callback` run for each [`Command::Callback`](crate::Command::Callback).
    ///
    /// It may edit the scene, and followers of what it moves are placed again. It may not step or restore.
    pub fn step_with(
        &mut self,
        dt: f64,
        callback: impl FnMut(&mut Self, &Event),
    ) -> Result<(), Error> {
        self.begin_step(dt)?;
        self.finish_step_with(callback)
    }

    /// The seconds stepped so far. The sum does not drift: `n` steps of `dt` give `n × dt`.
    #[inline]
    pub fn time(&self) -> f64 {
        self.state.clock.time
    }

    /// What [`time`](Self::time) would be after a step.
    pub(crate) fn time_after(&self, dt: f64) -> f64 {
        self.state.clock.after(dt).time
    }

    /// Whether a step has [begun](Self::begin_step) and is not finished.
    pub fn is_stepping(&self) -> bool {
        self.state.clock.stage != Stage::Between
    }

    /// Whether any tween, path, blend or clip is running. Paused ones are not.
    pub fn is_animating(&self) -> bool {
        self.state.driving.drivers.is_animating()
    }

    /// The first stage of a step: the clock, helms, velocities, tweens and clips.
    ///
    /// A host does its own movement after it, and then calls [`finish_step`](Self::finish_step).
    /// A step that was left unfinished is finished first.
    pub fn begin_step(&mut self, dt: f64) -> Result<(), Error> {
        self.require_no_callback()?;
        not_negative("dt", dt)?;
        let clock = self.state.clock.after(dt);
        let fits = clock.time.is_finite();
        require(fits, "dt", "small enough for the clock", dt)?;
        if self.is_stepping() {
            self.finish(None, None)?;
        }
        self.with_drivers(dt, Pass::Final, |drivers, _, cx| drivers.open(cx));
        self.state.clock = clock;
        if dt > 0.0 {
            self.unsettle();
            self.begin_moves();
            self.lift();
            self.with_drivers(dt, Pass::Final, |drivers, _, cx| drivers.advance(cx));
            self.raise_gathered();
        }
        Ok(())
    }

    /// The second stage: follows, trails, paths, rails, cameras and rigs, each after whatever it reads.
    ///
    /// What a host moves after this has its followers placed again by the next stage, or by a
    /// second call. Outside a step no time passes: undamped followers and movers are pinned to
    /// their targets again, as a paused game or an editor wants. Either way only what has been
    /// disturbed is placed, so a call that finds nothing moved changes no bit.
    pub fn place_followers(&mut self) {
        self.place(None);
    }

    pub(super) fn place(&mut self, cast: Cast<'_>) {
        if self.is_placed() {
            self.place_disturbed(cast);
            return self.find_offsets();
        }
        let clock = &mut self.state.clock;
        if clock.stage == Stage::Begun {
            clock.stage = Stage::Placed;
        }
        if self.is_placed() {
            self.place_all(self.state.clock.dt, Pass::First, cast);
            self.hierarchy.start_watching();
        } else if self.state.is_settled {
            self.place_disturbed(cast);
        } else {
            self.place_all(0.0, Pass::Final, cast);
            self.settle();
        }
        self.find_offsets();
    }

    /// The last stage: followers if they have not been placed, then handlers, history and the update.
    pub fn finish_step(&mut self) -> Result<(), Error> {
        self.finish(None, None)
    }

    /// [`finish_step`](Self::finish_step) with the callback of [`step_with`](Self::step_with).
    pub fn finish_step_with(
        &mut self,
        mut callback: impl FnMut(&mut Self, &Event),
    ) -> Result<(), Error> {
        self.finish(Some(&mut callback), None)
    }

    pub(super) fn require_no_callback(&self) -> Result<(), Error> {
        if self.scratch.in_callback.0 {
            Err(Error::InsideCallback)
        } else {
            Ok(())
        }
    }

    pub(super) fn finish(&mut self, callback: Callback<'_>, cast: Cast<'_>) -> Result<(), Error> {
        self.require_no_callback()?;
        let dt = self.state.clock.dt;
        if dt > 0.0 && self.state.clock.stage == Stage::Begun {
            self.state.clock.stage = Stage::Placed;
            let may_repeat = !self.state.handlers.is_empty();
            self.place_all(dt, if may_repeat { Pass::First } else { Pass::Final }, cast);
        }
        let mut outcome = Ok(());
        // Handlers are to see the followers of what the host has moved, and then to be followed themselves.
        if self.is_placed() && self.hierarchy.is_watching() && self.state.handling.is_none() {
            self.place_disturbed(cast);
        }
        if !self.state.unhandled.is_empty() || self.state.handling.is_some() {
            if self.is_placed() && !self.hierarchy.is_watching() {
                self.hierarchy.start_watching();
            }
            outcome = self.run_handlers(callback);
            if self.is_placed() {
                self.place_disturbed(cast);
            }
        }
        if dt > 0.0 {
            self.unsettle();
        }
        self.hierarchy.update();
        self.close(dt);
        if dt > 0.0 {
            self.settle();
        }
        self.end_frame();
        (self.state.clock.stage, self.state.clock.dt) = (Stage::Between, 0.0);
        outcome
    }

    pub(super) fn close(&mut self, dt: f64) {
        self.space().ride_jumps();
        self.find_offsets();
        self.with_drivers(dt, Pass::Final, |drivers, _, cx| drivers.close(cx));
        self.state.driving.journal.close(dt > 0.0);
        let State {
            space,
            jumped,
            driving,
            shared,
            ..
        } = &mut self.state;
        let corrections = Corrections::of_mut(&mut driving.drivers);
        jumped.clear();
        if !space.jumps.is_empty() {
            Space::new(&mut self.hierarchy, space).for_each_teleported(|node| {
                if !corrections.eases(node) {
                    jumped.insert(node, ());
                }
            });
        }
        if dt > 0.0 {
            corrections.end_step(dt, shared);
            if !space.jumps.is_empty() {
                space.jumps.clear();
            }
        }
    }
}
