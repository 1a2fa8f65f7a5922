//! Paths to fixed and live targets.

use crate::support::*;

/// A node at the origin, setting out on `path`.
fn traveller(path: Path) -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN).unwrap();
    go(&mut scene, node, path);
    (scene, node)
}

fn completions(scene: &mut Scene) -> usize {
    take_count(scene, EventKind::PathComplete)
}

#[test]
fn arrival_is_exact_on_the_promised_step_however_the_target_moves() -> Outcome {
    for seed in 0..200 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        let [node, target] = [(); 2].map(|()| scene.spawn(dice.pose(20.0)).unwrap());
        let (offset, speed) = (dice.point(3.0), dice.between(5.0, 50.0));
        let goal = |scene: &Scene| scene.world_matrix(target).unwrap().transform_point3(offset);
        let duration = position(&scene, node).distance(goal(&scene)) / speed;
        let path = Path::new(speed).ease(dice.pick(Ease::ALL));
        go(
            &mut scene,
            node,
            path.to(Target::node(target).offset(offset)),
        );
        while scene.time() < duration - 1e-9 {
            assert_eq!(completions(&mut scene), 0, "seed {seed}");
            scene.set_velocity(target, Velocity::new(dice.point(80.0), dice.point(5.0)))?;
            scene.step(dice.between(0.001, 0.2))?;
        }
        assert_at(&scene, node, goal(&scene));
        assert_eq!(
            (completions(&mut scene), scene.active_path(node)),
            (1, None),
            "seed {seed}"
        );
        let landed = position(&scene, node);
        scene.step(0.1)?;
        assert_eq!(
            (completions(&mut scene), position(&scene, node)),
            (0, landed)
        );
    }
    Ok(())
}

#[test]
fn a_lander_attaches_on_its_spot_without_a_jump_and_rides() -> Outcome {
    let surfaces = [
        Surface::plane(3.0, 2.0),
        Surface::cuboid([1.0, 2.0, 3.0]),
        Surface::sphere(2.0),
        Surface::cylinder(2.0, 1.0),
    ];
    for seed in 0..100 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        let [hangar, station] = [(); 2].map(|()| scene.spawn(dice.pose(20.0)).unwrap());
        let node = scene.spawn_child(hangar, ORIGIN)?;
        let surface = dice.pick(&surfaces);
        let spot = surface.random_spot(&mut math::Rng::new(seed));
        scene.set_scale(station, dice.point(0.5) + 1.0)?;
        scene.set_surface(station, surface)?;
        scene.set_velocity(station, Velocity::new(dice.point(3.0), dice.point(1.0)))?;
        let land = Command::Attach {
            node,
            to: station,
            socket: None,
            keep: Keep::World,
        };
        scene.add_handler(node, Handler::new(EventKind::PathComplete, land))?;
        go(
            &mut scene,
            node,
            Path::new(20.0).curve_to(Target::node(station).spot(spot), [dice.point(9.0)]),
        );
        let mut ridden = 0;
        while ridden < 3 {
            let (before, dt) = (position(&scene, node), dice.between(0.005, 0.05));
            scene.step(dt)?;
            assert!(
                position(&scene, node).distance(before) < 70.0 * dt,
                "seed {seed}"
            );
            if scene.active_path(node).is_none() {
                assert_eq!(scene.parent(node), Some(station));
                assert_near(scene.local(node).unwrap().position, surface.point(spot));
                ridden += 1;
            }
        }
    }
    Ok(())
}

#[test]
fn the_mover_is_the_eased_fraction_of_the_way_to_where_the_target_is_now() -> Outcome {
    let mut scene = Scene::new();
    let (node, target) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(10.0, 0.0, 0.0))?);
    go(
        &mut scene,
        node,
        Path::new(5.0).ease(Ease::InQuad).to(target),
    );
    scene.set_position(target, [0.0, 40.0, 0.0])?;
    scene.step(1.0)?;
    assert_at(&scene, node, [0.0, 10.0, 0.0]);
    Ok(())
}

#[test]
fn arc_length_follows_live_waypoints_as_the_legs_change() -> Outcome {
    let mut scene = Scene::new();
    let (node, corner) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(4.0, 0.0, 0.0))?);
    go(
        &mut scene,
        node,
        Path::new(1.0).to(corner).to([8.0, 0.0, 0.0]),
    );
    // The legs become 6 and 10 long, so half-way is 2 along the second.
    scene.set_position(corner, [0.0, 6.0, 0.0])?;
    scene.step(4.0)?;
    assert_at(&scene, node, [1.6, 4.8, 0.0]);
    Ok(())
}

