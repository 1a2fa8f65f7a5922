//! Rails, the entities on them, and trailers.

use bevy_ecs::entity_disabling::Disabled;
use bevy_math::Vec3;
use towline::{Error, RailCurve, RailEnds};

use crate::Resting;
use crate::drivers::setting;
use crate::fields::*;

setting! {
    /// A fixed track in the entity's frame, for others to be [`OnRail`].
    ///
    /// It derefs to a [`towline::Rail`], for its length and points. The default is one unit along +Z.
    Rail(towline::Rail = unit_rail()) => set_rail
}

fn unit_rail() -> towline::Rail {
    towline::Rail::new([Vec3::ZERO, Vec3::Z], RailCurve::Straight).expect("the points differ")
}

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
        let rail_of = |leader| Some(at.world.get::<Self>(leader)?.rail);
        let is_together = self.leader().and_then(rail_of) == Some(self.rail);
        towline_host::set_on_rail(&mut at.towline.scene, at.node, on, is_together)
    }
}

impl Setting for OnRail {
    const PLACES: bool = true;

    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let Some(on) = value else {
            return at.towline.scene.set_on_rail(at.node, None);
        };
        let world = at.world;
        let unread = |entity| {
            let on = world.get::<Self>(entity)?;
            let is_unread = live(at.towline, entity).is_none() && !has::<Resting>(world, entity);
            is_unread.then(|| (on, on.leader()))
        };
        for (leader, on) in towline_host::unread_leaders(on.leader(), unread) {
            // A refusal is reported in the leader's own turn.
            _ = on.set(&mut Resolver::new(at.towline, world, leader));
        }
        on.set(at)
    }
}

fn live(towline: &Towline, entity: Entity) -> Option<&towline::OnRail> {
    towline.scene.on_rail(towline.node(entity)?)
}

pub(crate) fn write_on_rails(
    towline: Res<Towline>,
    mut on_rails: Query<(Entity, &mut OnRail), Allow<Disabled>>,
) {
    for (entity, mut on) in &mut on_rails {
        if let Some(live) = live(&towline, entity) {
            let on = on.bypass_change_detection();
            (on.distance, on.speed) = (live.distance as f32, live.speed as f32);
        }
    }
}

towline::tow_fields!(component! {
    /// Makes the entity an axle at a fixed length from a hitch, with its nose toward it. See [`towline::Tow`].
    pub struct Tow => set_tow
});
