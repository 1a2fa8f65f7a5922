use std::sync::Arc;

use glam::DVec3;

use super::Path;
use crate::math::Matrix;
use crate::runner::{Anchor, Space, Target};
use crate::solve::ON_TIME;
use crate::store::Slot;
use crate::{NodeId, Route, Surface};

/// A path that is being travelled.
#[derive(Debug, Clone)]
pub(crate) struct Flight {
    pub(crate) name: Arc<str>,
    /// Its own copy, in which sockets are replaced when found, and targets when lost.
    pub(crate) path: Path,
    /// In the mover's parent frame.
    pub(crate) start: DVec3,
    /// `None` while a target is not ready.
    pub(crate) duration: Option<f64>,
    pub(crate) elapsed: f64,
    pub(crate) paused: bool,
    /// The measured route, kept if no point of it can move.
    pub(crate) fixed_route: Option<Arc<Route>>,
}

/// What the time that has passed calls for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    /// This eased fraction of the way.
    Underway(f64),
    Complete,
    /// A lap has ended, this long ago.
    Lapped(f64),
}

impl Flight {
    pub(crate) fn new(name: Arc<str>, path: Path) -> Self {
        Self {
            name,
            path,
            start: DVec3::ZERO,
            duration: None,
            elapsed: 0.0,
            paused: false,
            fixed_route: None,
        }
    }

    /// Starts a lap from `start` along `route`, `late` seconds into it.
    pub(crate) fn begin(&mut self, start: DVec3, route: &Route, late: f64) {
        let duration = (route.length() / self.path.speed).min(f64::MAX);
        let lap = duration + self.path.hold;
        self.elapsed = if lap > 0.0 {
            libm::fmod(late, lap)
        } else {
            0.0
        };
        // Every lap but the first starts in the same place, and can keep the measured route.
        self.fixed_route.take_if(|_| start != self.start);
        (self.start, self.duration) = (start, Some(duration));
    }

    /// Replaces the targets for which `replace` has another, and says whether there were any.
    pub(crate) fn retarget(&mut self, mut replace: impl FnMut(&Target) -> Option<Target>) -> bool {
        let mut any = false;
        for index in 0..self.path.knots.len() {
            if let Some(target) = replace(&self.path.knots[index].target) {
                Arc::make_mut(&mut self.path.knots)[index].target = target;
                any = true;
            }
        }
        any
    }

    #[inline]
    fn anchors(&self) -> impl Iterator<Item = &Anchor> {
        self.path.knots.iter().map(|knot| &knot.target.anchor)
    }

    /// The nodes that it reads.
    pub(crate) fn live_targets(&self) -> impl Iterator<Item = NodeId> {
        self.anchors().filter_map(|anchor| match *anchor {
            Anchor::Node(node) => Some(node),
            _ => None,
        })
    }

    /// The nodes that it reads, and those on which it waits for a socket.
    pub(crate) fn named_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.anchors().filter_map(Anchor::node)
    }

    #[inline]
    pub(crate) fn is_fixed(&self) -> bool {
        self.anchors().all(|anchor| *anchor == Anchor::Parent)
    }

    /// Whether its route is still to be kept. One straight leg is quicker to lay again than to fetch.
    #[inline]
    pub(crate) fn has_route_to_keep(&self, slot: Slot, space: &Space<'_>) -> bool {
        self.fixed_route.is_none()
            && self.path.knots.len() > 1
            && self.is_fixed()
            && !space.is_frame_tilted(slot)
    }

    #[inline]
    pub(crate) fn fraction(&self) -> f64 {
        self.fraction_at(self.elapsed)
    }

    #[inline]
    fn fraction_at(&self, elapsed: f64) -> f64 {
        match self.duration {
            Some(duration) if elapsed < duration - ON_TIME => {
                self.path.ease.apply(elapsed / duration)
            }
            _ => 1.0,
        }
    }

    #[inline]
    pub(crate) fn advance(&mut self, dt: f64) -> Progress {
        self.elapsed += dt;
        self.progress_at(self.elapsed)
    }

    #[inline]
    pub(crate) fn progress_at(&self, elapsed: f64) -> Progress {
        let late = elapsed - (self.duration.unwrap_or(0.0) + self.path.hold);
        match self.path.looped {
            _ if late < -ON_TIME => Progress::Underway(self.fraction_at(elapsed)),
            true => Progress::Lapped(late.max(0.0)),
            false => Progress::Complete,
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self) -> crate::error::Result {
        use crate::error::{finite_vector, not_negative};
        finite_vector("start", self.start)?;
        not_negative("duration", self.duration.unwrap_or(0.0))?;
        not_negative("elapsed", self.elapsed)?;
        self.path.validate()
    }
}

/// The last place of a target that has died or lost its pose.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LostTarget {
    pub(crate) world: Matrix,
    pub(crate) surface: Option<Surface>,
}

#[cfg(feature = "serde")]
impl LostTarget {
    pub(crate) fn validate(&self) -> crate::error::Result {
        let entry = self.world.not_finite().unwrap_or(0.0);
        crate::error::finite("a lost target's matrix", entry)?;
        self.surface.as_ref().map_or(Ok(()), Surface::validate)
    }
}

crate::saved::stored_as!(v1::Flight for Flight { name, path, start, duration, elapsed, paused; .. fixed_route });
crate::saved::stored_as!(v1::Grave for LostTarget { world, surface });
