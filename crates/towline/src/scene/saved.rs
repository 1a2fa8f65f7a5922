use serde::Serialize;

use super::Scene;
use super::state::State;
use crate::drivers::Listed;
use crate::drivers::inheritance::Inheritance;
use crate::error::{Result, bad_state, each, not_negative, require};
use crate::hierarchy::Hierarchy;
use crate::math::Rng;
use crate::runner::{Jobs, Loading};
use crate::saved::v1;
use crate::store::PerNode;
use crate::{Axes, Error, Handler, Inherit, Model};

/// A scene as plain data for serde, from which it continues bit for bit.
///
/// Any format will do that keeps every bit of an f64 and a u64, such as bincode, postcard, or JSON
/// with serde_json's feature `float_roundtrip`. Events, warnings and changes that were not taken are left out.
#[derive(Debug, Clone)]
pub struct SavedScene {
    pub(crate) nodes: v1::Nodes,
    pub(crate) state: State,
}

/// # Saving
impl Scene {
    /// The scene as data for serde.
    pub fn save(&self) -> SavedScene {
        let (hierarchy, mut state) = (&self.hierarchy, self.whole_state());
        let partial = hierarchy
            .slots()
            .filter(|&slot| hierarchy.inherit(slot) != Inherit::ALL);
        let links = &mut Inheritance::of_mut(&mut state.driving.drivers).links;
        partial.for_each(|slot| links.insert(hierarchy.id(slot), hierarchy.inherit(slot)));
        SavedScene {
            nodes: hierarchy.save(),
            state,
        }
    }

    /// A hash of all that decides what happens next: what [`save`](Self::save) would hold.
    ///
    /// [`digest`](Self::digest) sees a wrong velocity, clip or memory only once it has moved a
    /// node, and this sees it at once. It costs as much as a save, histories included, and leaves
    /// out custom drivers without a name. Compare it only within one release.
    pub fn state_digest(&self) -> u64 {
        // A custom driver that fails to serialize still leaves the bytes before it.
        // rmp-serde has a serializer of this very type inside, so the forms' code is made only once.
        let mut serializer = rmp_serde::Serializer::new(Vec::new());
        _ = (self.save().without_unnamed_drivers()).serialize(&mut serializer);
        let bytes = serializer.into_inner();
        let (words, rest) = bytes.as_chunks();
        let words = words.iter().map(|&word| u64::from_le_bytes(word));
        words
            .chain(rest.iter().map(|&byte| byte.into()))
            .fold(bytes.len() as u64, Rng::mix)
    }
}

impl SavedScene {
    /// The format version that this library writes. It reads this one and all before it.
    pub const VERSION: u32 = 3;

    /// Leaves the histories out. They refill from live poses, with cars warming up as in a new convoy.
    #[must_use]
    pub fn without_history(mut self) -> Self {
        for (_, recorder) in self.state.shared.recorders.iter_mut() {
            recorder.forget_history();
        }
        self.state.driving.drivers.forget_history();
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
        mut load_model: impl FnMut(&str) -> std::result::Result<Model, String>,
    ) -> std::result::Result<Scene, Error> {
        self.checked_scene(&mut load_model)
            .map_err(|error| match error {
                Error::BadState(_) => error,
                _ => Error::BadState(error.to_string()),
            })
    }

    /// Not generic, so that a program has one copy of it.
    fn checked_scene(
        self,
        load_model: &mut dyn FnMut(&str) -> std::result::Result<Model, String>,
    ) -> Result<Scene> {
        let mut scene = Scene {
            hierarchy: Hierarchy::load(&self.nodes)?,
            state: self.state,
            ..Scene::default()
        };
        let (hierarchy, state) = (&mut scene.hierarchy, &mut scene.state);
        let indexed = state.reindex(&|node| hierarchy.slot(node).is_some());
        indexed.map_err(|node| bad_state(node, "it is dead or listed twice"))?;
        for (child, parent) in state.waiting.links() {
            let (slot, parent) = (hierarchy.require(child)?, hierarchy.require(parent)?);
            if hierarchy.parent(slot) != Some(parent) {
                let cause = "it waits for a socket of a node that is not its parent";
                return Err(bad_state(child, cause));
            }
            hierarchy.set_parent(slot, Some(parent), true);
        }
        validate(state)?;
        state.driving.journal.check()?;
        state.driving.drivers.check(&mut Loading {
            time: state.clock.time,
            hierarchy,
            shared: &mut state.shared,
            load_model,
        })?;
        let (drivers, holds) = (&state.driving.drivers, &mut state.space.holds);
        for slot in hierarchy.slots() {
            state.driving.targets.note_waiting(slot);
        }
        drivers.nodes(|slot| holds.set(hierarchy.id(slot), drivers.hold_on(slot)));
        scene.update();
        scene.resume();
        Ok(scene)
    }
}

fn validate(state: &State) -> Result {
    let (time, residue) = (state.clock.time, state.clock.residue);
    not_negative("time", time)?;
    not_negative("dt", state.clock.dt)?;
    let is_small = residue.abs() <= time * f64::EPSILON;
    require(is_small, "the clock's residue", "a rounding error", residue)?;
    state.space.axes.validate()?;
    each(&state.space.node_axes, Axes::validate)?;

    if let Some(handling) = &state.handling {
        handling.handlers.iter().try_for_each(Handler::validate)?;
    }
    each(&state.handlers, |handlers| {
        handlers.iter().try_for_each(Handler::validate)
    })
}
