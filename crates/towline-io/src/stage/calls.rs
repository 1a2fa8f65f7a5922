//! What a host may ask of a running scene, in the file's own terms.

use towline::{Model, NodeId, Scene};

use super::cast::Member;
use super::{Director, Stage, checked};
use crate::SceneError;
use crate::format::{Call, Cue};
use crate::text::quoted;

impl Stage {
    /// Runs one command now. It is written as in `$timeline`, without the `tick`, and does what it
    /// would do there at the start of the next tick. Its events count to the tick before.
    ///
    /// Every entity that it names must be known by now, unless it is spawned by this command or by
    /// one of its handlers. A handler that was set up before a name was first spawned keeps to that
    /// name's old node. Each new name is remembered, and saved, for good, so use dead ones again.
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
        let cast = &self.director.cast;
        let names = cast.members.iter().map(|member| &*member.name);
        let call = Call::read(&source.text, names, |name| {
            Some(&cast.member(name)?.components)
        });
        let call = call.map_err(|fault| error(fault.message))?;
        let loaded = self.director.models.load(&call.models);
        loaded.map_err(|fault| error(fault.message))?;

        // Handlers link to hidden nodes, whose handles a refusal could not otherwise give back.
        let cast = &self.director.cast;
        let is_new = |name: &str| cast.member(name).is_none_or(|member| !member.is_spawned);
        let has_new = call.spawned_later.iter().any(|name| is_new(name));
        let before = has_new.then(|| self.clone());
        let Self {
            scene, director, ..
        } = self;
        let outcome = director
            .add_placeholders(scene, &call.spawned_later)
            .map_err(|fault| fault.message)
            .and_then(|()| director.obey(scene, &call.cue));
        if let Err(reason) = outcome {
            if let Some(before) = before {
                *self = before;
            }
            let (op, node) = (call.cue.op.name(), quoted(&call.cue.node));
            return Err(error(format!("{op} on {node} was refused: {reason}")));
        }
        director.record_all(scene, &call.recorded);
        for warning in call.warnings {
            director.warn(warning.message);
        }
        Ok(())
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
        outcome.map_err(|cause| SceneError::new(self.name(), cause))
    }

    /// Words an error from [`scene_mut`](Self::scene_mut) with the entities' names in place of handles.
    pub fn describe(&self, error: &towline::Error) -> SceneError {
        SceneError::new(self.name(), self.director.cast.describe(error))
    }
}

impl Director {
    fn obey(&mut self, scene: &mut Scene, cue: &Cue) -> Result<(), String> {
        self.collect(scene, None);
        // Only a `spawn` gets here with a new name. It makes the node once it has checked the rest.
        let known = self.cast.find(&cue.node);
        let member = known.unwrap_or_else(|| {
            self.cast
                .add(Member::new((*cue.node).into(), NodeId::DANGLING, false));
            self.cast.members.len() - 1
        });
        let was_spawned = self.cast.members[member].is_spawned;
        self.cast.members[member].is_spawned |= cue.op == crate::format::Op::Spawn;
        let outcome = match self.attempt(scene, member, cue) {
            Ok(Some(error)) => {
                scene.take_events().for_each(drop);
                Err(self.cast.describe(&error))
            }
            outcome => outcome.map(drop),
        };
        self.collect(scene, Some(cue.op));
        if outcome.is_err() {
            self.cast.members[member].is_spawned = was_spawned;
            if known.is_none() {
                self.cast.pop();
            }
        }
        self.cast.forget_retired();
        outcome
    }
}
