//! The example itself.

use towline_bevy_game::{ChangeCamera, Ferry, Hero, Lens, PILE, Quintain, Sword, Throw};

use crate::*;

#[test]
fn the_sword_is_thrown_and_caught_twice_on_a_moving_ferry() {
    let mut game = Game::new(towline_bevy_game::game);
    let (hero, sword, quintain) = (
        game.the::<Hero>(),
        game.the::<Sword>(),
        game.the::<Quintain>(),
    );
    game.until(|game| game.bone(hero, "hand_r").is_some() && game.is_loaded(hero));
    let hand = game.bone(hero, "hand_r").unwrap();
    for _ in 0..2 {
        game.assert_keeps_riding(sword, hand, Transform::IDENTITY);
        for holder in [quintain, hero] {
            game.world().trigger(Throw);
            let refused = game
                .run(200)
                .into_iter()
                .find(|event| event.error.is_some());
            assert!(refused.is_none(), "{refused:?}");
            assert_eq!(game.get(sword), Some(&AttachedTo(holder)));
        }
    }
    game.assert_keeps_riding(sword, hand, Transform::IDENTITY);

    let ferry = game.the::<Ferry>();
    let on_deck = game
        .drawn(hero)
        .reparented_to(&game.drawn(ferry))
        .translation;
    assert!(
        on_deck.y.abs() < 1e-5 && on_deck.length() < 2.5,
        "{on_deck}"
    );
}

#[test]
fn avian_keeps_the_boom_in_front_of_the_piles_and_the_lens_goes_to_the_dolly_and_back() {
    let mut game = Game::new(towline_bevy_game::game);
    let (boom, dolly, lens) = (game.the::<Boom>(), game.the::<OnRail>(), game.the::<Lens>());
    // The lens begins with a cut, which is drawn at once while the boom is on its way.
    game.run(5);
    let mut shortest = f64::INFINITY;
    for _ in 0..1500 {
        game.run(1);
        game.assert_rides(lens, boom, Transform::IDENTITY);
        let towline = game.app.world().resource::<Towline>();
        let node = towline.node(boom).unwrap();
        let (pivot, length) = towline.scene().boom_pivot_and_length(node).unwrap();
        let eye = towline.scene().world_position(node).unwrap();
        for point in (0..=50).map(|step| pivot.lerp(eye, f64::from(step) / 50.0).as_vec3()) {
            // The piles stand at x = -3.6, every 5 from z = 2.
            let beside = Vec2::new(point.x + 3.6, (point.z + 0.5).rem_euclid(5.0) - 2.5);
            assert!(beside.abs().max_element() > PILE.x / 2.0, "{point}");
        }
        shortest = shortest.min(length);
    }
    assert!(shortest < 4.0, "it never ducked: {shortest}");
    for camera in [dolly, boom, dolly] {
        game.world().trigger(ChangeCamera);
        game.run(110);
        // The hero can walk against the ferry's motion for a while, and leave a camera at rest.
        let start = game.drawn(camera).translation();
        for _ in 0..300 {
            game.assert_rides(lens, camera, Transform::IDENTITY);
            game.run(1);
        }
        assert!(game.drawn(camera).translation().distance(start) > 0.1);
    }
    let hero = game.the::<Hero>();
    let to_chest = game.drawn(hero).translation() + Vec3::Y - game.drawn(lens).translation();
    assert!(game.drawn(lens).forward().angle_between(to_chest) < 0.1);
}
