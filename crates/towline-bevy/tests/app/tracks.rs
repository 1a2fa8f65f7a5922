use towline_bevy::{BlendTo, Boom, BoomProbe, Collider, OnRail, Rail, RailCurve, RailEnds, Tow};

use crate::*;

fn track(game: &mut Game, z: f32, length: f32) -> Entity {
    game.spawn((
        at(0.0, 0.0, z),
        Rail::new([Vec3::ZERO, Vec3::X * length], RailCurve::Straight).unwrap(),
    ))
}

fn on_rail(game: &mut Game, entity: Entity) -> Mut<'_, OnRail> {
    game.0.world_mut().get_mut(entity).unwrap()
}

#[test]
fn a_train_is_driven_by_its_component_changes_rails_and_rolls_back() {
    let mut game = Game::new();
    let (near, far) = (track(&mut game, 0.0, 10.0), track(&mut game, 5.0, 10.0));
    let wagon = game.spawn((at(0.0, 0.0, 0.0), Tracked));
    let engine = game.spawn(
        OnRail::new(near)
            .distance(8.0)
            .speed(8.0)
            .ends(RailEnds::Bounce),
    );
    game.entity(wagon)
        .insert(OnRail::new(near).behind(engine, 3.0));
    assert_eq!(game.run(3), [(EventKind::RailEnd, engine, Some(near))]);
    assert_eq!(
        (
            on_rail(&mut game, engine).distance,
            on_rail(&mut game, engine).speed
        ),
        (9.0, -8.0)
    );
    let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
    for _ in 0..2 {
        on_rail(&mut game, engine).speed *= 2.0;
        [wagon, engine]
            .into_iter()
            .for_each(|entity| on_rail(&mut game, entity).rail = far);
        assert_eq!(game.run(1), []);
        game.assert_at(wagon, [4.0, 0.0, 5.0]);
        Towline::restore(game.0.world_mut(), &snapshot).unwrap();
    }
}

#[test]
fn a_throttle_on_every_frame_loses_no_slow_motion_to_f32() {
    let mut game = Game::new();
    let line = track(&mut game, 0.0, 2e6);
    let engine = game.spawn(OnRail::new(line).distance(1e6));
    for _ in 0..64 {
        on_rail(&mut game, engine).speed = 0.125;
        game.run(1);
    }
    assert_eq!(on_rail(&mut game, engine).distance, 1e6 + 1.0);
}

#[test]
fn a_lens_blends_to_a_boom_on_a_trailer_which_meets_colliders_or_the_games_cast() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 1.0);
        let lorry = game.spawn(moving(8.0, 0.0, 0.0));
        let trailer = game.spawn((at(-4.0, 0.0, 0.0), Tow::new(lorry, 4.0)));
        let camera = game.spawn(Boom::new(trailer).radius(0.5));
        let lens = game.spawn(BlendTo::new(camera, 2.0 * DT));
        game.spawn((
            at(0.0, 0.0, -4.0),
            Collider::cuboid(Vec3::new(9.0, 9.0, 0.5)),
        ));
        game.run(1);
        assert_eq!(game.true_position(lens), Vec3::new(-1.5, 0.0, -1.5));
        let cast = move |probe: In<BoomProbe>, all: Query<&Boom>| {
            (all.contains(probe.camera) && probe.target == Some(trailer)).then_some(1.0)
        };
        Towline::set_boom_cast(game.0.world_mut(), cast);
        game.run(1);
        assert_eq!(game.true_position(lens), Vec3::new(-2.0, 0.0, -1.0));
    }
}

/// A mouse turns it in every frame, while the hero moves in every fourth.
#[test]
fn a_steered_boom_is_drawn_at_its_length_from_the_hero_that_is_drawn() {
    let mut game = Game::stepping(TowlinePlugin::fixed(), 4.0);
    let hero = game.spawn(moving(8.0, 0.0, 0.0));
    let camera = game.spawn(Boom::new(hero));
    game.run(8);
    for frame in 1..24 {
        let yaw = frame as f32 / 10.0;
        game.0.world_mut().get_mut::<Boom>(camera).unwrap().yaw = yaw;
        game.run(1);
        let drawn = game.get::<GlobalTransform>(hero).unwrap().translation();
        game.assert_at(camera, drawn - Quat::from_rotation_y(yaw) * Vec3::Z * 5.0);
    }
}

#[test]
fn a_train_that_is_spawned_from_the_back_is_in_place_before_its_trailer_looks() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 1.0);
        let [cart, last, middle, engine] =
            [11.0, 0.0, 0.0, 0.0].map(|x| game.spawn((at(x, 0.0, 0.0), Tracked)));
        let line = track(&mut game, 0.0, 50.0);
        game.entity(cart).insert(Tow::new(last, 3.0));
        game.entity(last)
            .insert(OnRail::new(line).behind(middle, 6.0));
        game.entity(middle)
            .insert(OnRail::new(line).behind(engine, 6.0));
        game.entity(engine).insert(OnRail::new(line).distance(26.0));
        assert_eq!(game.run(2), []);
        assert_eq!(game.true_position(cart), Vec3::X * 11.0);
    }
}

#[test]
fn a_trailer_keeps_its_height_unless_it_is_free_and_a_boom_eases_after_a_heading() {
    let mut game = Game::new();
    let lorry = game.spawn((at(0.0, 3.0, 0.0), moving(1600.0, 0.0, 0.0)));
    let [hinged, free] =
        [false, true].map(|free| game.spawn((at(-4.0, 0.0, 0.0), Tow::new(lorry, 5.0).free(free))));
    let post = game.spawn(at(0.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(2.0)));
    let boom = Boom::new(post).turn_half_life(DT);
    let camera = game.spawn((at(0.0, 0.0, 0.0), boom.clone()));
    game.run(1);
    game.assert_at(hinged, [196.0, 0.0, 0.0]);
    game.assert_at(free, [195.0, 3.0, 0.0]);
    game.entity(camera).insert(boom.turn_with_target(true));
    game.run(1);
    game.assert_at(camera, [-5.0 * 1f32.sin(), 0.0, -5.0 * 1f32.cos()]);
}
