use std::{collections::HashMap, sync::Arc};

use super::{
    check_amount,
    quads::{GroupClip, QuadPose},
    track::{Span, Track},
};
use crate::store::Sort;

/// The most seconds by which a time is moved onto a jump or an end.
const MOST_SLACK: f64 = 1e-5;

/// A named animation: tracks for some channels of some bones. It starts at time zero.
#[derive(Debug, Clone, PartialEq)]
pub struct Clip {
    name: String,
    duration: f64,
    /// In a model the tracks are sorted by bone and then channel.
    tracks: Vec<Track>,
    refusal: Option<String>,
    warning: Option<String>,
    /// The times at which any track jumps, in order.
    jumps: Vec<f64>,
    pub(super) groups: Vec<GroupClip>,
}

impl Clip {
    /// A clip that lasts until its last key. The name may be empty.
    pub fn new(name: impl Into<String>, tracks: Vec<Track>) -> Self {
        let ends = tracks.iter().filter_map(|track| track.times.last());
        Self {
            name: name.into(),
            duration: ends.fold(0.0, |latest, &end| end.max(latest)),
            tracks,
            refusal: None,
            warning: None,
            jumps: Vec::new(),
            groups: Vec::new(),
        }
    }

    /// Stands in for a clip whose keys could not be read, so that the others keep their indices.
    ///
    /// Playing or sampling it is an error that gives `reason`.
    pub fn refused(name: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            refusal: Some(reason.into()),
            ..Self::new(name, Vec::new())
        }
    }

    /// Makes the clip end, and loop, at this time instead of at its last key.
    #[must_use]
    pub fn with_duration(mut self, seconds: f64) -> Self {
        self.duration = seconds;
        self
    }

    /// Notes what a reader had to leave out of the clip, for whoever loads it to pass on.
    #[must_use]
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        self.warning = Some(warning.into());
        self
    }

    /// What was left out when the clip was read, such as a channel with a misspelt path.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// The name, which may be empty and need not be unique.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length in seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The tracks. In a model they are sorted by bone and then channel.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// Why the clip cannot play, if it cannot.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    /// The same clip under another name, and with other tracks.
    pub(super) fn remade(&self, name: String, tracks: Vec<Track>) -> Self {
        Self {
            duration: self.duration,
            refusal: self.refusal.clone(),
            warning: self.warning.clone(),
            ..Self::new(name, tracks)
        }
    }

    /// `time`, or the jump or end that it stands for. It was reached by adding or taking away the
    /// duration `laps` times, and that is an f32 too, so each lap adds its rounding. That is
    /// allowed for only up to `MOST_SLACK`, or the slack would come to swallow whole frames.
    #[inline]
    pub(crate) fn settled(&self, time: f64, laps: f64) -> f64 {
        if self.jumps.is_empty() {
            return time;
        }
        let rounding = self.duration * f64::from(f32::EPSILON / 2.0);
        let slack = (laps * rounding).min(MOST_SLACK.max(2.0 * rounding));
        let next = self
            .jumps
            .get(self.jumps.partition_point(|&jump| jump < time - slack));
        let mut marks = [0.0, self.duration].into_iter().chain(next.copied());
        marks
            .find(|mark| (mark - time).abs() <= slack)
            .unwrap_or(time)
    }

    pub(super) fn prepare(
        &mut self,
        bones: usize,
        rest: &[QuadPose],
        room: &mut usize,
    ) -> Result<(), String> {
        self.tracks
            .order_by_key(|track| (track.bone(), track.channel()));
        let mut previous = None;
        for track in &mut self.tracks {
            let (bone, channel) = (track.bone(), track.channel());
            if bone >= bones {
                return Err(format!(
                    "a channel targets node {bone}, but there are {bones} nodes"
                ));
            }
            if previous.replace((bone, channel)) == Some((bone, channel)) {
                return Err(format!("two channels target the {channel} of node {bone}"));
            }
            track
                .prepare()
                .map_err(|cause| format!("{channel} of node {bone}: {cause}"))?;
        }
        self.share_times();
        self.groups = GroupClip::all_of(&self.tracks, rest, room);
        self.jumps = self.tracks.iter().flat_map(Track::jumps).collect();
        self.jumps.order_by(f64::total_cmp);
        self.jumps.dedup();
        self.jumps.shrink_to_fit();
        check_amount("the duration", self.duration).map_err(|error| error.to_string())
    }

    /// Exporters often repeat one list of times for every track. Sharing it lets a [`Cursor`]
    /// search it once.
    fn share_times(&mut self) {
        let mut seen: HashMap<Vec<u64>, Arc<[f64]>> = HashMap::new();
        for track in &mut self.tracks {
            let bits = track.times.iter().map(|time| time.to_bits()).collect();
            track.times = seen
                .entry(bits)
                .or_insert_with(|| track.times.clone())
                .clone();
        }
    }
}

/// Reads one clip at one time, and remembers its last searches.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    tracks: &'a [Track],
    time: f64,
    /// The track after those of the last bone asked for.
    next: usize,
    searched: &'a [f64],
    span: Span,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(clip: &'a Clip, time: f64) -> Self {
        Self {
            tracks: &clip.tracks,
            time: time.clamp(0.0, clip.duration),
            next: 0,
            searched: &[],
            span: Span::default(),
        }
    }

    /// The bone's tracks. Asking for bones in ascending order needs no search.
    #[inline]
    pub(super) fn tracks_of(&mut self, bone: usize) -> &'a [Track] {
        let (before, after) = self.tracks.split_at(self.next);
        let in_place = before.last().is_none_or(|track| track.bone() < bone)
            && after.first().is_none_or(|track| track.bone() >= bone);
        if !in_place {
            self.next = self.tracks.partition_point(|track| track.bone() < bone);
        }
        let from = &self.tracks[self.next..];
        let count = from.iter().take_while(|track| track.bone() == bone).count();
        self.next += count;
        &from[..count]
    }

    #[inline]
    pub(super) fn span(&mut self, track: &'a Track) -> Span {
        self.span_in(track.times())
    }

    #[inline]
    pub(super) fn span_in(&mut self, times: &'a [f64]) -> Span {
        if !std::ptr::eq(self.searched, times) {
            self.searched = times;
            self.span = Span::find(self.searched, self.time);
        }
        self.span
    }
}
