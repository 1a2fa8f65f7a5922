use std::fmt;

use crate::Pose;

/// A tree of nodes that does not exist yet. [`Scene::spawn_tree`](crate::Scene::spawn_tree) makes
/// it, as often as you like, with each node parented to and owned by the one above.
///
/// ```
/// # use towline::{Pose, Scene, TreeBuilder};
/// let lamp = TreeBuilder::new(Pose::at(1.0, 0.0, 0.0))
///     .child(TreeBuilder::new(Pose::at(0.0, 3.0, 0.0)).name("bulb"));
/// let mut scene = Scene::new();
/// let root = scene.spawn_tree(&lamp)?;
/// let bulb = scene.spatial().find_descendant(root, "bulb").unwrap();
/// assert_eq!(scene.world_pose(bulb), Some(Pose::at(1.0, 3.0, 0.0)));
/// # Ok::<(), towline::Error>(())
/// ```
pub struct TreeBuilder {
    pub(crate) pose: Option<Pose>,
    pub(crate) name: Option<String>,
    pub(crate) tags: Vec<String>,
    pub(crate) user_data: Option<u64>,
    children: Vec<Self>,
}

impl TreeBuilder {
    /// A node with a local pose.
    pub fn new(pose: Pose) -> Self {
        let mut node = Self::empty();
        node.pose = Some(pose);
        node
    }

    /// A node without a pose. It cannot have children here.
    pub fn empty() -> Self {
        Self {
            pose: None,
            name: None,
            tags: Vec::new(),
            user_data: None,
            children: Vec::new(),
        }
    }

    /// Names the node.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a tag.
    #[must_use]
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Gives the node a number of the caller's own.
    #[must_use]
    pub fn user_data(mut self, data: u64) -> Self {
        self.user_data = Some(data);
        self
    }

    /// Adds a subtree.
    #[must_use]
    pub fn child(mut self, child: Self) -> Self {
        self.children.push(child);
        self
    }

    /// The nodes in the order they were written, each with the index of its parent.
    pub(crate) fn flatten(&self) -> Vec<(&Self, Option<usize>)> {
        let (mut nodes, mut stack) = (Vec::new(), vec![(self, None)]);
        while let Some((node, parent)) = stack.pop() {
            let children = node.children.iter().rev();
            stack.extend(children.map(|child| (child, Some(nodes.len()))));
            nodes.push((node, parent));
        }
        nodes
    }
}

// The derived `Drop` and `Debug` would recurse, and overflow the stack on a deep tree.
impl Drop for TreeBuilder {
    fn drop(&mut self) {
        while let Some(mut child) = self.children.pop() {
            self.children.append(&mut child.children);
        }
    }
}

impl fmt::Debug for TreeBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TreeBuilder")
            .field("name", &self.name)
            .field("pose", &self.pose)
            .field("children", &self.children.len())
            .finish_non_exhaustive()
    }
}
