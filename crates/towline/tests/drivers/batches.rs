//! Followers and movers solved on threads, held to the same ones on one thread.

use fastrand::Rng;

use crate::support::*;

fn vector(rng: &mut Rng) -> DVec3 {
    dvec3(rng.f64(), rng.f64(), rng.f64()) * 10.0 - 5.0
}

fn any(rng: &mut Rng, nodes: &[NodeId]) -> NodeId {
    nodes[rng.usize(..nodes.len())]
}

fn any_follow(rng: &mut Rng, target: NodeId) -> Follow {
    let follow = Follow::new(target)
        .snap_position(rng.u8(..4) > 0)
        .snap_rotation(rng.bool())
        .look_at(rng.bool())
        .inherit_velocity(rng.u8(..8) == 0)
        .offset(vector(rng));
    match rng.u8(..7) {
        0 => follow.half_life(0.2),
        1 => follow.half_life(0.3).turn_half_life(0.0),
        2 => follow.turn_half_life(0.1).look_offset(vector(rng)),
        3 => follow.max_speed(3.0).stop_distance(1.0),
        4 => follow.half_life(0.1).world_offset(vector(rng)),
        _ => follow,
    }
}

fn any_path(rng: &mut Rng, target: NodeId) -> Path {
    let path = Path::new(rng.f64() * 30.0 + 1.0);
    let path = match rng.u8(..4) {
        0 => path.to(target),
        1 => path.curve_to(target, [vector(rng)]),
        2 => path
            .to(vector(rng))
            .curve_to(vector(rng), [vector(rng), vector(rng)]),
        _ => path.to(vector(rng)),
    };
    path.looped(rng.bool()).face_forward(rng.bool())
}

/// Plays one seeded game. A node that has a child is written in another way, and with `are_parents` all have one.
fn play(count: usize, threads: usize, are_parents: bool) -> Result<Vec<String>, Error> {
    let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(count as u64));
    scene.set_threads(threads);
    let mut targets = Vec::new();
    for _ in 0..20 {
        let root = scene.spawn(ORIGIN)?;
        scene.set_velocity(root, Velocity::new(vector(&mut rng), vector(&mut rng)))?;
        let arm = scene.spawn_child(root, Pose::at(1.0, 0.0, 0.0).with_scale([1.0, 2.0, -1.0]))?;
        targets.extend([root, arm]);
    }
    let mut nodes = Vec::new();
    for _ in 0..count {
        let scale = if rng.u8(..20) == 0 {
            dvec3(-1.0, 1.0, 2.0)
        } else {
            DVec3::ONE
        };
        nodes.push(scene.spawn(Pose::new(vector(&mut rng), DQuat::IDENTITY, scale))?);
    }
    for (index, &node) in nodes.iter().enumerate() {
        // Mostly of the same kind, and now and then the other way round, in a loop.
        let near = &nodes[index.saturating_sub(20)..(index + 2).min(count)];
        let target = any(&mut rng, if index % 17 == 0 { near } else { &targets });
        match index < count / 2 {
            _ if target == node => {}
            true => scene.set_follow(node, any_follow(&mut rng, target))?,
            false => go(&mut scene, node, any_path(&mut rng, target)),
        }
        if index % 31 == 0 {
            scene.set_parents(&[(node, any(&mut rng, &targets))])?;
        }
    }
    for &node in &nodes {
        let child = scene.spawn(ORIGIN)?;
        if are_parents {
            scene.set_parents(&[(child, node)])?;
        }
    }

    let mut log = Vec::new();
    for tick in 0..14 {
        match tick % 7 {
            1 => scene.teleport(any(&mut rng, &targets), vector(&mut rng))?,
            2 => scene.teleport(any(&mut rng, &nodes), vector(&mut rng))?,
            3 => scene.place_followers(),
            4 if tick > 7 => scene.despawn(targets.pop().unwrap())?,
            _ => {}
        }
        scene.begin_step(if tick == 6 { 0.0 } else { 0.05 })?;
        if tick % 2 == 0 {
            scene.place_followers();
            scene.set_position(any(&mut rng, &targets), vector(&mut rng))?;
        }
        scene.finish_step()?;
        log.extend(
            nodes
                .iter()
                .map(|&node| format!("{tick} {:?} {}", scene.local(node), scene.jumped(node))),
        );
        log.extend(scene.take_events().map(|event| format!("{event:?}")));
    }
    Ok(log)
}

#[test]
fn threads_and_children_change_no_bit_and_no_event() -> Outcome {
    for (count, threads) in [(300, 1), (301, 1), (3000, 2)] {
        let (leaves, parents) = (play(count, threads, false)?, play(count, 1, true)?);
        assert_eq!(leaves.len(), parents.len());
        assert_eq!(leaves.iter().zip(&parents).find(|(a, b)| a != b), None);
    }
    Ok(())
}
