//! Finding the bones, sockets and chains that rigs name, and keeping the index of their jobs.

use super::calls::MOST_HELD;
use super::{Bound, Memory, Rig, Rigging, Work};
use crate::driver::Context;
use crate::drivers::path::Anchor;
use crate::{NodeId, Scene, Target, Warning};

/// What a rig names, as the scene has it now.
pub(super) struct Found {
    pub(super) node: NodeId,
    sockets: Vec<NodeId>,
    pub(super) chain: Vec<NodeId>,
}

impl<R: Rig> Bound<R> {
    pub(super) fn new(rig: R) -> Self {
        Self {
            rig,
            node: NodeId::DANGLING,
            sockets: Vec::new(),
            chain: Vec::new(),
            memory: Memory::default(),
            earlier: None,
            undos: Vec::new(),
        }
    }

    /// Whether looking again would find the same, which takes no search to tell.
    fn is_current(&self, scene: &Scene) -> bool {
        let mut sockets = self.rig.targets().zip(&self.sockets);
        let chain = scene.spatial().ancestors(self.node).take(self.rig.joints());
        scene.contains(self.node)
            && sockets.all(|(target, &socket)| {
                !matches!(target.anchor, Anchor::Socket(..)) || scene.contains(socket)
            })
            && chain.eq(self.chain.iter().copied())
    }

    fn is_waiting(&self) -> bool {
        let mut sockets = self.rig.targets().zip(&self.sockets);
        self.node == NodeId::DANGLING
            || sockets.any(|(target, &socket)| {
                matches!(target.anchor, Anchor::Socket(..)) && socket == NodeId::DANGLING
            })
    }
}

/// For each new rig, the place of the old one that it goes on from: the most alike on its bone.
pub(super) fn forebears<R: Rig>(old: &[Bound<R>], new: &[R]) -> Vec<Option<usize>> {
    let (mut forebears, mut is_taken) = (vec![None; new.len()], [false; MOST_HELD]);
    for are_alike in [R::eq, R::has_goal_of, |_: &R, _: &R| true] {
        for (index, (rig, forebear)) in new.iter().zip(&mut forebears).enumerate() {
            if forebear.is_none() {
                *forebear = (index..old.len())
                    .chain(0..index.min(old.len()))
                    .find(|&place| {
                        let old = &old[place].rig;
                        !is_taken[place]
                            && old.bone_name() == rig.bone_name()
                            && are_alike(old, rig)
                    });
                forebear.iter().for_each(|&place| is_taken[place] = true);
            }
        }
    }
    forebears
}

impl Scene {
    /// A bone or a socket that `old` has found under the same name stays for as long as it lives.
    pub(super) fn find_for<R: Rig>(
        &self,
        holder: NodeId,
        rig: &R,
        old: Option<&Bound<R>>,
    ) -> Found {
        let find = |known: Option<NodeId>, model, name| {
            let known = known.filter(|&known| self.contains(known));
            known
                .or_else(|| self.find_socket(model, name))
                .unwrap_or(NodeId::DANGLING)
        };
        let known = old
            .filter(|old| old.rig.bone_name() == rig.bone_name())
            .map(|old| old.node);
        let node = rig
            .bone_name()
            .map_or(holder, |name| find(known, holder, name));
        let sockets = rig.targets().enumerate().map(|(index, target)| {
            let Anchor::Socket(model, name) = &target.anchor else {
                return NodeId::DANGLING;
            };
            let same = old.filter(|old| {
                old.rig
                    .targets()
                    .nth(index)
                    .is_some_and(|old| old.anchor == target.anchor)
            });
            find(
                same.and_then(|old| old.sockets.get(index).copied()),
                *model,
                name,
            )
        });
        let names_sockets = rig
            .targets()
            .any(|target| matches!(target.anchor, Anchor::Socket(..)));
        Found {
            node,
            sockets: sockets.filter(|_| names_sockets).collect(),
            chain: self.spatial().ancestors(node).take(rig.joints()).collect(),
        }
    }

    /// Before jobs are done: drops the jobs of dead holders, and looks again where it may matter.
    #[inline]
    pub(super) fn rebind_rigs<R: Rig>(&mut self) {
        let own = self.rigging::<R>();
        if own.is_stale || !own.waiting.is_empty() {
            self.rebind_some_rigs::<R>();
        }
    }

    fn rebind_some_rigs<R: Rig>(&mut self) {
        let own = self.rigging::<R>();
        let holders = if own.is_stale {
            own.rigs.nodes()
        } else {
            own.waiting.nodes()
        };
        let mut news = Vec::new();
        for &holder in holders {
            let list = own.rigs.of(holder).into_iter().flatten().enumerate();
            for (index, old) in list.filter(|(_, old)| !old.is_current(self)) {
                let found = self.find_for(holder, &old.rig, Some(old));
                if (found.node, &found.sockets, &found.chain)
                    != (old.node, &old.sockets, &old.chain)
                {
                    news.push((holder, index, old.rig.clone(), found));
                }
            }
        }
        self.edit_rigging(|own: &mut Rigging<R>, cx| {
            if std::mem::take(&mut own.is_stale) {
                own.drop_orphans(cx);
            }
            for (holder, index, rig, found) in news {
                own.put(holder, index, rig, found, cx);
            }
        });
    }
}

