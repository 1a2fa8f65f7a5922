//! One-way attachment.

mod options;
mod pursuit;

pub use options::Follow;

use glam::DVec3;

use crate::driver::{Context, Driver, Job, Mark};
use crate::saved::stored;
use crate::solve::Decay;
use crate::store::{Slot, Table, tables};
use crate::{Error, NodeId, Scene};
use options::{Follower, Memory};

tables! {
    pub(crate) struct Follows {
        followers: Table<Follower>,
        memories: Table<Memory>,
        /// The followers that name a socket.
        socketed: Table<()>,
        redos: Table<Redo>,
    }
}

/// What it takes to run a follow again from where the step found it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Redo {
    mark: Mark,
    memory: Memory,
    jump: DVec3,
}

impl Driver for Follows {
    fn prepare(scene: &mut Scene) {
        for row in 0..scene.state_of::<Self>().socketed.len() {
            scene.bind_follow_socket(scene.state_of::<Self>().socketed.nodes()[row]);
        }
    }

    fn anchors(&self) -> &[NodeId] {
        self.followers.nodes()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.followers.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(follower) = self.followers.get(job.slot) {
            visit(follower.aim);
        }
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
            if let Some(&job) = jobs
                .split_off_first()
                .filter(|&&job| cx.space.can_place(job))
            {
                self.pursue(job.slot, &mut decay, cx);
            }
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
        cx.add_jump(slot, -redo.jump);
        true
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.redos.clear();
        if cx.dt > 0.0 && cx.space.any_jump() {
            self.memories
                .iter_mut()
                .for_each(|(_, memory)| memory.missed_jump = false);
        }
    }
}

stored! {
    struct StoredFollows for Follows {
        followers: Rows<v1::Follower>,
        memories: Rows<v1::Memory>,
        redos: Rows<StoredRedo>,
        .. socketed
    }

    struct StoredRedo for Redo {
        mark: crate::driver::StoredMark,
        memory: v1::Memory,
        jump: DVec3,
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
        each(&self.redos, |redo| {
            redo.mark.validate().and(redo.memory.validate())
        })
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
            own.redos.remove(slot);
            own.take_aim(slot, aim, cx);
        });
        self.bind_follow_socket(node);
        Ok(())
    }

    /// The node's follow.
    pub fn follow(&self, node: NodeId) -> Option<&Follow> {
        Some(&self.state_of::<Follows>().followers.of(node)?.follow)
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
        }
    }
}
