//! Rails, their riders, and trailers.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use serde::{Deserialize, Serialize};
use towline::{Error, NodeId, RailCurve, RailEnds};

use crate::inbox::setting_changed;
use crate::kinds::{Outcome, Setting, has};
use crate::rigs::rig_builders;
use crate::{Resting, Target, Towline, Tracked};

/// A fixed track in the entity's frame, for others to be [`OnRail`]. Insert another to change it.
///
/// It derefs to a [`towline::Rail`], for its length and points. The default is one unit along +Z.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[component(immutable, on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
pub struct Rail(towline::Rail);

impl Rail {
    /// A rail with two ends.
    ///
    /// # Errors
    ///
    /// As [`towline::Rail::new`].
    pub fn new(points: impl IntoIterator<Item = Vec3>, curve: RailCurve) -> Result<Self, Error> {
        towline::Rail::new(points, curve).map(Self)
    }

    /// A rail that goes on from its last point to its first.
    ///
    /// # Errors
    ///
    /// As [`towline::Rail::new`].
    pub fn closed(points: impl IntoIterator<Item = Vec3>, curve: RailCurve) -> Result<Self, Error> {
        towline::Rail::closed(points, curve).map(Self)
    }
}

impl Default for Rail {
    fn default() -> Self {
        Self::new([Vec3::ZERO, Vec3::Z], RailCurve::Straight).expect("the points differ")
    }
}

impl From<towline::Rail> for Rail {
    fn from(rail: towline::Rail) -> Self {
        Self(rail)
    }
}

impl std::ops::Deref for Rail {
    type Target = towline::Rail;

    fn deref(&self) -> &towline::Rail {
        &self.0
    }
}

impl Setting for Rail {
    fn apply(value: Option<&Self>, towline: &mut Towline, _: &World, node: NodeId) -> Outcome {
        towline
            .scene
            .set_rail(node, value.map(|rail| rail.0.clone()))
    }
}

/// Keeps the entity on another's [`Rail`]. See [`towline::OnRail`].
///
/// The plugin keeps `distance` and `speed` up to date, without marking them changed, and you may edit any field.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(map_entities, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct OnRail {
    /// The entity with the rail.
    pub rail: Entity,
    /// How far along it is, in the rail's own units. The scene keeps it in f64.
    pub distance: f32,
    /// Those units a second. Negative goes back.
    pub speed: f32,
    ends: Ends,
    /// Whether its nose points toward greater distance.
    pub face_forward: bool,
    /// Off, it rolls as little as it can, as through a vertical loop.
    pub upright: bool,
    /// The distance between two axles, midway between which it lies.
    pub wheelbase: f32,
    /// Another rider of the same rail and the gap to it, in place of a distance and a speed.
    pub behind: Option<(Entity, f32)>,
    /// What to keep nearest to, likewise.
    pub nearest: Option<Target>,
}

/// The core's type has no `Reflect`.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ends(RailEnds);

impl OnRail {
    /// At rest at the start of this entity's rail, facing along it and upright.
    pub fn new(rail: Entity) -> Self {
        Self {
            rail,
            distance: 0.0,
            speed: 0.0,
            ends: Ends(RailEnds::Stop),
            face_forward: true,
            upright: true,
            wheelbase: 0.0,
            behind: None,
            nearest: None,
        }
    }

    rig_builders!(OnRail);

    /// What it does at an end. By default it stops.
    #[must_use]
    pub fn ends(self, ends: RailEnds) -> Self {
        Self {
            ends: Ends(ends),
            ..self
        }
    }

    fn resolve(&self, towline: &mut Towline, world: &World, node: NodeId) -> towline::OnRail {
        let rail = towline.track(world, self.rail);
        let live = towline
            .scene
            .on_rail(node)
            .map(towline::OnRail::current_distance);
        let distance = live.filter(|&live| live as f32 == self.distance);
        let on = towline::OnRail::new(rail)
            .distance(distance.unwrap_or(self.distance.into()))
            .speed(self.speed.into())
            .ends(self.ends.0)
            .face_forward(self.face_forward)
            .upright(self.upright)
            .wheelbase(self.wheelbase.into());
        match (self.behind, &self.nearest) {
            (Some((leader, gap)), _) => on.behind(towline.track(world, leader), gap.into()),
            (_, Some(target)) => on.nearest(target.resolve(towline, world, node)),
            _ => on,
        }
    }

    fn leader(&self) -> Option<Entity> {
        self.behind.map(|(leader, _)| leader)
    }

    fn set(&self, towline: &mut Towline, world: &World, node: NodeId) -> Outcome {
        let on = self.resolve(towline, world, node);
        let leader = self.leader().and_then(|leader| world.get::<Self>(leader));
        let is_together = leader.is_some_and(|leader| leader.rail == self.rail);
        towline_host::set_on_rail(&mut towline.scene, node, on, is_together)
    }
}

impl MapEntities for OnRail {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.rail.map_entities(mapper);
        self.behind
            .iter_mut()
            .for_each(|(leader, _)| leader.map_entities(mapper));
        self.nearest.map_entities(mapper);
    }
}

impl Setting for OnRail {
    const PLACES: bool = true;

    fn apply(value: Option<&Self>, towline: &mut Towline, world: &World, node: NodeId) -> Outcome {
        let Some(on) = value else {
            return towline.scene.set_on_rail(node, None);
        };
        let unread = |entity| {
            let rider = towline
                .node(entity)
                .and_then(|node| towline.scene.on_rail(node));
            let on = world.get::<Self>(entity)?;
            (rider.is_none() && !has::<Resting>(world, entity)).then(|| (on, on.leader()))
        };
        for (leader, on) in towline_host::unread_leaders(on.leader(), unread) {
            let leader = towline.track(world, leader);
            // A refusal is reported in the leader's own turn.
            _ = on.set(towline, world, leader);
        }
        on.set(towline, world, node)
    }
}

pub(crate) fn write_riders(
    towline: Res<Towline>,
    mut riders: Query<(Entity, &mut OnRail), Allow<Disabled>>,
) {
    for (entity, mut on) in &mut riders {
        if let Some(live) = towline
            .node(entity)
            .and_then(|node| towline.scene.on_rail(node))
        {
            let on = on.bypass_change_detection();
            (on.distance, on.speed) = (live.current_distance() as f32, live.current_speed() as f32);
        }
    }
}

/// Makes the entity an axle at a fixed length from a hitch, with its nose toward it. See [`towline::Tow`].
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(map_entities, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Tow {
    /// The hitch.
    pub target: Target,
    /// From the hitch to the entity.
    pub length: f32,
    /// Whether it is a rope, which only pulls.
    pub slack: bool,
    /// Whether it swings every way, as in space, and not on a hinge about the target's up axis.
    #[serde(default)]
    #[reflect(default)]
    pub free: bool,
}

impl Tow {
    /// A bar of this length.
    pub fn new(hitch: impl Into<Target>, length: f32) -> Self {
        Self {
            target: hitch.into(),
            length,
            slack: false,
            free: false,
        }
    }

    rig_builders!(Tow);
}

impl MapEntities for Tow {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.target.map_entities(mapper);
    }
}

impl Setting for Tow {
    fn apply(value: Option<&Self>, towline: &mut Towline, world: &World, node: NodeId) -> Outcome {
        let tow = value.map(|tow| {
            towline::Tow::new(tow.target.resolve(towline, world, node), tow.length.into())
                .slack(tow.slack)
                .free(tow.free)
        });
        towline.scene.set_tow(node, tow)
    }
}
