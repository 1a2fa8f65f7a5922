use hecs::Entity;
use towline::NodeId;
use towline::glam::DVec3;

use crate::settings::{Outcome, Place, Setting, forward};

/// Tracks another entity in world space, without becoming its child.
///
/// It has the options of [`towline::Follow`], and every switch starts off.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Follow {
    /// What is followed.
    pub target: Entity,
    pub(crate) options: towline::Follow,
}

impl Follow {
    /// Follows `target`, once a switch is turned on.
    pub fn new(target: Entity) -> Self {
        Self {
            target,
            options: towline::Follow::new(NodeId::DANGLING),
        }
    }

    forward! { Follow:
        socket(name: &str),
        inherit_velocity(on: bool),
        ride(on: bool),
        snap_position(on: bool),
        snap_rotation(on: bool),
        look_at(on: bool),
        offset(offset: impl Into<DVec3>),
        world_offset(offset: impl Into<DVec3>),
        look_offset(offset: impl Into<DVec3>),
        half_life(seconds: f64),
        turn_half_life(seconds: f64),
        stop_distance(distance: f64),
        max_speed(speed: f64),
    }
}

impl Setting for Follow {
    fn map_entities(&mut self, map: &dyn Fn(Entity) -> Entity) {
        self.target = map(self.target);
    }

    fn apply(follow: Option<Self>, at: Place) -> Outcome {
        let follow = follow.map(|follow| {
            let target = at.towline.track(at.world, follow.target);
            follow.options.retarget(target)
        });
        at.towline.scene.set_follow(at.node, follow)
    }
}
