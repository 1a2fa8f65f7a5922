//! The bones and sockets that drivers name: finding them, waiting for them, and warning of them.

use std::sync::Arc;

use glam::DVec3;

use super::{Anchor, Context, Jobs, SeenJump, Space};
use crate::error::nearest_name;
use crate::solve::Jump;
use crate::store::{Bits, PerNode, Slot, Table, reusing_clone};
use crate::{Model, NodeId, Target, Warning};

/// How many of a model's bones are looked through for the nearest name.
const MOST_COMPARED: usize = 1000;

/// A bone or a socket, as a driver names it.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    /// The node below which it is sought.
    pub(crate) model: NodeId,
    pub(crate) name: &'a str,
    /// What it was last found to be, which it stays for as long as that lives.
    pub(crate) node: NodeId,
}

/// Where names are looked up.
pub(crate) trait Sockets {
    fn is_alive(&self, node: NodeId) -> bool;

    fn socket(&self, model: NodeId, name: &str) -> Option<NodeId>;

    /// The node's model, unless that has a bone of this name which is still to get its node.
    fn model_lacking(&self, node: NodeId, name: &str) -> Option<&Model>;
}

reusing_clone! {
    /// A *holder* is a node whose drivers name something. Files leave all of this out.
    #[derive(Debug, Default)]
    pub(crate) struct Targets {
        /// At least the holders.
        holders: Bits,
        /// At least the holders that lack something.
        waiting: Bits,
        /// At least the nodes that have been found, and whether one has died since all were looked at.
        found: Bits,
        has_lost_one: bool,
        /// The names that each holder has been warned of.
        warned: Table<Vec<Arc<str>>>,
        /// The names of the holder that is being looked at: each one's driver, its node, and whether that is new.
        looked_up: Vec<(u8, NodeId, bool)>,
    }
}

impl PerNode for Targets {
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        self.has_lost_one |= self.found.remove(slot);
        self.holders.remove(slot);
        self.waiting.remove(slot);
        self.warned.discard(slot);
    }
}

impl Targets {
    /// Has the node looked at before jobs are next done.
    pub(crate) fn note_waiting(&mut self, slot: Slot) {
        self.waiting.insert(slot);
    }

    #[inline(always)]
    pub(crate) fn any_waiting(&self) -> bool {
        self.has_lost_one || !self.waiting.is_empty()
    }

    pub(crate) fn waiting(&self) -> impl Iterator<Item = Slot> {
        self.waiting.iter()
    }

    /// Moves the holders that are to be looked at into `due`.
    pub(crate) fn take_waiting(&mut self, due: &mut Bits) {
        if std::mem::take(&mut self.has_lost_one) {
            due.absorb(&mut self.holders);
        }
        due.absorb(&mut self.waiting);
    }

    /// Looks for what the holder lacks, and gives each driver that has found something with the
    /// argument for its `bind`. With `only`, other drivers are left as they are; without, it warns.
    pub(crate) fn look_up(
        &mut self,
        holder: NodeId,
        only: Option<u8>,
        jobs: &impl Jobs,
        sockets: &impl Sockets,
        warnings: &mut Vec<Warning>,
    ) -> Vec<(u8, Vec<NodeId>)> {
        self.looked_up.clear();
        jobs.names(holder, |driver, name| {
            if only.is_some_and(|only| only != driver) {
                return;
            }
            let known = Some(name.node).filter(|&node| sockets.is_alive(node));
            let node = known.or_else(|| sockets.socket(name.model, name.name));
            self.holders.insert(holder.index());
            match node {
                Some(node) => self.found.insert(node.index()),
                None => self.waiting.insert(holder.index()),
            };
            if node.is_none() && only.is_none() {
                warnings.extend(self.warning(holder, name.model, name.name, sockets));
            }
            (self.looked_up).push((driver, node.unwrap_or(name.node), node != known));
        });
        let by_driver = self.looked_up.chunk_by(|a, b| a.0 == b.0);
        by_driver
            .filter(|names| names.iter().any(|&(.., is_new)| is_new))
            .map(|names| (names[0].0, names.iter().map(|name| name.1).collect()))
            .collect()
    }

    /// For a name that has not been found: a warning, if its model is there and none has been given.
    pub(crate) fn warning(
        &mut self,
        node: NodeId,
        model: NodeId,
        name: &str,
        sockets: &impl Sockets,
    ) -> Option<Warning> {
        let bones = sockets
            .model_lacking(model, name)?
            .bones()
            .iter()
            .take(MOST_COMPARED);
        let warned = self.warned.get_or_insert_with(node, Vec::new);
        let place = warned.binary_search_by(|old| (**old).cmp(name)).err()?;
        warned.insert(place, name.into());
        Some(Warning::SocketMissing {
            node,
            model,
            name: name.into(),
            nearest: nearest_name(name, bones.filter_map(|bone| bone.name())),
        })
    }
}

/// The node that a target is on, as it was last found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct BoundTarget {
    /// `None` for a fixed point. It is dead while a socket is awaited.
    pub(crate) node: Option<NodeId>,
}

/// Where a target is in the world.
#[derive(Clone, Copy)]
pub(crate) struct TargetPose {
    /// None for a fixed point.
    pub(crate) slot: Option<Slot>,
    pub(crate) point: DVec3,
}

impl BoundTarget {
    /// If the target names a socket, that is `socket`.
    #[inline]
    pub(crate) fn new(target: &Target, socket: NodeId) -> Self {
        let node = match target.anchor {
            Anchor::Socket(..) => Some(socket),
            _ => target.anchor.node(),
        };
        Self { node }
    }

    /// For `Driver::names`.
    #[inline]
    pub(crate) fn name(self, target: &Target) -> Option<Name<'_>> {
        let Anchor::Socket(model, name) = &target.anchor else {
            return None;
        };
        let (model, node) = (*model, self.node.unwrap_or(NodeId::DANGLING));
        Some(Name { model, name, node })
    }

    #[inline(always)]
    pub(crate) fn locate(self, target: &Target, cx: &mut Context<'_>) -> Option<TargetPose> {
        let Some(node) = self.node else {
            return Some(TargetPose {
                slot: None,
                point: cx.space.flat(target.place.point(|| None)?),
            });
        };
        let slot = cx.space.posed(node)?;
        let point = target.place.point(|| cx.shared.surfaces.get(slot))?;
        let point = cx.space.world(slot).point(point);
        let point = cx.space.flat(point);
        point.is_finite().then_some(TargetPose {
            slot: Some(slot),
            point,
        })
    }
}

impl TargetPose {
    pub(crate) fn see(self, space: &Space<'_>) -> Option<SeenJump> {
        space.see(self.slot?)
    }

    /// The part of the target's teleport that came after it was seen.
    #[inline]
    pub(crate) fn teleport_since(self, space: &Space<'_>, seen: Option<&SeenJump>) -> Option<Jump> {
        let slot = self.slot?;
        space
            .jump_since(slot, seen)
            .filter(|_| space.is_teleport(slot))
    }
}

crate::saved::stored! {
    struct StoredBoundTarget for BoundTarget {
        "node" => node: Option<NodeId>,
    }
}
