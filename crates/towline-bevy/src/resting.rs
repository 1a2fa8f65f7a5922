//! Entities that wait in a pool.

use towline::{Pose, TakenDrivers};

use crate::fields::*;
use crate::{KINDS, inbox};

/// Stops everything that towline does to the entity, but for carrying it on its parent.
///
/// Its path, tweens and clips are paused, and its other drivers count as removed, your own too: it
/// does not move, follow, lead or record, and no helm steers for it or round it. Bevy's `Disabled`
/// alone stops none of them, so give a pooled entity both.
///
/// Removing this lets them go on, with no streak. If the entity has been moved meanwhile or in that
/// frame, its path and tweens start again from there. What you have paused yourself stays paused.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_add = inbox::rest_changed, on_remove = inbox::rest_changed)]
pub struct Resting;

/// What a resting node is to go on with.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rest {
    /// Where its path and tweens have left it. `None` if it has been elsewhere since.
    pose: Option<Pose>,
    /// Whether the game has paused its path, its tweens and its clips.
    paused: [bool; 3],
    /// A saved scene has them on the node.
    #[serde(skip)]
    pub(crate) drivers: TakenDrivers,
}

impl Rest {
    pub(crate) fn is_in_place(&self) -> bool {
        self.pose.is_some()
    }
}

impl Resolver<'_> {
    pub(crate) fn follow_resting(&mut self) {
        let (world, entity, node) = (self.world, self.entity, self.node);
        self.towline.note_jump(entity);
        let pose = self
            .towline
            .wake(node)
            .unwrap_or_else(|| self.towline.given.unedited.get(&node).copied());
        let settings = KINDS.iter().filter_map(|kind| kind.setting);
        for setting in settings.filter(|setting| setting.rests && (setting.is_on)(world, entity)) {
            let outcome = (setting.apply)(self);
            self.towline.settle(entity, outcome);
        }
        match has::<Resting>(world, entity) {
            true => self.towline.rest(node, pose),
            false => self.towline.given.woken.push((node, pose)),
        }
    }
}

impl Towline {
    /// Notes where entities that may begin to rest are, before this frame's edits put them away.
    pub(crate) fn note_unedited(&mut self, entities: impl Iterator<Item = Entity>) {
        let posed = |entity| {
            self.node(entity)
                .and_then(|node| Some((node, self.scene.input_pose(node)?)))
        };
        self.given.unedited = entities.filter_map(posed).collect();
    }

    pub(crate) fn rest(&mut self, node: NodeId, pose: Option<Pose>) {
        let scene = &mut self.scene;
        let rest = Rest {
            pose: pose.filter(|&pose| scene.input_pose(node) == Some(pose)),
            paused: [
                scene.path_is_paused(node),
                scene.tweens_are_paused(node),
                scene.clips_are_paused(node),
            ],
            drivers: scene.take_drivers(node),
        };
        if scene.contains(node) {
            self.resting.insert(node, rest);
            self.pause(node, [true; 3]);
        }
    }

    /// Returns the pose in which the node has rested, if it has.
    fn wake(&mut self, node: NodeId) -> Option<Option<Pose>> {
        let rest = self.resting.remove(&node)?;
        self.pause(node, rest.paused);
        self.scene.return_drivers(node, rest.drivers);
        Some(rest.pose)
    }

    // These fail only where there is nothing to pause.
    fn pause(&mut self, node: NodeId, [path, tweens, clips]: [bool; 3]) {
        _ = self.scene.pause_path(node, path);
        _ = self.scene.pause_tweens(node, tweens);
        _ = self.scene.pause_clips(node, clips);
    }

    /// Lets `edit` see and change what resting nodes are to go on with.
    pub(crate) fn as_if_awake<R>(
        &mut self,
        nodes: &[NodeId],
        edit: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let woken = Vec::from_iter(
            nodes
                .iter()
                .filter_map(|&node| Some((node, self.wake(node)?))),
        );
        let result = edit(self);
        woken
            .into_iter()
            .for_each(|(node, pose)| self.rest(node, pose));
        result
    }

    /// Starts the paths and tweens of those again who have woken somewhere else.
    pub(crate) fn restart_woken(&mut self) {
        for (node, pose) in std::mem::take(&mut self.given.woken) {
            let scene = &mut self.scene;
            if scene.input_pose(node) == pose {
                continue;
            }
            if let Some(name) = scene.active_path(node).map(String::from) {
                let paused = scene.path_is_paused(node);
                _ = match scene.activate_path(node, &name) {
                    Ok(()) => scene.pause_path(node, paused),
                    // Its target has died.
                    Err(_) => scene.deactivate_path(node),
                };
            }
            for (tween, _) in Vec::from_iter(scene.tweens(node)) {
                _ = scene.tween(node, tween);
            }
            self.collect_events();
        }
    }
}
