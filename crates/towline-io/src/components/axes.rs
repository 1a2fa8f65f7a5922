use towline::Axes;

use super::table::*;

const DOC: &str = "This entity's own axes, in place of $axes.";

pub(super) const COMPONENT: Component = Component {
    // Before any driver looks at a nose.
    phase: Phase::Model,
    check: |director, scene, change| Ok(own(director, scene, change).map(drop)?),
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
    Ok(scene.set_node_axes(change.node, own(director, scene, change)?)?)
}

/// The axes that the change leaves the entity with, if it has its own.
pub(super) fn own(
    director: &Director,
    scene: &Scene,
    change: Change,
) -> Result<Option<Axes>, String> {
    let record = change.merged.record("Axes");
    director.blame("Axes", record.map(|own| own.axes(scene.axes())).transpose())
}
