//! `spawn` and `set`. Each checks all that could refuse it before it changes anything.

use towline::{Command, Keep, NodeId, Pose, Scene, Tree};

use crate::format::{COMPONENTS, Record};
use crate::limits;
use crate::stage::cast::LIVE_COMPONENTS;
use crate::stage::drivers::OBSTACLE_TAG;
use crate::stage::install::Change;
use crate::stage::{Director, drivers};
use crate::text::quoted;

impl Director {
    pub(super) fn spawn(
        &mut self,
        scene: &mut Scene,
        member: usize,
        fields: &Record,
    ) -> Result<(), String> {
        let old = &self.cast.members[member];
        if old.is_alive(scene) {
            return Err(format!("{} is already alive", quoted(&old.name)));
        }
        let mut header = fields.clone();
        let components = header
            .take_record("components")
            .unwrap_or(Record::empty(&COMPONENTS));
        let mut change = Change {
            member,
            node: old.node,
            patch: &components,
            merged: &components,
        };
        self.check(
            scene,
            change,
            header.texts("tags").any(|tag| tag == OBSTACLE_TAG),
        )?;

        if !scene.contains(change.node) {
            self.cast.retire(&[change.node]);
            change.node = self.blame("spawn", scene.spawn_empty())?;
            self.cast.claim(member, &[change.node]);
        }
        let entry = &mut self.cast.members[member];
        (entry.node, entry.is_born, entry.header) = (change.node, true, header);
        entry.components = Record::empty(&COMPONENTS);
        self.install_labels(scene, member)?;
        self.install_pose(scene, change)?;
        self.install_model(scene, change)?;
        // Like the links of the file's own entities, this one raises no event. The node has no
        // handlers yet, so none is triggered.
        self.collect(scene, None);
        self.install_parent(scene, change)?;
        scene.take_events().for_each(drop);
        self.finish(scene, change)
    }

    pub(super) fn set(
        &mut self,
        scene: &mut Scene,
        member: usize,
        fields: &Record,
    ) -> Result<(), String> {
        let entry = &self.cast.members[member];
        if !entry.is_alive(scene) {
            return Err(format!("{} has been despawned", quoted(&entry.name)));
        }
        let Some(patch) = fields.record("components") else {
            return Ok(());
        };
        let mut merged = entry.components.clone();
        merged.merge(patch);
        let change = Change {
            member,
            node: entry.node,
            patch,
            merged: &merged,
        };
        self.check(scene, change, scene.has_tag(change.node, OBSTACLE_TAG))?;

        self.install_pose(scene, change)?;
        self.install_model(scene, change)?;
        self.install_parent(scene, change)?;
        self.finish(scene, change)
    }

    fn install_parent(&self, scene: &mut Scene, change: Change) -> Result<(), String> {
        if let Some(link) = change.touched("Parent") {
            let node = change.node;
            let outcome = match link.map(|link| {
                (
                    self.parent_named(scene, node, link),
                    link.given_text("socket"),
                )
            }) {
                Some((Some(parent), Some(socket))) => {
                    scene.attach_to_socket(node, parent, socket, Keep::Local)
                }
                Some((Some(parent), None)) => scene.attach(node, parent, Keep::Local),
                _ => scene.detach(node, Keep::Local),
            };
            self.blame("Parent", outcome)?;
        }
        Ok(())
    }

    /// The entity that a `Parent` names, or failing that the node's present one.
    fn parent_named(&self, scene: &Scene, node: NodeId, link: &Record) -> Option<NodeId> {
        match link.given_text("entity") {
            Some(name) => Some(self.cast.node(name)),
            None => Some(self.cast.holder(scene.parent(node)?)?.node),
        }
    }

