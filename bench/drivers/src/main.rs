//! Followers, convoys, paths, rigs and riders through `Scene::step`, against hand-written flat loops.
//!
//! A flat loop does the same arithmetic, from velocities through to world matrices, on one thread.
//! It knows its one kind of driver beforehand, and has no handles, order, checks or change list.

mod bodies;
mod convoys;
mod followers;
mod movers;
mod riders;
mod rigs;
mod springs;

use bench_harness::{ALLOCATOR, Allocator, Options, Report, Result, Target};
use bench_harness::{allocations_in, in_turns, time};
use bodies::Body;
use towline::Scene;

#[global_allocator]
static HEAP: Allocator = ALLOCATOR;

const DT: f64 = 1.0 / 60.0;
/// Enough steps for any buffer that is made now and then to show.
const COUNTED_STEPS: usize = 130;

/// The hand-written twin of a scene.
trait FlatLoop {
    fn step(&mut self);

    /// Every body, in the order in which the scene's nodes were spawned.
    fn bodies(&self) -> Vec<&Body>;
}

type Twins = (Scene, Box<dyn FlatLoop>);
type Setup = fn() -> Result<Twins>;

const SHAPES: [(&str, Setup); 8] = [
    ("followers", followers::rigid),
    ("damped-followers", followers::damped),
    ("convoys", convoys::twins),
    ("movers", movers::twins),
    ("reaches", rigs::reaches),
    ("aims", rigs::aims),
    ("springs", springs::twins),
    ("riders", riders::twins),
];

fn main() -> Result {
    let options = Options::from_env();
    let mut report = Report::new(&options);
    let wanted = options.shapes_of(&SHAPES.map(|(shape, _)| shape));
    for (shape, setup) in SHAPES
        .into_iter()
        .filter(|(shape, _)| wanted.contains(shape))
    {
        let (mut scene, mut flat) = setup()?;
        scene.set_threads(1);
        let step = |scene: &mut Scene| scene.step(DT).expect("a valid step");
        let mut frame = || time(|| (step(&mut scene), scene.take_events().count()));
        let [ours, theirs] = in_turns(
            options.rounds_or(31),
            [&mut frame, &mut || time(|| flat.step())],
        );
        // Taking the events hands their buffer over, and so makes another.
        let mut allocations = 0;
        for _ in 0..COUNTED_STEPS {
            allocations += allocations_in(|| step(&mut scene));
            scene.take_events().for_each(drop);
        }
        (0..COUNTED_STEPS).for_each(|_| flat.step());
        compare(&scene, &flat.bodies()).map_err(|error| format!("{shape}: {error}"))?;

        report.cell(shape, "step", "towline", ours);
        report.cell(shape, "step", "flat-loop", theirs);
        let name = format!("{shape} against the flat loop");
        report.target(&name, ours / theirs, "x", Target::AtMost(2.0));
        let name = format!("{shape}: allocations in {COUNTED_STEPS} steps");
        report.target(&name, allocations as f64, "", Target::AtMost(0.0));
    }
    report.finish();
    Ok(())
}

fn compare(scene: &Scene, bodies: &[&Body]) -> Result {
    if scene.len() != bodies.len() {
        return Err(format!("{} nodes against {}", scene.len(), bodies.len()).into());
    }
    for (node, body) in scene.nodes().zip(bodies) {
        let world = scene.world_matrix(node).ok_or("a node without a pose")?;
        if !world.abs_diff_eq(body.world, 1e-7) {
            return Err(format!("{node} is at {world}, not {}", body.world).into());
        }
    }
    Ok(())
}
