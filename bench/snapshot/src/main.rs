//! Snapshot and restore of 10,000 nodes, against copying as many bytes as the snapshot holds.
//!
//! Every node moves between one sample and the next, so nothing can be skipped as unchanged.

use bench_harness::{ALLOCATOR, Allocator, Options, Report, Result, Target};
use bench_harness::{allocations_in, in_turns, time};
use bench_hierarchy::{Pool, links_of};
use std::hint::black_box;
use towline::{NodeId, Pose, Scene, Snapshot, glam::DQuat};

#[global_allocator]
static HEAP: Allocator = ALLOCATOR;

const NODES: usize = 10_000;
const DT: f64 = 1.0 / 60.0;
/// Each shape, and the seconds of history that the root of each of its 148 rigs keeps.
const SHAPES: [(&str, Option<f64>); 3] = [
    ("no-history", None),
    ("short-history", Some(1.0)),
    ("long-history", Some(120.0)),
];

struct Game {
    scene: Scene,
    nodes: Vec<NodeId>,
    pool: Pool<Pose>,
    tick: u32,
}

impl Game {
    fn new(history: Option<f64>) -> Result<Self> {
        let pool = Pool::new(|pose| {
            Pose::new(pose.position, DQuat::from_array(pose.rotation), pose.scale)
        });
        let (mut scene, mut nodes) = (Scene::new(), Vec::new());
        for link in &links_of("rigs").ok_or("no rigs")?[..NODES] {
            let pose = pool.pose(link.key, 0);
            let node = match link.parent {
                Some(parent) => scene.spawn_child(nodes[parent as usize], pose)?,
                None => scene.spawn(pose)?,
            };
            if link.parent.is_none() {
                scene.record_history(node, history)?;
            }
            nodes.push(node);
        }
        while scene.time() < history.unwrap_or(0.0) {
            scene.step(DT)?;
        }
        Ok(Self {
            scene,
            nodes,
            pool,
            tick: 0,
        })
    }

    fn play(&mut self) {
        self.tick += 1;
        for (key, &node) in (0..).zip(&self.nodes) {
            let pose = self.pool.pose(key, self.tick);
            self.scene.set_local(node, pose).expect("a living node");
        }
        self.scene.step(DT).expect("a valid step");
        self.scene.take_changes().for_each(drop);
    }

    fn time_snapshot(&mut self, into: &mut Snapshot) -> f64 {
        self.play();
        time(|| self.scene.snapshot_into(into))
    }

    fn time_restore(&mut self, then_update: bool, from: &mut Snapshot) -> f64 {
        self.scene.snapshot_into(from);
        self.play();
        time(|| {
            self.scene.restore(from).expect("a restore outside a step");
            if then_update {
                self.scene.update();
            }
        })
    }

    /// Fails unless a restore brings back the digest and every world matrix.
    fn check(&mut self) -> Result {
        let state = |game: &Self| {
            let worlds = game.nodes.iter().map(|&node| game.scene.world_matrix(node));
            (game.scene.digest(), worlds.collect::<Vec<_>>())
        };
        let (before, snapshot) = (state(self), self.scene.snapshot());
        self.play();
        let moved = state(self) != before;
        self.scene.restore(&snapshot)?;
        self.scene.update();
        if moved && state(self) == before {
            Ok(())
        } else {
            Err("a restore did not undo a frame".into())
        }
    }
}

fn main() -> Result {
    let options = Options::from_env();
    let rounds = options.rounds_or(301);
    let mut report = Report::new(&options);
    let workloads = options.workloads_of(&["snapshot", "restore", "restore+update"]);
    // Histories are shared and not copied, so every shape is held to the bytes without them.
    let mut plain = Game::new(None)?;
    plain.play();
    let bytes = plain.scene.snapshot().size_in_bytes();
    report.measure("snapshot size a node", bytes as f64 / NODES as f64, " B");
    let (mut source, mut copy) = (vec![0_u8; bytes], vec![0_u8; bytes]);

    let mut games = Vec::new();
    let shapes = options.shapes_of(&SHAPES.map(|(shape, _)| shape));
    for (shape, history) in SHAPES
        .into_iter()
        .filter(|(shape, _)| shapes.contains(shape))
    {
        let mut game = Game::new(history)?;
        game.check()?;
        let mut snapshot = game.scene.snapshot();
        for &workload in &workloads {
            let mut ours = || match workload {
                "snapshot" => game.time_snapshot(&mut snapshot),
                _ => game.time_restore(workload != "restore", &mut snapshot),
            };
            let mut copying = || {
                source.fill(black_box(1));
                time(|| black_box(&mut copy).copy_from_slice(&source))
            };
            let [ours, copying] = in_turns(rounds, [&mut ours, &mut copying]);
            report.cell(shape, workload, "towline", ours);
            report.cell(shape, workload, "copy", copying);
            let name = format!("{shape}: {workload} against the copy");
            if workload == "restore+update" {
                report.measure(&name, ours / copying, "x");
            } else {
                report.target(&name, ours / copying, "x", Target::AtMost(3.0));
            }
        }
        game.play();
        let allocations = allocations_in(|| game.scene.snapshot_into(&mut snapshot));
        report.measure(
            &format!("{shape}: allocations a snapshot"),
            allocations as f64,
            "",
        );
        games.push((shape, game, snapshot));
    }

    if let [.., ("short-history", short, a), ("long-history", long, b)] = &mut games[..] {
        let [short, long] = in_turns(
            rounds,
            [&mut || short.time_snapshot(a), &mut || {
                long.time_snapshot(b)
            }],
        );
        let name = "snapshot with 120 s of history against 1 s";
        report.target(name, long / short, "x", Target::AtMost(1.25));
    }
    report.finish();
    Ok(())
}
