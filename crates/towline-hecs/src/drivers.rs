//! The components of followers, booms, tows and cars.

use crate::fields::*;

towline::follow_fields!(component! {
    /// Tracks another entity in world space, without becoming its child: a [`towline::Follow`].
    pub struct Follow => set_follow
});
towline::follow_fields!(stored_with_options! { Follow { target: Entity } });

towline::boom_fields!(component! {
    /// Holds a camera behind a pivot, and out of walls: a [`towline::Boom`]. Editing it resets nothing.
    pub struct Boom => set_boom
});
towline::boom_fields!(stored_with_options! {
    Boom { target: Target, length: f64, yaw: f64, pitch: f64 }
});

towline::tow_fields!(component! {
    /// Makes the entity an axle that a hitch pulls and pushes: a [`towline::Tow`].
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[cfg_attr(feature = "serde", serde(default = "towline::fields::Blank::blank"))]
    pub struct Tow => set_tow
});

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
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.leader = map(self.leader);
    }

    fn apply(car: Option<Self>, mut at: Resolver) -> Outcome {
        let car = car.map(|car| towline::Car::new(at.track(car.leader), car.index));
        at.towline.scene.set_car(at.node, car)
    }
}
