use glam::DMat3;

use super::links::{Links, NodeLinks, some};
use super::propagate::drain_parents_first;
use super::runs::Runs;
use crate::id::VACANT;
use crate::math::{Matrix, Mirror};
use crate::store::{Bits, NONE, PerNode, Slot, Table, reusing_clone};
use crate::{NodeId, Pose};

/// The node has no pose.
pub(super) const NO_POSE: u8 = 1;
/// The node's parent stands in for a socket that does not exist yet.
pub(super) const UNBOUND: u8 = 2;
/// The node has a row in `Nodes::matrices`.
pub(super) const HAS_MATRIX: u8 = 4;
/// The node's scale is zero or negative on some axis.
pub(super) const ODD_SCALE: u8 = 8;
/// The node leaves out this channel of its parent.
pub(super) const DROPS_POSITION: u8 = 16;
pub(super) const DROPS_ROTATION: u8 = 32;
pub(super) const DROPS_SCALE: u8 = 64;
/// The vector kernel leaves such a node to the portable one.
pub(super) const SPECIAL: u8 = HAS_MATRIX | DROPS_POSITION | DROPS_ROTATION | DROPS_SCALE;

/// What a call checks of a node, together in one cache line.
#[derive(Debug, Clone, Copy)]
pub(super) struct Meta {
    pub(super) generation: u32,
    pub(super) flags: u8,
    /// What the node inherited when its stored world matrix was composed.
    pub(super) inherited: Inherited,
}

impl Meta {
    #[inline]
    pub(super) fn is_alive(self) -> bool {
        self.generation & VACANT == 0
    }

    #[inline]
    pub(super) fn is_drawn(self) -> bool {
        self.is_alive() & (self.flags & NO_POSE == 0)
    }
}

/// What passes down the tree beside the matrix.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Inherited {
    pub(crate) mirror: Mirror,
    pub(crate) waiting: bool,
}

/// All that the kernel needs to know of a node: whose world matrix it composes with, and whether it is `SPECIAL`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Frame(u32);

impl Frame {
    pub(super) const ROOT: Self = Self(NONE);

    #[inline]
    pub(super) fn new(parent: Option<Slot>, is_special: bool) -> Self {
        Self(parent.unwrap_or(NONE) | u32::from(is_special) << 31)
    }

    /// The parent, or `NONE`, which is past the end of every column.
    #[inline]
    pub(super) fn index(self) -> Slot {
        self.0 & NONE
    }

    #[inline]
    pub(super) fn parent(self) -> Option<Slot> {
        some(self.index())
    }

    /// How far the parent lies after `first`. It is past the end of the columns if the parent lies
    /// before, if there is none, or if the node is special.
    #[inline(always)]
    pub(super) fn plain_from(self, first: Slot) -> u32 {
        self.0.wrapping_sub(first)
    }

    /// Whether all are plain roots, and whether each is that or plainly follows a slot from `first`
    /// up to its own, the first of which is `own` after that. It has no branch, and so is vectorised.
    #[inline(always)]
    pub(super) fn survey(frames: &[Self], first: Slot, own: u32) -> (bool, bool) {
        // Only the top bits count.
        let (mut roots, mut near) = (u32::MAX, u32::MAX);
        for (own, frame) in (own..).zip(frames) {
            let (is_root, parent) = (frame.0.wrapping_add(1) & !frame.0, frame.plain_from(first));
            roots &= is_root;
            near &= is_root | parent.wrapping_sub(own) & !parent;
        }
        (roots > NONE, near > NONE)
    }

    #[inline]
    pub(super) fn is_special(self) -> bool {
        self.0 > NONE
    }
}

/// The linear part of a local matrix that the pose does not give to the bit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct LocalMatrix {
    pub(crate) linear: DMat3,
    /// With shear, the part that stays when the node is turned.
    pub(crate) stretch: Option<DMat3>,
}

reusing_clone! {
    /// What callers have written: the part of the hierarchy that a snapshot holds.
    #[derive(Debug, Default)]
    pub(crate) struct Nodes {
        pub(super) metas: Vec<Meta>,
        pub(super) frames: Vec<Frame>,
        pub(super) locals: Vec<Pose>,
        pub(super) matrices: Table<LocalMatrix>,
        pub(super) spatial: Links,
        pub(super) runs: Runs,
        pub(super) owners: Links,
        pub(super) free: Bits,
        /// Slots that have used all their generations. They stay empty, so that no handle comes back.
        pub(super) retired: Bits,
        pub(super) alive: usize,
        /// Whether any node has ever been mirrored or has waited. Until then nothing is inherited.
        pub(super) inherits: bool,
    }
}

