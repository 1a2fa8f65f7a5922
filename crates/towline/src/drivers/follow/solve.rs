//! Placing a follower.

use glam::DVec3;

use super::chase::{Chase, Jumps};
use super::memory::{Memory, ParentPose};
use super::{Follow, Follower, Follows};
use crate::hierarchy::prefetch;
use crate::math::Matrix;
use crate::runner::{Buffers, Context, Entry, Inputs, Pass, Placement, Solver, Space, Turn};
use crate::solve::Decay;
use crate::store::Slot;

#[derive(Default)]
pub(crate) struct Solution {
    /// `None` while the target has no pose.
    placement: Option<Placement>,
    /// Whether `memory` is to be kept, as it is in a step for a follower that is not rigid.
    remembers: bool,
    memory: Memory,
    jumps: Option<Box<Jumps>>,
}

impl Solver for Follows {
    type Solution = Solution;
    type Scratch = Decay;

    fn buffers(&mut self) -> &mut Buffers<Self> {
        &mut self.buffers
    }

    #[inline(always)]
    fn fetch_inputs(&self, coming: &[Entry], inputs: Inputs<'_>) {
        if let Some(slot) = coming.get(6).map(|later| later.job.slot)
            && let Some(follower) = self.followers.get(slot)
        {
            inputs.fetch_own(slot);
            inputs.fetch_world(follower.aim);
            prefetch(std::ptr::from_ref(follower).wrapping_add(8));
            self.memories
                .get(slot)
                .into_iter()
                .for_each(|memory| prefetch(memory));
        }
    }

    #[inline(always)]
    fn solve(&self, slot: Slot, inputs: Inputs<'_>, decay: &mut Decay, solution: &mut Solution) {
        let follower = self.followers.get(slot);
        let target = follower.and_then(|follower| inputs.posed(follower.aim));
        let Some((Follower { follow, .. }, target)) = follower.zip(target) else {
            return solution.placement = None;
        };
        let decay = decay.now_over(inputs.dt);
        // A second placing without time still ends the step, and the next must start from its goals.
        solution.remembers = !follow.is_rigid() && (inputs.dt > 0.0 || inputs.pass == Pass::Again);
        let last = solution
            .remembers
            .then(|| self.memories.get(slot))
            .flatten();
        let (last, mut parent) = (last.unwrap_or(&Memory::NONE), None);
        if inputs.frame(slot).is_some() {
            parent = (self.parents.get(slot)).and_then(|parent| parent.at_start(&inputs, slot));
        }
        if solution.remembers {
            solution.memory = *last;
        }
        let missed = || self.missed.get(slot);
        let mut chase = Chase::new(inputs, follow, [slot, target], missed, parent.as_ref());

        let mut position = match follow.snap_position {
            true => Some(chase.position(last, &mut solution.memory, decay)),
            false => None,
        };
        if follow.adds_velocity() && inputs.dt > 0.0 {
            position = carried_by_velocity(slot, target, inputs);
        }
        let turn = chase.turn(position, last, &mut solution.memory, decay);
        solution.placement = Some(inputs.placement(slot, position, turn, inputs.up()));
        solution.jumps = chase.into_jumps();
    }

    #[inline(always)]
    fn commit(&mut self, slot: Slot, solution: &Solution, cx: &mut Context<'_>) {
        let Some(placement) = solution.placement else {
            self.parents.discard(slot);
            return self.memories.discard(slot);
        };
        let placed = cx.space.put(slot, placement);
        if let Some(jumps) = solution.jumps.as_ref().filter(|_| placed) {
            jumps.note(slot, &mut cx.space);
        }
        if solution.remembers {
            self.memories.insert(cx.space.id(slot), solution.memory);
            if cx.space.frame(slot).is_some() && self.is_damped(slot) {
                let parent = ParentPose::now(&mut cx.space, slot);
                self.parents.set(cx.space.id(slot), parent);
            }
        }
        cx.warn_unless(placed, slot);
    }

    /// Places followers for as long as they only snap and stand alone, as most do. It gives what
    /// `solve` would, and returns how many it has placed.
    #[inline(never)]
    fn place_quickly(&self, entries: &[Entry], space: &mut Space<'_>) -> usize {
        let Some((mut lone_roots, jumps)) = space.lone_roots() else {
            return 0;
        };
        let any_jump = !jumps.is_empty();
        for (index, entry) in entries.iter().enumerate() {
            let slot = entry.job.slot;
            let Some(Follower { follow, aim }) = self.followers.get(slot) else {
                return index;
            };
            if let Some(later) = self.followers.after(slot, 4) {
                lone_roots.fetch(later.aim);
            }
            let jumped =
                any_jump && (jumps.may_have_jumped(slot) || jumps.may_have_jumped(aim.index()));
            let goal = |target: &Matrix| follow.snap_position.then(|| follow.goal_on(target));
            if jumped
                || !(follow.only_snaps() && lone_roots.pin(slot, *aim, goal, follow.snap_rotation))
            {
                return index;
            }
        }
        entries.len()
    }
}

/// Where the target's velocity, if it has one, takes the follower.
#[inline(never)]
fn carried_by_velocity(slot: Slot, target: Slot, inputs: Inputs<'_>) -> Option<DVec3> {
    let velocity = inputs.shared.velocities.get(target);
    let linear = velocity
        .filter(|_| !inputs.shared.taken.contains(target))?
        .linear();
    let frame = inputs.frame(target).map(|frame| inputs.frame_world(frame));
    Some(inputs.position(slot) + frame.map_or(linear, |frame| frame.direction(linear)) * inputs.dt)
}

/// How a follower at `position`, or where it is, should be turned.
#[inline(always)]
pub(super) fn goal_turn(
    inputs: Inputs<'_>,
    follow: &Follow,
    target: Slot,
    follower: Slot,
    position: Option<DVec3>,
) -> Turn {
    if !follow.look_at {
        return if follow.snap_rotation {
            Turn::To(inputs.reachable_rotation(follower, inputs.rotation(target)))
        } else {
            Turn::Stay
        };
    }
    let from = inputs.flat(position.unwrap_or_else(|| inputs.position(follower)));
    let to = inputs.flat(inputs.world(target).point(follow.extras().look_offset));
    // In the same place but for rounding, the direction would be noise.
    match from.distance(to) > 1e-12 * to.abs().max_element() {
        true => Turn::Along(to - from),
        false => Turn::Stay,
    }
}
