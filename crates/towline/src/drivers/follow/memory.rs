//! What a follower that is not rigid knows of the last step.

use glam::{DQuat, DVec3};

use super::solve::goal_turn;
use super::{Follow, Follower};
use crate::NodeId;
use crate::math::Matrix;
use crate::runner::{Copying, Inputs, Space, Turn};
use crate::saved::stored;
use crate::store::Slot;

/// Its goals. None depends on any axes, which may change.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Memory {
    pub(super) position: Option<DVec3>,
    pub(super) rotation: Option<DQuat>,
    pub(super) gaze: Option<DVec3>,
}

impl Memory {
    pub(super) const NONE: Self = Self {
        position: None,
        rotation: None,
        gaze: None,
    };

    pub(super) fn now(inputs: Inputs<'_>, follow: &Follow, target: Slot, slot: Slot) -> Self {
        let goal = follow.goal_on(&inputs.world(target));
        let mut memory = Self {
            position: goal.is_finite().then_some(goal),
            ..Self::default()
        };
        // A follower that snaps rigidly will look from its goal, and not from where it is.
        let eye = memory
            .position
            .filter(|_| follow.snap_position && follow.extras().moves_rigidly());
        memory.note_turn(goal_turn(inputs, follow, target, slot, eye));
        memory
    }

    #[inline(always)]
    pub(super) fn note_position(&mut self, goal: DVec3) {
        self.position = goal.is_finite().then_some(goal);
    }

    #[inline(always)]
    pub(super) fn note_turn(&mut self, goal: Turn) {
        (self.rotation, self.gaze) = match goal {
            Turn::To(rotation) if rotation.is_finite() => (Some(rotation), None),
            Turn::Along(gaze) if gaze.is_finite() => (None, Some(gaze)),
            _ => (None, None),
        };
    }

    pub(super) fn copy(&mut self, follower: &Follower, copying: &Copying<'_>) {
        let of_target = copying.move_of(follower.aim);
        if let Some(goal) = self.position.filter(|_| !of_target.is_none()) {
            let mut on_target = goal - follower.follow.world_offset;
            of_target.point(&mut on_target);
            self.note_position(on_target + follower.copied_world_offset(copying));
        }
        self.rotation
            .iter_mut()
            .for_each(|goal| of_target.rotation(goal));
        self.gaze
            .iter_mut()
            .for_each(|gaze| copying.moved.direction(gaze));
    }

    #[cfg(feature = "serde")]
    pub(super) fn validate(&self) -> crate::error::Result {
        crate::error::finite_vector("goal", self.position.unwrap_or_default())?;
        crate::error::finite_vector("gaze", self.gaze.unwrap_or_default())?;
        crate::math::unit(self.rotation.unwrap_or_default()).map(drop)
    }
}

/// Where a damped follower's parent was, which has carried it evenly since.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ParentPose {
    frame: NodeId,
    world: Matrix,
}

impl ParentPose {
    pub(super) fn now(space: &mut Space<'_>, slot: Slot) -> Option<Self> {
        let frame = space.frame(slot)?;
        let world = Some(space.frame_world(frame)).filter(|world| world.not_finite().is_none())?;
        Some(Self {
            frame: space.id(frame.slot),
            world,
        })
    }

    pub(super) fn copy(&mut self, copying: &mut Copying<'_>) {
        copying.move_of(self.frame).matrix(&mut self.world);
        copying.node(&mut self.frame);
    }

    /// `now`, for a link that is made while the parent's teleport is still to be answered.
    pub(super) fn before_any_teleport(space: &mut Space<'_>, slot: Slot) -> Option<Self> {
        let parent = Self::now(space, slot)?;
        let teleport = space.carried_teleport(slot);
        let world = teleport.map_or(parent.world, |teleport| {
            teleport.inverse().matrix(&parent.world)
        });
        world
            .not_finite()
            .is_none()
            .then_some(Self { world, ..parent })
    }

    /// The parent's world matrix at the start of the step. A teleport takes no time, so it is included.
    #[inline]
    pub(super) fn at_start(&self, space: &Space<'_>, slot: Slot) -> Option<Matrix> {
        space.frame_id(slot).filter(|&frame| frame == self.frame)?;
        let teleport = space.carried_teleport(slot);
        Some(teleport.map_or(self.world, |teleport| teleport.matrix(&self.world)))
    }
}

stored! {
    struct StoredMemory for Memory {
        "position" => position: Option<DVec3>,
        "rotation" => rotation: Option<DQuat>,
        "gaze" => gaze: Option<DVec3>,
    }

    struct StoredParentPose for ParentPose {
        "frame" => frame: NodeId,
        "world" => world: v1::Matrix,
    }
}

/// A memory at its checkpoint, with the journal's write.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredCheckpoint {
    #[serde(rename = "mark")]
    pub(super) undo: crate::runner::StoredUndo,
    memory: stored::StoredMemory,
}

#[cfg(feature = "serde")]
impl crate::saved::Form<Memory> for StoredCheckpoint {
    fn of(live: &Memory) -> Self {
        Self {
            undo: crate::runner::StoredUndo::blank(),
            memory: crate::saved::Form::of(live),
        }
    }

    fn live(self) -> Memory {
        self.memory.live()
    }
}
