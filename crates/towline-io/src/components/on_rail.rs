use super::Phase;
use super::table::*;
use crate::format::fields::number;
use crate::text::quoted;

const DOC: &str = "Keeps the node on another entity's Rail.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Rail,
    check,
    loose_end,
    ..Component::with_targets(&ON_RAIL, DOC, install)
};

#[rustfmt::skip]
static ON_RAIL: Shape = Shape::new("OnRail", towline::on_rail_fields!(fields! [
    number("gap", 0.0, "How far behind its leader it keeps."),
])).either(&["behind"], &["nearest"]);

towline::on_rail_fields!(reader! { OnRail });

pub(crate) fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    let Some(Some(record)) = change.touched("OnRail") else {
        return Ok(());
    };
    director.blame(
        "OnRail.behind",
        scene.check_on_rail(change.node, &read(record, &director.roster)),
    )
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("OnRail") else {
        return Ok(());
    };
    let mut on = record.map(|record| read(record, &director.roster));
    if let Some((live, patch)) = scene
        .on_rail(change.node)
        .zip(change.patch.record("OnRail"))
    {
        on = on.map(|on| {
            on.distance(patch.number_over("distance", live.distance))
                .speed(patch.number_over("speed", live.speed))
        });
    }
    director.blame("OnRail.behind", scene.set_on_rail(change.node, on))
}

fn loose_end<'a>(
    director: &Director,
    _: &Scene,
    on: &Record,
    components_of: &dyn Fn(usize) -> Option<&'a Record>,
) -> Option<String> {
    [("rail", "Rail"), ("behind", "OnRail")]
        .into_iter()
        .find_map(|(field, component)| {
            let place = director.roster.find(on.given_text(field)?)?;
            let other = &director.roster.members[place];
            let lacks = components_of(place)?.get(component).is_none();
            lacks.then(|| {
                format!(
                    "stays still while {} has no {component}",
                    quoted(&other.name)
                )
            })
        })
}
