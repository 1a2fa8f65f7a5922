//! Clones, extracts and saved worlds, in mid-motion.

use bevy_ecs::entity::{EntityHashMap, SceneEntityMapper};
use bevy_ecs::reflect::ReflectComponent;
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_math::DVec3;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use serde::de::DeserializeSeed;
use towline_bevy::{Extract, Insert, Stowage};

use crate::*;

const NAMES: [&str; 6] = ["tug", "barge", "gull", "lift", "lamp", "mast"];

impl Game {
    pub(crate) fn linked_clone(&mut self, entity: Entity) -> Entity {
        (self.entity(entity)).clone_and_spawn_with_opt_out(|cloner| _ = cloner.linked_cloning(true))
    }

    /// The tug with what it owns, in the order of `NAMES`.
    fn fleet(&mut self, tug: Entity) -> [Entity; 6] {
        let owned = self.get::<Owns>(tug).unwrap().iter();
        let all = Vec::from_iter(
            owned
                .chain(self.get::<Children>(tug).unwrap().iter())
                .chain([tug]),
        );
        let named = |name| {
            *all.iter()
                .find(|&&own| self.get(own) == Some(&Name::new(name)))
                .unwrap()
        };
        NAMES.map(named)
    }

    /// Checks the next four frames of a `harbour`'s fleet, which has been moved by `shift`.
    #[track_caller]
    fn assert_goes_on(&mut self, tug: Entity, shift: Vec3) {
        for frame in [9.0, 10.0, 11.0, 12.0] {
            assert_eq!(self.complaints(), [""; 0]);
            let places = [
                [frame, 0.0, 0.0],
                [frame - 4.0, 0.0, 0.0],
                [0.0, frame * frame / 16.0, 0.0],
                [0.0, 0.0, frame / 2.0],
                [frame, frame / 4.0, 0.0],
                [frame, 0.0, 3.0],
            ];
            for (entity, place) in self.fleet(tug).into_iter().zip(places) {
                self.assert_at(entity, Vec3::from(place) + shift);
            }
        }
    }
}

/// A tug at 8 units a second with a barge half a second behind, a gull on an eased path, a lift
/// and a lamp in a tween, and a mast. They have gone for a second.
fn harbour(plugin: TowlinePlugin) -> (Game, Entity) {
    let mut game = Game::with(plugin);
    let origin = game.origin();
    let all @ [tug, barge, gull, lift, lamp, mast] =
        NAMES.map(|name| game.spawn((Name::new(name), at(0.0, 0.0, 0.0))));
    for &owned in &all[1..5] {
        game.entity(owned).insert(OwnedBy(tug));
    }
    game.entity(tug)
        .insert((moving(8.0, 0.0, 0.0), Leader::by_time(0.5)));
    game.entity(barge).insert(Car::new(tug, 0));
    game.entity(gull)
        .insert(Path::new(8.0).to(Vec3::Y * 16.0).ease(TowEase::InQuad));
    game.entity(lift)
        .tween(Tween::move_to(origin + DVec3::Z * 8.0, 2.0));
    (game.entity(lamp).insert(AttachedTo(tug))).tween(Tween::move_to(DVec3::Y * 4.0, 2.0));
    game.entity(mast)
        .insert((ChildOf(tug), at(0.0, 0.0, 3.0), Tracked));
    game.run(8);
    (game, tug)
}

#[test]
fn a_linked_clone_keeps_track_path_and_tweens_and_takes_them_to_where_it_is_put() {
    for origin in [DVec3::ZERO, DVec3::X * 1e9] {
        for shift in [Vec3::ZERO, Vec3::Z * 50.0] {
            let (mut game, tug) = harbour(TowlinePlugin::default().origin(origin));
            let copy = game.linked_clone(tug);
            game.transform(copy).translation += shift;
            game.assert_goes_on(copy, shift);
            assert_eq!(game.towline().scene().len(), 12);
        }
    }
}

#[test]
fn a_clone_goes_on_when_its_original_has_died_in_that_frame() {
    let (mut game, tug) = harbour(TowlinePlugin::default());
    let first = game.linked_clone(tug);
    game.entity(tug).despawn();
    game.assert_goes_on(first, Vec3::ZERO);
    assert_eq!(game.towline().scene().len(), 6);
}

#[test]
fn what_is_changed_or_left_out_of_a_clone_counts() {
    let (mut game, tug) = harbour(TowlinePlugin::default());
    let [_, _, gull, _, lamp, _] = game.fleet(tug);
    let still = (game.entity(tug)).clone_and_spawn_with_opt_out(|own| _ = own.deny::<Velocity>());
    let loose =
        (game.entity(lamp)).clone_and_spawn_with_opt_out(|own| _ = own.deny::<AttachedTo>());
    let diver = game.entity(gull).clone_and_spawn();
    game.entity(diver).insert(Path::new(8.0).to(Vec3::ZERO));
    // This flight has not been read yet, so there is none to go on with.
    game.entity(gull).insert(Path::new(16.0).to(Vec3::ZERO));
    let stooper = game.entity(gull).clone_and_spawn();
    assert_eq!(game.complaints(), [""; 0]);
    game.assert_at(still, [8.0, 0.0, 0.0]);
    game.assert_at(diver, [0.0, 3.0, 0.0]);
    game.assert_at(stooper, [0.0, 2.0, 0.0]);
    assert_eq!(
        game.towline()
            .scene()
            .parent(game.towline().node(loose).unwrap()),
        None
    );
}

