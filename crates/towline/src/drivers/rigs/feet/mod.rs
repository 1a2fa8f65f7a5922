//! Feet that meet the ground.
//!
//! A character has one job, on its pelvis. It works from the last step's footholds, which change only
//! when a step closes, so doing it again needs nothing taken back.

mod calls;
#[cfg(feature = "serde")]
mod forms;
mod ground;
mod stance;

use super::Feet;
use crate::drivers::Listed;
use crate::runner::{Context, Copying, Driver, Job, Name};
use crate::saved::stored;
use crate::store::{Slot, Table, reusing_clone, tables};
use crate::{NodeId, Warning};
use ground::Foothold;

tables! {
    pub(crate) struct Walkers {
        walkers: Table<Walker>,
        /// The pelvis of each that has all its legs, with its holder. Files leave out all from here on.
        jobs: Table<NodeId>,
        /// At least the nodes whose death or new parent can change a walker's legs.
        watched: Table<()>,
        is_stale: bool,
    }
}

reusing_clone! {
    #[derive(Debug)]
    pub(crate) struct Walker {
        feet: Feet,
        /// The node of each of its names, which may be dead.
        found: Vec<NodeId>,
        /// The pelvis, and all from there down to the ankles. Empty while it is idle.
        body: Vec<NodeId>,
        /// One for each ankle, or none: at the last step, and in this one.
        last: Vec<Foothold>,
        next: Vec<Foothold>,
        /// Whether those of this step are from a host's cast.
        is_lent: bool,
    }
}

/// The ancestors of a living node, and nothing for a dead one.
type Upward<'a, N> = &'a dyn Fn(N) -> Option<Vec<N>>;

impl Feet {
    /// The ankles, and then any pelvis.
    fn names(&self) -> impl Iterator<Item = &str> {
        self.ankles.iter().chain(&self.pelvis).map(|name| &**name)
    }

    /// The nodes that a job writes, the pelvis first. The error is an ankle with too few bones between
    /// it and the pelvis or the holder, and how many it has, or `None` for a name that is not there.
    fn body<N: Copy + PartialEq>(
        &self,
        holder: N,
        found: &[N],
        upward: Upward<'_, N>,
    ) -> Result<Vec<N>, Option<(N, usize)>> {
        let (ankles, named) = found.split_at(self.ankles.len());
        let mut lines = Vec::new();
        for &ankle in ankles {
            let mut line = upward(ankle).ok_or(None)?;
            let end = line.iter().position(|&above| above == holder).ok_or(None)?;
            line.truncate(end + 1);
            lines.push(line);
        }
        let is_above_all = |node: &&N| {
            lines
                .iter()
                .all(|line| line.iter().skip(self.bones).any(|above| above == *node))
        };
        let pelvis = *named
            .first()
            .or_else(|| lines[0].iter().find(is_above_all))
            .unwrap_or(&holder);
        upward(pelvis).ok_or(None)?;
        let mut body = vec![pelvis];
        for (&ankle, line) in ankles.iter().zip(&lines) {
            let between = line.iter().position(|&above| above == pelvis).unwrap_or(0);
            if between < self.bones {
                return Err(Some((ankle, between)));
            }
            body.push(ankle);
            body.extend(&line[..between]);
        }
        Ok(body)
    }
}

impl Walkers {
    /// Gives the holder a job on the first node of its body, unless another has that pelvis.
    fn list(&mut self, holder: NodeId, pelvises: &mut Table<()>) -> Option<NodeId> {
        let body = &mut self.walkers.get_mut(holder.index())?.body;
        let pelvis = *body.first()?;
        if self.jobs.contains(pelvis.index()) {
            body.clear();
            return None;
        }
        self.jobs.insert(pelvis, holder);
        pelvises.insert(pelvis, ());
        Some(pelvis)
    }

    /// Takes the holder's job away, and gives its nodes their inputs back.
    fn unlist(&mut self, holder: Slot, cx: &mut Context<'_>) {
        let body = self
            .walkers
            .get_mut(holder)
            .map(|walker| std::mem::take(&mut walker.body));
        for (place, node) in body.into_iter().flatten().enumerate() {
            (cx.journal.layers_of(Self::RANK)).lift_if_on_top(node, &mut cx.space);
            if let Some(pelvis) = cx.space.slot(node).filter(|_| place == 0) {
                self.jobs.remove(pelvis);
                cx.shared.pelvises.remove(pelvis);
                cx.outbox.relink(pelvis);
                self.is_stale |= self.jobs.len() + 1 < self.walkers.len();
            }
        }
    }

