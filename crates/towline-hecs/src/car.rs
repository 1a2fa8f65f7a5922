use hecs::Entity;

use crate::settings::{Outcome, Place, Setting};

/// Places an entity on the track of one that has a [`Trail`](crate::Trail).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Car {
    /// Whose track it runs on.
    pub leader: Entity,
    /// Its place in the convoy: 0 is one spacing behind the leader.
    pub index: u32,
}

impl Car {
    /// Car number `index` of `leader`.
    pub fn new(leader: Entity, index: u32) -> Self {
        Self { leader, index }
    }
}

impl Setting for Car {
    fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
        self.leader = map(self.leader);
    }

    fn apply(car: Option<Self>, at: Place) -> Outcome {
        let car =
            car.map(|car| towline::Car::new(at.towline.track(at.world, car.leader), car.index));
        at.towline.scene.set_car(at.node, car)
    }
}
