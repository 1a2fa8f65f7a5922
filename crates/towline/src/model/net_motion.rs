//! What a clip does with a root bone from its first frame to its last.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::{PoisonError, RwLock};

use super::clip::Cursor;
use super::{Channel, Model, Root};
use crate::store::Sort;

/// A bone that never tilts by more than this many radians is a track on the ground.
const MOST_TRACK_TILT: f64 = 1e-4;
/// In a loop, a net turn of fewer degrees than this is sway.
const LEAST_LOOP_TURN: f64 = 20.0;
/// In a clip that plays once, a net turn of fewer degrees than this is sway.
const LEAST_SINGLE_TURN: f64 = 60.0;
/// A body that ends tilted by more degrees than this has fallen or got up, and has no heading to go by.
const MOST_END_TILT: f64 = 45.0;
/// Past a turn of this many degrees, the first frame and the last do not tell which way round it went.
const ABOUT_TURN: f64 = 170.0;
/// The most keys that are looked at.
const MOST_KEYS: usize = 1024;

/// How a clip's time passes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    Looped,
    Once,
    /// The host sets it, so no travel can be told, and all of it stays in the pose.
    ByHand,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct NetMotion {
    is_track: bool,
    turn: f64,
    end_tilt: f64,
    pub(super) rise: f64,
}

/// The net motions that have been worked out, by clip, bone and up.
#[derive(Default)]
pub(super) struct NetMotions(RwLock<BTreeMap<(usize, usize, u8), NetMotion>>);

impl NetMotion {
    pub(super) fn of(model: &Model, clip: usize, root: Root) -> Self {
        let (known, up) = (&model.data.net_motions.0, root.axes.names().1);
        let key = (clip, root.bone, up as u8);
        let found = known
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&key)
            .copied();
        found.unwrap_or_else(|| {
            let net = Self::measure(model, clip, root);
            known
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(key, net);
            net
        })
    }

    fn measure(model: &Model, clip: usize, root: Root) -> Self {
        let duration = model.clips()[clip].duration();
        let (mut cursor, mut keys) = (Cursor::new(&model.clips()[clip], 0.0), vec![0.0, duration]);
        model.data.skeleton.walk_down_to(root.bone, |link| {
            let tracks = cursor.tracks_of(link).iter();
            for track in tracks.filter(|track| track.channel() == Channel::Rotation) {
                keys.extend(track.times().iter().filter(|&&time| time < duration));
            }
        });
        keys.order_by(f64::total_cmp);
        keys.dedup();
        let pairs = keys.windows(2).step_by(keys.len().div_ceil(MOST_KEYS));
        let times = pairs.flat_map(|pair| [pair[0], pair[0].midpoint(pair[1])]);

        let [first, last] = [0.0, duration].map(|time| root.pose_at(model, clip, time));
        let (mut most_tilt, mut twist, mut before) = (0.0_f64, 0.0, first);
        for time in times.chain([duration]) {
            let now = root.pose_at(model, clip, time);
            most_tilt = most_tilt.max(root.tilt(&first, &now));
            twist += root.yaw(&std::mem::replace(&mut before, now), &now);
        }
        let mut turn = root.yaw(&first, &last);
        if turn.abs() > ABOUT_TURN.to_radians() && turn * twist < 0.0 {
            turn -= TAU.copysign(turn);
        }
        Self {
            is_track: most_tilt <= MOST_TRACK_TILT,
            turn,
            end_tilt: root.tilt(&first, &last),
            rise: last.height - first.height,
        }
    }

    /// The turn that the entity makes evenly in a lap, or `None` if it takes the bone's as it goes.
    pub(super) fn even_turn(&self, root: Root, pace: Pace) -> Option<f64> {
        let least = if pace == Pace::Looped {
            LEAST_LOOP_TURN
        } else {
            LEAST_SINGLE_TURN
        };
        // Keys are f32, so a turn that was made to be just so large may fall a little short.
        let is_meant = self.turn.abs() >= least.to_radians() - 1e-6
            && self.end_tilt <= MOST_END_TILT.to_radians() + 1e-6;
        match root.turn {
            Some(false) => Some(0.0),
            _ if self.is_track => None,
            None if !is_meant => Some(0.0),
            _ => Some(self.turn),
        }
    }
}
