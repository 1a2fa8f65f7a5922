//! Random edits and calls, after which the components must obey their own definitions.

use towline_hecs::towline::math::Rng;

use crate::*;

fn meddle(Game { world, towline }: &mut Game, rng: &mut Rng, known: &mut Vec<Entity>) {
    let [roll, a, b] = [12, known.len(), known.len()].map(|n| (rng.next_f64() * n as f64) as usize);
    let pose = LocalPose::new(Pose::at(rng.next_f64(), 1.0, 0.0).with_angle(rng.next_f64()));
    if world.len() < 8 {
        return known.push(world.spawn((pose,)));
    }
    // Either may be dead, and a refusal is as good an outcome as any.
    let (a, b) = (known[a], known[b]);
    match roll {
        0 => _ = world.despawn(a),
        1 | 2 => _ = world.insert_one(a, Parent(b)),
        3 => _ = world.remove_one::<Parent>(a),
        4 => _ = world.insert_one(a, Owner(b)),
        5 => _ = world.remove_one::<Owner>(a),
        6 => _ = towline.attach(world, a, b, Keep::World),
        7 => _ = towline.detach(world, a, Keep::Position),
        8 => _ = towline.teleport(world, a, pose.position),
        9 => _ = world.insert_one(a, Velocity::new(DVec3::X, DVec3::Y)),
        _ => _ = world.insert_one(a, pose),
    }
}

#[test]
fn world_poses_and_links_are_sound_after_any_edits() {
    for seed in 0..20 {
        let (mut game, mut rng, mut known) = (Game::default(), Rng::new(seed), Vec::new());
        for step in 0..200 {
            (0..1 + step % 9).for_each(|_| meddle(&mut game, &mut rng, &mut known));
            game.run(1);
            known.retain(|&entity| game.world.contains(entity));
            let scene = game.towline.scene();
            assert_eq!(scene.len(), known.len(), "seed {seed}, step {step}");

            let node = |entity| game.towline.node(&game.world, entity).unwrap();
            let placed = |entity| game.get::<WorldPose>(entity).unwrap().matrix();
            for &entity in &known {
                let parent = game.get(entity).map(|Parent(parent)| parent);
                let owner = game.get(entity).map(|Owner(owner)| owner);
                let links = (scene.parent(node(entity)), scene.owner(node(entity)));
                assert_eq!(
                    (parent.map(node), owner.map(node)),
                    links,
                    "seed {seed}, step {step}"
                );
                let local = game.get::<LocalPose>(entity).unwrap().to_affine();
                let expected = parent.map_or(local, |parent| placed(parent) * local);
                assert!(
                    placed(entity).abs_diff_eq(expected, 1e-9),
                    "seed {seed}, step {step}"
                );
            }
        }
    }
}
