//! The `$state` section, which makes a scene file a saved state.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use towline::{NodeId, SavedScene};

use super::Record;
use super::commands::TICKS;
use super::read::{Place, Reader};
use crate::components::{COMPONENTS, on::HANDLER};
use crate::error::Fault;
use crate::json::{Json, Unread};
use crate::stage::Member;

/// The version of `$state` that this release writes, and the newest that it reads.
pub(crate) const STATE_VERSION: u64 = 3;

/// Counts ticks. Time is a product, not a sum, for as long as the step stays the same.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Clock {
    pub(crate) tick: u64,
    pub(crate) dt: Option<f64>,
    /// The tick and the time at which the step last changed.
    since_tick: u64,
    since_time: f64,
}

impl Clock {
    pub(crate) fn time(&self) -> f64 {
        self.since_time + (self.tick - self.since_tick) as f64 * self.dt.unwrap_or(0.0)
    }

    /// `None` if `dt` is no step, or the tick or the time would be too large to save.
    pub(crate) fn advanced(self, dt: f64) -> Option<Self> {
        let mut clock = self.with_step(dt)?;
        clock.tick += 1;
        clock.is_sound().then_some(clock)
    }

    /// `None` if `dt` is no step.
    pub(crate) fn with_step(mut self, dt: f64) -> Option<Self> {
        if self.dt != Some(dt) {
            (self.since_time, self.since_tick, self.dt) = (self.time(), self.tick, Some(dt));
        }

        self.is_sound().then_some(self)
    }

    fn is_sound(&self) -> bool {
        TICKS.holds(self.tick as f64)
            && self.since_tick <= self.tick
            && self.since_time >= 0.0
            && self.dt.is_none_or(|dt| dt >= 0.0)
            && self.time().is_finite()
    }
}

pub(crate) struct State {
    pub(crate) offset: usize,
    pub(crate) clock: Clock,
    /// The folder that models are relative to, from the saved file's own.
    pub(crate) folder: String,
    pub(crate) members: Vec<Member>,
    /// The handlers that the scene's callback tags stand for.
    pub(crate) callbacks: Vec<Option<Arc<Record>>>,
    pub(crate) churn: usize,
    pub(crate) scene: SavedScene,
}

pub(super) struct StateText<'a> {
    json: Json<'a>,
    parts: Parts<'a, ()>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts<'a, S> {
    version: u64,
    clock: Clock,
    folder: String,
    #[serde(borrow)]
    entities: Vec<StoredMember<'a, Unread<'a>>>,
    callbacks: Vec<Option<Unread<'a>>>,
    #[serde(default)]
    churn: u32,
    scene: S,
}

/// An entity in `$state`. `C` is its components: a record to write, or text to read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredMember<'a, C> {
    #[serde(borrow)]
    pub(crate) name: Cow<'a, str>,
    pub(crate) node: NodeId,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unborn: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) recorded: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) components: Option<C>,
}

impl<'a> StateText<'a> {
    /// The scene is most of the file, so it is read on the way and not gone over twice.
    pub(super) fn read(json: Json<'a>) -> Result<(Self, SavedScene), Fault> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let place = Place::section("$state");
        let parts: Result<Parts<SavedScene>, _> = json.read_stored();
        if parts.is_err() || !json.is_object() {
            place.entries(json)?;
        }
        let version = match &parts {
            Ok(parts) => parts.version,
            // It may be broken only because it is newer.
            Err(_) => place.placed(json.read_stored::<Versioned>())?.version,
        };
        // The scene inside migrates itself, and the rest has only gained fields.
        if !(1..=STATE_VERSION).contains(&version) {
            let advice = match version {
                0 => "",
                _ => "; open it with a newer towline",
            };
            let cause = format!(
                "this is format version {version}, and this release reads version 1 to version {STATE_VERSION}{advice}"
            );
            return Err(place.fault(json, cause));
        }
        if parts.is_err() {
            // If this can be read, the fault lies in the scene.
            place.placed(json.read_stored::<Parts<IgnoredAny>>())?;
        }
        let parts = Place::section("$state.scene").placed(parts)?;
        if !parts.clock.is_sound() {
            return Err(place.fault(json, "the clock's tick, step or time is out of range"));
        }
        let rest = Parts {
            version,
            clock: parts.clock,
            folder: parts.folder,
            entities: parts.entities,
            callbacks: parts.callbacks,
            churn: parts.churn,
            scene: (),
        };
        Ok((Self { json, parts: rest }, parts.scene))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.parts.entities.iter().map(|member| &*member.name)
    }

    pub(super) fn check(&self, scene: SavedScene, reader: &mut Reader) -> Result<State, Fault> {
        let mut members = Vec::with_capacity(self.parts.entities.len());
        for member in &self.parts.entities {
            let place = Place::entity(&member.name).patch(true);
            let read = |raw: Unread| reader.object(raw.inside(self.json), &COMPONENTS, &place);
            let components = member
                .components
                .map_or(Ok(Record::empty(&COMPONENTS)), read)?;
            members.push(Member {
                is_recorded: member.recorded,
                components,
                ..Member::new(Arc::from(&*member.name), member.node, !member.unborn)
            });
        }
        let place = Place::section("$state.callbacks");
        let callbacks = self.parts.callbacks.iter().enumerate();
        let callbacks = callbacks.map(|(index, raw)| {
            let mut read =
                |raw: Unread| reader.object(raw.inside(self.json), &HANDLER, &place.item(index));
            raw.map(|raw| read(raw).map(Arc::new)).transpose()
        });
        Ok(State {
            offset: self.json.offset,
            clock: self.parts.clock,
            folder: self.parts.folder.clone(),
            members,
            churn: self.parts.churn as usize,
            callbacks: callbacks.collect::<Result<_, _>>()?,
            scene,
        })
    }
}
