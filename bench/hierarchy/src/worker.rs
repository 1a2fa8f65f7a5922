//! The worker's side: it reads one request a line and answers each with a line of numbers.
//! Its first line, the number of nodes, says that the scene is built.
//!
//! | Request | Answer |
//! |---|---|
//! | `turn WORKLOAD` | Milliseconds |
//! | `check WORKLOAD` | The fingerprint after a run of the workload that is the same everywhere |
//! | `catch-up FRAMES` | Milliseconds to spawn afresh what that many more frames of churn would leave |
//! | `heap` | Bytes a node |
//! | `steady` | Milliseconds for each of 1,000 frames of churn |

use crate::{
    Borrower, Fingerprint, Hierarchy, Link, Movers,
    forest::{Edit, Forest},
    links_of,
};
use bench_harness::{Result, median, time};
use fastrand::Rng;
use std::{hint::black_box, io, time::Instant};

const REPARENTED: usize = 1000;
const DESPAWNED: usize = 10_000;
/// A turn goes on for this long, or for one sample if that takes longer.
const TURN_MS: f64 = 25.0;
/// Frames shorter than this are timed in batches, so that the clock's own cost vanishes.
const SAMPLE_MS: f64 = 0.02;

/// Runs a worker on the shape that the first argument names, until stdin closes.
///
/// `lend` makes an empty scene for some number of nodes and passes it to the borrower.
pub fn serve(lend: impl Fn(usize, Borrower)) -> Result {
    let shape = std::env::args().nth(1).unwrap_or_default();
    let links = links_of(&shape).ok_or("this is a worker; start it with bench/run")?;
    let mut worker = Worker {
        lend: &lend,
        forest: Forest::new(&links),
        everyone: Movers::everyone(links.len()),
        links: &links,
        rng: Rng::with_seed(3),
        tick: 0,
        heap_when_empty: 0,
        tuned: None,
        matrices: Vec::new(),
    };
    let mut outcome = Ok(());
    lend(links.len(), &mut |scene| outcome = worker.run(scene));
    outcome
}

struct Worker<'a> {
    lend: &'a dyn Fn(usize, Borrower),
    links: &'a [Link],
    forest: Forest,
    everyone: Movers,
    rng: Rng,
    tick: u32,
    heap_when_empty: usize,
    /// The workload that the scene's method was chosen for, and its movers.
    tuned: Option<(String, Vec<Movers>)>,
    /// What a renderer would read. Empty unless the workload is `whole`.
    matrices: Vec<[f32; 16]>,
}

