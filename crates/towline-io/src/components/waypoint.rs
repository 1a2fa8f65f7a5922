use towline::{Gate, Scene};

use super::{Change, Component, Outcome};
use crate::format::Absent::Number;
use crate::format::fields::{INDEX, POSITIVE};
use crate::format::{Field, Kind, Shape};
use crate::stage::Director;

pub(crate) const TAG: &str = "waypoint";
const DOC: &str = "A gate for helms, if tagged waypoint.";

pub(super) const COMPONENT: Component = Component::new(&WAYPOINT, DOC, install);

#[rustfmt::skip]
static WAYPOINT: Shape = Shape::new("Waypoint", &[
    Field::new("index", Kind::Number(INDEX), Number(0.0), "Gates are flown in ascending order."),
    Field::new("radius", POSITIVE, Number(10.0), "How near a leader must come."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = director.if_tagged(scene, change, "Waypoint", TAG, "no helm steers for it")
    else {
        return Ok(());
    };
    let gate = record.map(|gate| Gate::new(gate.number("index") as u32, gate.number("radius")));
    director.blame("Waypoint", scene.set_gate(change.node, gate))
}
