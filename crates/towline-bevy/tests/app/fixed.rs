use bevy_app::{FixedUpdate, Update};
use bevy_time::{Fixed, Time};

use crate::*;

/// Four frames to a step, just after a step.
fn game(plugin: TowlinePlugin) -> Game {
    let mut game = Game::with(plugin);
    game.0
        .insert_resource(Time::<Fixed>::from_seconds(4.0 * f64::from(DT)));
    game
}

#[test]
fn frames_between_steps_show_even_motion_one_step_behind() {
    let mut game = game(TowlinePlugin::fixed());
    let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    let turret = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(ship)));
    let flame = game.spawn((at(9.0, 9.0, 9.0), snap_to(ship)));
    for frame in 1..20 {
        game.run(1);
        let x = (frame as f32 - 4.0).max(0.0);
        game.assert_at(ship, [x, 0.0, 0.0]);
        game.assert_at(turret, [x, 1.0, 0.0]);
        game.assert_at(flame, [x, 0.0, 0.0]);
    }
}

#[test]
fn fixed_systems_never_see_the_blend() {
    for plugin in [
        TowlinePlugin::fixed(),
        TowlinePlugin::default().in_schedule(FixedUpdate),
    ] {
        let mut game = game(plugin);
        let ship = game.spawn(at(0.0, 0.0, 0.0));
        let flame = game.spawn((at(0.0, 0.0, 0.0), snap_to(ship)));
        let push = move |mut all: Query<&mut Transform>, mut steps: Local<f32>| {
            assert_eq!(all.get(flame).unwrap().translation.x, *steps * 4.0);
            all.get_mut(ship).unwrap().translation.x += 4.0;
            *steps += 1.0;
        };
        game.0
            .add_systems(FixedUpdate, push.before(TowlineSystems::Read));
        game.run(14);
        game.assert_at(ship, [10.0, 0.0, 0.0]);
        game.assert_at(flame, [10.0, 0.0, 0.0]);
    }
}

#[test]
fn turning_every_frame_keeps_riders_in_pace_with_a_gliding_parent() {
    let mut game = game(TowlinePlugin::fixed());
    let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    let gun = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(ship)));
    let aim = move |mut all: Query<&mut Transform>| all.get_mut(ship).unwrap().rotate_z(0.3);
    game.0.add_systems(Update, aim);
    game.run(4);
    for frame in 1..12 {
        game.run(1);
        game.assert_at(ship, [frame as f32, 0.0, 0.0]);
        let expected = game.transform(ship).transform_point(Vec3::Y);
        game.assert_at(gun, expected);
    }
}

#[test]
fn teleport_leaves_no_streak() {
    let mut game = game(TowlinePlugin::fixed());
    let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    let turret = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(ship)));
    let flame = game.spawn((at(0.0, 0.0, 0.0), snap_to(ship)));
    let jump = move |mut commands: Commands, mut steps: Local<u32>| {
        *steps += 1;
        if *steps == 2 {
            commands.entity(ship).teleport(Vec3::X * 1000.0);
        }
    };
    game.0.add_systems(FixedUpdate, jump);
    game.run(7);
    for _ in 0..8 {
        game.run(1);
        for entity in [ship, turret, flame] {
            assert!(game.transform(entity).translation.x >= 1000.0);
        }
    }
}

#[test]
fn edit_between_steps_is_kept() {
    let mut game = game(TowlinePlugin::fixed());
    let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    game.run(6);
    game.transform(ship).translation.x = 100.0;
    game.run(1);
    game.assert_at(ship, [100.0, 0.0, 0.0]);
    game.run(3);
    game.assert_at(ship, [102.0, 0.0, 0.0]);
}

#[test]
fn interpolation_can_be_turned_off_for_one_or_all() {
    let mut one = game(TowlinePlugin::fixed());
    let mut all = game(TowlinePlugin::fixed().interpolate(false));
    let ship = (at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0));
    let ships = [one.spawn((ship, NoInterpolation)), all.spawn(ship)];
    for (mut game, ship) in [one, all].into_iter().zip(ships) {
        game.run(10);
        game.assert_at(ship, [8.0, 0.0, 0.0]);
    }
}
