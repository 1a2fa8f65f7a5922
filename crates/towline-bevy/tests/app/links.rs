use EventKind::{Attached, Despawned, Detached, Refused};
use towline_bevy::towline::{Command, Handler};

use crate::*;

#[test]
fn each_attach_mode_keeps_what_it_says() {
    let modes = [
        (Keep::World, [1.0, 0.0, 0.0], 1.0),
        (Keep::Position, [1.0, 0.0, 0.0], 2.0),
        (Keep::Local, [10.0, 2.0, 0.0], 2.0),
        (Keep::At([0.0, 3.0, 0.0].into()), [4.0, 0.0, 0.0], 2.0),
    ];
    for (keep, position, scale) in modes {
        let mut game = Game::new();
        let turned = at(10.0, 0.0, 0.0).with_rotation(quarter_turn());
        let parent = game.spawn(turned.with_scale(Vec3::splat(2.0)));
        let child = game.spawn(at(1.0, 0.0, 0.0));
        let world = game.0.world_mut();
        world.commands().entity(child).attach_to(parent, keep);
        world.flush();
        assert_eq!(game.run(1), [(Attached, child, Some(parent))]);
        game.assert_at(child, position);
        assert_eq!(game.transform(child).scale, Vec3::splat(scale));
        assert_eq!(game.get(child), Some(&AttachedTo(parent)));

        game.transform(parent).translation.z += 5.0;
        assert_eq!(game.run(1), []);
        game.assert_at(child, Vec3::from(position) + Vec3::Z * 5.0);
    }
}

#[test]
fn each_detach_mode_keeps_what_it_says() {
    let modes = [
        (Keep::World, [12.0, 0.0, 0.0], 2.0),
        (Keep::Position, [12.0, 0.0, 0.0], 1.0),
        (Keep::Local, [1.0, 0.0, 0.0], 1.0),
        (Keep::At([0.0, 3.0, 0.0].into()), [0.0, 3.0, 0.0], 1.0),
    ];
    for (keep, position, scale) in modes {
        let mut game = Game::new();
        let parent = game.spawn(at(10.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)));
        let child = game.spawn((at(1.0, 0.0, 0.0), AttachedTo(parent)));
        game.run(1);
        game.entity(child).detach(keep);
        assert_eq!(game.run(2), [(Detached, child, Some(parent))]);
        game.assert_at(child, position);
        assert_eq!(game.transform(child).scale, Vec3::splat(scale));
        assert_eq!(game.get::<AttachedTo>(child), None);
        assert_eq!(game.get::<LocalTransform>(child), None);
    }
}

#[test]
fn replacing_the_link_keeps_the_local_pose_and_removing_it_the_world_pose() {
    let mut game = Game::new();
    let [a, b] = [10.0, 20.0].map(|x| game.spawn(at(x, 0.0, 0.0)));
    let child = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(a)));
    game.run(1);
    game.entity(child).insert(AttachedTo(b));
    let moved = [(Detached, child, Some(a)), (Attached, child, Some(b))];
    assert_eq!(game.run(1), moved);
    game.assert_at(child, [20.0, 1.0, 0.0]);

    game.entity(child).remove::<AttachedTo>();
    game.run(1);
    game.transform(b).translation.x = 0.0;
    game.run(1);
    game.assert_at(child, [20.0, 1.0, 0.0]);
}

#[test]
fn child_stays_in_place_when_its_parent_is_despawned_and_the_index_reused() {
    let mut game = Game::new();
    let parent = game.spawn(at(10.0, 0.0, 0.0));
    let child = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(parent)));
    game.run(1);
    game.entity(parent).despawn();
    for _ in 0..300 {
        let other = game.spawn((at(-5.0, 0.0, 0.0), Tracked));
        game.entity(other).despawn();
    }
    game.spawn((at(-5.0, 0.0, 0.0), Tracked));
    let events = game.run(2);
    assert_eq!(events.len(), 2);
    assert!(events.contains(&(Detached, child, Some(parent))));
    assert!(events.contains(&(Despawned, parent, None)));
    game.assert_at(child, [10.0, 1.0, 0.0]);
}

#[test]
fn owned_entities_die_at_once_and_are_reported_before_their_owner() {
    let mut game = Game::new();
    let owner = game.spawn(at(0.0, 0.0, 0.0));
    let middle = game.spawn((at(0.0, 0.0, 0.0), OwnedBy(owner), AttachedTo(owner)));
    let leaf = game.spawn(OwnedBy(middle));
    game.run(1);
    game.entity(owner).despawn();
    assert!(!game.exists(middle) && !game.exists(leaf));
    assert_eq!(
        game.run(1),
        [leaf, middle, owner].map(|e| (Despawned, e, None))
    );
}

