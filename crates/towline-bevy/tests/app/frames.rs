//! `ChildOf` coming and going beside `AttachedTo`.

use crate::*;

type Call = fn(&mut EntityWorldMut, Entity);

/// A ship at x = 100, and a gun 5 ahead of it, which `mount` has set up a frame ago.
fn armed(plugin: &TowlinePlugin, mount: Call) -> (Game, Entity, Entity) {
    let mut game = Game::stepping(plugin.clone(), 2.5);
    let [ship, gun] = [100.0, 105.0].map(|x| game.spawn(at(x, 0.0, 0.0)));
    game.run(1);
    mount(&mut game.entity(gun), ship);
    game.run(1);
    (game, ship, gun)
}

const FREE: Call = |_, _| {};
const ATTACHED: Call = |gun, ship| _ = gun.attach_to(ship, Keep::World);
const BOTH: Call = |gun, ship| _ = gun.attach_to(ship, Keep::World).insert(ChildOf(ship));

#[test]
fn a_transform_is_read_in_the_frame_that_it_was_written_for() {
    #[rustfmt::skip]
    let cases: [(Call, Call, f32); 17] = [
        (FREE, BOTH, 105.0),
        (FREE, |gun, ship| _ = gun.set_parent_in_place(ship).attach_to(ship, Keep::World), 105.0),
        (FREE, |gun, ship| _ = gun.attach_to(ship, Keep::World).set_parent_in_place(ship), 105.0),
        (FREE, |gun, ship| _ = gun.insert(at(3.0, 0.0, 0.0)).attach_to(ship, Keep::World).insert(ChildOf(ship)), 3.0),
        (FREE, |gun, ship| _ = gun.insert((at(3.0, 0.0, 0.0), AttachedTo(ship))).set_parent_in_place(ship), 103.0),
        (FREE, |gun, ship| _ = gun.insert((at(3.0, 0.0, 0.0), AttachedTo(ship), ChildOf(ship))), 103.0),
        (FREE, |gun, ship| _ = gun.attach_to(ship, Keep::World).insert((ChildOf(ship), at(3.0, 0.0, 0.0))), 103.0),
        (ATTACHED, |gun, ship| _ = gun.set_parent_in_place(ship), 105.0),
        (ATTACHED, |gun, ship| _ = gun.insert(ChildOf(ship)), 105.0),
        (ATTACHED, |gun, ship| _ = gun.insert((ChildOf(ship), at(3.0, 0.0, 0.0))), 103.0),
        (ATTACHED, |gun, ship| _ = gun.insert(ChildOf(ship)).insert(at(3.0, 0.0, 0.0)), 103.0),
        (ATTACHED, |gun, ship| _ = gun.detach(Keep::World).set_parent_in_place(ship), 105.0),
        (ATTACHED, |gun, ship| _ = gun.detach(Keep::Local).insert(ChildOf(ship)), 105.0),
        (BOTH, |gun, _| _ = gun.remove_parent_in_place(), 105.0),
        (BOTH, |gun, _| _ = gun.remove::<(ChildOf, AttachedTo)>(), 105.0),
        (BOTH, |gun, _| _ = gun.remove::<ChildOf>().insert(at(3.0, 0.0, 0.0)), 3.0),
        (BOTH, |gun, ship| _ = gun.remove_parent_in_place().set_parent_in_place(ship), 105.0),
    ];
    for plugin in plugins() {
        for (case, (mount, call, x)) in cases.into_iter().enumerate() {
            let (mut game, ship, gun) = armed(&plugin, mount);
            call(&mut game.entity(gun), ship);
            for _ in 0..3 {
                game.run(1);
                let found = game.get::<GlobalTransform>(gun).unwrap().translation();
                assert_eq!(found, Vec3::X * x, "case {case}");
            }
        }
    }
}

#[test]
fn edits_by_other_systems_before_and_after_a_new_child_of_both_count() {
    let calls: [Call; 2] = [
        |gun, ship| _ = gun.insert(ChildOf(ship)),
        |gun, ship| _ = gun.set_parent_in_place(ship),
    ];
    for (mount, is_new) in [(ATTACHED, false), (FREE, true)] {
        for call in calls {
            let (mut game, ship, gun) = armed(&TowlinePlugin::default(), mount);
            let edit = |game: &mut Game, entity, by: Vec3| {
                game.0.world_mut().increment_change_tick();
                game.transform(entity).translation += by;
                game.0.world_mut().increment_change_tick();
            };
            edit(&mut game, gun, Vec3::Y);
            edit(&mut game, ship, Vec3::X * 0.25);
            if is_new {
                game.entity(gun).attach_to(ship, Keep::World);
            }
            call(&mut game.entity(gun), ship);
            edit(&mut game, gun, Vec3::Z * 2.0);
            game.run(1);
            game.assert_at(gun, [if is_new { 105.0 } else { 105.25 }, 1.0, 2.0]);
        }
    }
}

#[test]
fn in_place_leaves_a_gun_on_its_seat_while_the_ship_is_drawn_between_steps() {
    let (mut game, ship, gun) = armed(&TowlinePlugin::fixed(), ATTACHED);
    game.entity(ship).insert(moving(8.0, 0.0, 0.0));
    for frames in 1..8 {
        game.run(frames);
        game.entity(gun).set_parent_in_place(ship);
        game.run(frames);
        game.entity(gun).remove_parent_in_place();
    }
    game.run(1);
    assert_eq!(game.get(gun), Some(&LocalTransform(at(5.0, 0.0, 0.0))));
}

#[test]
fn a_torch_that_is_dropped_as_its_bearer_boards_a_cart_lies_where_it_fell() {
    for plugin in plugins() {
        for boards_first in [false, true] {
            let (mut game, cart, bearer) = armed(&plugin, FREE);
            let torch = game.spawn((at(0.0, 2.0, 0.0), AttachedTo(bearer)));
            game.run(1);
            for is_boarding in [boards_first, !boards_first] {
                match is_boarding {
                    true => _ = game.entity(bearer).set_parent_in_place(cart),
                    false => _ = game.entity(torch).detach(Keep::World),
                }
            }
            game.run(1);
            game.assert_at(torch, [105.0, 2.0, 0.0]);
            game.assert_at(bearer, [105.0, 0.0, 0.0]);
        }
    }
}

#[test]
fn a_parent_and_its_child_may_change_places() {
    let (mut game, ship, gun) = armed(&TowlinePlugin::default(), |gun, ship| {
        _ = gun.insert(Tracked).set_parent_in_place(ship)
    });
    game.entity(ship).insert(ChildOf(gun));
    game.entity(gun).remove::<ChildOf>();
    assert_eq!(game.run(1), []);
    assert_eq!(game.true_position(ship), Vec3::X * 105.0);
}
