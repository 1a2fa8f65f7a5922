//! A knight walks on a ferry with a sword in his hand, and a camera chases him.
//!
//! This is the game without its looks, so that tests can play it with no window.

mod cameras;
mod model;
mod sword;

pub use cameras::{ChangeCamera, Lens, PILE, Pile};
pub use model::{Plays, models};
pub use sword::{Sword, Throw};

use avian3d::prelude::{PhysicsPlugins, PhysicsSystems};
use bevy::prelude::*;
use towline_bevy::game_prelude::*;

/// The knight.
#[derive(Component)]
pub struct Hero;

/// What he stands on.
#[derive(Component)]
pub struct Ferry;

/// What the ferry tows.
#[derive(Component)]
pub struct Dinghy;

/// What he throws his sword at.
#[derive(Component)]
pub struct Quintain;

/// How fast the hero turns, in radians a second. Left alone, he walks in a circle.
#[derive(Resource)]
pub struct Steering(pub f32);

impl Default for Steering {
    fn default() -> Self {
        Self(0.7)
    }
}

/// Half the width of the ferry's deck.
pub const DECK: f32 = 2.5;

/// The whole game, on a fixed timestep.
pub fn game(app: &mut App) {
    let towline = TowlinePlugin::fixed().after(PhysicsSystems::Writeback);
    app.add_plugins((PhysicsPlugins::default(), towline))
        .add_plugins((models, sword::plugin, cameras::plugin))
        .init_resource::<Steering>()
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, walk);
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let [near, far] = [0.0, 14.0].map(|z| Vec3::new(0.0, 0.3, z));
    let crossing = Path::new(1.5).to(far).hold(1.0).to(near).hold(1.0);
    let ferry = (
        Ferry,
        Transform::from_translation(near),
        crossing.looped(true),
    );
    let ferry = commands.spawn(ferry).id();

    // A dinghy on a rope.
    let stern = Target::on(ferry, Vec3::new(1.5, -0.2, -DECK));
    commands.spawn((
        Dinghy,
        Transform::from_xyz(3.0, 0.1, -4.5),
        Tow::new(stern, 2.5).slack(true),
    ));

    let knight = Plays::load(&assets, "knight.gltf", 0);
    let aboard = (AttachedTo(ferry), Transform::from_xyz(-1.7, 0.0, 0.0));
    let hero = commands.spawn((Hero, knight, aboard)).id();

    // The model is still loading, and the sword waits for its hand.
    commands.spawn((
        Sword,
        AttachedTo(hero),
        Socket::new("hand_r"),
        Inherit::UNSCALED,
    ));

    let spin = TowVelocity::new(Vec3::ZERO, Vec3::Y * 0.8);
    let quintain = commands
        .spawn((Quintain, Transform::from_xyz(6.0, 1.6, 8.0), spin))
        .id();

    // These correct the walk: he keeps an eye on the quintain, and his left hand on his hip.
    let watch = Aim::new(quintain)
        .bone("head")
        .yaw(-1.3, 1.3)
        .half_life(0.15);
    let hip = Target::socket(hero, "hips", Vec3::new(0.25, 0.12, 0.0));
    let elbow = Target::on(hero, Vec3::new(3.0, 1.2, -1.0));
    commands
        .entity(hero)
        .insert((watch, Reach::new(hip).bone("hand_l").pole(elbow)));
}

/// The same code as under `ChildOf`, on `LocalTransform`.
fn walk(
    mut hero: Single<&mut LocalTransform, With<Hero>>,
    steering: Res<Steering>,
    time: Res<Time>,
) {
    hero.rotate_y(steering.0 * time.delta_secs());
    let stride = hero.local_z() * 1.2 * time.delta_secs();
    let edge = Vec3::splat(DECK - 0.3);
    hero.translation = (hero.translation + stride).clamp(-edge, edge);
}
