//! One follower in one step: easing toward goals that move evenly, and going along with jumps.

use glam::{DQuat, DVec3};

use super::Follow;
use super::memory::Memory;
use super::pursuit::{Turn, goal_turn};
use crate::driver::Space;
use crate::math::{Matrix, Mirror, fit};
use crate::solve::{Decay, Gaze, Jump};
use crate::store::Slot;

pub(super) struct Chase<'a> {
    follow: &'a Follow,
    slot: Slot,
    target: Slot,
    /// The parent's world matrix when the step began.
    seat: Option<&'a Matrix>,
    /// `None` unless the follower or its target has jumped.
    jumps: Option<Box<Jumps>>,
}

struct Jumps {
    target: Jump,
    /// Whether eased channels go along with the target's jump.
    cuts: bool,
    /// The follower's own jump, and the same if it is a cut. Going along with the target overrules a cut.
    own: Jump,
    own_cut: Jump,
    /// Where the follower would be without any jump, if that is not what `own` says.
    unjumped: Option<DVec3>,
    /// How far jumps have turned it, likewise.
    turn: Option<DQuat>,
}

impl Follow {
    fn minds_target_turn(&self) -> bool {
        self.snap_rotation || self.offset != DVec3::ZERO || self.extras().look_offset != DVec3::ZERO
    }
}

impl<'a> Chase<'a> {
    #[inline(always)]
    pub(super) fn new(
        space: &mut Space<'_>,
        follow: &'a Follow,
        slot: Slot,
        target: Slot,
        jump: Option<Jump>,
        seat: Option<&'a Matrix>,
        dt: f64,
    ) -> Self {
        let jumps = (jump.is_some() || space.may_have_jumped(slot)).then(|| {
            // A turn on the spot is no jump to one that follows only the target's origin.
            let jump = match jump {
                Some(jump) if !jump.only_shifts() && !follow.minds_target_turn() => {
                    let at = space.position(target);
                    Jump::derived(jump.inverse().point(at), at, DQuat::IDENTITY).if_any()
                }
                _ => jump,
            };
            Box::new(Jumps {
                target: jump.unwrap_or_default(),
                cuts: dt > 0.0 && jump.is_some() && space.is_cut(target),
                own: space.jump(slot).unwrap_or_default(),
                own_cut: space.cut(slot).unwrap_or_default(),
                unjumped: None,
                turn: None,
            })
        });
        Self {
            follow,
            slot,
            target,
            seat,
            jumps,
        }
    }

    /// For a root, when neither it nor its target has jumped.
    #[inline(always)]
    pub(super) fn calm(follow: &'a Follow, slot: Slot, target: Slot) -> Self {
        Self {
            follow,
            slot,
            target,
            seat: None,
            jumps: None,
        }
    }

    /// The world position for a follower that snaps it.
    #[inline(always)]
    pub(super) fn position(
        &mut self,
        space: &mut Space<'_>,
        memory: &mut Memory,
        decay: &mut Decay,
    ) -> DVec3 {
        let extras = self.follow.extras();
        let goal = self.follow.goal_on(&space.world(self.target));
        // The world offset does not turn with the target.
        let carry =
            |jump: &Jump, point| jump.point(point - extras.world_offset) + extras.world_offset;
        if extras.moves_rigidly() {
            if let Some(jumps) = &mut self.jumps {
                jumps.unjumped = Some(carry(&jumps.target.inverse(), goal));
            }
            return goal;
        }
        let mut from = space.position(self.slot);
        let mut start = self
            .seat
            .map_or(from, |seat| seat.point(space.local(self.slot).position));
        let mut before = memory.note_position(goal);
        let Some(jumps) = self.jumps.as_mut().filter(|jumps| jumps.cuts) else {
            return extras.approach(start, from, before.unwrap_or(goal), goal, decay);
        };
        let undo = jumps.own_cut.inverse();
        [from, start] = [from, start].map(|point| carry(&jumps.target, undo.point(point)));
        before = before.map(|before| carry(&jumps.target, before));
        let to = extras.approach(start, from, before.unwrap_or(goal), goal, decay);
        let uncut = jumps.own_cut.point(carry(&jumps.target.inverse(), to));
        jumps.unjumped = Some(jumps.own.inverse().point(uncut));
        to
    }

