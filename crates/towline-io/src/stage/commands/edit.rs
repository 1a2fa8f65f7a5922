//! `spawn` and `set`. Each checks all that could refuse it before it changes anything.

use towline::{NodeId, Scene, Tree};

use crate::components::{COMPONENTS, Change, Phase, is_live, paths};
use crate::format::Record;
use crate::stage::Director;
use crate::text::quoted;

impl Director {
    pub(super) fn spawn(
        &mut self,
        scene: &mut Scene,
        member: usize,
        fields: &Record,
    ) -> Result<(), String> {
        let old = &self.roster.members[member];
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
            new_tags: None,
        };
        self.check_components(
            scene,
            Change {
                new_tags: Some(&header),
                ..change
            },
        )?;
        if !scene.contains(change.node) {
            self.roster.retire(&[change.node]);
            change.node = self.blame("spawn", scene.spawn_empty())?;
            self.roster.claim(member, &[change.node]);
        }
        self.churn += 1;
        let entry = &mut self.roster.members[member];
        (entry.node, entry.is_spawned, entry.header) = (change.node, true, header);
        entry.components = Record::empty(&COMPONENTS);
        self.install_labels(scene, member)?;
        self.install(Phase::Pose, scene, change)?;
        self.install(Phase::Model, scene, change)?;
        // Like the links of the file's own entities, this one raises no event. The node has no
        // handlers yet, so none is triggered.
        self.collect(scene, None);
        self.install(Phase::Parent, scene, change)?;
        scene.take_events().for_each(drop);
        self.record_if_needed(scene, member);
        self.finish(scene, change)
    }

    pub(super) fn set(
        &mut self,
        scene: &mut Scene,
        member: usize,
        fields: &Record,
    ) -> Result<(), String> {
        let entry = &self.roster.members[member];
        if !entry.is_alive(scene) {
            return Err(format!("{} has been despawned", quoted(&entry.name)));
        }
        let Some(patch) = fields.record("components") else {
            return Ok(());
        };
        let for_one_rig = fields
            .given_number("rig")
            .map(|index| patch.for_item(index as usize, &entry.components));
        let for_one_rig = for_one_rig.transpose()?;
        let patch = for_one_rig.as_ref().unwrap_or(patch);
        let mut merged = entry.components.clone();
        merged.merge(patch);
        let change = Change {
            member,
            node: entry.node,
            patch,
            merged: &merged,
            new_tags: None,
        };
        self.check_components(scene, change)?;

        self.install(Phase::Pose, scene, change)?;
        self.install(Phase::Model, scene, change)?;
        self.install(Phase::Parent, scene, change)?;
        self.finish(scene, change)
    }

    fn finish(&mut self, scene: &mut Scene, change: Change) -> Result<(), String> {
        self.install(Phase::Owner, scene, change)?;
        self.install(Phase::Rail, scene, change)?;
        self.install(Phase::Driver, scene, change)?;
        let components = &mut self.roster.members[change.member].components;
        components.clone_from(change.merged);
        components.forget(is_live);
        paths::switch_on_or_off(scene, change);
        Ok(())
    }

    pub(crate) fn check_link(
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
                self.roster.label(to)
            ));
        }
        Ok(())
    }
}
