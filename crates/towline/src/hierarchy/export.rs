//! Rounding world matrices to f32 for a renderer.

use std::ops::Range;

use glam::DVec3;

use super::changes::ChangeLog;
use super::nodes::Meta;
use super::threads::thread_count;
use super::{Hierarchy, at_once, prefetch};
use crate::NodeId;
use crate::error::{Result, finite_vector, require};
use crate::math::lanes::{Arithmetic, Rows, Work};
use crate::store::{Bits, Slot};

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 64;

/// How many slots a thread takes at a time.
const PART: usize = 4096;

/// The matrix of a node that is dead or has no pose. With a last element of 0, a renderer that
/// divides by it would get bounds of NaN.
pub(super) const UNDRAWN: [f32; 16] = {
    let mut matrix = [0.0; 16];
    matrix[15] = 1.0;
    matrix
};

/// How many slices are kept up to date beside the last one that was written.
const MOST_OTHERS: usize = 3;

/// Where [`Scene::export`](crate::Scene::export) writes world matrices, and which.
///
/// A node's matrix goes to its [`index`](NodeId::index), as column-major f32. One that is dead or
/// has no pose gets zeros and a last element of 1, which draws nothing.
#[derive(Debug)]
pub struct Export<'a> {
    matrices: &'a mut [[f32; 16]],
    origin: DVec3,
    only_changed: bool,
}

impl<'a> Export<'a> {
    /// Into a slice of at least [`Scene::index_count`](crate::Scene::index_count) matrices, such as a mapped GPU buffer.
    pub fn to(matrices: &'a mut [[f32; 16]]) -> Self {
        Self {
            matrices,
            origin: DVec3::ZERO,
            only_changed: false,
        }
    }

    /// Subtracts this point, usually near the camera, before rounding.
    #[must_use]
    pub fn origin(mut self, origin: impl Into<DVec3>) -> Self {
        self.origin = origin.into();
        self
    }

    /// Writes only what may have changed since the scene's last export to this slice, which must
    /// still hold that. Exports to other slices do not matter.
    ///
    /// A scene knows up to four slices, by their address and length. It writes everything to any
    /// other, and after a change of origin.
    #[must_use]
    pub fn only_changed(mut self, only_changed: bool) -> Self {
        self.only_changed = only_changed;
        self
    }

    pub(super) fn in_parts(
        &mut self,
        slots: usize,
    ) -> impl Iterator<Item = (&mut [[f32; 16]], DVec3)> {
        let origin = self.origin;
        self.matrices
            .chunks_mut(slots)
            .map(move |part| (part, origin))
    }
}

/// What one export leaves for the next.
#[derive(Debug, Clone, Default)]
pub(super) struct Exports {
    /// Slots whose matrices have changed since, beside the recent ones.
    pub(super) due: Bits,
    written: Bits,
    /// The slice that `due` is for, if that is kept track of.
    slice: Option<Slice>,
    /// The other slices that are, the latest last, with what is due to each.
    others: Vec<(Slice, Bits)>,
    /// The most slots that any export has had. A restore may have taken some away since.
    most_slots: usize,
}

#[derive(Debug, Clone, Copy)]
struct Slice {
    /// The slice's address and length.
    place: (usize, usize),
    origin: [u64; 3],
}

impl Exports {
    #[inline]
    pub(super) fn dues(&mut self) -> impl Iterator<Item = &mut Bits> {
        std::iter::once(&mut self.due).chain(self.others.iter_mut().map(|(_, due)| due))
    }

    /// Makes `due` that of the export's slice.
    fn turn_to(&mut self, export: &Export<'_>, slots: usize) {
        let slice = Slice {
            place: (export.matrices.as_ptr().addr(), export.matrices.len()),
            origin: export.origin.to_array().map(f64::to_bits),
        };
        let mut known = self.slice.take_if(|last| last.place == slice.place);
        if known.is_none() {
            if let Some(last) = self.slice.take() {
                self.others.push((last, std::mem::take(&mut self.due)));
            }
            if let Some(index) = self
                .others
                .iter()
                .position(|(other, _)| other.place == slice.place)
            {
                let (other, due) = self.others.remove(index);
                (known, self.due) = (Some(other), due);
            }
            self.others
                .drain(..self.others.len().saturating_sub(MOST_OTHERS));
        }
        self.most_slots = self.most_slots.max(slots);
        if !export.only_changed || known.is_none_or(|known| known.origin != slice.origin) {
            self.due.insert_run(0..self.most_slots as Slot);
        }
        // A whole export on the side may be to a slice that is freed, and whose place a kept one then takes.
        let is_kept = export.only_changed || known.is_some() || self.others.is_empty();
        self.slice = is_kept.then_some(slice);
    }
}

impl ChangeLog {
    fn exports(&mut self) -> &mut Exports {
        self.exports.get_or_insert_default()
    }

    pub(super) fn unexported(&mut self) -> &Bits {
        &self.exports().due
    }

    /// A pass has exported these words of slots, after composing them.
    pub(super) fn note_exported(&mut self, words: impl Iterator<Item = u64>) {
        self.hand_on_recent();
        let exports = self.exports();
        for (index, word) in words.enumerate() {
            exports.due.remove_word(index, word);
            exports.written.insert_word(index, word);
        }
    }
}

