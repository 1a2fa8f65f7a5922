//! Camera booms, and the colliders that they meet.
//!
//! A job works from the last step's arm, which changes only when a step closes. So doing it again, or
//! with no time passing, needs nothing taken back.

mod arm;
mod calls;
mod options;
mod route;
mod walls;

pub use options::{Boom, Collider, Probe};

use glam::DVec3;

use crate::NodeId;
use crate::runner::{BoundTarget, Context, Driver, Job, Name};
use crate::saved::stored;
use crate::solve::{Decay, Jump, Sweep};
use crate::store::{Slot, Table, tables};
use arm::Arm;
use route::Route;

/// A host's cast may call a ball that starts out touching stuck, whichever way it goes. So on the way
/// to the pivot the ball is larger by this share, and the last stretch starts clear.
const HOST_MARGIN: f64 = 1.0 / 64.0;

tables! {
    pub(crate) struct Booms {
        cranes: Table<Crane>,
        colliders: Table<Collider>,
        walls: walls::Walls,
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Crane {
    boom: Boom,
    bound: BoundTarget,
    last: Option<Arm>,
    next: Option<Arm>,
    /// The room that a host has found in this step, for when the job is done again without its cast.
    lent: Option<f64>,
}

impl Driver for Booms {
    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        let crane = self.cranes.of(holder);
        let name = crane.and_then(|crane| crane.bound.name(&crane.boom.target));
        name.into_iter().for_each(visit);
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        if let Some(crane) = self.cranes.get_mut(holder.index()) {
            crane.bound.node = found.first().copied();
            crane.begin(cx);
            cx.outbox.relink(holder.index());
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.cranes.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.cranes.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        self.cranes
            .get(job.slot)
            .and_then(|crane| crane.bound.node)
            .into_iter()
            .for_each(visit);
    }

    fn group(&self) -> &[NodeId] {
        if self.cranes.is_empty() {
            &[]
        } else {
            self.colliders.nodes()
        }
    }

    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        let Some(Crane {
            boom,
            bound,
            last,
            next,
            lent,
        }) = self.cranes.get_mut(slot)
        else {
            return;
        };
        let earlier = next.take();
        let Some(target) = bound.locate(&boom.target, cx) else {
            return;
        };
        let last = last
            .filter(|last| !last.is_lost)
            .unwrap_or_else(|| Arm::on(*last, boom, target, &mut cx.space));
        let (mut arm, cut) = last.swung(boom, target, &mut Decay::over(cx.dt), &mut cx.space);
        if !arm.is_finite() {
            return cx.warn_unless(false, slot);
        }
        let (nose, up) = arm.view(boom, &cx.space);
        let (direction, length) = (-nose, boom.length);
        let heart = target
            .slot
            .map_or(target.point, |slot| cx.space.position(slot));
        let route = Route::new(heart, target.point, arm.pivot, direction, cx.space.up());
        let free;
        (arm.hindrance, free) = match (cx.cast, *lent) {
            (Some(cast), _) => {
                let (camera, target) = (cx.space.id(slot), boom.target.anchor.node());
                let room = route.room(boom, HOST_MARGIN, |sweep, length| {
                    let Sweep {
                        origin,
                        direction,
                        radius,
                        ..
                    } = *sweep;
                    cast(Probe {
                        camera,
                        target,
                        origin,
                        direction,
                        length,
                        radius,
                    })
                    .map_or(length, |hit| hit.min(length).max(0.0))
                });
                *lent = (cx.dt > 0.0).then_some(room.1);
                room
            }
            (None, Some(free)) => (earlier.unwrap_or(arm).hindrance, free.min(length)),
            // Between steps, what a host has found still holds.
            (None, None) if self.colliders.is_empty() && cx.dt == 0.0 => (arm.hindrance, length),
            (None, None) if self.colliders.is_empty() => (DVec3::ZERO, length),
            (None, None) => {
                self.walls.survey(&self.colliders, &mut cx.space);
                let hero = boom
                    .target
                    .anchor
                    .node()
                    .and_then(|node| cx.space.slot(node));
                let passes = ([Some(slot), hero], heart);
                route.room(boom, 0.0, |sweep, length| {
                    self.walls.free_length(sweep, length, passes, &cx.space)
                })
            }
        };
        let (origin, reach) = (arm.pivot + arm.hindrance, arm.fitted(boom, free, cx.dt));
        // A wall that it has come to by a cut shortens it as part of the cut.
        let uncut = match cut {
            Some(_) => reach.max(arm.length.map_or(length, |old| old.min(length))),
            None => reach,
        };
        arm.length = Some(reach);
        *next = Some(arm).filter(|_| cx.dt > 0.0);

        let ((moves, turns), position) = (cx.space.free(slot), origin + direction * reach);
        let placed = match turns {
            true => cx
                .space
                .place_along(slot, moves.then_some(position), nose, up),
            false => cx.space.place(slot, moves.then_some(position), None),
        };
        cx.warn_unless(placed, slot);
        if moves && (cut.is_some() || cx.space.may_have_jumped(slot)) {
            let cut = cut.unwrap_or_default();
            let unjumped = cut.inverse().point(origin + direction * uncut);
            cx.space
                .set_jump(slot, Jump::derived(unjumped, position, cut.turn()), true);
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        for (_, crane) in self.cranes.iter_mut().filter(|_| cx.dt > 0.0) {
            let lost = crane.last.map(Arm::lost);
            (crane.last, crane.lent) = (crane.next.take().or(lost), None);
        }
    }

    fn new_axes(&mut self, node: Option<NodeId>, cx: &mut Context<'_>) {
        if node.is_some() {
            return;
        }
        for (_, crane) in self.cranes.iter_mut() {
            if let Some((last, target)) = crane
                .last
                .as_mut()
                .zip(crane.bound.locate(&crane.boom.target, cx))
            {
                last.take_heading(&crane.boom, target, false, &mut cx.space);
            }
        }
    }

    #[inline(always)]
    fn leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if !self.colliders.is_empty() && self.colliders.contains(slot) {
            self.redo_if_last_collider(cx);
        }
    }
}

impl Booms {
    fn note_collider_change(&mut self, slot: Slot, is_new: bool, cx: &mut Context<'_>) {
        self.walls.note_change(slot);
        if !self.cranes.is_empty() {
            cx.outbox.regroup(slot, is_new);
            cx.space.disturb(slot);
            self.redo_if_last_collider(cx);
        }
    }

    /// While there are colliders, any disturbance has every boom placed again.
    fn redo_if_last_collider(&self, cx: &mut Context<'_>) {
        if self.colliders.len() <= 1 {
            for camera in self.cranes.nodes() {
                cx.outbox.redo(camera.index());
            }
        }
    }
}

impl Crane {
    /// The target's motion counts from where it is now.
    fn begin(&mut self, cx: &mut Context<'_>) {
        let target = self.bound.locate(&self.boom.target, cx);
        let arm = target.map(|target| Arm::on(self.last, &self.boom, target, &mut cx.space));
        (self.last, self.next) = (arm.or(self.last.map(Arm::lost)), None);
    }
}

stored! {
    struct StoredBooms for Booms {
        "cranes" => cranes: Rows<StoredCrane>,
        "colliders" => colliders: Rows<Collider>,
        .. walls
    }

    struct StoredCrane for Crane {
        "boom" => boom: Boom,
        "quarry" => bound: crate::runner::StoredBoundTarget,
        "last" => last: Option<arm::stored::StoredArm>,
        "next" => next: Option<arm::stored::StoredArm>,
        "lent" => lent: Option<f64>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Booms {
    const KEY: &str = "boom";
    type Form = stored::StoredBooms;

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        crate::error::each(&self.colliders, Collider::validate)?;
        crate::error::each(&self.cranes, |crane| crane.boom.validate())
    }
}
