use super::Scene;
use super::state::{Clock, State};
use crate::driver::Loading;
use crate::error::{Result, bad_state, each, finite_vector, not_negative, require};
use crate::hierarchy::Hierarchy;
use crate::saved::v1;
use crate::store::PerNode;
use crate::{Axes, Error, Handler, History, Model};

/// A scene as plain data for serde, from which it continues bit for bit.
///
/// Use a format that describes itself and keeps every bit of an f64, such as JSON with
/// serde_json's feature `float_roundtrip`. Events, warnings and changes that were not taken are left out.
#[derive(Debug, Clone)]
pub struct SavedScene {
    pub(crate) nodes: v1::Nodes,
    pub(crate) state: State,
}

/// # Saving
impl Scene {
    /// The scene as data for serde.
    pub fn save(&self) -> SavedScene {
        SavedScene {
            nodes: self.hierarchy.save(),
            state: self.state.clone(),
        }
    }
}

impl SavedScene {
    /// The format version that this library writes. It reads this one and all before it.
    pub const VERSION: u32 = 2;

    /// Leaves the histories out. They refill from live poses, with cars warming up as in a new convoy.
    #[must_use]
    pub fn without_history(mut self) -> Self {
        for (_, recorder) in self.state.shared.recorders.iter_mut() {
            recorder.history = History::new();
        }
        self.state.drivers.forget_history();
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
        mut load_model: impl FnMut(&str) -> std::result::Result<Model, String>,
    ) -> Result<Scene> {
        let mut scene = Scene {
            hierarchy: Hierarchy::load(&self.nodes)?,
            state: self.state,
            ..Scene::default()
        };
        let Scene {
            hierarchy, state, ..
        } = &mut scene;
        let indexed = state.reindex(&|node| hierarchy.slot(node).is_some());
        indexed.map_err(|node| bad_state(node, "it is dead or listed twice"))?;
        for (&parent, children) in &state.waiting {
            for &child in children.keys() {
                let (slot, parent) = (hierarchy.require(child)?, hierarchy.require(parent)?);
                if hierarchy.parent(slot) != Some(parent) {
                    return Err(bad_state(
                        child,
                        "it waits for a socket of a node that is not its parent",
                    ));
                }
                hierarchy.set_parent(slot, Some(parent), true);
            }
        }
        validate(state)?;
        state.drivers.check(&mut Loading {
            time: state.clock.time,
            shared: &mut state.shared,
            load_model: &mut load_model,
        })?;
        scene.update();
        Ok(scene)
    }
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
    state.bearings.axes.validate()?;
    each(&state.bearings.node_axes, Axes::validate)?;
    each(&state.bearings.jumps, |&jump| finite_vector("jump", jump))?;
    each(&state.handlers, |handlers| {
        handlers.iter().try_for_each(Handler::validate)
    })
}
