//! Showing the input of rigs, so that a copy of an entity does not take their output for it.

use bevy_ecs::entity_disabling::Disabled;
use bevy_transform::components::Transform;

use crate::convert::round_trip;
use crate::fields::*;

/// The local pose that an entity has without its rigs.
///
/// The plugin adds it once a rig has changed the entity, and keeps it current. It reads it only from
/// a new entity, such as one from a saved world.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
pub struct RigInput(Transform);

impl std::ops::Deref for RigInput {
    type Target = Transform;

    fn deref(&self) -> &Transform {
        &self.0
    }
}

pub(crate) fn write(
    towline: Res<Towline>,
    mut inputs: Query<(Entity, &mut RigInput), Allow<Disabled>>,
    mut commands: Commands,
) {
    let current = |node, like: &Transform| {
        let input = towline
            .local_zero(node)
            .see(towline.scene.input_pose(node)?);
        Some(RigInput(round_trip(&input, like)))
    };
    for (entity, mut shown) in &mut inputs {
        if let Some(input) = towline.node(entity).and_then(|node| current(node, &shown)) {
            shown.set_if_neq(input);
        }
    }
    for node in towline.scene.rigged() {
        if let Some(entity) = towline.entity(node)
            && !inputs.contains(entity)
            && let Some(input) = current(node, &Transform::IDENTITY)
        {
            commands.entity(entity).try_insert(input);
        }
    }
}

impl Towline {
    /// Gives the entities that have just got their nodes the inputs that they came with.
    pub(crate) fn take_rig_inputs(&mut self, world: &World) {
        for index in 0..self.outbox.newcomers.len() {
            let entity = self.outbox.newcomers[index];
            if let Some((node, input)) = self.node(entity).zip(world.get::<RigInput>(entity)) {
                self.roster.mark_driven(node);
                let outcome = self.set_local(node, input);
                self.settle(entity, outcome);
            }
        }
    }
}