#[test]
fn entity_that_changed_hands_survives_its_old_owner() {
    let mut game = Game::new();
    let [old, new] = [(); 2].map(|()| game.spawn(()));
    let item = game.spawn(OwnedBy(old));
    game.run(1);
    game.entity(item).insert(OwnedBy(new));
    game.entity(old).despawn();
    assert_eq!(game.run(1), [(Despawned, old, None)]);
    assert_eq!(game.get(item), Some(&OwnedBy(new)));
}

#[test]
fn long_chain_attaches_and_dies_without_recursion() {
    let mut game = Game::new();
    let root = game.spawn(at(0.0, 0.0, 0.0));
    let tip = (0..5000).fold(root, |above, _| {
        game.spawn((at(1.0, 0.0, 0.0), AttachedTo(above), OwnedBy(above)))
    });
    game.run(1);
    game.assert_at(tip, [5000.0, 0.0, 0.0]);
    game.entity(root).despawn();
    assert!(!game.exists(tip));
    assert_eq!(game.run(1).len(), 5001);
}

#[test]
fn cycle_is_refused_and_undone() {
    let mut game = Game::new();
    let a = game.spawn(at(1.0, 0.0, 0.0));
    let b = game.spawn((at(1.0, 0.0, 0.0), AttachedTo(a), OwnedBy(a)));
    game.run(1);
    game.entity(a).insert((AttachedTo(b), OwnedBy(b)));
    assert_eq!(game.run(2), [(Refused, a, None); 2]);
    assert_eq!(
        (game.get::<AttachedTo>(a), game.get::<OwnedBy>(a)),
        (None, None)
    );
    game.assert_at(b, [2.0, 0.0, 0.0]);
}

#[test]
fn parent_and_child_can_trade_places_in_one_frame() {
    let mut game = Game::new();
    let a = game.spawn(at(1.0, 0.0, 0.0));
    let b = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(a)));
    game.run(1);
    game.entity(a).insert(AttachedTo(b));
    game.entity(b).remove::<AttachedTo>();
    assert_eq!(
        game.run(1),
        [(Detached, b, Some(a)), (Attached, a, Some(b))]
    );
    game.assert_at(a, [2.0, 1.0, 0.0]);
}

#[test]
fn attaching_to_a_dead_or_flat_parent_is_refused() {
    let mut game = Game::new();
    let [dead, child] = [(); 2].map(|()| game.spawn(at(1.0, 0.0, 0.0)));
    let flat = game.spawn(Transform::from_scale(Vec3::ZERO));
    game.entity(dead).despawn();
    game.entity(child)
        .attach_to(dead, Keep::Local)
        .attach_to(flat, Keep::World);
    assert_eq!(game.run(1), [(Refused, child, None); 2]);
    assert_eq!(game.get::<AttachedTo>(child), None);
    game.assert_at(child, [1.0, 0.0, 0.0]);
}

#[test]
fn child_waits_for_its_parents_transform() {
    let mut game = Game::new();
    let parent = game.spawn(());
    let child = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(parent)));
    game.run(1);
    game.assert_at(child, [0.0, 1.0, 0.0]);
    game.entity(parent).insert(at(7.0, 0.0, 0.0));
    game.run(1);
    game.assert_at(child, [7.0, 1.0, 0.0]);
    game.entity(parent).remove::<Transform>();
    game.run(1);
    game.assert_at(child, [0.0, 1.0, 0.0]);
}

#[test]
fn socket_waits_for_a_bone_that_is_spawned_later() {
    let mut game = Game::new();
    let model = game.spawn(at(10.0, 0.0, 0.0));
    let sword = game.spawn((at(1.0, 0.0, 0.0), AttachedTo(model), Socket::new("hand")));
    let spark = game.spawn((at(0.0, 0.0, 0.0), snap_to(model).socket("hand")));
    game.run(2);
    game.assert_at(sword, [1.0, 0.0, 0.0]);
    game.assert_at(spark, [0.0, 0.0, 0.0]);

    let arm = game.spawn((at(0.0, 2.0, 0.0), ChildOf(model)));
    game.spawn((at(1.0, 0.0, 0.0), Name::new("hand"), ChildOf(arm)));
    game.run(1);
    game.assert_at(sword, [12.0, 2.0, 0.0]);
    game.transform(arm).rotation = quarter_turn();
    game.run(1);
    game.assert_at(sword, [10.0, 4.0, 0.0]);
    game.assert_at(spark, [10.0, 3.0, 0.0]);
    assert_eq!(game.get(sword), Some(&AttachedTo(model)));
    assert_eq!(game.get(sword), Some(&Socket::new("hand")));

    game.entity(model).despawn();
    game.run(2);
    game.assert_at(sword, [10.0, 4.0, 0.0]);
    assert_eq!(
        (game.get::<AttachedTo>(sword), game.get::<Socket>(sword)),
        (None, None)
    );
}

