//! Entities on rails, whose components are read one at a time.

use std::collections::BTreeSet;

use towline::{Error, NodeId, OnRail, Scene};

/// [`Scene::set_on_rail`], for a train that may go over to another rail in one frame. If the component
/// of the node's leader names that rail too, its turn is still to come, and it is taken over first.
pub fn set_on_rail(
    scene: &mut Scene,
    node: NodeId,
    on: OnRail,
    leader_names_same_rail: bool,
) -> Result<(), Error> {
    match scene.set_on_rail(node, on.clone()) {
        Err(Error::OtherRail { leader, .. }) if leader_names_same_rail => {
            let distance = scene.on_rail(leader).map_or(0.0, OnRail::current_distance);
            scene.set_on_rail(leader, OnRail::new(on.rail()).distance(distance))?;
            scene.set_on_rail(node, on)
        }
        outcome => outcome,
    }
}

/// The leaders that must be put on the rail before a new wagon can take its place, from the front.
///
/// `unread` gives the component of an entity that is not on a rail yet, and the leader that this names.
pub fn unread_leaders<E: Copy + Ord, C>(
    mut leader: Option<E>,
    mut unread: impl FnMut(E) -> Option<(C, Option<E>)>,
) -> Vec<(E, C)> {
    let (mut train, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some(entity) = leader.filter(|&entity| seen.insert(entity))
        && let Some((component, ahead)) = unread(entity)
    {
        train.push((entity, component));
        leader = ahead;
    }
    train.reverse();
    train
}
