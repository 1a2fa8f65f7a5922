use towline::glam::{DQuat, DVec2, DVec3};
use towline::math::Rng;
use towline::model::{Bone, Channel, Clip, Interpolation, Mode, Track};
use towline::{BlendClip, EventKind, Marker, Model, NodeId, Play, Pose, RootMotion, Scene};

use crate::rigs::*;

const IDLE: usize = 0;
const WALK: usize = 1;
const RUN: usize = 2;

/// The peg's x is the share of the lap that a gait has done, and its y the seconds of the idle.
/// The idle takes 4 s, the walk 2 s for 3 m and the run 1 s for 6 m.
fn strider() -> Model {
    let line = |bone, seconds, to: [f64; 3]| {
        let values = [[0.0; 3], to].concat();
        Track::new(
            bone,
            Channel::Position,
            Interpolation::Linear,
            [0.0, seconds],
            values,
        )
    };
    let gait = |name, seconds, metres| {
        Clip::new(
            name,
            vec![
                line(0, seconds, [0.0, 0.0, metres]),
                line(1, seconds, [1.0, 0.0, 0.0]),
            ],
        )
    };
    let bones = vec![
        Bone::new(Pose::IDENTITY).with_name("root"),
        Bone::new(Pose::IDENTITY).with_name("peg").with_parent(0),
    ];
    let idle = Clip::new("idle", vec![line(1, 4.0, [0.0, 4.0, 0.0])]);
    Model::new(
        bones,
        vec![idle, gait("walk", 2.0, 3.0), gait("run", 1.0, 6.0)],
    )
    .unwrap()
}

fn gaits() -> Play {
    Play::blend([
        BlendClip::new(IDLE, 0.0).sync(false),
        BlendClip::new(WALK, 2.0),
        BlendClip::new(RUN, 6.0),
    ])
}

fn playing(play: Play) -> (Scene, NodeId) {
    let (mut scene, root) = scene_with(strider());
    scene.play(root, play).unwrap();
    (scene, root)
}

#[track_caller]
fn assert_peg(scene: &Scene, root: NodeId, x: f64, y: f64) {
    let found = scene.local(scene.bones(root)[1]).unwrap().position;
    assert!(found.distance(DVec3::new(x, y, 0.0)) < 1e-9, "{found}");
}

#[test]
fn the_phase_grows_by_the_mean_lap_and_holds_while_only_the_idle_has_weight() {
    let (mut scene, root) = playing(gaits().at(4.0));
    scene.step(0.6).unwrap();
    assert_peg(&scene, root, 0.6 / 1.5, 0.0);
    scene.set_layer_at(root, 0, 99.0).unwrap();
    scene.step(0.7).unwrap();
    assert_peg(&scene, root, 0.1, 0.0);
    scene.set_layer_at(root, 0, -1.0).unwrap();
    scene.step(1.0).unwrap();
    assert_peg(&scene, root, 0.0, 2.3);
    // The idle takes half the weight, and none of the lap.
    scene.set_layer_at(root, 0, 1.0).unwrap();
    scene.set_layer_speed(root, 0, -2.0).unwrap();
    scene.step(0.2).unwrap();
    assert_peg(&scene, root, 0.9 / 2.0, 1.9 / 2.0);
}

#[test]
fn a_blend_goes_on_alike_from_what_layer_gives() {
    let (mut scene, root) = playing(gaits().at(5.0));
    scene.step(0.5).unwrap();
    let now = scene.layer(root, 0).unwrap();
    assert_eq!((now.clip, now.at, now.time), (RUN, 5.0.into(), Some(0.5)));
    let (other, twin) = playing(now);
    assert_peg(&other, twin, 0.4, 0.0);
}

#[test]
fn a_blend_that_does_not_loop_finishes_once_after_one_lap_whatever_the_phases() {
    let clips = [
        BlendClip::new(WALK, 0.0).phase(0.75),
        BlendClip::new(RUN, 4.0),
    ];
    let (mut scene, root) = playing(Play::blend(clips).at(1.0).looped(false));
    let finished = (1..=12).filter(|_| {
        scene.step(0.25).unwrap();
        scene
            .take_events()
            .any(|event| event.kind() == EventKind::ClipFinished)
    });
    assert_eq!(Vec::from_iter(finished), [7]);
    assert_peg(&scene, root, 0.75 * 0.75 + 0.25, 0.0);
}

