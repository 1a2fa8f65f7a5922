//! The whole jumps of nodes that have children, so that no chain of them is added up twice.

use std::sync::{Mutex, PoisonError};

use crate::hierarchy::{Hierarchy, Inherit};
use crate::solve::Jump;
use crate::store::{PerNode, Slot, Table};

/// A cache, which solvers on any thread may fill.
#[derive(Debug, Default)]
pub(crate) struct Totals(Mutex<Cache>);

#[derive(Debug, Default)]
struct Cache {
    /// With a node it has all that are touched above it.
    known: Table<Jump>,
    /// Whether some depend on where their parents are, as part of a turn does.
    depends_on_poses: bool,
    /// `Hierarchy::poses_toggled` at the time, since that changes whom a node composes with.
    toggled: u64,
    stack: Vec<Slot>,
}

impl PerNode for Totals {
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        self.cache().known.discard(slot);
    }
}

impl Clone for Totals {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.clear();
    }
}

impl Totals {
    #[inline(always)]
    fn cache(&mut self) -> &mut Cache {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(never)]
    pub(super) fn clear(&mut self) {
        self.cache().known.clear();
        self.cache().depends_on_poses = false;
    }

    pub(super) fn contains(&mut self, slot: Slot) -> bool {
        self.cache().known.contains(slot)
    }

    #[inline(always)]
    pub(super) fn depend_on_poses(&mut self) -> bool {
        self.cache().depends_on_poses
    }

    /// The whole jump of a node that others compose with. `own` gives what a node adds to its
    /// parent's jump, and `is_touched` whether it may have jumped at all.
    pub(super) fn of(
        &self,
        frame: Option<Slot>,
        hierarchy: &Hierarchy,
        is_touched: impl Fn(Slot) -> bool,
        own: impl Fn(Slot) -> Option<Jump>,
    ) -> Jump {
        if !frame.is_some_and(&is_touched) {
            return Jump::NONE;
        }
        let cache = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut cache.toggled, hierarchy.poses_toggled()) != cache.toggled {
            cache.known.clear();
        }
        let (mut next, mut total) = (frame, Jump::NONE);
        while let Some(slot) = next.filter(|&slot| is_touched(slot)) {
            if let Some(known) = cache.known.get(slot) {
                total = *known;
                break;
            }
            cache.stack.push(slot);
            next = hierarchy.frame(slot);
        }
        while let Some(slot) = cache.stack.pop() {
            cache.depends_on_poses |=
                !total.only_shifts() && hierarchy.inherit(slot) != Inherit::ALL;
            total = passed_to(slot, total, hierarchy);
            total = own(slot).map_or(total, |own| total.after(&own));
            cache.known.insert(hierarchy.id(slot), total);
        }
        total
    }
}

/// What a node's frame does when its parent makes `jump`.
#[inline]
pub(super) fn passed_to(slot: Slot, jump: Jump, hierarchy: &Hierarchy) -> Jump {
    let frame = hierarchy.parent_frame(slot);
    match frame.filter(|frame| !frame.is_whole()) {
        None => jump,
        Some(frame) if jump.only_shifts() => match frame.inherit.contains(Inherit::POSITION) {
            true => jump,
            false => Jump::NONE,
        },
        Some(frame) => {
            let (parent, inherited) = hierarchy.world_and_inherited(frame.slot);
            let frame = |parent| frame.inherit.frame(parent, inherited.mirror);
            Jump::between(&frame(&jump.inverse().matrix(&parent)), &frame(&parent))
        }
    }
}
