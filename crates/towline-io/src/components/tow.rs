use towline::{Scene, Tow};

use super::{Change, Component, Outcome};
use crate::format::Absent::Required;
use crate::format::fields::{POSITIVE, switch};
use crate::format::{Field, Kind, Shape};
use crate::stage::{Director, check_rigs};

const DOC: &str = "Makes the node an axle that a hitch pulls and pushes.";

pub(super) const COMPONENT: Component = Component {
    check: |_, _, change| check_rigs(change, "Tow", &["target"]),
    loose_end: |director, scene, tow, _| director.unknown_target_socket(scene, tow, &["target"]),
    ..Component::new(&TOW, DOC, install).newer()
};

#[rustfmt::skip]
static TOW: Shape = Shape::new("Tow", &[
    Field::new("target", Kind::Target, Required, "The hitch. A bare point is in the world."),
    Field::new("length", POSITIVE, Required, "From the hitch to the node."),
    switch("free", "Swing every way, as in space, and not on a hinge about the target's up axis."),
    switch("slack", "A free rope, which only pulls."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("Tow") else {
        return Ok(());
    };
    let tow = record.and_then(|tow| {
        Some(
            Tow::new(director.rig_target(tow, "target")?, tow.number("length"))
                .slack(tow.flag("slack"))
                .free(tow.flag("free")),
        )
    });
    director.blame("Tow", scene.set_tow(change.node, tow))
}
