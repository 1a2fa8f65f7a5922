//! The project's own model, made by code so that examples and tests need no asset.

use std::f64::consts::TAU;

use towline::glam::{DQuat, DVec3};
use towline::model::{Bone, Channel, Clip, Interpolation, Track};
use towline::{Model, Pose, math};

/// Name, parent and rest position. The knight faces +Z, so its right is −X.
const BONES: [(&str, Option<usize>, [f64; 3]); 18] = [
    ("hips", None, [0.0, 1.0, 0.0]),
    ("spine", Some(0), [0.0, 0.2, 0.0]),
    ("chest", Some(1), [0.0, 0.3, 0.0]),
    ("neck", Some(2), [0.0, 0.2, 0.0]),
    ("head", Some(3), [0.0, 0.15, 0.0]),
    ("crest", Some(4), [0.0, 0.15, 0.0]),
    ("arm_r", Some(2), [-0.25, 0.1, 0.0]),
    ("forearm_r", Some(6), [0.0, -0.35, 0.0]),
    ("hand_r", Some(7), [0.0, -0.3, 0.0]),
    ("arm_l", Some(2), [0.25, 0.1, 0.0]),
    ("forearm_l", Some(9), [0.0, -0.35, 0.0]),
    ("hand_l", Some(10), [0.0, -0.3, 0.0]),
    ("thigh_r", Some(0), [-0.12, -0.05, 0.0]),
    ("shin_r", Some(12), [0.0, -0.45, 0.0]),
    ("foot_r", Some(13), [0.0, -0.45, 0.0]),
    ("thigh_l", Some(0), [0.12, -0.05, 0.0]),
    ("shin_l", Some(15), [0.0, -0.45, 0.0]),
    ("foot_l", Some(16), [0.0, -0.45, 0.0]),
];

/// A knight 2 units tall that stands on y = 0 and faces +Z. Its source is `builtin:knight`.
///
/// Its clips are `swing` (1.2 s, the upper body), `walk` (1 s, in place), `march` (1 s, in which
/// `hips` travels 1.2 forward, and the right foot lands at 0.25 s and the left at 0.75 s), `run`
/// (0.625 s, in place, and in phase with `walk`) and `idle` (3 s). All loop.
/// Its bones are `hips`, `spine`, `chest`, `neck`, `head`, `crest` and, with `_r` or `_l`, `arm`,
/// `forearm`, `hand`, `thigh`, `shin` and `foot`. A blade in `hand_r` points along the hand's +Z.
///
/// Each call builds it anew; clone the result to share it.
pub fn knight() -> Model {
    let bones = BONES.map(|(name, parent, [x, y, z])| {
        let bone = Bone::new(Pose::at(x, y, z)).with_name(name);
        parent.into_iter().fold(bone, Bone::with_parent)
    });
    Model::new(bones.into(), vec![swing(), walk(), march(), run(), idle()])
        .expect("the knight's bones and keys are constants, which a test loads")
        .with_source("builtin:knight")
}

/// Guard, wind-up, strike, follow-through, and back to guard.
fn swing() -> Clip {
    const TIMES: [f64; 5] = [0.0, 0.45, 0.6, 0.75, 1.2];
    let turn = |name, axis, degrees: [f64; 5]| {
        turning(name, &TIMES, |key| {
            math::axis_angle(axis, degrees[key].to_radians())
        })
    };
    let tracks = vec![
        turn("spine", DVec3::X, [0.0, -8.0, 6.0, 14.0, 0.0]),
        turn("chest", DVec3::Y, [0.0, -35.0, 5.0, 40.0, 0.0]),
        turn("head", DVec3::Y, [0.0, 30.0, -5.0, -30.0, 0.0]),
        turn("arm_r", DVec3::X, [-20.0, -150.0, -85.0, -30.0, -20.0]),
        turn("forearm_r", DVec3::X, [-60.0, -50.0, -15.0, -5.0, -60.0]),
        turn("hand_r", DVec3::X, [20.0, 10.0, 60.0, 70.0, 20.0]),
        turn("arm_l", DVec3::X, [-15.0, -45.0, -10.0, 20.0, -15.0]),
        turn("forearm_l", DVec3::X, [-70.0, -60.0, -70.0, -50.0, -70.0]),
    ];
    Clip::new("swing", tracks)
}

