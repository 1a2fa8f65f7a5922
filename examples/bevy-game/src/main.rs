//! The game in a window. The arrow keys steer, the space bar throws the sword or calls it back,
//! C changes cameras and G shows the gizmos. An argument names a character of KayKit's to play as.

use std::path::PathBuf;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use towline_bevy::game_prelude::{TowlineGizmos, TowlineGizmosPlugin};
use towline_bevy_game::{
    ChangeCamera, Costume, DECK, Dinghy, Ferry, Lens, PILE, Pile, Quintain, Steering, Sword, Throw,
    game,
};

fn main() -> AppExit {
    let (mut app, mut assets) = (App::new(), AssetPlugin::default());
    if let Some(path) = std::env::args()
        .nth(1)
        .and_then(|path| std::path::absolute(path).ok())
    {
        let text = |part: Option<PathBuf>| part.unwrap_or_default().display().to_string();
        assets.file_path = text(path.parent().map(PathBuf::from));
        app.insert_resource(Costume::kaykit(text(path.file_name().map(PathBuf::from))));
    }
    app.add_plugins((DefaultPlugins.set(assets), game, TowlineGizmosPlugin))
        .insert_resource(ClearColor(Color::srgb(0.62, 0.78, 0.92)))
        .insert_resource(GlobalAmbientLight {
            brightness: 900.0,
            ..default()
        })
        .add_systems(PostStartup, dress)
        .add_systems(Update, (keys, switch_gizmos))
        .run()
}

fn keys(keys: Res<ButtonInput<KeyCode>>, mut steering: ResMut<Steering>, mut commands: Commands) {
    for (key, rate) in [(KeyCode::ArrowLeft, 2.5), (KeyCode::ArrowRight, -2.5)] {
        if keys.pressed(key) {
            steering.0 = rate;
        } else if keys.just_released(key) {
            steering.0 = 0.0;
        }
    }
    if keys.just_pressed(KeyCode::KeyC) {
        commands.trigger(ChangeCamera);
    }
    if keys.just_pressed(KeyCode::Space) {
        commands.trigger(Throw);
    }
}

fn switch_gizmos(
    keys: Res<ButtonInput<KeyCode>>,
    mut store: ResMut<GizmoConfigStore>,
    mut is_on: Local<bool>,
) {
    *is_on ^= keys.just_pressed(KeyCode::KeyG);
    store.config_mut::<TowlineGizmos>().0.enabled = *is_on;
}

type The<'w, 's, T> = Single<'w, 's, Entity, With<T>>;

fn dress(
    (ferry, sword, quintain, lens): (The<Ferry>, The<Sword>, The<Quintain>, The<Lens>),
    dinghy: The<Dinghy>,
    piles: Query<Entity, With<Pile>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    commands
        .entity(*lens)
        .insert((Camera3d::default(), Tonemapping::Linear));
    commands.spawn((
        DirectionalLight {
            illuminance: 2500.0,
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::from_xyz(-3.0, 6.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));

    let land = commands.spawn(Transform::IDENTITY).id();
    let cube = meshes.add(Cuboid::default());
    let mut block = |on: Entity, [r, g, b]: [f32; 3], middle: [f32; 3], size: [f32; 3]| {
        commands
            .entity(on)
            .insert(Visibility::default())
            .with_child((
                Mesh3d(cube.clone()),
                MeshMaterial3d(materials.add(Color::srgb(r, g, b))),
                Transform::from_translation(middle.into()).with_scale(size.into()),
            ));
    };
    let [wood, straw, steel] = [[0.6, 0.42, 0.24], [0.9, 0.75, 0.3], [0.9, 0.92, 0.95]];
    block(
        land,
        [0.13, 0.38, 0.55],
        [0.0, -0.5, 0.0],
        [200.0, 1.0, 200.0],
    );
    for z in [-13.0, 27.0] {
        block(land, [0.33, 0.55, 0.27], [0.0, 0.0, z], [200.0, 0.6, 20.0]);
    }
    block(
        *ferry,
        wood,
        [0.0, -0.15, 0.0],
        [2.0 * DECK, 0.3, 2.0 * DECK],
    );
    for pile in piles {
        block(pile, wood, [0.0; 3], PILE.into());
    }
    block(*dinghy, [0.8, 0.25, 0.2], [0.0; 3], [0.7, 0.3, 1.6]);
    block(*sword, steel, [0.0, 0.0, 0.55], [0.02, 0.07, 0.9]);
    block(*sword, straw, [0.0, 0.0, 0.1], [0.04, 0.26, 0.04]);
    block(*quintain, wood, [0.0, -0.8, 0.0], [0.2, 2.0, 0.2]);
    block(*quintain, wood, [0.0, 0.0, 0.0], [1.8, 0.12, 0.12]);
    block(*quintain, straw, [0.8, 0.0, 0.0], [0.6, 0.8, 0.2]);
}
