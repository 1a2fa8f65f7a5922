//! One-way attachment.

mod batch;
mod chase;
#[cfg(feature = "serde")]
mod forms;
mod memory;
mod options;
mod pursuit;

#[cfg(feature = "serde")]
pub(crate) use forms::StoredFollower;
#[cfg(feature = "serde")]
pub(crate) use memory::stored::{StoredMemory, StoredSeat};
pub use options::Follow;

use crate::driver::{Batched, Context, Driver, Hold, Job, Mark, Room, Seen};
use crate::drivers::ride::Rides;
use crate::saved::stored;
use crate::solve::Decay;
use crate::store::{Scratch, Slot, Table, tables};
use crate::{Error, NodeId, Scene};
use memory::{Memory, Seat};
use options::Follower;

tables! {
    pub(crate) struct Follows {
        followers: Table<Follower>,
        memories: Table<Memory>,
        /// The followers that name a socket.
        socketed: Table<()>,
        redos: Table<Redo>,
        seats: Table<Seat>,
        /// The seats that go with the redos.
        earlier_seats: Table<Seat>,
        /// The jumps that targets had made before their links were.
        missed: Table<Seen>,
        room: Scratch<Room<batch::Plan, Decay>>,
    }
}

/// What it takes to run a follow again from where the step found it.
#[derive(Debug, Clone)]
pub(crate) struct Redo {
    mark: Mark,
    memory: Memory,
}

impl Driver for Follows {
    fn prepare(scene: &mut Scene) {
        for row in 0..scene.state_of::<Self>().socketed.len() {
            scene.bind_follow_socket(scene.state_of::<Self>().socketed.nodes()[row]);
        }
    }

    fn anchors(&self) -> impl Iterator<Item = &NodeId> {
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

    fn place_all(&mut self, mut jobs: &[Job], cx: &mut Context<'_>) {
        let mut decay = Decay::over(cx.dt);
        while let Some(first) = jobs.first() {
            if self
                .followers
                .get(first.slot)
                .is_some_and(|follower| follower.follow.only_snaps())
            {
                jobs = &jobs[self.snap_run(jobs, &mut cx.space)..];
            }
            jobs = &jobs[self.place_batch(jobs, &mut decay, cx)..];
        }
    }

    fn take_back(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) -> bool {
        let Some(follower) = self.followers.get(slot) else {
            return false;
        };
        let redo = self
            .redos
            .remove(slot)
            .filter(|redo| cx.space.is_untouched(slot, &redo.mark));
        let Some(redo) = redo.filter(|_| cx.space.posed(follower.aim).is_some()) else {
            return follower.follow.is_rigid();
        };
        self.memories.insert(cx.space.id(slot), redo.memory);
        cx.space.take_back(slot, &redo.mark);
        if cx.space.frame(slot).is_some() {
            self.seats
                .set(cx.space.id(slot), self.earlier_seats.remove(slot));
        }
        true
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.redos.clear();
        self.earlier_seats.clear();
        if cx.dt > 0.0 {
            self.missed.clear();
        }
    }

    #[inline(always)]
    fn attached(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if !self.followers.is_empty() && self.followers.contains(slot) {
            self.take_seat(slot, cx);
        }
    }
}

impl Follows {
    fn take_aim(&mut self, slot: Slot, aim: NodeId, cx: &mut Context<'_>) {
        let (node, target) = (cx.space.id(slot), cx.space.posed(aim));
        let mut memory = None;
        if let Some(follower) = self.followers.get_mut(slot) {
            follower.aim = aim;
            let target = target.filter(|_| !follower.follow.is_rigid());
            memory =
                target.map(|target| Memory::now(&mut cx.space, &follower.follow, target, slot));
        }
        self.memories.set(node, memory);
        self.missed
            .set(node, target.and_then(|target| cx.space.see(target)));
        self.take_seat(slot, cx);
        cx.outbox.relink(slot);
    }

    /// From here on, the parent's motion carries the follower.
    fn take_seat(&mut self, slot: Slot, cx: &mut Context<'_>) {
        let is_damped = self
            .followers
            .get(slot)
            .is_some_and(|follower| follower.follow.is_damped());
        let seat = is_damped.then(|| Seat::before_any_cut(&mut cx.space, slot));
        self.seats.set(cx.space.id(slot), seat.flatten());
        self.redos.discard(slot);
    }
}

stored! {
    struct StoredFollows for Follows {
        "followers" => followers: Rows<StoredFollower>,
        "memories" => memories: Rows<StoredMemory>,
        "seats" => seats: Rows<StoredSeat>,
        "earlier_seats" => earlier_seats: Rows<StoredSeat>,
        "missed" => missed: Rows<crate::driver::StoredSeen>,
        "redos" => redos: Rows<StoredRedo>,
        .. socketed, room
    }

    struct StoredRedo for Redo {
        "mark" => mark: crate::driver::StoredMark,
        "memory" => memory: StoredMemory,
    }
}

#[cfg(feature = "serde")]
impl crate::driver::Saved for Follows {
    const KEY: &str = "follow";
    type Form = stored::StoredFollows;

    fn check(&mut self, _: &mut crate::driver::Loading<'_>) -> Result<(), Error> {
        use crate::error::each;
        for (node, follower) in self.followers.iter() {
            self.socketed
                .set(node, follower.follow.extras().socket.as_ref().map(drop));
        }
        each(&self.followers, |follower| follower.follow.validate())?;
        each(&self.memories, Memory::validate)?;
        each(&self.redos, |redo| redo.memory.validate())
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
            let last = own
                .followers
                .nodes()
                .last()
                .and_then(|&last| own.followers.of(last));
            let follow = follow.map(|follow| follow.sharing_extras(last.map(|last| &last.follow)));
            let socket = follow
                .as_ref()
                .and_then(|follow| follow.extras().socket.as_ref());
            own.socketed.set(node, socket.map(drop));
            let target = follow.as_ref().filter(|_| socket.is_none());
            let aim = target.map_or(NodeId::DANGLING, Follow::target);
            own.followers
                .set(node, follow.map(|follow| Follower { follow, aim }));

            own.take_aim(slot, aim, cx);
        });
        self.bind_follow_socket(node);
        self.note_follow(node);
        Ok(())
    }

    /// The node's follow.
    pub fn follow(&self, node: NodeId) -> Option<&Follow> {
        Some(&self.state_of::<Follows>().followers.of(node)?.follow)
    }

    /// Riding is a job of its own, which comes before the snaps.
    fn note_follow(&mut self, node: NodeId) {
        let follower = self.state_of::<Follows>().followers.of(node);
        let rider = follower.filter(|follower| follower.follow.ride).cloned();
        let rider = rider.as_ref().map(|rider| (&rider.follow, rider.aim));
        self.edit(|own: &mut Rides, cx| own.follow(node.index(), rider, cx));
    }

    /// Finds a follow's socket, also anew if it has died.
    fn bind_follow_socket(&mut self, node: NodeId) {
        if let Some(Follower { follow, aim }) = self.state_of::<Follows>().followers.of(node)
            && let Some(name) = follow
                .extras()
                .socket
                .as_ref()
                .filter(|_| !self.contains(*aim))
            && let Some(socket) = self.find_socket(follow.target, name)
        {
            self.edit(|own: &mut Follows, cx| own.take_aim(node.index(), socket, cx));
            self.note_follow(node);
        }
    }
}
