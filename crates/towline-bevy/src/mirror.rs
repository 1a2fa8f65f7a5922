//! The scene behind the tracked entities.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet, EntityIndexSet};
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use towline::{Axes, Error, EventKind, Keep, NodeId, Scene, Warning};
use towline_host::{DriverNames, Event, Successors, despawn_keeping_riders};

use crate::cameras::BoomCast;
use crate::convert::{Zero, to_pose, to_transform};
use crate::kinds::has;
use crate::models::Models;
use crate::models::skeletons::Skeletons;
use crate::origin::Places;
use crate::relinking::Relinking;
use crate::resting::Rest;
use crate::slots::{Roster, Shown};
use crate::sockets::Wanted;
use crate::{Resting, TowlineEvent, Tracked};

/// The scene that the plugin keeps, for reading: f64 world matrices, history, path states.
///
/// It is current after [`TowlineSystems::Write`](crate::TowlineSystems::Write). To change it, use
/// components or [`TowlineCommands`](crate::TowlineCommands).
#[derive(Resource)]
pub struct Towline {
    pub(crate) scene: Scene,
    pub(crate) roster: Roster,
    /// The origin.
    pub(crate) zero: Zero,
    pub(crate) places: Places,
    /// By the index of an entity.
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) outbox: Outbox,
    pub(crate) sockets: Wanted,
    pub(crate) models: Models,
    pub(crate) skeletons: Skeletons,
    /// The models whose scenes have been searched for their bones since either changed.
    pub(crate) bound: EntityHashSet,
    pub(crate) resting: BTreeMap<NodeId, Rest>,
    pub(crate) given: Given,
    /// The components that Bevy puts on the root of a loaded model.
    pub(crate) model_roots: Option<Vec<TypeId>>,
    /// Entities that have jumped since they were last drawn, if anything draws between steps.
    pub(crate) jumped: Option<EntityHashSet>,
    /// If so, the nodes without an entity that have moved since the last step began or ended.
    pub(crate) moved_bare: BTreeSet<NodeId>,
    /// Nodes whose `Transform` could not be written.
    pub(crate) unwritten: Vec<NodeId>,
    pub(crate) successors: Successors<Entity>,
    pub(crate) driver_names: DriverNames,
    pub(crate) last_read: Tick,
    /// The tick of the last write to transforms, if every one that bears it holds no edit.
    pub(crate) last_write: Option<Tick>,
}

/// What one part of a read leaves for a later one.
#[derive(Default)]
pub(crate) struct Given {
    pub(crate) relinkings: EntityHashMap<Relinking>,
    /// The transforms that came along with changes of parent.
    pub(crate) transforms: BTreeMap<NodeId, Transform>,
    pub(crate) sockets: EntityHashSet,
    /// The entities that are to keep their velocity.
    pub(crate) momentum: EntityHashSet,
    /// The entities whose model has changed.
    pub(crate) models: EntityIndexSet,
    /// Those that have lost the entity of a bone.
    pub(crate) unbound: EntityIndexSet,
    /// The actions that come after the components.
    pub(crate) actions: Vec<(NodeId, towline_host::Action<NodeId>)>,
    /// The poses, before this read, of the nodes whose `Resting` has changed.
    pub(crate) unedited: BTreeMap<NodeId, towline::Pose>,
    /// The nodes that have stopped resting, with the poses in which they rested.
    pub(crate) woken: Vec<(NodeId, Option<towline::Pose>)>,
}

/// What the ECS has yet to be told.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) events: Vec<TowlineEvent>,
    /// Entities that were given a node, and may lack the `Tracked` marker.
    pub(crate) newcomers: Vec<Entity>,
    /// Entities whose node has died.
    pub(crate) dead: Vec<Entity>,
    /// Entities that have ceased to stand for a bone.
    pub(crate) released: Vec<Entity>,
}

impl Towline {
    /// The scene, for any of the core's queries.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The node of an entity that the plugin has seen.
    pub fn node(&self, entity: Entity) -> Option<NodeId> {
        Some(self.slot(entity)?.node)
    }

    /// The entity of a living node. Nodes made directly in the scene have none.
    pub fn entity(&self, node: NodeId) -> Option<Entity> {
        self.roster.entity(&self.scene, node)
    }

    /// The entity's world pose at a past `time` of [`Scene::time`], if its
    /// [`RecordHistory`](crate::RecordHistory) reaches that far.
    pub fn transform_at(&self, entity: Entity, time: f64) -> Option<Transform> {
        let pose = self.scene.pose_at(self.node(entity)?, time)?;
        Some(to_transform(&self.zero.see(pose)))
    }

