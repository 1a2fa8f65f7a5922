use crate::store::{Bits, NONE, Slot, Sort, reusing_clone};

/// One node's links, together because an edit touches them all.
#[derive(Debug, Clone, Copy)]
pub(super) struct NodeLinks {
    parent: Slot,
    pub(super) first_child: Slot,
    pub(super) next_sibling: Slot,
    previous_sibling: Slot,
}

reusing_clone! {
    /// One forest over the slots. The order of siblings is an accident, and must not reach a result.
    #[derive(Debug, Default)]
    pub(crate) struct Links {
        pub(super) rows: Vec<NodeLinks>,
    }
}

impl Links {
    #[inline]
    pub(super) fn push(&mut self) {
        self.rows.push(NodeLinks {
            parent: NONE,
            first_child: NONE,
            next_sibling: NONE,
            previous_sibling: NONE,
        });
    }

    #[inline]
    pub(crate) fn parent(&self, slot: Slot) -> Option<Slot> {
        some(self.rows[slot as usize].parent)
    }

    #[inline]
    pub(crate) fn has_children(&self, slot: Slot) -> bool {
        self.rows[slot as usize].first_child != NONE
    }

    #[inline]
    pub(crate) fn children(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let first = some(self.rows[slot as usize].first_child);
        std::iter::successors(first, |&child| some(self.rows[child as usize].next_sibling))
    }

    /// From the parent up to the root.
    pub(crate) fn ancestors(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(self.parent(slot), |&above| self.parent(above))
    }

    /// `root` and everything below it, parents first, without allocating.
    pub(crate) fn subtree(&self, root: Slot) -> impl Iterator<Item = Slot> {
        std::iter::once(root).chain(self.below(root).map(|(slot, _)| slot))
    }

    /// Everything below `root`, each with how far below it is, without allocating.
    pub(crate) fn below(&self, root: Slot) -> impl Iterator<Item = (Slot, usize)> {
        let next = move |&(slot, depth): &(Slot, usize)| match some(
            self.rows[slot as usize].first_child,
        ) {
            Some(child) => Some((child, depth + 1)),
            None => std::iter::once(slot)
                .chain(self.ancestors(slot))
                .zip((1..=depth).rev())
                .find_map(|(above, depth)| {
                    Some((some(self.rows[above as usize].next_sibling)?, depth))
                }),
        };
        std::iter::successors(next(&(root, 0)), next)
    }

    /// Makes `slot` a child of `parent`, or a root. The caller has ruled out a cycle.
    #[inline]
    pub(super) fn set(&mut self, slot: Slot, parent: Option<Slot>) {
        let (rows, parent) = (&mut self.rows[..], parent.unwrap_or(NONE));
        let old = rows[slot as usize];
        if old.parent == parent {
            return;
        }
        // `NONE` is past the end, so a link that is not there finds nothing.
        if let Some(previous) = rows.get_mut(old.previous_sibling as usize) {
            previous.next_sibling = old.next_sibling;
        } else if let Some(parent) = rows.get_mut(old.parent as usize) {
            parent.first_child = old.next_sibling;
        }
        if let Some(next) = rows.get_mut(old.next_sibling as usize) {
            next.previous_sibling = old.previous_sibling;
        }
        let next_sibling = rows.get_mut(parent as usize).map_or(NONE, |parent| {
            std::mem::replace(&mut parent.first_child, slot)
        });
        if let Some(next) = rows.get_mut(next_sibling as usize) {
            next.previous_sibling = slot;
        }
        rows[slot as usize] = NodeLinks {
            parent,
            next_sibling,
            previous_sibling: NONE,
            ..old
        };
    }

    /// The cycle that linking `child` to `parent` would close, starting at `child`.
    ///
    /// A cycle is no longer than the child's subtree is large, so the cost is the smaller of that
    /// and the parent's depth, and a chain can be linked from either end.
    pub(super) fn cycle_with(&self, child: Slot, parent: Slot) -> Option<Vec<Slot>> {
        if child != parent && !self.has_children(child) {
            return None;
        }
        let upward = || std::iter::once(parent).chain(self.ancestors(parent));
        let length = upward()
            .zip(self.subtree(child))
            .position(|(above, _)| above == child)?;
        Some(
            std::iter::once(child)
                .chain(upward().take(length))
                .collect(),
        )
    }

    /// The first cycle that all these links together would close. The last link of a child counts.
    pub(super) fn cycle_among(&self, links: &[(Slot, Slot)]) -> Option<Vec<Slot>> {
        // A few links in a large scene must not pay for a copy of all the parents.
        let mut changed: Vec<_> = links.iter().rev().copied().collect();
        changed.order_by_key(|link| link.0);
        changed.dedup_by_key(|link| link.0);
        let first = changed.first()?.0;
        let parent = |slot: Slot| match changed.get(slot.wrapping_sub(first) as usize) {
            // Nodes that were spawned in a row and are all linked need no search.
            Some(&(child, parent)) if child == slot => Some(parent),
            _ => match changed.binary_search_by_key(&slot, |link| link.0) {
                Ok(index) => Some(changed[index].1),
                Err(_) => self.parent(slot),
            },
        };
        let (mut seen, mut path) = (Bits::default(), Vec::new());
        for &(start, _) in &changed {
            path.clear();
            let mut next = Some(start);
            while let Some(slot) = next.filter(|&slot| seen.insert(slot)) {
                path.push(slot);
                next = parent(slot);
            }
            if let Some(entry) = path.iter().position(|&slot| Some(slot) == next) {
                return Some(path.split_off(entry));
            }
        }
        None
    }
}

#[inline]
pub(super) fn some(slot: Slot) -> Option<Slot> {
    (slot != NONE).then_some(slot)
}
