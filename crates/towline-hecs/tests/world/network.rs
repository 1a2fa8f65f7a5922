//! Remote entities, corrections, playback, and asking why.

use crate::*;

#[test]
fn samples_name_their_frame_and_count_jumps_in_steps_that_take_time() {
    let mut game = Game::default();
    let knight = game.spawn((x(5.0), towline_io::gltf::knight()));
    let sword = game.spawn((x(1.0), Parent(knight), Socket("hand_r".into())));
    let Game { world, towline } = &mut game;
    towline.teleport(world, knight, [9.0, 0.0, 0.0]).unwrap();
    for dt in [0.0, 0.0, DT, DT] {
        towline.step(world, dt).unwrap();
    }
    let sample = towline.sample(world, sword).unwrap();
    assert_eq!(
        (sample.frame, sample.socket.as_deref()),
        (Some(knight), Some("hand_r"))
    );
    assert!(sample.position.distance(DVec3::X) < 1e-12);
    let mut expected = Sample::new(0.25, [9.0, 0.0, 0.0]);
    expected.jumps = 1;
    assert_eq!(towline.sample(world, knight), Some(expected.clone()));

    let mut late = Game::default();
    let twin = late
        .join(&mut game, &[towline_io::gltf::knight()])
        .entity(knight);
    assert_eq!(
        late.towline.sample(&late.world, twin.unwrap()),
        Some(expected)
    );
}

#[test]
fn a_correction_is_in_the_world_pose_at_once_and_is_drawn_easing_over() {
    let mut game = Game::default();
    let hero = game.spawn((x(0.0),));
    let correct = Action::correct([8.0, 0.0, 0.0], None, DT);
    game.towline.act(&mut game.world, hero, correct).unwrap();
    game.run(2);
    game.assert_at(hero, [8.0, 0.0, 0.0]);
    assert_eq!(
        game.towline.drawn(&game.world, hero).unwrap().position().x,
        6.0
    );
}

#[test]
fn a_playback_reaches_the_play_component() {
    let mut game = Game::default();
    let [theirs, ours] = ["march", "walk"]
        .map(|clip| game.spawn((x(0.0), towline_io::gltf::knight(), Play::new(clip))));
    game.run(2);
    let Game { world, towline } = &mut game;
    let playback = towline.playback(world, theirs).unwrap();
    towline.set_playback(world, ours, &playback, 0.5).unwrap();
    let play = game.get::<Play>(ours).unwrap();
    assert_eq!((&*play.clip, play.time), ("march", Some(0.75)));
}

#[test]
fn a_desync_and_an_explanation_name_the_entities() {
    let mut server = Game::default();
    let lorry = server.spawn((x(4.0),));
    let trailer = server.spawn((x(0.0), Name("trailer".into()), Tow::new(lorry, 4.0)));
    let mut client = Game::default();
    let loaded = client.join(&mut server, &[]);
    let ours = [lorry, trailer].map(|saved| loaded.entity(saved).unwrap());
    assert_eq!(client.towline.desync(server.towline.scene()), None);
    client.insert(ours[1], Tow::new(ours[0], 3.0));
    server.run(1);
    client.run(1);

    let Game { world, towline } = &client;
    let theirs = |entity| server.towline.digest_of(&server.world, [entity]);
    assert_eq!(towline.digest_of(world, [ours[0]]), theirs(lorry));
    assert_ne!(towline.digest_of(world, [ours[1]]), theirs(trailer));
    let desync = towline.desync(server.towline.scene()).unwrap();
    assert_eq!(
        (desync.entity, &*desync.difference.driver),
        (Some(ours[1]), "tow")
    );
    let words = towline.explain(world, ours[1]).unwrap();
    assert!(
        words.starts_with("\"trailer\"") && words.ends_with(&format!("tow → entity {:?}", ours[0]))
    );
}

#[test]
fn in_a_planar_game_a_follower_keeps_its_layer() {
    let (world, towline) = (World::new(), Towline::new().planar(true));
    let mut game = Game { world, towline };
    let hero = game.spawn((LocalPose::at(3.0, 4.0, 10.0),));
    let pet = game.spawn((
        LocalPose::at(0.0, 0.0, 1.0),
        Follow::new(hero).snap_position(true),
    ));
    game.run(1);
    game.assert_at(pet, [3.0, 4.0, 1.0]);
}
