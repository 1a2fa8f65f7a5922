//! Models that Bevy's own loader reads and its own player moves.

use crate::*;

const GRIP: Transform = Transform::from_xyz(0.0, 0.1, 0.2);

/// A knight with a sword, in the frame in which his hand has arrived.
fn armed(plugin: TowlinePlugin, velocity: Vec3) -> (Game, Entity, Entity) {
    let mut game = Game::new((plugin, player::plugin));
    let knight = game.spawn((
        game.model("knight.gltf", 0),
        TowVelocity::new(velocity, velocity * 0.2),
    ));
    let sword = game.spawn((AttachedTo(knight), Socket::new("hand_r"), GRIP));
    let events = game.until(|game| game.bone(knight, "hand_r").is_some());
    let kinds = Vec::from_iter(events.iter().map(|event| (event.kind, event.entity)));
    assert_eq!(kinds, [(EventKind::Attached, sword)]);
    (game, knight, sword)
}

/// The knight with longer arms, and with these words changed.
fn giant(from: &str, to: &str) -> String {
    KNIGHT
        .replace("[0, -0.3, 0]", "[0, -0.6, 0]")
        .replace(from, to)
}

fn await_new_hand(game: &mut Game, knight: Entity, old: Entity) -> Entity {
    game.until(|game| game.bone(knight, "hand_r").is_some_and(|hand| hand != old));
    game.bone(knight, "hand_r").unwrap()
}

#[test]
fn a_sword_is_in_the_playing_hand_in_every_frame() {
    for plugin in plugins() {
        for velocity in [Vec3::ZERO, Vec3::new(3.0, 1.0, 0.0)] {
            let (mut game, knight, sword) = armed(plugin.clone(), velocity);
            game.assert_keeps_riding(sword, game.bone(knight, "hand_r").unwrap(), GRIP);
        }
    }
}

#[test]
fn a_sword_goes_over_to_a_new_skin_and_back() {
    for plugin in plugins() {
        let (mut game, knight, sword) = armed(plugin, Vec3::X);
        game.write("giant.gltf", giant("tabard", "cloak"));
        for (file, forearm) in [
            ("giant.gltf", -0.6),
            ("knight.gltf", -0.3),
            ("giant.gltf", -0.6),
        ] {
            let (old, skin) = (game.bone(knight, "hand_r").unwrap(), game.model(file, 0));
            game.world().entity_mut(knight).insert(skin);
            let hand = await_new_hand(&mut game, knight, old);
            assert_eq!(game.get::<Transform>(hand).unwrap().translation.y, forearm);
            game.assert_keeps_riding(sword, hand, GRIP);
        }
    }
}

#[test]
fn a_sword_waits_through_a_reload_that_loses_its_bone() {
    for plugin in plugins() {
        let (mut game, knight, sword) = armed(plugin, Vec3::X);
        // Without a file watcher, Bevy reloads only a file that has a handle of its own.
        let file: Handle<Gltf> = game.world().resource::<AssetServer>().load("knight.gltf");
        game.until(|game| game.world().resource::<AssetServer>().is_loaded(&file));
        let old = game.bone(knight, "hand_r").unwrap();
        let reload = |game: &mut Game, text: String| {
            // Bevy ignores a change that comes straight after the last.
            game.run(5);
            game.write("knight.gltf", text);
            game.world().resource::<AssetServer>().reload("knight.gltf");
        };
        reload(&mut game, giant("\"hand_r\"", "\"hand_R\""));
        let mut events = game.until(|game| game.bone(knight, "hand_R").is_some());
        events.extend(game.run(5));
        let missing = events
            .iter()
            .filter(|event| event.kind == EventKind::SocketMissing);
        let reasons =
            Vec::from_iter(missing.map(|event| event.error.as_ref().unwrap().to_string()));
        assert!(
            matches!(&reasons[..], [reason] if reason.contains("hand_R")),
            "{reasons:?}"
        );

        reload(&mut game, giant("tabard", "cloak"));
        let hand = await_new_hand(&mut game, knight, old);
        game.assert_keeps_riding(sword, hand, GRIP);
    }
}

#[test]
fn a_bridle_is_on_the_mount_and_not_on_its_rider() {
    for is_child in [false, true] {
        let mut game = Game::new((TowlinePlugin::default(), player::plugin));
        let mount = game.spawn((at(5.0, 0.0, 0.0), TowVelocity::new(Vec3::X, Vec3::ZERO)));
        let bridle = game.spawn((AttachedTo(mount), Socket::new("head"), GRIP));
        game.world()
            .entity_mut(mount)
            .insert(WorldAssetRoot::default());
        // The rider has loaded first, so for a while his is the only head.
        let rider = game.spawn((game.model("knight.gltf", 0), at(0.0, 2.0, 0.0)));
        match is_child {
            true => game.world().entity_mut(rider).insert(ChildOf(mount)),
            false => game.world().entity_mut(rider).insert(AttachedTo(mount)),
        };
        game.until(|game| game.bone(rider, "head").is_some());
        game.write("horse.gltf", giant("\"visor\"", "\"muzzle\""));
        let horse = game.model("horse.gltf", 0);
        game.world().entity_mut(mount).insert(horse);
        game.until(|game| game.bone(mount, "muzzle").is_some());
        let muzzle = game.bone(mount, "muzzle").unwrap();
        game.assert_keeps_riding(bridle, game.get::<ChildOf>(muzzle).unwrap().parent(), GRIP);
    }
}

#[test]
#[ignore = "needs MODELS, a folder with Khronos's samples"]
fn a_sword_rides_the_hand_of_a_skinned_fox() {
    for plugin in plugins() {
        let mut game = Game::new((plugin, player::plugin));
        game.write("fox.glb", real_model("Fox.glb"));
        let fox = game.spawn((
            game.model("fox.glb", 2),
            Transform::from_scale(Vec3::splat(0.01)),
        ));
        let sword = game.spawn((AttachedTo(fox), Socket::new("b_RightHand_08"), GRIP));
        game.until(|game| game.bone(fox, "b_RightHand_08").is_some());
        game.assert_keeps_riding(sword, game.bone(fox, "b_RightHand_08").unwrap(), GRIP);
    }
}
