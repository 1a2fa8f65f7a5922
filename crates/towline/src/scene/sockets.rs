use std::cmp::Reverse;
use std::sync::Arc;

use super::Scene;
use crate::error::finite_vector;
use crate::hierarchy::Link;
use crate::math::Matrix;
use crate::store::Slot;
use crate::{Error, Inherit, Keep, NodeId};

/// A node, and the name of a socket that is waited for below it.
type Sought = (NodeId, Arc<str>);

/// A subtree up to this size is searched for the names that are waited for, and not the other way round.
const MOST_OFFERED: usize = 256;

/// How surely a node below a model is one of its own parts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kinship {
    Stranger,
    Attached,
    Part,
    Owned,
}

/// # Sockets
///
/// A socket is a named node below another, usually a bone of a model.
impl Scene {
    /// The socket called `name` below `model`: the shallowest, and of those the lowest handle.
    ///
    /// The node's own bones come first, and cost the same to find however many instances there are.
    /// Next come the parts that it owns, and last whatever was attached to one of its sockets. The
    /// bones of another model that rides it never count, nor does anything below a
    /// [rider](Self::set_rider).
    ///
    /// A bone that is not [expanded](crate::Model::expanded) has no node to find: see [`expand_socket`](Self::expand_socket).
    #[inline(never)]
    pub fn find_socket(&self, model: NodeId, name: &str) -> Option<NodeId> {
        self.find_bone(model, name).or_else(|| {
            let nearest = |kinship| {
                let is_kin = |found| self.kinship(found, model) >= kinship;
                self.spatial().find_such(model, name, is_kin)
            };
            let first = nearest(Kinship::Attached)?;
            let closer = [Kinship::Owned, Kinship::Part]
                .into_iter()
                .take_while(|&kinship| kinship > self.kinship(first, model));
            closer.filter_map(nearest).next().or(Some(first))
        })
    }

    /// The bone of an unexpanded model, among the parts of a node that has none, which
    /// [`find_socket`](Self::find_socket) would give if all had nodes.
    pub(crate) fn socket_among_parts(&self, whole: NodeId, name: &str) -> Option<(NodeId, usize)> {
        let links = |node| {
            let upward = std::iter::once(node).chain(self.spatial().ancestors(node));
            upward.take_while(move |&link| link != whole)
        };
        let rank = |node, below: usize| {
            let depth = links(node).count() + below;
            (Reverse(self.kinship(node, whole)), depth)
        };
        let bones = self.spatial().descendants(whole).filter_map(|holder| {
            let bone = self.unexpanded_bone_index(holder, name)?;
            let is_part = links(holder).all(|link| {
                let is_apart = self.is_rider(link) || self.awaited_socket(link).is_some();
                !is_apart && (link == holder || self.model(link).is_none())
            });
            let below = self.model(holder)?.depth(bone) + 1;
            is_part.then(|| (rank(holder, below), holder, bone))
        });
        let (best, holder, bone) = bones.min()?;
        let namesake = self.find_socket(whole, name);
        (namesake.is_none_or(|node| best < rank(node, 0))).then_some((holder, bone))
    }

    fn kinship(&self, found: NodeId, model: NodeId) -> Kinship {
        if self.is_attached_models_bone(found, model) {
            return Kinship::Stranger;
        }
        let upward = std::iter::once(found).chain(self.spatial().ancestors(found));
        let links = upward.take_while(|&link| link != model).map(|link| {
            if self.is_rider(link) && link != found {
                Kinship::Stranger
            } else if self.is_rider(link) || self.socket_link(link).is_some() {
                Kinship::Attached
            } else if self.owner(link).is_none() {
                Kinship::Part
            } else {
                Kinship::Owned
            }
        });
        links.min().unwrap_or(Kinship::Owned)
    }

    /// [`attach`](Self::attach)es `child` to a socket.
    ///
    /// If there is none of that name yet, the child waits as a child of `model`, placed as a root,
    /// and moves to the socket with its local pose the moment there is one.
    pub fn attach_to_socket(
        &mut self,
        child: NodeId,
        model: NodeId,
        name: &str,
        keep: Keep,
    ) -> Result<(), Error> {
        let (slot, parent, awaited) = self.socket_or_wait(child, (model, name), keep, None)?;
        self.move_under(slot, Some(parent), awaited, keep, None)?;
        self.note_socket_link(child, model, name);
        Ok(())
    }

    /// [`attach_to_socket`](Self::attach_to_socket) for loading: it keeps the local pose and raises no event.
    pub fn set_socket_parent(
        &mut self,
        child: NodeId,
        model: NodeId,
        name: &str,
    ) -> Result<(), Error> {
        let (child, parent, awaited) =
            self.socket_or_wait(child, (model, name), Keep::Local, None)?;
        self.hierarchy
            .require_no_cycle(Link::Parent, child, parent)?;
        self.as_jump(child, |scene| {
            scene.relink(child, Some(parent), awaited, None)
        });
        self.note_socket_link(self.hierarchy.id(child), model, name);
        self.bind_sockets_above(child);
        Ok(())
    }

    /// Makes a child of a bone that is about to die wait for another, with no event. A link by name stays as it is.
    pub(crate) fn await_socket(
        &mut self,
        child: NodeId,
        model: NodeId,
        name: &str,
    ) -> Result<(), Error> {
        let link = self.socket_link(child).filter(|link| self.contains(link.0));
        let (model, name) = link.unwrap_or((model, name));
        let (slot, name) = (child.index(), name.to_owned());
        self.hierarchy
            .require_no_cycle(Link::Parent, slot, model.index())?;
        self.as_jump(slot, |scene| {
            scene.set_link(slot, Some(model.index()), Some(&name), None)
        });
        self.note_socket_link(child, model, &name);
        Ok(())
    }

