use towline::{Keep, NodeId, Scene};

use super::{Change, Component, Outcome, Phase};
use crate::format::Absent::Required;
use crate::format::fields::SOCKET;
use crate::format::{Field, Kind, Record, Shape};
use crate::stage::Director;

const DOC: &str = "Where the node is: its pose is relative to this entity.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Parent,
    is_live: true,
    check,
    loose_end: |director, scene, link, _| director.unknown_socket(scene, link, "entity"),
    ..Component::new(&PARENT, DOC, install)
};

#[rustfmt::skip]
static PARENT: Shape = Shape::new("Parent", &[
    Field::new("entity", Kind::Entity, Required, "The parent's name."),
    SOCKET,
]);

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    let Some(link) = change.patch.record("Parent") else {
        return Ok(());
    };
    let parent =
        named(director, scene, change.node, link).ok_or("Parent is new, so it needs \"entity\"")?;
    let socket = link
        .given_text("socket")
        .and_then(|socket| scene.find_socket(parent, socket));
    director.check_link(
        scene,
        "Parent",
        change.node,
        socket.unwrap_or(parent),
        scene.spatial(),
    )
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    if let Some(link) = change.touched("Parent") {
        let node = change.node;
        let outcome = match link.map(|link| {
            (
                named(director, scene, node, link),
                link.given_text("socket"),
            )
        }) {
            Some((Some(parent), Some(socket))) => {
                scene.attach_to_socket(node, parent, socket, Keep::Local)
            }
            Some((Some(parent), None)) => scene.attach(node, parent, Keep::Local),
            _ => scene.detach(node, Keep::Local),
        };
        director.blame("Parent", outcome)?;
    }
    Ok(())
}

/// The entity that a `Parent` names, or failing that the node's present one.
fn named(director: &Director, scene: &Scene, node: NodeId, link: &Record) -> Option<NodeId> {
    match link.given_text("entity") {
        Some(name) => Some(director.cast.node(name)),
        None => Some(director.cast.holder(scene.parent(node)?)?.node),
    }
}