    pub(crate) fn new(axes: Axes, is_planar: bool, zero: Zero) -> Self {
        let mut scene = Scene::new();
        scene.set_axes(axes);
        scene.set_planar(is_planar);
        Self {
            scene,
            roster: Roster::default(),
            zero,
            places: Places::default(),
            nodes: Vec::new(),
            outbox: Outbox::default(),
            sockets: Wanted::default(),
            models: Models::default(),
            skeletons: Skeletons::default(),
            bound: EntityHashSet::new(),
            resting: BTreeMap::new(),
            given: Given::default(),
            model_roots: None,
            jumped: None,
            moved_bare: BTreeSet::new(),
            unwritten: Vec::new(),
            successors: Successors::default(),
            driver_names: DriverNames::default(),
            last_read: Tick::new(0),
            last_write: None,
        }
    }

    /// Keeps the entity from being drawn on its way from where it was.
    pub(crate) fn note_jump(&mut self, entity: Entity) {
        if let Some(jumped) = &mut self.jumped {
            jumped.insert(entity);
        }
    }

    pub(crate) fn take_jumps(&mut self) -> EntityHashSet {
        self.jumped.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The entity's node, made now if need be, with those of its `ChildOf` ancestors. An entity
    /// that does not exist gets a handle that is never alive.
    pub(crate) fn track(&mut self, world: &World, entity: Entity) -> NodeId {
        if let Some(node) = self
            .node(entity)
            .or_else(|| self.expand_entity(world, entity))
        {
            return node;
        }
        let Some(node) = self.spawn_node(world, entity) else {
            return self.roster.dangling(entity);
        };
        let mut links = Vec::new();
        let mut child = (entity, node);
        while let Some(parent) = self.parent_as_found(world, child.0) {
            let known = self
                .node(parent)
                .or_else(|| self.expand_entity(world, parent));
            let Some(frame) = known.or_else(|| self.spawn_node(world, parent)) else {
                break;
            };
            links.push((child.1, frame));
            if known.is_some() {
                break;
            }
            child = (parent, frame);
        }
        for (child, frame) in links {
            self.set_frame(child, Some(frame), Keep::Local);
        }
        node
    }

    /// [`track`](Self::track), if the entity exists.
    pub(crate) fn track_living(&mut self, world: &World, entity: Entity) -> Option<NodeId> {
        world
            .get_entity(entity)
            .ok()
            .map(|_| self.track(world, entity))
    }

    /// The entity's `ChildOf` parent, before the changes that are read in their turn.
    pub(crate) fn parent_as_found(&self, world: &World, entity: Entity) -> Option<Entity> {
        let first = self
            .given
            .relinkings
            .get(&entity)
            .and_then(|own| own.first_parent);
        first.unwrap_or_else(|| world.get(entity).map(ChildOf::parent))
    }

    fn spawn_node(&mut self, world: &World, entity: Entity) -> Option<NodeId> {
        let components = world.get_entity(entity).ok()?;
        self.untrack_predecessor(world, entity);
        let spawned = self.scene.spawn_empty();
        let node = spawned.map_err(|error| self.refuse(entity, error)).ok()?;
        let mut shown = Shown {
            is_only_named: !has::<Tracked>(world, entity),
            ..Shown::default()
        };
        let mut outcome = Ok(());
        if let Some(name) = components.get::<Name>() {
            outcome = self.scene.set_name(node, name.as_str());
        }
        let relinking = self.given.relinkings.get_mut(&entity);
        let as_found = relinking.and_then(|own| own.stretches.pop_front()?.transform());
        if let Some(transform) = as_found.or(components.get().copied()) {
            shown.seen = transform;
            let (mut pose, parent) = (to_pose(&transform), self.parent_as_found(world, entity));
            if parent.is_none_or(|parent| world.get_entity(parent).is_err()) {
                pose.position = self
                    .places
                    .absolute(entity, self.zero, transform.translation);
            }
            outcome = outcome.and(self.scene.set_local(node, pose));
        }
        self.roster.enrol(node, entity, shown);
        self.set_node(entity, node);
        self.mark_if_nested(world, entity, node);
        self.outbox.newcomers.push(entity);
        if has::<Resting>(world, entity) {
            self.rest(node, self.scene.local(node));
        }
        self.settle(entity, outcome);
        Some(node)
    }

    /// Despawns the node of an entity that is gone.
    pub(crate) fn untrack(&mut self, world: &World, entity: Entity) {
        if let Some(node) = self.node(entity) {
            self.bury(world, entity, node);
        }
    }

    /// Despawns the node of an earlier entity with this one's index, whose death may not have been read.
    pub(crate) fn untrack_predecessor(&mut self, world: &World, entity: Entity) {
        if let Some(earlier) = self
            .slot_at_index_of(entity)
            .filter(|slot| slot.entity != entity)
        {
            self.untrack(world, earlier.entity);
        }
    }

    pub(crate) fn bury(&mut self, world: &World, entity: Entity, node: NodeId) {
        if self.roster.get(node).is_some_and(|slot| slot.host.is_bone) {
            return self.lose_bone(node);
        }
        // Bevy has already despawned all that the entity owned at the end. Any survivor had
        // changed hands, which the scene may not have heard yet.
        let mut doomed = vec![node];
        while let Some(owner) = doomed.pop() {
            for owned in self.scene.ownership().children(owner).collect::<Vec<_>>() {
                match self.roster.last_entity(owned) {
                    Some(owned_entity) if world.get_entity(owned_entity).is_ok() => {
                        let outcome = self.scene.set_owner(owned, None);
                        if let Some(slot) = self.roster.get_mut(owned) {
                            slot.host.is_bone = false;
                        }
                        self.settle(owned_entity, outcome);
                    }
                    _ => doomed.push(owned),
                }
            }
        }
        let exists = |entity| world.get_entity(entity).is_ok();
        let survives = |_: &Scene, model| self.roster.last_entity(model).is_some_and(exists);
        let outcome = despawn_keeping_riders(&mut self.scene, node, survives);
        let dead_before = self.outbox.dead.len();
        self.settle(entity, outcome);
        self.outbox.dead.truncate(dead_before);
    }

    pub(crate) fn step(&mut self, world: &mut World, dt: f64) {
        let outcome = match world.get_resource::<BoomCast>() {
            Some(&physics) => self
                .scene
                .casting(|probe| physics.cast(world, &self.roster, self.zero, probe))
                .step(dt),
            None => self.scene.step(dt),
        };
        if dt > 0.0 {
            self.roster.count_jumps(&self.scene);
        }
        self.collect_events();
        match outcome {
            Err(error @ Error::HandlerLoop { node, .. }) => {
                let entity = self.roster.last_entity(node);
                self.refuse(entity.unwrap_or(Entity::PLACEHOLDER), error);
            }
            Err(error) => log::error!("{}", error.describe(|node| self.label(node))),
            Ok(()) => {}
        }
        // A missing socket has an event of its own.
        let is_logged = |warning: &Warning| !matches!(warning, Warning::SocketMissing { .. });
        for warning in self.scene.take_warnings().filter(is_logged) {
            log::warn!("{}", warning.describe(|node| self.label(node)));
        }
    }

    pub(crate) fn place_followers(&mut self, world: &mut World) {
        match world.get_resource::<BoomCast>() {
            Some(&physics) => self
                .scene
                .casting(|probe| physics.cast(world, &self.roster, self.zero, probe))
                .place_followers(),
            None => self.scene.place_followers(),
        }
        self.scene.update();
        self.collect_events();
    }

    /// Follows every call that changes the scene, while the handles in its events still mean the
    /// same entities.
    pub(crate) fn settle(&mut self, entity: Entity, outcome: Result<(), Error>) {
        let told = self.outbox.events.len();
        self.collect_events();
        // `Scene::apply` reports the error that it returns.
        if let Err(error) = outcome
            && self.outbox.events[told..]
                .iter()
                .all(|event| event.error.as_ref() != Some(&error))
        {
            self.refuse(entity, error);
        }
    }

    pub(crate) fn refuse(&mut self, entity: Entity, error: Error) {
        self.send(
            self.roster
                .refusal(&self.scene, entity, self.node(entity), error),
        );
    }

    pub(crate) fn send(&mut self, event: Event<Entity>) {
        if let Some(message) = &event.message {
            log::warn!("{message}");
        }
        self.outbox.events.push(TowlineEvent::of(event));
    }

    pub(crate) fn label(&self, node: NodeId) -> String {
        self.roster.label(&self.scene, node)
    }

    pub(crate) fn collect_events(&mut self) {
        let first_relinked = self.roster.relinked().len();
        for event in self.scene.take_events() {
            self.translate(&event);
        }
        for index in first_relinked..self.roster.relinked().len() {
            let node = self.roster.relinked()[index];
            self.mark_rider(node);
            self.return_to_frame(node);
        }
    }

    fn translate(&mut self, event: &towline::Event) {
        if event.kind() == EventKind::Despawned {
            self.models.forget(event.node());
            self.resting.remove(&event.node());
        }
        if let Some(slot) = self.roster.get_mut(event.node()) {
            match event.kind() {
                EventKind::Despawned if slot.host.is_bone => {
                    return self.release_bone(event.node());
                }
                // Leaving a `ChildOf` parent is Bevy's business.
                EventKind::Detached if !slot.host.attached => return,
                EventKind::Attached => slot.host.attached = true,
                EventKind::Detached => slot.host.attached = false,
                _ => {}
            }
        }
        if let Some(report) = self.roster.report(&self.scene, event) {
            if report.kind == EventKind::Despawned {
                if self.slot(report.entity).is_some() {
                    self.set_node(report.entity, NodeId::DANGLING);
                }
                self.bound.remove(&report.entity);
                self.outbox.dead.push(report.entity);
            }
            self.send(report);
        }
    }
}
