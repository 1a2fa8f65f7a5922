//! Packing the state behind some entities, and unpacking it for their copies.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::entity::{EntityHashSet, EntityIndexSet};
use bevy_math::DAffine3;
use bevy_transform::components::Transform;
use towline::{Error, Pose, Scene};
use towline_host::{Copies, Member, Parts};

use super::{Original, stowage_inserted};
use crate::convert::to_pose;
use crate::fields::*;
use crate::rollback::catch_up;
use crate::slots::{Shown, Slot};
use crate::{Extract, Insert};

/// The state behind the components of some entities, which [`Towline::stow`] adds to one of them.
///
/// It is there to be saved with them, and the plugin takes it off when it next runs.
#[derive(Component, Clone, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Serialize, Deserialize)]
#[component(immutable, map_entities, on_insert = stowage_inserted)]
pub struct Stowage {
    pub(super) extract: Extract,
    /// One for each of the extract's entities. Of a resting one it says whether that has stayed in place.
    pub(super) originals: Vec<(Original, Option<bool>)>,
    /// The world pose of the first, and the one that its `Transform` stood for, if that places it.
    pub(super) first: Option<[Pose; 2]>,
}

impl MapEntities for Stowage {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.extract
            .map_entities(|entity| mapper.get_mapped(entity));
        for (
            Original {
                entity, started, ..
            },
            _,
        ) in &mut self.originals
        {
            *entity = mapper.get_mapped(*entity);
            started.map_entities(mapper);
        }
    }
}

/// The world pose that a `Transform` stands for in a frame.
fn stands_for(frame: DAffine3, transform: &Transform) -> Pose {
    Pose::fit(frame * to_pose(transform).to_affine()).pose()
}

fn put_under(scene: &mut Scene, links: &[(NodeId, NodeId)]) -> Outcome {
    (links.iter()).try_for_each(|&(root, parent)| scene.house(root, parent))
}

