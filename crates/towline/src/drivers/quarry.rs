//! The one target of a boom, a tow or a dolly, whose socket may come and go.

use glam::DVec3;

use super::path::Anchor;
use crate::driver::{Context, Listed, Seen, Space};
use crate::saved::stored;
use crate::solve::Jump;
use crate::store::{Slot, Table};
use crate::{NodeId, Scene, Target};

/// The node that a target is on, as it was last found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Quarry {
    /// `None` for a fixed point. It is dead while a socket is awaited.
    pub(crate) node: Option<NodeId>,
}

/// A target that is there.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    /// None for a fixed point.
    pub(crate) slot: Option<Slot>,
    pub(crate) point: DVec3,
}

impl Quarry {
    pub(crate) fn find(scene: &Scene, target: &Target) -> Self {
        let node = match &target.anchor {
            Anchor::Socket(model, name) => {
                Some(scene.find_socket(*model, name).unwrap_or(NodeId::DANGLING))
            }
            anchor => anchor.node(),
        };
        Self { node }
    }

    /// The target in the world.
    #[inline(always)]
    pub(crate) fn sight(self, target: &Target, cx: &mut Context<'_>) -> Option<Sighting> {
        let Some(node) = self.node else {
            return Some(Sighting {
                slot: None,
                point: target.place.point(|| None)?,
            });
        };
        let slot = cx.space.posed(node)?;
        let point = target.place.point(|| cx.shared.surfaces.get(slot))?;
        let point = cx.space.world(slot).point(point);
        point.is_finite().then_some(Sighting {
            slot: Some(slot),
            point,
        })
    }
}

impl Sighting {
    pub(crate) fn see(self, space: &mut Space<'_>) -> Option<Seen> {
        space.see(self.slot?)
    }

    /// The part of the target's cut that came after it was seen.
    #[inline]
    pub(crate) fn cut_since(self, space: &mut Space<'_>, seen: Option<&Seen>) -> Option<Jump> {
        let slot = self.slot?;
        space.jump_since(slot, seen).filter(|_| space.is_cut(slot))
    }
}

/// A driver with at most one target for each node.
pub(crate) trait Hunter: Listed {
    /// At least the nodes whose target names a socket.
    fn socketed(&self) -> &Table<()>;

    fn quarry(&self, node: NodeId) -> Option<(&Target, Quarry)>;

    /// The node's target is now on this.
    fn found(&mut self, node: NodeId, quarry: Quarry, cx: &mut Context<'_>);

    /// Finds the sockets that have arrived, also anew if they have died.
    #[inline]
    fn find_sockets(scene: &mut Scene) {
        for row in 0..scene.state_of::<Self>().socketed().len() {
            let own = scene.state_of::<Self>();
            let node = own.socketed().nodes()[row];
            let is_alive = |quarry: Quarry| quarry.node.is_some_and(|node| scene.contains(node));
            if let Some((target, _)) = own.quarry(node).filter(|&(_, old)| !is_alive(old))
                && let quarry = Quarry::find(scene, target)
                && is_alive(quarry)
            {
                scene.edit(|own: &mut Self, cx| own.found(node, quarry, cx));
            }
        }
    }
}

/// The value for a `Hunter::socketed` table.
pub(crate) fn if_socket(target: Option<&Target>) -> Option<()> {
    matches!(target?.anchor, Anchor::Socket(..)).then_some(())
}

stored! {
    struct StoredQuarry for Quarry {
        "node" => node: Option<NodeId>,
    }
}
