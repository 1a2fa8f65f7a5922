//! Entities on rails.

use hecs::World;

use crate::Towline;
use crate::fields::*;
use crate::mirror::Tracked;
use crate::settings::Seen;

towline::on_rail_fields!(component! {
    /// Keeps the entity on another's [`Rail`](crate::Rail): a [`towline::OnRail`].
    ///
    /// Each step brings `distance` and `speed` up to date, and you may edit any field.
    pub struct OnRail
});
towline::on_rail_fields!(stored_with_options! {
    OnRail { rail: Entity, distance: f64, speed: f64, behind: Option<Behind>, nearest: Option<Target> }
});

impl OnRail {
    fn leader(&self) -> Option<Entity> {
        self.behind.map(|(leader, _)| leader)
    }

    fn set(self, at: &mut Resolver) -> Outcome {
        let rail_of = |leader| Some(at.world.get::<&Self>(leader).ok()?.rail);
        let is_together = self.leader().and_then(rail_of) == Some(self.rail);
        let on = self.resolve(at);
        towline_host::set_on_rail(&mut at.towline.scene, at.node, on, is_together)
    }
}

impl Setting for OnRail {
    fn apply(value: Option<Self>, mut at: Resolver) -> Outcome {
        let Some(on) = value else {
            return at.towline.scene.set_on_rail(at.node, None);
        };
        let unread = |entity| {
            let node = at.towline.node(at.world, entity);
            let live = node.and_then(|node| at.towline.scene.on_rail(node));
            let on = at.world.get::<&Self>(entity).ok()?;
            live.is_none().then(|| (Self::clone(&on), on.leader()))
        };
        for (entity, on) in towline_host::unread_leaders(on.leader(), unread) {
            // A refusal is reported in the leader's own turn.
            _ = on.set(&mut Resolver::new(at.towline, at.world, entity));
        }
        on.set(&mut at)
    }

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.remap(map);
    }
}

impl Towline {
    pub(crate) fn write_on_rails(&self, world: &mut World) {
        for (tracked, on, Seen(seen)) in
            world.query_mut::<(&Tracked, &mut OnRail, &mut Seen<OnRail>)>()
        {
            if let Some(live) = self.scene.on_rail(tracked.node) {
                for on in [on, seen] {
                    (on.distance, on.speed) = (live.distance, live.speed);
                }
            }
        }
    }
}
