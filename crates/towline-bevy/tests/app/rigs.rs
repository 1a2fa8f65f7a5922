//! Carrying and rigs, on bones that something else animates.

use std::f32::consts::FRAC_PI_2;

use bevy_app::{AnimationSystems, PostUpdate};
use towline_bevy::{Aim, Aims, BoomProbe, Constraint, Feet, Inherit, Reach, RigInput, Spring};

use crate::*;

#[derive(Component)]
struct Animated;

/// Stands in for Bevy's animation, which overwrites a bone in every frame.
fn animate(game: &mut Game) {
    let sway = |mut bones: Query<&mut Transform, With<Animated>>, time: Res<Time>| {
        for mut bone in &mut bones {
            bone.rotation = Quat::from_rotation_y(0.2 * time.elapsed_secs());
        }
    };
    game.0
        .add_systems(PostUpdate, sway.in_set(AnimationSystems));
}

/// A shoulder, an elbow 3 along and a hand 4 further, of which only the first is animated.
fn arm(game: &mut Game, model: Entity) -> [Entity; 3] {
    let shoulder = game.spawn((
        Name::new("shoulder"),
        Animated,
        at(0.0, 0.0, 0.0),
        ChildOf(model),
    ));
    let elbow = game.spawn((at(0.0, 0.0, 3.0), ChildOf(shoulder)));
    [
        shoulder,
        elbow,
        game.spawn((Name::new("hand"), at(0.0, 0.0, 4.0), ChildOf(elbow))),
    ]
}

fn heading(game: &Game, entity: Entity) -> f32 {
    let nose = game.get::<GlobalTransform>(entity).unwrap().back();
    nose.x.atan2(nose.z)
}

#[test]
fn a_hand_reaches_through_loading_and_a_swap_and_lets_go() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 2.0);
        animate(&mut game);
        let grip = game.spawn(at(0.0, 0.0, 5.0));
        let model = game.spawn(Reach::new(grip).bone("hand").pole(Vec3::Y * 9.0));
        game.run(1);
        for _ in 0..2 {
            let [shoulder, elbow, hand] = arm(&mut game, model);
            for _ in 0..5 {
                game.run(1);
                game.assert_at(hand, [0.0, 0.0, 5.0]);
                game.assert_at(elbow, [0.0, 2.4, 1.8]);
            }
            game.entity(model).insert(Resting);
            game.run(1);
            assert_eq!(game.transform(elbow).rotation, Quat::IDENTITY);
            game.entity(model).remove::<Resting>();
            game.entity(shoulder).despawn();
        }
    }
}

#[test]
fn half_an_aim_corrects_the_animation_and_does_not_creep_without_one() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 2.0);
        animate(&mut game);
        let half = Aim::new(Vec3::X * 1e6).weight(0.5);
        let model = game.spawn(Aims(vec![half.clone().bone("shoulder")]));
        let ([shoulder, ..], still) = (arm(&mut game, model), game.spawn(half));
        for _ in 0..6 {
            game.run(1);
            let input = 0.2 * game.0.world().resource::<Time>().elapsed_secs();
            assert!((heading(&game, shoulder) - input.midpoint(FRAC_PI_2)).abs() < 1e-5);
            assert!((heading(&game, still) - FRAC_PI_2 / 2.0).abs() < 1e-5);
        }
        game.entity(still).get_mut::<Aim>().unwrap().weight = 0.25;
        game.run(1);
        assert!((heading(&game, still) - FRAC_PI_2 / 4.0).abs() < 1e-5);
        let changed = game
            .entity(still)
            .get_ref::<Transform>()
            .unwrap()
            .last_changed();
        game.run(3);
        assert_eq!(
            game.entity(still)
                .get_ref::<Transform>()
                .unwrap()
                .last_changed(),
            changed
        );
        game.entity(still).remove::<Aim>();
        game.run(1);
        assert_eq!(*game.transform(still), Transform::IDENTITY);
    }
}

#[test]
fn an_edit_of_one_axis_is_a_new_input_on_that_axis_alone_and_rolls_back() {
    for is_attached in [false, true] {
        let mut game = Game::new();
        let (post, floor) = (game.spawn(at(8.0, 8.0, 0.0)), game.spawn(at(0.0, 0.0, 0.0)));
        let kite = game.spawn(Constraint::new(post).weight(0.5));
        if is_attached {
            game.entity(kite).insert(AttachedTo(floor));
        }
        game.run(2);
        let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
        match is_attached {
            true => {
                game.entity(kite)
                    .get_mut::<LocalTransform>()
                    .unwrap()
                    .translation
                    .y = 2.0
            }
            false => game.transform(kite).translation.y = 2.0,
        }
        game.run(3);
        game.assert_at(kite, [4.0, 5.0, 0.0]);
        game.entity(post).despawn();
        game.run(1);
        game.assert_at(kite, [0.0, 2.0, 0.0]);
        Towline::restore(game.0.world_mut(), &snapshot).unwrap();
        game.run(2);
        game.assert_at(kite, [4.0, 4.0, 0.0]);
    }
}

