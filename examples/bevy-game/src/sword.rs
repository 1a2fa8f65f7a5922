//! A sword that flies to a turning target, sticks in it, and flies back to a swinging hand.

use bevy::prelude::*;
use towline_bevy::game_prelude::*;

use crate::{Costume, Hero, Quintain};

/// The sword. Its blade lies along +Z.
#[derive(Component)]
pub struct Sword;

/// Throws the sword, or calls it back.
#[derive(Event)]
pub struct Throw;

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(throw).add_observer(release);
}

/// Leaves the hand or the target, and does `landing` in the very step in which it arrives.
fn fly(sword: &mut EntityCommands, goal: Target, landing: Action) {
    let path = Path::new(12.0).to(goal).face_forward(true);
    let landing = Handlers(vec![Handler::new(EventKind::PathComplete, landing)]);
    sword.detach(Keep::World).insert((path, landing));
}

fn throw(
    _: On<Throw>,
    sword: Single<(Entity, Option<&AttachedTo>), With<Sword>>,
    hero: Single<Entity, With<Hero>>,
    costume: Res<Costume>,
    mut commands: Commands,
) {
    if sword.1 == Some(&AttachedTo(*hero)) {
        let upper_body = Play::new(costume.throw)
            .layer(1)
            .mode(ClipMode::Override)
            .mask(costume.chest);
        commands
            .entity(*hero)
            .play(upper_body.looped(false).fade(0.1));
    } else {
        let catch = Action::attach_with(*hero, |how| {
            how.socket(costume.grip)
                .pose(LocalTransform::default().into())
        });
        fly(
            &mut commands.entity(sword.0),
            Target::socket(*hero, costume.grip, Vec3::ZERO),
            catch,
        );
    }
}

fn release(
    event: On<TowlineEvent>,
    sword: Single<Entity, With<Sword>>,
    quintain: Single<Entity, With<Quintain>>,
    mut commands: Commands,
) {
    if event.kind == EventKind::Marker && event.name.as_deref() == Some("release") {
        let stick = Action::attach_to(*quintain, Keep::World);
        fly(
            &mut commands.entity(*sword),
            Target::on(*quintain, Vec3::X * 0.8),
            stick,
        );
    }
}