#[test]
fn a_clone_of_a_resting_prefab_flies_from_where_it_is_woken_to_the_same_goal() {
    let mut game = Game::new();
    let prefab = game.spawn((at(0.0, 0.0, 0.0), Path::new(8.0).to(Vec3::X * 8.0), Resting));
    game.run(3);
    let [asleep, awake] = [(); 2].map(|()| game.entity(prefab).clone_and_spawn());
    game.entity(awake)
        .remove::<Resting>()
        .insert(at(8.0, 4.0, 0.0));
    game.run(2);
    game.assert_at(asleep, [0.0, 0.0, 0.0]);
    game.assert_at(awake, [8.0, 2.0, 0.0]);
    game.entity(asleep).remove::<Resting>();
    game.run(2);
    game.assert_at(asleep, [2.0, 0.0, 0.0]);
}

#[test]
fn a_clone_of_a_model_goes_on_fading_with_its_own_bones() {
    let (mut game, crane) = (Game::new(), crane(&["out", "up"]));
    let root = game.spawn((
        Model::from(crane.clone()),
        Play::new("out").speed(0.0).time(0.5),
    ));
    spawn_scene(game.0.world_mut(), root, &crane);
    game.run(1);
    game.entity(root)
        .insert(Play::new("up").speed(0.0).time(0.25).fade(0.5));
    game.run(2);
    let copy = game.linked_clone(root);
    assert_eq!(game.complaints(), [""; 0]);
    let hooks = [root, copy].map(|own| game.towline().bone(own, "hook").unwrap());
    assert_ne!(hooks[0], hooks[1]);
    hooks
        .into_iter()
        .for_each(|hook| game.assert_at(hook, [1.0, 0.5, 0.0]));
    assert_eq!(game.towline().scene().len(), 2, "nothing names a bone");
}

#[test]
fn an_extract_goes_on_in_another_world_at_another_place_and_time() {
    let (mut game, tug) = harbour(TowlinePlugin::default());
    let pier = game.spawn(at(0.0, 0.0, 0.0));
    let knight = (
        Model::from(towline_io::gltf::knight()),
        Play::new("swing"),
        Aim::new(Vec3::X),
    );
    let knight = game.spawn((knight, Name::new("knight"), OwnedBy(tug), Follow::new(pier)));
    let extract = Towline::extract(game.0.world_mut(), tug).unwrap();
    let extract: Extract = postcard::from_bytes(&postcard::to_allocvec(&extract).unwrap()).unwrap();

    let far = DVec3::X * 1e9;
    let mut level = Game::with(TowlinePlugin::default().origin(far));
    let quay = level.spawn(at(0.0, 0.0, 0.0));
    level.run(3);
    let how = Insert::other_world()
        .map(pier, quay)
        .position(far + DVec3::new(8.0, 0.0, 50.0));
    let count = level.0.world().entities().count_spawned();
    let error = Towline::insert(level.0.world_mut(), &extract, &how).unwrap_err();
    assert!(error.to_string().contains("builtin:knight"), "{error}");
    assert_eq!(level.0.world().entities().count_spawned(), count);

    let extract = extract.with_models(&[towline_io::gltf::knight()]).unwrap();
    let copies = Towline::insert(level.0.world_mut(), &extract, &how).unwrap();
    level.assert_goes_on(copies[&tug], Vec3::Z * 50.0);
    assert_eq!(level.get(copies[&knight]), Some(&Follow::new(quay)));
    let aim = level.get::<Aim>(copies[&knight]).unwrap();
    assert_eq!(
        aim.target.absolute_point(),
        Some(far + DVec3::new(1.0, 0.0, 50.0))
    );
    assert_eq!(level.get::<Play>(copies[&knight]).unwrap().time, Some(0.5));
}

/// Saves the entities' components as RON and loads them into `level`, as Bevy's `DynamicWorld` does.
fn transplant(game: &mut Game, entities: &[Entity], level: &mut Game) -> EntityHashMap<Entity> {
    let types = level.0.world().resource::<AppTypeRegistry>().clone();
    types.write().register::<Transform>();
    types.write().register::<Name>();
    types.write().register::<ChildOf>();
    types.write().register::<Children>();
    let (types, world) = (types.read(), level.0.world_mut());
    let mut map =
        EntityHashMap::from_iter(entities.iter().map(|&old| (old, world.spawn_empty().id())));
    for &old in entities {
        for (_, kind) in types.iter_with_data::<ReflectComponent>() {
            let Some(own) = kind.reflect(game.0.world().entity(old)) else {
                continue;
            };
            let text =
                ron::to_string(&ReflectSerializer::new(own.as_partial_reflect(), &types)).unwrap();
            let mut reader = ron::Deserializer::from_str(&text).unwrap();
            let (own, new) = (
                ReflectDeserializer::new(&types)
                    .deserialize(&mut reader)
                    .unwrap(),
                map[&old],
            );
            SceneEntityMapper::world_scope(&mut map, world, |world, map| {
                let (entity, hooks) = (&mut world.entity_mut(new), RelationshipHookMode::Skip);
                kind.apply_or_insert_mapped(entity, &*own, &types, map, hooks);
            });
        }
    }
    map
}

