use super::table::*;

const DOC: &str = "Keeps the node on another entity's Rail.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Rail,
    check: |director, scene, change| Ok(check(director, scene, change)?),
    loose_end,
    ..Component::with_targets(&ON_RAIL, DOC, install)
};

#[rustfmt::skip]
static ON_RAIL: Shape = Shape::new("OnRail", towline::on_rail_fields!(fields! [
    number("gap", 0.0, "How far behind its leader it keeps."),
])).either(&["behind"], &["nearest"]);

towline::on_rail_fields!(reader! { OnRail });

pub(crate) fn check(director: &Director, scene: &Scene, change: Change) -> Result<(), String> {
    let Some(record) = change.for_component("OnRail").own else {
        return Ok(());
    };
    let on = read(record, &director.roster);
    director.blame("OnRail.behind", scene.check_on_rail(change.node, &on))
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let on = change.own.map(|record| {
        let mut on = read(record, &director.roster);
        // The distance and the speed run on, unless the patch names them.
        if let Some(live) = scene.on_rail(change.node)
            && let Some(patch) = change.patch.record("OnRail")
        {
            on.distance = patch.number_over("distance", live.distance);
            on.speed = patch.number_over("speed", live.speed);
        }
        on
    });
    Ok(director.blame("OnRail.behind", scene.set_on_rail(change.node, on))?)
}

fn loose_end(on: &Record, lacks: super::Lacks) -> Option<String> {
    let links = [("rail", "Rail"), ("behind", "OnRail")];
    links.into_iter().find_map(|(field, component)| {
        let other = on.given_text(field)?;
        let complaint = || format!("stays still while {} has no {component}", quoted(other));
        lacks(other, component).then(complaint)
    })
}
