use super::{Boom, Booms, Collider, Crane};
use crate::drivers::quarry::{Hunter, Quarry, if_socket};
use crate::{Error, NodeId, Scene};

/// # Booms
impl Scene {
    /// Puts the node on a boom, whose pivot starts on the target as it is now.
    ///
    /// With the same target node only the options change, and nothing is reset. That costs a few
    /// copies, so a mouse may do it on every frame.
    pub fn set_boom(&mut self, node: NodeId, boom: impl Into<Option<Boom>>) -> Result<(), Error> {
        let boom = boom.into();
        let slot = self.check(node, boom.as_ref(), Boom::validate)?;
        let is_same = self
            .boom(node)
            .zip(boom.as_ref())
            .is_some_and(|(old, new)| old.target.anchor == new.target.anchor);
        let quarry = boom
            .as_ref()
            .filter(|_| !is_same)
            .map(|boom| Quarry::find(self, &boom.target));
        self.edit(
            |own: &mut Booms, cx| match (own.cranes.get_mut(slot), boom) {
                (Some(crane), Some(boom)) if is_same => {
                    // Another offset on the node, as over the other shoulder, is no velocity to look ahead by.
                    if crane.boom.target != boom.target
                        && crane.quarry.node.is_some()
                        && let [Some(old), Some(new)] =
                            [&crane.boom, &boom].map(|boom| crane.quarry.sight(&boom.target, cx))
                        && let Some(last) = &mut crane.last
                    {
                        last.point += new.point - old.point;
                    }
                    crane.boom = boom;
                    cx.outbox.redo(slot);
                }
                (_, boom) => {
                    let quarry = quarry.unwrap_or(Quarry { node: None });
                    own.socketed
                        .set(node, if_socket(boom.as_ref().map(|boom| &boom.target)));
                    own.cranes.set(
                        node,
                        boom.map(|boom| Crane {
                            boom,
                            quarry,
                            last: None,
                            next: None,
                            lent: None,
                        }),
                    );
                    own.found(node, quarry, cx);
                }
            },
        );
        Ok(())
    }

    /// The node's boom.
    pub fn boom(&self, node: NodeId) -> Option<&Boom> {
        Some(&self.state_of::<Booms>().cranes.of(node)?.boom)
    }

    /// The pivot of the node's boom, and how long that is, after the last step. A game fades its
    /// hero out by this.
    pub fn boom_pivot_and_length(&self, node: NodeId) -> Option<(glam::DVec3, f64)> {
        let crane = self.state_of::<Booms>().cranes.of(node)?;
        let arm = crane.next.or(crane.last)?;
        Some((arm.pivot, arm.length.unwrap_or(crane.boom.length)))
    }

    /// Makes the node stop every boom but those whose pivot it holds, and those whose camera carries it.
    pub fn set_collider(
        &mut self,
        node: NodeId,
        collider: impl Into<Option<Collider>>,
    ) -> Result<(), Error> {
        let collider = collider.into();
        let slot = self.check(node, collider.as_ref(), Collider::validate)?;
        let old = self.collider(node);
        if old != collider {
            self.edit(|own: &mut Booms, cx| {
                own.colliders.set(node, collider);
                own.note_collider_change(slot, old.is_none(), cx);
            });
        }
        Ok(())
    }

    /// The node's collider.
    pub fn collider(&self, node: NodeId) -> Option<Collider> {
        self.state_of::<Booms>().colliders.of(node).copied()
    }
}
