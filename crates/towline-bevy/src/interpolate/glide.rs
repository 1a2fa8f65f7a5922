//! One entity's way from the last step but one to the last.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use towline::NodeId;

use super::Standing;
use crate::convert::copy_edits;

pub(super) struct Span {
    pub(super) from: Transform,
    pub(super) to: Transform,
}

impl Span {
    pub(super) fn is_still(&self) -> bool {
        self.from == self.to
    }

    /// A move between steps carries the whole span along, and so is drawn at once.
    pub(super) fn end_at(&mut self, to: Transform) {
        let (from, before) = (&mut self.from, std::mem::replace(&mut self.to, to));
        if *from == before {
            *from = to;
            return;
        }
        from.translation += to.translation - before.translation;
        from.scale += to.scale - before.scale;
        if from.rotation == before.rotation {
            from.rotation = to.rotation;
        } else if to.rotation != before.rotation {
            from.rotation = (to.rotation * before.rotation.conjugate() * from.rotation).normalize();
        }
    }

    /// Jumps to the numbers that have been written over the blend that was `drawn`.
    pub(super) fn adopt(&mut self, drawn: &Transform, edited: &Transform) {
        copy_edits(&mut self.from, drawn, edited);
        copy_edits(&mut self.to, drawn, edited);
    }

    /// A number at rest keeps its bits.
    pub(super) fn at(&self, fraction: f32) -> Transform {
        let (from, to) = (&self.from, &self.to);
        Transform {
            translation: from.translation + (to.translation - from.translation) * fraction,
            rotation: match from.rotation == to.rotation {
                true => to.rotation,
                false => from.rotation.slerp(to.rotation, fraction),
            },
            scale: from.scale + (to.scale - from.scale) * fraction,
        }
    }
}

pub(crate) struct Glide {
    pub(super) entity: Option<Entity>,
    pub(super) node: NodeId,
    pub(super) frame: Option<NodeId>,
    /// Of its `Transform`.
    pub(super) shown: Span,
    /// Of its pose on its parent. While it keeps that parent, it is drawn by this and so stays on it.
    pub(super) seat: Option<(NodeId, Span)>,
}

impl Glide {
    pub(super) fn between(
        entity: Option<Entity>,
        start: &Standing,
        end: &Standing,
    ) -> Option<Self> {
        let seats = start.seat.zip(end.seat).filter(|(from, to)| from.0 == to.0);
        let glide = Self {
            entity,
            node: end.node,
            frame: end.frame,
            shown: Span {
                from: start.transform,
                to: end.transform,
            },
            seat: seats.map(|((parent, from), (_, to))| (parent, Span { from, to })),
        };
        let is_same = (start.node, start.frame) == (end.node, end.frame);
        (is_same && (glide.moves() || !glide.shown.is_still())).then_some(glide)
    }

    /// Whether it does more than ride its parent.
    pub(super) fn moves(&self) -> bool {
        let on_parent = self.seat.as_ref().map(|(_, span)| span);
        !on_parent.unwrap_or(&self.shown).is_still()
    }

    /// Takes in what has happened since the step, and says whether the glide still applies.
    pub(super) fn catch_up(&mut self, now: &Standing) -> bool {
        self.shown.end_at(now.transform);
        match (&mut self.seat, now.seat) {
            (Some((parent, span)), Some((now, local))) if *parent == now => span.end_at(local),
            (seat, _) => *seat = None,
        }
        (self.node, self.frame) == (now.node, now.frame)
    }
}