#[test]
fn length_and_fixed_points_are_in_the_parents_frame() -> Outcome {
    let mut scene = Scene::new();
    let frame = scene.spawn(ORIGIN.with_angle(FRAC_PI_2).with_scale([2.0; 3]))?;
    let node = scene.spawn_child(frame, ORIGIN)?;
    let target = scene.spawn(Pose::at(0.0, 8.0, 6.0))?;
    go(
        &mut scene,
        node,
        Path::new(1.0).to([4.0, 0.0, 0.0]).to(target),
    );
    scene.step(4.0)?;
    assert_at(&scene, node, [0.0, 8.0, 0.0]);
    scene.step(3.0)?;
    assert_at(&scene, node, [0.0, 8.0, 6.0]);
    assert_eq!(completions(&mut scene), 1);
    Ok(())
}

#[test]
fn rounding_in_the_clock_does_not_delay_arrival() {
    let (mut scene, node) = traveller(Path::new(1.0).to([1.0, 0.0, 0.0]));
    run(&mut scene, 10, 0.1);
    assert_eq!(
        (completions(&mut scene), position(&scene, node)),
        (1, DVec3::X)
    );
}

#[test]
fn a_path_of_no_length_completes_on_its_first_step() {
    let (mut scene, _) = traveller(Path::new(1.0).to(DVec3::ZERO).face_forward(true));
    assert_eq!(completions(&mut scene), 0);
    run(&mut scene, 1, 0.1);
    assert_eq!(completions(&mut scene), 1);
    assert!(!scene.is_animating());
}

#[test]
fn one_step_passes_many_waypoints_and_repeated_ones() {
    let stairs = (1..=50).fold(Path::new(1.0), |path, stair| {
        let x = f64::from(stair);
        path.to([x, x - 1.0, 0.0]).to([x, x, 0.0]).to([x, x, 0.0])
    });
    let (mut scene, node) = traveller(stairs);
    run(&mut scene, 1, 61.5);
    assert_at(&scene, node, [31.0, 30.5, 0.0]);
}

#[test]
fn curves_of_any_order_are_flown_at_an_even_speed() {
    const PIECES: usize = 4000;
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let mut hull = vec![DVec3::ZERO];
        hull.extend((0..2 + seed % 5).map(|_| dice.point(10.0)));
        let casteljau = |t: f64| {
            let mut points = hull.clone();
            while points.len() > 1 {
                points = points
                    .windows(2)
                    .map(|pair| pair[0].lerp(pair[1], t))
                    .collect();
            }
            points[0]
        };
        let mut marks = vec![(0.0, DVec3::ZERO)];
        for piece in 1..=PIECES {
            let ((along, last), next) = (marks[piece - 1], casteljau(piece as f64 / PIECES as f64));
            marks.push((along + last.distance(next), next));
        }
        let (length, end) = marks[PIECES];
        let (mut scene, node) =
            traveller(Path::new(1.0).curve_to(end, hull[1..hull.len() - 1].to_vec()));
        for &(along, expected) in marks[..PIECES].iter().step_by(97) {
            let dt = along - scene.time();
            run(&mut scene, 1, dt);
            let error = position(&scene, node).distance(expected) / length;
            assert!(error < 2e-3, "seed {seed}: off by {error} of the length");
        }
    }
}

#[test]
fn a_live_control_point_bends_the_curve_in_flight() -> Outcome {
    let mut scene = Scene::new();
    let (node, control) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(5.0, 0.0, 0.0))?);
    go(
        &mut scene,
        node,
        Path::new(5.0).curve_to([10.0, 0.0, 0.0], [control]),
    );
    scene.set_position(control, [5.0, 8.0, 0.0])?;
    scene.step(1.0)?;
    assert!(position(&scene, node).distance(dvec3(5.0, 4.0, 0.0)) < 1e-6);
    Ok(())
}

