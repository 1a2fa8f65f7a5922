//! How far from their local poses corrections have nodes drawn.

use std::collections::BTreeMap;

use bevy_math::{DAffine3, DMat3};
use bevy_transform::components::Transform;
use towline::{NodeId, Scene};

use super::glide::Span;
use crate::convert::widen;

/// Each node's shift and turn in its parent's frame, from the last step but one to the last.
#[derive(Default)]
pub(crate) struct Offsets(BTreeMap<NodeId, Span>);

fn offset_of(scene: &Scene, node: NodeId) -> Transform {
    let poses = scene.local(node).zip(scene.drawn_local(node));
    let poses = poses.filter(|(local, drawn)| local != drawn);
    poses.map_or(Transform::IDENTITY, |(local, drawn)| {
        Transform::from_translation((drawn.position - local.position).as_vec3())
            .with_rotation((drawn.rotation * local.rotation.conjugate()).as_quat())
    })
}

impl Offsets {
    /// Gives `change` each span with the offset that the scene has now.
    pub(super) fn update(&mut self, scene: &Scene, change: fn(&mut Span, Transform)) {
        let (from, to) = (Transform::IDENTITY, Transform::IDENTITY);
        for node in scene.easing() {
            self.0.entry(node).or_insert(Span { from, to });
        }
        self.0.retain(|&node, span| {
            change(span, offset_of(scene, node));
            scene.contains(node) && (span.from, span.to) != (from, to)
        });
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.0.keys().copied()
    }

    pub(super) fn has(&self, node: NodeId) -> bool {
        self.0.contains_key(&node)
    }

    /// An offset grows to make up for a jump. Unless the node `glides` over that jump too, it is there at once.
    pub(super) fn at(&self, node: NodeId, fraction: f32, glides: bool) -> Option<Offset> {
        let span = self.0.get(&node)?;
        let size = |own: &Transform| own.translation.length() + own.rotation.xyz().length();
        let is_blended = glides || size(&span.to) < size(&span.from);
        Some(Offset(if is_blended {
            span.at(fraction)
        } else {
            span.to
        }))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Offset(Transform);

impl Offset {
    pub(super) fn on_transform(self, mut local: Transform) -> Transform {
        local.translation += self.0.translation;
        local.with_rotation(self.0.rotation * local.rotation)
    }

    pub(super) fn on_matrix(self, local: DAffine3) -> DAffine3 {
        DAffine3 {
            matrix3: DMat3::from_quat(widen(self.0.rotation)) * local.matrix3,
            translation: local.translation + self.0.translation.as_dvec3(),
        }
    }
}
