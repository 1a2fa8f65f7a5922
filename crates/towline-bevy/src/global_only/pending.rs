//! Nodes that wait to be written to a component, and going through many of them in a table's order.

use bevy_ecs::change_detection::ContiguousMut;
use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use towline::{NodeId, Scene};
use towline_host::grow_to;

use crate::table::Directory;

/// How many rows are taken at a time: a bit of a word for each, and all in the nearest cache.
const BATCH: usize = 64;

/// When more than one node in this many waits, a sweep is quicker than looking up each one's entity.
const SWEEP_SHARE: usize = 6;

/// A set of nodes. It knows only their indices, which others may have got since.
#[derive(Default)]
pub(crate) struct Pending {
    members: Vec<bool>,
    /// Since it was last drained.
    insertions: usize,
    /// Room for a batch's matrices.
    matrices: Vec<[f32; 16]>,
}

/// The waiting nodes of some rows of a table.
pub(super) struct Batch<'a> {
    /// Of all the rows.
    pub(super) entities: &'a [Entity],
    /// For each node, its place among those rows.
    pub(super) rows: &'a [u8],
    /// Column-major. A node without a pose has all zeros.
    pub(super) matrices: &'a [[f32; 16]],
}

impl Pending {
    #[inline(always)]
    pub(crate) fn insert(&mut self, node: NodeId) {
        *grow_to(&mut self.members, node.index(), false) = true;
        self.insertions += 1;
    }

    pub(crate) fn remove(&mut self, node: NodeId) {
        self.members
            .get_mut(node.index() as usize)
            .map(std::mem::take);
    }

    /// Visits each node's index, in ascending order.
    #[inline]
    pub(super) fn drain(&mut self, mut visit: impl FnMut(u32)) {
        if std::mem::take(&mut self.insertions) == 0 {
            return;
        }
        for (members, first) in self.members.chunks_mut(32).zip((0..).step_by(32)) {
            // Unlike `any`, this compiles to vector code.
            if members.iter().fold(false, |any, member| any | member) {
                for (member, index) in members.iter_mut().zip(first..) {
                    if std::mem::take(member) {
                        visit(index);
                    }
                }
            }
        }
    }

    pub(super) fn is_worth_a_sweep(&self, scene: &Scene) -> bool {
        self.insertions * SWEEP_SHARE > scene.len()
    }

    /// Takes out the nodes of a table's `entities`, and has `write` put each batch into its rows of
    /// `column`. That bypasses change detection, and returns a bit for each row that it has changed.
    pub(super) fn sweep<T>(
        &mut self,
        scene: &Scene,
        directory: &Directory,
        (entities, mut column): (&[Entity], ContiguousMut<T>),
        mut write: impl FnMut(Batch, &mut ContiguousMut<T>) -> u64,
    ) {
        let (mut rows, mut nodes) = ([0; BATCH], [NodeId::DANGLING; BATCH]);
        for (entities, first) in entities.chunks(BATCH).zip((0..).step_by(BATCH)) {
            let (members, mut count) = (&mut self.members[..], 0);
            for (row, &entity) in entities.iter().enumerate() {
                if let Some(node) = directory.node(entity)
                    && members
                        .get_mut(node.index() as usize)
                        .is_some_and(std::mem::take)
                {
                    (rows[count], nodes[count]) = (row as u8, node);
                    count += 1;
                }
            }
            scene.export_f32(
                nodes[..count].iter().copied(),
                DVec3::ZERO,
                &mut self.matrices,
            );
            let mut part = column
                .reborrow()
                .slice(first..first + entities.len() as u32);
            let batch = Batch {
                entities,
                rows: &rows[..count],
                matrices: &self.matrices,
            };
            let mut changed = write(batch, &mut part);
            while changed != 0 {
                let start = changed.trailing_zeros();
                let end = start + (changed >> start).trailing_ones();
                part.reborrow().slice(start..end).mark_all_as_changed();
                changed &= u64::MAX.unbounded_shl(end);
            }
        }
    }
}
