//! What rigs are bound to, and the index of their jobs.

use super::calls::MOST_HELD;
use super::{Bound, Remembered, Rig, Rigging, Work, held_mut};
use crate::runner::{Anchor, BoundTarget, Context, Name, Space};
use crate::{NodeId, Scene, Target, Warning};

/// What a rig names, as the scene has it now.
pub(super) struct Found {
    pub(super) node: NodeId,
    sockets: Vec<NodeId>,
    pub(super) chain: Vec<NodeId>,
}

impl Found {
    /// `find` is asked for each of the rig's `names` in turn, and gives a living node or a dangling one.
    fn new<R: Rig, A: Iterator<Item = NodeId>>(
        holder: NodeId,
        rig: &R,
        old: Option<&Bound<R>>,
        find: impl FnMut(Name<'_>) -> NodeId,
        ancestors: impl FnOnce(NodeId) -> A,
    ) -> Self {
        let mut found = names(holder, rig, old).map(find);
        let mut next_if = |is_named: bool| is_named.then(|| found.next()).flatten();
        let node = next_if(rig.bone_name().is_some()).unwrap_or(holder);
        let mut sockets = Vec::new();
        if rig.targets().any(names_socket) {
            let each = rig.targets().map(|target| next_if(names_socket(target)));
            sockets.extend(each.map(|socket| socket.unwrap_or(NodeId::DANGLING)));
        }
        let chain = ancestors(node).take(rig.joints()).collect();
        Self {
            node,
            sockets,
            chain,
        }
    }
}

fn names_socket(target: &Target) -> bool {
    matches!(target.anchor, Anchor::Socket(..))
}

/// The rig's bone and then its sockets, each with what `old` has found under the same name.
pub(super) fn names<'a, R: Rig>(
    holder: NodeId,
    rig: &'a R,
    old: Option<&'a Bound<R>>,
) -> impl Iterator<Item = Name<'a>> {
    let bone = rig.bone_name().map(|name| Name {
        model: holder,
        name,
        node: old.map_or(NodeId::DANGLING, |old| old.node),
    });
    let mut earlier = old
        .into_iter()
        .flat_map(|old| old.rig.targets().zip(old.targets()));
    let sockets = rig.targets().filter_map(move |target| {
        let same = earlier
            .next()
            .filter(|(old, _)| old.anchor == target.anchor);
        same.map_or(BoundTarget { node: None }, |same| same.1)
            .name(target)
    });
    bone.into_iter().chain(sockets)
}

fn ancestors(node: NodeId, space: &Space<'_>) -> impl Iterator<Item = NodeId> {
    let slot = space.slot(node);
    slot.into_iter().flat_map(|slot| space.ancestors(slot))
}

