//! Forgets the names and handlers that nothing can ask for any more.

use towline::Command;

use super::{Member, Stage};

/// A sweep costs as much as the stage holds, so it waits for this much churn and an eighth of that.
const LEAST_CHURN: usize = 256;

impl Stage {
    pub(super) fn sweep_if_due(&mut self) {
        let (scene, director, timeline) = (&mut self.scene, &mut self.director, &self.timeline);
        let size =
            director.roster.members.len() + director.callbacks.handlers.len() + timeline.len();
        if director.churn < LEAST_CHURN + size / 8 {
            return;
        }
        director.collect(scene, None);
        director.churn = 0;
        let (roster, callbacks) = (&mut director.roster, &mut director.callbacks);

        let commands = roster
            .living(scene)
            .flat_map(|member| scene.handler_commands(member.node));
        callbacks.keep(commands.filter_map(|command| match command {
            Command::Callback { tag, .. } => Some(*tag),
            _ => None,
        }));

        // A hidden node stays for as long as something waits for it.
        let is_awaited =
            |node| scene.spatial().child_count(node) + scene.ownership().child_count(node) > 0;
        let is_there = |member: &Member| member.is_alive(scene) || is_awaited(member.node);
        let mut is_kept: Vec<_> = roster.members.iter().map(is_there).collect();
        let mut keep = |name: &str| {
            if let Some(place) = roster.find(name) {
                is_kept[place] = true;
            }
        };
        for command in timeline {
            keep(&command.node);
            command.fields.visit_texts(true, &mut keep);
        }
        for member in roster.living(scene) {
            member.components.visit_texts(true, &mut keep);
        }
        for handler in callbacks.handlers.iter().flatten() {
            handler.visit_texts(true, &mut keep);
        }

        roster.keep(&is_kept, scene);
    }
}
