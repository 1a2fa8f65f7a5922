use std::sync::Arc;

use super::Scene;
use crate::labels::Labels;
use crate::{Error, NodeId};

/// # Names, tags and user data
impl Scene {
    pub(crate) fn labels_mut(&mut self) -> &mut Labels {
        &mut self.state.labels
    }

    /// Names a node. Names need not be unique. Children that wait for a socket of this name bind at once.
    pub fn set_name<'a>(
        &mut self,
        node: NodeId,
        name: impl Into<Option<&'a str>>,
    ) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.labels_mut().set_name(node, name.into().map(Arc::from));
        self.bind_sockets_above(slot);
        Ok(())
    }

    /// The node's name.
    pub fn name(&self, node: NodeId) -> Option<&str> {
        self.state.labels.name(node)
    }

    /// The lowest handle with this name.
    ///
    /// The first search, snapshot or copy of a scene indexes its names, which costs a sort of them all.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.state.labels.named(name).next()
    }

    /// Tags a node, unless it has that tag already.
    pub fn add_tag(&mut self, node: NodeId, tag: &str) -> Result<(), Error> {
        self.require(node)?;
        self.labels_mut().add_tag(node, tag);
        Ok(())
    }

    /// Removes a tag, if the node has it.
    pub fn remove_tag(&mut self, node: NodeId, tag: &str) -> Result<(), Error> {
        self.require(node)?;
        self.labels_mut().remove_tag(node, tag);
        Ok(())
    }

    /// Whether the node has the tag.
    pub fn has_tag(&self, node: NodeId, tag: &str) -> bool {
        self.state.labels.has_tag(node, tag)
    }

    /// The node's tags, in the order they were added.
    pub fn tags(&self, node: NodeId) -> impl Iterator<Item = &str> {
        self.state.labels.tags(node)
    }

    /// The nodes with the tag, in ascending order.
    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = NodeId> {
        self.state.labels.tagged(tag)
    }

    /// Gives the node a number of the caller's own, such as the bits of an entity.
    pub fn set_user_data(
        &mut self,
        node: NodeId,
        data: impl Into<Option<u64>>,
    ) -> Result<(), Error> {
        self.require(node)?;
        self.state.user_data.set(node, data.into());
        Ok(())
    }

    /// The caller's own number.
    #[inline]
    pub fn user_data(&self, node: NodeId) -> Option<u64> {
        self.state.user_data.of(node).copied()
    }
}
