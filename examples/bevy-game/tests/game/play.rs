//! The example itself.

use towline_bevy_game::{Chase, Ferry, Hero, Quintain, Sword, Throw};

use crate::*;

#[test]
fn the_sword_is_thrown_and_caught_twice_on_a_moving_ferry() {
    let mut game = Game::new(towline_bevy_game::game);
    let (hero, sword, quintain) = (
        game.the::<Hero>(),
        game.the::<Sword>(),
        game.the::<Quintain>(),
    );
    game.until(|game| game.bone(hero, "hand_r").is_some());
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

    let (ferry, chase) = (game.the::<Ferry>(), game.the::<Chase>());
    let on_deck = game
        .drawn(hero)
        .reparented_to(&game.drawn(ferry))
        .translation;
    assert!(
        on_deck.y.abs() < 1e-5 && on_deck.length() < 2.5,
        "{on_deck}"
    );
    let to_chest = game.drawn(hero).translation() + Vec3::Y - game.drawn(chase).translation();
    assert!(game.drawn(chase).forward().angle_between(to_chest) < 0.1);
}
