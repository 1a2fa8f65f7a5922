use crate::*;

#[test]
fn rigs_write_the_poses_of_joints_and_give_them_back() {
    let mut game = Game::default();
    let shoulder = game.spawn((x(0.0),));
    let elbow = game.spawn((x(3.0), Parent(shoulder)));
    let hand = game.spawn((x(4.0), Parent(elbow), Name("hand".into())));
    let post = game.spawn((x(10.0),));
    let grip = game.spawn((x(0.0), Constraint::new(post).weight(0.5)));
    game.insert(
        shoulder,
        Reaches(vec![Reach::new(grip).bone("hand").pole([0.0, 9.0, 0.0])]),
    );
    game.insert(hand, Aim::new(Goal::on(post, DVec3::Y * 5.0)));
    game.run(3);
    let snapshot = game.towline.snapshot(&mut game.world);
    for _ in 0..2 {
        game.assert_at(elbow, [1.8, 2.4, 0.0]);
        game.assert_at(hand, [5.0, 0.0, 0.0]);
        let nose = game.get::<WorldPose>(hand).unwrap().matrix().matrix3.z_axis;
        assert!(nose.distance(DVec3::new(1.0, 1.0, 0.0).normalize()) < 1e-9);
        assert!((game.local(shoulder).rotation * DVec3::X).distance([0.6, 0.8, 0.0].into()) < 1e-9);

        game.world.despawn(post).unwrap();
        game.world.remove_one::<Reaches>(shoulder).unwrap();
        game.run(1);
        assert_eq!(
            [shoulder, elbow, hand, grip].map(|part| **game.local(part)),
            [0.0, 3.0, 4.0, 0.0].map(|at| *x(at))
        );
        game.towline.restore(&mut game.world, &snapshot).unwrap();
        assert_eq!(game.run(2), []);
    }
}

#[test]
fn channels_grips_momentum_and_riding() {
    let mut game = Game::default();
    let tiny = LocalPose::from(Pose::IDENTITY.with_scale([0.01; 3]));
    let fox = game.spawn((tiny, Velocity::new(DVec3::X * 8.0, DVec3::ZERO)));
    let (bar, sword) = (
        game.spawn((x(2.0), Parent(fox), Inherit::POSITION)),
        game.spawn(()),
    );
    let flea = game.spawn((x(0.5), Follow::new(fox).ride(true)));
    let grip = |how: Attach| how.inherit(Inherit::UNSCALED).pose(Pose::at(0.0, 1.0, 0.0));
    game.towline
        .attach_with(&mut game.world, sword, fox, grip)
        .unwrap();
    assert_eq!(game.get(sword), Some(Inherit::UNSCALED));
    game.run(1);
    game.assert_at(bar, [3.0, 0.0, 0.0]);
    game.assert_at(flea, [1.5, 0.0, 0.0]);
    game.assert_at(sword, [1.0, 1.0, 0.0]);

    game.towline
        .attach_with(&mut game.world, sword, None, |how| how.keep_velocity(true))
        .unwrap();
    assert_eq!(
        game.get(sword),
        Some(Velocity::new(DVec3::X * 8.0, DVec3::ZERO))
    );
    game.world.remove_one::<Velocity>(fox).unwrap();
    game.world.remove_one::<Inherit>(bar).unwrap();
    game.run(2);
    game.assert_at(sword, [3.0, 1.0, 0.0]);
    game.assert_at(bar, [1.02, 0.0, 0.0]);
}

#[test]
fn feet_ask_the_games_cast_and_a_spring_hangs() {
    let mut game = Game::default();
    let hero = game.spawn((x(0.0), Feet::new(["foot"])));
    let foot = (0..4).fold(hero, |above, _| game.spawn((x(1.0), Parent(above))));
    game.insert(foot, Name("foot".into()));
    let spring = Spring::new().stiffness(40.0).gravity([0.0, -30.0, 0.0]);
    let spur = game.spawn((x(1.0), Parent(foot), spring));
    for _ in 0..3 {
        let cast = |asker, _, probe: Probe| {
            (asker == hero).then_some(probe.origin.y - probe.radius + 0.25)
        };
        game.towline
            .step_casting(&mut game.world, 1.0, cast)
            .unwrap();
    }
    game.assert_at(foot, [4.0, -0.25, 0.0]);
    game.assert_at(spur, [4.8, -0.85, 0.0]);
}
