//! Turns a function of time back into keys.

use glam::{DQuat, DVec4};

use crate::math::slerp;
use crate::model::{Channel, Interpolation, Track};
use crate::store::Sort;

/// The most numbers in a model with clips from other files, as in one that is read from glTF.
const MOST_NUMBERS: usize = 100_000_000;
/// Keys are added no closer than this many seconds.
const SHORTEST: f64 = 1.0 / 121.0;
/// How often the time between two of the source's keys may be halved.
const MOST_HALVINGS: u32 = 8;

/// How many numbers a model holds so far.
#[derive(Default)]
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn spend(&mut self, numbers: usize) -> Result<(), String> {
        self.0 = self.0.saturating_add(numbers);
        match self.0 {
            ..=MOST_NUMBERS => Ok(()),
            _ => Err(format!(
                "they take the model's keys past the limit of {MOST_NUMBERS} numbers"
            )),
        }
    }
}

/// One channel of one bone, as a function of the source's tracks.
pub(super) struct Curve<'a> {
    pub(super) channel: Channel,
    pub(super) inputs: &'a [&'a Track],
    pub(super) value: &'a dyn Fn(f64) -> DVec4,
    /// How far a value may be from the curve between two keys.
    pub(super) tolerance: f64,
}

struct Keys {
    times: Vec<f64>,
    values: Vec<DVec4>,
}

fn is_constant(track: &Track) -> bool {
    let (values, width) = (track.values(), track.channel().width());
    track.interpolation() != Interpolation::CubicSpline
        && values[width..] == values[..values.len() - width]
}

impl Curve<'_> {
    /// Has a key wherever an input has, and more where a straight line between two would stray.
    pub(super) fn track(&self, bone: usize, budget: &mut Budget) -> Result<Track, String> {
        let moving = Vec::from_iter(self.inputs.iter().filter(|track| !is_constant(track)));
        let (mut times, mut jumps) = (Vec::new(), Vec::new());
        for track in &moving {
            budget.spend(track.times().len())?;
            times.extend_from_slice(track.times());
            jumps.extend(track.jumps());
        }
        for list in [&mut times, &mut jumps] {
            list.order_by(f64::total_cmp);
            list.dedup();
        }
        if times.is_empty() {
            times.push(0.0);
        }
        // One rotation between two fixed ones is still a slerp.
        let is_exact = self.channel == Channel::Rotation
            && matches!(*moving, [only] if only.interpolation() != Interpolation::CubicSpline);
        let halvings = if is_exact { 0 } else { MOST_HALVINGS };
        let mut keys = Keys {
            times: Vec::new(),
            values: Vec::new(),
        };
        let mut jumps = jumps.into_iter().peekable();
        for time in times {
            let count = keys.times.len();
            if jumps.next_if_eq(&time).is_some() {
                // A time that rounds to a key's has reached it.
                let before = (self.value)(f64::from((time as f32).next_down()));
                self.reach(&mut keys, time, before, halvings);
            }
            self.reach(&mut keys, time, (self.value)(time), halvings);
            budget.spend((keys.times.len() - count) * (4 + self.inputs.len()))?;
        }
        let width = self.channel.width();
        let mut values = Vec::with_capacity(keys.values.len() * width);
        for value in &keys.values {
            values.extend_from_slice(&value.to_array()[..width]);
        }
        let linear = Interpolation::Linear;
        Ok(Track::new(bone, self.channel, linear, keys.times, values))
    }

    /// Adds a key, after any that are needed on the way to it.
    fn reach(&self, keys: &mut Keys, time: f64, value: DVec4, halvings: u32) {
        if let (Some(&start), Some(&from)) = (keys.times.last(), keys.values.last())
            && halvings > 0
            && time - start >= 2.0 * SHORTEST
        {
            let strays = |share: f64| {
                let wanted = (self.value)(start + (time - start) * share);
                self.distance(self.between(from, value, share), wanted) > self.tolerance
            };
            // A curve in the shape of an S passes through the middle.
            if strays(0.3) || strays(0.7) {
                let middle = f64::from(start.midpoint(time) as f32);
                if start < middle && middle < time {
                    self.reach(keys, middle, (self.value)(middle), halvings - 1);
                    return self.reach(keys, time, value, halvings - 1);
                }
            }
        }
        keys.times.push(time);
        keys.values.push(value);
    }

    fn between(&self, from: DVec4, to: DVec4, share: f64) -> DVec4 {
        match self.channel {
            Channel::Rotation => slerp(DQuat::from_vec4(from), DQuat::from_vec4(to), share).into(),
            _ => from + (to - from) * share,
        }
    }

    pub(super) fn distance(&self, a: DVec4, b: DVec4) -> f64 {
        match self.channel {
            Channel::Rotation => 2.0 * a.distance(b).min(a.distance(-b)),
            _ => a.distance(b),
        }
    }
}
