//! A ship that your own system moves, and a flame that keeps to its tail and dies with it.

mod common;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::Time;
use bevy_transform::prelude::*;
use towline_bevy::game_prelude::*;

#[derive(Component)]
struct Ship;

const TAIL: Vec3 = Vec3::new(-1.5, 0.0, 0.0);

fn fly(mut ship: Single<&mut Transform, With<Ship>>, time: Res<Time>) {
    ship.rotate_z(0.8 * time.delta_secs());
    let thrust = ship.local_x() * 12.0 * time.delta_secs();
    ship.translation += thrust;
}

fn main() {
    let mut app = common::headless_app();
    app.add_plugins(TowlinePlugin::default())
        .add_systems(Update, fly);

    let world = app.world_mut();
    let ship = world.spawn((Ship, Transform::default())).id();
    let follow = Follow::new(ship)
        .snap_position(true)
        .snap_rotation(true)
        .offset(TAIL);
    let flame = world
        .spawn((Transform::default(), follow, OwnedBy(ship)))
        .id();

    for frame in 0..=100 {
        app.update();
        let [ship, flame] = [ship, flame].map(|e| app.world().get::<GlobalTransform>(e).unwrap());
        assert!(flame.translation().distance(ship.transform_point(TAIL)) < 1e-4);
        if frame % 25 == 0 {
            let (ship, flame) = (
                ship.translation().truncate(),
                flame.translation().truncate(),
            );
            println!("frame {frame:3}: ship {ship:.2}, flame {flame:.2}");
        }
    }

    app.world_mut().despawn(ship);
    assert!(app.world().get_entity(flame).is_err());
    println!("the flame went out with the ship");
}
