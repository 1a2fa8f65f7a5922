//! One-way attachment.

mod chase;
#[cfg(feature = "serde")]
mod forms;
mod memory;
mod options;
mod solve;

#[cfg(feature = "serde")]
pub(crate) use forms::StoredFollower;
#[cfg(feature = "serde")]
pub(crate) use memory::stored::{StoredMemory, StoredParentPose};
pub use options::{Follow, FollowExtras};

use super::Listed;
use crate::runner::{
    Buffers, Context, Copying, Driver, Entry, Hold, Job, Name, SeenJump, Space, solve_all,
};
use crate::saved::stored;
use crate::store::{Scratch, Slot, Table, tables};
use crate::{Error, NodeId, Scene};
use memory::{Memory, ParentPose};
use options::Follower;

tables! {
    pub(crate) struct Follows {
        followers: Table<Follower>,
        memories: Table<Memory>,
        parents: Table<ParentPose>,
        /// The memories and the parents at their checkpoints.
        earlier_memories: Table<Memory>,
        earlier_parents: Table<ParentPose>,
        /// The jumps that targets had made before their links were.
        missed: Table<SeenJump>,
        buffers: Scratch<Buffers<Follows>>,
    }
}

impl Driver for Follows {
    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        if let Some((follow, node)) = self.with_target(holder)
            && let Some(name) = &follow.extras().socket
        {
            let model = follow.target;
            visit(Name { model, name, node });
        }
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        self.begin(holder.index(), found[0], cx);
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.followers.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.followers.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(follower) = self.followers.get(job.slot) {
            visit(follower.aim);
        }
    }

    fn hold(&self, job: Job) -> Option<Hold> {
        let Follower { follow, aim } = self.followers.get(job.slot)?;
        Some(Hold {
            target: *aim,
            position: follow.holds_position(),
            rotation: follow.snap_rotation || follow.look_at,
        })
    }

    #[inline(always)]
    fn checkpoint(&mut self, Job { slot, .. }: Job, space: &Space<'_>) -> bool {
        let has_memory = self.has_memory(slot, space);
        if has_memory {
            let (node, memory) = (space.id(slot), self.memories.get(slot).copied());
            self.earlier_memories
                .insert(node, memory.unwrap_or_default());
            if space.frame(slot).is_some() {
                self.earlier_parents
                    .set(node, self.parents.get(slot).copied());
            }
        }
        has_memory
    }

    fn place_all(&mut self, entries: &[Entry], cx: &mut Context<'_>) {
        solve_all(self, entries, cx);
    }

    fn rewind(&mut self, Job { slot, .. }: Job, space: &Space<'_>) -> bool {
        let memory = self.earlier_memories.remove(slot);
        let Some(memory) = memory.filter(|_| self.has_memory(slot, space)) else {
            return false;
        };
        self.memories.insert(space.id(slot), memory);
        if space.frame(slot).is_some() {
            self.parents
                .set(space.id(slot), self.earlier_parents.remove(slot));
        }
        true
    }

    fn is_repeatable(&self, job: Job) -> bool {
        (self.followers.get(job.slot)).is_some_and(|follower| follower.follow.is_rigid())
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.earlier_memories.clear();
        self.earlier_parents.clear();
        if cx.dt > 0.0 {
            self.missed.clear();
        }
    }

    #[inline(always)]
    fn attached(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if !self.followers.is_empty() && self.followers.contains(slot) {
            self.note_parent(slot, cx);
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        let follower = |node| from.followers.of(node);
        for (to, from) in [
            (&mut self.memories, &from.memories),
            (&mut self.earlier_memories, &from.earlier_memories),
        ] {
            copying.rows(to, from, |memory, node, copying| {
                follower(node)
                    .into_iter()
                    .for_each(|follower| memory.copy(follower, copying))
            });
        }
        for (to, from) in [
            (&mut self.parents, &from.parents),
            (&mut self.earlier_parents, &from.earlier_parents),
        ] {
            copying.rows(to, from, |parent, _, copying| parent.copy(copying));
        }
        copying.rows(&mut self.missed, &from.missed, |seen, node, copying| {
            seen.copy(follower(node).map(|follower| follower.aim), copying)
        });
        copying.rows(
            &mut self.followers,
            &from.followers,
            |follower, _, copying| {
                let world_offset = follower.copied_world_offset(copying);
                if world_offset != follower.follow.world_offset {
                    follower.follow.world_offset = world_offset;
                }
                let Follower { follow, .. } = follower;
                if let Some(name) = follow
                    .socket
                    .as_ref()
                    .and_then(|name| copying.socket(follow.target, name))
                {
                    follow.socket = Some(name);
                }
                copying.node(&mut follow.target);
                copying.node(&mut follower.aim);
            },
        );
    }
}

