//! From checked records to the library's own types.

use towline::glam::{DQuat, DVec3, DVec4};
use towline::{
    Axes, Axis, Ease, Follow, Helm, Obstacle, Path, Pose, Spot, Surface, Target, Trail, Velocity,
    math,
};

use super::Size;
use super::cast::Cast;
use crate::format::{Record, Value};

pub(super) const LEADER_TAG: &str = "freighter-head";
pub(super) const GATE_TAG: &str = "waypoint";
pub(super) const OBSTACLE_TAG: &str = "asteroid";

fn vector_over(patch: &Record, names: [&str; 3], current: DVec3) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| patch.number_over(names[axis], current[axis])))
}

/// Divides by the largest part first where the squares would overflow or vanish.
pub(super) fn unit(parts: DVec4) -> Option<DVec4> {
    if (1e-200..1e200).contains(&parts.length_squared()) {
        return Some(parts / parts.length());
    }
    let scaled = parts / parts.abs().max_element();
    scaled.is_finite().then(|| scaled / scaled.length())
}

pub(super) fn about_z(angle: f64) -> DQuat {
    math::axis_angle(DVec3::Z, angle)
}

/// `current` with the fields that the patch names.
pub(super) fn pose(patch: &Record, current: Pose) -> Result<Pose, String> {
    const PARTS: [&str; 4] = ["qx", "qy", "qz", "qw"];
    let rotation = if let Some(angle) = patch.given_number("angle") {
        about_z(angle)
    } else if PARTS.iter().any(|part| patch.names(part)) {
        let current = current.rotation.to_array();
        let parts = [0, 1, 2, 3].map(|part| patch.number_over(PARTS[part], current[part]));
        DQuat::from_vec4(unit(parts.into()).ok_or("the rotation qx, qy, qz, qw would be all zero")?)
    } else if patch.names("angle") {
        DQuat::IDENTITY
    } else {
        current.rotation
    };
    let position = vector_over(patch, ["x", "y", "z"], current.position);
    Ok(Pose {
        position,
        rotation,
        scale: vector_over(patch, ["sx", "sy", "sz"], current.scale),
    })
}

pub(super) fn velocity(patch: &Record, current: Option<Velocity>) -> Velocity {
    let current = current.unwrap_or(Velocity::new(DVec3::ZERO, DVec3::ZERO));
    let is_external = if patch.names("external") {
        patch.flag("external")
    } else {
        current.is_external()
    };
    let linear = vector_over(patch, ["vx", "vy", "vz"], current.linear());
    let angular = vector_over(patch, ["wx", "wy", "wz"], current.angular());
    Velocity::new(linear, angular).external(is_external)
}

pub(super) fn follow(record: &Record, cast: &Cast) -> Follow {
    let offset = |name| record.point(name).unwrap_or_default();
    let mut follow = Follow::new(cast.node(record.text("target")))
        .inherit_velocity(record.flag("inheritVelocity"))
        .snap_position(record.flag("snapPosition"))
        .snap_rotation(record.flag("snapRotation"))
        .look_at(record.flag("lookAt"))
        .offset(offset("offset"))
        .world_offset(offset("worldOffset"))
        .look_offset(offset("lookOffset"))
        .half_life(record.number("halfLife"))
        .stop_distance(record.number("stopDistance"));
    if let Some(socket) = record.given_text("socket") {
        follow = follow.socket(socket);
    }
    if let Some(seconds) = record.given_number("turnHalfLife") {
        follow = follow.turn_half_life(seconds);
    }
    if let Some(speed) = record.given_number("maxSpeed") {
        follow = follow.max_speed(speed);
    }
    follow
}

pub(super) fn trail(head: &Record) -> Trail {
    let trail = match head.given_number("carSpacingDistance") {
        Some(distance) => Trail::by_distance(distance),
        None => Trail::by_time(head.number("carSpacingSeconds")),
    };
    match head.given_number("capacity") {
        Some(samples) => trail.capacity(samples as _),
        None => trail,
    }
}