/// A bone that swings to and fro: its name and axis, the middle and reach in degrees, and the phase.
type Sway = (&'static str, DVec3, f64, f64, f64);

/// One lap on the spot, in which the hips are at `height(phase)`.
fn swaying(name: &str, seconds: f64, sways: &[Sway], height: fn(f64) -> f64) -> Clip {
    let phases = key_times(24);
    let times = Vec::from_iter(phases.iter().map(|phase| phase * seconds));
    let mut tracks = Vec::from_iter(sways.iter().map(|&(bone, axis, middle, reach, phase)| {
        turning(bone, &times, |key| {
            let degrees = middle + reach * wave(phases[key] + phase);
            math::axis_angle(axis, degrees.to_radians())
        })
    }));
    let bob = |time| [0.0, height(time / seconds), 0.0];
    tracks.push(moving_hips(&times, bob));
    Clip::new(name, tracks)
}

fn walk() -> Clip {
    let sways = [
        ("chest", DVec3::Y, 0.0, 6.0, 0.0),
        ("thigh_r", DVec3::X, -5.0, 28.0, 0.0),
        ("thigh_l", DVec3::X, -5.0, 28.0, 0.5),
        ("shin_r", DVec3::X, 25.0, 25.0, 0.8),
        ("shin_l", DVec3::X, 25.0, 25.0, 0.3),
        ("arm_r", DVec3::X, 0.0, 20.0, 0.5),
        ("arm_l", DVec3::X, 0.0, 20.0, 0.0),
        ("forearm_r", DVec3::X, -25.0, 10.0, 0.5),
        ("forearm_l", DVec3::X, -25.0, 10.0, 0.0),
    ];
    let height = |phase| 0.97 + 0.03 * wave(2.0 * phase + 0.25);
    swaying("walk", 1.0, &sways, height)
}

/// Unlike a walker, a runner is lowest over the planted foot.
fn run() -> Clip {
    let sways = [
        ("spine", DVec3::X, 12.0, 0.0, 0.0),
        ("chest", DVec3::Y, 0.0, 12.0, 0.0),
        ("head", DVec3::X, -8.0, 0.0, 0.0),
        ("thigh_r", DVec3::X, -16.0, 42.0, 0.0),
        ("thigh_l", DVec3::X, -16.0, 42.0, 0.5),
        ("shin_r", DVec3::X, 65.0, 42.0, 0.8),
        ("shin_l", DVec3::X, 65.0, 42.0, 0.3),
        ("arm_r", DVec3::X, 5.0, 40.0, 0.5),
        ("arm_l", DVec3::X, 5.0, 40.0, 0.0),
        ("forearm_r", DVec3::X, -85.0, 15.0, 0.5),
        ("forearm_l", DVec3::X, -85.0, 15.0, 0.0),
    ];
    let height = |phase| 1.02 - 0.04 * wave(2.0 * phase + 0.25);
    swaying("run", 0.625, &sways, height)
}

/// One breath.
fn idle() -> Clip {
    let sways = [
        ("chest", DVec3::X, 0.0, 2.0, 0.0),
        ("head", DVec3::Y, 0.0, 6.0, 0.1),
        ("arm_r", DVec3::Z, -5.0, 1.5, 0.0),
        ("arm_l", DVec3::Z, 5.0, 1.5, 0.5),
        ("forearm_r", DVec3::X, -12.0, 3.0, 0.0),
        ("forearm_l", DVec3::X, -12.0, 3.0, 0.0),
    ];
    swaying("idle", 3.0, &sways, |_| 1.0)
}

/// Each foot stands still for half a lap, so that root motion shows no sliding.
fn march() -> Clip {
    const LAP: f64 = 1.2;
    let times = key_times(48);
    let height = |time: f64| 0.945 + 0.025 * wave(2.0 * time + 0.25);
    // The angles of thigh, shin and foot that put the ankle where it belongs.
    let leg = |time: f64, landing: f64| {
        let phase = (time - landing).rem_euclid(1.0);
        let (ahead, lift) = match phase - 0.5 {
            ..0.0 => (LAP * (0.25 - phase), 0.0),
            swing => (
                LAP * (swing - 0.25 - wave(2.0 * swing) / TAU),
                0.16 * wave(swing),
            ),
        };
        let down = height(time) - 0.1 - lift;
        let squared = down * down + ahead * ahead;
        let bend = math::atan2((0.81 - squared).sqrt(), squared.sqrt());
        let thigh = -math::atan2(ahead, down) - bend;
        [thigh, 2.0 * bend, -thigh - 2.0 * bend]
    };
    let mut tracks = Vec::new();
    for (side, landing) in [("r", 0.25), ("l", 0.75)] {
        let mut pitch = |bone, angle: &dyn Fn(f64) -> f64| {
            let rotation = |key: usize| math::axis_angle(DVec3::X, angle(times[key]));
            tracks.push(turning(&format!("{bone}_{side}"), &times, rotation));
        };
        for (joint, bone) in ["thigh", "shin", "foot"].into_iter().enumerate() {
            pitch(bone, &|time| leg(time, landing)[joint]);
        }
        pitch("arm", &|time| 0.5 * wave(time - landing + 0.25));
        pitch("forearm", &|time| -0.6 + 0.25 * wave(time - landing + 0.25));
    }
    tracks.push(moving_hips(&times, |time| [0.0, height(time), LAP * time]));
    Clip::new("march", tracks)
}

fn turning(name: &str, times: &[f64], rotation: impl Fn(usize) -> DQuat) -> Track {
    let values = (0..times.len()).flat_map(|key| rotation(key).to_array());
    linear(name, Channel::Rotation, times, values.collect())
}

fn moving_hips(times: &[f64], position: impl Fn(f64) -> [f64; 3]) -> Track {
    let values = times.iter().copied().flat_map(position);
    linear("hips", Channel::Position, times, values.collect())
}

fn linear(name: &str, channel: Channel, times: &[f64], values: Vec<f64>) -> Track {
    let bone = BONES.iter().take_while(|bone| bone.0 != name).count();
    Track::new(bone, channel, Interpolation::Linear, times, values)
}

/// Evenly from 0 to 1 second.
fn key_times(intervals: u8) -> Vec<f64> {
    Vec::from_iter((0..=intervals).map(|key| f64::from(key) / f64::from(intervals)))
}

fn wave(laps: f64) -> f64 {
    math::sin_cos(TAU * laps).0
}
