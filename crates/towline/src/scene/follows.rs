use std::ops::Range;

use glam::{DQuat, DVec3};

use super::Scene;
use crate::follow::{Decay, Follower, Memory};
use crate::hierarchy::{Hierarchy, Link};
use crate::math::Matrix;
use crate::store::Slot;
use crate::{Axes, Error, Follow, NodeId, Pose};

/// What it takes to run a follow again from where the step found it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Redo {
    before: Pose,
    after: Pose,
    memory: Memory,
    jump: DVec3,
}

/// # Follow
impl Scene {
    /// Makes the node follow another from the next step on. A damped follower takes the target to
    /// move from where it is now. Setting the same follow again changes nothing.
    pub fn set_follow(
        &mut self,
        node: NodeId,
        follow: impl Into<Option<Follow>>,
    ) -> Result<(), Error> {
        let follow = follow.into();
        let slot = self.check(node, follow.as_ref(), Follow::validate)?;
        if self.follow(node) == follow.as_ref() {
            return Ok(());
        }
        let last = self
            .state
            .tables
            .followers
            .nodes()
            .last()
            .and_then(|&last| self.follow(last));
        let follow = follow.map(|follow| follow.sharing_extras(last));
        let target = follow
            .as_ref()
            .filter(|follow| follow.extras().socket.is_none());
        let aim = target.map_or(NodeId::DANGLING, Follow::target);
        self.state
            .tables
            .followers
            .set(node, follow.map(|follow| Follower { follow, aim }));
        self.scratch.redos.remove(slot);
        self.take_aim(slot, aim);
        if self.bind_follow_socket(slot) {
            self.scratch.socketed.insert(slot);
        }
        Ok(())
    }

    /// The node's follow.
    pub fn follow(&self, node: NodeId) -> Option<&Follow> {
        self.state
            .tables
            .followers
            .of(node)
            .map(|follower| &follower.follow)
    }

    /// Finds a follow's socket, also anew if it has died. Returns whether the follow names one.
    pub(super) fn bind_follow_socket(&mut self, slot: Slot) -> bool {
        let Some(Follower { follow, aim }) = self.state.tables.followers.get(slot) else {
            return false;
        };
        let Some(name) = &follow.extras().socket else {
            return false;
        };
        if !self.contains(*aim)
            && let Some(socket) = self.find_socket(follow.target, name)
        {
            self.take_aim(slot, socket);
        }
        true
    }

    fn take_aim(&mut self, slot: Slot, aim: NodeId) {
        let (axes, up) = (self.axes_of(slot), self.state.axes.up());
        let (hierarchy, tables) = (&mut self.hierarchy, &mut self.state.tables);
        let mut memory = None;
        if let Some(follower) = tables.followers.get_mut(slot) {
            follower.aim = aim;
            let follow = &follower.follow;
            memory = hierarchy
                .posed(aim)
                .filter(|&target| !follow.is_rigid() || tables.jumps.contains(target))
                .map(|target| Memory {
                    position: Some(goal_position(hierarchy, follow, target))
                        .filter(|goal| goal.is_finite()),
                    rotation: goal_rotation(hierarchy, follow, target, slot, None, || (axes, up))
                        .filter(|goal| goal.is_finite()),
                    missed_jump: tables.jumps.contains(target),
                });
        }
        tables.memories.set(hierarchy.id(slot), memory);
        self.note_new_targets(slot);
    }

    /// Places followers from these entries of the order, for as long as they only snap and stand
    /// alone, as most do. It gives what `pursue` would, and returns the entry at which it stopped.
    #[inline(never)]
    pub(super) fn snap_run(&mut self, run: Range<usize>) -> usize {
        let (tables, entries) = (&self.state.tables, self.order.entries());
        let Some(mut hierarchy) = self.hierarchy.settled().filter(|_| tables.jumps.is_empty())
        else {
            return run.start;
        };
        for (index, &slot) in run.clone().zip(&entries[run.clone()]) {
            let Some(Follower { follow, aim }) = tables.followers.get(slot) else {
                return index;
            };
            if let Some(later) = tables.followers.after(slot, 4) {
                hierarchy.fetch(later.aim);
            }
            let goal = |target: &Matrix| follow.snap_position.then(|| follow.goal_on(target));
            let placed = follow.only_snaps()
                && !tables.carriages.contains(slot)
                && !tables.flights.contains(slot)
                && hierarchy.pin(slot, *aim, goal, follow.snap_rotation);
            if !placed {
                return index;
            }
        }
        run.end
    }

