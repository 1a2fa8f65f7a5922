use EventKind::{Attached, Despawned, Detached, Refused};
use towline_hecs::towline::{Command, Handler};

use crate::*;

#[test]
fn attach_and_detach_work_at_once_on_unread_edits_in_each_mode() -> Result<(), Error> {
    let at_3 = Keep::At(DVec3::X * 3.0);
    let modes = [
        (Keep::World, 1.0, 1.0),
        (Keep::Position, 1.0, 1.0),
        (Keep::Local, 12.0, 1.0),
    ];
    for (keep, attached, detached) in modes.into_iter().chain([(at_3, 16.0, 3.0)]) {
        let mut game = Game::default();
        let base = game.spawn((x(0.0),));
        let parent = game.spawn((
            LocalPose::new(Pose::IDENTITY.with_scale([2.0; 3])),
            Parent(base),
        ));
        game.run(1);
        game.local(base).position.x = 10.0;
        let child = game.spawn((x(1.0),));
        game.towline.attach(&mut game.world, child, parent, keep)?;
        game.assert_at(child, [attached, 0.0, 0.0]);
        assert_eq!(game.get(child), Some(Parent(parent)));
        assert_eq!(game.run(1), [(Attached, child, Some(parent))]);

        game.towline.detach(&mut game.world, child, keep)?;
        game.assert_at(child, [detached, 0.0, 0.0]);
        assert_eq!(game.get::<Parent>(child), None);
        assert_eq!(game.run(1), [(Detached, child, Some(parent))]);
    }
    Ok(())
}

#[test]
fn changing_parent_keeps_the_local_pose_and_removing_it_the_world_pose() {
    let mut game = Game::default();
    let [a, b] = [10.0, 20.0].map(|at| game.spawn((x(at),)));
    let child = game.spawn((x(1.0), Parent(a)));
    game.run(1);
    game.world.get::<&mut Parent>(child).unwrap().0 = b;
    assert_eq!(
        game.run(1),
        [(Detached, child, Some(a)), (Attached, child, Some(b))]
    );
    game.assert_at(child, [21.0, 0.0, 0.0]);
    game.world.remove_one::<Parent>(child).unwrap();
    game.run(1);
    assert_eq!(*game.local(child), x(21.0));
}

#[test]
fn despawn_behind_the_back_detaches_children_and_kills_the_owned() {
    let mut game = Game::default();
    let [middle, leaf] = [(); 2].map(|()| game.spawn((x(1.0),)));
    let ship = game.spawn((x(10.0),));
    game.world
        .insert(middle, (Owner(ship), Parent(ship)))
        .unwrap();
    game.insert(leaf, Owner(middle));
    let rider = game.spawn((x(1.0), Parent(middle)));
    game.run(1);
    game.world.despawn(ship).unwrap();
    // The same id and the same count must not hide it.
    assert_eq!(game.spawn((x(-5.0),)).id(), ship.id());

    let (deaths, others): (Vec<_>, Vec<_>) =
        game.run(2).into_iter().partition(|e| e.0 == Despawned);
    assert_eq!(
        deaths,
        [leaf, middle, ship].map(|entity| (Despawned, entity, None))
    );
    assert_eq!(others, [(Detached, rider, Some(middle))]);
    assert!(!game.world.contains(leaf) && !game.world.contains(middle));
    assert_eq!(game.get::<Parent>(rider), None);
    game.assert_at(rider, [12.0, 0.0, 0.0]);
}

#[test]
fn entity_dies_with_an_owner_that_was_despawned_before_any_step() {
    let mut game = Game::default();
    let owner = game.spawn(());
    let owned = game.spawn((Owner(owner),));
    game.world.despawn(owner).unwrap();
    assert_eq!(game.run(1), [(Despawned, owned, None)]);
    assert!(game.world.is_empty());
}

#[test]
fn entity_that_changed_hands_survives_its_old_owner() {
    let mut game = Game::default();
    let [old, new] = [(); 2].map(|()| game.spawn(()));
    let item = game.spawn((Owner(old),));
    game.run(1);
    game.world.despawn(old).unwrap();
    game.insert(item, Owner(new));
    assert_eq!(game.run(1), [(Despawned, old, None)]);
}

#[test]
fn cleared_world_starts_afresh() {
    let mut game = Game::default();
    for offset in [10.0, 20.0] {
        game.world.clear();
        let parent = game.spawn((x(offset),));
        let child = game.spawn((x(1.0), Parent(parent), Owner(parent)));
        game.run(2);
        game.assert_at(child, [offset + 1.0, 0.0, 0.0]);
        assert_eq!(game.towline.scene().len(), 2);
    }
}