    /// The name of the socket that the node waits for.
    pub fn awaited_socket(&self, node: NodeId) -> Option<&str> {
        Some(self.state.waiting.of(node)?.1)
    }

    pub(super) fn socket_or_wait<'a>(
        &mut self,
        child: NodeId,
        (model, name): (NodeId, &'a str),
        keep: Keep,
        inherit: Option<Inherit>,
    ) -> Result<(Slot, Slot, Option<&'a str>), Error> {
        let (child, anchor) = (self.require(child)?, self.require(model)?);
        if let Some(bone) = self.unexpanded_socket(model, name) {
            self.foresee_link(child, bone, keep, inherit)?;
        }
        Ok(match self.expand_socket(model, name) {
            Some(socket) => (child, socket.index(), None),
            None => (child, anchor, Some(name)),
        })
    }

    /// Refuses what `move_under` would, before a bone gets a node for it.
    fn foresee_link(
        &mut self,
        child: Slot,
        (holder, bone): (NodeId, usize),
        keep: Keep,
        inherit: Option<Inherit>,
    ) -> Result<(), Error> {
        let nearest = (self.foreseen_ancestors((holder, Some(bone))))
            .find(|above| above.1.is_none())
            .map_or(holder, |above| above.0);
        if let Some(above) = self.hierarchy.slot(nearest) {
            (self.hierarchy).require_no_cycle(Link::Parent, child, above)?;
        }
        let is_whole = inherit.unwrap_or(self.hierarchy.inherit(child)) == Inherit::ALL;
        match keep {
            Keep::At(point) => {
                self.hierarchy.require_posed(self.hierarchy.id(child))?;
                finite_vector("position", point)
            }
            Keep::World | Keep::Position if is_whole && self.hierarchy.has_pose(child) => {
                let frame = self.bone_now(holder, bone);
                match frame.is_some_and(|frame| Matrix::from_affine(&frame).inverse().is_none()) {
                    true => Err(Error::SingularParent(nearest)),
                    false => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    /// Moves to the model's own bones those of `children` that had made do with a namesake.
    pub(crate) fn bind_to_own_bones(&mut self, model: NodeId, children: Vec<NodeId>) {
        for child in children {
            let link = self.socket_link(child).filter(|link| link.0 == model);
            let name = link.map(|(_, name)| name.to_owned());
            if let Some(name) = name
                && self.expand_socket(model, &name).is_some()
                && let Some(bone) = self.find_bone(model, &name)
            {
                self.bind(child.index(), bone.index());
            }
        }
    }

    /// Binds the children that wait at or above a node that has got a name, a parent or a subtree.
    #[inline]
    pub(crate) fn bind_sockets_above(&mut self, slot: Slot) {
        if !self.state.waiting.is_empty() {
            self.bind_sockets(self.sought_above(slot));
        }
    }

    /// Binds a child that waits for a socket which is there.
    pub(super) fn bind_socket_of(&mut self, child: NodeId) {
        let sought = self
            .state
            .waiting
            .of(child)
            .map(|(anchor, name)| (anchor, name.into()));
        self.bind_sockets(Vec::from_iter(sought));
    }

    pub(super) fn bind_all_sockets(&mut self) {
        let anchors = self.state.waiting.anchors().rev();
        self.bind_sockets(anchors.flat_map(|anchor| self.sought_at(anchor)).collect());
    }

    fn sought_at(&self, anchor: NodeId) -> impl Iterator<Item = Sought> {
        let names = self.state.waiting.names_at(anchor);
        names.map(move |name| (anchor, name.clone()))
    }

    /// What is waited for at or above a node, and may be in its subtree.
    fn sought_above(&self, slot: Slot) -> Vec<Sought> {
        let (links, waiting) = (self.hierarchy.links(Link::Parent), &self.state.waiting);
        let upward = std::iter::once(slot)
            .chain(links.ancestors(slot))
            .map(|slot| self.hierarchy.id(slot));
        let mut subtree = links.subtree(slot);
        let (mut offered, mut has_more) = (Vec::new(), false);
        for node in subtree
            .by_ref()
            .take(MOST_OFFERED)
            .map(|slot| self.hierarchy.id(slot))
        {
            offered.extend(self.name(node).and_then(|name| waiting.awaited(name)));
            has_more |= self.model(node).is_some_and(|model| !model.is_expanded());
        }
        if has_more || subtree.next().is_some() {
            return upward.flat_map(|anchor| self.sought_at(anchor)).collect();
        }
        if offered.is_empty() {
            return Vec::new();
        }
        let pairs = upward.flat_map(|anchor| offered.iter().map(move |&name| (anchor, name)));
        let sought = pairs.filter(|(anchor, name)| waiting.children(*anchor, name).is_some());
        sought
            .map(|(anchor, name)| (anchor, name.clone()))
            .collect()
    }

    fn bind_sockets(&mut self, mut sought: Vec<Sought>) {
        while let Some((anchor, name)) = sought.pop() {
            let Some(children) = self.state.waiting.children(anchor, &name) else {
                continue;
            };
            let children = Vec::from_iter(children.iter().map(|child| child.index()));
            let Some(socket) = self.expand_socket(anchor, &name).map(NodeId::index) else {
                continue;
            };
            for child in children {
                // A socket below the child itself is no place for it, so it waits on.
                let fits = self.hierarchy.require_no_cycle(Link::Parent, child, socket);
                if fits.is_ok() {
                    self.bind(child, socket);
                    let next = self.sought_above(child).into_iter();
                    sought.extend(next.filter(|(above, _)| *above != anchor));
                }
            }
        }
    }
}