#[test]
fn easings_that_overshoot_carry_on_past_the_ends() {
    // The back easings are 0.0876975 beyond their ends half-way through.
    for (ease, expected) in [
        (Ease::InBack, [-0.876975, 0.0, 0.0]),
        (Ease::OutBack, [5.0, 5.876975, 0.0]),
    ] {
        let (mut scene, node) = traveller(
            Path::new(10.0)
                .ease(ease)
                .to([5.0, 0.0, 0.0])
                .to([5.0, 5.0, 0.0]),
        );
        run(&mut scene, 1, 0.5);
        assert_at(&scene, node, expected);
    }
}

#[test]
fn a_hold_stays_on_the_live_target_and_delays_completion() -> Outcome {
    let mut scene = Scene::new();
    let (node, target) = (scene.spawn(ORIGIN)?, mover(&mut scene, [0.0, 2.0, 0.0]));
    scene.set_position(target, [4.0, 0.0, 0.0])?;
    go(&mut scene, node, Path::new(4.0).to(target).hold(1.0));
    run(&mut scene, 3, 0.5);
    assert_at(&scene, node, [4.0, 3.0, 0.0]);
    assert_eq!(completions(&mut scene), 0);
    scene.step(0.5)?;
    assert_eq!(completions(&mut scene), 1);
    Ok(())
}

#[test]
fn a_closed_loop_keeps_its_pace_from_lap_to_lap() {
    let lap = Path::new(1.0)
        .to([3.0, 0.0, 0.0])
        .to([3.0, 4.0, 0.0])
        .to(DVec3::ZERO);
    let (mut scene, node) = traveller(lap.looped(true));
    run(&mut scene, 8, 5.0);
    assert_at(&scene, node, [3.0, 1.0, 0.0]);
    run(&mut scene, 1, 12e6 + 1.0);
    assert!(position(&scene, node).distance(dvec3(3.0, 2.0, 0.0)) < 1e-6);
    assert_eq!(scene.active_path(node), Some("go"));
}

#[test]
fn a_loop_of_no_length_does_not_hang() {
    let (mut scene, node) = traveller(Path::new(1.0).to(DVec3::ZERO).looped(true));
    run(&mut scene, 3, 1.0);
    assert_at(&scene, node, DVec3::ZERO);
}

#[test]
fn facing_forward_turns_the_nose_along_each_leg_by_the_scenes_axes() -> Outcome {
    let path = Path::new(1.0)
        .to([-2.0, 0.0, 0.0])
        .to([-2.0, 2.0, 0.0])
        .face_forward(true);
    let (mut scene, node) = traveller(path.clone());
    scene.step(1.0)?;
    assert_turned(&scene, node, DQuat::from_rotation_y(-FRAC_PI_2));
    let (mut scene, node) = traveller(path);
    scene.set_axes(Axes::new(Axis::PosX, Axis::PosZ)?);
    for angle in [PI, FRAC_PI_2, FRAC_PI_2] {
        scene.step(1.5)?;
        assert_turned(&scene, node, DQuat::from_rotation_z(angle));
    }
    Ok(())
}

#[test]
fn a_target_that_dies_is_held_at_its_last_place_and_reported_once() -> Outcome {
    let mut scene = Scene::new();
    let (node, target) = (scene.spawn(ORIGIN)?, mover(&mut scene, [0.0, 2.0, 0.0]));
    scene.set_position(target, [4.0, 0.0, 0.0])?;
    go(&mut scene, node, Path::new(1.0).curve_to(target, [target]));
    scene.step(1.0)?;
    scene.despawn(target)?;
    scene.spawn(Pose::at(99.0, 0.0, 0.0))?;
    run(&mut scene, 4, 1.0);
    assert_at(&scene, node, [4.0, 2.0, 0.0]);
    let lost = scene
        .take_events()
        .filter(|event| event.kind() == EventKind::TargetLost);
    assert_eq!(
        Vec::from_iter(lost.map(|event| (event.node(), event.other()))),
        [(node, Some(target))]
    );
    Ok(())
}

