//! The scene behind a world, and which node is which entity.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use hecs::{Entity, World};
use towline::{Axes, Error, NodeId, Scene, Warning};
use towline_host::{Roster, Successors};

use crate::ranks::Ranks;
use crate::settings;

/// Something that happened to an entity. See [`Towline::take_events`].
pub type Event = towline_host::Event<Entity>;

/// Keeps a scene in step with one [`hecs::World`].
///
/// An entity takes part if it has one of this crate's components or is named by one. Every call
/// that takes the world sees your latest edits and leaves the components current.
#[derive(Default)]
pub struct Towline {
    pub(crate) scene: Scene,
    pub(crate) roster: Roster<Entity>,
    /// How many entities have a living node. Fewer in the world means some were despawned.
    pub(crate) tracked: usize,
    pub(crate) events: towline::Backlog<Event>,
    /// Whether events have been dropped since the warnings were last taken.
    has_dropped: bool,
    /// Nodes whose `Owner` was dead when it was read. They die once all links have been.
    pub(crate) orphans: Vec<NodeId>,
    /// The waiting nodes whose socket has been reported missing.
    pub(crate) missing: BTreeSet<(NodeId, String)>,
    pub(crate) successors: Successors<Entity>,
    pub(crate) ranks: Ranks,
    pub(crate) revisions: Revisions,
    #[cfg(feature = "serde")]
    pub(crate) driver_names: towline_host::DriverNames,
}

/// Gives out the revisions of poses. Their high bits tell one `Towline`'s marks from another's. It decides no result.
pub(crate) struct Revisions {
    stamp: u64,
    count: u64,
}

/// The low bits of a revision, which count.
const COUNT: u64 = (1 << 40) - 1;

impl Default for Revisions {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        // An odd stamp is never zero, which stands for an unread pose.
        let stamp = (NEXT.fetch_add(2, Ordering::Relaxed) | 1) << COUNT.count_ones();
        Self { stamp, count: 0 }
    }
}

impl Revisions {
    /// A number that no pose has.
    #[inline]
    pub(crate) fn next(&mut self) -> u64 {
        self.count += 1;
        self.stamp | self.count & COUNT
    }
}

/// On every entity that has a node. It goes wherever its components go, so it says whose it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tracked {
    pub(crate) node: NodeId,
    pub(crate) entity: Entity,
    /// That of the `LocalPose` which the scene holds.
    pub(crate) revision: u64,
}

impl Towline {
    /// An empty scene whose noses point along +Z, with +Y up.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty scene with other forward and up axes. An [`Axes`] component overrides them.
    pub fn with_axes(axes: Axes) -> Self {
        let mut towline = Self::new();
        towline.scene.set_axes(axes);
        towline
    }

    /// Makes z a sprite's layer, which every driver keeps to: see [`Scene::set_planar`]. Unless +Z
    /// is up already, noses then point along +X.
    #[must_use]
    pub fn planar(mut self, is_planar: bool) -> Self {
        self.scene.set_planar(is_planar);
        self
    }

    /// Takes in your edits and despawns, advances by `dt` seconds, and writes what moved.
    ///
    /// A `dt` of zero places followers and children with no time passing. A component with a bad
    /// value is ignored, with one `Refused` event. hecs has no change lists, so this scans every
    /// entity that takes part; the rest of the cost follows what moves.
    ///
    /// # Errors
    ///
    /// As [`Scene::step`].
    pub fn step(&mut self, world: &mut World, dt: f64) -> Result<(), Error> {
        self.step_by(world, |own| {
            if dt == 0.0 {
                own.scene.place_followers();
            }
            own.scene.step(dt)
        })
    }

    pub(crate) fn step_by(
        &mut self,
        world: &mut World,
        step: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.read_all(world);
        let (before, outcome) = (self.scene.time(), step(self));
        if self.scene.time() > before {
            self.roster.count_jumps(&self.scene);
        }
        self.write(world);
        self.write_helms(world);
        self.write_on_rails(world);
        self.write_all_layers(world);
        self.report_sockets();
        self.has_dropped |= self.events.end_step();
        outcome
    }

    /// Drains the events, oldest first. They gather as in [`Scene::take_events`].
    pub fn take_events(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.events.take()
    }

    /// Drains the warnings. [`entity`](Self::entity) tells whom their nodes stand for.
    pub fn take_warnings(&mut self) -> impl Iterator<Item = Warning> + '_ {
        let dropped = std::mem::take(&mut self.has_dropped).then_some(Warning::EventsDropped);
        self.scene.take_warnings().chain(dropped)
    }

    /// The error of a call in words, which name entities where its own name nodes.
    pub fn describe(&self, error: &Error) -> String {
        error.describe(|node| self.label(node))
    }

    /// What a message calls a node: its [`Name`](crate::Name) and entity. It suits [`Warning::describe`].
    pub fn label(&self, node: NodeId) -> String {
        self.roster.label(&self.scene, node)
    }

    /// The scene, for any of the core's queries.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The node of an entity that takes part, once a call has seen it.
    pub fn node(&self, world: &World, entity: Entity) -> Option<NodeId> {
        let tracked = *world.get::<&Tracked>(entity).ok()?;
        self.is_current(entity, &tracked).then_some(tracked.node)
    }

    /// Whether the mark was made here, for this entity, and its node still lives.
    #[inline]
    pub(crate) fn is_current(&self, entity: Entity, tracked: &Tracked) -> bool {
        self.is_mark(tracked, entity) && self.scene.contains(tracked.node)
    }

    #[inline]
    pub(crate) fn is_mark(&self, tracked: &Tracked, entity: Entity) -> bool {
        tracked.entity == entity && tracked.revision & !COUNT == self.revisions.stamp
    }

    /// A mark by which any pose is unread.
    pub(crate) fn mark(&mut self, entity: Entity, node: NodeId) -> Tracked {
        let revision = self.revisions.next();
        Tracked {
            node,
            entity,
            revision,
        }
    }

    /// The entity of a living node. A model's bones have none.
    pub fn entity(&self, node: NodeId) -> Option<Entity> {
        self.roster.entity(&self.scene, node)
    }

    /// The entity's node, made now if need be. A dead entity gets a handle that is never alive.
    pub(crate) fn track(&mut self, world: &mut World, entity: Entity) -> NodeId {
        if let Some(node) = self.node(world, entity) {
            return node;
        }
        if !world.contains(entity) {
            return self.roster.dangling(entity);
        }
        if world.satisfies::<&Tracked>(entity) {
            settings::kinds().for_each(|kind| (kind.forget)(world, entity));
        }
        let spawned = self.scene.spawn_empty();
        let Ok(node) = spawned.map_err(|error| self.refuse(world, entity, error)) else {
            return NodeId::DANGLING;
        };
        self.roster.enrol(node, entity, ());
        self.tracked += 1;
        _ = world.insert_one(entity, self.mark(entity, node));
        self.read_pose(world, entity, node);
        node
    }

    pub(crate) fn refuse(&mut self, world: &World, entity: Entity, error: Error) {
        self.refuse_node(entity, self.node(world, entity), error);
    }

    pub(crate) fn refuse_node(&mut self, entity: Entity, node: Option<NodeId>, error: Error) {
        self.events
            .push(self.roster.refusal(&self.scene, entity, node, error));
    }
}
