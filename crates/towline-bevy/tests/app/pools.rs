//! Entities that are put away and brought back.

use bevy_ecs::entity_disabling::Disabled;

use towline::{CustomDriver, DriverContext, NodeId};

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

#[test]
fn a_path_or_a_tween_starts_again_from_where_the_entity_is_woken() {
    type Call = fn(&mut EntityWorldMut);
    let launches: [Call; 2] = [
        |bullet| _ = bullet.insert(Path::new(8.0).to(Vec3::X * 16.0)),
        |bullet| _ = bullet.tween(Tween::move_to([16.0, 0.0, 0.0], 2.0)),
    ];
    let moves: [Call; 2] = [
        |bullet| _ = bullet.insert(at(16.0, 0.0, 16.0)),
        |bullet| _ = bullet.teleport(Vec3::new(16.0, 0.0, 16.0)),
    ];
    let (rest, wake): (Call, Call) = (
        |bullet| _ = bullet.insert(Resting),
        |bullet| _ = bullet.remove::<Resting>(),
    );
    for (launch, put) in launches
        .into_iter()
        .flat_map(|launch| moves.map(|put| (launch, put)))
    {
        let orders: [[&[Call]; 2]; 5] = [
            [&[put, rest], &[wake]],
            [&[rest, put], &[wake]],
            [&[rest], &[put, wake]],
            [&[rest], &[wake, put]],
            [&[], &[rest, put, wake]],
        ];
        for frames in orders {
            let mut game = Game::new();
            let bullet = game.spawn(at(0.0, 0.0, 0.0));
            launch(&mut game.entity(bullet));
            game.run(5);
            for calls in frames {
                calls.iter().for_each(|call| call(&mut game.entity(bullet)));
                game.run(1);
            }
            game.assert_at(bullet, [16.0, 0.0, 15.0]);
        }
    }
}

/// Rises by one on each step.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Rise;

impl CustomDriver for Rise {
    fn reads(&self) -> Vec<NodeId> {
        Vec::new()
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        let position = context.world_pose(node).unwrap().position;
        context.set_world_position(node, position.with_y(position.y + 8.0 * context.dt()));
    }
}

#[test]
fn a_driver_of_the_games_own_rests_too_and_may_be_removed_meanwhile() {
    let mut game = Game::new();
    let balloon = game.spawn(at(0.0, 0.0, 0.0));
    game.entity(balloon)
        .edit_scene([], |scene, node, []| scene.set_driver(node, Rise));
    for y in [2.0, 4.0] {
        game.entity(balloon).remove::<Resting>();
        game.run(2);
        game.entity(balloon).insert(Resting);
        game.run(3);
        game.assert_at(balloon, [0.0, y, 0.0]);
    }
    game.entity(balloon)
        .edit_scene([], |scene, node, []| scene.remove_driver::<Rise>(node));
    game.run(1);
    game.entity(balloon).remove::<Resting>();
    game.run(2);
    game.assert_at(balloon, [0.0, 4.0, 0.0]);
}

#[test]
fn what_the_game_has_paused_stays_paused_after_a_rest() {
    for pause in [
        Action::pause_clips,
        Action::pause_path,
        Action::pause_tweens,
    ] {
        for pauses_at_rest in [false, true] {
            let mut game = Game::new();
            let own = game.spawn((
                Model::from(crane(&["up"])),
                Play::new("up"),
                Path::new(8.0).to(Vec3::X * 80.0),
            ));
            game.entity(own)
                .tween(Tween::scale_to([9.0, 1.0, 1.0], 1.0));
            game.run(1);
            for is_resting in [pauses_at_rest, !pauses_at_rest] {
                match is_resting {
                    true => _ = game.entity(own).insert(Resting),
                    false => _ = game.entity(own).act(pause(true)),
                }
                game.run(u32::from(is_resting || pauses_at_rest));
            }
            game.entity(own).remove::<Resting>();
            game.run(2);
            let steps = |game: &mut Game| {
                let clip = game.get::<Play>(own).unwrap().time.unwrap() * 8.0;
                [
                    clip,
                    game.transform(own).translation.x,
                    game.transform(own).scale.x - 1.0,
                ]
            };
            let held = [
                Action::pause_clips,
                Action::pause_path,
                Action::pause_tweens,
            ]
            .map(|own| own(true) == pause(true));
            assert_eq!(
                steps(&mut game),
                held.map(|is_held| if is_held { 1.0 } else { 3.0 })
            );
        }
    }
}