#[test]
fn a_lost_target_stays_put_in_the_world_while_the_movers_parent_moves() -> Outcome {
    let mut scene = Scene::new();
    let carrier = mover(&mut scene, [0.0, 1.0, 0.0]);
    let (node, target) = (
        scene.spawn_child(carrier, ORIGIN)?,
        scene.spawn(Pose::at(4.0, 0.0, 0.0))?,
    );
    go(&mut scene, node, Path::new(1.0).to(target));
    scene.step(1.0)?;
    scene.despawn(target)?;
    run(&mut scene, 3, 1.0);
    assert_at(&scene, node, [4.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn one_path_is_active_at_most_and_it_can_be_paused_or_cancelled() -> Outcome {
    let (mut scene, node) = traveller(Path::new(1.0).to([9.0, 0.0, 0.0]));
    scene.set_path(node, "up", Path::new(1.0).to([1.0, 9.0, 0.0]))?;
    scene.step(1.0)?;
    scene.activate_path(node, "up")?;
    scene.step(1.0)?;
    scene.pause_path(node, true)?;
    scene.step(50.0)?;
    assert_at(&scene, node, [1.0, 1.0, 0.0]);
    scene.pause_path(node, false)?;
    scene.step(1.0)?;
    assert_eq!(scene.active_path(node), Some("up"));
    scene.deactivate_path(node)?;
    scene.step(50.0)?;
    assert_at(&scene, node, [1.0, 2.0, 0.0]);
    assert_eq!(completions(&mut scene), 0);
    Ok(())
}

#[test]
fn attaching_cancels_the_path_and_a_refused_attach_does_not() -> Outcome {
    let (mut scene, node) = traveller(Path::new(1.0).to([9.0, 0.0, 0.0]));
    assert!(scene.attach(node, node, Keep::World).is_err());
    scene.step(1.0)?;
    let carrier = scene.spawn(Pose::at(5.0, 5.0, 5.0))?;
    scene.attach(node, carrier, Keep::World)?;
    scene.step(1.0)?;
    assert_at(&scene, node, DVec3::X);
    assert_eq!(scene.active_path(node), None);
    Ok(())
}

#[test]
fn a_mover_whose_parent_dies_does_not_jump() -> Outcome {
    let mut scene = Scene::new();
    let carrier = scene.spawn(Pose::at(100.0, 0.0, 0.0))?;
    let node = scene.spawn(ORIGIN)?;
    scene.attach(node, carrier, Keep::Local)?;
    go(&mut scene, node, Path::new(1.0).to([0.0, 9.0, 0.0]));
    scene.step(1.0)?;
    scene.despawn(carrier)?;
    scene.step(0.1)?;
    assert!(position(&scene, node).distance(dvec3(100.0, 1.0, 0.0)) < 0.11);
    Ok(())
}

#[test]
fn bad_paths_are_clear_errors_and_leave_the_active_one_flying() -> Outcome {
    let (mut scene, node) = traveller(Path::new(1.0).to([9.0, 0.0, 0.0]));
    assert_eq!(
        scene.set_path(node, "go", Path::new(1.0)),
        Err(Error::EmptyPath)
    );
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_invalid(scene.set_path(node, "go", Path::new(bad).to(DVec3::X)));
    }
    assert_invalid(scene.set_path(node, "go", Path::new(1.0).to(DVec3::NAN)));
    assert_invalid(scene.set_path(node, "go", Path::new(1.0).to(DVec3::X).hold(-1.0)));
    let unknown = scene.activate_path(node, "goo");
    assert!(matches!(unknown, Err(Error::UnknownPath { nearest: Some(name), .. }) if name == "go"));
    let bare = scene.spawn(ORIGIN)?;
    scene.set_path(
        node,
        "land",
        Path::new(1.0).to(Target::node(bare).spot(Spot::default())),
    )?;
    assert_eq!(
        scene.activate_path(node, "land"),
        Err(Error::NoSurface(bare))
    );
    scene.step(2.0)?;
    assert_at(&scene, node, [2.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_path_waits_for_its_socket_and_then_tracks_it() -> Outcome {
    let mut scene = Scene::new();
    let (node, body) = (scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?);
    go(
        &mut scene,
        node,
        Path::new(1.0).to(Target::socket(body, "hand")),
    );
    run(&mut scene, 5, 1.0);
    assert_at(&scene, node, DVec3::ZERO);
    let hand = scene.spawn_child(body, Pose::at(0.0, 2.0, 0.0))?;
    scene.set_name(hand, "hand")?;
    scene.step(1.0)?;
    scene.set_position(body, [7.0, 0.0, 0.0])?;
    run(&mut scene, 2, 1.0);
    assert_at(&scene, node, [7.0, 2.0, 0.0]);
    assert_eq!(completions(&mut scene), 1);
    Ok(())
}
