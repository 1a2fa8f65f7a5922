//! `spawn` and `set`. Each checks all that could refuse it before it changes anything.

use towline::Scene;

use crate::components::{COMPONENTS, Change, Phase, is_live, model, paths};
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
        let components = header.take_components();
        self.models.prepare(&components)?;
        let mut change = Change::new(member, old.node, &components, &components);
        change.new_tags = Some(&header);
        self.check_components(scene, change)?;
        let mut change = Change::new(member, old.node, &components, &components);
        if !scene.contains(change.node) {
            self.roster.retire(&[change.node]);
            change.node = self.blame("spawn", scene.spawn_empty())?;
            self.roster.claim(member, &[change.node]);
        }
        self.churn += 1;
        let entry = &mut self.roster.members[member];
        (entry.node, entry.is_spawned, entry.header) = (change.node, true, header);
        (entry.components, entry.is_starting) = (Record::empty(&COMPONENTS), false);
        self.install_labels(scene, member)?;
        self.install(Phase::Pose, scene, change)?;
        self.install(Phase::Model, scene, change)?;
        // Like the links of the file's own entities, this one raises no event. The node has no
        // handlers yet, so none is triggered.
        self.collect(scene, None);
        self.install(Phase::Parent, scene, change)?;
        scene.take_events().for_each(drop);
        self.record_if_needed(scene, member);
        self.finish(scene, change)?;
        self.remember(member, components);
        Ok(())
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
        let rig = fields.given_number("rig");
        let for_one_rig = rig.map(|index| patch.for_item(index as usize, &entry.components));
        let for_one_rig = for_one_rig.transpose()?;
        let patch = for_one_rig.as_ref().unwrap_or(patch);
        let mut merged = entry.components.clone();
        merged.merge(patch);
        if patch.names("Model") {
            self.models.prepare(&merged)?;
        }
        let change = Change::new(member, entry.node, patch, &merged);
        self.check_components(scene, change)?;

        self.install(Phase::Pose, scene, change)?;
        self.install(Phase::Model, scene, change)?;
        self.install(Phase::Parent, scene, change)?;
        self.finish(scene, change)?;
        self.remember(member, merged);
        Ok(())
    }

    fn remember(&mut self, member: usize, mut components: Record) {
        components.forget(is_live);
        self.roster.members[member].components = components;
    }

    fn finish(&mut self, scene: &mut Scene, change: Change) -> Result<(), String> {
        self.install(Phase::Owner, scene, change)?;
        self.install(Phase::Rail, scene, change)?;
        model::start_springs(scene, change);
        self.install(Phase::Driver, scene, change)?;
        paths::switch_on_or_off(scene, change);
        Ok(())
    }
}
