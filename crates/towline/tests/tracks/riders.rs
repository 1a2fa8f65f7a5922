use crate::support::*;

/// Ten units along X, and then ten along Z.
fn corner(on: fn(OnRail) -> OnRail) -> (Scene, NodeId, NodeId) {
    let mut scene = Scene::new();
    let [cart, track] = [(); 2].map(|()| scene.spawn(ORIGIN).unwrap());
    let points = [
        [0.0, 0.0, 0.0],
        [10.0, 0.0, 0.0],
        [10.0, 0.0, 0.0],
        [10.0, 0.0, 10.0],
    ];
    scene
        .set_rail(track, Rail::new(points, RailCurve::Straight).unwrap())
        .unwrap();
    scene.set_on_rail(cart, on(OnRail::new(track))).unwrap();
    (scene, track, cart)
}

fn rider(scene: &mut Scene, on: OnRail) -> NodeId {
    let node = scene.spawn(ORIGIN).unwrap();
    scene.set_on_rail(node, on).unwrap();
    node
}

/// The model walks whole units, one at a time.
#[test]
fn no_time_is_lost_and_each_end_is_heard_once_at_any_step() -> Outcome {
    for seed in 0..300 {
        let dice = &mut Dice::new(seed);
        let ends = dice.pick(&[RailEnds::Stop, RailEnds::Loop, RailEnds::Bounce]);
        let (mut scene, track, cart) = corner(|on| on);
        let (mut at, mut speed) = (dice.0.i32(1..20), dice.pick(&[-10_i32, 10, 30]));
        scene.set_on_rail(
            cart,
            OnRail::new(track)
                .ends(ends)
                .distance(at.into())
                .speed(speed.into()),
        )?;
        for _ in 0..40 {
            if dice.0.u8(..5) == 0 && (at % 20 != 0 || ends == RailEnds::Stop) {
                speed = dice.pick(&[-20, -10, 0, 10, 30]);
                scene.set_rail_speed(cart, speed.into())?;
            }
            let (tenths, mut arrivals) = (dice.pick(&[1, 1, 3, 50]), 0);
            for _ in 0..tenths * speed.abs() / 10 {
                let (end, before) = (if speed > 0 { 20 } else { 0 }, at);
                at = (at + speed.signum()).clamp(0, 20);
                if at == end && before != end {
                    arrivals += 1;
                    match ends {
                        RailEnds::Loop => at = 20 - end,
                        RailEnds::Bounce => speed = -speed,
                        _ => {}
                    }
                }
            }
            run(&mut scene, 7, f64::from(tenths) / 70.0);
            assert_at(
                &scene,
                cart,
                [f64::from(at.min(10)), 0.0, f64::from((at - 10).max(0))],
            );
            assert_eq!(
                take_count(&mut scene, EventKind::RailEnd),
                arrivals,
                "seed {seed}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_train_reverses_as_one_with_its_noses_forward_whatever_order_it_was_made_in() -> Outcome {
    let (mut scene, track, last) = corner(|on| on);
    let [wagon, engine] = [(); 2].map(|()| scene.spawn(ORIGIN).unwrap());
    scene.set_on_rail(last, OnRail::new(track).behind(wagon, 3.0))?;
    scene.set_on_rail(wagon, OnRail::new(track).behind(engine, 3.0).wheelbase(4.0))?;
    scene.set_on_rail(engine, OnRail::new(track).distance(8.0).speed(8.0))?;
    scene.step(1.0)?;
    scene.set_rail_speed(engine, -3.0)?;
    scene.step(1.0)?;
    for (node, at, heading) in [
        (engine, [10.0, 0.0, 3.0], DVec3::Z),
        (wagon, [9.0, 0.0, 1.0], dvec3(1.0, 0.0, 1.0)),
        (last, [7.0, 0.0, 0.0], DVec3::X),
    ] {
        assert_at(&scene, node, at);
        assert_near(nose(&scene, node), heading.normalize());
    }

    let members = vec![engine, last, wagon];
    assert_eq!(
        scene.set_on_rail(engine, OnRail::new(track).behind(last, 1.0)),
        Err(Error::Cycle { members })
    );
    assert_eq!(
        scene.set_on_rail(last, OnRail::new(engine).behind(wagon, 1.0)),
        Err(Error::OtherRail {
            node: last,
            leader: wagon
        })
    );
    assert_eq!(
        scene.set_rail_speed(track, 1.0),
        Err(Error::NotOnRail(track))
    );
    scene.despawn(engine)?;
    scene.step(1.0)?;
    assert_at(&scene, last, [7.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn each_of_a_looping_train_jumps_in_the_step_in_which_it_wraps_and_its_camera_cuts() -> Outcome {
    let (mut scene, track, engine) = corner(|on| on.distance(18.5).speed(1.0).ends(RailEnds::Loop));
    let wagon = rider(&mut scene, OnRail::new(track).behind(engine, 2.0));
    scene.place_followers();
    let camera = scene.spawn(ORIGIN)?;
    scene.set_boom(camera, Boom::new(wagon).half_life(0.5))?;
    for step in 1..=6 {
        scene.step(1.0)?;
        assert_eq!(
            [engine, wagon, camera].map(|node| scene.jumped(node)),
            [step == 2, step == 4, step == 4]
        );
        assert!(
            scene
                .boom_pivot_and_length(camera)
                .unwrap()
                .0
                .distance(position(&scene, wagon))
                < 1.0
        );
    }
    assert_at(&scene, wagon, [2.5, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_dolly_is_nearest_in_the_world_on_a_stretched_rail_and_may_ease_its_gaze() -> Outcome {
    let (mut scene, track, dolly) = corner(|on| on);
    scene.set_scale(track, [1.0, 1.0, 10.0])?;
    let hero = scene.spawn(Pose::at(7.0, 0.0, 5.0))?;
    scene.set_on_rail(dolly, OnRail::new(track).nearest(hero))?;
    scene.set_follow(dolly, Follow::new(hero).look_at(true).half_life(0.1))?;
    run(&mut scene, 500, 0.01);
    assert_at(&scene, dolly, [10.0, 0.0, 5.0]);
    assert_near(nose(&scene, dolly), DVec3::NEG_X);
    assert!((scene.on_rail(dolly).unwrap().current_distance() - 10.5).abs() < 1e-9);
    Ok(())
}

#[test]
fn a_coaster_is_upside_down_at_the_top_of_a_loop_and_a_flat_game_stays_flat() -> Outcome {
    let ring = (0..64)
        .map(|step| f64::from(step) * TAU / 64.0)
        .map(|angle| dvec3(angle.sin(), -angle.cos(), 0.0) * 5.0);
    let rail = Rail::closed(ring, RailCurve::Smooth)?;
    let (mut scene, track, _) = corner(|on| on);
    scene.set_rail(track, rail.clone())?;
    let half_way = OnRail::new(track).speed(rail.length() / 2.0);
    let [coaster, cabin, sprite] =
        [false, true, true].map(|upright| rider(&mut scene, half_way.clone().upright(upright)));
    let mut flat = scene.clone();
    scene.step(1.0)?;
    assert_near(
        scene.direction_to_world(coaster, DVec3::Y).unwrap(),
        DVec3::NEG_Y,
    );
    assert_near(scene.direction_to_world(cabin, DVec3::Y).unwrap(), DVec3::Y);

    flat.set_axes(Axes::new(Axis::PosX, Axis::PosZ)?);
    flat.step(0.5)?;
    for node in [coaster, sprite] {
        assert_turned(&flat, node, DQuat::from_rotation_z(FRAC_PI_2));
    }
    Ok(())
}

#[test]
fn a_long_train_is_made_and_moved_in_linear_time_and_a_step_allocates_nothing() -> Outcome {
    let (mut scene, track, engine) = corner(|on| on.distance(10.0).speed(1.0));
    let last = (0..100_000).fold(engine, |ahead, _| {
        rider(&mut scene, OnRail::new(track).behind(ahead, 1.0 / 16384.0))
    });
    let [trailer, camera, lens] = [(); 3].map(|()| scene.spawn(ORIGIN).unwrap());
    scene.set_tow(trailer, Tow::new(last, 1.0))?;
    scene.set_collider(engine, Collider::sphere(0.1))?;
    scene.blend_to(lens, camera, 9.0, Ease::Linear)?;
    let mut frame = |yaw: u8| {
        scene
            .set_boom(camera, Boom::new(trailer).yaw(yaw.into()).half_life(0.2))
            .unwrap();
        scene.step(0.25).unwrap();
    };
    (0..4).for_each(&mut frame);
    assert_eq!(
        allocation_counter::measure(|| (0..4).for_each(&mut frame)).count_total,
        0
    );
    assert_at(&scene, last, [12.0 - 100_000.0 / 16384.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_loaded_copy_has_the_state_digest_of_a_scene_whose_last_rider_has_gone() {
    let mut scene = Scene::new();
    let [track, leader, wagon] = [(); 3].map(|()| scene.spawn(Pose::IDENTITY).unwrap());
    let behind = OnRail::new(track).behind(leader, 3.0);
    scene.set_on_rail(wagon, behind).unwrap();
    scene.despawn(wagon).unwrap();

    let json = serde_json::to_string(&scene.save()).unwrap();
    let saved: towline::SavedScene = serde_json::from_str(&json).unwrap();
    let loaded = saved.into_scene(|_| Err("no models".into())).unwrap();
    assert_eq!(loaded.state_digest(), scene.state_digest());
}

#[test]
fn wagons_keep_their_gaps_beyond_both_ends() -> Outcome {
    for (wheelbase, gap, distance) in [(0.0, 3.0, 0.0), (2.0, 3.0, 0.0), (2.0, -3.0, 20.0)] {
        let mut scene = Scene::new();
        let [track, engine, wagon, van] = [(); 4].map(|()| scene.spawn(ORIGIN).unwrap());
        scene.set_rail(
            track,
            Rail::new([DVec3::ZERO, DVec3::X * 20.0], RailCurve::Smooth)?,
        )?;
        let on = OnRail::new(track).wheelbase(wheelbase);
        scene.set_on_rail(engine, on.clone().distance(10.0).speed(distance - 10.0))?;
        scene.set_on_rail(wagon, on.clone().behind(engine, gap))?;
        scene.set_on_rail(van, on.behind(wagon, gap))?;
        scene.step(2.0)?;
        for (node, gaps) in [(engine, 0.0), (wagon, 1.0), (van, 2.0)] {
            assert_at(&scene, node, [distance - gaps * gap, 0.0, 0.0]);
            assert_near(nose(&scene, node), DVec3::X);
        }
    }
    Ok(())
}
