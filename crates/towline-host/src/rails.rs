//! Riders whose components are read one at a time.

use towline::{Error, NodeId, OnRail, Scene};

/// [`Scene::set_on_rail`], for a train that may go over to another rail in one frame. If the component
/// of the rider's leader names that rail too, its turn is still to come, and it is taken over first.
pub fn set_on_rail(
    scene: &mut Scene,
    node: NodeId,
    on: Option<OnRail>,
    leader_names_same_rail: bool,
) -> Result<(), Error> {
    match (scene.set_on_rail(node, on.clone()), on) {
        (Err(Error::OtherRail { leader, .. }), Some(on)) if leader_names_same_rail => {
            let distance = scene.on_rail(leader).map_or(0.0, OnRail::current_distance);
            scene.set_on_rail(leader, OnRail::new(on.rail()).distance(distance))?;
            scene.set_on_rail(node, on)
        }
        (outcome, _) => outcome,
    }
}
