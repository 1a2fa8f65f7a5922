//! A sword that flies to a turning target, sticks in it, and flies back to a swinging hand.

use bevy::prelude::*;
use towline_bevy::game_prelude::*;

use crate::{Hero, Quintain};

/// The sword. Its blade lies along +Z.
#[derive(Component)]
pub struct Sword;

/// Throws the sword, or calls it back.
#[derive(Event)]
pub struct Throw;

#[derive(Component, PartialEq)]
enum Flight {
    Out,
    Back,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(throw).add_observer(land);
}

fn throw(
    _: On<Throw>,
    sword: Single<(Entity, Option<&Flight>), With<Sword>>,
    hero: Single<Entity, With<Hero>>,
    quintain: Single<Entity, With<Quintain>>,
    mut commands: Commands,
) {
    let (flight, goal) = match sword.1 {
        Some(Flight::Out) => (Flight::Back, Target::socket(*hero, "hand_r", Vec3::ZERO)),
        _ => (Flight::Out, Target::on(*quintain, Vec3::X * 0.8)),
    };
    let path = Path::new(12.0).to(goal).face_forward(true);
    commands
        .entity(sword.0)
        .detach(Keep::World)
        .insert((flight, path));
}

fn land(
    event: On<TowlineEvent>,
    flights: Query<&Flight>,
    hero: Single<Entity, With<Hero>>,
    quintain: Single<Entity, With<Quintain>>,
    mut commands: Commands,
) {
    let (EventKind::PathComplete, Ok(flight)) = (event.kind, flights.get(event.entity)) else {
        return;
    };
    let mut sword = commands.entity(event.entity);
    match flight {
        Flight::Out => sword.attach_to(*quintain, Keep::World),
        Flight::Back => sword
            .attach_to_socket(*hero, "hand_r", Keep::Local)
            .insert(LocalTransform::default()),
    };
}
