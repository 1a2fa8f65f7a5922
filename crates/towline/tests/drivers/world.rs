//! A seeded scene with every kind of driver, each node reading some of those before it.

use crate::support::*;

const NODES: usize = 40;

/// The scene, and its nodes by role.
pub(crate) fn busy_scene(seed: u64) -> (Scene, Vec<NodeId>) {
    build(seed, &Vec::from_iter(0..NODES)).unwrap()
}

/// The same scene with its nodes made in another order.
pub(crate) fn shuffled_scene(seed: u64, shuffle: u64) -> (Scene, Vec<NodeId>) {
    let mut order = Vec::from_iter(0..NODES);
    Dice::new(shuffle).0.shuffle(&mut order);
    build(seed, &order).unwrap()
}

fn build(seed: u64, order: &[usize]) -> Result<(Scene, Vec<NodeId>), Error> {
    let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
    let mut nodes = vec![NodeId::DANGLING; NODES];
    for &role in order {
        nodes[role] = scene.spawn(ORIGIN)?;
    }
    for (role, &node) in nodes.iter().enumerate() {
        scene.set_local(node, dice.pose(20.0))?;
        scene.set_surface(node, Surface::cuboid([1.0, 2.0, 3.0]))?;
        if role > 4 && dice.0.u32(..4) == 0 {
            scene.attach(node, dice.pick(&nodes[..role]), Keep::Local)?;
        }
    }
    scene.set_helm(nodes[0], Helm::default().cruise_speed(15.0))?;
    scene.set_velocity(nodes[0], Velocity::new(DVec3::ZERO, DVec3::ZERO))?;
    scene.set_gate(nodes[1], Gate::new(0, 6.0))?;
    scene.set_gate(nodes[2], Gate::new(1, 6.0))?;
    scene.set_obstacle(nodes[3], Obstacle::sphere(4.0))?;
    for role in 4..NODES {
        add_driver(&mut scene, &mut dice, nodes[role], &nodes[..role])?;
    }
    scene.step(0.0)?;
    Ok((scene, nodes))
}

fn add_driver(scene: &mut Scene, dice: &mut Dice, node: NodeId, earlier: &[NodeId]) -> Outcome {
    let (target, other) = (dice.pick(earlier), dice.pick(earlier));
    let snap = Follow::new(target)
        .snap_position(true)
        .offset(dice.point(2.0));
    let curve = Path::new(dice.between(10.0, 40.0))
        .ease(dice.pick(Ease::ALL))
        .curve_to(Target::node(target).spot(Spot::new(0.3, 0.6, 0.0)), [other]);
    match dice.0.u32(..10) {
        0 => scene.set_velocity(node, Velocity::new(dice.point(5.0), dice.point(2.0)))?,
        1 => scene.set_follow(node, snap.snap_rotation(true))?,
        2 => scene.set_follow(node, snap.half_life(0.3).look_at(true).max_speed(20.0))?,
        3 => scene.set_follow(node, Follow::new(target).inherit_velocity(true))?,
        kind @ (4 | 5) => {
            let trail = if kind == 4 {
                Trail::by_time(0.2)
            } else {
                Trail::by_distance(1.5)
            };
            scene.set_leader(target, trail)?;
            scene.set_car(node, Car::new(target, dice.0.u32(..3)))?;
        }
        6 => go(
            scene,
            node,
            curve.to(dice.point(9.0)).looped(true).face_forward(true),
        ),
        7 => {
            let land = Command::Attach {
                node,
                to: target,
                socket: None,
                keep: Keep::World,
            };
            scene.add_handler(node, Handler::new(EventKind::PathComplete, land))?;
            go(scene, node, curve.hold(0.2));
        }
        8 => {
            scene.tween(
                node,
                Tween::spin(dice.point(1.0), 2.0, 5.0).ease(Ease::InOutSine),
            )?;
            scene.tween(node, Tween::move_to(dice.point(30.0), 3.0))?;
        }
        _ => {
            scene.record_history(node, 1.0)?;
            scene.set_follow(node, snap.snap_rotation(true).half_life(0.1))?;
        }
    }
    Ok(())
}
