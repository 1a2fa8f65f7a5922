//! Entities that come with another `Towline`'s private components.

use crate::*;

/// A ship that moves a unit a step. In a new world it has the first handle and the first node.
fn ship(game: &mut Game, at: f64) -> Entity {
    game.spawn((x(at), Velocity::new(DVec3::X * 8.0, DVec3::ZERO)))
}

#[test]
fn an_entity_taken_to_another_world_moves_on_and_touches_nobody_there() {
    for bystanders in 0..3 {
        let (mut from, mut to) = (Game::default(), Game::default());
        from.spawn(());
        let traveller = ship(&mut from, 10.0);
        let still: Vec<_> = (0..bystanders).map(|_| to.spawn((x(-5.0),))).collect();
        from.run(1);
        to.run(1);
        let arrived = to.world.spawn(from.world.take(traveller).unwrap());
        assert_eq!(to.run(2), []);
        to.assert_at(arrived, [13.0, 0.0, 0.0]);
        to.local(arrived).position.y = 4.0;
        to.run(1);
        to.assert_at(arrived, [14.0, 4.0, 0.0]);
        still
            .iter()
            .for_each(|&entity| to.assert_at(entity, [-5.0, 0.0, 0.0]));
        assert_eq!(from.run(1), [(EventKind::Despawned, traveller, None)]);
    }
}

#[test]
fn an_entity_that_comes_back_under_its_old_handle_moves_on() {
    let (mut game, mut limbo) = (Game::default(), World::new());
    let traveller = ship(&mut game, 0.0);
    game.run(1);
    let away = limbo.spawn(game.world.take(traveller).unwrap());
    game.run(1);
    game.world.spawn_at(traveller, limbo.take(away).unwrap());
    assert_eq!(game.run(2), []);
    game.assert_at(traveller, [3.0, 0.0, 0.0]);
}

#[test]
fn a_new_towline_takes_over_a_used_world() {
    let mut game = Game::default();
    let gone = game.spawn((x(0.0),));
    let leader = ship(&mut game, 10.0);
    let owner = game.spawn(());
    let turret = game.spawn((x(1.0), Parent(leader), Owner(owner)));
    let rock = game.spawn((x(-5.0),));
    game.run(1);
    game.world.despawn(gone).unwrap();
    game.towline = Towline::new();
    game.local(leader).position.y = 4.0;
    assert_eq!(game.run(2), [(EventKind::Attached, turret, Some(leader))]);
    game.assert_at(turret, [14.0, 4.0, 0.0]);
    game.assert_at(rock, [-5.0, 0.0, 0.0]);
    game.world.despawn(owner).unwrap();
    game.run(1);
    assert!(!game.world.contains(turret));
}

#[test]
fn components_come_back_from_serde() {
    let entity = World::new().spawn(());
    let links = (
        Parent(entity),
        Owner(entity),
        Socket("hand".into()),
        Name("a".into()),
    );
    let follow = Follow::new(entity).socket("hand").half_life(0.5);
    let all = (
        x(0.1),
        links,
        Car::new(entity, 2),
        follow,
        towline_hecs::flat::Follow::new(entity),
    );
    let mut back = all.clone();
    back.0 = x(0.0);
    assert_ne!(back, all);
    back = serde_json::from_str(&serde_json::to_string(&all).unwrap()).unwrap();
    assert_eq!(back, all);
}
