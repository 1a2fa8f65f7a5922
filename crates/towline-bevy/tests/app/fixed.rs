use bevy_app::{FixedUpdate, Update};

use crate::*;

/// Four frames to a step, just after a step.
fn game(plugin: TowlinePlugin) -> Game {
    Game::stepping(plugin, 4.0)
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

#[test]
fn a_rider_is_drawn_on_its_turning_parent_and_not_across_the_arc() {
    let mut game = game(TowlinePlugin::fixed());
    let wheel = game.spawn((at(0.0, 0.0, 0.0), Velocity::new(Vec3::ZERO, Vec3::Z * 2.0)));
    let pod = game.spawn((at(10.0, 0.0, 0.0), AttachedTo(wheel)));
    game.run(4);
    for frame in 1..12 {
        game.run(1);
        let angle = 2.0 * DT * frame as f32;
        game.assert_at(pod, [10.0 * angle.cos(), 10.0 * angle.sin(), 0.0]);
    }
}

#[test]
fn update_sees_the_true_pose_unless_it_asks_for_the_blend() {
    #[derive(Resource, Default)]
    struct Seen(Vec<f32>);

    for (blend, expected) in [(false, [8.0; 3]), (true, [4.0, 5.0, 6.0])] {
        let mut game = game(TowlinePlugin::fixed().blend_in_update(blend));
        let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
        game.run(7);
        let look = move |all: Query<&Transform>, mut seen: ResMut<Seen>| {
            seen.0.push(all.get(ship).unwrap().translation.x);
        };
        game.0.init_resource::<Seen>().add_systems(Update, look);
        game.run(3);
        assert_eq!(game.0.world().resource::<Seen>().0, expected);
        game.assert_at(ship, [6.0, 0.0, 0.0]);
    }
}

#[test]
fn peers_at_different_frame_rates_keep_the_same_bits() {
    let [slow, fast] = [1, 5].map(|frames| {
        let mut game = Game::stepping(TowlinePlugin::fixed(), 1.0);

        let lorry = game.spawn((
            at(0.0, 0.0, 0.0),
            Velocity::new(Vec3::new(3.0, 0.0, 1.0), Vec3::Y),
        ));
        let hitch = towline_bevy::Target::on(lorry, Vec3::new(0.0, 0.5, -1.0));
        game.spawn((at(1.0, 0.0, -5.0), towline_bevy::Tow::new(hitch, 4.3)));
        // As at start-up, no time passes in the first frame.
        for milliseconds in [0, 125 / frames as u64] {
            game.0
                .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
                    milliseconds,
                )));
            game.run(1);
        }
        let mut digests = std::collections::BTreeMap::new();
        for _ in 0..40 * frames {
            game.run(1);
            let scene = game.0.world().resource::<Towline>().scene();
            digests.insert(scene.time().to_bits(), scene.digest());
        }
        digests
    });
    let both = slow
        .iter()
        .filter_map(|(time, slow)| Some((slow, fast.get(time)?)));
    assert!(both.clone().count() > 30 && both.clone().all(|(slow, fast)| slow == fast));
}
