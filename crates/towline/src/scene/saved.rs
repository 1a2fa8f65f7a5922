use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Scene;
use super::state::{Clock, State};
use crate::error::{Result, finite, finite_vector, not_negative, require};
use crate::follow::Memory;
use crate::helm::Helmsman;
use crate::hierarchy::{Hierarchy, SavedNodes};
use crate::path::Flight;
use crate::store::Table;
use crate::trail::Carriage;
use crate::tween::Tweens;
use crate::{Axes, Error, Gate, Handler, History, Model, NodeId, Obstacle, Surface, Velocity};

/// A scene as plain data for serde, from which it continues bit for bit.
///
/// Use a format that describes itself and keeps every bit of an f64, such as JSON with
/// serde_json's feature `float_roundtrip`. Events, warnings and changes that were not taken are left out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedScene {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    nodes: SavedNodes,
    state: State,
}

/// The version comes first, so a newer state is refused by its number before its contents can confuse.
fn known_version<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        version @ 1..=SavedScene::VERSION => Ok(version),
        version => Err(serde::de::Error::custom(format!(
            "the saved state has format version {version}, and this towline reads up to version {}",
            SavedScene::VERSION
        ))),
    }
}

/// # Saving
impl Scene {
    /// The scene as data for serde.
    pub fn save(&self) -> SavedScene {
        SavedScene {
            version: SavedScene::VERSION,
            nodes: self.hierarchy.save(),
            state: self.state.clone(),
        }
    }
}

impl SavedScene {
    /// The format version that this library writes. It reads this one and all before it.
    pub const VERSION: u32 = 1;

    /// Leaves the histories out. They refill from live poses, with cars warming up as in a new convoy.
    #[must_use]
    pub fn without_history(mut self) -> Self {
        let tables = &mut self.state.tables;
        for (_, recorder) in tables.recorders.iter_mut() {
            recorder.history = History::new();
        }
        for (_, carriage) in tables.carriages.iter_mut() {
            *carriage = Carriage::new(carriage.car);
        }
        tables.model_records = Table::default();
        self
    }

    /// Checks everything and makes the scene.
    ///
    /// A saved scene holds only the [`source`](Model::source) of each model, and `load_model` is
    /// asked once for each. For a scene without models, pass `|_| Err("no models".into())`.
    ///
    /// # Errors
    ///
    /// [`Error::BadState`], with the node and the cause.
    pub fn into_scene(
        self,
        load_model: impl FnMut(&str) -> std::result::Result<Model, String>,
    ) -> std::result::Result<Scene, Error> {
        self.checked_scene(load_model).map_err(|error| match error {
            Error::BadState(_) => error,
            _ => Error::BadState(error.to_string()),
        })
    }

    fn checked_scene(
        self,
        load_model: impl FnMut(&str) -> std::result::Result<Model, String>,
    ) -> Result<Scene> {
        let mut scene = Scene {
            hierarchy: Hierarchy::load(&self.nodes)?,
            state: self.state,
            ..Scene::default()
        };
        let Scene {
            hierarchy, state, ..
        } = &mut scene;
        let alive = |node| hierarchy.slot(node).is_some();
        let indexed = state
            .tables
            .reindex(alive)
            .and_then(|()| Arc::make_mut(&mut state.labels).reindex(alive));
        indexed.map_err(|node| bad(node, "it is dead or listed twice"))?;
        for (&parent, children) in &state.waiting {
            for &child in children.keys() {
                let (slot, parent) = (hierarchy.require(child)?, hierarchy.require(parent)?);
                if hierarchy.parent(slot) != Some(parent) {
                    return Err(bad(
                        child,
                        "it waits for a socket of a node that is not its parent",
                    ));
                }
                hierarchy.set_parent(slot, Some(parent), true);
            }
        }
        validate(state)?;
        scene.bind_models(load_model)?;
        scene.rederive();
        scene.update();
        Ok(scene)
    }
}

fn bad(node: NodeId, cause: impl std::fmt::Display) -> Error {
    Error::BadState(format!("node {node}: {cause}"))
}

fn each<T>(table: &Table<T>, validate: impl Fn(&T) -> Result) -> Result {
    table
        .iter()
        .try_for_each(|(node, value)| validate(value).map_err(|error| bad(node, error)))
}

fn validate(state: &State) -> Result {
    let Clock {
        time, residue, dt, ..
    } = state.clock;
    not_negative("time", time)?;
    not_negative("dt", dt)?;
    require(
        residue.abs() <= time * f64::EPSILON,
        "the clock's residue",
        "a rounding error",
        residue,
    )?;
    state.axes.validate()?;
    for grave in state.graves.values() {
        finite(
            "a lost target's matrix",
            grave.world.not_finite().unwrap_or(0.0),
        )?;
        grave.surface.as_ref().map_or(Ok(()), Surface::validate)?;
    }

    let tables = &state.tables;
    each(&tables.axes, Axes::validate)?;
    each(&tables.velocities, Velocity::validate)?;
    each(&tables.tweens, Tweens::validate)?;
    each(&tables.followers, |follower| follower.follow.validate())?;
    each(&tables.memories, Memory::validate)?;
    each(&tables.recorders, |recorder| recorder.validate(time))?;
    each(&tables.carriages, Carriage::validate)?;
    each(&tables.helmsmen, Helmsman::validate)?;
    each(&tables.gates, Gate::validate)?;
    each(&tables.obstacles, Obstacle::validate)?;
    each(&tables.surfaces, Surface::validate)?;
    each(&tables.flights, Flight::validate)?;
    each(&tables.handlers, |handlers| {
        handlers.iter().try_for_each(Handler::validate)
    })?;
    each(&tables.jumps, |&jump| finite_vector("jump", jump))?;
    each(&tables.paths, |paths| {
        match paths.is_sorted_by(|a, b| a.0 < b.0) {
            true => paths.iter().try_for_each(|(_, path)| path.validate()),
            false => Err(Error::BadState(
                "paths are not in the order of their names".into(),
            )),
        }
    })
}
