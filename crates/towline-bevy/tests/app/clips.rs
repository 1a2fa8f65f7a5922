//! What a model plays, with no scene of Bevy's.

use crate::*;

fn loaded(game: &mut Game, clips: impl Bundle) -> (Entity, Entity) {
    let own = game.spawn((Model::from(crane(&["out", "up"])), clips));
    (own, game.spawn((AttachedTo(own), Socket::new("hook"))))
}

#[test]
fn a_clip_moves_its_entity_and_names_its_markers_and_its_end() {
    for plugin in plugins() {
        let mut game = Game::with(plugin);
        let markers = Markers::new([("out", 0.25, "hit")]);
        let clips = (
            Play::new("out").looped(false).weight(0.5),
            markers,
            RootMotion::new("arm"),
        );
        let hero = game.spawn((at(1.0, 0.0, 0.0), Model::from(crane(&["out"])), clips));
        let mut events = Vec::new();
        for _ in 0..10 {
            game.0.update();
            let mut messages = game.0.world_mut().resource_mut::<Messages<TowlineEvent>>();
            let weight = |event: &TowlineEvent| event.clip.map(|clip| clip.weight);
            events.extend(
                messages
                    .drain()
                    .map(|event| (event.kind, event.entity, weight(&event), event.name)),
            );
        }
        let named = |kind, name: &str| (kind, hero, Some(0.5), Some(name.to_owned()));
        assert_eq!(
            events,
            [
                named(EventKind::Marker, "hit"),
                named(EventKind::ClipFinished, "out")
            ]
        );
        game.assert_at(hero, [5.0, 0.0, 0.0]);
    }
}

#[test]
fn edits_and_insertions_let_a_clip_play_on_and_the_command_starts_it_again() {
    let mut game = Game::new();
    let (own, load) = loaded(&mut game, Play::new("out").fade(0.25));
    game.run(1);
    game.assert_at(load, [1.0, -1.0, 0.0]);
    game.entity(own).insert(Play::new("out").speed(2.0));
    game.run(1);
    game.assert_at(load, [3.0, -1.0, 0.0]);
    game.entity(own).get_mut::<Play>().unwrap().speed = 1.0;
    game.entity(own)
        .insert(Layers(vec![Play::new("up").layer(1)]));
    game.run(1);
    game.assert_at(load, [2.0, -0.5, 0.0]);
    game.entity(own)
        .play(Play::new("out"))
        .act(Action::stop_layer(1, 0.0));
    game.run(1);
    game.assert_at(load, [1.0, -1.0, 0.0]);
    assert_eq!(game.get(own), Some(&Play::new("out").time(0.125)));
    assert_eq!(game.get(own), Some(&Layers::default()));
}

#[test]
fn a_clone_goes_on_from_the_same_moment() {
    let mut game = Game::new();
    let (own, _) = loaded(&mut game, Play::new("out").fade(0.5));
    game.run(3);
    let copy = game.entity(own).clone_and_spawn();
    let load = game.spawn((AttachedTo(copy), Socket::new("hook")));
    game.run(1);
    game.assert_at(load, [4.0, -1.0, 0.0]);
}

#[test]
fn a_rider_or_a_follower_of_a_bone_is_drawn_between_steps() {
    let mut game = Game::stepping(TowlinePlugin::fixed(), 4.0);
    let (own, load) = loaded(&mut game, Play::new("out").speed(0.25));
    let shadow = game.spawn(snap_to(own).socket("hook"));
    game.run(7);
    // A step takes the arm by 1, and is drawn a step late.
    for quarter in 4..12_u8 {
        game.run(1);
        for entity in [load, shadow] {
            game.assert_at(entity, [f32::from(quarter) / 4.0, -1.0, 0.0]);
        }
    }
}

#[test]
fn a_rewound_socket_is_where_it_was() {
    let mut game = Game::new();
    let (own, _) = loaded(
        &mut game,
        (
            Play::new("out"),
            RecordHistory::seconds(0.5),
            moving(0.0, 0.0, 8.0),
        ),
    );
    game.run(7);
    assert_eq!(
        game.towline().socket_at(own, "hook", 0.4375),
        Some(at(3.5, -1.0, 3.5))
    );
    assert_eq!(game.towline().socket_at(own, "hook", 0.25), None);
}

#[test]
fn what_a_model_lacks_is_told_once() {
    let mut game = Game::new();
    let own = game.spawn((Model::from(crane(&["out"])), Play::new("in")));
    let load = game.spawn((AttachedTo(own), Socket::new("Hook")));
    let expected = [
        format!(
            r#"a change to entity {own} was refused: the model has no clip "in"; it has 0 "out""#
        ),
        format!(
            r#"entity {load} is waiting, because entity {own} has no socket "Hook"; did you mean "hook"?"#
        ),
    ];
    assert_eq!(game.complaints(), expected);
    game.entity(own)
        .insert((Play::new("out"), Layers(vec![Play::new("out").layer(1); 2])));
    let complaints = game.complaints();
    assert!(
        complaints[0].ends_with("layer must be another for each clip, not 1.0"),
        "{complaints:?}"
    );
    assert_eq!(game.run(3), []);
}

#[test]
fn a_blend_follows_its_at_and_keeps_its_phase() {
    let mut game = Game::new();
    let clips = [BlendClip::new("out", 0.0), BlendClip::new("up", 4.0)];
    let (own, load) = loaded(&mut game, Play::blend(clips.clone()));
    game.run(1);
    game.assert_at(load, [1.0, -1.0, 0.0]);
    game.entity(own).get_mut::<Play>().unwrap().at = 2.0_f32.into();
    game.run(1);
    game.assert_at(load, [1.0, 0.0, 0.0]);
    game.entity(own).insert(Play::blend(clips).at(0.0));
    game.run(1);
    game.assert_at(load, [3.0, -1.0, 0.0]);
    game.entity(own).play(Play::new("up"));
    game.run(1);
    assert_eq!(game.get(own), Some(&Play::new("up").time(0.125)));
}

