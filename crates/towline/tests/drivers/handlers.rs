//! Commands that events set off.

use crate::support::*;

/// A node whose path ends at (1, 0, 0) after one second.
fn arriving() -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN).unwrap();
    go(&mut scene, node, Path::new(1.0).to(DVec3::X));
    (scene, node)
}

fn on_arrival(scene: &mut Scene, node: NodeId, command: Command) -> Outcome {
    scene.add_handler(node, Handler::new(EventKind::PathComplete, command))
}

fn tags_of_step(scene: &mut Scene, dt: f64) -> Vec<u64> {
    let mut tags = Vec::new();
    scene
        .step_with(dt, |_, event| tags.extend(event.tag()))
        .unwrap();
    tags
}

#[test]
fn handlers_run_in_the_step_in_the_order_added_and_obey_their_filters() -> Outcome {
    let (mut scene, node) = arriving();
    let [dock, other] = [(); 2].map(|()| scene.spawn(ORIGIN).unwrap());
    let call = |kind, tag| Handler::new(kind, Command::Callback { node, tag });
    for handler in [
        call(EventKind::PathComplete, 9),
        call(EventKind::PathComplete, 0).for_path("elsewhere"),
        call(EventKind::PathComplete, 4).for_path("go"),
        call(EventKind::Attached, 0).for_other(other),
        call(EventKind::Attached, 5).for_other(dock),
        call(EventKind::Detached, 6),
    ] {
        scene.add_handler(node, handler)?;
    }
    on_arrival(
        &mut scene,
        node,
        Command::Attach {
            node,
            to: dock,
            socket: None,
            keep: Keep::World,
        },
    )?;
    assert_eq!(tags_of_step(&mut scene, 0.5), [0; 0]);
    assert_eq!(tags_of_step(&mut scene, 0.5), [9, 4, 5]);
    scene.detach(node, Keep::World)?;
    // Taking the events must not rob the handlers of them.
    scene.take_events().count();
    assert_eq!(tags_of_step(&mut scene, 0.5), [6]);
    Ok(())
}

#[test]
fn a_path_or_tween_that_a_handler_starts_moves_from_the_next_step() -> Outcome {
    let (mut scene, node) = arriving();
    scene.set_path(node, "up", Path::new(1.0).to([1.0, 9.0, 0.0]))?;
    on_arrival(
        &mut scene,
        node,
        Command::ActivatePath {
            node,
            path: "up".into(),
        },
    )?;
    let tween = Tween::scale_to([5.0; 3], 4.0);
    scene.add_handler(
        node,
        Handler::new(EventKind::PathActivated, Command::Tween { node, tween }).for_path("up"),
    )?;
    scene.step(1.5)?;
    assert_eq!(scene.local(node), Some(Pose::at(1.0, 0.0, 0.0)));
    scene.step(1.0)?;
    assert_eq!(
        scene.local(node),
        Some(Pose::at(1.0, 1.0, 0.0).with_scale([2.0; 3]))
    );
    Ok(())
}

#[test]
fn followers_are_placed_again_after_a_handler_and_history_has_the_final_pose() -> Outcome {
    let (mut scene, node) = arriving();
    let to = dvec3(0.0, 8.0, 0.0);
    on_arrival(&mut scene, node, Command::SetPosition { node, to })?;
    scene.set_leader(node, Trail::by_time(0.25))?;
    let wagon = car(&mut scene, ORIGIN, node, 0);
    let flame = follower(&mut scene, ORIGIN, Follow::new(wagon).snap_position(true));
    scene.record_history(flame, 5.0)?;
    scene.step(1.0)?;
    assert_at(&scene, flame, [0.0, 6.0, 0.0]);
    assert_near(scene.pose_at(node, 1.0).unwrap().position, to);
    assert_near(scene.pose_at(flame, 1.0).unwrap().position, [0.0, 6.0, 0.0]);
    Ok(())
}

