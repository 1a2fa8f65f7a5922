//! From the ECS into the scene: edits to `Transform` and `LocalTransform`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_transform::components::Transform;
use towline::{Keep, NodeId, Pose};

use crate::convert::{round_trip, to_pose, with_edits};
use crate::kinds::Outcome;
use crate::relinking::Written;
use crate::{AttachedTo, LocalTransform, Towline, Tracked};

// The system is cached so that every schedule shares one memory of what has been read.
pub(crate) fn read(world: &mut World) -> Result {
    Ok(world.run_system_cached_with(read_poses, true)?)
}

/// Takes whatever has been written so far for no edit.
pub(crate) fn skip(world: &mut World) -> Result {
    Ok(world.run_system_cached_with(read_poses, false)?)
}

type Edited<'w, 's, F> = Query<
    'w,
    's,
    (Entity, Ref<'static, Transform>),
    (With<Tracked>, Changed<Transform>, Allow<Disabled>, F),
>;
type LocalEdited = (With<AttachedTo>, Changed<LocalTransform>, Allow<Disabled>);
type Poseless = (With<Tracked>, Without<Transform>, Allow<Disabled>);

fn read_poses(
    In(listen): In<bool>,
    mut towline: ResMut<Towline>,
    attached: Edited<With<LocalTransform>>,
    others: Edited<Without<LocalTransform>>,
    locals: Query<(Entity, Ref<LocalTransform>), LocalEdited>,
    poseless: Query<Entity, Poseless>,
    ticks: SystemChangeTick,
) {
    let towline = &mut *towline;
    towline.last_read = ticks.this_run();
    if !listen {
        return;
    }
    let last_write = towline.last_write;
    let mut relinkings = std::mem::take(&mut towline.given.relinkings);
    // An entity without a node keeps its first stretch, to get one with.
    let known = relinkings
        .iter_mut()
        .filter(|(entity, _)| towline.node(**entity).is_some());
    let firsts = Vec::from_iter(
        known.filter_map(|(&entity, own)| Some((entity, own.stretches.pop_front()?))),
    );
    let is_edit = |(entity, transform): &(_, Ref<Transform>)| {
        Some(transform.last_changed()) != last_write
            && (relinkings.is_empty() || !relinkings.contains_key(entity))
    };

    // These come first, while the scene has their parents where the editor saw them. So an edit
    // adds to the parent's motion, as it does under `ChildOf`.
    let (mut in_world, mut free) = (Vec::new(), Vec::new());
    let plain = attached
        .iter()
        .filter(is_edit)
        .map(|(entity, own)| (entity, Written::Edit(None, *own)));
    for (entity, written) in plain.chain(firsts) {
        let Some((slot, transform)) = towline.slot(entity).zip(written.transform()) else {
            continue;
        };
        match written {
            _ if !slot.host.attached => free.push((entity, transform)),
            Written::WithLink(_) => _ = towline.given.transforms.insert(slot.node, transform),
            _ if transform != slot.host.seen => in_world.push((slot.node, transform)),
            _ => {}
        }
    }
    in_world.sort_by_cached_key(|&(node, _)| {
        (
            Reverse(towline.scene.spatial().ancestors(node).count()),
            node,
        )
    });
    let mut locals_before = BTreeMap::new();
    for (node, transform) in in_world {
        locals_before.insert(node, towline.scene.local(node));
        towline.move_shown(node, &transform);
    }

    for entity in &poseless {
        if let Some(node) = towline.node(entity)
            && towline.scene.local(node).is_some()
        {
            let outcome = towline.scene.remove_pose(node);
            towline.settle(entity, outcome);
        }
    }
    locals.iter().for_each(|(entity, local)| {
        let Some(slot) = towline.slot(entity).filter(|slot| slot.host.attached) else {
            return;
        };
        let node = slot.node;
        // Any of these may be our own write.
        let outcome = if slot.driven || towline.roster.has_scripts() || local.is_added() {
            towline.edit_local(node, locals_before.get(&node).copied().flatten(), &local)
        } else {
            towline.scene.set_local(node, to_pose(&local))
        };
        if let Err(error) = outcome {
            towline.refuse(entity, error);
        }
    });
    for (entity, transform) in free {
        towline.edit_transform(entity, &transform);
    }
    let edited = others.iter().filter(is_edit);
    edited.for_each(|(entity, transform)| towline.edit_transform(entity, &transform));
    towline.given.relinkings = relinkings;
}

impl Towline {
    /// Takes what was written to a `Transform` after a change of `ChildOf`.
    pub(crate) fn take_written(&mut self, node: NodeId, written: Written) {
        let Some(slot) = self.roster.get_mut(node) else {
            return;
        };
        match written {
            Written::Lost => {}
            Written::Edit(unmoved, edited) => {
                slot.host.seen = unmoved.unwrap_or(slot.host.seen);
                if edited != slot.host.seen {
                    self.move_shown(node, &edited);
                }
            }
            Written::WithLink(given) if slot.host.attached => {
                _ = self.given.transforms.insert(node, given)
            }
            Written::WithLink(given) | Written::WithFrame(given) => {
                self.given.transforms.insert(node, given);
                self.place_given(node, Keep::World);
            }
        }
    }

    /// Has the `Transform` written anew of each entity whose `ChildOf` has been read in its turn.
    pub(crate) fn end_relinkings(&mut self, world: &World) {
        for (entity, relinking) in std::mem::take(&mut self.given.relinkings) {
            if relinking.first_parent.is_some()
                && let Some((node, own)) = self.node(entity).zip(world.get::<Transform>(entity))
            {
                self.accept(node, own, Ok(()));
            }
        }
    }

    #[inline]
    fn edit_transform(&mut self, entity: Entity, transform: &Transform) {
        let Some(slot) = self.node(entity).and_then(|node| self.roster.get_mut(node)) else {
            return;
        };
        let (node, zero) = (slot.node, slot.host.local_zero(self.zero));
        let pose = match self.scene.input_pose(node) {
            None => zero.pose(transform),
            Some(_) if *transform == slot.host.seen => return,
            Some(_) if slot.host.attached => return self.move_shown(node, transform),
            Some(local) => with_edits(local, zero, &slot.host.seen, transform),
        };
        match self.scene.set_local(node, pose) {
            Ok(()) => slot.host.seen = *transform,
            Err(error) => self.refuse(entity, error),
        }
    }

    /// Sets the local pose, but for the numbers that it already has to f32 rounding.
    pub(crate) fn set_local(&mut self, node: NodeId, local: &Transform) -> Outcome {
        self.edit_local(node, None, local)
    }

    /// Takes the numbers in which `local` differs from the pose `before`, by default the present one.
    #[inline]
    fn edit_local(&mut self, node: NodeId, before: Option<Pose>, local: &Transform) -> Outcome {
        let zero = self.local_zero(node);
        let pose = match self.scene.local(node) {
            Some(pose) => {
                let before = round_trip(&zero.see(before.unwrap_or(pose)), local);
                if before == *local {
                    return Ok(());
                }
                let input = self.scene.input_pose(node).unwrap_or(pose);
                with_edits(input, zero, &before, local)
            }
            None => zero.pose(local),
        };
        self.scene.set_local(node, pose)
    }

    /// The world pose that a `Transform` stands for.
    fn in_world(&self, node: NodeId, transform: &Transform) -> Pose {
        let frame = self.roster.get(node).and_then(|slot| slot.host.frame);
        match frame.and_then(|frame| self.scene.world_matrix(frame)) {
            Some(frame) => Pose::fit(frame * to_pose(transform).to_affine()).pose(),
            None => self.zero.only_if(frame.is_none()).pose(transform),
        }
    }

    /// Takes an edit to an attached entity's `Transform`, which is not relative to its parent.
    fn move_shown(&mut self, node: NodeId, transform: &Transform) {
        let Some(seen) = self.roster.get(node).map(|slot| slot.host.seen) else {
            return;
        };
        let (from, mut pose) = (self.in_world(node, &seen), self.in_world(node, transform));
        let scene = &mut self.scene;
        // By the difference, so that the position keeps its f64 precision.
        if let Some(position) = scene.world_position(node) {
            pose.position = position + (pose.position - from.position);
        }
        let moved = transform.translation != seen.translation;
        let turned = transform.rotation != seen.rotation;
        let outcome = match (moved, turned, transform.scale != seen.scale) {
            (true, false, false) => scene.set_world_position(node, pose.position),
            (false, true, false) => scene.set_world_rotation(node, pose.rotation),
            _ => scene.set_world(node, pose),
        };
        self.accept(node, transform, outcome);
    }

    fn accept(&mut self, node: NodeId, transform: &Transform, outcome: Outcome) {
        if let Some(slot) = self.roster.get_mut(node) {
            if outcome.is_ok() {
                slot.host.seen = *transform;
            }
            slot.driven = true;
            let entity = slot.entity;
            self.roster.relink(node);
            self.settle(entity, outcome);
        }
    }

    /// Puts the node at the `Transform` that came with a change of parent, for that change to keep.
    pub(crate) fn place_given(&mut self, node: NodeId, keep: Keep) {
        if let Some(transform) = self.given.transforms.remove(&node) {
            let outcome = match keep {
                Keep::Local | Keep::At(_) => {
                    let pose = self.local_zero(node).pose(&transform);
                    self.scene.set_local(node, pose)
                }
                _ => self.scene.set_world(node, self.in_world(node, &transform)),
            };
            self.accept(node, &transform, outcome);
        }
    }

    /// Those whose parent did not change after all go where their `Transform` says.
    pub(crate) fn place_leftovers(&mut self) {
        self.given
            .transforms
            .retain(|&node, _| self.scene.contains(node));
        while let Some((&node, _)) = self.given.transforms.first_key_value() {
            self.place_given(node, Keep::World);
        }
    }
}