#[test]
fn a_stowed_world_goes_on_when_it_is_loaded_by_itself_or_below_a_root() {
    for origin in [DVec3::ZERO, DVec3::X * 1e9] {
        for root in [None, Some(Vec3::ZERO), Some(Vec3::Y * 7.0)] {
            let (mut game, tug) = harbour(TowlinePlugin::default().origin(origin));
            let fleet = game.fleet(tug);
            Towline::stow(game.0.world_mut(), fleet).unwrap();
            let mut level = Game::with(TowlinePlugin::default().origin(origin));
            level.run(3);
            let map = transplant(&mut game, &fleet, &mut level);
            if let Some(root) = root {
                let root = level.spawn(Transform::from_translation(root));
                fleet[..5]
                    .iter()
                    .for_each(|old| _ = level.entity(root).add_child(map[old]));
            }
            level.assert_goes_on(map[&tug], root.unwrap_or_default());
            assert_eq!(
                level.towline().scene().len(),
                6 + usize::from(root.is_some())
            );
            game.assert_goes_on(tug, Vec3::ZERO);
            assert!(
                game.get::<Stowage>(tug).is_none() && level.get::<Stowage>(map[&tug]).is_none()
            );
        }
    }
}

#[cfg(feature = "asset")]
#[test]
fn a_stowed_world_waits_for_its_model_and_starts_afresh_if_that_cannot_be_loaded() {
    use bevy_asset::io::memory::{Dir, MemoryAssetReader};
    use bevy_asset::io::{AssetSourceBuilder, AssetSourceId};
    use bevy_asset::{AssetApp, AssetPlugin};

    let file = r#"{ "asset": { "version": "2.0" }, "nodes": [{ "name": "flag" }], "scenes": [{ "nodes": [0] }] }"#;
    for is_there in [true, false] {
        let (mut game, tug) = harbour(TowlinePlugin::default());
        let model = towline_io::gltf::from_bytes_with(file.as_bytes(), &[]).unwrap();
        game.entity(tug)
            .insert(Model::from(model.with_source("tug.gltf")));
        let fleet = game.fleet(tug);
        Towline::stow(game.0.world_mut(), fleet).unwrap();

        let (mut app, root) = (App::new(), Dir::default());
        if is_there {
            root.insert_asset_text("tug.gltf".as_ref(), file);
        }
        let source =
            AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
        app.register_asset_source(AssetSourceId::Default, source)
            .add_plugins(AssetPlugin::default());
        let mut level = Game::start(app, TowlinePlugin::default());
        let tug = transplant(&mut game, &fleet, &mut level)[&tug];
        level.pause(true);
        let mut complaints = Vec::new();
        while level.towline().node(tug).is_none() {
            complaints.extend(level.complaints());
        }
        level.pause(false);
        if is_there {
            level.assert_goes_on(tug, Vec3::ZERO);
            assert!(complaints.is_empty() && level.towline().is_loaded(tug));
            // A whole state finds the loaded asset too.
            let saved = Towline::save(level.0.world_mut()).unwrap();
            Towline::load(level.0.world_mut(), &saved, &[], Some).unwrap();
            assert!(level.complaints().is_empty() && level.towline().is_loaded(tug));
        } else {
            assert!(
                complaints[0].contains("\"tug.gltf\" cannot be used"),
                "{complaints:?}"
            );
            level.run(1);
            level.assert_at(tug, [9.0, 0.0, 0.0]);
        }
    }
}

#[test]
fn a_stowed_rider_of_a_bone_that_was_not_saved_finds_it_again() {
    let (mut game, crane) = (Game::new(), crane(&[]));
    let root = game.spawn((at(0.0, 5.0, 0.0), moving(8.0, 0.0, 0.0)));
    spawn_scene(game.0.world_mut(), root, &crane);
    let load = game.spawn((at(0.0, 0.0, 1.0), AttachedTo(root), Socket::new("hook")));
    let eye = game.spawn(snap_to(root).socket("hook"));
    game.run(2);
    Towline::stow(game.0.world_mut(), [root, load, eye]).unwrap();
    game.entity(root).remove::<Children>();

    let mut level = Game::new();
    let map = transplant(&mut game, &[root, load, eye], &mut level);
    level.run(1);
    spawn_scene(level.0.world_mut(), map[&root], &crane);
    assert_eq!(level.complaints(), [""; 0]);
    level.assert_at(map[&load], [4.0, 4.0, 1.0]);
    level.assert_at(map[&eye], [4.0, 4.0, 0.0]);
}
