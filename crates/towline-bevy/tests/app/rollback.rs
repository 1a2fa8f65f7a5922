//! One snapshot and one restore.

use bevy_app::FixedMain;
use towline_bevy::towline::Error;

use crate::*;

/// What a game knows its entities by, whatever their handles.
fn roll(game: &mut Game) -> Vec<(String, Entity)> {
    let world = game.0.world_mut();
    let mut named = world.query_filtered::<(&Name, Entity), Without<ChildOf>>();
    let mut all = Vec::from_iter(
        named
            .iter(world)
            .map(|(name, entity)| (name.to_string(), entity)),
    );
    all.sort();
    all
}

fn newcomer(game: &mut Game, name: String) -> Entity {
    game.spawn((at(name.len() as f32, 0.0, 1.0), Name::new(name), Tracked))
}

/// Plays a tick whose input depends on its number alone.
fn tick(game: &mut Game, number: u64, is_fixed: bool) -> (u64, Vec<(String, Transform)>) {
    let mut rng = Rng::new(number);
    for serial in 0..3 {
        let all = roll(game);
        if all.len() < 8 {
            newcomer(game, format!("{number:08}/{serial}"));
            continue;
        }
        let (first, second) = (
            below(&mut rng, all.len()),
            1 + below(&mut rng, all.len() - 1),
        );
        let other = all[(first + second) % all.len()].1;
        let mut entity = game.entity(all[first].1);
        match below(&mut rng, 14) {
            0 => entity.despawn(),
            1 => _ = entity.insert(AttachedTo(other)),
            2 => _ = entity.attach_to(other, Keep::World),
            3 => _ = entity.remove::<(AttachedTo, Follow, Resting)>(),
            4 => _ = entity.insert(snap_to(other).half_life(0.3).look_at(true)),
            5 => _ = entity.insert(Velocity::new(Vec3::X, Vec3::Y * 0.3)),
            6 => _ = entity.insert(Path::new(3.0).to(other)),
            7 => _ = entity.insert(Leader::by_distance(0.3)),
            8 => _ = entity.insert(Car::new(other, 0)),
            9 => _ = entity.insert(Helm::default()),
            10 => _ = entity.insert(Resting),
            11 => _ = entity.teleport(Vec3::Z * 3.0),
            12 => _ = entity.insert(OwnedBy(other)),
            _ => entity.get_mut::<Transform>().unwrap().translation.y += 0.3,
        }
    }
    if is_fixed {
        let world = game.0.world_mut();
        world
            .resource_mut::<Time>()
            .advance_by(Duration::from_millis(20));
        world.run_schedule(FixedMain);
    } else {
        game.run(1);
    }
    let poses = roll(game)
        .into_iter()
        .map(|(name, entity)| (name, *game.get(entity).unwrap()));
    let poses = poses.collect();
    (game.towline().scene().digest(), poses)
}

#[test]
fn seven_ticks_of_anything_replay_to_the_same_digest_and_transforms() {
    let mut revived = 0;
    for seed in 0..10 {
        let is_fixed = seed % 2 == 1;
        let mut game = Game::with(plugins()[2 * usize::from(is_fixed)].clone());
        for start in (0..12).map(|round| seed * 1000 + round * 7) {
            let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
            let play = |game: &mut Game| {
                Vec::from_iter((start..start + 7).map(|number| tick(game, number, is_fixed)))
            };
            let first = play(&mut game);
            for _ in 0..2 {
                let restored = Towline::restore(game.0.world_mut(), &snapshot).unwrap();
                revived += restored.revived().len();
                for (number, (again, first)) in play(&mut game).iter().zip(&first).enumerate() {
                    assert_eq!(again, first, "tick {start} + {number}");
                }
            }
        }
    }
    assert!(revived > 50);
}

#[test]
fn a_restore_brings_back_poses_drivers_and_the_dead() {
    let mut game = Game::new();
    let ship = game.spawn((at(0.0, 0.0, 0.0), moving(8.0, 0.0, 0.0)));
    let turret = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(ship)));
    let scenery = game.spawn(at(0.0, 0.0, 0.0));
    game.run(2);
    let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
    game.entity(ship).despawn();
    let shell = game.spawn(moving(0.0, 1.0, 0.0));
    game.entity(scenery).insert(snap_to(turret));
    game.run(3);

    let restored = Towline::restore(game.0.world_mut(), &snapshot).unwrap();
    let &[(old, new)] = restored.revived() else {
        panic!("{restored:?}");
    };
    assert_eq!((old, restored.despawned()), (ship, &[shell][..]));
    assert_eq!(game.get(turret), Some(&AttachedTo(new)));
    assert_eq!(game.get::<Follow>(scenery), None);
    assert_eq!(*game.transform(turret), at(2.0, 1.0, 0.0));
    assert_eq!(game.run(1), []);
    game.assert_at(turret, [3.0, 1.0, 0.0]);
}

#[test]
fn a_model_that_the_game_respawned_gets_its_riders_back() {
    let mut game = Game::new();
    let knight = |game: &mut Game| {
        let knight = game.spawn(at(5.0, 0.0, 0.0));
        let hand = game.spawn((at(0.0, 1.0, 0.0), Name::new("hand"), ChildOf(knight)));
        [knight, hand]
    };
    let [old, _] = knight(&mut game);
    let sword = game.spawn((at(0.0, 0.0, 1.0), AttachedTo(old), Socket::new("hand")));
    game.run(1);
    let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
    let digest = game.towline().scene().digest();
    game.entity(old).despawn();
    game.run(1);

    let [new, hand] = knight(&mut game);
    let world = game.0.world_mut();
    let clash = Towline::restore_with(world, &snapshot, |_| new);
    assert!(matches!(clash, Err(Error::Rollback(_))));
    let respawned = |entity| if entity == old { new } else { entity };
    let restored = Towline::restore_with(world, &snapshot, respawned).unwrap();
    assert_eq!(restored.revived(), []);
    assert_eq!(game.towline().scene().digest(), digest);
    game.transform(hand).translation.y = 2.0;
    game.run(1);
    game.assert_at(sword, [5.0, 2.0, 1.0]);
}

#[test]
fn a_world_without_the_plugin_is_an_error() {
    let outcome = Towline::snapshot(&mut World::new());
    assert!(outcome.unwrap_err().to_string().contains("TowlinePlugin"));
}

#[test]
fn rider_that_was_child_of_a_bone_which_is_not_revived_is_drawn_on_its_parent() {
    let mut game = Game::new();
    let (ship, model) = (
        game.spawn(at(10.0, 0.0, 0.0)),
        game.spawn(at(0.0, 0.0, 0.0)),
    );
    let bone = game.spawn((at(0.0, 5.0, 0.0), ChildOf(model)));
    let rider = game.spawn((at(1.0, 0.0, 0.0), AttachedTo(ship), ChildOf(bone)));
    let snapshot = Towline::snapshot(game.0.world_mut()).unwrap();
    game.entity(rider).remove::<ChildOf>();
    game.entity(bone).despawn();
    Towline::restore(game.0.world_mut(), &snapshot).unwrap();
    game.run(1);
    game.assert_at(rider, [11.0, 0.0, 0.0]);
    game.transform(ship).translation.x = 20.0;
    game.run(1);
    game.assert_at(rider, [21.0, 0.0, 0.0]);
}
