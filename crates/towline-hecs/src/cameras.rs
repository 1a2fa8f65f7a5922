//! A host's cast for booms, and blends between cameras.

use hecs::{Entity, World};
use towline::{Ease, Error, Probe};

use crate::Towline;

/// # Cameras
#[allow(clippy::missing_errors_doc)]
impl Towline {
    /// [`step`](Self::step), with every boom and foot meeting your physics: see [`towline::Scene::casting`].
    /// `cast` is also given the camera's entity and the target's.
    pub fn step_casting(
        &mut self,
        world: &mut World,
        dt: f64,
        mut cast: impl FnMut(Entity, Option<Entity>, Probe) -> Option<f64>,
    ) -> Result<(), Error> {
        self.step_by(world, |Self { scene, roster, .. }| {
            let entity = |node| roster.last_entity(node);
            let mut scene = scene
                .casting(|probe| cast(entity(probe.camera)?, probe.target.and_then(entity), probe));
            if dt == 0.0 {
                scene.place_followers();
            }
            scene.step(dt)
        })
    }

    /// Takes `entity` from what it shows to the live pose of `to`, and keeps it there: see [`towline::Scene::blend_to`].
    pub fn blend_to(
        &mut self,
        world: &mut World,
        entity: Entity,
        to: Entity,
        seconds: f64,
        ease: Ease,
    ) -> Result<(), Error> {
        self.call(world, [entity, to], |scene, [node, to]| {
            scene.blend_to(node, to, seconds, ease)
        })
    }

    /// Ends the entity's blends, and leaves it where it is.
    pub fn stop_blend(&mut self, world: &mut World, entity: Entity) -> Result<(), Error> {
        self.call(world, [entity], |scene, [node]| scene.stop_blend(node))
    }
}
