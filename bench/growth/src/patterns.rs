//! Each pattern builds a scene of a size, and returns the milliseconds of the part that matters.

use bench_harness::time;
use towline::{
    Car, Command, Error, EventKind, Follow, Handler, Keep, NodeId, Path, Pose, Scene, Surface,
    Trail,
};

use crate::chains;

pub(crate) type Timed = Result<f64, Error>;
type Pattern = fn(usize) -> Timed;

pub(crate) const PATTERNS: &[(&str, Pattern)] = &[
    ("followers-wait", followers_wait),
    ("find-socket", find_socket),
    ("children-wait", children_wait),
    ("remove-surfaces", remove_surfaces),
    ("landers-move", |size| {
        landers(size, |node, to| Command::SetPosition {
            node,
            to: to.into(),
        })
    }),
    ("landers-teleport", |size| {
        landers(size, |node, to| Command::Teleport {
            node,
            to: to.into(),
        })
    }),
    ("rollback-labels", rollback_labels),
    ("follow-chain", follow_chain),
    ("long-convoy", long_convoy),
    ("teleport-crowd", teleport_crowd),
    ("despawn-children", despawn_children),
    ("pass-children", pass_children),
    ("teleport-unscaled-chain", chains::teleport_unscaled_chain),
    ("chain-of-riders", chains::chain_of_riders),
    ("shove-walls", chains::shove_walls),
    ("rigged-landers", chains::rigged_landers),
];

pub(crate) const DT: f64 = 1.0 / 60.0;

pub(crate) fn timed(work: impl FnOnce() -> Result<(), Error>) -> Timed {
    let mut outcome = Ok(());
    let ms = time(|| outcome = work());
    outcome.map(|()| ms)
}

pub(crate) fn steps(scene: &mut Scene) -> Result<(), Error> {
    (0..5).try_for_each(|_| scene.step(DT))
}

/// A scene with a root at the origin, and a row of nodes that are its children or roots too.
pub(crate) fn row(size: usize, are_children: bool) -> Result<(Scene, NodeId, Vec<NodeId>), Error> {
    let mut scene = Scene::new();
    let root = scene.spawn(Pose::IDENTITY)?;
    let nodes = (0..size).map(|index| {
        let pose = Pose::at(index as f64 / size as f64, 1.0, 0.0);
        match are_children {
            true => scene.spawn_child(root, pose),
            false => scene.spawn(pose),
        }
    });
    let nodes = nodes.collect::<Result<_, _>>()?;
    Ok((scene, root, nodes))
}

/// Each waits for the hand of its own model, while as many other models have theirs.
fn followers_wait(size: usize) -> Timed {
    let (mut scene, _, loaded) = row(size, false)?;
    for model in loaded {
        let hand = scene.spawn_child(model, Pose::IDENTITY)?;
        scene.set_name(hand, "hand")?;
        let (unloaded, follower) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?);
        scene.set_follow(
            follower,
            Follow::new(unloaded).snap_position(true).socket("hand"),
        )?;
    }
    timed(|| steps(&mut scene))
}

fn find_socket(size: usize) -> Timed {
    let (mut scene, _, prefabs) = row(size, false)?;
    for &prefab in &prefabs {
        let hand = scene.spawn_child(prefab, Pose::IDENTITY)?;
        scene.set_name(hand, "hand")?;
    }
    Ok(time(|| {
        assert!(
            prefabs
                .iter()
                .all(|&prefab| scene.find_socket(prefab, "hand").is_some())
        )
    }))
}

fn children_wait(size: usize) -> Timed {
    let (mut scene, model, arrows) = row(size, false)?;
    timed(|| {
        for (index, &arrow) in arrows.iter().enumerate() {
            scene.set_name(arrow, format!("arrow {index}").as_str())?;
            scene.attach_to_socket(arrow, model, "quiver", Keep::Local)?;
        }
        let quiver = scene.spawn_child(model, Pose::IDENTITY)?;
        scene.set_name(quiver, "quiver")?;
        steps(&mut scene)?;
        assert_eq!(scene.parent(arrows[0]), Some(quiver));
        Ok(())
    })
}

