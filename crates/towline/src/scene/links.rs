use super::{Scene, Tree};
use crate::error::finite_vector;
use crate::event::Cause;
use crate::hierarchy::{Link, ParentFrame};
use crate::store::Slot;
use crate::{Error, EventKind, Inherit, Keep, NodeId};

/// # Parents and owners
///
/// A parent says where a node is, and an owner how long it lives. The two links are independent.
impl Scene {
    /// Makes `child` ride `parent`.
    ///
    /// It takes effect at once, raises `Detached` and then `Attached` if the parent is a new one,
    /// and cancels any active path. Ownership is untouched: see [`adopt`](Self::adopt). Under a
    /// parent that has no pose yet, the child waits: it is placed as a root, and its local pose
    /// composes with the parent's as soon as there is one.
    ///
    /// # Errors
    ///
    /// [`Error::Cycle`], or [`Error::SingularParent`] for keeping the world pose or position under zero scale.
    ///
    /// # Examples
    ///
    /// ```
    /// # use towline::{Keep, Pose, Scene};
    /// let mut scene = Scene::new();
    /// let barge = scene.spawn(Pose::at(10.0, 0.0, 0.0))?;
    /// let gull = scene.spawn(Pose::at(12.0, 0.0, 0.0))?;
    /// scene.attach(gull, barge, Keep::World)?;
    /// assert_eq!(scene.local(gull), Some(Pose::at(2.0, 0.0, 0.0)));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn attach(&mut self, child: NodeId, parent: NodeId, keep: Keep) -> Result<(), Error> {
        let (child, parent) = (self.require(child)?, self.require(parent)?);
        self.move_under(child, Some(parent), None, keep, None)
    }

    /// Makes `child` a root. This is [`attach`](Self::attach) with the world as the parent.
    pub fn detach(&mut self, child: NodeId, keep: Keep) -> Result<(), Error> {
        self.move_under(self.require(child)?, None, None, keep, None)
    }

    /// [`attach`](Self::attach) and [`set_owner`](Self::set_owner) in one: both, or on an error neither.
    pub fn adopt(&mut self, child: NodeId, parent: NodeId, keep: Keep) -> Result<(), Error> {
        self.hierarchy.fetch_links(child);
        self.hierarchy.fetch_links(parent);
        let (child, parent) = (self.require(child)?, self.require(parent)?);
        self.hierarchy
            .require_no_cycle(Link::Owner, child, parent)?;
        self.move_under(child, Some(parent), None, keep, None)?;
        self.hierarchy.set_owner(child, Some(parent));
        Ok(())
    }

    /// Makes `node` die when `owner` does. It refuses a cycle.
    pub fn set_owner(
        &mut self,
        node: NodeId,
        owner: impl Into<Option<NodeId>>,
    ) -> Result<(), Error> {
        let slot = self.require(node)?;
        let owner = owner.into().map(|owner| self.require(owner)).transpose()?;
        if let Some(owner) = owner {
            self.hierarchy.require_no_cycle(Link::Owner, slot, owner)?;
        }
        self.hierarchy.set_owner(slot, owner);
        Ok(())
    }

    /// Links many `(child, parent)` pairs, for loading: all of them, or on an error none.
    ///
    /// It keeps local poses, raises no events and checks for cycles once.
    pub fn set_parents(&mut self, links: &[(NodeId, NodeId)]) -> Result<(), Error> {
        let links = self.hierarchy.checked_links(Link::Parent, links)?;
        if self.space().any_jump() || self.minds_any_jump() {
            self.set_parents_as_jumps(links.into_iter().collect());
        } else {
            for (child, parent) in links {
                self.relink(child, Some(parent), None, None);
            }
        }
        self.bind_all_sockets();
        Ok(())
    }

    /// Puts a root under a parent that is at the identity, with no event and with its path still in flight.
    #[doc(hidden)]
    pub fn house(&mut self, root: NodeId, parent: NodeId) -> Result<(), Error> {
        let (root, parent) = (self.require(root)?, self.require(parent)?);
        (self.hierarchy).require_no_cycle(Link::Parent, root, parent)?;
        self.set_link(root, Some(parent), None, None);
        Ok(())
    }

    /// Working out jumps walks the links, so no cycle may form on the way: the old ones go first.
    fn set_parents_as_jumps(&mut self, parents: std::collections::BTreeMap<Slot, Slot>) {
        for is_joining in [false, true] {
            for (&child, &parent) in &parents {
                let old = self.hierarchy.parent(child);
                if is_joining || old.is_some_and(|old| old != parent) {
                    self.as_jump(child, |scene| {
                        scene.relink(child, is_joining.then_some(parent), None, None)
                    });
                }
            }
        }
    }

    /// Like [`set_parents`](Self::set_parents), for `(node, owner)` pairs.
    pub fn set_owners(&mut self, links: &[(NodeId, NodeId)]) -> Result<(), Error> {
        for (node, owner) in self.hierarchy.checked_links(Link::Owner, links)? {
            self.hierarchy.set_owner(node, Some(owner));
        }
        Ok(())
    }

    /// The node that this one rides, or waits for.
    #[inline]
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.spatial().parent(node)
    }

    /// The node that this one dies with.
    pub fn owner(&self, node: NodeId) -> Option<NodeId> {
        self.ownership().parent(node)
    }

    /// The nodes that ride this one, in ascending order.
    pub fn children(&self, node: NodeId) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        self.spatial().children(node)
    }

    /// Whether the node's world pose is provisional: it or an ancestor is placed as a root, because
    /// its parent has no pose or its socket does not exist yet.
    #[inline]
    pub fn is_waiting(&self, node: NodeId) -> bool {
        self.hierarchy
            .slot(node)
            .is_some_and(|slot| self.hierarchy.world_and_inherited(slot).1.waiting)
    }

    /// Queries on the hierarchy of parents.
    #[inline]
    pub fn spatial(&self) -> Tree<'_> {
        Tree::new(self, Link::Parent)
    }

    /// The same queries on the hierarchy of owners.
    #[inline]
    pub fn ownership(&self) -> Tree<'_> {
        Tree::new(self, Link::Owner)
    }

    /// Attaches, with all checks and events. With `awaited` the child waits for that socket below `parent`.
    /// Without `inherit` it takes the channels that it did.
    pub(super) fn move_under(
        &mut self,
        child: Slot,
        parent: Option<Slot>,
        awaited: Option<&str>,
        keep: Keep,
        inherit: Option<Inherit>,
    ) -> Result<(), Error> {
        if keep != Keep::Local {
            self.hierarchy.fetch_local(child);
            let involved = [Some(child), parent, self.hierarchy.parent(child)];
            for slot in involved.into_iter().flatten() {
                self.hierarchy.fetch_world(slot);
            }
        }
        let hierarchy = &mut self.hierarchy;
        if let Some(parent) = parent {
            hierarchy.require_no_cycle(Link::Parent, child, parent)?;
        }
        let frame = parent.filter(|&parent| awaited.is_none() && hierarchy.has_pose(parent));
        let frame = frame.map(|slot| ParentFrame {
            slot,
            inherit: inherit.unwrap_or(hierarchy.inherit(child)),
        });
        let (mut position, mut matrix) = (None, None);
        match keep {
            Keep::At(point) => {
                hierarchy.require_posed(hierarchy.id(child))?;
                position = Some(finite_vector("position", point).map(|()| point)?);
            }
            Keep::Local => {}
            _ if frame == hierarchy.parent_frame(child) || !hierarchy.has_pose(child) => {}
            Keep::Position => {
                let world = hierarchy.fresh_position(child);
                position = Some(hierarchy.point_under(frame, world)?);
            }
            Keep::World => {
                let (world, mirror) = (hierarchy.refresh(child), hierarchy.fresh_mirror(child));
                matrix = Some(hierarchy.matrix_under(frame, &world, mirror)?);
            }
        }

        let relink = |scene: &mut Self| {
            scene.relink_and_announce(child, parent, awaited, inherit);
            if let Some(position) = position {
                scene.hierarchy.set_position(child, position);
            }
            if let Some((matrix, mirror)) = matrix {
                scene.hierarchy.keep_matrix(child, &matrix, mirror);
            }
        };
        match keep {
            Keep::World => self.keeping_input(child, relink),
            Keep::Position => self.as_jump(child, |scene| scene.keeping_input(child, relink)),
            _ => self.as_jump(child, relink),
        }

        self.bind_sockets_above(child);
        Ok(())
    }

    pub(super) fn relink_and_announce(
        &mut self,
        child: Slot,
        parent: Option<Slot>,
        awaited: Option<&str>,
        inherit: Option<Inherit>,
    ) {
        let old = self.hierarchy.parent(child);
        self.relink(child, parent, awaited, inherit);
        for (kind, other) in [(EventKind::Detached, old), (EventKind::Attached, parent)] {
            if let Some(other) = other.filter(|_| old != parent) {
                self.raise(Cause::new(kind, self.id(child), Some(self.id(other))));
            }
        }
    }

    /// Tells the drivers, and changes the link.
    pub(super) fn relink(
        &mut self,
        child: Slot,
        parent: Option<Slot>,
        awaited: Option<&str>,
        inherit: Option<Inherit>,
    ) {
        self.edit_drivers(|drivers, cx| drivers.attaching(child, cx));
        self.set_link(child, parent, awaited, inherit);
    }

    /// Gives a bone a parent and owner that are known to close no cycle, with no event.
    pub(crate) fn rehang(&mut self, bone: Slot, parent: Slot) {
        if self.hierarchy.parent(bone) != Some(parent) {
            self.set_link(bone, Some(parent), None, None);
        }
        self.hierarchy.set_owner(bone, Some(parent));
    }

    /// Moves a child to the socket that it was attached to by name.
    pub(super) fn bind(&mut self, child: Slot, socket: Slot) {
        self.as_jump(child, |scene| {
            scene.set_link(child, Some(socket), None, None)
        });
    }

    pub(super) fn set_link(
        &mut self,
        child: Slot,
        parent: Option<Slot>,
        awaited: Option<&str>,
        inherit: Option<Inherit>,
    ) {
        if self.hierarchy.is_unbound(child) {
            self.state.waiting.remove(self.hierarchy.id(child));
        }
        if let Some((parent, name)) = parent.zip(awaited) {
            let (child_id, anchor) = (self.id(child), self.id(parent));
            self.state.waiting.insert(child_id, anchor, name);
            self.state.driving.targets.note_waiting(child);
        }
        let jump = self.space().whole_jump(child);
        self.hierarchy.set_parent(child, parent, awaited.is_some());
        if let Some(inherit) = inherit {
            self.hierarchy.set_inherit(child, inherit);
        }
        self.order.note_new_parent(child);
        if self.space().any_jump() {
            self.space().keep_jump(child, jump);
        }
        self.edit_drivers(|drivers, cx| drivers.attached(child, cx));
    }
}
