//! Placing a follower.

use glam::{DQuat, DVec3};

use super::memory::{Memory, Seat};
use super::{Follow, Follower, Follows, Redo};
use crate::driver::{Context, Job, Pass, Space};
use crate::math::Matrix;
use crate::solve::Decay;
use crate::store::Slot;

/// How a follower is to be turned, in the world.
#[derive(Clone, Copy)]
pub(super) enum Turn {
    Stay,
    To(DQuat),
    Along(DVec3),
}

impl Follows {
    /// Places followers for as long as they only snap and stand alone, as most do. It gives what
    /// `pursue` would, and returns how many it has placed.
    #[inline(never)]
    pub(super) fn snap_run(&self, jobs: &[Job], space: &mut Space<'_>) -> usize {
        let Some((mut settled, jumps)) = space.settled() else {
            return 0;
        };
        let any_jump = !jumps.is_empty();
        for (index, &Job { slot, .. }) in jobs.iter().enumerate() {
            let Some(Follower { follow, aim }) = self.followers.get(slot) else {
                return index;
            };
            if let Some(later) = self.followers.after(slot, 4) {
                settled.fetch(later.aim);
            }
            let jumped =
                any_jump && (jumps.may_have_jumped(slot) || jumps.may_have_jumped(aim.index()));
            let goal = |target: &Matrix| follow.snap_position.then(|| follow.goal_on(target));
            if jumped
                || !(follow.only_snaps() && settled.pin(slot, *aim, goal, follow.snap_rotation))
            {
                return index;
            }
        }
        jobs.len()
    }

    #[inline(always)]
    pub(super) fn pursue(&mut self, slot: Slot, decay: &mut Decay, cx: &mut Context<'_>) {
        let space = &mut cx.space;
        let Some(Follower { follow, aim }) = self.followers.get(slot) else {
            return;
        };
        let Some(target) = space.posed(*aim) else {
            self.seats.discard(slot);
            return self.memories.discard(slot);
        };
        if !follow.is_rigid() || space.may_have_jumped(target) || space.may_have_jumped(slot) {
            return self.pursue_with_memory(slot, target, decay, cx);
        }
        let position = follow
            .snap_position
            .then(|| follow.goal_on(&space.world(target)));
        let turn = goal_turn(space, follow, target, slot, position);
        let placed = place(space, slot, position, turn);
        cx.warn_unless(placed, slot);
    }

    /// The general case: damping, limits, an inherited velocity or a jump.
    #[inline(never)]
    fn pursue_with_memory(
        &mut self,
        slot: Slot,
        target: Slot,
        decay: &mut Decay,
        cx: &mut Context<'_>,
    ) {
        let (space, dt) = (&mut cx.space, decay.dt());
        let Some(Follower { follow, .. }) = self.followers.get(slot) else {
            return;
        };
        let node = space.id(slot);
        // A second placing without time still ends the step, and the next must start from its goals.
        let remembers = !follow.is_rigid() && (dt > 0.0 || cx.pass == Pass::Again);
        let mut spare = Memory::default();
        let memory = match remembers {
            true => self.memories.get_or_insert_with(node, Memory::default),
            false => &mut spare,
        };
        let undo =
            (remembers && dt > 0.0 && cx.pass != Pass::Final).then(|| (space.mark(slot), *memory));

        let seat = self
            .seats
            .get(slot)
            .and_then(|seat| seat.at_start(space, slot));
        let jump = space.jump_since(target, self.missed.get(slot).filter(|_| space.any_jump()));
        let mut chase =
            super::chase::Chase::new(space, follow, slot, target, jump, seat.as_ref(), dt);
        let mut position = follow
            .snap_position
            .then(|| chase.position(space, memory, decay));
        if follow.adds_velocity()
            && dt > 0.0
            && let Some(velocity) = cx.shared.velocities.get(target)
            && !cx.shared.taken.contains(target)
        {
            let linear = velocity.linear();
            let linear = space
                .frame(target)
                .map_or(linear, |frame| space.frame_world(frame).direction(linear));
            position = Some(space.position(slot) + linear * dt);
        }
        let turn = chase.turn(space, position, memory, decay);
        let placed = place(space, slot, position, turn);
        if placed {
            chase.note_jump(space);
        }

        if remembers && follow.is_damped() && space.frame(slot).is_some() {
            if undo.is_some() {
                self.earlier_seats.set(node, self.seats.get(slot).copied());
            }
            self.seats.set(node, Seat::now(space, slot));
        }
        if let Some((mut mark, memory)) = undo {
            space.seal(slot, &mut mark);
            self.redos.insert(node, Redo { mark, memory });
        }
        cx.warn_unless(placed, slot);
    }
}

#[inline(always)]
fn place(space: &mut Space<'_>, slot: Slot, position: Option<DVec3>, turn: Turn) -> bool {
    match turn {
        Turn::Stay => space.place(slot, position, None),
        Turn::To(rotation) => space.place(slot, position, Some(rotation)),
        Turn::Along(nose) => space.place_facing(slot, position, nose),
    }
}

/// How a follower at `position`, or where it is, should be turned.
#[inline(always)]
pub(super) fn goal_turn(
    space: &mut Space<'_>,
    follow: &Follow,
    target: Slot,
    follower: Slot,
    position: Option<DVec3>,
) -> Turn {
    if !follow.look_at {
        return if follow.snap_rotation {
            Turn::To(space.rotation(target))
        } else {
            Turn::Stay
        };
    }
    let from = position.unwrap_or_else(|| space.position(follower));
    gaze_at(follow, &space.world(target), from)
}

#[inline(always)]
pub(super) fn gaze_at(follow: &Follow, target: &Matrix, from: DVec3) -> Turn {
    let to = target.point(follow.extras().look_offset);
    // In the same place but for rounding, the direction would be noise.
    match from.distance(to) > 1e-12 * to.abs().max_element() {
        true => Turn::Along(to - from),
        false => Turn::Stay,
    }
}