    /// Applies the node's follow, if it has one.
    #[inline(always)]
    pub(super) fn pursue(&mut self, slot: Slot, decay: &mut Decay) {
        let (hierarchy, tables) = (&mut self.hierarchy, &mut self.state.tables);
        let Some(Follower { follow, aim }) = tables.followers.get(slot) else {
            return;
        };
        let Some(target) = hierarchy.posed(*aim) else {
            tables.memories.remove(slot);
            return;
        };
        if !follow.is_rigid() || tables.jumps.contains(target) {
            return self.pursue_with_memory(slot, target, decay);
        }
        let position = follow
            .snap_position
            .then(|| goal_position(hierarchy, follow, target));
        let axes = || {
            (
                *tables.axes.get(slot).unwrap_or(&self.state.axes),
                self.state.axes.up(),
            )
        };
        let rotation = goal_rotation(hierarchy, follow, target, slot, position, axes);
        let placed = hierarchy.place_follower(slot, position, rotation);
        self.warn_unless(placed, slot);
    }

    /// The general case: damping, limits, an inherited velocity or a teleport.
    #[inline(never)]
    fn pursue_with_memory(&mut self, slot: Slot, target: Slot, decay: &mut Decay) {
        let (hierarchy, tables, dt) = (&mut self.hierarchy, &mut self.state.tables, decay.dt());
        let Some(Follower { follow, .. }) = tables.followers.get(slot) else {
            return;
        };
        let (extras, node) = (follow.extras(), hierarchy.id(slot));
        let memory = tables.memories.get_or_insert_with(node, Memory::default);
        let may_repeat = dt > 0.0 && !(tables.handlers.is_empty() && tables.jumps.is_empty());
        let undo = may_repeat.then(|| (*hierarchy.local(slot), *memory));

        let (mut position, mut jump) = (None, DVec3::ZERO);
        if follow.snap_position {
            let mut target_jump = DVec3::ZERO;
            if dt > 0.0
                && let Some(&jumped) = tables.jumps.get(target).filter(|_| !memory.missed_jump)
            {
                target_jump = jumped;
                jump = jumped - tables.jumps.get(slot).copied().unwrap_or_default();
            }
            let goal = goal_position(hierarchy, follow, target);
            position = Some(goal);
            if !extras.moves_rigidly() {
                let before = memory.position.map_or(goal, |before| before + target_jump);
                position = Some(extras.approach(
                    hierarchy.fresh_position(slot) + jump,
                    before,
                    goal,
                    decay,
                ));
                if dt > 0.0 {
                    memory.position = goal.is_finite().then_some(goal);
                }
            }
        } else if follow.inherit_velocity
            && let Some(velocity) = tables
                .velocities
                .get(target)
                .filter(|_| dt > 0.0 && !tables.carriages.contains(target))
        {
            let linear = velocity.linear();
            let linear = hierarchy
                .frame(target)
                .map_or(linear, |parent| hierarchy.refresh(parent).direction(linear));
            position = Some(hierarchy.fresh_position(slot) + linear * dt);
        }

        let axes = || {
            (
                *tables.axes.get(slot).unwrap_or(&self.state.axes),
                self.state.axes.up(),
            )
        };
        let mut rotation = goal_rotation(hierarchy, follow, target, slot, position, axes);
        if let Some(goal) = rotation.filter(|_| !extras.turns_rigidly()) {
            rotation = Some(extras.turn(
                hierarchy.fresh_rotation(slot),
                memory.rotation.unwrap_or(goal),
                goal,
                decay,
            ));
            if dt > 0.0 {
                memory.rotation = goal.is_finite().then_some(goal);
            }
        }

        let placed = hierarchy.place_follower(slot, position, rotation);
        if let Some((before, memory)) = undo {
            let after = *hierarchy.local(slot);
            self.scratch.redos.insert(
                node,
                Redo {
                    before,
                    after,
                    memory,
                    jump,
                },
            );
        }
        self.warn_unless(placed, slot);
        self.add_jump(slot, jump);
    }

