use towline::{Helm, Scene, Trail};

use super::{Change, Component, Outcome};
use crate::format::Absent::{Number, Optional};
use crate::format::fields::{INDEX, POSITIVE, number};
use crate::format::{Field, Kind, Range, Record, Shape};
use crate::stage::Director;

pub(crate) const TAG: &str = "freighter-head";
const CAPACITY: Kind = Kind::Number(Range::Whole(2, towline::History::MAX_SAMPLES as u64));
const DOC: &str = "Leads a convoy, if tagged freighter-head. With a velocity, the helm flies it.";

pub(super) const COMPONENT: Component = Component::new(&FREIGHTER_HEAD, DOC, install);

#[rustfmt::skip]
static FREIGHTER_HEAD: Shape = Shape::new("FreighterHead", &[
    Field::new("carSpacingSeconds", POSITIVE, Number(0.7), "Time between cars."),
    Field::new("carSpacingDistance", POSITIVE, Optional, "Distance between cars along the track, in place of a time."),
    Field::new("capacity", CAPACITY, Optional, "A fixed number of history samples. By default the history sizes itself."),
    number("clock", 0.0, "The helm's own clock, which drives its weave."),
    Field::new("currentWaypointIndex", Kind::Number(INDEX), Number(0.0), "The gate to steer for."),
    Field::new("cruiseSpeed", POSITIVE, Number(45.0), "Units a second."),
    Field::new("turnRate", POSITIVE, Number(1.0), "The fastest turn, in radians a second."),
]).either(&["carSpacingSeconds"], &["carSpacingDistance"]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    const NAME: &str = "FreighterHead";
    let Some(head) = director.if_tagged(scene, change, NAME, TAG, "its cars stay still") else {
        return Ok(());
    };
    director.blame(NAME, scene.set_leader(change.node, head.map(trail)))?;
    let records = head.zip(change.patch.record(NAME));
    let helm = records.map(|(head, patch)| helm(head, patch, scene.helm(change.node)));
    director.blame(NAME, scene.set_helm(change.node, helm))
}

fn trail(head: &Record) -> Trail {
    let trail = match head.given_number("carSpacingDistance") {
        Some(distance) => Trail::by_distance(distance),
        None => Trail::by_time(head.number("carSpacingSeconds")),
    };
    match head.given_number("capacity") {
        Some(samples) => trail.capacity(samples as _),
        None => trail,
    }
}

/// The helm's clock and gate run on, unless the patch names them.
fn helm(head: &Record, patch: &Record, current: Option<Helm>) -> Helm {
    let mut helm = current
        .unwrap_or_default()
        .cruise_speed(head.number("cruiseSpeed"))
        .turn_rate(head.number("turnRate"));
    if patch.names("currentWaypointIndex") {
        helm = helm.gate(head.number("currentWaypointIndex") as u32);
    }
    if patch.names("clock") {
        helm = helm.clock(head.number("clock"));
    }
    helm
}
