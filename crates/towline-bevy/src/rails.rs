//! Rails, the entities on them, and trailers.

use bevy_ecs::entity_disabling::Disabled;
use bevy_math::Vec3;
use towline::{Error, RailCurve, RailEnds};

use crate::Resting;
use crate::fields::*;
use crate::kinds::has;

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
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let rail = value.map(|rail| rail.0.clone());
        at.towline.scene.set_rail(at.node, rail)
    }
}

towline::on_rail_fields!(component! {
    /// Keeps the entity on another's [`Rail`]. See [`towline::OnRail`].
    ///
    /// The plugin keeps `distance` and `speed` up to date, without marking them changed, and you
    /// may edit any field. The scene keeps the distance in f64.
    pub struct OnRail
});

/// A [`RailEnds`] as a field of [`OnRail`], which needs `Reflect`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ends(pub RailEnds);

impl From<RailEnds> for Ends {
    fn from(ends: RailEnds) -> Self {
        Self(ends)
    }
}

impl From<Ends> for RailEnds {
    fn from(ends: Ends) -> Self {
        ends.0
    }
}

impl OnRail {
    fn leader(&self) -> Option<Entity> {
        self.behind.map(|(leader, _)| leader)
    }

    fn set(&self, at: &mut Resolver) -> Outcome {
        let mut on = self.resolve(at);
        // A distance that has not been edited keeps its precision.
        if let Some(live) = at.towline.scene.on_rail(at.node)
            && live.distance as f32 == self.distance
        {
            on.distance = live.distance;
        }
        let leader = self
            .leader()
            .and_then(|leader| at.world.get::<Self>(leader));
        let is_together = leader.is_some_and(|leader| leader.rail == self.rail);
        towline_host::set_on_rail(&mut at.towline.scene, at.node, on, is_together)
    }
}

impl Setting for OnRail {
    const PLACES: bool = true;

    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let Some(on) = value else {
            return at.towline.scene.set_on_rail(at.node, None);
        };
        let (towline, world) = (&mut *at.towline, at.world);
        let unread = |entity| {
            let live = towline
                .node(entity)
                .and_then(|node| towline.scene.on_rail(node));
            let on = world.get::<Self>(entity)?;
            (live.is_none() && !has::<Resting>(world, entity)).then(|| (on, on.leader()))
        };
        for (leader, on) in towline_host::unread_leaders(on.leader(), unread) {
            let node = towline.track(world, leader);
            // A refusal is reported in the leader's own turn.
            _ = on.set(&mut Resolver {
                towline,
                world,
                node,
            });
        }
        on.set(at)
    }
}

pub(crate) fn write_on_rails(
    towline: Res<Towline>,
    mut on_rails: Query<(Entity, &mut OnRail), Allow<Disabled>>,
) {
    for (entity, mut on) in &mut on_rails {
        if let Some(live) = towline
            .node(entity)
            .and_then(|node| towline.scene.on_rail(node))
        {
            let on = on.bypass_change_detection();
            (on.distance, on.speed) = (live.distance as f32, live.speed as f32);
        }
    }
}

towline::tow_fields!(component! {
    /// Makes the entity an axle at a fixed length from a hitch, with its nose toward it. See [`towline::Tow`].
    pub struct Tow => set_tow
});
