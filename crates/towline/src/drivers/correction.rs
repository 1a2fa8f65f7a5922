//! Corrections: teleports whose nodes are drawn easing over, and not cut.
//!
//! To the drivers a correction is a teleport, so all that follows the node goes along at once. Every
//! node that does gets an *offset*, by which it is drawn where it would have been.

use glam::{DQuat, DVec3};

use crate::error::{Result, not_negative};
use crate::math::{exp2, slerp, unit_or};
use crate::runner::{Copying, Driver, Jobs, Shared, Space};
use crate::solve::Jump;
use crate::store::{PerNode, Slot, Sort, Table, tables};
use crate::{NodeId, Scene};

/// An offset ends once it is below this, in units and in radians.
const NEGLIGIBLE: f64 = 1e-6;

tables! {
    pub(crate) struct Corrections {
        /// The nodes that have been corrected in this step, and earlier those that record.
        sources: Table<Source>,
        /// The nodes that a caller has teleported in this step.
        cuts: Table<()>,
        /// The offsets from earlier steps.
        offsets: Table<Offset>,
        /// The offsets from this step's jumps, which are found anew whenever followers are placed.
        fresh: Table<Offset>,
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Source {
    half_life: f64,
    /// The longest of its corrections. A car that jumps no further on its track has met one.
    longest: f64,
    /// Whether it has been corrected in this step.
    is_new: bool,
}

/// What is added, in the world, to the place that a node's drawn parent gives it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Offset {
    pub(crate) shift: DVec3,
    pub(crate) turn: DQuat,
    half_life: f64,
}

impl Offset {
    /// It undoes the part of the node's jump that its frame has not made.
    fn of_jump(slot: Slot, half_life: f64, space: &mut Space<'_>) -> Option<Self> {
        let back = match space.has_own_jump(slot) {
            true => (space.carried(slot)).after(&space.jump_or_none(slot).inverse()),
            false => Jump::NONE,
        };
        let position = space.position(slot);
        let offset = Self {
            shift: back.point(position) - position,
            turn: unit_or(back.turn(), DQuat::IDENTITY),
            half_life,
        };
        Some(offset).filter(|offset| offset.shift.is_finite())
    }

    fn and(self, later: Self) -> Self {
        Self {
            shift: Some(self.shift + later.shift)
                .filter(|sum| sum.is_finite())
                .unwrap_or(later.shift),
            turn: unit_or(self.turn * later.turn, DQuat::IDENTITY),
            half_life: later.half_life,
        }
    }

    fn shows(&self) -> bool {
        self.shift
            .abs()
            .max(2.0 * self.turn.xyz().abs())
            .max_element()
            > NEGLIGIBLE
    }
}

impl Corrections {
    /// Whether no node has an offset.
    #[inline]
    pub(crate) fn is_calm(&self) -> bool {
        self.offsets.is_empty() && self.fresh.is_empty()
    }

    /// Whether the node's jump in this step comes of a correction.
    pub(crate) fn eases(&self, node: NodeId) -> bool {
        self.fresh.of(node).is_some()
    }

    #[inline]
    pub(crate) fn note_teleport(&mut self, node: NodeId) {
        self.cuts.insert(node, ());
    }

    #[inline]
    pub(crate) fn offset(&self, slot: Slot) -> Option<Offset> {
        let (old, new) = (
            self.offsets.get(slot).copied(),
            self.fresh.get(slot).copied(),
        );
        let both = old.zip(new).map(|(old, new)| old.and(new));
        both.or(old).or(new).filter(Offset::shows)
    }

    /// Lets the offsets shrink by a step, once the scene has seen which of its jumps they cover.
    #[inline]
    pub(crate) fn end_step(&mut self, dt: f64, shared: &Shared) {
        if !self.is_blank() {
            self.shrink(dt, shared);
        }
    }

    #[inline(never)]
    fn shrink(&mut self, dt: f64, shared: &Shared) {
        while let Some(&node) = self.fresh.nodes().last() {
            self.offsets.set(node, self.offset(node.index()));
            self.fresh.discard(node.index());
        }
        self.cuts.clear();
        self.sources.retain(|node, source| {
            source.is_new = false;
            shared.recorders.contains(node.index())
        });
        self.offsets.retain(|_, offset| {
            let share = exp2(-dt / offset.half_life);
            offset.shift *= share;
            offset.turn = slerp(DQuat::IDENTITY, offset.turn, share);
            offset.shows()
        });
    }
}

impl Driver for Corrections {
    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.plain_rows(&mut self.sources, &from.sources);
        copying.plain_rows(&mut self.cuts, &from.cuts);
        for (to, from) in [
            (&mut self.offsets, &from.offsets),
            (&mut self.fresh, &from.fresh),
        ] {
            copying.rows(to, from, |Offset { shift, turn, .. }, _, copying| {
                let mut axis = turn.xyz();
                copying.moved.direction(&mut axis);
                copying.moved.direction(shift);
                *turn = DQuat::from_vec4(axis.extend(turn.w));
            });
        }
    }
}

