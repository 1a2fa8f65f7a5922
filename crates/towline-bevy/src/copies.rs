//! Extracting entities in mid-motion, and inserting copies of them.

use std::collections::BTreeMap;

use bevy_ecs::component::Mutable;
use bevy_ecs::entity::EntityIndexSet;
use towline::{Error, Scene};
use towline_host::{Member, Parts};

use crate::arrivals::{self, Original};
use crate::fields::*;
use crate::rollback::{catch_up, failure};
use crate::saved::{Components, StandIns};
use crate::slots::Shown;
use crate::*;

/// What [`Towline::extract`] makes.
pub type Extract = towline_host::Extract<Entity>;

/// How [`Towline::insert`] puts it in.
pub type Insert = towline_host::Insert<Entity>;

/// # Copies
///
/// These take the world, so call them from an exclusive system or a command. Within one world,
/// Bevy's own cloning copies in mid-motion too, and takes your components along.
impl Towline {
    /// Takes in your edits and commands, and copies an entity, all that it owns and their [`Tracked`]
    /// `ChildOf` descendants: the components that [`save`](Self::save) holds, and every driver in mid-motion.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchNode`] for an entity that is dead or not tracked, and [`Error::Rollback`] without the plugin.
    pub fn extract(world: &mut World, entity: Entity) -> Result<Extract, Error> {
        catch_up(world)?;
        let own = world.resource::<Self>();
        let (mut entities, mut next) = (EntityIndexSet::from_iter([entity]), 0);
        while let Some(&above) = entities.get_index(next) {
            next += 1;
            let children = world.get::<Children>(above).into_iter().flatten().copied();
            entities.extend(
                children.chain(
                    world
                        .get::<Owns>(above)
                        .into_iter()
                        .flat_map(|own| own.iter()),
                ),
            );
        }
        // A bone comes with its model, and any world binds its own entity to it.
        let is_member = |&other: &Entity| {
            own.slot(other)
                .is_some_and(|slot| other == entity || !slot.host.is_bone)
        };
        let entities = Vec::from_iter(entities.into_iter().filter(is_member));
        if entities.first() != Some(&entity) {
            return Err(Error::NoSuchNode(NodeId::DANGLING));
        }
        let nodes = Vec::from_iter(entities.iter().filter_map(|&entity| own.node(entity)));
        let mut parts = Parts::default();
        Components::encode(world, &entities, &mut parts)?;
        let rest = |node| own.resting.get(node).map(|rest| rest.is_in_place());
        parts.put("rests", &Vec::from_iter(nodes.iter().map(rest)))?;
        let mut own = world.resource_mut::<Self>();
        let extract = own.as_if_awake(&nodes, |own| own.scene.extract_all(&nodes))?;
        Extract::new(&own.scene, &own.roster, extract, &nodes, parts)
    }

    /// Spawns copies that go on as the originals did, and returns that of each of [`Extract::entities`].
    ///
    /// # Errors
    ///
    /// As [`Scene::insert`], and [`Error::Rollback`] without the plugin. Nothing has been spawned.
    pub fn insert(
        world: &mut World,
        extract: &Extract,
        how: &Insert,
    ) -> Result<BTreeMap<Entity, Entity>, Error> {
        let (members, components, rests) = extract.open(|members: Vec<Member<Shown>>, parts| {
            let components = Components::decode(parts, members.len())?;
            Ok((
                members,
                components,
                parts.take::<Vec<Option<bool>>>("rests")?,
            ))
        })?;
        catch_up(world)?;
        let copies = world.resource_scope(|world, mut own: Mut<Self>| {
            let outside = extract.outside_map(how, |entity| own.track_living(world, entity))?;
            extract.insert_nodes(&mut own.scene, how, outside)
        })?;
        let spawn = |at| components.spawn(world, at);
        let entities = Vec::from_iter((0..members.len()).map(spawn));
        let cast = extract
            .entities()
            .iter()
            .copied()
            .zip(entities.iter().copied());
        let cast = BTreeMap::from_iter(cast);
        let listed = Vec::from_iter(entities.iter().copied().map(Some));
        components.put(world, &listed, &mut StandIns(&cast, |old| how.outside(old)));
        world.resource_scope(|world, mut own: Mut<Self>| {
            let mut placed = Vec::new();
            for (at, (mut member, &entity)) in members.into_iter().zip(&entities).enumerate() {
                let frame = member.host.frame;
                // A bone that was extracted without its model is an entity like any other.
                member.host.is_bone = false;
                let node =
                    own.enrol_copy(&copies, member, entity, rests.get(at).copied().flatten());
                placed.push((entity, node, frame.and_then(|frame| copies.of(frame))));
            }
            for (entity, node, frame) in placed {
                own.show_copy(world, entity, node, frame);
            }
        });
        // Transforms and links are written from the scene, and then the components are read over it.
        write::write(world).map_err(failure)?;
        let originals = Vec::from_iter(
            entities
                .iter()
                .map(|&entity| Original::of(world, entity, |_| true)),
        );
        arrivals::expect(world, originals);
        catch_up(world)?;
        Ok(cast)
    }

    /// Gives a copy's entity its `ChildOf`, its `Transform`, and the points that have moved along.
    fn show_copy(
        &mut self,
        world: &mut World,
        entity: Entity,
        node: NodeId,
        frame: Option<NodeId>,
    ) {
        let Some(slot) = self.roster.get(node) else {
            return;
        };
        let frame = if slot.host.attached {
            frame
        } else {
            slot.host.frame
        };
        let (seen, parent) = (slot.host.seen, frame.and_then(|frame| self.entity(frame)));
        self.stand_in_frame(node, frame);
        if let Ok(mut own) = world.get_entity_mut(entity) {
            if let Some(parent) = parent {
                own.insert(ChildOf(parent));
            }
            if self.scene.local(node).is_some() {
                own.insert(seen);
            }
        }
        if let Some(model) = self.scene.model(node) {
            Model::adopt(world, entity, model);
        }
        move_along(world, entity, &self.scene, node);
    }
}

fn amend<T: Component<Mutability = Mutable>>(
    world: &mut World,
    entity: Entity,
    change: impl FnOnce(&mut T),
) {
    if let Some(mut own) = world.get_mut::<T>(entity) {
        change(&mut own);
    }
}

towline_host::move_along! { amend }
