//! Sockets of models that are mounted, swapped and misspelt.

use crate::*;

/// A hip at (0, 1, 0) with a head `tall` above it. Returns both.
fn skeleton(game: &mut Game, model: Entity, tall: f32) -> [Entity; 2] {
    let hip = game.spawn((at(0.0, 1.0, 0.0), Name::new("Hip"), ChildOf(model)));
    let head = game.spawn((at(0.0, tall, 0.0), Name::new("Head"), ChildOf(hip)));
    [hip, head]
}

fn on_head(model: Entity) -> impl Bundle {
    (at(0.5, 0.0, 0.0), AttachedTo(model), Socket::new("Head"))
}

#[test]
fn a_bridle_goes_on_the_mounts_head_and_never_on_its_riders() {
    type Mount = fn(EntityWorldMut, Entity);
    let ways: [Mount; 3] = [
        |mut rider, horse| _ = rider.insert(AttachedTo(horse)),
        |mut rider, horse| _ = rider.insert((AttachedTo(horse), ChildOf(horse))),
        |mut rider, horse| _ = rider.insert((Rider, ChildOf(horse))),
    ];
    for (mount, horse_is_late) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        let mut game = Game::new();
        let [horse, knight] = [0.0, 9.0].map(|z| game.spawn(at(0.0, 0.0, z)));
        game.spawn((at(0.0, 2.0, 0.0), Name::new("Head"), ChildOf(knight)));
        let helmet = game.spawn(on_head(knight));
        mount(game.entity(knight), horse);
        game.run(1);
        let bridle = game.spawn(on_head(horse));
        let fly = game.spawn(snap_to(horse).socket("Head"));
        let hay = Target::socket(horse, "Head", Vec3::ZERO);
        let hay = game.spawn(Path::new(100.0).to(hay));
        game.run(horse_is_late.into());
        skeleton(&mut game, horse, 4.0);
        game.run(3);
        game.assert_at(helmet, [0.5, 2.0, 9.0]);
        game.assert_at(bridle, [0.5, 5.0, 0.0]);
        game.assert_at(fly, [0.0, 5.0, 0.0]);
        game.assert_at(hay, [0.0, 5.0, 0.0]);
    }
}

#[test]
fn riders_and_followers_go_over_to_the_bone_of_a_new_skin() {
    for plugin in plugins() {
        for frames_without in [0, 3] {
            let mut game = Game::stepping(plugin.clone(), 2.0);
            let knight = game.spawn(at(10.0, 0.0, 0.0));
            let [mut hip, _] = skeleton(&mut game, knight, 1.0);
            let helmet = game.spawn(on_head(knight));
            let halo = game.spawn(snap_to(knight).socket("Head"));
            game.run(2);
            for tall in [2.0, 3.0] {
                game.entity(hip).despawn();
                game.run(frames_without);
                let head;
                [hip, head] = skeleton(&mut game, knight, tall);
                let events = game.run(1);
                assert!(events.contains(&(EventKind::Attached, helmet, Some(head))));
                game.assert_at(helmet, [10.5, 1.0 + tall, 0.0]);
                game.assert_at(halo, [10.0, 1.0 + tall, 0.0]);
                assert_eq!(game.get(helmet), Some(&AttachedTo(knight)));
            }
            game.entity(knight).despawn();
            game.run(2);
            game.assert_at(helmet, [10.5, 4.0, 0.0]);
            assert_eq!(game.get::<Socket>(helmet), None);
        }
    }
}

#[test]
fn a_socket_does_not_outlive_its_link() {
    type LetGo = fn(EntityWorldMut);
    let ways: [LetGo; 3] = [
        |_| {},
        |mut helmet| _ = helmet.remove::<AttachedTo>(),
        |mut helmet| _ = helmet.detach(Keep::Local),
    ];
    for (way, let_go) in ways.into_iter().enumerate() {
        for frames_between in [0, 1] {
            let mut game = Game::new();
            let [knight, table] = [10.0, 20.0].map(|x| game.spawn(at(x, 0.0, 0.0)));
            skeleton(&mut game, knight, 1.0);
            let helmet = game.spawn(on_head(knight));
            game.run(1);
            let_go(game.entity(helmet));
            game.run(frames_between);
            game.entity(helmet)
                .insert((AttachedTo(table), at(0.0, 1.0, 0.0)));
            game.run(1);
            assert_eq!(game.get::<Socket>(helmet), None, "{way} {frames_between}");
            game.assert_at(helmet, [20.0, 1.0, 0.0]);
        }
    }
}

#[test]
fn a_misspelt_socket_is_reported_once_with_the_nearest_name() {
    let mut game = Game::new();
    let knight = game.spawn(at(0.0, 0.0, 0.0));
    let helmet = game.spawn((AttachedTo(knight), Socket::new("head")));
    let halo = game.spawn(snap_to(knight).socket("head"));
    assert_eq!(game.run(3), [], "it may yet be loading");
    skeleton(&mut game, knight, 1.0);
    game.0.update();
    let mut messages = game.0.world_mut().resource_mut::<Messages<TowlineEvent>>();
    let events = Vec::from_iter(messages.drain());
    let told = Vec::from_iter(events.iter().map(|event| (event.kind, event.entity)));
    assert_eq!(
        told,
        [helmet, halo].map(|who| (EventKind::SocketMissing, who))
    );
    let reason = events[0].error.as_ref().unwrap().to_string();
    assert!(reason.contains("Head"), "{reason}");
    assert_eq!(game.run(100), []);
}

#[test]
fn a_model_that_never_arrives_is_reported_after_ten_seconds() {
    let mut game = Game::new();
    let knight = game.spawn(at(0.0, 0.0, 0.0));
    let helmet = game.spawn(on_head(knight));
    assert_eq!(game.run(79), []);
    assert_eq!(
        game.run(9),
        [(EventKind::SocketMissing, helmet, Some(knight))]
    );
}
