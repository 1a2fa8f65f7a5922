//! Runs the commands of the timeline and of handlers.

mod edit;

use towline::{Command, Play, Scene};

use super::{Director, clips};
use crate::format::{Action, FileCommand, Record};
use crate::text::quoted;

impl Director {
    /// Runs one command. If it is refused nothing changes, and the log says why.
    pub(super) fn run(&mut self, scene: &mut Scene, command: &FileCommand) {
        self.collect(scene, None);
        let Some(member) = self.roster.find(&command.node) else {
            return;
        };
        // The scene reports its own refusals, as events.
        let outcome = self.attempt(scene, member, command).map(drop);
        self.collect(scene, Some(command.op.name()));
        if let Err(reason) = outcome {
            self.refuse((*command.node).into(), Some(command.op.name()), reason);
        }
    }

    /// The error is the stage's refusal, and the inner one the scene's.
    pub(super) fn attempt(
        &mut self,
        scene: &mut Scene,
        member: usize,
        command: &FileCommand,
    ) -> Result<Option<towline::Error>, String> {
        match command.op.action {
            Action::Spawn => self.spawn(scene, member, &command.fields)?,
            _ if !self.roster.members[member].is_spawned => {
                let name = quoted(&command.node);
                return Err(format!("{name} has not been spawned yet"));
            }
            Action::Set => self.set(scene, member, &command.fields)?,
            Action::Copy => self.copy(scene, member, command.fields.text("suffix"))?,
            Action::Play => self.play(scene, member, &command.fields)?,
            Action::Core(_) => {
                let command = self.core_command(command);
                return Ok(command.and_then(|command| scene.apply(&command).err()));
            }
        }
        Ok(None)
    }

    fn play(&self, scene: &mut Scene, member: usize, fields: &Record) -> Result<(), String> {
        let node = self.roster.members[member].node;
        // With no model the scene words the refusal.
        let play = match scene.model(node) {
            Some(model) => clips::play(model, fields)?,
            None => Play::new(0),
        };
        let outcome = scene.play(node, play);
        outcome.map_err(|error| self.roster.describe(&error))
    }

    /// `None` for those that only the stage can run, since they name components, clips or bones.
    pub(crate) fn core_command(&self, command: &FileCommand) -> Option<Command> {
        let Action::Core(make) = command.op.action else {
            return None;
        };
        let other = command.other_entity().map(|name| self.roster.node(name));
        let node = self.roster.node(&command.node);
        Some(make(node, other, &command.fields))
    }
}