    /// Forgets the teleports that followers have now seen.
    pub(super) fn forget_jumps(&mut self) {
        let tables = &mut self.state.tables;
        if !tables.jumps.is_empty() {
            tables.jumps.clear();
            tables
                .memories
                .iter_mut()
                .for_each(|(_, memory)| memory.missed_jump = false);
        }
    }

    /// Takes back this step's follow, and says whether it can run again with the step's time. It
    /// cannot if a handler has moved the follower since.
    pub(super) fn undo_pursuit(&mut self, slot: Slot) -> bool {
        let Some(follower) = self.state.tables.followers.get(slot) else {
            return false;
        };
        let redo = self
            .scratch
            .redos
            .remove(slot)
            .filter(|redo| redo.after == *self.hierarchy.local(slot));
        let Some(redo) = redo.filter(|_| self.hierarchy.posed(follower.aim).is_some()) else {
            return follower.follow.is_rigid();
        };
        self.state
            .tables
            .memories
            .insert(self.hierarchy.id(slot), redo.memory);
        self.hierarchy.set_local(slot, &redo.before);
        self.add_jump(slot, -redo.jump);
        true
    }

    /// Tells whatever tracks a node, or any below it, that it has been teleported.
    #[inline]
    pub(super) fn add_jump(&mut self, root: Slot, jump: DVec3) {
        if jump != DVec3::ZERO {
            self.spread_jump(root, jump);
        }
    }

    #[cold]
    fn spread_jump(&mut self, root: Slot, jump: DVec3) {
        let (hierarchy, tables, stack) = (
            &self.hierarchy,
            &mut self.state.tables,
            &mut self.scratch.stack,
        );
        let add = |sum: &mut DVec3| {
            *sum = Some(*sum + jump)
                .filter(|sum| sum.is_finite())
                .unwrap_or(*sum)
        };
        stack.push(root);
        while let Some(slot) = stack.pop() {
            stack.extend(
                hierarchy
                    .links(Link::Parent)
                    .children(slot)
                    .filter(|&child| hierarchy.frame(child).is_some()),
            );
            self.scratch.jumping.insert(slot);
            add(tables
                .jumps
                .get_or_insert_with(hierarchy.id(slot), DVec3::default));
            tables
                .recorders
                .get_mut(slot)
                .into_iter()
                .for_each(|recorder| add(&mut recorder.jump));
            tables
                .helmsmen
                .get_mut(slot)
                .into_iter()
                .flat_map(|helmsman| &mut helmsman.position)
                .for_each(add);
        }
    }
}

#[inline(always)]
fn goal_position(hierarchy: &mut Hierarchy, follow: &Follow, target: Slot) -> DVec3 {
    follow.goal_on(&hierarchy.refresh(target))
}

/// The rotation that a follower at `position`, or where it is, should have.
#[inline(always)]
fn goal_rotation(
    hierarchy: &mut Hierarchy,
    follow: &Follow,
    target: Slot,
    follower: Slot,
    position: Option<DVec3>,
    axes_and_up: impl FnOnce() -> (Axes, DVec3),
) -> Option<DQuat> {
    if !follow.look_at {
        return follow
            .snap_rotation
            .then(|| hierarchy.fresh_rotation(target));
    }
    let (axes, up) = axes_and_up();
    let to = hierarchy.refresh(target).point(follow.extras().look_offset);
    Some(look_rotation(
        hierarchy.fresh_pose(follower),
        position,
        to,
        axes,
        up,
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
