//! Which node each entity name stands for.

use std::sync::Arc;

use hashbrown::HashMap;
use towline::{NodeId, Scene};

use crate::components::COMPONENTS;
use crate::format::{ENTITY, Record};
use crate::names::NameIndex;
use crate::text::quoted;

#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) name: Arc<str>,
    pub(crate) node: NodeId,
    /// Until a command spawns it, an entity is a hidden node without a pose, so that others can
    /// already link to it.
    pub(crate) is_spawned: bool,
    /// Whether some command carries on its motion, so that its nodes have to record.
    pub(crate) is_recorded: bool,
    /// In tick 0: whether its `active` path, if it has one, is still to be started.
    pub(crate) is_starting: bool,
    /// The tags, and any keys of other systems.
    pub(crate) header: Record,
    /// What a later `set` merges with.
    pub(crate) components: Record,
}

impl Member {
    pub(crate) fn new(name: Arc<str>, node: NodeId, is_spawned: bool) -> Self {
        Self {
            name,
            node,
            is_spawned,
            is_recorded: false,
            is_starting: false,
            header: Record::empty(&ENTITY),
            components: Record::empty(&COMPONENTS),
        }
    }

    pub(crate) fn is_alive(&self, scene: &Scene) -> bool {
        self.is_spawned && scene.contains(self.node)
    }

    /// Despawns the hidden node of one that was never spawned, with no event.
    fn despawn_hidden(self, scene: &mut Scene) {
        if scene.despawn(self.node).is_ok() {
            scene.take_events().for_each(drop);
        }
    }
}

/// Every entity that lives, or that something still names. The maps are only ever looked up.
#[derive(Clone, Default)]
pub(crate) struct Roster {
    pub(crate) members: Vec<Member>,
    by_name: NameIndex,
    /// Holds the nodes inside each entity's model too. It leaves out an entity whose node's index is
    /// its own place, as that of every entity of a file is at first.
    by_node: HashMap<NodeId, usize>,
    /// Nodes that were replaced in this tick, whose last events may still need a name.
    retired: Vec<NodeId>,
}

impl Roster {
    /// `members` are the first nodes of their scene, in order, and `places` finds them.
    pub(crate) fn of_file(members: Vec<Member>, places: NameIndex) -> Self {
        let is_in_place = |(place, member): (u32, &Member)| member.node.index() == place;
        debug_assert!((0..).zip(&members).all(is_in_place));
        Self {
            members,
            by_name: places,
            ..Self::default()
        }
    }

    pub(crate) fn with_capacity(count: usize) -> Self {
        Self::of_file(Vec::with_capacity(count), NameIndex::with_capacity(count))
    }

    /// False if the name or the node was taken.
    pub(crate) fn add(&mut self, member: Member) -> bool {
        let index = self.members.len();
        let is_new = self
            .by_name
            .insert(&member.name, index, |place| &self.members[place].name)
            && self.place_of(member.node).is_none();
        if member.node.index() as usize != index {
            self.by_node.insert(member.node, index);
        }
        self.members.push(member);
        is_new
    }

    /// Adds an entity, in the place of any of its name that is not alive, and returns that place.
    pub(crate) fn replace(&mut self, mut member: Member, scene: &mut Scene) -> usize {
        let Some(place) = self.find(&member.name) else {
            self.add(member);
            return self.members.len() - 1;
        };
        let old = self.members[place].node;
        self.retire(&[old]);
        self.claim(place, &[member.node]);
        member.is_recorded |= self.members[place].is_recorded;
        // What waited for a hidden node must not die with it.
        for owned in scene.ownership().children(old) {
            _ = scene.set_owner(owned, None);
        }
        std::mem::replace(&mut self.members[place], member).despawn_hidden(scene);
        place
    }

    /// Takes back the entities after the first `count`, which have not been spawned.
    pub(crate) fn truncate(&mut self, count: usize, scene: &mut Scene) {
        while self.members.len() > count
            && let Some(member) = self.members.pop()
        {
            self.by_name.remove(&member.name, self.members.len());
            self.by_node.remove(&member.node);
            member.despawn_hidden(scene);
        }
    }

    /// Forgets the entities that are not marked, and all but the names of the others that are dead.
    pub(crate) fn keep(&mut self, is_kept: &[bool], scene: &mut Scene) {
        let count = is_kept.iter().filter(|&&is_kept| is_kept).count();
        let old = std::mem::replace(self, Self::with_capacity(count));
        for (mut member, &is_kept) in old.members.into_iter().zip(is_kept) {
            if !is_kept {
                member.despawn_hidden(scene);
                continue;
            }
            if !member.is_alive(scene) {
                (member.header, member.components) =
                    (Record::empty(&ENTITY), Record::empty(&COMPONENTS));
            }
            let node = member.node;
            self.add(member);
            self.claim(self.members.len() - 1, scene.bones(node));
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.find(name, |place| &self.members[place].name)
    }

    pub(crate) fn place_of(&self, node: NodeId) -> Option<usize> {
        let own = node.index() as usize;
        let claimed = self.by_node.get(&node).copied();
        claimed.or_else(|| (self.members.get(own)?.node == node).then_some(own))
    }

    pub(crate) fn living<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a Member> {
        self.members.iter().filter(|member| member.is_alive(scene))
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Member> {
        self.find(name).map(|index| &self.members[index])
    }

    /// A handle that is never alive, for a name that nothing has.
    pub(crate) fn node(&self, name: &str) -> NodeId {
        self.member(name)
            .map_or(NodeId::DANGLING, |member| member.node)
    }

    /// The entity that this node is, or in whose model it lies.
    pub(crate) fn holder(&self, node: NodeId) -> Option<&Member> {
        self.place_of(node).map(|index| &self.members[index])
    }

    pub(crate) fn claim(&mut self, index: usize, nodes: &[NodeId]) {
        let nodes = nodes.iter().filter(|&&node| node != NodeId::DANGLING);
        self.by_node.extend(nodes.map(|&node| (node, index)));
    }

    pub(crate) fn claim_new_bones(&mut self, scene: &mut Scene) {
        for model in scene.take_grown_models() {
            if let Some(member) = self.place_of(model) {
                self.claim(member, scene.bones(model));
            }
        }
    }

    pub(crate) fn retire(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            self.by_node
                .extend(self.place_of(node).map(|index| (node, index)));
        }
        self.retired.extend(nodes);
    }

    pub(crate) fn forget_retired(&mut self) {
        for node in self.retired.drain(..) {
            self.by_node.remove(&node);
        }
    }

    pub(crate) fn label(&self, node: NodeId) -> String {
        match self.holder(node) {
            Some(member) if member.node == node => quoted(&member.name),
            Some(member) => format!("a part of {}", quoted(&member.name)),
            None => node.to_string(),
        }
    }

    pub(crate) fn describe(&self, error: &towline::Error) -> String {
        error.describe(|node| self.label(node))
    }
}
