//! A 2D ship that your own system moves, and a flame on the layer below, which keeps to its tail and dies with it.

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
    app.add_plugins(TowlinePlugin::default().planar(true))
        .add_systems(Update, fly);

    let world = app.world_mut();
    let ship = world.spawn((Ship, Transform::from_xyz(0.0, 0.0, 2.0))).id();
    let follow = Follow::new(ship)
        .snap_position(true)
        .snap_rotation(true)
        .offset(TAIL);
    let flame = world
        .spawn((Transform::from_xyz(0.0, 0.0, 1.0), follow, OwnedBy(ship)))
        .id();

    for frame in 0..=100 {
        app.update();
        let [ship, flame] = [ship, flame].map(|e| app.world().get::<GlobalTransform>(e).unwrap());
        let tail = ship.transform_point(TAIL).with_z(1.0);
        assert!(flame.translation().distance(tail) < 1e-4);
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