/// The crane's bones, and a clip `rise` that lifts its arm by 8 in 2 s.
#[cfg(feature = "asset")]
const MOVES: &str = r#"{
    "asset": {"version": "2.0"},
    "nodes": [{"name": "arm", "children": [1]}, {"name": "hook", "translation": [0, -1, 0]}],
    "buffers": [{"byteLength": 32, "uri": "data:application/octet-stream;base64,AAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAAAQQAAAAA="}],
    "bufferViews": [{"buffer": 0, "byteLength": 32}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
                  {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}],
    "animations": [{"name": "rise", "samplers": [{"input": 0, "output": 1}],
                    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]
}"#;

#[cfg(feature = "asset")]
#[test]
fn clips_from_other_files_are_joined_once_and_go_through_a_save_and_a_reload() {
    use bevy_asset::io::memory::{Dir, MemoryAssetReader};
    use bevy_asset::io::{AssetSourceBuilder, AssetSourceId};
    use bevy_asset::{AssetApp, AssetPlugin, AssetServer};
    use towline::model::ClipsFrom;

    let (mut app, root) = (App::new(), Dir::default());
    root.insert_asset_text("moves.gltf".as_ref(), MOVES);
    root.insert_asset_text("body.gltf".as_ref(), &MOVES.replace("animations", "unread"));
    root.insert_asset_text("foreign.gltf".as_ref(), &MOVES.replace("arm", "Ausleger"));
    let files = root.clone();
    let source = AssetSourceBuilder::new(move || {
        Box::new(MemoryAssetReader {
            root: files.clone(),
        })
    });
    app.register_asset_source(AssetSourceId::Default, source)
        .add_plugins(AssetPlugin::default());
    let mut game = Game::start(app, TowlinePlugin::default());
    game.pause(true);

    let foreign = ClipsFrom::from("foreign.gltf")
        .prefix("de/")
        .bone("Ausleger", "arm");
    let model = Model::load("body.gltf#Scene0")
        .clips_from("moves.gltf")
        .clips_from(foreign);
    let given = Model::from(crane(&["out"])).clips_from("moves.gltf");
    let cranes = [(model.clone(), "rise"), (model, "de/rise"), (given, "rise")];
    let cranes =
        cranes.map(|(model, clip)| game.spawn((at(0.0, 0.0, 0.0), model, Play::new(clip))));
    let loads = cranes.map(|own| game.spawn((AttachedTo(own), Socket::new("hook"))));
    game.spawn(Model::load("body.gltf").clips_from("foreign.gltf"));
    let mut complaints = Vec::new();
    while complaints.is_empty() || !cranes.iter().all(|&own| game.towline().is_loaded(own)) {
        complaints.extend(game.complaints());
    }
    assert!(
        matches!(&*complaints, [only] if only.contains("foreign.gltf") && only.contains("\"Ausleger\""))
    );
    let model_of = |game: &Game, index: usize| {
        let node = game.towline().node(cranes[index]).unwrap();
        game.towline().scene().model(node).unwrap().clone()
    };
    let first = model_of(&game, 0);
    assert_eq!(first, model_of(&game, 1));
    game.pause(false);
    game.run(4);
    loads
        .iter()
        .for_each(|&load| game.assert_at(load, [0.0, 1.0, 0.0]));

    let saved = Towline::save(game.0.world_mut()).unwrap();
    assert_eq!(
        saved.files(),
        ["", "body.gltf", "foreign.gltf", "moves.gltf"]
    );
    game.run(3);
    Towline::load(game.0.world_mut(), &saved, &[crane(&["out"])], Some).unwrap();
    game.run(2);
    loads
        .iter()
        .for_each(|&load| game.assert_at(load, [0.0, 2.0, 0.0]));
    assert_eq!(first, model_of(&game, 0));

    root.insert_asset_text("moves.gltf".as_ref(), &MOVES.replace("rise", "soar"));
    game.0
        .world()
        .resource::<AssetServer>()
        .reload("moves.gltf");
    while model_of(&game, 0) == first {
        game.run(1);
    }
    assert_eq!(model_of(&game, 1).clip_index("soar"), Ok(0));
}

#[test]
fn a_models_springs_swing_its_bones_while_the_component_is_there() {
    use towline::model::secondary::{Chain, Joint, Secondary, Tail};
    let joints = vec![Joint {
        stiffness: 0.0,
        gravity: towline::glam::DVec3::X,
        ..Joint::new(0, Tail::Bone(1))
    }];
    let secondary = Secondary::new(
        vec![Chain {
            joints,
            ..Chain::default()
        }],
        Vec::new(),
        Vec::new(),
    );
    let [model, torn] =
        [secondary, Secondary::refused("torn")].map(|own| crane(&[]).with_secondary(own).unwrap());
    let mut game = Game::new();
    let own = game.spawn((at(0.0, 0.0, 5.0), Model::from(model.clone()), ModelSprings));
    spawn_scene(game.0.world_mut(), own, &model);
    game.run(100);
    let hook = game.towline().bone(own, "hook").unwrap();
    game.assert_at(hook, [1.0, 0.0, 5.0]);
    game.entity(own).remove::<ModelSprings>();
    game.run(1);
    game.assert_at(hook, [0.0, -1.0, 5.0]);
    game.spawn((Model::from(torn), ModelSprings));
    assert!(game.complaints()[0].contains("torn"));
}
