//! A health bar that stays upright over a unit's head bone, and belongs to the HUD.

mod common;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Quat;
use bevy_time::Time;
use bevy_transform::prelude::*;
use towline_bevy::game_prelude::*;

#[derive(Component)]
struct Spine;

/// Stands in for Bevy's animation.
fn sway(mut spine: Single<&mut Transform, With<Spine>>, time: Res<Time>) {
    spine.rotation = Quat::from_rotation_z(0.5 * time.elapsed_secs());
}

fn main() {
    let mut app = common::headless_app();
    app.add_plugins(TowlinePlugin::default())
        .add_systems(Update, sway);

    // A plain `ChildOf` tree with names, as a glTF scene is.
    let world = app.world_mut();
    let one_up = Transform::from_xyz(0.0, 1.0, 0.0);
    let unit = world.spawn(Transform::from_xyz(5.0, 0.0, 0.0)).id();
    let spine = world.spawn((Spine, one_up, ChildOf(unit))).id();
    let head = world
        .spawn((Name::new("head"), one_up, ChildOf(spine)))
        .id();

    let hud = world.spawn_empty().id();
    let above = [0.0, 0.5, 0.0].into();
    let follow = Follow::new(unit).socket("head").snap_position(true);
    let bar = world
        .spawn((
            Transform::default(),
            follow.world_offset(above),
            OwnedBy(hud),
        ))
        .id();

    for frame in 0..=50 {
        app.update();
        let [head, bar] = [head, bar].map(|e| app.world().get::<GlobalTransform>(e).unwrap());
        assert!(bar.translation().distance(head.translation() + above) < 1e-5);
        assert_eq!(bar.rotation(), Quat::IDENTITY);
        if frame % 25 == 0 {
            println!("frame {frame:2}: bar at {:.2}", bar.translation());
        }
    }

    app.world_mut().despawn(unit);
    app.update();
    assert!(app.world().get_entity(bar).is_ok());
    println!("the unit is gone, and the bar is left to fade");

    app.world_mut().despawn(hud);
    assert!(app.world().get_entity(bar).is_err());
    println!("the bar went with the HUD");
}
