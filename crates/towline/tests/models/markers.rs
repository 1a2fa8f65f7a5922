use towline::math::Rng;
use towline::{ClipSample, Command, EventKind, Handler, Marker, NodeId, Play, Scene, Warning};

use crate::rigs::*;

fn marked(times: &[f64], play: Play) -> (Scene, NodeId) {
    let (mut scene, root) = scene_with(crane());
    scene
        .set_markers(
            root,
            times
                .iter()
                .map(|&time| Marker::new(SLIDE, time, time.to_string())),
        )
        .unwrap();
    scene.play(root, play).unwrap();
    (scene, root)
}

fn heard(scene: &mut Scene, dt: f64) -> Vec<String> {
    scene.step(dt).unwrap();
    scene
        .take_events()
        .filter_map(|event| Some(event.name()?.to_owned()))
        .collect()
}

/// The model is a playhead on an endless tape, in whole 256ths of a second.
#[test]
fn each_marker_is_raised_once_for_each_crossing_under_any_steps_speeds_reversals_and_rollbacks() {
    const LAP: i64 = 512;
    for seed in 0..200 {
        let rng = &mut Rng::new(seed);
        let mut places = Vec::from_iter((0..=LAP).step_by(64).filter(|_| pick(rng, 2) == 0));
        places.sort_by_key(|&place| place != LAP);
        let seconds = |place: i64| place as f64 / 256.0;
        let (mut head, mut quarters) = (64 * pick(rng, 8) as i64, 4);
        let (mut scene, root) = marked(
            &Vec::from_iter(places.iter().map(|&place| seconds(place))),
            Play::new(SLIDE).time(seconds(head)),
        );
        // Whether it was started from its beginning, and has not moved yet.
        let mut is_opening = head == 0;
        let mut kept = (scene.snapshot(), head, quarters, is_opening);
        for _ in 0..100 {
            match pick(rng, 10) {
                0 | 1 => {
                    quarters = pick(rng, 25) as i64 - 12;
                    scene
                        .set_layer_speed(root, 0, quarters as f64 / 4.0)
                        .unwrap();
                }
                2 => kept = (scene.snapshot(), head, quarters, is_opening),
                3 => {
                    scene.restore(&kept.0).unwrap();
                    (_, head, quarters, is_opening) = kept;
                }
                4 => {
                    head = 32 * pick(rng, 16) as i64;
                    // For a clip that is under way it is a seek.
                    is_opening = head == 0 && (quarters == 0 || quarters > 0 && is_opening);
                    scene
                        .play(
                            root,
                            Play::new(SLIDE)
                                .time(seconds(head))
                                .speed(quarters as f64 / 4.0),
                        )
                        .unwrap();
                }
                _ => {}
            }
            let sixty_fourths = [0, 1, 3, 16, 64, 300][pick(rng, 6)];
            let mut expected = Vec::new();
            if sixty_fourths * quarters != 0 && std::mem::take(&mut is_opening) {
                let start = if quarters < 0 { LAP } else { 0 };
                expected.extend(places.contains(&start).then(|| seconds(start).to_string()));
            }
            for _ in 0..sixty_fourths * quarters.abs() {
                head += quarters.signum();
                let mut here =
                    Vec::from_iter(places.iter().filter(|&place| (place - head) % LAP == 0));
                if quarters < 0 {
                    here.reverse();
                }
                expected.extend(here.into_iter().map(|&place| seconds(place).to_string()));
            }
            assert_eq!(
                heard(&mut scene, sixty_fourths as f64 / 64.0),
                expected,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn steps_that_do_not_add_up_exactly_still_reach_a_marker_on_time() {
    for rate in [10, 30, 60, 144] {
        let (mut scene, _) = marked(&[0.0, 0.5], Play::new(SLIDE));
        let ticks =
            (1..=100 * rate).filter(|_| !heard(&mut scene, 1.0 / f64::from(rate)).is_empty());
        let laps = (0..50).flat_map(|lap| [rate * 2 * lap + rate / 2, rate * 2 * (lap + 1)]);
        assert!(ticks.eq([1].into_iter().chain(laps)));
    }
}

#[test]
fn a_clip_that_does_not_loop_raises_its_markers_and_then_finishes_once() {
    let once = || Play::new(SLIDE).looped(false);
    for (play, first, second) in [
        (once(), "0 1", "2 slide"),
        (once().speed(-1.0), "2 1", "0 slide"),
        (once().time(1.0), "2 slide", ""),
    ] {
        let (mut scene, _) = marked(&[0.0, 1.0, 2.0], play);
        assert_eq!(
            [(); 3].map(|()| heard(&mut scene, 1.25).join(" ")),
            [first, second, ""]
        );
    }
}

#[test]
fn layers_are_heard_in_the_order_of_time_and_a_replaced_clip_does_not_finish() {
    let (mut scene, root) = marked(&[0.5, 1.5], Play::new(SLIDE).looped(false));
    scene
        .play(root, Play::new(LIFT).layer(1).speed(2.0).looped(false))
        .unwrap();
    assert_eq!(heard(&mut scene, 1.75), ["0.5", "lift", "1.5"]);
    scene.play(root, Play::new(TURN).fade(1.0)).unwrap();
    assert!(heard(&mut scene, 5.0).is_empty());
}

#[test]
fn a_pause_and_the_hosts_own_times_raise_nothing() {
    let (mut scene, root) = marked(&[1.0], Play::new(SLIDE));
    scene.pause_clips(root, true).unwrap();
    assert!(heard(&mut scene, 9.0).is_empty());
    scene.pause_clips(root, false).unwrap();
    assert_eq!(heard(&mut scene, 1.0), ["1"]);
    for time in [0.5, 1.0, 2.0] {
        scene
            .set_clip_samples(root, &[ClipSample::new(SLIDE, time)])
            .unwrap();
        assert!(heard(&mut scene, 1.0).is_empty());
    }
}

#[test]
fn handlers_wait_for_a_name_and_chain_clips() {
    let (mut scene, node) = marked(&[1.0], Play::new(SLIDE).looped(false));
    let then = |clip| Command::Play {
        node,
        play: Box::new(Play::new(clip).looped(false)),
    };
    for (name, clip) in [("slide", LIFT), ("lift", SLIDE)] {
        scene
            .add_handler(
                node,
                Handler::new(EventKind::ClipFinished, then(clip)).for_name(name),
            )
            .unwrap();
    }
    assert_eq!(
        [(); 4].map(|()| heard(&mut scene, 2.0).join(" ")),
        ["1 slide", "lift", "1 slide", "lift"]
    );
}

#[test]
fn a_huge_step_ends_with_a_warning_and_a_bad_marker_changes_nothing() {
    let (mut scene, node) = marked(&[1.0], Play::new(SLIDE).speed(1e15));
    for bad in [
        Marker::new(3, 0.0, ""),
        Marker::new(0, 2.1, ""),
        Marker::new(0, f64::NAN, ""),
    ] {
        assert!(
            scene
                .set_markers(node, [Marker::new(0, 0.0, "good"), bad])
                .is_err()
        );
    }
    assert_eq!(heard(&mut scene, 1.0), vec!["1"; Marker::STEP_LIMIT]);
    assert!(scene.take_warnings().eq([Warning::MarkersSkipped { node }]));
}

#[test]
fn a_marker_needs_weight_at_the_end_of_the_step_and_tells_its_clip_layer_and_weight() {
    let play = Play::new(SLIDE)
        .layer(3)
        .weight(0.5)
        .fade(1.0)
        .looped(false);
    let (mut scene, root) = marked(&[0.25, 0.75], play);
    scene.step(0.5).unwrap();
    let clips = scene.take_events().filter_map(|event| event.clip());
    assert!(
        clips
            .map(|clip| (clip.clip, clip.layer, clip.weight))
            .eq([(SLIDE, 3, 0.25)])
    );
    scene.set_layer_weight(root, 3, 0.0).unwrap();
    scene.step(9.0).unwrap();
    assert!(
        scene
            .take_events()
            .map(|event| event.kind())
            .eq([EventKind::ClipFinished])
    );
}
