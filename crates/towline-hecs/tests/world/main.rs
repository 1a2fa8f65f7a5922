//! The adapter on a real `hecs::World`.

mod clips;
mod copies;
mod edits;
mod fields;
mod flat;
mod links;
mod network;
mod parity;
mod random;
mod rigs;
mod rollback;
mod saved;
mod sockets;
mod tracks;
mod transplants;
mod vocabulary;

use hecs::{Component, DynamicBundle, Entity, World};
use towline_hecs::glam::DVec3;
use towline_hecs::*;

const DT: f64 = 0.125;

#[derive(Default)]
struct Game {
    world: World,
    towline: Towline,
}

impl Game {
    fn spawn(&mut self, bundle: impl DynamicBundle) -> Entity {
        self.world.spawn(bundle)
    }

    fn insert(&mut self, entity: Entity, component: impl Component) {
        self.world.insert_one(entity, component).unwrap();
    }

    fn get<T: Component + Clone>(&self, entity: Entity) -> Option<T> {
        Some(T::clone(&*self.world.get::<&T>(entity).ok()?))
    }

    fn local(&mut self, entity: Entity) -> &mut LocalPose {
        self.world.query_one_mut::<&mut LocalPose>(entity).unwrap()
    }

    fn run(&mut self, steps: u32) -> Vec<(EventKind, Entity, Option<Entity>)> {
        (0..steps).for_each(|_| self.towline.step(&mut self.world, DT).unwrap());
        let events = self.towline.take_events();
        events
            .map(|event| (event.kind, event.entity, event.other))
            .collect()
    }

    #[track_caller]
    fn assert_at(&self, entity: Entity, expected: [f64; 3]) {
        let actual = self.get::<WorldPose>(entity).unwrap().position();
        assert!(
            actual.distance(expected.into()) < 1e-9,
            "{actual} is not {expected:?}"
        );
    }
}

fn x(x: f64) -> LocalPose {
    LocalPose::at(x, 0.0, 0.0)
}
