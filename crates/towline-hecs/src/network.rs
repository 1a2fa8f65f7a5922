//! What servers send and clients show, and asking why.

use hecs::{Entity, World};
use towline::{Error, NodeId, Playback};

use crate::{Towline, WorldPose};

/// What a server sends of an entity: see [`Towline::sample`].
pub type Sample = towline_host::Sample<Entity>;

/// What [`Towline::desync`] has found.
#[cfg(feature = "serde")]
pub type Desync = towline_host::Desync<Entity>;

/// # Over a network
///
/// These read the scene as the last step or call left it.
impl Towline {
    /// Where the entity is on its parent or socket, or else in the world, with its count of jumps.
    /// A client gives that to a [`Remote`](crate::Remote) entity by [`Action::add_sample`](crate::Action).
    pub fn sample(&self, world: &World, entity: Entity) -> Option<Sample> {
        self.roster.sample(&self.scene, self.node(world, entity)?)
    }

    /// Where to draw the entity. That is its [`WorldPose`], except while a correction eases over.
    pub fn drawn(&self, world: &World, entity: Entity) -> Option<WorldPose> {
        (self.scene.drawn_matrix(self.node(world, entity)?)).map(WorldPose)
    }

    /// What the entity's model plays, as one value.
    pub fn playback(&self, world: &World, entity: Entity) -> Option<Playback> {
        self.scene.playback(self.node(world, entity)?)
    }

    /// Makes the entity play what another with its model did `elapsed` seconds ago. Its `Play` and
    /// `Layers` are brought up to date.
    ///
    /// # Errors
    ///
    /// As [`Scene::set_playback`](towline::Scene::set_playback).
    pub fn set_playback(
        &mut self,
        world: &mut World,
        entity: Entity,
        playback: &Playback,
        elapsed: f64,
    ) -> Result<(), Error> {
        self.call(world, [entity], |scene, [node]| {
            scene.set_playback(node, playback, elapsed)
        })
    }

    /// A hash of these entities' world matrices, in this order and whatever their handles.
    pub fn digest_of(&self, world: &World, entities: impl IntoIterator<Item = Entity>) -> u64 {
        let node = |entity| self.node(world, entity).unwrap_or(NodeId::DANGLING);
        self.scene.digest_of(entities.into_iter().map(node))
    }

    /// The first thing in which the scene differs from a peer's, which [`SavedWorld::scene`](crate::SavedWorld) gives.
    #[cfg(feature = "serde")]
    pub fn desync(&self, other: &towline::Scene) -> Option<Desync> {
        self.roster.desync(&self.scene, other)
    }

    /// What moves the entity, in words: see [`Scene::explain`](towline::Scene::explain).
    pub fn explain(&self, world: &World, entity: Entity) -> Option<String> {
        let explanation = self.scene.explain(self.node(world, entity)?)?;
        Some(explanation.describe(|node| self.label(node)))
    }
}
