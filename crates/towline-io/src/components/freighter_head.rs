use towline::Trail;

use super::table::*;

pub(crate) const TAG: &str = "freighter-head";
const CAPACITY: Kind = Kind::Number(Range::Whole(2, towline::History::MAX_SAMPLES as u64));
const DOC: &str = "Leads a convoy, if tagged freighter-head. With a velocity, the helm flies it.";

pub(super) const COMPONENT: Component = Component {
    tag: Some((TAG, "its cars stay still")),
    ..Component::new(&FREIGHTER_HEAD, DOC, install)
};

#[rustfmt::skip]
static FREIGHTER_HEAD: Shape = Shape::new("FreighterHead", towline::helm_fields!(fields! [
    Field::new("carSpacingSeconds", POSITIVE, Number(0.7), "Time between cars."),
    Field::new("carSpacingDistance", POSITIVE, Optional, "Distance between cars along the track, in place of a time."),
    Field::new("capacity", CAPACITY, Optional, "A fixed number of history samples. By default the history sizes itself."),
])).either(&["carSpacingSeconds"], &["carSpacingDistance"]);

towline::helm_fields!(reader! { Helm });

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    scene.set_leader(change.node, change.own.map(trail))?;
    let records = change.own.zip(change.patch.record("FreighterHead"));
    let helm = records.map(|(head, patch)| {
        let mut helm = read(head, &director.roster);
        // The gate and the clock run on, unless the patch names them.
        let live = scene.helm(change.node).unwrap_or_default();
        helm.gate = patch.number_over("currentWaypointIndex", live.gate.into()) as u32;
        helm.clock = patch.number_over("clock", live.clock);
        helm
    });
    Ok(scene.set_helm(change.node, helm)?)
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
