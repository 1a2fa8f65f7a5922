use std::collections::HashMap;

use super::Scene;
use crate::NodeId;
use crate::hierarchy::{Link, Links};
use crate::store::Slot;

/// Queries on one of a scene's two hierarchies, from [`Scene::spatial`] or [`Scene::ownership`].
///
/// A dead node has no relatives. Nothing recurses, so any depth works.
#[derive(Debug, Clone, Copy)]
pub struct Tree<'a> {
    scene: &'a Scene,
    link: Link,
}

impl<'a> Tree<'a> {
    #[inline]
    pub(super) fn new(scene: &'a Scene, link: Link) -> Self {
        Self { scene, link }
    }

    #[inline]
    fn links(self) -> &'a Links {
        self.scene.hierarchy.links(self.link)
    }

    fn child_slots(self, node: NodeId) -> impl Iterator<Item = Slot> {
        let slot = self.scene.hierarchy.slot(node);
        slot.into_iter()
            .flat_map(move |slot| self.links().children(slot))
    }

    /// The node directly above.
    #[inline]
    pub fn parent(self, node: NodeId) -> Option<NodeId> {
        let hierarchy = &self.scene.hierarchy;
        Some(hierarchy.id(self.links().parent(hierarchy.slot(node)?)?))
    }

    /// The nodes directly below, in ascending order. The list is a copy, so the scene can be edited meanwhile.
    pub fn children(self, node: NodeId) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        let slots = self.child_slots(node);
        let mut children = Vec::from_iter(slots.map(|slot| self.scene.id(slot)));
        children.sort_unstable();
        children.into_iter()
    }

    /// How many nodes are directly below. It counts them one by one.
    pub fn child_count(self, node: NodeId) -> usize {
        self.child_slots(node).count()
    }

    /// The nodes above, from the parent up to the root.
    pub fn ancestors(self, node: NodeId) -> impl Iterator<Item = NodeId> + use<'a> {
        std::iter::successors(self.parent(node), move |&above| self.parent(above))
    }

    /// The nodes below, depth first, with each node before its children and siblings in ascending order.
    pub fn descendants(self, root: NodeId) -> impl Iterator<Item = NodeId> + use<'a> {
        let (mut stack, mut last) = (Vec::new(), Some(root));
        std::iter::from_fn(move || {
            let siblings = stack.len();
            stack.extend(self.child_slots(last?));
            stack[siblings..].sort_unstable();
            stack[siblings..].reverse();
            last = stack.pop().map(|slot| self.scene.hierarchy.id(slot));
            last
        })
    }

    /// [`descendants`](Self::descendants) as they are now, for a loop that may despawn any of them.
    ///
    /// ```
    /// # use towline::{Pose, Scene};
    /// # let mut scene = Scene::new();
    /// # let ship = scene.spawn(Pose::IDENTITY)?;
    /// # let turret = scene.spawn_child(ship, Pose::IDENTITY)?;
    /// # scene.spawn_child(turret, Pose::IDENTITY)?;
    /// let mut walk = scene.spatial().walk(ship);
    /// while let Some(part) = walk.next(&scene) {
    ///     scene.despawn(part)?;
    /// }
    /// assert_eq!(scene.len(), 1);
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn walk(self, root: NodeId) -> Walk {
        Walk(self.descendants(root).collect::<Vec<_>>().into_iter())
    }

    /// The shallowest node called `name` below `root`, and of those the lowest handle.
    ///
    /// Its cost follows the number of nodes with that name or the size of the tree, whichever is less.
    pub fn find_descendant(self, root: NodeId, name: &str) -> Option<NodeId> {
        self.find_such(root, name, |_| true)
    }

    /// `find_descendant` among the nodes that are `wanted`.
    pub(super) fn find_such(
        self,
        root: NodeId,
        name: &str,
        wanted: impl Fn(NodeId) -> bool,
    ) -> Option<NodeId> {
        let (hierarchy, labels) = (&self.scene.hierarchy, &self.scene.state.labels);
        let root = hierarchy.slot(root)?;
        // It goes down the tree for as long as there are namesakes left, from which it could climb instead.
        let (mut namesakes, mut best) = (labels.named(name), None);
        for (count, (slot, depth)) in self.links().below(root).enumerate() {
            if count % 4 == 3 && namesakes.next().is_none() {
                return self.climb_to(root, labels.named(name), wanted);
            }
            let node = hierarchy.id(slot);
            if best.is_none_or(|best| (depth, node) < best)
                && labels.name(node) == Some(name)
                && wanted(node)
            {
                best = Some((depth, node));
            }
        }
        best.map(|(_, node)| node)
    }

    fn climb_to(
        self,
        root: Slot,
        namesakes: impl Iterator<Item = NodeId>,
        wanted: impl Fn(NodeId) -> bool,
    ) -> Option<NodeId> {
        /// After this many steps up, depths are remembered, so that no chain is climbed twice.
        const LONG_CLIMB: usize = 16;
        let mut known: HashMap<Slot, Option<usize>> = HashMap::new();
        let mut depth_of = |slot: Slot| {
            let (mut climbed, mut rest) = (0, None);
            for above in self.links().ancestors(slot) {
                climbed += 1;
                let found = if above == root {
                    Some(Some(0))
                } else {
                    known.get(&above).copied()
                };
                if let Some(found) = found {
                    rest = found;
                    break;
                }
            }
            if climbed > LONG_CLIMB {
                let passed = self.links().ancestors(slot).zip((1..climbed).rev());
                known.extend(passed.map(|(above, height)| (above, rest.map(|rest| rest + height))));
            }
            rest.map(|rest| rest + climbed)
        };
        let depths = namesakes.filter_map(|node| Some((depth_of(node.index())?, node)));
        let (_, nearest) = depths.filter(|&(_, node)| wanted(node)).min()?;
        Some(nearest)
    }
}

/// A walk that does not borrow the scene, from [`Tree::walk`].
#[derive(Debug, Clone)]
pub struct Walk(std::vec::IntoIter<NodeId>);

impl Walk {
    /// The next node that is still alive.
    pub fn next(&mut self, scene: &Scene) -> Option<NodeId> {
        self.0.find(|&node| scene.contains(node))
    }
}