impl<R: Rig> Rigging<R> {
    fn drop_orphans(&mut self, cx: &mut Context<'_>) {
        self.jobs.retain(|node, jobs| {
            let count = jobs.len();
            jobs.retain(|&(holder, _)| self.rigs.of(holder).is_some());
            if jobs.len() < count {
                cx.outbox.relink(node.index());
            }
            !jobs.is_empty()
        });
    }

    /// Puts the holder's rigs in the order of `forebears`, with the `fresh` ones in its gaps, and
    /// releases the rest.
    pub(super) fn relist<'a>(
        &mut self,
        holder: NodeId,
        forebears: &[Option<usize>],
        mut fresh: impl Iterator<Item = &'a R>,
        cx: &mut Context<'_>,
    ) where
        R: 'a,
    {
        let count = self.rigs.of(holder).map_or(0, Vec::len);
        if forebears.iter().copied().eq((0..count).map(Some)) {
            return;
        }
        for place in 0..count {
            match forebears.iter().position(|&old| old == Some(place)) {
                None => self.release(holder, place, cx),
                Some(index) if index != place => self.unlist(holder, place, cx),
                Some(_) => {}
            }
        }
        let old = self.rigs.remove(holder.index()).into_iter().flatten();
        let mut old: Vec<_> = old.map(Some).collect();
        let list = forebears.iter().filter_map(|forebear| match forebear {
            Some(place) => old[*place].take(),
            None => fresh.next().cloned().map(Bound::new),
        });
        let list: Vec<_> = list.collect();
        self.rigs.set(holder, (!list.is_empty()).then_some(list));
        self.waiting.remove(holder.index());
        for index in (0..forebears.len()).filter(|&index| forebears[index].is_some()) {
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
        let is_relinked = is_moved
            || bound.sockets != found.sockets
            || !bound
                .rig
                .targets()
                .map(node_of)
                .eq(rig.targets().map(node_of));
        let is_new_goal = is_relinked || !rig.has_goal_of(&bound.rig);
        if is_moved {
            self.release(holder, index, cx);
        }

        let Some(bound) = self
            .rigs
            .get_mut(holder.index())
            .map(|list| &mut list[index])
        else {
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
        if let Some(bound) = self
            .rigs
            .get_mut(holder.index())
            .and_then(|list| list.get_mut(index))
            && let Some(slot) = cx.space.posed(bound.node)
        {
            let (sockets, layers, sources) = (&bound.sockets, &mut self.layers, &mut self.sources);
            let mut work = Work {
                slot,
                sockets,
                layers,
                undos: None,
                sources,
                cx,
            };
            bound.rig.begin(
                &mut work,
                bound.earlier.as_mut().unwrap_or(&mut bound.memory),
            );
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
        self.waiting
            .set(holder, list.iter().any(Bound::is_waiting).then_some(()));
        let found = [holder, bound.node]
            .into_iter()
            .chain(bound.sockets.iter().chain(&bound.chain).copied());
        found
            .filter(|&node| is_alive(node))
            .for_each(|node| self.watched.insert(node, ()));
        if is_alive(bound.node) {
            let (jobs, job) = (
                self.jobs.get_or_insert_with(bound.node, Vec::new),
                (holder, index as u8),
            );
            if let Err(place) = jobs.binary_search(&job) {
                jobs.insert(place, job);
            }
        }
    }

    /// Takes a rig off its node, which gets its input back.
    pub(super) fn release(&mut self, holder: NodeId, index: usize, cx: &mut Context<'_>) {
        let Some(bound) = self
            .rigs
            .get_mut(holder.index())
            .and_then(|list| list.get_mut(index))
        else {
            return;
        };
        (bound.memory, bound.earlier) = (Memory::default(), None);
        bound.undos.clear();
        for &node in bound.chain.iter().chain([&bound.node]) {
            self.layers.lift(node, &mut cx.space);
        }
        self.unlist(holder, index, cx);
    }

    fn unlist(&mut self, holder: NodeId, index: usize, cx: &mut Context<'_>) {
        if let Some(bound) = self.rigs.of(holder).and_then(|list| list.get(index))
            && let Some(slot) = cx.space.slot(bound.node)
            && let Some(jobs) = self.jobs.get_mut(slot)
        {
            jobs.retain(|&job| job != (holder, index as u8));
            if jobs.is_empty() {
                self.jobs.remove(slot);
            }
            cx.outbox.relink(slot);
        }
    }
}
