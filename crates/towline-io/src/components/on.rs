use towline::{Command, EventKind, Handler, Marker, NodeId};

use super::table::*;
use crate::format::{FileCommand, Severity};
use crate::stage::EVENT_NAMES;
use crate::text::suggestion;

const DOC: &str = "Commands to run on this entity's events, in order.";

static ITEM: Kind = Kind::Object(&HANDLER);

pub(super) const COMPONENT: Component = Component {
    is_live: true,
    ..Component::new(&HANDLER, DOC, install).held_as("On", Kind::List(&ITEM))
};

#[rustfmt::skip]
pub(crate) static HANDLER: Shape = Shape::new("Handler", &[
    Field::new("event", Kind::Word(&["pathComplete", "pathActivated", "attached", "detached", "targetLost", "gateCleared",
        "marker", "clipFinished", "railEnd"]),
        Required, "The event of this entity that runs the command."),
    Field::new("path", Kind::PathName(Severity::Warning), Optional, "Only for this path."),
    Field::new("name", Kind::Text, Optional, "Only for the marker or the finished clip of this name."),
    Field::new("other", Kind::Entity, Optional, "Only when this is the other entity."),
    Field::new("do", Kind::Command, Required, "The command. Its node defaults to this entity."),
]).either(&["path"], &["name"]);

/// A handler that acts on its own node alone becomes its [`Command`]. The others become a
/// [`Command::Callback`], since any other name may be spawned again and so stand for another node.
fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let node = change.node;
    scene.clear_handlers(node)?;
    let mut may_be_respawned = false;
    for record in change.patch.records("On") {
        let own = &*director.roster.members[change.member].name;
        let command = record.command("do");
        may_be_respawned |= command.is_some_and(|command| command.op.is_spawn());
        let is_alone = |command: &FileCommand| {
            *command.node == *own && command.other_entity().is_none() && !may_be_respawned
        };
        // An event names a bone where the file names the model, so `other` is ours to match.
        let plain = command.filter(|command| record.get("other").is_none() && is_alone(command));
        let command = plain.and_then(|command| director.core_command(command));
        let command = command.unwrap_or_else(|| Command::Callback {
            node,
            tag: director.callbacks.tag(record),
        });
        director.churn += 1;
        let event = record.text("event");
        let row = EVENT_NAMES.iter().find(|(_, name)| *name == event);
        let mut handler = Handler::new(row.map_or(EventKind::PathComplete, |row| row.0), command);
        if let Some(path) = record.given_text("path") {
            handler = handler.for_path(path);
        }
        if let Some(name) = record.given_text("name") {
            handler = handler.for_name(name);
            if let Some(complaint) = unknown_name(scene, node, event, name) {
                director.warn_of(change.member, &complaint);
            }
        }
        scene.add_handler(node, handler)?;
    }
    Ok(())
}

fn unknown_name(scene: &Scene, node: NodeId, event: &str, name: &str) -> Option<String> {
    let clips = scene.model(node)?.clips();
    let is_nameless = |index: usize| clips.get(index).is_some_and(|clip| clip.name().is_empty());
    let markers = scene.markers(node).iter();
    let (kind, known): (_, Vec<_>) = match event {
        "marker" => ("marker", markers.map(Marker::name).collect()),
        "clipFinished" if !name.parse().is_ok_and(is_nameless) => {
            ("clip", clips.iter().map(|clip| clip.name()).collect())
        }
        _ => return None,
    };
    (!known.contains(&name)).then(|| {
        let hint = suggestion(name, known.into_iter().take(1000));
        let name = quoted(name);
        format!("waits for the {kind} {name}, which its model does not have{hint}")
    })
}
