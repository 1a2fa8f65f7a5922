//! How far each node has jumped since followers last spent any time.
//!
//! A node holds only what it adds to its parent's jump, so a teleport costs nothing for each child
//! and one that is undone by a follower leaves no trace below it.

use glam::{DQuat, DVec3};

use super::Space;
use super::totals::{Totals, passed_to};
use crate::hierarchy::{Hierarchy, Link};
use crate::runner::{Copying, Move};
use crate::saved::stored;
use crate::solve::Jump;
use crate::store::{Bits, PerNode, Scratch, Slot, Table, tables};

tables! {
    pub(crate) struct Jumps {
        own: Table<OwnJump>,
        /// The nodes that may have jumped, with all below them, and whether by a teleport.
        touched: Table<bool>,
        /// How many jumps callers have made.
        made: Count,
        totals: Totals,
        stack: Scratch<Vec<Slot>>,
        ridden: Scratch<Bits>,
    }
}

type Count = u32;

impl PerNode for Count {}

#[derive(Debug, Clone, Copy)]
pub(crate) struct OwnJump {
    jump: Jump,
    /// Where the node was when the jump was last brought up to date, but for its frame's jump.
    pivot: DVec3,
    /// False in a state of version 2 or older, whose pivot has the frame's jump in it.
    is_below_frame: bool,
}

/// A node's jump at one moment, for something that must not answer to that part of it again.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SeenJump {
    jump: Jump,
    made: Count,
}

stored! {
    struct StoredJumps for Jumps {
        "own" => own: Rows<StoredOwnJump>,
        "touched" => touched: Rows<bool>,
        "made" => made: u32,
        .. totals, stack, ridden
    }

    struct StoredOwnJump for OwnJump {
        "jump" => jump: v1::Matrix,
        "pivot" => pivot: DVec3,
        #[serde(default, deserialize_with = "since_v3")]
        "below_frame" => is_below_frame: bool,
    }

    struct StoredSeenJump for SeenJump {
        "jump" => jump: v1::Matrix,
        "made" => made: u32,
    }
}

impl OwnJump {
    pub(super) fn copy(&mut self, moved: &Move) {
        moved.jump(&mut self.jump);
        moved.point(&mut self.pivot);
    }
}

impl SeenJump {
    /// Makes it a sighting in the new scene, of what `node` is there.
    pub(crate) fn copy(&mut self, node: impl Into<Option<crate::NodeId>>, copying: &Copying<'_>) {
        copying.move_of(node).jump(&mut self.jump);
        let [old, new] = copying.jump_counts;
        self.made = new.wrapping_sub(old.wrapping_sub(self.made));
    }
}