#[test]
fn placing_again_spends_the_steps_time_only_once() -> Outcome {
    let (mut scene, node) = arriving();
    let target = mover(&mut scene, [3.0, 0.0, 0.0]);
    let snap = Follow::new(target).snap_position(true);
    let follows = [
        Follow::new(target).inherit_velocity(true),
        snap.clone().half_life(1.0),
        snap.max_speed(2.0),
    ];
    let nodes = follows.map(|follow| follower(&mut scene, ORIGIN, follow));
    let missile = scene.spawn(Pose::at(0.0, 0.0, 4.0))?;
    go(&mut scene, missile, Path::new(1.0).to(target));
    // The same end by other means: the host puts the target there before followers are placed.
    let mut direct = scene.clone();
    let to = dvec3(0.0, 8.0, 0.0);
    direct.begin_step(1.0)?;
    direct.set_position(target, to)?;
    direct.place_followers();
    direct.finish_step()?;
    on_arrival(&mut scene, node, Command::SetPosition { node: target, to })?;
    scene.step(1.0)?;
    assert_at(&scene, nodes[0], [3.0, 0.0, 0.0]);
    assert_at(&scene, nodes[2], [0.0, 2.0, 0.0]);
    assert_at(&scene, missile, [0.0, 2.0, 3.0]);
    assert_at(&scene, nodes[1], position(&direct, nodes[1]));
    Ok(())
}

#[test]
fn a_handler_that_moves_nothing_changes_no_pose() -> Outcome {
    for seed in 0..20 {
        let (mut plain, nodes) = crate::world::busy_scene(seed);
        let ticker = plain.spawn(ORIGIN)?;
        go(&mut plain, ticker, Path::new(1.0).to(DVec3::ZERO));
        let mut busy = plain.clone();
        on_arrival(
            &mut busy,
            ticker,
            Command::SetPosition {
                node: ticker,
                to: DVec3::X,
            },
        )?;
        on_arrival(
            &mut busy,
            ticker,
            Command::ActivatePath {
                node: ticker,
                path: "go".into(),
            },
        )?;
        run(&mut plain, 12, 1.0);
        run(&mut busy, 12, 1.0);
        for &node in &nodes {
            assert_at(&busy, node, position(&plain, node));
        }
    }
    Ok(())
}

#[test]
fn a_handlers_teleport_carries_a_damped_follower_and_breaks_the_track() -> Outcome {
    let (mut scene, node) = arriving();
    let camera = follower(
        &mut scene,
        ORIGIN,
        Follow::new(node).snap_position(true).half_life(1.0),
    );
    scene.record_history(node, 5.0)?;
    let mut plain = scene.clone();
    on_arrival(
        &mut scene,
        node,
        Command::Teleport {
            node,
            to: dvec3(1.0, 500.0, 0.0),
        },
    )?;
    for _ in 0..2 {
        scene.step(1.0)?;
        plain.step(1.0)?;
        assert_at(
            &scene,
            camera,
            position(&plain, camera) + dvec3(0.0, 500.0, 0.0),
        );
    }
    assert_near(scene.pose_at(node, 0.5).unwrap().position, [0.5, 0.0, 0.0]);
    assert_near(
        scene.pose_at(node, 1.5).unwrap().position,
        [1.0, 500.0, 0.0],
    );
    Ok(())
}

#[test]
fn a_callback_may_edit_the_scene_but_not_step_or_restore_it() -> Outcome {
    let (mut scene, node) = arriving();
    let flame = follower(&mut scene, ORIGIN, Follow::new(node).snap_position(true));
    on_arrival(&mut scene, node, Command::Callback { node, tag: 1 })?;
    let snapshot = scene.snapshot();
    scene.step_with(1.0, |scene, event| {
        assert_eq!(scene.step(0.1), Err(Error::InsideCallback));
        assert_eq!(scene.begin_step(0.1), Err(Error::InsideCallback));
        assert_eq!(scene.finish_step(), Err(Error::InsideCallback));
        assert_eq!(scene.restore(&snapshot), Err(Error::InsideCallback));
        scene.set_position(event.node(), [7.0, 0.0, 0.0]).unwrap();
    })?;
    assert_at(&scene, flame, [7.0, 0.0, 0.0]);
    scene.step(0.1)
}

#[test]
fn a_refused_command_is_an_event_and_the_rest_still_run() -> Outcome {
    let (mut scene, node) = arriving();
    on_arrival(
        &mut scene,
        node,
        Command::Attach {
            node,
            to: node,
            socket: None,
            keep: Keep::World,
        },
    )?;
    on_arrival(&mut scene, node, Command::Despawn { node })?;
    scene.step(1.0)?;
    let kinds = Vec::from_iter(scene.take_events().map(|event| event.kind()));
    use EventKind::*;
    assert_eq!(kinds, [PathActivated, PathComplete, Refused, Despawned]);
    Ok(())
}

