//! A server and two clients in one process, over links that delay, lose and reorder packets.
//!
//! A knight leaps onto a truck and swings his sword there. The clients play the server's samples
//! of both, and shoot at his head. A train costs no traffic, since every peer simulates the same bits.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use towline_hecs::glam::DVec3;
use towline_hecs::towline::math::Rng;
use towline_hecs::*;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const DT: f64 = 1.0 / 60.0;
const TICKS: u32 = 480;
/// The server sends 20 updates a second.
const TICKS_PER_UPDATE: u32 = 3;
/// It covers the slowest packet and two lost ones.
const DELAY: f64 = 0.25;
const SEAT: DVec3 = DVec3::new(0.5, 1.0, -1.0);
const HEAD_RADIUS: f64 = 0.15;

/// One way between two peers. It loses a tenth of the packets, and takes 50 to 130 ms.
struct Link {
    rng: Rng,
    /// Each packet, by the tick of its arrival and its number.
    in_flight: BTreeMap<(u32, u32), Vec<u8>>,
    sent: u32,
    newest: u32,
    lost: u32,
    overtaken: u32,
}

impl Link {
    fn new(seed: u64) -> Self {
        Self {
            rng: Rng::new(seed),
            in_flight: BTreeMap::new(),
            sent: 0,
            newest: 0,
            lost: 0,
            overtaken: 0,
        }
    }

    fn send(&mut self, tick: u32, packet: &impl Serialize) -> Result {
        self.sent += 1;
        let arrival = tick + 3 + (self.rng.next_f64() * 6.0) as u32;
        match self.rng.next_f64() < 0.1 {
            true => self.lost += 1,
            false => {
                _ = (self.in_flight).insert((arrival, self.sent), postcard::to_allocvec(packet)?)
            }
        }
        Ok(())
    }

    fn receive<T: DeserializeOwned>(&mut self, tick: u32) -> Result<Vec<T>> {
        let mut packets = Vec::new();
        for ((_, number), bytes) in self.in_flight.extract_if(..(tick + 1, 0), |_, _| true) {
            self.overtaken += u32::from(number < self.newest);
            self.newest = self.newest.max(number);
            packets.push(postcard::from_bytes(&bytes)?);
        }
        Ok(packets)
    }
}

/// The entities that the game's code knows.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Cast {
    truck: Entity,
    knight: Entity,
    wagon: Entity,
}

#[derive(Serialize, Deserialize)]
struct Update {
    samples: Vec<(Entity, Sample)>,
    /// What the knight has begun to play, and when. It is repeated in a few updates.
    playback: Option<(f64, Playback)>,
}

#[derive(Serialize, Deserialize)]
struct Shot {
    /// The server's moment that the player saw.
    time: f64,
    at: DVec3,
}

struct Server {
    world: World,
    towline: Towline,
    cast: Cast,
    news: Option<(f64, Playback)>,
}

impl Server {
    fn new(knight: &Model) -> Result<Self> {
        let (mut world, mut towline) = (World::new(), Towline::new());
        let corners = [
            [30.0, 0.0, 0.0],
            [0.0, 0.0, 30.0],
            [-30.0, 0.0, 0.0],
            [0.0, 0.0, -30.0],
        ];
        let road = world.spawn((
            LocalPose::default(),
            Rail::closed(corners, RailCurve::Smooth)?,
        ));
        let truck = world.spawn((LocalPose::default(), OnRail::new(road).speed(12.0)));

        let engine = OnRail::new(road).distance(90.0).speed(7.0);
        let engine = world.spawn((LocalPose::default(), engine, Trail::by_distance(4.0)));
        let wagon = |index| world.spawn((LocalPose::default(), Car::new(engine, index)));
        let [.., wagon] = [0, 1, 2].map(wagon);

        let board = Handler::new(
            EventKind::PathComplete,
            Action::attach_to(truck, Keep::World),
        );
        let start = LocalPose::at(20.0, 0.0, 5.0);
        let knight = world.spawn((
            start,
            knight.clone(),
            Play::new("walk"),
            Handlers(vec![board]),
        ));
        let leap = Path::new(12.0).to(towline.target(&mut world, truck).offset(SEAT));
        towline.start_path(&mut world, knight, "leap", leap)?;
        towline.act(&mut world, knight, Action::record_window(1.0))?;
        let cast = Cast {
            truck,
            knight,
            wagon,
        };
        Ok(Self {
            world,
            towline,
            cast,
            news: None,
        })
    }

