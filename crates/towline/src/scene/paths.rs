use std::sync::Arc;

use super::Scene;
use crate::error::nearest_name;
use crate::event::Cause;
use crate::path::{Anchor, Flight, Place};
use crate::store::Slot;
use crate::{Error, EventKind, NodeId, Path, Surface};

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
        let paths = Arc::make_mut(
            self.state
                .tables
                .paths
                .get_or_insert_with(node, Arc::default),
        );
        match (paths.binary_search_by(|(own, _)| (**own).cmp(name)), path) {
            (Ok(index), Some(path)) => paths[index].1 = path,
            (Ok(index), None) => _ = paths.remove(index),
            (Err(index), Some(path)) => paths.insert(index, (name.into(), path)),
            (Err(_), None) => {}
        }
        Ok(())
    }

    /// Starts one of the node's paths from where it is, in place of any active one, and raises `PathActivated`.
    ///
    /// The node moves from the next step on. If a target has no pose or a socket is not there yet, the path starts when it is.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownPath`], [`Error::NoSuchNode`] for a dead target, or [`Error::NoSurface`].
    pub fn activate_path(&mut self, node: NodeId, name: &str) -> Result<(), Error> {
        let slot = self.hierarchy.require_posed(node)?;
        let paths = self
            .state
            .tables
            .paths
            .get(slot)
            .map_or(&[][..], |paths| paths);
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
            if let Anchor::Node(other) | Anchor::Socket(other, _) = target.anchor {
                self.hierarchy.require(other)?;
            }
            if let (&Anchor::Node(other), Place::Spot(_)) = (&target.anchor, target.place)
                && self.hierarchy.has_pose(other.index())
                && self.surface(other).is_none()
            {
                return Err(Error::NoSurface(other));
            }
        }

        // A target that lost its pose earlier is waited for, not held.
        let is_buried = |anchor: &Anchor| matches!(anchor, Anchor::Node(other) if self.state.graves.contains_key(other));
        if path.knots.iter().any(|knot| is_buried(&knot.target.anchor)) {
            self.hold_lost_targets();
            self.raise_gathered();
        }
        self.raise(Cause::new(EventKind::PathActivated, node, None).on_path(&name));
        self.state
            .tables
            .flights
            .insert(node, Flight::new(name, path));
        self.note_flight(slot);
        self.bind_path_sockets(slot);
        self.note_new_targets(slot);
        self.launch(slot, 0.0);
        Ok(())
    }

    /// Stops the active path, if there is one, where the node is.
    pub fn deactivate_path(&mut self, node: NodeId) -> Result<(), Error> {
        self.end_flight(self.hierarchy.require(node)?);
        Ok(())
    }

    /// The name of the node's active path.
    pub fn active_path(&self, node: NodeId) -> Option<&str> {
        self.state
            .tables
            .flights
            .of(node)
            .map(|flight| &*flight.name)
    }

    /// Pauses or resumes the active path, if there is one. A paused path does not move its node.
    pub fn pause_path(&mut self, node: NodeId, paused: bool) -> Result<(), Error> {
        if let Some(flight) = self
            .state
            .tables
            .flights
            .get_mut(self.hierarchy.require(node)?)
        {
            flight.paused = paused;
        }
        Ok(())
    }

    /// Gives the node a surface for paths to land on. If it is removed, paths under way keep their points.
    pub fn set_surface(
        &mut self,
        node: NodeId,
        surface: impl Into<Option<Surface>>,
    ) -> Result<(), Error> {
        let (old, surface) = (self.surface(node), surface.into());
        self.set_checked(node, surface, Surface::validate, |tables| {
            &mut tables.surfaces
        })?;
        if let Some(old) = old.filter(|_| surface.is_none()) {
            for (_, flight) in self.state.tables.flights.iter_mut() {
                flight.retarget(|target| {
                    let point = target
                        .place
                        .point(|| Some(&old))
                        .filter(|_| target.anchor == Anchor::Node(node))?;
                    Some(target.clone().offset(point))
                });
            }
        }
        Ok(())
    }

    /// The node's surface.
    pub fn surface(&self, node: NodeId) -> Option<Surface> {
        self.state.tables.surfaces.of(node).copied()
    }

    #[inline]
    pub(super) fn end_flight(&mut self, slot: Slot) {
        if self.state.tables.flights.remove(slot).is_some() {
            self.order
                .note_new_targets(slot, &self.hierarchy, &self.state.tables);
        }
    }
}
