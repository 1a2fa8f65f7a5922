use towline::{Rail, RailCurve};

use super::table::*;

const DOC: &str = "A fixed track in the entity's frame, for others to ride.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Rail,
    ..Component::new(&RAIL, DOC, install).newer()
};

#[rustfmt::skip]
static RAIL: Shape = Shape::new("Rail", &[
    Field::new("points", Kind::List(&Kind::Point), Required, "At least two different points, and at most 100000."),
    Field::new("curve", Kind::Word(&["smooth", "straight"]), Word("smooth"), "How the points are joined."),
    switch("closed", "Go on from the last point to the first."),
]).ruled_by(check_points);

/// The points alone decide whether a rail can be made, so no `set` can be refused later.
fn check_points(record: &Record, _: bool) -> Result<(), String> {
    let rail = record
        .get("points")
        .map(|_| rail(record, RailCurve::Straight));
    rail.transpose()
        .map(drop)
        .map_err(|error| error.to_string())
}

fn install(_: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let rail = change.own.map(|record| match record.text("curve") {
        "straight" => rail(record, RailCurve::Straight),
        _ => rail(record, RailCurve::Smooth),
    });
    Ok(scene.set_rail(change.node, rail.transpose()?)?)
}

fn rail(record: &Record, curve: RailCurve) -> Result<Rail, towline::Error> {
    let points = record.list("points").iter().filter_map(Value::as_point);
    match record.flag("closed") {
        true => Rail::closed(points, curve),
        false => Rail::new(points, curve),
    }
}
