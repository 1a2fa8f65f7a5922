use super::{Boom, BoomState, Booms, Collider};
use crate::runner::BoundTarget;
use crate::{Error, NodeId, Scene};

/// # Booms
impl Scene {
    /// Puts the node on a boom, whose pivot starts on the target as it is now.
    ///
    /// A boom that is there goes on from where it is, and glides to another target. With the same
    /// target node that costs a few copies, so a mouse may do it on every frame.
    pub fn set_boom(&mut self, node: NodeId, boom: impl Into<Option<Boom>>) -> Result<(), Error> {
        let boom = boom.into();
        let slot = self.check(node, boom.as_ref(), Boom::validate)?;
        let both = self.boom(node).zip(boom.as_ref());
        let is_same = both.is_some_and(|(old, new)| old.target.anchor == new.target.anchor);
        self.edit(
            |own: &mut Booms, cx| match (own.booms.get_mut(slot), boom) {
                (Some(state), Some(boom)) if is_same => {
                    // Another offset or point, as over the other shoulder, is no velocity to look ahead by.
                    if state.boom.target != boom.target
                        && let [Some(old), Some(new)] =
                            [&state.boom, &boom].map(|boom| state.bound.locate(&boom.target, cx))
                        && let Some(last) = &mut state.last
                    {
                        last.point += new.point - old.point;
                    }
                    if state.boom.turn_with_target != boom.turn_with_target
                        && let Some(target) = state.bound.locate(&boom.target, cx)
                        && let Some(last) = &mut state.last
                    {
                        last.take_heading(&boom, target, true, &mut cx.space);
                    }
                    state.boom = boom;
                    cx.outbox.redo(slot);
                }
                (old, boom) => {
                    let last = old.and_then(|old| old.last);
                    let state = boom.map(|boom| {
                        let mut state = BoomState {
                            bound: BoundTarget::new(&boom.target, NodeId::DANGLING),
                            boom,
                            last,
                            next: None,
                            lent: None,
                        };
                        state.begin(cx);
                        state
                    });
                    own.booms.set(node, state);
                    cx.outbox.relink(slot);
                }
            },
        );
        if !is_same {
            self.bind_names::<Booms>(node);
        }
        Ok(())
    }

    /// The node's boom.
    pub fn boom(&self, node: NodeId) -> Option<&Boom> {
        Some(&self.state_of::<Booms>().booms.of(node)?.boom)
    }

    /// The point from which the node's boom hangs, and how long that is, after the last step. A game fades its
    /// hero out by this.
    pub fn boom_pivot_and_length(&self, node: NodeId) -> Option<(glam::DVec3, f64)> {
        let state = self.state_of::<Booms>().booms.of(node)?;
        let arm = state.next.or(state.last)?;
        let length = arm.length.unwrap_or(state.boom.length);
        let mut pivot = arm.pivot + arm.hindrance;
        if self.is_planar() {
            pivot.z = self.world_position(node)?.z;
        }
        Some((pivot, length))
    }

    /// Makes the node stop every boom, but those whose target or camera it is or is carried by, and
    /// those whose target's origin is inside it by more than their radius.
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
                cx.shared.colliders.set(node, collider);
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
