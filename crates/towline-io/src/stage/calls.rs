//! What a host may ask of a running scene, in the file's own terms.

use std::collections::HashSet;

use towline::{Model, NodeId, Scene};

use super::load::require_room;
use super::roster::Member;
use super::{Director, Stage, checked};
use crate::SceneError;
use crate::format::{Call, FileCommand, Token, read_tokens};
use crate::text::quoted;

impl Stage {
    /// Runs one command now. It is written as in `$timeline`, without the `tick`, and does what it
    /// would do there at the start of the next tick. Its events count to the tick before.
    ///
    /// Every entity that it names must be known by now, unless it is spawned by this command or by
    /// one of its handlers. A dead entity's name is forgotten in time, once no component, handler or
    /// command of the timeline has it.
    ///
    /// # Errors
    ///
    /// The command is not valid or is refused. Nothing has changed, and there is no `refused` event.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut stage = towline_io::Stage::from_bytes("{}", "level", None)?;
    /// stage.run_command(r#"{ "op": "spawn", "node": "Log",
    ///     "components": { "Transform": {}, "Velocity": { "vx": 4 } } }"#)?;
    /// stage.step(0.25)?;
    /// let log = stage.entity("Log").expect("the log lives").node();
    /// assert_eq!(stage.scene().world_position(log), Some([1.0, 0.0, 0.0].into()));
    /// # Ok::<(), towline_io::SceneError>(())
    /// ```
    pub fn run_command(&mut self, command: &str) -> Result<(), SceneError> {
        let source = checked(self.name(), command.as_bytes())?;
        let error = |cause: String| SceneError::new(&source.name, cause);
        let roster = &self.director.roster;
        let names = roster.members.iter().map(|member| &*member.name);
        let call = Call::read(&source.text, names, |name| {
            Some(&roster.member(name)?.components)
        });
        let call = call.map_err(|fault| error(fault.message))?;
        let loaded = self.director.models.load(&call.mentions);
        loaded.map_err(|fault| error(fault.message))?;

        // A hidden node uses up a handle. So only those that the command itself links to are made
        // before it can be refused.
        let (spawned, mut texts) = (&call.mentions.spawned, HashSet::new());
        if !spawned.is_empty() {
            let mut note = |text: &str| _ = texts.insert(text.to_owned());
            call.command.fields.visit_texts(false, &mut note);
        }
        let linked = spawned.iter().filter(|&name| texts.contains(&**name));
        let (scene, director) = (&mut self.scene, &mut self.director);
        director.warn_of_models();
        director.collect(scene, None);
        let count = director.roster.members.len();
        let outcome = require_room(scene.len() + spawned.len())
            .and_then(|()| director.add_placeholders(scene, linked))
            .map_err(|fault| fault.message)
            .and_then(|()| director.run_for_host(scene, &call.command));
        if let Err(reason) = outcome {
            director.roster.truncate(count, scene);
            let (op, node) = (call.command.op.name(), quoted(&call.command.node));
            return Err(error(format!("{op} on {node} was refused: {reason}")));
        }
        if let Err(fault) = director.add_placeholders(scene, spawned) {
            director.warn(fault.message);
        }
        director.record_all(scene, &call.mentions.recorded);
        for warning in call.warnings {
            director.warn(warning.message);
        }
        self.sweep_if_due();
        Ok(())
    }

    /// [`run_command`](Self::run_command) without JSON, for the op, the node, and an object of the
    /// other fields. If it gives false nothing has changed, and the command must be given as JSON.
    #[doc(hidden)]
    pub fn run_tokens(&mut self, tokens: &mut dyn Iterator<Item = Token<'_>>) -> bool {
        let (scene, director) = (&mut self.scene, &mut self.director);
        let is_entity = |name: &str| director.roster.find(name).is_some();
        let Some(command) = read_tokens(tokens, &is_entity) else {
            return false;
        };
        director.collect(scene, None);
        let has_run = director.run_for_host(scene, &command).is_ok();
        if has_run {
            self.sweep_if_due();
        }
        has_run
    }

    /// Gives the model that a `Model` component means by `src`, for the commands to come.
    ///
    /// A saved state holds only `src`, so give the model again when you load one, or put its file there.
    ///
    /// # Errors
    ///
    /// The scene has a model of that name already, or the name starts with `builtin:`.
    pub fn add_model(&mut self, src: &str, model: Model) -> Result<(), SceneError> {
        let outcome = self.director.models.give(src, model);
        self.director.warn_of_models();
        outcome.map_err(|cause| SceneError::new(self.name(), cause))
    }

    /// Words an error from [`scene_mut`](Self::scene_mut) with the entities' names in place of handles.
    pub fn describe(&self, error: &towline::Error) -> SceneError {
        SceneError::new(self.name(), self.director.roster.describe(error))
    }
}

impl Director {
    fn run_for_host(&mut self, scene: &mut Scene, command: &FileCommand) -> Result<(), String> {
        // Only a `spawn` gets here with a new name. It makes the node once it has checked the rest.
        let member = self.roster.find(&command.node).unwrap_or_else(|| {
            self.roster
                .add(Member::new((*command.node).into(), NodeId::DANGLING, false));
            self.roster.members.len() - 1
        });
        let outcome = match self.attempt(scene, member, command) {
            Ok(Some(error)) => {
                scene.take_events().for_each(drop);
                Err(self.roster.describe(&error))
            }
            outcome => outcome.map(drop),
        };
        self.collect(scene, Some(command.op.name()));
        self.roster.forget_retired();
        outcome
    }
}
