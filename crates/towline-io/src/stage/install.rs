//! Puts components on a node. Loading, `spawn` and `set` all come through here.

use towline::{Car, Gate, NodeId, Pose, Scene};

use super::Director;
use super::drivers::{self, GATE_TAG, LEADER_TAG, OBSTACLE_TAG};
use crate::format::Record;
use crate::text::quoted;

/// Components on their way to one entity.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    /// The entity's place in the cast.
    pub(super) member: usize,
    pub(super) node: NodeId,
    /// The fields that change.
    pub(super) patch: &'a Record,
    /// Every field, with the patch merged in.
    pub(super) merged: &'a Record,
}

impl<'a> Change<'a> {
    /// A new entity has nothing to merge with, so its patch is all there is.
    fn is_new_entity(&self) -> bool {
        std::ptr::eq(self.patch, self.merged)
    }

    /// `None` if the component stays as it is, and `Some(None)` if it is removed.
    pub(super) fn touched(&self, component: &str) -> Option<Option<&'a Record>> {
        self.patch
            .names(component)
            .then(|| self.merged.record(component))
    }
}

impl Director {
    /// Words a refusal of the library as one of a component.
    pub(super) fn blame<T>(
        &self,
        component: &str,
        outcome: Result<T, towline::Error>,
    ) -> Result<T, String> {
        outcome.map_err(|error| format!("{component}: {}", self.cast.describe(&error)))
    }

    pub(super) fn install_labels(&self, scene: &mut Scene, member: usize) -> Result<(), String> {
        let member = &self.cast.members[member];
        self.blame("its name", scene.set_name(member.node, &*member.name))?;
        for tag in member.header.texts("tags") {
            self.blame("tags", scene.add_tag(member.node, tag))?;
        }
        Ok(())
    }

    pub(super) fn install_pose(&self, scene: &mut Scene, change: Change) -> Result<(), String> {
        let node = change.node;
        let Some(patch) = change.patch.record("Transform") else {
            let is_removed = change.patch.names("Transform");
            return if is_removed {
                self.blame("Transform", scene.remove_pose(node))
            } else {
                Ok(())
            };
        };
        let Some(current) = scene.local(node) else {
            return self.blame(
                "Transform",
                scene.set_local(node, drivers::pose(patch, Pose::IDENTITY)?),
            );
        };
        // One channel at a time, so that moving a sheared node leaves its shear.
        let pose = drivers::pose(patch, current)?;
        if pose.position != current.position {
            self.blame("Transform", scene.set_position(node, pose.position))?;
        }
        if pose.rotation != current.rotation {
            self.blame("Transform", scene.set_rotation(node, pose.rotation))?;
        }
        if pose.scale != current.scale {
            self.blame("Transform", scene.set_scale(node, pose.scale))?;
        }
        Ok(())
    }

    /// Everything that needs the poses and links to be in place. No path is activated.
    pub(super) fn install_drivers(
        &mut self,
        scene: &mut Scene,
        change: Change,
    ) -> Result<(), String> {
        let Change { node, patch, .. } = change;
        if patch.names("Velocity") {
            let velocity = patch
                .record("Velocity")
                .map(|patch| drivers::velocity(patch, scene.velocity(node)));
            self.blame("Velocity", scene.set_velocity(node, velocity))?;
        }
        if let Some(surface) = change.touched("Surface") {
            self.blame(
                "Surface",
                scene.set_surface(node, surface.map(drivers::surface)),
            )?;
        }
        if let Some(follow) = change.touched("Follow") {
            let follow = follow.map(|follow| drivers::follow(follow, &self.cast));
            self.blame("Follow", scene.set_follow(node, follow))?;
        }
        self.install_convoy(scene, change)?;
        self.install_landmarks(scene, change)?;
        self.install_paths(scene, change)?;
        self.install_handlers(scene, change)
    }

    fn install_convoy(&mut self, scene: &mut Scene, change: Change) -> Result<(), String> {
        let node = change.node;
        if let Some(head) = self.if_tagged(
            scene,
            change,
            "FreighterHead",
            LEADER_TAG,
            "its cars stay still",
        ) {
            self.blame(
                "FreighterHead",
                scene.set_leader(node, head.map(drivers::trail)),
            )?;
            let helm = head.zip(change.patch.record("FreighterHead"));
            let helm = helm.map(|(head, patch)| drivers::helm(head, patch, scene.helm(node)));
            self.blame("FreighterHead", scene.set_helm(node, helm))?;
        }
        if let Some(car) = change.touched("FreighterCar") {
            let car = car.map(|car| {
                Car::new(
                    self.cast.node(car.text("headEntityId")),
                    car.number("index") as u32,
                )
            });
            self.blame("FreighterCar", scene.set_car(node, car))?;
        }
        Ok(())
    }

    fn install_landmarks(&mut self, scene: &mut Scene, change: Change) -> Result<(), String> {
        let node = change.node;
        if let Some(gate) =
            self.if_tagged(scene, change, "Waypoint", GATE_TAG, "no helm steers for it")
        {
            let gate =
                gate.map(|gate| Gate::new(gate.number("index") as u32, gate.number("radius")));
            self.blame("Waypoint", scene.set_gate(node, gate))?;
        }
        let is_resized = change.is_new_entity()
            || change.patch.names("Collider")
            || change.patch.names("Renderable");
        if is_resized && scene.has_tag(node, OBSTACLE_TAG) {
            let obstacle = drivers::obstacle(change.merged);
            if obstacle.is_none() {
                let complaint = "is tagged \"asteroid\" but has no size, so no helm avoids it";
                self.warn_of(change.member, complaint);
            }
            self.blame("Collider", scene.set_obstacle(node, obstacle))?;
        }
        Ok(())
    }

    /// Like [`Change::touched`], for a component that acts only with its tag.
    fn if_tagged<'a>(
        &mut self,
        scene: &Scene,
        change: Change<'a>,
        component: &str,
        tag: &str,
        result: &str,
    ) -> Option<Option<&'a Record>> {
        let touched = change.touched(component)?;
        if scene.has_tag(change.node, tag) {
            return Some(touched);
        }
        if touched.is_some() {
            self.warn_of(
                change.member,
                &format!("has a {component} but not the tag \"{tag}\", so {result}"),
            );
        }
        None
    }

    pub(super) fn warn_of(&mut self, member: usize, complaint: &str) {
        let name = quoted(&self.cast.members[member].name);
        self.warn(format_args!("entity {name} {complaint}"));
    }

    fn install_paths(&self, scene: &mut Scene, change: Change) -> Result<(), String> {
        let Change {
            member,
            node,
            patch,
            merged,
        } = change;
        if patch.names("Paths") && patch.get("Paths").is_none() {
            for (name, _) in self.cast.members[member].components.named("Paths") {
                self.blame("Paths", scene.set_path(node, name, None))?;
            }
        }
        let patches = patch.named("Paths");
        if patches.is_empty() {
            return Ok(());
        }
        // Switching a path on or off does not define it anew.
        let redefines =
            |(_, patch): &&(_, Record)| patch.known_names().any(|field| field != "active");
        let changed: std::collections::HashSet<_> = patches
            .iter()
            .filter(redefines)
            .map(|(name, _)| name)
            .collect();
        for (name, path) in merged
            .named("Paths")
            .iter()
            .filter(|(name, _)| changed.contains(name))
        {
            let outcome = scene.set_path(node, name, drivers::path(path, &self.cast));
            self.blame(&format!("Paths.{name}"), outcome)?;
        }
        Ok(())
    }
}
