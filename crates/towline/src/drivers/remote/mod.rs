//! Nodes that play a server's samples.

mod buffer;
mod options;

pub use options::{Remote, Sample};

use crate::runner::{Context, Copying, Driver, Hold, Job, Name};
use crate::store::{Slot, Table, tables};
use crate::{Error, NodeId, Scene};
use buffer::Buffer;

tables! {
    pub(crate) struct Remotes {
        buffers: Table<Buffer>,
    }
}

impl Driver for Remotes {
    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        let samples = self
            .buffers
            .of(holder)
            .into_iter()
            .flat_map(|own| &own.samples);
        samples.filter_map(buffer::Held::name).for_each(visit);
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        if let Some(buffer) = self.buffers.get_mut(holder.index()) {
            let named = buffer
                .samples
                .iter_mut()
                .filter(|held| held.name().is_some());
            named
                .zip(found)
                .for_each(|(held, &node)| held.frame = Some(node));
            cx.outbox.relink(holder.index());
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.buffers.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.buffers.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        let buffer = self.buffers.get(job.slot);
        buffer.into_iter().flat_map(Buffer::frames).for_each(visit);
    }

    fn hold(&self, job: Job) -> Option<Hold> {
        let has_samples = !self.buffers.get(job.slot)?.samples.is_empty();
        has_samples.then_some(Hold {
            target: self.buffers.node_at(job.slot)?,
            position: true,
            rotation: true,
        })
    }

    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        if let Some(buffer) = self.buffers.get(slot) {
            buffer.place(slot, cx);
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        if cx.dt == 0.0 {
            return;
        }
        for (node, buffer) in self.buffers.iter_mut() {
            buffer.close(node.index(), cx);
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.buffers, &from.buffers, |buffer, _, copying| {
            buffer.copy(copying)
        });
    }
}

/// # Remote nodes
impl Scene {
    /// Makes the node play samples. Other options keep those that it has, and `None` drops them.
    pub fn set_remote(
        &mut self,
        node: NodeId,
        remote: impl Into<Option<Remote>>,
    ) -> Result<(), Error> {
        let remote = remote.into();
        let slot = self.check(node, remote.as_ref(), Remote::validate)?;
        self.edit(
            |own: &mut Remotes, cx| match (own.buffers.get_mut(slot), remote) {
                (Some(buffer), Some(remote)) => {
                    buffer.remote = remote;
                    cx.outbox.redo(slot);
                }
                (_, remote) => {
                    let mut buffer = remote.map(Buffer::new);
                    buffer
                        .iter_mut()
                        .for_each(|new| new.note_place(slot, &mut cx.space));
                    own.buffers.set(node, buffer);
                    cx.outbox.relink(slot);
                }
            },
        );
        Ok(())
    }

    /// How the node plays its samples.
    pub fn remote(&self, node: NodeId) -> Option<&Remote> {
        Some(&self.state_of::<Remotes>().buffers.of(node)?.remote)
    }

    /// Gives a remote node a sample, in place of any of the same time. A frame that is dead, or
    /// whose socket is not there yet, is no error: the node plays its other samples meanwhile.
    ///
    /// # Errors
    ///
    /// [`Error::NotRemote`], or a number that is not finite.
    pub fn add_sample(&mut self, node: NodeId, sample: &Sample) -> Result<(), Error> {
        let slot = self.check(node, Some(sample), Sample::validate)?;
        self.edit(|own: &mut Remotes, cx| {
            let buffer = own.buffers.get_mut(slot).ok_or(Error::NotRemote(node))?;
            match buffer.add(sample) {
                true => cx.outbox.relink(slot),
                false => cx.outbox.redo(slot),
            }
            Ok::<_, Error>(())
        })?;
        if sample.socket.is_some() {
            self.bind_names::<Remotes>(node);
        }
        Ok(())
    }

    /// The samples that a remote node has, the oldest first. Those that it has played are dropped, but for two.
    pub fn samples(&self, node: NodeId) -> impl Iterator<Item = &Sample> {
        let buffer = self.state_of::<Remotes>().buffers.of(node);
        buffer
            .into_iter()
            .flat_map(|own| &own.samples)
            .map(|held| &held.sample)
    }

    /// What a server sends of a node: where it is now on its parent or socket, or else in the world.
    /// The caller adds its count of [`jumps`](Sample::jumps). `None` if the node has no pose.
    pub fn sample(&self, node: NodeId) -> Option<Sample> {
        let (position, rotation) = (self.world_position(node)?, self.world_rotation(node)?);
        let on_parent = || {
            let parent = self.parent(node).filter(|_| !self.is_waiting(node))?;
            let sample = Sample::new(self.time(), self.point_from_world(parent, position)?)
                .rotation(self.world_rotation(parent)?.conjugate() * rotation);
            // A bone's handle means nothing to a client, but its name does.
            let on_bone = || {
                let (model, name) = (self.model_of_bone(parent)?.0, self.name(parent)?);
                (self.find_socket(model, name) == Some(parent)).then_some((model, name))
            };
            Some(match self.socket_link(node).or_else(on_bone) {
                Some((model, name)) => sample.on(model).socket(name),
                None => sample.on(parent),
            })
        };
        on_parent().or(Some(Sample::new(self.time(), position).rotation(rotation)))
    }
}

crate::saved::stored! {
    struct StoredRemotes for Remotes {
        "buffers" => buffers: Rows<buffer::stored::StoredBuffer>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Remotes {
    const KEY: &str = "remote";
    type Form = stored::StoredRemotes;

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        crate::error::each(&self.buffers, Buffer::validate)
    }
}
