use towline::Velocity;

use super::table::*;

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

fn install(_: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let current = scene.velocity(change.node).unwrap_or_default();
    let patch = change.patch.record("Velocity");
    Ok(scene.set_velocity(change.node, patch.map(|patch| velocity(patch, current)))?)
}

fn velocity(patch: &Record, current: Velocity) -> Velocity {
    let is_external = patch.flag("external") || current.is_external() && !patch.names("external");
    let linear = patch.vector_over(["vx", "vy", "vz"], current.linear());
    let angular = patch.vector_over(["wx", "wy", "wz"], current.angular());
    Velocity::new(linear, angular).external(is_external)
}
