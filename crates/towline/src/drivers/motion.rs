//! Where the last step took the nodes that drivers move, for throwing one that has no history.

use glam::{DQuat, DVec3};

use crate::runner::{Context, Copying, Driver, Jobs, Space};
use crate::saved::stored;
use crate::solve::Motion;
use crate::store::{PerNode, Slot, Table, reusing_clone};
use crate::{NodeId, Pose, Scene};

/// A local position and rotation.
type Place = (DVec3, DQuat);

reusing_clone! {
    #[derive(Debug, Default)]
    pub(crate) struct Motions {
        /// The length of the last step. `None` unless the scene records motion.
        span: Option<f64>,
        /// Before and after that step.
        moves: Table<(Place, Place)>,
    }
}

impl PerNode for Motions {
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        self.moves.forget(slot);
    }

    fn is_blank(&self) -> bool {
        self.span.is_none()
    }

    fn size_in_bytes(&self) -> usize {
        self.moves.size_in_bytes()
    }

    fn reindex(&mut self, alive: &dyn Fn(NodeId) -> bool) -> Result<(), NodeId> {
        self.moves.reindex(alive)
    }
}

fn place_of(slot: Slot, space: &Space<'_>) -> Place {
    (space.local(slot).position, space.local(slot).rotation)
}

impl Driver for Motions {
    fn close(&mut self, cx: &mut Context<'_>) {
        if self.span.is_some() && cx.dt > 0.0 {
            self.span = Some(cx.dt);
            self.moves.retain(|node, (before, after)| {
                *after = place_of(node.index(), &cx.space);
                after != before && !cx.space.has_own_jump(node.index())
            });
        }
    }

    /// The move was in the old frame.
    #[inline(always)]
    fn attached(&mut self, slot: Slot, _: &mut Context<'_>) {
        self.moves.discard(slot);
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        if copying.is_extracting() {
            self.span = from.span;
        }
        if self.span.is_some() {
            copying.rows(
                &mut self.moves,
                &from.moves,
                |(before, after), node, copying| {
                    copying.local_place(node, before);
                    copying.local_place(node, after);
                },
            );
        }
    }
}

/// # Motion
impl Scene {
    /// Makes the scene remember how each step has moved every node that a driver or a clip moves, so
    /// that [`keep_velocity`](crate::Attach::keep_velocity) carries that on without a history.
    ///
    /// It is for a host that cannot tell what will be thrown, and copies each such pose twice a step.
    pub fn record_motion(&mut self, is_on: bool) {
        self.edit(|own: &mut Motions, _| match is_on {
            true => _ = own.span.get_or_insert(0.0),
            false => *own = Motions::default(),
        });
    }

    /// A step that takes time is about to begin.
    #[inline]
    pub(crate) fn begin_moves(&mut self) {
        if self.state_of::<Motions>().span.is_none() {
            return;
        }
        let mut moves = self.edit(|own: &mut Motions, _| std::mem::take(&mut own.moves));
        moves.clear();
        let mut begin = |node: NodeId| {
            if let Some(local) = self.local(node) {
                let place = (local.position, local.rotation);
                moves.insert(node, (place, place));
            }
        };
        self.drivers().nodes(|slot| begin(self.id(slot)));
        self.drivers().advanced(&mut begin);
        self.rigged().for_each(begin);
        self.edit(|own: &mut Motions, _| own.moves = moves);
    }

    /// How the last step moved the node in its parent's frame, if that is known.
    pub(crate) fn local_motion(&self, node: NodeId) -> Option<Motion> {
        let own = self.state_of::<Motions>();
        let span = own.span.filter(|&span| span > 0.0)?;
        let [before, after] = match own.moves.of(node).filter(|(before, after)| before != after) {
            Some(&(before, after)) => {
                [before, after].map(|(at, turn)| Pose::new(at, turn, DVec3::ONE))
            }
            None => self.clip_step_of_bone(node, span)?,
        };
        Some(Motion::between(&before, &after, span))
    }
}

stored! {
    struct StoredMotions for Motions {
        "span" => span: Option<f64>,
        "moves" => moves: Rows<(Place, Place)>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Motions {
    const KEY: &str = "motion";
    type Form = stored::StoredMotions;

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        crate::error::not_negative("the last step's length", self.span.unwrap_or_default())
    }
}
