//! Writing world matrices straight to `GlobalTransform`, past `Transform` and Bevy's propagation.

mod draw;

use bevy_transform::components::Transform;
use towline_host::grow_to;

use crate::fields::*;
use crate::inbox;
use crate::place::transform_of;
use crate::slots::{Roster, Slot};
pub(crate) use draw::draw;

/// Has an attached entity's world matrix written straight to its `GlobalTransform`, which keeps shear
/// and is a little faster. Its `ChildOf` descendants follow as usual.
///
/// While the entity is [`AttachedTo`](crate::AttachedTo) another, its **`Transform` is left as it
/// was**, and edits to it are ignored. Read `GlobalTransform`, which is current after
/// `TransformSystems::Propagate`, and move it by its [`LocalTransform`](crate::LocalTransform). Once it
/// is detached or loses this component, its `Transform` is written and read again.
///
/// Leave it off whatever a physics crate or other code finds by its `Transform`.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_add = inbox::output_changed, on_remove = inbox::output_changed)]
#[require(Tracked)]
pub struct GlobalOnly;

/// The nodes that have moved without a change to their `Transform` to show it.
#[derive(Resource, Default)]
pub(crate) struct Bypassed {
    pub(crate) undrawn: Pending,
    /// For interpolation, which must also hear of a change of parent that moves nothing.
    pub(crate) unrecorded: Pending,
}

impl Bypassed {
    pub(crate) fn note_moved(&mut self, node: NodeId, interpolates: bool) {
        self.undrawn.set(node, true);
        if interpolates {
            self.unrecorded.set(node, true);
        }
    }
}

/// A set of nodes, a bit for each. It knows only their indices, which others may have got since.
#[derive(Default)]
pub(crate) struct Pending(Vec<u64>);

impl Pending {
    #[inline]
    pub(crate) fn set(&mut self, node: NodeId, is_member: bool) {
        let word = grow_to(&mut self.0, node.index() / 64, 0);
        let bit = 1 << (node.index() % 64);
        *word = if is_member { *word | bit } else { *word & !bit };
    }

    /// Takes them all out, and visits their slots in ascending order.
    #[inline]
    pub(crate) fn drain(&mut self, roster: &Roster, mut visit: impl FnMut(&Slot)) {
        for (word, first) in self.0.iter_mut().zip((0..).step_by(64)) {
            while *word != 0 {
                roster.at(first + word.trailing_zeros()).map(&mut visit);
                *word &= *word - 1;
            }
        }
    }
}

impl Towline {
    /// Works out the `Transform` that has not been written.
    fn see_bypassed(&mut self, entity: Entity) -> Option<Transform> {
        let slot = self.roster.get_mut(self.bypassed(entity)?.node)?;
        let transform = transform_of(&self.scene, slot)?;
        slot.host.seen = transform;
        Some(transform)
    }

    /// What the entity's `Transform` would be without [`GlobalOnly`]. It is kept only for interpolation.
    pub(crate) fn true_transform(&self, entity: Entity, own: &Transform) -> Transform {
        self.bypassed(entity).map_or(*own, |slot| slot.host.seen)
    }
}

/// The entity is about to keep its `Transform` under another `ChildOf` parent.
pub(crate) fn before_new_frame(world: &mut World, entity: Entity) {
    let mut towline = world.resource_mut::<Towline>();
    towline.see_bypassed(entity);
    if let Some(node) = towline.node(entity).filter(|_| towline.jumped.is_some()) {
        world.resource_mut::<Bypassed>().unrecorded.set(node, true);
    }
}

/// Before a rollback, brings the `Transform` up to date of each bypassed entity that it `ends` that for.
pub(crate) fn end_bypasses(world: &mut World, ends: impl Fn(&Slot) -> bool) {
    let slots = world.resource::<Towline>().roster.records();
    let ending = slots.filter(|slot| slot.host.is_bypassed && ends(slot));
    for entity in Vec::from_iter(ending.map(|slot| slot.entity)) {
        let current = world.resource_mut::<Towline>().see_bypassed(entity);
        if let Some((current, mut transform)) = current.zip(world.get_mut::<Transform>(entity)) {
            *transform = current;
        }
    }
}

/// After a rollback any of them may be elsewhere.
pub(crate) fn resume_bypasses(world: &mut World) {
    world.resource_scope(|world, mut bypassed: Mut<Bypassed>| {
        bypassed.undrawn = Pending::default();
        let towline = world.resource::<Towline>();
        for slot in towline.roster.records() {
            if slot.host.is_bypassed {
                bypassed.note_moved(slot.node, towline.jumped.is_some());
            }
        }
    });
}
