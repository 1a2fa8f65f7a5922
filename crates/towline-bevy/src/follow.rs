//! One-way attachment.

use crate::fields::*;

towline::follow_fields!(component! {
    /// Tracks any entity that has a `Transform`, in world space, without becoming its child.
    /// Every switch starts off. See [`towline::Follow`].
    pub struct Follow
});

impl Follow {
    /// Whether it is always exactly where its target puts it.
    pub(crate) fn is_pinned(&self) -> bool {
        let lags = [self.half_life, self.stop_distance]
            .into_iter()
            .flatten()
            .any(|lag| lag > 0.0);
        self.snap_position && !lags && self.max_speed.is_none()
    }
}

impl Setting for Follow {
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let follow = value.map(|follow| follow.resolve(at));
        if let Some(follow) = &follow {
            at.want_socket(follow.target, follow.socket.as_deref());
        }
        at.towline.scene.set_follow(at.node, follow)
    }
}
