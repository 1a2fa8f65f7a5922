//! Camera booms, and the colliders that they meet.
//!
//! A job works from the last step's arm, which changes only when a step closes. So doing it again, or
//! with no time passing, needs nothing taken back.

mod arm;
mod ball;
mod calls;
mod options;

pub use options::Boom;

use glam::DVec3;

use crate::NodeId;
use crate::runner::{BoundTarget, Collider, Context, Copying, Driver, Job, Name, Probe};
use crate::saved::stored;
use crate::solve::{Decay, Jump};
use crate::store::{Slot, Table, tables};
use arm::Arm;
use ball::BallPath;

/// A host's cast may call a ball that starts out touching stuck, whichever way it goes. So on the way
/// to the pivot the ball is larger by this share, and the last stretch starts clear.
const HOST_MARGIN: f64 = 1.0 / 64.0;

tables! {
    pub(crate) struct Booms {
        booms: Table<BoomState>,
        colliders: Table<Collider>,
    }
}

#[derive(Debug, Clone)]
pub(crate) struct BoomState {
    boom: Boom,
    bound: BoundTarget,
    last: Option<Arm>,
    next: Option<Arm>,
    /// The room that a host has found in this step, for when the job is done again without its cast.
    lent: Option<f64>,
}

impl Driver for Booms {
    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        let state = self.booms.of(holder);
        let name = state.and_then(|state| state.bound.name(&state.boom.target));
        name.into_iter().for_each(visit);
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        if let Some(state) = self.booms.get_mut(holder.index()) {
            state.bound.node = found.first().copied();
            state.begin(cx);
            cx.outbox.relink(holder.index());
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.booms.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.booms.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(state) = self.booms.get(job.slot) {
            state.bound.node.into_iter().for_each(visit);
        }
    }

    fn group(&self) -> &[NodeId] {
        self.colliders.nodes()
    }

    fn reads_group(&self) -> bool {
        !self.booms.is_empty()
    }

    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        let Some(state) = self.booms.get_mut(slot) else {
            return;
        };
        let (boom, earlier) = (&state.boom, state.next.take());
        let Some(target) = state.bound.locate(&boom.target, cx) else {
            return;
        };
        let last = state.last.filter(|last| !last.is_lost);
        let last = last.unwrap_or_else(|| Arm::on(state.last, boom, target, &mut cx.space));
        let (mut arm, teleport) = last.swung(boom, target, &mut Decay::over(cx.dt), &mut cx.space);
        if !arm.is_finite() {
            return cx.warn_unless(false, slot);
        }
        let (nose, up) = arm.view(boom, &cx.space);
        let (direction, length) = (-nose, boom.length);
        let target_origin = target
            .slot
            .map_or(target.point, |slot| cx.space.position(slot));
        let route = BallPath::new(
            target_origin,
            target.point,
            arm.pivot,
            direction,
            cx.space.up(),
        );
        let free;
        (arm.hindrance, free) = match (cx.cast, state.lent) {
            (Some(cast), _) => {
                let (camera, target) = (cx.space.id(slot), boom.target.anchor.node());
                let layer = cx.space.layer(slot);
                let room = route.room(boom, HOST_MARGIN, |sweep, length| {
                    cast(Probe {
                        camera,
                        target,
                        origin: layer.map_or(sweep.origin, |layer| sweep.origin + layer),
                        direction: sweep.direction,
                        length,
                        radius: sweep.radius,
                    })
                    .map_or(length, |hit| hit.min(length).max(0.0))
                });
                state.lent = (cx.dt > 0.0).then_some(room.1);
                room
            }
            (None, Some(free)) => (earlier.unwrap_or(arm).hindrance, free.min(length)),
            // Between steps, what a host has found still holds.
            (None, None) if self.colliders.is_empty() && cx.dt == 0.0 => (arm.hindrance, length),
            (None, None) if self.colliders.is_empty() => (DVec3::ZERO, length),
            (None, None) => {
                let tree = &mut cx.shared.collider_tree;
                tree.survey(&self.colliders, &mut cx.space);
                let target = boom.target.anchor.node();
                let target = target.and_then(|node| cx.space.slot(node));
                let passes = ([Some(slot), target], target_origin);
                route.room(boom, 0.0, |sweep, length| {
                    tree.free_length(sweep, length, passes, &cx.space)
                })
            }
        };
        let (origin, reach) = (arm.pivot + arm.hindrance, arm.fitted(boom, free, cx.dt));
        // A wall that it has come to by a teleport shortens it as part of the teleport.
        let unteleported = match teleport {
            Some(_) => reach.max(arm.length.map_or(length, |old| old.min(length))),
            None => reach,
        };
        arm.length = Some(reach);
        state.next = Some(arm).filter(|_| cx.dt > 0.0);

