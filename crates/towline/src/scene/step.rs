use super::Scene;
use super::events::Callback;
use super::state::{Stage, Tables};
use crate::error::{not_negative, require};
use crate::follow::Decay;
use crate::order::Followers;
use crate::store::{NONE, Slot, Table};
use crate::{Error, Event, NodeId, Warning};

/// # Stepping
impl Scene {
    /// Advances the clock by `dt` seconds and runs every driver: helms, velocities, tweens and
    /// clips, then followers, then handlers. Afterwards each follower's rule holds against this
    /// step's final poses, and the scene is updated.
    ///
    /// A `dt` of zero moves nothing, but runs pending handlers and records history.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if `dt` is negative or not finite, [`Error::InsideCallback`], or [`Error::HandlerLoop`].
    pub fn step(&mut self, dt: f64) -> Result<(), Error> {
        self.begin_step(dt)?;
        self.finish(None)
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

    /// The first stage of a step: the clock, helms, velocities, tweens and clips.
    ///
    /// A host does its own movement after it, and then calls [`finish_step`](Self::finish_step).
    /// A step that was left unfinished is finished first.
    pub fn begin_step(&mut self, dt: f64) -> Result<(), Error> {
        self.require_no_callback()?;
        not_negative("dt", dt)?;
        let clock = self.state.clock.after(dt);
        require(
            clock.time.is_finite(),
            "dt",
            "small enough for the clock",
            dt,
        )?;
        if self.state.clock.stage != Stage::Between {
            self.finish(None)?;
        }
        self.settle_new_histories();
        self.record_models(false);
        self.state.clock = clock;
        if dt > 0.0 {
            self.steer_helms(dt);
            self.integrate_velocities(dt);
            self.advance_tweens(dt);
            self.advance_clips();
            self.pass_gates();
        }
        Ok(())
    }

    /// The second stage: follows, trails and paths, each after whatever it reads.
    ///
    /// Outside a step, or a second time in one, no time passes: undamped followers and movers are
    /// pinned to their targets again, as a paused game or an editor wants.
    pub fn place_followers(&mut self) {
        let clock = &mut self.state.clock;
        let mut dt = 0.0;
        if clock.stage == Stage::Begun {
            (clock.stage, dt) = (Stage::Placed, clock.dt);
        }
        let mut decay = Decay::over(dt);
        let (mut next, end) = (0, self.prepare_followers());
        while next < end {
            let follower = self.state.tables.followers.get(self.order.entries()[next]);
            if follower.is_some_and(|follower| follower.follow.only_snaps()) {
                next = self.snap_run(next..end);
            }
            match self.follower_at(next).filter(|_| next < end) {
                Some(slot) if !self.state.tables.carriages.contains(slot) => {
                    self.fly(slot, dt);
                    self.pursue(slot, &mut decay);
                }
                Some(slot) if dt > 0.0 => self.place_car(slot, false),
                _ => {}
            }
            next += 1;
        }
        self.raise_gathered();
    }

    /// The last stage: followers if they have not been placed, then handlers, history and the update.
    pub fn finish_step(&mut self) -> Result<(), Error> {
        self.finish(None)
    }

    /// [`finish_step`](Self::finish_step) with the callback of [`step_with`](Self::step_with).
    pub fn finish_step_with(
        &mut self,
        mut callback: impl FnMut(&mut Self, &Event),
    ) -> Result<(), Error> {
        self.finish(Some(&mut callback))
    }

    pub(super) fn require_no_callback(&self) -> Result<(), Error> {
        if self.scratch.in_callback.0 {
            Err(Error::InsideCallback)
        } else {
            Ok(())
        }
    }

    fn finish(&mut self, callback: Callback<'_>) -> Result<(), Error> {
        self.require_no_callback()?;
        let time_passed = self.state.clock.dt > 0.0;
        if time_passed && self.state.clock.stage == Stage::Begun {
            self.place_followers();
        }
        let mut outcome = Ok(());
        if !self.state.unhandled.is_empty() {
            self.watch_if_placed();
            outcome = self.run_handlers(callback);
        }
        if self.hierarchy.is_watching() {
            self.place_disturbed_followers();
            self.hierarchy.stop_watching();
        }
        self.update();
        self.record_histories(time_passed);
        self.record_models(true);

        if time_passed {
            self.forget_jumps();
        }
        let scratch = &mut self.scratch;
        scratch.redos.clear();
        scratch.landings.clear();
        scratch.jumped.clear();
        scratch.jumped.absorb(&mut scratch.jumping);
        (self.state.clock.stage, self.state.clock.dt) = (Stage::Between, 0.0);
        outcome
    }

    /// Once followers are in place, notes what moves, so that its followers can be placed again.
    pub(super) fn watch_if_placed(&mut self) {
        if self.state.clock.stage == Stage::Placed
            && self.state.clock.dt > 0.0
            && !self.hierarchy.is_watching()
        {
            self.hierarchy.start_watching();
        }
    }

    fn place_disturbed_followers(&mut self) {
        let mut decay = Decay::over(self.state.clock.dt);
        for index in 0..self.prepare_followers() {
            let Some(slot) = self
                .follower_at(index)
                .filter(|&slot| self.is_disturbed(slot))
            else {
                continue;
            };
            if self.state.tables.carriages.contains(slot) {
                self.place_car(slot, true);
                continue;
            }
            let undone = self.undo_pursuit(slot);
            self.fly(slot, 0.0);
            match undone {
                true => self.pursue(slot, &mut decay),
                false => self.pursue(slot, &mut Decay::over(0.0)),
            }
        }
        self.raise_gathered();
        self.scratch.relinked.clear();
    }

    fn is_disturbed(&mut self, follower: Slot) -> bool {
        let hierarchy = &mut self.hierarchy;
        let mut disturbed =
            hierarchy.has_moved(follower) || self.scratch.relinked.contains(follower);
        self.state.tables.targets(follower, |target| {
            disturbed |= hierarchy
                .slot(target)
                .is_some_and(|target| hierarchy.has_moved(target));
        });
        disturbed
    }

    /// Returns how many entries of the order to visit. A follower that is moved past them
    /// meanwhile has had its turn.
    fn prepare_followers(&mut self) -> usize {
        self.hold_lost_targets();
        self.bind_follower_sockets();
        self.order.prepare(&self.hierarchy, &self.state.tables);
        // One update is cheaper than composing what the followers read a node at a time.
        if !self.order.entries().is_empty() {
            self.update();
        }
        self.order.entries().len()
    }

    /// The follower at this entry of the order, if it is still there and has a pose.
    #[inline]
    fn follower_at(&self, index: usize) -> Option<Slot> {
        let slot = *self.order.entries().get(index)?;
        (slot != NONE && self.hierarchy.has_pose(slot)).then_some(slot)
    }

    fn bind_follower_sockets(&mut self) {
        let mut socketed = std::mem::take(&mut self.scratch.slots);
        socketed.extend(self.scratch.socketed.iter());
        for slot in socketed.drain(..) {
            if !(self.bind_follow_socket(slot) | self.bind_path_sockets(slot)) {
                self.scratch.socketed.remove(slot);
            }
        }
        self.scratch.slots = socketed;
    }

    /// The node has begun or ceased to follow, or follows something else.
    pub(super) fn note_new_targets(&mut self, slot: Slot) {
        self.order
            .note_new_targets(slot, &self.hierarchy, &self.state.tables);
        if self.hierarchy.is_watching() {
            self.scratch.relinked.insert(slot);
        }
    }

    /// Reports a follower that was not placed because its pose would overflow.
    #[inline]
    pub(super) fn warn_unless(&mut self, placed: bool, slot: Slot) {
        if !placed {
            self.warn(Warning::Overflow {
                node: self.hierarchy.id(slot),
            });
        }
    }

    /// Sets or removes a value that needs only checking.
    pub(super) fn set_checked<T>(
        &mut self,
        node: NodeId,
        value: Option<T>,
        validate: fn(&T) -> Result<(), Error>,
        table: fn(&mut Tables) -> &mut Table<T>,
    ) -> Result<(), Error> {
        self.check(node, value.as_ref(), validate)?;
        table(&mut self.state.tables).set(node, value);
        Ok(())
    }

    /// The slot of a living node, if the value to give it is valid.
    pub(super) fn check<T>(
        &self,
        node: NodeId,
        value: Option<&T>,
        validate: fn(&T) -> Result<(), Error>,
    ) -> Result<Slot, Error> {
        let slot = self.hierarchy.require(node)?;
        value.map_or(Ok(()), validate).map(|()| slot)
    }
}