    /// Finds the holder's legs anew, unless they are as they were.
    fn relist(&mut self, holder: NodeId, cx: &mut Context<'_>) {
        let Some(walker) = self.walkers.of(holder) else {
            return;
        };
        let upward = |node| Some(cx.space.ancestors(cx.space.slot(node)?).collect::<Vec<_>>());
        self.watched.insert(holder, ());
        for &node in &walker.found {
            let line = upward(node)
                .into_iter()
                .flat_map(|line| [node].into_iter().chain(line));
            for above in line.take_while(|&above| above != holder) {
                self.watched.insert(above, ());
            }
        }
        let body = walker
            .feet
            .body(holder, &walker.found, &upward)
            .unwrap_or_else(|short| {
                short.inspect(|&(node, _)| cx.outbox.warn(Warning::ChainTooShort { node }));
                Vec::new()
            });
        if body != walker.body {
            self.unlist(holder.index(), cx);
            if let Some(walker) = self.walkers.get_mut(holder.index()) {
                walker.body = body;
            }
            if let Some(pelvis) = self.list(holder, &mut cx.shared.pelvises) {
                cx.outbox.relink(pelvis.index());
            }
        }
    }

    #[inline(never)]
    fn note_leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        self.is_stale |= self.watched.contains(slot);
        self.unlist(slot, cx);
    }
}

impl Driver for Walkers {
    const HAS_LAYER: bool = true;

    fn names(&self, model: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        if let Some(walker) = self.walkers.of(model) {
            for (name, &node) in walker.feet.names().zip(&walker.found) {
                visit(Name { model, name, node });
            }
        }
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        if let Some(walker) = self.walkers.get_mut(holder.index()) {
            found.clone_into(&mut walker.found);
            self.relist(holder, cx);
        }
    }

    fn prepare(&mut self, cx: &mut Context<'_>) {
        if std::mem::take(&mut self.is_stale) {
            for holder in Vec::from_iter(self.walkers.sorted().map(|row| row.0)) {
                self.relist(holder, cx);
            }
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.jobs.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.jobs.contains(slot).into()
    }

    fn reads_group(&self) -> bool {
        !self.jobs.is_empty()
    }

    fn writes(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(walker) = self
            .jobs
            .get(job.slot)
            .and_then(|&holder| self.walkers.of(holder))
        {
            walker.body.iter().skip(1).copied().for_each(visit);
        }
    }

    fn place(&mut self, job: Job, cx: &mut Context<'_>) {
        if let Some(&holder) = self.jobs.get(job.slot)
            && let Some(walker) = self.walkers.get_mut(holder.index())
        {
            walker.place(holder, job.slot, cx);
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        for (_, walker) in self.walkers.iter_mut().filter(|_| cx.dt > 0.0) {
            std::mem::swap(&mut walker.last, &mut walker.next);
            walker.next.clear();
            walker.is_lent = false;
        }
    }

    #[inline(always)]
    fn leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if !self.walkers.is_empty() {
            self.note_leaving(slot, cx);
        }
    }

    #[inline(always)]
    fn attached(&mut self, slot: Slot, _: &mut Context<'_>) {
        if !self.walkers.is_empty() {
            self.is_stale |= self.watched.contains(slot);
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(
            &mut self.walkers,
            &from.walkers,
            |walker, holder, copying| {
                let ankles = std::sync::Arc::make_mut(&mut walker.feet.ankles).iter_mut();
                for name in ankles.chain(&mut walker.feet.pelvis) {
                    copying.rename(holder, name);
                }
                walker.found.iter_mut().for_each(|node| copying.node(node));
                walker.body.clear();
                for hold in walker.last.iter_mut().chain(&mut walker.next) {
                    copying.moved.point(&mut hold.point);
                    copying.moved.direction(&mut hold.slope);
                    copying.moved.direction(&mut hold.tilt);
                }
            },
        );
    }

    fn copied(&mut self, copies: &[NodeId], cx: &mut Context<'_>) {
        copies.iter().for_each(|&holder| self.relist(holder, cx));
    }
}

stored! {
    struct StoredWalker for Walker {
        "feet" => feet: Feet,
        "found" => found: Vec<NodeId>,
        "last" => last: Vec<ground::stored::StoredFoothold>,
        "next" => next: Vec<ground::stored::StoredFoothold>,
        "lent" => is_lent: bool,
        "body" => body: Vec<NodeId>,
    }
}
