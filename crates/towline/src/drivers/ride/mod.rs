//! Carrying a follower by whatever its target has done since it last looked.
//!
//! Each look spends only what is new, so a job that is done again needs nothing taken back.

mod ancestry;

use super::follow::Follows;
use super::{Drivers, Listed};
use crate::math::{Matrix, Mirror, fit};
use crate::runner::{Context, Copying, Driver, Job, SeenJump, Space};
use crate::saved::stored;
use crate::store::{PerNode, Slot, Table, tables};
use crate::{Follow, NodeId};
use ancestry::{Ancestry, carrier};

tables! {
    pub(crate) struct Rides {
        rides: Table<Ride>,
        ancestry: Ancestry,
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Ride {
    target: NodeId,
    /// The channels that no snap decides.
    moves: bool,
    turns: bool,
    last: Option<DeckPose>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct DeckPose {
    deck: Matrix,
    rotation: glam::DQuat,
    /// The lowest ancestor of both, whose motion the rider has had already.
    shared: Option<(NodeId, Matrix)>,
    jump: Option<SeenJump>,
}

impl DeckPose {
    fn now(
        slot: Slot,
        target: NodeId,
        ancestry: &mut Ancestry,
        space: &mut Space<'_>,
    ) -> Option<Self> {
        let target = space.posed(target)?;
        let shared = carrier(slot, space).and_then(|above| ancestry.common(above, target, space));
        let look = Self {
            deck: space.world(target),
            rotation: space.rotation(target),
            shared: shared.map(|shared| (space.id(shared), space.world(shared))),
            jump: space.see(target),
        };
        look.is_finite().then_some(look)
    }

    fn is_finite(&self) -> bool {
        let shared = self.shared.and_then(|(_, world)| world.not_finite());
        self.deck.not_finite().or(shared).is_none() && self.rotation.is_finite()
    }

    /// Where the deck would be, had only `carry` been done to it.
    fn carry(&mut self, carry: &Matrix) {
        self.deck = carry.then(&self.deck);
        self.rotation = fit(carry, Mirror::NONE).pose.rotation * self.rotation;
    }
}

impl Driver for Rides {
    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.rides.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.rides.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(ride) = self.rides.get(job.slot) {
            visit(ride.target);
        }
    }

    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        let Some(ride) = self.rides.get_mut(slot) else {
            return;
        };
        let now = DeckPose::now(slot, ride.target, &mut self.ancestry, &mut cx.space);
        let both = ride.last.zip(now);
        let placed = both.is_none_or(|(last, now)| ride.carry(slot, last, &now, &mut cx.space));
        // A target that the rider carries has been moved by that, which is no motion of its own.
        ride.last = DeckPose::now(slot, ride.target, &mut self.ancestry, &mut cx.space);
        cx.warn_unless(placed, slot);
    }

    fn is_repeatable(&self, _: Job) -> bool {
        false
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        for (node, ride) in self.rides.iter_mut().filter(|_| cx.dt > 0.0) {
            // A rider without a pose has missed this step's motion.
            let last = ride.last.filter(|_| cx.space.has_pose(node.index()));
            ride.last = last.map(|last| DeckPose { jump: None, ..last });
        }
    }

    #[inline(always)]
    fn attached(&mut self, slot: Slot, cx: &mut Context<'_>) {
        self.ancestry.forget(slot);
        if !self.rides.is_empty() {
            self.note_new_parent(slot, cx);
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(
            &mut self.rides,
            &from.rides,
            |Ride { target, last, .. }, _, copying| {
                if let Some(DeckPose {
                    deck,
                    rotation,
                    shared,
                    jump,
                }) = last
                {
                    copying.move_of(*target).matrix(deck);
                    copying.move_of(*target).rotation(rotation);
                    jump.iter_mut().for_each(|seen| seen.copy(*target, copying));
                    if let Some((node, world)) = shared {
                        copying.move_of(*node).matrix(world);
                        copying.node(node);
                    }
                }
                copying.node(target);
            },
        );
    }
}

impl Ride {
    /// Returns false if the pose would overflow.
    fn carry(&self, slot: Slot, mut last: DeckPose, now: &DeckPose, space: &mut Space<'_>) -> bool {
        let both = last.shared.zip(now.shared);
        let shared = both.filter(|(last, now)| last.0 == now.0);
        if let Some(((_, before), (_, after))) = shared.filter(|(last, now)| last.1 != now.1)
            && let Some((_, undo)) = before.solid()
        {
            last.carry(&after.then(&undo.matrix(&Matrix::IDENTITY)));
        }
        let target = self.target.index();
        let shared_jump = shared.and_then(|((shared, _), _)| space.jump(shared.index()));
        let mut jump = space.jump_since(target, last.jump.as_ref());
        // One who has been teleported along with the deck is where the caller wants him.
        if last.jump.is_none()
            && shared_jump.is_none()
            && space.teleport(slot).is_some()
            && let Some(jump) = jump.take()
        {
            last.carry(&jump.matrix(&Matrix::IDENTITY));
        }
        if (last.deck, last.rotation) == (now.deck, now.rotation) {
            return true;
        }

        let here = space.position(slot);
        let turn = now.rotation * last.rotation.conjugate();
        let has_turned = last.deck.linear() != now.deck.linear();
        let there = match last.deck.inverse().filter(|_| has_turned) {
            Some(on_deck) => now.deck.point(on_deck.point(here)),
            None => now.deck.position() + turn * (here - last.deck.position()),
        };
        let rotation =
            (self.turns && now.rotation != last.rotation).then(|| turn * space.rotation(slot));
        let placed = space.place(slot, self.moves.then_some(there), rotation);
        if placed
            && self.moves
            && let Some(jump) = jump.and(space.jump(target))
        {
            let turn = if self.turns {
                jump.turn()
            } else {
                glam::DQuat::IDENTITY
            };
            let unjumped = jump.inverse().point(there);
            space.set_jump_from(slot, unjumped, turn, space.is_teleport(target));
        }
        placed
    }
}

impl Drivers {
    /// A ride is a job of its own, which comes before the snaps, but its target is the follow's.
    pub(crate) fn note_bound(&mut self, rank: u8, holder: NodeId, cx: &mut Context<'_>) {
        if rank == Follows::RANK {
            (self.ride).follow(holder.index(), self.follow.with_target(holder), cx);
        }
    }
}

impl Rides {
    /// The follower has new options, or has found its target.
    fn follow(&mut self, slot: Slot, follow: Option<(&Follow, NodeId)>, cx: &mut Context<'_>) {
        let ride = follow
            .filter(|(follow, _)| follow.ride)
            .map(|(follow, target)| {
                let same = self.rides.get(slot).filter(|ride| ride.target == target);
                Ride {
                    target,
                    moves: !follow.snap_position,
                    turns: !(follow.snap_rotation || follow.look_at),
                    last: same.map_or_else(
                        || DeckPose::now(slot, target, &mut self.ancestry, &mut cx.space),
                        |same| same.last,
                    ),
                }
            });
        if ride.is_some() || self.rides.contains(slot) {
            self.rides.set(cx.space.id(slot), ride);
            cx.outbox.relink(slot);
        }
    }

    /// A rider and its deck may have come under one ancestor, which carries both from now on.
    fn note_new_parent(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if let Some(ride) = self.rides.get_mut(slot)
            && let Some(last) = &mut ride.last
        {
            let now = DeckPose::now(slot, ride.target, &mut self.ancestry, &mut cx.space);
            last.shared = now.and_then(|now| now.shared);
        }
    }
}

stored! {
    struct StoredRides for Rides {
        "rides" => rides: Rows<StoredRide>,
        .. ancestry
    }

    struct StoredRide for Ride {
        "target" => target: NodeId,
        "moves" => moves: bool,
        "turns" => turns: bool,
        "last" => last: Option<StoredDeckPose>,
    }

    struct StoredDeckPose for DeckPose {
        "deck" => deck: v1::Matrix,
        "rotation" => rotation: glam::DQuat,
        "shared" => shared: Option<(NodeId, v1::Matrix)>,
        "jump" => jump: Option<crate::runner::StoredSeenJump>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Rides {
    const KEY: &str = "ride";
    type Form = stored::StoredRides;

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        for (node, ride) in self.rides.iter() {
            if ride.last.is_some_and(|last| !last.is_finite()) {
                let cause = "the pose of what it rides is not finite";
                return Err(crate::error::bad_state(node, cause));
            }
        }
        Ok(())
    }
}
