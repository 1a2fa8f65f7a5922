//! The scene behind the tracked entities.

use std::any::TypeId;
use std::collections::BTreeMap;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use towline::{Axes, Error, EventKind, NodeId, Scene};
use towline_host::{Event, Successors, despawn_keeping_riders};

use crate::cameras::BoomCast;
use crate::convert::{to_pose, to_transform};
use crate::kinds::has;
use crate::slots::{Roster, Shown};
use crate::sockets::Wanted;
use crate::{GlobalOnly, TowlineEvent, Tracked};

/// The scene that the plugin keeps, for reading: f64 world matrices, history, path states.
///
/// It is current after [`TowlineSystems::Write`](crate::TowlineSystems::Write). To change it, use
/// components or [`TowlineCommands`](crate::TowlineCommands).
#[derive(Resource)]
pub struct Towline {
    pub(crate) scene: Scene,
    pub(crate) roster: Roster,
    /// By the index of an entity.
    pub(crate) nodes: Vec<NodeId>,
    pub(crate) outbox: Outbox,
    pub(crate) sockets: Wanted,
    pub(crate) given: Given,
    /// The components that Bevy puts on the root of a loaded model.
    pub(crate) model_roots: Option<Vec<TypeId>>,
    /// Entities that have jumped since they were last drawn, if anything draws between steps.
    pub(crate) jumped: Option<EntityHashSet>,
    /// Nodes whose `Transform` could not be written.
    pub(crate) unwritten: Vec<NodeId>,
    pub(crate) successors: Successors<Entity>,
    pub(crate) last_read: Tick,
    /// The tick of the last write to transforms, if every one that bears it holds no edit.
    pub(crate) last_write: Option<Tick>,
}

/// What came along with the changes of parent that are being read.
#[derive(Default)]
pub(crate) struct Given {
    pub(crate) transforms: BTreeMap<NodeId, Transform>,
    pub(crate) sockets: EntityHashSet,
    /// The entities that are to keep their velocity.
    pub(crate) momentum: EntityHashSet,
}

/// What the ECS has yet to be told.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) events: Vec<TowlineEvent>,
    /// Entities that were given a node, and may lack the `Tracked` marker.
    pub(crate) newcomers: Vec<Entity>,
    /// Entities whose node has died.
    pub(crate) dead: Vec<Entity>,
    /// Nodes that a change of parent has given a velocity.
    pub(crate) launched: Vec<NodeId>,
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
        Some(to_transform(&pose))
    }

    pub(crate) fn new(axes: Axes) -> Self {
        let mut scene = Scene::new();
        scene.set_axes(axes);
        Self {
            scene,
            roster: Roster::default(),
            nodes: Vec::new(),
            outbox: Outbox::default(),
            sockets: Wanted::default(),
            given: Given::default(),
            model_roots: None,
            jumped: None,
            unwritten: Vec::new(),
            successors: Successors::default(),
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
        if let Some(node) = self.node(entity) {
            return node;
        }
        let Some(node) = self.spawn_node(world, entity) else {
            return NodeId::DANGLING;
        };
        let mut links = Vec::new();
        let mut child = (entity, node);
        while let Some(&ChildOf(parent)) = world.get(child.0) {
            let known = self.node(parent);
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
            self.set_frame(child, Some(frame));
        }
        node
    }

    fn spawn_node(&mut self, world: &World, entity: Entity) -> Option<NodeId> {
        let components = world.get_entity(entity).ok()?;
        if let Some(earlier) = self.slot_at_index_of(entity) {
            self.untrack(world, earlier.entity);
        }
        let spawned = self.scene.spawn_empty();
        let node = spawned.map_err(|error| self.refuse(entity, error)).ok()?;
        let mut shown = Shown {
            is_global_only: components.contains::<GlobalOnly>(),
            is_only_named: !has::<Tracked>(world, entity),
            ..Shown::default()
        };
        let mut outcome = Ok(());
        if let Some(name) = components.get::<Name>() {
            outcome = self.scene.set_name(node, name.as_str());
        }
        if let Some(transform) = components.get::<Transform>() {
            shown.seen = *transform;
            outcome = outcome.and(self.scene.set_local(node, to_pose(transform)));
        }
        self.roster.enrol(node, entity, shown);
        self.set_node(entity, node);
        self.mark_if_nested(world, entity, node);
        self.outbox.newcomers.push(entity);
        self.settle(entity, outcome);
        Some(node)
    }

    /// Despawns the node of an entity that is gone.
    pub(crate) fn untrack(&mut self, world: &World, entity: Entity) {
        if let Some(node) = self.node(entity) {
            self.bury(world, entity, node);
        }
    }

    pub(crate) fn bury(&mut self, world: &World, entity: Entity, node: NodeId) {
        // Bevy has already despawned all that the entity owned at the end. Any survivor had
        // changed hands, which the scene may not have heard yet.
        let mut doomed = vec![node];
        while let Some(owner) = doomed.pop() {
            for owned in self.scene.ownership().children(owner).collect::<Vec<_>>() {
                match self.roster.last_entity(owned) {
                    Some(owned_entity) if world.get_entity(owned_entity).is_ok() => {
                        let outcome = self.scene.set_owner(owned, None);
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
                .casting(|probe| physics.cast(world, &self.roster, probe))
                .step(dt),
            None => self.scene.step(dt),
        };
        self.collect_events();
        match outcome {
            Err(error @ Error::HandlerLoop { node, .. }) => {
                let entity = self.roster.last_entity(node);
                self.refuse(entity.unwrap_or(Entity::PLACEHOLDER), error);
            }
            Err(error) => log::error!("{}", error.describe(|node| self.label(node))),
            Ok(()) => {}
        }
        for warning in self.scene.take_warnings() {
            log::warn!("{}", warning.describe(|node| self.label(node)));
        }
    }

    pub(crate) fn place_followers(&mut self, world: &mut World) {
        match world.get_resource::<BoomCast>() {
            Some(&physics) => self
                .scene
                .casting(|probe| physics.cast(world, &self.roster, probe))
                .place_followers(),
            None => self.scene.place_followers(),
        }
        self.scene.update();
        self.collect_events();
    }

    /// Follows every call that changes the scene, while the handles in its events still mean the
    /// same entities.
    pub(crate) fn settle(&mut self, entity: Entity, outcome: Result<(), Error>) {
        self.collect_events();
        if let Err(error) = outcome {
            self.refuse(entity, error);
        }
    }

    pub(crate) fn refuse(&mut self, entity: Entity, error: Error) {
        let reason = error.describe(|node| self.label(node));
        log::warn!("towline refused a change to {entity}: {reason}");
        self.send(Event::refusal(entity, error));
    }

    pub(crate) fn send(&mut self, event: Event<Entity>) {
        self.outbox.events.push(TowlineEvent::of(event));
    }

    pub(crate) fn label(&self, node: NodeId) -> String {
        match (self.scene.name(node), self.roster.last_entity(node)) {
            (Some(name), Some(entity)) => format!("{name:?} ({entity})"),
            (None, Some(entity)) => format!("entity {entity}"),
            (_, None) => format!("node {node}"),
        }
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
        if let Some(slot) = self.roster.get_mut(event.node()) {
            match event.kind() {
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
                self.outbox.dead.push(report.entity);
            }
            self.send(report);
        }
    }
}
