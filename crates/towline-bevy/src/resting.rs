//! Entities that wait in a pool.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use serde::{Deserialize, Serialize};
use towline::NodeId;

use crate::kinds::has;
use crate::{KINDS, Towline, inbox};

/// Stops everything that towline does to the entity, but for carrying it on its parent.
///
/// Its path and tweens are paused, and its other drivers count as removed: it does not move, follow,
/// lead or record, and no helm steers for it or round it. Removing this starts them again from
/// wherever the entity then is, with no streak. Bevy's `Disabled` alone stops none of them, so give
/// a pooled entity both.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_add = inbox::rest_changed, on_remove = inbox::rest_changed)]
pub struct Resting;

impl Towline {
    pub(crate) fn follow_resting(&mut self, world: &World, entity: Entity, node: NodeId) {
        self.note_jump(entity);
        self.pause(node, has::<Resting>(world, entity));
        let settings = KINDS.iter().filter_map(|kind| kind.setting);
        for setting in settings.filter(|setting| (setting.is_on)(world, entity)) {
            let outcome = (setting.apply)(self, world, entity, node);
            self.settle(entity, outcome);
        }
    }

    /// For what has just been started.
    pub(crate) fn pause_if_resting(&mut self, world: &World, entity: Entity, node: NodeId) {
        if has::<Resting>(world, entity) {
            self.pause(node, true);
        }
    }

    // These fail only where there is nothing to pause.
    fn pause(&mut self, node: NodeId, paused: bool) {
        _ = self.scene.pause_path(node, paused);
        _ = self.scene.pause_tweens(node, paused);
        _ = self.scene.pause_clips(node, paused);
    }
}
