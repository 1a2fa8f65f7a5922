//! A scene with some of everything, and the stages of its frame.

use bench_harness::Result;
use bench_hierarchy::{Pool, links_of};
use std::hint::black_box;
use towline::glam::{DQuat, DVec3};
use towline::math::Rng;
use towline::{Car, Follow, Helm, Keep, NodeId, Path, Pose, Reach, Scene, Trail, Velocity};

const RIGS: usize = 1000;
const PROPS: usize = 10_000;
const FOLLOWERS: usize = 10_000;
const CONVOYS: usize = 100;
const CARS: u32 = 50;
const MOVERS: usize = 5000;
const PARENTS: usize = 100;
const DT: f64 = 1.0 / 60.0;

/// How a game differs from the tidy one. Each should cost about the same.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Variant {
    /// All followers are spawned, then all cars, then all movers, and each is a root.
    Sorted,
    /// They are spawned in turns.
    InTurns,
    /// `InTurns`, with half of them under parents that move.
    UnderParents,
    /// `Sorted`, with one hand that reaches for another bone on each frame.
    Retargeted,
}

/// The one node of each kind that a game spawns at a time.
#[derive(Clone, Copy)]
enum Driven {
    Follower(usize),
    Car(usize),
    Mover,
}

type Stage = fn(&mut Game) -> Result;

/// The parts of a frame, in order.
pub(crate) const STAGES: [(&str, Stage); 6] = [
    ("churn", Game::churn),
    ("pose-rigs", Game::pose_rigs),
    ("begin_step", |game| Ok(game.scene.begin_step(DT)?)),
    ("place_followers", |game| {
        game.scene.place_followers();
        Ok(())
    }),
    ("finish_step", |game| Ok(game.scene.finish_step()?)),
    ("take-changes", Game::take_changes),
];

pub(crate) struct Game {
    pub(crate) scene: Scene,
    bones: Vec<NodeId>,
    /// Things that bones carry. They are what comes, goes and changes hands.
    props: Vec<NodeId>,
    /// Rigid followers with their targets.
    pinned: Vec<(NodeId, NodeId)>,
    leaders: Vec<NodeId>,
    /// A bone with a reach.
    hand: Option<NodeId>,
    pool: Pool<Pose>,
    rng: Rng,
    tick: u32,
}

impl Game {
    /// With one in `fewer` of everything.
    pub(crate) fn new(variant: Variant, fewer: usize) -> Result<Self> {
        let mut game = Self {
            scene: Scene::new(),
            bones: Vec::new(),
            props: Vec::new(),
            pinned: Vec::new(),
            leaders: Vec::new(),
            hand: None,
            pool: Pool::new(|pose| {
                Pose::new(pose.position, DQuat::from_array(pose.rotation), pose.scale)
            }),
            rng: Rng::new(1),
            tick: 0,
        };
        game.add_rigs(RIGS / fewer, PROPS / fewer)?;
        game.add_driven(variant, fewer)?;
        if variant == Variant::Retargeted {
            let is_hand = |&bone: &NodeId| game.scene.spatial().ancestors(bone).count() > 4;
            game.hand = Some(game.bones.iter().copied().find(is_hand).ok_or("no hand")?);
        }
        Ok(game)
    }

    /// Each rig stands on a walker that a velocity moves.
    fn add_rigs(&mut self, rigs: usize, props: usize) -> Result {
        for link in links_of(&format!("rigs-{rigs}")).ok_or("no rigs")? {
            let parent = match link.parent {
                Some(parent) => self.bones[parent as usize],
                None => self.spawn_walker()?,
            };
            let pose = self.pool.pose(link.key, 0);
            self.bones.push(self.scene.spawn_child(parent, pose)?);
        }
        for _ in 0..props {
            let prop = self.spawn_prop()?;
            self.props.push(prop);
        }
        Ok(())
    }

    fn add_driven(&mut self, variant: Variant, fewer: usize) -> Result {
        let kinds: [Vec<_>; 3] = [
            (0..FOLLOWERS / fewer).map(Driven::Follower).collect(),
            (0..CONVOYS / fewer * CARS as usize)
                .map(Driven::Car)
                .collect(),
            vec![Driven::Mover; MOVERS / fewer],
        ];
        if matches!(variant, Variant::Sorted | Variant::Retargeted) {
            return kinds
                .concat()
                .into_iter()
                .try_for_each(|kind| self.add(kind, None));
        }
        let parents = (0..PARENTS).filter(|_| variant == Variant::UnderParents);
        let parents = parents.map(|_| self.spawn_walker());
        let parents = parents.collect::<Result<Vec<_>>>()?;
        let [followers, cars, movers] = kinds;
        for ((pair, car), mover) in followers.chunks_exact(2).zip(cars).zip(movers) {
            for kind in [pair[0], car, pair[1], mover] {
                let place = self.any_below(2 * PARENTS);
                self.add(kind, parents.get(place).copied())?;
            }
        }
        Ok(())
    }

