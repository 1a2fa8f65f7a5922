use std::collections::BTreeMap;

use super::Scene;
use crate::hierarchy::Link;
use crate::store::Slot;
use crate::{Error, Keep, NodeId};

/// # Sockets
///
/// A socket is a named node below another, usually a bone of a model.
impl Scene {
    /// The socket called `name` below `model`: the shallowest, and of those the lowest handle.
    ///
    /// The node's own bones come before anything that rides them, and cost the same to find however many instances there are.
    pub fn find_socket(&self, model: NodeId, name: &str) -> Option<NodeId> {
        self.find_bone(model, name)
            .or_else(|| self.spatial().find_descendant(model, name))
    }

    /// [`attach`](Self::attach)es `child` to a socket.
    ///
    /// If there is none of that name yet, the child waits as a child of `model`, placed as a root,
    /// and moves to the socket with its local pose the moment there is one.
    pub fn attach_to_socket(
        &mut self,
        child: NodeId,
        model: NodeId,
        name: &str,
        keep: Keep,
    ) -> Result<(), Error> {
        let (child, parent, awaited) = self.socket_link(child, model, name)?;
        self.move_under(child, Some(parent), awaited, keep)
    }

    /// [`attach_to_socket`](Self::attach_to_socket) for loading: it keeps the local pose and raises no event.
    pub fn set_socket_parent(
        &mut self,
        child: NodeId,
        model: NodeId,
        name: &str,
    ) -> Result<(), Error> {
        let (child, parent, awaited) = self.socket_link(child, model, name)?;
        self.hierarchy
            .require_no_cycle(Link::Parent, child, parent)?;
        self.relink(child, Some(parent), awaited);
        self.bind_sockets_above(child);
        Ok(())
    }

    /// The name of the socket that the node waits for.
    pub fn awaited_socket(&self, node: NodeId) -> Option<&str> {
        Some(self.state.waiting.get(&self.parent(node)?)?.get(&node)?)
    }

    fn socket_link<'a>(
        &self,
        child: NodeId,
        model: NodeId,
        name: &'a str,
    ) -> Result<(Slot, Slot, Option<&'a str>), Error> {
        let (child, anchor) = (
            self.hierarchy.require(child)?,
            self.hierarchy.require(model)?,
        );
        Ok(match self.find_socket(model, name) {
            Some(socket) => (child, socket.index(), None),
            None => (child, anchor, Some(name)),
        })
    }

    #[inline]
    pub(super) fn stop_waiting(&mut self, child: Slot) {
        if self.hierarchy.is_unbound(child)
            && let Some(anchor) = self
                .hierarchy
                .parent(child)
                .map(|parent| self.hierarchy.id(parent))
            && let Some(children) = self.state.waiting.get_mut(&anchor)
        {
            children.remove(&self.hierarchy.id(child));
            if children.is_empty() {
                self.state.waiting.remove(&anchor);
            }
        }
    }

    /// Binds the children that wait at or above a node that has got a name, a parent or a subtree.
    #[inline]
    pub(crate) fn bind_sockets_above(&mut self, slot: Slot) {
        if !self.state.waiting.is_empty() {
            self.bind_sockets(self.anchors_above(slot));
        }
    }

    pub(super) fn bind_all_sockets(&mut self) {
        self.bind_sockets(self.state.waiting.keys().rev().copied().collect());
    }

    fn anchors_above(&self, slot: Slot) -> Vec<NodeId> {
        let links = self.hierarchy.links(Link::Parent);
        if !links.has_children(slot) && self.name(self.hierarchy.id(slot)).is_none() {
            return Vec::new();
        }
        let upward = std::iter::once(slot)
            .chain(links.ancestors(slot))
            .map(|slot| self.hierarchy.id(slot));
        upward
            .filter(|anchor| self.state.waiting.contains_key(anchor))
            .collect()
    }

    fn bind_sockets(&mut self, mut anchors: Vec<NodeId>) {
        while let Some(anchor) = anchors.pop() {
            let (mut sockets, mut found) = (BTreeMap::new(), Vec::new());
            for (&child, name) in self.state.waiting.get(&anchor).into_iter().flatten() {
                let socket = *sockets
                    .entry(name)
                    .or_insert_with(|| self.find_socket(anchor, name));
                found.extend(socket.map(|socket| (child.index(), socket.index())));
            }
            for (child, socket) in found {
                // A socket below the child itself is no place for it, so it waits on.
                if self
                    .hierarchy
                    .require_no_cycle(Link::Parent, child, socket)
                    .is_ok()
                {
                    self.set_link(child, Some(socket), None);
                    anchors.extend(
                        self.anchors_above(child)
                            .into_iter()
                            .filter(|&above| above != anchor),
                    );
                }
            }
        }
    }
}
