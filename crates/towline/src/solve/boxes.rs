//! A tree of bounding boxes, for finding the best of many items in logarithmic time.

use glam::DVec3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) low: DVec3,
    pub(crate) high: DVec3,
}

/// What a tree knows of the items below a node: their box, and whatever else its searches need.
pub(crate) trait Enclosure: Copy {
    const EMPTY: Self;

    fn union(self, other: Self) -> Self;

    fn bounds(&self) -> &Bounds;
}

impl Enclosure for Bounds {
    const EMPTY: Self = Self {
        low: DVec3::INFINITY,
        high: DVec3::NEG_INFINITY,
    };

    fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    fn bounds(&self) -> &Bounds {
        self
    }
}

impl Bounds {
    /// A little larger than asked, so that rounding never hides an item.
    pub(crate) fn around(centre: DVec3, half: DVec3) -> Self {
        let half = half + 1e-9 * half.max_element() + 1e-12 * centre.abs().max_element();
        Self {
            low: centre - half,
            high: centre + half,
        }
    }

    fn centre(&self) -> DVec3 {
        self.low.midpoint(self.high)
    }
}

/// Node 1 is the root, node `n` has the children `2n` and `2n + 1`, and the second half are the leaves.
#[derive(Debug, Clone)]
pub(crate) struct BoxTree<E = Bounds> {
    nodes: Vec<E>,
    item_of_leaf: Vec<u32>,
    leaf_of_item: Vec<u32>,
}

impl<E> Default for BoxTree<E> {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            item_of_leaf: Vec::new(),
            leaf_of_item: Vec::new(),
        }
    }
}

impl<E: Enclosure> BoxTree<E> {
    pub(crate) fn rebuild(&mut self, count: usize, bounds: impl Fn(usize) -> E) {
        self.rebuild_with(&mut Vec::new(), count, bounds);
    }

    /// `rebuild` for a caller that keeps the room for sorting the items.
    pub(crate) fn rebuild_with(
        &mut self,
        items: &mut Vec<(DVec3, u32)>,
        count: usize,
        bounds: impl Fn(usize) -> E,
    ) {
        let leaves = count.next_power_of_two();
        items.extend((0..count).map(|item| (bounds(item).bounds().centre(), item as u32)));
        sort_into_halves(items, leaves);
        self.item_of_leaf.clear();
        self.item_of_leaf
            .extend(items.drain(..).map(|(_, item)| item));
        self.leaf_of_item.resize(count, 0);
        for (leaf, &item) in self.item_of_leaf.iter().enumerate() {
            self.leaf_of_item[item as usize] = leaf as u32;
        }
        self.nodes.clear();
        self.nodes.resize(2 * leaves, E::EMPTY);
        self.refit_all(bounds);
    }

    /// `refit` for every item, in linear time.
    pub(crate) fn refit_all(&mut self, bounds: impl Fn(usize) -> E) {
        let leaves = self.nodes.len() / 2;
        for (item, &leaf) in self.leaf_of_item.iter().enumerate() {
            self.nodes[leaves + leaf as usize] = bounds(item);
        }
        (1..leaves).rev().for_each(|node| self.enclose(node));
    }

    fn enclose(&mut self, node: usize) {
        self.nodes[node] = self.nodes[2 * node].union(self.nodes[2 * node + 1]);
    }

    /// All the items together.
    pub(crate) fn whole(&self) -> E {
        self.nodes.get(1).copied().unwrap_or(E::EMPTY)
    }

    pub(crate) fn len(&self) -> usize {
        self.item_of_leaf.len()
    }

    /// Keeps the tree right after an item has moved, though less and less tight.
    pub(crate) fn refit(&mut self, item: usize, bounds: E) {
        let mut node = self.nodes.len() / 2 + self.leaf_of_item[item] as usize;
        self.nodes[node] = bounds;
        while node > 1 {
            node /= 2;
            self.enclose(node);
        }
    }

    /// Visits at least the items that may cost no more than the best so far, which `visit` returns.
    /// `least` is a cost that nothing in a box is under.
    #[inline]
    pub(crate) fn search(
        &self,
        mut best: f64,
        mut least: impl FnMut(&E) -> f64,
        mut visit: impl FnMut(usize) -> f64,
    ) {
        let leaves = self.nodes.len() / 2;
        let mut stack = [(0.0, 1u32); 34];
        let mut depth = usize::from(self.len() > 0);
        while depth > 0 {
            depth -= 1;
            let (cost, node) = stack[depth];
            if cost > best {
                continue;
            }
            if let Some(leaf) = (node as usize).checked_sub(leaves) {
                best = visit(self.item_of_leaf[leaf] as usize);
                continue;
            }
            let first = depth;
            for child in [2 * node, 2 * node + 1] {
                let below = &self.nodes[child as usize];
                let Bounds { low, high } = below.bounds();
                if low.x <= high.x {
                    let cost = least(below);
                    let is_ruled_out = cost > best;
                    stack[depth] = (cost, child);
                    depth += usize::from(!is_ruled_out);
                }
            }
            // The nearer goes on top.
            if depth == first + 2 && stack[first] < stack[first + 1] {
                stack.swap(first, first + 1);
            }
        }
    }
}

/// Orders the items that fill the first of `leaves` places so that each subtree's lie together.
fn sort_into_halves(items: &mut [(DVec3, u32)], leaves: usize) {
    let half = leaves / 2;
    if items.len() <= 2 {
        return;
    }
    if items.len() > half {
        let spread = items.iter().fold(Bounds::EMPTY, |all, &(at, _)| {
            all.union(Bounds { low: at, high: at })
        });
        let axis = (spread.high - spread.low).max_position();
        items.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    }
    let (first, second) = items.split_at_mut(half.min(items.len()));
    sort_into_halves(first, half);
    sort_into_halves(second, half);
}
