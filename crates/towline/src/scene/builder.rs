use super::Scene;
use crate::store::Slot;
use crate::{Error, NodeId, Pose, TreeBuilder};

/// # Whole trees
impl Scene {
    /// Makes all the nodes of a tree, in the order they were written, and returns its root.
    ///
    /// # Errors
    ///
    /// [`Error::ChildOfPoseless`], or [`Error::Invalid`] for a bad pose. Then no node is made.
    pub fn spawn_tree(&mut self, tree: &TreeBuilder) -> Result<NodeId, Error> {
        self.grow(None, tree)
    }

    /// Like [`spawn_tree`](Self::spawn_tree), with the root parented to and owned by a living node.
    pub fn graft(&mut self, parent: NodeId, tree: &TreeBuilder) -> Result<NodeId, Error> {
        self.grow(Some(self.require(parent)?), tree)
    }

    fn grow(&mut self, stock: Option<Slot>, tree: &TreeBuilder) -> Result<NodeId, Error> {
        let nodes = tree.flatten();
        self.hierarchy.require_room(nodes.len())?;
        let poses = nodes.iter().map(|(node, parent)| match parent {
            Some(parent) if nodes[*parent].0.pose.is_none() => Err(Error::ChildOfPoseless),
            _ => node.pose.map(Pose::checked).transpose(),
        });
        let poses = poses.collect::<Result<Vec<_>, _>>()?;

        let mut made: Vec<NodeId> = Vec::with_capacity(nodes.len());
        for ((node, parent), pose) in nodes.iter().zip(&poses) {
            let parent = parent.map(|parent| made[parent].index()).or(stock);
            let id = self.spawn_under(parent, pose.as_ref())?;
            if let Some(name) = &node.name {
                self.labels_mut().set_name(id, Some(name.as_str().into()));
            }
            node.tags
                .iter()
                .for_each(|tag| self.labels_mut().add_tag(id, tag));
            self.state.user_data.set(id, node.user_data);
            made.push(id);
        }
        self.bind_sockets_above(made[0].index());
        Ok(made[0])
    }
}
