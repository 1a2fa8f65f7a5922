//! A boom that Avian keeps out of the piles, a dolly along the bank, and a lens that goes between them.

use avian3d::prelude::*;
use bevy::prelude::*;
use towline_bevy::game_prelude::*;

use crate::Hero;

/// What the player sees through.
#[derive(Component)]
pub struct Lens;

/// A post in the river, which the boom ducks.
#[derive(Component)]
pub struct Pile;

/// The size of a pile.
pub const PILE: Vec3 = Vec3::new(0.5, 7.0, 0.5);

/// Takes the lens to the other camera.
#[derive(Event)]
pub struct ChangeCamera;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn.after(crate::spawn))
        .add_observer(change);
    Towline::set_boom_cast(app.world_mut(), cast);
}

fn cast(probe: In<BoomProbe>, physics: SpatialQuery) -> Option<f32> {
    let config = ShapeCastConfig {
        ignore_origin_penetration: true,
        ..ShapeCastConfig::from_max_distance(probe.length)
    };
    let others = SpatialQueryFilter::from_excluded_entities(probe.target);
    let ball = Collider::sphere(probe.radius);
    let hit = physics.cast_shape(
        &ball,
        probe.origin,
        Quat::IDENTITY,
        probe.direction,
        &config,
        &others,
    );
    hit.map(|hit| hit.distance)
}

fn spawn(hero: Single<Entity, With<Hero>>, mut commands: Commands) -> Result {
    for z in [-3.0, 2.0, 7.0, 12.0, 17.0] {
        let shape = Collider::cuboid(PILE.x, PILE.y, PILE.z);
        commands.spawn((
            Pile,
            RigidBody::Static,
            shape,
            Transform::from_xyz(-3.6, 0.0, z),
        ));
    }
    let boom = Boom::new(Target::on(*hero, Vec3::Y * 1.2))
        .yaw(0.6)
        .pitch(-0.3)
        .length(5.5);
    let boom = boom
        .dead_zone(Vec3::splat(0.3))
        .half_life(0.2)
        .look_ahead(0.2);
    let boom = commands.spawn((boom, Nose::bevy())).id();

    let bank = [[4.0, 3.0, -6.0], [9.0, 4.0, 7.0], [4.0, 3.0, 20.0]].map(Vec3::from);
    let bank = commands.spawn(Rail::new(bank, RailCurve::Smooth)?).id();
    let gaze = Follow::new(*hero).look_at(true).look_offset(Vec3::Y);
    commands.spawn((OnRail::new(bank).nearest(*hero), gaze, Nose::bevy()));

    commands.spawn((Lens, BlendTo::new(boom, 0.0)));
    Ok(())
}

fn change(
    _: On<ChangeCamera>,
    lens: Single<(Entity, &BlendTo)>,
    boom: Single<Entity, With<Boom>>,
    dolly: Single<Entity, With<OnRail>>,
    mut commands: Commands,
) {
    let (lens, blend) = *lens;
    let other = if blend.to == *boom { *dolly } else { *boom };
    commands
        .entity(lens)
        .insert(BlendTo::new(other, 1.0).ease(TowEase::InOutSine));
}
