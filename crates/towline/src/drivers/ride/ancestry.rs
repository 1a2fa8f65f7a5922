//! Finding the lowest node that carries two others, in a time that grows with the logarithm of their depth.

use crate::runner::Space;
use crate::store::{PerNode, Slot, Table};

/// A cache, which has with each node all that wholly carry it.
#[derive(Debug, Default)]
pub(crate) struct Ancestry {
    links: Table<Link>,
    /// `Space::poses_toggled` at the time, since that changes whom a node composes with.
    toggled: u64,
    stack: Vec<Slot>,
}

/// Myers's skew-binary jump pointers. A root points to itself.
#[derive(Debug, Clone, Copy)]
struct Link {
    parent: Slot,
    skip: Slot,
    depth: u32,
}

impl Clone for Ancestry {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.links.clear();
    }
}

impl PerNode for Ancestry {
    /// Drops all links if the node, which has died or has a new parent, is among them.
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        if !self.links.is_empty() && self.links.contains(slot) {
            self.links.clear();
        }
    }
}

/// The parent, if it passes on all its channels.
pub(super) fn carrier(slot: Slot, space: &Space<'_>) -> Option<Slot> {
    Some(space.frame(slot).filter(|frame| frame.is_whole())?.slot)
}

impl Ancestry {
    /// The lowest node that is or wholly carries both.
    pub(super) fn common(&mut self, mut a: Slot, mut b: Slot, space: &Space<'_>) -> Option<Slot> {
        if std::mem::replace(&mut self.toggled, space.poses_toggled()) != self.toggled {
            self.links.clear();
        }
        self.add(a, space);
        self.add(b, space);
        let link = |slot| self.links.get(slot).copied();
        while a != b {
            if link(a)?.depth < link(b)?.depth {
                (a, b) = (b, a);
            }
            let (low, high) = (link(a)?, link(b)?);
            (a, b) = match low.depth > high.depth {
                true if link(low.skip)?.depth >= high.depth => (low.skip, b),
                true => (low.parent, b),
                false if low.depth == 0 => return None,
                false if low.skip == high.skip => (low.parent, high.parent),
                false => (low.skip, high.skip),
            };
        }
        Some(a)
    }

    fn add(&mut self, slot: Slot, space: &Space<'_>) {
        let upward = std::iter::successors(Some(slot), |&slot| carrier(slot, space));
        (self.stack).extend(upward.take_while(|&slot| !self.links.contains(slot)));
        while let Some(slot) = self.stack.pop() {
            let link = carrier(slot, space).and_then(|parent| self.link_below(parent));
            let root = Link {
                parent: slot,
                skip: slot,
                depth: 0,
            };
            self.links.insert(space.id(slot), link.unwrap_or(root));
        }
    }

    fn link_below(&self, parent: Slot) -> Option<Link> {
        let first = self.links.get(parent)?;
        let second = self.links.get(first.skip)?;
        let third = self.links.get(second.skip)?;
        let are_even = first.depth - second.depth == second.depth - third.depth;
        Some(Link {
            parent,
            skip: if are_even { second.skip } else { parent },
            depth: first.depth + 1,
        })
    }
}
