//! Cloning a prefab.

use bevy_ecs::entity_disabling::Disabled;

use crate::*;

#[test]
fn linked_cloning_takes_along_what_the_prefab_owns_once() {
    for frames in [0, 2] {
        let mut game = Game::new();
        let level = game.spawn(at(0.0, 0.0, 0.0));
        let ship = game.spawn((at(10.0, 0.0, 0.0), Disabled));
        let hull = game.spawn((at(0.0, 1.0, 0.0), ChildOf(ship), Disabled));
        let part = |game: &mut Game, name: &'static str, owner| {
            game.spawn((Name::new(name), at(0.0, 0.0, 1.0), OwnedBy(owner), Disabled))
        };
        let [turret, mast, flare] =
            ["turret", "mast", "flare"].map(|name| part(&mut game, name, ship));
        let drone = part(&mut game, "drone", turret);
        game.entity(turret).insert(AttachedTo(ship));
        game.entity(mast).insert(ChildOf(hull));
        game.entity(flare)
            .insert((ChildOf(level), AttachedTo(ship)));
        game.entity(drone)
            .insert(snap_to(turret).offset(Vec3::Y * 5.0));
        let passenger = game.spawn((at(0.0, 0.0, 0.0), AttachedTo(ship)));
        game.run(frames);

        let copy = game.entity(ship).clone_and_spawn_with_opt_out(|cloner| {
            cloner.linked_cloning(true).deny::<Disabled>();
        });
        game.transform(copy).translation.x = 50.0;
        game.run(1);
        let world = game.0.world_mut();
        let mut parts = world.query::<(&Name, &GlobalTransform)>();
        let mut found = Vec::from_iter(
            parts
                .iter(world)
                .map(|(name, own)| (name.as_str(), own.translation().to_array())),
        );
        found.sort_by_key(|part| part.0);
        let expected = [
            ("drone", 5.0),
            ("flare", 0.0),
            ("mast", 1.0),
            ("turret", 0.0),
        ];
        assert_eq!(found, expected.map(|(name, y)| (name, [50.0, y, 1.0])));
        assert_eq!(game.get::<Children>(level).unwrap().len(), 2);

        game.entity(copy).despawn();
        game.run(1);
        let world = game.0.world_mut();
        assert_eq!(world.query::<&Name>().iter(world).count(), 0);
        assert!(
            [turret, mast, flare, drone, passenger]
                .iter()
                .all(|&own| game.exists(own))
        );
    }
}

#[test]
fn plain_cloning_takes_nothing_along() {
    let mut game = Game::new();
    let ship = game.spawn(at(10.0, 0.0, 0.0));
    let turret = game.spawn((AttachedTo(ship), OwnedBy(ship)));
    let copy = game.entity(ship).clone_and_spawn();
    assert!(game.get::<Owns>(copy).is_none_or(|owns| owns.is_empty()));
    game.entity(copy).despawn();
    assert!(game.exists(turret));
}
