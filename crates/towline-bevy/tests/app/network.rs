//! Remote entities, corrections, playback, and asking why.

use bevy_app::FixedUpdate;
use bevy_math::DVec3;

use crate::*;

#[test]
fn a_passenger_stays_on_his_socket_and_a_teleport_is_a_cut() {
    let [mut server, mut client] = [(); 2].map(|()| Game::new());
    let crane = crane(&["out"]);
    let truck = server.spawn((Model::from(crane.clone()), moving(8.0, 0.0, 0.0)));
    spawn_scene(server.0.world_mut(), truck, &crane);
    let rider = server.spawn(at(0.0, 0.0, 1.0));
    client.spawn(());
    let remote = Remote::default().delay(0.5);
    let our_truck = client.spawn((Model::from(crane), remote.clone()));
    let our_rider = client.spawn(remote);
    Towline::snapshot(server.0.world_mut()).unwrap();
    // The client has no entity for this bone, and finds it by its name.
    let hook = server.towline().bone(truck, "hook").unwrap();
    server.entity(rider).insert(AttachedTo(hook));
    for frame in 1..=16 {
        if frame == 8 {
            server.entity(truck).teleport(Vec3::X * 107.0);
        }
        server.run(1);
        if frame % 2 == 0 {
            for (theirs, ours) in [(truck, our_truck), (rider, our_rider)] {
                let sample = server.towline().sample(theirs).unwrap();
                assert_eq!(sample.jumps, u32::from(frame >= 8));
                client.entity(ours).add_sample(sample.map(|_| our_truck));
            }
        }
        assert_eq!(client.complaints(), [""; 0]);
        if frame >= 6 {
            let x = (frame - 4 + if frame >= 12 { 100 } else { 0 }) as f32;
            client.assert_at(our_truck, [x, 0.0, 0.0]);
            client.assert_at(our_rider, [x, -1.0, 1.0]);
        }
    }
}

#[test]
fn a_sample_that_is_not_finite_or_has_no_remote_is_refused_by_name() {
    let mut game = Game::new();
    let ghost = game.spawn((Name::new("ghost"), at(0.0, 0.0, 0.0)));
    game.entity(ghost)
        .add_sample(towline_bevy::Sample::new(0.0, DVec3::X));
    assert!(game.complaints()[0].ends_with("has no Remote to play samples"));
    let bad = towline_bevy::Sample::new(0.0, DVec3::NAN);
    game.entity(ghost).insert(Remote::default()).add_sample(bad);
    let complaint = game.complaints().remove(0);
    assert!(complaint.contains("\"ghost\"") && complaint.contains("must be finite"));
    game.assert_at(ghost, [0.0; 3]);
}

/// A lorry with an attached lamp, a `ChildOf` mirror and a trailer, and where each is from it.
fn lorry(game: &mut Game, speed: f32) -> [(Entity, Vec3); 4] {
    let lorry = game.spawn((at(0.0, 0.0, 0.0), moving(0.0, 0.0, speed)));
    let lamp = game.spawn((at(0.0, 1.0, 0.0), AttachedTo(lorry)));
    let mirror = game.spawn((at(0.0, 2.0, 0.0), ChildOf(lorry)));
    let trailer = game.spawn((at(0.0, 0.0, -4.0), Tow::new(lorry, 4.0)));
    [
        (lorry, Vec3::ZERO),
        (lamp, Vec3::Y),
        (mirror, Vec3::Y * 2.0),
        (trailer, Vec3::Z * -4.0),
    ]
}

#[test]
fn a_correction_is_true_at_once_and_is_drawn_easing_over() {
    let far = DVec3::Y * 1e9;
    let mut game = Game::with(TowlinePlugin::default().origin(far));
    let parts = lorry(&mut game, 0.0);
    game.run(1);
    (game.entity(parts[0].0)).correct(far + DVec3::X * 8.0, None, DT.into());
    for x in [4.0, 6.0, 7.0] {
        game.run(1);
        for (part, place) in parts {
            game.assert_at(part, place + Vec3::X * x);
        }
        assert_eq!(
            game.towline().position(parts[3].0),
            Some(far + DVec3::new(8.0, 0.0, -4.0))
        );
    }
    let lorry = parts[0].0;
    let is_true =
        move |all: Query<&Transform>| assert_eq!(all.get(lorry).unwrap().translation.x, 8.0);
    game.0.add_systems(bevy_app::Update, is_true);
    game.run(30);
    assert_eq!(*game.transform(lorry), at(8.0, 0.0, 0.0));
    assert!(
        !game
            .entity(lorry)
            .get_ref::<Transform>()
            .unwrap()
            .is_changed()
    );
}

