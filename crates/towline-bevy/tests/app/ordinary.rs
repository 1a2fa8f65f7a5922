//! Game code that was written with no thought of towline.

use bevy_app::{FixedUpdate, Update};
use bevy_ecs::schedule::ScheduleLabel;

use crate::*;

fn close(actual: Vec3, expected: [f32; 3]) -> bool {
    actual.distance(expected.into()) < 2e-3
}

#[test]
fn being_a_target_never_changes_how_an_entity_moves() {
    type Interest = fn(&mut Game, Entity);
    let interests: [Interest; 5] = [
        |game, hero| _ = game.spawn(Follow::new(hero).look_at(true)),
        |game, hero| _ = game.spawn(snap_to(hero).half_life(0.1)),
        |game, hero| _ = game.spawn(AttachedTo(hero)),
        |game, hero| _ = game.spawn(Path::new(1.0).to(hero)),
        |game, hero| _ = game.entity(hero).insert(RecordHistory::default()),
    ];
    type Edit = fn(&mut Transform);
    let edits: [Edit; 4] = [
        |own| own.translation.y = 1.0 - own.translation.y,
        |own| own.translation.x += 0.01,
        |own| own.rotate_y(0.01),
        |own| own.scale.z += 0.001,
    ];
    let play = |interest: Interest, edit: Edit| {
        let mut game = Game::with(TowlinePlugin::fixed());
        let frame = Duration::from_secs_f64(1.0 / 144.0);
        game.0
            .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
        let hero = game.spawn(at(0.0, 0.0, 0.0));
        interest(&mut game, hero);
        let run = move |mut all: Query<&mut Transform>, time: Res<Time>| {
            let mut own = all.get_mut(hero).unwrap();
            own.translation.x += 6.0 * time.delta_secs();
            own.rotate_x(0.02);
        };
        let fidget = move |mut all: Query<&mut Transform>, mut commands: Commands| {
            let mut own = all.get_mut(hero).unwrap();
            edit(&mut own);
            commands.insert_resource(Last(*own));
        };
        game.0
            .add_systems(FixedUpdate, run)
            .add_systems(Update, fidget);
        game.run(145);
        game.0.world().resource::<Last>().0
    };
    #[derive(Resource)]
    struct Last(Transform);

    assert_eq!(play(|_, _| {}, edits[0]).translation.x, 6.0);
    for edit in edits {
        let alone = play(|_, _| {}, edit);
        for interest in interests {
            assert_eq!(play(interest, edit), alone);
        }
    }
}

#[test]
fn walking_on_a_platform_adds_to_its_motion() {
    for plugin in plugins() {
        for schedule in [Update.intern(), FixedUpdate.intern()] {
            let mut game = Game::stepping(plugin.clone(), 1.0);
            let platform = game.spawn(at(0.0, 0.0, 0.0));
            let hero = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(platform)));
            game.run(1);
            let walk = move |mut all: Query<&mut Transform>| {
                all.get_mut(platform).unwrap().translation.x += 0.5;
                all.get_mut(hero).unwrap().translation.z += 0.1;
            };
            game.0.add_systems(schedule, walk);
            game.run(10);
            assert!(close(game.true_position(hero), [5.0, 1.0, 1.0]));
        }
    }
}

#[test]
fn turning_on_a_turntable_adds_to_its_turn() {
    for plugin in plugins() {
        let mut game = Game::stepping(plugin, 3.0);
        let table = game.spawn(at(0.0, 0.0, 0.0));
        let dancer = game.spawn((at(2.0, 0.0, 0.0), AttachedTo(table)));
        game.run(1);
        let turn = move |mut all: Query<&mut Transform>| {
            all.get_mut(table).unwrap().rotate_z(0.1);
            all.get_mut(dancer).unwrap().rotate_z(0.05);
        };
        game.0.add_systems(Update, turn);
        game.run(10);
        game.assert_at(dancer, [2.0 * 1f32.cos(), 2.0 * 1f32.sin(), 0.0]);
        let turned = game.transform(dancer).rotation;
        assert!(turned.abs_diff_eq(Quat::from_rotation_z(1.5), 1e-5));
    }
}

