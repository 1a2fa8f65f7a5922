//! A scene file that is running.

mod asking;
mod calls;
pub(crate) mod clips;
mod commands;
mod copies;
mod entity;
mod handlers;
mod live;
mod load;
mod log;
mod models;
mod resume;
mod roster;
mod save;
mod spawner;
mod sweep;

use std::collections::VecDeque;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;
use towline::{Event, Model, NodeId, Probe, Scene};

use crate::atomic::folder_of;
use crate::format::{Clock, FileCommand};
use crate::source::Source;
use crate::{SceneError, built_in_scene, built_in_scenes, files, text};
pub use copies::StageExtract;
pub use entity::{Entity, Renderable, Size};
pub use log::StageEvent;
pub(crate) use {log::EVENT_NAMES, roster::Member, roster::Roster};

/// A loaded scene file or saved state: the scene, its entities' names and what is left of its
/// timeline.
///
/// Loading ends at tick 0, after that tick's commands, or at the tick at which a state was saved.
#[derive(Clone)]
pub struct Stage {
    scene: Scene,
    director: Director,
    timeline: VecDeque<FileCommand>,
    other_sections: Vec<(Box<str>, Box<RawValue>)>,
}

/// All that the file adds to the scene. It stands apart so that a callback can hold both.
#[derive(Clone, Default)]
pub(crate) struct Director {
    file: String,
    clock: Clock,
    pub(crate) roster: roster::Roster,
    pub(crate) models: models::Models,
    pub(crate) callbacks: handlers::Callbacks,
    log: log::Log,
    /// How many names and handlers have come or gone since those that are of no use were last swept.
    pub(crate) churn: usize,
}

impl Stage {
    /// Loads a file, standard input for `-`, or one of the [`built_in_scenes`].
    ///
    /// A file wins over a built-in scene of the same name.
    ///
    /// # Errors
    ///
    /// The scene cannot be read, is past one of the [`limits`](crate::limits), or is not valid.
    pub fn open(scene: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = scene.as_ref();
        let name = path.to_string_lossy();
        if name == "-" {
            let name = "standard input";
            let bytes = files::read_all(io::stdin().lock(), 0);
            let bytes = bytes.map_err(|cause| SceneError::new(name, cause))?;
            return Self::from_bytes(bytes, name, Some(Path::new(".")));
        }
        if let Some(text) = built_in_scene(&name).filter(|_| !path.is_file()) {
            return Self::from_bytes(text, &name, None);
        }
        if path.try_exists().is_ok_and(|exists| !exists) {
            let hint = text::suggestion(&name, built_in_scenes().iter().copied());
            let known = built_in_scenes().join(", ");
            let cause = format!("no such file, and not a built-in scene ({known}){hint}");
            return Err(SceneError::new(&name, cause));
        }
        let bytes = files::read(path).map_err(|cause| SceneError::new(&name, cause))?;
        // Models lie beside the file itself, not beside a link to it.
        let target = path.canonicalize().ok().filter(|_| path.is_symlink());
        let folder = folder_of(target.as_deref().unwrap_or(path));
        Self::from_bytes(bytes, &name, Some(folder))
    }

    /// Loads a scene or a saved state from memory.
    ///
    /// Messages call it `name`. Its models are relative to `folder`. With no folder, no file is
    /// ever opened, and a scene that names one is an error.
    ///
    /// # Errors
    ///
    /// The scene is past one of the [`limits`](crate::limits), or is not valid.
    pub fn from_bytes(
        bytes: impl Into<Vec<u8>>,
        name: &str,
        folder: Option<&Path>,
    ) -> Result<Self, SceneError> {
        load::load(&checked(name, &bytes.into())?, folder, &[])
    }

    /// Loads a scene or a saved state whose models are in memory too, each under the `src` that
    /// names it. No file is ever opened.
    ///
    /// # Errors
    ///
    /// Those of [`from_bytes`](Self::from_bytes) and of [`add_model`](Self::add_model).
    pub fn from_bytes_with_models(
        bytes: impl Into<Vec<u8>>,
        name: &str,
        models: &[(&str, Model)],
    ) -> Result<Self, SceneError> {
        load::load(&checked(name, &bytes.into())?, None, models)
    }

    /// Runs the next tick: its commands in file order, and then one step of `dt` seconds.
    ///
    /// A command that is refused changes nothing, and gives an event and a warning.
    ///
    /// # Errors
    ///
    /// `dt` is negative or not finite, and nothing has changed; or handlers kept triggering each
    /// other, and the tick ended without the rest of them.
    pub fn step(&mut self, dt: f64) -> Result<(), SceneError> {
        self.begin_step(dt)?;
        self.finish_step()
    }

    /// The first stage of [`step`](Self::step): the tick's commands, and [`Scene::begin_step`].
    /// A step that was left unfinished is finished first.
    ///
    /// # Errors
    ///
    /// As [`step`](Self::step).
    pub fn begin_step(&mut self, dt: f64) -> Result<(), SceneError> {
        let clock = self.director.clock.advanced(dt);
        if clock.is_some() && self.scene.is_stepping() {
            self.finish_step()?;
        }
        self.set_clock(clock, dt)?;
        self.run_due_commands();
        let outcome = self.scene.begin_step(dt);
        self.director.collect(&mut self.scene, None);
        outcome.map_err(|error| self.tick_error(&error))
    }

