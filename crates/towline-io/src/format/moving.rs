//! The points in a copy's components and handlers, when it is put in another place.

use towline::Pose;
use towline::glam::DVec3;

use super::{Kind, Record, Value};

/// How an entity has been moved, in its parent's frame and in the world: its poses before and after, if they differ.
pub(crate) struct Moves([Option<(Pose, Pose)>; 2]);

impl Moves {
    pub(crate) fn between(old: [Option<Pose>; 2], new: [Option<Pose>; 2]) -> Self {
        Self([0, 1].map(|frame| old[frame].zip(new[frame]).filter(|(old, new)| old != new)))
    }

    fn apply(&self, value: &mut Value, is_local: bool) {
        if let Some(((old, new), point)) = self.0[usize::from(!is_local)].zip(value.as_point()) {
            let moved =
                new.position + new.rotation * (old.rotation.conjugate() * (point - old.position));
            let moved = Some(moved).filter(|moved: &DVec3| moved.is_finite());
            *value = Value::Numbers(moved.unwrap_or(point).to_array().into());
        }
    }
}

impl Record {
    /// Moves every fixed target. Those of paths are in the parent's frame.
    pub(crate) fn move_by(&mut self, moves: &Moves, is_local: bool) {
        for (field, value) in &mut self.known {
            value.move_by(field.kind, moves, is_local || field.name == "Paths");
        }
    }

    /// For a handler: moves the points of its command, if that acts on `entity`.
    pub(crate) fn move_commands_of(&mut self, entity: &str, moves: &Moves) {
        for (_, value) in &mut self.known {
            let Value::Command(command) = value else {
                continue;
            };
            let (op, is_own) = (command.op.name(), *command.node == *entity);
            for (field, value) in command.fields.known.iter_mut().filter(|_| is_own) {
                match (op, field.name) {
                    ("teleport" | "correct", "to") | ("detach", "at") => moves.apply(value, false),
                    ("moveTo", "to") => moves.apply(value, true),
                    _ => value.move_by(field.kind, moves, false),
                }
            }
        }
    }
}

impl Value {
    fn move_by(&mut self, kind: Kind, moves: &Moves, is_local: bool) {
        match (self, kind) {
            (point @ Self::Numbers(_), Kind::Target) => moves.apply(point, is_local),
            (Self::List(items), kind) => {
                let kind = if let Kind::List(item) = kind {
                    *item
                } else {
                    kind
                };
                items
                    .iter_mut()
                    .for_each(|item| item.move_by(kind, moves, is_local));
            }
            (Self::Object(record), _) => record.move_by(moves, is_local),
            (Self::Named(entries), _) => entries
                .iter_mut()
                .for_each(|(_, one)| one.move_by(moves, is_local)),
            _ => {}
        }
    }
}