fn remove_surfaces(size: usize) -> Timed {
    let (mut scene, root, nodes) = row(size, false)?;
    for &node in &nodes {
        scene.set_surface(node, Surface::sphere(1.0))?;
        scene.set_path(node, "home", Path::new(0.1).to(root))?;
        scene.activate_path(node, "home")?;
    }
    timed(|| {
        nodes
            .iter()
            .try_for_each(|&node| scene.set_surface(node, None))
    })
}

/// All land in one step, and the handler of each moves what they landed on.
fn landers(size: usize, command: fn(NodeId, [f64; 3]) -> Command) -> Timed {
    let (mut scene, target, landers) = row(size, false)?;
    for (index, &lander) in landers.iter().enumerate() {
        let command = command(target, [index as f64, 0.0, 0.0]);
        scene.add_handler(lander, Handler::new(EventKind::PathComplete, command))?;
        scene.set_path(lander, "land", Path::new(1000.0).to(target))?;
        scene.activate_path(lander, "land")?;
    }
    timed(|| steps(&mut scene))
}

fn rollback_labels(size: usize) -> Timed {
    let (mut scene, root, nodes) = row(size, false)?;
    for (index, &node) in nodes.iter().enumerate() {
        scene.set_name(node, format!("unit {index}").as_str())?;
        scene.add_tag(node, "unit")?;
    }
    let mut snapshot = scene.snapshot();
    timed(|| {
        (0..20).try_for_each(|_| {
            scene.snapshot_into(&mut snapshot);
            scene.add_tag(root, "unit")?;
            scene.set_name(root, "hit")?;
            scene.step(DT)?;
            scene.restore(&snapshot)
        })
    })
}

/// Each follows the one made after it, which is the worst order.
fn follow_chain(size: usize) -> Timed {
    let (mut scene, _, nodes) = row(size, false)?;
    timed(|| {
        for pair in nodes.windows(2) {
            scene.set_follow(
                pair[0],
                Follow::new(pair[1]).snap_position(true).half_life(0.1),
            )?;
        }
        steps(&mut scene)
    })
}

fn long_convoy(size: usize) -> Timed {
    let (mut scene, leader, cars) = row(size, false)?;
    scene.set_leader(leader, Trail::by_time(0.01))?;
    timed(|| {
        for (&car, index) in cars.iter().zip(0..) {
            scene.set_car(car, Car::new(leader, index))?;
        }
        steps(&mut scene)
    })
}

/// Children of one root, each with a history and a camera.
fn teleport_crowd(size: usize) -> Timed {
    let (mut scene, _, crowd) = row(size, true)?;
    for &node in &crowd {
        let camera = scene.spawn(Pose::IDENTITY)?;
        scene.set_follow(camera, Follow::new(node).snap_position(true).half_life(0.1))?;
        scene.record_window(node, 0.1)?;
    }
    timed(|| {
        crowd
            .iter()
            .try_for_each(|&node| scene.teleport(node, [9.0; 3]))?;
        steps(&mut scene)
    })
}

fn despawn_children(size: usize) -> Timed {
    let (mut scene, _, children) = row(size, true)?;
    timed(|| {
        children
            .iter()
            .try_for_each(|&child| scene.despawn(child))?;
        steps(&mut scene)
    })
}

fn pass_children(size: usize) -> Timed {
    let (mut scene, _, children) = row(size, true)?;
    let heir = scene.spawn(Pose::at(5.0, 0.0, 0.0))?;
    scene.record_history(heir, 1.0)?;
    timed(|| {
        children
            .iter()
            .try_for_each(|&child| scene.attach(child, heir, Keep::Local))?;
        steps(&mut scene)
    })
}