#[test]
fn a_pose_given_with_an_attach_is_the_pose_on_the_parent() {
    type Attach = fn(EntityWorldMut, Entity);
    let ways: [Attach; 6] = [
        |mut sword, to| _ = sword.insert((at(0.0, 3.0, 0.0), AttachedTo(to))),
        |mut sword, to| _ = sword.insert((AttachedTo(to), at(0.0, 3.0, 0.0))),
        |mut sword, to| _ = sword.insert((AttachedTo(to), LocalTransform(at(0.0, 3.0, 0.0)))),
        |mut sword, to| {
            let grip = LocalTransform(at(0.0, 3.0, 0.0));
            sword.insert(grip).attach_to(to, Keep::Local);
        },
        |mut sword, to| {
            let grip = LocalTransform(at(0.0, 2.0, 0.0));
            sword.insert(grip).attach_to_socket(to, "hand", Keep::Local);
        },
        |mut sword, to| {
            let grip = LocalTransform(at(0.0, 2.0, 0.0));
            sword.attach_to_socket(to, "hand", Keep::World).insert(grip);
        },
    ];
    for (way, attach) in ways.into_iter().enumerate() {
        for (was_held, plugin) in [false, true]
            .into_iter()
            .flat_map(|held| plugins().map(|plugin| (held, plugin)))
        {
            let mut game = Game::stepping(plugin, 2.0);
            let rack = game.spawn(at(-7.0, 0.0, 0.0));
            let knight = game.spawn(at(10.0, 0.0, 0.0));
            game.spawn((at(0.0, 1.0, 0.0), Name::new("hand"), ChildOf(knight)));
            let sword = game.spawn(at(1.0, 1.0, 1.0));
            if was_held {
                game.entity(sword).insert(AttachedTo(rack));
            }
            game.run(2);
            attach(game.entity(sword), knight);
            for _ in 0..3 {
                game.run(1);
                let drawn = game.get::<GlobalTransform>(sword).unwrap().translation();
                assert!(close(drawn, [10.0, 3.0, 0.0]), "{way} {was_held}: {drawn}");
            }
        }
    }
}

#[test]
fn taking_a_component_with_what_it_requires_is_not_death() {
    fn check<T: Component>(make: fn(Entity) -> T) {
        let mut game = Game::new();
        let other = game.spawn(at(0.0, 0.0, 0.0));
        let ship = game.spawn((at(0.0, 0.0, 0.0), make(other)));
        let turret = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(ship), OwnedBy(ship)));
        game.run(1);
        game.entity(ship).remove_with_requires::<T>();
        game.run(1);
        game.transform(ship).translation = Vec3::X * 4.0;
        game.transform(ship).rotation = Quat::IDENTITY;
        game.run(2);
        game.assert_at(turret, [4.0, 1.0, 0.0]);
    }
    check(|_| moving(1.0, 0.0, 0.0));
    check(|_| Helm::default());
    check(snap_to);
    check(AttachedTo);
    check(OwnedBy);
    check(|other| Path::new(1.0).to(other));
    check(|other| Car::new(other, 0));
    check(|_| Leader::default());
    check(|_| RecordHistory::default());
    check(|_| Tracked);
}

#[test]
fn a_component_brings_the_transform_that_it_needs() {
    let mut game = Game::new();
    let buoy = game.spawn(at(1.0, 0.0, 0.0));
    let movers = [
        game.spawn(moving(2.0, 0.0, 0.0)),
        game.spawn(snap_to(buoy)),
        game.spawn(AttachedTo(buoy)),
        game.spawn(Path::new(4.0).to(buoy)),
    ];
    let owned = game.spawn(OwnedBy(buoy));
    game.run(4);
    for mover in movers {
        game.assert_at(mover, [1.0, 0.0, 0.0]);
    }
    assert_eq!(game.get::<Transform>(owned), None);
}
