use hecs::Entity;
use towline::NodeId;
use towline::glam::DVec3;

use crate::settings::{Outcome, Place, Setting};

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

macro_rules! forward {
    ($($option:ident($value:ty)),* $(,)?) => {$(
        #[doc = concat!("See [`towline::Follow::", stringify!($option), "`].")]
        #[must_use]
        pub fn $option(mut self, value: $value) -> Self {
            self.options = self.options.$option(value);
            self
        }
    )*};
}

impl Follow {
    /// Follows `target`, once a switch is turned on.
    pub fn new(target: Entity) -> Self {
        Self {
            target,
            options: towline::Follow::new(NodeId::DANGLING),
        }
    }

    forward! {
        socket(&str),
        inherit_velocity(bool),
        snap_position(bool),
        snap_rotation(bool),
        look_at(bool),
        offset(impl Into<DVec3>),
        world_offset(impl Into<DVec3>),
        look_offset(impl Into<DVec3>),
        half_life(f64),
        turn_half_life(f64),
        stop_distance(f64),
        max_speed(f64),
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