/// # Saved worlds
impl Towline {
    /// Lets entities that you are about to save with Bevy's `DynamicWorld` go on in mid-motion when
    /// they are loaded. It takes in your edits and commands, and gives one of them a [`Stowage`].
    ///
    /// Loaded entities wait until the models that they play have loaded.
    ///
    /// # Errors
    ///
    /// [`Error::Rollback`] without the plugin.
    pub fn stow(
        world: &mut World,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<(), Error> {
        catch_up(world)?;
        let entities = EntityIndexSet::from_iter(entities).into_iter();
        let originals = entities
            .map(|entity| Original::of(world, entity, |_| true))
            .collect();
        let own = world.resource_mut::<Self>().stowage(originals)?;
        if let Some(&holder) = own.extract.entities().first() {
            world.entity_mut(holder).insert(own);
        }
        Ok(())
    }

    /// The matrix of the frame of a `Transform`, which for a root is the origin.
    fn frame_matrix(&self, frame: Option<NodeId>) -> DAffine3 {
        let matrix = frame.and_then(|frame| self.scene.world_matrix(frame));
        matrix.unwrap_or(DAffine3::from_translation(self.zero.0))
    }

    /// Extracts those of the originals that have nodes.
    pub(super) fn stowage(&mut self, originals: Vec<Original>) -> Result<Stowage, Error> {
        let with_slot = |own: Original| Some((self.slot(own.entity)?.clone(), own));
        let mut members = Vec::from_iter(originals.into_iter().filter_map(with_slot));
        members.retain(|(slot, _)| self.scene.contains(slot.node));
        let all = BTreeSet::from_iter(members.iter().map(|(slot, _)| slot.node));
        let is_placed_by_transform = |slot: &Slot| {
            let is_top = slot.host.frame.is_none_or(|frame| !all.contains(&frame));
            is_top && !slot.host.attached && self.scene.local(slot.node).is_some()
        };
        members.sort_by_key(|(slot, _)| (slot.host.is_bone, !is_placed_by_transform(slot)));
        let first = members
            .first()
            .filter(|(slot, _)| is_placed_by_transform(slot));
        let first = first.and_then(|(slot, own)| {
            let shown = stands_for(self.frame_matrix(slot.host.frame), own.transform.as_ref()?);
            Some([self.scene.world_pose(slot.node)?, shown])
        });
        // A bone comes with its model or not at all.
        let chosen = members.iter().filter(|(slot, _)| !slot.host.is_bone);
        let chosen = Vec::from_iter(chosen.map(|(slot, _)| slot.node));
        let extract = self.as_if_awake(&chosen, |own| own.scene.extract_only(&chosen))?;
        members.retain(|(slot, _)| extract.nodes().binary_search(&slot.node).is_ok());
        let nodes = Vec::from_iter(members.iter().map(|(slot, _)| slot.node));
        let rest = |node| self.resting.get(&node).map(|rest| rest.is_in_place());
        Ok(Stowage {
            extract: Extract::new(&self.scene, &self.roster, extract, &nodes, Parts::default())?,
            originals: members
                .into_iter()
                .map(|(slot, own)| (own, rest(slot.node)))
                .collect(),
            first,
        })
    }

    /// Inserts the nodes where the entities now say, and returns the originals whose copies have got one.
    pub(super) fn unpack(
        &mut self,
        world: &World,
        own: Stowage,
        mut how: Insert,
    ) -> Result<Vec<Original>, Error> {
        let Stowage {
            extract,
            originals,
            first,
        } = own;
        let mut members: Vec<Member<Shown>> = extract.open(|members, _| Ok(members))?;
        let entities = extract.entities();
        if !entities
            .iter()
            .eq(originals.iter().map(|(own, _)| &own.entity))
        {
            return Err(Error::BadExtract("its entities do not match".into()));
        }
        entities
            .iter()
            .for_each(|&entity| self.untrack_predecessor(world, entity));
        let mut outside = extract.outside_map(&how, |entity| self.track_living(world, entity))?;
        // A free entity is in the frame of its `ChildOf` parent now, as all are in a world that Bevy has spawned.
        let (inside, mut housed) = (
            EntityHashSet::from_iter(entities.iter().copied()),
            Vec::new(),
        );
        let mut is_moved = false;
        for (at, member) in members.iter_mut().enumerate() {
            let (entity, (original, rest)) = (entities[at], &originals[at]);
            let parent = world.get(entity).map(ChildOf::parent);
            if member.host.attached
                || member.host.is_bone
                || parent.is_some_and(|parent| inside.contains(&parent))
            {
                continue;
            }
            let frame = parent.and_then(|parent| self.track_living(world, parent));
            let mut matrix = self.frame_matrix(frame);
            match (member.host.frame, frame) {
                (None, Some(frame)) => {
                    housed.push((member.node, frame));
                    matrix = DAffine3::IDENTITY;
                }
                (Some(old), _) => _ = outside.insert(old, frame.unwrap_or(NodeId::DANGLING)),
                (None, None) => {}
            }
            // One that rests starts again where it is woken, for the goals that it had.
            let first = first.filter(|_| at == 0 && (rest.is_none() || !housed.is_empty()));
            let Some(([exact, then], own)) = first.zip(world.get::<Transform>(entity)) else {
                continue;
            };
            let now = stands_for(matrix, own);
            if (now.position, now.rotation) != (then.position, then.rotation) && own.is_finite() {
                is_moved = true;
                how = how.position(exact.position + (now.position - then.position));
                if now.rotation != then.rotation {
                    how = how.rotation(now.rotation * then.rotation.conjugate() * exact.rotation);
                }
                if original.transform == Some(member.host.seen) {
                    member.host.seen = own.with_scale(member.host.seen.scale);
                }
            }
        }
        self.collect_events();
        let mut copies = extract.insert_nodes(&mut self.scene, &how, outside)?;
        if let Err(error) = self.house(&mut copies, &housed) {
            copies
                .nodes
                .values()
                .for_each(|&copy| _ = self.scene.despawn(copy));
            return Err(error);
        }

        let (mut arrived, mut unclaimed) = (Vec::new(), Vec::new());
        for (mut member, (mut original, rest)) in members.into_iter().zip(originals) {
            let entity = original.entity;
            if !has::<Tracked>(world, entity) || self.node(entity).is_some() {
                unclaimed.extend(copies.of(member.node).filter(|_| !member.host.is_bone));
                continue;
            }
            // Its `LocalTransform` places it.
            if let Some(&own) = world.get(entity).filter(|_| member.host.attached) {
                member.host.seen = own;
            }
            self.enrol_copy(&copies, member, entity, rest);
            // Their fixed points have moved along, and go back to where the components have them.
            if is_moved {
                original.started.forget_rigs();
            }
            arrived.push(original);
        }
        for node in unclaimed {
            for owned in Vec::from_iter(self.scene.ownership().children(node)) {
                if self.roster.get(owned).is_some() {
                    _ = self.scene.set_owner(owned, None);
                }
            }
            _ = self.scene.despawn(node);
        }
        self.collect_events();
        Ok(arrived)
    }

    /// Puts the copies of roots under parents. They keep their local poses, and their tracks and goals move along.
    fn house(&mut self, copies: &mut Copies, roots: &[(NodeId, NodeId)]) -> Outcome {
        let scene = &mut self.scene;
        let mut links = Vec::from_iter(
            roots
                .iter()
                .filter_map(|&(old, parent)| Some((copies.of(old)?, parent))),
        );
        let is_at_zero = |parent| {
            scene
                .world_matrix(parent)
                .is_none_or(|own| own == DAffine3::IDENTITY)
        };
        if links.iter().all(|link| is_at_zero(link.1)) {
            return put_under(scene, &links);
        }
        // Only an insert moves tracks, so they are copied once more, from under stand-ins at zero.
        let mut stand_ins = BTreeMap::new();
        for (_, parent) in &mut links {
            *parent = match stand_ins.entry(*parent) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(scene.spawn(Pose::IDENTITY)?),
            };
        }
        let interim = Vec::from_iter(copies.nodes.values().copied());
        let chosen = Vec::from_iter(
            links
                .iter()
                .map(|link| link.0)
                .chain(interim.iter().copied()),
        );
        let how = (stand_ins.iter()).fold(towline::Insert::same_scene(), |how, (&parent, &own)| {
            how.map(own, parent)
        });
        let again = put_under(scene, &links).and_then(|()| scene.extract_only(&chosen));
        let again = again.and_then(|extract| scene.insert(&extract, &how));
        for node in interim.into_iter().chain(stand_ins.into_values()) {
            _ = scene.despawn(node);
        }
        let again = again?;
        copies
            .nodes
            .values_mut()
            .for_each(|copy| *copy = again[copy]);
        Ok(())
    }

    /// Gives a copy's node its entity. `rest` tells of a resting original whether that had stayed in place.
    pub(crate) fn enrol_copy(
        &mut self,
        copies: &Copies,
        mut member: Member<Shown>,
        entity: Entity,
        rest: Option<bool>,
    ) -> NodeId {
        let parent = copies
            .of(member.node)
            .and_then(|node| self.scene.parent(node));
        let shown = &mut member.host;
        shown.attached &= parent.is_some();
        shown.frame = parent.filter(|_| !shown.attached);
        let node = self.roster.enrol_copy(&self.scene, copies, member, entity);
        self.set_node(entity, node);
        if let Some(is_in_place) = rest {
            self.rest(node, self.scene.input_pose(node).filter(|_| is_in_place));
        }
        node
    }
}
