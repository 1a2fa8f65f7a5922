use std::collections::HashSet;

use towline::{Command, Path, Spot, Target};

use super::table::*;

const DOC: &str = "Paths by name. One at most is active.";

pub(super) const COMPONENT: Component = Component {
    check,
    ..Component::new(&PATH, DOC, install).held_as("Paths", Kind::Named(&PATH))
};

#[rustfmt::skip]
static PATH: Shape = Shape::new("Path", towline::path_fields!(fields! [
    Field::new("waypoints", Kind::List(&Kind::Object(&LEG)), Required, "Where to go, in order. At least one."),
    switch("active", "Start at once."),
])).ruled_by(has_waypoints);

towline::path_fields!(reader! { Path });

#[rustfmt::skip]
static LEG: Shape = Shape::new("PathWaypoint", &[
    Field::new("to", Kind::Target, Required, "Where this leg ends."),
    Field::new("controls", Kind::List(&Kind::Target), Optional, "Bézier control points."),
]);

fn has_waypoints(path: &Record, _: bool) -> Result<(), String> {
    match path.names("waypoints") && path.list("waypoints").is_empty() {
        true => Err("\"waypoints\" is empty; a path needs at least one waypoint".to_owned()),
        false => Ok(()),
    }
}

fn check(_: &Director, _: &Scene, change: Change) -> Outcome {
    for (name, path) in change.merged.named("Paths") {
        if let Some(field) = path.missing() {
            let name = quoted(name);
            return Err(format!("the path {name} is new, so it needs \"{field}\"").into());
        }
    }
    Ok(())
}

/// No path is activated.
fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    if change.patch.get("Paths").is_none() {
        let old = &director.roster.members[change.member].components;
        for (name, _) in old.named("Paths") {
            scene.set_path(change.node, name, None)?;
        }
    }
    // Switching a path on or off does not define it anew.
    let redefines = |(_, patch): &&(_, Record)| patch.known_names().any(|field| field != "active");
    let patches = change.patch.named("Paths").iter().filter(redefines);
    let changed: HashSet<_> = patches.map(|(name, _)| name).collect();
    for (name, record) in change.merged.named("Paths") {
        if changed.contains(name) {
            let outcome = scene.set_path(change.node, name, path(record, &director.roster));
            director.blame(&format!("Paths.{name}"), outcome)?;
        }
    }
    Ok(())
}

/// Starts and stops the paths for which a `set` or `spawn` names `active`.
pub(crate) fn switch_on_or_off(scene: &mut Scene, Change { node, patch, .. }: Change) {
    for (name, path) in patch.named("Paths") {
        // The scene reports its own refusals, as events.
        if path.flag("active") {
            let path = name.to_string();
            let _ = scene.apply(&Command::ActivatePath { node, path });
        } else if path.names("active") && scene.active_path(node) == Some(name) {
            let _ = scene.apply(&Command::DeactivatePath { node });
        }
    }
}

fn path(record: &Record, roster: &Roster) -> Path {
    let start = read(record, roster);
    record.records("waypoints").fold(start, |path, leg| {
        let end = target(leg.get("to").unwrap_or(&Value::Null), roster);
        match leg.list("controls") {
            [] => path.to(end),
            controls => path.curve_to(end, controls.iter().map(|control| target(control, roster))),
        }
    })
}

pub(crate) fn target(value: &Value, roster: &Roster) -> Target {
    let Some(record) = value.as_record() else {
        return Target::point(value.as_point().unwrap_or_default());
    };
    match record.point("surface") {
        Some(spot) => point_on(record, roster).spot(Spot::new(spot.x, spot.y, spot.z)),
        None => point_on(record, roster),
    }
}

/// The target that `entity`, `socket` and `offset` name.
pub(super) fn point_on(record: &Record, roster: &Roster) -> Target {
    let node = roster.node(record.text("entity"));
    let target = match record.given_text("socket") {
        Some(socket) => Target::socket(node, socket),
        None => Target::node(node),
    };
    let offset = record.point("offset");
    offset.into_iter().fold(target, Target::offset)
}
