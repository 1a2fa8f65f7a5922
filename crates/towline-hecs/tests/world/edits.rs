use crate::*;

#[test]
fn replaced_swapped_and_restored_poses_all_count_as_edits() {
    let mut game = Game::default();
    let [a, b] = [1.0, 2.0].map(|at| game.spawn((x(at),)));
    game.run(1);
    let saved = game.local(a).clone();
    let [first, second] = game.world.query_disjoint_mut::<&mut LocalPose, 2>([a, b]);
    std::mem::swap(first.unwrap(), second.unwrap());
    game.run(1);
    game.assert_at(a, [2.0, 0.0, 0.0]);
    game.assert_at(b, [1.0, 0.0, 0.0]);
    game.insert(a, saved);
    game.run(1);
    game.assert_at(a, [1.0, 0.0, 0.0]);
}

#[test]
fn own_write_is_not_read_back_so_shear_survives() -> Result<(), Error> {
    let mut game = Game::default();
    let stretched = game.spawn((LocalPose::new(Pose::IDENTITY.with_scale([3.0, 1.0, 1.0])),));
    let child = game.spawn((
        LocalPose::new(Pose::IDENTITY.with_angle(0.7)),
        Parent(stretched),
    ));
    game.run(1);
    let before = game.get::<WorldPose>(child);
    game.towline.detach(&mut game.world, child, Keep::World)?;
    game.run(2);
    assert_eq!(game.get(child), before);
    Ok(())
}

#[test]
fn call_spares_unread_edits_of_the_entities_it_moves() -> Result<(), Error> {
    let mut game = Game::default();
    let ship = game.spawn((x(0.0),));
    let rider = game.spawn((x(1.0), Parent(ship)));
    game.run(1);
    game.local(rider).position.x = 2.0;
    game.towline
        .teleport(&mut game.world, ship, DVec3::X * 10.0)?;
    game.run(1);
    game.assert_at(rider, [12.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_teleport_can_turn() -> Result<(), towline::Error> {
    let mut game = Game::default();
    let ship = game.spawn((x(0.0),));
    let rider = game.spawn((x(2.0), Parent(ship)));
    game.run(1);
    let about_face = towline::glam::DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    game.towline
        .teleport_turned(&mut game.world, ship, DVec3::X * 10.0, about_face)?;
    game.run(1);
    game.assert_at(rider, [8.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn pose_can_come_and_go() {
    let mut game = Game::default();
    let parent = game.spawn(());
    let child = game.spawn((x(1.0), Parent(parent)));
    game.run(1);
    game.insert(parent, x(10.0));
    game.run(1);
    game.assert_at(child, [11.0, 0.0, 0.0]);
    game.world.remove_one::<LocalPose>(parent).unwrap();
    game.run(1);
    game.assert_at(child, [1.0, 0.0, 0.0]);
    assert_eq!(game.get::<WorldPose>(parent), None);
}

#[test]
fn drivers_can_be_changed_and_removed() {
    let mut game = Game::default();
    let ship = game.spawn((x(0.0), Velocity::new(DVec3::X * 8.0, DVec3::ZERO)));
    let flame = game.spawn((x(0.0), Follow::new(ship).snap_position(true)));
    game.run(1);
    game.insert(ship, Velocity::new(DVec3::Y * 8.0, DVec3::ZERO));
    game.run(1);
    game.world.remove_one::<Follow>(flame).unwrap();
    game.run(1);
    game.world.remove_one::<Velocity>(ship).unwrap();
    game.run(1);
    game.assert_at(flame, [1.0, 1.0, 0.0]);
    game.assert_at(ship, [1.0, 2.0, 0.0]);
}

#[test]
fn helm_writes_the_velocity_component() {
    let mut game = Game::default();
    game.spawn((LocalPose::at(0.0, 0.0, 100.0), Gate::new(0, 5.0)));
    let still = Velocity::new(DVec3::ZERO, DVec3::ZERO).external(true);
    let ship = game.spawn((x(0.0), Helm::default().cruise_speed(3.0), still));
    game.run(2);
    assert_eq!(game.get::<Velocity>(ship).unwrap().linear(), DVec3::Z * 3.0);
    game.assert_at(ship, [0.0; 3]);
}

#[test]
fn bad_values_are_refused_once_and_change_nothing() {
    let mut game = Game::default();
    let ship = game.spawn((x(1.0),));
    game.run(1);
    game.local(ship).position.x = f64::NAN;
    game.insert(ship, Velocity::new(DVec3::NAN, DVec3::ZERO));
    assert_eq!(game.run(3), [(EventKind::Refused, ship, None); 2]);
    assert_eq!(*game.local(ship), x(1.0));
    assert!(game.towline.step(&mut game.world, -1.0).is_err());
}

#[test]
fn a_pose_that_is_taken_out_and_put_back_is_read() {
    let mut game = Game::default();
    let ship = game.spawn((x(3.0),));
    game.run(1);
    let taken = game.world.remove_one::<LocalPose>(ship).unwrap();
    game.run(1);
    game.insert(ship, taken);
    game.run(1);
    game.assert_at(ship, [3.0, 0.0, 0.0]);

    let replaced = std::mem::replace(game.local(ship), x(5.0));
    game.run(1);
    game.assert_at(ship, [5.0, 0.0, 0.0]);
    *game.local(ship) = replaced;
    game.run(1);
    game.assert_at(ship, [3.0, 0.0, 0.0]);
}

#[test]
fn errors_are_told_by_entity() {
    let mut game = Game::default();
    let [gone, ship, gun] = [(); 3].map(|()| game.spawn((x(0.0),)));
    game.world.despawn(gone).unwrap();
    game.insert(ship, Name("ship".into()));
    game.insert(gun, Parent(ship));
    let Game { world, towline } = &mut game;
    let cycle = towline.attach(world, ship, gun, Keep::World).unwrap_err();
    let (named, bare) = (
        format!("\"ship\" (entity {ship:?})"),
        format!("entity {gun:?}"),
    );
    let expected = format!("the links would form a cycle: {named} -> {bare} -> {named}");
    assert_eq!(towline.describe(&cycle), expected);
    let dead = towline.attach(world, gun, gone, Keep::World).unwrap_err();
    assert_eq!(
        towline.describe(&dead),
        format!("entity {gone:?} does not exist")
    );
}
