//! A knight picks up a sword, swings it while walking, and lets it fly.
//!
//! `cargo run -p towline-io --example equip`

use towline::{Keep, Play, Pose, Scene, Velocity};

const DT: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new();
    let knight = scene.spawn(Pose::IDENTITY)?;
    let sword = scene.spawn(Pose::at(0.0, 0.0, 3.0))?;

    // Equip. The model has not loaded yet, so the sword waits for the hand.
    scene.attach_to_socket(sword, knight, "hand_r", Keep::At([0.0, 0.0, 0.1].into()))?;
    scene.set_owner(sword, knight)?;
    println!(
        "before the model arrives, waiting: {}",
        scene.is_waiting(sword)
    );

    let model = towline_io::gltf::knight();
    scene.set_model(knight, model.clone())?;
    println!("after it arrives, waiting: {}", scene.is_waiting(sword));

    // Walk with the legs and swing with everything above them.
    let upper = model.mask_from("spine").ok_or("the knight has a spine")?;
    let walk = Play::new(model.clip_index("walk")?).mask(upper.inverted());
    let swing = Play::new(model.clip_index("swing")?).mask(upper).layer(1);
    scene.play(knight, walk)?;
    scene.play(knight, swing)?;
    scene.set_velocity(knight, Velocity::new([0.0, 0.0, 1.5], [0.0; 3]))?;
    scene.record_history(knight, 0.5)?;
    scene.record_history(sword, 0.5)?;
    for _ in 0..36 {
        scene.step(DT)?;
    }

    let hand = [
        (
            "120 ms ago",
            scene.socket_at(knight, "hand_r", scene.time() - 0.12),
        ),
        ("now", scene.socket(knight, "hand_r")),
        ("in 120 ms", scene.socket_ahead(knight, "hand_r", 0.12)),
    ];
    for (when, matrix) in hand {
        println!(
            "the hand {when}: {:.2}",
            matrix.ok_or("no hand")?.translation
        );
    }

    // Drop. The sword stays where it is, keeps the speed of the swing, and outlives the knight.
    let thrown = scene.point_velocity(sword, [0.0; 3]).ok_or("no history")?;
    scene.detach(sword, Keep::World)?;
    scene.set_owner(sword, None)?;
    scene.set_velocity(sword, Velocity::new(thrown, [0.0; 3]))?;
    println!(
        "dropped at {:.2}, moving {thrown:.2}",
        scene.world_position(sword).ok_or("no pose")?
    );

    scene.despawn(knight)?;
    scene.step(0.1)?;
    println!(
        "0.1 s later it is at {:.2}",
        scene.world_position(sword).ok_or("no pose")?
    );
    Ok(())
}
