//! Forgets the names and handlers that nothing can ask for any more.

use towline::Command;

use super::Stage;

/// A sweep costs as much as the stage holds, so it waits for this much churn and an eighth of that.
const LEAST_CHURN: usize = 256;

impl Stage {
    pub(super) fn sweep_if_due(&mut self) {
        let Self {
            scene,
            director,
            timeline,
            ..
        } = self;
        let size =
            director.roster.members.len() + director.callbacks.handlers.len() + timeline.len();
        if director.churn < LEAST_CHURN + size / 8 {
            return;
        }
        director.collect(scene, None);
        director.churn = 0;
        let (roster, callbacks) = (&mut director.roster, &mut director.callbacks);
        let living = || {
            roster
                .members
                .iter()
                .filter(|member| member.is_alive(scene))
        };

        let commands = living().flat_map(|member| scene.handler_commands(member.node));
        callbacks.keep(commands.filter_map(|command| match command {
            Command::Callback { tag, .. } => Some(*tag),
            _ => None,
        }));

        // A hidden node stays for as long as something waits for it.
        let is_awaited =
            |node| scene.spatial().child_count(node) + scene.ownership().child_count(node) > 0;
        let is_there = roster
            .members
            .iter()
            .map(|member| member.is_alive(scene) || is_awaited(member.node));
        let mut is_kept: Vec<_> = is_there.collect();
        let mut keep = |name: &str| {
            roster
                .find(name)
                .into_iter()
                .for_each(|place| is_kept[place] = true)
        };
        timeline.iter().for_each(|command| keep(&command.node));
        let records = living()
            .map(|member| &member.components)
            .chain(timeline.iter().map(|command| &command.fields))
            .chain(
                callbacks
                    .handlers
                    .iter()
                    .flatten()
                    .map(|handler| &**handler),
            );
        records.for_each(|record| record.visit_texts(true, &mut keep));

        roster.keep(&is_kept, scene);
    }
}
