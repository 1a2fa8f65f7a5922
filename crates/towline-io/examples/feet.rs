//! A walk that was made for a flat floor, with the feet set down on hills.

use towline::glam::DVec3;
use towline::{Feet, Play, Pose, Probe, Scene, math};

const DT: f64 = 1.0 / 60.0;
const FEET: [&str; 2] = ["foot_l", "foot_r"];

fn ground(at: DVec3) -> f64 {
    0.25 * math::sin_cos(at.z).0 + 0.4 * at.x
}

/// Stands for a cast into your physics world. Feet only ask straight down.
fn cast(probe: Probe) -> Option<f64> {
    Some(probe.origin.y - probe.radius - ground(probe.origin))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = towline_io::gltf::knight();
    let mut scene = Scene::new();
    // The second knight keeps to the flat floor, to compare with.
    let [knight, flat] = [scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?];
    for node in [knight, flat] {
        scene.set_model(node, model.clone())?;
        scene.play(node, Play::new(model.clip_index("walk")?))?;
    }
    scene.set_feet(knight, Feet::new(FEET))?;

    for tick in 1..=360 {
        let middle = DVec3::Z * scene.time();
        scene.set_position(knight, middle.with_y(ground(middle)))?;
        scene.casting(cast).step(DT)?;

        for name in FEET {
            let foot = scene.socket(knight, name).ok_or("no foot")?.translation;
            let lift = scene.socket(flat, name).ok_or("no foot")?.translation.y;
            let (time, ground) = (scene.time(), ground(foot));
            assert!((foot.y - ground - lift).abs() < 2e-3);
            if tick % 70 == 0 {
                println!("{time:.2} s: {name} is {lift:.2} above ground at {ground:+.2}");
            }
        }
    }
    Ok(())
}
