//! Entities that wait in a pool.

use crate::fields::*;
use crate::{KINDS, inbox};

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

impl Resolver<'_> {
    pub(crate) fn follow_resting(&mut self) {
        let (world, entity) = (self.world, self.entity);
        self.towline.note_jump(entity);
        self.pause(has::<Resting>(world, entity));
        let settings = KINDS.iter().filter_map(|kind| kind.setting);
        for setting in settings.filter(|setting| (setting.is_on)(world, entity)) {
            let outcome = (setting.apply)(self);
            self.towline.settle(entity, outcome);
        }
    }

    /// For what has just been started.
    pub(crate) fn pause_if_resting(&mut self) {
        if has::<Resting>(self.world, self.entity) {
            self.pause(true);
        }
    }

    // These fail only where there is nothing to pause.
    fn pause(&mut self, paused: bool) {
        _ = self.towline.scene.pause_path(self.node, paused);
        _ = self.towline.scene.pause_tweens(self.node, paused);
        _ = self.towline.scene.pause_clips(self.node, paused);
    }
}