/// # Corrections
impl Scene {
    /// Puts a node right at once, in the world, while it is [drawn](Self::drawn_matrix) easing over
    /// from where it was, by a half-life in seconds.
    ///
    /// What rides it, follows it or is towed by it goes along, as after a [`teleport`](Self::teleport),
    /// and is drawn easing over too. So no trailer is dragged, and none of them has
    /// [`jumped`](Self::jumped). A car eases over when it comes to that place on its track.
    pub fn correct(
        &mut self,
        node: NodeId,
        position: impl Into<DVec3>,
        rotation: Option<DQuat>,
        half_life: f64,
    ) -> Result {
        not_negative("half_life", half_life)?;
        let (position, from) = (position.into(), self.world_position(node));
        let was_cut = self.state_of::<Corrections>().cuts.of(node).is_some();
        match rotation {
            Some(rotation) => self.teleport_turned(node, position, rotation)?,
            None => self.teleport(node, position)?,
        }
        // There is no easing over a teleport that was made before.
        if was_cut {
            return Ok(());
        }
        let slot = node.index();
        self.edit(|own: &mut Corrections, cx| {
            let earlier = own.sources.get(slot).map_or(0.0, |source| source.longest);
            let longest = from
                .map_or(0.0, |from| from.distance(position))
                .clamp(earlier, f64::MAX);
            own.cuts.discard(slot);
            own.sources.insert(
                node,
                Source {
                    half_life,
                    longest,
                    is_new: true,
                },
            );
            own.fresh
                .set(node, Offset::of_jump(slot, half_life, &mut cx.space));
        });
        Ok(())
    }

    /// The nodes that are drawn away from their local poses, as corrections ease over.
    pub fn easing(&self) -> impl Iterator<Item = NodeId> {
        let own = self.state_of::<Corrections>();
        let only_fresh = own
            .fresh
            .nodes()
            .iter()
            .filter(|&&node| own.offsets.of(node).is_none());
        let all = own.offsets.nodes().iter().chain(only_fresh).copied();
        all.filter(|node| own.offset(node.index()).is_some())
    }

    /// Finds the nodes that have gone along with a correction, and their offsets.
    #[inline]
    pub(crate) fn find_offsets(&mut self) {
        if !self.state_of::<Corrections>().sources.is_empty() {
            self.spread_corrections();
        }
    }

    #[inline(never)]
    fn spread_corrections(&mut self) {
        let mut links = self.links_between_jumps();
        links.order_unstable_by_key(|&item| item);
        self.edit(|own: &mut Corrections, cx| {
            own.fresh.clear();
            let sources = own.sources.sorted();
            // Each node, the source that it goes by, and whether its own jump is that source's doing.
            let mut reached =
                Vec::from_iter(sources.map(|(node, &own)| (node.index(), own, own.is_new)));
            let mut next = 0;
            while let Some(&(from, source, is_eased)) = reached.get(next) {
                next += 1;
                if is_eased {
                    let is_open = !own.cuts.contains(from) && !own.fresh.contains(from);
                    let offset = Offset::of_jump(from, source.half_life, &mut cx.space);
                    let Some(offset) = offset.filter(|_| is_open) else {
                        continue;
                    };
                    own.fresh.insert(cx.space.id(from), offset);
                }
                let has_jumped = is_eased && cx.space.teleport(from).is_some();
                let first = links.partition_point(|link| link.0 < from);
                for &(_, to) in links[first..].iter().take_while(|link| link.0 == from) {
                    let here = cx.space.position(to);
                    let length = cx
                        .space
                        .jump_or_none(to)
                        .inverse()
                        .point(here)
                        .distance(here);
                    if has_jumped || length <= 2.0 * source.longest {
                        reached.push((to, source, true));
                    }
                }
            }
        });
    }

    /// For each node that a teleport has moved: each node that can have moved it, and then itself.
    fn links_between_jumps(&mut self) -> Vec<(Slot, Slot)> {
        let mut links = Vec::new();
        self.edit_drivers(|drivers, cx| {
            let space = &cx.space;
            space.for_each_teleported(|node| {
                let slot = node.index();
                links.extend(space.frame(slot).map(|frame| (frame.slot, slot)));
                drivers.on(slot, |job| {
                    drivers.reads(job, |read| {
                        let Some(read) = space.posed(read) else {
                            return;
                        };
                        links.push((read, slot));
                        drivers.writes(job, |written| {
                            let written = space
                                .posed(written)
                                .filter(|&slot| space.teleport(slot).is_some());
                            links.extend(written.map(|written| (read, written)));
                        });
                    });
                });
            });
        });
        links
    }
}

crate::saved::stored! {
    struct StoredCorrections for Corrections {
        "sources" => sources: Rows<StoredSource>,
        "cuts" => cuts: Rows<()>,
        "offsets" => offsets: Rows<StoredOffset>,
        "fresh" => fresh: Rows<StoredOffset>,
    }

    struct StoredSource for Source {
        "half_life" => half_life: f64,
        "longest" => longest: f64,
        "is_new" => is_new: bool,
    }

    struct StoredOffset for Offset {
        "shift" => shift: DVec3,
        "turn" => turn: DQuat,
        "half_life" => half_life: f64,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Corrections {
    const KEY: &str = "correction";
    type Form = stored::StoredCorrections;

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> Result {
        use crate::error::{each, finite_vector};
        let validate = |offset: &Offset| {
            finite_vector("an offset", offset.shift)?;
            crate::math::unit(offset.turn).and(not_negative("half_life", offset.half_life))
        };
        each(&self.offsets, validate).and(each(&self.fresh, validate))?;
        each(&self.sources, |source| {
            not_negative("half_life", source.half_life)
                .and(not_negative("a correction", source.longest))
        })
    }
}