impl Jumps {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.touched.is_empty()
    }

    #[inline(always)]
    pub(crate) fn may_have_jumped(&self, slot: Slot) -> bool {
        !self.is_empty() && self.touched.contains(slot)
    }

    /// The node's local pose is about to change.
    #[inline(always)]
    pub(super) fn note_write(&mut self, slot: Slot, hierarchy: &Hierarchy) {
        if self.totals.depend_on_poses()
            && hierarchy.links(Link::Parent).has_children(slot)
            && (self.totals.contains(slot) || !self.touched.contains(slot))
        {
            self.totals.clear();
        }
    }

    /// Any pose may have changed.
    #[inline(always)]
    pub(super) fn note_unknown_writes(&mut self) {
        if self.totals.depend_on_poses() {
            self.totals.clear();
        }
    }

    /// How far the node has really jumped.
    #[inline(always)]
    pub(crate) fn of(&self, slot: Slot, hierarchy: &Hierarchy) -> Option<Jump> {
        self.may_have_jumped(slot)
            .then(|| self.total(slot, hierarchy))
            .and_then(Jump::if_any)
    }

    /// The jump of the node's frame.
    fn carried(&self, slot: Slot, hierarchy: &Hierarchy) -> Jump {
        let above = self.totals.of(
            hierarchy.frame(slot),
            hierarchy,
            |slot| self.touched.contains(slot),
            |slot| Some(self.own.get(slot)?.jump),
        );
        passed_to(slot, above, hierarchy)
    }

    #[inline(never)]
    fn total(&self, slot: Slot, hierarchy: &Hierarchy) -> Jump {
        let above = self.carried(slot, hierarchy);
        self.own
            .get(slot)
            .map_or(above, |own| above.after(&own.jump))
    }

    fn turning(&self, slot: Slot) -> Option<OwnJump> {
        self.own
            .get(slot)
            .copied()
            .filter(|own| !own.jump.only_shifts())
    }

    /// How many jumps callers have made.
    pub(crate) fn count(&self) -> u32 {
        self.made
    }

    pub(crate) fn is_teleport(&self, slot: Slot) -> bool {
        self.touched.get(slot) == Some(&true)
    }

    pub(crate) fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.own, &from.own, |own, _, copying| {
            own.copy(&copying.moved)
        });
        copying.plain_rows(&mut self.touched, &from.touched);
    }

    pub(crate) fn clear(&mut self) {
        self.own.clear();
        self.touched.clear();
        self.totals.clear();
        self.made = 0;
    }

    fn set_own(&mut self, slot: Slot, own: Option<OwnJump>, hierarchy: &Hierarchy) {
        if self.totals.contains(slot) {
            self.totals.clear();
        }
        self.own.set(hierarchy.id(slot), own);
    }

    /// Marks a subtree. It stops at nodes that are marked already, so all marking in one step is linear.
    fn touch(&mut self, root: Slot, is_teleport: bool, hierarchy: &Hierarchy) {
        self.stack.push(root);
        while let Some(slot) = self.stack.pop() {
            // Its total was worked out while nothing above it had jumped.
            if slot != root && self.totals.contains(slot) {
                self.totals.clear();
            }
            if self.touched.get(slot) < Some(&is_teleport) {
                self.touched.insert(hierarchy.id(slot), is_teleport);
                let children = hierarchy.links(Link::Parent).children(slot);
                self.stack
                    .extend(children.filter(|&child| hierarchy.frame(child).is_some()));
            }
        }
    }
}

fn unjumped(point: DVec3, jump: &Jump) -> DVec3 {
    jump.if_any()
        .map_or(point, |jump| jump.inverse().point(point))
}