#[test]
fn entity_moved_from_another_world_gets_a_new_node() {
    let [mut from, mut to] = [(); 2].map(|()| Game::default());
    let ship = from.spawn((x(1.0), Velocity::new(DVec3::X * 8.0, DVec3::ZERO)));
    let resident = to.spawn((x(-5.0),));
    from.run(1);
    to.run(1);
    let moved = to.spawn(from.world.take(ship).unwrap());
    assert_eq!(from.run(1), [(Despawned, ship, None)]);
    to.run(1);
    to.assert_at(moved, [3.0, 0.0, 0.0]);
    to.assert_at(resident, [-5.0, 0.0, 0.0]);
}

#[test]
fn cycle_is_refused_and_undone_but_trading_places_is_not() {
    let mut game = Game::default();
    let [a, c] = [(); 2].map(|()| game.spawn((x(1.0),)));
    let b = game.spawn((x(1.0), Parent(a), Owner(a)));
    game.run(1);
    game.world.insert(a, (Parent(b), Owner(b))).unwrap();
    assert_eq!(game.run(2), [(Refused, a, None); 2]);
    assert_eq!((game.get::<Parent>(a), game.get::<Owner>(a)), (None, None));

    game.insert(a, Parent(b));
    game.world.remove_one::<Parent>(b).unwrap();
    assert_eq!(
        game.run(1),
        [(Detached, b, Some(a)), (Attached, a, Some(b))]
    );
    game.assert_at(a, [3.0, 0.0, 0.0]);

    game.world.despawn(c).unwrap();
    let refusal = game.towline.attach(&mut game.world, a, c, Keep::World);
    assert!(matches!(refusal, Err(Error::NoSuchNode(_))));
    assert_eq!(game.get(a), Some(Parent(b)));
}

#[test]
fn socket_waits_for_its_name() {
    let mut game = Game::default();
    let model = game.spawn((x(10.0),));
    let sword = game.spawn((x(1.0), Parent(model), Socket("hand".into())));
    game.run(1);
    game.assert_at(sword, [1.0, 0.0, 0.0]);
    game.spawn((x(100.0), Parent(model), Name("hand".into())));
    game.run(1);
    game.assert_at(sword, [111.0, 0.0, 0.0]);
    assert_eq!(game.get(sword), Some(Parent(model)));
    game.world.remove_one::<Socket>(sword).unwrap();
    game.run(1);
    game.assert_at(sword, [11.0, 0.0, 0.0]);
}

#[test]
fn entity_rides_a_bone_that_has_no_entity_and_outlives_it() -> Result<(), Error> {
    let mut game = Game::default();
    let [model, sword] = [10.0, 1.0].map(|at| game.spawn((x(at),)));
    let Game { world, towline } = &mut game;
    towline.edit_scene(world, [model], |scene, [model]| {
        let bone = scene.spawn_child(model, Pose::IDENTITY)?;
        scene.set_name(bone, "hand")?;
        scene.set_velocity(bone, Velocity::new(DVec3::Y * 8.0, DVec3::ZERO))
    })?;
    towline.attach_to_socket(world, sword, model, "hand", Keep::Local)?;
    game.run(2);
    game.assert_at(sword, [11.0, 2.0, 0.0]);
    assert_eq!(
        (game.get(sword), game.get(sword)),
        (Some(Parent(model)), Some(Socket("hand".into())))
    );

    game.world.despawn(model).unwrap();
    game.run(2);
    game.assert_at(sword, [11.0, 2.0, 0.0]);
    assert_eq!(
        (game.get::<Parent>(sword), game.get::<Socket>(sword)),
        (None, None)
    );
    assert_eq!(game.towline.scene().len(), 1);
    Ok(())
}

#[test]
fn lander_attaches_by_its_handler() -> Result<(), Error> {
    let mut game = Game::default();
    let barge = game.spawn((x(4.0), Velocity::new(DVec3::Z * 8.0, DVec3::ZERO)));
    let gull = game.spawn((x(0.0),));
    let Game { world, towline } = &mut game;
    let path = Path::new(8.0).to(towline.target(world, barge));
    towline.start_path(world, gull, "land", path)?;
    towline.edit_scene(world, [gull, barge], |scene, [node, to]| {
        let attach = Command::Attach {
            node,
            to,
            socket: None,
            keep: Keep::World,
        };
        scene.add_handler(node, Handler::new(EventKind::PathComplete, attach))?;
        let own = Command::Own { node, by: Some(to) };
        scene.add_handler(node, Handler::new(EventKind::PathComplete, own))
    })?;
    game.run(6);
    game.assert_at(gull, [4.0, 0.0, 6.0]);
    assert_eq!(
        (game.get(gull), game.get(gull)),
        (Some(Parent(barge)), Some(Owner(barge)))
    );
    Ok(())
}
