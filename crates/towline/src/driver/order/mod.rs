//! The order of jobs: each after every job that can move what it reads.
//!
//! It is a cache, kept between steps. A change to a node that no job reads is mended in place, by
//! putting that node's jobs last; any other change has the order rebuilt when it is next needed.
//! Both give the same poses, because jobs that are in no loop may go in any valid order.

mod build;
mod graph;
mod job;
mod ties;

pub(crate) use job::{Job, Jobs};

use crate::hierarchy::Hierarchy;
use crate::store::{Bits, NONE, Slot, Table};

/// How far up a relink looks for jobs before it settles for a rebuild.
const MOST_CLIMB: usize = 64;

#[derive(Debug, Clone, Default)]
pub(crate) struct Order {
    valid: bool,
    has_loops: bool,
    /// A job names a handle that a spawn may yet give out.
    awaits_birth: bool,
    entries: Vec<Job>,
    blanks: usize,
    /// The first entry of each node that is not tied. Its other jobs come straight after.
    places: Table<u32>,
    /// At least the nodes that jobs read, with all their ancestors.
    read: Bits,
    ties: ties::Ties,
    /// The entry of each tied job, with that of each job that writes one of its nodes just before or after.
    neighbours: Vec<(u32, u32)>,
    builder: build::Builder,
}

impl Order {
    pub(crate) fn invalidate(&mut self) {
        self.valid = false;
    }

    #[inline]
    pub(crate) fn prepare(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        if !self.valid {
            self.rebuild(hierarchy, jobs);
        }
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[Job] {
        &self.entries
    }

    /// Visits the entries that write one of this entry's nodes just before or after it.
    pub(crate) fn writers_beside(&self, entry: u32, visit: impl FnMut(u32)) {
        let slot = self.entries[entry as usize].slot;
        if self.ties.nodes.contains(slot) {
            let first = self.neighbours.partition_point(|pair| pair.0 < entry);
            let own = self.neighbours[first..]
                .iter()
                .take_while(|pair| pair.0 == entry);
            own.map(|pair| pair.1).for_each(visit);
        } else {
            let job = |other: &u32| self.entries.get(*other as usize);
            let beside = [entry.wrapping_sub(1), entry + 1].into_iter();
            beside
                .filter(|other| job(other).is_some_and(|job| job.slot == slot))
                .for_each(visit);
        }
    }

    #[inline]
    pub(crate) fn note_spawn(&mut self) {
        self.valid &= !self.awaits_birth;
    }

    #[inline]
    pub(crate) fn note_despawn(&mut self, slot: Slot) {
        self.valid &= !(self.read.remove(slot) && self.has_loops || self.ties.nodes.contains(slot));
        self.unlist(slot);
    }

    #[inline]
    pub(crate) fn note_new_parent(&mut self, slot: Slot, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        let parent = hierarchy.parent(slot);
        if self.ties.nodes.contains(slot) {
            self.valid = false;
        } else if self.read.contains(slot) {
            // Ancestors that nothing writes make no demand on the order, though a loop may have opened.
            let mut upward =
                std::iter::successors(parent, |&above| hierarchy.parent(above)).enumerate();
            self.valid = self.valid
                && !self.has_loops
                && upward.all(|(height, above)| height < MOST_CLIMB && !self.is_written(above));
            if let Some(parent) = parent.filter(|_| self.valid) {
                self.mark_read(parent, hierarchy);
            }
        } else if parent.is_some() && self.places.contains(slot) {
            self.note_new_jobs(slot, hierarchy, jobs);
        }
    }

    fn is_written(&self, slot: Slot) -> bool {
        self.places.contains(slot) || self.ties.nodes.contains(slot)
    }

    fn mark_read(&mut self, slot: Slot, hierarchy: &Hierarchy) {
        let mut next = Some(slot);
        while let Some(above) = next.filter(|&above| self.read.insert(above)) {
            next = hierarchy.parent(above);
        }
    }

    /// The node has gained or lost a job, or one of its jobs reads or writes other nodes.
    pub(crate) fn note_new_jobs(&mut self, slot: Slot, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        let (mut has_jobs, mut is_tied) = (false, self.ties.nodes.contains(slot));
        jobs.on(slot, |job| {
            has_jobs = true;
            self.valid &= !jobs.reads_group(job);
            jobs.writes(job, |_| is_tied = true);
        });
        self.valid &= !(is_tied || self.read.contains(slot) && (has_jobs || self.has_loops));
        if !self.valid {
            return;
        }
        self.unlist(slot);
        if has_jobs {
            self.places
                .insert(hierarchy.id(slot), self.entries.len() as u32);
            jobs.on(slot, |job| self.entries.push(job));
            self.awaits_birth |= inputs(slot, hierarchy, jobs, |input| {
                self.mark_read(input, hierarchy)
            });
        }
    }

    #[inline]
    fn unlist(&mut self, slot: Slot) {
        if let Some(place) = self.places.remove(slot) {
            let own = self.entries[place as usize..].iter_mut();
            for job in own.take_while(|job| job.slot == slot) {
                job.slot = NONE;
                self.blanks += 1;
            }
            self.valid &= 2 * self.blanks <= self.entries.len() + 16;
        }
    }
}

/// Visits the living nodes that a node's world pose is made from, if it is not tied. Returns
/// whether one is still to be born.
fn inputs(
    slot: Slot,
    hierarchy: &Hierarchy,
    jobs: &impl Jobs,
    mut visit: impl FnMut(Slot),
) -> bool {
    let mut awaits_birth = false;
    hierarchy.parent(slot).into_iter().for_each(&mut visit);
    jobs.on(slot, |job| {
        jobs.reads(job, |target| match hierarchy.slot(target) {
            Some(target) => visit(target),
            None => awaits_birth |= hierarchy.is_unborn(target),
        });
    });
    awaits_birth
}