#[test]
fn a_copy_of_a_turret_has_its_input_and_so_its_limits() {
    for is_attached in [false, true] {
        let mut game = Game::new();
        let hull = game.spawn(at(0.0, 0.0, 0.0));
        let turret = game.spawn(Aim::new(Vec3::X).yaw(-0.5, 0.5));
        if is_attached {
            game.entity(turret).insert(AttachedTo(hull));
        }
        game.run(2);
        let copy = game.entity(turret).clone_and_spawn();
        game.run(2);
        assert!((heading(&game, copy) - 0.5).abs() < 1e-6);
        assert_eq!(**game.get::<RigInput>(copy).unwrap(), Transform::IDENTITY);
    }
}

#[test]
fn a_bar_is_drawn_upright_over_a_tumbling_mirrored_unit() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 3.0);
        let tiny = Transform::from_scale(Vec3::new(0.01, -0.01, 0.01));
        let unit = game.spawn((tiny, Velocity::new(Vec3::X, Vec3::Z)));
        let bar = game.spawn((at(0.0, 2.0, 0.0), AttachedTo(unit), Inherit::POSITION));
        let sword = game.spawn((at(1.0, 0.0, 0.0), AttachedTo(unit), Inherit::UNSCALED));
        for _ in 0..8 {
            game.run(1);
            let drawn = *game.transform(unit);
            game.assert_at(bar, drawn.translation + Vec3::Y * 2.0);
            game.assert_at(sword, drawn.translation + drawn.rotation * Vec3::X);
        }
        game.entity(bar).remove::<Inherit>();
        game.run(1);
        let drawn = game.transform(unit).transform_point(Vec3::Y * 2.0);
        game.assert_at(bar, drawn);
    }
}

#[test]
fn what_rides_or_leaves_a_platform_that_the_game_moves_goes_with_it() {
    type LetGo = fn(EntityWorldMut);
    let ways: [LetGo; 2] = [
        |mut own| _ = own.detach(Keep::World).keep_velocity(),
        |mut own| _ = own.keep_velocity().remove::<AttachedTo>(),
    ];
    for let_go in ways {
        let mut game = Game::new();
        let deck = game.spawn(at(0.0, 0.0, 0.0));
        let rider = game.spawn((at(0.0, 1.0, 0.0), Follow::new(deck).ride(true)));
        let barrel = game.spawn((AttachedTo(deck), RecordHistory::seconds(0.0)));
        game.run(1);
        for _ in 0..3 {
            game.transform(deck).translation.x += 1.0;
            game.run(1);
        }
        game.assert_at(rider, [3.0, 1.0, 0.0]);
        let_go(game.entity(barrel));
        game.run(2);
        game.assert_at(barrel, [5.0, 0.0, 0.0]);
        assert_eq!(game.get(barrel), Some(&moving(8.0, 0.0, 0.0)));
    }
}

#[test]
fn a_chain_that_is_too_short_and_a_misspelt_bone_are_reported() {
    let mut game = Game::new();
    let model = game.spawn(Aim::new(Vec3::X).bone("Hand"));
    let [.., hand] = arm(&mut game, model);
    game.entity(hand).insert(Reach::new(Vec3::X).bones(4));
    let events = Vec::from_iter(game.run(3).into_iter().map(|event| (event.0, event.1)));
    assert_eq!(
        events,
        [
            (EventKind::Refused, hand),
            (EventKind::SocketMissing, model)
        ]
    );
}

#[test]
fn a_spring_swings_bones_that_come_later_and_takes_no_notice_of_the_origin() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 2.0);
        let model = game.spawn(
            Spring::new()
                .bone("hand")
                .stiffness(40.0)
                .gravity(Vec3::NEG_Y * 30.0),
        );
        game.run(1);
        let [_, _, hand] = arm(&mut game, model);
        game.run(30);
        game.assert_at(hand, [0.0, -2.4, 6.2]);
        game.0
            .world_mut()
            .resource_mut::<towline_bevy::Origin>()
            .move_to(bevy_math::DVec3::X * 8.0)
            .unwrap();
        game.run(1);
        game.assert_at(hand, [-8.0, -2.4, 6.2]);
    }
}

#[test]
fn feet_ask_the_games_cast() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 2.0);
        let hero = game.spawn(Feet::new(["foot"]));
        let mut bone = game.spawn((at(0.0, 1.0, 0.0), ChildOf(hero)));
        for y in [0.0, -0.5, -0.4] {
            bone = game.spawn((at(0.0, y, 0.0), ChildOf(bone)));
        }
        game.entity(bone).insert(Name::new("foot"));
        let cast = move |probe: In<BoomProbe>| {
            (probe.target == Some(hero)).then_some(probe.origin.y - probe.radius + 0.25)
        };
        Towline::set_boom_cast(game.0.world_mut(), cast);
        game.run(4);
        game.assert_at(bone, [0.0, -0.15, 0.0]);
    }
}
