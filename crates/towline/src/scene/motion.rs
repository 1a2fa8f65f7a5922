use super::Scene;
use crate::tween::Tweens;
use crate::{Error, NodeId, Tween, Velocity, Warning};

/// # Velocities and tweens
impl Scene {
    /// Gives the node a velocity in its parent's frame. Attaching leaves the numbers as they are.
    pub fn set_velocity(
        &mut self,
        node: NodeId,
        velocity: impl Into<Option<Velocity>>,
    ) -> Result<(), Error> {
        self.set_checked(node, velocity.into(), Velocity::validate, |tables| {
            &mut tables.velocities
        })?;
        self.warn_of_velocity_on_car(node);
        Ok(())
    }

    /// The node's velocity, as it was set or as its helm last wrote it.
    pub fn velocity(&self, node: NodeId) -> Option<Velocity> {
        self.state.tables.velocities.of(node).copied()
    }

    /// Starts a tween from the node's present local pose, in place of any other on the same one of position, rotation and scale.
    pub fn tween(&mut self, node: NodeId, tween: Tween) -> Result<(), Error> {
        let from = *self.hierarchy.local(self.hierarchy.require_posed(node)?);
        tween.validate()?;
        self.state
            .tables
            .tweens
            .get_or_insert_with(node, Tweens::default)
            .start(tween, from);
        Ok(())
    }

    /// Stops the node's tweens where they are.
    pub fn cancel_tweens(&mut self, node: NodeId) -> Result<(), Error> {
        self.state
            .tables
            .tweens
            .remove(self.hierarchy.require(node)?);
        Ok(())
    }

    /// Pauses or resumes the node's tweens, if it has any.
    pub fn pause_tweens(&mut self, node: NodeId, paused: bool) -> Result<(), Error> {
        if let Some(tweens) = self
            .state
            .tables
            .tweens
            .get_mut(self.hierarchy.require(node)?)
        {
            tweens.paused = paused;
        }
        Ok(())
    }

    /// Whether any tween, path or clip is running. Paused ones are not.
    pub fn is_animating(&self) -> bool {
        let tables = &self.state.tables;
        !tables.moving_models.is_empty()
            || tables.tweens.iter().any(|(_, tweens)| !tweens.paused)
            || tables.flights.iter().any(|(_, flight)| !flight.paused)
    }

    pub(super) fn warn_of_velocity_on_car(&mut self, car: NodeId) {
        let tables = &self.state.tables;
        if tables.carriages.contains(car.index()) && tables.velocities.contains(car.index()) {
            self.warn(Warning::CarHasVelocity { car });
        }
    }

    pub(super) fn integrate_velocities(&mut self, dt: f64) {
        let (hierarchy, tables, mut overflowed) =
            (&mut self.hierarchy, &self.state.tables, Vec::new());
        for (node, velocity) in tables.velocities.iter() {
            let slot = node.index();
            if !velocity.is_external()
                && hierarchy.has_pose(slot)
                && !tables.carriages.contains(slot)
            {
                match velocity.advance(hierarchy.local(slot), dt).checked() {
                    Ok(pose) => hierarchy.set_local(slot, &pose),
                    Err(_) => overflowed.push(node),
                }
            }
        }
        overflowed
            .into_iter()
            .for_each(|node| self.warn(Warning::Overflow { node }));
    }

    pub(super) fn advance_tweens(&mut self, dt: f64) {
        let (hierarchy, mut overflowed) = (&mut self.hierarchy, Vec::new());
        self.state.tables.tweens.retain(|node, tweens| {
            if tweens.paused {
                return true;
            }
            let mut pose = *hierarchy.local(node.index());
            let unfinished = tweens.advance(&mut pose, dt);
            match pose.checked() {
                Ok(pose) if hierarchy.has_pose(node.index()) => {
                    hierarchy.set_local(node.index(), &pose)
                }
                Ok(_) => {}
                Err(_) => overflowed.push(node),
            }
            unfinished
        });
        overflowed
            .into_iter()
            .for_each(|node| self.warn(Warning::Overflow { node }));
    }
}
