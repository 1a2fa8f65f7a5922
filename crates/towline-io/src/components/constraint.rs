use towline::{Constraint, Scene};

use super::{Change, Component, Outcome, paths};
use crate::format::Absent::{Flag, Number, Optional, Required};
use crate::format::fields::{BONE, NOT_NEGATIVE, SHARE, SOCKET, switch};
use crate::format::{Field, Kind, Record, Shape};
use crate::stage::{Cast, Director, check_rigs};

const DOC: &str = "Mixes the mean of its sources' world poses into the node's own. One, or a list.";

pub(super) const COMPONENT: Component = Component {
    check: |_, _, change| check_rigs(change, "Constraint", &[]),
    loose_end: |director, scene, rig, _| director.unknown_target_socket(scene, rig, &["sources"]),
    ..Component::new(&CONSTRAINT, DOC, install)
        .newer()
        .held_as("Constraint", Kind::Several(&CONSTRAINT))
};

#[rustfmt::skip]
static CONSTRAINT: Shape = Shape::new("Constraint", &[
    Field::new("sources", Kind::List(&Kind::Object(&SOURCE)), Required, "What to take the pose of, in any order."),
    BONE,
    Field::new("position", Kind::AxisSet, Flag(true), "Take the position, or only along some of the world's axes, such as \"xz\"."),
    Field::new("rotation", Kind::Flag, Flag(true), "Take the rotation."),
    switch("scale", "Take the scale."),
    Field::new("weight", SHARE, Number(1.0), "From 0 for the input pose to 1 for the sources."),
]);

#[rustfmt::skip]
static SOURCE: Shape = Shape::new("ConstraintSource", &[
    Field::new("entity", Kind::Entity, Required, "The source's name."),
    SOCKET,
    Field::new("offset", Kind::Point, Optional, "A point in its frame."),
    Field::new("weight", NOT_NEGATIVE, Number(1.0), "Its part in the mean."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    if !change.patch.names("Constraint") {
        return Ok(());
    }
    let rigs = change
        .merged
        .several("Constraint")
        .map(|rig| constraint(rig, &director.cast));
    director.blame("Constraint", scene.set_constraints(change.node, rigs))
}

fn constraint(record: &Record, cast: &Cast) -> Constraint {
    let sources = record
        .records("sources")
        .map(|source| (paths::point_on(source, cast), source.number("weight")));
    let axes = ['x', 'y', 'z'].map(|axis| match record.given_text("position") {
        Some(axes) => axes.contains(axis),
        None => record.flag("position"),
    });
    let constraint = Constraint::between(sources)
        .position_axes(axes)
        .rotation(record.flag("rotation"))
        .scale(record.flag("scale"))
        .weight(record.number("weight"));
    record
        .given_text("bone")
        .into_iter()
        .fold(constraint, Constraint::bone)
}