#[test]
fn only_the_heaviest_clip_or_the_first_of_two_raises_markers() {
    for (at, name) in [(3.9, "walk"), (4.0, "walk"), (4.1, "run")] {
        let (mut scene, root) = playing(gaits().at(at));
        let markers = [Marker::new(WALK, 1.0, "walk"), Marker::new(RUN, 0.5, "run")];
        scene.set_markers(root, markers).unwrap();
        scene.step(3.0).unwrap();
        let events = Vec::from_iter(scene.take_events());
        assert!(events.iter().filter_map(|event| event.name()).eq([name; 2]));
    }
}

#[test]
fn root_motion_is_mixed_by_weight_at_any_step() {
    for steps in [1, 7, 180] {
        let (mut scene, root) = playing(gaits().at(4.0));
        scene
            .set_root_motion(root, RootMotion::new("root"))
            .unwrap();
        (0..steps).for_each(|_| scene.step(3.0 / f64::from(steps)).unwrap());
        // Two laps of 1.5 s, of 4.5 m each.
        assert!((scene.world_position(root).unwrap().z - 9.0).abs() < 1e-9);
    }
}

#[test]
fn a_blend_fades_over_a_lower_layer_as_one_clip_does() {
    let (mut scene, root) = playing(Play::new(IDLE));
    scene
        .play(
            root,
            gaits().at(4.0).layer(1).mode(Mode::Override).fade(1.2),
        )
        .unwrap();
    scene.step(0.3).unwrap();
    assert_peg(&scene, root, 0.2 * 0.25, 0.3 * 0.75);
}

#[test]
fn the_past_has_the_point_of_its_time_and_a_swap_keeps_the_phase() {
    let (mut scene, root) = playing(gaits().at(2.0));
    scene.record_history(root, 5.0).unwrap();
    scene.step(0.5).unwrap();
    scene.set_layer_at(root, 0, 6.0).unwrap();
    scene.step(0.5).unwrap();
    let x = |time| scene.socket_at(root, "peg", time).unwrap().translation.x;
    assert_eq!([x(0.25), x(0.75)], [0.125, 0.5]);
    let (bones, clips) = (strider().bones().to_vec(), strider().clips()[1..].to_vec());
    scene
        .swap_model(root, Model::new(bones, clips).unwrap())
        .unwrap();
    scene.step(0.125).unwrap();
    assert_peg(&scene, root, 0.875, 0.0);
}