#[test]
fn socket_command_finds_a_bone_and_can_change_hands() {
    let mut game = Game::new();
    let model = game.spawn(at(10.0, 0.0, 0.0));
    let hands = [("left", -1.0), ("right", 1.0)];
    for (name, x) in hands {
        game.spawn((at(x, 0.0, 0.0), Name::new(name), ChildOf(model)));
    }
    let sword = game.spawn(at(0.0, 1.0, 0.0));
    for (name, x) in hands {
        game.entity(sword)
            .attach_to_socket(model, name, Keep::Local);
        game.run(2);
        game.assert_at(sword, [10.0 + x, 1.0, 0.0]);
        assert_eq!(game.get(sword), Some(&AttachedTo(model)));
        assert_eq!(game.get(sword), Some(&Socket::new(name)));
    }
    game.entity(sword).remove::<Socket>();
    game.run(1);
    game.assert_at(sword, [10.0, 1.0, 0.0]);
}

#[test]
fn attached_entity_may_have_another_bevy_parent() {
    let mut game = Game::new();
    let unit = game.spawn(at(10.0, 0.0, 0.0));
    let layer = game.spawn(at(0.0, 0.0, 5.0).with_rotation(quarter_turn()));
    let bar = game.spawn((at(0.0, 2.0, 0.0), AttachedTo(unit), ChildOf(layer)));
    assert_eq!(game.run(1), [(Attached, bar, Some(unit))]);
    game.assert_at(bar, [10.0, 2.0, 0.0]);
    game.transform(layer).translation.z = 6.0;
    game.run(1);
    game.assert_at(bar, [10.0, 2.0, 0.0]);

    game.entity(bar).detach(Keep::World);
    assert_eq!(game.run(1), [(Detached, bar, Some(unit))]);
    game.transform(layer).translation.z = 7.0;
    game.run(1);
    game.assert_at(bar, [10.0, 2.0, 1.0]);
}

#[test]
fn target_is_followed_through_changes_of_bevy_parent() {
    let mut game = Game::new();
    let [a, b] = [10.0, 20.0].map(|x| game.spawn(at(x, 0.0, 0.0)));
    let target = game.spawn((at(0.0, 1.0, 0.0), ChildOf(a)));
    let follower = game.spawn((at(0.0, 0.0, 0.0), snap_to(target)));
    game.run(1);
    game.entity(target).insert(ChildOf(b));
    assert_eq!(game.run(1), []);
    game.assert_at(follower, [20.0, 1.0, 0.0]);
    game.entity(target).remove::<ChildOf>();
    game.entity(b).despawn();
    assert_eq!(game.run(1), [(Despawned, b, None)]);
    game.assert_at(follower, [0.0, 1.0, 0.0]);
    game.assert_at(target, [0.0, 1.0, 0.0]);
}

#[test]
fn what_handlers_do_reaches_the_components() {
    let mut game = Game::new();
    let barge = game.spawn((at(4.0, 0.0, 0.0), moving(0.0, 0.0, 8.0)));
    let fish = game.spawn(at(0.0, 0.0, 0.0));
    let gull = game.spawn((at(0.0, 0.0, 0.0), Path::new(8.0).to(barge)));
    game.entity(gull)
        .edit_scene([barge, fish], |scene, node, [to, fish]| {
            let (socket, keep) = (None, Keep::World);
            let commands = [
                Command::Attach {
                    node,
                    to,
                    socket,
                    keep,
                },
                Command::Own { node, by: Some(to) },
                Command::Despawn { node: fish },
            ];
            let handlers = commands.map(|command| Handler::new(EventKind::PathComplete, command));
            handlers
                .into_iter()
                .try_for_each(|handler| scene.add_handler(node, handler))
        });
    game.run(6);
    game.assert_at(gull, [4.0, 0.0, 6.0]);
    assert_eq!(game.get(gull), Some(&AttachedTo(barge)));
    assert_eq!(game.get(gull), Some(&OwnedBy(barge)));
    assert!(!game.exists(fish));
}

#[test]
fn observers_see_current_links_and_may_give_commands() {
    let mut game = Game::new();
    let parent = game.spawn(at(10.0, 0.0, 0.0));
    let child = game.spawn(at(0.0, 0.0, 0.0));
    let react = |event: On<TowlineEvent>, links: Query<&AttachedTo>, mut commands: Commands| {
        if links
            .get(event.entity)
            .is_ok_and(|link| Some(link.0) == event.other)
        {
            commands.entity(event.entity).teleport(Vec3::Y);
        }
    };
    game.entity(child)
        .observe(react)
        .attach_to(parent, Keep::Local);
    game.run(2);
    game.assert_at(child, [0.0, 1.0, 0.0]);
}
