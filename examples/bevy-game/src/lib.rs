//! A knight walks on a ferry with a sword in his hand, and a camera chases him.
//!
//! This is the game without its looks, so that tests can play it with no window.

mod cameras;
mod hero;
mod sword;

pub use cameras::{ChangeCamera, Lens, PILE, Pile};
pub use hero::{Costume, Hero, Steering};
pub use sword::{Sword, Throw};

use avian3d::prelude::{PhysicsPlugins, PhysicsSystems};
use bevy::prelude::*;
use towline_bevy::game_prelude::*;

/// What the hero stands on.
#[derive(Component)]
pub struct Ferry;

/// What the ferry tows.
#[derive(Component)]
pub struct Dinghy;

/// What he throws his sword at.
#[derive(Component)]
pub struct Quintain;

/// Half the width of the ferry's deck.
pub const DECK: f32 = 2.5;

/// The whole game, on a fixed timestep.
pub fn game(app: &mut App) {
    let towline = TowlinePlugin::fixed().after(PhysicsSystems::Writeback);
    app.add_plugins((PhysicsPlugins::default(), towline))
        .add_plugins((hero::plugin, sword::plugin, cameras::plugin))
        .add_systems(Startup, spawn);
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>, costume: Res<Costume>) {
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

    let spin = TowVelocity::new(Vec3::ZERO, Vec3::Y * 0.8);
    let quintain = (Quintain, Transform::from_xyz(6.0, 1.6, 8.0), spin);
    let quintain = commands.spawn(quintain).id();

    let hero = hero::spawn(&mut commands, &assets, &costume, quintain);
    commands
        .entity(hero)
        .insert((AttachedTo(ferry), Transform::from_xyz(-1.7, 0.0, 0.0)));

    // The model is still loading, and the sword waits for its hand.
    commands.spawn((
        Sword,
        AttachedTo(hero),
        Socket::new(costume.grip),
        Inherit::UNSCALED,
    ));
}