/// Exports some of up to 64 slots.
#[inline(always)]
pub(super) fn round_word(
    arithmetic: impl Arithmetic,
    slots: u64,
    metas: &[Meta],
    worlds: &[Rows],
    origin: DVec3,
    matrices: &mut [[f32; 16]],
) {
    // With one length for all columns, one check covers a slot.
    let (worlds, matrices) = (&worlds[..metas.len()], &mut matrices[..metas.len()]);
    let in_use = Bits::below(metas.len(), 0);
    for slot in Bits::slots(0, slots & in_use).map(|slot| slot as usize) {
        prefetch(matrices.as_ptr().wrapping_add(slot + AHEAD));
        if metas[slot].is_drawn() {
            matrices[slot] = arithmetic.round(&worlds[slot], origin);
        } else {
            matrices[slot] = UNDRAWN;
        }
    }
}

/// Exports what is due of a run of slots.
struct Part<'a> {
    first_word: usize,
    due: &'a Bits,
    metas: &'a [Meta],
    worlds: &'a [Rows],
    matrices: &'a mut [[f32; 16]],
    origin: DVec3,
}

impl Work for Part<'_> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let words = (self.metas.chunks(64))
            .zip(self.worlds.chunks(64))
            .zip(self.matrices.chunks_mut(64));
        for (index, ((metas, worlds), matrices)) in (self.first_word..).zip(words) {
            let slots = self.due.word(index);
            round_word(arithmetic, slots, metas, worlds, self.origin, matrices);
        }
    }
}

/// Exports a list of nodes.
struct List<'a, I> {
    hierarchy: &'a Hierarchy,
    nodes: I,
    origin: DVec3,
    matrices: &'a mut Vec<[f32; 16]>,
}

impl<I: Iterator<Item = NodeId>> Work for List<'_, I> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let (hierarchy, mut matrices) = (self.hierarchy, std::mem::take(self.matrices));
        let (worlds, is_stored) = (
            hierarchy.worlds.as_slice(),
            hierarchy.is_clean() && hierarchy.unstored.is_empty(),
        );
        matrices.reserve(self.nodes.size_hint().0);
        // `extend` would not be inlined, and so not be compiled for the kernel.
        for node in self.nodes {
            matrices.push(match hierarchy.posed(node) {
                Some(slot) if is_stored => arithmetic.round(&worlds[slot as usize], self.origin),
                Some(slot) => arithmetic.round(&hierarchy.world(slot).0, self.origin),
                None => UNDRAWN,
            });
        }
        *self.matrices = matrices;
    }
}

impl Hierarchy {
    pub(crate) fn export_list(
        &self,
        nodes: impl Iterator<Item = NodeId>,
        origin: DVec3,
        matrices: &mut Vec<[f32; 16]>,
    ) {
        matrices.clear();
        self.kernel.work(List {
            hierarchy: self,
            nodes,
            origin,
            matrices,
        });
    }

    pub(crate) fn export(&mut self, mut export: Export<'_>) -> Result {
        self.begin_export(&export)?;
        if !self.is_clean() {
            self.propagate(Some(&mut export));
        }
        self.finish_export(export);
        Ok(())
    }

    /// The runs of slots that the last export wrote.
    pub(crate) fn exported(&self) -> impl Iterator<Item = Range<usize>> {
        let exports = self.changes.exports.iter();
        exports.flat_map(|exports| exports.written.runs())
    }

    pub(crate) fn begin_export(&mut self, export: &Export<'_>) -> Result {
        let (slots, room) = (self.slot_count(), export.matrices.len());
        finite_vector("origin", export.origin)?;
        require(
            room >= slots,
            "the number of matrices",
            "at least the scene's `index_count`",
            room as f64,
        )?;
        self.changes.hand_on_recent();
        let exports = self.changes.exports();
        exports.written.clear();
        exports.turn_to(export, slots);
        Ok(())
    }

    pub(crate) fn finish_export(&mut self, mut export: Export<'_>) {
        self.changes.hand_on_recent();
        if self.changes.unexported().is_empty() {
            return;
        }
        self.store_leaves(|own, index| {
            own.changes
                .exports
                .as_ref()
                .map_or(0, |exports| exports.due.word(index))
        });
        let (slots, kernel) = (self.slot_count(), self.kernel);
        let Exports { due, written, .. } = self.changes.exports();
        let columns = (self.nodes.metas.chunks(PART)).zip(self.worlds.as_slice().chunks(PART));
        let parts = columns.zip(export.in_parts(PART)).enumerate();
        let parts = parts.map(|(index, ((metas, worlds), (matrices, origin)))| Part {
            first_word: index * PART / 64,
            due,
            metas,
            worlds,
            matrices,
            origin,
        });
        let parts = parts.filter(|part| due.has_any_near(part.first_word));
        let threads = thread_count(self.threads, due.len());
        at_once(threads, parts, |part| kernel.work(part));
        while let Some((index, word)) = due.pop_word() {
            // A restore may have taken away slots that were exported.
            let word = word & Bits::below(export.matrices.len(), index);
            for slot in Bits::slots(index, word & !Bits::below(slots, index)) {
                export.matrices[slot as usize] = UNDRAWN;
            }
            written.insert_word(index, word);
        }
    }
}