    fn add(&mut self, kind: Driven, parent: Option<NodeId>) -> Result {
        match kind {
            Driven::Follower(index) => self.add_follower(index, parent),
            Driven::Car(index) => self.add_car(index, parent),
            Driven::Mover => self.add_mover(parent),
        }
    }

    fn spawn_under(&mut self, parent: Option<NodeId>, pose: Pose) -> Result<NodeId> {
        Ok(match parent {
            Some(parent) => self.scene.spawn_child(parent, pose)?,
            None => self.scene.spawn(pose)?,
        })
    }

    /// Half are pinned to a bone, and half trail after one and look at it.
    fn add_follower(&mut self, index: usize, parent: Option<NodeId>) -> Result {
        let (node, bone) = (self.spawn_under(parent, Pose::IDENTITY)?, self.any_bone());
        let follow = Follow::new(bone).snap_position(true);
        let follow = if index.is_multiple_of(2) {
            self.pinned.push((node, bone));
            follow.snap_rotation(true)
        } else {
            follow.offset([0.0, 2.0, -4.0]).half_life(0.2).look_at(true)
        };
        Ok(self.scene.set_follow(node, follow)?)
    }

    /// The first car of a convoy comes with its leader.
    fn add_car(&mut self, index: usize, parent: Option<NodeId>) -> Result {
        let (convoy, place) = (index / CARS as usize, index as u32 % CARS);
        if place == 0 {
            let leader = self.spawn_walker()?;
            self.scene.set_helm(leader, Helm::default())?;
            self.scene.set_leader(leader, Trail::by_time(0.05))?;
            self.leaders.push(leader);
        }
        let car = self.spawn_under(parent, Pose::IDENTITY)?;
        Ok(self
            .scene
            .set_car(car, Car::new(self.leaders[convoy], place))?)
    }

    /// It flies a curve to a bone, over and over.
    fn add_mover(&mut self, parent: Option<NodeId>) -> Result {
        let (start, control) = (self.any_place(), self.any_place());
        let path = Path::new(20.0).curve_to(self.any_bone(), [control]);
        let node = self.spawn_under(parent, Pose::at(start.x, start.y, start.z))?;
        self.scene.set_path(node, "fly", path.looped(true))?;
        Ok(self.scene.activate_path(node, "fly")?)
    }

    fn spawn_walker(&mut self) -> Result<NodeId> {
        let place = self.any_place();
        let node = self.scene.spawn(Pose::at(place.x, 0.0, place.z))?;
        let velocity = Velocity::new(self.any_place() / 100.0, [0.0, 0.3, 0.0]);
        self.scene.set_velocity(node, velocity)?;
        Ok(node)
    }

    fn spawn_prop(&mut self) -> Result<NodeId> {
        let bone = self.any_bone();
        Ok(self.scene.spawn_child(bone, Pose::at(0.0, 0.1, 0.0))?)
    }

    fn any_place(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.rng.next_f64() * 400.0 - 200.0))
    }

    fn any_below(&mut self, count: usize) -> usize {
        (self.rng.next_f64() * count as f64) as usize
    }

    fn any_bone(&mut self) -> NodeId {
        let index = self.any_below(self.bones.len());
        self.bones[index]
    }

    /// Despawns, spawns and reparents as many props each as 1% of all nodes.
    fn churn(&mut self) -> Result {
        for _ in 0..self.scene.len() / 100 {
            let [replaced, handed_on] = [self.props.len(); 2].map(|props| self.any_below(props));
            self.scene.despawn(self.props[replaced])?;
            self.props[replaced] = self.spawn_prop()?;
            let bone = self.any_bone();
            self.scene.adopt(self.props[handed_on], bone, Keep::Local)?;
        }
        if let Some(hand) = self.hand {
            let target = self.bones[self.bones.len() - 1 - self.tick as usize % 100];
            self.scene.set_reaches(hand, [Reach::new(target)])?;
        }
        Ok(())
    }

    /// Writes every bone, as a host's own animation system would.
    fn pose_rigs(&mut self) -> Result {
        self.tick += 1;
        for (key, &bone) in (0..).zip(&self.bones) {
            self.scene.set_local(bone, self.pool.pose(key, self.tick))?;
        }
        Ok(())
    }

    fn take_changes(&mut self) -> Result {
        self.scene
            .take_changes()
            .for_each(|change| _ = black_box(change));
        self.scene
            .take_events()
            .for_each(|event| _ = black_box(event));
        Ok(())
    }

    /// Fails if a pose is not finite or a pinned follower lags.
    pub(crate) fn check(&self) -> Result {
        let place = |node| self.scene.world_position(node).unwrap_or(DVec3::NAN);
        if !self.scene.nodes().all(|node| place(node).is_finite()) {
            return Err("a node has no finite pose".into());
        }
        let mut pinned = self.pinned.iter();
        if !pinned.all(|&(node, bone)| place(node).abs_diff_eq(place(bone), 1e-9)) {
            return Err("a pinned follower is not on its bone".into());
        }
        Ok(())
    }
}
