//! One follower in one step: easing toward goals that move evenly, and going along with jumps.

use glam::{DQuat, DVec3};

use super::Follow;
use super::memory::Memory;
use super::solve::goal_turn;
use crate::math::{Matrix, Mirror, fit};
use crate::runner::{Inputs, SeenJump, Space, Turn};
use crate::solve::{Decay, Gaze, Jump};
use crate::store::Slot;

pub(super) struct Chase<'a> {
    inputs: Inputs<'a>,
    follow: &'a Follow,
    slot: Slot,
    target: Slot,
    /// The parent's world matrix when the step began.
    parent: Option<&'a Matrix>,
    /// `None` unless the follower or its target has jumped.
    jumps: Option<Box<Jumps>>,
}

pub(super) struct Jumps {
    target: Jump,
    /// Whether the target's jump is a teleport.
    is_teleport: bool,
    /// Whether eased channels go along with the target's jump.
    goes_along: bool,
    /// The follower's own jump, and the same if it is a teleport. Going along with the target overrules a teleport.
    own: Jump,
    own_teleport: Jump,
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

impl Jumps {
    #[cold]
    fn new(
        inputs: Inputs<'_>,
        follow: &Follow,
        [slot, target]: [Slot; 2],
        missed: Option<&SeenJump>,
    ) -> Option<Box<Self>> {
        let jump = match inputs.jump_since(target, missed) {
            None if !inputs.may_have_jumped(slot) => return None,
            // A turn on the spot is no jump to one that follows only the target's origin.
            Some(jump) if !jump.only_shifts() && !follow.minds_target_turn() => {
                let at = inputs.position(target);
                Jump::derived(jump.inverse().point(at), at, DQuat::IDENTITY).if_any()
            }
            jump => jump,
        };
        Some(Box::new(Self {
            target: jump.unwrap_or_default(),
            is_teleport: inputs.is_teleport(target),
            goes_along: inputs.dt > 0.0 && jump.is_some() && inputs.is_teleport(target),
            own: inputs.jump_or_none(slot),
            own_teleport: inputs.teleport(slot).unwrap_or_default(),
            unjumped: None,
            turn: None,
        }))
    }

    /// Says how far the follower, which has been placed, has really jumped.
    #[cold]
    pub(super) fn note(&self, slot: Slot, space: &mut Space<'_>) {
        if self.unjumped.is_some() || self.turn.is_some() {
            let unjumped =
                (self.unjumped).unwrap_or_else(|| self.own.inverse().point(space.position(slot)));
            let turn = self.turn.unwrap_or_else(|| self.own.turn());
            space.set_jump_from(slot, unjumped, turn, self.is_teleport);
        }
    }
}

impl<'a> Chase<'a> {
    /// `missed` gives the jump that the target had made before the link was.
    #[inline(always)]
    pub(super) fn new(
        inputs: Inputs<'a>,
        follow: &'a Follow,
        [slot, target]: [Slot; 2],
        missed: impl FnOnce() -> Option<&'a SeenJump>,
        parent: Option<&'a Matrix>,
    ) -> Self {
        let jumps = match inputs.may_have_jumped(target) || inputs.may_have_jumped(slot) {
            true => Jumps::new(inputs, follow, [slot, target], missed()),
            false => None,
        };
        Self {
            inputs,
            follow,
            slot,
            target,
            parent,
            jumps,
        }
    }

    #[inline(always)]
    pub(super) fn into_jumps(self) -> Option<Box<Jumps>> {
        self.jumps
    }

    /// The world position for a follower that snaps it.
    #[inline(always)]
    pub(super) fn position(
        &mut self,
        last: &Memory,
        memory: &mut Memory,
        decay: &mut Decay,
    ) -> DVec3 {
        let extras = self.follow.extras();
        let inputs = self.inputs;
        let goal = inputs.flat(self.follow.goal_on(&inputs.world(self.target)));
        // The world offset does not turn with the target.
        let carry =
            |jump: &Jump, point| jump.point(point - extras.world_offset) + extras.world_offset;
        if extras.moves_rigidly() {
            if let Some(jumps) = &mut self.jumps {
                jumps.unjumped = Some(carry(&jumps.target.inverse(), goal));
            }
            return goal;
        }
        let mut from = self.inputs.position(self.slot);
        let mut start = self.parent.map_or(from, |parent| {
            inputs.flat(parent.point(inputs.local(self.slot).position))
        });
        let mut before = last.position.map(|goal| inputs.flat(goal));
        memory.note_position(goal);
        let Some(jumps) = self.jumps.as_mut().filter(|jumps| jumps.goes_along) else {
            return extras.approach(start, from, before.unwrap_or(goal), goal, decay);
        };
        let undo = jumps.own_teleport.inverse();
        [from, start] = [from, start].map(|point| carry(&jumps.target, undo.point(point)));
        before = before.map(|before| carry(&jumps.target, before));
        let to = extras.approach(start, from, before.unwrap_or(goal), goal, decay);
        let unteleported = jumps.own_teleport.point(carry(&jumps.target.inverse(), to));
        jumps.unjumped = Some(jumps.own.inverse().point(unteleported));
        to
    }