impl<R: Rig> Bound<R> {
    pub(super) fn new(rig: R) -> Self {
        Self {
            rig,
            node: NodeId::DANGLING,
            sockets: Vec::new(),
            chain: Vec::new(),
            memory: Default::default(),
        }
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = BoundTarget> {
        self.rig.targets().enumerate().map(|(index, target)| {
            let socket = self.sockets.get(index).copied();
            BoundTarget::new(target, socket.unwrap_or(NodeId::DANGLING))
        })
    }

    /// Whether nothing that it has found has died, and its chain is as it was.
    fn is_current(&self, space: &Space<'_>) -> bool {
        let mut found = self.sockets.iter().chain([&self.node]);
        let chain = ancestors(self.node, space).take(self.rig.joints());
        found.all(|&node| node == NodeId::DANGLING || space.slot(node).is_some())
            && chain.eq(self.chain.iter().copied())
    }
}

/// For each new rig, the place of the old one that it goes on from: the most alike on its bone.
pub(super) fn predecessors<R: Rig>(old: &[Bound<R>], new: &[R]) -> Vec<Option<usize>> {
    let (mut predecessors, mut is_taken) = (vec![None; new.len()], [false; MOST_HELD]);
    for are_alike in [R::eq, R::has_goal_of, |_: &R, _: &R| true] {
        for (index, (rig, predecessor)) in new.iter().zip(&mut predecessors).enumerate() {
            if predecessor.is_none() {
                let mut places = (index..old.len()).chain(0..index.min(old.len()));
                *predecessor = places.find(|&place| {
                    let old = &old[place].rig;
                    !is_taken[place] && old.bone_name() == rig.bone_name() && are_alike(old, rig)
                });
                predecessor.iter().for_each(|&place| is_taken[place] = true);
            }
        }
    }
    predecessors
}

impl Scene {
    /// A bone or a socket that `old` has found under the same name stays for as long as it lives.
    pub(super) fn find_for<R: Rig>(
        &self,
        holder: NodeId,
        rig: &R,
        old: Option<&Bound<R>>,
    ) -> Found {
        let find = |name: Name<'_>| match self.contains(name.node) {
            true => name.node,
            false => (self.find_socket(name.model, name.name)).unwrap_or(NodeId::DANGLING),
        };
        Found::new(holder, rig, old, find, |node| {
            self.spatial().ancestors(node)
        })
    }
}

impl<R: Rig> Rigging<R> {
    /// Binds one rig to what `find` gives for each of its names, as far as that lives.
    pub(super) fn rebind(
        &mut self,
        holder: NodeId,
        index: usize,
        mut find: impl FnMut(Name<'_>) -> NodeId,
        cx: &mut Context<'_>,
    ) {
        let Some(old) = self.rigs.of(holder).and_then(|list| list.get(index)) else {
            return;
        };
        let living = |name: Name<'_>| {
            let node = Some(find(name)).filter(|&node| cx.space.slot(node).is_some());
            node.unwrap_or(NodeId::DANGLING)
        };
        let found = Found::new(holder, &old.rig, Some(old), living, |node| {
            ancestors(node, &cx.space)
        });
        if (found.node, &found.sockets, &found.chain) != (old.node, &old.sockets, &old.chain) {
            self.put(holder, index, old.rig.clone(), found, cx);
        }
    }

    pub(super) fn rebind_stale(&mut self, cx: &mut Context<'_>) {
        let mut stale = Vec::new();
        for (holder, list) in self.rigs.iter() {
            let indices = (0..list.len()).filter(|&index| !list[index].is_current(&cx.space));
            stale.extend(indices.map(|index| (holder, index)));
        }
        for (holder, index) in stale {
            self.rebind(holder, index, |name| name.node, cx);
        }
    }

