use crate::*;

fn track(game: &mut Game, z: f64) -> Entity {
    game.spawn((
        LocalPose::at(0.0, 0.0, z),
        Rail::new([DVec3::ZERO, DVec3::X * 10.0], RailCurve::Straight).unwrap(),
    ))
}

fn on_rail(game: &mut Game, entity: Entity) -> &mut OnRail {
    game.world.query_one_mut::<&mut OnRail>(entity).unwrap()
}

#[test]
fn a_train_is_driven_by_its_component_changes_rails_and_rolls_back() {
    let mut game = Game::default();
    let (near, far, wagon) = (
        track(&mut game, 0.0),
        track(&mut game, 5.0),
        game.spawn((x(0.0),)),
    );
    let engine = game.spawn((
        x(0.0),
        OnRail::new(near)
            .distance(8.0)
            .speed(8.0)
            .ends(RailEnds::Bounce),
    ));
    game.insert(wagon, OnRail::new(near).behind(engine, 3.0));
    assert_eq!(game.run(3), [(EventKind::RailEnd, engine, Some(near))]);
    assert_eq!(
        (
            on_rail(&mut game, engine).distance,
            on_rail(&mut game, engine).speed
        ),
        (9.0, -8.0)
    );
    let snapshot = game.towline.snapshot(&mut game.world);
    for _ in 0..2 {
        on_rail(&mut game, engine).speed *= 2.0;
        [wagon, engine]
            .into_iter()
            .for_each(|entity| on_rail(&mut game, entity).rail = far);
        assert_eq!(game.run(1), []);
        game.assert_at(wagon, [4.0, 0.0, 5.0]);
        game.towline.restore(&mut game.world, &snapshot).unwrap();
    }
}

#[test]
fn a_lens_blends_to_a_boom_on_a_trailer_which_meets_colliders_or_the_hosts_cast() {
    let mut game = Game::default();
    let lorry = game.spawn((x(0.0), Velocity::new(DVec3::X * 8.0, DVec3::ZERO)));
    let trailer = game.spawn((x(-4.0), Tow::new(lorry, 4.0)));
    let (camera, lens) = (
        game.spawn((x(0.0), Boom::new(trailer).radius(0.5))),
        game.spawn((x(0.0),)),
    );
    game.spawn((
        LocalPose::at(0.0, 0.0, -4.0),
        Collider::cuboid([9.0, 9.0, 0.5]),
    ));
    game.towline
        .blend_to(&mut game.world, lens, camera, 2.0 * DT, Ease::Linear)
        .unwrap();
    game.run(1);
    game.assert_at(lens, [-1.5, 0.0, -1.5]);
    let cast = |own, target, _| (own == camera && target == Some(trailer)).then_some(1.0);
    game.towline
        .step_casting(&mut game.world, DT, cast)
        .unwrap();
    game.assert_at(lens, [-2.0, 0.0, -1.0]);
}

#[test]
fn a_train_that_is_spawned_from_the_back_is_in_place_before_its_trailer_looks() {
    let mut game = Game::default();
    let [cart, last, middle, engine] = [2.0, 0.0, 0.0, 0.0].map(|at| game.spawn((x(at),)));
    let line = track(&mut game, 0.0);
    game.insert(cart, Tow::new(last, 3.0));
    game.insert(last, OnRail::new(line).behind(middle, 2.0));
    game.insert(middle, OnRail::new(line).behind(engine, 2.0));
    game.insert(engine, OnRail::new(line).distance(9.0));
    assert_eq!(game.run(2), []);
    game.assert_at(cart, [2.0, 0.0, 0.0]);
}

#[test]
fn a_trailer_keeps_its_height_unless_it_is_free() {
    let mut game = Game::default();
    let lorry = game.spawn((
        LocalPose::at(0.0, 3.0, 0.0),
        Velocity::new(DVec3::X * 1600.0, DVec3::ZERO),
    ));
    let [hinged, free] =
        [false, true].map(|free| game.spawn((x(-4.0), Tow::new(lorry, 5.0).free(free))));
    game.run(1);
    game.assert_at(hinged, [196.0, 0.0, 0.0]);
    game.assert_at(free, [195.0, 3.0, 0.0]);
}
