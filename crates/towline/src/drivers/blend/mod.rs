//! Taking a node from what it shows to the live pose of another.

mod handover;

use crate::driver::{Context, Driver, Job, Mark};
use crate::error::not_negative;
use crate::saved::stored;
use crate::store::{Slot, Table, tables};
use crate::{Ease, Error, NodeId, Scene};
use handover::{Handover, Place};

/// The most blends under way on one node. Beyond it the oldest stand still.
const MOST_HANDOVERS: usize = 16;

tables! {
    pub(crate) struct Blends {
        lenses: Table<Lens>,
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Lens {
    /// Each goes on from the mix of those before it, and the first from the node's own pose.
    handovers: Vec<Handover>,
    /// While the node's own pose counts: that, and what has been laid over it.
    laid: Option<(Place, Place)>,
    /// The way back from this step's job.
    mark: Option<Mark>,
}

impl Lens {
    fn lift(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if let Some(laid) = self.laid.take().filter(|_| cx.space.has_pose(slot)) {
            handover::lift(slot, laid, &mut cx.space);
        }
    }

    /// It does while it still shows through, and when a blend leads back to it.
    fn own_pose_counts(&self, node: NodeId, time: f64) -> bool {
        let handovers = || self.handovers.iter();
        !handovers().any(|handover| handover.covers(time))
            || handovers().any(|handover| handover.to == node)
    }
}

impl Driver for Blends {
    fn lift(&mut self, cx: &mut Context<'_>) {
        for (node, lens) in self.lenses.iter_mut() {
            lens.lift(node.index(), cx);
        }
    }

    fn lift_job(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        self.lenses
            .get_mut(slot)
            .into_iter()
            .for_each(|lens| lens.lift(slot, cx));
    }

    fn anchors(&self) -> impl Iterator<Item = &NodeId> {
        self.lenses.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.lenses.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        let targets = self
            .lenses
            .get(job.slot)
            .into_iter()
            .flat_map(|lens| &lens.handovers);
        targets
            .map(|handover| handover.to)
            .filter(|to| to.index() != job.slot)
            .for_each(visit);
    }

    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        let Some(lens) = self.lenses.get_mut(slot) else {
            return;
        };
        let local =
            |cx: &Context<'_>| (cx.space.local(slot).position, cx.space.local(slot).rotation);
        let (own, mut mark) = (local(cx), cx.space.mark(slot));
        handover::show(&mut lens.handovers, slot, cx);
        cx.space.seal(slot, &mut mark);
        let counts = lens.own_pose_counts(cx.space.id(slot), cx.time);
        lens.laid = counts.then(|| (own, local(cx)));
        lens.mark = (cx.dt > 0.0).then_some(mark);
    }

    fn take_back(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) -> bool {
        let mark = self.lenses.get_mut(slot).and_then(|lens| lens.mark.take());
        if let Some(mark) = mark.filter(|mark| cx.space.is_untouched(slot, mark)) {
            cx.space.take_back(slot, &mark);
        }
        true
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        if cx.dt == 0.0 {
            return;
        }
        self.lenses.retain(|node, lens| {
            let handovers = &mut lens.handovers;
            handovers
                .iter_mut()
                .for_each(|handover| handover.is_new = false);
            lens.mark = None;
            let count = handovers.len();
            if let Some(last) = handovers
                .iter()
                .rposition(|handover| handover.covers(cx.time))
            {
                // One that has come back to the node's own pose has nothing left to do.
                handovers.drain(..last + usize::from(handovers[last].to == node));
            }
            if handovers.len() < count {
                cx.outbox.relink(node.index());
            }
            if !lens.own_pose_counts(node, cx.time) {
                lens.laid = None;
            }
            !lens.handovers.is_empty()
        });
    }

    fn is_animating(&self) -> bool {
        self.lenses.iter().any(|(_, lens)| {
            lens.handovers.len() > 1 || lens.handovers.iter().any(Handover::is_under_way)
        })
    }
}

/// # Blending between cameras
impl Scene {
    /// Takes the node's world position and rotation from what it shows to the live ones of `to`, and
    /// keeps them there. Zero seconds make a cut.
    ///
    /// What it leaves stays live, be that another node or its own drivers, so a blend that interrupts
    /// another makes no jump. A blend to the node itself hands it back to its own drivers. A target
    /// that dies is held where it was. Between level cameras the horizon stays level.
    ///
    /// # Examples
    ///
    /// ```
    /// # use towline::{Ease, Pose, Scene};
    /// let mut scene = Scene::new();
    /// let (lens, tower) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::at(0.0, 8.0, 0.0))?);
    /// scene.blend_to(lens, tower, 2.0, Ease::Linear)?;
    /// scene.step(0.5)?;
    /// assert_eq!(scene.world_position(lens), Some([0.0, 2.0, 0.0].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn blend_to(
        &mut self,
        node: NodeId,
        to: NodeId,
        seconds: f64,
        ease: Ease,
    ) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.require(to)?;
        not_negative("seconds", seconds)?;
        self.edit(|own: &mut Blends, cx| {
            let handovers = &mut own.lenses.get_or_insert_with(node, Lens::default).handovers;
            if handovers.len() >= MOST_HANDOVERS {
                handovers.remove(0);
                handovers[0].freeze();
            }
            handovers.push(Handover::new(to, cx.time, seconds, ease));
            cx.outbox.relink(slot);
        });
        Ok(())
    }

    /// Ends the node's blends, and leaves it where it is.
    pub fn stop_blend(&mut self, node: NodeId) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.edit(|own: &mut Blends, cx| {
            if own.lenses.remove(slot).is_some() {
                cx.outbox.unlink(slot);
            }
        });
        Ok(())
    }

    /// The node that this one is on, or on its way to.
    pub fn blend_target(&self, node: NodeId) -> Option<NodeId> {
        Some(
            self.state_of::<Blends>()
                .lenses
                .of(node)?
                .handovers
                .last()?
                .to,
        )
    }
}

stored! {
    struct StoredBlends for Blends {
        "lenses" => lenses: Rows<StoredLens>,
    }

    struct StoredLens for Lens {
        "handovers" => handovers: Vec<handover::stored::StoredHandover>,
        "laid" => laid: Option<(Place, Place)>,
        "mark" => mark: Option<crate::driver::StoredMark>,
    }
}

#[cfg(feature = "serde")]
impl crate::driver::Saved for Blends {
    const KEY: &str = "blend";
    type Form = stored::StoredBlends;

    fn check(&mut self, _: &mut crate::driver::Loading<'_>) -> crate::error::Result {
        crate::error::each(&self.lenses, |lens| {
            if let Some(((position, rotation), _)) = lens.laid {
                crate::error::finite_vector("position", position)?;
                crate::error::require(
                    crate::math::is_unit(rotation),
                    "a rotation's length",
                    "1",
                    rotation.length(),
                )?;
            }
            lens.handovers.iter().try_for_each(Handover::validate)
        })
    }
}
