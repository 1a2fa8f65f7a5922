//! Rails in a scene, and their riders.

mod calls;
mod options;
mod rider;

pub use options::{OnRail, RailEnds};

use crate::runner::{Context, Driver, Job, Name};
use crate::saved::stored;
use crate::store::{Slot, Table, tables};
use crate::{EventKind, NodeId, Rail};
use rider::Rider;

tables! {
    pub(crate) struct Rails {
        rails: Table<Rail>,
        riders: Table<Rider>,
        /// At least the nodes that a rider is behind.
        leaders: Table<()>,
    }
}

impl Driver for Rails {
    fn advance(&mut self, cx: &mut Context<'_>) {
        for (node, Rider { on, travel, .. }) in self.riders.iter_mut() {
            let runs =
                on.behind.is_none() && on.nearest.is_none() && cx.space.has_pose(node.index());
            let Some(rail) = self
                .rails
                .of(on.rail)
                .filter(|_| runs && cx.space.has_pose(on.rail.index()))
            else {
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
        let rider = self.riders.of(holder);
        let name = rider.and_then(|rider| rider.bound.name(rider.on.nearest.as_deref()?));
        name.into_iter().for_each(visit);
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        if let Some(rider) = self.riders.get_mut(holder.index()) {
            rider.bound.node = found.first().copied();
            cx.outbox.relink(holder.index());
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.riders.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.riders.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(Rider { on, bound, .. }) = self.riders.get(job.slot) {
            [Some(on.rail), on.leader(), bound.node]
                .into_iter()
                .flatten()
                .for_each(visit);
        }
    }

    #[inline(always)]
    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        _ = self.ride(slot, cx);
    }
}

impl Rails {
    /// `None` if something that it needs is not there.
    #[inline(always)]
    fn ride(&mut self, slot: Slot, cx: &mut Context<'_>) -> Option<()> {
        let on = &self.riders.get(slot)?.on;
        let (rail, world) = (
            self.rails.of(on.rail)?,
            cx.space.world(cx.space.posed(on.rail)?),
        );
        let lead = match on.behind {
            Some((leader, gap)) => {
                let leader = self
                    .riders
                    .of(leader)
                    .filter(|leader| leader.on.rail == on.rail)?;
                Some((
                    leader.on.distance - gap,
                    leader.travel,
                    leader.on.ends_on(rail),
                ))
            }
            None => None,
        };
        let Rider { on, bound, travel } = self.riders.get_mut(slot)?;
        let (mut unjumped, mut is_cut) = (
            None,
            cx.space.any_jump() && cx.space.is_cut(on.rail.index()),
        );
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
            let (cut, carried) = (
                target.cut_since(&mut cx.space, None),
                cx.space.jump(on.rail.index()),
            );
            if cut.or(carried).is_some() {
                let [back, forth] = [
                    cut.unwrap_or_default().inverse(),
                    carried.unwrap_or_default(),
                ];
                unjumped = Some([nearest(forth.point(back.point(target.point))), on.distance]);
                is_cut |= cut.is_some();
            }
        }
        let placed = on.place(slot, rail, &world, &mut cx.space);
        cx.warn_unless(placed, slot);

        if let Some(travel) = travel.filter(|_| cx.dt > 0.0 && !rail.is_closed()) {
            let (length, start) = (rail.length(), on.distance - travel);
            if !(-1e-12 * length..=length * (1.0 + 1e-12)).contains(&start) {
                (unjumped, is_cut) = (
                    Some(if travel > 0.0 {
                        [length, 0.0]
                    } else {
                        [0.0, length]
                    }),
                    true,
                );
            }
        }
        if unjumped.is_some()
            || cx.space.may_have_jumped(slot)
            || cx.space.may_have_jumped(on.rail.index())
        {
            on.note_jump(
                slot,
                rail,
                unjumped.unwrap_or([on.distance; 2]),
                is_cut,
                &mut cx.space,
            );
        }
        Some(())
    }
}

stored! {
    struct StoredRails for Rails {
        "rails" => rails: Rows<Rail>,
        "riders" => riders: Rows<rider::stored::StoredRider>,
        .. leaders
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Rails {
    const KEY: &str = "rail";
    type Form = stored::StoredRails;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        for (_, Rider { on, .. }) in self.riders.iter() {
            if let Some(leader) = on
                .leader()
                .filter(|&leader| loading.hierarchy.slot(leader).is_some())
            {
                self.leaders.insert(leader, ());
            }
        }
        crate::error::each(&self.riders, |rider| rider.on.validate())
    }
}
