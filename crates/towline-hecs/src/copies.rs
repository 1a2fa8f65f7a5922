//! Copies of entities in mid-motion.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use towline::{Error, NodeId, Scene};

use crate::saved::{decode, encode};
use crate::settings::{Setting, rewrite};
use crate::*;

/// What [`Towline::extract`] makes.
pub type Extract = towline_host::Extract<Entity>;

/// How [`Towline::insert`] puts it in.
pub type Insert = towline_host::Insert<Entity>;

/// # Copies
///
/// These need the feature `serde`. Your own components are yours to copy, by the map that they return.
impl Towline {
    /// Takes in your edits, and copies an entity and all that it owns: towline's components, and
    /// every driver in mid-motion.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchNode`] for a dead entity.
    pub fn extract(&mut self, world: &mut World, entity: Entity) -> Result<Extract, Error> {
        self.read_all(world);
        let first = self.track(world, entity);
        self.write(world);
        let nodes = self.scene.extract(first)?;
        let others = nodes.nodes().iter().copied().filter(|&node| node != first);
        let with_entity = |node| Some((node, self.entity(node)?));
        let members = std::iter::once(first).chain(others).filter_map(with_entity);
        let (members, entities): (Vec<_>, Vec<_>) = members.unzip();
        let parts = encode(world, &entities)?;
        Extract::new(&self.scene, &self.roster, nodes, &members, parts)
    }

    /// Spawns copies that go on as the originals did, and returns that of each of [`Extract::entities`].
    ///
    /// # Errors
    ///
    /// As [`Scene::insert`]. Nothing has been spawned.
    pub fn insert(
        &mut self,
        world: &mut World,
        extract: &Extract,
        how: &Insert,
    ) -> Result<BTreeMap<Entity, Entity>, Error> {
        let (members, settings) = extract.open(|members, parts| {
            let settings = decode(parts, members.len())?;
            Ok((members, settings))
        })?;
        let named = extract
            .outside_entities()
            .filter_map(|old| how.outside(old));
        self.read_some(world, &Vec::from_iter(named));
        self.collect_events(world);
        let outside = extract.outside_map(how, |entity| self.node(world, entity))?;
        let copies = extract.insert_nodes(&mut self.scene, how, outside)?;

        let mut placed = Vec::new();
        for member in members {
            let entity = world.spawn(());
            let node = self.roster.enrol_copy(&self.scene, &copies, member, entity);
            self.put_pose_back(world, entity, node);
            placed.push((entity, node));
        }
        self.tracked += placed.len();
        let cast = extract.entities().iter().zip(&placed);
        let cast = BTreeMap::from_iter(cast.map(|(&old, &(new, _))| (old, new)));
        let mut map = |old| {
            let known = cast.get(&old).copied().or_else(|| how.outside(old));
            known.unwrap_or(Entity::DANGLING)
        };
        for put in settings {
            put(world, &self.scene, &placed, &mut map);
        }
        for &(entity, node) in &placed {
            move_along(world, entity, &self.scene, node);
        }
        self.write(world);
        Ok(cast)
    }

    /// [`extract`](Self::extract) and [`insert`](Self::insert) in one, where the originals are.
    ///
    /// # Errors
    ///
    /// As those.
    pub fn copy(
        &mut self,
        world: &mut World,
        entity: Entity,
    ) -> Result<BTreeMap<Entity, Entity>, Error> {
        let extract = self.extract(world, entity)?;
        self.insert(world, &extract, &Insert::same_world())
    }
}

/// Changes a component, if the entity has it, so that this is not taken for an edit.
fn amend<T: Setting>(world: &mut World, entity: Entity, change: impl FnOnce(&mut T)) {
    if let Some(mut own) = world.query_one_mut::<&T>(entity).ok().cloned() {
        change(&mut own);
        rewrite(world, entity, Some(own));
    }
}

towline_host::move_along! { amend }
