//! Followers that are roots, worked out many at a time.

use glam::{DQuat, DVec3};

use super::chase::Chase;
use super::memory::Memory;
use super::pursuit::{Turn, gaze_at};
use super::{Follower, Follows, Redo};
use crate::driver::{Batched, Context, Pass, Room, Space, View};
use crate::hierarchy::prefetch;
use crate::solve::Decay;
use crate::store::Slot;

#[derive(Debug)]
pub(crate) struct Plan {
    position: Option<DVec3>,
    rotation: Option<DQuat>,
    /// For a follower that is not rigid.
    memory: Option<Memory>,
}

impl Batched for Follows {
    type Plan = Plan;
    type Desk = Decay;

    fn room(&mut self) -> &mut Room<Plan, Decay> {
        &mut self.room
    }

    #[inline(always)]
    fn fetch(&self, slot: Slot, space: &Space<'_>) {
        if let Some(Follower { aim, .. }) = self.followers.get(slot) {
            space.fetch_world(*aim);
            self.followers
                .after(slot, 8)
                .into_iter()
                .for_each(|later| prefetch(later));
            self.memories
                .get(slot)
                .into_iter()
                .for_each(|memory| prefetch(memory));
            prefetch(self.followers.address(aim.index()));
        }
    }

    #[inline(always)]
    fn plan(&self, slot: Slot, view: View<'_, '_>, decay: &mut Decay) -> Option<Plan> {
        let (space, Follower { follow, aim }) = (view.space, self.followers.get(slot)?);
        let target = space
            .posed(*aim)
            .filter(|&target| !self.followers.contains(target))?;
        let (world, extras, own) = (
            space.calm_world(target)?,
            follow.extras(),
            space.local(slot),
        );
        let mut memory = None;
        if !follow.is_rigid() {
            let is_usual = view.dt > 0.0 && !follow.adds_velocity();
            memory = Some(*self.memories.get(slot).filter(|_| is_usual)?);
        }

        let mut position = follow.snap_position.then(|| follow.goal_on(&world));
        if let (Some(memory), Some(goal)) = (&mut memory, &mut position)
            && !extras.moves_rigidly()
        {
            let before = memory.note_position(*goal).unwrap_or(*goal);
            *goal = extras.approach(
                own.position,
                own.position,
                before,
                *goal,
                decay.now_over(view.dt),
            );
        }

        let mut turn = match (follow.look_at, follow.snap_rotation) {
            (true, _) => gaze_at(follow, &world, position.unwrap_or(own.position)),
            (false, true) => Turn::To(space.calm_rotation(target)),
            (false, false) => Turn::Stay,
        };
        if let Some(memory) = memory.as_mut().filter(|_| !extras.turns_rigidly()) {
            let (before, decay) = (*memory, decay.now_over(view.dt));
            memory.note_turn(turn);
            match &mut turn {
                Turn::Stay => {}
                Turn::To(goal) => {
                    let from = space.calm_rotation(slot);
                    *goal = extras.turn(from, from, before.rotation.unwrap_or(*goal), *goal, decay);
                }
                Turn::Along(goal) => {
                    let (chase, axes) = (
                        Chase::calm(follow, slot, target),
                        space.local_nose_and_top(slot),
                    );
                    *goal = chase.ease_gaze(space, axes, before.gaze, *goal, None, decay);
                }
            }
        }
        let rotation = match turn {
            Turn::Stay => None,
            Turn::To(rotation) => Some(rotation),
            Turn::Along(nose) => Some(space.facing(slot, nose, space.up())),
        };
        Some(Plan {
            position,
            rotation,
            memory,
        })
    }

    #[inline(always)]
    fn commit(&mut self, slot: Slot, plan: &Plan, cx: &mut Context<'_>) {
        let kept = plan.memory.as_ref().zip(self.memories.get_mut(slot));
        let mark = (kept.is_some() && cx.pass != Pass::Final).then(|| cx.space.mark(slot));
        let placed = cx.space.place(slot, plan.position, plan.rotation);
        if let Some((new, memory)) = kept {
            if let Some(mut mark) = mark {
                cx.space.seal(slot, &mut mark);
                self.redos.insert(
                    cx.space.id(slot),
                    Redo {
                        mark,
                        memory: *memory,
                    },
                );
            }
            *memory = *new;
        }
        cx.warn_unless(placed, slot);
    }

    #[inline(never)]
    fn place_alone(&mut self, slot: Slot, decay: &mut Decay, cx: &mut Context<'_>) {
        self.pursue(slot, decay, cx);
    }
}
