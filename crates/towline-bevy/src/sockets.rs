//! Finding a model's bones among its `ChildOf` descendants, now, later and after a swap.

use std::collections::{BTreeMap, VecDeque};

use towline::Error;

use crate::fields::*;
use crate::links::above;
use crate::{AttachedTo, Model, inbox};

/// Marks a `ChildOf` child as a thing of its own: nothing below it is a socket of an entity above it.
///
/// An entity that is [`AttachedTo`] another needs no mark, and nor does a loaded model inside another.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_add = inbox::rider_changed, on_remove = inbox::rider_changed)]
pub struct Rider;

/// A socket of a model that shows no sign of having arrived is reported after this many seconds.
const PATIENCE: f64 = 10.0;

/// Each model and name that something refers to.
pub(crate) type Wanted = BTreeMap<(NodeId, String), Search>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Search {
    pub(crate) bone: Option<NodeId>,
    /// Those who asked, and whether each has been told that it is missing.
    askers: BTreeMap<NodeId, bool>,
    /// When it was first sought, or last there.
    since: f64,
}

impl Towline {
    /// Knows Bevy's models by the name of their component, so as not to depend on its asset crates.
    pub(crate) fn learn_model_roots(&mut self, world: &World) {
        if self.model_roots.is_none()
            && let Some(registry) = world.get_resource::<AppTypeRegistry>()
        {
            let registry = registry.read();
            let types = ["WorldAssetRoot", "DynamicWorldRoot"].into_iter();
            let types = types.filter_map(|name| registry.get_with_short_type_path(name));
            self.model_roots = Some(types.map(|kind| kind.type_id()).collect());
        }
    }

    pub(crate) fn is_model(&self, world: &World, entity: Entity) -> bool {
        let mut roots = self.model_roots.iter().flatten();
        world
            .get_entity(entity)
            .is_ok_and(|entity| roots.any(|&root| entity.contains_type_id(root)))
    }

    fn is_nested(&self, world: &World, entity: Entity) -> bool {
        let has_model = |entity| has::<Model>(world, entity);
        let mut above = above(world, entity);
        // A scene below a `Model` is the one that it poses.
        has::<Rider>(world, entity)
            || match has_model(entity) {
                true => above.any(|entity| has_model(entity) || self.is_model(world, entity)),
                false => {
                    self.is_model(world, entity) && above.any(|entity| self.is_model(world, entity))
                }
            }
    }

    /// Whether the entity is a root of Bevy's whose scene has yet to be spawned.
    fn is_loading(&self, world: &World, entity: Entity) -> bool {
        let mut children = world.get::<Children>(entity).into_iter().flatten();
        // A name tag may be there before the model's own nodes, which have children.
        self.is_model(world, entity) && !children.any(|&child| has::<Children>(world, child))
    }

    /// Whether the entity is a root of Bevy's whose scene has been spawned.
    pub(crate) fn has_scene(&self, world: &World, entity: Entity) -> bool {
        self.is_model(world, entity) && !self.is_loading(world, entity)
    }

    pub(crate) fn mark_if_nested(&mut self, world: &World, entity: Entity, node: NodeId) {
        let is_nested = self.is_nested(world, entity);
        if let Some(slot) = self.roster.get_mut(node)
            && std::mem::replace(&mut slot.host.is_nested, is_nested) != is_nested
        {
            self.mark_rider(node);
        }
    }

    /// Keeps the scene's search for sockets out of what this one leaves out.
    pub(crate) fn mark_rider(&mut self, node: NodeId) {
        if let Some(slot) = self.roster.get(node) {
            let is_apart = slot.host.attached || slot.host.is_nested;
            // A dead node needs no mark.
            _ = self.scene.set_rider(node, is_apart);
        }
    }

