//! What tells a model's own parts from the things that are attached to it. It moves nothing.

use std::sync::Arc;

use crate::runner::{Context, Copying, Driver};
use crate::saved::stored;
use crate::store::{Slot, Table, tables};
use crate::{Error, NodeId, Scene};

tables! {
    pub(crate) struct Sockets {
        /// The model and the name by which a node was attached.
        links: Table<(NodeId, Arc<str>)>,
        riders: Table<()>,
    }
}

impl Driver for Sockets {
    #[inline(always)]
    fn attaching(&mut self, slot: Slot, _: &mut Context<'_>) {
        self.links.discard(slot);
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.links, &from.links, |(model, name), _, copying| {
            copying.rename(*model, name);
            copying.node(model);
        });
        copying.plain_rows(&mut self.riders, &from.riders);
    }
}

stored! {
    struct StoredSockets for Sockets {
        "links" => links: Rows<(NodeId, Arc<str>)>,
        "riders" => riders: Rows<()>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Sockets {
    const KEY: &str = "sockets";
    type Form = stored::StoredSockets;

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// # Attachments
impl Scene {
    /// The model and the socket that the node was attached to by name, found or still awaited.
    pub fn socket_link(&self, node: NodeId) -> Option<(NodeId, &str)> {
        match self.state_of::<Sockets>().links.of(node) {
            Some((model, name)) => Some((*model, name)),
            // A state of an earlier release knows only the links that wait.
            None => Some((self.parent(node)?, self.awaited_socket(node)?)),
        }
    }

    /// Marks the node as a thing of its own: nothing below it is a socket of a node above it.
    ///
    /// A [`Model`](crate::Model) needs no mark. This is for skeletons that a host keeps as plain nodes.
    pub fn set_rider(&mut self, node: NodeId, is_rider: bool) -> Result<(), Error> {
        let slot = self.require(node)?;
        let old = self.edit(|own: &mut Sockets, _| {
            let old = own.riders.contains(slot);
            own.riders.set(node, is_rider.then_some(()));
            old
        });
        if old && !is_rider {
            self.bind_sockets_above(slot);
        }
        Ok(())
    }

    pub(crate) fn is_rider(&self, node: NodeId) -> bool {
        self.state_of::<Sockets>().riders.of(node).is_some()
    }

    pub(crate) fn note_socket_link(&mut self, node: NodeId, model: NodeId, name: &str) {
        self.edit(|own: &mut Sockets, _| own.links.insert(node, (model, name.into())));
    }
}
