//! Riders on bodies that Avian and Rapier move.

use avian3d::prelude as avian;
use bevy_rapier3d::prelude as rapier;

use crate::*;

const SEAT: Transform = Transform::from_xyz(0.0, 1.0, 0.5);
const LINEAR: Vec3 = Vec3::new(6.0, 3.0, 0.0);
const ANGULAR: Vec3 = Vec3::new(0.0, 1.0, 2.0);

/// Throws two like bodies, one of them with a rider and a follower.
fn check<B: Bundle>(mut game: Game, body: impl Fn() -> B, is_drawn_alike: bool) {
    let apart = Vec3::Z * 8.0;
    let [ridden, free] =
        [Vec3::ZERO, apart].map(|start| game.spawn((body(), Transform::from_translation(start))));
    let rider = game.spawn((AttachedTo(ridden), SEAT));
    let pinned = Follow::new(ridden).snap_position(true).snap_rotation(true);
    let follower = game.spawn(pinned.offset(SEAT.translation));
    game.run(3);
    game.assert_keeps_riding(rider, ridden, SEAT);
    game.assert_keeps_riding(follower, ridden, SEAT);

    // Being a target has not changed how it moves. A blend is at most a step behind.
    let gap = game.drawn(free).translation() - apart - game.drawn(ridden).translation();
    assert!(
        gap.length() < if is_drawn_alike { 1e-3 } else { 12.0 / 64.0 },
        "{gap}"
    );
    let x = game.drawn(free).translation().x;
    assert!((x - 6.0 * 1.23).abs() < 0.25, "{x}");
}

#[test]
fn a_rider_is_on_an_avian_body_in_every_frame() {
    for (way, plugin) in plugins().into_iter().enumerate() {
        let plugin = plugin.after(avian::PhysicsSystems::Writeback);
        let body = || {
            let motion = (
                avian::LinearVelocity(LINEAR),
                avian::AngularVelocity(ANGULAR),
            );
            (
                avian::RigidBody::Dynamic,
                avian::Collider::sphere(0.5),
                motion,
            )
        };
        check(
            Game::new((plugin.clone(), avian::PhysicsPlugins::default())),
            body,
            way != 2,
        );
        // Avian draws these between steps itself.
        let smooth = || (body(), avian::TransformInterpolation);
        check(
            Game::new((avian::PhysicsPlugins::default(), plugin)),
            smooth,
            true,
        );
    }
}

#[test]
fn a_rider_is_on_a_rapier_body_in_every_frame() {
    let body = || {
        let motion = rapier::Velocity {
            linear: LINEAR,
            angular: ANGULAR,
        };
        (
            rapier::RigidBody::Dynamic,
            rapier::Collider::ball(0.5),
            motion,
        )
    };
    for (way, plugin) in plugins().into_iter().enumerate() {
        let plugin = plugin.after(rapier::PhysicsSet::Writeback);
        let physics = rapier::RapierPhysicsPlugin::<()>::default;
        check(Game::new((plugin.clone(), physics())), body, true);
        check(
            Game::new((physics().in_fixed_schedule(), plugin)),
            body,
            way != 2,
        );
    }
}

/// Throws a body that towline does not track, and moves the origin while it flies.
fn check_origin(mut game: Game, body: impl Bundle) {
    let body = game.spawn((body, Transform::IDENTITY));
    game.run(10);
    let before = game.drawn(body).translation().x;
    let far = bevy::math::DVec3::X * 500.0;
    game.world().resource_mut::<Origin>().move_to(far).unwrap();
    game.run(10);
    // Ten frames are a tenth of a second, give or take a fixed step.
    let flown = game.drawn(body).translation().x + 500.0 - before;
    assert!((flown - 0.6).abs() < 0.25, "{flown}");
}

#[test]
fn bodies_move_with_the_origin_and_fly_on() {
    for plugin in plugins() {
        let with_avian = plugin.clone().after(avian::PhysicsSystems::Writeback);
        let body = (avian::RigidBody::Dynamic, avian::Collider::sphere(0.5));
        check_origin(
            Game::new((with_avian, avian::PhysicsPlugins::default())),
            (body, avian::LinearVelocity(LINEAR)),
        );
        let with_rapier = plugin.after(rapier::PhysicsSet::Writeback);
        let body = (rapier::RigidBody::Dynamic, rapier::Collider::ball(0.5));
        check_origin(
            Game::new((with_rapier, rapier::RapierPhysicsPlugin::<()>::default())),
            (body, rapier::Velocity::linear(LINEAR)),
        );
    }
}
