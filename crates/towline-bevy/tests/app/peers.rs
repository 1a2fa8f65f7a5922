//! Peers that draw at different rates must simulate the same bits.

use bevy_app::{FixedFirst, FixedUpdate, Update};

use crate::pools::Rise;
use crate::*;

const STEPS: usize = 96;

#[derive(Resource, Clone)]
struct Peer {
    rng: Rng,
    members: Vec<Entity>,
    knight: towline::Model,
    /// The number of the driver that is given out next.
    turn: usize,
    digests: Vec<u64>,
}

/// Gives the entity the driver of this number, if there is one.
fn drive(entity: &mut EntityWorldMut, number: usize, other: Entity, peer: &Peer) -> Option<()> {
    let [leader, line, knight, ..] = peer.members[..] else {
        return None;
    };
    let hand = Target::socket(knight, "hand_r", Vec3::Y);
    let aboard = Handler::new(
        EventKind::PathComplete,
        Action::attach_to(other, Keep::World),
    );
    match number {
        0 => entity.insert(Velocity::new(Vec3::X, Vec3::Y * 0.7)),
        1 => entity.insert(snap_to(other).half_life(0.2).look_at(true)),
        2 => entity.insert(Follow::new(other).ride(true)),
        3 => entity.insert(snap_to(knight).socket("head").snap_rotation(true)),
        4 => entity.insert((
            Path::new(30.0).to(hand).face_forward(true),
            Handlers(vec![aboard]),
        )),
        5 => entity.tween(Tween::move_to([1.0, 2.0, 3.0], 0.4)),
        6 => entity.insert(Car::new(leader, 1)),
        7 => entity.insert(OnRail::new(line).speed(3.0).ends(RailEnds::Bounce)),
        8 => entity.insert(Tow::new(other, 2.0)),
        9 => entity.insert(Boom::new(other).half_life(0.1).yaw(0.3)),
        10 => entity.insert((
            BoomCollider::sphere(1.0),
            Obstacle::sphere(1.0),
            Gate::new(0, 1.0),
        )),
        11 => entity.insert(BlendTo::new(other, 0.3)),
        12 => entity.insert(Constraint::new(other).weight(0.5)),
        13 => entity.insert(Aim::new(other).half_life(0.1)),
        14 => entity.insert((
            Model::from(peer.knight.clone()),
            Play::new("march"),
            RootMotion::new("hips"),
        )),
        15 => entity
            .insert((
                Model::from(peer.knight.clone()),
                Reach::new(other).bone("hand_l"),
            ))
            .play(Play::new("swing").fade(0.2)),
        16 => entity.edit_scene([], |scene, node, []| scene.set_driver(node, Rise)),
        17 => entity.attach_to_socket(knight, "hand_r", Keep::World),
        18 => entity
            .attach_to(other, Keep::World)
            .set_parent_in_place(other),
        19 => entity
            .insert(RecordHistory::seconds(0.1))
            .detach(Keep::World)
            .keep_velocity(),
        20 => entity.insert(Resting),
        21 => entity.remove::<Resting>().teleport(Vec3::Z),
        22 => entity.insert(at(1.0, 2.0, 3.0)),
        _ => return None,
    };
    Some(())
}

fn play(world: &mut World) {
    world.resource_scope(|world, mut peer: Mut<Peer>| {
        if peer.members.is_empty() {
            let rail = Rail::new([Vec3::ZERO, Vec3::X, Vec3::ONE], RailCurve::Smooth).unwrap();
            let knight = (
                Model::from(peer.knight.clone()),
                Play::new("walk"),
                moving(0.0, 0.0, 1.0),
            );
            let leader = (
                Helm::default().cruise_speed(5.0),
                Leader::by_time(0.1).reserve_cars(2),
            );
            peer.members = vec![
                world.spawn(leader).id(),
                world.spawn(rail).id(),
                world.spawn(knight).id(),
            ];
        }
        let count = peer.members.len();
        // Half go to new entities, and links lead only to earlier ones.
        let index = 3 + below(&mut peer.rng, 2 * count);
        if index >= count {
            peer.members
                .push(world.spawn((at(index as f32, 0.5, 2.0), Tracked)).id());
        }
        let (index, other) = (index.min(count), below(&mut peer.rng, index.min(count)));
        let mut entity = world.entity_mut(peer.members[index]);
        peer.turn =
            drive(&mut entity, peer.turn, peer.members[other], &peer).map_or(0, |()| peer.turn + 1);
    });
}

/// Scenes come in whichever frame is next, as Bevy's do.
fn spawn_scenes(world: &mut World) {
    let mut bare = world.query_filtered::<Entity, (With<Model>, Without<Name>)>();
    let knight = world.resource::<Peer>().knight.clone();
    for root in Vec::from_iter(bare.iter(world)) {
        spawn_scene(world, root, &knight);
        world.entity_mut(root).insert(Name::new("drawn"));
    }
}

fn peer(seed: u64, fps: f64, is_drawn: bool) -> Game {
    let mut game = Game::with(TowlinePlugin::fixed().interpolate(is_drawn));
    let (knight, rng) = (towline_io::gltf::knight(), Rng::new(seed));
    let note =
        |towline: Res<Towline>, mut peer: ResMut<Peer>| peer.digests.push(towline.scene().digest());
    game.0
        .insert_resource(Peer {
            rng,
            members: Vec::new(),
            knight,
            turn: 0,
            digests: Vec::new(),
        })
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            1.0 / fps,
        )))
        .add_systems(FixedFirst, note)
        .add_systems(FixedUpdate, (play, propagate_for_physics).chain())
        .add_systems(Update, spawn_scenes.run_if(move || is_drawn));
    let mut towline = game.0.world_mut().resource_mut::<Towline>();
    towline.register_driver::<Rise>("rise").unwrap();
    game
}

fn digests(game: &mut Game) -> Vec<u64> {
    while game.0.world().resource::<Peer>().digests.len() < STEPS {
        game.run(1);
    }
    game.0.world().resource::<Peer>().digests[..STEPS].to_vec()
}

#[test]
fn peers_at_30_and_144_fps_and_a_server_agree_on_every_step() {
    for seed in 0..3 {
        let slow = digests(&mut peer(seed, 30.0, true));
        assert!(slow.windows(2).all(|pair| pair[0] != pair[1]));
        for (fps, is_drawn) in [(144.0, true), (64.0, false)] {
            let other = digests(&mut peer(seed, fps, is_drawn));
            let first = slow
                .iter()
                .zip(other)
                .position(|(&slow, other)| slow != other);
            assert_eq!(first, None, "seed {seed}, at {fps} fps");
        }
    }
}

#[test]
fn a_peer_that_joins_late_agrees_on_every_step_from_then_on() {
    for seed in 0..4 {
        let mut server = peer(seed, 64.0, seed % 2 == 0);
        // The last driver to have been given out puts an entity to rest.
        server.run(21 + 24 * (seed as u32 % 3));
        let mut client = peer(seed, 144.0, true);
        let mut game = server.0.world().resource::<Peer>().clone();
        let loaded = client.join(&mut server, &[game.knight.clone()]);
        for member in &mut game.members {
            *member = loaded.entity(*member).unwrap();
            client.entity(*member).remove::<Name>();
        }
        client.0.insert_resource(game);
        let (expected, found) = (digests(&mut server), digests(&mut client));
        let first = (0..STEPS).find(|&step| expected[step] != found[step]);
        assert_eq!(first, None, "seed {seed}");
    }
}
