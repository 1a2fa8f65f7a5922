//! Builds the scene that a file describes, up to the end of tick 0.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use towline::glam::DVec3;
use towline::{Command, History, Model, Scene};

use super::roster::{Member, Roster};
use super::spawner::{ReadEntity, Spawner};
use super::{Director, Stage};
use crate::components::{Phase, model, on_rail};
use crate::error::{Fault, SceneError};
use crate::format::{FileCommand, Outline, Record};
use crate::limits::NODES;
use crate::source::Source;

pub(super) fn load(
    source: &Source,
    folder: Option<&Path>,
    given: &[(&str, Model)],
) -> Result<Stage, SceneError> {
    let located = |fault| source.error(fault);
    let outline = Outline::read(&source.text).map_err(located)?;
    let is_saved = outline.is_saved();
    let room = if is_saved { 0 } else { outline.entity_count() };
    let (mut scene, mut members) = (Scene::with_capacity(room), Vec::with_capacity(room));
    let (mut spawner, mut shown) = (Spawner::default(), Vec::new());
    let document = match is_saved {
        true => outline.check(|entity, _| entity, |entity| shown.push(entity)),
        false => outline.check(ReadEntity::new, |read| {
            members.extend(spawner.spawn(&mut scene, read))
        }),
    };
    let mut document = document.map_err(located)?;
    let state = document.state.take();
    let folder = folder.map(|folder| match &state {
        Some(state) => folder.join(&state.folder),
        None => folder.to_owned(),
    });
    let mut director = Director {
        file: source.name.clone(),
        ..Director::default()
    };
    let models = &mut director.models;
    models.folder = folder;
    for (src, model) in given {
        let outcome = models.give(src, model.clone());
        outcome.map_err(|cause| SceneError::new(&source.name, cause))?;
    }
    models.load(&document.mentions).map_err(located)?;

    director.warn_of_models();
    for warning in source.warnings(document.warnings) {
        director.log.push_warning(|| warning);
    }

    // A saved state has lost the models of the commands that ran before it.
    if !is_saved {
        let plays = director.models.check_plays(&document.mentions);
        plays.map_err(located)?;
    }
    scene.set_planar(document.is_planar == Some(true));
    let axes = document.axes.map(|(offset, axes)| {
        let axes = director
            .blame("$axes", axes.axes(scene.axes()))
            .and_then(|axes| match scene.is_planar() && axes.up() != DVec3::Z {
                true => Err("$axes: with $planar, up must be \"+z\"".to_owned()),
                false => Ok(axes),
            });
        axes.map_err(|cause| located(Fault::new(offset, cause)))
    });
    let axes = axes.transpose()?;
    let mut scene = match state {
        Some(state) => director.resume(state, shown, &document.mentions.spawned),
        None => {
            director.roster = Roster::of_file(members, document.places);
            scene.set_axes(axes.unwrap_or(scene.axes()));
            director.build(scene, spawner, &document.mentions.spawned)
        }
    }
    .map_err(located)?;
    scene.set_planar(document.is_planar.unwrap_or(scene.is_planar()));
    scene.set_axes(axes.unwrap_or(scene.axes()));
    director.record_all(&mut scene, &document.mentions.recorded);
    // A host may throw any entity by a live command.
    scene.record_motion(true);
    let mut stage = Stage {
        scene,
        director,
        timeline: document.timeline.into(),
        other_sections: document.other_sections,
    };
    if !is_saved {
        stage.run_tick_zero()?;
    }
    Ok(stage)
}

impl Stage {
    fn run_tick_zero(&mut self) -> Result<(), SceneError> {
        // Paths start after the commands, so that they are measured in the finished scene. A
        // command that starts or stops one overrules `active`.
        let switches_paths = |command: &FileCommand| match command.op.name() {
            "set" => command.fields.record("components").is_some_and(|patch| {
                let mut paths = patch.named("Paths").iter();
                paths.any(|(_, path)| path.names("active"))
            }),
            op => matches!(op, "activatePath" | "deactivatePath" | "despawn"),
        };
        for member in &mut self.director.roster.members {
            member.is_starting = true;
        }
        while let Some(command) = self
            .timeline
            .pop_front_if(|command| command.tick == Some(0))
        {
            if let Some(member) = self.director.roster.find(&command.node)
                && switches_paths(&command)
            {
                self.director.roster.members[member].is_starting = false;
            }
            self.director.run(&mut self.scene, &command);
        }
        self.scene.update();
        for member in &self.director.roster.members {
            let mut paths = member.components.named("Paths").iter();
            if let Some((path, _)) = paths.find(|(_, path)| path.flag("active"))
                && member.is_starting
                && member.is_alive(&self.scene)
            {
                let (node, path) = (member.node, path.to_string());
                // The scene reports its own refusals, as events.
                let _ = self.scene.apply(&Command::ActivatePath { node, path });
            }
        }
        self.director.collect(&mut self.scene, Some("activatePath"));
        let outcome = self.scene.begin_step(0.0);
        outcome.map_err(|error| self.tick_error(&error))?;
        self.finish_step()
    }
}