#[test]
fn a_bad_blend_is_refused_and_changes_nothing() {
    let (mut scene, root) = playing(Play::new(WALK));
    let before = scene.playback(root);
    let at = |at: f64| BlendClip::new(WALK, at);
    for (clips, cause) in [
        (
            vec![at(0.0), at(1.0), at(-0.0)],
            "clips[0] and clips[2] of the blend are at the same point",
        ),
        (vec![at(0.0), at(f64::NAN)], "a blend's point"),
        (vec![at(0.0), BlendClip::new(9_usize, 1.0)], "no clip 9"),
        (Vec::from_iter((0..33).map(f64::from).map(at)), "at most 32"),
    ] {
        let error = scene.play(root, Play::blend(clips)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let error = scene.set_layer_at(root, 0, 1.0).unwrap_err();
    assert!(error.to_string().contains("plays one clip"), "{error}");
    assert_eq!(scene.playback(root), before);
}

/// Clips that each hold the one bone at their own point, at the square of its distance, and turned at random.
fn scattered(points: &[DVec2], rng: &mut Rng) -> (Scene, NodeId) {
    let held = |channel, values: &[f64]| {
        Track::new(0, channel, Interpolation::Step, [0.0], values.to_vec())
    };
    let clips = points.iter().map(|point| {
        let turn = DQuat::from_xyzw(
            rng.next_f64() - 0.5,
            rng.next_f64() - 0.5,
            rng.next_f64() - 0.5,
            1.0,
        );
        let position = [point.x, point.y, point.length_squared()];
        Clip::new(
            "",
            vec![
                held(Channel::Position, &position),
                held(Channel::Rotation, &turn.to_array()),
            ],
        )
    });
    let model = Model::new(vec![Bone::new(Pose::IDENTITY)], clips.collect());
    let (mut scene, root) = scene_with(model.unwrap());
    let clips = points
        .iter()
        .enumerate()
        .map(|(clip, &at)| BlendClip::new(clip, at));
    scene.play(root, Play::blend(clips)).unwrap();
    (scene, root)
}

/// By trying every triangle and line: the nearest point of the hull, and how high the points lie over
/// it at least when they are lifted to a paraboloid, which the Delaunay triangle attains.
fn nearest_and_lowest(points: &[DVec2], at: DVec2) -> (DVec2, Option<f64>) {
    let (mut nearest, mut lowest) = (points[0], None::<f64>);
    for &a in points {
        for &b in points.iter().filter(|&&b| b != a) {
            let on = a.lerp(
                b,
                ((at - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0),
            );
            nearest = if on.distance(at) < nearest.distance(at) {
                on
            } else {
                nearest
            };
            for &c in points.iter().filter(|&&c| (b - a).perp_dot(c - a) > 1e-4) {
                let [v, w] = [(at - a).perp_dot(c - a), (b - a).perp_dot(at - a)]
                    .map(|area| area / (b - a).perp_dot(c - a));
                let height = (1.0 - v - w) * a.length_squared()
                    + v * b.length_squared()
                    + w * c.length_squared();
                if v >= 0.0 && w >= 0.0 && v + w <= 1.0 {
                    lowest = Some(lowest.map_or(height, |lowest| lowest.min(height)));
                }
            }
        }
    }
    (if lowest.is_some() { at } else { nearest }, lowest)
}

#[test]
fn a_blends_pose_is_continuous_in_at_and_has_the_delaunay_weights() {
    for seed in 0..60 {
        let rng = &mut Rng::new(seed);
        let count = 1 + pick(rng, 9);
        let point = |index: usize| match seed % 4 {
            0 => DVec2::new(rng.next_f64(), rng.next_f64()) * 4.0 - 2.0,
            1 => DVec2::new((index % 3) as f64, (index / 3) as f64) - 1.0,
            2 => DVec2::from_angle(index as f64 * std::f64::consts::TAU / count as f64),
            _ => (DVec2::new(0.1, 0.3) * (index * 4 % 9) as f64)
                .as_vec2()
                .as_dvec2(),
        };
        let points = Vec::from_iter((0..count).map(point));
        let (mut scene, root) = scattered(&points, rng);
        let mut pose = |at: DVec2| {
            scene.set_layer_at(root, 0, at).unwrap();
            scene.local(scene.bones(root)[0]).unwrap()
        };
        // The way passes through the middle of a circle or a cell, where triangles tie.
        let middle = if seed % 4 == 1 {
            DVec2::splat(-0.5)
        } else {
            DVec2::ZERO
        };
        let way = DVec2::from_angle(rng.next_f64() * 7.0);
        for step in -30..30 {
            let mut ends = [step, step + 1].map(|step| middle + way * (f64::from(step) / 10.0));
            let (nearest, lowest) = nearest_and_lowest(&points, ends[0]);
            let position = pose(ends[0]).position;
            assert!(position.truncate().distance(nearest) < 1e-6, "seed {seed}");
            assert!(
                lowest.is_none_or(|lowest| (position.z - lowest).abs() < 1e-6),
                "seed {seed}"
            );
            // Halving toward the larger change closes in on any jump.
            let mut change = |a, b| (pose(a).rotation - pose(b).rotation).length();
            for _ in 0..30 {
                let half = ends[0].midpoint(ends[1]);
                ends[usize::from(change(ends[0], half) > change(half, ends[1]))] = half;
            }
            assert!(
                change(ends[0], ends[1]) < 1e-6,
                "seed {seed} jumps at {}",
                ends[0]
            );
        }
    }
}