    fn step(&mut self, tick: u32) -> Result {
        let Self {
            world,
            towline,
            cast,
            ..
        } = self;
        let now = towline.scene().time();
        if tick == 300 {
            towline.act(
                world,
                cast.knight,
                Action::play(Play::new("swing").fade(0.2)),
            )?;
            self.news = towline.playback(world, cast.knight).map(|own| (now, own));
        }
        self.news.take_if(|(since, _)| now > *since + 0.2);
        Ok(towline.step(world, DT)?)
    }

    fn update(&self) -> Update {
        let sample = |entity| Some((entity, self.towline.sample(&self.world, entity)?));
        let moving = [self.cast.truck, self.cast.knight].into_iter();
        Update {
            samples: moving.filter_map(sample).collect(),
            playback: self.news.clone(),
        }
    }

    /// What a client joins with. It goes over a reliable channel.
    fn welcome(&mut self) -> Result<Vec<u8>> {
        Ok(postcard::to_allocvec(&(
            self.cast,
            self.towline.save(&mut self.world)?,
        ))?)
    }

    /// How far a shot is from where the knight's head was at `time`.
    fn miss(&self, shot: &Shot, time: f64) -> Result<f64> {
        let knight = self
            .towline
            .node(&self.world, self.cast.knight)
            .ok_or("no knight")?;
        let head = self.towline.scene().socket_at(knight, "head", time);
        Ok(head
            .ok_or("the shot is too old")?
            .translation
            .distance(shot.at))
    }
}

struct Client {
    world: World,
    towline: Towline,
    /// Its entity for each of the server's.
    loaded: Loaded,
    cast: Cast,
    /// A playback that is not due yet.
    coming: Option<(f64, Playback)>,
    down: Link,
    up: Link,
}

impl Client {
    fn join(welcome: &[u8], models: &[Model], seed: u64) -> Result<Self> {
        let (mut world, mut towline) = (World::new(), Towline::new());
        world.spawn(("a menu, which has taken one of the server's handles",));
        let (theirs, saved): (Cast, SavedWorld) = postcard::from_bytes(welcome)?;
        let loaded = towline.load(&mut world, &saved, models, |_| None)?;
        let own = |entity| loaded.entity(entity).ok_or("the welcome lacks an entity");
        let (truck, knight, wagon) = (own(theirs.truck)?, own(theirs.knight)?, own(theirs.wagon)?);

        // These two are the server's to move.
        world.remove_one::<OnRail>(truck)?;
        towline.stop_path(&mut world, knight)?;
        towline.detach(&mut world, knight, Keep::World)?;
        for entity in [truck, knight] {
            world.insert_one(entity, Remote::new().delay(DELAY))?;
        }
        let now = towline.scene().time();
        Ok(Self {
            coming: towline.playback(&world, knight).map(|own| (now, own)),
            world,
            towline,
            loaded,
            cast: Cast {
                truck,
                knight,
                wagon,
            },
            down: Link::new(seed),
            up: Link::new(seed + 1),
        })
    }

    fn played_time(&self) -> f64 {
        Remote::new()
            .delay(DELAY)
            .played_time(self.towline.scene().time())
    }

    fn step(&mut self, tick: u32) -> Result {
        let played = self.played_time();
        let Self {
            world,
            towline,
            loaded,
            ..
        } = self;
        let own = |entity| loaded.entity(entity).unwrap_or(Entity::DANGLING);
        for update in self.down.receive::<Update>(tick)? {
            for (entity, sample) in update.samples {
                towline.act(world, own(entity), Action::add_sample(sample.map(own)))?;
            }
            self.coming = update.playback.or(self.coming.take());
        }
        if let Some((time, playback)) = self.coming.take_if(|(time, _)| *time <= played) {
            towline.set_playback(world, self.cast.knight, &playback, played - time)?;
        }
        Ok(towline.step(world, DT)?)
    }