    /// The model's own `ChildOf` descendants, shallowest first.
    pub(crate) fn parts<'a>(
        &'a self,
        world: &'a World,
        model: Entity,
    ) -> impl Iterator<Item = Entity> {
        let mut queue = VecDeque::from([model]);
        let all = std::iter::from_fn(move || {
            let part = queue.pop_front()?;
            if part == model || !(has::<AttachedTo>(world, part) || self.is_nested(world, part)) {
                let children = world.get::<Children>(part).into_iter().flatten();
                queue.extend(children.filter(|&&child| child != model));
            }
            Some(part)
        });
        all.skip(1)
    }

    pub(crate) fn find_bone(&self, world: &World, model: Entity, name: &str) -> Option<Entity> {
        self.parts(world, model)
            .find(|&part| name_of(world, part) == Some(name))
    }

    /// Tracks `model`'s part of this name, now or when it appears, so that the scene finds it.
    pub(crate) fn want_socket(&mut self, world: &World, asker: NodeId, model: NodeId, name: &str) {
        let key = (model, name.to_owned());
        let mut search = self.sockets.remove(&key).unwrap_or_else(|| Search {
            bone: self.track_socket(world, model, name),
            askers: BTreeMap::new(),
            since: self.scene.time(),
        });
        if search.askers.len().is_power_of_two() {
            search.askers.retain(|&asker, _| self.scene.contains(asker));
        }
        search.askers.entry(asker).or_default();
        self.sockets.insert(key, search);
    }

    pub(crate) fn look_for_sockets(&mut self, world: &World) {
        let mut sockets = std::mem::take(&mut self.sockets);
        sockets.retain(|&(model, ref name), search| {
            if search.bone.is_some_and(|bone| self.scene.contains(bone)) {
                return self.scene.contains(model);
            }
            if search.bone.is_some() {
                search.since = self.scene.time();
                search.askers.values_mut().for_each(|told| *told = false);
            }
            search.askers.retain(|&asker, _| self.scene.contains(asker));
            search.bone = self.track_socket(world, model, name);
            if search.bone.is_none() && search.askers.values().any(|told| !told) {
                self.report_if_missing(world, model, name, search);
            }
            self.scene.contains(model) && !search.askers.is_empty()
        });
        self.sockets = sockets;
    }

    fn track_socket(&mut self, world: &World, model: NodeId, name: &str) -> Option<NodeId> {
        let root = self.entity(model)?;
        // The bones of a `Model` have their nodes from that, whether or not Bevy has spawned them.
        if has::<Model>(world, root) {
            let index = self.scene.model(model)?.bone_index(name);
            if let Some(index) = index.filter(|_| self.has_model(model)) {
                let bone = self.scene.expand_bone(model, index).ok();
                self.bind_new_nodes(world);
                return bone;
            }
        }
        let bone = self.find_bone(world, root, name)?;
        let node = self.track(world, bone);
        let outcome = self.scene.set_name(node, name);
        self.settle(bone, outcome);
        Some(node)
    }

    fn report_if_missing(&mut self, world: &World, model: NodeId, name: &str, search: &mut Search) {
        let (Some(root), None) = (self.entity(model), self.scene.find_socket(model, name)) else {
            return;
        };
        let parts = || self.parts(world, root);
        let bones = self
            .scene
            .model(model)
            .into_iter()
            .flat_map(towline::Model::bones);
        let bones = bones.filter_map(|bone| bone.name());
        let names = Vec::from_iter(bones.chain(parts().filter_map(|part| name_of(world, part))));
        let has_arrived = !names.is_empty()
            && !parts()
                .chain([root])
                .any(|part| self.is_loading(world, part))
            && (self.has_model(model) || !has::<Model>(world, root));
        if !has_arrived && self.scene.time() < search.since + PATIENCE {
            return;
        }
        let error = Error::unknown_socket(model, name, names);
        for (&asker, told) in &mut search.askers {
            if !std::mem::replace(told, true)
                && let Some(event) =
                    self.roster
                        .socket_missing(&self.scene, asker, model, error.clone())
            {
                self.send(event);
            }
        }
    }

    /// Sends `Attached` for those who have found their socket.
    pub(crate) fn report_bound(&mut self) {
        for report in self.roster.take_bound(&self.scene) {
            self.note_jump(report.entity);
            self.send(report);
        }
    }
}

pub(crate) fn name_of(world: &World, entity: Entity) -> Option<&str> {
    world.get(entity).map(Name::as_str)
}
