//! Scenes that Bevy's loader reads, and towline's clips move.

use crate::*;

fn await_bones(game: &mut Game, model: Entity, name: &str) -> Entity {
    game.until(|game| {
        game.app
            .world()
            .resource::<Towline>()
            .bone(model, name)
            .is_some()
    });
    game.bone(model, name).unwrap()
}

/// Every entity below one, as Bevy would draw it.
fn parts(game: &Game, entity: Entity) -> Vec<GlobalTransform> {
    let children = game.get::<Children>(entity).into_iter().flatten();
    children
        .flat_map(|&child| [vec![game.drawn(child)], parts(game, child)].concat())
        .collect()
}

/// Holds a clip still at some times, in towline and in Bevy's own player, and compares the two.
fn assert_posed_as_by_bevy(mut game: Game, file: &'static str, clip: usize, slack: f32) {
    let ours = game.spawn(game.animated(file));
    let bevys = game.spawn(game.model(file, clip));
    game.until(|game| {
        game.is_loaded(ours)
            && [ours, bevys]
                .iter()
                .all(|&own| !parts(game, own).is_empty())
    });
    let mut last = Vec::new();
    for time in [0.1, 0.35, 0.6] {
        let world = game.world();
        for mut player in world.query::<&mut AnimationPlayer>().iter_mut(world) {
            player
                .playing_animations_mut()
                .for_each(|(_, own)| _ = own.set_speed(0.0).seek_to(time));
        }
        world
            .entity_mut(ours)
            .insert(Play::new(clip.to_string()).time(time).speed(0.0));
        assert!(game.run(4).iter().all(|event| event.message.is_none()));
        let (found, expected) = (parts(&game, ours), parts(&game, bevys));
        assert!(found.len() == expected.len() && found != last);
        for (found, expected) in found.iter().zip(&expected) {
            assert!(
                found.affine().abs_diff_eq(expected.affine(), slack),
                "{file}: {found:?} is not {expected:?}"
            );
        }
        last = found;
    }
}

#[test]
fn the_knights_skin_is_posed_as_by_bevys_own_player() {
    for (clip, plugin) in plugins().into_iter().enumerate() {
        assert_posed_as_by_bevy(
            Game::new((plugin, player::plugin)),
            "knight.gltf",
            clip,
            1e-4,
        );
    }
}

#[test]
#[ignore = "needs MODELS, a folder with Khronos's samples and KayKit's knight"]
fn real_models_are_posed_as_by_bevys_own_player() {
    let files = [
        ("Fox.glb", 2, 0.01),
        ("BoxAnimated.glb", 0, 1e-4),
        ("RecursiveSkeletons.glb", 0, 0.01),
        ("characters/KayKitKnight.glb", 72, 1e-3),
    ];
    for (file, clip, slack) in files {
        let game = Game::new((TowlinePlugin::default(), player::plugin));
        game.write(file, real_model(file));
        assert_posed_as_by_bevy(game, file, clip, slack);
    }
}

#[test]
fn a_reload_brings_new_bones_and_keeps_the_clip_and_the_sword() {
    for plugin in plugins() {
        let mut game = Game::new(plugin);
        let knight = game.spawn((
            game.animated("knight.gltf"),
            Play::new("walk").looped(false).speed(1e-4).time(0.25),
        ));
        let sword = game.spawn((AttachedTo(knight), Socket::new("hand_r")));
        await_bones(&mut game, knight, "hand_r");
        for forearm in [-0.6, -0.9] {
            // Bevy ignores a change that comes straight after the last.
            game.run(5);
            let old = game.bone(knight, "hand_r");
            game.write(
                "knight.gltf",
                KNIGHT.replace("[0, -0.3, 0]", &format!("[0, {forearm}, 0]")),
            );
            game.world().resource::<AssetServer>().reload("knight.gltf");
            game.until(|game| game.bone(knight, "hand_r") != old);
            let hand = await_bones(&mut game, knight, "hand_r");
            game.until(|game| game.get::<Transform>(hand).unwrap().translation.y == forearm);
            game.run(3);
            game.assert_rides(sword, hand, Transform::IDENTITY);
            // A quarter into the walk the upper arm swings back by half a radian.
            let arm = game
                .get::<Transform>(game.bone(knight, "arm_r").unwrap())
                .unwrap();
            let time = game.get::<Play>(knight).unwrap().time.unwrap();
            assert!(time > 0.25 && arm.rotation.abs_diff_eq(Quat::from_rotation_x(0.5), 5e-3));
        }
    }
}

#[test]
fn commands_wait_while_a_model_loads_and_are_refused_if_it_cannot() {
    let mut game = Game::new(TowlinePlugin::default());
    game.write("broken.glb", &b"glTF"[..]);
    game.write("far/knight.gltf", KNIGHT);
    let files = [
        ("missing.glb", "not found"),
        ("broken.glb", "truncated"),
        ("far/knight.gltf", "knight.bin"),
    ];
    for (file, cause) in files {
        let own = game.spawn((Model::load(file), Name::new("extra")));
        game.world().entity_mut(own).play(Play::new("walk"));
        let mut messages = Vec::new();
        while messages.is_empty() {
            messages.extend(game.run(1).into_iter().filter_map(|event| event.message));
        }
        let is_told = |word| messages[0].contains(word);
        assert!(
            ["\"extra\"", file, cause].into_iter().all(is_told),
            "{messages:?}"
        );
        assert!(messages[1].ends_with("has no model") && !game.is_loaded(own));
    }

    let handle: Handle<ModelAsset> = game.world().resource::<AssetServer>().load("knight.gltf");
    let own = game.spawn((Model::from(handle), RootMotion::new("hips")));
    game.world().entity_mut(own).play(Play::new("march"));
    game.until(|game| game.is_loaded(own));
    game.run(199);
    assert!(game.drawn(own).translation().distance(Vec3::Z * 2.4) < 1e-5);
}

#[test]
fn a_scene_says_what_its_models_play() {
    let mut game = Game::new(TowlinePlugin::default());
    let marcher = bsn! {
        Model::load("knight.gltf")
        Play::new("march").speed(2.0)
        RootMotion::new("hips")
    };
    let own = game.world().spawn_scene(marcher).unwrap().id();
    game.until(|game| game.is_loaded(own));
    game.run(49);
    assert!(game.drawn(own).translation().distance(Vec3::Z * 1.2) < 1e-5);
}
