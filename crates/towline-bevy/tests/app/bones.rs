//! The entities of a spawned scene, posed by a `Model`.

use bevy_ecs::entity_disabling::Disabled;

use crate::*;

/// A crane at z = 5 that plays `out`, with its scene.
fn drawn_crane(game: &mut Game) -> Entity {
    let model = crane(&["out", "up"]);
    let own = game.spawn((
        at(0.0, 0.0, 5.0),
        Model::from(model.clone()),
        Play::new("out"),
    ));
    spawn_scene(game.0.world_mut(), own, &model);
    own
}

/// The nameless bone, the hook and the arm, by Bevy's links alone.
fn bones(game: &Game, root: Entity) -> [Entity; 3] {
    let first = |&parent: &Entity| Some(game.get::<Children>(parent)?[0]);
    let chain = Vec::from_iter(std::iter::successors(Some(root), first));
    [chain[4], chain[3], chain[2]]
}

#[track_caller]
fn assert_arm(game: &Game, root: Entity, [x, y, z]: [f32; 3]) {
    game.assert_at(bones(game, root)[0], [x, y - 2.0, z]);
}

fn respawn_scene(game: &mut Game, root: Entity) {
    game.entity(root).despawn_children();
    spawn_scene(game.0.world_mut(), root, &crane(&[]));
}

#[test]
fn bones_are_posed_in_the_first_frame_and_again_after_a_reload() {
    for plugin in &plugins()[..2] {
        let mut game = Game::stepping(plugin.clone(), 1.0);
        let own = drawn_crane(&mut game);
        let by_name = game.spawn((AttachedTo(own), Socket::new("hook")));
        let by_entity = game.spawn(AttachedTo(bones(&game, own)[1]));
        for x in [1.0, 2.0, 3.0] {
            let mut events = game.run(1).into_iter();
            assert!(
                events.all(|event| matches!(event.0, EventKind::Attached | EventKind::Despawned))
            );
            assert_arm(&game, own, [x, 0.0, 5.0]);
            for rider in [by_name, by_entity] {
                game.assert_at(rider, [x, -1.0, 5.0]);
            }
            assert_eq!(game.towline().bone(own, "hook"), Some(bones(&game, own)[1]));
            assert!(game.get::<OwnedBy>(bones(&game, own)[1]).is_none());
            respawn_scene(&mut game, own);
        }
        game.entity(own).despawn();
        game.run(1);
        assert_eq!(game.towline().scene().len(), 2);
    }
}

#[test]
fn bones_are_drawn_between_steps() {
    let mut game = Game::stepping(TowlinePlugin::fixed(), 4.0);
    let own = drawn_crane(&mut game);
    game.entity(own).insert(Play::new("out").speed(0.25));
    game.run(7);
    for quarter in 4..12_u8 {
        game.run(1);
        assert_arm(&game, own, [f32::from(quarter) / 4.0, 0.0, 5.0]);
    }
}

#[test]
fn what_named_a_bone_before_the_model_came_keeps_it_also_after_the_model_goes() {
    let mut game = Game::new();
    let own = game.spawn(at(0.0, 0.0, 5.0));
    spawn_scene(game.0.world_mut(), own, &crane(&[]));
    let [tip, hook, arm] = bones(&game, own);
    let riders = [
        game.spawn(snap_to(hook)),
        game.spawn(AttachedTo(hook)),
        game.spawn((AttachedTo(own), Socket::new("hook"))),
    ];
    game.run(1);
    game.entity(own)
        .insert((Model::from(crane(&["out"])), Play::new("out")));
    game.run(2);
    game.assert_at(tip, [2.0, -2.0, 5.0]);
    riders
        .iter()
        .for_each(|&rider| game.assert_at(rider, [2.0, -1.0, 5.0]));

    game.entity(own).remove::<Model>();
    assert_eq!(game.run(1), []);
    game.transform(arm).translation.y = 4.0;
    game.run(1);
    game.assert_at(tip, [2.0, 2.0, 5.0]);
    riders
        .iter()
        .for_each(|&rider| game.assert_at(rider, [2.0, 3.0, 5.0]));
}

#[test]
fn a_bone_without_a_track_is_the_games_to_pose_or_to_rig() {
    let mut game = Game::new();
    let own = drawn_crane(&mut game);
    game.run(1);
    let [tip, hook, _] = bones(&game, own);
    let load = game.spawn(AttachedTo(tip));
    game.transform(hook).translation.y = -3.0;
    game.run(1);
    game.assert_at(load, [2.0, -4.0, 5.0]);
    game.entity(hook).insert(Constraint::new(Vec3::splat(7.0)));
    game.run(1);
    game.assert_at(tip, [7.0, 6.0, 7.0]);
    game.assert_at(load, [7.0, 6.0, 7.0]);
}

#[test]
fn a_swap_keeps_the_clip_and_the_entities() {
    let mut game = Game::new();
    let own = drawn_crane(&mut game);
    game.run(2);
    let before = bones(&game, own);
    game.entity(own).insert(Model::from(crane(&["up", "out"])));
    assert_eq!(game.run(2), []);
    assert_eq!(bones(&game, own), before);
    assert_arm(&game, own, [4.0, 0.0, 5.0]);
    assert_eq!(game.towline().scene().len(), 1);
}