impl Nodes {
    #[inline]
    pub(super) fn id(&self, slot: Slot) -> NodeId {
        NodeId::new(slot, self.metas[slot as usize].generation)
    }

    #[inline]
    pub(super) fn frame(&self, slot: Slot) -> Frame {
        self.frames[slot as usize]
    }

    /// Changes the link to the parent. The caller has ruled out a cycle.
    #[inline]
    pub(super) fn relink(&mut self, slot: Slot, parent: Option<Slot>) {
        self.runs.end_at(self.spatial.parent(slot), &self.spatial);
        self.runs.end_at(parent, &self.spatial);
        self.spatial.set(slot, parent);
    }

    #[inline]
    pub(super) fn local_matrix(&self, slot: Slot) -> Matrix {
        let pose = &self.locals[slot as usize];
        if self.frame(slot).is_special()
            && let Some(matrix) = self.matrices.get(slot)
        {
            return Matrix::from_parts(&matrix.linear, pose.position);
        }
        Matrix::from_pose(pose)
    }

    /// The node's world matrix, from its parent's. What the parent inherits must be up to date.
    #[inline]
    pub(super) fn compose(&self, slot: Slot, parent: Option<&Matrix>) -> Matrix {
        let mirror = || {
            self.metas[self.frame(slot).index() as usize]
                .inherited
                .mirror
        };
        self.compose_below(slot, parent, mirror)
    }

    #[inline(always)]
    pub(super) fn compose_below(
        &self,
        slot: Slot,
        parent: Option<&Matrix>,
        mirror: impl FnOnce() -> Mirror,
    ) -> Matrix {
        let local = self.local_matrix(slot);
        match parent {
            Some(parent) if self.frame(slot).is_special() => self
                .channels_inherited(slot)
                .frame(parent, mirror())
                .then(&local),
            Some(parent) => parent.then(&local),
            None => local,
        }
    }

    /// What the node inherits, from what its parent does.
    pub(super) fn inherit(&self, slot: Slot, parent: Option<Inherited>) -> Inherited {
        let own = Mirror::of(self.locals[slot as usize].scale);
        match parent {
            Some(parent) => Inherited {
                mirror: self.channels_inherited(slot).mirror(parent.mirror) ^ own,
                ..parent
            },
            None => Inherited {
                mirror: own,
                waiting: self.spatial.parent(slot).is_some(),
            },
        }
    }

    /// Stores what the node inherits. Its parent's must be up to date.
    #[inline]
    pub(super) fn store_inherited(&mut self, slot: Slot) {
        let parent = self
            .frame(slot)
            .parent()
            .map(|parent| self.metas[parent as usize].inherited);
        self.metas[slot as usize].inherited = self.inherit(slot, parent);
    }

    /// `store_inherited` for a set, which it empties.
    pub(super) fn store_all_inherited(&mut self, set: &mut Bits, stack: &mut Vec<Slot>) {
        let mut order = Vec::with_capacity(set.len());
        drain_parents_first(set, &self.frames, stack, |slot| order.push(slot));
        order
            .into_iter()
            .for_each(|slot| self.store_inherited(slot));
    }

    /// Finds the runs again once many have ended, so that each edit pays for a few slots of the search.
    pub(super) fn find_runs_if_outdated(&mut self, stack: &mut Vec<Slot>) {
        if self.runs.are_outdated(self.metas.len()) {
            self.runs.find_all(&self.spatial, stack);
        }
    }

    /// Adds every living slot to `set`.
    pub(super) fn fill(&self, set: &mut Bits) {
        let slots = self.metas.len();
        for index in 0..slots.div_ceil(64) {
            let in_use = Bits::below(slots, index);
            set.insert_word(
                index,
                in_use & !self.free.word(index) & !self.retired.word(index),
            );
        }
    }

    pub(crate) fn size_in_bytes(&self) -> usize {
        let node =
            size_of::<Meta>() + size_of::<Frame>() + size_of::<Pose>() + 2 * size_of::<NodeLinks>();
        self.metas.len() * node + self.runs.size_in_bytes() + self.matrices.size_in_bytes()
    }
}
