//! `run --plot`: records where things went, and draws it as SVG.

mod figures;
mod page;
mod svg;
mod view;

use std::collections::HashMap;

use towline::NodeId;
use towline::glam::DVec3;
use towline_io::{Entity, Renderable, Stage};

pub(super) use page::to_svg;

/// More tracks than this cannot be told apart.
const TRACKS: usize = 256;
/// Points in a track. A full track drops every other point and goes on at half the rate.
const POINTS: usize = 4096;

#[derive(Default)]
pub(crate) struct Plot {
    tracks: Vec<Track>,
    /// Each node's track, or the one place it has been so far.
    seen: HashMap<NodeId, Seen>,
    untracked: usize,
    first_tick: Option<u64>,
}

#[derive(Clone, Copy)]
enum Seen {
    Still(DVec3),
    Tracked(usize),
    Untracked,
}

struct Track {
    node: NodeId,
    name: String,
    is_leader: bool,
    is_car: bool,
    color: Option<[u8; 3]>,
    /// Each with whether the node jumped to it.
    points: Vec<(DVec3, bool)>,
    /// Ticks between points that are kept, and ticks since the last such.
    stride: u64,
    since_kept: u64,
}

impl Track {
    fn new(entity: Entity, start: DVec3) -> Self {
        Self {
            node: entity.node(),
            name: entity.name().to_owned(),
            is_leader: entity.is_leader(),
            is_car: entity.leader().is_some(),
            color: entity.renderable().and_then(Renderable::color),
            points: vec![(start, true)],
            stride: 1,
            since_kept: 0,
        }
    }

    /// The newest point is always the present one, whatever the stride.
    fn extend(&mut self, point: DVec3, jumped: bool) {
        let last = self.points.len() - 1;
        if self.points[last].0 == point {
            return;
        }
        if self.since_kept > 0 && !jumped && !self.points[last].1 {
            self.points.pop();
        }
        self.points.push((point, jumped));
        self.since_kept = (self.since_kept + 1) % self.stride;
        if self.points.len() > POINTS {
            let (pairs, _) = self.points[1..].as_chunks();
            let halved = pairs.iter().map(|&[a, b]| (b.0, a.1 || b.1));
            self.points = std::iter::once(self.points[0]).chain(halved).collect();
            self.stride *= 2;
        }
    }
}

impl Plot {
    pub(super) fn record(&mut self, stage: &Stage) {
        self.first_tick.get_or_insert(stage.tick());
        let scene = stage.scene();
        for entity in stage.entities() {
            let node = entity.node();
            let Some(point) = scene.world_position(node).filter(|&at| is_drawable(at)) else {
                continue;
            };
            let seen = self.seen.entry(node).or_insert(Seen::Still(point));
            if let Seen::Still(start) = *seen
                && start != point
            {
                // Leaders say the most about a scene, so they have room of their own.
                let room = TRACKS * if entity.is_leader() { 2 } else { 1 };
                *seen = if self.tracks.len() < room {
                    self.tracks.push(Track::new(entity, start));
                    Seen::Tracked(self.tracks.len() - 1)
                } else {
                    self.untracked += 1;
                    Seen::Untracked
                };
            }
            if let Seen::Tracked(track) = *seen {
                self.tracks[track].extend(point, scene.jumped(node));
            }
        }
    }
}

/// Whether distances from this point can be squared without overflow.
fn is_drawable(point: DVec3) -> bool {
    point.is_finite() && point.abs().max_element() < 1e100
}
