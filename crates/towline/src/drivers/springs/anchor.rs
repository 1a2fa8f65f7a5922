//! Nodes that springs hang from or meet, and where they were between two steps.

use glam::{DMat3, DQuat, DVec3};

use crate::NodeId;
use crate::math::{Matrix, slerp, unit_or};
use crate::runner::{Copying, Move, SeenJump, Space};
use crate::saved::stored;
use crate::solve::Jump;
use crate::store::Slot;

/// How far up a node's root is sought.
const MOST_ANCESTORS: usize = 32;

/// A frame in the world, at the end of a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Anchor {
    /// Dangling if there is no such frame.
    pub(super) node: NodeId,
    /// Whether it is the frame of a chain's top joint, which leaves out that joint's own scale.
    pub(super) is_top: bool,
    pub(super) world: Matrix,
    /// The way to it from its root, and that root's rotation. It goes round a root that turns.
    arm: DVec3,
    root: DQuat,
    /// The part of its teleport that it has been moved by.
    pub(super) seen: Option<SeenJump>,
}

impl Anchor {
    pub(super) const NONE: Self = Self {
        node: NodeId::DANGLING,
        is_top: false,
        world: Matrix::IDENTITY,
        arm: DVec3::ZERO,
        root: DQuat::IDENTITY,
        seen: None,
    };

    #[inline]
    pub(super) fn new(slot: Slot, world: Matrix, is_top: bool, space: &mut Space<'_>) -> Self {
        let upward = std::iter::successors(Some(slot), |&slot| Some(space.frame(slot)?.slot));
        let root = upward.take(MOST_ANCESTORS).last().unwrap_or(slot);
        let root = space.pose(root);
        let anchor = Self {
            node: space.id(slot),
            is_top,
            world,
            arm: world.position() - root.position,
            root: root.rotation,
            seen: None,
        };
        if anchor.is_finite() {
            anchor
        } else {
            Self::NONE
        }
    }

    pub(super) fn of(node: NodeId, space: &mut Space<'_>) -> Self {
        match space.posed(node) {
            Some(slot) => Self::new(slot, space.world(slot), false, space),
            None => Self::NONE,
        }
    }

    #[inline]
    pub(super) fn is_there(&self) -> bool {
        self.node != NodeId::DANGLING
    }

    #[inline]
    pub(super) fn is_finite(&self) -> bool {
        self.world.not_finite().is_none() && self.arm.is_finite() && self.root.is_finite()
    }

    /// Where the frame is a `share` of the way to `next`, or beyond it. That is exact for a steady
    /// move and spin of its root.
    #[inline(never)]
    pub(super) fn toward(&self, next: &Self, share: f64) -> Matrix {
        let (from, to) = (&self.world, &next.world);
        let mut position = from.position() + (to.position() - from.position()) * share;
        if self.root != next.root {
            let turn = next.root * self.root.conjugate();
            let unturned = turn.conjugate() * next.arm;
            // Otherwise it has another root, or does not go along with this one.
            if unturned.distance(self.arm) <= to.position().distance(from.position()) {
                let part = slerp(DQuat::IDENTITY, turn, share);
                position += part * self.arm.lerp(unturned, share) - self.arm.lerp(next.arm, share);
            }
        }
        let mut linear = from.linear();
        if linear != to.linear() {
            let turn = Jump::between(from, to).turn();
            let unturned = DMat3::from_quat(turn.conjugate()) * to.linear();
            let part = DMat3::from_quat(slerp(DQuat::IDENTITY, turn, share));
            linear = part * (linear + (unturned - linear) * share);
        }
        Matrix::from_parts(&linear, position)
    }

    /// The teleport that it has not yet been moved by.
    pub(super) fn teleport(&self, space: &Space<'_>) -> Option<Move> {
        let slot = space
            .posed(self.node)
            .filter(|&slot| space.is_teleport(slot))?;
        space.jump_since(slot, self.seen.as_ref()).map(Move::new)
    }

    pub(super) fn see(&mut self, space: &Space<'_>) {
        self.seen = space.posed(self.node).and_then(|slot| space.see(slot));
    }

    pub(super) fn carry(&mut self, moved: &Move) {
        moved.matrix(&mut self.world);
        moved.direction(&mut self.arm);
        moved.rotation(&mut self.root);
        self.root = unit_or(self.root, DQuat::IDENTITY);
    }

    pub(super) fn copy(&mut self, copying: &mut Copying<'_>) {
        self.carry(&copying.move_of(self.node));
        if let Some(seen) = &mut self.seen {
            seen.copy(self.node, copying);
        }
        copying.node(&mut self.node);
    }
}

stored! {
    struct StoredAnchor for Anchor {
        "node" => node: NodeId,
        "top" => is_top: bool,
        "world" => world: v1::Matrix,
        "arm" => arm: DVec3,
        "root" => root: DQuat,
        "seen" => seen: Option<crate::runner::StoredSeenJump>,
    }
}