#[test]
fn a_linked_clone_has_bones_of_its_own() {
    let mut game = Game::new();
    let own = drawn_crane(&mut game);
    game.run(2);
    let copy = game
        .entity(own)
        .clone_and_spawn_with_opt_out(|cloner| _ = cloner.linked_cloning(true));
    game.transform(copy).translation.z = 9.0;
    game.run(1);
    assert_arm(&game, copy, [3.0, 0.0, 9.0]);
    game.entity(copy).insert(Play::new("up"));
    game.run(1);
    assert_arm(&game, own, [4.0, 0.0, 5.0]);
    assert_arm(&game, copy, [0.0, 1.0, 9.0]);
}

#[test]
fn a_pooled_model_stands_still_and_goes_on() {
    let mut game = Game::new();
    let own = drawn_crane(&mut game);
    game.run(2);
    game.entity(own)
        .insert(Resting)
        .insert_recursive::<Children>(Disabled);
    game.run(3);
    game.entity(own)
        .remove::<Resting>()
        .remove_recursive::<Children, Disabled>()
        .insert(at(0.0, 0.0, 9.0));
    game.run(1);
    assert_arm(&game, own, [3.0, 0.0, 9.0]);
}

#[test]
fn a_rollback_reaches_the_bones_also_if_the_scene_has_come_or_been_reloaded_since() {
    for (had_scene, reloads) in [(true, false), (true, true), (false, true)] {
        let mut game = Game::new();
        let own = drawn_crane(&mut game);
        game.entity(own)
            .insert(Aim::new(Vec3::Z * 1e6).bone("hook").pitch(0.0, 0.0));
        let load = game.spawn((AttachedTo(own), Socket::new("hook")));
        if !had_scene {
            game.entity(own).despawn_children();
        }
        game.run(2);
        let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
        game.run(1);
        let digest = game.towline().scene().digest();
        if reloads {
            respawn_scene(&mut game, own);
        }
        game.entity(own).insert(Play::new("up"));
        game.run(3);
        let restored = Towline::restore(game.0.world_mut(), &snapshot).unwrap();
        assert_eq!(
            (restored.revived(), restored.despawned()),
            (&[][..], &[][..])
        );
        game.run(1);
        assert_eq!(game.towline().scene().digest(), digest);
        assert_arm(&game, own, [3.0, 0.0, 5.0]);
        game.assert_at(load, [3.0, -1.0, 5.0]);
    }
}

#[test]
fn what_lies_between_a_model_and_its_bones_moves_its_riders_too() {
    let mut game = Game::new();
    let own = drawn_crane(&mut game);
    let scene = game.get::<Children>(own).unwrap()[0];
    game.entity(scene)
        .insert((Name::new("arm"), Transform::from_rotation(quarter_turn())));
    let load = game.spawn((AttachedTo(own), Socket::new("hook")));
    game.run(3);
    game.assert_at(bones(&game, own)[1], [1.0, 3.0, 5.0]);
    game.assert_at(load, [1.0, 3.0, 5.0]);
}

#[test]
fn a_scene_on_a_child_of_the_model_is_posed_in_each_frame_in_which_it_is_spawned() {
    let mut game = Game::new();
    let own = game.spawn((Model::from(crane(&["out"])), Play::new("out")));
    let looks = game.spawn((at(0.0, 0.0, 5.0), ChildOf(own)));
    game.run(1);
    for x in [2.0, 3.0, 4.0] {
        respawn_scene(&mut game, looks);
        game.run(1);
        assert_arm(&game, looks, [x, 0.0, 5.0]);
    }
}

#[test]
fn a_rider_with_the_same_bones_is_posed_by_its_own_model() {
    let mut game = Game::new();
    let [mount, rider] = [(); 2].map(|()| drawn_crane(&mut game));
    let saddle = bones(&game, mount)[0];
    game.entity(rider)
        .insert((ChildOf(saddle), Play::new("up")));
    game.run(2);
    game.assert_at(saddle, [2.0, -2.0, 5.0]);
    assert_arm(&game, rider, [2.0, 0.0, 10.0]);
}

#[test]
fn a_bone_gets_a_node_only_once_it_is_named_or_edited_and_a_rollback_takes_an_edit_back() {
    for plugin in plugins() {
        let mut game = Game::with(plugin);
        let own = drawn_crane(&mut game);
        game.run(2);
        let [tip, hook, _] = bones(&game, own);
        assert_eq!(game.towline().bone(own, "hook"), Some(hook));
        assert_eq!(game.towline().scene().len(), 1);
        let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();

        game.transform(hook).translation.y = -3.0;
        game.run(2);
        assert_eq!(game.towline().scene().len(), 3);
        assert_eq!(game.get::<Transform>(hook).unwrap().translation.y, -3.0);
        assert_eq!(game.towline().node(tip), None);

        Towline::restore(game.0.world_mut(), &snapshot).unwrap();
        game.run(2);
        assert_eq!(game.towline().scene().len(), 1);
        assert_eq!(game.get::<Transform>(hook).unwrap().translation.y, -1.0);
    }
}
