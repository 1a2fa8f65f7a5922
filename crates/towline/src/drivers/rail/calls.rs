use super::state::RailState;
use super::{OnRail, Rails};
use crate::runner::BoundTarget;
use crate::{Error, NodeId, Rail, Scene};

/// # Rails
impl Scene {
    /// Lays a rail in the node's frame. The nodes on it keep their distances on a new one, and without one stay where they are.
    pub fn set_rail(&mut self, node: NodeId, rail: impl Into<Option<Rail>>) -> Result<(), Error> {
        let (slot, rail) = (self.require(node)?, rail.into());
        self.edit(|own: &mut Rails, cx| {
            own.rails.set(node, rail);
            cx.space.disturb(slot);
        });
        Ok(())
    }

    /// The node's rail.
    pub fn rail(&self, node: NodeId) -> Option<&Rail> {
        self.state_of::<Rails>().rails.of(node)
    }

    /// Puts the node on a rail. At each end, and at the seam of a closed rail, one that runs by
    /// its own speed raises [`RailEnd`](crate::EventKind::RailEnd).
    ///
    /// A node that is new to rails takes its place at once, so that a trailer or a camera that is set after it does
    /// not see it come from afar. A change to a node on a rail shows when followers are next placed.
    ///
    /// A node on a rail stays where it is while its rail, its leader or its target is not there, or while its
    /// leader has gone over to another rail.
    ///
    /// # Errors
    ///
    /// [`Error::Cycle`] if it would be behind itself, and [`Error::OtherRail`] if its leader is on another rail.
    ///
    /// # Examples
    ///
    /// ```
    /// # use towline::{OnRail, Pose, Rail, RailCurve, Scene};
    /// let mut scene = Scene::new();
    /// let [track, engine, wagon] = [(); 3].map(|()| scene.spawn(Pose::IDENTITY).unwrap());
    /// scene.set_rail(track, Rail::new([[0.0, 0.0, 0.0], [64.0, 0.0, 0.0]], RailCurve::Straight)?)?;
    /// scene.set_on_rail(engine, OnRail::new(track).distance(10.0).speed(8.0))?;
    /// scene.set_on_rail(wagon, OnRail::new(track).behind(engine, 3.0))?;
    /// scene.step(1.0)?;
    /// scene.set_rail_speed(engine, -2.0)?;
    /// scene.step(1.0)?;
    /// assert_eq!(scene.world_position(wagon), Some([13.0, 0.0, 0.0].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn set_on_rail(
        &mut self,
        node: NodeId,
        on: impl Into<Option<OnRail>>,
    ) -> Result<(), Error> {
        self.put_on_rail(node, on.into())
    }

    /// Not generic, so that a program has one copy of it.
    fn put_on_rail(&mut self, node: NodeId, on: Option<OnRail>) -> Result<(), Error> {
        let slot = self.require(node)?;
        on.iter().try_for_each(|on| self.check_on_rail(node, on))?;
        let old = self.state_of::<Rails>().states.of(node);
        let state = on.map(|on| {
            let same = old
                .filter(|old| old.on.nearest == on.nearest)
                .map(|old| old.bound);
            let bound =
                same.or_else(|| Some(BoundTarget::new(on.nearest.as_ref()?, NodeId::DANGLING)));
            let travel = old
                .filter(|old| (old.on.rail, old.on.distance) == (on.rail, on.distance))
                .and_then(|old| old.travel);
            RailState {
                on,
                bound: bound.unwrap_or(BoundTarget { node: None }),
                travel,
            }
        });
        let links = |state: &RailState| (state.on.rail, state.on.leader(), state.bound);
        let is_relinked = old.map(links) != state.as_ref().map(links);
        let is_new = old.is_none();
        self.edit(|own: &mut Rails, cx| {
            let on = state.as_ref().map(|state| &state.on);
            if let Some(leader) = on
                .and_then(OnRail::leader)
                .filter(|&leader| cx.space.slot(leader).is_some())
            {
                own.leaders.insert(leader, ());
            }
            own.states.set(node, state);
            if is_relinked {
                cx.outbox.relink(slot)
            } else {
                cx.outbox.redo(slot)
            }
        });
        if is_relinked {
            self.bind_names::<Rails>(node);
        }
        if is_new && self.local(node).is_some() {
            self.edit(|own: &mut Rails, cx| own.place_on_rail(slot, cx));
        }
        Ok(())
    }

    /// Whether [`set_on_rail`](Self::set_on_rail) would take these options for the node.
    pub fn check_on_rail(&self, node: NodeId, on: &OnRail) -> Result<(), Error> {
        on.validate()?;
        let (own, Some(leader)) = (self.state_of::<Rails>(), on.leader()) else {
            return Ok(());
        };
        let leader_of = |&wagon: &NodeId| self.on_rail(wagon)?.leader();
        let leaders_options = self.on_rail(leader);
        if leaders_options.is_some_and(|ahead| ahead.rail != on.rail) {
            return Err(Error::OtherRail { node, leader });
        }
        // A wagon that nothing is behind needs no walk, so a train is made in linear time.
        let may_loop =
            leader == node || own.leaders.of(node).is_some() && leader_of(&node) != Some(leader);
        let ahead = || std::iter::successors(Some(leader), leader_of).take(own.states.len() + 1);
        if may_loop && ahead().any(|other| other == node) {
            let members = std::iter::once(node)
                .chain(ahead().take_while(|&other| other != node))
                .collect();
            return Err(Error::Cycle { members });
        }
        Ok(())
    }

    /// The node's options on its rail, with its distance and speed as they are now.
    pub fn on_rail(&self, node: NodeId) -> Option<&OnRail> {
        Some(&self.state_of::<Rails>().states.of(node)?.on)
    }

    /// Changes the speed of a node on a rail, from where it is.
    ///
    /// # Errors
    ///
    /// [`Error::NotOnRail`], or [`Error::Invalid`].
    pub fn set_rail_speed(&mut self, node: NodeId, speed: f64) -> Result<(), Error> {
        let on = self.on_rail(node).cloned().ok_or(Error::NotOnRail(node))?;
        self.set_on_rail(node, on.speed(speed))
    }
}
