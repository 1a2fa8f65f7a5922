//! A file's entities on their way into the scene.
//!
//! Each gets its node as soon as it is read. Only what needs the rest of the file is kept for later,
//! so a large hierarchy is never held twice.

use towline::{NodeId, Pose, Scene};

use super::Director;
use super::roster::{Member, Roster};
use crate::components::{Change, is_live, transform};
use crate::error::Fault;
use crate::format::{EntityText, Record};
use crate::names::Names;
use crate::text::quoted;

const LINKS: [&str; 2] = ["Parent", "Owner"];

/// An entity, with its pose and its plain links taken out of its components.
pub(super) struct ReadEntity {
    entity: EntityText,
    pose: Option<Result<Pose, String>>,
    /// For each of `LINKS`, the place of the other end.
    links: [Option<u32>; 2],
}

impl ReadEntity {
    pub(super) fn new(mut entity: EntityText, names: &Names) -> Self {
        let components = &mut entity.components;
        let record = components.record("Transform");
        let pose = record.map(|record| transform::pose(record, Pose::IDENTITY));
        if record.is_some_and(|record| !record.has_foreign()) {
            components.discard("Transform");
        }
        let links = LINKS.map(|component| {
            let link = components.record(component)?;
            let is_plain = !link.has_foreign() && link.known_names().count() == 1;
            let other = names.find(link.text("entity")).filter(|_| is_plain)?;
            components.discard(component);
            Some(other as u32)
        });
        Self {
            entity,
            pose,
            links,
        }
    }
}

#[derive(Default)]
pub(super) struct Spawner {
    /// Where each member stands in the file.
    offsets: Vec<usize>,
    /// For each of `LINKS`, the places of the two ends of those that say no more than that.
    plain_links: [Vec<[u32; 2]>; 2],
    /// The members that have more than a pose and plain links, in order, with those components.
    pending: Vec<(usize, Record)>,
    /// Why an entity got no node. It waits, because any fault in the text comes first.
    pub(super) refusal: Option<Fault>,
}

impl Spawner {
    /// Spawns the entity. `None` if it, or one before it, is refused.
    pub(super) fn spawn(&mut self, scene: &mut Scene, read: ReadEntity) -> Option<Member> {
        let entity = read.entity;
        if self.refusal.is_some() {
            return None;
        }
        let node = spawn(scene, &entity.name, read.pose).map_err(|cause| {
            let message = format!("entity {}, {cause}", quoted(&entity.name));
            self.refusal = Some(Fault::new(entity.offset, message));
        });
        let (node, place) = (node.ok()?, self.offsets.len());
        self.offsets.push(entity.offset);
        for (other, links) in read.links.into_iter().zip(&mut self.plain_links) {
            links.extend(other.map(|other| [place as u32, other]));
        }
        if !entity.components.is_empty() || !entity.header.is_empty() {
            self.pending.push((place, entity.components));
        }
        Some(Member {
            header: entity.header,
            ..Member::new(entity.name, node, true)
        })
    }

    pub(super) fn components(&self) -> impl Iterator<Item = &Record> {
        self.pending.iter().map(|(_, components)| components)
    }

    /// `None` for a member that is not in the file.
    pub(super) fn components_of(&self, member: usize) -> Option<&Record> {
        static NONE: Record = Record::empty(&crate::components::COMPONENTS);
        match self.pending.binary_search_by_key(&member, |row| row.0) {
            Ok(found) => Some(&self.pending[found].1),
            Err(_) => (member < self.offsets.len()).then_some(&NONE),
        }
    }

    /// Runs one pass over the entities that need more, and names the entity if it fails.
    pub(super) fn each(
        &self,
        director: &mut Director,
        mut pass: impl FnMut(&mut Director, Change) -> Result<(), String>,
    ) -> Result<(), Fault> {
        for &(member, ref components) in &self.pending {
            let node = director.roster.members[member].node;
            let change = Change::new(member, node, components, components);
            pass(director, change).map_err(|cause| {
                let name = quoted(&director.roster.members[member].name);
                Fault::new(self.offsets[member], format_args!("entity {name}, {cause}"))
            })?;
        }
        Ok(())
    }

    /// Makes all links but those to sockets. In bulk, so that a deep chain is checked for cycles once.
    pub(super) fn link(&mut self, roster: &Roster, scene: &mut Scene) -> Result<(), Fault> {
        let [parents, owners] = std::mem::take(&mut self.plain_links);
        let outcome = scene.set_parents(&self.links(roster, "Parent", parents));
        outcome.map_err(|error| self.link_fault(roster, "Parent", &error))?;
        let outcome = scene.set_owners(&self.links(roster, "Owner", owners));
        outcome.map_err(|error| self.link_fault(roster, "Owner", &error))
    }

    /// In file order.
    fn links(
        &self,
        roster: &Roster,
        component: &str,
        plain: Vec<[u32; 2]>,
    ) -> Vec<(NodeId, NodeId)> {
        let node = |member: usize| roster.members[member].node;
        let others = self.pending.iter().filter_map(|(member, components)| {
            let link = components.record(component)?;
            let has_socket = component == "Parent" && link.get("socket").is_some();
            (!has_socket).then(|| (node(*member), roster.node(link.text("entity"))))
        });
        let plain = plain
            .into_iter()
            .map(|[from, to]| (node(from as usize), node(to as usize)));
        let mut links: Vec<_> = plain.chain(others).collect();
        links.sort_unstable_by_key(|(from, _)| from.index());
        links
    }

    /// Points at the first member of a cycle.
    fn link_fault(&self, roster: &Roster, component: &str, error: &towline::Error) -> Fault {
        let offset = match error {
            towline::Error::Cycle { members } => members
                .first()
                .and_then(|&node| self.offsets.get(roster.place_of(node)?)),
            _ => None,
        };
        let message = format!("{component}: {}", roster.describe(error));
        Fault::new(offset.copied().unwrap_or(0), message)
    }

    /// Leaves with each member what a later `set` merges with.
    pub(super) fn settle(self, roster: &mut Roster) {
        for (member, mut components) in self.pending {
            components.forget(is_live);
            roster.members[member].components = components;
        }
    }
}

fn spawn(
    scene: &mut Scene,
    name: &str,
    pose: Option<Result<Pose, String>>,
) -> Result<NodeId, String> {
    let (part, node) = match pose {
        Some(pose) => ("Transform", scene.spawn(pose?)),
        None => ("its node", scene.spawn_empty()),
    };
    let node = node.map_err(|error| format!("{part}: {error}"))?;
    let named = scene.set_name(node, name).map(|()| node);
    named.map_err(|error| format!("its name: {error}"))
}
