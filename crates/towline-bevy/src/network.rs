//! What servers send and clients show, and asking why.

use towline::Playback;

use crate::fields::*;

/// A server's clock soon needs more than an f32.
type Number = f64;

/// What a server sends of an entity: see [`Towline::sample`].
pub type Sample = towline_host::Sample<Entity>;

/// What [`Towline::desync`] has found.
pub type Desync = towline_host::Desync<Entity>;

/// Makes the entity play a server's [`Sample`]s, which [`TowlineCommands::add_sample`](crate::TowlineCommands::add_sample)
/// gives it late, twice or out of order.
///
/// It derefs to a [`towline::Remote`]. Editing it keeps the samples.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[component(on_remove = setting_changed::<Self>)]
#[require(Tracked)]
pub struct Remote(towline::Remote);

towline::remote_fields!(option_builders! { Remote });
derefs!(Remote.0: towline::Remote);

impl Setting for Remote {
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let remote = value.map(|remote| remote.0.clone());
        at.towline.scene.set_remote(at.node, remote)
    }
}

/// # Over a network
impl Towline {
    /// Where the entity is on its parent or socket, or else in the scene, with its count of jumps.
    pub fn sample(&self, entity: Entity) -> Option<Sample> {
        self.roster.sample(&self.scene, self.node(entity)?)
    }

    /// What the entity's model plays, as one value for [`TowlineCommands::set_playback`](crate::TowlineCommands::set_playback).
    pub fn playback(&self, entity: Entity) -> Option<Playback> {
        self.scene.playback(self.node(entity)?)
    }

    /// A hash of these entities' world matrices, in this order and whatever their handles.
    pub fn digest_of(&self, entities: impl IntoIterator<Item = Entity>) -> u64 {
        let node = |entity| self.node(entity).unwrap_or(NodeId::DANGLING);
        self.scene.digest_of(entities.into_iter().map(node))
    }

    /// The first thing in which the scene differs from a peer's, which [`SavedWorld::scene`](crate::SavedWorld) gives.
    pub fn desync(&self, other: &towline::Scene) -> Option<Desync> {
        self.roster.desync(&self.scene, other)
    }

    /// What moves the entity, in words: see [`Scene::explain`](towline::Scene::explain).
    pub fn explain(&self, entity: Entity) -> Option<String> {
        let node = self.node(entity)?;
        let mut words = self.scene.explain(node)?.describe(|node| self.label(node));
        if self.resting.contains_key(&node) {
            words += "\n     It is Resting, so its other drivers count as removed";
        }
        Some(words)
    }
}
