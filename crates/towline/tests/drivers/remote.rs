use crate::support::*;

/// A node that is played a second late.
fn remote(scene: &mut Scene) -> NodeId {
    let node = scene.spawn(ORIGIN).unwrap();
    scene.set_remote(node, Remote::new().delay(1.0)).unwrap();
    node
}

fn add(scene: &mut Scene, node: NodeId, samples: impl IntoIterator<Item = Sample>) -> Outcome {
    samples
        .into_iter()
        .try_for_each(|sample| scene.add_sample(node, &sample))
}

fn at_x(time: f64, x: f64) -> Sample {
    Sample::new(time, [x, 0.0, 0.0])
}

#[test]
fn samples_play_the_same_in_any_order_and_given_twice() -> Outcome {
    let mut dice = Dice::new(3);
    let mut scene = Scene::new();
    let node = remote(&mut scene);
    let turn = |angle| DQuat::from_rotation_y(angle);
    let sample = |second: u32| {
        at_x(second.into(), (second * second).into()).rotation(turn(second as f64 * 0.2))
    };
    let mut samples: Vec<_> = (0..10).chain(0..10).map(sample).collect();
    dice.0.shuffle(&mut samples);
    add(&mut scene, node, samples)?;
    scene.step(3.25)?;
    // A quarter of the way from 4 to 9.
    assert_at(&scene, node, [5.25, 0.0, 0.0]);
    assert_turned(&scene, node, turn(0.45));
    scene.step(50.0)?;
    assert_at(&scene, node, [81.0, 0.0, 0.0]);
    assert_eq!(scene.samples(node).count(), 2);
    scene.set_remote(node, Remote::new().extrapolation(0.5))?;
    scene.place_followers();
    assert_at(&scene, node, [89.5, 0.0, 0.0]);
    Ok(())
}

#[test]
fn passenger_stays_on_a_turning_truck_and_boards_it_without_a_streak() -> Outcome {
    let (mut server, mut client) = (Scene::new(), Scene::new());
    let (truck, rider) = (
        server.spawn(ORIGIN)?,
        server.spawn(Pose::at(3.0, 0.0, 0.0))?,
    );
    server.set_velocity(truck, Velocity::new([3.0, 0.0, 0.0], [0.0, 1.0, 0.0]))?;
    let seat = server.spawn_child(truck, Pose::at(0.0, 1.0, 2.0))?;
    server.set_name(seat, "seat")?;
    // The passenger comes first, so that only the order of jobs can put the truck before him.
    let (passenger, copy) = (remote(&mut client), remote(&mut client));
    let own_seat = client.spawn_child(copy, Pose::at(0.0, 1.0, 2.0))?;
    client.set_name(own_seat, "seat")?;
    let mut last = dvec3(3.0, 0.0, 0.0);
    for tick in 0..400 {
        if tick == 100 {
            server.attach_to_socket(rider, truck, "seat", Keep::At(DVec3::ZERO))?;
        }
        // The two are sampled at different moments.
        if tick % 30 == 0 {
            client.add_sample(copy, &server.sample(truck).unwrap())?;
        }
        if tick % 40 == 0 {
            let sample = server.sample(rider).unwrap();
            client.add_sample(passenger, &sample.clone().on(sample.frame.map(|_| copy)))?;
        }
        server.step(0.01)?;
        client.step(0.01)?;
        let now = position(&client, passenger);
        assert!(
            now.distance(last) < 0.15 && (tick == 0 || !client.jumped(passenger)),
            "{tick}"
        );
        if tick >= 220 {
            assert_eq!(now, position(&client, own_seat), "{tick}");
        }
        last = now;
    }
    Ok(())
}

#[test]
fn jump_is_a_cut_even_if_its_own_sample_is_lost() -> Outcome {
    let mut scene = Scene::new();
    let (node, passenger) = (remote(&mut scene), remote(&mut scene));
    let trailing = Follow::new(node).snap_position(true).half_life(0.5);
    let camera = follower(&mut scene, ORIGIN, trailing);
    let after = [at_x(3.0, 100.0), at_x(9.0, 100.0)].map(|sample| sample.jumps(1));
    add(
        &mut scene,
        node,
        [at_x(0.0, 0.0), at_x(1.0, 0.0)].into_iter().chain(after),
    )?;
    scene.add_sample(passenger, &at_x(0.0, 1.0).on(node))?;
    for tick in 1..=12 {
        scene.step(0.5)?;
        let x = if tick < 8 { 0.0 } else { 100.0 };
        assert_at(&scene, node, [x, 0.0, 0.0]);
        assert_at(&scene, camera, [x, 0.0, 0.0]);
        assert_at(&scene, passenger, [x + 1.0, 0.0, 0.0]);
        assert_eq!(
            [node, camera].map(|node| scene.jumped(node)),
            [tick == 8; 2],
            "{tick}"
        );
        // Its first sample moves it, and that is a cut too.
        assert_eq!(scene.jumped(passenger), tick == 8 || tick == 1, "{tick}");
    }
    Ok(())
}

#[test]
fn node_plays_on_when_a_frame_dies_or_has_not_come() -> Outcome {
    let mut scene = Scene::new();
    let (node, truck) = (remote(&mut scene), scene.spawn(Pose::at(10.0, 0.0, 0.0))?);
    add(
        &mut scene,
        node,
        [at_x(0.0, 1.0).on(truck).socket("seat"), at_x(4.0, 2.0)],
    )?;
    scene.step(2.0)?;
    assert_at(&scene, node, [2.0, 0.0, 0.0]);
    let seat = scene.spawn_child(truck, Pose::at(3.0, 0.0, 0.0))?;
    scene.set_name(seat, "seat")?;
    scene.step(1.0)?;
    assert_at(&scene, node, [8.0, 0.0, 0.0]);
    scene.despawn(seat)?;
    scene.step(1.0)?;
    assert_at(&scene, node, [2.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn bad_sample_changes_nothing_and_a_flood_is_bounded() -> Outcome {
    let mut scene = Scene::new();
    let (node, plain) = (remote(&mut scene), scene.spawn(ORIGIN)?);
    let before = scene.state_digest();
    let unturnable = at_x(0.0, 0.0).rotation(DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0));
    for bad in [at_x(f64::NAN, 0.0), at_x(0.0, f64::INFINITY), unturnable] {
        assert_invalid(scene.add_sample(node, &bad));
    }
    assert_eq!(
        scene.add_sample(plain, &at_x(0.0, 0.0)),
        Err(Error::NotRemote(plain))
    );
    assert_eq!(scene.state_digest(), before);
    add(
        &mut scene,
        node,
        (0..1000).map(|second| at_x(second.into(), 0.0)),
    )?;
    assert_eq!(scene.samples(node).next().unwrap().time, 744.0);
    Ok(())
}
