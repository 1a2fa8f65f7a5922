use crate::support::*;

fn ride(deck: NodeId) -> Follow {
    Follow::new(deck).ride(true)
}

#[test]
fn a_rider_moves_as_a_child_does_whatever_moves_the_deck() -> Outcome {
    for seed in 0..200 {
        let (mut scene, dice) = (Scene::new(), &mut Dice::new(seed));
        let (ship, start) = (scene.spawn(dice.pose(3.0))?, dice.pose(3.0));
        let deck = scene.spawn_child(ship, dice.pose(3.0))?;
        let (rider, child) = (
            follower(&mut scene, start, ride(deck).inherit_velocity(true)),
            scene.spawn(start)?,
        );
        scene.attach(child, deck, Keep::World)?;
        for _ in 0..12 {
            let (node, pose) = (dice.pick(&[ship, deck]), dice.pose(9.0));
            match dice.0.u32(..7) {
                0 => scene.set_velocity(node, Velocity::new(pose.position, dice.point(1.0)))?,
                1 => scene.tween(node, Tween::turn_to(pose.rotation, 0.5))?,
                2 => go(&mut scene, node, Path::new(9.0).to(pose.position)),
                3 => scene.teleport_turned(node, pose.position, pose.rotation)?,
                // The ship then carries both, and must not carry him twice.
                4 => scene.attach_with(rider, &Attach::to(dice.pick(&[Some(ship), None])))?,
                _ => scene.set_local(node, pose)?,
            }
            scene.step(dice.between(0.01, 0.3))?;
            assert_at(&scene, rider, position(&scene, child));
            assert_turned(&scene, rider, scene.world_rotation(child).unwrap());
            assert_eq!(scene.jumped(rider), scene.jumped(child), "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn he_keeps_his_own_motion_and_scale_and_outlives_the_deck() -> Outcome {
    let mut scene = Scene::new();
    let deck = mover(&mut scene, DVec3::X);
    run(&mut scene, 1, 5.0);
    let rider = follower(&mut scene, Pose::at(5.0, 1.0, 0.0), ride(deck));
    scene.set_velocity(rider, Velocity::new(DVec3::Z, DVec3::ZERO))?;
    run(&mut scene, 4, 0.5);
    assert_at(&scene, rider, [7.0, 1.0, 2.0]);
    scene.set_velocity(rider, None)?;
    scene.set_scale(deck, [2.0; 3])?;
    run(&mut scene, 1, 1.0);
    assert_eq!(scene.world_pose(rider), Some(Pose::at(8.0, 2.0, 4.0)));
    // A new level puts both where it wants them.
    scene.teleport(deck, [100.0, 0.0, 0.0])?;
    scene.teleport(rider, [100.0, 1.0, 0.0])?;
    run(&mut scene, 1, 1.0);
    assert_at(&scene, rider, [101.0, 1.0, 0.0]);
    scene.despawn(deck)?;
    run(&mut scene, 1, 1.0);
    assert_at(&scene, rider, [101.0, 1.0, 0.0]);
    Ok(())
}

#[test]
fn options_pass_through_every_format() {
    fn check<T: serde::Serialize + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug>(
        value: T,
    ) {
        // Twice, so that reading too much or too little shows.
        let pair = (&value, &value);
        let copies: [(T, T); 3] = [
            serde_json::from_str(&serde_json::to_string(&pair).unwrap()).unwrap(),
            bincode::deserialize(&bincode::serialize(&pair).unwrap()).unwrap(),
            postcard::from_bytes(&postcard::to_allocvec(&pair).unwrap()).unwrap(),
        ];
        assert!(
            copies.iter().all(|copy| (&copy.0, &copy.1) == pair),
            "{copies:?}"
        );
    }
    let node = Scene::new().spawn(ORIGIN).unwrap();
    check(ride(node).half_life(0.5));
    check(Follow::new(node).half_life(0.5));
    check(
        Aim::new(node)
            .bone("head")
            .yaw(-1.0, 2.0)
            .axes(Axes::default()),
    );
    check(
        Reach::new(DVec3::X)
            .pole(Target::socket(node, "knee"))
            .bones(3),
    );
    check(Constraint::between([(node, 2.0)]).position_axes([true, false, true]));
    check(
        Attach::to(node)
            .socket("hand")
            .inherit(Inherit::SCALE)
            .pose(ORIGIN),
    );
}
