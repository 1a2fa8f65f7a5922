//! Booms, and blends between cameras.

use hecs::{Entity, World};
use towline::glam::DVec3;
use towline::{Ease, Error, Probe};

use crate::settings::{Outcome, Place, Setting, fields, forward};
use crate::{Goal, Towline};

/// Holds a camera behind a pivot, and out of walls: a [`towline::Boom`]. Editing it resets nothing.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Boom {
    /// What the pivot keeps to.
    pub target: Goal,
    /// From the pivot to the camera when nothing is in the way.
    pub length: f64,
    /// Turns the view about up.
    pub yaw: f64,
    /// Turns the view toward up.
    pub pitch: f64,
    options: towline::Boom,
}

impl Boom {
    /// A boom of length 5, with no lag.
    pub fn new(target: impl Into<Goal>) -> Self {
        Self {
            target: target.into(),
            length: 5.0,
            yaw: 0.0,
            pitch: 0.0,
            options: towline::Boom::new(DVec3::ZERO),
        }
    }

    fields! { length: f64, yaw: f64, pitch: f64 }

    forward! { Boom:
        turn_with_target(on: bool),
        turn_half_life(seconds: f64),
        half_life(seconds: f64),
        dead_zone(half_extents: impl Into<DVec3>),
        look_ahead(seconds: f64),
        radius(radius: f64),
        return_half_life(seconds: f64),
    }
}

impl Setting for Boom {
    fn apply(value: Option<Self>, mut at: Place) -> Outcome {
        let boom = value.map(|boom| {
            boom.options
                .retarget(boom.target.resolve(&mut at))
                .length(boom.length)
                .yaw(boom.yaw)
                .pitch(boom.pitch)
        });
        at.towline.scene.set_boom(at.node, boom)
    }

    fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
        self.target.map_entities(map);
    }
}

/// # Cameras
#[allow(clippy::missing_errors_doc)]
impl Towline {
    /// [`step`](Self::step), with every boom meeting your physics: see [`towline::Scene::casting`].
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
