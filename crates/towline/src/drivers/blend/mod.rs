//! Taking a node from what it shows to the live pose of another.

#[cfg(feature = "serde")]
mod forms;
mod handover;

use super::Listed;
use crate::error::not_negative;
use crate::runner::{Context, Driver, Job};
use crate::store::{Slot, Table, tables};
use crate::{Ease, Error, NodeId, Scene};
use handover::Handover;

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
}

impl Lens {
    /// It does while it still shows through, and when a blend leads back to it.
    fn own_pose_counts(&self, node: NodeId, time: f64) -> bool {
        let handovers = || self.handovers.iter();
        !handovers().any(|handover| handover.covers(time))
            || handovers().any(|handover| handover.to == node)
    }
}

impl Driver for Blends {
    const HAS_LAYER: bool = true;

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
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

    fn place(&mut self, job: Job, cx: &mut Context<'_>) {
        if let Some(lens) = self.lenses.get_mut(job.slot) {
            handover::show(&mut lens.handovers, job, cx);
            // Within a step the job may yet be done again, from the pose that it found.
            if cx.dt == 0.0 && !lens.own_pose_counts(cx.space.id(job.slot), cx.time) {
                cx.journal.layers_of(Self::RANK).merge_down(job.slot);
            }
        }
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
            if lens.handovers.is_empty() || !lens.own_pose_counts(node, cx.time) {
                cx.journal.layers_of(Self::RANK).merge_down(node.index());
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
                cx.journal.layers_of(Blends::RANK).merge_down(slot);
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
