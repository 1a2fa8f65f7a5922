//! Posing the entities of the bones that have no node, straight from the clips.
//!
//! Such a *bare* entity costs one write of its `Transform` a frame. It gets its node when something
//! names it or its bone, or when the game edits that `Transform`.

use std::collections::BTreeMap;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::world::DeferredWorld;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use towline::{BoneStamp, Scene};

use crate::Tracked;
use crate::convert::{to_transform, with_edits};
use crate::fields::*;
use crate::inbox::Inbox;

/// Marks an entity that has been matched to a bone.
#[derive(Component)]
#[component(clone_behavior = Ignore, on_remove = bone_lost)]
struct MatchedBone;

fn bone_lost(mut world: DeferredWorld, hook: HookContext) {
    if let Some(mut inbox) = world.get_resource_mut::<Inbox>() {
        inbox.lost_bones.push(hook.entity);
    }
}

/// Which entities stand for which bones. It is found again after a rollback, and never saved.
#[derive(Default)]
pub(crate) struct Skeletons {
    /// By the entity that has the model. In that order their bones lie near each other in memory.
    by_root: BTreeMap<Entity, Skeleton>,
    /// The model's entity and the bone's index.
    by_bone: EntityHashMap<(Entity, usize)>,
    unmarked: Vec<Entity>,
    /// The bare entities whose `Transform` the game has written.
    edited: Vec<Entity>,
    /// Whether a moment between two steps is shown.
    is_blended: bool,
}

struct Skeleton {
    model: towline::Model,
    /// For each bone its entity, and whether that may be away from its rest pose.
    bones: Vec<(Option<Entity>, bool)>,
    stamp: BoneStamp,
}

impl Skeletons {
    pub(super) fn insert(&mut self, root: Entity, model: towline::Model, found: &[Option<Entity>]) {
        self.remove(root);
        for (bone, entity) in found.iter().enumerate() {
            self.by_bone
                .extend(entity.map(|entity| (entity, (root, bone))));
        }
        self.unmarked.extend(found.iter().flatten());
        let bones = found.iter().map(|&entity| (entity, true)).collect();
        let stamp = BoneStamp::default();
        self.by_root.insert(
            root,
            Skeleton {
                model,
                bones,
                stamp,
            },
        );
    }

    pub(crate) fn remove(&mut self, root: Entity) {
        let bones = self
            .by_root
            .remove(&root)
            .into_iter()
            .flat_map(|own| own.bones);
        for entity in bones.filter_map(|(entity, _)| entity) {
            if self
                .by_bone
                .get(&entity)
                .is_some_and(|place| place.0 == root)
            {
                self.by_bone.remove(&entity);
            }
        }
    }

    /// The entity of a bone, if the root still has the model that it was matched to.
    pub(super) fn entity(
        &self,
        root: Entity,
        model: &towline::Model,
        bone: usize,
    ) -> Option<Entity> {
        self.by_root
            .get(&root)
            .filter(|own| own.model == *model)?
            .bones[bone]
            .0
    }
}

impl Towline {
    /// Gives the entity of a bone its node, if it is one.
    pub(crate) fn expand_entity(&mut self, world: &World, entity: Entity) -> Option<NodeId> {
        let &(root, bone) = self.skeletons.by_bone.get(&entity)?;
        let node = self
            .node(root)
            .filter(|_| world.get_entity(entity).is_ok())?;
        self.skeletons.entity(root, self.scene.model(node)?, bone)?;
        self.scene.expand_bone(node, bone).ok()?;
        self.bind_new_nodes(world);
        self.node(entity)
    }

    /// Has the models be matched again that have lost the entity of a bone, perhaps for a new scene.
    pub(crate) fn lose_bare_bones(&mut self, entities: Vec<Entity>) {
        for entity in entities {
            if let Some((root, _)) = self.skeletons.by_bone.remove(&entity) {
                self.bound.remove(&root);
                self.given.unbound.insert(root);
            }
        }
    }

    /// Gives the bones that the game has posed their nodes, so that the scene holds those poses.
    pub(crate) fn take_bone_edits(&mut self, world: &World) {
        let mut edited = std::mem::take(&mut self.skeletons.edited);
        edited.sort_by_key(|entity| {
            let place = self.skeletons.by_bone.get(entity);
            place.map(|&(root, bone)| (self.node(root), bone))
        });
        for entity in edited {
            let node = self
                .node(entity)
                .or_else(|| self.expand_entity(world, entity));
            if let Some(node) = node
                && let Some((local, own)) = self.scene.input_pose(node).zip(world.get(entity))
            {
                let pose = with_edits(local, self.local_zero(node), &to_transform(&local), own);
                let outcome = self.scene.set_local(node, pose);
                self.settle(entity, outcome);
            }
        }
    }
}