/// The helm's clock and gate run on, unless the patch names them.
pub(super) fn helm(head: &Record, patch: &Record, current: Option<Helm>) -> Helm {
    let mut helm = current
        .unwrap_or_default()
        .cruise_speed(head.number("cruiseSpeed"))
        .turn_rate(head.number("turnRate"));
    if patch.names("currentWaypointIndex") {
        helm = helm.gate(head.number("currentWaypointIndex") as u32);
    }
    if patch.names("clock") {
        helm = helm.clock(head.number("clock"));
    }
    helm
}

pub(super) fn half_extents(record: &Record) -> Option<DVec3> {
    let given = ["hx", "hy", "hz"].map(|name| record.given_number(name));
    let otherwise = record.given_number("radius").unwrap_or(1.0);
    given
        .iter()
        .any(Option::is_some)
        .then(|| given.map(|half| half.unwrap_or(otherwise)).into())
}

pub(super) fn obstacle_size(components: &Record) -> Option<Size> {
    let size = |name| {
        let record = components.record(name)?;
        let radius = record.given_number("radius").map(Size::Radius);
        let half_extents = half_extents(record).map(Size::HalfExtents);
        let is_sphere = name == "Renderable" && record.text("shape") == "sphere";
        if is_sphere {
            radius.or(half_extents)
        } else {
            half_extents.or(radius)
        }
    };
    size("Collider").or_else(|| size("Renderable"))
}

pub(super) fn obstacle(components: &Record) -> Option<Obstacle> {
    obstacle_size(components).map(|size| match size {
        Size::Radius(radius) => Obstacle::sphere(radius),
        Size::HalfExtents(half) => Obstacle::cuboid(half),
    })
}

pub(super) fn surface(record: &Record) -> Surface {
    let [radius, hx, hy, hz] = ["radius", "hx", "hy", "hz"].map(|name| record.number(name));
    match record.text("shape") {
        "plane" => Surface::plane(hx, hz),
        "sphere" => Surface::sphere(radius),
        "cylinder" => Surface::cylinder(radius, hy),
        _ => Surface::cuboid([hx, hy, hz]),
    }
}

pub(super) fn ease(record: &Record) -> Ease {
    record
        .given_text("ease")
        .and_then(|name| name.parse().ok())
        .unwrap_or(Ease::Linear)
}

pub(super) fn path(record: &Record, cast: &Cast) -> Path {
    let start = Path::new(record.number("speed"))
        .ease(ease(record))
        .hold(record.number("hold"))
        .looped(record.flag("loop"))
        .face_forward(record.flag("faceForward"));
    record.records("waypoints").fold(start, |path, leg| {
        let end = target(leg.get("to").unwrap_or(&Value::Null), cast);
        match leg.list("controls") {
            [] => path.to(end),
            controls => path.curve_to(end, controls.iter().map(|control| target(control, cast))),
        }
    })
}

fn target(value: &Value, cast: &Cast) -> Target {
    let Some(record) = value.as_record() else {
        return Target::point(value.as_point().unwrap_or_default());
    };
    let node = cast.node(record.text("entity"));
    let target = match record.given_text("socket") {
        Some(socket) => Target::socket(node, socket),
        None => Target::node(node),
    };
    match (record.point("offset"), record.point("surface")) {
        (Some(offset), _) => target.offset(offset),
        (_, Some(spot)) => target.spot(Spot::new(spot.x, spot.y, spot.z)),
        _ => target,
    }
}

pub(super) fn axes(record: &Record) -> Result<Axes, towline::Error> {
    let axis = |name| match record.text(name) {
        "+x" => Axis::PosX,
        "-x" => Axis::NegX,
        "+y" => Axis::PosY,
        "-y" => Axis::NegY,
        "+z" => Axis::PosZ,
        _ => Axis::NegZ,
    };
    Axes::new(axis("forward"), axis("up"))
}