/// # Jumps
///
/// No history is interpolated through a jump. Damped followers go along with one only if it
/// holds a teleport.
impl Space<'_> {
    #[inline(always)]
    pub(crate) fn any_jump(&self) -> bool {
        !self.state.jumps.is_empty()
    }

    #[inline(always)]
    pub(crate) fn may_have_jumped(&self, slot: Slot) -> bool {
        self.state.jumps.may_have_jumped(slot)
    }

    pub(crate) fn is_teleport(&self, slot: Slot) -> bool {
        self.state.jumps.is_teleport(slot)
    }

    /// How far the node has really jumped.
    #[inline(always)]
    pub(crate) fn jump(&self, slot: Slot) -> Option<Jump> {
        self.flat_jump(slot, self.whole_jump(slot)?).if_any()
    }

    /// `jump` with any change of layer, for what is recorded.
    #[inline(always)]
    pub(crate) fn whole_jump(&self, slot: Slot) -> Option<Jump> {
        self.state.jumps.of(slot, self.hierarchy)
    }

    /// `jump`, or else the jump that moves nothing.
    #[inline(always)]
    pub(crate) fn jump_or_none(&self, slot: Slot) -> Jump {
        self.jump(slot).unwrap_or_default()
    }

    /// `jump`, if it is a teleport.
    #[inline(always)]
    pub(crate) fn teleport(&self, slot: Slot) -> Option<Jump> {
        self.jump(slot).filter(|_| self.is_teleport(slot))
    }

    /// The jump of the node's frame.
    pub(crate) fn carried(&self, slot: Slot) -> Jump {
        self.flat_jump(slot, self.state.jumps.carried(slot, self.hierarchy))
    }

    /// `carried`, if it is a teleport.
    #[inline]
    pub(crate) fn carried_teleport(&self, slot: Slot) -> Option<Jump> {
        let is_teleport = self.any_jump() && self.is_teleport(self.hierarchy.frame(slot)?);
        is_teleport.then(|| self.carried(slot))?.if_any()
    }

    /// Whether the node has jumped other than with its frame.
    pub(crate) fn has_own_jump(&self, slot: Slot) -> bool {
        self.state.jumps.own.contains(slot)
    }

    pub(crate) fn see(&self, slot: Slot) -> Option<SeenJump> {
        let made = self.state.jumps.made;
        self.whole_jump(slot).map(|jump| SeenJump { jump, made })
    }

    /// The part of the node's jump that came after it was seen.
    #[inline(always)]
    pub(crate) fn jump_since(&self, slot: Slot, seen: Option<&SeenJump>) -> Option<Jump> {
        self.flat_jump(slot, self.whole_jump_since(slot, seen)?)
            .if_any()
    }

    /// `jump_since` with any change of layer.
    #[inline(always)]
    pub(crate) fn whole_jump_since(&self, slot: Slot, seen: Option<&SeenJump>) -> Option<Jump> {
        let jump = self.whole_jump(slot)?;
        match seen {
            None => Some(jump),
            Some(seen) if seen.made == self.state.jumps.made => None,
            Some(seen) => jump.after(&seen.jump.inverse()).if_any(),
        }
    }

    /// For a driver that has placed the node: this is how far it has really jumped, whatever was
    /// done to it or to its parent. Those below it go along.
    #[cold]
    pub(crate) fn set_jump(&mut self, slot: Slot, jump: Jump, is_teleport: bool) {
        self.set_whole_jump(slot, self.with_layer_change(slot, jump), is_teleport);
    }

    #[cold]
    fn set_whole_jump(&mut self, slot: Slot, jump: Jump, is_teleport: bool) {
        let above = self.state.jumps.carried(slot, self.hierarchy);
        let own = (jump != above).then(|| above.inverse().after(&jump));
        let pivot = self.pivot(slot, &above);
        let own = own.and_then(Jump::if_any).zip(pivot);
        let own = own.map(|(jump, pivot)| OwnJump {
            jump,
            pivot,
            is_below_frame: true,
        });
        let jumps = &mut self.state.jumps;
        jumps.set_own(slot, own, self.hierarchy);
        if jump != Jump::NONE {
            jumps.touch(slot, is_teleport, self.hierarchy);
        }
    }

    /// `set_jump`, from where the node would be without any jump and how much those have turned it.
    pub(crate) fn set_jump_from(
        &mut self,
        slot: Slot,
        unjumped: DVec3,
        turn: DQuat,
        is_teleport: bool,
    ) {
        let jump = Jump::derived(unjumped, self.position(slot), turn);
        self.set_jump(slot, jump, is_teleport);
    }

    /// A caller has made the node jump.
    pub(crate) fn add_jump(&mut self, slot: Slot, jump: Jump, is_teleport: bool) {
        if jump != Jump::NONE {
            let earlier = self.whole_jump(slot).unwrap_or_default();
            self.set_whole_jump(slot, jump.after(&earlier), is_teleport);
            self.state.jumps.made = self.state.jumps.made.wrapping_add(1);
        }
    }

    /// A driver has set these channels from its own numbers, which undoes a teleport of the node.
    #[inline(always)]
    pub(crate) fn put_back(&mut self, slot: Slot, position: bool, rotation: bool) {
        if self.any_jump() && (position || rotation) {
            self.put_back_any(slot, position, rotation);
        }
    }

    #[cold]
    fn put_back_any(&mut self, slot: Slot, position: bool, rotation: bool) {
        if self.state.jumps.own.contains(slot) && self.is_teleport(slot) {
            let (jumps, hierarchy) = (&self.state.jumps, &*self.hierarchy);
            let (own, above) = (jumps.total(slot, hierarchy), jumps.carried(slot, hierarchy));
            let kept = |is_put_back| if is_put_back { above } else { own };
            let here = self.hierarchy.fresh_position(slot);
            let jump = Jump::derived(
                kept(position).inverse().point(here),
                here,
                kept(rotation).turn(),
            );
            self.set_whole_jump(slot, jump, true);
        }
    }

    /// The node has a new parent, and keeps the jump that it had.
    #[cold]
    pub(crate) fn keep_jump(&mut self, slot: Slot, jump: Option<Jump>) {
        let above = self
            .frame(slot)
            .and_then(|frame| self.state.jumps.touched.get(frame.slot).copied());
        if let Some(is_teleport) = above {
            self.state.jumps.touch(slot, is_teleport, self.hierarchy);
        }
        if self.may_have_jumped(slot) {
            self.set_whole_jump(slot, jump.unwrap_or_default(), false);
        }
    }

    /// The node is a new part of its parent, and counts as having jumped with it.
    pub(crate) fn share_jump(&mut self, slot: Slot) {
        if self.has_own_jump(slot) {
            self.state.jumps.set_own(slot, None, self.hierarchy);
        }
    }

    /// Lets each jump that turns go along with its node, so that moving on is no part of it.
    pub(crate) fn ride_jumps(&mut self) {
        for row in 0..self.state.jumps.own.len() {
            let jumps = &mut self.state.jumps;
            let mut next =
                Some(jumps.own.nodes()[row].index()).filter(|&slot| jumps.turning(slot).is_some());
            // Ancestors go first, as their jumps decide where its pivot is.
            while let Some(slot) =
                next.filter(|&slot| jumps.touched.contains(slot) && jumps.ridden.insert(slot))
            {
                jumps.stack.push(slot);
                next = self.hierarchy.frame(slot);
            }
            while let Some(slot) = self.state.jumps.stack.pop() {
                self.ride_jump(slot);
            }
        }
        if !self.state.jumps.ridden.is_empty() {
            self.state.jumps.ridden.clear();
        }
    }

    #[cold]
    fn ride_jump(&mut self, slot: Slot) -> Option<()> {
        let own = self.state.jumps.turning(slot)?;
        let above = self.state.jumps.carried(slot, self.hierarchy);
        let pivot = self.pivot(slot, &above)?;
        let was = match own.is_below_frame {
            true => own.pivot,
            false => unjumped(own.pivot, &above),
        };
        let ridden = (pivot != was).then(|| OwnJump {
            jump: own.jump.riding(pivot - was),
            pivot,
            is_below_frame: true,
        })?;
        self.state.jumps.set_own(slot, Some(ridden), self.hierarchy);
        Some(())
    }

    fn pivot(&mut self, slot: Slot, above: &Jump) -> Option<DVec3> {
        Some(unjumped(self.hierarchy.fresh_position(slot), above)).filter(|pivot| pivot.is_finite())
    }

    /// Visits the nodes that a teleport has really moved.
    pub(crate) fn for_each_teleported(&self, mut visit: impl FnMut(crate::NodeId)) {
        for &node in self.state.jumps.touched.nodes() {
            if self.is_teleport(node.index()) && self.whole_jump(node.index()).is_some() {
                visit(node);
            }
        }
    }

    #[inline(always)]
    pub(super) fn own_jump(&self, slot: Slot) -> Option<Box<OwnJump>> {
        self.may_have_jumped(slot)
            .then(|| self.state.jumps.own.get(slot).copied().map(Box::new))?
    }

    pub(super) fn restore_own_jump(&mut self, slot: Slot, own: Option<OwnJump>) {
        self.state.jumps.set_own(slot, own, self.hierarchy);
    }
}