    fn drawn(&self, entity: Entity) -> Result<WorldPose> {
        Ok(self
            .towline
            .drawn(&self.world, entity)
            .ok_or("it has no pose")?)
    }

    /// A shot at the knight's head, where it is drawn.
    fn aim(&self) -> Option<Shot> {
        let (scene, knight) = (
            self.towline.scene(),
            self.towline.node(&self.world, self.cast.knight)?,
        );
        let at = scene.world_position(scene.find_socket(knight, "head")?)?;
        Some(Shot {
            time: self.played_time(),
            at,
        })
    }
}

fn main() -> Result {
    let models = [towline_io::gltf::knight()];
    let mut server = Server::new(&models[0])?;
    let mut clients: Vec<(u32, Client)> = Vec::new();
    let (mut hits, mut worst, mut unrewound) = (0, 0.0_f64, f64::MAX);
    let mut boarded = None;
    for tick in 0..TICKS {
        if tick == 0 || tick == 180 {
            let welcome = server.welcome()?;
            println!("tick {tick}: a client joins with {} bytes", welcome.len());
            clients.push((tick, Client::join(&welcome, &models, tick.into())?));
        }
        server.step(tick)?;
        if server
            .towline
            .take_events()
            .any(|event| event.kind == EventKind::Attached)
        {
            boarded = Some(server.towline.scene().time());
        }
        for (joined, client) in &mut clients {
            if tick % TICKS_PER_UPDATE == 0 {
                client.down.send(tick, &server.update())?;
            }
            let before = client.drawn(client.cast.knight)?.position();
            client.step(tick)?;

            let ours = client.towline.digest_of(&client.world, [client.cast.wagon]);
            assert_eq!(
                ours,
                server.towline.digest_of(&server.world, [server.cast.wagon])
            );
            // Its buffers fill in the first half second.
            if tick < *joined + 30 {
                continue;
            }
            let knight = client.drawn(client.cast.knight)?.position();
            assert!(
                knight.distance(before) < 30.0 * DT,
                "he has streaked at tick {tick}"
            );
            if boarded.is_some_and(|time| client.played_time() > time + DELAY) {
                let seat = client
                    .drawn(client.cast.truck)?
                    .matrix()
                    .transform_point3(SEAT);
                assert!(
                    knight.distance(seat) < 1e-9,
                    "he is at {knight} and not at {seat}"
                );
                if tick % 10 == 0 {
                    client.up.send(tick, &client.aim().ok_or("no head")?)?;
                }
            }
            for shot in client.up.receive::<Shot>(tick)? {
                worst = worst.max(server.miss(&shot, shot.time)?);
                unrewound = unrewound.min(server.miss(&shot, server.towline.scene().time())?);
                hits += 1;
            }
        }
        if tick == 300 {
            let update = server.update();
            let size = |bytes: Vec<u8>| bytes.len();
            let [truck, knight] =
                [0, 1].map(|at| postcard::to_allocvec(&update.samples[at].1).map(size));
            let playback = size(postcard::to_allocvec(&update.playback.map(|own| own.1))?) - 1;
            println!(
                "a sample is {} bytes, or {} on a frame; a playback in a fade is {playback}",
                truck?, knight?
            );
        }
    }

    assert!(hits > 40 && worst < HEAD_RADIUS && unrewound > 10.0 * HEAD_RADIUS);
    println!(
        "{hits} rewound shots hit within {worst:.3}; the best would else be {unrewound:.1} off"
    );
    for (_, Client { down, .. }) in &clients {
        assert!(down.lost > 0 && down.overtaken > 0);
        println!(
            "of {} updates {} were lost and {} overtaken",
            down.sent, down.lost, down.overtaken
        );
    }
    Ok(())
}
