use towline_hecs::towline::math::Rng;
use towline_hecs::towline::model::{Bone, Channel, Clip, Interpolation, Track};
use towline_hecs::towline::{Model, Play};

use crate::*;

/// Tells entities apart in a replay, whatever their handles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
struct Serial(u64);

/// A head that rises from 1 to 3 in a second.
fn nodding() -> Model {
    let keys = vec![0.0, 1.0, 0.0, 0.0, 3.0, 0.0];
    let track = Track::new(
        0,
        Channel::Position,
        Interpolation::Linear,
        vec![0.0, 1.0],
        keys,
    );
    let clip = Clip::new("nod", vec![track]);
    Model::new(
        vec![Bone::new(Pose::IDENTITY).with_name("head")],
        vec![clip],
    )
    .unwrap()
}

fn soldier(game: &mut Game, at: f64, serial: u64) -> [Entity; 2] {
    let walk = Velocity::new(DVec3::Z * 8.0, DVec3::ZERO);
    let body = game.spawn((x(at), walk, Serial(serial)));
    let on_head = (Parent(body), Socket("head".into()), Owner(body));
    let hit_box = game.spawn((x(0.0), on_head.0, on_head.1, on_head.2, Serial(serial + 1)));
    game.towline
        .edit_scene(&mut game.world, [body], |scene, [body]| {
            scene.set_model(body, nodding())?;
            scene.play(body, Play::new(0))?;
            scene.record_window(body, 1.0)
        })
        .unwrap();
    [body, hit_box]
}

fn roll(game: &mut Game) -> Vec<(Serial, Entity)> {
    let all = game.world.query_mut::<(&Serial, Entity)>().into_iter();
    let mut all: Vec<_> = all.map(|(&serial, entity)| (serial, entity)).collect();
    all.sort_unstable();
    all
}

/// One tick of a server, whose edits depend only on the tick and on who is alive.
fn tick(game: &mut Game, number: u64) -> (u64, u64, Vec<(Serial, Option<WorldPose>)>) {
    let mut rng = Rng::new(number);
    for edit in 0..5 {
        let serial = number * 100 + edit * 2;
        let alive = roll(game);
        let mut below = |count: usize| (rng.next_f64() * count as f64) as usize;
        let [first, second] = [(); 2].map(|()| alive[below(alive.len())].1);
        let (world, towline) = (&mut game.world, &mut game.towline);
        let chase = Follow::new(second).snap_position(true).half_life(0.2);
        match below(13) {
            0 if alive.len() > 8 => world.despawn(first).unwrap(),
            1 => _ = soldier(game, number as f64, serial),
            2 => _ = game.spawn((x(1.0), chase, Serial(serial))),
            3 => _ = game.spawn((x(2.0), Car::new(second, 1), Serial(serial))),
            4 => _ = towline.attach(world, first, second, Keep::World),
            5 => _ = world.remove_one::<Velocity>(first),
            6 => game.insert(first, Trail::by_time(0.25)),
            7 => _ = towline.teleport(world, first, DVec3::Y * number as f64),
            8 => {
                let target = towline.target(world, second);
                _ = towline.start_path(world, first, "fly", Path::new(9.0).to(target));
            }
            9 => game.insert(first, Aim::new(second).half_life(0.2)),
            10 => game.insert(first, Constraint::new(second).bone("head").weight(0.5)),
            11 => game.insert(first, Follow::new(second).ride(true)),
            _ => game.local(first).position.x += 0.1,
        }
    }
    game.run(1);
    let poses = roll(game)
        .into_iter()
        .map(|(serial, entity)| (serial, game.get(entity)));
    let scene = game.towline.scene();
    (scene.digest(), scene.state_digest(), poses.collect())
}

#[test]
fn a_server_with_animated_hit_boxes_replays_seven_ticks_to_the_same_digest() {
    // One server never looks back. The other goes back seven ticks after every one.
    for respawns_itself in [false, true] {
        let [mut straight, mut game] = [(); 2].map(|()| Game::default());
        for game in [&mut straight, &mut game] {
            (0..4).for_each(|index| _ = soldier(game, index as f64, index * 2));
            game.run(1);
        }
        let expected: Vec<_> = (1..60).map(|number| tick(&mut straight, number)).collect();
        let (mut past, mut revivals) = (Vec::new(), 0);
        for now in 0..expected.len() {
            past.push((game.towline.snapshot(&mut game.world), roll(&mut game)));
            assert_eq!(tick(&mut game, now as u64 + 1), expected[now]);
            let Some(then) = now.checked_sub(6) else {
                continue;
            };
            let (snapshot, serials) = past[then].clone();
            let alive = roll(&mut game);
            let mut handles = Vec::new();
            for &(serial, old) in serials.iter().filter(|_| respawns_itself) {
                let living = alive.iter().find(|row| row.0 == serial).map(|row| row.1);
                let new = living.unwrap_or_else(|| {
                    revivals += 1;
                    game.spawn((serial,))
                });
                handles.push((old, new));
            }
            let map = |old| {
                handles
                    .iter()
                    .find(|row| row.0 == old)
                    .map_or(old, |row| row.1)
            };
            let restored = game
                .towline
                .restore_with(&mut game.world, &snapshot, map)
                .unwrap();
            for &(old, new) in restored.revived() {
                revivals += 1;
                game.insert(new, serials.iter().find(|row| row.1 == old).unwrap().0);
            }
            for number in then..=now {
                past[number] = (game.towline.snapshot(&mut game.world), roll(&mut game));
                assert_eq!(
                    tick(&mut game, number as u64 + 1),
                    expected[number],
                    "tick {number}"
                );
            }
        }
        assert!(revivals > 10);
    }
}