    /// The rest of a step that has [begun](Self::begin_step), with the file's handlers.
    ///
    /// # Errors
    ///
    /// Handlers kept triggering each other, and the tick ended without the rest of them.
    pub fn finish_step(&mut self) -> Result<(), SceneError> {
        self.finish_step_casting(None)
    }

    /// [`finish_step`](Self::finish_step), with the cast of [`Scene::casting`] if one is given.
    ///
    /// # Errors
    ///
    /// As [`finish_step`](Self::finish_step).
    pub fn finish_step_casting(
        &mut self,
        cast: Option<&mut dyn FnMut(Probe) -> Option<f64>>,
    ) -> Result<(), SceneError> {
        let director = &mut self.director;
        let call_back = |scene: &mut Scene, event: &Event| director.call_back(scene, event);
        let outcome = match cast {
            Some(cast) => self.scene.casting(cast).finish_step_with(call_back),
            None => self.scene.finish_step_with(call_back),
        };
        self.director.collect(&mut self.scene, None);
        let outcome = outcome.map_err(|error| self.tick_error(&error));
        self.director.roster.forget_retired();
        self.director.end_tick();
        self.sweep_if_due();
        outcome
    }

    /// Says what [`dt`](Self::dt) is before any step has, so that a state saved now remembers it.
    ///
    /// # Errors
    ///
    /// `dt` is negative or not finite.
    pub fn set_dt(&mut self, dt: f64) -> Result<(), SceneError> {
        self.set_clock(self.director.clock.with_step(dt), dt)
    }

    /// `clock` is `None` if it has refused `dt`.
    fn set_clock(&mut self, clock: Option<Clock>, dt: f64) -> Result<(), SceneError> {
        self.director.clock = clock.ok_or_else(|| {
            let rule = "the time must stay finite and never run back";
            SceneError::new(
                self.name(),
                format!("cannot step by {dt:?} seconds: {rule}"),
            )
        })?;
        Ok(())
    }

    fn run_due_commands(&mut self) {
        let tick = Some(self.tick());
        while let Some(command) = self.timeline.pop_front_if(|command| command.tick <= tick) {
            self.director.run(&mut self.scene, &command);
        }
    }

    fn tick_error(&self, error: &towline::Error) -> SceneError {
        let (tick, cause) = (self.tick(), self.director.roster.describe(error));
        SceneError::new(self.name(), format_args!("tick {tick}: {cause}"))
    }

    /// The number of the last tick that ran.
    pub fn tick(&self) -> u64 {
        self.director.clock.tick
    }

    /// Seconds since tick 0: exactly the tick × `dt`, if `dt` has never changed.
    pub fn time(&self) -> f64 {
        self.director.clock.time()
    }

    /// The length of the last step, which a saved state remembers. At tick 0 it is `None`, unless it has been [set](Self::set_dt).
    pub fn dt(&self) -> Option<f64> {
        self.director.clock.dt
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.director.file
    }

    /// The scene, for reading poses and links.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, for the host's own edits and settings.
    ///
    /// Nodes spawned here are saved with the rest, but are not entities.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Learns now, and not with the next step or command, whose bones have been expanded through `scene_mut`.
    #[doc(hidden)]
    pub fn claim_new_bones(&mut self) {
        self.director.roster.claim_new_bones(&mut self.scene);
    }

    /// The living entities: the file's in file order, and then those that commands spawned.
    pub fn entities(&self) -> impl Iterator<Item = Entity<'_>> {
        let members = self.director.roster.members.iter();
        members.filter_map(|member| Entity::new(self, member))
    }

    /// The living entity of this name.
    pub fn entity(&self, name: &str) -> Option<Entity<'_>> {
        Entity::new(self, self.director.roster.member(name)?)
    }

    /// The living entity that has this node.
    pub fn entity_of(&self, node: NodeId) -> Option<Entity<'_>> {
        let holder = self.director.roster.holder(node);
        Entity::new(self, holder.filter(|member| member.node == node)?)
    }

    /// How many commands of the timeline have yet to run.
    pub fn pending_commands(&self) -> usize {
        self.timeline.len()
    }

    /// Where a path written in the scene, such as a `glbSrc`, leads.
    pub fn resolve(&self, relative: &str) -> PathBuf {
        self.director.models.resolve(relative)
    }

    /// The JSON text of a top-level `$` key that towline does not read, such as `$camera`.
    pub fn section(&self, key: &str) -> Option<&str> {
        let found = self.other_sections.iter().find(|(name, _)| **name == *key);
        found.map(|(_, raw)| raw.get())
    }

    /// The entities' events since the last call, in order. They gather as in [`Scene::take_events`].
    pub fn take_events(&mut self) -> Vec<StageEvent> {
        self.director.log.events.take().collect()
    }

    /// The warnings since the last call, each one line that starts with the file's name.
    ///
    /// Past the first thousand, a last line only counts the rest.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.director.log.take_warnings(&self.director.file)
    }
}

fn checked<'a>(name: &str, bytes: &'a [u8]) -> Result<Source<'a>, SceneError> {
    files::check_length(bytes.len() as u64).map_err(|cause| SceneError::new(name, cause))?;
    Source::new(name, bytes)
}

impl fmt::Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stage")
            .field("name", &self.name())
            .field("tick", &self.tick())
            .field("nodes", &self.scene.len())
            .finish_non_exhaustive()
    }
}
