use EventKind::{Attached, Despawned, Detached, SocketMissing};

use crate::*;

fn part(game: &mut Game, parent: Entity, name: &str, at: f64) -> Entity {
    game.spawn((x(at), Parent(parent), Name(name.into())))
}

#[test]
fn a_rider_waits_out_a_swap_of_its_bone_but_not_the_death_of_the_model() {
    let mut game = Game::default();
    let model = game.spawn((x(10.0),));
    let arm = part(&mut game, model, "arm", 1.0);
    let hand = part(&mut game, arm, "hand", 1.0);
    game.insert(hand, Owner(arm));
    let sword = game.spawn((x(0.5), Parent(model), Socket("hand".into())));
    game.run(1);
    game.world.despawn(arm).unwrap();
    let died = [(Despawned, hand, None), (Despawned, arm, None)];
    assert_eq!(
        game.run(2),
        [&[(Detached, sword, Some(hand))], &died[..]].concat()
    );

    let hand = part(&mut game, model, "hand", 3.0);
    assert!(game.run(1).contains(&(Attached, sword, Some(hand))));
    game.assert_at(sword, [13.5, 0.0, 0.0]);
    assert_eq!(game.get(sword), Some(Parent(model)));

    [hand, model]
        .into_iter()
        .for_each(|entity| game.world.despawn(entity).unwrap());
    game.run(2);
    game.assert_at(sword, [13.5, 0.0, 0.0]);
}

#[test]
fn a_misspelt_socket_is_reported_once_and_is_not_attached() {
    let mut game = Game::default();
    let model = game.spawn((x(0.0),));
    part(&mut game, model, "hand", 1.0);
    game.run(1);
    let sword = game.spawn((x(0.0), Parent(model), Socket("hnad".into())));
    (0..3).for_each(|_| game.towline.step(&mut game.world, DT).unwrap());
    let events: Vec<_> = game.towline.take_events().collect();
    assert_eq!(events.len(), 1);
    assert_eq!((events[0].kind, events[0].entity), (SocketMissing, sword));
    let message = events[0].error.as_ref().unwrap().to_string();
    assert!(message.ends_with(r#"has no socket "hnad"; did you mean "hand"?"#));
}

#[test]
fn a_bridle_goes_on_the_mounts_head_and_not_on_its_riders() {
    let mut game = Game::default();
    let mount = game.spawn((x(0.0),));
    part(&mut game, mount, "Saddle", 0.0);
    let rider = game.spawn((x(0.0), Parent(mount), Socket("Saddle".into())));
    part(&mut game, rider, "Head", -1.0);
    let neck = (0..4).fold(mount, |above, _| part(&mut game, above, "Neck", 1.0));
    part(&mut game, neck, "Head", 1.0);
    let bridle = game.spawn((x(0.0), Parent(mount), Socket("Head".into())));
    game.run(1);
    game.assert_at(bridle, [5.0, 0.0, 0.0]);
}