    /// Puts the holder's rigs in the order of `predecessors`, with the `fresh` ones in its gaps, and
    /// releases the rest.
    pub(super) fn relist<'a>(
        &mut self,
        holder: NodeId,
        predecessors: &[Option<usize>],
        mut fresh: impl Iterator<Item = &'a R>,
        cx: &mut Context<'_>,
    ) where
        R: 'a,
    {
        let count = self.rigs.of(holder).map_or(0, Vec::len);
        if predecessors.iter().copied().eq((0..count).map(Some)) {
            return;
        }
        for place in 0..count {
            match predecessors.iter().position(|&old| old == Some(place)) {
                None => self.release(holder, place, cx),
                Some(index) if index != place => self.unlist(holder, place, cx),
                Some(_) => {}
            }
        }
        let old = self.rigs.remove(holder.index()).into_iter().flatten();
        let mut old: Vec<_> = old.map(Some).collect();
        let list = predecessors
            .iter()
            .filter_map(|predecessor| match predecessor {
                Some(place) => old[*place].take(),
                None => fresh.next().cloned().map(Bound::new),
            });
        let list: Vec<_> = list.collect();
        self.rigs.set(holder, (!list.is_empty()).then_some(list));
        for index in (0..predecessors.len()).filter(|&index| predecessors[index].is_some()) {
            self.index(holder, index, |node| cx.space.slot(node).is_some());
        }
    }

    /// Sets the holder's rig of this index.
    pub(super) fn put(
        &mut self,
        holder: NodeId,
        index: usize,
        rig: R,
        found: Found,
        cx: &mut Context<'_>,
    ) {
        let Some(bound) = self.rigs.of(holder).and_then(|list| list.get(index)) else {
            return;
        };
        let node_of = |target: &Target| target.anchor.node();
        let is_moved = (bound.node, &bound.chain) != (found.node, &found.chain);
        let old_nodes = bound.rig.targets().map(node_of);
        let has_new_nodes =
            !old_nodes.eq(rig.targets().map(node_of)) || !bound.rig.others().eq(rig.others());
        let is_relinked = is_moved || bound.sockets != found.sockets || has_new_nodes;
        let is_new_goal = is_relinked || !rig.has_goal_of(&bound.rig);
        if is_moved {
            self.release(holder, index, cx);
        }

        let Some(bound) = held_mut(&mut self.rigs, holder, index) else {
            return;
        };
        (bound.rig, bound.node, bound.sockets, bound.chain) =
            (rig, found.node, found.sockets, found.chain);
        if let Some(slot) = cx.space.slot(bound.node) {
            if is_relinked {
                cx.outbox.relink(slot)
            } else {
                cx.outbox.redo(slot)
            }
            if is_moved && bound.chain.len() < bound.rig.joints() {
                cx.outbox.warn(Warning::ChainTooShort { node: bound.node });
            }
            if is_new_goal {
                self.begin(holder, index, cx);
            }
        }
        self.index(holder, index, |node| cx.space.slot(node).is_some());
    }

    pub(super) fn begin(&mut self, holder: NodeId, index: usize, cx: &mut Context<'_>) {
        if let Some(bound) = held_mut(&mut self.rigs, holder, index)
            && let Some(slot) = cx.space.posed(bound.node)
        {
            let mut work = Work {
                slot,
                driver: R::RANK,
                sockets: &bound.sockets,
                holder,
                buffers: &mut self.buffers,
                cx,
            };
            bound.rig.begin(&mut work, bound.memory.start());
        }
    }

    /// Lists a rig's job, and watches what it has found.
    pub(super) fn index(
        &mut self,
        holder: NodeId,
        index: usize,
        is_alive: impl Fn(NodeId) -> bool,
    ) {
        let Some(list) = self.rigs.of(holder) else {
            return;
        };
        let bound = &list[index];
        let found = bound.sockets.iter().chain(&bound.chain).copied();
        for node in [holder, bound.node].into_iter().chain(found) {
            if is_alive(node) {
                self.watched.insert(node, ());
            }
        }
        if is_alive(bound.node) {
            let jobs = self.jobs.get_or_insert_with(bound.node, Vec::new);
            let job = (holder, index as u8);
            if let Err(place) = jobs.binary_search(&job) {
                jobs.insert(place, job);
            }
        }
    }

    /// Takes a rig off its node, which gets its input back.
    pub(super) fn release(&mut self, holder: NodeId, index: usize, cx: &mut Context<'_>) {
        let Some(bound) = held_mut(&mut self.rigs, holder, index) else {
            return;
        };
        bound.memory.rewind();
        bound.memory.now.release();
        for &node in bound.chain.iter().chain([&bound.node]) {
            (cx.journal.layers_of(R::RANK)).lift_if_on_top(node, &mut cx.space);
        }
        self.unlist(holder, index, cx);
    }

    fn unlist(&mut self, holder: NodeId, index: usize, cx: &mut Context<'_>) {
        if let Some(bound) = self.rigs.of(holder).and_then(|list| list.get(index))
            && let node = bound.node
            && self.remove_jobs(node, |job| job == (holder, index as u8))
        {
            cx.outbox.relink(node.index());
        }
    }
}