#[test]
fn handlers_that_trigger_each_other_for_ever_stop_with_an_error() -> Outcome {
    // With several handlers for each event, the work doubles in every round.
    for copies in [1, 2, 50] {
        let (mut scene, node) = arriving();
        let again = Command::ActivatePath {
            node,
            path: "go".into(),
        };
        for _ in 0..copies {
            scene.add_handler(node, Handler::new(EventKind::PathActivated, again.clone()))?;
        }
        scene.activate_path(node, "go")?;
        assert!(matches!(scene.step(0.1), Err(Error::HandlerLoop { .. })));
        scene.clear_handlers(node)?;
        run(&mut scene, 2, 1.0);
        assert_at(&scene, node, DVec3::X);
    }
    Ok(())
}

#[test]
fn a_great_many_handlers_in_one_step_are_not_a_loop() -> Outcome {
    let mut scene = Scene::new();
    for _ in 0..30_000 {
        let node = scene.spawn(ORIGIN)?;
        go(&mut scene, node, Path::new(1.0).to(DVec3::X));
        on_arrival(&mut scene, node, Command::Despawn { node })?;
    }
    scene.step(1.0)?;
    assert_eq!(scene.len(), 0);
    Ok(())
}

#[test]
fn a_lander_is_on_its_spot_even_if_a_handler_moves_the_pad_in_the_same_step() -> Outcome {
    let (mut scene, trigger) = arriving();
    let (pad, node) = (scene.spawn(Pose::at(0.0, 1.0, 0.0))?, scene.spawn(ORIGIN)?);
    on_arrival(
        &mut scene,
        trigger,
        Command::SetPosition {
            node: pad,
            to: dvec3(0.0, 5.0, 0.0),
        },
    )?;
    go(&mut scene, node, Path::new(1.0).to(pad));
    on_arrival(
        &mut scene,
        node,
        Command::Attach {
            node,
            to: pad,
            socket: None,
            keep: Keep::World,
        },
    )?;
    scene.step(1.0)?;
    assert_at(&scene, node, [0.0, 5.0, 0.0]);
    Ok(())
}

#[test]
fn a_mover_stays_where_it_arrived_when_its_own_handler_moves_the_target() -> Outcome {
    let mut scene = Scene::new();
    let (node, pickup) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(1.0, 0.0, 0.0))?);
    go(&mut scene, node, Path::new(1.0).to(pickup));
    on_arrival(
        &mut scene,
        node,
        Command::Teleport {
            node: pickup,
            to: dvec3(1.0, 9.0, 0.0),
        },
    )?;
    on_arrival(
        &mut scene,
        node,
        Command::ActivatePath {
            node,
            path: "go".into(),
        },
    )?;
    for y in [0.0, 1.0] {
        scene.step(1.0)?;
        assert_at(&scene, node, [1.0, y, 0.0]);
    }
    Ok(())
}

#[test]
fn a_damped_follower_of_a_car_jumps_once_when_a_handler_has_it_placed_again() -> Outcome {
    for tick in 0..6 {
        let mut scene = Scene::new();
        let leader = mover(&mut scene, DVec3::X);
        scene.set_leader(leader, Trail::by_time(2.5))?;
        let wagon = car(&mut scene, ORIGIN, leader, 0);
        let camera = follower(
            &mut scene,
            ORIGIN,
            Follow::new(wagon).snap_position(true).half_life(1.0),
        );
        let timer = scene.spawn(ORIGIN)?;
        go(
            &mut scene,
            timer,
            Path::new(1.0).to(DVec3::ZERO).hold(f64::from(tick + 4)),
        );
        on_arrival(
            &mut scene,
            timer,
            Command::Callback {
                node: leader,
                tag: 0,
            },
        )?;
        run(&mut scene, 3, 1.0);
        scene.teleport(leader, [3.0, 500.0, 0.0])?;
        for _ in 0..7 {
            scene.step_with(1.0, |scene, _| scene.set_angle(leader, 1.0).unwrap())?;
            assert!((position(&scene, camera).y - position(&scene, wagon).y).abs() < 1e-9);
        }
        assert_eq!(position(&scene, wagon).y, 500.0);
    }
    Ok(())
}
