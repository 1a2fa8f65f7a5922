use towline::{Attach, Inherit, Keep, NodeId};

use super::table::*;

const DOC: &str = "Where the node is: its pose is relative to this entity.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Parent,
    is_live: true,
    check,
    ..Component::new(&PARENT, DOC, install)
};

#[rustfmt::skip]
static PARENT: Shape = Shape::new("Parent", &[
    Field::new("entity", Kind::Entity, Required, "The parent's name."),
    SOCKET,
    INHERIT,
]);

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    if change.patch.record("Parent").is_none() {
        return Ok(());
    }
    let parent = after(director, scene, change);
    let parent = parent.ok_or_else(|| "Parent is new, so it needs \"entity\"".to_owned())?;
    director.check_link(scene, "Parent", [change.node, parent], scene.spatial())
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let node = change.node;
    let Some(link) = change.own else {
        scene.detach(node, Keep::Local)?;
        return Ok(scene.set_inherit(node, Inherit::ALL)?);
    };
    if link.known_names().eq(["inherit"]) {
        return Ok(scene.set_inherit(node, link.inherit())?);
    }
    let mut how = Attach::to(named(director, scene, node, link)).keep(Keep::Local);
    if link.names("inherit") {
        how = how.inherit(link.inherit());
    }
    if let Some(socket) = link.given_text("socket") {
        how = how.socket(socket);
    }
    Ok(scene.attach_with(node, &how)?)
}

/// The node that a change leaves the entity under, with its socket if that is there.
pub(super) fn after(director: &Director, scene: &Scene, change: Change) -> Option<NodeId> {
    if !change.patch.names("Parent") {
        return scene.parent(change.node);
    }
    let link = change.merged.record("Parent")?;
    if link.known_names().eq(["inherit"]) {
        return scene.parent(change.node);
    }
    let parent = named(director, scene, change.node, link)?;
    let socket = link
        .given_text("socket")
        .and_then(|socket| scene.find_socket(parent, socket));
    Some(socket.unwrap_or(parent))
}

/// The entity that a `Parent` names, or failing that the node's present one.
fn named(director: &Director, scene: &Scene, node: NodeId, link: &Record) -> Option<NodeId> {
    match link.given_text("entity") {
        Some(name) => Some(director.roster.node(name)),
        None => Some(director.roster.holder(scene.parent(node)?)?.node),
    }
}