    fn finish(&mut self, scene: &mut Scene, change: Change) -> Result<(), String> {
        let node = change.node;
        if let Some(link) = change.touched("Owner") {
            let owner = link.map(|link| self.cast.node(link.text("entity")));
            self.blame("Owner", scene.set_owner(node, owner))?;
        }
        self.install_drivers(scene, change)?;
        let components = &mut self.cast.members[change.member].components;
        components.clone_from(change.merged);
        components.forget(&LIVE_COMPONENTS);
        for (name, path) in change.patch.named("Paths") {
            // The scene reports its own refusals, as events.
            if path.flag("active") {
                let _ = scene.apply(&Command::ActivatePath {
                    node,
                    path: name.to_string(),
                });
            } else if path.names("active") && scene.active_path(node) == Some(name) {
                let _ = scene.apply(&Command::DeactivatePath { node });
            }
        }
        Ok(())
    }

    fn check(&self, scene: &Scene, change: Change, is_obstacle: bool) -> Result<(), String> {
        let Change {
            node,
            patch,
            merged,
            ..
        } = change;
        for component in patch.known_names().filter(|&name| name != "Parent") {
            if let Some(field) = merged.record(component).and_then(Record::missing) {
                return Err(format!("{component} is new, so it needs \"{field}\""));
            }
        }
        for (name, path) in merged.named("Paths") {
            if let Some(field) = path.missing() {
                return Err(format!(
                    "the path {} is new, so it needs \"{field}\"",
                    quoted(name)
                ));
            }
        }
        if let Some(transform) = patch.record("Transform") {
            drivers::pose(transform, scene.local(node).unwrap_or(Pose::IDENTITY))?;
        }
        self.check_links(scene, change)?;
        self.check_shapes(change, is_obstacle)?;
        let new_nodes = 1 + self.check_model(change)?;
        if scene.len() + new_nodes > limits::NODES {
            return Err(format!(
                "the scene would have more than the limit of {} nodes",
                limits::NODES
            ));
        }
        Ok(())
    }

    /// Which sizes may be zero depends on the shape, so the library judges, on a spare node.
    fn check_shapes(&self, change: Change, is_obstacle: bool) -> Result<(), String> {
        let surface = change.touched("Surface").flatten().map(drivers::surface);
        let obstacle = drivers::obstacle(change.merged).filter(|_| is_obstacle);
        if surface.is_none() && obstacle.is_none() {
            return Ok(());
        }
        let mut trial = Scene::new();
        let node = self.blame("Surface", trial.spawn_empty())?;
        self.blame("Surface", trial.set_surface(node, surface))?;
        self.blame("Collider", trial.set_obstacle(node, obstacle))
    }

    fn check_links(&self, scene: &Scene, change: Change) -> Result<(), String> {
        let node = change.node;
        if let Some(link) = change.patch.record("Parent") {
            let parent = self
                .parent_named(scene, node, link)
                .ok_or("Parent is new, so it needs \"entity\"")?;
            let socket = link
                .given_text("socket")
                .and_then(|socket| scene.find_socket(parent, socket));
            self.check_link(
                scene,
                "Parent",
                node,
                socket.unwrap_or(parent),
                scene.spatial(),
            )?;
        }
        if let Some(link) = change.patch.record("Owner") {
            self.check_link(
                scene,
                "Owner",
                node,
                self.cast.node(link.text("entity")),
                scene.ownership(),
            )?;
        }
        Ok(())
    }

    fn check_link(
        &self,
        scene: &Scene,
        component: &str,
        node: NodeId,
        to: NodeId,
        tree: Tree,
    ) -> Result<(), String> {
        let above = || std::iter::once(to).chain(tree.ancestors(to));
        // A leaf needs no walk, so a timeline builds a deep chain in linear time.
        if to == node || (tree.child_count(node) > 0 && above().any(|above| above == node)) {
            let members = std::iter::once(node)
                .chain(above().take_while(|&above| above != node))
                .collect();
            return self.blame(component, Err(towline::Error::Cycle { members }));
        }
        if !scene.contains(to) {
            return Err(format!(
                "{component}: {} has been despawned",
                self.cast.label(to)
            ));
        }
        Ok(())
    }
}
