//! Extracts, and copies in mid-motion.

use crate::*;

/// A tug at 8 units a second, which owns a barge half a second behind, a gull on its way to a pier,
/// and a knight who looks at a fixed point. They have gone for a second.
fn harbour() -> (Game, [Entity; 5]) {
    let mut game = Game::default();
    let pier = game.spawn((LocalPose::at(0.0, 16.0, 0.0),));
    let sail = Velocity::new(DVec3::X * 8.0, DVec3::ZERO);
    let tug = game.spawn((x(0.0), sail, Trail::by_time(0.5)));
    let barge = game.spawn((x(0.0), Car::new(tug, 0), Owner(tug)));
    let gull = game.spawn((x(0.0), Owner(tug)));
    let look = Aim::new([0.0, 0.0, 9.0]);
    let knight = game.spawn((
        x(0.0),
        Owner(tug),
        towline_io::gltf::knight(),
        Play::new("swing"),
        look,
    ));
    let Game { world, towline } = &mut game;
    let flight = Path::new(8.0).to(towline.target(world, pier));
    towline.start_path(world, gull, "home", flight).unwrap();
    game.run(8);
    (game, [tug, barge, gull, knight, pier])
}

#[test]
fn an_extract_goes_on_in_another_world_at_another_place_and_time() {
    let (mut game, [tug, barge, gull, knight, pier]) = harbour();
    let extract = game.towline.extract(&mut game.world, tug).unwrap();
    assert_eq!(extract.entities(), [tug, gull, barge, knight]);
    assert_eq!(Vec::from_iter(extract.outside_entities()), [pier]);
    let extract: Extract = postcard::from_bytes(&postcard::to_allocvec(&extract).unwrap()).unwrap();
    let extract = extract.with_models(&[towline_io::gltf::knight()]).unwrap();

    let mut level = Game::default();
    let quay = level.spawn((LocalPose::at(0.0, 16.0, 100.0),));
    level.run(3);
    let how = Insert::other_world()
        .map(pier, quay)
        .position([8.0, 0.0, 100.0]);
    let copies = level
        .towline
        .insert(&mut level.world, &extract, &how)
        .unwrap();
    assert_eq!(level.get(copies[&barge]), Some(Owner(copies[&tug])));
    assert_eq!(level.get(copies[&barge]), Some(Car::new(copies[&tug], 0)));
    // The point that he looks at has moved along, so an edit does not take it back.
    assert_eq!(
        level.get(copies[&knight]),
        Some(Aim::new([0.0, 0.0, 109.0]))
    );
    assert_eq!(level.run(1), []);
    level.assert_at(copies[&barge], [5.0, 0.0, 100.0]);
    level.assert_at(copies[&gull], [0.0, 9.0, 100.0]);
    let time = level.get::<Play>(copies[&knight]).unwrap().time.unwrap();
    assert!((time - 1.125).abs() < 1e-12);

    level.world.despawn(copies[&tug]).unwrap();
    level.run(1);
    assert_eq!((level.world.len(), level.towline.scene().len()), (1, 1));
}

#[test]
fn a_parent_outside_is_kept_in_the_same_world_and_dead_in_another() {
    let (mut game, [tug, ..]) = harbour();
    let lamp = game.spawn((x(1.0), Parent(tug)));
    let copy = game.towline.copy(&mut game.world, lamp).unwrap()[&lamp];
    assert_eq!(game.get(copy), Some(Parent(tug)));

    let extract = game.towline.extract(&mut game.world, lamp).unwrap();
    // This one has an entity with the tug's handle.
    let (mut level, _) = harbour();
    let copies = level
        .towline
        .insert(&mut level.world, &extract, &Insert::other_world());
    let copy = copies.unwrap()[&lamp];
    assert_eq!((level.run(1), level.get::<Parent>(copy)), (vec![], None));
    level.assert_at(copy, [9.0, 0.0, 0.0]);
}

#[test]
fn a_refused_insert_names_the_cause_and_spawns_nothing() {
    let (mut game, [tug, .., pier]) = harbour();
    let extract = game.towline.extract(&mut game.world, tug).unwrap();
    let json = serde_json::to_value(&extract).unwrap();
    let mut damaged = json.clone();
    damaged["entities"].as_array_mut().unwrap().pop();
    let [unloaded, damaged] =
        [json, damaged].map(|own| serde_json::from_value::<Extract>(own).unwrap());
    let before = (game.world.len(), game.towline.scene().state_digest());
    for (extract, how, cause) in [
        (&unloaded, Insert::same_world(), "builtin:knight"),
        (&damaged, Insert::same_world(), "do not match"),
        (
            &extract,
            Insert::same_world().position(DVec3::NAN),
            "must be finite",
        ),
        (
            &extract,
            Insert::same_world().map(pier, Entity::DANGLING),
            "does not exist",
        ),
    ] {
        let error = game
            .towline
            .insert(&mut game.world, extract, &how)
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(
            (game.world.len(), game.towline.scene().state_digest()),
            before
        );
    }
    let error = game
        .towline
        .extract(&mut game.world, Entity::DANGLING)
        .unwrap_err();
    assert!(matches!(error, Error::NoSuchNode(_)));
}
