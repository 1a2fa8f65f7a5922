//! Booms, what they meet, and blends between cameras.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemId;
use bevy_math::{Dir3, Vec3};
use bevy_reflect::prelude::*;
use serde::{Deserialize, Serialize};
use towline::{Ease, NodeId, Probe};

use crate::inbox::setting_changed;
use crate::kinds::{Outcome, Setting};
use crate::rigs::rig_builders;
use crate::table::Table;
use crate::{Target, Towline, Tracked};

/// Holds a camera behind a pivot, looking along itself, and keeps it out of walls. See [`towline::Boom`].
///
/// Edit it on every frame if you like: that resets nothing. A Bevy camera also wants
/// [`Nose::bevy`](crate::Nose::bevy). It meets each [`Collider`](crate::Collider), or your physics after [`Towline::set_boom_cast`].
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(map_entities, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Boom {
    /// What the pivot keeps to.
    pub target: Target,
    /// From the pivot to the camera when nothing is in the way.
    pub length: f32,
    /// Turns the view about up.
    pub yaw: f32,
    /// Turns the view toward up, so a negative one looks down.
    pub pitch: f32,
    /// Adds the target's heading to the yaw.
    pub turn_with_target: bool,
    /// The seconds in which the pivot closes half of what lies outside the dead zone.
    pub half_life: f32,
    /// The half-extents of a box round the pivot, turned by the yaw, in which the target moves freely.
    pub dead_zone: Vec3,
    /// Leads the target by this many seconds of its velocity.
    pub look_ahead: f32,
    /// That of the ball which is cast from the target to the camera.
    pub radius: f32,
    /// The seconds in which it grows back half way.
    pub return_half_life: f32,
    /// The seconds in which the view takes up half of a change in the target's heading.
    #[serde(default)]
    #[reflect(default)]
    pub turn_half_life: f32,
}

impl Boom {
    /// A boom of length 5, with no lag.
    pub fn new(target: impl Into<Target>) -> Self {
        Self {
            target: target.into(),
            length: 5.0,
            yaw: 0.0,
            pitch: 0.0,
            turn_with_target: false,
            half_life: 0.0,
            dead_zone: Vec3::ZERO,
            look_ahead: 0.0,
            radius: 0.2,
            return_half_life: 0.3,
            turn_half_life: 0.0,
        }
    }

    rig_builders!(Boom);

    pub(crate) fn targets(&mut self) -> impl Iterator<Item = &mut Target> {
        std::iter::once(&mut self.target)
    }
}

impl MapEntities for Boom {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.target.map_entities(mapper);
    }
}

impl Setting for Boom {
    fn apply(value: Option<&Self>, towline: &mut Towline, world: &World, node: NodeId) -> Outcome {
        let boom = value.map(|boom| {
            towline::Boom::new(boom.target.resolve(towline, world, node))
                .length(boom.length.into())
                .yaw(boom.yaw.into())
                .pitch(boom.pitch.into())
                .turn_with_target(boom.turn_with_target)
                .turn_half_life(boom.turn_half_life.into())
                .half_life(boom.half_life.into())
                .dead_zone(boom.dead_zone)
                .look_ahead(boom.look_ahead.into())
                .radius(boom.radius.into())
                .return_half_life(boom.return_half_life.into())
        });
        towline.scene.set_boom(node, boom)
    }
}

/// Takes the entity from what it shows to the live pose of another, and keeps it there.
///
/// Insert another to change cameras: what it leaves stays live, so nothing jumps. Removing it leaves
/// the entity where it is. See [`Scene::blend_to`](towline::Scene::blend_to).
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable, on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct BlendTo {
    /// Whose pose it takes.
    #[entities]
    pub to: Entity,
    /// How long that takes. Zero is a cut.
    pub seconds: f32,
    /// How progress follows time.
    pub ease: Ease,
}

impl BlendTo {
    /// An even blend.
    pub fn new(to: Entity, seconds: f32) -> Self {
        Self {
            to,
            seconds,
            ease: Ease::Linear,
        }
    }

    /// Sets [`ease`](field@Self::ease).
    #[must_use]
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }
}

impl Setting for BlendTo {
    fn apply(value: Option<&Self>, towline: &mut Towline, world: &World, node: NodeId) -> Outcome {
        let Some(blend) = value else {
            return towline.scene.stop_blend(node);
        };
        let to = towline.track(world, blend.to);
        if let Some(entity) = towline.entity(node).filter(|_| blend.seconds == 0.0) {
            towline.cut(entity);
        }
        towline
            .scene
            .blend_to(node, to, blend.seconds.into(), blend.ease)
    }
}

/// What a [`Boom`] asks your physics: how far can this ball go?
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoomProbe {
    /// The entity with the boom.
    pub camera: Entity,
    /// The entity that its target names, which a cast usually leaves out.
    pub target: Option<Entity>,
    /// The pivot, in the world.
    pub origin: Vec3,
    /// Toward the camera.
    pub direction: Dir3,
    /// The boom's full length.
    pub length: f32,
    /// The ball's.
    pub radius: f32,
}

pub(crate) type BoomCast = SystemId<In<BoomProbe>, Option<f32>>;

impl Towline {
    /// Has every [`Boom`] ask this system for the distance to the first hit, in place of meeting
    /// towline's colliders. It runs while the plugin does, so it cannot use the `Towline` resource.
    pub fn set_boom_cast<M>(
        world: &mut World,
        cast: impl IntoSystem<In<BoomProbe>, Option<f32>, M> + 'static,
    ) {
        let system = world.register_system(cast);
        if let Some(Lender(old)) = world.remove_resource() {
            _ = world.unregister_system(old);
        }
        world.insert_resource(Lender(system));
    }
}

#[derive(Resource, Clone, Copy)]
pub(crate) struct Lender(BoomCast);

impl Lender {
    pub(crate) fn cast(self, world: &mut World, table: &Table, probe: Probe) -> Option<f64> {
        let probe = BoomProbe {
            camera: table.roster.last_entity(probe.camera)?,
            target: probe
                .target
                .and_then(|target| table.roster.last_entity(target)),
            origin: probe.origin.as_vec3(),
            direction: Dir3::new(probe.direction.as_vec3()).ok()?,
            length: probe.length as f32,
            radius: probe.radius as f32,
        };
        let hit = world.run_system_with(self.0, probe);
        hit.inspect_err(|error| log::error!("a boom's cast failed: {error}"))
            .ok()?
            .map(f64::from)
    }
}
