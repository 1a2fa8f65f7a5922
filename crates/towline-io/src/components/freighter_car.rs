use towline::Car;

use super::table::*;

const DOC: &str = "Rides a leader's track.";

pub(super) const COMPONENT: Component = Component {
    loose_end: |car, lacks| {
        let name = quoted(car.text("headEntityId"));
        let complaint =
            || format!("is a car of {name}, and stays still while that has no FreighterHead");
        lacks(car.text("headEntityId"), "FreighterHead").then(complaint)
    },
    ..Component::new(&FREIGHTER_CAR, DOC, install)
};

#[rustfmt::skip]
static FREIGHTER_CAR: Shape = Shape::new("FreighterCar", &[
    Field::new("index", Kind::Number(INDEX), Number(0.0), "The place in the convoy. 0 is nearest the leader."),
    Field::new("headEntityId", Kind::LooseEntity, Word(""), "The leader's name."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let car = change.own.map(|car| {
        let leader = director.roster.node(car.text("headEntityId"));
        Car::new(leader, car.number("index") as u32)
    });
    Ok(scene.set_car(change.node, car)?)
}
