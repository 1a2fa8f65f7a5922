//! Saving a world as RON, and loading it into another game.

use bevy::world_serialization::DynamicWorldBuilder;

use crate::*;

const GRIP: Transform = Transform::from_xyz(0.0, 0.1, 0.2);
const NAMES: [&str; 5] = ["ferry", "knight", "sword", "camera", "dinghy"];

fn saved(game: &mut Game) -> String {
    let entities = NAMES.map(|name| game.named(name));
    let world = game.app.world();
    let registry = world.resource::<AppTypeRegistry>().read();
    // A model's own entities are spawned again from its file.
    let builder = DynamicWorldBuilder::from_world(world, &registry).deny_component::<Children>();
    builder
        .extract_entities(entities.into_iter())
        .build()
        .serialize(&registry)
        .unwrap()
}

#[test]
fn a_saved_world_carries_on_in_another_game() {
    for (way, plugin) in plugins().into_iter().enumerate() {
        let mut game = Game::new((plugin.clone(), player::plugin));
        let sail = TowVelocity::new(Vec3::X * 2.0, Vec3::ZERO);
        let ferry = game.spawn((at(0.0, 3.0, 0.0), sail, Leader::by_distance(0.5)));
        let knight = match way {
            0 => game.spawn(game.model("knight.gltf", 0)),
            _ => game.spawn((game.animated("knight.gltf"), Play::new("walk"))),
        };
        game.world()
            .entity_mut(knight)
            .insert((AttachedTo(ferry), at(0.0, 0.0, 1.0)));
        let sword = game.spawn((
            AttachedTo(knight),
            Socket::new("hand_r"),
            OwnedBy(knight),
            GRIP,
        ));
        let camera = game.spawn(
            Follow::new(knight)
                .socket("head")
                .snap_position(true)
                .snap_rotation(true),
        );
        let dinghy = game.spawn(Car::new(ferry, 1));
        for (entity, name) in [ferry, knight, sword, camera, dinghy]
            .into_iter()
            .zip(NAMES)
        {
            game.world().entity_mut(entity).insert(Name::new(name));
        }
        game.until(|game| {
            game.bone(knight, "hand_r").is_some() && (way == 0 || game.is_loaded(knight))
        });
        game.run(30);
        let text = saved(&mut game);
        let start = game.drawn(ferry).translation();

        let mut game = Game::new((plugin, player::plugin));
        // These take the handles that the file uses.
        (0..300).for_each(|_| _ = game.spawn(at(9.0, 9.0, 9.0)));
        game.write("save.scn.ron", text);
        let save = game.world().resource::<AssetServer>().load("save.scn.ron");
        let root = game.spawn(DynamicWorldRoot(save));
        game.until(|game| game.bone(root, "ferry").is_some());
        let [ferry, knight, sword, camera, dinghy] = NAMES.map(|name| game.named(name));
        assert!(game.drawn(ferry).translation().distance(start) < 0.05);
        game.until(|game| {
            game.bone(knight, "hand_r").is_some() && (way == 0 || game.is_loaded(knight))
        });
        assert_eq!(
            game.get::<Play>(knight)
                .is_some_and(|play| play.time > Some(0.25)),
            way > 0
        );
        game.assert_keeps_riding(sword, game.bone(knight, "hand_r").unwrap(), GRIP);
        game.assert_keeps_riding(
            camera,
            game.bone(knight, "head").unwrap(),
            Transform::IDENTITY,
        );
        game.assert_keeps_riding(knight, ferry, at(0.0, 0.0, 1.0));
        game.assert_keeps_riding(dinghy, ferry, at(-1.0, 0.0, 0.0));
        game.world().despawn(knight);
        assert!(game.world().get_entity(sword).is_err());
    }
}

#[test]
fn a_stowed_world_keeps_its_tween_and_its_track() {
    for plugin in plugins() {
        let mut game = Game::new(plugin.clone());
        let ferry = game.spawn((at(0.0, 0.0, 0.0), Leader::by_distance(0.5)));
        let dinghy = game.spawn(Car::new(ferry, 1));
        let others = [(); 3].map(|()| game.spawn(at(0.0, 9.0, 0.0)));
        let entities = [ferry, others[0], others[1], others[2], dinghy];
        for (entity, name) in entities.into_iter().zip(NAMES) {
            game.world().entity_mut(entity).insert(Name::new(name));
        }
        let crossing = Tween::move_to([40.0, 0.0, 0.0], 4.0);
        game.world().commands().entity(ferry).tween(crossing);
        game.world().flush();
        game.until(|game| game.drawn(ferry).translation().x > 5.0);
        Towline::stow(game.world(), entities).unwrap();
        let text = saved(&mut game);

        let mut game = Game::new(plugin);
        game.write("stowed.scn.ron", text);
        let save = game
            .world()
            .resource::<AssetServer>()
            .load("stowed.scn.ron");
        let root = game.spawn(DynamicWorldRoot(save));
        game.until(|game| game.bone(root, "ferry").is_some());
        let [ferry, dinghy] = ["ferry", "dinghy"].map(|name| game.named(name));
        game.run(3);
        let [ahead, behind] = [ferry, dinghy].map(|entity| game.drawn(entity).translation().x);
        assert!(
            (ahead - behind - 1.0).abs() < 1e-4,
            "{behind} behind {ahead}"
        );
        game.until(|game| game.drawn(ferry).translation().x == 40.0);
    }
}