    /// How to turn a follower that is at `position`, or stays where it is.
    #[inline(always)]
    pub(super) fn turn(
        &mut self,
        space: &mut Space<'_>,
        position: Option<DVec3>,
        memory: &mut Memory,
        decay: &mut Decay,
    ) -> Turn {
        let is_rigid = self.follow.extras().turns_rigidly();
        let goal = goal_turn(space, self.follow, self.target, self.slot, position);
        let mut unjumped_gaze = None;
        if let Some(jumps) = &mut self.jumps {
            let along = if is_rigid || jumps.cuts {
                jumps.target
            } else {
                Jump::NONE
            };
            let turn = match goal {
                Turn::Stay => None,
                Turn::To(_) => Some(along.turn()),
                Turn::Along(gaze) => {
                    let eye = position.unwrap_or_else(|| space.position(self.slot));
                    let from = jumps
                        .unjumped
                        .unwrap_or_else(|| jumps.own.inverse().point(eye));
                    let unjumped = *unjumped_gaze.insert(along.inverse().point(eye + gaze) - from);
                    Some(space.swing([unjumped, space.up()], [gaze, space.up()]))
                }
            };
            jumps.turn = turn.filter(|_| is_rigid || jumps.cuts);
        }
        if is_rigid {
            return goal;
        }
        let before = *memory;
        memory.note_turn(goal);
        match goal {
            _ if decay.dt() == 0.0 => Turn::Stay,
            Turn::Stay => Turn::Stay,
            Turn::To(goal) => Turn::To(self.ease_rotation(space, before.rotation, goal, decay)),
            Turn::Along(goal) => {
                let axes = space.nose_and_top(self.slot);
                Turn::Along(self.ease_gaze(space, axes, before.gaze, goal, unjumped_gaze, decay))
            }
        }
    }

    #[inline(always)]
    fn ease_rotation(
        &self,
        space: &mut Space<'_>,
        mut before: Option<DQuat>,
        goal: DQuat,
        decay: &mut Decay,
    ) -> DQuat {
        // The inverse of how it is written. Under a stretch the world matrix has another rotation,
        // and easing on from that would add the difference on every step.
        let local = space.local(self.slot).rotation;
        let [mut from, mut start] = match space.frame(self.slot) {
            None => [space.rotation(self.slot); 2],
            Some(frame) => {
                let above = space.frame_pose(frame);
                let mirror = Mirror::of(above.scale);
                let seat = self.seat.map_or(above, |seat| fit(seat, mirror).pose);
                [above, seat].map(|above| above.rotation * mirror.reflect(local))
            }
        };
        if let Some(jumps) = self.jumps.as_ref().filter(|jumps| jumps.cuts) {
            let along = jumps.target.turn();
            [from, start] = [from, start].map(|own| along * jumps.own_cut.turn().conjugate() * own);
            before = before.map(|before| along * before);
        }
        self.follow
            .extras()
            .turn(start, from, before.unwrap_or(goal), goal, decay)
    }

    /// `unjumped` is what `goal` would be without the jumps that the gaze answers to.
    #[inline(never)]
    pub(super) fn ease_gaze(
        &self,
        space: &Space<'_>,
        nose_and_top: [DVec3; 2],
        before: Option<DVec3>,
        goal: DVec3,
        unjumped: Option<DVec3>,
        decay: &mut Decay,
    ) -> DVec3 {
        let compass = space.compass();
        let cut = self.jumps.as_ref().filter(|jumps| jumps.cuts);
        let undo = cut.map(|jumps| jumps.own_cut.inverse());
        let of_body = |axes: [DVec3; 2]| {
            let [nose, top] = undo.map_or(axes, |undo| axes.map(|axis| undo.direction(axis)));
            // A nose that points straight up has its top behind it.
            Gaze::new(nose, &compass, || top * -nose.dot(compass.y_axis).signum())
        };
        let from = of_body(nose_and_top);
        let start = self.seat.map(|seat| {
            of_body(
                space
                    .local_nose_and_top(self.slot)
                    .map(|axis| seat.direction(axis)),
            )
        });
        let of_goal = |goal| Gaze::new(goal, &compass, || from.level(&compass));
        let goal = of_goal(goal);
        let unjumped = unjumped.map_or(goal, of_goal);
        let mut before = before.map_or(unjumped, of_goal);
        let mut moved = unjumped.from(before);
        if cut.is_none() && self.jumps.is_some() {
            // Only the eye has jumped. That opens a gap at once, which closes like any other.
            before = goal.turned(-moved);
        }
        if let Some(start) = start {
            moved -= from.from(start);
        }
        let half_life = self.follow.extras().turning_half_life();
        let lag = decay.lag(half_life, start.unwrap_or(from).from(before), moved);
        goal.turned(lag).direction(&compass)
    }

    /// Says how far the follower, which has been placed, has really jumped.
    #[inline(always)]
    pub(super) fn note_jump(&self, space: &mut Space<'_>) {
        if let Some(jumps) = self
            .jumps
            .as_ref()
            .filter(|jumps| jumps.unjumped.is_some() || jumps.turn.is_some())
        {
            let unjumped = jumps
                .unjumped
                .unwrap_or_else(|| jumps.own.inverse().point(space.position(self.slot)));
            let turn = jumps.turn.unwrap_or_else(|| jumps.own.turn());
            space.set_jump_from(self.slot, unjumped, turn, space.is_cut(self.target));
        }
    }
}
