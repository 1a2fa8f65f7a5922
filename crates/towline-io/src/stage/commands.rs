//! Runs the commands of the timeline and of handlers.

mod edit;

use towline::{Command, Play, Scene};

use super::{Director, clips};
use crate::format::{Action, Cue, Record};
use crate::text::quoted;

impl Director {
    /// Runs one command. If it is refused nothing changes, and the log says why.
    pub(super) fn run(&mut self, scene: &mut Scene, cue: &Cue) {
        self.collect(scene, None);
        let Some(member) = self.cast.find(&cue.node) else {
            return;
        };
        // The scene reports its own refusals, as events.
        let outcome = self.attempt(scene, member, cue).map(drop);
        self.collect(scene, Some(cue.op.name()));
        if let Err(reason) = outcome {
            self.refuse(
                self.cast.members[member].name.clone(),
                Some(cue.op.name()),
                reason,
            );
        }
    }

    /// The error is the stage's refusal, and the inner one the scene's.
    pub(super) fn attempt(
        &mut self,
        scene: &mut Scene,
        member: usize,
        cue: &Cue,
    ) -> Result<Option<towline::Error>, String> {
        match cue.op.action {
            Action::Spawn => self.spawn(scene, member, &cue.fields)?,
            _ if !self.cast.members[member].is_born => {
                return Err(format!("{} has not been spawned yet", quoted(&cue.node)));
            }
            Action::Set => self.set(scene, member, &cue.fields)?,
            Action::Play => self.play(scene, member, &cue.fields)?,
            Action::Core(_) => {
                return Ok(self
                    .command(cue)
                    .and_then(|command| scene.apply(&command).err()));
            }
        }
        Ok(None)
    }

    fn play(&self, scene: &mut Scene, member: usize, fields: &Record) -> Result<(), String> {
        let node = self.cast.members[member].node;
        // With no model the scene words the refusal.
        let play = scene
            .model(node)
            .map_or(Ok(Play::new(0)), |model| clips::play(model, fields))?;
        scene
            .play(node, play)
            .map_err(|error| self.cast.describe(&error))
    }

    /// `None` for those that only the stage can run, since they name components, clips or bones.
    pub(crate) fn command(&self, cue: &Cue) -> Option<Command> {
        let Action::Core(make) = cue.op.action else {
            return None;
        };
        let other = cue.other_entity().map(|name| self.cast.node(name));
        Some(make(self.cast.node(&cue.node), other, &cue.fields))
    }
}
