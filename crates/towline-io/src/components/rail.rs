use towline::{Rail, RailCurve, Scene};

use super::{Change, Component, Outcome, Phase};
use crate::format::Absent::{Required, Word};
use crate::format::fields::switch;
use crate::format::{Field, Kind, Record, Shape, Value};
use crate::stage::Director;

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
fn check_points(record: &Record, _: bool) -> Outcome {
    match record.get("points") {
        Some(_) => rail(record, RailCurve::Straight)
            .map(drop)
            .map_err(|error| error.to_string()),
        None => Ok(()),
    }
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("Rail") else {
        return Ok(());
    };
    let curve = |record: &Record| {
        if record.text("curve") == "straight" {
            RailCurve::Straight
        } else {
            RailCurve::Smooth
        }
    };
    let rail = record.map(|record| rail(record, curve(record))).transpose();
    director.blame(
        "Rail",
        rail.and_then(|rail| scene.set_rail(change.node, rail)),
    )
}

fn rail(record: &Record, curve: RailCurve) -> Result<Rail, towline::Error> {
    let points = record.list("points").iter().filter_map(Value::as_point);
    match record.flag("closed") {
        true => Rail::closed(points, curve),
        false => Rail::new(points, curve),
    }
}
