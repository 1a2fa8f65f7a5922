//! One blend, and the pose that several make.

use glam::{DQuat, DVec3};

use crate::math::{atan2, axis_angle, unit_or};
use crate::runner::{Context, Copying, Job, Placement, Turn};
use crate::solve::aiming::wrap;
use crate::solve::{Horizon, Jump, ON_TIME};
use crate::{Ease, NodeId, Pose};

pub(super) type Place = (DVec3, DQuat);

#[derive(Debug, Clone)]
pub(crate) struct Blend {
    pub(super) to: NodeId,
    start: f64,
    seconds: f64,
    ease: Ease,
    /// Until the end of its first step.
    pub(super) is_new: bool,
    /// In the world: the target as it was last seen, and the mix that this gave.
    last: Option<(Place, Place)>,
    /// The turn from the source to the target, which tells the way round that it has been going.
    turn: DQuat,
    /// When the turn last began anew, and how far it had come from the source by then.
    restart: Option<(f64, DQuat)>,
    /// Between cameras that are about level: the yaw from source to target, with any whole turns.
    yaw: Option<f64>,
}

/// The most tilt and pitch, in degrees, with which a blend begins level, and with which it stays so.
/// Toward 90° and 180° the angles flip.
const LEVEL: [f64; 2] = [20.0, 120.0];
const STILL_LEVEL: [f64; 2] = [60.0, 170.0];

fn is_within(angles: [DVec3; 2], [tilt, pitch]: [f64; 2]) -> bool {
    let most = angles[0].abs().max(angles[1].abs());
    most.y < tilt.to_radians() && most.z < pitch.to_radians()
}

/// From one set of angles to another, with the yaw that is nearest to `yaw`.
fn change([from, to]: [DVec3; 2], yaw: f64) -> DVec3 {
    (to - from).with_x(yaw + wrap(to.x - from.x - yaw))
}

impl Blend {
    pub(super) fn new(to: NodeId, start: f64, seconds: f64, ease: Ease) -> Self {
        Self {
            to,
            start,
            seconds,
            ease,
            is_new: true,
            last: None,
            turn: DQuat::IDENTITY,
            restart: None,
            yaw: None,
        }
    }

    pub(super) fn copy(&mut self, copying: &mut Copying<'_>) {
        if let Some((target, mix)) = &mut self.last {
            copying.move_of(self.to).place(&mut target.0, &mut target.1);
            copying.moved.place(&mut mix.0, &mut mix.1);
        }
        copying.time(&mut self.start);
        self.restart
            .iter_mut()
            .for_each(|(time, _)| copying.time(time));
        copying.node(&mut self.to);
    }

    fn is_over(&self, time: f64) -> bool {
        time - self.start >= self.seconds - ON_TIME
    }

    /// Whether nothing before it shows any more.
    pub(super) fn covers(&self, time: f64) -> bool {
        !self.is_new && self.last.is_some() && self.is_over(time)
    }

    pub(super) fn is_under_way(&self) -> bool {
        self.is_new || self.last.is_some_and(|(target, mix)| target != mix)
    }

    /// Makes it a still of all that it has shown.
    pub(super) fn freeze(&mut self) {
        (self.to, self.seconds, self.is_new) = (NodeId::DANGLING, 0.0, false);
        self.last = self.last.map(|(_, mix)| (mix, mix));
    }

    /// Live cameras may come to be more than half a turn apart, and the shorter way would then flip.
    fn turn_between(&self, from: DQuat, to: DQuat) -> DQuat {
        let turn = from.conjugate() * to;
        if turn.dot(self.turn) < 0.0 {
            -turn
        } else {
            turn
        }
    }

    /// Where the turn begins, and how much of it is done.
    fn start_and_share(&self, from: DQuat, time: f64) -> (DQuat, f64) {
        match self.restart {
            Some((then, done)) => (
                from * done,
                (time - then) / (self.start + self.seconds - then),
            ),
            None => (from, self.share(time)),
        }
    }

    fn share(&self, time: f64) -> f64 {
        self.ease.apply((time - self.start) / self.seconds)
    }

    /// Near a whole turn the axis means nothing, so before then it goes on from `shown` by the shorter way.
    fn note_turn(&mut self, [from, to, shown]: [DQuat; 3], time: f64, horizon: &Horizon) {
        if self.is_over(time) {
            return;
        }
        if let Some(yaw) = self.yaw {
            let angles = [from, to].map(|rotation| horizon.angles(rotation));
            self.yaw = is_within(angles, STILL_LEVEL).then(|| change(angles, yaw).x);
            if self.yaw.is_none() {
                self.begin_anew([from, to, shown], time);
            }
            return;
        }
        self.turn = self.turn_between(self.start_and_share(from, time).0, to);
        if self.turn.w < -0.5 {
            self.begin_anew([from, to, shown], time);
        }
    }