        let ((moves, turns), position) = (cx.space.free(slot), origin + direction * reach);
        let moved = moves.then_some(position);
        let placed = match turns {
            true => cx.space.place_along(slot, moved, nose, up),
            false => cx.space.place(slot, moved, None),
        };
        cx.warn_unless(placed, slot);
        if moves && (teleport.is_some() || cx.space.may_have_jumped(slot)) {
            let teleport = teleport.unwrap_or_default();
            let unjumped = teleport.inverse().point(origin + direction * unteleported);
            let jump = Jump::derived(unjumped, position, teleport.turn());
            cx.space.set_jump(slot, jump, true);
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        for (_, state) in self.booms.iter_mut().filter(|_| cx.dt > 0.0) {
            let lost = state.last.map(Arm::lost);
            (state.last, state.lent) = (state.next.take().or(lost), None);
        }
    }

    fn new_axes(&mut self, node: Option<NodeId>, cx: &mut Context<'_>) {
        if node.is_some() {
            return;
        }
        cx.shared.collider_tree = Default::default();
        for (_, state) in self.booms.iter_mut() {
            if let Some(target) = state.bound.locate(&state.boom.target, cx)
                && let Some(last) = &mut state.last
            {
                last.take_heading(&state.boom, target, false, &mut cx.space);
            }
        }
    }

    #[inline(always)]
    fn leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if !self.colliders.is_empty() && self.colliders.contains(slot) {
            self.redo_if_last_collider(cx);
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.plain_rows(&mut self.colliders, &from.colliders);
        copying.rows(&mut self.booms, &from.booms, |state, _, copying| {
            let BoomState {
                boom,
                bound,
                last,
                next,
                lent: _,
            } = state;
            last.iter_mut()
                .chain(next)
                .for_each(|arm| arm.copy(boom, bound.node, copying));
            if !(boom.turn_with_target && bound.node.is_some() || copying.stays(bound.node)) {
                boom.yaw += copying.moved.yaw(copying.up);
            }
            copying.target(&mut boom.target, None);
            copying.any_node(&mut bound.node);
        });
    }

    fn copied(&mut self, copies: &[NodeId], cx: &mut Context<'_>) {
        for slot in copies.iter().map(|copy| copy.index()) {
            if self.colliders.contains(slot) {
                self.note_collider_change(slot, true, cx);
            }
        }
    }
}

impl Booms {
    fn note_collider_change(&mut self, slot: Slot, is_new: bool, cx: &mut Context<'_>) {
        cx.shared.collider_tree.note_change(slot);
        if !(self.booms.is_empty() && cx.shared.pelvises.is_empty()) {
            cx.outbox.regroup(slot, is_new);
            cx.space.disturb(slot);
            self.redo_if_last_collider(cx);
        }
    }

    /// While there are colliders, any disturbance has every boom and foot placed again.
    fn redo_if_last_collider(&self, cx: &mut Context<'_>) {
        if self.colliders.len() <= 1 {
            for reader in self.booms.nodes().iter().chain(cx.shared.pelvises.nodes()) {
                cx.outbox.redo(reader.index());
            }
        }
    }
}

impl BoomState {
    /// The target's motion counts from where it is now.
    fn begin(&mut self, cx: &mut Context<'_>) {
        let target = self.bound.locate(&self.boom.target, cx);
        let arm = target.map(|target| Arm::on(self.last, &self.boom, target, &mut cx.space));
        (self.last, self.next) = (arm.or(self.last.map(Arm::lost)), None);
    }
}

stored! {
    struct StoredBooms for Booms {
        "cranes" => booms: Rows<StoredBoomState>,
        "colliders" => colliders: Rows<Collider>,
    }

    struct StoredBoomState for BoomState {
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

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        loading.shared.colliders.clone_from(&self.colliders);
        crate::error::each(&self.colliders, Collider::validate)?;
        crate::error::each(&self.booms, |state| state.boom.validate())
    }
}
