//! Rails in a scene, and the nodes on them.

mod calls;
mod options;
mod state;

pub use options::{OnRail, RailEnds};

use crate::runner::{Context, Copying, Driver, Job, Name, Space};
use crate::saved::stored;
use crate::store::{Slot, Table, tables};
use crate::{EventKind, NodeId, Rail};
use state::RailState;

tables! {
    pub(crate) struct Rails {
        rails: Table<Rail>,
        states: Table<RailState>,
        /// At least the nodes that a node on a rail is behind.
        leaders: Table<()>,
    }
}

impl Driver for Rails {
    fn advance(&mut self, cx: &mut Context<'_>) {
        for (node, RailState { on, travel, .. }) in self.states.iter_mut() {
            let runs =
                on.behind.is_none() && on.nearest.is_none() && cx.space.has_pose(node.index());
            let runs = runs && cx.space.posed(on.rail).is_some();
            let Some(rail) = seen(&self.rails, on.rail, &cx.space).filter(|_| runs) else {
                *travel = None;
                continue;
            };
            *travel = (on.ends_on(rail) == RailEnds::Loop)
                .then(|| (on.speed * cx.dt).clamp(f64::MIN, f64::MAX));
            for _ in 0..(on.run(rail, cx.dt) as usize).min(OnRail::STEP_LIMIT) {
                cx.outbox
                    .raise(EventKind::RailEnd, node, Some(on.rail), None);
            }
        }
    }

    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        let state = self.states.of(holder);
        let name = state.and_then(|state| state.bound.name(state.on.nearest.as_deref()?));
        name.into_iter().for_each(visit);
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        if let Some(state) = self.states.get_mut(holder.index()) {
            state.bound.node = found.first().copied();
            cx.outbox.relink(holder.index());
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.states.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.states.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(RailState { on, bound, .. }) = self.states.get(job.slot) {
            let nodes = [Some(on.rail), on.leader(), bound.node];
            nodes.into_iter().flatten().for_each(visit);
        }
    }

    #[inline(always)]
    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        _ = self.place_on_rail(slot, cx);
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.plain_rows(&mut self.rails, &from.rails);
        copying.rows(
            &mut self.states,
            &from.states,
            |RailState { on, bound, .. }, _, copying| {
                copying.node(&mut on.rail);
                on.behind
                    .iter_mut()
                    .for_each(|(leader, _)| copying.node(leader));
                on.nearest
                    .iter_mut()
                    .for_each(|target| copying.target(target, None));
                copying.any_node(&mut bound.node);
            },
        );
    }

    fn copied(&mut self, copies: &[NodeId], cx: &mut Context<'_>) {
        for leader in copies
            .iter()
            .filter_map(|&copy| self.states.of(copy)?.on.leader())
        {
            if cx.space.slot(leader).is_some() {
                self.leaders.insert(leader, ());
            }
        }
    }
}

/// The node's rail, as drivers see it.
#[inline(always)]
fn seen<'a>(rails: &'a Table<Rail>, node: NodeId, space: &Space<'_>) -> Option<&'a Rail> {
    let rail = rails.of(node)?;
    if space.is_planar() {
        rail.flat()
    } else {
        Some(rail)
    }
}

impl Rails {
    /// `None` if something that it needs is not there.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn place_on_rail(&mut self, slot: Slot, cx: &mut Context<'_>) -> Option<()> {
        let on = &self.states.get(slot)?.on;
        let rail = seen(&self.rails, on.rail, &cx.space)?;
        let mut world = cx.space.world(cx.space.posed(on.rail)?);
        if cx.space.is_planar() {
            world.0[2] = [0.0; 4];
        }
        let lead = match on.behind {
            Some((leader, gap)) => {
                let leader = self.states.of(leader).filter(|it| it.on.rail == on.rail)?;
                let distance = leader.on.distance - gap;
                Some((distance, leader.travel, leader.on.ends_on(rail)))
            }
            None => None,
        };
        let RailState { on, bound, travel } = self.states.get_mut(slot)?;
        let mut unjumped = None;
        let mut is_teleport = cx.space.any_jump() && cx.space.is_teleport(on.rail.index());
        if let Some((distance, leaders_travel, ends)) = lead {
            *travel = leaders_travel;
            on.distance = match travel.is_some() || ends == RailEnds::Loop {
                true => on.wrapped(rail, distance, true),
                false => distance.clamp(f64::MIN, f64::MAX),
            };
        } else if let Some(target) = &on.nearest {
            let target = bound.locate(target, cx)?;
            let nearest = |point| rail.nearest_under(&world.linear(), point - world.position());
            on.distance = nearest(target.point);
            let teleport = target.teleport_since(&cx.space, None);
            let carried = cx.space.jump(on.rail.index());
            if teleport.or(carried).is_some() {
                let [back, forth] = [
                    teleport.unwrap_or_default().inverse(),
                    carried.unwrap_or_default(),
                ];
                unjumped = Some([nearest(forth.point(back.point(target.point))), on.distance]);
                is_teleport |= teleport.is_some();
            }
        }
        let placed = on.place(slot, rail, &world, &mut cx.space);
        cx.warn_unless(placed, slot);

        if let Some(travel) = travel.filter(|_| cx.dt > 0.0 && !rail.is_closed()) {
            let (length, start) = (rail.length(), on.distance - travel);
            if !(-1e-12 * length..=length * (1.0 + 1e-12)).contains(&start) {
                unjumped = Some(match travel > 0.0 {
                    true => [length, 0.0],
                    false => [0.0, length],
                });
                is_teleport = true;
            }
        }
        if unjumped.is_some()
            || cx.space.may_have_jumped(slot)
            || cx.space.may_have_jumped(on.rail.index())
        {
            let distances = unjumped.unwrap_or([on.distance; 2]);
            on.note_jump(slot, rail, distances, is_teleport, &mut cx.space);
        }
        Some(())
    }
}

stored! {
    struct StoredRails for Rails {
        "rails" => rails: Rows<Rail>,
        "riders" => states: Rows<state::stored::StoredRailState>,
        .. leaders
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Rails {
    const KEY: &str = "rail";
    type Form = stored::StoredRails;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        for (_, RailState { on, .. }) in self.states.iter() {
            if let Some(leader) = on.leader()
                && loading.hierarchy.slot(leader).is_some()
            {
                self.leaders.insert(leader, ());
            }
        }
        crate::error::each(&self.states, |state| state.on.validate())
    }
}
