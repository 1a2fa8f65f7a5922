//! Riders of rails, and trailers.

use hecs::{Entity, World};
use towline::{NodeId, RailEnds};

use crate::mirror::Tracked;
use crate::settings::{Outcome, Place, Seen, Setting, fields, forward};
use crate::{Goal, Towline};

/// Keeps the entity on another's [`Rail`](crate::Rail): a [`towline::OnRail`].
///
/// Each step brings `distance` and `speed` up to date, and you may edit either.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct OnRail {
    /// The entity with the rail.
    pub rail: Entity,
    /// How far along it is, in the rail's own units.
    pub distance: f64,
    /// Those units a second.
    pub speed: f64,
    behind: Option<(Entity, f64)>,
    nearest: Option<Goal>,
    options: towline::OnRail,
}

impl OnRail {
    /// At rest at the start of this entity's rail.
    pub fn new(rail: Entity) -> Self {
        Self {
            rail,
            distance: 0.0,
            speed: 0.0,
            behind: None,
            nearest: None,
            options: towline::OnRail::new(NodeId::DANGLING),
        }
    }

    fields! { distance: f64, speed: f64 }

    forward! { OnRail: ends(ends: RailEnds), face_forward(on: bool), upright(on: bool), wheelbase(length: f64) }

    /// Keeps it `gap` behind another rider of the same rail.
    #[must_use]
    pub fn behind(self, leader: Entity, gap: f64) -> Self {
        Self {
            behind: Some((leader, gap)),
            nearest: None,
            ..self
        }
    }

    /// Keeps it at the point that is nearest to a target.
    #[must_use]
    pub fn nearest(self, target: impl Into<Goal>) -> Self {
        Self {
            nearest: Some(target.into()),
            behind: None,
            ..self
        }
    }

    fn resolve(self, at: &mut Place) -> towline::OnRail {
        let on = self
            .options
            .retarget(at.towline.track(at.world, self.rail))
            .distance(self.distance)
            .speed(self.speed);
        match (self.behind, self.nearest) {
            (Some((leader, gap)), _) => on.behind(at.towline.track(at.world, leader), gap),
            (_, Some(target)) => on.nearest(target.resolve(at)),
            _ => on,
        }
    }

    fn leader(&self) -> Option<Entity> {
        self.behind.map(|(leader, _)| leader)
    }

    fn set(self, at: &mut Place) -> Outcome {
        let leader = self
            .leader()
            .and_then(|leader| at.world.get::<&Self>(leader).ok());
        let is_together = leader.is_some_and(|leader| leader.rail == self.rail);
        let on = self.resolve(at);
        towline_host::set_on_rail(&mut at.towline.scene, at.node, on, is_together)
    }
}

impl Setting for OnRail {
    fn apply(value: Option<Self>, mut at: Place) -> Outcome {
        let Some(on) = value else {
            return at.towline.scene.set_on_rail(at.node, None);
        };
        let unread = |entity| {
            let node = at.towline.node(at.world, entity);
            let rider = node.and_then(|node| at.towline.scene.on_rail(node));
            let on = at
                .world
                .get::<&Self>(entity)
                .ok()
                .filter(|_| rider.is_none())?;
            Some((Self::clone(&on), on.leader()))
        };
        for (entity, on) in towline_host::unread_leaders(on.leader(), unread) {
            let node = at.towline.track(at.world, entity);
            // A refusal is reported in the leader's own turn.
            _ = on.set(&mut Place {
                towline: at.towline,
                world: at.world,
                entity,
                node,
            });
        }
        on.set(&mut at)
    }

    fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
        self.rail = map(self.rail);
        self.behind = self.behind.map(|(leader, gap)| (map(leader), gap));
        self.nearest
            .iter_mut()
            .for_each(|target| target.map_entities(map));
    }
}

impl Towline {
    pub(crate) fn write_riders(&self, world: &mut World) {
        for (tracked, on, Seen(seen)) in
            world.query_mut::<(&Tracked, &mut OnRail, &mut Seen<OnRail>)>()
        {
            if let Some(live) = self.scene.on_rail(tracked.node) {
                for on in [on, seen] {
                    (on.distance, on.speed) = (live.current_distance(), live.current_speed());
                }
            }
        }
    }
}

/// Makes the entity an axle that a hitch pulls and pushes: a [`towline::Tow`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Tow {
    /// The hitch.
    pub target: Goal,
    /// From the hitch to the entity.
    pub length: f64,
    /// Whether it is a rope, which only pulls.
    pub slack: bool,
    /// Whether it swings every way, as in space, and not on a hinge about the target's up axis.
    #[cfg_attr(feature = "serde", serde(default))]
    pub free: bool,
}

impl Tow {
    /// A bar of this length.
    pub fn new(hitch: impl Into<Goal>, length: f64) -> Self {
        Self {
            target: hitch.into(),
            length,
            slack: false,
            free: false,
        }
    }

    fields! { slack: bool, free: bool }
}

impl Setting for Tow {
    fn apply(value: Option<Self>, mut at: Place) -> Outcome {
        let tow = value.map(|tow| {
            towline::Tow::new(tow.target.resolve(&mut at), tow.length)
                .slack(tow.slack)
                .free(tow.free)
        });
        at.towline.scene.set_tow(at.node, tow)
    }

    fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
        self.target.map_entities(map);
    }
}
