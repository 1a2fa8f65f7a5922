//! The README's first example, which needs the whole of Bevy and so is no doctest.

use crate::*;

/// Stands for Bevy's, which this build without a renderer lacks.
#[derive(Component, Default)]
#[require(Transform)]
struct Camera3d {}

#[rustfmt::skip]
fn example(mut commands: Commands, assets: Res<AssetServer>) {
    use towline_bevy::game_prelude::*;

    let knight = commands
        .spawn((WorldAssetRoot(assets.load("knight.glb#Scene0")), Model::load("knight.glb"), Play::new("walk")))
        .id();
    commands.spawn((WorldAssetRoot(assets.load("sword.glb#Scene0")), AttachedTo(knight), Socket::new("hand_r")));
    commands.spawn((Camera3d::default(), Boom::new(knight), Nose::bevy()));
}

#[test]
fn the_readme_has_this_example() {
    let (_, block) = include_str!("../../../../README.md")
        .split_once("```rust,ignore")
        .unwrap();
    let words = |text: &str| String::from_iter(text.split_whitespace());
    let block = words(block.split_once("```").unwrap().0);
    assert!(words(include_str!("readme.rs")).contains(&format!("{{{block}}}")));
}

#[test]
fn the_sword_is_in_the_walking_hand_and_the_camera_on_the_knight() {
    let mut game = Game::new(TowlinePlugin::default());
    // Both loaders go by a file's content.
    game.write("knight.glb", KNIGHT);
    game.write("sword.glb", KNIGHT);
    game.world().run_system_cached(example).unwrap();
    let (knight, sword, camera) = (
        game.the::<Model>(),
        game.the::<Socket>(),
        game.the::<Boom>(),
    );
    game.until(|game| game.is_loaded(knight) && game.bone(knight, "hand_r").is_some());
    game.run(2);
    game.assert_keeps_riding(
        sword,
        game.bone(knight, "hand_r").unwrap(),
        Transform::IDENTITY,
    );
    let (camera, knight) = (game.drawn(camera), game.drawn(knight).translation());
    assert!(
        camera
            .forward()
            .dot((knight - camera.translation()).normalize())
            > 0.999
    );
}
