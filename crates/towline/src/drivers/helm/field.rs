//! The obstacles where they are now, with a tree that finds those near a place.

use glam::DVec3;

use super::Obstacle;
use super::pilot::Ball;
use crate::NodeId;
use crate::runner::Space;
use crate::solve::boxes::{Bounds, BoxTree, Enclosure};
use crate::store::{NONE, Slot, Table};

/// A tree that has been disturbed is made anew once searches have taken this many looks for each
/// obstacle, which cost a few times what that does.
const LOOKS_PER_REBUILD: usize = 64;
/// When more than one obstacle in this many has moved, the whole tree is refitted in one pass.
const REFIT_SHARE: usize = 8;

/// Some balls: the box of their centres, and their largest radius.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cluster {
    pub(super) centres: Bounds,
    pub(super) largest: f64,
}

impl Cluster {
    /// What no search can rule out.
    const EVERYWHERE: Self = Self {
        centres: Bounds {
            low: DVec3::NEG_INFINITY,
            high: DVec3::INFINITY,
        },
        largest: f64::INFINITY,
    };

    fn of(ball: Option<Ball>) -> Self {
        match ball {
            Some(Ball { centre, radius }) if centre.is_finite() && radius.is_finite() => Self {
                centres: Bounds {
                    low: centre,
                    high: centre,
                },
                largest: radius,
            },
            Some(_) => Self::EVERYWHERE,
            None => Self::EMPTY,
        }
    }

    /// The way to `point` from the nearest place that a centre can be.
    #[inline]
    pub(super) fn way_to(&self, point: DVec3) -> DVec3 {
        point - point.max(self.centres.low).min(self.centres.high)
    }
}

impl Enclosure for Cluster {
    const EMPTY: Self = Self {
        centres: Bounds::EMPTY,
        largest: 0.0,
    };

    fn union(self, other: Self) -> Self {
        Self {
            centres: self.centres.union(other.centres),
            largest: self.largest.max(other.largest),
        }
    }

    fn bounds(&self) -> &Bounds {
        &self.centres
    }
}

#[derive(Debug)]
struct Entry {
    slot: Slot,
    /// An obstacle that has gone, or has no pose, leaves a blank.
    ball: Option<Ball>,
    /// The last survey that found the obstacle.
    seen: u64,
}

/// The obstacles, as a cache that each survey checks in full, so it needs no word of edits or restores. No
/// result depends on the shape of its tree.
#[derive(Debug, Default)]
pub(super) struct ObstacleTree {
    /// Entries that are newer than the tree come last, and are tried one by one.
    entries: Vec<Entry>,
    /// The place of each slot's entry.
    places: Vec<u32>,
    len: usize,
    surveys: u64,
    tree: BoxTree<Cluster>,
    is_disturbed: bool,
    looks: usize,
    moved: Vec<usize>,
    order: Vec<(DVec3, u32)>,
}

impl ObstacleTree {
    pub(super) fn survey(&mut self, table: &Table<Obstacle>, space: &mut Space<'_>) {
        self.surveys += 1;
        self.moved.reserve(self.entries.len() + table.len());
        let mut found = 0;
        for (node, obstacle) in table.iter() {
            let Some(slot) = space.posed(node) else {
                continue;
            };
            let pose = space.pose(slot);
            let ball = Ball::new(pose.position, obstacle.radius(pose.scale));
            let place = self.place_for(slot);
            let entry = &mut self.entries[place];
            if entry.ball.is_none_or(|old| old.bits() != ball.bits()) {
                self.len += usize::from(entry.ball.replace(ball).is_none());
                self.moved.push(place);
            }
            entry.seen = self.surveys;
            found += 1;
        }
        if found < self.len {
            for (place, entry) in self.entries.iter_mut().enumerate() {
                if entry.seen != self.surveys && entry.ball.take().is_some() {
                    self.moved.push(place);
                }
            }
            self.len = found;
        }
        self.refit();
    }

    #[inline]
    fn place_for(&mut self, slot: Slot) -> usize {
        if self.places.len() <= slot as usize {
            self.places.resize(slot as usize + 1, NONE);
        }
        let place = &mut self.places[slot as usize];
        if *place == NONE {
            *place = self.entries.len() as u32;
            self.entries.push(Entry {
                slot,
                ball: None,
                seen: 0,
            });
        }
        *place as usize
    }

    fn refit(&mut self) {
        self.is_disturbed |= !self.moved.is_empty();
        let cluster = |place: usize| Cluster::of(self.entries[place].ball);
        self.moved.retain(|&place| place < self.tree.len());
        if self.moved.len() * REFIT_SHARE > self.tree.len() {
            self.tree.refit_all(cluster);
        } else {
            for &place in &self.moved {
                self.tree.refit(place, cluster(place));
            }
        }
        self.moved.clear();
    }

    #[cold]
    fn rebuild(&mut self) {
        let mut kept = 0;
        self.entries.retain(|entry| {
            self.places[entry.slot as usize] = entry.ball.map_or(NONE, |_| kept);
            kept += u32::from(entry.ball.is_some());
            entry.ball.is_some()
        });
        let cluster = |place: usize| Cluster::of(self.entries[place].ball);
        self.tree
            .rebuild_with(&mut self.order, self.entries.len(), cluster);
        (self.is_disturbed, self.looks) = (false, 0);
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Whether there is any obstacle but `body`.
    pub(super) fn has_others(&self, body: NodeId) -> bool {
        let place = self.places.get(body.index() as usize);
        let own = place.and_then(|&place| self.entries.get(place as usize)?.ball);
        self.len > usize::from(own.is_some())
    }

    /// As [`BoxTree::search`], among the obstacles other than `body`. `visit` returns a new best, if
    /// it has one. `least` is used only if the whole tree `is_bounded`.
    #[inline]
    pub(super) fn search(
        &mut self,
        body: NodeId,
        is_bounded: impl Fn(&Cluster) -> bool,
        least: impl Fn(&Cluster) -> f64,
        mut visit: impl FnMut(Ball) -> Option<f64>,
    ) {
        if self.is_disturbed && self.looks > LOOKS_PER_REBUILD * self.len {
            self.rebuild();
        }
        let (mut best, mut looks) = (f64::MAX, self.entries.len() - self.tree.len());
        let mut meet = |place: usize| {
            let Entry { slot, ball, .. } = self.entries[place];
            if let Some(ball) = ball.filter(|_| slot != body.index()) {
                best = visit(ball).unwrap_or(best);
            }
            best
        };
        let is_bounded = is_bounded(&self.tree.whole());
        let counted = |cluster: &Cluster| {
            looks += 1;
            if is_bounded { least(cluster) } else { 0.0 }
        };
        self.tree.search(f64::MAX, counted, &mut meet);
        (self.tree.len()..self.entries.len()).for_each(|place| _ = meet(place));
        if self.is_disturbed {
            self.looks += looks;
        }
    }
}