#[test]
fn a_restore_brings_back_poses_drivers_and_the_past() {
    let mut game = Game::default();
    let [body, hit_box] = soldier(&mut game, 0.0, 0);
    let bystander = game.spawn((Serial(9),));
    game.run(4);
    let snapshot = game.towline.snapshot(&mut game.world);
    game.world.despawn(body).unwrap();
    game.run(1);
    // These take both free ids, and are none of towline's business.
    let strangers = [(); 2].map(|()| game.spawn((Serial(8),)));
    let bullet = game.spawn((x(0.0),));
    game.insert(bystander, x(1.0));

    let restored = game.towline.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!(restored.despawned(), [bullet]);
    let &[(old_body, new_body), (old_box, new_box)] = restored.revived() else {
        panic!("{restored:?}");
    };
    assert_eq!([old_body, old_box], [body, hit_box]);
    assert!(
        strangers
            .iter()
            .all(|&entity| game.get(entity) == Some(Serial(8)))
    );
    assert_eq!(
        (game.get(bystander), game.get::<LocalPose>(bystander)),
        (Some(Serial(9)), None)
    );
    game.assert_at(new_box, [0.0, 2.0, 4.0]);
    assert_eq!(game.get(new_box), Some(Parent(new_body)));
    let node = game.towline.node(&game.world, new_body).unwrap();
    let head = game.towline.scene().socket_at(node, "head", 0.25).unwrap();
    assert_eq!(head.translation, DVec3::new(0.0, 1.5, 2.0));
    assert_eq!(game.run(2), []);
    game.assert_at(new_box, [0.0, 2.5, 6.0]);

    // The same snapshot again finds those who stand for the dead.
    let again = game.towline.restore(&mut game.world, &snapshot).unwrap();
    assert_eq!((again.revived().len(), again.despawned().len()), (0, 0));
    game.assert_at(new_box, [0.0, 2.0, 4.0]);
}

#[test]
fn two_entities_mapped_to_one_are_refused_and_nothing_changes() {
    let mut game = Game::default();
    let [body, _] = soldier(&mut game, 0.0, 0);
    let snapshot = game.towline.snapshot(&mut game.world);
    game.run(1);
    let refused = game
        .towline
        .restore_with(&mut game.world, &snapshot, |_| body);
    assert!(matches!(refused, Err(Error::Rollback(_))));
    game.run(1);
    game.assert_at(body, [0.0, 0.0, 2.0]);
}

#[test]
fn a_restore_drops_the_untaken_events_from_after_its_snapshot() {
    let mut game = Game::default();
    let [ship, crew] = [0.0, 1.0].map(|at| game.spawn((x(at),)));
    game.run(1);
    let snapshot = game.towline.snapshot(&mut game.world);
    game.insert(crew, Parent(ship));
    game.towline.step(&mut game.world, DT).unwrap();
    game.towline.restore(&mut game.world, &snapshot).unwrap();
    game.insert(crew, Parent(ship));
    assert_eq!(game.run(1), [(EventKind::Attached, crew, Some(ship))]);
}

#[test]
fn a_client_that_joins_late_spawns_and_moves_as_the_server_does() {
    let mut server = Game::default();
    (0..4).for_each(|index| _ = soldier(&mut server, index as f64, index * 2));
    let mut late: Option<Game> = None;
    for number in 1..60 {
        let expected = tick(&mut server, number);
        if let Some(client) = &mut late {
            assert!(tick(client, number) == expected, "tick {number}");
        }
        if number % 12 == 0 {
            // Some of the server's ids are free, and are given out in another order than new ones.
            let litter = [(); 6].map(|()| server.spawn(()));
            for at in [3, 0, 5, 1] {
                server.world.despawn(litter[at]).unwrap();
            }
            let client = late.insert(Game::default());
            let loaded = client.join(&mut server, &[nodding()]);
            for (serial, entity) in roll(&mut server) {
                client.insert(loaded.entity(entity).unwrap(), serial);
            }
        }
    }
}
