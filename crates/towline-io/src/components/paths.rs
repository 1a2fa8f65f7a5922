use towline::{Command, Path, Spot, Target};

use super::table::*;
use crate::format::Absent::{Optional, Required};
use crate::format::Value;
use crate::format::fields::switch;
use crate::text::quoted;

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

fn has_waypoints(path: &Record, _: bool) -> Outcome {
    match path.names("waypoints") && path.list("waypoints").is_empty() {
        true => Err("\"waypoints\" is empty; a path needs at least one waypoint".to_owned()),
        false => Ok(()),
    }
}

fn check(_: &Director, _: &Scene, change: Change) -> Outcome {
    for (name, path) in change.merged.named("Paths") {
        if let Some(field) = path.missing() {
            return Err(format!(
                "the path {} is new, so it needs \"{field}\"",
                quoted(name)
            ));
        }
    }
    Ok(())
}

/// No path is activated.
fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Change {
        member,
        node,
        patch,
        merged,
        ..
    } = change;
    if patch.names("Paths") && patch.get("Paths").is_none() {
        for (name, _) in director.roster.members[member].components.named("Paths") {
            director.blame("Paths", scene.set_path(node, name, None))?;
        }
    }
    let patches = patch.named("Paths");
    if patches.is_empty() {
        return Ok(());
    }
    // Switching a path on or off does not define it anew.
    let redefines = |(_, patch): &&(_, Record)| patch.known_names().any(|field| field != "active");
    let changed: std::collections::HashSet<_> = patches
        .iter()
        .filter(redefines)
        .map(|(name, _)| name)
        .collect();
    for (name, path) in merged
        .named("Paths")
        .iter()
        .filter(|(name, _)| changed.contains(name))
    {
        let outcome = scene.set_path(node, name, self::path(path, &director.roster));
        director.blame(&format!("Paths.{name}"), outcome)?;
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
    record
        .point("offset")
        .into_iter()
        .fold(target, Target::offset)
}
