use std::sync::Arc;

use super::{Flight, Path, Paths};
use crate::error::nearest_name;
use crate::runner::{Anchor, Place};
use crate::{Error, EventKind, NodeId, Scene, Surface};

/// # Paths and surfaces
impl Scene {
    /// Gives the node a named path. If a path of that name is active, it goes on as it was.
    pub fn set_path(
        &mut self,
        node: NodeId,
        name: &str,
        path: impl Into<Option<Path>>,
    ) -> Result<(), Error> {
        let path = path.into();
        self.check(node, path.as_ref(), Path::validate)?;
        self.edit(|own: &mut Paths, _| {
            let paths = Arc::make_mut(own.paths.get_or_insert_with(node, Arc::default));
            match (paths.binary_search_by(|(own, _)| (**own).cmp(name)), path) {
                (Ok(index), Some(path)) => paths[index].1 = path,
                (Ok(index), None) => _ = paths.remove(index),
                (Err(index), Some(path)) => paths.insert(index, (name.into(), path)),
                (Err(_), None) => {}
            }
        });
        Ok(())
    }

    /// The node's paths, in the order of their names.
    pub fn paths(&self, node: NodeId) -> impl Iterator<Item = (&str, &Path)> {
        let paths = self.state_of::<Paths>().paths.of(node).into_iter();
        paths.flat_map(|paths| paths.iter().map(|(name, path)| (&**name, path)))
    }

    /// The node's path of this name.
    pub fn path(&self, node: NodeId, name: &str) -> Option<&Path> {
        let paths = self.state_of::<Paths>().paths.of(node)?;
        let index = paths.binary_search_by(|(own, _)| (**own).cmp(name)).ok()?;
        Some(&paths[index].1)
    }

    /// Starts one of the node's paths from where it is, in place of any active one, and raises `PathActivated`.
    ///
    /// The node moves from the next step on. If a target has no pose or a socket is not there yet, the path starts when it is.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownPath`], [`Error::NoSuchNode`] for a dead target, or [`Error::NoSurface`].
    pub fn activate_path(&mut self, node: NodeId, name: &str) -> Result<(), Error> {
        let slot = self.require_posed(node)?;
        let paths = self.state_of::<Paths>().paths.get(slot);
        let paths = paths.map_or(&[][..], |paths| paths);
        let Ok(index) = paths.binary_search_by(|(own, _)| (**own).cmp(name)) else {
            let nearest = nearest_name(name, paths.iter().map(|(own, _)| &**own));
            return Err(Error::UnknownPath {
                node,
                name: name.into(),
                nearest,
            });
        };
        let (name, path) = paths[index].clone();
        for target in path.knots.iter().map(|knot| &knot.target) {
            if let Some(other) = target.anchor.node() {
                self.require(other)?;
            }
            if let (&Anchor::Node(other), Place::Spot(_)) = (&target.anchor, target.place)
                && self.local(other).is_some()
                && self.surface(other).is_none()
            {
                return Err(Error::NoSurface(other));
            }
        }

        let flight = Flight::new(name, path);
        self.edit(|own: &mut Paths, cx| {
            // A target that lost its pose earlier is waited for, not held.
            let is_lost = |other| own.lost.contains_key(&other);
            if flight.named_nodes().any(is_lost) {
                own.hold_lost_targets(cx);
            }
        });
        self.raise_gathered();
        self.edit(|own: &mut Paths, cx| {
            cx.outbox
                .raise(EventKind::PathActivated, node, None, Some(&flight.name));
            let has_jumped = |node: NodeId| cx.space.may_have_jumped(node.index());
            let is_fresh = flight.named_nodes().chain([node]).any(has_jumped);

            own.fresh.set(node, is_fresh.then_some(()));
            own.landings.discard(slot);
            own.start_flight(node, flight, cx);
        });
        self.raise_gathered();
        self.bind_names::<Paths>(node);
        self.edit(|own: &mut Paths, cx| own.launch(slot, cx.space.local(slot).position, 0.0, cx));
        Ok(())
    }

    /// Stops the active path, if there is one, where the node is.
    pub fn deactivate_path(&mut self, node: NodeId) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.edit(|own: &mut Paths, cx| own.end_flight(slot, cx));
        Ok(())
    }

    /// The name of the node's active path.
    pub fn active_path(&self, node: NodeId) -> Option<&str> {
        Some(&self.state_of::<Paths>().flights.of(node)?.name)
    }

    /// Pauses or resumes the active path, if there is one. A paused path does not move its node.
    pub fn pause_path(&mut self, node: NodeId, paused: bool) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.edit(|own: &mut Paths, cx| {
            if let Some(flight) = own.flights.get_mut(slot) {
                flight.paused = paused;
                cx.outbox.redo(slot);
            }
        });
        Ok(())
    }

    /// Whether the node has an active path that is paused.
    pub fn path_is_paused(&self, node: NodeId) -> bool {
        let flight = self.state_of::<Paths>().flights.of(node);
        flight.is_some_and(|flight| flight.paused)
    }

    /// Gives the node a surface for paths to land on. If it is removed, paths under way keep their points.
    pub fn set_surface(
        &mut self,
        node: NodeId,
        surface: impl Into<Option<Surface>>,
    ) -> Result<(), Error> {
        let (old, surface) = (self.surface(node), surface.into());
        self.check(node, surface.as_ref(), Surface::validate)?;
        self.edit(|own: &mut Paths, cx| {
            cx.shared.surfaces.set(node, surface);
            cx.space.disturb(node.index());
            if let Some(old) = old.filter(|_| surface.is_none()) {
                own.keep_spots(node, &old, cx);
            }
        });
        Ok(())
    }

    /// The node's surface.
    pub fn surface(&self, node: NodeId) -> Option<Surface> {
        self.shared().surfaces.of(node).copied()
    }
}
