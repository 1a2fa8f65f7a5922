//! Patterns in which one step, or one handler, reaches a whole chain or crowd.

use towline::glam::{DQuat, DVec3};
use towline::{
    Aim, Boom, Collider, Command, Error, EventKind, Follow, Handler, Inherit, Keep, NodeId, Path,
    Pose, Scene, Velocity,
};

use crate::patterns::{DT, Timed, row, steps, timed};

fn turning(scene: &mut Scene) -> Result<NodeId, Error> {
    let node = scene.spawn(Pose::IDENTITY)?;
    scene.set_velocity(node, Velocity::new(DVec3::X, [0.0, 0.1, 0.0]))?;
    Ok(node)
}

/// Each link is a child of the one before, and the first of `root`.
fn chain(scene: &mut Scene, root: NodeId, size: usize) -> Result<Vec<NodeId>, Error> {
    let mut last = root;
    let link = |_| {
        last = scene.spawn_child(last, Pose::at(0.1, 0.0, 0.0))?;
        Ok(last)
    };
    (0..size).map(link).collect()
}

/// A chain that inherits no scale is teleported and turned on each step.
pub(crate) fn teleport_unscaled_chain(size: usize) -> Timed {
    let mut scene = Scene::new();
    let root = turning(&mut scene)?;
    for link in chain(&mut scene, root, size)? {
        scene.set_inherit(link, Inherit::UNSCALED)?;
    }
    timed(|| {
        (1..=5).map(f64::from).try_for_each(|tick| {
            scene.teleport_turned(root, [tick, 5.0, 5.0], DQuat::from_rotation_y(tick))?;
            scene.step(DT)
        })
    })
}

/// Every link of a chain rides one deck.
pub(crate) fn chain_of_riders(size: usize) -> Timed {
    let mut scene = Scene::new();
    let (root, deck) = (turning(&mut scene)?, turning(&mut scene)?);
    for link in chain(&mut scene, root, size)? {
        scene.set_follow(link, Follow::new(deck).ride(true))?;
    }
    timed(|| steps(&mut scene))
}

/// Each wall of a ship has a camera, and the ship moves after they have been placed.
pub(crate) fn shove_walls(size: usize) -> Timed {
    let mut scene = Scene::new();
    let ship = turning(&mut scene)?;
    for index in 0..size {
        let wall = scene.spawn_child(ship, Pose::at(9.0 * index as f64, 0.0, 0.0))?;
        scene.set_collider(wall, Collider::sphere(1.0))?;
        let camera = scene.spawn(Pose::IDENTITY)?;
        scene.set_boom(camera, Boom::new(wall))?;
    }
    timed(|| {
        (0..5).try_for_each(|_| {
            scene.begin_step(DT)?;
            scene.place_followers();
            scene.teleport(ship, DVec3::X)?;
            scene.finish_step()
        })
    })
}

/// Movers that aim land in one step, and a handler attaches each.
pub(crate) fn rigged_landers(size: usize) -> Timed {
    let (mut scene, deck, landers) = row(size, false)?;
    for node in landers {
        scene.set_aims(node, [Aim::new(deck)])?;
        scene.set_path(node, "land", Path::new(1e4).to([1.0, 2.0, 3.0]))?;
        scene.activate_path(node, "land")?;
        let board = Command::Attach {
            node,
            to: deck,
            socket: None,
            keep: Keep::World,
        };
        scene.add_handler(node, Handler::new(EventKind::PathComplete, board))?;
    }
    timed(|| steps(&mut scene))
}