#[test]
fn a_correction_between_fixed_steps_or_in_one_is_drawn_without_a_jerk() {
    for (speed, is_in_step) in [(0.0, false), (0.0, true), (8.0, false), (8.0, true)] {
        let mut game = Game::stepping(TowlinePlugin::fixed(), 2.0);
        let parts = lorry(&mut game, speed);
        let lorry = parts[0].0;
        game.run(4);
        let right = game.towline().position(lorry).unwrap() + DVec3::X * 8.0;
        let correct =
            move |world: &mut World| _ = world.entity_mut(lorry).correct(right, None, 0.25);
        match is_in_step {
            true => _ = (game.0).add_systems(FixedUpdate, correct.run_if(run_once)),
            false => correct(game.0.world_mut()),
        }
        // What is left halves in each step, and is drawn a step late.
        for (frame, x) in (5..).zip([0.0, 0.0, 2.0, 4.0, 5.0, 6.0]) {
            game.run(1);
            for (part, place) in parts {
                let z = speed * DT * (frame - 2) as f32;
                game.assert_at(part, place + Vec3::new(x, 0.0, z));
            }
        }
    }
}

#[test]
fn a_playback_puts_the_sockets_where_the_servers_are_and_updates_play() {
    let [mut server, mut client] = [(); 2].map(|()| Game::new());
    let model = Model::from(crane(&["out", "up"]));
    let theirs = server.spawn((model.clone(), Play::new("up").speed(0.5)));
    server.run(2);
    let ours = client.spawn((model, Play::new("out")));
    let load = client.spawn((AttachedTo(ours), Socket::new("hook")));
    let playback = server.towline().playback(theirs).unwrap();
    client.entity(ours).set_playback(playback, 0.375);
    client.run(1);
    client.assert_at(load, [0.0, 2.0, 0.0]);
    let play = client.get::<Play>(ours).unwrap();
    assert_eq!(
        (&*play.clip, play.speed, play.time),
        ("up", 0.5, Some(0.375))
    );
}

#[test]
fn a_desync_and_an_explanation_name_the_entities() {
    let mut server = Game::new();
    let parts = lorry(&mut server, 1.0).map(|part| part.0);
    server.entity(parts[0]).insert(Name::new("lorry"));
    server.entity(parts[3]).insert(Name::new("trailer"));
    let mut client = Game::new();
    let loaded = client.join(&mut server, &[]);
    let ours = [0, 3].map(|at| loaded.entity(parts[at]).unwrap());
    client.entity(ours[1]).get_mut::<Tow>().unwrap().length = 3.0;
    server.run(1);
    client.run(1);

    let (theirs, own) = (server.towline(), client.towline());
    assert_eq!(own.digest_of([ours[0]]), theirs.digest_of([parts[0]]));
    assert_ne!(own.digest_of(ours), theirs.digest_of([parts[0], parts[3]]));
    let [lorry, trailer] = [("lorry", ours[0]), ("trailer", ours[1])]
        .map(|(name, entity)| format!("{name:?} (entity {entity})"));
    let explanation = format!("{trailer} is moved, in this order, by\n  1. tow → {lorry}");
    assert_eq!(own.explain(ours[1]), Some(explanation));
    let saved = Towline::save(server.0.world_mut()).unwrap();
    let desync = own.desync(&saved.scene(&[]).unwrap()).unwrap();
    assert_eq!(desync.entity, Some(ours[1]));
    assert!(
        desync
            .to_string()
            .starts_with(&format!("{trailer} differs in tow"))
    );
}

#[test]
fn in_a_planar_game_followers_and_the_origin_keep_the_layers() {
    let mut game = Game::with(TowlinePlugin::default().planar(true));
    let hero = game.spawn((at(0.0, 4000.0, 2000.0), OriginAnchor::default()));
    let eye = game.spawn((at(0.0, 0.0, 1.0), Follow::new(hero).look_at(true)));
    game.run(1);
    game.assert_at(hero, [0.0, 0.0, 2000.0]);
    game.assert_at(eye, [0.0, -4000.0, 1.0]);
    assert!(
        game.transform(eye)
            .rotation
            .abs_diff_eq(quarter_turn(), 1e-6)
    );
}
