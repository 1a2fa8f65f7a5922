use towline::{Boom, Scene};

use super::{Change, Component, Outcome};
use crate::format::Absent::{Number, Optional, Required};
use crate::format::fields::{NOT_NEGATIVE, POSITIVE, number, switch};
use crate::format::{Field, Kind, Record, Shape};
use crate::stage::{Director, check_rigs};

const DOC: &str = "Holds a camera behind a pivot, and in front of every Collider.";

pub(super) const COMPONENT: Component = Component {
    check: |_, _, change| check_rigs(change, "Boom", &["target"]),
    loose_end: |director, scene, boom, _| director.unknown_target_socket(scene, boom, &["target"]),
    ..Component::new(&BOOM, DOC, install).newer()
};

#[rustfmt::skip]
static BOOM: Shape = Shape::new("Boom", &[
    Field::new("target", Kind::Target, Required, "What the pivot keeps to. A bare point is in the world."),
    Field::new("length", POSITIVE, Number(5.0), "From the pivot to the camera, when nothing is in the way."),
    number("yaw", 0.0, "Turns the view about up."),
    number("pitch", 0.0, "Turns the view toward up, so a negative one looks down."),
    switch("turnWithTarget", "Add the target's heading to the yaw."),
    Field::new("turnHalfLife", NOT_NEGATIVE, Number(0.0), "Seconds in which the view takes up half of a change in that heading."),
    Field::new("halfLife", NOT_NEGATIVE, Number(0.0), "Seconds in which the pivot closes half the gap."),
    Field::new("deadZone", Kind::Point, Optional, "The half-extents of a box in which the target moves freely."),
    Field::new("lookAhead", NOT_NEGATIVE, Number(0.0), "Seconds of the target's velocity by which to lead it."),
    Field::new("radius", NOT_NEGATIVE, Number(0.2), "That of the ball which is cast from the target to the camera."),
    Field::new("returnHalfLife", NOT_NEGATIVE, Number(0.3), "Seconds in which it grows back half way."),
]).ruled_by(|boom, _| match boom.point("deadZone").is_some_and(|half| half.min_element() < 0.0) {
    true => Err("deadZone holds half-extents, which cannot be negative".to_owned()),
    false => Ok(()),
});

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("Boom") else {
        return Ok(());
    };
    director.blame(
        "Boom",
        scene.set_boom(
            change.node,
            record.and_then(|record| boom(record, director)),
        ),
    )
}

fn boom(record: &Record, director: &Director) -> Option<Boom> {
    let boom = Boom::new(director.rig_target(record, "target")?)
        .length(record.number("length"))
        .yaw(record.number("yaw"))
        .pitch(record.number("pitch"))
        .turn_with_target(record.flag("turnWithTarget"))
        .turn_half_life(record.number("turnHalfLife"))
        .half_life(record.number("halfLife"))
        .dead_zone(record.point("deadZone").unwrap_or_default())
        .look_ahead(record.number("lookAhead"))
        .radius(record.number("radius"))
        .return_half_life(record.number("returnHalfLife"));
    Some(boom)
}