    fn begin_anew(&mut self, [from, to, shown]: [DQuat; 3], time: f64) {
        (self.restart, self.turn) = (Some((time, from.conjugate() * shown)), DQuat::IDENTITY);
        self.turn = self.turn_between(shown, to);
    }

    fn mix(&self, from: Place, to: Place, time: f64, horizon: &Horizon) -> Place {
        if self.is_over(time) {
            return to;
        }
        let (start, share) = self.start_and_share(from.1, time);
        let rotation = match self.yaw {
            Some(0.0) if from.1 == to.1 => to.1,
            Some(yaw) => {
                let angles = [from.1, to.1].map(|rotation| horizon.angles(rotation));
                horizon.rotation(angles[0] + change(angles, yaw) * share)
            }
            None => {
                let turn = self.turn_between(start, to.1);
                start * axis_angle(turn.xyz(), 2.0 * atan2(turn.xyz().length(), turn.w) * share)
            }
        };
        let position = from.0 + (to.0 - from.0) * self.share(time);
        (position, unit_or(rotation, from.1))
    }

    #[cfg(feature = "serde")]
    pub(super) fn validate(&self) -> crate::error::Result {
        crate::error::finite("a blend's start", self.start)?;
        crate::error::not_negative("seconds", self.seconds)
    }
}

fn undone((position, rotation): Place, jump: Option<Jump>) -> Place {
    jump.map_or((position, rotation), |jump| {
        let position = jump.inverse().point(position);
        (position, jump.turn().conjugate() * rotation)
    })
}

/// Lays the blends over the node's pose, and says how much of that was a cut.
pub(super) fn show(blends: &mut [Blend], Job { slot, driver, .. }: Job, cx: &mut Context<'_>) {
    let space = &mut cx.space;
    let own = (space.position(slot), space.rotation(slot));
    let (mut shown, mut unjumped) = (own, undone(own, space.jump(slot)));
    let (mut is_teleport, mut is_idle) = (space.is_teleport(slot), true);
    let horizon = Horizon::new(&space.compass(), &space.axes_of(slot).basis());
    for blend in blends {
        let live = space
            .posed(blend.to)
            .map(|to| (to, (space.position(to), space.rotation(to))));
        let live =
            live.filter(|(_, (position, rotation))| position.is_finite() && rotation.is_finite());
        let last_seen = blend.last.map(|(target, _)| target);
        let Some(target) = live.map(|(_, place)| place).or(last_seen) else {
            continue;
        };
        is_idle =
            live.is_none() && blend.covers(cx.time) && target == blend.last.unwrap_or_default().1;
        if blend.is_new {
            let angles = [shown.1, target.1].map(|rotation| horizon.angles(rotation));
            blend.yaw = is_within(angles, LEVEL).then_some(0.0);
        }
        let is_a_cut = blend.is_new && blend.seconds == 0.0;
        if !is_a_cut {
            let jump = live.and_then(|(to, _)| space.jump(to));
            unjumped = blend.mix(unjumped, undone(target, jump), cx.time, &horizon);
        }
        is_teleport |= is_a_cut || live.is_some_and(|(to, _)| space.is_teleport(to));
        let source = shown.1;
        shown = blend.mix(shown, target, cx.time, &horizon);
        blend.note_turn([source, target.1, shown.1], cx.time, &horizon);
        blend.last = Some((target, shown)).filter(|_| shown.0.is_finite());
    }
    if is_idle {
        return;
    }
    let (layers, local) = (cx.journal.layers_of(driver), *space.local(slot));
    let placement = match shown == own {
        true => Placement::At(local.position, local.rotation),
        false => space.placement(slot, Some(shown.0), Turn::To(shown.1), space.up()),
    };
    match placement {
        Placement::At(position, rotation) => {
            layers.lay(slot, &Pose::new(position, rotation, local.scale), space);
        }
        Placement::Stay => {}
        Placement::Overflow => return cx.warn_unless(false, slot),
    }
    if cx.dt > 0.0 && (unjumped != shown || space.may_have_jumped(slot)) {
        let turn = unit_or(shown.1 * unjumped.1.conjugate(), DQuat::IDENTITY);
        let jump = Jump::derived(unjumped.0, space.position(slot), turn);
        layers.set_jump(slot, jump, is_teleport, space);
    }
}

crate::saved::stored! {
    struct StoredBlend for Blend {
        "to" => to: NodeId,
        "start" => start: f64,
        "seconds" => seconds: f64,
        "ease" => ease: Ease,
        "is_new" => is_new: bool,
        "last" => last: Option<(Place, Place)>,
        "turn" => turn: DQuat,
        "restart" => restart: Option<(f64, DQuat)>,
        #[serde(default, deserialize_with = "since_v3")]
        "yaw" => yaw: Option<f64>,
    }
}