impl Worker<'_> {
    fn run(&mut self, scene: &mut dyn Hierarchy) -> Result {
        let requests = io::stdin().lines();
        self.heap_when_empty = scene.heap_bytes();
        build(scene, self.links);
        println!("{}", self.links.len());
        for request in requests {
            let request = request?;
            let answer = match request.split_once(' ').unwrap_or((&request, "")) {
                ("turn", workload) => vec![self.turn(scene, workload)?],
                ("check", workload) => self.check(scene, workload)?.into_numbers(),
                ("catch-up", frames) => vec![self.catch_up(scene, frames.parse()?)],
                ("heap", _) => vec![self.bytes_a_node(scene)],
                ("steady", _) => self.steady_churn(),
                _ => return Err(format!("unknown request {request:?}").into()),
            };
            let words: Vec<_> = answer.iter().map(f64::to_string).collect();
            println!("{}", words.join(" "));
        }
        // Taking a large scene down is slow in some libraries, and nobody is waiting for it.
        std::process::exit(0)
    }

    fn turn(&mut self, scene: &mut dyn Hierarchy, workload: &str) -> Result<f64> {
        Ok(match workload {
            "build" => median_over_turn(|| {
                let mut ms = 0.0;
                (self.lend)(self.links.len(), &mut |fresh| {
                    ms = time(|| build(fresh, self.links));
                });
                ms
            }),
            "churn" => {
                let edit = self.forest.churn(&mut self.rng);
                time(|| edit.apply(scene))
            }
            "reparent" | "despawn" => {
                self.tuned = None;
                let update_methods = scene.update_methods();
                // Each run has an edit of its own, or a later one would find its nodes in the cache.
                let mut run = |method| {
                    self.tick += 1;
                    let [edit, undo] = self.edits(workload, self.tick.into());
                    scene.use_method(method);
                    let ms = time(|| edit.apply(scene));
                    undo.apply(scene);
                    ms
                };
                // As for frames, one run warms the caches after the other workers' turns.
                run(0);
                (0..update_methods).map(run).fold(f64::INFINITY, f64::min)
            }
            _ => {
                self.tune(scene, workload)?;
                self.frames(scene)
            }
        })
    }

    fn catch_up(&mut self, scene: &mut dyn Hierarchy, frames: usize) -> f64 {
        time(|| {
            scene.suspend();
            scene.despawn(&self.forest.roots());
            for _ in 0..frames {
                self.forest.churn(&mut self.rng);
            }
            build(scene, &self.forest.level_by_level());
        })
    }

    fn edits(&mut self, workload: &str, seed: u64) -> [Edit; 2] {
        let rng = &mut Rng::with_seed(seed);
        if workload == "reparent" {
            self.forest.reparenting(REPARENTED, rng)
        } else {
            let count = DESPAWNED.min(self.forest.len() - 1);
            self.forest.despawning(count, rng)
        }
    }

    /// Finds the library's fastest method for a workload that moves nodes.
    fn tune(&mut self, scene: &mut dyn Hierarchy, workload: &str) -> Result {
        if self
            .tuned
            .as_ref()
            .is_some_and(|(name, _)| name == workload)
        {
            return Ok(());
        }
        let movers = Movers::of(workload, &self.forest).ok_or("unknown workload")?;
        self.tuned = Some((workload.into(), movers));
        let exported = if workload == "whole" {
            self.links.len()
        } else {
            0
        };
        self.matrices.resize(exported, [0.0; 16]);
        let mut times = vec![f64::INFINITY; scene.methods()];
        let mut fastest = 0;
        // Short frames get two tries, so that one slow moment does not rule a method out.
        for _ in 0..if times.len() > 1 { 2 } else { 0 } {
            for method in 0..times.len() {
                if times[method].is_finite() && times[method] > TURN_MS {
                    continue;
                }
                scene.use_method(method);
                times[method] = times[method].min(self.frames(scene));
                if times[method] < times[fastest] {
                    fastest = method;
                }
            }
        }
        scene.use_method(fastest);
        Ok(())
    }

    /// The median time of a frame of the tuned workload, after one that warms the caches.
    fn frames(&mut self, scene: &mut dyn Hierarchy) -> f64 {
        let (_, sets) = self.tuned.as_ref().expect("a tuned workload");
        let mut cycle = sets.iter().cycle().skip(self.tick as usize % sets.len());
        let mut run = |frames: usize| {
            time(|| {
                for movers in cycle.by_ref().take(frames) {
                    self.tick += 1;
                    if self.matrices.is_empty() {
                        scene.write_and_update(movers, self.tick);
                    } else {
                        scene.whole_frame(movers, self.tick, &mut self.matrices);
                        black_box(&self.matrices);
                    }
                }
            })
        };
        let batch = (SAMPLE_MS / run(1)).clamp(1.0, 1000.0) as usize;
        median_over_turn(|| run(batch) / batch as f64)
    }

    /// Workers run different numbers of frames, so a check first gives every node a known pose.
    fn check(&mut self, scene: &mut dyn Hierarchy, workload: &str) -> Result<Fingerprint> {
        let levels = self.forest.levels();
        scene.write(&self.everyone, 1);
        scene.update();
        match (workload, &self.tuned) {
            ("churn", _) => {}
            ("whole", _) => {
                self.matrices.fill([0.0; 16]);
                scene.whole_frame(&self.everyone, 2, &mut self.matrices);
                return Ok(Fingerprint::of_exported(&self.matrices, levels));
            }
            ("build", _) => {
                let mut print = None;
                (self.lend)(self.links.len(), &mut |fresh| {
                    build(fresh, self.links);
                    print = Some(Fingerprint::of(fresh, levels));
                });
                return Ok(print.ok_or("no scene was lent")?);
            }
            ("reparent" | "despawn", _) => {
                let [edit, undo] = self.edits(workload, 0);
                edit.apply(scene);
                let print = Fingerprint::of(scene, levels);
                undo.apply(scene);
                return Ok(print);
            }
            (_, Some((name, sets))) if name == workload => scene.write_and_update(&sets[0], 2),
            _ => return Err(format!("{workload:?} has had no turn").into()),
        }
        Ok(Fingerprint::of(scene, levels))
    }

    /// Taken after a dense frame, so that scratch buffers count.
    fn bytes_a_node(&mut self, scene: &mut dyn Hierarchy) -> f64 {
        self.tick += 1;
        scene.write(&self.everyone, self.tick);
        scene.update();
        (scene.heap_bytes() - self.heap_when_empty) as f64 / self.links.len() as f64
    }

    /// The same frames on every call, in a scene of their own, after 100 that are not counted.
    fn steady_churn(&self) -> Vec<f64> {
        let (mut forest, mut rng) = (Forest::new(self.links), Rng::with_seed(4));
        let mut times = Vec::new();
        (self.lend)(self.links.len(), &mut |scene| {
            build(scene, self.links);
            for _ in 0..1100 {
                let edit = forest.churn(&mut rng);
                times.push(time(|| edit.apply(scene)));
            }
        });
        times.split_off(100)
    }
}

fn build(scene: &mut dyn Hierarchy, links: &[Link]) {
    scene.spawn(links);
    scene.update();
}

fn median_over_turn(mut sample: impl FnMut() -> f64) -> f64 {
    let start = Instant::now();
    let mut samples = vec![sample()];
    while start.elapsed().as_secs_f64() * 1e3 < TURN_MS {
        samples.push(sample());
    }
    median(&samples)
}
