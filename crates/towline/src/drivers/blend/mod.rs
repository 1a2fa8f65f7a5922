//! Taking a node from what it shows to the live pose of another.

#[cfg(feature = "serde")]
mod forms;
mod mix;

use super::Listed;
use crate::error::not_negative;
use crate::runner::{Context, Copying, Driver, Job};
use crate::store::{Slot, Table, tables};
use crate::{Ease, Error, NodeId, Scene};
use mix::Blend;

/// The most blends under way on one node. Beyond it the oldest stand still.
const MOST_BLENDS: usize = 16;

tables! {
    pub(crate) struct Blends {
        states: Table<BlendState>,
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct BlendState {
    /// Each goes on from the mix of those before it, and the first from the node's own pose.
    blends: Vec<Blend>,
}

impl BlendState {
    /// The node's own pose counts while it still shows through, and when a blend leads back to it.
    fn own_pose_counts(&self, node: NodeId, time: f64) -> bool {
        let blends = || self.blends.iter();
        !blends().any(|blend| blend.covers(time)) || blends().any(|blend| blend.to == node)
    }
}

impl Driver for Blends {
    const HAS_LAYER: bool = true;

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.states.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.states.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(state) = self.states.get(job.slot) {
            let targets = state.blends.iter().map(|blend| blend.to);
            targets.filter(|to| to.index() != job.slot).for_each(visit);
        }
    }

    fn place(&mut self, job: Job, cx: &mut Context<'_>) {
        if let Some(state) = self.states.get_mut(job.slot) {
            mix::show(&mut state.blends, job, cx);
            // Within a step the job may yet be done again, from the pose that it found.
            if cx.dt == 0.0 && !state.own_pose_counts(cx.space.id(job.slot), cx.time) {
                cx.journal.layers_of(Self::RANK).merge_down(job.slot);
            }
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        if cx.dt == 0.0 {
            return;
        }
        self.states.retain(|node, state| {
            let blends = &mut state.blends;
            blends.iter_mut().for_each(|blend| blend.is_new = false);
            let count = blends.len();
            if let Some(last) = blends.iter().rposition(|blend| blend.covers(cx.time)) {
                // One that has come back to the node's own pose has nothing left to do.
                blends.drain(..last + usize::from(blends[last].to == node));
            }
            if blends.len() < count {
                cx.outbox.relink(node.index());
            }
            if state.blends.is_empty() || !state.own_pose_counts(node, cx.time) {
                cx.journal.layers_of(Self::RANK).merge_down(node.index());
            }
            !state.blends.is_empty()
        });
    }

    fn is_animating(&self) -> bool {
        self.states.iter().any(|(_, state)| {
            state.blends.len() > 1 || state.blends.iter().any(Blend::is_under_way)
        })
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.states, &from.states, |state, _, copying| {
            state
                .blends
                .iter_mut()
                .for_each(|blend| blend.copy(copying));
        });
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
            let BlendState { blends } = own.states.get_or_insert_with(node, BlendState::default);
            if blends.len() >= MOST_BLENDS {
                blends.remove(0);
                blends[0].freeze();
            }
            blends.push(Blend::new(to, cx.time, seconds, ease));
            cx.outbox.relink(slot);
        });
        Ok(())
    }

    /// Ends the node's blends, and leaves it where it is.
    pub fn stop_blend(&mut self, node: NodeId) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.edit(|own: &mut Blends, cx| {
            if own.states.remove(slot).is_some() {
                cx.journal.layers_of(Blends::RANK).merge_down(slot);
                cx.outbox.unlink(slot);
            }
        });
        Ok(())
    }

    /// The node that this one is on, or on its way to.
    pub fn blend_target(&self, node: NodeId) -> Option<NodeId> {
        Some(self.state_of::<Blends>().states.of(node)?.blends.last()?.to)
    }
}
