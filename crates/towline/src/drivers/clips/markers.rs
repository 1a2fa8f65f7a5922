//! The events of playing clips: markers that are passed, and ends that are reached.

use std::sync::Arc;

use super::Instance;
use super::part::Part;
use crate::event::{Cause, Detail};
use crate::model::Place;
use crate::runner::Outbox;
use crate::solve::ON_TIME;
use crate::store::Sort;
use crate::{Error, Event, EventKind, Model, ModelError, NodeId, PlayingClip, Scene, Warning};

/// A named moment of a clip, such as a footfall: see [`Scene::set_markers`].
#[derive(Debug, Clone, PartialEq)]
pub struct Marker {
    pub(super) clip: usize,
    time: f64,
    name: Arc<str>,
}

crate::open_serde::open_serde! {
    Marker from Marker::new(0, 0.0, "");
    "clip" => clip,
    "time" => time,
    "name" => name,
}

impl Marker {
    /// The most markers that one playing clip raises in one step. Beyond it a [`Warning`] is given.
    pub const STEP_LIMIT: usize = 10_000;

    /// At `time` seconds into the clip with this index.
    pub fn new(clip: usize, time: f64, name: impl AsRef<str>) -> Self {
        Self {
            clip,
            time,
            name: name.as_ref().into(),
        }
    }

    /// The clip's index.
    pub fn clip(&self) -> usize {
        self.clip
    }

    /// Seconds from the start of the clip.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The name that its events carry.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the marker suits the model.
    ///
    /// # Errors
    ///
    /// The clip does not exist or cannot play, or the time is outside it.
    pub fn check(&self, model: &Model) -> Result<(), ModelError> {
        let duration = model.playable(self.clip)?.duration();
        if (0.0..=duration + slack(duration) / 2.0).contains(&self.time) {
            return Ok(());
        }
        Err(ModelError::OutsideClip {
            time: self.time,
            duration,
        })
    }
}

/// A time this near to a moment has reached it. Durations are f32, so laps miss round numbers.
fn slack(duration: f64) -> f64 {
    ON_TIME.min(duration / 4.0) + duration * 1e-6
}

/// Checks markers, and puts them in the order in which clips pass them.
pub(super) fn sorted(model: &Model, mut markers: Vec<Marker>) -> Result<Arc<[Marker]>, ModelError> {
    markers.iter().try_for_each(|marker| marker.check(model))?;
    markers.order_by(|a, b| a.clip.cmp(&b.clip).then(a.time.total_cmp(&b.time)));
    Ok(markers.into())
}

/// An event, and how many seconds into the step it came.
pub(super) type TimedEvent = (f64, Event);

/// What one clip did in one step.
struct ClipStep {
    node: NodeId,
    part: Part,
    starting: Option<bool>,
    playing: PlayingClip,
    duration: f64,
    from: Place,
    to: Place,
}

impl ClipStep {
    /// Whether the clip, when it is at `time`, has reached the moment of a lap that many from its own.
    fn has_reached(&self, time: f64, lap: f64, moment: f64) -> bool {
        (lap * self.duration + moment - time) * self.part.speed.signum() <= slack(self.duration)
    }

    fn seconds_to(&self, lap: f64, moment: f64) -> f64 {
        (lap * self.duration + moment - self.from.time) / self.part.speed
    }

    fn event(&self, kind: EventKind, name: Arc<str>) -> Event {
        let mut cause = Cause::new(kind, self.node, None);
        cause.path = Some(name);
        let detail = Detail::Clip(Box::new(self.playing));
        Event { cause, detail }
    }

