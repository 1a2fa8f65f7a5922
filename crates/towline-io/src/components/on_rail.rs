use towline::{OnRail, RailEnds, Scene};

use super::{Change, Component, Outcome, Phase};
use crate::format::Absent::{Flag, Number, Optional, Required, Word};
use crate::format::fields::{NOT_NEGATIVE, number};
use crate::format::{Field, Kind, Record, Shape};
use crate::stage::{Director, check_rigs};
use crate::text::quoted;

const DOC: &str = "Keeps the node on another entity's Rail.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Rail,
    check,
    loose_end,
    ..Component::new(&ON_RAIL, DOC, install).newer()
};

#[rustfmt::skip]
static ON_RAIL: Shape = Shape::new("OnRail", &[
    Field::new("rail", Kind::Entity, Required, "The entity with the Rail."),
    number("distance", 0.0, "How far along it, in the rail's own units."),
    number("speed", 0.0, "Those units a second. Negative goes back."),
    Field::new("ends", Kind::Word(&["stop", "loop", "bounce"]), Word("stop"), "What to do at an end. A closed rail always loops."),
    Field::new("faceForward", Kind::Flag, Flag(true), "Turn the nose toward greater distance."),
    Field::new("upright", Kind::Flag, Flag(true), "Keep upright, or else roll as little as can be, as through a vertical loop."),
    Field::new("wheelbase", NOT_NEGATIVE, Number(0.0), "The distance between two axles, midway between which the node lies."),
    Field::new("behind", Kind::Entity, Optional, "Another rider of this rail, in place of distance and speed."),
    number("gap", 0.0, "How far behind it."),
    Field::new("nearest", Kind::Target, Optional, "Keep to the point nearest to this, in place of distance and speed."),
]).either(&["behind"], &["nearest"]);

pub(crate) fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    let Some(Some(record)) = change.touched("OnRail") else {
        return Ok(());
    };
    check_rigs(change, "OnRail", &["nearest"])?;
    director.blame(
        "OnRail.behind",
        scene.check_on_rail(change.node, &on_rail(record, director)),
    )
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("OnRail") else {
        return Ok(());
    };
    let mut on = record.map(|record| on_rail(record, director));
    if let Some((live, patch)) = scene
        .on_rail(change.node)
        .zip(change.patch.record("OnRail"))
    {
        on = on.map(|on| {
            on.distance(patch.number_over("distance", live.current_distance()))
                .speed(patch.number_over("speed", live.current_speed()))
        });
    }
    director.blame("OnRail.behind", scene.set_on_rail(change.node, on))
}

fn on_rail(record: &Record, director: &Director) -> OnRail {
    let on = OnRail::new(director.cast.node(record.text("rail")))
        .distance(record.number("distance"))
        .speed(record.number("speed"))
        .face_forward(record.flag("faceForward"))
        .upright(record.flag("upright"))
        .wheelbase(record.number("wheelbase"))
        .ends(match record.text("ends") {
            "loop" => RailEnds::Loop,
            "bounce" => RailEnds::Bounce,
            _ => RailEnds::Stop,
        });
    match (
        record.given_text("behind"),
        director.rig_target(record, "nearest"),
    ) {
        (Some(leader), _) => on.behind(director.cast.node(leader), record.number("gap")),
        (_, Some(target)) => on.nearest(target),
        _ => on,
    }
}

fn loose_end<'a>(
    director: &Director,
    scene: &Scene,
    on: &Record,
    components_of: &dyn Fn(usize) -> Option<&'a Record>,
) -> Option<String> {
    let lacking = [("rail", "Rail"), ("behind", "OnRail")]
        .into_iter()
        .find_map(|(field, component)| {
            let place = director.cast.find(on.given_text(field)?)?;
            let other = &director.cast.members[place];
            let lacks = components_of(place)?.get(component).is_none();
            lacks.then(|| {
                format!(
                    "stays still while {} has no {component}",
                    quoted(&other.name)
                )
            })
        });
    lacking.or_else(|| director.unknown_target_socket(scene, on, &["nearest"]))
}
