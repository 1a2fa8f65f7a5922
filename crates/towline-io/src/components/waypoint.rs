use towline::Gate;

use super::table::*;

pub(crate) const TAG: &str = "waypoint";
const DOC: &str = "A gate for helms, if tagged waypoint.";

pub(super) const COMPONENT: Component = Component {
    tag: Some((TAG, "no helm steers for it")),
    ..Component::new(&WAYPOINT, DOC, install)
};

#[rustfmt::skip]
static WAYPOINT: Shape = Shape::new("Waypoint", &[
    Field::new("index", Kind::Number(INDEX), Number(0.0), "Gates are flown in ascending order."),
    Field::new("radius", POSITIVE, Number(10.0), "How near a leader must come."),
]);

fn install(_: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let gate = |gate: &Record| Gate::new(gate.number("index") as u32, gate.number("radius"));
    Ok(scene.set_gate(change.node, change.own.map(gate))?)
}
