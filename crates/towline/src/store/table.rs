use super::{NONE, PerNode, Slot};
use crate::NodeId;

/// A value for some of the nodes, stored densely so that a node without one costs nothing to step.
///
/// The order of the rows depends on past removals, so no result may depend on it.
#[derive(Debug)]
pub(crate) struct Table<T> {
    keys: Keys,
    values: Vec<T>,
}

super::reusing_clone! {
    /// Whose the rows are. It is not generic, so that all tables share its code.
    #[derive(Debug, Default)]
    struct Keys {
        /// The row of each slot, as far as the highest slot ever present.
        rows: Vec<u32>,
        nodes: Vec<NodeId>,
    }
}

impl Keys {
    #[inline]
    fn row(&self, slot: Slot) -> usize {
        self.rows.get(slot as usize).copied().unwrap_or(NONE) as usize
    }

    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn push(&mut self, node: NodeId) {
        self.index(node.index(), self.nodes.len());
        self.nodes.push(node);
    }

    #[inline]
    fn index(&mut self, slot: Slot, row: usize) {
        if slot as usize >= self.rows.len() {
            self.rows.resize(slot as usize + 1, NONE);
        }
        self.rows[slot as usize] = row as u32;
    }

    /// Moves the last row into the slot's, and gives that row.
    #[cfg_attr(not(target_family = "wasm"), inline)]
    fn swap_remove(&mut self, slot: Slot) -> usize {
        let row = self.row(slot);
        self.nodes.swap_remove(row);
        if let Some(moved) = self.nodes.get(row) {
            self.rows[moved.index() as usize] = row as u32;
        }
        self.rows[slot as usize] = NONE;
        row
    }

    #[inline]
    fn clear(&mut self) {
        for node in self.nodes.drain(..) {
            self.rows[node.index() as usize] = NONE;
        }
    }

    fn sorted_rows(&self) -> Vec<(Slot, u32)> {
        let mut rows = Vec::from_iter(self.nodes.iter().map(|node| node.index()).zip(0..));
        rows.sort_unstable();
        rows
    }

    fn reindex(&mut self, alive: &dyn Fn(NodeId) -> bool) -> Result<(), NodeId> {
        self.rows.clear();
        for row in 0..self.nodes.len() {
            let node = self.nodes[row];
            if !alive(node) || self.row(node.index()) < row {
                return Err(node);
            }
            self.index(node.index(), row);
        }
        Ok(())
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            keys: Keys::default(),
            values: Vec::new(),
        }
    }
}

impl<T: Clone> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self {
            keys: self.keys.clone(),
            values: self.values.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.keys.clone_from(&source.keys);
        self.values.clone_from(&source.values);
    }
}

impl<T> Table<T> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.keys.nodes.is_empty()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.keys.nodes.len()
    }

    #[inline]
    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.keys.row(slot) < self.values.len()
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Option<&T> {
        self.values.get(self.keys.row(slot))
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, slot: Slot) -> Option<&mut T> {
        let row = self.keys.row(slot);
        self.values.get_mut(row)
    }

    /// The value that lies `rows` after the slot's, which a loop over the nodes probably reaches soon.
    #[inline]
    pub(crate) fn after(&self, slot: Slot, rows: usize) -> Option<&T> {
        self.values.get(self.keys.row(slot) + rows)
    }

    /// Like `get`, for a handle that may be stale.
    #[inline]
    pub(crate) fn of(&self, node: NodeId) -> Option<&T> {
        let row = self.keys.row(node.index());
        (self.keys.nodes.get(row) == Some(&node)).then(|| &self.values[row])
    }

    pub(crate) fn get_or_insert_with(&mut self, node: NodeId, make: impl FnOnce() -> T) -> &mut T {
        let slot = node.index();
        if !self.contains(slot) {
            self.push(node, make());
        }
        let row = self.keys.row(slot);
        &mut self.values[row]
    }

    #[inline]
    fn push(&mut self, node: NodeId, value: T) {
        self.keys.push(node);
        self.values.push(value);
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, node: NodeId, value: T) {
        match self.get_mut(node.index()) {
            Some(old) => *old = value,
            None => self.push(node, value),
        }
    }

    /// Inserts or removes.
    pub(crate) fn set(&mut self, node: NodeId, value: Option<T>) {
        match value {
            Some(value) => self.insert(node, value),
            None => _ = self.remove(node.index()),
        }
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, slot: Slot) -> Option<T> {
        (!self.is_empty() && self.contains(slot)).then(|| self.remove_present(slot))
    }

    #[inline(never)]
    fn remove_present(&mut self, slot: Slot) -> T {
        self.values.swap_remove(self.keys.swap_remove(slot))
    }

    /// `remove` for a caller that does not want the value, which costs least where there is none.
    #[inline(always)]
    pub(crate) fn discard(&mut self, slot: Slot) {
        if !self.is_empty() {
            self.discard_any(slot);
        }
    }

    #[inline(never)]
    fn discard_any(&mut self, slot: Slot) {
        self.remove(slot);
    }

    pub(crate) fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
    }

    pub(crate) fn nodes(&self) -> &[NodeId] {
        &self.keys.nodes
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (NodeId, &T)> {
        self.keys.nodes.iter().copied().zip(&self.values)
    }

    /// The node in this slot, if it has a row.
    pub(crate) fn node_at(&self, slot: Slot) -> Option<NodeId> {
        self.keys.nodes.get(self.keys.row(slot)).copied()
    }

    /// The rows in the order of their handles.
    pub(crate) fn sorted(&self) -> impl Iterator<Item = (NodeId, &T)> {
        let rows = self.keys.sorted_rows().into_iter();
        rows.map(|(_, row)| (self.keys.nodes[row as usize], &self.values[row as usize]))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (NodeId, &mut T)> {
        self.keys.nodes.iter().copied().zip(&mut self.values)
    }

    /// Visits every row once, and removes those for which `keep` is false.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(NodeId, &mut T) -> bool) {
        for row in (0..self.len()).rev() {
            if !keep(self.keys.nodes[row], &mut self.values[row]) {
                self.remove(self.keys.nodes[row].index());
            }
        }
    }

    /// Rows from a file. The index waits for `reindex`, because their handles could make it any size.
    #[cfg(feature = "serde")]
    pub(crate) fn unindexed(rows: impl Iterator<Item = (NodeId, T)>) -> Self {
        let mut table = Self::default();
        for (node, value) in rows {
            table.keys.nodes.push(node);
            table.values.push(value);
        }
        table
    }
}

impl<T> PerNode for Table<T> {
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        self.discard(slot);
    }

    fn is_blank(&self) -> bool {
        self.is_empty()
    }

    /// The bytes of the rows, without what the values point to.
    fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.keys.rows) + size_of_val(&*self.keys.nodes) + size_of_val(&*self.values)
    }

    fn reindex(&mut self, alive: &dyn Fn(NodeId) -> bool) -> Result<(), NodeId> {
        self.keys.reindex(alive)
    }
}
