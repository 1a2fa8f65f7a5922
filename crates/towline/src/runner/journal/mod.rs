//! What jobs have overwritten, so that it can be put back.
//!
//! A job that goes on from its node's pose has its *writes* kept until the step ends, in case it has
//! to be done again. A driver that corrects an input pose has a *layer*, which is lifted before
//! anything else moves the node.

#[cfg(feature = "serde")]
mod forms;
mod layers;

pub(crate) use layers::{Layers, Reframe};
#[cfg(feature = "serde")]
pub(crate) use {
    forms::JournalPart,
    layers::stored::{StoredLayer, StoredLayers},
};

use super::space::Undo;
use super::{Copying, Job, Space};
use crate::store::{NONE, PerNode, Slot, Table, reusing_clone};
use crate::{NodeId, Pose};

reusing_clone! {
    #[derive(Debug, Default)]
    pub(crate) struct Journal {
        writes: Vec<Write>,
        /// The last write by the jobs on each node, among the first `indexed`. Most steps never ask.
        latest: Table<u32>,
        indexed: usize,
        /// By driver, so the last lies on top.
        layers: Vec<Layers>,
    }
}

/// What one job did to one node.
#[derive(Debug, Clone)]
struct Write {
    /// The job's node.
    holder: NodeId,
    driver: u8,
    /// `None` once the write has been undone, or can no longer be.
    part: Option<u8>,
    /// The write before it of a job on the same node, once it is indexed.
    earlier: u32,
    node: NodeId,
    undo: Undo,
}

impl PerNode for Journal {
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        self.layers
            .iter_mut()
            .for_each(|layers| layers.forget(slot));
    }

    fn size_in_bytes(&self) -> usize {
        let layers = self.layers.iter().map(PerNode::size_in_bytes);
        size_of_val(&*self.writes) + layers.sum::<usize>()
    }

    fn reindex(&mut self, alive: &dyn Fn(NodeId) -> bool) -> Result<(), NodeId> {
        let mut layers = self.layers.iter_mut();
        layers.try_for_each(|layers| layers.reindex(alive))
    }
}

/// # Writes
impl Journal {
    #[inline(always)]
    pub(super) fn write_count(&self) -> usize {
        self.writes.len()
    }

    /// The job is about to write the node, if that has a pose.
    #[inline(always)]
    pub(super) fn begin_write(&mut self, job: Job, node: NodeId, scales: bool, space: &Space<'_>) {
        if let Some(slot) = space.posed(node) {
            self.writes.push(Write {
                holder: space.id(job.slot),
                driver: job.driver,
                part: Some(job.part),
                earlier: NONE,
                node,
                undo: space.begin_write(slot, scales),
            });
        }
    }

    #[inline(always)]
    pub(super) fn end_writes(&mut self, first: usize, space: &Space<'_>) {
        for write in &mut self.writes[first..] {
            space.end_write(write.node.index(), &mut write.undo);
        }
    }

    /// Makes the writes so far quick to find by their jobs' nodes.
    pub(crate) fn index(&mut self) {
        for (index, write) in self.writes.iter_mut().enumerate().skip(self.indexed) {
            let latest = self.latest.get_or_insert_with(write.holder, || NONE);
            write.earlier = std::mem::replace(latest, index as u32);
        }
        self.indexed = self.writes.len();
    }

    /// Visits the writes of the driver's jobs on the job's node, the last first.
    fn each_write(&mut self, job: Job, mut visit: impl FnMut(&mut Write)) {
        self.index();
        let mut next = self.latest.get(job.slot).copied().unwrap_or(NONE);
        while let Some(write) = self.writes.get_mut(next as usize) {
            next = write.earlier;
            if write.driver == job.driver {
                visit(write);
            }
        }
    }

