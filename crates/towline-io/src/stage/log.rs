//! Events and warnings, in terms of entity names.

use std::fmt::Display;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeMap, Serializer};
use towline::{Event, EventKind, NodeId, PlayingClip, Scene};

use super::Director;
use super::roster::Member;
use crate::SceneError;
use crate::text::quoted;

const WARNINGS_KEPT: usize = 1000;

pub(crate) const EVENT_NAMES: [(EventKind, &str); 11] = [
    (EventKind::Attached, "attached"),
    (EventKind::Detached, "detached"),
    (EventKind::Despawned, "despawned"),
    (EventKind::PathActivated, "pathActivated"),
    (EventKind::PathComplete, "pathComplete"),
    (EventKind::TargetLost, "targetLost"),
    (EventKind::GateCleared, "gateCleared"),
    (EventKind::Refused, "refused"),
    (EventKind::Marker, "marker"),
    (EventKind::ClipFinished, "clipFinished"),
    (EventKind::RailEnd, "railEnd"),
];

/// Something that happened to an entity. A node inside a model counts as the model's entity.
///
/// It serialises as an event of the command's trace.
#[derive(Debug, Clone, PartialEq)]
pub struct StageEvent {
    tick: u64,
    kind: EventKind,
    node: Arc<str>,
    handle: NodeId,
    other: Option<Arc<str>>,
    name: Option<Box<str>>,
    reason: Option<Box<str>>,
    clip: Option<Box<(String, PlayingClip)>>,
}

impl StageEvent {
    /// The tick in which it happened.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// The kind as scene files and traces spell it, such as `pathComplete`.
    pub fn kind_name(&self) -> &'static str {
        let row = EVENT_NAMES.iter().find(|(kind, _)| *kind == self.kind);
        row.map_or("callback", |(_, name)| name)
    }

    /// The name of the entity it happened to.
    pub fn node(&self) -> &str {
        &self.node
    }

    /// The node that the entity had then.
    pub fn handle(&self) -> NodeId {
        self.handle
    }

    /// The name of the parent, the gate, the rail or the lost target.
    pub fn other(&self) -> Option<&str> {
        self.other.as_deref()
    }

    /// The name of the path.
    pub fn path(&self) -> Option<&str> {
        self.name().filter(|_| !self.kind.is_of_a_clip())
    }

    /// The name of the marker, clip or path.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// For a marker or a finished clip: the clip's name, or its index if it has none, with its layer and weight.
    pub fn clip(&self) -> Option<(&str, PlayingClip)> {
        self.clip
            .as_deref()
            .map(|(name, playing)| (&**name, *playing))
    }

    /// Why a command was refused.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}

impl Serialize for StageEvent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("tick", &self.tick)?;
        for (key, text) in [
            ("kind", Some(self.kind_name())),
            ("node", Some(self.node())),
            ("other", self.other()),
            ("path", self.path()),
            ("name", self.name().filter(|_| self.kind.is_of_a_clip())),
            ("reason", self.reason()),
        ] {
            text.map_or(Ok(()), |text| map.serialize_entry(key, text))?;
        }
        if let Some((clip, playing)) = self.clip() {
            map.serialize_entry("clip", clip)?;
            map.serialize_entry("layer", &playing.layer)?;
            map.serialize_entry("weight", &playing.weight)?;
        }
        map.end()
    }
}

#[derive(Clone, Default)]
pub(super) struct Log {
    pub(super) events: towline::Backlog<StageEvent>,
    warnings: Vec<String>,
    warnings_dropped: usize,
}

impl Log {
    pub(super) fn take_warnings(&mut self, file: &str) -> Vec<String> {
        let dropped = std::mem::take(&mut self.warnings_dropped);
        if dropped > 0 {
            let count = SceneError::new(file, format_args!("and {dropped} more warnings"));
            self.warnings.push(count.to_string());
        }
        std::mem::take(&mut self.warnings)
    }

    pub(super) fn push_warning(&mut self, warning: impl FnOnce() -> String) {
        if self.warnings.len() < WARNINGS_KEPT {
            self.warnings.push(warning());
        } else {
            self.warnings_dropped += 1;
        }
    }
}

impl Director {
    /// Words a refusal of the library as one of a component.
    pub(crate) fn blame<T>(
        &self,
        component: &str,
        outcome: Result<T, towline::Error>,
    ) -> Result<T, String> {
        outcome.map_err(|error| format!("{component}: {}", self.roster.describe(&error)))
    }

    pub(crate) fn warn_of(&mut self, member: usize, complaint: &str) {
        let name = quoted(&self.roster.members[member].name);
        self.warn(format_args!("entity {name} {complaint}"));
    }

    pub(super) fn warn(&mut self, message: impl Display) {
        self.log
            .push_warning(|| SceneError::new(&self.file, message).to_string());
    }

    /// Moves the scene's events and warnings into the log. `op` is the command that just ran.
    pub(super) fn collect(&mut self, scene: &mut Scene, op: Option<&str>) {
        let events = scene.take_events();
        self.log_events(scene, events, op);
    }

    /// `collect`, for events that have been taken already.
    pub(super) fn log_events(
        &mut self,
        scene: &mut Scene,
        events: impl Iterator<Item = Event>,
        op: Option<&str>,
    ) {
        self.roster.claim_new_bones(scene);
        let tick = self.clock.tick;
        for event in events {
            let holder = self.roster.holder(event.node());
            let Some(member) = holder.filter(|member| member.node == event.node()) else {
                continue;
            };
            if let Some(error) = event.error() {
                self.refuse(member.name.clone(), op, self.roster.describe(error));
                continue;
            }
            self.churn += usize::from(event.kind() == EventKind::Despawned);
            let clip = event
                .clip()
                .map(|playing| Box::new((self.clip_name(scene, member, playing.clip), playing)));
            let other = event.other().and_then(|other| self.roster.holder(other));
            self.log.events.push(StageEvent {
                tick,
                kind: event.kind(),
                node: member.name.clone(),
                handle: member.node,
                other: other.map(|member| member.name.clone()),
                name: event.name().map(Box::from),
                reason: None,
                clip,
            });
        }
        for warning in scene.take_warnings() {
            let warning = warning.describe(|node| self.roster.label(node));
            self.warn(format_args!("tick {tick}: {warning}"));
        }
    }

    fn clip_name(&self, scene: &Scene, member: &Member, index: usize) -> String {
        // A handler may have despawned the entity by now.
        let from_file = || {
            let source = crate::components::model::source(member.components.record("Model")?);
            self.models.get(&source).ok()
        };
        let model = scene.model(member.node).or_else(from_file);
        model.map_or_else(|| index.to_string(), |model| model.clip_label(index))
    }

    pub(super) fn warn_of_models(&mut self) {
        for warning in std::mem::take(&mut self.models.warnings) {
            self.warn(warning);
        }
    }

    /// Lets the events that nobody takes grow older.
    pub(super) fn end_tick(&mut self) {
        if self.log.events.end_step() {
            self.warn(towline::Warning::EventsDropped);
        }
    }

    pub(super) fn refuse(&mut self, node: Arc<str>, op: Option<&str>, reason: String) {
        let (tick, command) = (self.clock.tick, op.unwrap_or("a handler's command"));
        self.warn(format_args!(
            "tick {tick}: {command} on {} was refused: {reason}",
            quoted(&node)
        ));
        self.log.events.push(StageEvent {
            tick,
            kind: EventKind::Refused,
            handle: self.roster.node(&node),
            node,
            other: None,
            name: None,
            reason: Some(reason.into()),
            clip: None,
        });
    }
}