impl Follows {
    /// The node's follow, and the target or socket that it has found.
    pub(super) fn with_target(&self, node: NodeId) -> Option<(&Follow, NodeId)> {
        (self.followers.of(node)).map(|follower| (&follower.follow, follower.aim))
    }

    /// Whether the follower goes on from the last step, and has a target to go on to.
    #[inline(always)]
    fn has_memory(&self, slot: Slot, space: &Space<'_>) -> bool {
        self.followers.get(slot).is_some_and(|follower| {
            !follower.follow.is_rigid() && space.posed(follower.aim).is_some()
        })
    }

    fn is_damped(&self, slot: Slot) -> bool {
        (self.followers.get(slot)).is_some_and(|follower| follower.follow.is_damped())
    }

    /// The motion of `aim` counts from where it is now.
    fn begin(&mut self, slot: Slot, aim: NodeId, cx: &mut Context<'_>) {
        let (node, target) = (cx.space.id(slot), cx.space.posed(aim));
        let mut memory = None;
        if let Some(follower) = self.followers.get_mut(slot) {
            follower.aim = aim;
            let target = target.filter(|_| !follower.follow.is_rigid());
            memory = target.map(|target| {
                cx.space.refresh(aim);
                cx.space.refresh_above(slot);
                Memory::now(cx.inputs(), &follower.follow, target, slot)
            });
        }
        self.memories.set(node, memory);
        self.missed
            .set(node, target.and_then(|target| cx.space.see(target)));
        self.note_parent(slot, cx);
        cx.outbox.relink(slot);
    }

    /// From here on, the parent's motion carries the follower.
    fn note_parent(&mut self, slot: Slot, cx: &mut Context<'_>) {
        let parent = self
            .is_damped(slot)
            .then(|| ParentPose::before_any_teleport(&mut cx.space, slot));
        self.parents.set(cx.space.id(slot), parent.flatten());
        self.earlier_memories.discard(slot);
    }
}

stored! {
    struct StoredFollows for Follows {
        "followers" => followers: Rows<StoredFollower>,
        "memories" => memories: Rows<StoredMemory>,
        "seats" => parents: Rows<StoredParentPose>,
        "earlier_seats" => earlier_parents: Rows<StoredParentPose>,
        "missed" => missed: Rows<crate::runner::StoredSeenJump>,
        "redos" => earlier_memories: Rows<memory::StoredCheckpoint>,
        .. buffers
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Follows {
    const KEY: &str = "follow";
    type Form = stored::StoredFollows;

    fn swap_journal(form: &mut Self::Form, part: &mut crate::runner::JournalPart) {
        for (node, checkpoint) in &mut form.earlier_memories {
            std::mem::swap(&mut checkpoint.undo, part.own_write(*node));
        }
    }

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> Result<(), Error> {
        use crate::error::each;
        each(&self.followers, |follower| follower.follow.validate())?;
        each(&self.memories, Memory::validate)?;
        each(&self.earlier_memories, Memory::validate)
    }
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
        self.edit(|own: &mut Follows, cx| {
            let last = own.followers.nodes().last();
            let last = last.and_then(|&last| own.followers.of(last));
            let follow = follow.map(|follow| follow.sharing_extras(last.map(|last| &last.follow)));
            let target = (follow.as_ref()).filter(|follow| follow.extras().socket.is_none());
            let aim = target.map_or(NodeId::DANGLING, Follow::target);
            own.followers
                .set(node, follow.map(|follow| Follower { follow, aim }));
            own.begin(slot, aim, cx);
        });
        self.bind_names::<Follows>(node);
        self.edit_drivers(|drivers, cx| drivers.note_bound(Follows::RANK, node, cx));
        Ok(())
    }

    /// The node's follow.
    pub fn follow(&self, node: NodeId) -> Option<&Follow> {
        Some(&self.state_of::<Follows>().followers.of(node)?.follow)
    }
}
