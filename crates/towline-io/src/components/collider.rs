use towline::{Collider, Obstacle, glam::DVec3};

use super::table::*;
use super::try_out;
use crate::Size;

pub(crate) const TAG: &str = "asteroid";
const DOC: &str = "A solid that stops booms, and the size of an obstacle, if tagged asteroid.";

pub(super) const COMPONENT: Component = Component {
    check,
    is_affected: |change| change.is_new_entity() || change.patch.names("Renderable"),
    ..Component::new(&COLLIDER, DOC, install)
};

#[rustfmt::skip]
static COLLIDER: Shape = Shape::new("Collider", &[
    Field::new("radius", POSITIVE, Optional, "The size of a sphere."),
    half_extent("hx", Optional), half_extent("hy", Optional), half_extent("hz", Optional),
]).either(&["radius"], &["hx", "hy", "hz"]);

fn check(_: &Director, scene: &Scene, change: Change) -> Outcome {
    let will_be_tagged = |header: &Record| header.texts("tags").any(|tag| tag == TAG);
    let is_tagged = scene.has_tag(change.node, TAG) || change.new_tags.is_some_and(will_be_tagged);
    match obstacle(change.merged).filter(|_| is_tagged) {
        Some(obstacle) => try_out(|scene, node| scene.set_obstacle(node, obstacle)),
        None => Ok(()),
    }
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    scene.set_collider(change.node, solid(change.merged))?;
    if !scene.has_tag(change.node, TAG) {
        return Ok(());
    }
    let obstacle = obstacle(change.merged);
    if obstacle.is_none() {
        let complaint = "is tagged \"asteroid\" but has no size, so no helm avoids it";
        director.warn_of(change.member, complaint);
    }
    Ok(scene.set_obstacle(change.node, obstacle)?)
}

pub(crate) fn half_extents(record: &Record) -> Option<DVec3> {
    let given = ["hx", "hy", "hz"].map(|name| record.given_number(name));
    let otherwise = record.given_number("radius").unwrap_or(1.0);
    given
        .iter()
        .any(Option::is_some)
        .then(|| given.map(|half| half.unwrap_or(otherwise)).into())
}

pub(crate) fn obstacle_size(components: &Record) -> Option<Size> {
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

fn obstacle(components: &Record) -> Option<Obstacle> {
    obstacle_size(components).map(|size| match size {
        Size::Radius(radius) => Obstacle::sphere(radius),
        Size::HalfExtents(half) => Obstacle::cuboid(half),
    })
}

pub(crate) fn solid(components: &Record) -> Option<Collider> {
    components.record("Collider")?;
    obstacle_size(components).map(|size| match size {
        Size::Radius(radius) => Collider::sphere(radius),
        Size::HalfExtents(half) => Collider::cuboid(half),
    })
}
