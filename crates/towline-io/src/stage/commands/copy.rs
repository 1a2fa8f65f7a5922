//! `copy`. It checks all that could refuse it before it changes anything.

use towline::{Command, Handler, Insert, NodeId, Scene};

use crate::format::NewNames;
use crate::limits::NODES;
use crate::stage::{Director, Member};
use crate::text::quoted;

impl Director {
    pub(super) fn copy(
        &mut self,
        scene: &mut Scene,
        member: usize,
        suffix: &str,
    ) -> Result<(), String> {
        let Member { name, node, .. } = &self.roster.members[member];
        let extract = scene
            .extract(*node)
            .map_err(|_| format!("{} has been despawned", quoted(name)))?;
        if scene.len() + extract.nodes().len() > NODES {
            return Err(format!(
                "the scene would have more than the limit of {NODES} nodes"
            ));
        }
        let (mut originals, mut bones, mut how) = (Vec::new(), Vec::new(), Insert::same_scene());
        for &node in extract.nodes() {
            let Some(original) = self
                .roster
                .holder(node)
                .filter(|member| member.node == node)
            else {
                bones.extend(scene.name(node).map(String::from));
                continue;
            };
            let name = [&original.name, suffix].concat();
            if self
                .roster
                .member(&name)
                .is_some_and(|other| other.is_alive(scene))
            {
                let [suffix, name] = [suffix, &name].map(quoted);
                return Err(format!(
                    "the suffix {suffix} makes the name {name}, which is already alive"
                ));
            }
            how = how.rename(node, &name);
            originals.push((original.clone(), name));
        }
        let copies = scene
            .insert(&extract, &how)
            .map_err(|error| self.roster.describe(&error))?;
        let names = NewNames {
            suffix,
            entities: originals
                .iter()
                .map(|(original, _)| &*original.name)
                .collect(),
            bones: bones.iter().map(String::as_str).collect(),
        };
        // Replacing a hidden node drops the events that have gathered.
        let events = scene.take_events();
        for (original, name) in &originals {
            let node = copies[&original.node];
            let mut copy = Member {
                name: name.as_str().into(),
                node,
                ..original.clone()
            };
            copy.components.rename(&names, true);
            let place = self.roster.replace(copy, scene);
            self.roster.claim(place, scene.bones(node));
            self.record_if_needed(scene, place);
            self.rename_in_handlers(scene, node, &names);
        }
        self.churn += originals.len();
        self.log_events(scene, events, None);
        Ok(())
    }

    /// The scene has copied the handlers that it runs itself, but the stage's go by name.
    fn rename_in_handlers(&mut self, scene: &mut Scene, node: NodeId, names: &NewNames) {
        let rename = |handler: &Handler| {
            let record = match *handler.command() {
                Command::Callback { tag, .. } => self.callbacks.get(tag),
                _ => None,
            };
            record.into_iter().fold(handler.clone(), |handler, record| {
                let mut record = (*record).clone();
                record.rename(names, true);
                self.churn += 1;
                let tag = self.callbacks.tag(&record);
                handler.with_command(Command::Callback { node, tag })
            })
        };
        let handlers = scene.handlers(node).iter().map(rename).collect();
        // The node lives, and has taken these handlers before.
        _ = scene.set_handlers(node, handlers);
    }
}
