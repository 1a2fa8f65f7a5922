use towline::{Scene, Velocity};

use super::{Change, Component, Outcome};
use crate::format::fields::{number, switch};
use crate::format::{Record, Shape};
use crate::stage::Director;

const DOC: &str = "Linear and angular velocity, in the parent's frame.";

pub(super) const COMPONENT: Component = Component {
    is_live: true,
    ..Component::new(&VELOCITY, DOC, install).or("Velocity6DOF")
};

#[rustfmt::skip]
static VELOCITY: Shape = Shape::new("Velocity", &[
    number("vx", 0.0, "Units a second."), number("vy", 0.0, "Units a second."), number("vz", 0.0, "Units a second."),
    number("wx", 0.0, "Radians a second."), number("wy", 0.0, "Radians a second."), number("wz", 0.0, "Radians a second."),
    switch("external", "Followers read the velocity, but something else moves the body."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    if !change.patch.names("Velocity") {
        return Ok(());
    }
    let current = scene.velocity(change.node).unwrap_or_default();
    let velocity = change
        .patch
        .record("Velocity")
        .map(|patch| velocity(patch, current));
    director.blame("Velocity", scene.set_velocity(change.node, velocity))
}

fn velocity(patch: &Record, current: Velocity) -> Velocity {
    let is_external = if patch.names("external") {
        patch.flag("external")
    } else {
        current.is_external()
    };
    let linear = patch.vector_over(["vx", "vy", "vz"], current.linear());
    let angular = patch.vector_over(["wx", "wy", "wz"], current.angular());
    Velocity::new(linear, angular).external(is_external)
}