    /// Puts back what the job wrote and says so, unless one of those nodes has been moved since,
    /// which then stands, or the driver cannot `rewind`.
    pub(super) fn undo(
        &mut self,
        job: Job,
        space: &mut Space<'_>,
        rewind: &mut dyn FnMut(&Space<'_>) -> bool,
    ) -> bool {
        let (mut has_any, mut is_untouched) = (false, true);
        self.each_write(job, |write| {
            if write.part == Some(job.part) {
                let slot = space.slot(write.node);
                has_any = true;
                is_untouched &= slot.is_none_or(|slot| space.is_untouched(slot, &write.undo));
            }
        });
        let is_undone = has_any && is_untouched && rewind(space);
        self.each_write(job, |write| {
            if write.part.take_if(|part| *part == job.part).is_some()
                && let Some(slot) = space.slot(write.node).filter(|_| is_undone)
            {
                space.undo(slot, &write.undo);
            }
        });
        is_undone
    }

    /// The job has gone, and its driver's later parts on that node have moved up.
    pub(crate) fn remove_job(&mut self, job: Job) {
        self.each_write(job, |write| {
            let kept = write.part.filter(|&part| part != job.part);
            write.part = kept.map(|part| part - u8::from(part > job.part));
        });
    }

    /// The step is over. If it took time, jumps are about to be forgotten.
    #[inline]
    pub(crate) fn close(&mut self, took_time: bool) {
        self.writes.clear();
        self.latest.clear();
        self.indexed = 0;
        if took_time {
            self.layers.iter_mut().for_each(Layers::forget_jumps);
        }
    }
}

/// # Layers
impl Journal {
    /// What the driver at this place in the list has laid over its nodes.
    #[inline(always)]
    pub(crate) fn layers_of(&mut self, driver: u8) -> &mut Layers {
        let place = (self.layers.iter().position(|own| own.driver == driver))
            .unwrap_or_else(|| self.add_layers(Layers::of(driver)));
        &mut self.layers[place]
    }

    #[cold]
    fn add_layers(&mut self, layers: Layers) -> usize {
        let place = self
            .layers
            .partition_point(|own| own.driver < layers.driver);
        self.layers.insert(place, layers);
        place
    }

    /// The nodes that have a layer, in no order and perhaps more than once.
    #[inline]
    pub(crate) fn layered(&self) -> impl Iterator<Item = NodeId> {
        self.layers.iter().flat_map(Layers::nodes).copied()
    }

    #[inline(always)]
    pub(crate) fn is_layered(&self, slot: Slot) -> bool {
        self.layers.iter().any(|layers| layers.contains(slot))
    }

    /// What a node that holds `now` would hold without any layer.
    #[inline]
    pub(crate) fn input(&self, slot: Slot, now: Pose) -> Pose {
        let from_the_top = self.layers.iter().rev();
        from_the_top.fold(now, |pose, layers| layers.under(slot, &pose))
    }

    /// Gives every node its input back.
    #[inline]
    pub(crate) fn lift_all(&mut self, space: &mut Space<'_>) {
        self.layered()
            .for_each(|node| space.note_before_rewrite(node));
        for layers in self.layers.iter_mut().rev() {
            layers.lift_all(space);
        }
    }

    pub(crate) fn reframe(&mut self, slot: Slot, reframe: &Reframe) {
        for layers in &mut self.layers {
            layers.reframe(slot, reframe);
        }
    }
}

/// # Copies
impl Journal {
    pub(crate) fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        for layers in &from.layers {
            self.layers_of(layers.driver).copy(layers, copying);
        }
        let mut places = Vec::new();
        for &(holder, _) in copying.nodes {
            let earlier = |&place: &u32| {
                Some(from.writes[place as usize].earlier).filter(|&place| place != NONE)
            };
            let first = places.len();
            places.extend(std::iter::successors(
                from.latest.of(holder).copied(),
                earlier,
            ));
            places[first..].reverse();
        }
        places.extend(from.indexed as u32..from.writes.len() as u32);
        for write in places.into_iter().map(|place| &from.writes[place as usize]) {
            if write.part.is_some()
                && let Some(holder) = copying.copy_of(write.holder)
                && let Some(node) = copying.copy_of(write.node)
            {
                let mut undo = write.undo.clone();
                undo.copy(write.node, copying);
                self.writes.push(Write {
                    holder,
                    node,
                    undo,
                    earlier: NONE,
                    ..*write
                });
            }
        }
    }
}