impl Director {
    fn build(
        &mut self,
        mut scene: Scene,
        mut spawner: Spawner,
        spawned: &[Box<str>],
    ) -> Result<Scene, Fault> {
        let bones_of = |components: &Record| {
            let model = self.models.get(components.record("Model")?.text("src"));
            Some(model.ok()?.bones().len())
        };
        let bones: usize = spawner.components().filter_map(bones_of).sum();
        require_room(scene.len() + bones)?;
        spawner.refusal.take().map_or(Ok(()), Err)?;
        self.add_placeholders(&mut scene, spawned)?;
        spawner.each(self, |director, change| {
            director.install_labels(&mut scene, change.member)?;
            director.install(Phase::Model, &mut scene, change)
        })?;
        self.link_all(&mut scene, &mut spawner)?;
        let has_rail = |components: &Record| components.names("Rail") || components.names("OnRail");
        if spawner.components().any(has_rail) {
            spawner.each(self, |director, change| {
                director.install(Phase::Rail, &mut scene, change)
            })?;
            // Only now does each node on a rail have those further down the file to be checked against.
            spawner.each(self, |director, change| {
                on_rail::check(director, &scene, change)
            })?;
            scene.place_followers();
        }
        scene.update();
        // What is spawned again may have other components then.
        let respawned = spawned.iter().filter_map(|name| self.roster.find(name));
        let respawned: HashSet<_> = respawned.collect();
        let is_final = |member| !respawned.contains(&member);
        let components_of = |member| spawner.components_of(member).filter(|_| is_final(member));
        spawner.each(self, |director, change| {
            director.warn_of_loose_ends(change, components_of);
            model::start_springs(&mut scene, change);
            director.install(Phase::Driver, &mut scene, change)
        })?;
        spawner.settle(&mut self.roster);
        scene.take_events().for_each(drop);
        scene.check_sockets();
        Ok(scene)
    }

    /// Gives a hidden node to each name that only a `spawn` has.
    pub(super) fn add_placeholders<'a>(
        &mut self,
        scene: &mut Scene,
        spawned: impl IntoIterator<Item = &'a Box<str>>,
    ) -> Result<(), Fault> {
        for name in spawned {
            if self.roster.find(name).is_none() {
                require_room(scene.len() + 1)?;
                let node = self.blame("spawn", scene.spawn_empty());
                let node = node.map_err(|cause| Fault::new(0, cause))?;
                self.roster.add(Member::new((**name).into(), node, false));
            }
        }
        Ok(())
    }

    fn link_all(&mut self, scene: &mut Scene, spawner: &mut Spawner) -> Result<(), Fault> {
        spawner.link(&self.roster, scene)?;
        spawner.each(self, |director, change| {
            let Some(link) = change.patch.record("Parent") else {
                return Ok(());
            };
            if let Some(socket) = link.given_text("socket") {
                let model = director.roster.node(link.text("entity"));
                let outcome = scene.set_socket_parent(change.node, model, socket);
                director.blame("Parent", outcome)?;
            }
            director.blame("Parent", scene.set_inherit(change.node, link.inherit()))
        })
    }

    pub(super) fn record_all(&mut self, scene: &mut Scene, names: &BTreeSet<Box<str>>) {
        for name in names {
            if let Some(member) = self.roster.find(name)
                && !std::mem::replace(&mut self.roster.members[member].is_recorded, true)
            {
                self.record_if_needed(scene, member);
            }
        }
    }

    /// `keepVelocity` needs only the last step. A history that is there stays as it is, but for a
    /// new leader's, which would end with its convoy.
    pub(super) fn record_if_needed(&self, scene: &mut Scene, member: usize) {
        let member = &self.roster.members[member];
        let is_new_leaders =
            |history: &History| history.len() < 2 && member.components.names("FreighterHead");
        if member.is_recorded && scene.history(member.node).is_none_or(is_new_leaders) {
            // A dead entity needs none.
            _ = scene.record_window(member.node, 0.0);
        }
    }

    pub(super) fn install_labels(&self, scene: &mut Scene, member: usize) -> Result<(), String> {
        let member = &self.roster.members[member];
        self.blame("its name", scene.set_name(member.node, &*member.name))?;
        for tag in member.header.texts("tags") {
            self.blame("tags", scene.add_tag(member.node, tag))?;
        }
        Ok(())
    }
}

pub(super) fn require_room(node_count: usize) -> Result<(), Fault> {
    if node_count > NODES {
        let cause = format!(
            "with its models and spawns, the scene has more than the limit of {NODES} nodes"
        );
        return Err(Fault::new(0, cause));
    }
    Ok(())
}
