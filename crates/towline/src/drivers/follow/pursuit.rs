//! Placing a follower.

use glam::{DQuat, DVec3};

use super::{Follow, Follower, Follows, Memory, Redo};
use crate::driver::{Context, Job, Pass, Space};
use crate::math::Matrix;
use crate::solve::Decay;
use crate::store::Slot;
use crate::{Axes, NodeId, Pose};

impl Follows {
    pub(super) fn take_aim(&mut self, slot: Slot, aim: NodeId, cx: &mut Context<'_>) {
        let (space, mut memory) = (&mut cx.space, None);
        if let Some(follower) = self.followers.get_mut(slot) {
            follower.aim = aim;
            let follow = &follower.follow;
            memory = space
                .posed(aim)
                .filter(|&target| !follow.is_rigid() || space.jump(target).is_some())
                .map(|target| Memory {
                    position: Some(follow.goal_on(&space.world(target)))
                        .filter(|goal| goal.is_finite()),
                    rotation: goal_rotation(space, follow, target, slot, None)
                        .filter(|goal| goal.is_finite()),
                    missed_jump: space.jump(target).is_some(),
                });
        }
        self.memories.set(space.id(slot), memory);
        cx.outbox.relink(slot);
    }

    /// Places followers for as long as they only snap and stand alone, as most do. It gives what
    /// `pursue` would, and returns how many it has placed.
    #[inline(never)]
    pub(super) fn snap_run(&self, jobs: &[Job], space: &mut Space<'_>) -> usize {
        let Some(mut settled) = space.settled() else {
            return 0;
        };
        for (index, &Job { slot, .. }) in jobs.iter().enumerate() {
            let Some(Follower { follow, aim }) = self.followers.get(slot) else {
                return index;
            };
            if let Some(later) = self.followers.after(slot, 4) {
                settled.fetch(later.aim);
            }
            let goal = |target: &Matrix| follow.snap_position.then(|| follow.goal_on(target));
            if !(follow.only_snaps() && settled.pin(slot, *aim, goal, follow.snap_rotation)) {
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
            return self.memories.discard(slot);
        };
        if !follow.is_rigid() || space.jump(target).is_some() {
            return self.pursue_with_memory(slot, target, decay, cx);
        }
        let position = follow
            .snap_position
            .then(|| follow.goal_on(&space.world(target)));
        let rotation = goal_rotation(space, follow, target, slot, position);
        let placed = space.place(slot, position, rotation);
        cx.warn_unless(placed, slot);
    }

    /// The general case: damping, limits, an inherited velocity or a teleport.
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
        let (extras, node) = (follow.extras(), space.id(slot));
        let memory = self.memories.get_or_insert_with(node, Memory::default);
        let undo = (dt > 0.0 && cx.pass != Pass::Final).then(|| (space.mark(slot), *memory));
        let (mut position, mut jump) = (None, DVec3::ZERO);
        if follow.snap_position {
            let mut target_jump = DVec3::ZERO;
            if dt > 0.0
                && let Some(jumped) = space.jump(target).filter(|_| !memory.missed_jump)
            {
                target_jump = jumped;
                jump = jumped - space.jump(slot).unwrap_or_default();
            }
            let goal = follow.goal_on(&space.world(target));
            position = Some(goal);
            if !extras.moves_rigidly() {
                let before = memory.position.map_or(goal, |before| before + target_jump);
                position = Some(extras.approach(space.position(slot) + jump, before, goal, decay));
                if dt > 0.0 {
                    memory.position = goal.is_finite().then_some(goal);
                }
            }
        } else if follow.inherit_velocity
            && let Some(velocity) = cx
                .shared
                .velocities
                .get(target)
                .filter(|_| dt > 0.0 && !cx.shared.taken.contains(target))
        {
            let linear = velocity.linear();
            let linear = space
                .frame(target)
                .map_or(linear, |parent| space.world(parent).direction(linear));
            position = Some(space.position(slot) + linear * dt);
        }
        let mut rotation = goal_rotation(space, follow, target, slot, position);
        if let Some(goal) = rotation.filter(|_| !extras.turns_rigidly()) {
            rotation = Some(extras.turn(
                space.rotation(slot),
                memory.rotation.unwrap_or(goal),
                goal,
                decay,
            ));
            if dt > 0.0 {
                memory.rotation = goal.is_finite().then_some(goal);
            }
        }
        let placed = space.place(slot, position, rotation);
        if let Some((mark, memory)) = undo {
            let mark = space.seal(slot, mark);
            self.redos.insert(node, Redo { mark, memory, jump });
        }
        cx.warn_unless(placed, slot);
        cx.add_jump(slot, jump);
    }
}

/// The rotation that a follower at `position`, or where it is, should have.
#[inline(always)]
fn goal_rotation(
    space: &mut Space<'_>,
    follow: &Follow,
    target: Slot,
    follower: Slot,
    position: Option<DVec3>,
) -> Option<DQuat> {
    if !follow.look_at {
        return follow.snap_rotation.then(|| space.rotation(target));
    }
    let to = space.world(target).point(follow.extras().look_offset);
    Some(look_rotation(
        space.pose(follower),
        position,
        to,
        space.axes_of(follower),
        space.up(),
    ))
}

#[inline(never)]
fn look_rotation(
    current: Pose,
    position: Option<DVec3>,
    to: DVec3,
    axes: Axes,
    up: DVec3,
) -> DQuat {
    let from = position.unwrap_or(current.position);
    // In the same place but for rounding, the direction would be noise.
    let apart = from.distance(to) > 1e-12 * to.abs().max_element();
    if apart {
        axes.look(to - from, up, current.rotation)
    } else {
        current.rotation
    }
}
