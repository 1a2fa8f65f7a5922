use towline::{Car, Scene};

use super::{Change, Component, Outcome};
use crate::format::Absent::{Number, Word};
use crate::format::fields::INDEX;
use crate::format::{Field, Kind, Record, Shape};
use crate::stage::Director;
use crate::text::quoted;

const DOC: &str = "Rides a leader's track.";

pub(super) const COMPONENT: Component = Component {
    loose_end,
    ..Component::new(&FREIGHTER_CAR, DOC, install)
};

#[rustfmt::skip]
static FREIGHTER_CAR: Shape = Shape::new("FreighterCar", &[
    Field::new("index", Kind::Number(INDEX), Number(0.0), "The place in the convoy. 0 is nearest the leader."),
    Field::new("headEntityId", Kind::LooseEntity, Word(""), "The leader's name."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("FreighterCar") else {
        return Ok(());
    };
    let car = record.map(|car| {
        let leader = director.roster.node(car.text("headEntityId"));
        Car::new(leader, car.number("index") as u32)
    });
    director.blame("FreighterCar", scene.set_car(change.node, car))
}

fn loose_end<'a>(
    director: &Director,
    _: &Scene,
    car: &Record,
    components_of: &dyn Fn(usize) -> Option<&'a Record>,
) -> Option<String> {
    let place = director.roster.find(car.text("headEntityId"))?;
    let head = &director.roster.members[place];
    let leads = components_of(place)?.get("FreighterHead").is_some();
    let name = quoted(&head.name);
    (!leads).then(|| format!("is a car of {name}, and stays still while that has no FreighterHead"))
}