/// Marks the entities that have been matched since this was last called.
pub(crate) fn mark(world: &mut World) {
    let unmarked = std::mem::take(&mut world.resource_mut::<Towline>().skeletons.unmarked);
    if !unmarked.is_empty() {
        // So that spawning them is no edit.
        run(world, Task::Nothing);
    }
    for entity in unmarked {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert_if_new(MatchedBone);
        }
    }
}

/// What is done with the bare entities, after their edits have been noted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Task {
    Nothing,
    /// Takes whatever has been written for no edit.
    Forget,
    /// Shows the clips as they were this many seconds ago.
    Show(f64),
}

// The system is cached so that every schedule shares one memory of what has been written.
pub(crate) fn run(world: &mut World, task: Task) {
    let towline = world.get_resource::<Towline>();
    if towline.is_some_and(|own| !own.skeletons.by_root.is_empty()) {
        // Writes made directly on the world share the next system's tick, and ours must be ours alone.
        world.increment_change_tick();
        _ = world.run_system_cached_with(pose, task);
    }
}

/// Shows the moment between two fixed steps that the other entities are drawn at.
pub(crate) fn blend(world: &mut World) {
    let is_between = world.resource::<Towline>().jumped.is_some();
    if let Some(time) = world.get_resource::<Time<Fixed>>().filter(|_| is_between) {
        let ago = (1.0 - time.overstep_fraction_f64().min(1.0)) * time.timestep().as_secs_f64();
        run(world, Task::Show(ago));
    }
}

pub(crate) fn lift(world: &mut World) {
    if world
        .get_resource::<Towline>()
        .is_some_and(|own| own.skeletons.is_blended)
    {
        run(world, Task::Show(0.0));
    }
}

type Bare = (With<MatchedBone>, Or<(Without<Tracked>, Added<Tracked>)>);
type Edited<'w, 's> = Query<'w, 's, Entity, (Bare, Changed<Transform>, Allow<Disabled>)>;
type Bones<'w, 's> = Query<'w, 's, &'static mut Transform, (With<MatchedBone>, Allow<Disabled>)>;

fn pose(In(task): In<Task>, mut towline: ResMut<Towline>, mut queries: ParamSet<(Edited, Bones)>) {
    let Towline {
        scene,
        skeletons,
        nodes,
        roster,
        ..
    } = &mut *towline;
    let node_of = |entity: Entity| {
        let node = nodes.get(entity.index_u32() as usize).copied();
        node.filter(|&node| roster.last_entity(node) == Some(entity))
    };
    let edited = queries.p0();
    (skeletons.edited).extend(edited.iter().filter(|&entity| node_of(entity).is_none()));
    let ago = match task {
        Task::Nothing => return,
        Task::Forget => return skeletons.edited.clear(),
        Task::Show(ago) => ago,
    };
    skeletons.is_blended = ago > 0.0;
    // Until the next read has taken an edit, its model is left alone.
    let root_of = |entity| skeletons.by_bone.get(entity).map(|place| place.0);
    let held = EntityHashSet::from_iter(skeletons.edited.iter().filter_map(root_of));
    let (mut transforms, mut stale) = (queries.p1(), Vec::new());
    for (&root, skeleton) in &mut skeletons.by_root {
        match node_of(root).filter(|&node| scene.model(node) == Some(&skeleton.model)) {
            Some(_) if held.contains(&root) => {}
            Some(node) => skeleton.pose(scene, node, ago, &mut transforms),
            None => stale.push(root),
        }
    }
    for root in stale {
        skeletons.remove(root);
    }
}

impl Skeleton {
    #[inline]
    fn pose(&mut self, scene: &Scene, node: NodeId, ago: f64, transforms: &mut Bones) {
        let Self {
            model,
            bones,
            stamp,
        } = self;
        scene.sample_bones(node, ago, stamp, |bone, pose| {
            let (entity, was_posed) = &mut bones[bone];
            if (std::mem::replace(was_posed, pose.is_some()) || pose.is_some())
                && let Some(Ok(mut own)) = entity.map(|entity| transforms.get_mut(entity))
            {
                own.set_if_neq(
                    pose.map_or_else(|| to_transform(&model.bones()[bone].rest()), to_transform),
                );
            }
        });
    }
}
