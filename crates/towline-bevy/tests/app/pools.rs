//! Entities that are put away and brought back.

use bevy_ecs::entity_disabling::Disabled;

use crate::*;

#[derive(Component, Default)]
struct Pooled;

#[test]
fn an_entity_is_drawn_where_it_is_on_the_frame_it_comes_back() {
    fn check<T: Component + Default>(plugin: TowlinePlugin, frames_away: u32) {
        let mut game = Game::stepping(plugin, 4.0);
        game.0.world_mut().register_disabling_component::<Pooled>();
        let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
        let turret = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(ship)));
        let barrel = game.spawn((at(0.0, 1.0, 0.0), ChildOf(turret)));
        game.run(6);
        game.entity(turret).insert(T::default());
        game.entity(ship)
            .remove::<Velocity>()
            .teleport(Vec3::X * 50.0);
        game.run(frames_away);
        game.entity(turret).remove::<T>();
        game.run(1);
        game.assert_at(turret, [50.0, 1.0, 0.0]);
        game.assert_at(barrel, [50.0, 2.0, 0.0]);
    }
    for plugin in plugins() {
        for frames_away in [1, 2, 9] {
            check::<Disabled>(plugin.clone(), frames_away);
            check::<Pooled>(plugin.clone(), frames_away);
        }
    }
}

#[test]
fn an_entity_disabled_between_steps_does_not_keep_the_blend() {
    let mut game = Game::stepping(TowlinePlugin::fixed(), 4.0);
    let bullet = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    game.run(6);
    game.assert_at(bullet, [2.0, 0.0, 0.0]);
    game.entity(bullet).insert(Disabled).remove::<Velocity>();
    game.run(9);
    game.entity(bullet).remove::<Disabled>();
    game.run(1);
    game.assert_at(bullet, [4.0, 0.0, 0.0]);
}

#[test]
fn a_resting_entity_stays_put_and_then_goes_on() {
    type Launch = fn(EntityWorldMut, Entity);
    let ways: [Launch; 4] = [
        |mut bullet, _| _ = bullet.insert(moving(8.0, 0.0, 0.0)),
        |mut bullet, far| _ = bullet.insert(snap_to(far).max_speed(8.0)),
        |mut bullet, far| _ = bullet.insert(Path::new(8.0).to(far)),
        |mut bullet, _| _ = bullet.tween(Tween::move_to([80.0, 0.0, 0.0], 10.0)),
    ];
    for launch in ways {
        let mut game = Game::new();
        let far = game.spawn(at(80.0, 0.0, 0.0));
        let bullet = game.spawn((at(0.0, 0.0, 0.0), Resting));
        launch(game.entity(bullet), far);
        game.run(3);
        game.assert_at(bullet, [0.0, 0.0, 0.0]);
        for x in [2.0, 4.0] {
            game.entity(bullet).remove::<(Resting, Disabled)>();
            game.run(2);
            game.assert_at(bullet, [x, 0.0, 0.0]);
            game.entity(bullet).insert((Resting, Disabled));
            game.run(5);
            assert!((game.true_position(bullet).x - x).abs() < 1e-4);
        }
    }
}

#[test]
fn a_bullet_fired_again_leaves_no_streak_from_where_it_fell() {
    let mut game = Game::stepping(TowlinePlugin::fixed(), 4.0);
    let bullet = game.spawn((at(100.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    for wait in 1..6 {
        game.run(9);
        game.entity(bullet).insert((Resting, Disabled));
        game.run(wait);
        game.entity(bullet)
            .remove::<(Resting, Disabled)>()
            .insert(at(0.0, 0.0, 0.0));
        for _ in 0..4 {
            game.run(1);
            let x = game.transform(bullet).translation.x;
            assert!((0.0..=4.0).contains(&x), "{x}");
        }
    }
}
