//! Moving and turning at a steady rate. The table is in `Shared`, because helms and follows use it.

use crate::runner::{Context, Copying, Driver};
use crate::store::PerNode;
use crate::{Error, NodeId, Scene, Velocity, Warning};

#[derive(Debug, Clone, Default)]
pub(crate) struct Velocities;

impl PerNode for Velocities {}

impl Driver for Velocities {
    fn advance(&mut self, cx: &mut Context<'_>) {
        for (node, velocity) in cx.shared.velocities.iter() {
            let slot = node.index();
            if !velocity.is_external() && cx.space.has_pose(slot) && !cx.shared.taken.contains(slot)
            {
                match velocity.advance(cx.space.local(slot), cx.dt).checked() {
                    Ok(pose) => cx.space.set_local(slot, &pose),
                    Err(_) => cx.outbox.warn(Warning::Overflow { node }),
                }
            }
        }
    }

    fn copy(&mut self, _: &Self, _: &mut Copying<'_>) {}
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Velocities {
    const KEY: &str = "velocity";
    type Form = crate::saved::Nothing;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> Result<(), Error> {
        crate::error::each(&loading.shared.velocities, Velocity::validate)
    }
}

/// # Velocities
impl Scene {
    /// Gives the node a velocity in its parent's frame. Attaching leaves the numbers as they are.
    pub fn set_velocity(
        &mut self,
        node: NodeId,
        velocity: impl Into<Option<Velocity>>,
    ) -> Result<(), Error> {
        let velocity = velocity.into();
        self.check(node, velocity.as_ref(), Velocity::validate)?;
        self.edit(|_: &mut Velocities, cx| {
            cx.shared.velocities.set(node, velocity);
            warn_if_ignored(node, cx);
        });
        Ok(())
    }

    /// The node's velocity, as it was set or as its helm last wrote it.
    pub fn velocity(&self, node: NodeId) -> Option<Velocity> {
        self.shared().velocities.of(node).copied()
    }
}

pub(crate) fn warn_if_ignored(node: NodeId, cx: &mut Context<'_>) {
    if cx.shared.taken.contains(node.index()) && cx.shared.velocities.contains(node.index()) {
        cx.outbox.warn(Warning::CarHasVelocity { car: node });
    }
}
