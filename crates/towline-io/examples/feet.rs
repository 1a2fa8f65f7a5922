//! A walk that was made for a flat floor, with the feet set down on hills.

use towline::glam::DVec3;
use towline::{Play, Pose, Reach, Scene, Target, math};

const DT: f64 = 1.0 / 60.0;
const FEET: [&str; 2] = ["foot_l", "foot_r"];

/// Stands for a ray cast into your physics world.
fn ground(at: DVec3) -> f64 {
    0.25 * math::sin_cos(at.z).0 + 0.4 * at.x
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = towline_io::gltf::knight();
    let mut scene = Scene::new();
    let knight = scene.spawn(Pose::IDENTITY)?;
    scene.set_model(knight, model.clone())?;
    scene.play(knight, Play::new(model.clip_index("walk")?))?;

    let footholds = [scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?];
    let ahead = Target::node(knight).offset([0.0, 0.5, 2.0]);
    let legs = FEET.into_iter().zip(footholds);
    scene.set_reaches(
        knight,
        legs.map(|(foot, hold)| Reach::new(hold).bone(foot).pole(ahead.clone())),
    )?;

    for tick in 1..=360 {
        // The clip has posed the legs, and the rigs have not: these are the feet on a flat floor.
        scene.begin_step(DT)?;
        let middle = DVec3::Z * scene.time();
        scene.set_position(knight, middle)?;
        let flat = FEET.map(|foot| scene.socket(knight, foot).map(|socket| socket.translation));
        let flat = flat.map(|foot| foot.expect("the knight has both feet"));

        // He sinks to the lower foot, and the other knee bends.
        let lowest = ground(flat[0]).min(ground(flat[1]));
        scene.set_position(knight, middle.with_y(lowest - 0.02))?;
        for (hold, foot) in footholds.into_iter().zip(flat) {
            scene.set_position(hold, foot + DVec3::Y * ground(foot))?;
        }
        scene.finish_step()?;

        for (name, flat) in FEET.into_iter().zip(flat) {
            let foot = scene.socket(knight, name).ok_or("no foot")?.translation;
            let height = foot.y - ground(foot);
            assert!((height - flat.y).abs() < 1e-9);
            if tick % 70 == 0 {
                println!(
                    "{:.2} s: {name} is {height:.2} above ground at {:+.2}",
                    scene.time(),
                    ground(foot)
                );
            }
        }
    }
    Ok(())
}
