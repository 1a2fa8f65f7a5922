use super::Scene;
use crate::event::Cause;
use crate::hierarchy::Link;
use crate::store::{PerNode, Slot};
use crate::{Error, EventKind, NodeId};

/// # Despawning
impl Scene {
    /// Kills the node and everything that it owns, to any depth.
    ///
    /// Each child that lives on becomes a root with exactly the world matrix it had, and raises
    /// `Detached`. Then each dead node raises `Despawned`, owned before owner.
    pub fn despawn(&mut self, node: NodeId) -> Result<(), Error> {
        self.hierarchy.fetch_links(node);
        let root = self.require(node)?;
        let has_children = |link| self.hierarchy.links(link).has_children(root);
        if !has_children(Link::Owner) && !has_children(Link::Parent) {
            self.note_leaving(root);
            self.remove(root);
            return Ok(());
        }
        let mut dying = std::mem::take(&mut self.scratch.slots);
        self.list_owned(root, &mut dying);
        dying.iter().for_each(|&slot| self.note_leaving(slot));
        self.release_orphans(&dying);
        for slot in dying.drain(..).rev() {
            self.remove(slot);
        }
        self.scratch.dying.clear();
        self.scratch.slots = dying;
        Ok(())
    }

    /// Tells the drivers of a node that is about to die or lose its pose.
    #[inline]
    pub(super) fn note_leaving(&mut self, slot: Slot) {
        self.edit_drivers(|drivers, cx| drivers.leaving(slot, cx));
    }

    /// Lists owners before what they own, with siblings in descending order.
    fn list_owned(&mut self, root: Slot, list: &mut Vec<Slot>) {
        let (owners, stack) = (self.hierarchy.links(Link::Owner), &mut self.scratch.stack);
        stack.push(root);
        while let Some(slot) = stack.pop() {
            list.push(slot);
            self.scratch.dying.insert(slot);
            let siblings = stack.len();
            stack.extend(owners.children(slot));
            if stack.len() > siblings + 1 {
                stack[siblings..].sort_unstable();
            }
        }
    }

    fn release_orphans(&mut self, dying: &[Slot]) {
        let links = self.hierarchy.links(Link::Parent);
        let mut orphans = Vec::from_iter(dying.iter().flat_map(|&slot| links.children(slot)));
        orphans.retain(|&child| !self.scratch.dying.contains(child));
        orphans.sort_unstable();
        // All are read before any is relinked, which would make those below it stale again.
        let hierarchy = &mut self.hierarchy;
        let worlds: Vec<_> = orphans
            .iter()
            .map(|&orphan| (hierarchy.refresh(orphan), hierarchy.fresh_mirror(orphan)))
            .collect();
        for (orphan, (world, mirror)) in orphans.into_iter().zip(worlds) {
            self.keeping_input(orphan, |scene| {
                scene.relink_and_announce(orphan, None, None, None);
                // A world matrix that has overflowed cannot be stored, so the local pose stays.
                if scene.hierarchy.has_pose(orphan) && world.not_finite().is_none() {
                    scene.hierarchy.set_local_matrix(orphan, &world, mirror);
                }
            });
        }
    }

    #[inline]
    fn remove(&mut self, slot: Slot) {
        let node = self.hierarchy.id(slot);
        if !self.state.waiting.is_empty() {
            self.state.waiting.remove(node);
        }
        self.state.forget(slot);

        self.order.note_despawn(slot);
        self.hierarchy.despawn(slot);
        self.raise(Cause::new(EventKind::Despawned, node, None));
    }
}
