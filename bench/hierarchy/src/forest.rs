//! A plain record of who is whose parent, from which random edits are drawn before they are timed.

use crate::{Hierarchy, Link};
use fastrand::Rng;

/// One frame's changes of structure.
#[derive(Default)]
pub(crate) struct Edit {
    despawn: Vec<u32>,
    spawn: Vec<Link>,
    reparent: Vec<Link>,
}

impl Edit {
    pub(crate) fn apply(&self, scene: &mut dyn Hierarchy) {
        scene.despawn(&self.despawn);
        scene.spawn(&self.spawn);
        scene.reparent(&self.reparent);
        scene.update();
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    alive: bool,
    depth: u32,
    parent: Option<u32>,
    first_child: Option<u32>,
    previous: Option<u32>,
    next: Option<u32>,
}

/// Its size never changes, so it stays out of the figures for the heap.
pub(crate) struct Forest(Vec<Node>);

impl Forest {
    pub(crate) fn new(links: &[Link]) -> Self {
        let mut forest = Self(vec![Node::default(); links.len()]);
        links.iter().for_each(|&link| forest.insert(link));
        forest
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn roots(&self) -> Vec<u32> {
        let keys = 0..self.len() as u32;
        keys.filter(|&key| self.node(key).parent.is_none())
            .collect()
    }

    /// Every node's link, with parents first and siblings together.
    pub(crate) fn level_by_level(&self) -> Vec<Link> {
        let mut links: Vec<_> = (0..)
            .zip(&self.0)
            .map(|(key, node)| Link {
                key,
                parent: node.parent,
            })
            .collect();
        links.sort_by_key(|link| (self.node(link.key).depth, link.parent));
        links
    }

    pub(crate) fn is_leaf(&self, key: u32) -> bool {
        self.node(key).first_child.is_none()
    }

    pub(crate) fn levels(&self) -> u32 {
        self.0.iter().map(|node| node.depth + 1).max().unwrap_or(0)
    }

    /// Moves `count` random nodes under random parents. Gives that edit and the one that undoes it.
    pub(crate) fn reparenting(&mut self, count: usize, rng: &mut Rng) -> [Edit; 2] {
        let [mut edit, mut undo] = <[Edit; 2]>::default();
        while edit.reparent.len() < count {
            let (key, parent) = (self.random(rng), Some(self.random(rng)));
            let mut lineage = std::iter::successors(parent, |&above| self.node(above).parent);
            if parent != self.node(key).parent && lineage.all(|above| above != key) {
                undo.reparent.push(self.unlink(key));
                self.link(Link { key, parent });
                edit.reparent.push(Link { key, parent });
            }
        }
        undo.reparent.reverse();
        for &link in &undo.reparent {
            self.unlink(link.key);
            self.link(link);
        }
        [edit, undo]
    }

    /// Removes exactly `count` nodes. Gives that edit and the one that undoes it.
    pub(crate) fn despawning(&mut self, count: usize, rng: &mut Rng) -> [Edit; 2] {
        let [mut edit, mut undo] = <[Edit; 2]>::default();
        let subtrees = self.remove(count, rng);
        edit.despawn = subtrees.iter().map(|subtree| subtree[0].key).collect();
        undo.spawn = subtrees.into_iter().rev().flatten().collect();
        undo.spawn.iter().for_each(|&link| self.insert(link));
        [edit, undo]
    }

    /// Despawns, spawns and reparents 1% of the nodes each.
    ///
    /// What was removed grows back elsewhere, and every node keeps its depth, so the forest is
    /// as large and as deep after any number of frames.
    pub(crate) fn churn(&mut self, rng: &mut Rng) -> Edit {
        let count = self.len() / 100;
        let mut edit = Edit::default();
        let subtrees = self.remove(count, rng);
        edit.despawn = subtrees.iter().map(|subtree| subtree[0].key).collect();
        for mut subtree in subtrees.into_iter().rev() {
            subtree[0].parent = subtree[0].parent.map(|old| self.level_with(old, rng));
            subtree.iter().for_each(|&link| self.insert(link));
            edit.spawn.extend(subtree);
        }
        while edit.reparent.len() < count {
            let key = self.random(rng);
            if let Some(old) = self.node(key).parent {
                let parent = Some(self.level_with(old, rng));
                self.unlink(key);
                self.link(Link { key, parent });
                edit.reparent.push(Link { key, parent });
            }
        }
        edit
    }

    /// Removes random subtrees that hold `count` nodes between them.
    fn remove(&mut self, mut count: usize, rng: &mut Rng) -> Vec<Vec<Link>> {
        let mut subtrees = Vec::new();
        while count > 0 {
            let top = self.random(rng);
            if let Some(subtree) = self.subtree(top, count) {
                self.unlink(top);
                for link in &subtree {
                    self.node_mut(link.key).alive = false;
                }
                count -= subtree.len();
                subtrees.push(subtree);
            }
        }
        subtrees
    }

    /// `top` and the nodes below it, depth first, unless they are more than `limit`.
    fn subtree(&self, top: u32, limit: usize) -> Option<Vec<Link>> {
        let (mut links, mut pending) = (Vec::new(), vec![top]);
        while let Some(key) = pending.pop() {
            if links.len() == limit {
                return None;
            }
            let node = self.node(key);
            links.push(Link {
                key,
                parent: node.parent,
            });
            let children = std::iter::successors(node.first_child, |&child| self.node(child).next);
            pending.extend(children);
        }
        Some(links)
    }

    fn random(&self, rng: &mut Rng) -> u32 {
        loop {
            let key = rng.u32(..self.len() as u32);
            if self.node(key).alive {
                return key;
            }
        }
    }

    /// A random node as deep as `other`, which must be alive.
    fn level_with(&self, other: u32, rng: &mut Rng) -> u32 {
        loop {
            let key = self.random(rng);
            if self.node(key).depth == self.node(other).depth {
                return key;
            }
        }
    }

    fn insert(&mut self, link: Link) {
        *self.node_mut(link.key) = Node {
            alive: true,
            depth: link.parent.map_or(0, |parent| self.node(parent).depth + 1),
            ..Node::default()
        };
        self.link(link);
    }

    fn link(&mut self, Link { key, parent }: Link) {
        let next = parent.and_then(|parent| self.node_mut(parent).first_child.replace(key));
        if let Some(next) = next {
            self.node_mut(next).previous = Some(key);
        }
        let node = self.node_mut(key);
        (node.parent, node.previous, node.next) = (parent, None, next);
    }

    /// Takes a node from its parent's list, and returns the link that it had.
    fn unlink(&mut self, key: u32) -> Link {
        let node = *self.node(key);
        if let Some(next) = node.next {
            self.node_mut(next).previous = node.previous;
        }
        match (node.previous, node.parent) {
            (Some(previous), _) => self.node_mut(previous).next = node.next,
            (None, Some(parent)) => self.node_mut(parent).first_child = node.next,
            (None, None) => {}
        }
        Link {
            key,
            parent: node.parent,
        }
    }

    fn node(&self, key: u32) -> &Node {
        &self.0[key as usize]
    }

    fn node_mut(&mut self, key: u32) -> &mut Node {
        &mut self.0[key as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::links_of;

    fn parents(forest: &Forest) -> Vec<Option<u32>> {
        forest.0.iter().map(|node| node.parent).collect()
    }

    #[test]
    fn undone_edits_leave_the_forest_as_it_was() {
        let mut forest = Forest::new(&links_of("rigs-20").unwrap());
        let before = parents(&forest);
        let mut rng = Rng::with_seed(0);
        let [edit, _] = forest.reparenting(100, &mut rng);
        assert_eq!(edit.reparent.len(), 100);
        let [_, undo] = forest.despawning(300, &mut rng);
        assert_eq!(undo.spawn.len(), 300);
        assert_eq!(parents(&forest), before);
    }

    #[test]
    fn churn_keeps_every_node_alive_and_at_its_depth() {
        let mut forest = Forest::new(&links_of("rigs-25").unwrap());
        let before: Vec<_> = forest.0.iter().map(|node| node.depth).collect();
        let mut rng = Rng::with_seed(0);
        for _ in 0..200 {
            let edit = forest.churn(&mut rng);
            assert_eq!((edit.spawn.len(), edit.reparent.len()), (17, 17));
        }
        let parents = parents(&forest);
        for (key, node) in forest.0.iter().enumerate() {
            let above = std::iter::successors(parents[key], |&parent| parents[parent as usize]);
            assert!(node.alive);
            assert_eq!(above.count() as u32, before[key]);
        }
    }
}