    /// How to turn a follower that is at `position`, or stays where it is.
    #[inline(always)]
    pub(super) fn turn(
        &mut self,
        position: Option<DVec3>,
        last: &Memory,
        memory: &mut Memory,
        decay: &mut Decay,
    ) -> Turn {
        let is_rigid = self.follow.extras().turns_rigidly();
        let goal = goal_turn(self.inputs, self.follow, self.target, self.slot, position);
        let mut unjumped_gaze = None;
        if let Some(jumps) = &mut self.jumps {
            let along = if is_rigid || jumps.goes_along {
                jumps.target
            } else {
                Jump::NONE
            };
            let turn = match goal {
                Turn::Stay => None,
                Turn::To(_) => Some(along.turn()),
                Turn::Along(gaze) => {
                    let eye = position.unwrap_or_else(|| self.inputs.position(self.slot));
                    let from = jumps
                        .unjumped
                        .unwrap_or_else(|| jumps.own.inverse().point(eye));
                    let unjumped = *unjumped_gaze.insert(along.inverse().point(eye + gaze) - from);
                    Some(
                        self.inputs
                            .swing([unjumped, self.inputs.up()], [gaze, self.inputs.up()]),
                    )
                }
            };
            jumps.turn = turn.filter(|_| is_rigid || jumps.goes_along);
        }
        if is_rigid {
            return goal;
        }
        memory.note_turn(goal);
        match goal {
            _ if decay.dt() == 0.0 => Turn::Stay,
            Turn::Stay => Turn::Stay,
            Turn::To(goal) => Turn::To(self.ease_rotation(last.rotation, goal, decay)),
            Turn::Along(goal) => Turn::Along(self.ease_gaze(last.gaze, goal, unjumped_gaze, decay)),
        }
    }

    #[inline(always)]
    fn ease_rotation(&self, mut before: Option<DQuat>, goal: DQuat, decay: &mut Decay) -> DQuat {
        // The inverse of how it is written. Under a stretch the world matrix has another rotation,
        // and easing on from that would add the difference on every step.
        let local = self.inputs.local(self.slot).rotation;
        let [mut from, mut start] = match self.inputs.frame(self.slot) {
            None => [self.inputs.rotation(self.slot); 2],
            Some(frame) => {
                let above = self.inputs.frame_pose(frame);
                let mirror = Mirror::of(above.scale);
                let parent = self.parent.map_or(above, |parent| fit(parent, mirror).pose);
                [above, parent].map(|above| above.rotation * mirror.reflect(local))
            }
        };
        if let Some(jumps) = self.jumps.as_ref().filter(|jumps| jumps.goes_along) {
            let along = jumps.target.turn();
            [from, start] =
                [from, start].map(|own| along * jumps.own_teleport.turn().conjugate() * own);
            before = before.map(|before| along * before);
        }
        self.follow
            .extras()
            .turn(start, from, before.unwrap_or(goal), goal, decay)
    }

    /// `unjumped` is what `goal` would be without the jumps that the gaze answers to.
    #[inline(never)]
    fn ease_gaze(
        &self,
        before: Option<DVec3>,
        goal: DVec3,
        unjumped: Option<DVec3>,
        decay: &mut Decay,
    ) -> DVec3 {
        let compass = self.inputs.compass();
        let teleport = self.jumps.as_ref().filter(|jumps| jumps.goes_along);
        let undo = teleport.map(|jumps| jumps.own_teleport.inverse());
        // The top is seldom needed: a nose that points straight up has it behind.
        let of_body = |frame: Option<&Matrix>| {
            let axis = |local| {
                let world = frame.map_or(local, |frame| frame.direction(local));
                undo.map_or(world, |undo| undo.direction(world))
            };
            let nose = axis(self.inputs.local_nose(self.slot));
            let top = || axis(self.inputs.local_top(self.slot));
            Gaze::new(nose, &compass, || {
                top() * -nose.dot(compass.y_axis).signum()
            })
        };
        let frame = (self.inputs.frame(self.slot)).map(|frame| self.inputs.frame_world(frame));
        let from = of_body(frame.as_ref());
        let start = self.parent.map(|parent| of_body(Some(parent)));
        let of_goal = |goal| Gaze::new(goal, &compass, || from.level(&compass));
        let goal = of_goal(goal);
        let unjumped = unjumped.map_or(goal, of_goal);
        let mut before = before.map_or(unjumped, |before| of_goal(self.inputs.flat(before)));
        let mut moved = unjumped.from(before);
        if teleport.is_none() && self.jumps.is_some() {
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
}