    /// Adds an event for each marker that was passed. Returns false if there were too many.
    fn pass(&self, markers: &[Marker], events: &mut Vec<TimedEvent>) -> bool {
        let (direction, laps) = (self.part.speed.signum(), self.to.lap - self.from.lap);
        // A marker at the seam belongs to the laps on both sides of it.
        let margin = f64::from(self.part.looped && self.duration > 0.0);
        let (mut turn, limit) = (-margin, events.len() + Marker::STEP_LIMIT);
        while turn <= laps.abs() + margin {
            let lap = turn * direction;
            for index in 0..markers.len() {
                let mirrored = markers.len() - 1 - index;
                let marker = &markers[if direction > 0.0 { index } else { mirrored }];
                let is_at_start =
                    lap == 0.0 && (marker.time - self.from.time).abs() <= slack(self.duration);
                let was_ahead = is_at_start && self.starting == Some(true)
                    || !self.has_reached(self.from.time, lap, marker.time);
                if was_ahead && self.has_reached(self.to.time, lap - laps, marker.time) {
                    if events.len() == limit {
                        return false;
                    }
                    let seconds = self.seconds_to(lap, marker.time.min(self.duration));
                    events.push((seconds, self.event(EventKind::Marker, marker.name.clone())));
                }
            }
            turn += 1.0;
        }
        true
    }

    /// The seconds into the step at which the clip ended, if it did.
    fn finish(&self) -> Option<f64> {
        let end = self.part.end(self.duration);
        let was_ahead = self.starting.is_some() || !self.has_reached(self.from.time, 0.0, end);
        (was_ahead && self.has_reached(self.to.time, 0.0, end)).then(|| self.seconds_to(0.0, end))
    }
}

impl Instance {
    /// Raises what happened between two times of the scene, in order.
    #[inline]
    pub(super) fn raise_events(
        &self,
        node: NodeId,
        times: [f64; 2],
        events: &mut Vec<TimedEvent>,
        outbox: &mut Outbox,
    ) {
        let (model, states) = (&self.model, &self.playback.states);
        if self.markers.is_empty() && states.iter().all(|state| state.looped) {
            return;
        }
        let [before, now] = times.map(|time| self.playback.clock(time));
        for (index, state) in states.iter().enumerate() {
            let lead = state.lead(model, true);
            let before_clip = |clip| self.markers.partition_point(|marker| marker.clip < clip);
            let markers = &self.markers[before_clip(lead.clip)..before_clip(lead.clip + 1)];
            if state.speed == 0.0 || state.looped && markers.is_empty() {
                continue;
            }
            let until = match state.fade.out {
                true => now.min(state.fade.end()),
                false => now,
            };
            let step_of = |part: Part| ClipStep {
                node,
                part,
                starting: state.starting,
                playing: PlayingClip {
                    clip: part.clip,
                    layer: state.layer,
                    weight: state.weight * state.fade.share(now) * part.share,
                },
                duration: model.clips()[part.clip].duration(),
                from: part.place(model, before),
                to: part.place(model, until.max(before)),
            };
            let run = step_of(lead);
            if !markers.is_empty() && run.playing.weight > 0.0 && !run.pass(markers, events) {
                outbox.warn(Warning::MarkersSkipped { node });
            }
            let next = states.get(index + 1);
            let is_replaced = next.is_some_and(|next| next.layer == state.layer);
            // A blend ends with its lap, whatever the phase of its heaviest clip.
            if !state.looped
                && !is_replaced
                && let Some(seconds) = step_of(state.lead(model, false)).finish()
            {
                let name = model.clip_label(lead.clip).into();
                events.push((seconds, run.event(EventKind::ClipFinished, name)));
            }
        }
        if states.len() > 1 {
            events.order_by(|a, b| a.0.total_cmp(&b.0));
        }
        for (_, event) in events.drain(..) {
            outbox.events.push(event);
        }
    }
}

/// # Markers
impl Scene {
    /// Replaces the markers of the node's model.
    ///
    /// On the step in which a clip reaches or passes one, in either direction, it raises
    /// [`EventKind::Marker`]: once for each crossing, in order. A clip that starts from its beginning
    /// raises those there. Seeking raises none, and nor does a clip with no weight at the end of the step.
    ///
    /// # Errors
    ///
    /// [`Error::NoModel`], or [`Error::Model`] for one that fails [`Marker::check`].
    pub fn set_markers(
        &mut self,
        node: NodeId,
        markers: impl IntoIterator<Item = Marker>,
    ) -> Result<(), Error> {
        self.edit_instance(node, |instance, _| {
            instance.markers = sorted(&instance.model, markers.into_iter().collect())?;
            Ok(())
        })
    }

    /// The markers of the node's model, by clip and time.
    pub fn markers(&self, node: NodeId) -> &[Marker] {
        self.instance(node).map_or(&[], |own| &own.markers)
    }
}
