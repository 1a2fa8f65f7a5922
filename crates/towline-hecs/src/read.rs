//! From the world into the scene.

use hecs::{Entity, World};
use towline::{NodeId, Scene};
use towline_host::{despawn_keeping_riders, link_in_rounds};

use crate::mirror::Tracked;
use crate::settings::{Kind, LINKS};
use crate::{DRIVERS, LocalPose, Parent, Towline, WorldPose};

impl Towline {
    pub(crate) fn read_all(&mut self, world: &mut World) {
        let some_are_gone = self.read_poses(world);
        self.read_kinds(world, LINKS, None);
        // After the links, so that what changed hands does not die with its old owner.
        for node in std::mem::take(&mut self.orphans) {
            if self.scene.owner(node).is_none() && self.scene.despawn(node).is_ok() {
                self.collect_events(world);
            }
        }
        if some_are_gone {
            let nodes = self.roster.records().map(|record| record.node);
            for node in Vec::from_iter(nodes.filter(|&node| self.is_gone(world, node))) {
                self.despawn_if_gone(world, node);
            }
        }
        self.read_kinds(world, DRIVERS, None);
    }

    /// Reads `roots` and all that they ride, without scanning the world.
    pub(crate) fn read_some(&mut self, world: &mut World, roots: &[Entity]) {
        let mut entities = roots.to_vec();
        let mut known = std::collections::BTreeSet::from_iter(roots.iter().copied());
        let mut gone = Vec::new();
        let mut next = 0;
        while let Some(&entity) = entities.get(next) {
            next += 1;
            let node = self.track(world, entity);
            self.read_pose(world, entity, node);
            // The parent by the component, and by the scene: they differ after an edit or for a socket.
            let named = world.get::<&Parent>(entity).ok().map(|parent| parent.0);
            let mut above = self.scene.spatial().ancestors(node);
            let held = above.find_map(|node| Some((node, self.roster.last_entity(node)?)));
            gone.extend(held.map(|(node, _)| node));
            let parents = named.into_iter().chain(held.map(|(_, entity)| entity));
            entities.extend(parents.filter(|&parent| known.insert(parent)));
        }
        self.read_kinds(world, LINKS, Some(&entities));
        let some_are_gone = gone.into_iter().any(|node| self.is_gone(world, node));
        if some_are_gone {
            return self.read_all(world);
        }
        self.read_kinds(world, DRIVERS, Some(&entities));
    }

    /// Reads those kinds of component on `some` entities, or on all.
    fn read_kinds(&mut self, world: &mut World, kinds: &[Kind], some: Option<&[Entity]>) {
        for kind in kinds {
            let mut entities = some.map_or_else(|| (kind.scan)(world), Vec::from);
            // The order of archetypes and rows is an accident, which a rollback does not restore.
            self.ranks.sort(&mut entities);
            let read = |&entity: &Entity| (kind.read)(self, world, entity);
            for (entity, error) in link_in_rounds(entities, read) {
                (kind.accept)(world, entity);
                if let Some(node) = self.node(world, entity) {
                    self.roster.relink(node);
                }
                self.refuse(world, entity, error);
            }
        }
    }

    /// Returns whether any node has lost its entity.
    fn read_poses(&mut self, world: &mut World) -> bool {
        let mut present = 0;
        let mut odd = Vec::new();
        type Posed<'a> = (Entity, &'a mut Tracked, &'a mut LocalPose);
        for (entity, tracked, local) in world.query_mut::<Posed>().with::<&WorldPose>() {
            if !self.is_current(entity, tracked) {
                odd.push(entity);
                continue;
            }
            present += 1;
            self.read_local(tracked, local);
        }
        type Whole<'a> = (&'a LocalPose, &'a WorldPose);
        type Rest<'a> = (
            Entity,
            &'a Tracked,
            Option<&'a LocalPose>,
            Option<&'a WorldPose>,
        );
        for (entity, tracked, local, placed) in world.query_mut::<Rest>().without::<Whole>() {
            let is_current = self.is_current(entity, tracked);
            present += usize::from(is_current);
            if !is_current || local.is_some() || placed.is_some() {
                odd.push(entity);
            }
        }
        let some_are_gone = present != self.tracked;
        let newcomers = world.query_mut::<Entity>().with::<&LocalPose>();
        odd.extend(newcomers.without::<&Tracked>());
        // Nodes are then made in the order of spawning, as far as ids tell it.
        self.ranks.sort(&mut odd);
        for entity in odd {
            let node = self.track(world, entity);
            self.read_pose(world, entity, node);
        }
        some_are_gone
    }

    /// Reads one entity's pose, and gives or takes its `WorldPose` to match.
    pub(crate) fn read_pose(&mut self, world: &mut World, entity: Entity, node: NodeId) {
        type Poses<'a> = (
            &'a mut Tracked,
            Option<&'a mut LocalPose>,
            Option<&'a WorldPose>,
        );
        let Ok((tracked, local, placed)) = world.query_one_mut::<Poses>(entity) else {
            return;
        };
        match (local, placed.is_some()) {
            (Some(local), is_placed) => {
                self.read_local(tracked, local);
                if !is_placed && let Some(matrix) = self.scene.world_matrix(node) {
                    _ = world.insert_one(entity, WorldPose(matrix));
                }
            }
            (None, true) => {
                tracked.revision = self.revisions.next();
                _ = world.remove_one::<WorldPose>(entity);
                if let Err(error) = self.scene.remove_pose(node) {
                    self.refuse_node(entity, Some(node), error);
                }
            }
            (None, false) => {}
        }
    }

    #[inline]
    fn read_local(&mut self, tracked: &mut Tracked, local: &mut LocalPose) {
        if local.revision == tracked.revision {
            return;
        }
        tracked.revision = self.revisions.next();
        local.revision = tracked.revision;
        let Tracked { node, entity, .. } = *tracked;
        if let Err(error) = self.scene.set_local(node, local.pose) {
            local.pose = self.scene.local(node).unwrap_or(local.pose);
            self.refuse_node(entity, Some(node), error);
        }
    }

    fn is_gone(&self, world: &World, node: NodeId) -> bool {
        self.entity(node)
            .is_some_and(|entity| self.node(world, entity) != Some(node))
    }

    fn despawn_if_gone(&mut self, world: &mut World, node: NodeId) {
        if self.is_gone(world, node) {
            // The highest owner that is gone goes first, for the events' order.
            let owners = self.scene.ownership().ancestors(node);
            let top = owners.take_while(|&n| self.is_gone(world, n)).last();
            let lives = |node| {
                self.roster
                    .last_entity(node)
                    .is_none_or(|entity| world.contains(entity))
            };
            let survives = |scene: &Scene, model| {
                let mut upward = std::iter::once(model).chain(scene.ownership().ancestors(model));
                upward.all(lives)
            };
            _ = despawn_keeping_riders(&mut self.scene, top.unwrap_or(node), survives);
            self.collect_events(world);
        }
    }
}
