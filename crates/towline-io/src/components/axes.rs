use towline::{Axes, Scene};

use super::{Change, Component, Outcome, Phase};
use crate::format::Absent::Optional;
use crate::format::fields::AXIS;
use crate::format::{Field, Kind, Shape};
use crate::stage::Director;

const DOC: &str = "This entity's own axes, in place of $axes.";

pub(super) const COMPONENT: Component = Component {
    // Before any driver looks at a nose.
    phase: Phase::Model,
    check: |director, scene, change| own(director, scene, change).map(drop),
    ..Component::new(&AXES, DOC, install)
        .newer()
        .held_as("Axes", Kind::Object(&AXES))
};

#[rustfmt::skip]
static AXES: Shape = Shape::new("EntityAxes", &[
    Field::new("forward", AXIS, Optional, "Where its nose points. By default as in the scene."),
    Field::new("up", AXIS, Optional, "Where its top points. By default as in the scene."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    if !change.patch.names("Axes") {
        return Ok(());
    }
    let axes = own(director, scene, change)?;
    director.blame("Axes", scene.set_node_axes(change.node, axes))
}

/// The axes that the change leaves the entity with, if it has its own.
pub(super) fn own(
    director: &Director,
    scene: &Scene,
    change: Change,
) -> Result<Option<Axes>, String> {
    let axes = change
        .merged
        .record("Axes")
        .map(|axes| axes.axes(scene.axes()));
    director.blame("Axes", axes.transpose())
}
